//! Sentences. One ends at `.`, `!` or `?`, any closing marks, and a blank; an empty line is one too.

use super::words::{Class, Walker};
use crate::text::{Lines, Pos};

const CLOSERS: [char; 4] = [')', ']', '"', '\''];

fn ends_sentence(before: &str) -> bool {
    before.trim_end_matches(CLOSERS).ends_with(['.', '!', '?'])
}

/// `forward` picks which of several empty lines counts: the one that is met first.
fn starts_sentence(text: &dyn Lines, walker: &Walker, forward: bool) -> bool {
    let Pos { line, byte } = walker.pos;
    if walker.line().is_empty() {
        let met_before = if forward { line.checked_sub(1) } else { Some(line + 1) };
        return met_before.is_none_or(|line| line > text.last_line() || !text.line(line).is_empty());
    }
    let before = walker.line()[..byte].trim_end_matches([' ', '\t']);
    if walker.class() == Class::Blank {
        return false;
    } else if !before.is_empty() {
        return before.len() < byte && ends_sentence(before);
    }
    let mut above = (0..line).rev().map(|line| text.line(line));
    above
        .find(|line| line.is_empty() || !line.trim().is_empty())
        .is_none_or(|line| line.is_empty() || ends_sentence(line.trim_end()))
}

/// `)` and `(`. With no sentence left, the edge of the text.
pub fn next_start(text: &dyn Lines, from: Pos, forward: bool) -> Pos {
    let mut walker = Walker::new(text, from, false);
    while walker.step(forward) && !starts_sentence(text, &walker, forward) {}
    walker.pos
}

/// The start of the blanks that lead up to `pos`, which may be on an earlier line.
fn before_blanks(text: &dyn Lines, pos: Pos) -> Pos {
    let (mut walker, mut first) = (Walker::new(text, pos, false), pos);
    while walker.retreat() && walker.class() == Class::Blank && !walker.line().is_empty() {
        first = if walker.char().is_some() { walker.pos } else { first };
    }
    first
}

/// The start and end of `is` or `as`. Inside, the blanks between two sentences count as one.
pub fn object(text: &dyn Lines, cursor: Pos, count: usize, around: bool) -> (Pos, Pos) {
    let gap = before_blanks(text, next_start(text, cursor, true));
    let starts_blank = gap <= cursor;
    let start = match starts_sentence(text, &Walker::new(text, cursor, false), true) {
        true => cursor,
        false if starts_blank => gap,
        false => next_start(text, cursor, false),
    };
    let (mut end, mut in_blanks, mut took_blanks) = (start, starts_blank, false);
    let mut next = if starts_blank { next_start(text, cursor, true) } else { start };
    for _ in 0..(if around { 2 * count } else { count }).min(super::LONGEST_WALK) {
        if in_blanks {
            (took_blanks, end) = (end < next, next);
        } else {
            next = next_start(text, next, true);
            end = before_blanks(text, next).max(end);
        }
        in_blanks = !in_blanks;
    }
    (if around && !starts_blank && !took_blanks { before_blanks(text, start) } else { start }, end)
}
