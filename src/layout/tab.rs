//! One tab: a split tree, and which of its panes are focused, zoomed or folded away.

use std::collections::BTreeMap;

use super::arrange::Claims;
use super::{Area, Arrangement, Direction, Node, PaneId};

#[derive(Clone, Debug)]
pub struct Tab {
    pub name: Option<String>,
    pub zoomed: bool,
    tree: Node<PaneId>,
    /// Every pane, the focused one last.
    recent: Vec<PaneId>,
    /// Window widths below which panes fold away, unless they are focused.
    folds: BTreeMap<PaneId, u16>,
}

impl Tab {
    pub fn new(tree: Node<PaneId>) -> Self {
        let recent = tree.panes().into_iter().rev().copied().collect();
        Self { name: None, zoomed: false, tree, recent, folds: BTreeMap::new() }
    }

    pub fn tree(&self) -> &Node<PaneId> {
        &self.tree
    }

    /// In reading order.
    pub fn panes(&self) -> Vec<PaneId> {
        self.tree.panes().into_iter().copied().collect()
    }

    /// The focused pane first.
    pub fn by_recency(&self) -> impl Iterator<Item = PaneId> {
        self.recent.iter().rev().copied()
    }

    pub fn contains(&self, pane: PaneId) -> bool {
        self.recent.contains(&pane)
    }

    pub fn focused(&self) -> PaneId {
        self.recent[self.recent.len() - 1]
    }

    pub fn focus(&mut self, pane: PaneId) {
        if self.contains(pane) && pane != self.focused() {
            self.recent.retain(|other| *other != pane);
            self.recent.push(pane);
            self.zoomed = false;
        }
    }

    pub fn fold_below(&self, pane: PaneId) -> Option<u16> {
        self.folds.get(&pane).copied()
    }

    pub fn set_fold_below(&mut self, pane: PaneId, cols: u16) {
        self.folds.insert(pane, cols);
    }

    /// Adds `new` beside `target`, without focusing it.
    pub fn split(&mut self, target: PaneId, direction: Direction, new: PaneId) {
        self.tree.split(target, direction, new);
        self.recent.insert(0, new);
        self.zoomed = false;
    }

    /// Returns false for the last pane, which stays: the caller removes the whole tab instead.
    pub fn remove(&mut self, pane: PaneId) -> bool {
        if self.recent == [pane] {
            return false;
        }
        self.zoomed &= pane != self.focused();
        self.tree.remove(pane);
        self.recent.retain(|other| *other != pane);
        self.folds.remove(&pane);
        true
    }

    pub fn arrange(&self, area: Area) -> Arrangement {
        if self.zoomed {
            return Arrangement { frames: vec![(self.focused(), area)], dividers: Vec::new() };
        }
        self.arrange_unzoomed(area)
    }

    pub fn arrange_unzoomed(&self, area: Area) -> Arrangement {
        let focus = self.focused();
        let shown = |pane| pane == focus || self.fold_below(pane).is_none_or(|cols| area.cols >= cols);
        let mut arrangement = Arrangement::default();
        Claims { shown: &shown, focus }.arrange(&self.tree, area, &mut arrangement);
        arrangement
    }

    /// Of the panes on that side of the focused one, the one that was used last.
    pub fn neighbour(&self, direction: Direction, area: Area) -> Option<PaneId> {
        let neighbours = self.arrange_unzoomed(area).neighbours(self.focused(), direction);
        self.by_recency().find(|pane| neighbours.contains(pane))
    }
}
