//! Questions and lists that lie over the panes and take the keys. They act only by naming a command.

mod menu;
mod numbers;
mod pager;
mod prompt;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

pub use menu::Menu;
pub use numbers::Numbers;
pub use pager::Pager;
pub use prompt::Prompt;

use crate::config::Theme;
use crate::keys::Input;
use crate::layout::PaneId;
use crate::tty::Cursor;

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
    /// Runs this command line, and stays.
    Preview(Vec<String>),
}

pub trait Overlay {
    fn draw(&mut self, canvas: &mut Buffer, window: Rect, theme: &Theme) -> Option<Cursor>;

    fn input(&mut self, input: Input) -> Step;
}
