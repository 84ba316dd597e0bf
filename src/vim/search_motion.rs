//! The last search, and the motions that make or repeat it.

use super::motion::Reach;
use super::search::{Offset, Pattern, Search};
use super::{Failure, Navigator, pattern};
use crate::text::{Lines, Pos};

impl Navigator {
    /// An empty source means the last pattern.
    pub(super) fn pattern(&self, source: &str) -> Result<Pattern, Failure> {
        let last = self.search.as_ref().map(|search| &search.pattern);
        match last.filter(|last| source.is_empty() || last.source == source && last.dialect == self.dialect) {
            Some(last) => Ok(last.clone()),
            None if source.is_empty() => Err("No previous search".into()),
            None => Pattern::new(source, self.dialect),
        }
    }

    /// Makes it the one that `n` finds. With no direction given, the last one stays.
    pub(super) fn use_pattern(&mut self, source: &str, forward: Option<bool>) -> Result<Pattern, Failure> {
        let forward = forward.or(self.search.as_ref().map(|search| search.forward)).unwrap_or(true);
        Ok(self.search.insert(Search::new(self.pattern(source)?, forward)).pattern.clone())
    }

    /// `typed` is a pattern, then perhaps an offset, then perhaps `;` and another search.
    pub(super) fn search_for(
        &mut self,
        text: &dyn Lines,
        mut typed: &str,
        mut forward: bool,
        mut times: usize,
    ) -> Result<(Pos, Reach), Failure> {
        let mut from = self.cursor;
        loop {
            let (source, after) = if self.dialect.is_lenient {
                (typed, None)
            } else {
                pattern::split(typed, if forward { '/' } else { '?' })
            };
            let kept = self.search.as_ref().filter(|_| typed.is_empty()).map(|search| search.offset);
            typed = after.unwrap_or_default();
            let offset = kept.unwrap_or_else(|| Offset::parse(&mut typed));
            self.search = Some(Search { offset, ..Search::new(self.pattern(source)?, forward) });
            let found = self.search_from(text, from, false, times)?;
            if !typed.starts_with(";/") && !typed.starts_with(";?") {
                return Ok(found);
            }
            (from, forward, typed, times) = (found.0, typed.starts_with(";/"), &typed[2..], 1);
        }
    }

    pub(super) fn search_from(
        &mut self,
        text: &dyn Lines,
        mut pos: Pos,
        reversed: bool,
        times: usize,
    ) -> Result<(Pos, Reach), Failure> {
        let search = self.search.as_mut().ok_or("No previous search")?;
        search.highlighted = true;
        let (mut first, mut left) = (None, times);
        while left > 0 {
            left -= 1;
            let found = search.next(text, pos, search.forward != reversed);
            pos = found.ok_or_else(|| search.pattern.not_found())?;
            // Back at the first match, whole rounds can be skipped.
            if *first.get_or_insert(pos) == pos && left + 1 < times {
                left %= times - left - 1;
            }
        }
        Ok((
            pos,
            match search.offset {
                Offset::Start(_) => Reach::Exclusive,
                Offset::End(_) => Reach::Inclusive,
                Offset::Lines(_) => Reach::Lines,
            },
        ))
    }
}
