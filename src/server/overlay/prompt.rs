//! Asks for the last argument of a command.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::{Overlay, Step};
use crate::config::Theme;
use crate::keys::{self, Input, Key};
use crate::tty::Cursor;
use crate::ui::Field;

pub struct Prompt {
    pub title: &'static str,
    pub command: &'static str,
    pub field: Field,
}

impl Overlay for Prompt {
    fn draw(&mut self, canvas: &mut Buffer, window: Rect, theme: &Theme) -> Option<Cursor> {
        let inside = super::draw_box(canvas, window, theme, self.title, (super::inner_width(window, 40), 1));
        self.field.draw(canvas, inside)
    }

    fn input(&mut self, input: Input) -> Step {
        match input {
            _ if super::cancels(&input) => return Step::Close,
            Input::Key(Key::ENTER) => return Step::Run(vec![self.command.to_owned(), self.field.text()]),
            Input::Key(key) => self.field.key(key),
            Input::Escaped(key) => self.field.key(key.with_alt()),
            Input::Paste(bytes) => self.field.insert(&keys::pasted_text(&bytes).replace('\n', " ")),
        }
        Step::Stay
    }
}
