//! Asks for the last argument of a command.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::{Overlay, Step};
use crate::config::Theme;
use crate::keys::{Input, Key};
use crate::tty::Cursor;
use crate::ui::{self, Field};

pub struct Prompt {
    pub title: &'static str,
    pub command: &'static str,
    pub field: Field,
}

impl Overlay for Prompt {
    fn draw(&mut self, canvas: &mut Buffer, window: Rect, theme: &Theme) -> Option<Cursor> {
        let inside = ui::draw_popup(canvas, window, theme, self.title, (ui::popup_width(window, 40), 1));
        self.field.draw(canvas, inside)
    }

    fn input(&mut self, input: Input) -> Step {
        match input {
            _ if ui::cancels(&input) => return Step::Close,
            Input::Key(Key::ENTER) => return Step::Run(vec![self.command.to_owned(), self.field.text()]),
            _ => self.field.input_on_one_line(&input),
        }
        Step::Stay
    }
}
