//! Parses output before vt100 does, to translate what vt100 lacks into what it has, and to answer queries.

use std::io::Write;

use unicode_width::UnicodeWidthChar;
use vte::{Params, Perform};

use super::charset::Charsets;
use super::commands::Commands;
use super::grid::{FILLER, Grid};
use crate::layout::Size;
use crate::text::TAB_STOP;

const LONGEST_TITLE: usize = 256;

/// The modes that vt100 does not keep.
#[derive(Default)]
struct Modes {
    insert: bool,
    no_wrap: bool,
    has_margins: bool,
    charsets: Charsets,
    saved_charsets: Charsets,
    /// Nothing while they are the default ones, which vt100 knows.
    tab_stops: Option<Vec<u16>>,
}

pub struct Front {
    pub grid: Grid,
    pub commands: Commands,
    pub replies: Vec<u8>,
    pub title: String,
    /// Bytes since the parser last produced anything.
    pub undigested: usize,
    modes: Modes,
}

impl Front {
    pub fn new(size: Size, scrollback: usize) -> Self {
        Self {
            grid: Grid::new(size, scrollback),
            commands: Commands::default(),
            replies: Vec::new(),
            title: String::new(),
            undigested: 0,
            modes: Modes::default(),
        }
    }

    pub fn resize(&mut self, size: Size) {
        // Line editors turn bracketed paste on while they read.
        let is_editing = self.grid.screen().bracketed_paste() || self.commands.is_at_prompt();
        self.grid.resize(size, is_editing);
    }

    fn tab_stops(&mut self) -> &mut Vec<u16> {
        self.modes.tab_stops.get_or_insert_with(|| (0..Size::MAX.cols).step_by(TAB_STOP).collect())
    }

    fn tab(&mut self, count: u16, forward: bool) {
        let ((_, col), last) = (self.grid.cursor(), self.grid.size().cols - 1);
        let skipped = usize::from(count) - 1;
        let stops = self.tab_stops().iter().copied();
        let target = match forward {
            true => stops.filter(|stop| *stop > col).nth(skipped).unwrap_or(last),
            false => stops.rev().filter(|stop| *stop < col).nth(skipped).unwrap_or(0),
        };
        self.grid.emit(format_args!("\x1b[{}G", target.min(last) + 1));
    }

    fn set_private_mode(&mut self, mode: u16, on: bool) {
        let switch = if on { 'h' } else { 'l' };
        match mode {
            7 => self.modes.no_wrap = !on,
            1047 => self.grid.emit(format_args!("\x1b[?47{switch}")),
            1048 => self.esc_dispatch(&[], false, if on { b'7' } else { b'8' }),
            _ => self.grid.emit(format_args!("\x1b[?{mode}{switch}")),
        }
    }

    fn forward(&mut self, params: &Params, intermediates: &[u8], action: char) {
        let out = &mut self.grid.pending;
        out.extend_from_slice(b"\x1b[");
        out.extend(intermediates.iter().filter(|byte| **byte >= b'<'));
        for param in params {
            for part in param {
                write!(out, "{part}:").ok();
            }
            out.pop();
            out.push(b';');
        }
        out.pop_if(|last| *last == b';');
        out.extend(intermediates.iter().filter(|byte| **byte < b'<'));
        out.push(action as u8);
    }
}

impl Perform for Front {
    fn print(&mut self, c: char) {
        self.undigested = 0;
        let c = self.modes.charsets.translate(c);
        let width = || c.width().unwrap_or(0) as u16;
        if self.modes.no_wrap && width() > 0 {
            let last_start = self.grid.size().cols - width().min(2);
            if self.grid.cursor().1 > last_start {
                self.grid.emit(format_args!("\x1b[{}G", last_start + 1));
            }
        }
        if !c.is_ascii() && width() > 1 && self.grid.cursor().1 + 1 == self.grid.size().cols {
            self.grid.pending.extend_from_slice(FILLER.as_bytes());
        }
        if self.modes.insert && width() > 0 {
            self.grid.emit(format_args!("\x1b[{}@", width()));
        }
        // A wrap at a bottom margin scrolls without moving the cursor's row.
        self.grid.damaged_widely |= self.modes.has_margins;
        self.grid.pending.extend_from_slice(c.encode_utf8(&mut [0; 4]).as_bytes());
    }

    fn execute(&mut self, byte: u8) {
        self.undigested = 0;
        match byte {
            b'\t' if self.modes.tab_stops.is_some() => self.tab(1, true),
            0x08 | b'\t' | b'\r' => self.grid.pending.push(byte),
            b'\n' | 0x0b | 0x0c => {
                self.grid.damaged_widely = true;
                self.grid.pending.push(b'\n');
            }
            0x0e => self.modes.charsets.shift(1),
            0x0f => self.modes.charsets.shift(0),
            _ => {}
        }
    }

    fn esc_dispatch(&mut self, intermediates: &[u8], _ignore: bool, byte: u8) {
        self.undigested = 0;
        self.grid.damaged_widely = true;
        match (intermediates, byte) {
            (b"(", set) => return self.modes.charsets.designate(0, set),
            (b")", set) => return self.modes.charsets.designate(1, set),
            (b"", b'D') => return self.execute(b'\n'),
            (b"", b'E') => return self.grid.emit(format_args!("\r\n")),
            (b"", b'H') => {
                let (_, col) = self.grid.cursor();
                if let Err(index) = self.tab_stops().binary_search(&col) {
                    self.tab_stops().insert(index, col);
                }
                return;
            }
            (b"", b'7') => self.modes.saved_charsets = self.modes.charsets,
            (b"", b'8') => self.modes.charsets = self.modes.saved_charsets,
            (b"", b'c') => self.modes = Modes::default(),
            (b"", b'M' | b'=' | b'>') => {}
            _ => return,
        }
        self.grid.pending.extend([0x1b, byte]);
    }

    fn csi_dispatch(&mut self, params: &Params, intermediates: &[u8], ignore: bool, action: char) {
        self.undigested = 0;
        if ignore {
            return;
        }
        self.grid.damaged_widely |= !matches!(action, 'm' | 'K' | 'C' | 'D' | 'G' | 'P' | '@');
        let numbers = || params.iter().map(|param| param[0]);
        let first = numbers().next().unwrap_or(0);
        match (intermediates, action, first) {
            (b"?", 'h' | 'l', _) => numbers().for_each(|mode| self.set_private_mode(mode, action == 'h')),
            (b"", 'h' | 'l', _) if numbers().any(|mode| mode == 4) => self.modes.insert = action == 'h',
            (b"", 's', _) => self.esc_dispatch(&[], false, b'7'),
            (b"", 'u', _) => self.esc_dispatch(&[], false, b'8'),
            (b"", 'a', _) => self.forward(params, &[], 'C'),
            (b"", 'e', _) => self.forward(params, &[], 'B'),
            (b"", 'I' | 'Z', count) => self.tab(count.max(1), action == 'I'),
            (b"", 'g', 0) => {
                let (_, col) = self.grid.cursor();
                self.tab_stops().retain(|stop| *stop != col);
            }
            (b"", 'g', 3) => self.tab_stops().clear(),
            (b"", 'J', 2) => {
                self.grid.flush();
                self.commands.screen_cleared(&self.grid);
                self.forward(params, &[], 'J');
            }
            (b"", 'J', 3) => self.grid.clear_history(),
            (b"", 'r', _) => {
                self.modes.has_margins = first > 1;
                self.forward(params, &[], 'r');
            }
            (b"", 'c', 0) => self.replies.extend_from_slice(b"\x1b[?62;22c"),
            (b">", 'c', 0) => self.replies.extend_from_slice(b"\x1b[>1;10;0c"),
            (b"", 'n', 5) => self.replies.extend_from_slice(b"\x1b[0n"),
            (b"", 'n', 6) => {
                let (row, col) = self.grid.cursor();
                write!(self.replies, "\x1b[{};{}R", row + 1, (col + 1).min(self.grid.size().cols)).ok();
            }
            _ => self.forward(params, intermediates, action),
        }
    }

    fn osc_dispatch(&mut self, params: &[&[u8]], _bell_terminated: bool) {
        self.undigested = 0;
        match params {
            [b"0" | b"2", title @ ..] => {
                self.title =
                    String::from_utf8_lossy(&title.join(&b';')).chars().take(LONGEST_TITLE).collect();
            }
            [b"133", mark @ ..] => self.commands.mark(mark, &mut self.grid),
            _ => {}
        }
    }
}
