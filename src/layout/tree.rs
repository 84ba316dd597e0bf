//! The split tree. It stores proportions, never cells, so no window size can damage it.

use super::{Axis, Direction};

/// How much of its split a child asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    Cells(u16),
    /// A part of what the fixed sizes leave. Siblings' shares add up to about [`Extent::WHOLE`].
    Share(u32),
}

impl Extent {
    /// Hundredths of a percent: fine enough to name any one cell of the largest window.
    pub const WHOLE: u32 = 10_000;

    fn halves(self) -> (Self, Self) {
        match self {
            Self::Cells(cells) => (Self::Cells(cells.div_ceil(2)), Self::Cells((cells / 2).max(1))),
            Self::Share(share) => (Self::Share(share.div_ceil(2)), Self::Share((share / 2).max(1))),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Node<T> {
    Pane(T),
    /// Has two children or more.
    Split(Axis, Vec<(Extent, Node<T>)>),
}

impl<T> Node<T> {
    /// In reading order.
    pub fn panes(&self) -> Vec<&T> {
        match self {
            Self::Pane(pane) => vec![pane],
            Self::Split(_, children) => children.iter().flat_map(|(_, child)| child.panes()).collect(),
        }
    }

    pub fn depth(&self) -> usize {
        match self {
            Self::Pane(_) => 0,
            Self::Split(_, children) => {
                1 + children.iter().map(|(_, child)| child.depth()).max().unwrap_or(0)
            }
        }
    }

    pub fn map<U>(&self, convert: &mut impl FnMut(&T) -> U) -> Node<U> {
        match self {
            Self::Pane(pane) => Node::Pane(convert(pane)),
            Self::Split(axis, children) => Node::Split(
                *axis,
                children.iter().map(|(extent, child)| (*extent, child.map(convert))).collect(),
            ),
        }
    }
}

impl<T: Copy + PartialEq> Node<T> {
    pub fn contains(&self, pane: T) -> bool {
        match self {
            Self::Pane(own) => *own == pane,
            Self::Split(_, children) => children.iter().any(|(_, child)| child.contains(pane)),
        }
    }

    /// Gives half of `target`'s space to `new`.
    pub fn split(&mut self, target: T, direction: Direction, new: T) {
        let after = usize::from(direction.is_forward());
        match self {
            Self::Pane(pane) if *pane == target => {
                let half = Extent::Share(Extent::WHOLE / 2);
                let mut children = vec![(half, Self::Pane(target))];
                children.insert(after, (half, Self::Pane(new)));
                *self = Self::Split(direction.axis(), children);
            }
            Self::Pane(_) => {}
            Self::Split(axis, children) => {
                let Some(index) = children.iter().position(|(_, child)| child.contains(target)) else {
                    return;
                };
                let (extent, child) = &mut children[index];
                if *axis == direction.axis() && matches!(child, Self::Pane(_)) {
                    let (kept, given) = extent.halves();
                    *extent = kept;
                    children.insert(index + after, (given, Self::Pane(new)));
                } else {
                    child.split(target, direction, new);
                }
            }
        }
    }

    /// Removes `target` and gives its space to a neighbour. A lone pane stays.
    pub fn remove(&mut self, target: T) {
        let Self::Split(_, children) = self else { return };
        let Some(index) = children.iter().position(|(_, child)| child.contains(target)) else { return };
        if matches!(children[index].1, Self::Split(..)) {
            return children[index].1.remove(target);
        }
        let (freed, _) = children.remove(index);
        let neighbours = index.saturating_sub(1)..children.len().min(index + 1);
        if let Extent::Share(freed) = freed {
            let heir = children[neighbours].iter_mut().find(|(extent, _)| matches!(extent, Extent::Share(_)));
            if let Some((Extent::Share(share), _)) = heir {
                *share = (*share + freed).min(Extent::WHOLE);
            }
        }
        if children.len() == 1 {
            *self = children.remove(0).1;
        }
    }
}
