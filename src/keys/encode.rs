//! The bytes that xterm would send a program for a key.

use super::{Code, Key, LETTER_KEYS, Mods, TILDE_KEYS};

pub fn encode(key: Key, application_cursor: bool) -> Vec<u8> {
    let Key { code, mods } = key;
    let typed = match code {
        Code::Char(c) if mods.has(Mods::CTRL) => control_character(c),
        Code::Char(c) => c,
        Code::Enter => '\r',
        Code::Tab if mods.has(Mods::SHIFT) => return b"\x1b[Z".to_vec(),
        Code::Tab => '\t',
        Code::Backspace if mods.has(Mods::CTRL) => '\x08',
        Code::Backspace => '\x7f',
        Code::Esc => '\x1b',
        _ => return function_key(key, application_cursor).into_bytes(),
    };
    let escape = mods.has(Mods::ALT).then_some('\x1b');
    escape.into_iter().chain([typed]).collect::<String>().into_bytes()
}

fn control_character(c: char) -> char {
    match c {
        '@'..='~' | ' ' => char::from(c as u8 & 0x1f),
        '2' => '\0',
        '3'..='7' => char::from(c as u8 - b'3' + 0x1b),
        '8' | '?' => '\x7f',
        '/' | '-' => '\x1f',
        _ => c,
    }
}

fn function_key(Key { code, mods }: Key, application_cursor: bool) -> String {
    let modifier = mods.0 + 1;
    if let Some(&(letter, _)) = LETTER_KEYS.iter().find(|(_, known)| *known == code) {
        let letter = char::from(letter);
        return match mods {
            Mods::NONE if application_cursor || matches!(code, Code::F(_)) => format!("\x1bO{letter}"),
            Mods::NONE => format!("\x1b[{letter}"),
            _ => format!("\x1b[1;{modifier}{letter}"),
        };
    }
    match TILDE_KEYS.iter().find(|(_, known)| *known == code) {
        Some((number, _)) if mods == Mods::NONE => format!("\x1b[{number}~"),
        Some((number, _)) => format!("\x1b[{number};{modifier}~"),
        None => String::new(),
    }
}
