//! Text as a value: a rope with undo, its bytes on disk, and its syntax tree. It draws nothing.

mod buffer;
mod diff;
pub mod file;
mod format;
mod marks;
pub mod syntax;
mod undo;

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

pub use buffer::{Anchor, Buffer, Splice, Version};
pub use diff::merge;
pub use format::{Format, NotText};
pub use undo::Undone;

pub use marks::Marks;

pub const TAB_STOP: usize = 8;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Pos {
    pub line: usize,
    /// Offset in bytes from the start of the line.
    pub byte: usize,
}

impl Pos {
    pub fn new(line: usize, byte: usize) -> Self {
        Self { line, byte }
    }

    /// Where `text` ends when it starts here.
    pub fn after(self, text: &str) -> Self {
        match text.rfind('\n') {
            Some(last) => Self::new(self.line + text.matches('\n').count(), text.len() - last - 1),
            None => Self::new(self.line, self.byte + text.len()),
        }
    }
}

/// Anything that can be read line by line, so that motions work on more than ropes.
pub trait Lines {
    /// At least one.
    fn line_count(&self) -> usize;

    /// Without its line ending.
    fn line(&self, index: usize) -> Cow<'_, str>;

    /// Some lines around `index`, and whether they surely hold no match. A text that is stored in blocks
    /// can rule out a whole block faster than line by line.
    fn stretch_without(
        &self,
        _pattern: &regex::bytes::Regex,
        _index: usize,
        _forward: bool,
    ) -> (std::ops::Range<usize>, bool) {
        (0..self.line_count(), false)
    }

    fn mark(&self, _name: char) -> Option<Pos> {
        None
    }

    fn last_line(&self) -> usize {
        self.line_count() - 1
    }

    fn line_end(&self, line: usize) -> Pos {
        Pos::new(line, self.line(line).len())
    }

    /// One character on, but not past the line's end.
    fn right_of(&self, pos: Pos) -> Pos {
        Pos::new(pos.line, next_boundary(&self.line(pos.line), pos.byte))
    }

    /// One character back, but not past the line's start.
    fn left_of(&self, pos: Pos) -> Pos {
        Pos::new(pos.line, previous_boundary(&self.line(pos.line), pos.byte))
    }

    fn column_at(&self, pos: Pos) -> usize {
        column_of(&self.line(pos.line), pos.byte)
    }

    fn at_column(&self, line: usize, column: usize) -> Pos {
        Pos::new(line, byte_at_column(&self.line(line), column))
    }

    /// The nearest position that exists. It may be just past a line's last character.
    fn clamp(&self, pos: Pos) -> Pos {
        let line = pos.line.min(self.last_line());
        Pos::new(line, self.line(line).floor_char_boundary(pos.byte))
    }

    fn slice(&self, start: Pos, end: Pos) -> String {
        let mut text = String::new();
        for index in start.line..=end.line {
            let line = self.line(index);
            let from = if index == start.line { start.byte } else { 0 };
            if index == end.line {
                text.push_str(&line[from..end.byte]);
            } else {
                text.extend([&line[from..], "\n"]);
            }
        }
        text
    }
}

/// The offset after the character at `byte`, with its combining marks.
pub fn next_boundary(line: &str, byte: usize) -> usize {
    byte + line[byte..].graphemes(true).next().map_or(0, str::len)
}

pub fn previous_boundary(line: &str, byte: usize) -> usize {
    byte - line[..byte].graphemes(true).next_back().map_or(0, str::len)
}

/// One character of a line as it appears on screen.
pub struct Glyph<'a> {
    pub byte: usize,
    pub column: usize,
    pub width: usize,
    pub text: &'a str,
}

impl<'a> Glyph<'a> {
    /// What to draw. Control and invisible characters get a name, so they cannot hide or act.
    pub fn shown(&self) -> Cow<'a, str> {
        match self.text.chars().next().unwrap_or(' ') {
            '\t' => " ".repeat(TAB_STOP - self.column % TAB_STOP).into(),
            c if c.is_ascii_control() => format!("^{}", char::from(c as u8 ^ 0x40)).into(),
            c if c.is_control() || self.text.width() == 0 => format!("<{:x}>", u32::from(c)).into(),
            _ => self.text.into(),
        }
    }
}

pub fn glyphs(line: &str) -> impl Iterator<Item = Glyph<'_>> {
    line.grapheme_indices(true).scan(0, |column, (byte, text)| {
        let mut glyph = Glyph { byte, column: *column, width: 1, text };
        if !matches!(text.as_bytes(), [b' '..=b'~']) {
            glyph.width = glyph.shown().width();
        }
        *column += glyph.width;
        Some(glyph)
    })
}

/// The screen column at which the character at `byte` starts.
pub fn column_of(line: &str, byte: usize) -> usize {
    glyphs(&line[..byte]).last().map_or(0, |glyph| glyph.column + glyph.width)
}

/// The character that covers screen `column`, or the end of the line.
pub fn byte_at_column(line: &str, column: usize) -> usize {
    glyphs(line).find(|glyph| glyph.column + glyph.width > column).map_or(line.len(), |glyph| glyph.byte)
}

/// `text` with every control character but line feed and tab named, so no terminal can act on it.
pub fn printable(text: &str) -> Cow<'_, str> {
    let acts = |c: char| c.is_control() && c != '\n' && c != '\t';
    if !text.contains(acts) {
        return text.into();
    }
    let text = text.replace("\r\n", "\n");
    let shown = |(byte, c): (usize, char)| {
        let text = &text[byte..byte + c.len_utf8()];
        if acts(c) { Glyph { byte, column: 0, width: 0, text }.shown() } else { text.into() }
    };
    text.char_indices().map(shown).collect::<String>().into()
}
