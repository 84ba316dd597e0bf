//! The short cut for one line of ASCII that is longer than the screen. Like a [`super::flood`], it goes
//! straight to history, and only its last screenful becomes cells.

use super::front::Front;
use super::stream::text_len;

const BATCH: usize = 32 << 10;

/// The line from the screen's first cell on.
pub struct LongLine(String);

impl LongLine {
    /// `run` is how much ASCII has been printed since anything else happened.
    pub fn begin(run: usize, front: &mut Front) -> Option<Self> {
        let size = front.grid.size();
        (run > usize::from(size.cols) * (usize::from(size.rows) + 1) && front.only_wraps()).then(|| {
            front.grid.flush();
            Self(front.grid.row_texts().collect())
        })
    }

    /// Returns what is left, once that is more than plain text.
    pub fn take<'a>(&mut self, bytes: &'a [u8], front: &mut Front) -> Option<&'a [u8]> {
        let (text, rest) = bytes.split_at(text_len(bytes));
        let Some(text) = str::from_utf8(text).ok().filter(|text| text.is_ascii()) else { return Some(bytes) };
        self.0.push_str(text);
        if self.0.len() > BATCH {
            self.pass_on(front);
        }
        Some(rest).filter(|rest| !rest.is_empty())
    }

    /// Moves all but the rows that will fill the screen to history.
    fn pass_on(&mut self, front: &mut Front) {
        let size = front.grid.size();
        let rows = self.0.len().div_ceil(size.cols.into()).saturating_sub(size.rows.into());
        front.grid.spill_mut().history.push(self.0.drain(..rows * usize::from(size.cols)).as_str(), false);
    }

    pub fn release(mut self, front: &mut Front) {
        self.pass_on(front);
        front.grid.sequence("", [2], 'J');
        front.grid.move_to(0, 0);
        front.grid.damaged_widely = true;
        front.text(&self.0);
    }
}
