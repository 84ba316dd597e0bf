//! Ctrl+N and Ctrl+P: completing a word from the others in the text.

use std::collections::HashSet;

use super::words::Class;
use crate::text::{Lines, Pos};

/// Words are looked for this many lines above and below.
const REACH: usize = 5_000;

pub struct Completion {
    /// The rest of each word, from the cursor downwards and around. The first is empty: the word as it was typed.
    endings: Vec<String>,
    chosen: usize,
}

impl Completion {
    pub fn new(text: &dyn Lines, cursor: Pos) -> Self {
        let is_keyword = |c| Class::of(c).is_keyword();
        let line = text.line(cursor.line);
        let (before, after) = line.split_at(cursor.byte);
        let (before, prefix) = before.split_at(before.trim_end_matches(is_keyword).len());
        let below = cursor.line + 1..text.line_count().min(cursor.line + REACH);
        let others = below.chain(cursor.line.saturating_sub(REACH)..cursor.line).map(|line| text.line(line));
        let (mut endings, mut seen) = (vec![String::new()], HashSet::from([String::new()]));
        for line in
            [after.trim_start_matches(is_keyword).into()].into_iter().chain(others).chain([before.into()])
        {
            let found = line.split(|c| !is_keyword(c)).filter_map(|word| word.strip_prefix(prefix));
            endings.extend(found.filter(|ending| seen.insert((*ending).to_owned())).map(str::to_owned));
        }
        Self { endings, chosen: 0 }
    }

    /// The ending that was shown, and the one to show instead.
    pub fn step(&mut self, forward: bool) -> (&str, &str) {
        let (old, count) = (self.chosen, self.endings.len());
        self.chosen = (old + if forward { 1 } else { count - 1 }) % count;
        (&self.endings[old], &self.endings[self.chosen])
    }
}
