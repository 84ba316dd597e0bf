//! The box that questions and pickers appear in.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::widgets::{Block, BorderType, Widget};

use crate::config::Theme;
use crate::keys::{Input, Key};

pub fn cancels(input: &Input) -> bool {
    matches!(input, Input::Key(key) if [Key::ESC, Key::ctrl('c'), Key::ctrl('g')].contains(key))
}

/// The width inside a box that would like to be `wanted` wide.
pub fn popup_width(window: Rect, wanted: usize) -> u16 {
    wanted.min(window.width.saturating_sub(4).into()) as u16
}

/// Draws a titled box in the middle of `window`, and returns its inside.
pub fn draw_popup(
    canvas: &mut Buffer,
    window: Rect,
    theme: &Theme,
    title: &str,
    (width, rows): (u16, usize),
) -> Rect {
    let height = (rows + 2).min(window.height.into()) as u16;
    let width = (width + 4).min(window.width);
    let area = Rect::new(
        window.x + (window.width - width) / 2,
        window.y + (window.height - height) / 2,
        width,
        height,
    );
    super::padded(draw_frame(canvas, area, theme, title))
}

/// Returns the inside.
pub fn draw_frame(canvas: &mut Buffer, area: Rect, theme: &Theme, title: &str) -> Rect {
    super::cover(canvas, area, theme.text.patch(theme.popup));
    let title = super::span(&format!(" {title} "), theme.title_focused);
    let block =
        Block::bordered().border_type(BorderType::Rounded).border_style(theme.border_focused).title(title);
    let inside = block.inner(area);
    block.render(area, canvas);
    inside.intersection(area)
}
