//! Input as the bytes that the program has asked for.

use super::Terminal;
use super::front::MOUSE_TRACKING;
use crate::keys::{self, Input, Mods, Mouse, MouseAction};

impl Terminal {
    pub fn wants_mouse(&self) -> bool {
        self.front().modes.mouse_tracking != 0
    }

    /// It also wants movements with no button held.
    pub fn wants_hover(&self) -> bool {
        self.front().modes.mouse_tracking == MOUSE_TRACKING[3]
    }

    /// Nothing for what the program has not asked for.
    pub fn encode(&self, input: &Input) -> Vec<u8> {
        let modes = &self.front().modes;
        match input {
            Input::Key(key) => keys::encode(*key, modes.keys),
            // It may be Alt, or a quick typist's Esc. The program gets the doubt with the bytes.
            Input::Escaped(key) => [&b"\x1b"[..], &keys::encode(*key, modes.keys)].concat(),
            Input::Paste(text) if modes.bracketed_paste => bracketed(text),
            Input::Paste(text) => text.clone(),
            Input::Mouse(mouse) => {
                mouse_report(*mouse, modes.mouse_tracking, modes.mouse_encoding).unwrap_or_default()
            }
            Input::Focus(gained) if modes.reports_focus => {
                if *gained { b"\x1b[I" } else { b"\x1b[O" }.to_vec()
            }
            Input::Focus(_) | Input::Report(_) => Vec::new(),
        }
    }
}

fn bracketed(mut text: &[u8]) -> Vec<u8> {
    let mut bytes = keys::PASTE_START.to_vec();
    // An end marker in the text would turn the rest of it into typed keys, so it loses its Esc.
    while let Some(at) = memchr::memmem::find(text, keys::PASTE_END) {
        bytes.extend([&text[..at], "\u{241b}".as_bytes()].concat());
        text = &text[at + 1..];
    }
    [&bytes, text, keys::PASTE_END].concat()
}

fn mouse_report(mouse: Mouse, tracking: u16, encoding: u16) -> Option<Vec<u8>> {
    let needed = match mouse.action {
        MouseAction::Press(..) | MouseAction::Wheel(_) => 0,
        MouseAction::Release(_) => 1,
        MouseAction::Drag(_) => 2,
        MouseAction::Hover => 3,
    };
    let level = MOUSE_TRACKING.iter().position(|mode| *mode == tracking).filter(|level| *level >= needed)?;
    let mouse = if level == 0 { Mouse { mods: Mods::NONE, ..mouse } } else { mouse };
    let (x, y) = (u32::from(mouse.x) + 1, u32::from(mouse.y) + 1);
    let offset = [mouse.code(false).into(), x, y].map(|number| number + 32);
    Some(match encoding {
        1006 => {
            format!("\x1b[<{};{x};{y}{}", mouse.code(true), if needed == 1 { 'm' } else { 'M' }).into_bytes()
        }
        1015 => format!("\x1b[{};{x};{y}M", offset[0]).into_bytes(),
        1005 => "\x1b[M"
            .chars()
            .chain(offset.into_iter().filter_map(char::from_u32))
            .collect::<String>()
            .into_bytes(),
        // The oldest encoding ends at column 223.
        _ => b"\x1b[M"
            .iter()
            .copied()
            .map(Some)
            .chain(offset.map(|number| number.try_into().ok()))
            .collect::<Option<_>>()?,
    })
}
