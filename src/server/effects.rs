//! Doing what panes have asked of the workspace.

use anyhow::{Result, anyhow};

use super::commands;
use super::workspace::Workspace;
use crate::layout::{Kind, PaneId};
use crate::panes::{EditorPane, Effect};

impl Workspace {
    pub(super) fn apply_effects(&mut self) {
        for (id, effect) in self.shared.effects.take() {
            self.apply_effect(id, effect).unwrap_or_else(|error| self.notify(format!("{error:#}")));
        }
    }

    fn apply_effect(&mut self, id: PaneId, effect: Effect) -> Result<()> {
        match effect {
            Effect::Close if self.slot(id).is_ok() => self.close(id, false),
            Effect::Emptied if self.is_spare_editor(id) => self.close(id, false),
            Effect::Close | Effect::Emptied => Ok(()),
            Effect::Alert { bell, text } => {
                text.clone().into_iter().for_each(|text| self.announce(text));
                self.notices.alert(bell, text);
                let is_hidden = self.tabs.index_of(id).is_some_and(|index| index != self.tabs.active_index());
                self.changes.screen |= is_hidden;
                self.slot_mut(id).map(|slot| slot.display.wants_attention |= is_hidden)
            }
            Effect::Command(words) => commands::run(self, &words, id, true).map(drop),
            Effect::Split { side, location } => {
                commands::run(self, &["pane.split", side, "editor"].map(String::from), id, true)?;
                if let Some(location) = location {
                    self.change(self.tabs.focused(), |editor: &mut EditorPane| editor.open(&location));
                }
                Ok(())
            }
            Effect::Notice(notice) => Err(anyhow!(notice)),
            Effect::Open(location) => self.open_file(&location).map(drop),
        }
    }

    /// An editor that is part of a desk keeps its place when it runs out of files.
    fn is_spare_editor(&self, id: PaneId) -> bool {
        let others: Vec<_> = self
            .tabs
            .of(id)
            .by_recency()
            .filter(|other| *other != id)
            .filter_map(|other| self.slot(other).ok())
            .collect();
        let is_kind = |kind| others.iter().any(|slot| slot.spec.kind == kind);
        self.slot(id).is_ok() && (is_kind(Kind::Editor) || !(is_kind(Kind::Files) || is_kind(Kind::Agent)))
    }
}
