//! The compositor: one canvas for the window, redrawn only where something has changed.

use std::ops::Range;
use std::task::Waker;
use std::time::{Duration, Instant};

use ratatui::buffer::Buffer;

use super::chrome;
use super::event::{Event, Hub};
use super::workspace::Workspace;
use crate::keys::Key;
use crate::layout::Area;
use crate::panes::{Job, View};
use crate::tty::Cursor;
use crate::{git, ui};

/// Each draw moves a pane's pace on by this much, so a busy pane is drawn about 60 times a second.
const FRAME: Duration = Duration::from_micros(16_667);
/// The pace may run this far ahead of the clock, so the few bursts after a quiet spell go out at once.
const BURST: Duration = Duration::from_millis(60);

pub struct Frame<'a> {
    pub canvas: &'a Buffer,
    pub cursor: Option<Cursor>,
    pub damage: Vec<Range<u16>>,
    /// When a pane that was held back may be drawn.
    pub next: Option<Instant>,
}

pub struct Screen {
    canvas: Buffer,
    cursor: Option<Cursor>,
    branch: Option<String>,
    branch_lookup: Job<Option<String>>,
    waker: Waker,
}

impl Screen {
    pub fn new(hub: &Hub) -> Self {
        Self {
            canvas: Buffer::default(),
            cursor: None,
            branch: None,
            branch_lookup: Job::default(),
            waker: hub.waker(|| Event::JobDone),
        }
    }

    pub fn compose(&mut self, workspace: &mut Workspace, pending: &[Key], now: Instant) -> Frame<'_> {
        let mut from_scratch = std::mem::take(&mut workspace.changes.screen);
        let (mut due, mut next) = (Vec::new(), None::<Instant>);
        for slot in workspace.slots_mut().filter(|slot| slot.display.is_dirty) {
            if slot.display.pace > now + BURST {
                next =
                    Some(next.map_or(slot.display.pace - BURST, |next| next.min(slot.display.pace - BURST)));
                continue;
            }
            slot.display.is_dirty = false;
            slot.display.pace = slot.display.pace.max(now) + FRAME;
            let title = slot.title();
            from_scratch |= title != slot.display.title;
            slot.display.title = title;
            due.push(slot.id);
        }
        from_scratch |= self.follow_branch(workspace, from_scratch);
        let is_covered = workspace.modal.is_some() || !workspace.notices.unread().is_empty();
        from_scratch |= is_covered && !due.is_empty();

        let window = ui::rect(Area::from(workspace.size()));
        let mut damage = Vec::new();
        if from_scratch {
            self.canvas.resize(window);
            self.cursor = None;
            chrome::draw_borders(&mut self.canvas, workspace);
            chrome::draw_status(&mut self.canvas, workspace, self.branch.as_deref(), pending);
            damage.push(0..u16::MAX);
        }
        if from_scratch || !due.is_empty() {
            let (theme, focus) = (workspace.look.theme.clone(), workspace.tabs.focused());
            for (id, frame) in workspace.arrangement().frames.clone() {
                let view = View {
                    area: ui::rect(frame.below_title()),
                    focused: id == focus,
                    theme: &theme,
                    from_scratch,
                };
                let Ok(slot) = workspace.slot_mut(id) else { continue };
                if view.area.is_empty() || !(from_scratch || due.contains(&id)) {
                    continue;
                }
                let drawn = slot.guard(|pane| pane.draw(&mut self.canvas, &view));
                if view.focused {
                    self.cursor = drawn
                        .as_ref()
                        .and_then(|drawn| drawn.cursor)
                        .filter(|cursor| view.area.contains(cursor.position));
                }
                damage
                    .extend(drawn.map(|drawn| view.area.y + drawn.rows.start..view.area.y + drawn.rows.end));
            }
        }
        if from_scratch {
            chrome::draw_notices(&mut self.canvas, workspace);
            if let Some(modal) = &mut workspace.modal {
                self.cursor = modal.overlay.draw(&mut self.canvas, window, &workspace.look.theme);
            }
        }
        Frame { canvas: &self.canvas, cursor: self.cursor, damage, next }
    }

    /// Looks the branch up when something has happened, such as a command's end. Returns whether it changed.
    fn follow_branch(&mut self, workspace: &Workspace, look_again: bool) -> bool {
        let changed = self
            .branch_lookup
            .take()
            .is_some_and(|branch| std::mem::replace(&mut self.branch, branch) != self.branch);
        if look_again
            && !self.branch_lookup.is_running()
            && let Some(repo) = workspace.site().repo.clone()
        {
            self.branch_lookup.start(&self.waker, move || git::head_name(&repo));
        }
        changed
    }
}
