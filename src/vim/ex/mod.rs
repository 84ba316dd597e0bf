//! The `:` command line.

mod files;
mod range;
mod set;
mod sort;
mod substitute;

pub use files::Request;
pub use substitute::Substitutions;

use super::operator::{Manner, Operator};
use super::pattern::{self, accept};
use super::span::{Shape, Span};
use super::{Failure, Outcome, Target, Vim, lines};
use crate::text::{Lines, Pos};
use range::LineRange;

/// A command's name, as typed.
#[derive(Clone, Copy)]
struct Name<'a>(&'a str);

impl Name<'_> {
    /// `form` is the shortest spelling, a dot, and what may follow of it.
    fn is(self, form: &str) -> bool {
        let (shortest, rest) = form.split_once('.').unwrap_or((form, ""));
        self.0.strip_prefix(shortest).is_some_and(|more| rest.starts_with(more))
    }
}

/// Takes the argument, up to the `|` that starts the next command.
fn until_bar<'a>(rest: &mut &'a str) -> &'a str {
    let (argument, after) = rest.split_once('|').unwrap_or((rest, ""));
    *rest = after;
    argument.trim()
}

impl Vim {
    pub(super) fn run_command_line(&mut self, line: &str, target: &mut Target) -> Outcome {
        target.buffer.set_cursor_for_undo(self.navigator.cursor);
        self.run_commands(line, false, target)
    }

    fn run_commands(&mut self, mut rest: &str, in_global: bool, target: &mut Target) -> Outcome {
        while !rest.trim_matches([' ', ':']).is_empty() {
            rest = rest.trim_start_matches([' ', ':']);
            let (from, typed) = (self.navigator.cursor, rest);
            let range = self.read_range(&mut rest, target.buffer)?;
            let length = match rest.bytes().next() {
                Some(b'&' | b'<' | b'>') => 1,
                _ => rest.bytes().take_while(u8::is_ascii_alphabetic).count(),
            };
            let name = Name(&rest[..length]);
            rest = &rest[length..];
            let force = !name.is("s.ubstitute") && accept(&mut rest, "!");
            if name.is("g.lobal") || name.is("v.global") {
                (!in_global).then_some(()).ok_or(":global cannot run inside :global")?;
                self.global(range, std::mem::take(&mut rest), force || name.is("v.global"), target)?;
            } else if name.is("norm.al") {
                self.normal(range, std::mem::take(&mut rest).trim_start(), target)?;
            } else if name.is("s.ubstitute") || name.is("&") {
                self.substitute(
                    range.or_cursor(from.line, target.buffer)?,
                    &mut rest,
                    name.is("&"),
                    in_global,
                    target,
                )?;
            } else if name.is("sor.t") {
                self.sort(range.or_all(target.buffer)?, std::mem::take(&mut rest), force, target)?;
            } else {
                let argument = until_bar(&mut rest);
                if !self.simple_command(name, range, force, argument, target)? {
                    let request = files::request(name, force, argument, typed)?;
                    let is_plain = !range.is_given() && rest.is_empty() && !in_global;
                    return is_plain
                        .then_some(Some(request))
                        .ok_or_else(|| Failure(format!("Not supported: {typed}")));
                }
            }
            if !in_global && self.navigator.cursor.line != from.line {
                self.note_jump(from, target);
            }
            self.navigator.clamp_to(target.buffer, false);
        }
        Ok(None)
    }

    fn normal(&mut self, range: LineRange, keys: &str, target: &mut Target) -> Result<(), Failure> {
        if !range.is_given() {
            return self.run_as_typed(keys, target);
        }
        range.or_all(target.buffer)?.try_for_each(|line| {
            self.navigator.place(Pos::new(line.min(target.buffer.last_line()), 0));
            self.run_as_typed(keys, target)
        })
    }

    fn global(
        &mut self,
        range: LineRange,
        mut rest: &str,
        inverted: bool,
        target: &mut Target,
    ) -> Result<(), Failure> {
        let delimiter = pattern::take(&mut rest).ok_or("A pattern is missing")?;
        let (source, commands) = pattern::split(rest, delimiter);
        let pattern = self.navigator.use_pattern(source, None)?;
        let chosen: Vec<_> = range
            .or_all(target.buffer)?
            .filter(|line| pattern.is_in_line(target.buffer, *line) != inverted)
            .collect();
        (!chosen.is_empty()).then_some(()).ok_or_else(|| pattern.not_found())?;
        let column = self.navigator.wanted_column(target.buffer);
        target.buffer.marks.plan_visits(chosen.into_iter());
        while let Some(line) = target.buffer.marks.next_visit() {
            self.navigator.place(Pos::new(line.min(target.buffer.last_line()), 0));
            self.navigator.column = Some(column);
            target.buffer.set_cursor_for_undo(self.navigator.cursor);
            self.run_commands(commands.unwrap_or_default(), true, target)?;
        }
        Ok(())
    }

    /// False if `name` is none of the commands that act on the text alone.
    fn simple_command(
        &mut self,
        name: Name,
        range: LineRange,
        force: bool,
        mut argument: &str,
        target: &mut Target,
    ) -> Result<bool, Failure> {
        let cursor = self.navigator.cursor;
        let column = self.navigator.wanted_column(target.buffer);
        let lines = range.or_cursor(cursor.line, target.buffer);
        let is_delete = name.is("d.elete");
        if name.0.is_empty() && argument.is_empty() && !force {
            self.navigator.place_on_line(
                target.buffer,
                range.last_or(cursor.line).saturating_sub(1).min(target.buffer.last_line()),
                column,
            );
        } else if is_delete || name.is("y.ank") {
            let register = argument
                .chars()
                .next()
                .filter(|name| !name.is_ascii_digit())
                .inspect(|_| _ = pattern::take(&mut argument));
            let lines = range::with_count(lines?, argument, target.buffer)?;
            let span = Span::whole_lines(target.buffer.at_column(*lines.start(), column), *lines.end());
            let operator = if is_delete { Operator::Delete } else { Operator::Yank };
            operator.apply(span, Manner { register, ..Manner::default() }, &mut self.navigator, target)?;
            self.navigator.cursor = if is_delete { self.navigator.cursor } else { cursor };
        } else if name.is("pu.t") {
            let content = self.register(argument.chars().next(), target)?;
            let text = content.text.to_string() + if content.shape == Shape::Lines { "" } else { "\n" };
            let index = lines.map(|_| range.last_or(cursor.line).saturating_sub(force.into()))?;
            lines::insert(target.buffer, index, &text);
            self.navigator
                .place(lines::first_non_blank(target.buffer, index + text.matches('\n').count() - 1));
        } else if name.is("t") || name.is("co.py") || name.is("m.ove") {
            let below = self
                .read_range(&mut argument, target.buffer)?
                .destination(target.buffer)
                .filter(|_| argument.is_empty());
            self.copy_lines(lines?, below.ok_or("Invalid address")?, name.is("m.ove"), target)?;
        } else if name.is("j.oin") {
            let (first, last) = range::with_count(lines?, argument, target.buffer)?.into_inner();
            let last = if first == last && !range.has_two_ends() {
                target.buffer.last_line().min(first + 1)
            } else {
                last
            };
            lines::join(target.buffer, first..=last, !force);
            self.navigator.place(if last > first {
                lines::first_non_blank(target.buffer, first)
            } else {
                Pos { line: first, ..cursor }
            });
        } else if name.is(">") || name.is("<") {
            let count = argument.trim_start_matches(name.0);
            let levels = (1 + argument.len() - count.len()) as isize * if name.is(">") { 1 } else { -1 };
            let lines = range::with_count(lines?, count, target.buffer)?;
            target.buffer.begin_edit(target.buffer.at_column(*lines.start(), column));
            lines::shift(target.buffer, lines.clone(), levels, *target.options);
            self.navigator.place(lines::first_non_blank(target.buffer, *lines.end()));
        } else if name.is("ma.rk") || name.is("k") {
            let name = argument
                .parse()
                .ok()
                .filter(char::is_ascii_alphabetic)
                .ok_or("A mark's name is one letter")?;
            target.buffer.marks.set(name, lines::first_non_blank(target.buffer, *lines?.end()));
        } else if (name.is("u.ndo") || name.is("red.o")) && argument.is_empty() {
            self.undo(name.is("red.o"), 1, target)?;
        } else if name.is("noh.lsearch") {
            self.navigator.search.iter_mut().for_each(|search| search.highlighted = false);
        } else if name.is("se.t") || name.is("setl.ocal") {
            argument
                .split_whitespace()
                .try_for_each(|word| set::apply(word, target.options, &mut self.navigator.dialect))?;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    /// The copy comes to start at line `index` of the text as it is.
    fn copy_lines(
        &mut self,
        lines: std::ops::RangeInclusive<usize>,
        index: usize,
        moves: bool,
        target: &mut Target,
    ) -> Result<(), Failure> {
        let (buffer, (first, last)) = (&mut *target.buffer, lines.into_inner());
        let (count, column) = (last - first + 1, self.navigator.wanted_column(buffer));
        if moves && (first + 1..=last).contains(&index) {
            return Err("Lines cannot move into themselves".into());
        }
        lines::insert(buffer, index, &Span::whole_lines(Pos::new(first, 0), last).text(buffer));
        let (old, new) =
            if index <= first { (first + count, index) } else { (first, index - count * usize::from(moves)) };
        if moves {
            lines::delete(buffer, old..=old + count - 1);
        }
        self.navigator.place_on_line(buffer, new + count - 1, column);
        Ok(())
    }
}
