//! One tab: a split tree, and which of its panes are focused, zoomed or out of sight.

use std::collections::BTreeMap;

use super::arrange::Claims;
use super::{Area, Arrangement, Direction, Edge, Node, PaneId, PaneSpec, Preset, TabSpec};

/// When a pane gives its space up. The focused pane never does.
#[derive(Clone, Copy, Debug, Default)]
struct Visibility {
    hidden: bool,
    /// A window width.
    fold_below: Option<u16>,
}

#[derive(Clone, Debug)]
pub struct Tab {
    pub name: Option<String>,
    pub zoomed: bool,
    /// Typing into one shell types into all.
    pub synchronised: bool,
    /// The last one applied, from which to go on to the next.
    pub preset: Option<Preset>,
    tree: Node<PaneId>,
    /// Every pane, the focused one last.
    recent: Vec<PaneId>,
    visibility: BTreeMap<PaneId, Visibility>,
}

impl Tab {
    pub fn new(tree: Node<PaneId>) -> Self {
        let recent = tree.panes().into_iter().rev().copied().collect();
        Self {
            name: None,
            zoomed: false,
            synchronised: false,
            preset: None,
            tree,
            recent,
            visibility: BTreeMap::new(),
        }
    }

    pub fn tiled(panes: &[PaneId]) -> Self {
        Self::new(Preset::Tiled.tree(panes))
    }

    /// `id_for` is called for each pane, in reading order.
    pub fn from_spec(written: &TabSpec, mut id_for: impl FnMut(&PaneSpec) -> PaneId) -> Self {
        let mut tab = Self::new(written.tree.map(&mut id_for));
        let panes: Vec<_> = tab.panes().into_iter().zip(written.tree.panes()).collect();
        for (id, spec) in &panes {
            tab.visibility.insert(*id, Visibility { hidden: spec.hidden, fold_below: spec.fold_below });
        }
        // When a pane closes or hides, the focus should fall to a main pane, not to a sidebar.
        tab.recent.sort_by_key(|id| tab.visibility[id].fold_below.is_none());
        let focus = panes
            .iter()
            .find(|(_, spec)| spec.focus)
            .or_else(|| panes.iter().min_by_key(|(_, spec)| (spec.hidden, spec.fold_below)));
        focus.inspect(|(id, _)| tab.focus(*id));
        Self { name: written.name.clone(), zoomed: written.zoomed, ..tab }
    }

    /// `spec_of` says what is in each pane.
    pub fn describe(&self, spec_of: impl Fn(PaneId) -> PaneSpec) -> TabSpec {
        let tree = self.tree.map(&mut |&id| {
            let Visibility { hidden, fold_below } = self.visibility(id);
            PaneSpec {
                focus: id == self.focused() && self.recent.len() > 1,
                hidden,
                fold_below,
                ..spec_of(id)
            }
        });
        TabSpec { name: self.name.clone(), zoomed: self.zoomed, tree }
    }

    /// In reading order.
    pub fn panes(&self) -> Vec<PaneId> {
        self.tree.panes().into_iter().copied().collect()
    }

    pub fn depth(&self) -> usize {
        self.tree.depth()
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
        if self.contains(pane) {
            self.zoomed &= pane == self.focused();
            self.recent.retain(|other| *other != pane);
            self.recent.push(pane);
            self.visibility.entry(pane).or_default().hidden = false;
        }
    }

    fn visibility(&self, pane: PaneId) -> Visibility {
        self.visibility.get(&pane).copied().unwrap_or_default()
    }

    pub fn set_fold_below(&mut self, pane: PaneId, cols: u16) {
        self.visibility.entry(pane).or_default().fold_below = Some(cols);
    }

    /// Until it is focused again. False for the last pane in sight, which stays.
    pub fn hide(&mut self, pane: PaneId) -> bool {
        let Some(other) = self.by_recency().find(|other| *other != pane && !self.visibility(*other).hidden)
        else {
            return false;
        };
        self.focus(other);
        self.visibility.entry(pane).or_default().hidden = true;
        true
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
        self.hide(pane);
        self.tree.remove(pane);
        self.recent.retain(|other| *other != pane);
        self.visibility.remove(&pane);
        self.focus(self.focused());
        true
    }

    pub fn swap(&mut self, a: PaneId, b: PaneId) {
        self.tree = self.tree.map(&mut |&pane| {
            if pane == a {
                b
            } else if pane == b {
                a
            } else {
                pane
            }
        });
        self.zoomed = false;
    }

    /// Every pane comes into sight.
    pub fn apply(&mut self, preset: Preset) {
        self.tree = preset.tree(&self.panes());
        (self.preset, self.zoomed) = (Some(preset), false);
        self.visibility.clear();
    }

    /// Moves the pane's far border, or its near one if the far one is the window's.
    pub fn resize(&mut self, pane: PaneId, direction: Direction, cells: u16, area: Area) {
        let (far, distance) = if direction.is_forward() {
            (direction, i32::from(cells))
        } else {
            (direction.opposite(), -i32::from(cells))
        };
        self.zoomed = false;
        if !self.move_edge(Edge { pane, side: far }, distance, area) {
            self.move_edge(Edge { pane, side: far.opposite() }, distance, area);
        }
    }

    /// Right or down by `distance`. False if the edge is the window's.
    pub fn move_edge(&mut self, edge: Edge, distance: i32, area: Area) -> bool {
        let mut tree = self.tree.clone();
        let moved = Claims { shown: &|pane| self.wants_space(pane, area), focus: self.focused() }
            .move_edge(&mut tree, area, edge, distance);
        self.tree = tree;
        moved
    }

    fn wants_space(&self, pane: PaneId, area: Area) -> bool {
        let Visibility { hidden, fold_below } = self.visibility(pane);
        pane == self.focused() || !hidden && fold_below.is_none_or(|cols| area.cols >= cols)
    }

    pub fn arrange(&self, area: Area) -> Arrangement {
        if self.zoomed {
            return Arrangement { frames: vec![(self.focused(), area)], dividers: Vec::new() };
        }
        self.arrange_unzoomed(area)
    }

    pub fn arrange_unzoomed(&self, area: Area) -> Arrangement {
        let mut arrangement = Arrangement::default();
        Claims { shown: &|pane| self.wants_space(pane, area), focus: self.focused() }.arrange(
            &self.tree,
            area,
            &mut arrangement,
        );
        arrangement
    }

    /// Of the panes on that side of `pane`, the one that was used last.
    pub fn neighbour(&self, pane: PaneId, direction: Direction, area: Area) -> Option<PaneId> {
        let neighbours = self.arrange_unzoomed(area).neighbours(pane, direction);
        self.by_recency().find(|pane| neighbours.contains(pane))
    }
}
