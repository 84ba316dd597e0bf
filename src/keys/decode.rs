//! Turns the bytes that a terminal sends into inputs.
//!
//! crossterm's reader is not used: it can only read its own process's terminal, merges two quick
//! Escs into one, stalls on `Esc O`, and does not say whether Alt arrived as an Esc.

use super::{Code, Input, Key, LETTER_KEYS, Mods, Mouse, PASTE_END, PASTE_START, Report, TILDE_KEYS};

const ESC: u8 = 0x1b;
/// No key is this long, so a longer control sequence is noise.
const MAX_SEQUENCE: usize = 64;

#[derive(Default)]
pub struct Decoder {
    /// The start of a sequence or character whose rest has not arrived.
    unfinished: Vec<u8>,
    paste: Option<Vec<u8>>,
}

enum Step {
    Took(usize, Option<Input>),
    NeedsMore,
}

impl Decoder {
    /// Decodes one read. Terminals write a key in one piece, so an Esc that ends a read is the Esc
    /// key and needs no time-out. `more_follows` says that the read was cut by the size of its buffer.
    pub fn feed(&mut self, bytes: &[u8], more_follows: bool) -> Vec<Input> {
        let mut data = std::mem::take(&mut self.unfinished);
        data.extend_from_slice(bytes);
        let mut inputs = Vec::new();
        let mut rest = data.as_slice();
        while !rest.is_empty() {
            if let Some(paste) = &mut self.paste {
                let Some(end) = memchr::memmem::find(rest, PASTE_END) else {
                    // The end marker may straddle two reads.
                    let (certain, tail) = rest.split_at(rest.len().saturating_sub(PASTE_END.len() - 1));
                    paste.extend_from_slice(certain);
                    rest = tail;
                    break;
                };
                paste.extend_from_slice(&rest[..end]);
                inputs.extend(self.paste.take().map(Input::Paste));
                rest = &rest[end + PASTE_END.len()..];
            } else if let Some(content) = rest.strip_prefix(PASTE_START) {
                self.paste = Some(Vec::new());
                rest = content;
            } else if let Step::Took(length, input) = next_input(rest, more_follows) {
                inputs.extend(input);
                rest = &rest[length..];
            } else {
                break;
            }
        }
        self.unfinished = rest.to_vec();
        inputs
    }
}

fn next_input(bytes: &[u8], more_follows: bool) -> Step {
    let key = |length, code| Step::Took(length, Some(Input::Key(Key::plain(code))));
    match bytes {
        [ESC] | [ESC, b'[' | b'O'] if more_follows => Step::NeedsMore,
        [ESC] | [ESC, ESC, ..] => key(1, Code::Esc),
        // A terminal that lacks the SGR mouse encoding falls back to three bytes.
        [ESC, b'[', b'M', code @ 32..=255, x @ 32..=255, y @ 32..=255, ..] => Step::Took(
            6,
            Some(Input::Mouse(Mouse::from_report(code - 32, ((x - 32).into(), (y - 32).into()), false))),
        ),
        [ESC, b']', b'1'] | [ESC, b']', b'1', b'0' | b'1'] | [ESC, b']', b'1', b'0' | b'1', b';', ..] => {
            color_report(bytes)
        }
        [ESC, b'[', b'0'..=b'~', ..] => control_sequence(bytes),
        [ESC, b'O', last, ..] if let Some(code) = letter_key(*last) => key(3, code),
        [ESC, rest @ ..] => match single_key(rest) {
            Step::Took(length, Some(Input::Key(key))) => Step::Took(length + 1, Some(Input::Escaped(key))),
            Step::Took(..) => key(1, Code::Esc),
            Step::NeedsMore => Step::NeedsMore,
        },
        _ => single_key(bytes),
    }
}

fn single_key(bytes: &[u8]) -> Step {
    let key = match bytes[0] {
        b'\r' => Key::ENTER,
        b'\t' => Key::plain(Code::Tab),
        0x7f => Key::plain(Code::Backspace),
        0 => Key::ctrl(' '),
        control @ 1..=0x1f => Key::ctrl(char::from(control + 0x40).to_ascii_lowercase()),
        _ => return character(&bytes[..bytes.len().min(4)]),
    };
    Step::Took(1, Some(Input::Key(key)))
}

fn character(bytes: &[u8]) -> Step {
    match bytes.utf8_chunks().next().and_then(|chunk| chunk.valid().chars().next()) {
        Some(c) => Step::Took(c.len_utf8(), Some(Input::Key(Key::char(c)))),
        None if str::from_utf8(bytes).is_err_and(|error| error.error_len().is_none()) => Step::NeedsMore,
        None => Step::Took(1, None),
    }
}

fn control_sequence(bytes: &[u8]) -> Step {
    let body = &bytes[2..];
    let Some(end) = body.iter().position(|byte| !(0x20..0x40).contains(byte)) else {
        return if body.len() < MAX_SEQUENCE { Step::NeedsMore } else { Step::Took(bytes.len(), None) };
    };
    if !(0x40..0x7f).contains(&body[end]) {
        return Step::Took(2 + end, None);
    }
    let parameters = str::from_utf8(&body[..end]).unwrap_or_default();
    Step::Took(3 + end, sequence_input(parameters, body[end]))
}

/// Reads `rgb:RRRR/GGGG/BBBB`, where a channel has one to four digits, or `#RRGGBB`.
pub fn parse_color(bytes: &[u8]) -> Option<[u8; 3]> {
    let text = str::from_utf8(bytes).ok()?;
    if let Some(digits) = text.strip_prefix('#').filter(|digits| digits.len() == 6) {
        let [_, rgb @ ..] = u32::from_str_radix(digits, 16).ok()?.to_be_bytes();
        return Some(rgb);
    }
    let channel = |digits: &str| {
        Some(
            (u32::from(u16::from_str_radix(digits, 16).ok()?) * 255 / ((1 << (4 * digits.len().min(4))) - 1))
                as u8,
        )
    };
    text.split_once(':')?.1.split('/').take(3).map(channel).collect::<Option<Vec<_>>>()?.try_into().ok()
}

/// `OSC 10 ; COLOUR`, or 11 for the background.
fn color_report(bytes: &[u8]) -> Step {
    let end = bytes.iter().skip(1).position(|byte| [0x07, ESC].contains(byte)).map(|end| end + 1);
    let Some(end) = end.filter(|end| bytes[*end] != ESC || end + 1 < bytes.len()) else {
        return if bytes.len() < MAX_SEQUENCE { Step::NeedsMore } else { Step::Took(bytes.len(), None) };
    };
    let rgb = bytes[..end].get(5..).and_then(parse_color);
    let report = rgb.map(if bytes[3] == b'0' { Report::Foreground } else { Report::Background });
    Step::Took(end + if bytes[end] == ESC { 2 } else { 1 }, report.map(Input::Report))
}

fn sequence_input(parameters: &str, last: u8) -> Option<Input> {
    let part = |index, part| {
        parameters.trim_start_matches('<').split(';').nth(index)?.split(':').nth(part)?.parse::<u32>().ok()
    };
    let number = |index| part(index, 0);
    // The higher bits are Caps Lock, Num Lock and modifiers that keyboards rarely have.
    let mut mods = Mods((number(1).unwrap_or(1).saturating_sub(1) & 0xf) as u8);
    let code = match last {
        b'M' | b'm' if parameters.starts_with('<') => {
            let position = (number(1)?.try_into().ok()?, number(2)?.try_into().ok()?);
            return Some(Input::Mouse(Mouse::from_report(
                number(0)?.try_into().ok()?,
                position,
                last == b'm',
            )));
        }
        b'I' | b'O' if parameters.is_empty() => return Some(Input::Focus(last == b'I')),
        b'n' if parameters.starts_with("?997;") => return Some(Input::Report(Report::ColorsChanged)),
        b'Z' => {
            mods = mods.with(Mods::SHIFT);
            Code::Tab
        }
        // kitty names the unshifted key, and after a colon what Shift makes of it.
        b'u' => numbered_key(part(0, 1).filter(|_| mods.has(Mods::SHIFT)).or(number(0))?)?,
        b'~' if number(0)? == 27 => numbered_key(number(2)?)?,
        b'~' => TILDE_KEYS.iter().find(|(known, _)| Some(*known) == number(0))?.1,
        _ => letter_key(last)?,
    };
    let key = Key::new(code, mods);
    // Older terminals send Ctrl+C whatever the layout, and users rely on it.
    Some(Input::Key(if mods.has(Mods::CTRL) { key.on_latin_layout() } else { key }))
}

fn letter_key(letter: u8) -> Option<Code> {
    LETTER_KEYS.iter().find(|(known, _)| *known == letter).map(|(_, code)| *code)
}

/// A key by its code point, as in kitty's protocol and xterm's modifyOtherKeys.
fn numbered_key(number: u32) -> Option<Code> {
    Some(match number {
        9 => Code::Tab,
        13 => Code::Enter,
        27 => Code::Esc,
        8 | 127 => Code::Backspace,
        // kitty puts the keypad, and keys that type nothing, in the private use area.
        57399..=57416 => match "0123456789./*-+\r=,".as_bytes()[number as usize - 57399] {
            b'\r' => Code::Enter,
            byte => Code::Char(byte.into()),
        },
        57417..=57426 => {
            use Code::*;
            [Left, Right, Up, Down, PageUp, PageDown, Home, End, Insert, Delete][number as usize - 57417]
        }
        0xe000..=0xf8ff => return None,
        _ => Code::Char(char::from_u32(number)?),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decode(reads: &[&[u8]]) -> Vec<Input> {
        let mut decoder = Decoder::default();
        reads.iter().flat_map(|read| decoder.feed(read, false)).collect()
    }

    fn key(name: &str) -> Input {
        Input::Key(name.parse().unwrap())
    }

    #[test]
    fn escape_is_never_lost_or_delayed() {
        assert_eq!(decode(&[b"\x1b"]), [key("Esc")]);
        assert_eq!(decode(&[b"\x1b\x1b"]), [key("Esc"), key("Esc")]);
        assert_eq!(decode(&[b"\x1bO"]), [Input::Escaped(Key::char('O'))]);
        assert_eq!(decode(&[b"\x1bOx"]), [Input::Escaped(Key::char('O')), key("x")]);
    }

    #[test]
    fn sequences_and_characters_may_straddle_reads() {
        assert_eq!(decode(&[b"\x1b[1;", b"5A\xc3", b"\xa9"]), [key("C-Up"), key("é")]);
        assert_eq!(
            decode(&[b"\x1b[200~a\x1b[A\xff\x1b[2", b"01~b"]),
            [Input::Paste(b"a\x1b[A\xff".to_vec()), key("b")]
        );
    }

    #[test]
    fn extended_keys_are_understood() {
        assert_eq!(decode(&[b"\x1b[13;2u\x1b[27;5;96~"]), [key("S-Enter"), key("C-`")]);
    }

    #[test]
    fn legacy_bytes_survive_decoding_and_encoding() {
        for byte in 0..0x80 {
            let [Input::Key(key)] = decode(&[&[byte]])[..] else { panic!("{byte} is not one key") };
            assert_eq!(crate::keys::encode(key, Default::default()), [byte]);
        }
    }
}
