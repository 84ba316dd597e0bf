//! A workspace's tabs, in order.

use super::{PaneId, Tab};

/// Never empty.
#[derive(Clone, Debug)]
pub struct Tabs {
    list: Vec<Tab>,
    active: usize,
    /// The tab that was active before this one.
    previous: Option<usize>,
    /// A pane that belongs to no tab. It lies over them while it has the focus, and is otherwise hidden.
    floating: Option<PaneId>,
    floats: bool,
}

impl Tabs {
    pub fn new(list: Vec<Tab>, active: usize) -> Self {
        assert!(active < list.len());
        Self { list, active, previous: None, floating: None, floats: false }
    }

    /// Keeps the floating pane.
    pub fn replace(&mut self, list: Vec<Tab>, active: usize) {
        *self = Self { floating: self.floating, ..Self::new(list, active) };
    }

    pub fn floating(&self) -> Option<PaneId> {
        self.floating
    }

    pub fn float(&mut self, pane: PaneId) {
        self.floating = Some(pane);
    }

    pub fn all(&self) -> &[Tab] {
        &self.list
    }

    pub fn active_index(&self) -> usize {
        self.active
    }

    pub fn previous_index(&self) -> Option<usize> {
        self.previous
    }

    pub fn active(&self) -> &Tab {
        &self.list[self.active]
    }

    pub fn focused(&self) -> PaneId {
        self.floating.filter(|_| self.floats).unwrap_or_else(|| self.active().focused())
    }

    /// Tab by tab, in reading order.
    pub fn panes(&self) -> impl Iterator<Item = PaneId> {
        self.list.iter().flat_map(Tab::panes).chain(self.floating)
    }

    pub fn index_of(&self, pane: PaneId) -> Option<usize> {
        self.list.iter().position(|tab| tab.contains(pane))
    }

    /// The tab that holds `pane`, or else the active one.
    pub fn of(&self, pane: PaneId) -> &Tab {
        &self.list[self.index_of(pane).unwrap_or(self.active)]
    }

    pub fn of_mut(&mut self, pane: PaneId) -> &mut Tab {
        let index = self.index_of(pane).unwrap_or(self.active);
        &mut self.list[index]
    }

    fn activate(&mut self, index: usize) {
        if index != self.active && index < self.list.len() {
            self.previous = Some(std::mem::replace(&mut self.active, index));
        }
    }

    pub fn focus(&mut self, pane: PaneId) {
        self.floats = self.floating == Some(pane);
        if let Some(index) = self.index_of(pane) {
            self.activate(index);
            self.list[index].focus(pane);
        }
    }

    pub fn push(&mut self, tab: Tab) {
        self.list.push(tab);
    }

    /// Gives the tab at `from` the place `to`, and shifts those between.
    pub fn reorder(&mut self, from: usize, to: usize) {
        let (active, previous) =
            (self.active().focused(), self.previous.map(|index| self.list[index].focused()));
        let tab = self.list.remove(from);
        self.list.insert(to.min(self.list.len()), tab);
        (self.active, self.previous) =
            (self.index_of(active).unwrap_or(0), previous.and_then(|pane| self.index_of(pane)));
    }

    /// A tab goes with its last pane. The very last pane stays.
    pub fn remove(&mut self, pane: PaneId) {
        self.floats &= self.floating.take_if(|floating| *floating == pane).is_none();
        let Some(index) = self.index_of(pane) else { return };
        if self.list[index].remove(pane) || self.list.len() == 1 {
            return;
        }
        self.list.remove(index);
        let renumber = |old: usize| (old != index).then(|| old - usize::from(old > index));
        self.previous = self.previous.and_then(renumber);
        self.active =
            renumber(self.active).or_else(|| self.previous.take()).unwrap_or(index.saturating_sub(1));
    }
}
