//! Moving the cursor, within margins and by tab stops, and saving it.

use std::ops::Range;

use super::Front;
use super::charset::Charsets;
use crate::layout::Size;
use crate::terminal::pen::Pen;
use crate::text::TAB_STOP;

/// All about the cursor but its position, which vt100 has.
#[derive(Default)]
pub struct Cursor {
    pub pen: Pen,
    pub charsets: Charsets,
    pub last_printed: Option<char>,
    /// Text was printed since the last move, so the cursor may be past the end of its row.
    pub may_wrap: bool,
    /// For the main screen, and for the alternate one.
    pub saved: [Saved; 2],
}

#[derive(Clone, Default)]
pub struct Saved {
    pub position: (u16, u16),
    pen: Pen,
    charsets: Charsets,
    origin: bool,
}

#[derive(Clone, PartialEq)]
pub struct Margins {
    pub rows: Range<u16>,
    pub cols: Range<u16>,
}

impl Margins {
    pub fn none(size: Size) -> Self {
        Self { rows: 0..size.rows, cols: 0..size.cols }
    }
}

/// Moves by `distance`, stopping at a margin that it has not already passed, or else at the screen's edge.
fn step(from: u16, distance: i32, margins: &Range<u16>, length: u16) -> u16 {
    let low = if from >= margins.start { margins.start } else { 0 };
    let high = if from < margins.end { margins.end } else { length } - 1;
    (i32::from(from) + distance).clamp(low.into(), high.into()) as u16
}

/// Reads a pair of margins, which count from 1. Nothing unless they enclose two cells or more.
fn enclosed(first: u16, last: u16, length: u16) -> Option<Range<u16>> {
    Some(first.max(1) - 1..if last == 0 { length } else { last.min(length) }).filter(|range| range.len() >= 2)
}

fn default_tab_stops(cols: u16) -> Vec<u16> {
    (0..cols).step_by(TAB_STOP).collect()
}

impl Front {
    /// Row and column on the screen.
    pub(super) fn position(&mut self) -> (u16, u16) {
        let (row, col) = self.grid.cursor();
        let is_past_margin = self.cursor.may_wrap && col == self.margins.cols.end;
        (row, (col - u16::from(is_past_margin)).min(self.grid.size().cols - 1))
    }

    pub(super) fn place(&mut self, row: u16, col: u16) {
        self.grid.move_to(row, col);
        self.cursor.may_wrap = false;
    }

    pub(super) fn cancel_wrap(&mut self) {
        if self.cursor.may_wrap {
            let (row, col) = self.position();
            self.place(row, col);
        }
    }

    /// Where programs count from, and how far they can reach.
    pub(super) fn bounds(&self) -> Margins {
        if self.modes.origin { self.margins.clone() } else { Margins::none(self.grid.size()) }
    }

    /// What is not given stays.
    pub(super) fn go_to(&mut self, row: Option<u16>, col: Option<u16>) {
        let bounds = self.bounds();
        let within = |offset: u16, range: Range<u16>| offset.saturating_add(range.start).min(range.end - 1);
        let row = row.map_or_else(|| self.position().0, |row| within(row, bounds.rows));
        let col = col.map_or_else(|| self.position().1, |col| within(col, bounds.cols));
        self.place(row, col);
    }

    pub(super) fn move_by(&mut self, rows: i32, cols: i32) {
        let ((row, col), size) = (self.position(), self.grid.size());
        self.place(
            step(row, rows, &self.margins.rows, size.rows),
            step(col, cols, &self.margins.cols, size.cols),
        );
    }

    pub(super) fn carriage_return(&mut self) {
        if self.margins.cols.start > 0 {
            return self.move_by(0, -i32::from(u16::MAX));
        }
        self.grid.write("\r");
        self.cursor.may_wrap = false;
    }

    fn tab_stops(&mut self) -> &mut Vec<u16> {
        self.modes.tab_stops.get_or_insert_with(|| default_tab_stops(Size::MAX.cols))
    }

    pub(super) fn set_tab_stop(&mut self, wanted: bool) {
        let (_, col) = self.position();
        match self.tab_stops().binary_search(&col) {
            Err(index) if wanted => self.tab_stops().insert(index, col),
            Ok(index) if !wanted => _ = self.tab_stops().remove(index),
            _ => {}
        }
    }

    pub(super) fn tab(&mut self, count: u16, forward: bool) {
        let (_, col) = self.position();
        if forward && self.grid.cursor().1 > col {
            // At the end of a full row, the wrap stays pending.
            return;
        }
        let stops = self
            .modes
            .tab_stops
            .clone()
            .unwrap_or_else(|| default_tab_stops(self.grid.size().cols))
            .into_iter();
        let skipped = usize::from(count) - 1;
        let target = match forward {
            true => stops.filter(|stop| *stop > col).nth(skipped).unwrap_or(u16::MAX),
            false => stops.rev().filter(|stop| *stop < col).nth(skipped).unwrap_or(0),
        };
        self.move_by(0, i32::from(target) - i32::from(col));
    }

    pub(super) fn set_row_margins(&mut self, top: u16, bottom: u16) {
        if let Some(rows) = enclosed(top, bottom, self.grid.size().rows) {
            self.margins.rows = rows;
            self.send_margins();
            self.go_to(Some(0), Some(0));
        }
    }

    pub(super) fn set_column_margins(&mut self, left: u16, right: u16) {
        if let Some(cols) = enclosed(left, right, self.grid.size().cols) {
            self.margins.cols = cols;
            self.go_to(Some(0), Some(0));
        }
    }

    /// vt100 moves the cursor on this.
    pub(super) fn send_margins(&mut self) {
        self.grid.sequence("", [self.margins.rows.start + 1, self.margins.rows.end], 'r');
    }

    /// terminfo's `meml` and `memu`: the rows above the cursor stop scrolling, or start again.
    pub(super) fn lock_memory(&mut self, lock: bool) {
        let (row, col) = self.position();
        self.set_row_margins(if lock { row + 1 } else { 1 }, self.margins.rows.end);
        self.place(row, col);
    }

    pub(super) fn save_cursor(&mut self) {
        let saved = Saved {
            position: self.position(),
            pen: self.cursor.pen.clone(),
            charsets: self.cursor.charsets,
            origin: self.modes.origin,
        };
        self.cursor.saved[usize::from(self.modes.is_full_screen)] = saved;
    }

    pub(super) fn restore_cursor(&mut self) {
        let Saved { position: (row, col), pen, charsets, origin } =
            self.cursor.saved[usize::from(self.modes.is_full_screen)].clone();
        self.grid.set_pen(&pen);
        (self.cursor.pen, self.cursor.charsets, self.modes.origin) = (pen, charsets, origin);
        self.place(row, col);
    }
}
