//! Searching with Vim's pattern syntax, within lines.

use std::ops::Range;

use regex::Regex;

use super::Failure;
use crate::text::{self, Lines, Pos};

pub struct Search {
    pub pattern: String,
    pub forward: bool,
    pub highlighted: bool,
    regex: Regex,
}

impl Search {
    pub fn new(pattern: &str, forward: bool) -> Result<Self, Failure> {
        let regex =
            Regex::new(&translate(pattern)?).map_err(|_| Failure(format!("Invalid pattern: {pattern}")))?;
        Ok(Self { pattern: pattern.to_owned(), forward, highlighted: true, regex })
    }

    pub fn matches(&self, line: &str) -> impl Iterator<Item = Range<usize>> {
        self.regex.find_iter(line).map(|found| found.range())
    }

    /// The start of the nearest match after or before `from`, wrapping around the ends.
    pub fn next(&self, text: &dyn Lines, from: Pos, forward: bool) -> Option<Pos> {
        let count = text.line_count();
        (0..=count).find_map(|distance| {
            let index = if forward { from.line + distance } else { from.line + count - distance } % count;
            let line = text.line(index);
            // A match at the end of a line puts the cursor on the last character.
            let last = text::previous_boundary(&line, line.len());
            let mut starts = self.matches(&line).map(|found| found.start.min(last));
            let byte = match forward {
                true => starts.find(|start| distance > 0 || *start > from.byte),
                false => starts.filter(|start| distance > 0 || *start < from.byte).last(),
            };
            byte.map(|byte| Pos::new(index, byte))
        })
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
