//! The panes that exist, wherever they are placed.

use std::collections::BTreeMap;

use tokio::task::JoinSet;

use super::event::Hub;
use super::slot::Slot;
use crate::layout::PaneId;

pub struct Roster {
    pub slots: BTreeMap<PaneId, Slot>,
    pub hub: Hub,
    ids_issued: u32,
    /// Processes of closed panes that have not ended yet.
    endings: JoinSet<()>,
}

impl Roster {
    pub fn new(hub: &Hub) -> Self {
        Self { slots: BTreeMap::new(), hub: hub.clone(), ids_issued: 0, endings: JoinSet::new() }
    }

    pub fn next_id(&mut self) -> PaneId {
        self.ids_issued += 1;
        PaneId(self.ids_issued)
    }

    pub fn close(&mut self, id: PaneId, discard: bool) {
        while self.endings.try_join_next().is_some() {}
        self.slots.remove(&id).and_then(|slot| slot.close(discard)).map(|ending| self.endings.spawn(ending));
    }

    /// Ends every pane's processes, and waits for them.
    pub async fn close_all(&mut self) {
        self.slots.keys().copied().collect::<Vec<_>>().into_iter().for_each(|id| self.close(id, false));
        std::mem::take(&mut self.endings).join_all().await;
    }
}
