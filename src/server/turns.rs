//! Whose output is read when. Keys and the focused pane come first, and the other panes share what time is left.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use crate::layout::PaneId;

/// The loop looks for keys again once the other panes have had this long.
const SHARE: Duration = Duration::from_micros(50);
/// After a key they wait this long for its echo, which leaves the processors to the program that makes it.
const ECHO_PATIENCE: Duration = Duration::from_millis(1);

#[derive(Default)]
pub struct Turns {
    waiting: VecDeque<PaneId>,
    paused_until: Option<Instant>,
}

impl Turns {
    pub fn queue(&mut self, pane: PaneId) {
        if !self.waiting.contains(&pane) {
            self.waiting.push_back(pane);
        }
    }

    pub fn expect_echo(&mut self) {
        self.paused_until.get_or_insert(Instant::now() + ECHO_PATIENCE);
    }

    pub fn got_echo(&mut self) {
        self.paused_until = None;
    }

    /// When a waiting pane may go on.
    pub fn due(&self, now: Instant) -> Option<Instant> {
        self.waiting.front().map(|_| self.paused_until.unwrap_or(now))
    }

    /// The next pane for a share that began at `began`.
    pub fn next(&mut self, began: Instant) -> Option<PaneId> {
        self.paused_until.take_if(|until| *until <= began);
        self.waiting.pop_front_if(|_| self.paused_until.is_none() && began.elapsed() < SHARE)
    }
}
