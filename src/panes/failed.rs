//! Stands in for a pane that could not start, or that panicked.

use ratatui::buffer::Buffer;

use super::{Drawn, Pane, View};
use crate::keys::Input;
use crate::layout::PaneSpec;
use crate::protocol::PaneState;
use crate::ui;

pub struct FailedPane {
    pub message: String,
}

impl Pane for FailedPane {
    fn title(&self) -> String {
        "failed".into()
    }

    fn draw(&mut self, canvas: &mut Buffer, view: &View) -> Drawn {
        ui::fill(canvas, view.area, view.theme.text);
        ui::draw_hint(canvas, view.area, &self.message, view.theme.error);
        Drawn::everything(view, None)
    }

    fn input(&mut self, _: Input) {}

    fn update(&mut self) {}

    fn text(&self) -> String {
        self.message.clone()
    }

    /// The pane comes back as it was first described.
    fn describe(&self, _: &mut PaneSpec) {}

    fn state(&self) -> PaneState {
        PaneState::Failed
    }
}
