//! What the command line has beyond typing: a prefilled range, registers, and history.

use super::command::{Action, Command};
use super::{Target, Vim, grammar, words};
use crate::keys::{Code, Key};

/// As in Vim.
const KEPT: usize = 200;

#[derive(Default)]
pub struct History {
    /// Each with its leading `:`, `/` or `?`.
    lines: Vec<String>,
    /// What was typed before Up was pressed, and the line that has been recalled.
    browsing: Option<(String, usize)>,
}

impl History {
    fn add(&mut self, line: String) {
        self.lines.retain(|old| *old != line);
        self.lines.drain(..self.lines.len().saturating_sub(KEPT - 1));
        self.lines.push(line);
    }

    /// Only lines that start with what was typed come back.
    fn recall(&mut self, line: String, older: bool) -> String {
        let (typed, at) = self.browsing.get_or_insert((line, self.lines.len()));
        let fits = |index: &usize| {
            let old = &self.lines[*index];
            old.starts_with(':') == typed.starts_with(':') && old[1..].starts_with(&typed[1..])
        };
        *at = match older {
            true => (0..*at).rfind(fits).unwrap_or(*at),
            false => (*at + 1..self.lines.len()).find(fits).unwrap_or(self.lines.len()),
        };
        self.lines.get(*at).unwrap_or(typed)[1..].to_owned()
    }
}

impl Vim {
    pub(super) fn type_at_prompt(&mut self, text: &str) {
        self.pending.extend(text.chars().filter(|c| !c.is_control() || *c == '\t').map(Key::char));
    }

    /// True if the key has been dealt with, and is not for the grammar.
    pub(super) fn prompt_key(&mut self, key: Key, target: &mut Target) -> bool {
        let Some(line) = self.prompt() else { return self.open_command_line(key, target) };
        if self.pending.pop_if(|last| last.control() == Some('r')).is_some() {
            let text = match key.control() {
                Some('w') => words::word_at(target.buffer, self.navigator.cursor).map(|(_, word)| word),
                _ => key
                    .text()
                    .and_then(|name| self.register(Some(name), target).ok())
                    .map(|content| content.text.to_string()),
            };
            self.type_at_prompt(&text.unwrap_or_default());
        } else if let Code::Up | Code::Down = key.code {
            let recalled = self.history.recall(line, key.code == Code::Up);
            self.pending.push(Key::ctrl('u'));
            self.type_at_prompt(&recalled);
        } else {
            self.history.browsing = None;
            if key == Key::ENTER && line.len() > 1 {
                line.strip_prefix(':').inspect(|command| target.registers.remember(':', command));
                self.history.add(line);
            }
            return false;
        }
        true
    }

    /// A selection or a count before `:` becomes the range.
    fn open_command_line(&mut self, key: Key, target: &mut Target) -> bool {
        if key != Key::char(':') {
            return false;
        }
        let keys = [&self.pending[..], &[key, Key::ENTER]].concat();
        let Ok(Command { count, action: Action::Ex(_), .. }) = grammar::parse(&keys, self.context()) else {
            return false;
        };
        self.last_selection = self.navigator.note_selection(target.buffer).or(self.last_selection);
        self.pending = vec![key];
        match (self.navigator.take_selection(target.buffer), count) {
            (Some(span), _) => {
                self.navigator.cursor = span.start;
                self.type_at_prompt("'<,'>");
            }
            (_, Some(count)) => self.type_at_prompt(&format!(".,.+{}", count - 1)),
            _ => {}
        }
        true
    }
}
