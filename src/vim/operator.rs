//! Operators: from a span to an edit.

use super::navigator::{Navigator, Span};
use super::registers::Register;
use super::words::indent_len;
use super::{Failure, Options, Target};
use crate::text::{self, Buffer, Lines, Pos, TAB_STOP};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operator {
    Delete,
    Change,
    Yank,
    Shift { right: bool },
    Lower,
    Upper,
    ToggleCase,
    Join { spaces: bool },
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
            _ => return None,
        })
    }

    /// Edits the text and places the cursor. `times` is how far a shift goes.
    pub fn apply(
        self,
        span: Span,
        register: Option<char>,
        times: usize,
        navigator: &mut Navigator,
        target: &mut Target,
    ) {
        let Target { buffer, registers, options } = target;
        let buffer = &mut **buffer;
        let column = navigator.wanted_column(buffer);
        let (start, end) = span.within_lines(buffer);
        let content = || Register { text: span.text(buffer).into(), whole_lines: span.whole_lines };
        navigator.place(span.start);
        match self {
            Self::Yank => registers.yank(register, content()),
            Self::Delete | Self::Change if start == end && !span.whole_lines => {}
            Self::Delete if span.whole_lines => {
                registers.delete(register, content());
                delete_lines(buffer, start.line, end.line);
                navigator.place_on_line(buffer, start.line.min(buffer.last_line()), column);
            }
            Self::Delete | Self::Change => {
                registers.delete(register, content());
                let kept = if span.whole_lines && options.auto_indent {
                    indent_len(&buffer.line(start.line))
                } else {
                    0
                };
                navigator.place(buffer.replace(Pos::new(start.line, start.byte + kept), end, ""));
            }
            Self::Shift { right } => {
                let last = if end.byte == 0 && end.line > start.line && !span.whole_lines {
                    end.line - 1
                } else {
                    end.line
                };
                (start.line..=last)
                    .filter(|line| !buffer.line(*line).is_empty())
                    .collect::<Vec<_>>()
                    .into_iter()
                    .for_each(|line| {
                        shift(buffer, line, right, times, *options);
                    });
                navigator.place_on_line(buffer, start.line, column);
            }
            Self::Lower | Self::Upper | Self::ToggleCase => {
                let old = buffer.slice(start, end);
                let new: String = old.chars().map(|c| self.change_case(c)).collect();
                if new != old {
                    buffer.replace(start, end, &new);
                }
            }
            Self::Join { spaces } => {
                for _ in start.line..end.line.max(start.line + 1).min(buffer.last_line()) {
                    navigator.place(join_with_next(buffer, start.line, spaces));
                }
            }
        }
    }

    fn change_case(self, c: char) -> char {
        let upper = self == Self::Upper || (self == Self::ToggleCase && c.is_lowercase());
        let changed: String = if upper { c.to_uppercase().collect() } else { c.to_lowercase().collect() };
        changed.parse().unwrap_or(c)
    }
}

fn delete_lines(buffer: &mut Buffer, first: usize, last: usize) {
    let (start, end) = match (last < buffer.last_line(), first > 0) {
        (true, _) => (Pos::new(first, 0), Pos::new(last + 1, 0)),
        (false, true) => (buffer.line_end(first - 1), buffer.line_end(last)),
        (false, false) => (Pos::default(), buffer.line_end(last)),
    };
    buffer.replace(start, end, "");
}

fn shift(buffer: &mut Buffer, line: usize, right: bool, times: usize, options: Options) {
    let old = buffer.line(line);
    let length = indent_len(&old);
    let (columns, step) = (text::column_of(&old, length), options.shift_width * times.min(1000));
    let columns = if right { columns + step } else { columns.saturating_sub(step) };
    let tabs = if options.expand_tab { 0 } else { columns / TAB_STOP };
    let indent = "\t".repeat(tabs) + &" ".repeat(columns - tabs * TAB_STOP);
    if indent != old[..length] {
        buffer.replace(Pos::new(line, 0), Pos::new(line, length), &indent);
    }
}

/// Returns the seam.
fn join_with_next(buffer: &mut Buffer, line: usize, spaces: bool) -> Pos {
    let (seam, first, second) = (buffer.line_end(line), buffer.line(line), buffer.line(line + 1));
    let skipped = if spaces { indent_len(&second) } else { 0 };
    let needs_space = spaces
        && !first.is_empty()
        && !first.ends_with([' ', '\t'])
        && !matches!(second[skipped..].chars().next(), None | Some(')'));
    buffer.replace(seam, Pos::new(line + 1, skipped), if needs_space { " " } else { "" });
    seam
}

/// `p` and `P`. Returns the cursor's new place.
pub fn put(
    buffer: &mut Buffer,
    cursor: Pos,
    content: &Register,
    before: bool,
    times: usize,
) -> Result<Pos, Failure> {
    if content.text.len().saturating_mul(times) > super::LARGEST_REPEAT {
        return Err("That would put too much text".into());
    }
    let text = content.text.repeat(times);
    if content.whole_lines {
        let (at, text) = match before {
            true => (Pos::new(cursor.line, 0), text),
            false => (buffer.line_end(cursor.line), format!("\n{}", &text[..text.len() - 1])),
        };
        buffer.replace(at, at, &text);
        let line = cursor.line + usize::from(!before);
        return Ok(Pos::new(line, indent_len(&buffer.line(line))));
    }
    let at = if before {
        cursor
    } else {
        Pos::new(cursor.line, text::next_boundary(&buffer.line(cursor.line), cursor.byte))
    };
    let end = buffer.replace(at, at, &text);
    Ok(if end.line > at.line {
        at
    } else {
        Pos::new(end.line, text::previous_boundary(&buffer.line(end.line), end.byte))
    })
}
