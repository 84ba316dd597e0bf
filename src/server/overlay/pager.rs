//! A command's output, to read and scroll.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;
use unicode_width::UnicodeWidthStr;

use super::{Overlay, Step};
use crate::config::Theme;
use crate::keys::Input;
use crate::tty::Cursor;
use crate::ui::{self, ListCursor};

pub struct Pager {
    title: String,
    text: String,
    /// Its selection is the top row.
    scroll: ListCursor,
    last_top: usize,
}

impl Pager {
    pub fn new(title: &str, text: &str) -> Self {
        Self {
            title: format!("{title} · j k scroll · q closes"),
            text: text.to_owned(),
            scroll: ListCursor::default(),
            last_top: 0,
        }
    }
}

impl Overlay for Pager {
    fn draw(&mut self, canvas: &mut Buffer, window: Rect, theme: &Theme) -> Option<Cursor> {
        let widest = self.text.lines().chain([self.title.as_str()]).map(UnicodeWidthStr::width).max();
        let width = super::inner_width(window, widest.unwrap_or(0));
        let lines = ui::paragraph(&self.text, Style::new(), width);
        let inside = super::draw_box(canvas, window, theme, &self.title, (width, lines.len()));
        self.last_top = lines.len().saturating_sub(inside.height.into());
        self.scroll.visible(self.last_top + 1, inside.height);
        ui::draw_lines(canvas, inside, &lines[self.scroll.selected..]);
        None
    }

    fn input(&mut self, input: Input) -> Step {
        match input {
            Input::Key(key) if self.scroll.key(key, self.last_top + 1) => Step::Stay,
            _ => Step::Close,
        }
    }
}
