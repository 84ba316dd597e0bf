//! Keys by name: `C-b` or `Ctrl+B` in keymaps, and Vim's `<C-b>` notation in scripts.

use std::fmt;
use std::str::FromStr;

use super::{Code, Key, Mods};

/// The first name of each key is the one that is shown.
const NAMES: &[(&str, Code)] = &[
    ("Space", Code::Char(' ')),
    ("Enter", Code::Enter),
    ("CR", Code::Enter),
    ("Return", Code::Enter),
    ("Tab", Code::Tab),
    ("Backspace", Code::Backspace),
    ("BS", Code::Backspace),
    ("Esc", Code::Esc),
    ("Escape", Code::Esc),
    ("Up", Code::Up),
    ("Down", Code::Down),
    ("Left", Code::Left),
    ("Right", Code::Right),
    ("Home", Code::Home),
    ("End", Code::End),
    ("PageUp", Code::PageUp),
    ("PageDown", Code::PageDown),
    ("Insert", Code::Insert),
    ("Delete", Code::Delete),
    ("Del", Code::Delete),
];

/// Characters that Vim's notation has to spell out.
const SPELLED: [(&str, char); 3] = [("lt", '<'), ("Bar", '|'), ("Bslash", '\\')];

const MODIFIERS: [(Mods, &[&str]); 4] = [
    (Mods::CTRL, &["C", "Ctrl", "Control"]),
    (Mods::ALT, &["M", "A", "Alt", "Meta"]),
    (Mods::SHIFT, &["S", "Shift"]),
    (Mods::SUPER, &["D", "Super", "Cmd"]),
];

impl FromStr for Key {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let bracketed = text.strip_prefix('<').and_then(|rest| rest.strip_suffix('>'));
        let mut name = bracketed.unwrap_or(text);
        let mut mods = Mods::NONE;
        while let Some((modifier, rest)) = split_modifier(name) {
            mods = mods.with(modifier);
            name = rest;
        }
        let code = match code_named(name).ok_or_else(|| format!("`{text}` is not a key"))? {
            // "Alt+M" names the key cap, while "M-M" means a capital, as in tmux and Vim.
            Code::Char(c) if text.len() > 2 && text.contains('+') => Code::Char(c.to_ascii_lowercase()),
            code => code,
        };
        Ok(Self::new(code, mods))
    }
}

fn split_modifier(text: &str) -> Option<(Mods, &str)> {
    let (name, rest) = text.split_once(['-', '+']).filter(|(_, rest)| !rest.is_empty())?;
    let (mods, _) = MODIFIERS.iter().find(|(_, names)| names.iter().any(|n| n.eq_ignore_ascii_case(name)))?;
    Some((*mods, rest))
}

fn code_named(name: &str) -> Option<Code> {
    if let Ok(c) = name.parse() {
        return Some(Code::Char(c));
    }
    let mut known = NAMES.iter().copied().chain(SPELLED.map(|(name, c)| (name, Code::Char(c))));
    if let Some((_, code)) = known.find(|(known, _)| known.eq_ignore_ascii_case(name)) {
        return Some(code);
    }
    name.strip_prefix(['f', 'F'])?.parse().ok().filter(|number| (1..=12).contains(number)).map(Code::F)
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for (_, names) in MODIFIERS.iter().filter(|(modifier, _)| self.mods.has(*modifier)) {
            write!(f, "{}-", names[0])?;
        }
        match (NAMES.iter().find(|(_, code)| *code == self.code), self.code) {
            (Some((name, _)), _) => f.write_str(name),
            (None, Code::Char(c)) => write!(f, "{c}"),
            (None, Code::F(number)) => write!(f, "F{number}"),
            (None, code) => write!(f, "{code:?}"),
        }
    }
}

/// Reads `ciwx<Esc>:w<CR>`. As in Vim, a `<` that starts no key name is itself.
pub fn parse_notation(mut text: &str) -> Vec<Key> {
    let mut keys = Vec::new();
    while let Some(c) = text.chars().next() {
        let (key, length) = bracketed_key(text).unwrap_or_else(|| {
            let key = match c {
                '\n' | '\r' => Key::ENTER,
                '\t' => Key::plain(Code::Tab),
                '\x1b' => Key::ESC,
                _ => Key::char(c),
            };
            (key, c.len_utf8())
        });
        keys.push(key);
        text = &text[length..];
    }
    keys
}

fn bracketed_key(text: &str) -> Option<(Key, usize)> {
    const LONGEST_NAME: usize = 32;
    let end = text.strip_prefix('<')?.bytes().take(LONGEST_NAME).position(|byte| byte == b'>')?;
    let name = &text[1..=end];
    name.chars().nth(1)?;
    Some((name.parse().ok()?, end + 2))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_chord_agree() {
        for name in ["C-b", "c-B", "Ctrl+B", "ctrl-b", "<C-b>"] {
            assert_eq!(name.parse(), Ok(Key::ctrl('b')), "{name}");
        }
        assert_eq!("Alt+M".parse::<Key>(), "M-m".parse());
        assert_eq!("Alt+Shift+M".parse::<Key>(), "M-M".parse());
        assert_eq!("C--".parse(), Ok(Key::ctrl('-')));
        assert!("Hyper+x".parse::<Key>().is_err());
    }

    #[test]
    fn notation_keeps_angle_brackets_that_name_no_key() {
        let shown: Vec<_> = parse_notation("<T><lt><cr><<C-w>").iter().map(Key::to_string).collect();
        assert_eq!(shown, ["<", "T", ">", "<", "Enter", "<", "C-w"]);
    }
}
