//! Vim's keys on a text that cannot be changed: moving, selecting, searching and yanking.

use super::command::Action;
use super::grammar::{self, Context};
use super::motion::Motion;
use super::object::Object;
use super::operator::Operator;
use super::search::Dialect;
use super::span::Shape;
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
        navigator.dialect = Dialect { is_lenient: true, ignore_case: true, smart_case: true };
        Self { navigator, pending: Vec::new(), search_origin: None }
    }

    /// No command is half typed.
    pub fn is_at_rest(&self) -> bool {
        self.pending.is_empty()
    }

    /// The search that is being typed, with its leading `/` or `?`.
    pub fn prompt(&self) -> Option<String> {
        grammar::prompt(&self.pending, self.context())
    }

    fn context(&self) -> Context {
        Context { selecting: self.navigator.is_selecting(), recording: false }
    }

    /// Gives the text that was yanked, if any was.
    pub fn key(&mut self, key: Key, text: &dyn Lines) -> Result<Option<String>, Failure> {
        if let Some(origin) = self.search_origin.take() {
            self.navigator.place(origin);
        }
        let context = self.context();
        let Ok(command) = grammar::push(&mut self.pending, key, context) else {
            return self.preview_search(text).map(|()| None);
        };
        let navigator = &mut self.navigator;
        let span = match &command.action {
            Action::Operate(Operator::Yank, operand) => {
                Some(navigator.span_of(text, operand, command.count)?)
            }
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
            (2, Some(word)) => self.select_object(text, word, 1).unwrap_or_default(),
            (3.., _) => self.select(Some(Shape::Lines)),
            _ => {}
        }
    }

    pub fn drag(&mut self, text: &dyn Lines, pos: Pos) {
        self.select(self.shape().or(Some(Shape::Characters)));
        self.place(text.clamp(pos));
    }
}
