//! A question that only `y` answers with yes.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;

use super::{Overlay, Step};
use crate::config::Theme;
use crate::keys::Input;
use crate::tty::Cursor;
use crate::ui;

pub struct Confirm {
    pub title: &'static str,
    pub question: String,
    pub on_yes: Vec<String>,
}

impl Overlay for Confirm {
    fn draw(&mut self, canvas: &mut Buffer, window: Rect, theme: &Theme) -> Option<Cursor> {
        let width = super::inner_width(window, 60);
        let mut lines = ui::paragraph(&self.question, Style::new(), width);
        lines.extend(ui::paragraph("\ny yes   n no", theme.accent, width));
        let inside = super::draw_box(canvas, window, theme, self.title, (width, lines.len()));
        ui::draw_lines(canvas, inside, &lines);
        None
    }

    fn input(&mut self, input: Input) -> Step {
        match input {
            Input::Key(key) if matches!(key.text(), Some('y' | 'Y')) => {
                Step::Run(std::mem::take(&mut self.on_yes))
            }
            _ => Step::Close,
        }
    }
}
