//! Running a command in Normal or Visual mode, and repeating it with `.`.

use super::command::{Action, Command, InsertAt, Operand};
use super::insert::{BlockInsertion, Typed};
use super::motion::Motion;
use super::operator::{Manner, Operator};
use super::registers::Register;
use super::span::{Shape, Span, blanks, cut};
use super::visual::{self, Extent};
use super::words::{Class, Walker, indent_len};
use super::{Failure, Outcome, Target, Vim, lines, number};
use crate::text::{self, Lines, Pos, Undone};

/// What `.` repeats.
#[derive(Clone)]
pub struct Change {
    pub command: Command,
    /// For a change to a selection.
    pub extent: Option<Extent>,
    pub typed: Vec<Typed>,
}

impl Vim {
    pub(super) fn run(&mut self, command: Command, target: &mut Target) -> Outcome {
        let (from, times) = (self.navigator.cursor, command.count.unwrap_or(1));
        let extent = match command.action {
            Action::Move(_) | Action::SelectObject(_) | Action::SelectAgain => None,
            _ => self.navigator.note_selection(target.buffer),
        };
        self.last_selection = extent.or(self.last_selection);
        match &command.action {
            Action::Select(_)
                if let (Some(_), None, Some(last)) = (command.count, extent, self.last_selection) =>
            {
                self.navigator.select_extent(target.buffer, last);
            }
            _ if self.navigator.navigate(&command, target.buffer)? => {
                if matches!(&command.action, Action::Move(motion) if motion.is_jump()) {
                    self.note_jump(from, target);
                }
            }
            Action::SelectAgain => {
                let last = self.last_selection.ok_or_else(Failure::default)?;
                self.navigator.select_again(target.buffer, last).ok_or_else(Failure::default)?;
            }
            Action::SetMark('\'' | '`') => self.note_jump(from, target),
            Action::SetMark(name) => target.buffer.marks.set(*name, from),
            Action::Retrace { changes, back } => {
                let (marks, steps) = (&mut target.buffer.marks, times as isize * if *back { 1 } else { -1 });
                let place = if *changes { marks.change_back(steps) } else { marks.jump_back(from, steps) };
                self.navigator.place(place.ok_or_else(Failure::default)?);
            }
            Action::Record(name) => self.toggle_recording(*name, target),
            Action::Play(name) => self.play(*name, times, target)?,
            Action::Ex(line) => return self.run_command_line(line, target),
            Action::Undo { redo } => self.undo(*redo, times, target)?,
            Action::UndoLine => {
                let (cursor, old) = target.buffer.line_before_changes().ok_or_else(Failure::default)?;
                target.buffer.begin_edit(from);
                lines::rewrite(target.buffer, cursor.line, &old);
                self.navigator.place(cursor);
            }
            Action::Repeat => self.repeat(&command, target)?,
            Action::Operate(Operator::Yank, _) => self.change(&command, target)?,
            _ => {
                self.change(&command, target)?;
                let command = match command.action {
                    // What is repeated of putting over a selection is its deletion.
                    Action::Put(_) if extent.is_some() => {
                        visual::note_put(target.buffer);
                        let action =
                            Action::Operate(Operator::Delete, Operand::Selection { to_line_ends: false });
                        Command { register: None, count: None, action }
                    }
                    _ => command,
                };
                self.last_change = Some(Change { command, extent, typed: Vec::new() });
            }
        }
        Ok(None)
    }

    pub(super) fn note_jump(&self, from: Pos, target: &mut Target) {
        target.buffer.marks.note_jump(from);
        if from != self.navigator.cursor || target.buffer.marks.get('\'').is_none() {
            target.buffer.marks.set('\'', from);
        }
    }

    pub(super) fn undo(&mut self, redo: bool, times: usize, target: &mut Target) -> Result<(), Failure> {
        let (column, buffer) = (self.navigator.wanted_column(target.buffer), &mut *target.buffer);
        for _ in 0..times {
            let undone = if redo {
                buffer.redo().ok_or("Already at newest change")
            } else {
                buffer.undo().ok_or("Already at oldest change")
            };
            match undone? {
                Undone::At(cursor) => self.navigator.place(cursor),
                Undone::InLine(line) => self.navigator.place_on_line(buffer, line, column),
            }
        }
        Ok(())
    }

    pub(super) fn register(&self, name: Option<char>, target: &Target) -> Result<Register, Failure> {
        let content = match (name, &self.navigator.search) {
            (Some('/'), Some(search)) => {
                Some(Register { text: search.pattern.source.as_str().into(), shape: Shape::Characters })
            }
            _ => target.registers.get(name).cloned(),
        };
        content.ok_or_else(|| Failure(format!("Nothing in register {}", name.unwrap_or('"'))))
    }

    fn repeat(&mut self, dot: &Command, target: &mut Target) -> Result<(), Failure> {
        let Change { mut command, extent, typed } = self.last_change.clone().ok_or_else(Failure::default)?;
        // `"1p...` walks through the numbered registers.
        let next =
            command.register.filter(|name| ('1'..'9').contains(name)).map(|name| char::from(name as u8 + 1));
        command.register = dot.register.or(next).or(command.register);
        match extent {
            Some(extent) => self.navigator.select_extent(target.buffer, extent),
            None => command.count = dot.count.or(command.count),
        }
        self.change(&command, target).inspect_err(|_| self.navigator.select(None))?;
        self.last_change = Some(Change { command, extent, typed: Vec::new() });
        typed.into_iter().for_each(|typed| self.insert(typed, target));
        self.finish_insertion(target);
        Ok(())
    }

    fn change(&mut self, command: &Command, target: &mut Target) -> Result<(), Failure> {
        let (cursor, times) = (self.navigator.cursor, command.count.unwrap_or(1));
        let rightwards = Operand::Motion(Motion::Right, None);
        target.buffer.set_cursor_for_undo(cursor);
        match command.action {
            Action::Operate(operator, ref operand) => self.operate(operator, operand, command, target)?,
            Action::Insert(at) => match self.navigator.take_selection(target.buffer) {
                Some(span) => self.insert_beside(span, at == InsertAt::LineEnd, times, target),
                None => self.begin_insertion(at, times, target),
            },
            Action::Put(put) => {
                put.run(self.register(command.register, target)?, times, &mut self.navigator, target)?
            }
            Action::ReplaceCharacters(c) => {
                let span = self.navigator.span_of(target.buffer, &rightwards, command.count)?;
                (text::glyphs(&span.text(target.buffer)).count() == times)
                    .then_some(())
                    .ok_or_else(Failure::default)?;
                let new = c.to_string().repeat(if c == '\n' { 1 } else { times });
                let end = target.buffer.replace(span.start, span.end, &new);
                self.navigator.place(Pos::new(end.line, end.byte.saturating_sub(c.len_utf8())));
            }
            Action::ToggleCaseAndAdvance => {
                let span = self.navigator.span_of(target.buffer, &rightwards, command.count)?;
                (span.start < span.end).then_some(()).ok_or_else(Failure::default)?;
                Operator::ToggleCase.apply(span, Manner::default(), &mut self.navigator, target)?;
                self.navigator.place(span.end);
            }
            Action::Add { sign } => {
                let sum = number::add(&target.buffer.line(cursor.line), cursor.byte, sign * times as i64);
                let (old, new) = sum.ok_or_else(Failure::default)?;
                let end = target.buffer.replace(
                    Pos::new(cursor.line, old.start),
                    Pos::new(cursor.line, old.end),
                    &new,
                );
                self.navigator.place(Pos::new(end.line, end.byte - 1));
            }
            _ => {}
        }
        Ok(())
    }

    /// `I` and `A` on a selection.
    fn insert_beside(&mut self, span: Span, after: bool, times: usize, target: &mut Target) {
        let (buffer, line) = (&mut *target.buffer, span.start.line);
        let column = if after { span.columns.1 } else { span.columns.0 };
        self.navigator.place(match span.shape {
            Shape::Block if column == super::span::LINE_END => buffer.line_end(line),
            Shape::Block => {
                buffer.set_cursor_for_undo(span.start);
                let parts = cut(&buffer.line(line), (column, column));
                let head = parts.before + &blanks(parts.shortfall);
                lines::rewrite(buffer, line, &(head.clone() + &parts.after));
                Pos::new(line, head.len())
            }
            _ if after => span.within_lines(buffer).1,
            _ => Pos::new(line, 0),
        });
        self.begin_insertion(InsertAt::Cursor, times, target);
        if let (Some(insertion), Shape::Block) = (&mut self.insertion, span.shape) {
            insertion.block = Some(BlockInsertion {
                last_line: span.end.line,
                column,
                pads: after,
                then_at: Some(span.start),
            });
        }
    }

    fn operate(
        &mut self,
        operator: Operator,
        operand: &Operand,
        command: &Command,
        target: &mut Target,
    ) -> Result<(), Failure> {
        let is_visual = matches!(operand, Operand::Selection { .. });
        let mut span = self.span_for(operator, operand, command.count, target.buffer)?;
        let mut manner = Manner {
            register: command.register,
            times: command.count.filter(|_| is_visual).unwrap_or(1),
            by_jump: matches!(operand, Operand::Motion(motion, _) if motion.is_jump()),
            keeps_column: match operand {
                Operand::Motion(motion, forced) => forced.is_some() || motion.takes_lines(),
                Operand::Object(object) => object.takes_lines(),
                _ => true,
            },
        };
        // `:help d-special`: a delete that would leave only blanks takes whole lines.
        if operator == Operator::Delete
            && !is_visual
            && !matches!(operand, Operand::Motion(_, Some(_)))
            && span.shape == Shape::Characters
            && span.end.line > span.start.line
            && span.start.byte <= indent_len(&target.buffer.line(span.start.line))
            && target.buffer.line(span.end.line)[span.end.byte..].trim().is_empty()
        {
            (span.shape, manner.keeps_column) = (Shape::Lines, true);
        }
        operator.apply(span, manner, &mut self.navigator, target)?;
        if operator == Operator::Change {
            self.begin_insertion(InsertAt::Cursor, 1, target);
            if let Some(insertion) = &mut self.insertion {
                let block = BlockInsertion {
                    last_line: span.end.line,
                    column: span.columns.0,
                    pads: false,
                    then_at: None,
                };
                insertion.block = (span.shape == Shape::Block).then_some(block);
            }
        }
        Ok(())
    }

    /// The operand's span, but for the operators that bend it.
    fn span_for(
        &mut self,
        operator: Operator,
        operand: &Operand,
        count: Option<usize>,
        text: &dyn Lines,
    ) -> Result<Span, Failure> {
        let (cursor, times) = (self.navigator.cursor, count.unwrap_or(1));
        match (operator, operand) {
            (Operator::Join { .. }, Operand::Lines) if times > 2 && cursor.line == text.last_line() => {
                Ok(Span::whole_lines(Pos::new(cursor.line, 0), cursor.line))
            }
            (Operator::Join { .. }, Operand::Lines) => {
                self.navigator.span_of(text, operand, Some(times.max(2)))
            }
            (
                Operator::Change | Operator::Lower | Operator::Upper | Operator::ToggleCase | Operator::Rot13,
                Operand::Lines,
            ) => {
                let span = self.navigator.span_of(text, operand, count)?;
                Ok(Span { start: cursor.min(lines::first_non_blank(text, span.end.line)), ..span })
            }
            // `:help cw`: on a word, it stops at that word's end.
            (Operator::Change, Operand::Motion(Motion::Word { big }, None))
                if Walker::new(text, cursor, *big).class() != Class::Blank =>
            {
                let mut walker = Walker::new(text, cursor, *big);
                walker.go_to_edge_of_run(true);
                (1..times.min(super::LONGEST_WALK)).for_each(|_| walker.next_word_end());
                Ok(Span::characters(
                    cursor,
                    Pos::new(walker.pos.line, text::next_boundary(walker.line(), walker.pos.byte)),
                ))
            }
            _ => self.navigator.span_of(text, operand, count),
        }
    }
}
