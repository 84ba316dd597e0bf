//! A number on each pane, to be typed to focus it.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::{Overlay, Step};
use crate::config::Theme;
use crate::keys::{Input, Key};
use crate::layout::Area;
use crate::tty::Cursor;
use crate::ui;

pub struct Numbers {
    pub frames: Vec<Area>,
    pub typed: usize,
}

impl Overlay for Numbers {
    fn draw(&mut self, canvas: &mut Buffer, window: Rect, theme: &Theme) -> Option<Cursor> {
        for (frame, number) in self.frames.iter().zip(1..) {
            let label = format!("  {number}  ");
            let width = (label.len() as u16).min(frame.cols);
            let badge = Rect::new(frame.x + (frame.cols - width) / 2, frame.y + frame.rows / 2, width, 1)
                .intersection(window);
            ui::cover(canvas, badge, theme.status_active);
            ui::draw_line(
                canvas,
                badge,
                &if width < label.len() as u16 { label.trim() } else { &label }.into(),
            );
        }
        None
    }

    fn input(&mut self, input: Input) -> Step {
        let Input::Key(key) = input else { return Step::Stay };
        match key.text().and_then(|c| c.to_digit(10)) {
            Some(digit) => self.typed = self.typed * 10 + digit as usize,
            None if key == Key::ENTER && self.typed > 0 => {}
            None => return Step::Close,
        }
        // With ten panes or more, a 1 may be the start of a longer number.
        if key != Key::ENTER && self.typed * 10 <= self.frames.len() {
            Step::Stay
        } else {
            Step::Run(vec!["pane.focus".into(), self.typed.to_string()])
        }
    }
}
