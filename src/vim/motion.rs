//! Motions: from a text and a position to another position.

use super::Failure;
use super::navigator::Navigator;
use super::search::Search;
use super::words::{Class, Walker, indent_len, word_at};
use super::{pattern, sentence};
use crate::text::{self, Lines, Pos};

#[derive(Clone, Debug, PartialEq)]
pub enum Motion {
    Left,
    Right,
    /// Space and Backspace, which also cross lines.
    Onward,
    Back,
    Up,
    Down,
    LineStart,
    Indent,
    LineEnd,
    LastNonBlank,
    Column,
    NextLine,
    PreviousLine,
    CurrentLine,
    Line {
        default_last: bool,
    },
    ViewTop,
    ViewMiddle,
    ViewBottom,
    Page {
        down: bool,
        half: bool,
    },
    Word {
        big: bool,
    },
    WordBack {
        big: bool,
    },
    WordEnd {
        big: bool,
    },
    WordEndBack {
        big: bool,
    },
    Paragraph {
        forward: bool,
    },
    Sentence {
        forward: bool,
    },
    MatchingBracket,
    /// `[(`, `]}` and their kin.
    Unmatched(char),
    Mark {
        name: char,
        exact: bool,
    },
    Find(Find),
    FindAgain {
        reversed: bool,
    },
    Search {
        pattern: String,
        forward: bool,
    },
    SearchAgain {
        reversed: bool,
    },
    SearchWord {
        forward: bool,
        whole: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Find {
    pub wanted: char,
    pub forward: bool,
    pub till: bool,
}

/// How much of the text between the cursor and a motion's end an operator takes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reach {
    Exclusive,
    Inclusive,
    Lines,
}

pub const BRACKETS: [(char, char); 3] = [('(', ')'), ('[', ']'), ('{', '}')];

impl Motion {
    /// Moves up or down, and leaves the wanted column as it is.
    pub fn keeps_column(&self) -> bool {
        use Motion::*;
        matches!(self, Up | Down | Line { .. } | ViewTop | ViewMiddle | ViewBottom | Page { .. })
    }

    pub fn takes_lines(&self) -> bool {
        use Motion::*;
        self.keeps_column()
            || matches!(self, NextLine | PreviousLine | CurrentLine | Mark { exact: false, .. })
    }

    /// Ctrl+O comes back from it.
    pub fn is_jump(&self) -> bool {
        use Motion::*;
        let is_search = matches!(self, Search { .. } | SearchAgain { .. } | SearchWord { .. });
        is_search
            || matches!(
                self,
                Line { .. }
                    | ViewTop
                    | ViewMiddle
                    | ViewBottom
                    | Paragraph { .. }
                    | Sentence { .. }
                    | MatchingBracket
                    | Mark { .. }
            )
    }
}

impl Navigator {
    /// Where `motion` ends. An operator may reach the end of a line, where the cursor cannot rest.
    pub(super) fn locate(
        &mut self,
        text: &dyn Lines,
        motion: &Motion,
        count: Option<usize>,
        operating: bool,
    ) -> Result<(Pos, Reach), Failure> {
        let (cursor, times, last) = (self.cursor, count.unwrap_or(1), text.last_line());
        let line = text.line(cursor.line);
        let in_line = |byte, reach| Some((Pos::new(cursor.line, byte), reach));
        let below =
            |lines: usize| (lines == 0 || cursor.line < last).then(|| (cursor.line + lines).min(last));
        let above = |lines: usize| (cursor.line > 0).then(|| cursor.line.saturating_sub(lines));
        let at_indent = |line| (super::lines::first_non_blank(text, line), Reach::Lines);
        let column = if motion.takes_lines() || *motion == Motion::MatchingBracket {
            self.wanted_column(text)
        } else {
            0
        };
        let at_column = |line| (text.at_column(line, column), Reach::Lines);
        let view = self.view.start.min(last)..=self.view.end.saturating_sub(1).min(last);
        let walk = |big, reach, step: &dyn Fn(&mut Walker, bool)| {
            let mut walker = Walker::new(text, cursor, big);
            for remaining in (0..times).rev() {
                let before = walker.pos;
                step(&mut walker, remaining == 0);
                if walker.pos == before {
                    break;
                }
            }
            (operating && walker.pos.line == last && line.is_empty() || walker.pos != cursor)
                .then_some((walker.pos, reach))
        };
        let last_place =
            if self.is_selecting() { line.len() } else { text::previous_boundary(&line, line.len()) };
        let found = match *motion {
            Motion::Left if cursor.byte == 0 && !operating => None,
            Motion::Right if cursor.byte >= last_place && !operating => None,
            Motion::Sentence { forward } => {
                let (mut pos, times) = (cursor, times.min(super::LONGEST_WALK));
                let moved = (0..times)
                    .take_while(|_| {
                        let before = pos;
                        pos = sentence::next_start(text, pos, forward);
                        pos != before
                    })
                    .count();
                (moved == times || times == 1).then_some((pos, Reach::Exclusive))
            }
            Motion::Unmatched(c) => BRACKETS
                .into_iter()
                .find(|(open, close)| c == *open || c == *close)
                .and_then(|(open, close)| {
                    let mut walker = Walker::new(text, cursor, false);
                    let mut step = || {
                        walker
                            .go_to_unmatched(c, if c == open { close } else { open }, c == close)
                            .then_some(walker.pos)
                    };
                    (0..times).map_while(|_| step()).last().map(|pos| (pos, Reach::Exclusive))
                }),
            Motion::Mark { name, exact } => {
                let pos = text.mark(name).or((name == '\'').then(Pos::default)).ok_or("Mark not set")?;
                Some(if exact { (pos, Reach::Exclusive) } else { at_indent(pos.line) })
            }
            Motion::Left => in_line(
                repeat(cursor.byte, times, |byte| text::previous_boundary(&line, byte)),
                Reach::Exclusive,
            ),
            Motion::Right => {
                in_line(repeat(cursor.byte, times, |byte| text::next_boundary(&line, byte)), Reach::Exclusive)
            }
            Motion::Onward | Motion::Back => walk(false, Reach::Exclusive, &|walker, _| {
                let forward = *motion == Motion::Onward;
                if walker.step(forward) && walker.char().is_none() && !walker.line().is_empty() && !operating
                {
                    walker.step(forward);
                }
            }),
            Motion::Up => above(times).map(at_column),
            Motion::Down => below(times).map(at_column),
            Motion::LineStart => in_line(0, Reach::Exclusive),
            Motion::Indent => in_line(indent_len(&line), Reach::Exclusive),
            Motion::LineEnd => below(times - 1).map(|line| (text.line_end(line), Reach::Inclusive)),
            Motion::LastNonBlank => below(times - 1).map(|index| {
                let line = text.line(index);
                (Pos::new(index, text::previous_boundary(&line, line.trim_end().len())), Reach::Inclusive)
            }),
            Motion::Column => in_line(text::byte_at_column(&line, times - 1), Reach::Exclusive),
            Motion::NextLine => below(times).map(at_indent),
            Motion::PreviousLine => above(times).map(at_indent),
            Motion::CurrentLine => below(times - 1).map(at_indent),
            Motion::Line { default_last } => {
                Some(at_column(count.map_or(if default_last { last } else { 0 }, |n| (n - 1).min(last))))
            }
            Motion::ViewTop => Some(at_column((view.start() + times - 1).min(*view.end()))),
            Motion::ViewMiddle => Some(at_column(view.start().midpoint(*view.end()))),
            Motion::ViewBottom => Some(at_column(view.end().saturating_sub(times - 1).max(*view.start()))),
            Motion::Page { down, half } => {
                // Two lines of the old page stay in sight.
                let lines =
                    if half { self.view.len() / 2 } else { self.view.len().saturating_sub(2) * times }.max(1);
                if down { below(lines) } else { above(lines) }.map(at_column)
            }
            Motion::Word { big } => {
                walk(big, Reach::Exclusive, &|walker, is_last| walker.next_word(operating && is_last))
            }
            Motion::WordBack { big } => walk(big, Reach::Exclusive, &|walker, _| walker.previous_word()),
            Motion::WordEnd { big } => walk(big, Reach::Inclusive, &|walker, _| walker.next_word_end()),
            Motion::WordEndBack { big } => {
                walk(big, Reach::Inclusive, &|walker, _| walker.previous_word_end())
            }
            Motion::Paragraph { forward } => paragraph(text, cursor.line, forward, times),
            Motion::MatchingBracket => match count {
                Some(percent) => {
                    (percent <= 100).then(|| at_column((percent * text.line_count()).div_ceil(100) - 1))
                }
                None => matching_bracket(text, cursor).map(|pos| (pos, Reach::Inclusive)),
            },
            Motion::Find(find) => self.last_find.insert(find).locate(&line, cursor, times, false),
            Motion::FindAgain { reversed } => self.last_find.and_then(|find| {
                Find { forward: find.forward != reversed, ..find }.locate(&line, cursor, times, true)
            }),
            Motion::Search { ref pattern, forward } => return self.search_for(text, pattern, forward, times),
            Motion::SearchAgain { reversed } => return self.search_from(text, cursor, reversed, times),
            Motion::SearchWord { forward, whole } => {
                let (start, word) = word_at(text, cursor).ok_or("No word under the cursor")?;
                let (whole, word) =
                    (whole && word.starts_with(|c| Class::of(c).is_keyword()), pattern::escape(&word));
                self.search = Some(Search::new(
                    self.pattern(&if whole { format!(r"\<{word}\>") } else { word })?,
                    forward,
                ));
                return self.search_from(text, start, false, times);
            }
        };
        found.ok_or_else(Failure::default)
    }
}

fn repeat(mut byte: usize, times: usize, step: impl Fn(usize) -> usize) -> usize {
    for _ in 0..times {
        let next = step(byte);
        if std::mem::replace(&mut byte, next) == next {
            break;
        }
    }
    byte
}

impl Find {
    fn locate(self, line: &str, cursor: Pos, times: usize, again: bool) -> Option<(Pos, Reach)> {
        let (before, after) =
            (|byte| text::previous_boundary(line, byte), |byte| text::next_boundary(line, byte));
        // Repeating `t` must not stick on the character that it has already stopped before.
        let unstick = self.till && again && times == 1;
        let (byte, reach) = if self.forward {
            let from = if unstick { after(after(cursor.byte)) } else { after(cursor.byte) };
            let found = from + line[from..].match_indices(self.wanted).nth(times - 1)?.0;
            (if self.till { before(found) } else { found }, Reach::Inclusive)
        } else {
            let until = if unstick { before(cursor.byte) } else { cursor.byte };
            let found = line[..until].rmatch_indices(self.wanted).nth(times - 1)?.0;
            (if self.till { after(found) } else { found }, Reach::Exclusive)
        };
        Some((Pos::new(cursor.line, byte), reach))
    }
}

fn paragraph(text: &dyn Lines, mut line: usize, forward: bool, times: usize) -> Option<(Pos, Reach)> {
    let edge = if forward { text.last_line() } else { 0 };
    for remaining in (0..times).rev() {
        let mut passed_text = false;
        loop {
            let is_empty = text.line(line).is_empty();
            if is_empty && passed_text {
                break;
            }
            passed_text |= !is_empty;
            if line == edge {
                let end = text.line_end(line);
                let at_edge = if forward && !is_empty {
                    (end, Reach::Inclusive)
                } else {
                    (Pos::new(line, 0), Reach::Exclusive)
                };
                return (remaining == 0).then_some(at_edge);
            }
            line = if forward { line + 1 } else { line - 1 };
        }
    }
    Some((Pos::new(line, 0), Reach::Exclusive))
}

fn matching_bracket(text: &dyn Lines, cursor: Pos) -> Option<Pos> {
    let line = text.line(cursor.line);
    let pair = |c| BRACKETS.into_iter().find(|(open, close)| c == *open || c == *close);
    let (offset, c, (open, close)) =
        line[cursor.byte..].char_indices().find_map(|(offset, c)| Some((offset, c, pair(c)?)))?;
    let mut walker = Walker::new(text, Pos::new(cursor.line, cursor.byte + offset), false);
    walker.minds_quotes = true;
    let found = if c == open {
        walker.go_to_unmatched(close, open, true)
    } else {
        walker.go_to_unmatched(open, close, false)
    };
    found.then_some(walker.pos)
}
