//! Turns vt100's rows into lines of history.

use std::fmt;

use vt100::capture::{BasicFormattedCaptureRange, BasicFormattedCaptureState, RowContents};

use super::grid::restore;
use super::pen::Pen;
use super::rare::{self, RareStyles};
use super::{History, styled};

/// Receives the rows that scroll off the top.
#[derive(Default)]
pub struct Spill {
    pub history: History,
    pub rare: RareStyles,
    row: String,
    pub scrolled: bool,
}

impl Spill {
    /// The history with the lines of the screen after it.
    pub fn transcript(&self, screen: &vt100::Screen) -> History {
        let mut lines = String::new();
        PlainGaps::write(&mut lines, |out| {
            screen.write_contents_formatted_basic(out, BasicFormattedCaptureRange::Visible)
        });
        lines = self.written_out(&lines);
        restore(&mut lines);
        self.history.with_lines(&lines)
    }

    /// vt100's lines, whose styles run on from one to the next, as lines of history.
    fn written_out(&self, lines: &str) -> String {
        let (mut out, mut pen, mut written) = (String::new(), Pen::default(), Pen::default());
        for (parameters, text) in styled::runs(lines) {
            parameters.inspect(|parameters| pen.apply_text(parameters));
            for piece in text.split_inclusive('\n') {
                if piece != "\n" && *self.rare.decode(&pen) != written {
                    written = self.rare.decode(&pen).clone();
                    written.write_for_history(&mut out);
                }
                out.push_str(piece);
                written = if piece.ends_with('\n') { Pen::default() } else { written };
            }
        }
        out
    }
}

impl vt100::Callbacks for Spill {
    fn on_scroll(&mut self, row: RowContents, alternate_screen: bool) {
        self.scrolled = true;
        if alternate_screen {
            return;
        }
        let mut state = BasicFormattedCaptureState::new();
        self.row.clear();
        PlainGaps::write(&mut self.row, |out| row.write_formatted_basic(out, &mut state));
        // vt100 tells whether a row ended its line only by starting the next write with a line feed.
        let mut next_write = FirstWrite::default();
        row.write_formatted_basic(&mut next_write, &mut state).ok();
        restore(&mut self.row);
        if self.row.contains('\x1b') {
            if self.row.contains(rare::RESERVED_SGR) {
                self.row = self.written_out(&self.row);
            }
            self.row.push_str(if next_write.is_line_feed { "" } else { "\x1b[m" });
        }
        self.history.push(&self.row, next_write.is_line_feed);
    }
}

#[derive(Default)]
struct FirstWrite {
    is_line_feed: bool,
}

impl fmt::Write for FirstWrite {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.is_line_feed = text == "\n";
        Err(fmt::Error)
    }
}

/// vt100 writes cells that were skipped, as by a tab, in the style before them. This leaves them plain.
struct PlainGaps<'a> {
    out: &'a mut String,
    blanks: usize,
    /// The pen at the end of the first `scanned` bytes.
    pen: Pen,
    scanned: usize,
}

impl<'a> PlainGaps<'a> {
    fn write(out: &'a mut String, source: impl FnOnce(&mut Self) -> fmt::Result) {
        let mut writer = Self { out, blanks: 0, pen: Pen::default(), scanned: 0 };
        source(&mut writer).ok();
        writer.write_blanks();
    }

    fn write_blanks(&mut self) {
        self.out.extend(std::iter::repeat_n(' ', std::mem::take(&mut self.blanks)));
    }

    /// Blanks that end a row, or that have a sequence of their own, were erased in colour.
    fn end_blanks(&mut self, next: &str) {
        let mut has_own_style = false;
        for (parameters, text) in styled::runs(&self.out[self.scanned..]) {
            parameters.inspect(|parameters| self.pen.apply_text(parameters));
            has_own_style = text.is_empty();
        }
        if has_own_style || next == "\n" || self.pen == Pen::default() {
            self.write_blanks();
        } else {
            self.out.push_str("\x1b[m");
            self.write_blanks();
            self.pen.write_for_history(self.out);
        }
        self.scanned = self.out.len();
    }
}

impl fmt::Write for PlainGaps<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        if self.blanks > 0 {
            self.end_blanks(text);
        }
        self.out.write_str(text)
    }

    /// A space that was printed comes as a string.
    fn write_char(&mut self, c: char) -> fmt::Result {
        self.blanks += usize::from(c == ' ');
        if c == ' ' { Ok(()) } else { self.write_str(c.encode_utf8(&mut [0; 4])) }
    }
}
