//! A stretch of text: characters, whole lines, or a block of screen columns.

use std::ops::{Range, RangeInclusive};

use crate::text::{self, Lines, Pos};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Shape {
    #[default]
    Characters,
    Lines,
    Block,
}

/// The column that `$` asks for.
pub const LINE_END: usize = usize::MAX;

/// What an operator acts on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Span {
    pub start: Pos,
    /// Exclusive. For lines and blocks, any position in the last line.
    pub end: Pos,
    pub shape: Shape,
    /// A block's first screen column, and the one after its last.
    pub columns: (usize, usize),
}

/// A line in three parts, around some columns. A character that lies across an edge becomes blanks.
#[derive(Default)]
pub struct Cut {
    pub before: String,
    pub inside: String,
    pub after: String,
    /// How many columns the line lacks to reach the first.
    pub shortfall: usize,
}

pub fn blanks(count: usize) -> String {
    " ".repeat(count)
}

pub fn cut(line: &str, (left, right): (usize, usize)) -> Cut {
    let mut cut = Cut { shortfall: left, ..Cut::default() };
    for glyph in text::glyphs(line) {
        let (from, to) = (glyph.column, glyph.column + glyph.width);
        cut.shortfall = left.saturating_sub(to);
        if to <= left {
            cut.before.push_str(glyph.text);
        } else if from >= right || left == right && glyph.text != "\t" {
            cut.before += &blanks(left.saturating_sub(from));
            cut.after.push_str(&line[glyph.byte..]);
            break;
        } else if from >= left && to <= right {
            cut.inside.push_str(glyph.text);
        } else {
            cut.before += &blanks(left.saturating_sub(from));
            cut.inside += &blanks(to.min(right) - from.max(left));
            cut.after += &blanks(to.saturating_sub(right));
        }
    }
    cut
}

pub fn width(line: &str) -> usize {
    text::column_of(line, line.len())
}

impl Span {
    pub fn characters(start: Pos, end: Pos) -> Self {
        Self { start, end, shape: Shape::Characters, columns: (0, 0) }
    }

    pub fn whole_lines(start: Pos, last: usize) -> Self {
        Self { shape: Shape::Lines, ..Self::characters(start, Pos::new(last, 0)) }
    }

    /// The block that has these two characters in its corners.
    pub fn block(text: &dyn Lines, one: Pos, other: Pos, to_line_ends: bool) -> Self {
        let [first, second] = [one, other].map(|pos| {
            let line = text.line(pos.line);
            let left = text::column_of(&line, pos.byte);
            (left, text::column_of(&line, text::next_boundary(&line, pos.byte)).max(left + 1))
        });
        let columns = (first.0.min(second.0), if to_line_ends { LINE_END } else { first.1.max(second.1) });
        let top = one.line.min(other.line);
        let start = text.at_column(top, columns.0);
        Self { start, end: one.max(other), shape: Shape::Block, columns }
    }

    pub fn lines(self) -> RangeInclusive<usize> {
        self.start.line..=self.end.line
    }

    /// Start and end, without the line feed that follows whole lines.
    pub fn within_lines(self, text: &dyn Lines) -> (Pos, Pos) {
        match self.shape {
            Shape::Characters => (self.start, self.end),
            _ => (Pos::new(self.start.line, 0), text.line_end(self.end.line)),
        }
    }

    /// The bytes that it covers of `line`, which has this `index`.
    pub fn on_line(self, index: usize, line: &str) -> Option<Range<usize>> {
        let bound = |pos: Pos, otherwise| if pos.line == index { pos.byte } else { otherwise };
        self.lines().contains(&index).then(|| match self.shape {
            Shape::Characters => bound(self.start, 0)..bound(self.end, line.len()),
            Shape::Lines => 0..line.len(),
            Shape::Block => {
                text::byte_at_column(line, self.columns.0)..text::byte_at_column(line, self.columns.1)
            }
        })
    }

    pub fn text(self, text: &dyn Lines) -> String {
        if self.shape != Shape::Block {
            let (start, end) = self.within_lines(text);
            return text.slice(start, end) + if self.shape == Shape::Lines { "\n" } else { "" };
        }
        let (left, right) = self.columns;
        let widest = || self.lines().map(|line| width(&text.line(line))).max().unwrap_or(0);
        let filler = blanks(if right == LINE_END { widest() + 1 } else { right }.saturating_sub(left));
        let row = |line| match cut(&text.line(line), self.columns) {
            Cut { shortfall: 0, inside, .. } => inside,
            _ => filler.clone(),
        };
        self.lines().map(row).collect::<Vec<_>>().join("\n")
    }
}
