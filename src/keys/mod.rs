//! Keys, mouse events and pastes as values, and their spellings: as bytes and as names.

mod decode;
mod encode;
mod mouse;
mod names;

pub use decode::{Decoder, parse_color};
pub use encode::{KeyModes, encode};
pub use mouse::{Mouse, MouseAction};
pub use names::parse_notation;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Code {
    Char(char),
    Enter,
    Tab,
    Backspace,
    Esc,
    Up,
    Down,
    Right,
    Left,
    Home,
    End,
    PageUp,
    PageDown,
    Insert,
    Delete,
    F(u8),
}

/// Modifier bits, numbered as xterm and kitty number them on the wire.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Mods(u8);

impl Mods {
    pub const NONE: Self = Self(0);
    pub const SHIFT: Self = Self(1);
    pub const ALT: Self = Self(2);
    pub const CTRL: Self = Self(4);
    pub const SUPER: Self = Self(8);

    pub const fn has(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub const fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub const fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key {
    pub mods: Mods,
    pub code: Code,
}

impl Key {
    pub const ESC: Self = Self::plain(Code::Esc);
    pub const ENTER: Self = Self::plain(Code::Enter);

    /// Gives each chord one spelling. Shift is part of a typed character (`A`), but stays a
    /// modifier beside Ctrl, where the letter is always lower case.
    pub fn new(code: Code, mods: Mods) -> Self {
        match code {
            Code::Char(c) if mods.has(Mods::CTRL) => Self { code: Code::Char(c.to_ascii_lowercase()), mods },
            Code::Char(c) if mods.has(Mods::SHIFT) => Self {
                code: Code::Char(c.to_uppercase().next().unwrap_or(c)),
                mods: mods.without(Mods::SHIFT),
            },
            _ => Self { code, mods },
        }
    }

    pub const fn plain(code: Code) -> Self {
        Self { code, mods: Mods::NONE }
    }

    pub const fn char(c: char) -> Self {
        Self::plain(Code::Char(c))
    }

    pub const fn ctrl(c: char) -> Self {
        Self { code: Code::Char(c), mods: Mods::CTRL }
    }

    pub const fn with_alt(self) -> Self {
        Self { code: self.code, mods: self.mods.with(Mods::ALT) }
    }

    /// The key in the same place on a US keyboard, if this is a letter of a Cyrillic layout.
    pub fn on_latin_layout(self) -> Self {
        const CYRILLIC: &str = "йцукенгшщзхъфывапролджэячсмитьбюёіїєЙЦУКЕНГШЩЗХЪФЫВАПРОЛДЖЭЯЧСМИТЬБЮЁІЇЄ№";
        const LATIN: &str = "qwertyuiop[]asdfghjkl;'zxcvbnm,.`s]'QWERTYUIOP{}ASDFGHJKL:\"ZXCVBNM<>~S}\"#";
        let latin =
            CYRILLIC.chars().zip(LATIN.chars()).find(|(cyrillic, _)| self.code == Code::Char(*cyrillic));
        latin.map_or(self, |(_, latin)| Self::new(Code::Char(latin), self.mods))
    }

    /// The character that this key types, if it is not a chord.
    pub fn text(self) -> Option<char> {
        match self.code {
            Code::Char(c) if self.mods == Mods::NONE => Some(c),
            _ => None,
        }
    }

    /// The letter of a plain Ctrl chord.
    pub fn control(self) -> Option<char> {
        match self.code {
            Code::Char(c) if self.mods == Mods::CTRL => Some(c),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Input {
    Key(Key),
    /// Esc with a key right behind it. Older terminals send Alt chords this way, so only the
    /// receiver can decide which of the two was meant.
    Escaped(Key),
    Paste(Vec<u8>),
    Mouse(Mouse),
    /// The window, or the pane, has gained or lost the focus.
    Focus(bool),
    Report(Report),
}

/// What a terminal says about itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Report {
    Foreground([u8; 3]),
    Background([u8; 3]),
    /// It has switched between light and dark.
    ColorsChanged,
}

/// Pasted bytes as text with `\n` line ends. Terminals send a pasted line break as `\r`.
pub fn pasted_text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).replace("\r\n", "\n").replace('\r', "\n")
}

/// Keys sent as `CSI 1 ; mods LETTER`, or as `SS3 LETTER`.
const LETTER_KEYS: [(u8, Code); 10] = [
    (b'A', Code::Up),
    (b'B', Code::Down),
    (b'C', Code::Right),
    (b'D', Code::Left),
    (b'H', Code::Home),
    (b'F', Code::End),
    (b'P', Code::F(1)),
    (b'Q', Code::F(2)),
    (b'R', Code::F(3)),
    (b'S', Code::F(4)),
];

/// Keys sent as `CSI NUMBER ; mods ~`. Home, End and F1 to F4 come this way from tmux and rxvt.
const TILDE_KEYS: [(u32, Code); 20] = [
    (1, Code::Home),
    (2, Code::Insert),
    (3, Code::Delete),
    (4, Code::End),
    (5, Code::PageUp),
    (6, Code::PageDown),
    (7, Code::Home),
    (8, Code::End),
    (11, Code::F(1)),
    (12, Code::F(2)),
    (13, Code::F(3)),
    (14, Code::F(4)),
    (15, Code::F(5)),
    (17, Code::F(6)),
    (18, Code::F(7)),
    (19, Code::F(8)),
    (20, Code::F(9)),
    (21, Code::F(10)),
    (23, Code::F(11)),
    (24, Code::F(12)),
];

pub const PASTE_START: &[u8] = b"\x1b[200~";
pub const PASTE_END: &[u8] = b"\x1b[201~";
