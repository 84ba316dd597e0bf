//! Recording keys into a register, and running keys that nobody types: `@` and `:normal`.

use std::collections::VecDeque;

use super::{Failure, Outcome, Target, Vim};
use crate::keys::{Code, Key};

/// One typed key may cause this many more. It stops a macro that calls itself for ever.
const MOST_KEYS: usize = 2_000_000;
/// `:normal` and `:global` may run each other this deeply.
const DEEPEST: usize = 32;
/// Keys that have no character are written as private ones, from here on.
const FIRST_PRIVATE: u32 = 0xf_0000;
const WITHOUT_CHARACTER: [Code; 9] = [
    Code::Up,
    Code::Down,
    Code::Left,
    Code::Right,
    Code::Home,
    Code::End,
    Code::PageUp,
    Code::PageDown,
    Code::Delete,
];

#[derive(Default)]
pub struct Macros {
    /// The register, and the keys so far.
    pub recording: Option<(char, String)>,
    last_played: Option<char>,
    queue: VecDeque<Key>,
    keys_run: usize,
    depth: usize,
}

pub fn character_of(key: Key) -> Option<char> {
    match (key.code, key.control()) {
        (_, Some(c @ ('a'..='z' | '@'..='_'))) => Some(char::from(c as u8 & 0x1f)),
        (Code::Char(_), _) => key.text(),
        (Code::Enter, _) => Some('\r'),
        (Code::Tab, _) => Some('\t'),
        (Code::Backspace, _) => Some('\x08'),
        (Code::Esc, _) => Some('\x1b'),
        (code, _) => {
            char::from_u32(FIRST_PRIVATE + WITHOUT_CHARACTER.iter().position(|known| *known == code)? as u32)
        }
    }
}

fn key_of(c: char) -> Key {
    match c {
        '\r' => Key::ENTER,
        '\t' => Key::plain(Code::Tab),
        '\x1b' => Key::ESC,
        ..' ' => Key::ctrl(char::from(c as u8 | 0x40).to_ascii_lowercase()),
        _ => WITHOUT_CHARACTER
            .get(u32::from(c).wrapping_sub(FIRST_PRIVATE) as usize)
            .map_or(Key::char(c), |code| Key::plain(*code)),
    }
}

impl Vim {
    /// A key that was typed, and then the keys that it brings.
    pub(super) fn typed_key(&mut self, key: Key, target: &mut Target) -> Outcome {
        self.macros.recording.iter_mut().for_each(|(_, keys)| keys.extend(character_of(key)));
        (self.macros.queue, self.macros.keys_run) = ([key].into(), 0);
        self.run_queue(target)
    }

    /// The first failure drops the rest.
    fn run_queue(&mut self, target: &mut Target) -> Outcome {
        let mut request = None;
        while let Some(key) = self.macros.queue.pop_front() {
            self.macros.keys_run += 1;
            request = self.one_key(key, target).inspect_err(|_| self.macros.queue.clear())?.or(request);
        }
        Ok(request)
    }

    pub(super) fn toggle_recording(&mut self, name: Option<char>, target: &mut Target) {
        if let Some((name, mut keys)) =
            std::mem::replace(&mut self.macros.recording, name.map(|name| (name, String::new())))
        {
            // The `q` that ends it.
            keys.pop();
            target.registers.remember(name, &keys);
        }
    }

    pub(super) fn play(&mut self, name: char, times: usize, target: &Target) -> Result<(), Failure> {
        let name =
            if name == '@' { self.macros.last_played.ok_or("No register has been run yet")? } else { name };
        self.macros.last_played = Some(name);
        let text = &target.registers.get(Some(name)).ok_or_else(Failure::default)?.text;
        let text = if name == ':' { format!(":{text}\r") } else { text.to_string() };
        if self.macros.keys_run + self.macros.queue.len() + text.len() * times > MOST_KEYS {
            return Err(Failure(format!("The macro was stopped: it would run more than {MOST_KEYS} keys")));
        }
        (0..times).flat_map(|_| text.chars().rev()).for_each(|c| self.macros.queue.push_front(key_of(c)));
        Ok(())
    }

    /// `:normal`. A failure ends only these keys, and what they leave unfinished is cancelled.
    pub(super) fn run_as_typed(&mut self, keys: &str, target: &mut Target) -> Result<(), Failure> {
        if self.macros.depth == DEEPEST {
            return Err(":normal is nested too deeply".into());
        }
        let outer = std::mem::replace(&mut self.macros.queue, keys.chars().map(key_of).collect());
        self.macros.depth += 1;
        self.run_queue(target).ok();
        for _ in 0..2 {
            if self.is_inserting() || !self.pending.is_empty() || self.interlude.is_some() {
                self.one_key(Key::ESC, target).ok();
            }
        }
        self.macros.depth -= 1;
        self.macros.queue = outer;
        Ok(())
    }
}
