//! The character sets of a VT100: line drawing, which curses programs use for borders, and British.

/// DEC's special graphics for the characters from `` ` `` to `~`.
const LINE_DRAWING: &str = "◆▒␉␌␍␊°±␤␋┘┐┌└┼⎺⎻─⎼⎽├┤┴┬│≤≥π≠£·";

#[derive(Clone, Copy, Default)]
pub struct Charsets {
    /// The letters that name the sets in G0 and G1.
    sets: [u8; 2],
    active: usize,
}

impl Charsets {
    pub fn designate(&mut self, slot: usize, set: u8) {
        self.sets[slot] = set;
    }

    pub fn shift(&mut self, slot: usize) {
        self.active = slot;
    }

    pub fn is_ascii(&self) -> bool {
        !matches!(self.sets[self.active], b'0' | b'A')
    }

    pub fn translate(&self, c: char) -> char {
        match c {
            '`'..='~' if self.sets[self.active] == b'0' => {
                LINE_DRAWING.chars().nth(c as usize - '`' as usize).unwrap_or(c)
            }
            '_' if self.sets[self.active] == b'0' => ' ',
            '#' if self.sets[self.active] == b'A' => '£',
            _ => c,
        }
    }
}
