//! What undo keeps of the changes to a buffer, and where it leaves the cursor.

use super::{Lines, Pos, Version};

pub struct Edit {
    pub at: Pos,
    pub removed: String,
    pub inserted: String,
}

/// What one `u` takes back.
pub struct Step {
    pub edits: Vec<Edit>,
    pub cursor: Option<Pos>,
    pub version: Version,
    /// The lettered marks as they were before, since the step may delete some.
    pub marks: Vec<(char, Pos)>,
}

/// Where the cursor belongs after undo or redo.
pub enum Undone {
    At(Pos),
    InLine(usize),
}

impl Edit {
    /// Lines that come or go below another start with that one's line feed, which is no change to it.
    pub fn place(&self) -> Pos {
        let is_below = self.inserted.starts_with('\n') && self.removed.is_empty();
        if is_below { Pos::new(self.at.line + 1, 0) } else { self.at }
    }
}

impl Step {
    /// Where it was, unless that is far from the first change. `present` picks the text that an edit has left.
    pub fn cursor(&self, text: &dyn Lines, present: impl Fn(&Edit) -> &str) -> Undone {
        let Some(first) = self.edits.iter().min_by_key(|edit| edit.at) else {
            return Undone::At(text.clamp(self.cursor.unwrap_or_default()));
        };
        let near = first.at.line.saturating_sub(1)..=first.at.after(present(first)).line + 1;
        match self.cursor {
            Some(cursor) if near.contains(&cursor.line) => Undone::At(text.clamp(cursor)),
            Some(_) => Undone::InLine(first.place().line.min(text.last_line())),
            None => Undone::At(text.clamp(first.at)),
        }
    }
}
