//! A frozen history, opened for reading line by line.

use std::borrow::Cow;
use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use ratatui::style::Style;
use regex::bytes::Regex;

use super::History;
use super::styled;
use crate::text::Lines;

/// One block of history, unpacked.
struct Page {
    lines: Range<usize>,
    styled: String,
    starts: Vec<usize>,
}

/// Lines count from 0 at the oldest one that is still kept.
pub struct Transcript {
    history: History,
    /// A screenful lies on two pages at most, unless its lines are huge.
    pages: RefCell<Vec<Rc<Page>>>,
}

impl Transcript {
    pub(super) fn new(history: History) -> Self {
        Self { history, pages: RefCell::default() }
    }

    /// The index of the line that has this number in the history.
    pub(super) fn index_of(&self, number: usize) -> usize {
        number.saturating_sub(self.history.start()).min(self.last_line())
    }

    pub fn history(&self) -> &History {
        &self.history
    }

    fn with_styled<T>(&self, index: usize, read: impl FnOnce(&str) -> T) -> T {
        let number = self.history.start() + index;
        let mut pages = self.pages.borrow_mut();
        let page = pages.iter().find(|page| page.lines.contains(&number)).cloned().unwrap_or_else(|| {
            let (lines, styled) = self.history.block_of(number);
            let starts = std::iter::once(0)
                .chain(memchr::memchr_iter(b'\n', styled.as_bytes()).map(|end| end + 1))
                .collect();
            pages.truncate(2);
            pages.insert(0, Rc::new(Page { lines, styled, starts }));
            pages[0].clone()
        });
        let within = number - page.lines.start;
        read(&page.styled[page.starts[within]..page.starts[within + 1] - 1])
    }

    /// Where each style starts in [`Lines::line`].
    pub fn styles(&self, index: usize) -> Vec<(usize, Style)> {
        self.with_styled(index, |line| {
            let mut offset = 0;
            let run = |(pen, text): (super::pen::Pen, &str)| {
                offset += text.len();
                (offset - text.len(), pen.style())
            };
            styled::penned(line).map(run).collect()
        })
    }
}

impl Lines for Transcript {
    fn line_count(&self) -> usize {
        self.history.end() - self.history.start()
    }

    fn line(&self, index: usize) -> Cow<'_, str> {
        self.with_styled(index, |line| styled::plain(line).trim_end_matches(' ').to_owned().into())
    }

    fn stretch_without(&self, pattern: &Regex, index: usize, forward: bool) -> (Range<usize>, bool) {
        let start = self.history.start();
        let (lines, is_barren) = self.history.stretch_without(pattern, start + index, forward);
        (lines.start.saturating_sub(start)..lines.end - start, is_barren)
    }
}
