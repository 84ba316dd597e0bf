//! A rope whose every change is a value, so that typing, a reload and a merge share undo and anchors.

use std::borrow::Cow;
use std::cell::Cell;
use std::ops::Range;
use std::rc::{Rc, Weak};

use ropey::Rope;

use super::diff::changes;
use super::undo::{Edit, Step, Undone};
use super::{Lines, Marks, Pos};

/// Names one state of a buffer. Undo returns to the earlier state's version.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Version(u64);

/// A position that moves with the text around it.
#[derive(Clone)]
pub struct Anchor(Rc<Cell<Pos>>);

impl Anchor {
    pub fn get(&self) -> Pos {
        self.0.get()
    }

    pub fn set(&self, pos: Pos) {
        self.0.set(pos);
    }
}

/// The extent of one change, for whoever keeps an index over the text.
#[derive(Clone, Copy, Debug)]
pub struct Splice {
    pub start: Pos,
    pub old_end: Pos,
    pub new_end: Pos,
    pub start_offset: usize,
    pub old_len: usize,
    pub new_len: usize,
}

impl Splice {
    pub(super) fn shift(&self, pos: Pos) -> Pos {
        if pos < self.old_end {
            // Staying put suits a rewritten line better than jumping to its start.
            pos.min(self.new_end)
        } else if pos.line == self.old_end.line {
            Pos::new(self.new_end.line, self.new_end.byte + pos.byte - self.old_end.byte)
        } else {
            Pos::new(pos.line + self.new_end.line - self.old_end.line, pos.byte)
        }
    }
}

/// Lines are separated by `\n`, and the last has none: [`super::Format`] remembers what the file had.
#[derive(Default)]
pub struct Buffer {
    pub marks: Marks,
    rope: Rope,
    done: Vec<Step>,
    undone: Vec<Step>,
    step_is_open: bool,
    cursor_before_step: Option<Pos>,
    versions_issued: u64,
    anchors: Vec<Weak<Cell<Pos>>>,
    splices: Vec<Splice>,
}

impl Lines for Buffer {
    fn stretch_without(&self, pattern: &regex::bytes::Regex, index: usize, _: bool) -> (Range<usize>, bool) {
        const STRETCH: usize = 256;
        let first = index - index % STRETCH;
        let lines = first..self.line_count().min(first + STRETCH);
        let text = self.rope.byte_slice(self.rope.line_to_byte(first)..self.rope.line_to_byte(lines.end));
        (lines, !pattern.is_match(Cow::from(text).as_bytes()))
    }

    fn mark(&self, name: char) -> Option<Pos> {
        self.marks.get(name).map(|pos| self.clamp(pos))
    }

    fn line_count(&self) -> usize {
        self.rope.len_lines()
    }

    fn line(&self, index: usize) -> Cow<'_, str> {
        let line = self.rope.line(index);
        let ending = usize::from(index + 1 < self.rope.len_lines());
        line.byte_slice(..line.len_bytes() - ending).into()
    }
}

impl Buffer {
    pub fn new(rope: Rope) -> Self {
        Self { rope, ..Self::default() }
    }

    pub fn rope(&self) -> &Rope {
        &self.rope
    }

    pub fn version(&self) -> Version {
        self.done.last().map_or(Version::default(), |step| step.version)
    }

    pub fn anchor(&mut self, pos: Pos) -> Anchor {
        let anchor = Rc::new(Cell::new(pos));
        self.anchors.retain(|anchor| anchor.strong_count() > 0);
        self.anchors.push(Rc::downgrade(&anchor));
        Anchor(anchor)
    }

    /// The changes since the last call.
    pub fn take_splices(&mut self) -> Vec<Splice> {
        std::mem::take(&mut self.splices)
    }

    /// Makes the next edit start a new undo step, whose undoing returns to `cursor`.
    pub fn start_step(&mut self, cursor: Option<Pos>) {
        self.step_is_open = false;
        self.cursor_before_step = cursor;
    }

    /// Undo returns to `cursor`, if a step begins with the next edit.
    pub fn set_cursor_for_undo(&mut self, cursor: Pos) {
        self.cursor_before_step = Some(cursor);
    }

    /// Opens a step if none is open. As in Vim, it counts for undo even if nothing is changed in it.
    pub fn begin_edit(&mut self, cursor: Pos) {
        self.set_cursor_for_undo(cursor);
        self.open_step();
    }

    fn open_step(&mut self) {
        if !std::mem::replace(&mut self.step_is_open, true) {
            let marks = self
                .marks
                .named
                .range('A'..='z')
                .map(|(name, pos)| (*name, *pos))
                .filter(|(name, _)| name.is_alphabetic())
                .collect();
            let (cursor, version) = (self.cursor_before_step.take(), self.version());
            self.done.push(Step { edits: Vec::new(), cursor, version, marks });
        }
    }

    /// Returns the end of the inserted text.
    pub fn replace(&mut self, start: Pos, end: Pos, text: &str) -> Pos {
        if start == end && text.is_empty() {
            return start;
        }
        self.open_step();
        let edit = Edit { at: start, removed: self.splice(start, end, text), inserted: text.to_owned() };
        let (place, new_end) = (edit.place(), start.after(text));
        self.versions_issued += 1;
        if let Some(step) = self.done.last_mut() {
            self.marks.note_change(place, step.edits.is_empty());
            if step.edits.is_empty() {
                self.marks.set('[', place);
            }
            step.edits.push(edit);
            step.version = Version(self.versions_issued);
        }
        self.marks.set(']', new_end);
        self.undone.clear();
        new_end
    }

    /// For `U`: the line that was changed last, as it was before the latest changes that were all in it.
    /// It goes no further back than to the line's present text, so a second `U` undoes the first.
    pub fn line_before_changes(&self) -> Option<(Pos, String)> {
        let last = self.done.iter().rev().find_map(|step| step.edits.last())?.at.line;
        let stays_in_line = |edit: &Edit| {
            edit.at.line == last && !edit.removed.contains('\n') && !edit.inserted.contains('\n')
        };
        let (mut cursor, mut line) = (None, self.line(last.min(self.last_line())).into_owned());
        let now = line.clone();
        for step in self.done.iter().rev().take_while(|step| step.edits.iter().all(stays_in_line)) {
            let mut older = line.clone();
            step.edits.iter().rev().for_each(|edit| {
                older.replace_range(edit.at.byte..edit.at.byte + edit.inserted.len(), &edit.removed)
            });
            if older == now && line != now {
                break;
            }
            (cursor, line) = (Some(Pos::new(last, step.cursor.map_or(0, |cursor| cursor.byte))), older);
        }
        Some((cursor?, line))
    }

    /// Turns the text into `new` as one undo step that touches only the lines that differ.
    pub fn become_text(&mut self, new: &str) {
        // With a line feed on both, the last line compares like any other.
        let (old, new) = (format!("{}\n", self.rope), format!("{new}\n"));
        self.start_step(None);
        for (Range { mut start, mut end }, text) in changes(&old, &new).into_iter().rev() {
            let mut text = text.to_owned();
            let length = self.rope.len_bytes();
            if end > length {
                // The change reaches the added line feed, which the rope does not hold.
                end = length;
                if start > length {
                    text.insert(0, '\n');
                    start = length;
                }
                if text.pop().is_none() {
                    start = start.saturating_sub(1);
                }
            }
            self.replace(self.pos_at(start), self.pos_at(end), &text);
        }
        self.start_step(None);
    }

    /// Returns where the cursor belongs, or nothing at the oldest change.
    pub fn undo(&mut self) -> Option<Undone> {
        let step = self.done.pop()?;
        for edit in step.edits.iter().rev() {
            self.splice(edit.at, edit.at.after(&edit.inserted), &edit.removed);
        }
        self.marks.named.extend(step.marks.iter().copied());
        let cursor = step.cursor(self, |edit| &edit.removed);
        self.undone.push(step);
        self.step_is_open = false;
        Some(cursor)
    }

    pub fn redo(&mut self) -> Option<Undone> {
        let step = self.undone.pop()?;
        for edit in &step.edits {
            self.splice(edit.at, edit.at.after(&edit.removed), &edit.inserted);
        }
        let cursor = step.cursor(self, |edit| &edit.inserted);
        self.done.push(step);
        self.step_is_open = false;
        Some(cursor)
    }

    pub fn offset(&self, pos: Pos) -> usize {
        self.rope.line_to_byte(pos.line) + pos.byte
    }

    pub fn pos_at(&self, offset: usize) -> Pos {
        let line = self.rope.byte_to_line(offset);
        Pos::new(line, offset - self.rope.line_to_byte(line))
    }

    /// Returns the removed text.
    fn splice(&mut self, start: Pos, old_end: Pos, text: &str) -> String {
        let start_offset = self.offset(start);
        let chars = self.rope.byte_to_char(start_offset)..self.rope.byte_to_char(self.offset(old_end));
        let removed = self.rope.slice(chars.clone()).to_string();
        let took_last_line = start.line < old_end.line
            && self.rope.get_char(chars.end).is_none_or(|c| c == '\n')
            && (old_end.byte > 0);
        self.rope.remove(chars.clone());
        self.rope.insert(chars.start, text);
        let (old_len, new_len) = (removed.len(), text.len());
        let splice = Splice { start, old_end, new_end: start.after(text), start_offset, old_len, new_len };
        for anchor in self.anchors.iter().filter_map(Weak::upgrade) {
            anchor.set(splice.shift(anchor.get()));
        }
        self.marks.follow(&splice, took_last_line);
        self.splices.push(splice);
        removed
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded_cases(500))]

        #[test]
        fn becoming_any_text_is_one_undoable_step(old in "[ab\n\ré]{0,12}", new in "[ab\n\ré]{0,12}") {
            let mut buffer = Buffer::new(old.as_str().into());
            buffer.become_text(&new);
            prop_assert_eq!(buffer.rope().to_string(), new);
            buffer.undo();
            prop_assert_eq!(buffer.rope().to_string(), old);
        }
    }

    #[test]
    fn anchors_follow_their_line_through_a_reload() {
        let mut buffer = Buffer::new("one\ntwo\nthree".into());
        let anchor = buffer.anchor(Pos::new(2, 3));
        buffer.become_text("zero\none\n2\nthree");
        assert_eq!(anchor.get(), Pos::new(3, 3));
    }
}
