//! Insert mode.

use super::grammar::InsertAt;
use super::motion::Motion;
use super::words::{indent_len, start_of_last_word};
use super::{Target, Vim};
use crate::keys::{Code, Key};
use crate::text::{self, Lines, Pos, TAB_STOP};

/// One thing done in Insert mode, kept for counts and for `.`.
#[derive(Clone)]
pub enum Typed {
    Text(String),
    LineBreak,
    Tab,
    EraseCharacter,
    EraseWord,
    EraseLine,
    EraseForward,
}

pub struct Insertion {
    typed: Vec<Typed>,
    times: usize,
    /// Each repetition starts on a line of its own.
    opens_lines: bool,
    start: Pos,
    /// The line holds only what auto-indent put there, which goes if nothing follows.
    indent_unused: bool,
    /// In Replace mode, what each typed character covered, for Backspace to bring back.
    pub overwritten: Option<Vec<String>>,
}

impl Vim {
    pub(super) fn begin_insertion(&mut self, at: InsertAt, times: usize, target: &mut Target) {
        let (buffer, Pos { line, byte }) = (&mut *target.buffer, self.navigator.cursor);
        let text = buffer.line(line).into_owned();
        let indent = if target.options.auto_indent { &text[..indent_len(&text)] } else { "" };
        let start = match at {
            InsertAt::Cursor | InsertAt::Over => Pos::new(line, byte),
            InsertAt::AfterCursor => Pos::new(line, text::next_boundary(&text, byte)),
            InsertAt::Indent => Pos::new(line, indent_len(&text)),
            InsertAt::LineEnd => buffer.line_end(line),
            InsertAt::LineBelow => {
                buffer.replace(buffer.line_end(line), buffer.line_end(line), &format!("\n{indent}"))
            }
            InsertAt::LineAbove => {
                buffer.replace(Pos::new(line, 0), Pos::new(line, 0), &format!("{indent}\n"));
                Pos::new(line, indent.len())
            }
        };
        let opens_lines = matches!(at, InsertAt::LineBelow | InsertAt::LineAbove);
        if matches!(at, InsertAt::AfterCursor | InsertAt::Indent | InsertAt::LineEnd) {
            buffer.start_step(Some(start));
        }
        self.navigator.place(start);
        self.insertion = Some(Insertion {
            typed: Vec::new(),
            times,
            opens_lines,
            start,
            indent_unused: opens_lines,
            overwritten: (at == InsertAt::Over).then(Vec::new),
        });
    }

    pub(super) fn insert_key(&mut self, key: Key, target: &mut Target) {
        let typed = match (key.code, key.control()) {
            _ if let Some(c) = key.text() => Typed::Text(c.into()),
            (Code::Esc, _) | (_, Some('c' | '[')) => return self.finish_insertion(target),
            (Code::Enter, _) | (_, Some('j' | 'm')) => Typed::LineBreak,
            (Code::Tab, _) => Typed::Tab,
            (Code::Backspace, _) | (_, Some('h')) => Typed::EraseCharacter,
            (Code::Delete, _) => Typed::EraseForward,
            (_, Some('w')) => Typed::EraseWord,
            (_, Some('u')) => Typed::EraseLine,
            (code, _) => return self.move_while_inserting(code, target),
        };
        self.insert(typed, target);
    }

    pub(super) fn insert_text(&mut self, text: &str, target: &mut Target) {
        self.insert(Typed::Text(text.to_owned()), target);
    }

    fn move_while_inserting(&mut self, code: Code, target: &mut Target) {
        let motion = match code {
            Code::Left => Motion::Left,
            Code::Right => Motion::Right,
            Code::Up => Motion::Up,
            Code::Down => Motion::Down,
            Code::Home => Motion::LineStart,
            Code::End => Motion::LineEnd,
            Code::PageUp | Code::PageDown => Motion::Page { down: code == Code::PageDown, half: false },
            _ => return,
        };
        if self.navigator.go(target.buffer, &motion, None).is_ok() {
            self.cursor_was_moved(target);
        }
    }

    /// Moving starts a new insertion, for undo and for `.`. Selecting ends it.
    pub fn cursor_was_moved(&mut self, target: &mut Target) {
        self.pending.clear();
        self.insertion.take_if(|_| self.navigator.is_selecting());
        self.navigator.clamp_to(target.buffer, self.is_inserting());
        if self.is_inserting() {
            let start = self.navigator.cursor;
            target.buffer.start_step(Some(start));
            let overwritten =
                self.insertion.take().and_then(|insertion| insertion.overwritten).map(|_| Vec::new());
            self.insertion = Some(Insertion {
                typed: Vec::new(),
                times: 1,
                opens_lines: false,
                start,
                indent_unused: false,
                overwritten,
            });
        }
    }

    pub(super) fn insert(&mut self, typed: Typed, target: &mut Target) {
        let Some(insertion) = &mut self.insertion else { return };
        let (buffer, options, cursor) = (&mut *target.buffer, target.options, self.navigator.cursor);
        let line = buffer.line(cursor.line);
        let here = |byte| Pos::new(cursor.line, byte);
        // Erasing a word or a line pauses once where the typing began.
        let back_to = |byte| match insertion.start {
            start if here(byte) < start && start < cursor => start,
            _ => here(byte),
        };
        let (start, end, text) = match &typed {
            Typed::Text(text) if let Some(overwritten) = &mut insertion.overwritten => {
                let end = text::next_boundary(&line, cursor.byte);
                overwritten.push(line[cursor.byte..end].to_owned());
                (cursor, here(end), text.clone())
            }
            Typed::EraseCharacter
                if let Some(overwritten) = insertion.overwritten.as_mut().filter(|_| cursor.byte > 0) =>
            {
                let start = here(text::previous_boundary(&line, cursor.byte));
                overwritten.pop().map(|old| buffer.replace(start, cursor, &old));
                insertion.typed.push(typed);
                return self.navigator.place(start);
            }
            Typed::Text(text) => (cursor, cursor, text.clone()),
            Typed::Tab if options.expand_tab => {
                // With auto-indent on, Tab in the indent goes one level, like Vim's `smarttab`.
                let stop = if options.auto_indent && cursor.byte <= indent_len(&line) {
                    options.shift_width
                } else {
                    TAB_STOP
                };
                (cursor, cursor, " ".repeat(stop - text::column_of(&line, cursor.byte) % stop))
            }
            Typed::Tab => (cursor, cursor, "\t".into()),
            Typed::LineBreak if options.auto_indent => {
                let indent = &line[..indent_len(&line).min(cursor.byte)];
                let start = if insertion.indent_unused { here(0) } else { cursor };
                (start, here(cursor.byte + indent_len(&line[cursor.byte..])), format!("\n{indent}"))
            }
            Typed::LineBreak => (cursor, cursor, "\n".into()),
            Typed::EraseForward if cursor.byte == line.len() && cursor.line < buffer.last_line() => {
                (cursor, Pos::new(cursor.line + 1, 0), String::new())
            }
            Typed::EraseForward => (cursor, here(text::next_boundary(&line, cursor.byte)), String::new()),
            _ if cursor.byte == 0 => (
                cursor.line.checked_sub(1).map_or(cursor, |above| buffer.line_end(above)),
                cursor,
                String::new(),
            ),
            Typed::EraseCharacter => {
                (here(text::previous_boundary(&line, cursor.byte)), cursor, String::new())
            }
            Typed::EraseWord => (back_to(start_of_last_word(&line[..cursor.byte])), cursor, String::new()),
            Typed::EraseLine => (back_to(0), cursor, String::new()),
        };
        self.navigator.place(buffer.replace(start, end, &text));
        insertion.indent_unused = matches!(typed, Typed::LineBreak) && options.auto_indent;
        insertion.start = insertion.start.min(start);
        insertion.typed.push(typed);
    }

    pub(super) fn finish_insertion(&mut self, target: &mut Target) {
        let Some(Insertion { typed, times, opens_lines, .. }) = &self.insertion else { return };
        let (typed, line_break) = (typed.clone(), opens_lines.then_some(Typed::LineBreak));
        if let Some(more) = times.checked_sub(2) {
            let before = self.navigator.cursor;
            line_break.iter().chain(&typed).for_each(|typed| self.insert(typed.clone(), target));
            // Every further round adds what this one did, so they go in as one edit.
            let round = target
                .buffer
                .slice(target.buffer.clamp(before).min(self.navigator.cursor), self.navigator.cursor);
            let (cursor, rounds) =
                (self.navigator.cursor, more.min(super::LARGEST_REPEAT / round.len().max(1)));
            self.navigator.place(target.buffer.replace(cursor, cursor, &round.repeat(rounds)));
        }
        let (buffer, mut cursor) = (&mut *target.buffer, self.navigator.cursor);
        if self.insertion.take().is_some_and(|insertion| insertion.indent_unused)
            && cursor == buffer.line_end(cursor.line)
        {
            cursor = buffer.replace(Pos::new(cursor.line, 0), cursor, "");
        }
        self.navigator
            .place(Pos::new(cursor.line, text::previous_boundary(&buffer.line(cursor.line), cursor.byte)));
        if let Some(change) = &mut self.last_change {
            change.typed = typed;
        }
    }
}
