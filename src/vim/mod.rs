//! Vim's grammar over text, with no screen in it.
//!
//! [`grammar`] reads keys as register, count, operator and motion. A [`Navigator`] turns motions into
//! places in any text, operators turn spans into edits, and [`Vim`] holds the mode that ties them together.

mod command;
mod completion;
mod ex;
mod grammar;
mod insert;
mod insert_keys;
mod lines;
mod macros;
mod motion;
mod navigator;
mod normal;
mod number;
mod object;
mod operator;
mod pattern;
mod prompt;
mod put;
mod reader;
mod registers;
mod search;
mod search_motion;
mod sentence;
mod span;
mod tag;
mod visual;
mod words;

pub use ex::Request;
pub use navigator::Navigator;
pub use reader::Reader;
pub use registers::Registers;
pub use span::Span;

use crate::keys::Key;
use crate::text::{self, Buffer, Lines};
use grammar::Parsed;
use span::Shape;

/// A count may add this much text. More is a slip of the fingers, and would stall the workspace.
const LARGEST_REPEAT: usize = 64 << 20;
/// For the same reason, what takes one step for each count stops after this many.
const LONGEST_WALK: usize = 100_000;

#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub auto_indent: bool,
    pub expand_tab: bool,
    pub shift_width: usize,
    pub number: bool,
    pub relative_number: bool,
    /// What starts a line comment.
    pub comment: Option<&'static str>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            auto_indent: false,
            expand_tab: true,
            shift_width: 4,
            number: true,
            relative_number: false,
            comment: None,
        }
    }
}

impl Options {
    /// Takes tabs or spaces, and how many, from the start of a text.
    pub fn follow_indent_of(&mut self, text: &dyn Lines) {
        const LINES_SAMPLED: usize = 500;
        let (mut tabbed, mut spaced, mut previous) = (0, 0, 0);
        let mut steps = [0; text::TAB_STOP + 1];
        for line in (0..text.line_count().min(LINES_SAMPLED))
            .map(|index| text.line(index))
            .filter(|line| !line.trim().is_empty())
        {
            let indent = words::indent_len(&line);
            if line.starts_with('\t') {
                tabbed += 1;
            } else if indent > 1 {
                // A step of one is the star of a block comment, not an indent.
                spaced += 1;
                steps.get_mut(indent.saturating_sub(previous)).into_iter().for_each(|count| *count += 1);
            }
            previous = indent;
        }
        if tabbed > spaced {
            (self.expand_tab, self.shift_width) = (false, text::TAB_STOP);
        } else if let Some(step) =
            (2..steps.len()).filter(|step| steps[*step] > 0).max_by_key(|step| steps[*step])
        {
            self.shift_width = step;
        }
    }
}

/// What a key acts on.
pub struct Target<'a> {
    pub buffer: &'a mut Buffer,
    pub registers: &'a mut Registers,
    pub options: &'a mut Options,
}

/// Why a command did nothing. Vim only beeps at most of these, so the reason may be empty.
#[derive(Debug, Default, PartialEq)]
pub struct Failure(pub String);

impl From<&str> for Failure {
    fn from(reason: &str) -> Self {
        Self(reason.to_owned())
    }
}

/// What the editor around the grammar should do, if anything.
pub type Outcome = Result<Option<Request>, Failure>;

#[derive(Default)]
pub struct Vim {
    pub navigator: Navigator,
    pending: Vec<Key>,
    insertion: Option<insert::Insertion>,
    interlude: Option<insert_keys::Interlude>,
    last_change: Option<normal::Change>,
    last_selection: Option<visual::Extent>,
    macros: macros::Macros,
    history: prompt::History,
    substitutions: ex::Substitutions,
}

impl Vim {
    pub fn key(&mut self, key: Key, target: &mut Target) -> Outcome {
        // All that one typed command does, a macro too, is one step for undo.
        if !self.is_inserting() && self.question().is_none() {
            target.buffer.start_step(None);
        }
        self.typed_key(key, target)
    }

    fn one_key(&mut self, key: Key, target: &mut Target) -> Outcome {
        self.navigator.clamp_to(target.buffer, self.is_inserting());
        if self.is_inserting() {
            return self.insert_key(key, target).map(|()| None);
        } else if self.question().is_some() {
            return self.answer(key, target.buffer).map(|()| None);
        } else if self.prompt_key(key, target) {
            return Ok(None);
        }
        let context = self.context();
        let outcome = match grammar::push(&mut self.pending, key, context) {
            Ok(command) => self.run(command, target),
            Err(Parsed::Invalid) if key != Key::ESC => Err(Failure::default()),
            Err(Parsed::Invalid) => Ok(None),
            Err(_) => return Ok(None),
        };
        self.navigator.clamp_to(target.buffer, self.is_inserting() || self.interlude.is_some());
        self.end_interlude(target);
        outcome
    }

    fn context(&self) -> grammar::Context {
        grammar::Context {
            selecting: self.navigator.is_selecting(),
            recording: self.macros.recording.is_some(),
        }
    }

    /// Pasted text is text in every mode, never commands.
    pub fn paste(&mut self, text: &str, target: &mut Target) {
        self.navigator.clamp_to(target.buffer, self.is_inserting());
        if self.prompt().is_some() {
            return self.type_at_prompt(text);
        }
        if self.is_inserting() {
            return self.insert(insert::Typed::Text(text.to_owned()), target);
        }
        self.pending.clear();
        target.buffer.start_step(Some(self.navigator.cursor));
        let cursor = self.navigator.cursor;
        let span = self
            .navigator
            .take_selection(target.buffer)
            .filter(|span| span.shape != Shape::Block)
            .map(|span| span.within_lines(target.buffer));
        let (start, end) = span.unwrap_or((cursor, cursor));
        let end = target.buffer.replace(start, end, text);
        self.navigator.place(target.buffer.clamp(text::Pos::new(end.line, end.byte.saturating_sub(1))));
    }

    pub fn is_inserting(&self) -> bool {
        self.insertion.is_some()
    }

    pub fn mode_name(&self) -> &'static str {
        match self.navigator.shape() {
            _ if let Some(insertion) = &self.insertion => {
                if insertion.overwritten.is_some() {
                    "REPLACE"
                } else {
                    "INSERT"
                }
            }
            Some(Shape::Lines) => "V-LINE",
            Some(Shape::Block) => "V-BLOCK",
            Some(Shape::Characters) => "VISUAL",
            None if self.interlude.is_some() => "(insert)",
            None => "NORMAL",
        }
    }

    /// The command line or search that is being typed, with its leading `:`, `/` or `?`.
    pub fn prompt(&self) -> Option<String> {
        grammar::prompt(&self.pending, self.context())
    }

    /// The register that is being recorded into, and the keys of an unfinished command.
    pub fn pending_keys(&self) -> String {
        let recording = self.macros.recording.iter().map(|(name, _)| format!("recording @{name} "));
        recording.chain(self.pending.iter().map(Key::to_string)).collect()
    }

    /// Returns to Normal mode, as before a switch to another buffer.
    pub fn reset(&mut self) {
        self.pending.clear();
        (self.insertion, self.interlude, self.last_selection) = (None, None, None);
        self.stop_asking();
        self.navigator.select(None);
    }
}

#[cfg(test)]
mod tests;
