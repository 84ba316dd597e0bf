//! The kinds of pane. A pane knows nothing of its siblings, the layout, or who is attached.

mod diff;
mod editor;
mod explorer;
mod failed;
mod job;
mod shared;
mod shell;
mod watcher;

use std::any::Any;
use std::ops::Range;
use std::path::PathBuf;
use std::pin::Pin;

use anyhow::{Result, bail};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

pub use diff::DiffPane;
pub use editor::{DraftChange, EditorPane};
pub use failed::FailedPane;
pub use job::Job;
pub use shared::{Effect, Link, Shared};
pub use shell::ShellPane;

use crate::config::Theme;
use crate::keys::Input;
use crate::layout::{Kind, PaneSpec, Size};
use crate::protocol::{PaneState, PaneText, Part};
use crate::tty::Cursor;

pub struct View<'a> {
    pub area: Rect,
    pub focused: bool,
    pub theme: &'a Theme,
    /// The canvas no longer holds what the pane drew last time.
    pub from_scratch: bool,
}

pub struct Drawn {
    /// The rows that may have changed, counted from the pane's top.
    pub rows: Range<u16>,
    pub cursor: Option<Cursor>,
}

impl Drawn {
    fn everything(view: &View, cursor: Option<Cursor>) -> Self {
        Self { rows: 0..view.area.height, cursor }
    }
}

/// Completes when a closed pane's processes have ended.
pub type Ending = Pin<Box<dyn Future<Output = ()> + Send>>;

/// No method may block. Slow work goes to a [`Job`], which wakes the pane when it is done.
pub trait Pane: Any {
    fn title(&self) -> String;

    fn draw(&mut self, canvas: &mut Buffer, view: &View) -> Drawn;

    fn input(&mut self, input: Input);

    /// Runs after the pane's waker was used.
    fn update(&mut self);

    fn text(&self) -> String;

    /// Writes what would bring the pane back.
    fn describe(&self, spec: &mut PaneSpec);

    fn read(&self, part: Part) -> Result<PaneText> {
        if part == Part::LastCommand {
            bail!("only a shell pane has a last command");
        }
        Ok(PaneText::Plain { text: self.text() })
    }

    fn resize(&mut self, _size: Size) {}

    /// The settings have changed.
    fn configure(&mut self) {}

    /// Files may have changed on disk.
    fn refresh(&mut self) {}

    /// It has work in progress that will change its text.
    fn is_busy(&self) -> bool {
        false
    }

    /// While this is false, input is kept for it.
    fn takes_input(&self) -> bool {
        true
    }

    /// It has finished starting, so a script can go on.
    fn is_ready(&self) -> bool {
        !self.is_busy()
    }

    fn state(&self) -> PaneState {
        PaneState::Idle
    }

    fn cwd(&self) -> Option<PathBuf> {
        None
    }

    /// The file whose contents it shows.
    fn file(&self) -> Option<PathBuf> {
        None
    }

    /// A process that closing would end, although the pane's state is idle.
    fn background_job(&self) -> Option<String> {
        None
    }

    /// The name of a file whose unsaved text no other pane holds.
    fn unsaved(&self) -> Option<String> {
        None
    }

    /// With `discard`, the user has agreed to lose unsaved text.
    fn close(self: Box<Self>, _discard: bool) -> Option<Ending> {
        None
    }
}

/// With `hold`, a pane's command waits for Enter instead of starting.
pub fn create(spec: &PaneSpec, link: Link, size: Size, hold: bool) -> Result<Box<dyn Pane>> {
    Ok(match spec.kind {
        Kind::Shell | Kind::Agent => Box::new(ShellPane::new(spec, link, size, hold)?),
        Kind::Editor => Box::new(EditorPane::new(spec, link)),
        Kind::Files => Box::new(explorer::ExplorerPane::new(spec, link)),
        Kind::Diff => Box::new(DiffPane::new(spec, link)),
    })
}

/// A pane's saved state, or a fresh one.
fn saved_state<T: serde::de::DeserializeOwned + Default>(spec: &PaneSpec) -> T {
    spec.state.as_ref().and_then(|state| T::deserialize(state).ok()).unwrap_or_default()
}
