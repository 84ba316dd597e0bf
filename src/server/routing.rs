//! Where an input goes: to an overlay, to the keymap, or to a pane.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::Server;
use super::commands::{self, Done};
use super::mouse::Pointer;
use super::overlay::{Pager, Step};
use super::peers::PeerId;
use crate::config::Lookup;
use crate::keys::{Input, Key, MouseAction};
use crate::layout::{Kind, PaneId};
use crate::panes::ShellPane;
use crate::protocol::PaneState;

/// After this long a pause in a sequence, the keys that can follow are shown.
const HINT_DELAY: Duration = Duration::from_millis(400);
/// For this long after a resize, its last key works again without the prefix.
const REPEAT_TIME: Duration = Duration::from_millis(600);

/// The state of input that is under way.
#[derive(Default)]
pub struct Routing {
    /// The keys so far of a sequence, such as the prefix.
    pub pending: Vec<Key>,
    pub pointer: Pointer,
    /// Who typed last.
    client: Option<PeerId>,
    is_window_unfocused: bool,
    /// The pane that was last told that it has the focus.
    told_of_focus: Option<PaneId>,
    hint_due: Option<Instant>,
    /// The start of the last sequence, and until when it is implied.
    repeat: Option<(Vec<Key>, Instant)>,
}

impl Routing {
    pub fn shows_hints(&self) -> bool {
        !self.pending.is_empty() && self.hint_due.is_none()
    }
}

impl Server {
    pub(super) fn route(&mut self, client: PeerId, input: Input) {
        match input {
            Input::Report(report) => return self.hear_terminal(client, report),
            Input::Focus(gained) => return self.routing.is_window_unfocused = !gained,
            Input::Mouse(mouse) if !matches!(mouse.action, MouseAction::Press(..)) => {}
            _ => self.workspace.changes.screen |= self.workspace.notices.dismiss(),
        }
        if self.routing.client.replace(client) != Some(client) {
            self.take_pending();
        }
        match input {
            _ if self.workspace.modal.is_some() => self.route_to_modal(client, input),
            Input::Key(key) => self.route_key(client, key),
            Input::Escaped(key) => self.route_escaped(client, key),
            Input::Mouse(mouse) => self.route_mouse(mouse),
            _ => {
                self.take_pending();
                self.type_in(input);
            }
        }
    }

    /// A pane has the focus only while a terminal is attached and has it too.
    pub(super) fn report_focus(&mut self) {
        self.routing.is_window_unfocused &= !self.clients.is_empty();
        let focused = (!self.clients.is_empty() && !self.routing.is_window_unfocused)
            .then(|| self.workspace.tabs.focused());
        let before = std::mem::replace(&mut self.routing.told_of_focus, focused);
        for (pane, gained) in [(before, false), (focused, true)].into_iter().filter(|_| before != focused) {
            pane.and_then(|pane| self.workspace.slot_mut(pane).ok())
                .into_iter()
                .for_each(|slot| slot.input(Input::Focus(gained)));
        }
    }

    /// Returns when the hints are due, if they are still to come.
    pub(super) fn show_hints_when_due(&mut self, now: Instant) -> Option<Instant> {
        self.workspace.changes.screen |= self.routing.hint_due.take_if(|due| *due <= now).is_some();
        self.routing.hint_due
    }

    fn take_pending(&mut self) -> Vec<Key> {
        self.workspace.changes.screen |= !self.routing.pending.is_empty();
        self.routing.hint_due = None;
        std::mem::take(&mut self.routing.pending)
    }

    /// To the focused pane, or in a synchronised tab from one shell to all.
    fn type_in(&mut self, input: Input) {
        let (focused, workspace) = (self.workspace.tabs.focused(), &mut self.workspace);
        let tab = workspace.tabs.active();
        let listens = |id: &PaneId| {
            let slot =
                workspace.slot(*id).ok().filter(|slot| slot.spec.kind == Kind::Shell && tab.contains(*id));
            // Enter would start a command that has ended, or that the user has not accepted.
            let is_live = |slot: &&super::slot::Slot| {
                matches!(slot.pane().state(), PaneState::Idle | PaneState::Running)
            };
            slot.filter(is_live)
                .and_then(|slot| slot.as_kind::<ShellPane>())
                .is_some_and(|shell| !shell.is_in_copy_mode())
        };
        if tab.synchronised && listens(&focused) {
            let others: Vec<_> = tab.by_recency().filter(|id| *id != focused && listens(id)).collect();
            others.into_iter().for_each(|id| workspace.input(id, input.clone()));
        }
        workspace.input(focused, input);
    }

    fn route_key(&mut self, client: PeerId, key: Key) {
        let (pane, kind) = (self.workspace.tabs.focused(), self.workspace.focused_kind());
        let mut keys = self.take_pending();
        let keymap = &self.workspace.look.keymap;
        let lookup = |start: &[Key], key| keymap.lookup(kind, &[start, &[key]].concat());
        if let Some((start, _)) = self.routing.repeat.take().filter(|(_, until)| Instant::now() < *until)
            && matches!(lookup(&start, key), Lookup::Bound(words) if commands::repeats(words))
        {
            keys = start;
        }
        // Within a sequence or a chord, nobody means to type a letter, so its place on the keyboard counts.
        let by_place =
            (!keys.is_empty() || key.text().is_none()) && matches!(lookup(&keys, key), Lookup::Unbound);
        let meant = if by_place { key.on_latin_layout() } else { key };
        match lookup(&keys, meant) {
            Lookup::Bound(words) => {
                self.routing.repeat = commands::repeats(words).then(|| (keys, Instant::now() + REPEAT_TIME));
                self.run_by_key(client, &words.clone(), pane);
            }
            Lookup::Partial => {
                keys.push(meant);
                (self.routing.pending, self.routing.hint_due) = (keys, Some(Instant::now() + HINT_DELAY));
                self.workspace.changes.screen = true;
            }
            Lookup::Unbound if keys.is_empty() => self.type_in(Input::Key(key)),
            // After the prefix, an unknown key is a slip. Any other sequence was only typing.
            Lookup::Unbound if Some(keys[0]) == keymap.prefix => {}
            Lookup::Unbound => {
                keys.into_iter().for_each(|key| self.type_in(Input::Key(key)));
                self.route_key(client, key);
            }
        }
    }

    /// Decides between an Alt chord, and Esc followed by a key.
    fn route_escaped(&mut self, client: PeerId, key: Key) {
        let (kind, keymap) = (self.workspace.focused_kind(), &self.workspace.look.keymap);
        let is_bound = |kind, key: Key| {
            [key, key.on_latin_layout()]
                .into_iter()
                .any(|key| !matches!(keymap.lookup(kind, &[key]), Lookup::Unbound))
        };
        // In the editor Esc is everyday, so only a chord that works in every pane is taken for one.
        let is_chord =
            is_bound(kind, key.with_alt()) && (kind != Kind::Editor || is_bound(Kind::Shell, key.with_alt()));
        if is_chord || !self.routing.pending.is_empty() && key.control().is_none() {
            self.route_key(client, key.with_alt());
        } else if kind == Kind::Editor || is_bound(kind, key) {
            self.route_key(client, Key::ESC);
            self.route_key(client, key);
        } else {
            self.type_in(Input::Escaped(key));
        }
    }

    fn route_to_modal(&mut self, client: PeerId, input: Input) {
        // Nothing in an overlay takes Alt, so this was a quick Esc, and the key is for what lies below.
        if let Input::Escaped(key) = input {
            return [Key::ESC, key].into_iter().for_each(|key| self.route(client, Input::Key(key)));
        }
        let Some(mut modal) = self.workspace.modal.take() else { return };
        self.workspace.changes.screen = true;
        let (step, pane) = (modal.overlay.input(input), modal.pane);
        if let Step::Stay | Step::Preview(_) = step {
            self.workspace.modal = Some(modal);
        }
        if let Step::Run(words) | Step::Preview(words) = step {
            self.run_by_key(client, &words, pane);
        }
    }

    fn run_by_key(&mut self, client: PeerId, words: &[String], pane: PaneId) {
        let done = commands::run(&mut self.workspace, words, pane, true);
        self.finish(client, pane, done);
    }

    /// Does what a command has left to do, for someone at the keyboard.
    fn finish(&mut self, client: PeerId, pane: PaneId, done: Result<Done>) {
        match done {
            Err(error) => self.workspace.notify(format!("{error:#}")),
            Ok(Done::Quietly) => {}
            Ok(Done::Said(news)) => self.workspace.announce(news),
            Ok(Done::Output { title, text }) => self.workspace.ask(Pager::new(title, &text), pane),
            Ok(Done::Leave(way)) => self.send_away(client, way),
            Ok(Done::Stop) => self.stop().unwrap_or_else(|error| self.workspace.notify(format!("{error:#}"))),
            Ok(Done::Later(rest)) => {
                let hub = self.workspace.hub();
                tokio::spawn(async move {
                    let done = rest.await;
                    hub.with(move |server| {
                        server.finish(client, pane, done);
                        Ok(())
                    })
                    .await
                });
            }
        }
    }
}
