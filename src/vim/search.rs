//! Searching with Vim's patterns.

use std::borrow::Cow;
use std::ops::Range;
use std::rc::Rc;

use fancy_regex::{Captures, Regex};

use super::Failure;
use super::pattern::{self, Translation};
use crate::text::{self, Lines, Pos};

/// A pattern with a line feed in it can match this many lines.
const MOST_LINES_IN_A_MATCH: usize = 32;

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Dialect {
    /// For people who come from tmux or grep as often as from Vim: a pattern matches what it would as
    /// either kind of regular expression.
    pub is_lenient: bool,
    pub ignore_case: bool,
    /// A capital in the pattern overrides `ignore_case`.
    pub smart_case: bool,
}

/// Where in or near a match the cursor goes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Offset {
    Start(isize),
    End(isize),
    Lines(isize),
}

impl Offset {
    pub fn parse(rest: &mut &str) -> Self {
        let kind = if pattern::accept(rest, "e") {
            Self::End
        } else if pattern::accept(rest, "s")
            || pattern::accept(rest, "b")
            || rest.is_empty()
            || rest.starts_with(';')
        {
            Self::Start
        } else {
            Self::Lines
        };
        let sign = if pattern::accept(rest, "-") { -1 } else { isize::from(pattern::accept(rest, "+")) };
        kind(pattern::number(rest).map_or(sign, |number| if sign < 0 { -1 } else { 1 } * number as isize))
    }
}

#[derive(Clone)]
pub struct Pattern {
    pub source: String,
    pub dialect: Dialect,
    /// Shared, since a copy would start with empty caches.
    regex: Rc<Regex>,
    spans_lines: bool,
    /// The same over bytes, if it needs no backtracking, for ruling out many lines at once.
    sieve: Option<Rc<regex::bytes::Regex>>,
}

impl Pattern {
    pub fn new(source: &str, dialect: Dialect) -> Result<Self, Failure> {
        let translation = pattern::translate(source).and_then(|translation| {
            let is_valid = !dialect.is_lenient || Regex::new(&translation.regex).is_ok();
            is_valid.then_some(translation).ok_or_else(Failure::default)
        });
        let as_grep =
            || Some(source).filter(|source| dialect.is_lenient && regex::Regex::new(source).is_ok());
        let Translation { regex, ignores_case, spans_lines } = match (translation, as_grep()) {
            (Ok(vim), Some(grep)) if vim.regex != grep => {
                Translation { regex: format!("(?:{})|(?:{grep})", vim.regex), ..vim }
            }
            (Err(_), grep) if dialect.is_lenient => {
                let regex = grep.map_or_else(|| regex::escape(source), str::to_owned);
                Translation { regex, ignores_case: None, spans_lines: false }
            }
            (translation, _) => translation?,
        };
        let has_capital = || {
            source
                .split('\\')
                .enumerate()
                .any(|(at, part)| part.chars().skip(at.min(1)).any(char::is_uppercase))
        };
        let ignores_case =
            ignores_case.unwrap_or(dialect.ignore_case && !(dialect.smart_case && has_capital()));
        let regex = format!("(?m{}){regex}", if ignores_case { "i" } else { "" });
        Ok(Self {
            source: source.to_owned(),
            spans_lines,
            sieve: (!spans_lines).then(|| regex::bytes::Regex::new(&regex).ok().map(Rc::new)).flatten(),
            regex: Regex::new(&regex).map_err(|_| Failure(format!("Invalid pattern: {source}")))?.into(),
            dialect,
        })
    }

    pub fn not_found(&self) -> Failure {
        Failure(format!("Pattern not found: {}", self.source))
    }

    /// Line `index`, with the lines after it that a match may reach into.
    pub fn haystack<'a>(&self, text: &'a dyn Lines, index: usize) -> Cow<'a, str> {
        if !self.spans_lines {
            return text.line(index);
        }
        let last = text.last_line().min(index + MOST_LINES_IN_A_MATCH);
        (text.slice(Pos::new(index, 0), text.line_end(last)) + "\n").into()
    }

    /// The first match at or after `from` that starts in the haystack's first line.
    pub fn captures<'a>(&self, haystack: &'a str, from: usize) -> Option<Captures<'a>> {
        let found = self.regex.captures_from_pos(haystack, from).ok()??;
        (!self.spans_lines || !haystack[..found.get(0)?.start()].contains('\n')).then_some(found)
    }

    pub fn ranges(&self, haystack: &str) -> impl Iterator<Item = Range<usize>> {
        let line_end = if self.spans_lines { haystack.find('\n') } else { None }.unwrap_or(haystack.len());
        let found = self.regex.find_iter(haystack).map_while(Result::ok).map(|found| found.range());
        found.take_while(move |found| found.start <= line_end)
    }

    pub fn is_in_line(&self, text: &dyn Lines, index: usize) -> bool {
        self.ranges(&self.haystack(text, index)).next().is_some()
    }

    /// The start and end of the first match that is `wanted`, going from line `first` around the text.
    /// On that line's second turn any match will do.
    pub fn next(
        &self,
        text: &dyn Lines,
        first: usize,
        forward: bool,
        wanted: impl Fn(Pos, Pos) -> bool,
    ) -> Option<(Pos, Pos)> {
        let count = text.line_count();
        let (mut distance, mut promising) = (0, 0..0);
        while distance <= count {
            let index = if forward { first + distance } else { first + count - distance } % count;
            if let Some(sieve) = self.sieve.as_ref().filter(|_| !promising.contains(&index)) {
                let (stretch, is_barren) = text.stretch_without(sieve, index, forward);
                if is_barren {
                    distance += if forward { stretch.end - index } else { index + 1 - stretch.start };
                    continue;
                }
                promising = stretch;
            }
            let haystack = self.haystack(text, index);
            let place = |found: Range<usize>| {
                let start = Pos::new(index, found.start);
                let end = start.after(&haystack[found]);
                (start, if end.line < count { end } else { text.line_end(count - 1) })
            };
            let mut matches =
                self.ranges(&haystack).map(place).filter(|(start, end)| distance > 0 || wanted(*start, *end));
            if let Some(found) = if forward { matches.next() } else { matches.last() } {
                return Some(found);
            }
            distance += 1;
        }
        None
    }
}

pub struct Search {
    pub pattern: Pattern,
    pub forward: bool,
    pub offset: Offset,
    pub highlighted: bool,
}

impl Search {
    pub fn new(pattern: Pattern, forward: bool) -> Self {
        Self { pattern, forward, offset: Offset::Start(0), highlighted: true }
    }

    /// Where the cursor goes from `from`.
    pub fn next(&self, text: &dyn Lines, from: Pos, forward: bool) -> Option<Pos> {
        let line = text.line(from.line);
        let last_character = text::previous_boundary(&line, line.len());
        let target = |start: Pos, end: Pos| match self.offset {
            Offset::End(steps) => super::words::step_characters(text, end, steps - isize::from(end > start)),
            Offset::Start(steps) if steps != 0 => super::words::step_characters(text, start, steps),
            _ => start,
        };
        let is_beyond = |start, end| match target(start, end) {
            // A match at the end of the cursor's line stands for its last character.
            pos if pos.line == from.line && forward => pos.byte.min(last_character) > from.byte,
            pos => {
                if forward {
                    pos > from
                } else {
                    pos < from
                }
            }
        };
        let (start, end) = self.pattern.next(text, from.line, forward, is_beyond)?;
        Some(match self.offset {
            Offset::Lines(lines) => {
                Pos::new(start.line.saturating_add_signed(lines).min(text.last_line()), 0)
            }
            _ => target(start, end),
        })
    }
}
