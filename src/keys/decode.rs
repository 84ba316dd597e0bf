//! Turns the bytes that a terminal sends into inputs.
//!
//! crossterm's reader is not used: it can only read its own process's terminal, merges two quick
//! Escs into one, stalls on `Esc O`, and does not say whether Alt arrived as an Esc.

use super::{Code, Input, Key, LETTER_KEYS, Mods, PASTE_END, PASTE_START, TILDE_KEYS};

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
                let Some(end) = rest.windows(PASTE_END.len()).position(|window| window == PASTE_END) else {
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
    Step::Took(3 + end, sequence_key(parameters, body[end]).map(Input::Key))
}

fn sequence_key(parameters: &str, last: u8) -> Option<Key> {
    let number = |index| parameters.split(';').nth(index)?.split(':').next()?.parse::<u32>().ok();
    // The higher bits are Caps Lock, Num Lock and modifiers that keyboards rarely have.
    let mods = Mods((number(1).unwrap_or(1).saturating_sub(1) & 0xf) as u8);
    let code = match last {
        b'Z' => return Some(Key::new(Code::Tab, mods.with(Mods::SHIFT))),
        b'u' => numbered_key(number(0)?)?,
        b'~' if number(0)? == 27 => numbered_key(number(2)?)?,
        b'~' => TILDE_KEYS.iter().find(|(known, _)| Some(*known) == number(0))?.1,
        _ => letter_key(last)?,
    };
    Some(Key::new(code, mods))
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
        // kitty puts keys that type nothing in the private use area.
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
            assert_eq!(crate::keys::encode(key, false), [byte]);
        }
    }
}
