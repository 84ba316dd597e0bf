//! Searching with Vim's pattern syntax, within lines.

use std::ops::Range;

use regex::bytes::Regex;

use super::Failure;
use crate::text::{self, Lines, Pos};

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Dialect {
    #[default]
    Vim,
    /// For people who come from tmux or grep as often as from Vim: a pattern matches what it would as
    /// either kind of regular expression, and one without capitals ignores case.
    Lenient,
}

pub struct Search {
    pub pattern: String,
    pub forward: bool,
    pub highlighted: bool,
    regex: Regex,
}

impl Search {
    pub fn new(pattern: &str, forward: bool, dialect: Dialect) -> Result<Self, Failure> {
        let is_valid = |reading: &String| Regex::new(reading).is_ok();
        let source = match dialect {
            Dialect::Vim => translate(pattern)?,
            Dialect::Lenient => {
                let readings = [translate(pattern).ok(), Some(pattern.to_owned())]
                    .into_iter()
                    .flatten()
                    .filter(is_valid);
                let mut readings: Vec<_> = readings.map(|reading| format!("(?:{reading})")).collect();
                readings.dedup();
                let flags = if pattern.contains(char::is_uppercase) { "" } else { "(?i)" };
                format!(
                    "{flags}{}",
                    if readings.is_empty() { regex::escape(pattern) } else { readings.join("|") }
                )
            }
        };
        let regex = Regex::new(&format!("(?m){source}"))
            .map_err(|_| Failure(format!("Invalid pattern: {pattern}")))?;
        Ok(Self { pattern: pattern.to_owned(), forward, highlighted: true, regex })
    }

    pub fn matches(&self, line: &str) -> impl Iterator<Item = Range<usize>> {
        // Searching bytes, an empty match can fall inside a character.
        self.regex
            .find_iter(line.as_bytes())
            .map(|found| found.range())
            .filter(|found| line.is_char_boundary(found.start))
    }

    /// The start of the nearest match after or before `from`, wrapping around the ends.
    pub fn next(&self, text: &dyn Lines, from: Pos, forward: bool) -> Option<Pos> {
        let count = text.line_count();
        let (mut distance, mut promising) = (0, 0..0);
        while distance <= count {
            let index = if forward { from.line + distance } else { from.line + count - distance } % count;
            if !promising.contains(&index) {
                let (stretch, is_barren) = text.stretch_without(&self.regex, index, forward);
                if is_barren {
                    distance += if forward { stretch.end - index } else { index + 1 - stretch.start };
                    continue;
                }
                promising = stretch;
            }
            let line = text.line(index);
            // A match at the end of a line puts the cursor on the last character.
            let mut starts =
                self.matches(&line).map(|found| found.start.min(text::previous_boundary(&line, line.len())));
            let byte = match forward {
                true => starts.find(|start| distance > 0 || *start > from.byte),
                false => starts.filter(|start| distance > 0 || *start < from.byte).last(),
            };
            if let Some(byte) = byte {
                return Some(Pos::new(index, byte));
            }
            distance += 1;
        }
        None
    }
}

/// From Vim's default "magic" syntax, in which `+ ? | ( ) {` need a backslash to be special.
fn translate(pattern: &str) -> Result<String, Failure> {
    let mut regex = String::new();
    let mut rest = pattern;
    while let Some(c) = rest.chars().next() {
        let at_start = regex.is_empty()
            || pattern[..pattern.len() - rest.len()].ends_with(r"\|")
            || pattern[..pattern.len() - rest.len()].ends_with(r"\(");
        rest = &rest[c.len_utf8()..];
        let at_end = rest.is_empty() || rest.starts_with(r"\|") || rest.starts_with(r"\)");
        match c {
            '^' if at_start => regex.push(c),
            '$' if at_end => regex.push(c),
            '*' if !at_start => regex.push(c),
            '.' => regex.push(c),
            '[' if let Some((class, after)) = rest.split_once(']').filter(|(class, _)| !class.is_empty()) => {
                regex.push_str(&format!(
                    "[{}]",
                    class.replace('[', r"\[").replace('&', r"\&").replace('~', r"\~")
                ));
                rest = after;
            }
            '\\' if let Some(escaped) = rest.chars().next() => {
                rest = &rest[escaped.len_utf8()..];
                match escaped {
                    '(' | ')' | '|' | '+' | '?' => regex.push(escaped),
                    '=' => regex.push('?'),
                    '<' => regex.push_str(r"\b{start}"),
                    '>' => regex.push_str(r"\b{end}"),
                    'c' => regex.insert_str(0, "(?i)"),
                    'C' => {}
                    's' | 'S' | 'd' | 'D' | 'w' | 'W' | 't' => regex.extend(['\\', escaped]),
                    '{' | '%' | '@' | '_' | '0'..='9' | 'a'..='z' | 'A'..='Z' => {
                        return Err(Failure(format!(r"\{escaped} is not supported in patterns")));
                    }
                    _ => regex.push_str(&regex::escape(escaped.encode_utf8(&mut [0; 4]))),
                }
            }
            _ => regex.push_str(&regex::escape(c.encode_utf8(&mut [0; 4]))),
        }
    }
    Ok(regex)
}
