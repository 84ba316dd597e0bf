//! From the screen to a canvas.

use std::ops::Range;

use ratatui::buffer::{Buffer, CellDiffOption};
use ratatui::layout::Rect;
use ratatui::style::{Color, Modifier, Style};
use unicode_segmentation::UnicodeSegmentation;

use super::front::Front;
use super::grid;
use super::pen::Pen;
use crate::cells;

/// `base` supplies the default colours.
pub fn draw(front: &Front, rows: Range<u16>, canvas: &mut Buffer, area: Rect, base: Style) {
    let (screen, appearance) = (front.grid.screen(), &front.appearance);
    let rgb = |[red, green, blue]: [u8; 3]| Color::Rgb(red, green, blue);
    let [foreground, background] = [(0, base.fg), (1, base.bg)]
        .map(|(which, base)| appearance.own_defaults[which].map(rgb).or(base).unwrap_or_default());
    let shown = |color, default| match color {
        Color::Reset => default,
        Color::Indexed(index) => appearance.palette.get(&index).copied().map_or(color, rgb),
        _ => color,
    };
    let flip = if front.modes.is_reversed { Modifier::REVERSED } else { Modifier::empty() };
    for row in rows.start..rows.end.min(area.height) {
        let first = canvas.index_of(area.x, area.y + row);
        let targets = &mut canvas.content[first..first + usize::from(area.width)];
        let mut joined_until = 0;
        for (target, col) in targets.iter_mut().zip(0..) {
            let Some(cell) = screen.cell(row, col) else { break };
            let own = Pen::of_cell(cell);
            let pen = front.grid.spill().rare.decode(&own);
            (target.fg, target.bg) = (shown(pen.foreground, foreground), shown(pen.background, background));
            (target.underline_color, target.modifier) = (pen.underline_color, pen.modifier ^ flip);
            let text = if cell.has_contents() && col >= joined_until { cell.contents() } else { " " };
            if text.len() == 1 && pen.link.is_none() {
                target.set_symbol(text).diff_option = CellDiffOption::None;
            } else {
                let (symbol, width) = cluster(screen, row, col..area.width);
                cells::set_symbol(
                    target,
                    if symbol.is_empty() { " " } else { &symbol },
                    width,
                    pen.link.as_deref(),
                );
                joined_until = col + width;
            }
        }
    }
}

/// The character at the start of `cols`, and its width. A joined emoji or a flag is counted piece by
/// piece, as programs count it, but goes to the user's terminal whole so that it can be drawn as one.
fn cluster(screen: &vt100::Screen, row: u16, cols: Range<u16>) -> (String, u16) {
    let (mut text, mut end) = (String::new(), cols.start);
    while let Some(cell) =
        screen.cell(row, end).filter(|cell| cell.has_contents() && end + u16::from(cell.is_wide()) < cols.end)
    {
        let length = text.len();
        // Only emoji are joined this way, and they all take four bytes or follow a joiner.
        let may_join = text.ends_with('\u{200d}') || cell.contents().starts_with(|c| c >= '\u{1f000}');
        text.push_str(if length == 0 || may_join { cell.contents() } else { break });
        if length > 0 && text.graphemes(true).nth(1).is_some() {
            text.truncate(length);
            break;
        }
        end += 1 + u16::from(cell.is_wide());
    }
    grid::restore(&mut text);
    (text, (end - cols.start).max(1))
}
