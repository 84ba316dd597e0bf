//! What outlives a selection: its place for `gv`, and its size for `.`.

use super::Navigator;
use super::navigator::Selection;
use super::span::{LINE_END, Shape};
use crate::text::{Buffer, Lines, Pos};

/// Marks that no key can name. `'<` and `'>` do not tell which end the cursor was at.
const ANCHOR: char = '\u{1}';
const CURSOR: char = '\u{2}';

#[derive(Clone, Copy)]
pub struct Extent {
    shape: Shape,
    more_lines: usize,
    /// How many more columns, or for characters on several lines, the last column.
    columns: usize,
    wanted_column: Option<usize>,
}

impl Navigator {
    /// Sets the marks for the selection, if there is one.
    pub(super) fn note_selection(&self, buffer: &mut Buffer) -> Option<Extent> {
        let Selection { anchor, shape } = self.selection?;
        let (start, end) = (anchor.min(self.cursor), anchor.max(self.cursor));
        let (first, last) = match shape {
            Shape::Lines => (Pos::new(start.line, 0), buffer.line_end(end.line)),
            _ => (start, end),
        };
        for (name, pos) in [(ANCHOR, anchor), (CURSOR, self.cursor), ('<', first), ('>', last)] {
            buffer.marks.set(name, pos);
        }
        let column = |pos: Pos| buffer.column_at(pos);
        let columns = match shape {
            _ if self.column == Some(LINE_END) => LINE_END,
            Shape::Block => column(start).abs_diff(column(end)),
            _ if start.line == end.line => column(end) - column(start),
            _ => column(end),
        };
        Some(Extent { shape, more_lines: end.line - start.line, columns, wanted_column: self.column })
    }

    /// `gv`.
    pub(super) fn select_again(&mut self, buffer: &Buffer, last: Extent) -> Option<()> {
        let [anchor, cursor] =
            [buffer.marks.get(ANCHOR)?, buffer.marks.get(CURSOR)?].map(|pos| buffer.clamp(pos));
        self.selection = Some(Selection { anchor, shape: last.shape });
        (self.cursor, self.column) = (cursor, last.wanted_column);
        Some(())
    }

    /// Selects as much as that, from the cursor on.
    pub(super) fn select_extent(
        &mut self,
        text: &dyn Lines,
        Extent { shape, more_lines, columns, .. }: Extent,
    ) {
        let own = text.column_at(self.cursor);
        let column = match shape {
            Shape::Lines => self.wanted_column(text),
            Shape::Characters if more_lines > 0 => columns,
            _ => own.saturating_add(columns),
        };
        self.selection = Some(Selection { anchor: self.cursor, shape });
        self.fixed_block = (shape == Shape::Block).then_some((own, column.saturating_add(1)));
        self.place_on_line(text, text.last_line().min(self.cursor.line + more_lines), column);
    }
}

/// Has `gv` select what was just put.
pub fn note_put(buffer: &mut Buffer) {
    for (name, from) in [(ANCHOR, '['), ('<', '['), (CURSOR, ']'), ('>', ']')] {
        buffer.marks.get(from).inspect(|pos| buffer.marks.set(name, *pos));
    }
}
