//! Resizing. vt100 would cut rows off, so the screen is scrolled into history and replayed at the new size.

use super::{Front, Margins};
use crate::layout::Size;
use crate::terminal::grid::{self, Grid};
use crate::terminal::pen::Pen;
use crate::terminal::styled;

impl Front {
    pub fn resize(&mut self, size: Size) {
        self.grid.flush();
        let (rows, cols) = grid::dimensions(size);
        if (rows, cols) == self.grid.screen().size() {
            return;
        }
        // A full-screen program redraws itself. Until it does, it is only cut or padded.
        let full_screen = self.modes.is_full_screen.then(|| {
            let mut screen = self.grid.screen().clone();
            screen.set_size(rows, cols);
            screen
        });
        if full_screen.is_some() {
            self.switch_screen(false);
            let (row, col) = self.cursor.saved[0].position;
            self.place(row, col);
        }
        // Line editors turn bracketed paste on while they read.
        let is_redrawn =
            full_screen.is_none() && (self.modes.bracketed_paste || self.commands.is_at_prompt());

        let (pen, charsets) =
            (std::mem::take(&mut self.cursor.pen), std::mem::take(&mut self.cursor.charsets));
        let modes = (std::mem::take(&mut self.modes.insert), std::mem::take(&mut self.modes.no_wrap));
        self.reflow(size, is_redrawn);
        (self.cursor.pen, self.cursor.charsets, (self.modes.insert, self.modes.no_wrap)) =
            (pen, charsets, modes);

        if let Some(screen) = full_screen {
            self.cursor.saved[0].position = self.position();
            self.switch_screen(true);
            self.grid.write(&screen.contents_formatted());
        }
        self.grid.set_pen(&self.cursor.pen);
        self.grid.flush();
    }

    /// A line editor redraws its line on a resize, going up by as many rows as it had before. With
    /// `is_redrawn`, the cursor's line keeps those rows, or the redraw would erase output above it.
    fn reflow(&mut self, size: Size, is_redrawn: bool) {
        let (old, (cursor_row, cursor_col)) = (self.grid.size(), self.grid.cursor());
        let (first_line, cursor_line) = (self.grid.history().end(), self.grid.cursor_line());
        let cursor_offset = self.grid.cells_before(cursor_row) + usize::from(cursor_col);
        let used_rows = self.grid.used_rows().max(cursor_row + 1);
        self.grid.write("\x1b[r");
        self.grid.sequence("", [used_rows], 'S');
        self.grid = Grid::new(size, std::mem::take(self.grid.spill_mut()));
        let new = self.grid.size();
        self.margins = Margins::none(new);

        let history = &mut self.grid.spill_mut().history;
        if !history.unfinished_line().is_empty() {
            history.push("", true);
        }
        // A full screen stays full, with older lines. After `clear`, they stay out of sight.
        let oldest_wanted = if used_rows == old.rows { history.start() } else { first_line };
        // From the bottom up. The cursor is its rows above the bottom, and its column.
        let (mut lines, mut rows_filled, mut cursor) = (Vec::new(), 0, (0, 0));
        while history.end() > cursor_line || (rows_filled < new.rows.into() && history.end() > oldest_wanted)
        {
            let Some(mut line) = history.pop() else { break };
            let holds_cursor = history.end() == cursor_line;
            if holds_cursor {
                line.extend(std::iter::repeat_n(' ', cursor_offset.saturating_sub(styled::width(&line))));
                let (rows_below, col) =
                    locate(&line, cursor_offset, if is_redrawn { old.cols } else { new.cols });
                cursor = (rows_filled + rows_below, col);
            }
            let mut rows = styled::rows(&line, if holds_cursor && is_redrawn { old.cols } else { new.cols });
            // A background that was painted to the old edge is no reason for more rows.
            while rows.len() > 1
                && rows.pop_if(|row| !holds_cursor && styled::plain(row).trim().is_empty()).is_some()
            {
            }
            rows_filled += rows.len();
            if holds_cursor && is_redrawn {
                lines.extend(rows.iter().rev().map(|row| styled::rows(row, new.cols)[0].to_owned()));
            } else {
                lines.push(rows.concat());
            }
        }
        for (index, line) in lines.iter().rev().enumerate() {
            self.cursor.pen = Pen::default();
            self.grid.write(if index > 0 { "\x1b[m\r\n" } else { "" });
            self.replay(line);
        }
        // At the very end a wrap may be pending, which no move could restore.
        if cursor.0 > 0 || cursor.1 < new.cols.into() {
            let row = usize::from(self.position().0).saturating_sub(cursor.0);
            self.place(row as u16, cursor.1.min(new.cols.into()) as u16);
        }
    }
}

/// Where cell `offset` of a line falls when it is wrapped: how many rows are below it, and its column.
fn locate(line: &str, mut offset: usize, cols: u16) -> (usize, usize) {
    let mut rows = styled::rows(line, cols).into_iter().map(styled::width).peekable();
    while let Some(row_width) = rows.next() {
        if offset < row_width || rows.peek().is_none() {
            break;
        }
        offset -= row_width;
    }
    (rows.count(), offset)
}
