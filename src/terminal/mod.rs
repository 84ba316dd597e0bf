//! The terminal core: a program on a PTY, the screen that it draws, and what has scrolled away.
//!
//! [`stream`] cuts output up and [`front`] translates it for [`grid`], which holds vt100's screen and
//! moves rows into [`History`]. In a [`flood`], lines skip all that.

mod block;
mod commands;
mod draw;
mod flood;
mod front;
mod grid;
mod history;
mod input;
mod long_line;
mod pen;
mod pty;
mod rare;
mod spill;
mod stream;
mod styled;
mod transcript;

use std::ops::Range;
use std::time::Duration;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;

pub use commands::Command;
pub use front::Signals;
pub use history::History;
pub use pty::{Exit, Launch, Pty};
pub use transcript::Transcript;

use crate::layout::Size;
use front::Front;
use stream::Stream;

/// What it shows lags behind what it was fed, until [`Self::catch_up`].
pub struct Terminal {
    stream: Stream,
}

impl Terminal {
    pub fn new(size: Size, scrollback: usize) -> Self {
        Self { stream: Stream::new(Front::new(size, scrollback)) }
    }

    fn front(&self) -> &Front {
        &self.stream.front
    }

    /// Takes a program's output, which may be cut anywhere.
    pub fn feed(&mut self, bytes: &[u8]) {
        self.stream.feed(bytes);
    }

    pub fn is_flooding(&self) -> bool {
        self.stream.is_flooding()
    }

    /// How much longer an unfinished frame will be waited for.
    pub fn frame_patience(&self) -> Option<Duration> {
        self.stream.frame_began().map(|began| stream::FRAME_PATIENCE.saturating_sub(began.elapsed()))
    }

    /// Puts held output on the screen, but for a frame that may still be finished.
    pub fn catch_up(&mut self) {
        self.stream.release_flood();
        if self.frame_patience() == Some(Duration::ZERO) {
            self.stream.release_frame();
        }
    }

    /// No more output will come.
    pub fn finish(&mut self) {
        self.stream.release_flood();
        self.stream.release_frame();
    }

    /// Answers to the program's queries, to be written to its input.
    pub fn take_replies(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.stream.front.replies)
    }

    pub fn take_signals(&mut self) -> Signals {
        std::mem::take(&mut self.stream.front.signals)
    }

    pub fn resize(&mut self, size: Size) {
        self.finish();
        self.stream.resize(size);
    }

    pub fn set_scrollback(&mut self, lines: usize) {
        self.stream.front.grid.spill_mut().history.limit = lines;
    }

    /// What to tell a program that asks for the default text and background colours.
    pub fn set_default_colors(&mut self, colors: [[u8; 3]; 2]) {
        self.stream.front.appearance.outer_defaults = colors;
    }

    /// A full-screen program has taken over, and the history is out of its sight.
    pub fn is_full_screen(&self) -> bool {
        self.front().modes.is_full_screen
    }

    /// Row by row, without the blank rows at the bottom.
    pub fn screen_text(&self) -> String {
        let rows: Vec<_> =
            self.front().grid.row_texts().map(|row| row.trim_end_matches(' ').to_owned()).collect();
        rows.join("\n").trim_end_matches('\n').to_owned()
    }

    /// The history with the screen's lines after it. It is a cheap copy, which later output leaves alone.
    pub fn transcript(&self) -> History {
        self.front().grid.transcript()
    }

    /// The transcript for reading, and in it the line and column of the screen's top row and of the cursor.
    pub fn freeze(&mut self) -> (Transcript, [(usize, usize); 2]) {
        self.catch_up();
        let (grid, text) = (&self.front().grid, Transcript::new(self.transcript()));
        let (row, col) = grid.screen().cursor_position();
        let top = (text.index_of(self.first_screen_line()), grid.cells_before(0));
        let cursor = (text.index_of(grid.cursor_line()), grid.cells_before(row) + usize::from(col));
        (text, [top, cursor])
    }

    /// The number that the screen's first line has in a transcript.
    pub fn first_screen_line(&self) -> usize {
        self.front().grid.history().end()
    }

    /// What the shell has said about the running or last command.
    pub fn last_command(&self) -> Option<&Command> {
        self.front().commands.last()
    }

    /// The title that the program has set, and whether it did so since the last command began.
    pub fn title(&self) -> Option<(&str, bool)> {
        let appearance = &self.front().appearance;
        Some((appearance.title.as_str(), appearance.is_title_fresh)).filter(|(title, _)| !title.is_empty())
    }

    /// Column, row and shape.
    pub fn cursor(&self) -> Option<(u16, u16, u8)> {
        let Front { grid, modes, .. } = self.front();
        let (row, col) = grid.screen().cursor_position();
        (!modes.hides_cursor).then(|| (col.min(grid.size().cols - 1), row, modes.cursor_shape))
    }

    pub fn cursor_color(&self) -> Option<[u8; 3]> {
        self.front().appearance.own_defaults[2]
    }

    /// Catches up, and draws the rows that may have changed since the last call, or `everything`.
    /// `base` supplies the default colours.
    pub fn draw(&mut self, canvas: &mut Buffer, area: Rect, base: Style, everything: bool) -> Range<u16> {
        self.catch_up();
        let damage = self.stream.front.grid.take_damage();
        let rows = if everything { 0..area.height } else { damage };
        draw::draw(self.front(), rows.clone(), canvas, area, base);
        rows
    }
}

#[cfg(test)]
mod tests;
