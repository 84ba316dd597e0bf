//! `:substitute`.

use std::collections::VecDeque;
use std::ops::{Range, RangeInclusive};

use fancy_regex::Captures;

use crate::keys::Key;
use crate::text::{self, Buffer, Pos, Version};
use crate::vim::pattern::{self, accept};
use crate::vim::search::Pattern;
use crate::vim::{Failure, Target, Vim, lines};

#[derive(Default)]
pub struct Substitutions {
    /// The pattern, replacement and flags of the last one.
    last: Option<(String, String, String)>,
    /// Those that `c` has still to ask about, and the text that they were found in.
    asking: Option<(Edits, Version)>,
}

/// Byte ranges of the text as it was, in order, with what each becomes.
#[derive(Default)]
struct Edits {
    left: VecDeque<(Range<usize>, String)>,
    growth: isize,
}

impl Edits {
    fn next_place(&self, buffer: &Buffer) -> Option<(Pos, Pos)> {
        let place = |offset: usize| buffer.pos_at(offset.saturating_add_signed(self.growth));
        self.left.front().map(|(old, _)| (place(old.start), place(old.end)))
    }

    /// Returns the line that it ended on.
    fn apply_next(&mut self, buffer: &mut Buffer) -> Option<usize> {
        let ((start, end), (old, new)) = (self.next_place(buffer)?, self.left.pop_front()?);
        self.growth += new.len() as isize - old.len() as isize;
        buffer.begin_edit(Pos::new(start.line, 0));
        Some(buffer.replace(start, end, &new).line)
    }
}

fn expand(mut template: &str, found: &Captures) -> String {
    // `\u` or `\l` for one character, and `\U` or `\L` until `\E`. True means upper case.
    let (mut out, mut once, mut onwards) = (String::new(), None, None);
    let group = |index| found.get(index).map_or("", |group| group.as_str());
    while let Some(c) = pattern::take(&mut template) {
        let escaped = if c == '\\' { pattern::take(&mut template) } else { None };
        let mut single = [0; 4];
        let piece = match (c, escaped) {
            ('&', _) => group(0),
            (_, Some(digit @ '0'..='9')) => group(digit as usize - '0' as usize),
            (_, Some('r')) => "\n",
            (_, Some('n')) => "\0",
            (_, Some('t')) => "\t",
            (_, Some(case @ ('u' | 'l'))) => {
                once = Some(case == 'u');
                ""
            }
            (_, Some(case @ ('U' | 'L' | 'E' | 'e'))) => {
                onwards = matches!(case, 'U' | 'L').then_some(case == 'U');
                ""
            }
            _ => escaped.unwrap_or(c).encode_utf8(&mut single),
        };
        for c in piece.chars() {
            match once.take().or(onwards) {
                Some(true) => out.extend(c.to_uppercase()),
                Some(false) => out.extend(c.to_lowercase()),
                None => out.push(c),
            }
        }
    }
    out
}

/// Takes the replacement up to its delimiter, with `~` as the previous one.
fn read_replacement(rest: &mut &str, delimiter: char, previous: &str) -> String {
    let mut replacement = String::new();
    while let Some(c) = pattern::take(rest).filter(|c| *c != delimiter) {
        match c {
            '~' => replacement.push_str(previous),
            '\\' => replacement.extend([c].into_iter().chain(pattern::take(rest))),
            _ => replacement.push(c),
        }
    }
    replacement
}

fn find_edits(
    buffer: &Buffer,
    lines: RangeInclusive<usize>,
    pattern: &Pattern,
    replacement: &str,
    all: bool,
) -> Result<Edits, Failure> {
    let (mut edits, mut size) = (Edits::default(), 0);
    let mut line_start = buffer.offset(Pos::new(*lines.start(), 0));
    for index in lines {
        let haystack = pattern.haystack(buffer, index);
        let line_len = haystack.find('\n').unwrap_or(haystack.len());
        // A match may have reached into this line.
        let mut from = edits.left.back().map_or(0, |(old, _)| old.end.saturating_sub(line_start));
        let mut last_end = None;
        while let Some(found) = (from <= line_len).then(|| pattern.captures(&haystack, from)).flatten() {
            let Some(old) = found.get(0).map(|whole| whole.range()) else { break };
            // Nothing is matched right after a match.
            if !old.is_empty() || last_end != Some(old.end) {
                let new = expand(replacement, &found);
                size += new.len();
                (size <= buffer.rope().len_bytes() + crate::vim::LARGEST_REPEAT)
                    .then_some(())
                    .ok_or("That would add too much text")?;
                edits.left.push_back((
                    line_start + old.start..buffer.rope().len_bytes().min(line_start + old.end),
                    new,
                ));
            }
            (from, last_end) =
                (if old.end > from { old.end } else { text::next_boundary(&haystack, from) }, Some(old.end));
            if !all
                || from >= line_len
                    && (old.is_empty() || old.end > line_len || !pattern.source.contains(r"\n"))
            {
                break;
            }
        }
        line_start += line_len + 1;
    }
    Ok(edits)
}

impl Vim {
    /// `:&` and a bare `:s` repeat the last one.
    pub(super) fn substitute(
        &mut self,
        lines: RangeInclusive<usize>,
        rest: &mut &str,
        repeats: bool,
        in_global: bool,
        target: &mut Target,
    ) -> Result<(), Failure> {
        let last = self.substitutions.last.clone();
        let delimiter =
            rest.chars().next().filter(|c| !repeats && c.is_ascii_punctuation() && !r#"\"|"#.contains(*c));
        let (source, replacement) = match (delimiter, &last) {
            (Some(delimiter), _) => {
                let (source, after) = pattern::split(&rest[1..], delimiter);
                *rest = after.unwrap_or_default();
                (
                    source.to_owned(),
                    read_replacement(rest, delimiter, last.as_ref().map_or("", |last| &last.1)),
                )
            }
            (None, Some((source, replacement, _))) => (source.clone(), replacement.clone()),
            (None, None) => return Err("No previous substitution".into()),
        };
        if replacement.starts_with(r"\=") {
            return Err("Expressions are not supported".into());
        }
        let mut argument = super::until_bar(rest);
        let kept = last.filter(|_| accept(&mut argument, "&")).map(|last| last.2).unwrap_or_default();
        let count = argument.trim_start_matches(['g', 'i', 'I', 'e', 'c']);
        let (flags, lines) = (
            kept + &argument[..argument.len() - count.len()],
            super::range::with_count(lines, count, target.buffer)?,
        );
        let mut pattern = self.navigator.use_pattern(&source, None)?;
        self.substitutions.last = Some((pattern.source.clone(), replacement.clone(), flags.clone()));
        if let Some(at) = flags.rfind(['i', 'I']) {
            let case = if flags[at..].starts_with('i') { r"\c" } else { r"\C" };
            pattern = self.navigator.pattern(&format!("{case}{}", pattern.source))?;
        }
        let mut edits = find_edits(target.buffer, lines, &pattern, &replacement, flags.contains('g'))?;
        if edits.left.is_empty() && !in_global && !flags.contains('e') {
            return Err(pattern.not_found());
        } else if flags.contains('c') {
            (!in_global).then_some(()).ok_or("The c flag is not supported in :global")?;
            self.ask_about(edits, target.buffer);
        } else {
            self.apply_edits(&mut edits, usize::MAX, target.buffer);
        }
        Ok(())
    }

    fn apply_edits(&mut self, edits: &mut Edits, most: usize, buffer: &mut Buffer) {
        if let Some(line) = std::iter::from_fn(|| edits.apply_next(buffer)).take(most).last() {
            self.navigator.place(lines::first_non_blank(buffer, line));
        }
    }

    fn ask_about(&mut self, edits: Edits, buffer: &Buffer) {
        if let Some((start, _)) = edits.next_place(buffer) {
            self.navigator.place(start);
            self.substitutions.asking = Some((edits, buffer.version()));
        }
    }

    /// What `:s///c` is asking.
    pub fn question(&self) -> Option<String> {
        let (_, new) = self.substitutions.asking.as_ref()?.0.left.front()?;
        Some(format!("Replace with {new}? y n a q l"))
    }

    pub(in crate::vim) fn stop_asking(&mut self) {
        self.substitutions.asking = None;
    }

    pub(in crate::vim) fn answer(&mut self, key: Key, buffer: &mut Buffer) -> Result<(), Failure> {
        let Some((mut edits, version)) = self.substitutions.asking.take() else { return Ok(()) };
        (version == buffer.version()).then_some(()).ok_or("The text has changed meanwhile")?;
        match key.text() {
            Some('y' | 'l') => self.apply_edits(&mut edits, 1, buffer),
            Some('a') => self.apply_edits(&mut edits, usize::MAX, buffer),
            Some('n') => drop(edits.left.pop_front()),
            _ => {}
        }
        if !matches!(key.text(), Some('q' | 'l') | None) {
            self.ask_about(edits, buffer);
        }
        Ok(())
    }
}
