//! Questions and lists that lie over the panes and take the keys. They act only by naming a command.

mod confirm;
mod pager;
mod prompt;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::widgets::{Block, BorderType, Widget};

pub use confirm::Confirm;
pub use pager::Pager;
pub use prompt::Prompt;

use crate::config::Theme;
use crate::keys::{Input, Key};
use crate::layout::PaneId;
use crate::tty::Cursor;
use crate::ui;

pub struct Modal {
    pub overlay: Box<dyn Overlay>,
    /// The pane that its command is for.
    pub pane: PaneId,
}

pub enum Step {
    Stay,
    Close,
    /// Closes, and runs this command line.
    Run(Vec<String>),
}

pub trait Overlay {
    fn draw(&mut self, canvas: &mut Buffer, window: Rect, theme: &Theme) -> Option<Cursor>;

    fn input(&mut self, input: Input) -> Step;
}

fn cancels(input: &Input) -> bool {
    matches!(input, Input::Key(key) if [Key::ESC, Key::ctrl('c'), Key::ctrl('g')].contains(key))
}

/// The width inside a box that would like to be `wanted` wide.
fn inner_width(window: Rect, wanted: usize) -> u16 {
    wanted.min(window.width.saturating_sub(4).into()) as u16
}

/// Draws a titled box in the middle of the window, and returns its inside.
fn draw_box(
    canvas: &mut Buffer,
    window: Rect,
    theme: &Theme,
    title: &str,
    (width, rows): (u16, usize),
) -> Rect {
    let height = (rows + 2).min(window.height.into()) as u16;
    let width = (width + 4).min(window.width);
    let area = Rect::new((window.width - width) / 2, (window.height - height) / 2, width, height);
    ui::cover(canvas, area, theme.text.patch(theme.popup));
    let title = ui::span(&format!(" {title} "), theme.title_focused);
    let block =
        Block::bordered().border_type(BorderType::Rounded).border_style(theme.border_focused).title(title);
    let inside = ui::padded(block.inner(area));
    block.render(area, canvas);
    inside.intersection(window)
}
