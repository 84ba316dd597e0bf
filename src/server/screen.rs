//! The compositor: one canvas for the window, redrawn only where something has changed.

use std::ops::Range;
use std::task::Waker;
use std::time::{Duration, Instant};

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};

use super::event::{Event, Hub};
use super::routing::Routing;
use super::workspace::Workspace;
use super::{chrome, hints};
use crate::layout::{Area, PaneId};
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
    /// Each tab's index, and where its label is.
    tab_labels: Vec<(usize, Rect)>,
    branch: Option<String>,
    branch_lookup: Job<Option<String>>,
    waker: Waker,
}

impl Screen {
    pub fn new(hub: &Hub) -> Self {
        let waker = hub.waker(|| Event::JobDone);
        Self {
            canvas: Buffer::default(),
            cursor: None,
            tab_labels: Vec::new(),
            branch: None,
            branch_lookup: Job::default(),
            waker,
        }
    }

    pub fn canvas(&self) -> &Buffer {
        &self.canvas
    }

    pub fn tab_at(&self, x: u16, y: u16) -> Option<usize> {
        self.tab_labels.iter().find(|(_, label)| label.contains(Position::new(x, y))).map(|(index, _)| *index)
    }

    pub fn compose(&mut self, workspace: &mut Workspace, routing: &Routing, now: Instant) -> Frame<'_> {
        let shown = workspace.shown_panes();
        let (due, next) = take_due(workspace, &shown, now);
        let floating = workspace.floating();
        let is_covered = |pane: &PaneId| {
            let is_under_floating = floating.is_some_and(|(above, _)| above != *pane);
            let has_popup =
                workspace.modal.is_some() || routing.shows_hints() || !workspace.notices.unread().is_empty();
            is_under_floating || has_popup || routing.pointer.selection.is_some()
        };
        let mut from_scratch = due.iter().any(is_covered) | std::mem::take(&mut workspace.changes.screen);
        from_scratch |= self.follow_branch(workspace, from_scratch);

        let (window, theme) = (ui::rect(Area::from(workspace.size())), workspace.look.theme.clone());
        let mut damage = Vec::new();
        if from_scratch {
            self.canvas.resize(window);
            self.cursor = None;
            chrome::draw_borders(&mut self.canvas, workspace);
            self.tab_labels =
                chrome::draw_status(&mut self.canvas, workspace, self.branch.as_deref(), &routing.pending);
            damage.push(0..u16::MAX);
        }
        let focus = workspace.tabs.focused();
        for (id, area) in shown.into_iter().filter(|(id, _)| from_scratch || due.contains(id)) {
            let Ok(slot) = workspace.slot_mut(id) else { continue };
            if let Some((_, frame)) = floating.filter(|(pane, _)| *pane == id && from_scratch) {
                ui::draw_frame(&mut self.canvas, ui::rect(frame), &theme, &slot.display.title);
            }
            slot.display.wants_attention = false;
            let view = View { area: ui::rect(area), focused: id == focus, theme: &theme, from_scratch };
            let drawn = slot.guard(|pane| pane.draw(&mut self.canvas, &view));
            if view.focused {
                self.cursor = drawn
                    .as_ref()
                    .and_then(|drawn| drawn.cursor)
                    .filter(|cursor| view.area.contains(cursor.position));
            }
            damage.extend(drawn.map(|drawn| area.y + drawn.rows.start..area.y + drawn.rows.end));
        }
        if from_scratch {
            for row in routing.pointer.selection.into_iter().flat_map(|selection| selection.rows()) {
                self.canvas.set_style(row, theme.search);
            }
            chrome::draw_notices(&mut self.canvas, workspace);
            if routing.shows_hints() {
                hints::draw(&mut self.canvas, workspace, &routing.pending);
                self.cursor = None;
            }
            if let Some(modal) = &mut workspace.modal {
                self.cursor = modal.overlay.draw(&mut self.canvas, window, &theme);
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

/// The panes in sight that have changed and may be drawn now, and when the next one may be.
fn take_due(
    workspace: &mut Workspace,
    shown: &[(PaneId, Area)],
    now: Instant,
) -> (Vec<PaneId>, Option<Instant>) {
    let (mut due, mut held_until, mut is_retitled) = (Vec::new(), Vec::new(), false);
    for slot in workspace.slots_mut().filter(|slot| slot.display.is_dirty) {
        if slot.display.pace > now + BURST {
            held_until.push(slot.display.pace - BURST);
            continue;
        }
        slot.display.is_dirty = false;
        slot.display.pace = slot.display.pace.max(now) + FRAME;
        let title = slot.title();
        is_retitled |= title != slot.display.title;
        slot.display.title = title;
        due.extend(shown.iter().map(|(id, _)| *id).find(|id| *id == slot.id));
    }
    workspace.changes.screen |= is_retitled;
    (due, held_until.into_iter().min())
}
