//! Walking text one character at a time, and the word motions that are built on it.

use std::borrow::Cow;

use unicode_segmentation::UnicodeSegmentation;

use crate::text::{self, Lines, Pos};

/// A word is a run of characters of one class.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Blank,
    Punctuation,
    Word,
    /// Scripts that are written without spaces, and emoji, make words of their own.
    Script(u8),
}

impl Class {
    pub fn of(c: char) -> Self {
        match u32::from(c) {
            0x3040..=0x309f => Self::Script(0),
            0x30a0..=0x30ff => Self::Script(1),
            0x3300..=0x9fff | 0xf900..=0xfaff | 0x2_0000..=0x2_fa1f => Self::Script(2),
            0xac00..=0xd7a3 => Self::Script(3),
            0x1_f300..=0x1_faff => Self::Script(4),
            _ if c.is_whitespace() => Self::Blank,
            _ if c.is_alphanumeric() || c == '_' => Self::Word,
            _ => Self::Punctuation,
        }
    }

    pub fn is_keyword(self) -> bool {
        !matches!(self, Self::Blank | Self::Punctuation)
    }
}

/// Visits every character, and the end of every line.
#[derive(Clone)]
pub struct Walker<'a> {
    text: &'a dyn Lines,
    line: Cow<'a, str>,
    pub pos: Pos,
    /// All that is not blank counts as one class, as for `W`.
    big: bool,
    /// Brackets in quotes pair only with each other.
    pub minds_quotes: bool,
}

impl<'a> Walker<'a> {
    pub fn new(text: &'a dyn Lines, pos: Pos, big: bool) -> Self {
        Self { text, line: text.line(pos.line), pos, big, minds_quotes: false }
    }

    /// Nothing at the end of a line.
    pub fn char(&self) -> Option<char> {
        self.line[self.pos.byte..].chars().next()
    }

    pub fn line(&self) -> &str {
        &self.line
    }

    pub fn class(&self) -> Class {
        match self.char().map_or(Class::Blank, Class::of) {
            Class::Blank => Class::Blank,
            _ if self.big => Class::Word,
            class => class,
        }
    }

    /// False at the end of the text.
    pub fn advance(&mut self) -> bool {
        if self.char().is_some() {
            self.pos.byte = text::next_boundary(&self.line, self.pos.byte);
        } else if self.pos.line < self.text.last_line() {
            self.pos = Pos::new(self.pos.line + 1, 0);
            self.line = self.text.line(self.pos.line);
        } else {
            return false;
        }
        true
    }

    /// False at the start of the text.
    pub fn retreat(&mut self) -> bool {
        if self.pos.byte > 0 {
            self.pos.byte = text::previous_boundary(&self.line, self.pos.byte);
        } else if self.pos.line > 0 {
            self.line = self.text.line(self.pos.line - 1);
            self.pos = Pos::new(self.pos.line - 1, self.line.len());
        } else {
            return false;
        }
        true
    }

    pub fn step(&mut self, forward: bool) -> bool {
        if forward { self.advance() } else { self.retreat() }
    }

    /// Moves to the last character in that direction that has this one's class, within the line.
    pub fn go_to_edge_of_run(&mut self, forward: bool) {
        let class = self.class();
        let bytes = if forward { &self.line[self.pos.byte..] } else { &self.line[..self.pos.byte] };
        let same = |grapheme: &&str| match grapheme.chars().next().map_or(Class::Blank, Class::of) {
            other if self.big && other != Class::Blank => class != Class::Blank,
            other => other == class,
        };
        if forward {
            let end = self.pos.byte + bytes.graphemes(true).take_while(same).map(str::len).sum::<usize>();
            self.pos.byte = text::previous_boundary(&self.line, end).max(self.pos.byte);
        } else {
            self.pos.byte -= bytes.graphemes(true).rev().take_while(same).map(str::len).sum::<usize>();
        }
    }

    fn on_empty_line(&self) -> bool {
        self.line.is_empty()
    }

    /// `w`. With `stop_at_line_end`, the last word of a line does not reach into the next.
    pub fn next_word(&mut self, stop_at_line_end: bool) {
        let start = self.pos;
        if self.class() != Class::Blank {
            self.go_to_edge_of_run(true);
        }
        while self.advance() {
            let left_line = self.char().is_none() || self.pos.line > start.line;
            if self.class() != Class::Blank || self.on_empty_line() || (stop_at_line_end && left_line) {
                break;
            }
        }
    }

    /// `e`.
    pub fn next_word_end(&mut self) {
        while self.advance() && self.class() == Class::Blank {}
        self.go_to_edge_of_run(true);
    }

    /// `b`.
    pub fn previous_word(&mut self) {
        while self.retreat() && self.class() == Class::Blank && !self.on_empty_line() {}
        self.go_to_edge_of_run(false);
    }

    /// `ge`.
    pub fn previous_word_end(&mut self) {
        if self.class() != Class::Blank {
            self.go_to_edge_of_run(false);
        }
        while self.retreat() && self.class() == Class::Blank && !self.on_empty_line() {}
    }

    /// In a string or a character literal that ends on this line. Only a short line is looked at.
    fn is_quoted(&self) -> bool {
        let (before, after) = self.line.split_at(self.pos.byte);
        let is_odd = |text: &str| (text.matches('"').count() - text.matches("\\\"").count()) % 2 == 1;
        self.minds_quotes
            && self.line.len() < 1000
            && (is_odd(before) && is_odd(after) || before.ends_with('\'') && after.get(1..2) == Some("'"))
    }

    /// Moves on to the `target` that is not paired with an `opposite` on the way.
    pub fn go_to_unmatched(&mut self, target: char, opposite: char, forward: bool) -> bool {
        let (mut depth, quoted) = (0_usize, self.is_quoted());
        while self.step(forward) {
            match self.char() {
                Some(c) if (c == target || c == opposite) && self.is_quoted() != quoted => {}
                Some(c) if c == target && depth == 0 => return true,
                Some(c) if c == target => depth -= 1,
                Some(c) if c == opposite => depth += 1,
                _ => {}
            }
        }
        false
    }
}

/// Where Ctrl+W deletes back to.
pub fn start_of_last_word(line: &str) -> usize {
    let trimmed = line.trim_end_matches([' ', '\t']);
    let class = trimmed.chars().next_back().map(Class::of);
    trimmed.trim_end_matches(|c| Some(Class::of(c)) == class).len()
}

pub fn indent_len(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '\t']).len()
}

/// The keyword under or after the cursor, or else the punctuation there.
pub fn word_at(text: &dyn Lines, cursor: Pos) -> Option<(Pos, String)> {
    let line = text.line(cursor.line);
    let rest = &line[cursor.byte..];
    let offset = rest.find(|c| Class::of(c).is_keyword()).or(rest.find(|c: char| !c.is_whitespace()))?;
    let mut walker = Walker::new(text, Pos::new(cursor.line, cursor.byte + offset), false);
    walker.go_to_edge_of_run(false);
    let start = walker.pos;
    walker.go_to_edge_of_run(true);
    walker.advance();
    Some((start, text.slice(start, walker.pos)))
}

/// Moves by characters, across lines, whose ends do not count.
pub fn step_characters(text: &dyn Lines, from: Pos, steps: isize) -> Pos {
    let mut walker = Walker::new(text, from, false);
    for _ in 0..steps.unsigned_abs().min(super::LONGEST_WALK) {
        if walker.step(steps > 0) && walker.char().is_none() && !walker.on_empty_line() {
            walker.step(steps > 0);
        }
    }
    walker.pos
}
