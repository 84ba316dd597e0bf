//! The selected row of a list, moved with Vim's keys.

use std::ops::Range;

use crate::keys::{Code, Key, Mouse, MouseAction};

#[derive(Default)]
pub struct ListCursor {
    pub selected: usize,
    top: usize,
    height: usize,
    count: usize,
}

impl ListCursor {
    /// False if the key is not a movement.
    pub fn key(&mut self, key: Key, length: usize) -> bool {
        let count = std::mem::take(&mut self.count);
        if let Some(digit) = key.text().and_then(|c| c.to_digit(10)) {
            self.count = (count * 10 + digit as usize).min(length);
            return true;
        }
        let (steps, page) = (count.max(1) as isize, self.height.max(2) as isize);
        let distance = match (key.code, key.text(), key.control()) {
            (Code::Down, ..) | (_, Some('j'), _) | (_, _, Some('n')) => steps,
            (Code::Up, ..) | (_, Some('k'), _) | (_, _, Some('p')) => -steps,
            (Code::PageDown, ..) | (_, _, Some('f')) => page,
            (Code::PageUp, ..) | (_, _, Some('b')) => -page,
            (_, _, Some('d')) => page / 2,
            (_, _, Some('u')) => -page / 2,
            (Code::Home, ..) | (_, Some('g'), _) => isize::MIN,
            (Code::End, ..) | (_, Some('G'), _) => isize::MAX,
            _ => return false,
        };
        self.step(distance, length);
        true
    }

    /// The wheel scrolls, and a click selects. True for a double click on a row.
    pub fn mouse(&mut self, mouse: Mouse, length: usize) -> bool {
        if let Some(distance) = mouse.scroll() {
            self.top = self.top.saturating_add_signed(distance).min(length.saturating_sub(self.height));
            self.selected = self.selected.clamp(self.top, self.top + self.height.saturating_sub(1));
        }
        let row = self.top + usize::from(mouse.y);
        let MouseAction::Press(Mouse::LEFT, clicks) = mouse.action else { return false };
        self.selected = if row < length { row } else { self.selected };
        row < length && clicks == 2
    }

    pub fn step(&mut self, distance: isize, length: usize) {
        self.selected = self.selected.saturating_add_signed(distance).min(length.saturating_sub(1));
    }

    /// The rows to draw, scrolled just enough to hold the selected one.
    pub fn visible(&mut self, length: usize, height: u16) -> Range<usize> {
        self.height = height.into();
        self.step(0, length);
        let lowest_top = (self.selected + 1).saturating_sub(self.height);
        self.top = self.top.min(length.saturating_sub(self.height)).min(self.selected).max(lowest_top);
        self.top.min(length)..length.min(self.top + self.height)
    }
}
