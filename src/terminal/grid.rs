//! vt100's screen, joined to our history.

use std::num::NonZeroU16;
use std::ops::Range;

use super::pen::Pen;
use super::spill::Spill;
use super::{History, rare, styled};
use crate::layout::Size;

/// vt100 drops a wide character that does not fit a row, and forgets wrapping on a single row.
pub const SMALLEST: u16 = 2;

// Two noncharacters stand in for what vt100 cannot hold. No program's own text is lost with them.
/// Fills the last cell of a row that a wide character did not fit on, which would else end the line.
pub const FILLER: char = '\u{fdd0}';
/// U+FFFD, which vt100 drops.
pub const REPLACEMENT: char = '\u{fdd1}';
/// How both start in UTF-8.
pub const STAND_IN_START: &[u8] = b"\xef\xb7";

/// Screen text with the stand-ins turned back.
pub fn restore(text: &mut String) {
    if memchr::memmem::find(text.as_bytes(), STAND_IN_START).is_some() {
        *text = text.replace(FILLER, "").replace(REPLACEMENT, "\u{fffd}");
    }
}

pub struct Grid {
    vt: vt100::Parser<Spill>,
    /// Translated output that vt100 has not seen yet.
    pending: String,
    /// Set for anything that may reach beyond the cursor's row.
    pub damaged_widely: bool,
    row_last_drawn: u16,
}

pub fn dimensions(size: Size) -> (NonZeroU16, NonZeroU16) {
    let at_least = |length: u16| NonZeroU16::new(length.max(SMALLEST)).unwrap_or(NonZeroU16::MIN);
    (at_least(size.rows), at_least(size.cols))
}

impl Grid {
    pub fn new(size: Size, spill: Spill) -> Self {
        let (rows, cols) = dimensions(size);
        Self {
            vt: vt100::Parser::new_with_callbacks(rows, cols, 0, spill),
            pending: String::new(),
            damaged_widely: true,
            row_last_drawn: 0,
        }
    }

    pub fn flush(&mut self) {
        if !self.pending.is_empty() {
            self.vt.process(self.pending.as_bytes());
            self.pending.clear();
            self.pending.shrink_to(16 << 10);
        }
    }

    pub fn write(&mut self, text: &str) {
        self.pending.push_str(text);
    }

    pub fn write_char(&mut self, c: char) {
        self.pending.push(c);
    }

    /// `lead` is what comes between `ESC [` and the numbers.
    pub fn sequence(&mut self, lead: &str, numbers: impl IntoIterator<Item = u16>, action: char) {
        self.pending.extend(["\x1b[", lead]);
        for (index, number) in numbers.into_iter().enumerate() {
            self.pending.extend([if index > 0 { ";" } else { "" }, itoa::Buffer::new().format(number)]);
        }
        self.pending.push(action);
    }

    pub fn move_to(&mut self, row: u16, col: u16) {
        self.sequence("", [row + 1, col + 1], 'H');
    }

    pub fn set_pen(&mut self, pen: &Pen) {
        if !rare::is_rare(pen) {
            return self.set_native_pen(pen);
        }
        if self.spill().rare.is_full() {
            self.flush();
        }
        let (screen, spill) = self.vt.screen_and_callbacks_mut();
        let encoded = spill.rare.encode(pen, screen);
        self.set_native_pen(&encoded);
    }

    /// For a pen that came from a cell.
    pub fn set_native_pen(&mut self, pen: &Pen) {
        self.pending.push_str("\x1b[");
        pen.write_parameters(&mut self.pending);
        self.pending.push('m');
    }

    /// Keeps the rare styles on this screen while the other one is shown, or lets them go.
    pub fn pin_styles(&mut self, pin: bool) {
        self.flush();
        let (screen, spill) = self.vt.screen_and_callbacks_mut();
        spill.rare.pin(pin.then_some(screen));
    }

    /// As of the last flush.
    pub fn screen(&self) -> &vt100::Screen {
        self.vt.screen()
    }

    pub fn size(&self) -> Size {
        let (rows, cols) = self.screen().size();
        Size { cols: cols.get(), rows: rows.get() }
    }

    /// Row and column. The column is one past the last while a wrap is pending.
    pub fn cursor(&mut self) -> (u16, u16) {
        self.flush();
        self.screen().cursor_position()
    }

    pub fn spill(&self) -> &Spill {
        self.vt.callbacks()
    }

    pub fn spill_mut(&mut self) -> &mut Spill {
        self.flush();
        self.vt.callbacks_mut()
    }

    pub fn history(&self) -> &History {
        &self.spill().history
    }

    /// The rows down to the last one with anything on it.
    pub fn used_rows(&mut self) -> u16 {
        self.flush();
        let screen = self.screen();
        let is_used =
            |row: &u16| (0..).map_while(|col| screen.cell(*row, col)).any(vt100::Cell::has_contents);
        (0..self.size().rows).rfind(is_used).map_or(0, |row| row + 1)
    }

    /// The number that the cursor's line has in a transcript.
    pub fn cursor_line(&self) -> usize {
        let screen = self.screen();
        self.history().end() + (0..screen.cursor_position().0).filter(|row| !screen.row_wrapped(*row)).count()
    }

    pub fn transcript(&self) -> History {
        self.spill().transcript(self.screen())
    }

    pub fn row_texts(&self) -> impl Iterator<Item = String> {
        self.screen().rows(0, u16::MAX).map(|mut row| {
            restore(&mut row);
            row
        })
    }

    /// How much of the line that `row` belongs to lies above it.
    pub fn cells_before(&self, row: u16) -> usize {
        let first =
            (0..row).rev().take_while(|above| self.screen().row_wrapped(*above)).last().unwrap_or(row);
        let on_screen = self.row_texts().take(row.into()).skip(first.into()).map(|text| styled::width(&text));
        on_screen.sum::<usize>()
            + if first == 0 { styled::width(self.history().unfinished_line()) } else { 0 }
    }

    pub fn take_damage(&mut self) -> Range<u16> {
        let row = self.cursor().0;
        let scrolled = std::mem::take(&mut self.vt.callbacks_mut().scrolled);
        let moved = std::mem::replace(&mut self.row_last_drawn, row) != row;
        if std::mem::take(&mut self.damaged_widely) || scrolled || moved {
            0..self.size().rows
        } else {
            row..row + 1
        }
    }
}
