//! The line-drawing character set, which curses programs use for borders.

/// DEC's special graphics for the characters from `` ` `` to `~`.
const LINE_DRAWING: &str = "◆▒␉␌␍␊°±␤␋┘┐┌└┼⎺⎻─⎼⎽├┤┴┬│≤≥π≠£·";

#[derive(Clone, Copy, Default)]
pub struct Charsets {
    /// Whether G0 and G1 hold the line-drawing set.
    draws_lines: [bool; 2],
    active: usize,
}

impl Charsets {
    pub fn designate(&mut self, slot: usize, set: u8) {
        self.draws_lines[slot] = set == b'0';
    }

    pub fn shift(&mut self, slot: usize) {
        self.active = slot;
    }

    pub fn translate(&self, c: char) -> char {
        match c {
            '`'..='~' if self.draws_lines[self.active] => {
                LINE_DRAWING.chars().nth(c as usize - '`' as usize).unwrap_or(c)
            }
            _ => c,
        }
    }
}
