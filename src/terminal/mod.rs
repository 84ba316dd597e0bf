//! The terminal core: a program on a PTY, the screen that it draws, and what has scrolled away.
//!
//! Output passes through [`front`], which translates what vt100 lacks and answers queries, into
//! [`grid`], which holds the screen and moves rows into [`History`].

mod charset;
mod commands;
mod front;
mod grid;
mod history;
mod pty;
mod styled;
mod transcript;

use std::ops::Range;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use vt100::{MouseProtocolEncoding, MouseProtocolMode};

pub use commands::Command;
pub use history::History;
pub use pty::{Exit, Launch, Pty};
pub use transcript::Transcript;

use crate::keys::{self, Key, Mouse, MouseAction};
use crate::layout::Size;
use front::Front;

/// The parser buffers a control string whole. One that is longer than this is dropped.
const LONGEST_CONTROL_STRING: usize = 4 << 20;

pub struct Terminal {
    parser: vte::Parser,
    front: Front,
}

impl Terminal {
    pub fn new(size: Size, scrollback: usize) -> Self {
        Self { parser: vte::Parser::new(), front: Front::new(size, scrollback) }
    }

    /// Takes a program's output, which may be cut anywhere.
    pub fn feed(&mut self, bytes: &[u8]) {
        self.front.undigested += bytes.len();
        self.parser.advance(&mut self.front, bytes);
        self.front.grid.flush();
        if self.front.undigested > LONGEST_CONTROL_STRING {
            self.parser = vte::Parser::new();
            self.front.undigested = 0;
        }
    }

    /// Answers to the program's queries, to be written to its input.
    pub fn take_replies(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.front.replies)
    }

    pub fn resize(&mut self, size: Size) {
        self.front.resize(size);
    }

    pub fn set_scrollback(&mut self, lines: usize) {
        self.front.grid.history_mut().limit = lines;
    }

    pub fn key_bytes(&self, key: Key) -> Vec<u8> {
        keys::encode(key, self.screen().application_cursor())
    }

    pub fn wants_mouse(&self) -> bool {
        self.screen().mouse_protocol_mode() != MouseProtocolMode::None
    }

    /// It also wants movements with no button held.
    pub fn wants_hover(&self) -> bool {
        self.screen().mouse_protocol_mode() == MouseProtocolMode::AnyMotion
    }

    /// A full-screen program has taken over, and the history is out of its sight.
    pub fn is_full_screen(&self) -> bool {
        self.screen().alternate_screen()
    }

    /// Nothing for an event that the program has not asked for, or that its encoding cannot hold.
    pub fn mouse_bytes(&self, mouse: Mouse) -> Vec<u8> {
        use MouseProtocolMode::*;
        let mode = self.screen().mouse_protocol_mode();
        let is_wanted = match mouse.action {
            MouseAction::Press(..) | MouseAction::Wheel(_) => mode != None,
            MouseAction::Release(_) => !matches!(mode, None | Press),
            MouseAction::Drag(_) => matches!(mode, ButtonMotion | AnyMotion),
            MouseAction::Hover => mode == AnyMotion,
        };
        let mouse = if mode == Press { Mouse { mods: keys::Mods::NONE, ..mouse } } else { mouse };
        let offset =
            [mouse.code(false).into(), mouse.x + 1, mouse.y + 1].map(|number| u32::from(number) + 32);
        match self.screen().mouse_protocol_encoding() {
            _ if !is_wanted => Vec::new(),
            MouseProtocolEncoding::Sgr => {
                let last = if let MouseAction::Release(_) = mouse.action { 'm' } else { 'M' };
                format!("\x1b[<{};{};{}{last}", mouse.code(true), mouse.x + 1, mouse.y + 1).into_bytes()
            }
            MouseProtocolEncoding::Utf8 => "\x1b[M"
                .chars()
                .chain(offset.into_iter().filter_map(char::from_u32))
                .collect::<String>()
                .into_bytes(),
            MouseProtocolEncoding::Default if offset.iter().all(|number| *number < 256) => {
                [*b"\x1b[M", offset.map(|number| number as u8)].concat()
            }
            MouseProtocolEncoding::Default => Vec::new(),
        }
    }

    pub fn paste_bytes(&self, mut text: &[u8]) -> Vec<u8> {
        if !self.screen().bracketed_paste() {
            return text.to_vec();
        }
        let mut bytes = keys::PASTE_START.to_vec();
        // An end marker in the text would turn the rest of it into typed keys, so it loses its Esc.
        while let Some(at) = text.windows(keys::PASTE_END.len()).position(|window| window == keys::PASTE_END)
        {
            bytes.extend_from_slice(&text[..at]);
            bytes.extend_from_slice("\u{241b}".as_bytes());
            text = &text[at + 1..];
        }
        [&bytes, text, keys::PASTE_END].concat()
    }

    /// Row by row, without the blank rows at the bottom.
    pub fn screen_text(&self) -> String {
        let rows: Vec<_> = self
            .screen()
            .rows(0, u16::MAX)
            .map(|row| row.replace(grid::FILLER, "").trim_end().to_owned())
            .collect();
        rows.join("\n").trim_end().to_owned()
    }

    /// The history with the screen's lines after it. It is a cheap copy, which later output leaves alone.
    pub fn transcript(&self) -> History {
        self.front.grid.transcript()
    }

    /// The transcript for reading, and in it the line and column of the screen's top row and of the cursor.
    pub fn freeze(&self) -> (Transcript, [(usize, usize); 2]) {
        let (grid, text) = (&self.front.grid, Transcript::new(self.transcript()));
        let (row, col) = self.screen().cursor_position();
        let top = (text.index_of(self.first_screen_line()), grid.cells_before(0));
        let cursor = (text.index_of(grid.cursor_line()), grid.cells_before(row) + usize::from(col));
        (text, [top, cursor])
    }

    /// The number that the screen's first line has in a transcript.
    pub fn first_screen_line(&self) -> usize {
        self.front.grid.history().end()
    }

    /// What the shell has said about the running or last command.
    pub fn last_command(&self) -> Option<&Command> {
        self.front.commands.last()
    }

    pub fn title(&self) -> &str {
        &self.front.title
    }

    /// Column, row and shape.
    pub fn cursor(&self) -> Option<(u16, u16, u8)> {
        let screen = self.screen();
        let (row, col) = screen.cursor_position();
        (!screen.hide_cursor())
            .then(|| (col.min(screen.size().1.get() - 1), row, screen.cursor_style() as u8))
    }

    /// The rows that may have changed since the last call.
    pub fn take_damage(&mut self) -> Range<u16> {
        self.front.grid.take_damage()
    }

    /// `base` supplies the default colours.
    pub fn draw(&self, rows: Range<u16>, canvas: &mut Buffer, area: Rect, base: ratatui::style::Style) {
        self.front.grid.draw(rows, canvas, area, base);
    }

    fn screen(&self) -> &vt100::Screen {
        self.front.grid.screen()
    }
}

#[cfg(test)]
mod tests;
