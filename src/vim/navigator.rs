//! A cursor and a selection in any text. It changes nothing, so read-only views can use it too.

use std::ops::Range;

use super::Failure;
use super::command::{Action, Command, Operand};
use super::motion::{Find, Motion, Reach};
use super::search::{Dialect, Search};
use super::span::{LINE_END, Shape, Span};
use super::words::indent_len;
use crate::text::{self, Lines, Pos};

#[derive(Clone, Copy)]
pub(super) struct Selection {
    pub anchor: Pos,
    pub shape: Shape,
}

#[derive(Default)]
pub struct Navigator {
    pub cursor: Pos,
    /// The lines on screen. Scrolling moves it, and the view that owns it keeps it around the cursor.
    pub view: Range<usize>,
    /// The screen column that moving up and down tries to keep, once one such move has been made.
    pub(super) column: Option<usize>,
    pub(super) selection: Option<Selection>,
    /// The columns of a repeated block, which a short last line must not narrow. Any move ends it.
    pub(super) fixed_block: Option<(usize, usize)>,
    pub(super) last_find: Option<Find>,
    pub(super) search: Option<Search>,
    pub(super) dialect: Dialect,
}

/// `:help exclusive-linewise`: an exclusive end in the first column stands for the end of the line before.
pub(super) fn exclusive_span(text: &dyn Lines, start: Pos, end: Pos) -> Span {
    if end.byte > 0 || end.line == start.line {
        Span::characters(start, end)
    } else if start.byte <= indent_len(&text.line(start.line)) {
        Span::whole_lines(start, end.line - 1)
    } else {
        Span::characters(start, text.line_end(end.line - 1))
    }
}

impl Navigator {
    pub fn place(&mut self, pos: Pos) {
        self.cursor = pos;
        self.column = None;
    }

    pub(super) fn wanted_column(&self, text: &dyn Lines) -> usize {
        self.column.unwrap_or_else(|| {
            let line = text.line(self.cursor.line);
            // The cursor sits at the end of a tab.
            let on_tab = line[self.cursor.byte..].starts_with('\t')
                && self.selection.is_none_or(|selection| selection.anchor < self.cursor);
            text::column_of(&line, self.cursor.byte + usize::from(on_tab)) - usize::from(on_tab)
        })
    }

    /// Moves to `line`, as near to the wanted column as it allows.
    pub(super) fn place_on_line(&mut self, text: &dyn Lines, line: usize, column: usize) {
        self.cursor = text.at_column(line, column);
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

    pub(super) fn go(
        &mut self,
        text: &dyn Lines,
        motion: &Motion,
        count: Option<usize>,
    ) -> Result<(), Failure> {
        let column = motion.keeps_column().then(|| self.wanted_column(text));
        let (pos, _) = self.locate(text, motion, count, false)?;
        if let Motion::Page { .. } = motion {
            let last_top = text.line_count().saturating_sub(self.view.len()).max(self.view.start);
            self.scroll_to((self.view.start + pos.line).saturating_sub(self.cursor.line).min(last_top));
        }
        self.cursor = pos;
        self.column = match motion {
            Motion::LineEnd => Some(LINE_END),
            Motion::Column => Some(count.unwrap_or(1) - 1),
            _ => column,
        };
        Ok(())
    }

    fn scroll_to(&mut self, top: usize) {
        self.view = top..top + self.view.len();
    }

    /// Runs a command that only moves, scrolls or selects. False for any other.
    pub(super) fn navigate(&mut self, command: &Command, text: &dyn Lines) -> Result<bool, Failure> {
        if matches!(
            command.action,
            Action::Move(_)
                | Action::Select(_)
                | Action::SelectAgain
                | Action::SelectObject(_)
                | Action::SwapSelectionEnds { .. }
        ) {
            self.fixed_block = None;
        }
        let (times, below_top) = (command.count.unwrap_or(1), self.view.len().saturating_sub(1));
        match &command.action {
            Action::Move(motion) => self.go(text, motion, command.count)?,
            Action::Select(shape) => self.select(Some(*shape).filter(|shape| self.shape() != Some(*shape))),
            Action::SelectObject(object) => self.select_object(text, *object, times)?,
            Action::SwapSelectionEnds { sideways } => self.swap_selection_ends(text, *sideways),
            Action::Scroll { down } => {
                let top = if *down { self.view.start + times } else { self.view.start.saturating_sub(times) };
                self.scroll_to(top.min(text.last_line()));
                let line = self.cursor.line.clamp(self.view.start, self.view.start + below_top);
                self.place_on_line(text, line, self.wanted_column(text));
            }
            Action::Align { halves_down, to_indent } => {
                let line =
                    command.count.map_or(self.cursor.line, |number| (number - 1).min(text.last_line()));
                self.place_on_line(text, line, self.wanted_column(text));
                if *to_indent {
                    self.place(super::lines::first_non_blank(text, line));
                }
                self.scroll_to(line.saturating_sub(below_top * halves_down / 2));
            }
            Action::Cancel => self.select(None),
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// What an operator would act on. It ends a selection.
    pub(super) fn span_of(
        &mut self,
        text: &dyn Lines,
        operand: &Operand,
        count: Option<usize>,
    ) -> Result<Span, Failure> {
        let (cursor, times) = (self.cursor, count.unwrap_or(1));
        match operand {
            Operand::Motion(motion, forced) => return self.span_to(text, motion, *forced, count),
            Operand::Object(object) => object.locate(self, text, cursor, times),
            Operand::Lines => (times == 1 || cursor.line < text.last_line())
                .then(|| Span::whole_lines(cursor, text.last_line().min(cursor.line + times - 1))),
            Operand::Selection { to_line_ends } => {
                match self.shape().filter(|_| *to_line_ends) {
                    Some(Shape::Block) => self.column = Some(LINE_END),
                    Some(_) => self.select(Some(Shape::Lines)),
                    None => {}
                }
                self.take_selection(text)
            }
        }
        .ok_or_else(Failure::default)
    }

    /// `forced` is a `v`, `V` or Ctrl+V between the operator and the motion.
    fn span_to(
        &mut self,
        text: &dyn Lines,
        motion: &Motion,
        forced: Option<Shape>,
        count: Option<usize>,
    ) -> Result<Span, Failure> {
        let (pos, reach) = self.locate(text, motion, count, true)?;
        let (start, end) = (self.cursor.min(pos), self.cursor.max(pos));
        Ok(match (forced, reach) {
            (Some(Shape::Block), _) => Span::block(text, start, end, false),
            (Some(Shape::Lines), _) | (None, Reach::Lines) => Span::whole_lines(start, end.line),
            (None, Reach::Inclusive) | (Some(_), Reach::Exclusive) => {
                Span::characters(start, text.right_of(end))
            }
            _ if *motion == Motion::Back => Span::characters(start, end),
            _ => exclusive_span(text, start, end),
        })
    }

    pub fn is_selecting(&self) -> bool {
        self.selection.is_some()
    }

    pub(super) fn shape(&self) -> Option<Shape> {
        self.selection.map(|selection| selection.shape)
    }

    /// Starts a selection, changes its shape, or ends it.
    pub fn select(&mut self, shape: Option<Shape>) {
        let anchor = self.selection.map_or(self.cursor, |selection| selection.anchor);
        self.selection = shape.map(|shape| Selection { anchor, shape });
    }

    /// `sideways` swaps only the columns of a block.
    fn swap_selection_ends(&mut self, text: &dyn Lines, sideways: bool) {
        let Some(Selection { anchor, shape }) = self.selection else { return };
        let beside = |own: Pos, other: Pos| {
            let column = text.column_at(other);
            text.at_column(own.line, column)
        };
        let (anchor, cursor) = match shape {
            Shape::Block if sideways => (beside(anchor, self.cursor), beside(self.cursor, anchor)),
            _ => (self.cursor, anchor),
        };
        self.selection = Some(Selection { anchor, shape });
        self.place(cursor);
    }

    pub fn selected(&self, text: &dyn Lines) -> Option<Span> {
        let Selection { anchor, shape } = self.selection?;
        let (anchor, cursor) = (text.clamp(anchor), text.clamp(self.cursor));
        let (start, end) = (anchor.min(cursor), anchor.max(cursor));
        let line = text.line(end.line);
        Some(match shape {
            Shape::Block if let Some(columns) = self.fixed_block => {
                Span { columns, shape, ..Span::characters(anchor, end) }
            }
            Shape::Block => Span::block(text, anchor, cursor, self.column == Some(LINE_END)),
            Shape::Lines => Span::whole_lines(Pos::new(anchor.line, 0).min(cursor), end.line),
            _ if end.byte == line.len() && end.line < text.last_line() => {
                Span::characters(start, Pos::new(end.line + 1, 0))
            }
            _ => Span::characters(start, Pos::new(end.line, text::next_boundary(&line, end.byte))),
        })
    }

    pub(super) fn take_selection(&mut self, text: &dyn Lines) -> Option<Span> {
        self.selected(text).inspect(|_| (self.selection, self.fixed_block) = (None, None))
    }

    /// The parts of `line` that match the last search, unless `:noh` has turned that off.
    pub fn matches_in(&self, line: &str) -> Vec<Range<usize>> {
        self.search
            .iter()
            .filter(|search| search.highlighted)
            .flat_map(|search| search.pattern.ranges(line))
            .collect()
    }
}
