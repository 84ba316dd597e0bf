//! From proportions to cells.
//!
//! Each pane's frame has its title on the top row, which is also the border to the pane above.
//! Columns have a one-cell divider between them. Frames and dividers tile the area exactly.

use super::{Area, Axis, Direction, Extent, Node, PaneId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Divider {
    pub x: u16,
    pub y: u16,
    pub rows: u16,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Arrangement {
    /// The panes that are on screen, in reading order.
    pub frames: Vec<(PaneId, Area)>,
    pub dividers: Vec<Divider>,
}

/// Which panes want space, and which one must get some when not all fit.
pub(super) struct Claims<'a> {
    pub shown: &'a dyn Fn(PaneId) -> bool,
    pub focus: PaneId,
}

impl Axis {
    pub(super) fn across(self) -> Self {
        if self == Self::Columns { Self::Rows } else { Self::Columns }
    }

    fn gap(self) -> u16 {
        u16::from(self == Self::Columns)
    }

    /// One cell of content, and for rows the title above it.
    fn smallest_frame(self) -> u16 {
        if self == Self::Columns { 1 } else { 2 }
    }
}

impl Claims<'_> {
    /// The least that `node` needs along `along` to show all its panes; zero if it shows none.
    pub fn minimum(&self, node: &Node<PaneId>, along: Axis) -> u16 {
        match node {
            Node::Pane(pane) if (self.shown)(*pane) => along.smallest_frame(),
            Node::Pane(_) => 0,
            Node::Split(axis, children) => {
                let needs =
                    children.iter().map(|(_, child)| self.minimum(child, along)).filter(|need| *need > 0);
                let join =
                    |a: u16, b: u16| if *axis == along { a.saturating_add(b + axis.gap()) } else { a.max(b) };
                needs.reduce(join).unwrap_or(0)
            }
        }
    }

    /// The area of each child that gets one, by its index.
    pub fn divide(&self, axis: Axis, children: &[(Extent, Node<PaneId>)], area: Area) -> Vec<(usize, Area)> {
        let (mut start, length) = area.span(axis);
        let mut kept: Vec<(usize, u16)> = (children.iter().enumerate())
            .map(|(index, (_, child))| (index, self.minimum(child, axis)))
            .filter(|(_, minimum)| *minimum > 0)
            .collect();
        let gaps = |count: usize| axis.gap() * (count as u16).saturating_sub(1);
        while kept.len() > 1
            && kept.iter().map(|(_, minimum)| minimum).sum::<u16>() + gaps(kept.len()) > length
        {
            let last = kept.len() - 1;
            kept.remove(if children[kept[last].0].1.contains(self.focus) { last - 1 } else { last });
        }
        let wishes: Vec<_> = kept.iter().map(|&(index, minimum)| (children[index].0, minimum)).collect();
        let lengths = apportion(&wishes, length - gaps(kept.len()));
        let place = |((index, _), length)| {
            let child = area.with_span(axis, start, length);
            start += length + axis.gap();
            (index, child)
        };
        kept.into_iter().zip(lengths).map(place).collect()
    }

    pub fn arrange(&self, node: &Node<PaneId>, area: Area, into: &mut Arrangement) {
        match node {
            Node::Pane(pane) => into.frames.push((*pane, area)),
            Node::Split(axis, children) => {
                for (position, (index, part)) in self.divide(*axis, children, area).into_iter().enumerate() {
                    if position > 0 && *axis == Axis::Columns {
                        into.dividers.push(Divider { x: part.x - 1, y: part.y, rows: part.rows });
                    }
                    self.arrange(&children[index].1, part, into);
                }
            }
        }
    }
}

/// Lengths that add up to `total`, each as near to its extent as the others' minimums allow.
fn apportion(wishes: &[(Extent, u16)], total: u16) -> Vec<u16> {
    let (mut cells, mut shares) = (0, 0);
    for (extent, _) in wishes {
        match *extent {
            Extent::Cells(count) => cells += u64::from(count),
            Extent::Share(share) => shares += u64::from(share),
        }
    }
    // Fixed sizes stretch when they are alone, and give way before they crowd the shares out.
    let total = u64::from(total);
    let for_cells = if shares == 0 { total } else { cells.min(total * 9 / 10) };
    let mut pools = [Pool::new(for_cells, cells), Pool::new(total - for_cells, shares)];
    let mut lengths: Vec<u16> = (wishes.iter())
        .map(|(extent, _)| match *extent {
            Extent::Cells(count) => pools[0].take(count.into()),
            Extent::Share(share) => pools[1].take(share.into()),
        })
        .collect();
    for index in 0..lengths.len() {
        while lengths[index] < wishes[index].1 {
            let spare = |other: &usize| lengths[*other].saturating_sub(wishes[*other].1);
            let Some(donor) = (0..lengths.len()).max_by_key(spare).filter(|donor| spare(donor) > 0) else {
                break;
            };
            lengths[donor] -= 1;
            lengths[index] += 1;
        }
    }
    lengths
}

/// Hands out cells in proportion to weights. Rounding the running total leaves no remainder.
struct Pool {
    cells: u64,
    total_weight: u64,
    taken_weight: u64,
}

impl Pool {
    fn new(cells: u64, total_weight: u64) -> Self {
        Self { cells, total_weight: total_weight.max(1), taken_weight: 0 }
    }

    fn take(&mut self, weight: u64) -> u16 {
        let edge = |weight| (weight * self.cells + self.total_weight / 2) / self.total_weight;
        let length = edge(self.taken_weight + weight) - edge(self.taken_weight);
        self.taken_weight += weight;
        length as u16
    }
}

impl Arrangement {
    pub fn frame(&self, pane: PaneId) -> Option<Area> {
        self.frames.iter().find(|(id, _)| *id == pane).map(|(_, area)| *area)
    }

    pub fn pane_at(&self, x: u16, y: u16) -> Option<(PaneId, Area)> {
        self.frames.iter().copied().find(|(_, frame)| frame.contains(x, y))
    }

    /// The panes that touch `pane` on that side.
    pub fn neighbours(&self, pane: PaneId, direction: Direction) -> Vec<PaneId> {
        let Some(own) = self.frame(pane) else { return Vec::new() };
        let axis = direction.axis();
        let across = axis.across();
        let touches = |other: Area| {
            let (first, second) = if direction.is_forward() { (own, other) } else { (other, own) };
            let ((start, length), (a, a_length), (b, b_length)) =
                (first.span(axis), own.span(across), other.span(across));
            start + length + axis.gap() == second.span(axis).0 && a < b + b_length && b < a + a_length
        };
        self.frames.iter().filter(|(_, area)| touches(*area)).map(|(id, _)| *id).collect()
    }
}
