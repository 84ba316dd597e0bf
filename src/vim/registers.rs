//! Registers, which every editor pane of a workspace shares.

use std::collections::HashMap;
use std::rc::Rc;

const UNNAMED: char = '"';

#[derive(Clone, Debug, Default)]
pub struct Register {
    /// Whole lines end in a line feed.
    pub text: Rc<str>,
    pub whole_lines: bool,
}

#[derive(Default)]
pub struct Registers(HashMap<char, Register>);

impl Registers {
    pub fn get(&self, name: Option<char>) -> Option<&Register> {
        self.0.get(&name.unwrap_or(UNNAMED).to_ascii_lowercase())
    }

    pub(super) fn yank(&mut self, name: Option<char>, content: Register) {
        self.store(name.filter(|name| *name != UNNAMED).unwrap_or('0'), content);
    }

    pub(super) fn delete(&mut self, name: Option<char>, content: Register) {
        if name == Some('_') {
            return;
        }
        let spans_lines = content.text.contains('\n');
        if spans_lines {
            for (newer, older) in ('1'..='8').rev().zip(('2'..='9').rev()) {
                if let Some(content) = self.0.remove(&newer) {
                    self.0.insert(older, content);
                }
            }
            self.store('1', content.clone());
        }
        if let Some(name) = name.filter(|name| *name != UNNAMED).or((!spans_lines).then_some('-')) {
            self.store(name, content);
        }
    }

    /// A capital appends to its small letter's register, and `_` keeps nothing.
    fn store(&mut self, name: char, mut content: Register) {
        if name == '_' {
            return;
        }
        if let Some(old) = self.get(Some(name)).filter(|_| name.is_ascii_uppercase()) {
            let whole_lines = old.whole_lines || content.whole_lines;
            let ending = |part: &Register| if whole_lines && !part.whole_lines { "\n" } else { "" };
            content = Register {
                text: [&old.text, ending(old), &content.text, ending(&content)].concat().into(),
                whole_lines,
            };
        }
        self.0.insert(name.to_ascii_lowercase(), content.clone());
        self.0.insert(UNNAMED, content);
    }
}
