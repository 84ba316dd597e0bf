//! Insert mode.

use super::command::{Action, Command, InsertAt};
use super::completion::Completion;
use super::normal::Change;
use super::words::{indent_len, start_of_last_word};
use super::{Target, Vim, lines, put};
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
    Shift { right: bool },
}

/// What is typed on a block's first line goes onto the others too.
pub struct BlockInsertion {
    pub last_line: usize,
    pub column: usize,
    /// Short lines are padded, not skipped.
    pub pads: bool,
    pub then_at: Option<Pos>,
}

#[derive(Default)]
pub struct Insertion {
    pub block: Option<BlockInsertion>,
    pub completion: Option<Completion>,
    /// It follows a move, and becomes what `.` repeats only if something is typed.
    pub is_resumed: bool,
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
            InsertAt::LineStart => Pos::new(line, 0),
            InsertAt::LastPlace => buffer.mark('^').unwrap_or(Pos::new(line, byte)),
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
        buffer.set_cursor_for_undo(start);
        self.navigator.place(start);
        self.insertion = Some(Insertion {
            times,
            opens_lines,
            start,
            indent_unused: opens_lines,
            overwritten: (at == InsertAt::Over).then(Vec::new),
            ..Insertion::default()
        });
    }

    /// Moving starts a new insertion, for undo and for `.`. Selecting ends it.
    pub fn cursor_was_moved(&mut self, target: &mut Target) {
        self.pending.clear();
        self.insertion.take_if(|_| self.navigator.is_selecting());
        self.navigator.clamp_to(target.buffer, self.is_inserting());
        if let Some(old) = self.insertion.take() {
            target.buffer.start_step(None);
            self.begin_insertion(
                if old.overwritten.is_some() { InsertAt::Over } else { InsertAt::Cursor },
                1,
                target,
            );
            self.insertion.iter_mut().for_each(|insertion| insertion.is_resumed = true);
        }
    }

    pub(super) fn insert(&mut self, typed: Typed, target: &mut Target) {
        let Some(insertion) = &mut self.insertion else { return };
        let (buffer, options, cursor) = (&mut *target.buffer, *target.options, self.navigator.cursor);
        let line = buffer.line(cursor.line);
        let here = |byte| Pos::new(cursor.line, byte);
        // Erasing a word or a line pauses once where the typing began.
        let back_to = |byte| match insertion.start {
            start if here(byte) < start && start < cursor => start,
            _ => here(byte),
        };
        let (start, end, text) = match &typed {
            Typed::Shift { right } => {
                // `0` and then Ctrl+D takes all the indent away.
                let clears =
                    !right && matches!(insertion.typed.last(), Some(Typed::Text(last)) if last == "0");
                let (steps, from_end) = (lines::indent_width(&line), line.len() - cursor.byte);
                let steps = if *right {
                    steps / options.shift_width + 1
                } else {
                    steps.div_ceil(options.shift_width).saturating_sub(1)
                };
                buffer.replace(here(cursor.byte.saturating_sub(clears.into())), cursor, "");
                lines::set_indent(
                    buffer,
                    cursor.line,
                    if clears { 0 } else { steps * options.shift_width },
                    options,
                );
                insertion.typed.push(typed);
                return self.navigator.place(here(buffer.line(cursor.line).len().saturating_sub(from_end)));
            }
            Typed::Text(text) if let Some(overwritten) = &mut insertion.overwritten => {
                let mut end = cursor.byte;
                for _ in text::glyphs(text) {
                    let start = end;
                    end = text::next_boundary(&line, start);
                    overwritten.push(line[start..end].to_owned());
                }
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
            Typed::EraseLine => (
                back_to(
                    Some(indent_len(&line))
                        .filter(|indent| options.auto_indent && *indent < cursor.byte)
                        .unwrap_or(0),
                ),
                cursor,
                String::new(),
            ),
        };
        self.navigator.place(buffer.replace(start, end, &text));
        insertion.indent_unused = matches!(typed, Typed::LineBreak) && options.auto_indent;
        insertion.start = insertion.start.min(start);
        insertion.typed.push(typed);
    }

    pub(super) fn finish_insertion(&mut self, target: &mut Target) {
        let Some(Insertion { typed, times, opens_lines, overwritten, .. }) = &self.insertion else { return };
        let (typed, line_break) = (typed.clone(), opens_lines.then_some(Typed::LineBreak));
        let only_adds = overwritten.is_none()
            && typed.iter().all(|typed| matches!(typed, Typed::Text(_) | Typed::LineBreak));
        let (more, before) = (times - 1, self.navigator.cursor);
        let by_key = more.min(if only_adds { 1 } else { super::LONGEST_WALK / typed.len().max(1) });
        for _ in 0..by_key {
            line_break.iter().chain(&typed).for_each(|typed| self.insert(typed.clone(), target));
        }
        let (buffer, mut cursor) = (&mut *target.buffer, self.navigator.cursor);
        if only_adds && more > 1 {
            // Every further round adds what this one did, so they go in as one edit.
            let round = buffer.slice(buffer.clamp(before).min(cursor), cursor);
            cursor = buffer.replace(
                cursor,
                cursor,
                &round.repeat((more - 1).min(super::LARGEST_REPEAT / round.len().max(1))),
            );
        }
        let Some(Insertion { indent_unused, block, start, is_resumed, .. }) = self.insertion.take() else {
            return;
        };
        if indent_unused && cursor == buffer.line_end(cursor.line) {
            cursor = buffer.replace(Pos::new(cursor.line, 0), cursor, "");
        }
        buffer.marks.set('^', cursor);
        self.navigator.place(buffer.left_of(cursor));
        let text = buffer.slice(buffer.clamp(start).min(cursor), cursor);
        if let Some(block) = block.filter(|_| cursor.line == start.line && !text.is_empty()) {
            put::insert_in_lines(
                buffer,
                start.line + 1..=block.last_line.min(buffer.last_line()),
                block.column,
                &text,
                block.pads,
            );
            self.navigator.place(block.then_at.unwrap_or(self.navigator.cursor));
        }
        if !typed.is_empty() {
            target.registers.remember('.', &text);
        }
        if is_resumed && !typed.is_empty() {
            let command = Command { register: None, count: None, action: Action::Insert(InsertAt::Cursor) };
            self.last_change = Some(Change { command, extent: None, typed });
        } else if let Some(change) = self.last_change.as_mut().filter(|_| !is_resumed) {
            change.typed = typed;
        }
    }
}
