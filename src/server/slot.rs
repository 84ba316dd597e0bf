//! A pane with what the server keeps about it. A panic in the pane stops here.

use std::any::Any;
use std::collections::VecDeque;
use std::panic::{self, AssertUnwindSafe};
use std::time::Instant;

use crate::keys::Input;
use crate::layout::{Kind, PaneId, PaneSpec, Size};
use crate::panes::{Ending, FailedPane, Pane, ShellPane};

pub struct Slot {
    pub id: PaneId,
    /// As it was created, but for its name, which may change.
    pub spec: PaneSpec,
    pub size: Size,
    /// Goes up when the pane's text may have changed, other than by a refresh.
    pub revision: u64,
    /// Files have changed since the pane last looked.
    pub is_stale: bool,
    pub display: Display,
    pane: Box<dyn Pane>,
    /// Input that the pane is not ready for.
    backlog: VecDeque<Input>,
    is_refreshing: bool,
}

/// What the compositor keeps about a pane.
pub struct Display {
    pub is_dirty: bool,
    pub title: String,
    /// It has rung or notified since it was last drawn.
    pub wants_attention: bool,
    /// Runs ahead of the clock when the pane is drawn often. See `screen.rs`.
    pub pace: Instant,
}

impl Slot {
    pub fn new(id: PaneId, spec: PaneSpec, pane: Box<dyn Pane>, size: Size) -> Self {
        let display =
            Display { is_dirty: true, title: String::new(), wants_attention: false, pace: Instant::now() };
        let mut slot = Self {
            id,
            spec,
            size,
            revision: 0,
            is_stale: true,
            display,
            pane,
            backlog: VecDeque::new(),
            is_refreshing: false,
        };
        slot.guard(|pane| pane.resize(size));
        slot
    }

    pub fn pane(&self) -> &dyn Pane {
        &*self.pane
    }

    pub fn as_kind<P: Pane>(&self) -> Option<&P> {
        (self.pane() as &dyn Any).downcast_ref()
    }

    /// Nothing if the pane panicked, in which case the message takes its place.
    pub fn guard<T>(&mut self, act: impl FnOnce(&mut dyn Pane) -> T) -> Option<T> {
        let panic = match panic::catch_unwind(AssertUnwindSafe(|| act(&mut *self.pane))) {
            Ok(value) => return Some(value),
            Err(panic) => panic,
        };
        let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
        let message = format!(
            "This pane has crashed: {}\nThe other panes go on, and unsaved text comes back when its file is opened.",
            cause.unwrap_or("unknown cause")
        );
        let broken = std::mem::replace(&mut self.pane, Box::new(FailedPane { message }));
        if let Ok(Some(ending)) = panic::catch_unwind(AssertUnwindSafe(|| broken.close(false))) {
            tokio::spawn(ending);
        }
        self.touch();
        None
    }

    /// Acts on the pane if it is a `P`.
    pub fn change<P: Pane, T>(&mut self, act: impl FnOnce(&mut P) -> T) -> Option<T> {
        self.touch();
        self.guard(|pane| (pane as &mut dyn Any).downcast_mut().map(act)).flatten()
    }

    pub fn touch(&mut self) {
        self.revision += 1;
        self.display.is_dirty = true;
    }

    pub fn input(&mut self, input: Input) {
        self.backlog.push_back(input);
        self.display.pace = Instant::now();
        self.touch();
        self.feed();
    }

    pub fn update(&mut self) {
        self.guard(|pane| pane.update());
        // Counting a refresh would make a reader that refreshes wake itself for ever.
        self.revision += u64::from(!self.is_refreshing);
        self.is_refreshing &= self.pane.is_busy();
        self.display.is_dirty = true;
        self.feed();
    }

    fn feed(&mut self) {
        while self.pane.takes_input()
            && let Some(input) = self.backlog.pop_front()
        {
            self.guard(|pane| pane.input(input));
        }
    }

    pub fn refresh(&mut self) {
        self.is_stale = false;
        self.guard(|pane| pane.refresh());
        self.is_refreshing = self.pane.is_busy();
    }

    pub fn resize(&mut self, size: Size) {
        if size != self.size && size.cols > 0 && size.rows > 0 {
            self.size = size;
            self.guard(|pane| pane.resize(size));
        }
    }

    /// All input has been taken, and has had its effect.
    pub fn is_settled(&self) -> bool {
        self.backlog.is_empty() && !self.pane.is_busy()
    }

    pub fn is_ready(&self) -> bool {
        self.pane.is_ready()
    }

    pub fn pid(&self) -> Option<u32> {
        self.as_kind().and_then(ShellPane::pid)
    }

    pub fn label(&self) -> &str {
        self.spec.name.as_deref().unwrap_or(self.spec.kind.name())
    }

    pub fn title(&self) -> String {
        match self.pane.title() {
            detail if detail.is_empty() => self.label().to_owned(),
            file if self.spec.kind == Kind::Editor && self.spec.name.is_none() => file,
            detail => format!("{} · {detail}", self.label()),
        }
    }

    pub fn close(self, discard: bool) -> Option<Ending> {
        panic::catch_unwind(AssertUnwindSafe(|| self.pane.close(discard))).ok().flatten()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::protocol::PaneState;

    #[test]
    fn a_panic_is_shown_in_its_pane() {
        let pane = Box::new(FailedPane { message: "fine".into() });
        let mut slot = Slot::new(PaneId(1), PaneSpec::default(), pane, Size { cols: 10, rows: 2 });
        assert_eq!(slot.guard(|_| -> u8 { panic!("index {} is out of range", 7) }), None);
        assert_eq!(slot.pane().state(), PaneState::Failed);
        assert!(slot.pane().text().contains("index 7 is out of range"));
    }
}
