//! Fitting colours to what a terminal can show.

use std::ffi::OsString;

use ratatui::style::Color;

use crate::cells::{CUBE, palette_rgb};

const NAMED: [Color; 16] = {
    use Color::*;
    [
        Black,
        Red,
        Green,
        Yellow,
        Blue,
        Magenta,
        Cyan,
        Gray,
        DarkGray,
        LightRed,
        LightGreen,
        LightYellow,
        LightBlue,
        LightMagenta,
        LightCyan,
        White,
    ]
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    Sixteen,
    Palette,
    True,
}

fn variable<'a>(environment: &'a [(OsString, OsString)], name: &str) -> &'a str {
    environment
        .iter()
        .find(|(known, _)| known == name)
        .and_then(|(_, value)| value.to_str())
        .unwrap_or_default()
}

/// The convention of no-color.org.
pub fn wants_no_color(environment: &[(OsString, OsString)]) -> bool {
    !variable(environment, "NO_COLOR").is_empty()
}

pub fn is_light(background: [u8; 3]) -> bool {
    background.into_iter().zip([3, 6, 1]).map(|(channel, weight)| u32::from(channel) * weight).sum::<u32>()
        > 128 * 10
}

impl Depth {
    pub fn of(environment: &[(OsString, OsString)]) -> Self {
        let term = variable(environment, "TERM");
        // SSH does not pass COLORTERM on, so terminals that always have true colour are known by name.
        let known = ["direct", "kitty", "alacritty", "foot", "wezterm", "ghostty"]
            .iter()
            .any(|name| term.contains(name));
        if known || ["truecolor", "24bit"].contains(&variable(environment, "COLORTERM")) {
            Self::True
        } else if term.contains("256") {
            Self::Palette
        } else {
            Self::Sixteen
        }
    }

    /// Gives only `Reset`, `Indexed` and `Rgb`. Text never ends up in the colour of its background.
    pub(super) fn fit(self, foreground: Color, background: Color) -> (Color, Color) {
        let fitted = (self.fit_one(foreground), self.fit_one(background));
        match fitted {
            (a, Color::Indexed(index)) if a == fitted.1 && foreground != background => {
                let is_dark = palette_rgb(index).into_iter().max().is_some_and(|brightest| brightest < 160);
                (Color::Indexed(if is_dark { 7 } else { 0 }), fitted.1)
            }
            _ => fitted,
        }
    }

    pub(super) fn fit_one(self, color: Color) -> Color {
        match (self, color) {
            (Self::Palette, Color::Rgb(red, green, blue)) => {
                Color::Indexed(nearest_in_palette([red, green, blue]))
            }
            (Self::Sixteen, Color::Rgb(red, green, blue)) => Color::Indexed(basic_by_hue([red, green, blue])),
            (Self::Sixteen, Color::Indexed(index @ 16..)) => Color::Indexed(basic_by_hue(palette_rgb(index))),
            (_, Color::Reset | Color::Rgb(..) | Color::Indexed(_)) => color,
            _ => NAMED
                .iter()
                .position(|named| *named == color)
                .map_or(color, |index| Color::Indexed(index as u8)),
        }
    }
}

fn nearest_in_palette(rgb: [u8; 3]) -> u8 {
    let [red, green, blue] =
        rgb.map(|channel| (0..6).min_by_key(|step| CUBE[usize::from(*step)].abs_diff(channel)).unwrap_or(0));
    let mean = rgb.iter().map(|channel| u16::from(*channel)).sum::<u16>() / 3;
    let candidates = [16 + 36 * red + 6 * green + blue, 232 + (mean.saturating_sub(3) / 10).min(23) as u8];
    let distance = |index: &u8| {
        palette_rgb(*index).iter().zip(rgb).map(|(a, b)| u32::from(a.abs_diff(b)).pow(2)).sum::<u32>()
    };
    candidates.into_iter().min_by_key(distance).unwrap_or(0)
}

/// The nearest of sixteen would turn every pastel grey, so the hue decides.
fn basic_by_hue([red, green, blue]: [u8; 3]) -> u8 {
    let (low, high) = (red.min(green).min(blue), red.max(green).max(blue));
    let lightness = low.midpoint(high);
    if high - low < 56 {
        return match lightness {
            0..46 => 0,
            46..160 => 8,
            160..228 => 7,
            228.. => 15,
        };
    }
    let bits = [(red, 1), (green, 2), (blue, 4)]
        .into_iter()
        .filter(|(channel, _)| *channel >= low.midpoint(high) - 4)
        .map(|(_, bit)| bit)
        .sum::<u8>();
    bits + if lightness > 150 { 8 } else { 0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_palettes_own_colours_map_to_themselves() {
        (16..=255).for_each(|index| assert_eq!(nearest_in_palette(palette_rgb(index)), index));
        (0..16).for_each(|index| {
            assert_eq!(basic_by_hue(palette_rgb(index)) % 8, if index == 7 { 7 } else { index % 8 })
        });
    }

    #[test]
    fn pastels_keep_their_hue_and_text_stays_legible() {
        assert_eq!(
            [[0xf0, 0x7a, 0x82], [0x98, 0xcb, 0x7f], [0x7f, 0xb2, 0xf5]].map(basic_by_hue),
            [9, 10, 12]
        );
        assert_eq!(
            Depth::Sixteen.fit(Color::Rgb(130, 130, 130), Color::Rgb(60, 60, 60)),
            (Color::Indexed(7), Color::Indexed(8))
        );
    }
}
