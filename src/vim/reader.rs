//! Vim's keys on a text that cannot be changed: moving, selecting, searching and yanking.

use super::grammar::{self, Action, Operand, Parsed};
use super::motion::Motion;
use super::navigator::Span;
use super::object::Object;
use super::operator::Operator;
use super::{Failure, Navigator};
use crate::keys::Key;
use crate::text::{Lines, Pos};

pub struct Reader {
    pub navigator: Navigator,
    pending: Vec<Key>,
    /// Where the cursor was before a search that is still being typed.
    search_origin: Option<Pos>,
}

impl Reader {
    pub fn new(cursor: Pos) -> Self {
        let mut navigator = Navigator::default();
        navigator.place(cursor);
        navigator.dialect = super::search::Dialect::Lenient;
        Self { navigator, pending: Vec::new(), search_origin: None }
    }

    /// No command is half typed.
    pub fn is_at_rest(&self) -> bool {
        self.pending.is_empty()
    }

    /// The search that is being typed, with its leading `/` or `?`.
    pub fn prompt(&self) -> Option<String> {
        match grammar::parse(&self.pending, self.navigator.is_selecting()) {
            Err(Parsed::Prompting(line)) => Some(line),
            _ => None,
        }
    }

    /// Gives the text that was yanked, if any was.
    pub fn key(&mut self, key: Key, text: &dyn Lines) -> Result<Option<String>, Failure> {
        if let Some(origin) = self.search_origin.take() {
            self.navigator.place(origin);
        }
        let command = grammar::push(&mut self.pending, key, self.navigator.is_selecting());
        let Some(command) = command else {
            return self.preview_search(text).map(|()| None);
        };
        let navigator = &mut self.navigator;
        let times = command.count.unwrap_or(1);
        let span = match &command.action {
            Action::Operate(Operator::Yank, Operand::Motion(motion)) => {
                Some(navigator.span_of(text, motion, command.count)?)
            }
            Action::Operate(Operator::Yank, Operand::Object(object)) => {
                object.locate(text, navigator.cursor, times)
            }
            Action::Operate(Operator::Yank, Operand::Lines) => {
                let end = Pos::new((navigator.cursor.line + times - 1).min(text.last_line()), 0);
                Some(Span { start: navigator.cursor, end, whole_lines: true })
            }
            Action::Operate(Operator::Yank, Operand::Selection { .. }) => navigator.take_selection(text),
            _ => navigator.navigate(&command, text).map(|_| None)?,
        };
        navigator.clamp_to(text, false);
        Ok(span.map(|span| span.text(text)))
    }

    /// Shows where the search would go, as it is typed.
    fn preview_search(&mut self, text: &dyn Lines) -> Result<(), Failure> {
        let Some(line) = self.prompt() else { return Ok(()) };
        let (leader, pattern) = line.split_at(1);
        if leader != ":" && !pattern.is_empty() {
            self.search_origin = Some(self.navigator.cursor);
            self.navigator.go(
                text,
                &Motion::Search { pattern: pattern.to_owned(), forward: leader == "/" },
                None,
            )?;
        }
        Ok(())
    }
}

impl Navigator {
    /// Places the cursor as that many quick clicks would: the second selects a word, the third a line.
    /// A word here runs from blank to blank, so that it takes a whole path or address.
    pub fn click(&mut self, text: &dyn Lines, pos: Pos, clicks: u8) {
        self.select(None);
        self.place(text.clamp(pos));
        match (clicks, Object::named('W', false)) {
            (2, Some(word)) => self.select_object(text, word, None).unwrap_or_default(),
            (3.., _) => self.select(Some(true)),
            _ => {}
        }
    }

    pub fn drag(&mut self, text: &dyn Lines, pos: Pos) {
        self.select(self.selects_lines().or(Some(false)));
        self.place(text.clamp(pos));
    }
}
