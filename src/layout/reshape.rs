//! Changing a tree's shape: moving a border, and the presets.

use super::arrange::Claims;
use super::{Area, Axis, Direction, Extent, Node, PaneId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Preset {
    Columns,
    Rows,
    /// The first pane on the left, and the rest stacked beside it.
    Main,
    MainTop,
    Tiled,
}

impl Preset {
    pub const ALL: [(&str, Self); 5] = [
        ("columns", Self::Columns),
        ("rows", Self::Rows),
        ("main", Self::Main),
        ("main-top", Self::MainTop),
        ("tiled", Self::Tiled),
    ];

    pub(super) fn tree(self, panes: &[PaneId]) -> Node<PaneId> {
        let line = |axis, panes: &[PaneId]| even(axis, panes.iter().copied().map(Node::Pane).collect());
        let main = |axis: Axis| {
            let (large, small) = (Extent::Share(Extent::WHOLE * 3 / 5), Extent::Share(Extent::WHOLE * 2 / 5));
            Node::Split(axis, vec![(large, Node::Pane(panes[0])), (small, line(axis.across(), &panes[1..]))])
        };
        match self {
            _ if panes.len() == 1 => Node::Pane(panes[0]),
            Self::Columns => line(Axis::Columns, panes),
            Self::Rows => line(Axis::Rows, panes),
            Self::Main => main(Axis::Columns),
            Self::MainTop => main(Axis::Rows),
            Self::Tiled => even(
                Axis::Rows,
                panes.chunks((panes.len() - 1).isqrt() + 1).map(|row| line(Axis::Columns, row)).collect(),
            ),
        }
    }
}

fn even(axis: Axis, mut children: Vec<Node<PaneId>>) -> Node<PaneId> {
    let share = Extent::Share(Extent::WHOLE / children.len() as u32);
    if children.len() == 1 {
        children.remove(0)
    } else {
        Node::Split(axis, children.into_iter().map(|child| (share, child)).collect())
    }
}

/// One side of a pane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Edge {
    pub pane: PaneId,
    pub side: Direction,
}

impl Claims<'_> {
    /// Moves the border right or down by `distance`, as far as its neighbours can give way.
    /// False if the edge is the window's.
    pub(super) fn move_edge(&self, node: &mut Node<PaneId>, area: Area, edge: Edge, distance: i32) -> bool {
        let Node::Split(axis, children) = node else { return false };
        let parts = self.divide(*axis, children, area);
        let Some(own) = parts.iter().position(|(index, _)| children[*index].1.contains(edge.pane)) else {
            return false;
        };
        if self.move_edge(&mut children[parts[own].0].1, parts[own].1, edge, distance) {
            return true;
        }
        let after = own + usize::from(edge.side.is_forward());
        if *axis != edge.side.axis() || after == 0 || after == parts.len() {
            return false;
        }
        let mut lengths: Vec<i32> = parts.iter().map(|(_, part)| part.span(*axis).1.into()).collect();
        let spare = |position: usize| {
            (lengths[position] - i32::from(self.minimum(&children[parts[position].0].1, *axis))).max(0)
        };
        let distance = distance.clamp(-spare(after - 1), spare(after));
        lengths[after - 1] += distance;
        lengths[after] -= distance;
        if distance != 0 {
            set_extents(children, &parts.iter().map(|(index, _)| *index).zip(lengths).collect::<Vec<_>>());
        }
        true
    }
}

/// Gives the children at these indexes the extents that come out as these lengths.
fn set_extents(children: &mut [(Extent, Node<PaneId>)], lengths: &[(usize, i32)]) {
    let (mut cells, mut shares) = (0, 0);
    for (index, length) in lengths {
        if let Extent::Share(share) = children[*index].0 {
            cells += *length as u32;
            shares += share;
        }
    }
    // The sum stays, so that folded siblings keep their part, unless it is too coarse to name a cell.
    let shares = shares.clamp(Extent::WHOLE / 2, Extent::WHOLE);
    let mut before = 0;
    for &(index, length) in lengths {
        let edge = |length: u32| (length * shares + cells / 2) / cells.max(1);
        children[index].0 = match children[index].0 {
            Extent::Cells(_) => Extent::Cells(length as u16),
            Extent::Share(_) => {
                before += length as u32;
                Extent::Share((edge(before) - edge(before - length as u32)).max(1))
            }
        };
    }
}
