//! What a canvas cell carries beyond ratatui's own fields: underline shapes, links and exact widths.

use std::num::NonZeroU16;

use ratatui::buffer::{Cell, CellDiffOption};
use ratatui::style::Modifier;

/// ratatui uses the low nine bits of a modifier, and carries the others along.
const SHAPE_SHIFT: u16 = 12;
const SHAPE_BITS: u16 = 0b111 << SHAPE_SHIFT;
/// No symbol holds it, since control characters never become cells.
const LINK_MARK: char = '\0';

/// The steps of each channel in xterm's 6×6×6 colour cube.
pub const CUBE: [u8; 6] = [0, 95, 135, 175, 215, 255];

/// `shape` is the number after `4:` in SGR: 0 for none, then single, double, curly, dotted and dashed.
pub fn with_underline(modifier: Modifier, shape: u16) -> Modifier {
    let rest = modifier.bits() & !(SHAPE_BITS | Modifier::UNDERLINED.bits());
    Modifier::from_bits_retain(match shape {
        0 => rest,
        2..=5 => rest | Modifier::UNDERLINED.bits() | shape << SHAPE_SHIFT,
        _ => rest | Modifier::UNDERLINED.bits(),
    })
}

/// Nothing for a single underline, or none.
pub fn underline_shape(modifier: Modifier) -> Option<u16> {
    Some((modifier.bits() & SHAPE_BITS) >> SHAPE_SHIFT).filter(|shape| *shape > 0)
}

/// For a symbol that covers `width` cells whatever its characters add up to. `link` is what OSC 8 takes.
pub fn set_symbol(cell: &mut Cell, symbol: &str, width: u16, link: Option<&str>) {
    match link {
        Some(link) => cell.set_symbol(&format!("{symbol}{LINK_MARK}{link}")),
        None => cell.set_symbol(symbol),
    };
    cell.diff_option = NonZeroU16::new(width).map_or(CellDiffOption::None, CellDiffOption::ForcedWidth);
}

pub fn symbol_and_link(cell: &Cell) -> (&str, Option<&str>) {
    cell.symbol().split_once(LINK_MARK).map_or((cell.symbol(), None), |(symbol, link)| (symbol, Some(link)))
}

/// A colour of xterm's default palette; roughly, for the first sixteen.
pub fn palette_rgb(index: u8) -> [u8; 3] {
    match index {
        7 => [229; 3],
        8 => [127; 3],
        0..16 => [1, 2, 4].map(|bit| {
            if index & bit == 0 {
                0
            } else if index < 8 {
                205
            } else {
                255
            }
        }),
        16..232 => [36, 6, 1].map(|place| CUBE[usize::from((index - 16) / place % 6)]),
        232.. => [8 + 10 * (index - 232); 3],
    }
}
