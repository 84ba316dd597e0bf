//! The fewest bytes that turn what a terminal shows into what it should show.
//!
//! ratatui's own backend compares whole screens. Here the caller names the rows that changed, which
//! makes the echo of one key cost one row.

use std::io::Write;

use ratatui::buffer::{Buffer, Cell, CellWidth};
use ratatui::layout::{Position, Rect};
use ratatui::style::{Color, Modifier};

use super::Depth;
use crate::layout::Size;

const ATTRIBUTES: [(Modifier, &[u8]); 6] = [
    (Modifier::BOLD, b"1;"),
    (Modifier::DIM, b"2;"),
    (Modifier::ITALIC, b"3;"),
    (Modifier::UNDERLINED, b"4;"),
    (Modifier::REVERSED, b"7;"),
    (Modifier::CROSSED_OUT, b"9;"),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cursor {
    pub position: Position,
    /// The number that `CSI n SP q` takes.
    pub shape: u8,
}

impl Cursor {
    pub const DEFAULT: u8 = 0;
    pub const BLOCK: u8 = 2;
    pub const BAR: u8 = 6;
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Pen {
    foreground: Color,
    background: Color,
    modifier: Modifier,
}

pub struct Painter {
    depth: Depth,
    shown: Buffer,
    pen: Pen,
    /// Where the next character would land, if that is certain.
    head: Option<Position>,
    cursor: Option<Cursor>,
    stale_rows: Vec<bool>,
    must_clear: bool,
}

impl Painter {
    pub fn new(size: Size, depth: Depth) -> Self {
        Self {
            depth,
            shown: Buffer::empty(Rect::new(0, 0, size.cols, size.rows)),
            pen: Pen::default(),
            head: None,
            cursor: None,
            stale_rows: vec![true; size.rows.into()],
            must_clear: true,
        }
    }

    pub fn size(&self) -> Size {
        Size { cols: self.shown.area.width, rows: self.shown.area.height }
    }

    /// Forgets what the terminal shows, which after a resize is anyone's guess.
    pub fn restart(&mut self, size: Size) {
        *self = Self::new(size, self.depth);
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
        let mut rows_painted = 0;
        for y in 0..self.shown.area.height {
            if std::mem::take(&mut self.stale_rows[usize::from(y)]) {
                let before = out.len();
                self.paint_row(canvas, y, out);
                rows_painted += usize::from(out.len() > before);
            }
        }
        self.place_cursor(cursor.filter(|cursor| self.shown.area.contains(cursor.position)), out);
        if rows_painted > 1 {
            // Synchronised output: the terminal shows the frame whole, and no cursor flits through it.
            out.splice(start..start, *b"\x1b[?2026h");
            out.extend_from_slice(b"\x1b[?2026l");
        }
    }

    fn paint_row(&mut self, canvas: &Buffer, y: u16, out: &mut Vec<u8>) {
        let width = self.shown.area.width;
        let blank = Cell::EMPTY;
        let wanted = |x: u16| canvas.cell((x, y)).unwrap_or(&blank);
        let last = wanted(width - 1);
        let is_filler = |cell: &Cell| cell.symbol() == " " && cell.modifier.is_empty() && cell.bg == last.bg;
        let filler_from = (0..width).rev().take_while(|x| is_filler(wanted(*x))).last().unwrap_or(width);
        let mut x = 0;
        // Overwriting half of a wide character makes the terminal blank its other half.
        let mut must_paint_until = 0;
        while x < width {
            let cell = wanted(x);
            let cell_width = cell.cell_width().max(1);
            if x < must_paint_until || *cell != self.shown[(x, y)] {
                self.move_to(Position::new(x, y), out);
                let (foreground, background) = self.depth.fit(cell.fg, cell.bg);
                self.set_pen(Pen { foreground, background, modifier: cell.modifier }, out);
                if x >= filler_from && width - x > 3 {
                    out.extend_from_slice(b"\x1b[K");
                    return (x..width).for_each(|x| self.shown[(x, y)] = wanted(x).clone());
                }
                let fits = x + cell_width <= width;
                out.extend_from_slice(if fits { cell.symbol().as_bytes() } else { b" " });
                // Terminals disagree on the width of emoji and of some marks, so those do not place the next cell.
                let is_plain = cell_width == 1 && cell.symbol().chars().nth(1).is_none();
                self.head = (is_plain && x + 1 < width).then(|| Position::new(x + 1, y));
                for covered in x..width.min(x + cell_width) {
                    must_paint_until = must_paint_until.max(covered + self.shown[(covered, y)].cell_width());
                    self.shown[(covered, y)] = wanted(covered).clone();
                }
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

    fn set_pen(&mut self, pen: Pen, out: &mut Vec<u8>) {
        let mut old = std::mem::replace(&mut self.pen, pen);
        if old == pen {
            return;
        }
        out.extend_from_slice(b"\x1b[");
        if !pen.modifier.contains(old.modifier) || pen == Pen::default() {
            out.extend_from_slice(b"0;");
            old = Pen::default();
        }
        for (_, code) in
            ATTRIBUTES.iter().filter(|(attribute, _)| (pen.modifier - old.modifier).contains(*attribute))
        {
            out.extend_from_slice(code);
        }
        if pen.foreground != old.foreground {
            write_color(pen.foreground, 30, out);
        }
        if pen.background != old.background {
            write_color(pen.background, 40, out);
        }
        out.pop_if(|last| *last == b';');
        out.push(b'm');
    }

    fn place_cursor(&mut self, cursor: Option<Cursor>, out: &mut Vec<u8>) {
        let old = std::mem::replace(&mut self.cursor, cursor);
        let Some(cursor) = cursor else {
            return out.extend_from_slice(if old.is_some() { b"\x1b[?25l" } else { b"" });
        };
        self.move_to(cursor.position, out);
        if old.map(|old| old.shape) != Some(cursor.shape) {
            write!(out, "\x1b[{} q\x1b[?25h", cursor.shape).ok();
        }
    }
}

/// `base` is 30 for text and 40 for the background.
fn write_color(color: Color, base: u8, out: &mut Vec<u8>) {
    match color {
        Color::Rgb(red, green, blue) => write!(out, "{};2;{red};{green};{blue};", base + 8),
        Color::Indexed(index @ 0..8) => write!(out, "{};", base + index),
        Color::Indexed(index @ 8..16) => write!(out, "{};", base + 60 + index - 8),
        Color::Indexed(index) => write!(out, "{};5;{index};", base + 8),
        _ => write!(out, "{};", base + 9),
    }
    .ok();
}
