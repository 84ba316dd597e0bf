//! Places in a buffer that stay with their lines, as Vim's marks do: an edit within a line moves none.

use std::collections::{BTreeMap, VecDeque};

use super::{Pos, Splice};

/// As in Vim.
const LONGEST_TRAIL: usize = 100;

/// Places in the order they were left, and how far back among them the cursor has gone.
#[derive(Default)]
pub struct Trail {
    places: Vec<Pos>,
    behind: usize,
}

impl Trail {
    fn push(&mut self, pos: Pos) {
        self.places.drain(..self.places.len().saturating_sub(LONGEST_TRAIL - 1));
        self.places.push(pos);
        self.behind = 0;
    }

    /// Goes `steps` back, or forward if that is negative.
    fn go(&mut self, steps: isize) -> Option<Pos> {
        let behind =
            self.behind.checked_add_signed(steps).filter(|to| (1..=self.places.len()).contains(to))?;
        self.behind = behind;
        Some(self.places[self.places.len() - behind])
    }
}

#[derive(Default)]
pub struct Marks {
    pub(super) named: BTreeMap<char, Pos>,
    jumps: Trail,
    changes: Trail,
    /// Lines that `:global` has still to visit, in order. Each is off by `visit_shift`.
    to_visit: VecDeque<isize>,
    visit_shift: isize,
}

/// What an edit did to lines: those in `gone` have vanished, and all after them have moved by `shift`.
struct Movement {
    gone: std::ops::Range<usize>,
    shift: isize,
    /// The last of `gone` has only been joined to an earlier line.
    is_join: bool,
}

impl Movement {
    fn of(splice: &Splice, reaches_line_end: bool) -> Self {
        let Splice { start, old_end, new_end, .. } = *splice;
        let shift = new_end.line as isize - old_end.line as isize;
        if start.byte == 0 && old_end.byte == 0 && new_end.byte == 0 {
            return Self { gone: new_end.line.min(old_end.line)..old_end.line, shift, is_join: false };
        }
        let gone = new_end.line.min(old_end.line) + 1..old_end.line + 1;
        Self { gone, shift, is_join: !reaches_line_end }
    }
}

impl Marks {
    pub fn get(&self, name: char) -> Option<Pos> {
        self.named.get(&name).copied()
    }

    pub fn set(&mut self, name: char, pos: Pos) {
        self.named.insert(name, pos);
    }

    pub fn note_jump(&mut self, from: Pos) {
        self.jumps.places.retain(|place| place.line != from.line);
        self.jumps.push(from);
    }

    pub fn jump_back(&mut self, from: Pos, steps: isize) -> Option<Pos> {
        if self.jumps.behind == 0 && steps > 0 {
            self.note_jump(from);
            self.set('\'', from);
            self.jumps.behind = 1;
        }
        self.jumps.go(steps)
    }

    pub fn change_back(&mut self, steps: isize) -> Option<Pos> {
        self.changes.go(steps)
    }

    pub(super) fn note_change(&mut self, at: Pos, starts_step: bool) {
        self.changes.places.pop_if(|last| !starts_step || last.line == at.line);
        self.changes.push(at);
        self.set('.', at);
    }

    pub fn plan_visits(&mut self, lines: impl Iterator<Item = usize>) {
        (self.to_visit, self.visit_shift) = (lines.map(usize::cast_signed).collect(), 0);
    }

    pub fn next_visit(&mut self) -> Option<usize> {
        self.to_visit.pop_front().map(|line| (line + self.visit_shift).cast_unsigned())
    }

    pub(super) fn follow(&mut self, splice: &Splice, reaches_line_end: bool) {
        if splice.start.line == splice.old_end.line && splice.start.line == splice.new_end.line {
            return;
        }
        let Movement { gone, shift, is_join } = Movement::of(splice, reaches_line_end);
        // False if the place's line has gone.
        let follow = |pos: &mut Pos| {
            if pos.line >= gone.end {
                pos.line = pos.line.saturating_add_signed(shift);
            } else if gone.contains(&pos.line) && is_join && pos.line + 1 == gone.end {
                *pos = splice.shift(splice.old_end.max(*pos));
            } else if gone.contains(&pos.line) {
                pos.line = gone.start;
                return false;
            }
            true
        };
        self.named.retain(|name, pos| follow(pos) || !name.is_ascii_alphabetic());
        self.jumps.places.iter_mut().chain(&mut self.changes.places).for_each(|pos| _ = follow(pos));

        let index_of =
            |line: usize| self.to_visit.partition_point(|at| at + self.visit_shift < line as isize);
        let (first, end) = (index_of(gone.start), index_of(gone.end));
        self.to_visit.drain(first..end);
        // Whichever side is shorter is touched, so that visiting every line takes linear time.
        if first < self.to_visit.len() / 2 {
            self.visit_shift += shift;
            self.to_visit.range_mut(..first).for_each(|line| *line -= shift);
        } else {
            self.to_visit.range_mut(first..).for_each(|line| *line += shift);
        }
    }
}
