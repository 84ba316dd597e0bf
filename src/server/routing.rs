//! Where an input goes: to an overlay, to the keymap, or to the focused pane.

use super::Server;
use super::commands::{self, Done};
use super::overlay::{Modal, Pager, Step};
use super::peers::PeerId;
use crate::config::Lookup;
use crate::keys::{Input, Key};
use crate::layout::{Kind, PaneId};

impl Server {
    pub(super) fn route(&mut self, client: PeerId, input: Input) {
        self.workspace.changes.screen |= self.workspace.notices.dismiss();
        if self.clients.pending.0.replace(client) != Some(client) {
            self.take_pending();
        }
        match input {
            _ if self.workspace.modal.is_some() => self.route_to_modal(client, input),
            Input::Key(key) => self.route_key(client, key),
            Input::Escaped(key) => self.route_escaped(client, key),
            Input::Paste(_) => {
                self.take_pending();
                self.workspace.input(self.workspace.tabs.focused(), input);
            }
        }
    }

    fn take_pending(&mut self) -> Vec<Key> {
        self.workspace.changes.screen |= !self.clients.pending.1.is_empty();
        std::mem::take(&mut self.clients.pending.1)
    }

    fn focused_kind(&self) -> Kind {
        self.workspace.slot(self.workspace.tabs.focused()).map_or(Kind::Shell, |slot| slot.spec.kind)
    }

    fn route_key(&mut self, client: PeerId, key: Key) {
        let (pane, kind) = (self.workspace.tabs.focused(), self.focused_kind());
        let mut keys = self.take_pending();
        keys.push(key);
        let keymap = &self.workspace.look.keymap;
        match keymap.lookup(kind, &keys) {
            Lookup::Bound(words) => self.run_by_key(client, &words.clone(), pane),
            Lookup::Partial => {
                self.clients.pending.1 = keys;
                self.workspace.changes.screen = true;
            }
            // After the prefix, an unknown key is a slip. Any other sequence was only typing.
            Lookup::Unbound if keys.len() > 1 && Some(keys[0]) == keymap.prefix => {}
            Lookup::Unbound if keys.len() > 1 => {
                keys[..keys.len() - 1].iter().for_each(|key| self.workspace.input(pane, Input::Key(*key)));
                self.route_key(client, key);
            }
            Lookup::Unbound => self.workspace.input(pane, Input::Key(key)),
        }
    }

    /// Decides between an Alt chord, and Esc followed by a key.
    fn route_escaped(&mut self, client: PeerId, key: Key) {
        let (kind, keymap) = (self.focused_kind(), &self.workspace.look.keymap);
        let is_bound = |kind, keys: &[Key]| !matches!(keymap.lookup(kind, keys), Lookup::Unbound);
        let chord = [&self.clients.pending.1[..], &[key.with_alt()]].concat();
        // In the editor Esc is everyday, so only a chord that works in every pane is taken for one.
        if chord.len() > 1
            || is_bound(kind, &chord) && (kind != Kind::Editor || is_bound(Kind::Shell, &chord))
        {
            self.route_key(client, key.with_alt());
        } else if kind == Kind::Editor || is_bound(kind, &[key]) {
            self.route_key(client, Key::ESC);
            self.route_key(client, key);
        } else {
            self.workspace.input(self.workspace.tabs.focused(), Input::Escaped(key));
        }
    }

    fn route_to_modal(&mut self, client: PeerId, input: Input) {
        let Some(mut modal) = self.workspace.modal.take() else { return };
        self.workspace.changes.screen = true;
        match modal.overlay.input(input) {
            Step::Stay => self.workspace.modal = Some(modal),
            Step::Close => {}
            Step::Run(words) => self.run_by_key(client, &words, modal.pane),
        }
    }

    fn run_by_key(&mut self, client: PeerId, words: &[String], pane: PaneId) {
        let result = commands::run(&mut self.workspace, words, pane, true).and_then(|done| {
            match done {
                Done::Quietly => {}
                Done::Output { title, text } => {
                    self.workspace.modal = Some(Modal { overlay: Box::new(Pager::new(title, &text)), pane });
                    self.workspace.changes.screen = true;
                }
                Done::Detach => self.detach(client, super::clients::DETACHED),
                Done::Stop => self.stop()?,
            }
            Ok(())
        });
        result.unwrap_or_else(|error| self.workspace.notify(format!("{error:#}")));
    }
}
