//! Sees output before vt100 does, to translate what vt100 lacks into what it has, and to answer queries.
//!
//! vt100 is left with printing, absolute moves, erasing and whole-width scrolling. The front keeps the
//! pen, the modes, the margins and the saved cursor, and asks vt100 only where the cursor is.

mod charset;
mod cursor;
mod editing;
mod modes;
mod queries;
mod reflow;
mod strings;

use unicode_width::UnicodeWidthChar;
use vte::{Params, Perform};

pub use modes::MOUSE_TRACKING;
pub use strings::{Appearance, Signals};

use super::commands::Commands;
use super::grid::{FILLER, Grid, REPLACEMENT};
use super::pen::Pen;
use super::spill::Spill;
use super::{History, rare, styled};
use crate::layout::Size;
use cursor::{Cursor, Margins};
use modes::Modes;

pub struct Front {
    pub grid: Grid,
    pub modes: Modes,
    pub commands: Commands,
    pub appearance: Appearance,
    pub signals: Signals,
    pub replies: Vec<u8>,
    /// The parser has just finished a sequence, and holds nothing.
    pub is_between_sequences: bool,
    /// How much the parser has taken since it last gave anything back.
    pub sequence_len: usize,
    cursor: Cursor,
    margins: Margins,
    /// The device control string that is being read, if it is one that we answer.
    request: Option<(u8, Vec<u8>)>,
}

impl Front {
    pub fn new(size: Size, scrollback: usize) -> Self {
        let mut spill = Spill::default();
        spill.history = History::new(scrollback);
        let grid = Grid::new(size, spill);
        Self {
            margins: Margins::none(grid.size()),
            grid,
            modes: Modes::default(),
            commands: Commands::default(),
            appearance: Appearance::default(),
            signals: Signals::default(),
            replies: Vec::new(),
            is_between_sequences: true,
            sequence_len: 0,
            cursor: Cursor::default(),
            request: None,
        }
    }

    /// Text only wraps and scrolls, with no mode or margin to bend it.
    fn prints_plainly(&self) -> bool {
        !self.modes.insert
            && !self.modes.no_wrap
            && self.cursor.charsets.is_ascii()
            && self.margins.cols.len() == usize::from(self.grid.size().cols)
    }

    /// Text from here on would do nothing but wrap, in the default style, and scroll into history.
    pub fn only_wraps(&self) -> bool {
        self.prints_plainly()
            && self.margins == Margins::none(self.grid.size())
            && self.cursor.pen == Pen::default()
            && !self.modes.is_full_screen
    }

    /// Whole lines from here on would do nothing but scroll.
    pub fn only_scrolls(&mut self) -> bool {
        let rows = self.grid.size().rows;
        self.only_wraps()
            && !self.modes.newline
            && self.grid.cursor() == (rows - 1, 0)
            && self.grid.used_rows() < rows
    }

    pub fn has_default_tab_stops(&self) -> bool {
        self.modes.tab_stops.is_none()
    }

    /// Text without control characters.
    pub fn text(&mut self, text: &str) {
        if text.is_ascii() && self.prints_plainly() {
            self.grid.write(text);
            self.printed(text.chars().next_back());
        } else {
            text.chars().for_each(|c| self.character(c));
        }
    }

    fn printed(&mut self, last: Option<char>) {
        self.cursor.last_printed = last.or(self.cursor.last_printed);
        self.cursor.may_wrap |= last.is_some();
        // A wrap at a bottom margin scrolls without moving the cursor's row.
        self.grid.damaged_widely |= self.margins.rows.start > 0;
    }

    fn character(&mut self, c: char) {
        let c = match self.cursor.charsets.translate(c) {
            FILLER | '\u{fffd}' => REPLACEMENT,
            c if c.is_control() => return,
            c => c,
        };
        let width = c.width().unwrap_or(1).min(2) as u16;
        if width > 1 || width > 0 && !self.prints_plainly() {
            self.make_room(width);
        }
        self.grid.write_char(c);
        self.printed(Some(c).filter(|_| width > 0));
    }

    /// Wraps, or backs up, or shifts the line, as a character of this width needs.
    fn make_room(&mut self, width: u16) {
        let ((row, col), cols) = (self.grid.cursor(), self.grid.size().cols);
        let end = if col < self.margins.cols.end + u16::from(self.cursor.may_wrap) {
            self.margins.cols.end
        } else {
            cols
        };
        if col + width > end {
            if self.modes.no_wrap {
                self.grid.move_to(row, end - width);
            } else if self.margins.cols.len() < cols.into() {
                self.index();
                self.execute(b'\r');
            } else {
                if col < cols {
                    self.grid.write_char(FILLER);
                }
                if self.modes.insert {
                    self.wrap_now();
                }
            }
        }
        if self.modes.insert {
            self.shift_cells(width, true);
        }
    }

    /// Only printing wraps a line without ending it, so the next row's first cell is printed again.
    fn wrap_now(&mut self) {
        let (row, _) = self.grid.cursor();
        let below = self.grid.screen().cell(row + 1, 0).filter(|_| row + 1 != self.margins.rows.end).cloned();
        match below {
            Some(cell) => self.put_cell(&cell),
            None => self.grid.write(" "),
        }
        self.grid.write("\r");
        self.grid.set_pen(&self.cursor.pen);
    }

    /// A line of history, or a part of one.
    pub fn replay(&mut self, line: &str) {
        for (parameters, text) in styled::runs(line) {
            if let Some(parameters) = parameters {
                self.cursor.pen.apply_text(parameters);
                self.grid.set_pen(&self.cursor.pen);
            }
            self.text(text);
        }
    }

    fn select_rendition(&mut self, params: &Params) {
        let was_rare = rare::is_rare(&self.cursor.pen);
        self.cursor.pen.apply(params.iter());
        // Most sequences do one everyday thing, and can go to vt100 as they are.
        let mut numbers = params.iter().flatten().copied();
        let is_everyday = params.iter().all(|parameter| parameter.len() == 1)
            && match (params.len(), numbers.next(), numbers.next()) {
                (1, Some(0..=4 | 7 | 22..=24 | 27 | 30..=37 | 39..=47 | 49 | 90..=97 | 100..=107), _) => true,
                (3, Some(38 | 48), Some(5)) | (5, Some(38 | 48), Some(2)) => {
                    numbers.all(|channel| channel < 256)
                }
                _ => false,
            };
        if is_everyday && !was_rare && !rare::is_rare(&self.cursor.pen) {
            self.grid.sequence("", params.iter().flatten().copied(), 'm');
        } else {
            self.grid.set_pen(&self.cursor.pen);
        }
    }
}

impl Perform for Front {
    fn print(&mut self, c: char) {
        self.sequence_len = 0;
        self.character(c);
    }

    fn execute(&mut self, byte: u8) {
        match byte {
            0x07 => self.signals.bell = true,
            0x08 => self.move_by(0, -1),
            b'\t' => self.tab(1, true),
            b'\n' | 0x0b | 0x0c => {
                self.index();
                if self.modes.newline {
                    self.carriage_return();
                }
            }
            b'\r' => self.carriage_return(),
            0x0e => self.cursor.charsets.shift(1),
            0x0f => self.cursor.charsets.shift(0),
            _ => {}
        }
    }

    fn esc_dispatch(&mut self, intermediates: &[u8], _ignore: bool, byte: u8) {
        self.is_between_sequences = true;
        self.grid.damaged_widely |= intermediates != b"(";
        match (intermediates, byte) {
            (b"(", set) => self.cursor.charsets.designate(0, set),
            (b")", set) => self.cursor.charsets.designate(1, set),
            (b"", b'D') => self.index(),
            (b"", b'E') => {
                self.index();
                self.carriage_return();
            }
            (b"", b'M') => self.reverse_index(),
            (b"", b'H') => self.set_tab_stop(true),
            (b"", b'7') => self.save_cursor(),
            (b"", b'8') => self.restore_cursor(),
            (b"", b'c') => self.reset(),
            (b"", b'Z') => self.answer(b"", 'c', 0),
            (b"", b'l' | b'm') => self.lock_memory(byte == b'l'),
            (b"", b'=' | b'>') => self.set_private_mode(66, byte == b'='),
            (b"#", b'8') => self.fill_for_alignment(),
            _ => {}
        }
    }

    fn csi_dispatch(&mut self, params: &Params, intermediates: &[u8], ignore: bool, action: char) {
        self.is_between_sequences = true;
        if ignore {
            return;
        }
        self.grid.damaged_widely |= !matches!(action, 'm' | 'K' | 'C' | 'D' | 'G' | 'P' | '@');
        let numbers = || params.iter().map(|parameter| parameter[0]);
        let (first, second) = (numbers().next().unwrap_or(0), numbers().nth(1).unwrap_or(0));
        let (count, steps) = (first.max(1), i32::from(first.max(1)));
        match (intermediates, action) {
            (b"", 'm') => self.select_rendition(params),
            (b"", 'H' | 'f') => self.go_to(Some(count - 1), Some(second.max(1) - 1)),
            (b"", 'K') | (b"?", 'K') => self.grid.sequence("", [first], 'K'),
            (b"", 'J') | (b"?", 'J') => self.erase_display(first),
            (b"", 'A') => self.move_by(-steps, 0),
            (b"", 'B' | 'e') => self.move_by(steps, 0),
            (b"", 'C' | 'a') => self.move_by(0, steps),
            (b"", 'D') => self.move_by(0, -steps),
            (b"", 'E' | 'F') => {
                self.move_by(if action == 'E' { steps } else { -steps }, 0);
                self.carriage_return();
            }
            (b"", 'G' | '`') => self.go_to(None, Some(count - 1)),
            (b"", 'd') => self.go_to(Some(count - 1), None),
            (b"", 'I' | 'Z') => self.tab(count, action == 'I'),
            (b"", 'g') if first == 0 => self.set_tab_stop(false),
            (b"", 'g') if first == 3 => self.modes.tab_stops = Some(Vec::new()),
            (b"", 'X') => {
                self.cancel_wrap();
                self.grid.sequence("", [count], 'X');
            }
            (b"", '@' | 'P') => self.shift_cells(count, action == '@'),
            (b"", 'L' | 'M') => self.shift_lines(count, action == 'L'),
            (b"", 'S') => self.scroll(self.margins.rows.clone(), count, false),
            (b"", 'T') if params.len() <= 1 => self.scroll(self.margins.rows.clone(), count, true),
            (b"", 'b') => self.repeat(count),
            (b"", 'r') => self.set_row_margins(first, second),
            (b"", 's') if self.modes.allows_column_margins => self.set_column_margins(first, second),
            (b"", 's') => self.save_cursor(),
            (b"", 'u') => self.restore_cursor(),
            (b"", 'h' | 'l') => numbers().for_each(|mode| self.modes.set_ansi(mode, action == 'h')),
            (b"?", 'h' | 'l') => numbers().for_each(|mode| self.set_private_mode(mode, action == 'h')),
            (b"!", 'p') => self.soft_reset(),
            (b" ", 'q') if first <= 6 => self.modes.cursor_shape = first as u8,
            (b">" | b"<" | b"=", 'u') => self.modes.change_kitty_flags(intermediates[0], first, second),
            (b">", 'm' | 'n') if first == 4 => {
                self.modes.keys.other_keys = if action == 'm' { second.min(2) as u8 } else { 0 }
            }
            (b"", 't') if matches!(first, 22 | 23) && second != 1 => self.appearance.stack_title(first == 22),
            _ => self.answer(intermediates, action, first),
        }
    }

    fn osc_dispatch(&mut self, params: &[&[u8]], bell_terminated: bool) {
        self.is_between_sequences = bell_terminated;
        self.operating_system_command(params, if bell_terminated { "\x07" } else { "\x1b\\" });
    }

    fn hook(&mut self, _: &Params, intermediates: &[u8], _ignore: bool, action: char) {
        self.request =
            matches!((intermediates, action), (b"$" | b"+", 'q')).then(|| (intermediates[0], Vec::new()));
    }

    fn put(&mut self, byte: u8) {
        self.request.iter_mut().filter(|(_, text)| text.len() < 256).for_each(|(_, text)| text.push(byte));
    }

    fn unhook(&mut self) {
        self.request.take().inspect(|(kind, text)| self.answer_request(*kind, text));
    }

    fn terminated(&self) -> bool {
        self.is_between_sequences
    }
}
