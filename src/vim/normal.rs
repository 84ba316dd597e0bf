//! Running a command in Normal or Visual mode, and repeating it with `.`.

use unicode_segmentation::UnicodeSegmentation;

use super::grammar::{Action, Command, InsertAt, Operand};
use super::insert::Typed;
use super::motion::Motion;
use super::navigator::Span;
use super::operator::{self, Operator};
use super::words::{Class, Walker, indent_len};
use super::{Failure, Outcome, Target, Vim, ex};
use crate::text::{self, Lines, Pos};

/// What `.` repeats.
#[derive(Clone)]
pub struct Change {
    command: Command,
    /// For a change to a selection: a span as large, as if it had started at the first position.
    extent: Option<Span>,
    pub typed: Vec<Typed>,
}

impl Vim {
    pub(super) fn run(&mut self, command: Command, target: &mut Target) -> Outcome {
        let navigator = &mut self.navigator;
        let times = command.count.unwrap_or(1);
        if navigator.navigate(&command, target.buffer)? {
            return Ok(None);
        }
        match &command.action {
            Action::Ex(line) => return ex::run(line, navigator, target.buffer),
            Action::Undo => {
                let last = std::iter::from_fn(|| target.buffer.undo()).take(times).last();
                navigator.place(last.ok_or("Already at oldest change")?);
            }
            Action::Redo => {
                let last = std::iter::from_fn(|| target.buffer.redo()).take(times).last();
                navigator.place(last.ok_or("Already at newest change")?);
            }
            Action::Repeat => self.repeat(command.count, target)?,
            Action::Operate(Operator::Yank, _) => self.change(&command, target)?,
            _ => {
                let extent = navigator.selected(target.buffer).map(|span| {
                    let lines = span.end.line - span.start.line;
                    let end = Pos::new(
                        lines,
                        if lines == 0 { span.end.byte - span.start.byte } else { span.end.byte },
                    );
                    Span { start: Pos::default(), end, ..span }
                });
                self.change(&command, target)?;
                self.last_change = Some(Change { command, extent, typed: Vec::new() });
            }
        }
        Ok(None)
    }

    fn repeat(&mut self, count: Option<usize>, target: &mut Target) -> Result<(), Failure> {
        let Change { mut command, extent, typed } = self.last_change.clone().ok_or_else(Failure::default)?;
        if let Some(Span { end, whole_lines, .. }) = extent {
            let start = self.navigator.cursor;
            let byte = if end.line == 0 { start.byte + end.byte } else { end.byte };
            self.navigator.select(Some(whole_lines));
            self.navigator.cursor =
                target.buffer.clamp(Pos::new(start.line + end.line, byte.saturating_sub(1)));
        } else {
            command.count = count.or(command.count);
        }
        self.run(command, target)?;
        if self.is_inserting() {
            typed.into_iter().for_each(|typed| self.insert(typed, target));
            self.finish_insertion(target);
        }
        Ok(())
    }

    fn change(&mut self, command: &Command, target: &mut Target) -> Result<(), Failure> {
        let (cursor, times) = (self.navigator.cursor, command.count.unwrap_or(1));
        target.buffer.start_step(Some(cursor));
        match command.action {
            Action::Operate(operator, ref operand) => {
                let span = self.span_of(operator, operand, command.count, target.buffer)?;
                let is_visual = matches!(operand, Operand::Selection { .. });
                if !matches!(operator, Operator::Join { .. }) {
                    target.buffer.start_step(Some(span.start));
                }
                operator.apply(
                    span,
                    command.register,
                    if is_visual { times } else { 1 },
                    &mut self.navigator,
                    target,
                );
                if operator == Operator::Change {
                    self.begin_insertion(InsertAt::Cursor, 1, target);
                }
            }
            Action::Insert(at) => self.begin_insertion(at, times, target),
            Action::Put { before } => self.put(command.register, before, times, target)?,
            Action::ReplaceCharacters(c) => self.replace_characters(c, times, target)?,
            Action::ToggleCaseAndAdvance => {
                let span = self.navigator.span_of(target.buffer, &Motion::Right, command.count)?;
                Operator::ToggleCase.apply(span, None, 1, &mut self.navigator, target);
                self.navigator.place(span.end);
            }
            _ => {}
        }
        Ok(())
    }

    fn span_of(
        &mut self,
        operator: Operator,
        operand: &Operand,
        count: Option<usize>,
        text: &dyn Lines,
    ) -> Result<Span, Failure> {
        let (cursor, times) = (self.navigator.cursor, count.unwrap_or(1));
        let mut span = match operand {
            Operand::Selection { whole_lines } => {
                self.navigator.select(self.navigator.selects_lines().map(|lines| lines || *whole_lines));
                return self.navigator.take_selection(text).ok_or_else(Failure::default);
            }
            Operand::Lines => {
                let extra = if matches!(operator, Operator::Join { .. }) { times.max(2) } else { times } - 1;
                if extra > 0 && cursor.line == text.last_line() {
                    return Err(Failure::default());
                }
                Span {
                    start: cursor,
                    end: Pos::new((cursor.line + extra).min(text.last_line()), 0),
                    whole_lines: true,
                }
            }
            Operand::Object(object) => object.locate(text, cursor, times).ok_or_else(Failure::default)?,
            // `:help cw`: on a word, it stops at that word's end.
            Operand::Motion(Motion::Word { big })
                if operator == Operator::Change
                    && Walker::new(text, cursor, *big).class() != Class::Blank =>
            {
                let mut walker = Walker::new(text, cursor, *big);
                walker.go_to_edge_of_run(true);
                (1..times).for_each(|_| walker.next_word_end());
                let end = Pos::new(walker.pos.line, text::next_boundary(walker.line(), walker.pos.byte));
                Span { start: cursor, end, whole_lines: false }
            }
            Operand::Motion(motion) => self.navigator.span_of(text, motion, count)?,
        };
        // `:help d-special`: a delete that would leave only blanks takes whole lines.
        let only_blanks_stay = || {
            span.start.byte <= indent_len(&text.line(span.start.line))
                && text.line(span.end.line)[span.end.byte..].trim().is_empty()
        };
        span.whole_lines |=
            operator == Operator::Delete && span.end.line > span.start.line && only_blanks_stay();
        Ok(span)
    }

    fn put(
        &mut self,
        register: Option<char>,
        before: bool,
        times: usize,
        target: &mut Target,
    ) -> Result<(), Failure> {
        let mut content = target.registers.get(register).cloned().ok_or("Nothing in that register")?;
        let Some(span) = self.navigator.take_selection(target.buffer) else {
            self.navigator.place(operator::put(
                target.buffer,
                self.navigator.cursor,
                &content,
                before,
                times,
            )?);
            return Ok(());
        };
        // `P` replaces a selection without taking it into a register.
        let keep_in = before.then_some('_');
        let options = super::Options { auto_indent: false, ..target.options };
        let mut target = Target { buffer: target.buffer, registers: target.registers, options };
        Operator::Change.apply(span, keep_in, 1, &mut self.navigator, &mut target);
        let at_line_start = content.whole_lines || span.whole_lines;
        let lines = content.text.strip_suffix('\n').filter(|_| content.whole_lines).unwrap_or(&content.text);
        let text = match (content.whole_lines, span.whole_lines) {
            (true, false) => format!("\n{lines}\n"),
            _ => lines.to_owned(),
        };
        let line = span.start.line + usize::from(content.whole_lines && !span.whole_lines);
        content = super::registers::Register { text: text.into(), whole_lines: false };
        let end = operator::put(target.buffer, self.navigator.cursor, &content, true, 1)?;
        self.navigator.place(if at_line_start {
            Pos::new(line, indent_len(&target.buffer.line(line)))
        } else {
            end
        });
        Ok(())
    }

    fn replace_characters(&mut self, c: char, times: usize, target: &mut Target) -> Result<(), Failure> {
        let buffer = &mut *target.buffer;
        if let Some(span) = self.navigator.take_selection(buffer) {
            let (start, end) = span.within_lines(buffer);
            let new: String = buffer
                .slice(start, end)
                .graphemes(true)
                .map(|old| if old == "\n" { '\n' } else { c })
                .collect();
            buffer.replace(start, end, &new);
            self.navigator.place(start);
            return Ok(());
        }
        let span = self.navigator.span_of(buffer, &Motion::Right, Some(times))?;
        if span.text(buffer).graphemes(true).count() < times {
            return Err(Failure::default());
        }
        let end =
            buffer.replace(span.start, span.end, &c.to_string().repeat(if c == '\n' { 1 } else { times }));
        self.navigator.place(Pos::new(end.line, end.byte.saturating_sub(c.len_utf8())));
        Ok(())
    }
}
