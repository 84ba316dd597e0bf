//! Putting a register into the text, or in place of a selection.

use super::operator::{Manner, Operator};
use super::registers::Register;
use super::span::{Cut, Shape, Span, blanks, cut, width};
use super::{Failure, Navigator, Target, lines};
use crate::text::{Buffer, Lines, Pos};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Put {
    pub before: bool,
    /// `gp`, which leaves the cursor after the new text.
    pub then_after: bool,
}

impl Put {
    pub fn run(
        self,
        content: Register,
        times: usize,
        navigator: &mut Navigator,
        target: &mut Target,
    ) -> Result<(), Failure> {
        if content.text.len().saturating_mul(times) > super::LARGEST_REPEAT {
            return Err("That would put too much text".into());
        }
        let cursor = match navigator.take_selection(target.buffer) {
            Some(span) => self.over(span, content, times, navigator, target)?,
            None => {
                let at = match content.shape {
                    _ if self.before => navigator.cursor,
                    Shape::Lines => Pos::new(navigator.cursor.line + 1, 0),
                    _ => target.buffer.right_of(navigator.cursor),
                };
                self.at(at, &content, times, target.buffer)
            }
        };
        navigator.place(cursor);
        Ok(())
    }

    fn over(
        self,
        span: Span,
        mut content: Register,
        mut times: usize,
        navigator: &mut Navigator,
        target: &mut Target,
    ) -> Result<Pos, Failure> {
        let takes_all = span.lines() == (0..=target.buffer.last_line());
        // `P` replaces a selection without taking it into a register.
        let manner = Manner { register: self.before.then_some('_'), ..Manner::default() };
        Operator::Delete.apply(span, manner, navigator, target)?;
        let (buffer, mut at) = (&mut *target.buffer, span.start);
        match (span.shape, content.shape) {
            (Shape::Lines, Shape::Lines) => {}
            (Shape::Lines, _) => {
                content = Register { text: format!("{}\n", content.text).into(), shape: Shape::Lines }
            }
            (Shape::Characters, Shape::Lines) => at = buffer.replace(at, at, "\n"),
            (Shape::Block, Shape::Lines) if !self.before => at = Pos::new(span.end.line + 1, 0),
            (Shape::Block, Shape::Characters) if !content.text.contains('\n') => {
                let (row, column) = (content.text.repeat(std::mem::replace(&mut times, 1)), span.columns.0);
                insert_in_lines(buffer, at.line + 1..=span.end.line, column, &row, false);
                content.text = row.into();
            }
            _ => {}
        }
        let cursor = self.at(at, &content, times, buffer);
        if takes_all && span.shape == Shape::Lines {
            lines::delete(buffer, buffer.last_line()..=buffer.last_line());
        }
        Ok(cursor)
    }

    /// Returns the cursor's new place.
    fn at(self, at: Pos, content: &Register, times: usize, buffer: &mut Buffer) -> Pos {
        let (start, end, cursor) = match content.shape {
            Shape::Lines => {
                let (text, start) = (content.text.repeat(times), Pos::new(at.line, 0));
                lines::insert(buffer, at.line, &text);
                (start, start.after(&text), lines::first_non_blank(buffer, at.line))
            }
            Shape::Block => (at, put_block(buffer, at, &content.text, times), at),
            Shape::Characters => {
                let end = buffer.replace(at, at, &content.text.repeat(times));
                let last = buffer.left_of(end);
                (at, end, if end.line > at.line { at } else { last })
            }
        };
        let last = match content.shape {
            Shape::Lines => buffer.line_end(end.line - 1),
            _ => end,
        };
        buffer.marks.set('[', start);
        buffer.marks.set(']', buffer.left_of(last));
        buffer.clamp(if self.then_after { end } else { cursor })
    }
}

/// Returns the end of the last row.
fn put_block(buffer: &mut Buffer, at: Pos, rows: &str, times: usize) -> Pos {
    let column = buffer.column_at(at);
    let (widest, mut end) = (rows.split('\n').map(width).max().unwrap_or(0), at);
    for (row, line) in rows.split('\n').zip(at.line..) {
        if line > buffer.last_line() {
            lines::insert(buffer, line, "\n");
        }
        let Cut { before, after, shortfall, .. } = cut(&buffer.line(line), (column, column));
        let padded = row.to_owned() + &blanks(widest - width(row));
        let head = before
            + &blanks(shortfall)
            + &padded.repeat(times - 1)
            + if after.is_empty() { row } else { &padded };
        end = Pos::new(line, head.len());
        lines::rewrite(buffer, line, &(head + &after));
    }
    end
}

/// Lines that do not reach `column` are left alone, unless they are to be padded.
pub fn insert_in_lines(
    buffer: &mut Buffer,
    lines: std::ops::RangeInclusive<usize>,
    column: usize,
    text: &str,
    pad: bool,
) {
    for line in lines {
        let Cut { before, after, shortfall, .. } = cut(&buffer.line(line), (column, column));
        if column == super::span::LINE_END {
            lines::rewrite(buffer, line, &(before + text));
        } else if shortfall == 0 || pad {
            lines::rewrite(buffer, line, &(before + &blanks(shortfall) + text + &after));
        }
    }
}
