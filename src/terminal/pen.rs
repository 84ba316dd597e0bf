//! The style that text is printed in, and SGR, the sequence that sets it.

use std::fmt::Write;
use std::sync::Arc;

use ratatui::style::{Color, Modifier, Style};

use crate::{cells, paths};

/// Each attribute, and the codes that set and clear it.
const ATTRIBUTES: [(Modifier, u16, u16); 7] = [
    (Modifier::BOLD, 1, 22),
    (Modifier::DIM, 2, 22),
    (Modifier::ITALIC, 3, 23),
    (Modifier::SLOW_BLINK, 5, 25),
    (Modifier::REVERSED, 7, 27),
    (Modifier::HIDDEN, 8, 28),
    (Modifier::CROSSED_OUT, 9, 29),
];

/// What a vt100 cell has room for, as long as bold and dim do not come together.
pub const NATIVE: Modifier = Modifier::BOLD
    .union(Modifier::DIM)
    .union(Modifier::ITALIC)
    .union(Modifier::UNDERLINED)
    .union(Modifier::REVERSED);

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Pen {
    pub foreground: Color,
    pub background: Color,
    pub underline_color: Color,
    pub modifier: Modifier,
    /// What OSC 8 takes: parameters, a semicolon, and the address.
    pub link: Option<Arc<str>>,
}

impl Pen {
    /// As vt100 holds it, so a rare style is still only its number.
    pub fn of_cell(cell: &vt100::Cell) -> Self {
        let color = |color| match color {
            vt100::Color::Default => Color::Reset,
            vt100::Color::Idx(index) => Color::Indexed(index),
            vt100::Color::Rgb(red, green, blue) => Color::Rgb(red, green, blue),
        };
        let mut pen = Self { background: color(cell.bgcolor()), ..Self::default() };
        // vt100 erases with the whole pen, where a terminal uses only its background.
        if cell.has_contents() {
            pen.foreground = color(cell.fgcolor());
            pen.modifier.set(Modifier::BOLD, cell.bold());
            pen.modifier.set(Modifier::DIM, cell.dim());
            pen.modifier.set(Modifier::ITALIC, cell.italic());
            pen.modifier.set(Modifier::UNDERLINED, cell.underline());
            pen.modifier.set(Modifier::REVERSED, cell.inverse());
        }
        pen
    }

    /// Default colours are left to whatever lies below.
    pub fn style(&self) -> Style {
        let set = |color| Some(color).filter(|color| *color != Color::Reset);
        let (fg, bg, underline_color) =
            (set(self.foreground), set(self.background), set(self.underline_color));
        Style { fg, bg, underline_color, add_modifier: self.modifier, ..Style::new() }
    }

    /// Each parameter is a number, and those that follow it after colons.
    pub fn apply<'a>(&mut self, mut parameters: impl Iterator<Item = &'a [u16]>) {
        while let Some(parameter) = parameters.next() {
            let indexed = |code: u16, first: u16| Color::Indexed((code - first) as u8);
            match *parameter {
                [0] => *self = Self { link: self.link.take(), ..Self::default() },
                [code @ 30..=37] => self.foreground = indexed(code, 30),
                [code @ 90..=97] => self.foreground = indexed(code, 82),
                [code @ 40..=47] => self.background = indexed(code, 40),
                [code @ 100..=107] => self.background = indexed(code, 92),
                [39] => self.foreground = Color::Reset,
                [49] => self.background = Color::Reset,
                [59] => self.underline_color = Color::Reset,
                [code @ (38 | 48 | 58), ref rest @ ..] => {
                    let color = match rest {
                        [] => extended_color(parameters.by_ref().map(|parameter| parameter[0])),
                        // The colon form may name a colour space before the channels.
                        [2, _, channels @ ..] if channels.len() >= 3 => {
                            extended_color([2].iter().chain(channels).copied())
                        }
                        _ => extended_color(rest.iter().copied()),
                    };
                    let target = match code {
                        38 => &mut self.foreground,
                        48 => &mut self.background,
                        _ => &mut self.underline_color,
                    };
                    *target = color.unwrap_or(*target);
                }
                [4] => self.modifier = cells::with_underline(self.modifier, 1),
                [21] => self.modifier = cells::with_underline(self.modifier, 2),
                [24] => self.modifier = cells::with_underline(self.modifier, 0),
                [4, shape] => self.modifier = cells::with_underline(self.modifier, shape),
                [6] => self.modifier |= Modifier::SLOW_BLINK,
                [code] => {
                    for (attribute, set, _) in
                        ATTRIBUTES.iter().filter(|(_, set, clear)| [*set, *clear].contains(&code))
                    {
                        self.modifier.set(*attribute, code == *set);
                    }
                }
                _ => {}
            }
        }
    }

    /// Takes the parameters of a sequence in history, where a link lasts only until the next sequence.
    pub fn apply_text(&mut self, parameters: &str) {
        let (parameters, link) =
            parameters.split_once('L').map_or((parameters, None), |(rest, link)| (rest, Some(link)));
        let (parameters, shape) =
            parameters.split_once('U').map_or((parameters, None), |(rest, shape)| (rest, shape.parse().ok()));
        let mut numbers = [[0_u16]; 32];
        let mut count = 1;
        for byte in parameters.bytes() {
            match (byte, numbers.get_mut(count - 1)) {
                (b';', _) => count += 1,
                (b'0'..=b'9', Some([number])) => {
                    *number = number.saturating_mul(10).saturating_add((byte - b'0').into())
                }
                _ => {}
            }
        }
        self.apply(numbers.iter().take(count).map(|number| &number[..]));
        shape.inspect(|shape| self.modifier = cells::with_underline(self.modifier, *shape));
        self.link = link.map(|hex| {
            hex.as_bytes()
                .chunks(2)
                .filter_map(|pair| u8::from_str_radix(str::from_utf8(pair).ok()?, 16).ok())
                .map(char::from)
                .collect::<String>()
                .into()
        });
    }

    /// The parameters of one SGR sequence that sets all of this but the underline's shape and the link.
    pub fn write_parameters(&self, out: &mut String) {
        out.push('0');
        let underline = (Modifier::UNDERLINED, 4, 24);
        for (_, code, _) in
            ATTRIBUTES.iter().chain([&underline]).filter(|(attribute, ..)| self.modifier.contains(*attribute))
        {
            out.extend([';', char::from(b'0' + *code as u8)]);
        }
        for (code, color) in [(38, self.foreground), (48, self.background), (58, self.underline_color)] {
            match color {
                Color::Indexed(index) => write!(out, ";{code};5;{index}"),
                Color::Rgb(red, green, blue) => write!(out, ";{code};2;{red};{green};{blue}"),
                _ => Ok(()),
            }
            .ok();
        }
    }

    /// The sequence that [`Self::apply_text`] reads back. No program can send its two letters.
    pub fn write_for_history(&self, out: &mut String) {
        out.push_str("\x1b[");
        self.write_parameters(out);
        cells::underline_shape(self.modifier).map(|shape| write!(out, "U{shape}"));
        self.link.as_ref().map(|link| write!(out, "L{}", paths::hex(link.as_bytes())));
        out.push('m');
    }
}

fn extended_color(mut numbers: impl Iterator<Item = u16>) -> Option<Color> {
    let mut next = || u8::try_from(numbers.next()?).ok();
    match next()? {
        5 => Some(Color::Indexed(next()?)),
        2 => Some(Color::Rgb(next()?, next()?, next()?)),
        _ => None,
    }
}
