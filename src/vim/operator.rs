//! Operators: from a span to an edit.

use std::ops::Range;

use super::navigator::Navigator;
use super::registers::Register;
use super::span::{Cut, Shape, Span, blanks, cut, width};
use super::words::indent_len;
use super::{Failure, Target, lines, number};
use crate::text::{self, Buffer, Lines, Pos};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operator {
    Delete,
    Change,
    Yank,
    Shift {
        right: bool,
    },
    Lower,
    Upper,
    ToggleCase,
    Rot13,
    Comment,
    Join {
        spaces: bool,
    },
    Replace(char),
    /// If `grows`, each number gets one step more than the one before.
    Add {
        sign: i64,
        grows: bool,
    },
}

/// An operator's circumstances, other than its span.
#[derive(Clone, Copy, Default)]
pub struct Manner {
    pub register: Option<char>,
    /// How far a shift goes, or how much is added.
    pub times: usize,
    /// The span ends where a jump would.
    pub by_jump: bool,
    /// Whole lines were asked for, and did not just come about. After deleting them the cursor keeps its column.
    pub keeps_column: bool,
}

impl Operator {
    pub fn named(first: char, second: Option<char>) -> Option<Self> {
        Some(match (first, second) {
            ('d', _) => Self::Delete,
            ('c', _) => Self::Change,
            ('y', _) => Self::Yank,
            ('>' | '<', _) => Self::Shift { right: first == '>' },
            ('g', Some('u')) => Self::Lower,
            ('g', Some('U')) => Self::Upper,
            ('g', Some('~')) => Self::ToggleCase,
            ('g', Some('?')) => Self::Rot13,
            ('g', Some('c')) => Self::Comment,
            _ => return None,
        })
    }

    /// Edits the text and places the cursor.
    pub fn apply(
        self,
        span: Span,
        manner: Manner,
        navigator: &mut Navigator,
        target: &mut Target,
    ) -> Result<(), Failure> {
        let (buffer, options) = (&mut *target.buffer, *target.options);
        let (column, (start, end)) = (navigator.wanted_column(buffer), span.within_lines(buffer));
        let content = |buffer: &Buffer| Register { text: span.text(buffer).into(), shape: span.shape };
        // A selection that takes a line's ending does not take the next line.
        let last =
            end.line - usize::from(span.shape == Shape::Characters && end.byte == 0 && end.line > start.line);
        navigator.place(span.start);
        if self != Self::Yank {
            buffer.begin_edit(span.start);
        }
        match self {
            Self::Yank => {
                target.registers.yank(manner.register, content(buffer));
                let last = buffer.left_of(end);
                [('[', start), (']', last)].into_iter().for_each(|(name, pos)| buffer.marks.set(name, pos));
            }
            Self::Delete | Self::Change
                if start == end && (span.shape == Shape::Characters || buffer.rope().len_bytes() == 0) => {}
            Self::Delete | Self::Change => {
                target.registers.delete(manner.register, content(buffer), manner.by_jump);
                match span.shape {
                    Shape::Block => rewrite_block(buffer, span, |_| String::new()),
                    Shape::Lines if self == Self::Delete => {
                        lines::delete(buffer, span.lines());
                        navigator.place(lines::first_non_blank(buffer, start.line));
                        if manner.keeps_column {
                            navigator.place(buffer.at_column(navigator.cursor.line, column));
                        }
                    }
                    shape => {
                        let keeps_indent = shape == Shape::Lines && options.auto_indent;
                        let kept = if keeps_indent { indent_len(&buffer.line(start.line)) } else { 0 };
                        navigator.place(buffer.replace(Pos::new(start.line, start.byte + kept), end, ""));
                    }
                }
            }
            Self::Shift { right } => {
                let levels = manner.times as isize * if right { 1 } else { -1 };
                if span.shape == Shape::Block {
                    shift_block(buffer, span, lines::shift_columns(levels, options));
                } else {
                    lines::shift(buffer, start.line..=last, levels, options);
                    navigator.place(buffer.at_column(start.line, column));
                }
            }
            Self::Comment => {
                let leader = options.comment.ok_or("No line comment is known for this kind of file")?;
                lines::toggle_comment(buffer, start.line..=last, leader);
            }
            Self::Join { spaces } => {
                let last = last.max(start.line + 1).min(buffer.last_line());
                (last > start.line).then_some(()).ok_or_else(Failure::default)?;
                navigator.place(lines::join(buffer, start.line..=last, spaces));
            }
            Self::Replace(c) if span.shape == Shape::Block && c != '\n' => {
                let c = c.to_string();
                rewrite_block(buffer, span, |old| c.repeat(width(old) / width(&c).max(1)));
            }
            Self::Replace(c) => {
                rewrite_parts(buffer, span, |old| {
                    Some((0..old.len(), text::glyphs(old).map(|_| c).collect()))
                });
                navigator.place(if span.shape == Shape::Lines { start } else { span.start });
            }
            Self::Add { sign, grows } => {
                let mut steps = 0;
                rewrite_parts(buffer, span, |old| {
                    let sum = number::add(old, 0, sign * manner.times as i64 * (steps + 1));
                    steps += i64::from(grows && sum.is_some());
                    sum
                });
            }
            Self::Lower | Self::Upper | Self::ToggleCase | Self::Rot13 => {
                rewrite_parts(buffer, span, |old| {
                    Some((0..old.len(), old.chars().map(|c| self.convert(c)).collect()))
                });
            }
        }
        Ok(())
    }

    fn convert(self, c: char) -> char {
        let upper = self == Self::Upper || (self == Self::ToggleCase && c.is_lowercase());
        match c.to_ascii_lowercase() {
            'a'..='m' if self == Self::Rot13 => char::from(c as u8 + 13),
            'n'..='z' if self == Self::Rot13 => char::from(c as u8 - 13),
            _ if self == Self::Rot13 => c,
            _ if upper => only(c.to_uppercase()).unwrap_or(c),
            _ => only(c.to_lowercase()).unwrap_or(c),
        }
    }
}

fn only(mut characters: impl Iterator<Item = char>) -> Option<char> {
    characters.next().filter(|_| characters.next().is_none())
}

/// `change` gets the span's part of each line, and says which bytes of that become what.
fn rewrite_parts(
    buffer: &mut Buffer,
    span: Span,
    mut change: impl FnMut(&str) -> Option<(Range<usize>, String)>,
) {
    let edit = |index| {
        let line = buffer.line(index);
        let part = span.on_line(index, &line)?;
        let (old, new) =
            change(&line[part.clone()]).filter(|(old, new)| line[part.start..][old.clone()] != *new)?;
        Some((Pos::new(index, part.start + old.start), Pos::new(index, part.start + old.end), new))
    };
    // From the bottom, in case a change breaks a line.
    for (start, end, new) in span.lines().filter_map(edit).collect::<Vec<_>>().into_iter().rev() {
        buffer.replace(start, end, &new);
    }
}

fn rewrite_block(buffer: &mut Buffer, span: Span, change: impl Fn(&str) -> String) {
    for line in span.lines() {
        let Cut { before, inside, after, .. } = cut(&buffer.line(line), span.columns);
        lines::rewrite(buffer, line, &(before + &change(&inside) + &after));
    }
}

/// Widens or narrows the blanks at the block's left edge.
fn shift_block(buffer: &mut Buffer, span: Span, columns: isize) {
    for line in span.lines() {
        let Cut { before, after, .. } = cut(&buffer.line(line), (span.columns.0, span.columns.0));
        let (gap, rest) = after.split_at(indent_len(&after));
        if !after.is_empty() {
            let gap = width(&(before.clone() + gap)) - width(&before);
            lines::rewrite(buffer, line, &(before + &blanks(gap.saturating_add_signed(columns)) + rest));
        }
    }
}
