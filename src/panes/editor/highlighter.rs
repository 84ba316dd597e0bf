//! Keeps a document's syntax tree fresh, parsing on another thread.

use std::ops::Range;
use std::path::Path;
use std::task::Waker;

use ropey::Rope;

use crate::panes::Job;
use crate::text::Splice;
use crate::text::syntax::{Language, Syntax};

/// A tree takes many times the memory of its text, so larger files are shown without colours.
const LARGEST_PARSED: usize = 8 << 20;

pub struct Highlighter {
    pub language: Option<&'static Language>,
    syntax: Option<Syntax>,
    parse: Job<Option<Syntax>>,
    /// Edits that the running parse has not seen.
    missed: Vec<Splice>,
}

impl Highlighter {
    pub fn new(path: &Path) -> Self {
        Self { language: Language::of(path), syntax: None, parse: Job::default(), missed: Vec::new() }
    }

    /// `rope` is the text after `splices`.
    pub fn note(&mut self, splices: Vec<Splice>, rope: &Rope, waker: &Waker) {
        let Some(language) = self.language.filter(|_| rope.len_bytes() <= LARGEST_PARSED) else {
            (self.syntax, self.parse) = (None, Job::default());
            return self.missed.clear();
        };
        if let Some(syntax) = &mut self.syntax {
            splices.iter().for_each(|splice| syntax.note(splice));
        }
        if self.parse.is_running() {
            self.missed.extend(splices);
        } else {
            let (rope, old) = (rope.clone(), self.syntax.clone());
            self.parse.start(waker, move || language.parse(&rope, old.as_ref()));
        }
    }

    pub fn update(&mut self, rope: &Rope, waker: &Waker) {
        if let Some(syntax) = self.parse.take() {
            self.syntax = syntax;
            let missed = std::mem::take(&mut self.missed);
            if !missed.is_empty() {
                self.note(missed, rope, waker);
            }
        }
    }

    pub fn highlights(&self, rope: &Rope, bytes: Range<usize>) -> Vec<(Range<usize>, &'static str)> {
        self.syntax.as_ref().map(|syntax| syntax.highlights(rope, bytes)).unwrap_or_default()
    }
}
