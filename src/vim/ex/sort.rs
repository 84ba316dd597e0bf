//! `:sort`.

use std::borrow::Cow;
use std::ops::RangeInclusive;

use crate::text::{Lines, Pos};
use crate::vim::{Failure, Target, Vim, lines, pattern};

/// Lines without a number come first.
fn first_number(text: &str) -> Option<i128> {
    let start = text.find(|c: char| c.is_ascii_digit())?;
    let digits = text[start..].bytes().take_while(u8::is_ascii_digit).count();
    Some(
        text[start..start + digits].parse().unwrap_or(i128::MAX)
            * if text[..start].ends_with('-') { -1 } else { 1 },
    )
}

impl Vim {
    pub(super) fn sort(
        &mut self,
        lines: RangeInclusive<usize>,
        mut rest: &str,
        reversed: bool,
        target: &mut Target,
    ) -> Result<(), Failure> {
        let (mut flags, mut pattern) = (String::new(), None);
        while let Some(c) = pattern::take(&mut rest) {
            if "inur ".contains(c) {
                flags.push(c);
            } else if let (false, (source, Some(after))) = (c.is_alphanumeric(), pattern::split(rest, c)) {
                (pattern, rest) = (Some(self.navigator.pattern(source)?), after);
            } else {
                return Err(Failure(format!("Invalid argument: {c}{rest}")));
            }
        }
        let (buffer, start) = (&mut *target.buffer, Pos::new(*lines.start(), 0));
        let end = buffer.line_end(*lines.end());
        let old = buffer.slice(start, end);
        let fold = |text| if flags.contains('i') { Cow::from(str::to_lowercase(text)) } else { text.into() };
        let mut sorted: Vec<_> = old.split('\n').collect();
        sorted.sort_by_cached_key(|line: &&str| {
            let part = match pattern.as_ref().map(|pattern| pattern.ranges(line).next()) {
                None => *line,
                Some(None) => "",
                Some(Some(found)) if flags.contains('r') => &line[found],
                Some(Some(found)) => &line[found.end..],
            };
            if flags.contains('n') { (first_number(part), "".into()) } else { (None, fold(part)) }
        });
        if reversed {
            sorted.reverse();
        }
        sorted.dedup_by(|one, other| flags.contains('u') && fold(one) == fold(other));
        buffer.begin_edit(self.navigator.cursor);
        Some(sorted.join("\n")).filter(|new| *new != old).map(|new| buffer.replace(start, end, &new));
        self.navigator.place(lines::first_non_blank(buffer, start.line));
        Ok(())
    }
}
