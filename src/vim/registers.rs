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
pub struct Registers {
    named: HashMap<char, Register>,
    /// Text that was put into `+` or `*`, until the owner passes it on to the clipboard.
    pub for_clipboard: Option<Rc<str>>,
}

impl Registers {
    pub fn get(&self, name: Option<char>) -> Option<&Register> {
        self.named.get(&name.unwrap_or(UNNAMED).to_ascii_lowercase())
    }

    /// Takes text that was copied outside the editor, so that `p` puts it.
    pub fn copy(&mut self, text: &str) {
        self.store('+', Register { text: text.into(), whole_lines: text.ends_with('\n') });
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
                if let Some(content) = self.named.remove(&newer) {
                    self.named.insert(older, content);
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
        if matches!(name, '+' | '*') {
            self.for_clipboard = Some(content.text.clone());
        }
        self.named.insert(name.to_ascii_lowercase(), content.clone());
        self.named.insert(UNNAMED, content);
    }
}
