//! Lines that have left the screen: unwrapped, with their colours as SGR sequences, in compressed blocks.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use regex::bytes::Regex;

use super::block::Block;
use super::styled;

const BLOCK_BYTES: usize = 32 << 10;
/// A longer line is broken, so that a program that never ends its line cannot fill the memory.
const LONGEST_LINE: usize = 1 << 20;
/// For the limit, long lines count as several of this length.
const BYTES_PER_LINE: usize = 1024;

/// Lines keep their numbers for life: the oldest are dropped, and numbering goes on.
#[derive(Clone, Default)]
pub struct History {
    blocks: VecDeque<Arc<Block>>,
    packed_weight: usize,
    /// The newest lines, each ended by `\n` but perhaps the last, whose rest is still on screen.
    recent: String,
    first_recent_line: usize,
    end: usize,
    pub(super) limit: usize,
}

impl History {
    pub fn new(limit: usize) -> Self {
        Self { limit, ..Self::default() }
    }

    /// The number of the first line that has not been ended yet.
    pub fn end(&self) -> usize {
        self.end
    }

    pub fn start(&self) -> usize {
        let stored = self.blocks.front().map_or(self.first_recent_line, |block| block.first_line);
        stored.max(self.end.saturating_sub(self.limit))
    }

    /// Adds to the unfinished line, and ends it if asked to.
    pub(super) fn push(&mut self, styled: &str, ends_line: bool) {
        self.recent.push_str(styled);
        if ends_line || self.recent.len() > BLOCK_BYTES + LONGEST_LINE {
            self.recent.push('\n');
            self.end += 1;
            if self.recent.len() >= BLOCK_BYTES {
                self.pack();
            }
        }
    }

    /// Adds `count` whole lines.
    pub(super) fn push_lines(&mut self, styled: &str, count: usize) {
        self.recent.push_str(styled);
        self.end += count;
        if self.recent.len() >= BLOCK_BYTES {
            self.pack();
        }
    }

    /// Adds the screen's lines to a copy, without their pushing old ones over the limit.
    pub(super) fn with_lines(&self, styled: &str) -> Self {
        let mut copy = self.clone();
        let count = styled.matches('\n').count() + 1;
        copy.recent.extend([styled, "\n"]);
        copy.end += count;
        copy.limit = copy.limit.saturating_add(count);
        copy
    }

    /// Takes back the newest line. An unfinished one must have been ended.
    pub(super) fn pop(&mut self) -> Option<String> {
        if self.recent.is_empty() {
            let block = self.blocks.pop_back()?;
            self.packed_weight -= block.weight;
            (self.recent, self.first_recent_line) = (block.styled(), block.first_line);
        }
        self.recent.pop();
        self.end -= 1;
        Some(self.recent.split_off(self.recent.rfind('\n').map_or(0, |at| at + 1)))
    }

    pub(super) fn unfinished_line(&self) -> &str {
        self.recent.rsplit('\n').next().unwrap_or_default()
    }

    pub(super) fn clear(&mut self) {
        *self = Self { first_recent_line: self.end, end: self.end, ..Self::new(self.limit) };
    }

    fn pack(&mut self) {
        let weight = (self.end - self.first_recent_line).max(self.recent.len() / BYTES_PER_LINE);
        self.blocks.push_back(Arc::new(Block::new(self.first_recent_line, weight, &self.recent)));
        self.packed_weight += weight;
        self.recent.clear();
        self.recent.shrink_to(4 * BLOCK_BYTES);
        self.first_recent_line = self.end;
        // The newest block stays whatever the limit: a resize passes the screen through here.
        while self.blocks.len() > 1
            && self.packed_weight - self.blocks[0].weight
                >= self.limit.max(2 * usize::from(crate::layout::Size::MAX.rows))
        {
            self.packed_weight -= self.blocks[0].weight;
            self.blocks.pop_front();
        }
    }

    /// The lines that are stored together with line `number`.
    pub(super) fn block_of(&self, number: usize) -> (Range<usize>, String) {
        if number >= self.first_recent_line {
            return (self.first_recent_line..self.end, self.recent.clone());
        }
        let next = self.blocks.partition_point(|block| block.first_line <= number);
        let end = self.blocks.get(next).map_or(self.first_recent_line, |block| block.first_line);
        (self.blocks[next - 1].first_line..end, self.blocks[next - 1].styled())
    }

    /// Line `number` with the lines after or before it that surely hold no match, and true. If its own
    /// block may hold one, that block's lines, and false.
    pub(super) fn stretch_without(
        &self,
        pattern: &Regex,
        number: usize,
        forward: bool,
    ) -> (Range<usize>, bool) {
        if number >= self.first_recent_line {
            return (
                self.first_recent_line..self.end,
                !pattern.is_match(styled::plain(&self.recent).as_bytes()),
            );
        }
        let own = self.blocks.partition_point(|block| block.first_line <= number) - 1;
        let start_of =
            |index: usize| self.blocks.get(index).map_or(self.first_recent_line, |block| block.first_line);
        let count = if forward { self.blocks.len() - own } else { own + 1 };
        let is_match =
            |step| pattern.is_match(&self.blocks[if forward { own + step } else { own - step }].text());
        match first_in_parallel(count, is_match) {
            0 => (start_of(own)..start_of(own + 1), false),
            barren if forward => (start_of(own)..start_of(own + barren), true),
            barren => (start_of(own + 1 - barren)..start_of(own + 1), true),
        }
    }

    /// The plain text from line `first` on, without trailing blanks.
    pub fn text_from(&self, first: usize) -> String {
        let (mut next, mut text) = (first.max(self.start()), String::new());
        while next < self.end {
            let (lines, block) = self.block_of(next);
            for line in styled::plain(&block).split_terminator('\n').skip(next - lines.start) {
                text.extend([line.trim_end_matches(' '), "\n"]);
            }
            next = lines.end;
        }
        text.truncate(text.trim_end().len());
        text
    }
}

/// The first number below `count` that passes, or else `count`.
fn first_in_parallel(count: usize, passes: impl Fn(usize) -> bool + Sync) -> usize {
    const STEPS_PER_THREAD: usize = 64;
    let (next, first) = (AtomicUsize::new(0), AtomicUsize::new(count));
    let work = |steps: usize| {
        let unclaimed = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed)).take(steps);
        let found =
            unclaimed.take_while(|step| *step < first.load(Ordering::Relaxed)).find(|step| passes(*step));
        first.fetch_min(found.unwrap_or(count), Ordering::Relaxed)
    };
    // A match that is near is not worth a thread.
    work(STEPS_PER_THREAD);
    let threads =
        first.load(Ordering::Relaxed).saturating_sub(next.load(Ordering::Relaxed)) / STEPS_PER_THREAD;
    thread::scope(|scope| {
        for _ in 1..threads.min(thread::available_parallelism().map_or(1, usize::from)) {
            scope.spawn(|| work(count));
        }
        work(count);
    });
    first.into_inner()
}
