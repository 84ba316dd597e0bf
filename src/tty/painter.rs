//! The fewest bytes that turn what a terminal shows into what it should show.
//!
//! ratatui's own backend compares whole screens. Here the caller names the rows that changed, which
//! makes the echo of one key cost one row.

use std::io::Write;

use ratatui::buffer::{Buffer, Cell, CellWidth};
use ratatui::layout::{Position, Rect};
use ratatui::style::{Color, Modifier};

use super::Depth;
use crate::cells;
use crate::layout::Size;

const ATTRIBUTES: [(Modifier, &[u8]); 8] = [
    (Modifier::BOLD, b"1;"),
    (Modifier::DIM, b"2;"),
    (Modifier::ITALIC, b"3;"),
    (Modifier::UNDERLINED, b"4;"),
    (Modifier::SLOW_BLINK, b"5;"),
    (Modifier::REVERSED, b"7;"),
    (Modifier::HIDDEN, b"8;"),
    (Modifier::CROSSED_OUT, b"9;"),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cursor {
    pub position: Position,
    /// The number that `CSI n SP q` takes.
    pub shape: u8,
    /// Nothing for the terminal's own.
    pub color: Option<[u8; 3]>,
}

impl Cursor {
    pub const DEFAULT: u8 = 0;
    pub const BLOCK: u8 = 2;
    pub const BAR: u8 = 6;

    pub fn new(position: Position, shape: u8) -> Self {
        Self { position, shape, color: None }
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Pen {
    foreground: Color,
    background: Color,
    underline: Color,
    modifier: Modifier,
}

/// The state of the terminal's own cursor and pen.
struct Brush {
    depth: Depth,
    /// As the canvas has it, and as it was sent.
    pen: (Pen, Pen),
    link: Option<String>,
    /// Where the next character would land, if that is certain.
    head: Option<Position>,
}

pub struct Painter {
    shown: Buffer,
    brush: Brush,
    cursor: Option<Cursor>,
    cursor_color: Option<[u8; 3]>,
    stale_rows: Vec<bool>,
    must_clear: bool,
}

impl Painter {
    pub fn new(size: Size, depth: Depth) -> Self {
        Self {
            shown: Buffer::empty(Rect::new(0, 0, size.cols, size.rows)),
            brush: Brush { depth, pen: Default::default(), link: None, head: None },
            cursor: None,
            cursor_color: None,
            stale_rows: vec![true; size.rows.into()],
            must_clear: true,
        }
    }

    pub fn size(&self) -> Size {
        Size { cols: self.shown.area.width, rows: self.shown.area.height }
    }

    /// Forgets what the terminal shows, which after a resize is anyone's guess.
    pub fn restart(&mut self, size: Size) {
        *self = Self { cursor_color: self.cursor_color, ..Self::new(size, self.brush.depth) };
    }

    /// Notes rows for the next paint to compare.
    pub fn invalidate(&mut self, rows: std::ops::Range<u16>) {
        self.stale_rows
            .iter_mut()
            .take(rows.end.into())
            .skip(rows.start.into())
            .for_each(|stale| *stale = true);
    }

    /// A canvas of another size is cut off, or padded with blanks.
    pub fn paint(&mut self, canvas: &Buffer, cursor: Option<Cursor>, out: &mut Vec<u8>) {
        let start = out.len();
        if std::mem::take(&mut self.must_clear) {
            out.extend_from_slice(b"\x1b[?25l\x1b[m\x1b[2J");
        }
        let mut wanted_rows = canvas.content.chunks(canvas.area.width.max(1).into());
        let mut rows_painted = 0;
        for ((shown, stale), y) in
            self.shown.content.chunks_mut(self.shown.area.width.into()).zip(&mut self.stale_rows).zip(0..)
        {
            let (wanted, before) = (wanted_rows.next().unwrap_or_default(), out.len());
            if std::mem::take(stale) {
                self.brush.paint_row(wanted, shown, y, out);
            }
            rows_painted += usize::from(out.len() > before);
        }
        self.brush.set_link(None, out);
        self.place_cursor(cursor.filter(|cursor| self.shown.area.contains(cursor.position)), out);
        if rows_painted > 1 {
            // Synchronised output: the terminal shows the frame whole, and no cursor flits through it.
            out.splice(start..start, *b"\x1b[?2026h");
            out.extend_from_slice(b"\x1b[?2026l");
        }
    }

    fn place_cursor(&mut self, cursor: Option<Cursor>, out: &mut Vec<u8>) {
        let old = std::mem::replace(&mut self.cursor, cursor);
        let Some(cursor) = cursor else {
            return out.extend_from_slice(if old.is_some() { b"\x1b[?25l" } else { b"" });
        };
        self.brush.move_to(cursor.position, out);
        if std::mem::replace(&mut self.cursor_color, cursor.color) != cursor.color {
            match cursor.color {
                Some([red, green, blue]) => write!(out, "\x1b]12;#{red:02x}{green:02x}{blue:02x}\x1b\\"),
                None => write!(out, "\x1b]112\x1b\\"),
            }
            .ok();
        }
        if old.map(|old| old.shape) != Some(cursor.shape) {
            write!(out, "\x1b[{} q\x1b[?25h", cursor.shape).ok();
        }
    }
}

fn width_of(cell: &Cell) -> usize {
    if cell.symbol().len() == 1 { 1 } else { cell.cell_width().max(1).into() }
}

impl Brush {
    fn paint_row(&mut self, wanted: &[Cell], shown: &mut [Cell], y: u16, out: &mut Vec<u8>) {
        let (width, blank) = (shown.len(), Cell::EMPTY);
        let wanted = |x: usize| wanted.get(x).unwrap_or(&blank);
        let is_filler =
            |cell: &Cell| cell.symbol() == " " && cell.modifier.is_empty() && cell.bg == wanted(width - 1).bg;
        let mut filler_from = None;
        // Overwriting half of a wide character makes the terminal blank its other half.
        let (mut x, mut must_paint_until) = (0, 0);
        while x < width {
            let (cell, cell_width) = (wanted(x), width_of(wanted(x)));
            if x >= must_paint_until && *cell == shown[x] {
                x += cell_width;
                continue;
            }
            let (symbol, link) = cells::symbol_and_link(cell);
            self.move_to(Position::new(x as u16, y), out);
            self.set_pen(cell, out);
            self.set_link(link, out);
            let filler_from = *filler_from.get_or_insert_with(|| {
                (0..width).rfind(|x| !is_filler(wanted(*x))).map_or(0, |last| last + 1)
            });
            if x >= filler_from && width - x > 3 {
                out.extend_from_slice(b"\x1b[K");
                return (x..width).for_each(|x| shown[x].clone_from(wanted(x)));
            }
            // Terminals disagree on the width of emoji and of clusters. Whatever this one makes of it, the
            // cells are cleared first, and the next one is painted again in its own place.
            let is_certain = symbol.len() == 1
                || symbol.parse().is_ok_and(
                    |c| matches!(c, '\u{a0}'..'\u{300}' | '\u{370}'..'\u{2300}' | '\u{2500}'..'\u{25fd}'),
                );
            if !is_certain && cell_width > 1 {
                write!(out, "\x1b[{cell_width}X").ok();
            }
            out.extend_from_slice(if x + cell_width <= width { symbol.as_bytes() } else { b" " });
            self.head =
                (is_certain && cell_width == 1 && x + 1 < width).then(|| Position::new(x as u16 + 1, y));
            must_paint_until = must_paint_until.max(x + cell_width + usize::from(!is_certain));
            for (cell, covered) in shown[x..width.min(x + cell_width)].iter_mut().zip(x..) {
                must_paint_until = must_paint_until.max(covered + width_of(cell));
                cell.clone_from(wanted(covered));
            }
            x += cell_width;
        }
    }

    fn move_to(&mut self, position: Position, out: &mut Vec<u8>) {
        match self.head.replace(position) {
            Some(head) if head == position => Ok(()),
            Some(head) if head.y == position.y && head.x < position.x => {
                write!(out, "\x1b[{}C", position.x - head.x)
            }
            _ => write!(out, "\x1b[{};{}H", position.y + 1, position.x + 1),
        }
        .ok();
    }

    fn set_link(&mut self, link: Option<&str>, out: &mut Vec<u8>) {
        // The Linux console, which has sixteen colours, would print it.
        if self.link.as_deref() != link && self.depth != Depth::Sixteen {
            write!(out, "\x1b]8;{}\x1b\\", link.unwrap_or(";")).ok();
            self.link = link.map(str::to_owned);
        }
    }

    fn set_pen(&mut self, cell: &Cell, out: &mut Vec<u8>) {
        let wanted = Pen {
            foreground: cell.fg,
            background: cell.bg,
            underline: cell.underline_color,
            modifier: cell.modifier,
        };
        if wanted == self.pen.0 {
            return;
        }
        let (foreground, background) = self.depth.fit(cell.fg, cell.bg);
        let pen =
            Pen { foreground, background, underline: self.depth.fit_one(cell.underline_color), ..wanted };
        let (_, mut old) = std::mem::replace(&mut self.pen, (wanted, pen));
        if old == pen {
            return;
        }
        let start = out.len();
        out.extend_from_slice(b"\x1b[");
        if !pen.modifier.contains(old.modifier) || pen == Pen::default() || pen.underline != old.underline {
            out.extend_from_slice(b"0;");
            old = Pen::default();
        }
        for (_, code) in ATTRIBUTES
            .iter()
            .filter(|(attribute, _)| pen.modifier.contains(*attribute) && !old.modifier.contains(*attribute))
        {
            out.extend_from_slice(code);
        }
        if pen.foreground != old.foreground {
            write_color(pen.foreground, 30, out);
        }
        if pen.background != old.background {
            write_color(pen.background, 40, out);
        }
        if out.pop_if(|last| *last == b';').is_some() {
            out.push(b'm')
        } else {
            out.truncate(start)
        }

        // In sequences of their own, so that a terminal which drops them still has the plain underline.
        if self.depth != Depth::Sixteen {
            cells::underline_shape(pen.modifier).map(|shape| write!(out, "\x1b[4:{shape}m"));
            match pen.underline {
                Color::Rgb(red, green, blue) => write!(out, "\x1b[58:2::{red}:{green}:{blue}m"),
                Color::Indexed(index) => write!(out, "\x1b[58:5:{index}m"),
                _ => Ok(()),
            }
            .ok();
        }
    }
}

/// `base` is 30 for text and 40 for the background.
fn write_color(color: Color, base: u8, out: &mut Vec<u8>) {
    let numbers: &[u8] = match color {
        Color::Rgb(red, green, blue) => &[base + 8, 2, red, green, blue],
        Color::Indexed(index @ 0..8) => &[base + index],
        Color::Indexed(index @ 8..16) => &[base + 60 + index - 8],
        Color::Indexed(index) => &[base + 8, 5, index],
        _ => &[base + 9],
    };
    for number in numbers {
        out.extend_from_slice(itoa::Buffer::new().format(*number).as_bytes());
        out.push(b';');
    }
}
