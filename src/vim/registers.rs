//! Registers, which every editor pane of a workspace shares.

use std::collections::HashMap;
use std::rc::Rc;

use super::span::Shape;

const UNNAMED: char = '"';
/// The last insertion, command line and search.
const READ_ONLY: [char; 3] = ['.', ':', '/'];

#[derive(Clone, Debug, Default)]
pub struct Register {
    /// Whole lines end in a line feed.
    pub text: Rc<str>,
    pub shape: Shape,
}

#[derive(Default)]
pub struct Registers {
    named: HashMap<char, Register>,
    /// Text that was put into `+` or `*`, until the owner passes it on to the clipboard.
    pub for_clipboard: Option<Rc<str>>,
}

fn key(name: char) -> char {
    if name == '*' { '+' } else { name.to_ascii_lowercase() }
}

impl Registers {
    pub fn get(&self, name: Option<char>) -> Option<&Register> {
        self.named.get(&key(name.unwrap_or(UNNAMED)))
    }

    /// Takes text that was copied outside the editor, so that `p` puts it.
    pub fn copy(&mut self, text: &str) {
        let shape = if text.ends_with('\n') { Shape::Lines } else { Shape::Characters };
        self.store('+', Register { text: text.into(), shape });
    }

    /// Leaves what `p` puts as it is.
    pub(super) fn remember(&mut self, name: char, text: &str) {
        self.set(name, Register { text: text.into(), shape: Shape::Characters });
    }

    pub(super) fn yank(&mut self, name: Option<char>, content: Register) {
        self.store(name.filter(|name| *name != UNNAMED).unwrap_or('0'), content);
    }

    /// What was deleted up to a jump's end is numbered however small it is.
    pub(super) fn delete(&mut self, name: Option<char>, content: Register, by_jump: bool) {
        if name == Some('_') {
            return;
        }
        let spans_lines = content.text.contains('\n');
        if spans_lines || by_jump {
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

    /// `_` keeps nothing.
    fn store(&mut self, name: char, content: Register) {
        if name != '_' && !READ_ONLY.contains(&name) {
            let content = self.set(name, content);
            self.named.insert(UNNAMED, content);
        }
    }

    /// A capital appends to its small letter's register.
    fn set(&mut self, name: char, mut content: Register) -> Register {
        if let Some(old) = self.get(Some(name)).filter(|_| name.is_ascii_uppercase()) {
            let shape = if content.shape == Shape::Lines { Shape::Lines } else { old.shape };
            let ending =
                |part: &Register| if shape == Shape::Lines && part.shape != shape { "\n" } else { "" };
            let seam = if shape == Shape::Block { "\n" } else { ending(old) };
            content =
                Register { text: [&old.text, seam, &content.text, ending(&content)].concat().into(), shape };
        }
        if key(name) == '+' {
            self.for_clipboard = Some(content.text.clone());
        }
        self.named.insert(key(name), content.clone());
        content
    }
}
