//! The bytes that a program gets for a key: xterm's, unless it has asked for a richer protocol.

use super::{Code, Key, LETTER_KEYS, Mods, TILDE_KEYS};

// The flags of kitty's protocol. Forge reports only presses, which is allowed under every flag.
const DISAMBIGUATE: u8 = 1;
const ALTERNATE_KEYS: u8 = 4;
const ALL_KEYS: u8 = 8;
const WITH_TEXT: u8 = 16;

/// What a program has asked of the keyboard.
#[derive(Clone, Copy, Default)]
pub struct KeyModes {
    pub application_cursor: bool,
    pub kitty: u8,
    /// The level of xterm's modifyOtherKeys.
    pub other_keys: u8,
}

pub fn encode(key: Key, modes: KeyModes) -> Vec<u8> {
    let speaks_kitty = modes.kitty & (DISAMBIGUATE | ALL_KEYS) != 0;
    let number = match key.code {
        Code::Char(c) => c,
        Code::Enter => '\r',
        Code::Tab => '\t',
        Code::Backspace => '\x7f',
        Code::Esc => '\x1b',
        _ => return function_key(key, modes.application_cursor && !speaks_kitty, speaks_kitty).into_bytes(),
    };
    let is_bare = key.mods == Mods::NONE;
    let is_back_tab = key == Key::new(Code::Tab, Mods::SHIFT);
    let bytes = match modes.other_keys {
        // Bare Enter, Tab and Backspace stay as they were, so that `reset` can be typed after a crash.
        _ if speaks_kitty && (!is_bare || key.code == Code::Esc || modes.kitty & ALL_KEYS != 0) => {
            kitty_key(number, key.mods, modes.kitty)
        }
        2 if !is_bare && !is_back_tab => other_key(number, key.mods),
        1 if !is_back_tab && loses_a_modifier(key) => other_key(number, key.mods),
        _ if is_back_tab => "\x1b[Z".to_owned(),
        _ => legacy_key(number, key.mods),
    };
    bytes.into_bytes()
}

/// Legacy bytes could not tell this chord from a simpler one.
fn loses_a_modifier(Key { code, mods }: Key) -> bool {
    match code {
        Code::Char(c) => mods.has(Mods::CTRL) && (control_character(c) == c || mods.has(Mods::SHIFT)),
        Code::Backspace => false,
        _ => mods.without(Mods::ALT) != Mods::NONE,
    }
}

fn legacy_key(c: char, mods: Mods) -> String {
    let c = match c {
        '\x7f' if mods.has(Mods::CTRL) => '\x08',
        _ if mods.has(Mods::CTRL) => control_character(c),
        _ => c,
    };
    mods.has(Mods::ALT).then_some('\x1b').into_iter().chain([c]).collect()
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

/// xterm names the character that Shift gives.
fn other_key(c: char, mods: Mods) -> String {
    let (c, mods) = if c.is_uppercase() || mods.has(Mods::SHIFT) {
        (c.to_ascii_uppercase(), mods.with(Mods::SHIFT))
    } else {
        (c, mods)
    };
    format!("\x1b[27;{};{}~", mods.0 + 1, u32::from(c))
}

/// kitty names the key without Shift.
fn kitty_key(c: char, mods: Mods, flags: u8) -> String {
    let base = c.to_lowercase().next().unwrap_or(c);
    let all_mods = if base == c { mods } else { mods.with(Mods::SHIFT) };
    let shifted = Some(if base == c { c.to_ascii_uppercase() } else { c })
        .filter(|shifted| *shifted != base && all_mods.has(Mods::SHIFT));
    let alternate = shifted
        .filter(|_| flags & ALTERNATE_KEYS != 0)
        .map(|shifted| format!(":{}", u32::from(shifted)))
        .unwrap_or_default();
    let types_text = flags & WITH_TEXT != 0 && mods == Mods::NONE && !c.is_control();
    let rest = match all_mods {
        _ if types_text => format!(";{};{}", all_mods.0 + 1, u32::from(c)),
        Mods::NONE => String::new(),
        _ => format!(";{}", all_mods.0 + 1),
    };
    format!("\x1b[{}{alternate}{rest}u", u32::from(base))
}

fn function_key(Key { code, mods }: Key, application_cursor: bool, speaks_kitty: bool) -> String {
    let modifier = mods.0 + 1;
    // kitty's F3 has a number, because its letter is also that of a cursor position report.
    if let Some(&(letter, _)) =
        LETTER_KEYS.iter().find(|(_, known)| *known == code && !(speaks_kitty && code == Code::F(3)))
    {
        let letter = char::from(letter);
        return match mods {
            Mods::NONE if application_cursor || matches!(code, Code::F(_)) && !speaks_kitty => {
                format!("\x1bO{letter}")
            }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(modes: KeyModes, expected: &[(&str, &str)]) {
        for (name, bytes) in expected {
            assert_eq!(
                String::from_utf8(encode(name.parse().unwrap(), modes)).unwrap(),
                bytes.replace('⎋', "\x1b"),
                "{name}"
            );
        }
    }

    #[test]
    fn legacy_keys_are_xterms() {
        let expected = [
            ("S-Enter", "\r"),
            ("C-]", "\x1d"),
            ("M-C-a", "⎋\x01"),
            ("S-Tab", "⎋[Z"),
            ("Up", "⎋[A"),
            ("F1", "⎋OP"),
            ("C-F5", "⎋[15;5~"),
        ];
        check(KeyModes::default(), &expected);
        check(
            KeyModes { application_cursor: true, ..KeyModes::default() },
            &[("Up", "⎋OA"), ("Home", "⎋OH"), ("S-Up", "⎋[1;2A")],
        );
    }

    #[test]
    fn kittys_protocol_tells_chords_apart() {
        let with = |kitty| KeyModes { kitty, application_cursor: true, other_keys: 2 };
        check(
            with(1),
            &[
                ("a", "a"),
                ("A", "A"),
                ("Enter", "\r"),
                ("S-Enter", "⎋[13;2u"),
                ("Esc", "⎋[27u"),
                ("C-i", "⎋[105;5u"),
                ("M-A", "⎋[97;4u"),
            ],
        );
        check(with(1), &[("S-Tab", "⎋[9;2u"), ("Up", "⎋[A"), ("F1", "⎋[P"), ("F3", "⎋[13~")]);
        check(with(31), &[("Enter", "⎋[13u"), ("A", "⎋[97:65;2;65u"), ("C-S-a", "⎋[97:65;6u")]);
    }

    #[test]
    fn modify_other_keys_has_two_levels() {
        let with = |other_keys| KeyModes { other_keys, ..KeyModes::default() };
        check(with(1), &[("C-a", "\x01"), ("C-1", "⎋[27;5;49~"), ("S-Enter", "⎋[27;2;13~"), ("M-a", "⎋a")]);
        check(with(2), &[("C-a", "⎋[27;5;97~"), ("C-S-a", "⎋[27;6;65~"), ("A", "A"), ("Esc", "⎋")]);
    }
}
