//! A cursor and a selection in any text. It changes nothing, so read-only views can use it too.

use std::ops::Range;

use super::Failure;
use super::grammar::{Action, Command};
use super::motion::{Find, Motion, Reach};
use super::object::Object;
use super::search::{Dialect, Search};
use super::words::indent_len;
use crate::text::{self, Lines, Pos};

/// What an operator acts on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Span {
    pub start: Pos,
    /// Exclusive. For whole lines, any position in the last one.
    pub end: Pos,
    pub whole_lines: bool,
}

impl Span {
    /// Start and end, without the line feed that follows whole lines.
    pub fn within_lines(self, text: &dyn Lines) -> (Pos, Pos) {
        if self.whole_lines {
            (Pos::new(self.start.line, 0), text.line_end(self.end.line))
        } else {
            (self.start, self.end)
        }
    }

    pub fn text(self, text: &dyn Lines) -> String {
        let (start, end) = self.within_lines(text);
        text.slice(start, end) + if self.whole_lines { "\n" } else { "" }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Selection {
    pub anchor: Pos,
    pub whole_lines: bool,
}

#[derive(Default)]
pub struct Navigator {
    pub cursor: Pos,
    /// The lines on screen. Paging moves it, and the view that owns it keeps it around the cursor.
    pub view: Range<usize>,
    /// The screen column that moving up and down tries to keep, once one such move has been made.
    column: Option<usize>,
    pub(super) selection: Option<Selection>,
    pub(super) last_find: Option<Find>,
    pub(super) search: Option<Search>,
    pub(super) dialect: Dialect,
}

impl Navigator {
    pub fn place(&mut self, pos: Pos) {
        self.cursor = pos;
        self.column = None;
    }

    pub(super) fn wanted_column(&self, text: &dyn Lines) -> usize {
        self.column.unwrap_or_else(|| text::column_of(&text.line(self.cursor.line), self.cursor.byte))
    }

    /// Moves to `line`, as near to the wanted column as it allows.
    pub(super) fn place_on_line(&mut self, text: &dyn Lines, line: usize, column: usize) {
        self.cursor = Pos::new(line, text::byte_at_column(&text.line(line), column));
        self.column = Some(column);
    }

    /// Puts the cursor back into a text that has changed. Only when inserting or selecting may it be
    /// past the last character.
    pub fn clamp_to(&mut self, text: &dyn Lines, inserting: bool) {
        self.cursor = text.clamp(self.cursor);
        if let Some(selection) = &mut self.selection {
            selection.anchor = text.clamp(selection.anchor);
        } else if !inserting {
            let line = text.line(self.cursor.line);
            self.cursor.byte = self.cursor.byte.min(text::previous_boundary(&line, line.len()));
        }
    }

    pub(super) fn page_lines(&self, half: bool, times: usize) -> usize {
        // Two lines of the old page stay in sight.
        if half { self.view.len() / 2 } else { self.view.len().saturating_sub(2) * times }.max(1)
    }

    pub(super) fn go(
        &mut self,
        text: &dyn Lines,
        motion: &Motion,
        count: Option<usize>,
    ) -> Result<(), Failure> {
        let column = self.wanted_column(text);
        let (pos, _) = self.locate(text, motion, count, false)?;
        if let Motion::Page { .. } = motion {
            let last_top = text.line_count().saturating_sub(self.view.len()).max(self.view.start);
            let top = (self.view.start + pos.line).saturating_sub(self.cursor.line).min(last_top);
            self.view = top..top + self.view.len();
        }
        self.cursor = pos;
        self.column = if *motion == Motion::LineEnd {
            Some(usize::MAX)
        } else {
            motion.keeps_column().then_some(column)
        };
        Ok(())
    }

    /// Runs a command that only moves or selects. False for any other.
    pub(super) fn navigate(&mut self, command: &Command, text: &dyn Lines) -> Result<bool, Failure> {
        match &command.action {
            Action::Move(motion) => self.go(text, motion, command.count)?,
            Action::Select { lines } => self.select((self.selects_lines() != Some(*lines)).then_some(*lines)),
            Action::SelectObject(object) => self.select_object(text, *object, command.count)?,
            Action::SwapSelectionEnds => self.swap_selection_ends(),
            Action::Cancel => self.select(None),
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// The text that `motion` passes over.
    pub(super) fn span_of(
        &mut self,
        text: &dyn Lines,
        motion: &Motion,
        count: Option<usize>,
    ) -> Result<Span, Failure> {
        let (pos, reach) = self.locate(text, motion, count, true)?;
        let (start, mut end) = (self.cursor.min(pos), self.cursor.max(pos));
        let mut whole_lines = reach == Reach::Lines;
        if reach == Reach::Inclusive {
            end.byte = text::next_boundary(&text.line(end.line), end.byte);
        } else if reach == Reach::Exclusive
            && end.byte == 0
            && end.line > start.line
            && *motion != Motion::Back
        {
            // `:help exclusive-linewise`
            end = text.line_end(end.line - 1);
            whole_lines = start.byte <= indent_len(&text.line(start.line));
        }
        Ok(Span { start, end, whole_lines })
    }

    pub fn is_selecting(&self) -> bool {
        self.selection.is_some()
    }

    pub(super) fn selects_lines(&self) -> Option<bool> {
        self.selection.map(|selection| selection.whole_lines)
    }

    /// Starts a selection, changes whether it takes whole lines, or ends it.
    pub fn select(&mut self, whole_lines: Option<bool>) {
        let anchor = self.selection.map_or(self.cursor, |selection| selection.anchor);
        self.selection = whole_lines.map(|whole_lines| Selection { anchor, whole_lines });
    }

    fn swap_selection_ends(&mut self) {
        if let Some(selection) = &mut self.selection {
            let anchor = std::mem::replace(&mut selection.anchor, self.cursor);
            self.place(anchor);
        }
    }

    pub(super) fn select_object(
        &mut self,
        text: &dyn Lines,
        object: Object,
        count: Option<usize>,
    ) -> Result<(), Failure> {
        let span = object.locate(text, self.cursor, count.unwrap_or(1)).ok_or_else(Failure::default)?;
        let anchor = self.selection.map_or(span.start, |selection| selection.anchor.min(span.start));
        self.selection = Some(Selection { anchor, whole_lines: span.whole_lines });
        self.place(Pos::new(
            span.end.line,
            text::previous_boundary(&text.line(span.end.line), span.end.byte),
        ));
        Ok(())
    }

    pub fn selected(&self, text: &dyn Lines) -> Option<Span> {
        let Selection { anchor, whole_lines } = self.selection?;
        let (anchor, cursor) = (text.clamp(anchor), text.clamp(self.cursor));
        let (start, mut end) = (anchor.min(cursor), anchor.max(cursor));
        let line = text.line(end.line);
        if end.byte == line.len() && end.line < text.last_line() && !whole_lines {
            end = Pos::new(end.line + 1, 0);
        } else {
            end.byte = text::next_boundary(&line, end.byte);
        }
        Some(Span { start, end, whole_lines })
    }

    pub(super) fn take_selection(&mut self, text: &dyn Lines) -> Option<Span> {
        self.selected(text).inspect(|_| self.selection = None)
    }

    /// The parts of `line` that match the last search, unless `:noh` has turned that off.
    pub fn matches_in(&self, line: &str) -> Vec<Range<usize>> {
        self.search
            .iter()
            .filter(|search| search.highlighted)
            .flat_map(|search| search.matches(line))
            .collect()
    }
}
