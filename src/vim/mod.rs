//! Vim's grammar over text, with no screen in it.
//!
//! [`grammar`] reads keys as register, count, operator and motion. A [`Navigator`] turns motions into
//! places in any text, operators turn spans into edits, and [`Vim`] holds the mode that ties them together.

mod ex;
mod grammar;
mod insert;
mod motion;
mod navigator;
mod normal;
mod object;
mod operator;
mod reader;
mod registers;
mod search;
mod words;

pub use ex::Request;
pub use navigator::{Navigator, Span};
pub use reader::Reader;
pub use registers::Registers;

use crate::keys::Key;
use crate::text::{self, Buffer, Lines};
use grammar::Parsed;

/// A count may add this much text. More is a slip of the fingers, and would stall the workspace.
const LARGEST_REPEAT: usize = 64 << 20;

#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub auto_indent: bool,
    pub expand_tab: bool,
    pub shift_width: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self { auto_indent: false, expand_tab: true, shift_width: 4 }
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
    pub options: Options,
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
    last_change: Option<normal::Change>,
}

impl Vim {
    pub fn key(&mut self, key: Key, target: &mut Target) -> Outcome {
        self.navigator.clamp_to(target.buffer, self.is_inserting());
        if self.is_inserting() {
            self.insert_key(key, target);
            return Ok(None);
        }
        let outcome = match grammar::push(&mut self.pending, key, self.navigator.is_selecting()) {
            Some(command) => {
                target.buffer.start_step(None);
                self.run(command, target)
            }
            None => Ok(None),
        };
        self.navigator.clamp_to(target.buffer, self.is_inserting());
        outcome
    }

    /// Pasted text is text in every mode, never commands.
    pub fn paste(&mut self, text: &str, target: &mut Target) {
        self.navigator.clamp_to(target.buffer, self.is_inserting());
        if self.prompt().is_some() {
            return self.pending.extend(text.chars().filter(|c| !c.is_control()).map(Key::char));
        }
        if self.is_inserting() {
            return self.insert_text(text, target);
        }
        self.pending.clear();
        target.buffer.start_step(Some(self.navigator.cursor));
        let cursor = self.navigator.cursor;
        let span = self.navigator.take_selection(target.buffer).map(|span| span.within_lines(target.buffer));
        let (start, end) = span.unwrap_or((cursor, cursor));
        let end = target.buffer.replace(start, end, text);
        self.navigator.place(target.buffer.clamp(text::Pos::new(end.line, end.byte.saturating_sub(1))));
    }

    pub fn is_inserting(&self) -> bool {
        self.insertion.is_some()
    }

    pub fn mode_name(&self) -> &'static str {
        match self.navigator.selects_lines() {
            _ if let Some(insertion) = &self.insertion => {
                if insertion.overwritten.is_some() {
                    "REPLACE"
                } else {
                    "INSERT"
                }
            }
            Some(true) => "V-LINE",
            Some(false) => "VISUAL",
            None => "NORMAL",
        }
    }

    /// The command line or search that is being typed, with its leading `:`, `/` or `?`.
    pub fn prompt(&self) -> Option<String> {
        match grammar::parse(&self.pending, self.navigator.is_selecting()) {
            Err(Parsed::Prompting(line)) => Some(line),
            _ => None,
        }
    }

    /// The keys of an unfinished command.
    pub fn pending_keys(&self) -> String {
        self.pending.iter().map(Key::to_string).collect()
    }

    /// Returns to Normal mode, as before a switch to another buffer.
    pub fn reset(&mut self) {
        self.pending.clear();
        self.insertion = None;
        self.navigator.select(None);
    }
}

#[cfg(test)]
mod tests;
