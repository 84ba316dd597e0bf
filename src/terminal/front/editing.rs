//! Scrolling, inserting, deleting and erasing.

use std::ops::Range;

use ratatui::style::Color;

use super::{Front, Margins};
use crate::terminal::pen::Pen;

impl Front {
    fn has_column_margins(&self) -> bool {
        self.margins.cols.len() < self.grid.size().cols.into()
    }

    /// Down one row, or at the bottom margin scrolls.
    pub(super) fn index(&mut self) {
        self.grid.damaged_widely = true;
        self.cancel_wrap();
        let is_everyday = self.cursor.pen.background == Color::Reset && !self.has_column_margins();
        if is_everyday || self.position().0 + 1 != self.margins.rows.end {
            self.grid.write("\n");
        } else {
            self.scroll(self.margins.rows.clone(), 1, false);
        }
    }

    pub(super) fn reverse_index(&mut self) {
        if self.position().0 == self.margins.rows.start {
            self.scroll(self.margins.rows.clone(), 1, true);
        } else {
            self.move_by(-1, 0);
        }
    }

    /// Within the column margins. Rows that leave the top of the screen at its full width enter history.
    pub(super) fn scroll(&mut self, rows: Range<u16>, count: u16, down: bool) {
        let (count, (row, col)) = (count.min(rows.len() as u16), self.position());
        if self.has_column_margins() {
            let distance = if down { i32::from(count) } else { -i32::from(count) };
            self.move_cells(rows.clone(), self.margins.cols.clone(), (distance, 0));
        } else {
            self.grid.sequence("", [count], if down { 'T' } else { 'S' });
            self.paint_blanks(
                if down { rows.start..rows.start + count } else { rows.end - count..rows.end },
                self.margins.cols.clone(),
            );
        }
        self.place(row, col);
    }

    pub(super) fn shift_lines(&mut self, count: u16, insert: bool) {
        let (row, col) = self.position();
        if !self.margins.rows.contains(&row) || !self.margins.cols.contains(&col) {
            return;
        }
        let (end, count) = (self.margins.rows.end, count.min(self.margins.rows.end - row));
        if self.has_column_margins() {
            self.scroll(row..end, count, insert);
        } else {
            self.grid.sequence("", [count], if insert { 'L' } else { 'M' });
            self.paint_blanks(
                if insert { row..row + count } else { end - count..end },
                self.margins.cols.clone(),
            );
        }
        self.place(row, self.margins.cols.start);
    }

    pub(super) fn shift_cells(&mut self, count: u16, insert: bool) {
        let (row, col) = self.position();
        if !self.margins.cols.contains(&col) {
            return;
        }
        let (end, count) = (self.margins.cols.end, count.min(self.margins.cols.end - col));
        if self.has_column_margins() {
            self.move_cells(
                row..row + 1,
                col..end,
                (0, if insert { count.into() } else { -i32::from(count) }),
            );
        } else {
            self.place(row, col);
            if insert && self.grid.screen().cell(row, col).is_some_and(vt100::Cell::is_wide_continuation) {
                // vt100 would keep the half of the character that is left behind.
                self.grid.sequence("", [1], 'X');
            }
            self.grid.sequence("", [count], if insert { '@' } else { 'P' });
            self.paint_blanks(row..row + 1, if insert { col..col + count } else { end - count..end });
        }
        self.place(row, col);
    }

    /// New blanks take the pen's background (terminfo's `bce`), which vt100 does only when it erases.
    fn paint_blanks(&mut self, rows: Range<u16>, cols: Range<u16>) {
        for row in rows.filter(|_| self.cursor.pen.background != Color::Reset) {
            self.grid.move_to(row, cols.start);
            self.grid.sequence("", [cols.len() as u16], 'X');
        }
    }

    /// Shifts a rectangle's contents within it, by printing each cell anew: vt100 has no column margins.
    fn move_cells(&mut self, rows: Range<u16>, cols: Range<u16>, (down, right): (i32, i32)) {
        let source = |index: u16, distance: i32, range: &Range<u16>| {
            u16::try_from(i32::from(index) - distance).ok().filter(|index| range.contains(index))
        };
        self.grid.flush();
        let moved = |row| -> Vec<_> {
            let cell = |col| {
                Some((
                    col,
                    self.grid.screen().cell(source(row, down, &rows)?, source(col, right, &cols)?)?.clone(),
                ))
            };
            let shows = |(col, cell): &(u16, vt100::Cell)| {
                !cell.is_wide_continuation() && (!cell.is_wide() || col + 1 < cols.end)
            };
            cols.clone().filter_map(cell).filter(shows).collect()
        };
        for (row, cells) in rows.clone().map(|row| (row, moved(row))).collect::<Vec<_>>() {
            self.grid.set_pen(&self.cursor.pen);
            self.grid.move_to(row, cols.start);
            self.grid.sequence("", [cols.len() as u16], 'X');
            let (mut next, mut pen) = (cols.start, None);
            for (col, cell) in cells {
                if col != next {
                    self.grid.move_to(row, col);
                }
                let own = Pen::of_cell(&cell);
                if pen.as_ref() != Some(&own) {
                    self.grid.set_native_pen(pen.insert(own));
                }
                self.grid.write(if cell.has_contents() { cell.contents() } else { " " });
                next = col + 1 + u16::from(cell.is_wide());
            }
        }
        self.grid.set_pen(&self.cursor.pen);
    }

    /// Leaves vt100 with the cell's pen.
    pub(super) fn put_cell(&mut self, cell: &vt100::Cell) {
        self.grid.set_native_pen(&Pen::of_cell(cell));
        self.grid.write(if cell.has_contents() { cell.contents() } else { " " });
    }

    pub(super) fn erase_display(&mut self, mode: u16) {
        match mode {
            0 | 1 => self.grid.sequence("", [mode], 'J'),
            2 => {
                if !self.modes.is_full_screen {
                    self.retire_screen();
                }
                self.grid.sequence("", [2], 'J');
            }
            3 => self.grid.spill_mut().history.clear(),
            _ => {}
        }
    }

    /// As in tmux, what is cleared away with Ctrl+L can still be scrolled back to.
    pub(super) fn retire_screen(&mut self) {
        let (used, (row, col)) = (self.grid.used_rows(), self.position());
        if used > 0 {
            self.grid.write("\x1b[r");
            self.grid.sequence("", [used], 'S');
            self.send_margins();
            self.place(row, col);
            self.grid.flush();
        }
        self.commands.screen_cleared(&self.grid);
    }

    pub(super) fn repeat(&mut self, count: u16) {
        let (size, Some(c)) = (self.grid.size(), self.cursor.last_printed) else { return };
        // More would only scroll the same rows through.
        let count = usize::from(count).min(usize::from(size.cols) * usize::from(size.rows));
        self.text(&c.to_string().repeat(count));
    }

    /// The screen alignment test.
    pub(super) fn fill_for_alignment(&mut self) {
        let size = self.grid.size();
        self.margins = Margins::none(size);
        self.send_margins();
        self.grid.set_pen(&Pen::default());
        for row in 0..size.rows {
            self.grid.move_to(row, 0);
            self.grid.write(&"E".repeat(size.cols.into()));
        }
        self.grid.set_pen(&self.cursor.pen);
        self.place(0, 0);
    }
}
