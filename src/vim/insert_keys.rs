//! What each key means in Insert mode.

use super::command::InsertAt;
use super::completion::Completion;
use super::insert::Typed;
use super::motion::Motion;
use super::{Failure, Target, Vim, macros};
use crate::keys::{Code, Key};
use crate::text::{self, Lines};

/// One Normal mode command in the middle of an insertion, after Ctrl+O.
#[derive(Clone, Copy)]
pub struct Interlude {
    then: InsertAt,
    /// The line, if the cursor was past its end.
    at_end_of: Option<usize>,
}

impl Vim {
    pub(super) fn insert_key(&mut self, key: Key, target: &mut Target) -> Result<(), Failure> {
        let (Some(insertion), cursor) = (&mut self.insertion, self.navigator.cursor) else { return Ok(()) };
        let completion = insertion.completion.take();
        if let Some(first) = self.pending.pop() {
            return self.second_key(first, key, target);
        }
        let typed = match (key.code, key.control()) {
            _ if let Some(c) = key.text() => Typed::Text(c.into()),
            (Code::Enter, _) | (_, Some('j' | 'm')) => Typed::LineBreak,
            (Code::Tab, _) | (_, Some('i')) => Typed::Tab,
            (Code::Backspace, _) | (_, Some('h')) => Typed::EraseCharacter,
            (Code::Delete, _) => Typed::EraseForward,
            (_, Some('w')) => Typed::EraseWord,
            (_, Some('u')) => Typed::EraseLine,
            (_, Some(c @ ('t' | 'd'))) => Typed::Shift { right: c == 't' },
            (_, Some('a')) => Typed::Text(self.register(Some('.'), target)?.text.to_string()),
            (_, Some(c @ ('e' | 'y'))) => {
                let index = if c == 'e' { Some(cursor.line + 1) } else { cursor.line.checked_sub(1) };
                let line = target.buffer.line(
                    index.filter(|line| *line < target.buffer.line_count()).ok_or_else(Failure::default)?,
                );
                let byte = text::byte_at_column(&line, target.buffer.column_at(cursor));
                Typed::Text(line[byte..text::next_boundary(&line, byte)].to_owned())
            }
            (_, Some(c @ ('n' | 'p'))) => {
                let mut completion = completion.unwrap_or_else(|| Completion::new(target.buffer, cursor));
                let (old, new) = completion.step(c == 'n');
                text::glyphs(old).for_each(|_| self.insert(Typed::EraseCharacter, target));
                let typed = Typed::Text(new.to_owned());
                self.insertion
                    .iter_mut()
                    .zip([completion])
                    .for_each(|(insertion, kept)| insertion.completion = Some(kept));
                typed
            }
            _ => {
                self.control_key(key, target);
                return Ok(());
            }
        };
        self.insert(typed, target);
        Ok(())
    }

    /// A key that types nothing.
    fn control_key(&mut self, key: Key, target: &mut Target) {
        let motion = match (key.code, key.control()) {
            (Code::Esc, _) | (_, Some('c' | '[')) => return self.finish_insertion(target),
            (_, Some('r' | 'v' | 'q' | 'g')) => return self.pending.push(key),
            (_, Some('o')) => return self.begin_interlude(target),
            (Code::Left, _) => Motion::Left,
            (Code::Right, _) => Motion::Right,
            (Code::Up, _) => Motion::Up,
            (Code::Down, _) => Motion::Down,
            (Code::Home, _) => Motion::LineStart,
            (Code::End, _) => Motion::LineEnd,
            (Code::PageUp | Code::PageDown, _) => {
                Motion::Page { down: key.code == Code::PageDown, half: false }
            }
            _ => return,
        };
        let cursor = self.navigator.cursor;
        if motion == Motion::Right {
            self.navigator.place(target.buffer.right_of(cursor));
        } else if self.navigator.go(target.buffer, &motion, None).is_err() {
            return;
        }
        self.cursor_was_moved(target);
    }

    fn second_key(&mut self, first: Key, key: Key, target: &mut Target) -> Result<(), Failure> {
        let text = match (first.control(), key.text()) {
            (Some('r'), Some(name)) => self.register(Some(name), target)?.text.to_string(),
            (Some('v' | 'q'), _) => macros::character_of(key).into_iter().collect(),
            (Some('g'), Some('u')) => {
                target.buffer.start_step(Some(self.navigator.cursor));
                return Ok(());
            }
            _ => return Ok(()),
        };
        self.insert(Typed::Text(text), target);
        Ok(())
    }

    fn begin_interlude(&mut self, target: &mut Target) {
        let (cursor, is_over) = (
            self.navigator.cursor,
            self.insertion.as_ref().is_some_and(|insertion| insertion.overwritten.is_some()),
        );
        let column = target.buffer.column_at(cursor);
        let at_end_of = (cursor == target.buffer.line_end(cursor.line)).then_some(cursor.line);
        self.finish_insertion(target);
        self.navigator.place_on_line(target.buffer, cursor.line, column);
        self.interlude =
            Some(Interlude { then: if is_over { InsertAt::Over } else { InsertAt::Cursor }, at_end_of });
    }

    /// Returns to Insert mode, once the command after Ctrl+O is done.
    pub(super) fn end_interlude(&mut self, target: &mut Target) {
        let is_done = !self.navigator.is_selecting();
        let Some(Interlude { then, at_end_of }) = self.interlude.take_if(|_| is_done) else { return };
        if self.is_inserting() {
            return;
        }
        let (cursor, end) = (self.navigator.cursor, target.buffer.line_end(self.navigator.cursor.line));
        let line = target.buffer.line(cursor.line);
        let wants_more = self.navigator.wanted_column(target.buffer) >= super::span::width(&line);
        if text::next_boundary(&line, cursor.byte) == end.byte
            && (at_end_of == Some(cursor.line) || wants_more)
        {
            self.navigator.place(end);
        }
        self.begin_insertion(then, 1, target);
        self.insertion.iter_mut().for_each(|insertion| insertion.is_resumed = true);
    }
}
