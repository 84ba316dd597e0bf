//! A text field with a shell's editing keys.

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::style::Style;
use ratatui::widgets::Widget;
use ratatui_textarea::{self as textarea, TextArea, WrapMode};

use crate::keys::{self, Code, Input, Key, Mods};
use crate::text;
use crate::tty::Cursor;

pub struct Field(TextArea<'static>);

impl Field {
    pub fn new(text: &str) -> Self {
        let mut area = TextArea::default();
        // The terminal's own cursor is used instead of a painted one.
        area.set_cursor_style(Style::new());
        area.set_cursor_line_style(Style::new());
        let mut field = Self(area);
        field.insert(text);
        field
    }

    pub fn wrapping(mut self) -> Self {
        self.0.set_wrap_mode(WrapMode::WordOrGlyph);
        self
    }

    pub fn text(&self) -> String {
        self.0.lines().join("\n")
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn take(&mut self) -> String {
        let text = self.text();
        self.0.clear();
        text
    }

    pub fn insert(&mut self, text: &str) {
        self.0.insert_str(text::printable(text));
    }

    pub fn input_on_one_line(&mut self, input: &Input) {
        match input {
            Input::Key(key) => self.key(*key),
            Input::Escaped(key) => self.key(key.with_alt()),
            Input::Paste(bytes) => self.insert(&keys::pasted_text(bytes).replace('\n', " ")),
            _ => {}
        }
    }

    /// Enter is left to the owner.
    pub fn key(&mut self, key: Key) {
        let (ctrl, alt) = (key.mods.has(Mods::CTRL), key.mods.has(Mods::ALT));
        let key = match key.code {
            // The library would take Ctrl+U for undo, and Ctrl+J for this.
            Code::Char('u') if ctrl => {
                self.0.delete_line_by_head();
                return;
            }
            Code::Char('j' | 'm') if ctrl => return,
            Code::Char(c) => textarea::Key::Char(c),
            Code::Backspace => textarea::Key::Backspace,
            Code::Delete => textarea::Key::Delete,
            Code::Left => textarea::Key::Left,
            Code::Right => textarea::Key::Right,
            Code::Up => textarea::Key::Up,
            Code::Down => textarea::Key::Down,
            Code::Home => textarea::Key::Home,
            Code::End => textarea::Key::End,
            _ => return,
        };
        self.0.input(textarea::Input { key, ctrl, alt, shift: false });
    }

    /// The rows that it would fill at this width, up to `most`.
    pub fn height(&self, width: u16, most: usize) -> usize {
        let rows = |line: &String| super::paragraph(line, Style::new(), width).len().max(1);
        self.0.lines().iter().take(most).map(rows).sum::<usize>().min(most)
    }

    pub fn draw(&self, canvas: &mut Buffer, area: Rect) -> Option<Cursor> {
        if area.is_empty() {
            return None;
        }
        (&self.0).render(area, canvas);
        let (cursor, (top, left)) = (self.0.screen_cursor(), self.0.scroll_offset());
        let x = area.x + (cursor.col as u16).saturating_sub(left).min(area.width - 1);
        let y = area.y + (cursor.row as u16).saturating_sub(top).min(area.height - 1);
        Some(Cursor::new(Position::new(x, y), Cursor::DEFAULT))
    }
}
