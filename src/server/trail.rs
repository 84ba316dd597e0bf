//! The views that the user has been in, for going back.

use std::path::PathBuf;

use super::workspace::Workspace;
use crate::layout::PaneId;
use crate::panes::{EditorPane, Pane};

const LONGEST: usize = 100;

/// A pane, and the file that it showed. The last one is the present.
#[derive(Default)]
pub struct Trail(Vec<(PaneId, Option<PathBuf>)>);

impl Workspace {
    pub fn note_view(&mut self) {
        let pane = self.tabs.focused();
        let view = (pane, self.slot(pane).ok().and_then(|slot| slot.pane().file()));
        let trail = &mut self.trail.0;
        if trail.last() != Some(&view) {
            trail.drain(..trail.len().saturating_sub(LONGEST));
            trail.push(view);
        }
    }

    /// False if there is nowhere to go back to.
    pub fn go_back(&mut self) -> bool {
        self.note_view();
        let present = self.trail.0.pop();
        while let Some(view) = self.trail.0.pop() {
            let (pane, file) = view.clone();
            let is_still_open = |editor: &EditorPane| {
                file.as_ref().map_or(editor.file().is_none(), |file| editor.has_open(file))
            };
            if Some(view) != present
                && self.slot(pane).is_ok_and(|slot| slot.as_kind().is_none_or(is_still_open))
            {
                self.focus(pane);
                file.map(|file| self.change(pane, |editor: &mut EditorPane| editor.open(&file.into())));
                return true;
            }
        }
        false
    }
}
