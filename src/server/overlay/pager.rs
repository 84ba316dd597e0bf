//! Text to read and scroll, perhaps with a question at its end.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;
use unicode_width::UnicodeWidthStr;

use super::{Overlay, Step};
use crate::config::Theme;
use crate::keys::{Input, Key};
use crate::tty::Cursor;
use crate::ui::{self, ListCursor};

const NARROWEST: usize = 40;

pub struct Pager {
    title: &'static str,
    text: String,
    on_yes: Option<Vec<String>>,
    /// The command that `/` runs.
    on_search: Option<&'static str>,
    /// Its selection is the top row.
    scroll: ListCursor,
    last_top: usize,
    is_end_seen: bool,
}

impl Pager {
    pub fn new(title: &'static str, text: &str) -> Self {
        Self {
            title,
            text: text.to_owned(),
            on_yes: None,
            on_search: None,
            scroll: ListCursor::default(),
            last_top: 0,
            is_end_seen: false,
        }
    }

    /// Only `y` answers with yes.
    pub fn question(title: &'static str, text: &str, on_yes: [&str; 2]) -> Self {
        Self { on_yes: Some(on_yes.map(str::to_owned).into()), is_end_seen: true, ..Self::new(title, text) }
    }

    pub fn searched_by(self, command: &'static str) -> Self {
        Self { on_search: Some(command), ..self }
    }

    /// Yes counts only once the end of the text has been on screen.
    pub fn must_be_read(self) -> Self {
        Self { is_end_seen: false, ..self }
    }
}

impl Overlay for Pager {
    fn draw(&mut self, canvas: &mut Buffer, window: Rect, theme: &Theme) -> Option<Cursor> {
        let width = ui::popup_width(
            window,
            self.text.lines().map(UnicodeWidthStr::width).max().unwrap_or(0).max(NARROWEST),
        );
        let lines = ui::paragraph(&self.text, Style::new(), width);
        let (body, footer) =
            ui::split_bottom(ui::draw_popup(canvas, window, theme, self.title, (width, lines.len() + 1)), 1);
        self.last_top = lines.len().saturating_sub(body.height.into());
        self.scroll.visible(self.last_top + 1, body.height);
        self.is_end_seen |= self.scroll.selected == self.last_top && !body.is_empty();
        ui::draw_lines(canvas, body, &lines[self.scroll.selected..]);
        let keys = match self.on_yes {
            Some(_) if self.is_end_seen => "y yes · n no",
            Some(_) => "j scrolls to the rest · n no",
            None if self.last_top > 0 => "j k scroll · q closes",
            None => "q closes",
        };
        ui::draw_line_right(canvas, footer, &ui::span(keys, theme.accent).into());
        None
    }

    fn input(&mut self, input: Input) -> Step {
        match input {
            Input::Key(key) if self.scroll.key(key, self.last_top + 1) => Step::Stay,
            Input::Key(key) if key == Key::char('y') && self.on_yes.is_some() => {
                self.on_yes.take_if(|_| self.is_end_seen).map_or(Step::Stay, Step::Run)
            }
            Input::Key(key) if key == Key::char('/') => {
                self.on_search.map_or(Step::Stay, |command| Step::Run(vec![command.into()]))
            }
            Input::Key(_) => Step::Close,
            Input::Mouse(mouse) => {
                self.scroll.step(mouse.scroll().unwrap_or(0), self.last_top + 1);
                Step::Stay
            }
            _ => Step::Stay,
        }
    }
}
