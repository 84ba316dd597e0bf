//! The lines that a `:` command is for.

use std::ops::RangeInclusive;

use crate::text::{Buffer, Lines};
use crate::vim::pattern::{self, accept, number};
use crate::vim::{Failure, Vim};

/// As typed: lines count from 1, and 0 is above the first.
#[derive(Clone, Copy, Default)]
pub struct LineRange {
    first: Option<usize>,
    last: Option<usize>,
}

impl LineRange {
    pub fn is_given(self) -> bool {
        self.last.is_some()
    }

    pub fn has_two_ends(self) -> bool {
        self.first.is_some()
    }

    /// The last number, or else that of the line with this index.
    pub fn last_or(self, index: usize) -> usize {
        self.last.unwrap_or(index + 1)
    }

    pub fn destination(self, text: &dyn Lines) -> Option<usize> {
        self.last.filter(|last| *last <= text.line_count())
    }

    pub fn or_cursor(self, index: usize, text: &dyn Lines) -> Result<RangeInclusive<usize>, Failure> {
        let last = self.last_or(index);
        let [one, other] = [self.first.unwrap_or(last), last].map(|number| number.saturating_sub(1));
        (one.max(other) < text.line_count())
            .then(|| one.min(other)..=one.max(other))
            .ok_or("Invalid range".into())
    }

    pub fn or_all(self, text: &dyn Lines) -> Result<RangeInclusive<usize>, Failure> {
        if self.is_given() { self.or_cursor(0, text) } else { Ok(0..=text.last_line()) }
    }
}

/// A count after a command starts from the last line of its range.
pub fn with_count(
    lines: RangeInclusive<usize>,
    argument: &str,
    text: &dyn Lines,
) -> Result<RangeInclusive<usize>, Failure> {
    let mut rest = argument.trim();
    match (number(&mut rest), rest) {
        (None, "") => Ok(lines),
        (Some(count @ 1..), "") => Ok(*lines.end()..=text.last_line().min(lines.end() + count - 1)),
        _ => Err(Failure(format!("Trailing characters: {argument}"))),
    }
}

impl Vim {
    pub(super) fn read_range(&mut self, rest: &mut &str, buffer: &Buffer) -> Result<LineRange, Failure> {
        let mut current = self.navigator.cursor.line + 1;
        let mut range = LineRange { first: None, last: self.read_address(rest, current, buffer)? };
        if range.last.is_none() && accept(rest, "%") {
            range = LineRange { first: Some(1), last: Some(buffer.line_count()) };
        }
        while let Some(separator) = [",", ";"].into_iter().find(|separator| accept(rest, separator)) {
            let first = range.last.unwrap_or(current);
            current = if separator == ";" { first } else { current };
            range = LineRange {
                first: Some(first),
                last: self.read_address(rest, current, buffer)?.or(Some(current)),
            };
        }
        *rest = rest.trim_start();
        Ok(range)
    }

    fn read_address(
        &mut self,
        rest: &mut &str,
        current: usize,
        buffer: &Buffer,
    ) -> Result<Option<usize>, Failure> {
        *rest = rest.trim_start();
        let mut address = if accept(rest, ".") {
            Some(current)
        } else if accept(rest, "$") {
            Some(buffer.line_count())
        } else if accept(rest, "'") {
            Some(pattern::take(rest).and_then(|name| buffer.marks.get(name)).ok_or("Mark not set")?.line + 1)
        } else {
            number(rest)
        };
        while let Some(c) = rest.chars().next().filter(|c| "+-/?".contains(*c)) {
            let base = address.unwrap_or(current);
            *rest = &rest[1..];
            address = Some(match c {
                '+' => base + number(rest).unwrap_or(1),
                '-' => base.checked_sub(number(rest).unwrap_or(1)).ok_or("Invalid range")?,
                _ => {
                    let (source, after) = pattern::split(rest, c);
                    *rest = after.unwrap_or_default();
                    let pattern = self.navigator.use_pattern(source, Some(c == '/'))?;
                    let found =
                        pattern
                            .next(buffer, base.clamp(1, buffer.line_count()) - 1, c == '/', |_, _| base == 0);
                    found.ok_or_else(|| pattern.not_found())?.0.line + 1
                }
            });
        }
        Ok(address)
    }
}
