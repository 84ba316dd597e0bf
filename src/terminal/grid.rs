//! vt100's screen, joined to our history: scrolling out, reflow on resize, and drawing.

use std::fmt;
use std::io::Write;
use std::num::NonZeroU16;
use std::ops::Range;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::{Color, Modifier, Style};
use unicode_width::UnicodeWidthStr;
use vt100::capture::{BasicFormattedCaptureState, RowContents, basic_formatted_rows};

use super::{History, styled};
use crate::layout::Size;

/// vt100 drops a wide character that does not fit a row, and forgets wrapping on a single row.
pub const SMALLEST: u16 = 2;

/// Fills the last cell of a row that a wide character did not fit on. vt100 would otherwise take the
/// empty cell for the end of the line. It is a noncharacter, so no program's own text is lost with it.
pub const FILLER: &str = "\u{fdd0}";

/// Receives the rows that scroll off the top.
#[derive(Default)]
struct Spill {
    history: History,
    /// The colours in force in the unfinished line. Each line starts afresh, so that it can stand alone.
    line_state: BasicFormattedCaptureState,
    row: String,
    scrolled: bool,
}

impl vt100::Callbacks for Spill {
    fn on_scroll(&mut self, row: RowContents, alternate_screen: bool) {
        self.scrolled = true;
        if alternate_screen {
            return;
        }
        self.row.clear();
        row.write_formatted_basic(&mut self.row, &mut self.line_state).ok();
        // vt100 tells whether a row ended its line only by starting the next write with a line feed.
        let mut next_write = FirstWrite::default();
        row.write_formatted_basic(&mut next_write, &mut self.line_state.clone()).ok();
        if let Some(at) = self.row.rfind(FILLER).filter(|_| !next_write.is_line_feed) {
            self.row.replace_range(at..at + FILLER.len(), "");
        }
        self.history.push(&self.row, next_write.is_line_feed);
        if next_write.is_line_feed {
            self.line_state = BasicFormattedCaptureState::new();
        }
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

pub struct Grid {
    vt: vt100::Parser<Spill>,
    /// Translated output that vt100 has not seen yet.
    pub pending: Vec<u8>,
    /// Set for anything that may reach beyond the cursor's row.
    pub damaged_widely: bool,
    row_last_drawn: u16,
}

fn dimensions(size: Size) -> (NonZeroU16, NonZeroU16) {
    let at_least = |length: u16| NonZeroU16::new(length.max(SMALLEST)).unwrap_or(NonZeroU16::MIN);
    (at_least(size.rows), at_least(size.cols))
}

fn parser(size: Size, history: History) -> vt100::Parser<Spill> {
    let (rows, cols) = dimensions(size);
    vt100::Parser::new_with_callbacks(rows, cols, 0, Spill { history, ..Spill::default() })
}

impl Grid {
    pub fn new(size: Size, scrollback: usize) -> Self {
        Self {
            vt: parser(size, History::new(scrollback)),
            pending: Vec::new(),
            damaged_widely: true,
            row_last_drawn: 0,
        }
    }

    pub fn flush(&mut self) {
        self.vt.process(&self.pending);
        self.pending.clear();
    }

    pub fn emit(&mut self, sequence: fmt::Arguments) {
        self.pending.write_fmt(sequence).ok();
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

    pub fn history(&self) -> &History {
        &self.vt.callbacks().history
    }

    pub fn history_mut(&mut self) -> &mut History {
        &mut self.vt.callbacks_mut().history
    }

    pub fn clear_history(&mut self) {
        self.flush();
        let spill = self.vt.callbacks_mut();
        spill.history.clear();
        spill.line_state = BasicFormattedCaptureState::new();
    }

    /// The number that the cursor's line has in a transcript.
    pub fn cursor_line(&self) -> usize {
        let screen = self.screen();
        self.history().end() + (0..screen.cursor_position().0).filter(|row| !screen.row_wrapped(*row)).count()
    }

    pub fn transcript(&self) -> History {
        let lines = self.screen().contents_formatted_basic().replace(FILLER, "");
        let seam = if self.history().unfinished_line().is_empty() { "" } else { "\x1b[m" };
        // vt100 leaves out blank rows at the bottom, though the cursor may be on one.
        let missing = (self.cursor_line() - self.history().end()).saturating_sub(lines.matches('\n').count());
        self.history().with_lines(&format!(
            "{seam}{}{}",
            styled::self_contained(&lines),
            "\n".repeat(missing)
        ))
    }

    /// vt100 would cut rows off, so the screen is scrolled into history and replayed at the new size.
    ///
    /// A line editor redraws its line on a resize, going up by as many rows as it had before. With
    /// `is_redrawn`, the cursor's line keeps those rows, or the redraw would erase output above it.
    pub fn resize(&mut self, size: Size, is_redrawn: bool) {
        self.flush();
        if dimensions(size) == self.screen().size() {
            return;
        }
        let modes = self.screen().input_mode_formatted();
        let (hidden, shape) = (self.screen().hide_cursor(), self.screen().cursor_style() as u8);
        let attributes = self.screen().attributes_formatted();
        let is_redrawn = is_redrawn && !self.screen().alternate_screen();
        let full_screen_program = self.screen().alternate_screen().then(|| {
            let (rows, cols) = dimensions(size);
            let mut screen = self.screen().clone();
            screen.set_size(rows, cols);
            self.vt.process(b"\x1b[?1049l");
            screen.contents_formatted()
        });
        self.reflow(size, is_redrawn);
        if let Some(contents) = full_screen_program {
            self.emit(format_args!("\x1b[?1049h{contents}"));
        }
        self.emit(format_args!(
            "{modes}{attributes}\x1b[{shape} q\x1b[?25{}",
            if hidden { 'l' } else { 'h' }
        ));
        self.flush();
        self.damaged_widely = true;
    }

    fn reflow(&mut self, size: Size, is_redrawn: bool) {
        let (old, screen) = (self.size(), self.screen());
        let (cursor_row, cursor_col) = screen.cursor_position();
        let (first_line, cursor_line) = (self.history().end(), self.cursor_line());
        let cursor_offset = self.cells_before(cursor_row) + usize::from(cursor_col);
        let last_used = screen.rows(0, old.cols).zip(0..).filter(|(text, _)| !text.is_empty()).last();
        let used_rows = last_used.map_or(0, |(_, row)| row).max(cursor_row) + 1;

        self.vt.process(format!("\x1b[r\x1b[{used_rows}S").as_bytes());
        let mut history = std::mem::take(&mut self.vt.callbacks_mut().history);
        if !history.unfinished_line().is_empty() {
            history.push("", true);
        }
        let (rows, cols) = dimensions(size);
        let (rows, cols) = (usize::from(rows.get()), cols.get());
        // A full screen stays full, with older lines. After `clear`, they stay out of sight.
        let oldest_wanted = if used_rows == old.rows { history.start() } else { first_line };
        let (mut lines, mut rows_filled, mut cursor) = (Vec::new(), 0, (0, 0));
        while history.end() > cursor_line || (rows_filled < rows && history.end() > oldest_wanted) {
            let Some(mut line) = history.pop() else { break };
            if history.end() == cursor_line {
                line.extend(std::iter::repeat_n(' ', cursor_offset.saturating_sub(width(&line))));
                let (rows_below, col) =
                    locate(&line, cursor_offset, if is_redrawn { old.cols } else { cols });
                cursor = (rows_filled + rows_below, col);
                if is_redrawn {
                    let cut: Vec<_> = basic_formatted_rows(&line, old.cols)
                        .filter_map(|row| basic_formatted_rows(row, cols).next())
                        .collect();
                    rows_filled += cut.len();
                    lines.push(cut.join("\r\n"));
                    continue;
                }
            }
            let mut rows: Vec<String> = basic_formatted_rows(&line, cols).map(str::to_owned).collect();
            rows.iter_mut()
                .rev()
                .skip(1)
                .filter(|row| width(row) < cols.into())
                .for_each(|row| row.push_str(FILLER));
            rows_filled += rows.len();
            lines.push(rows.concat());
        }
        lines.reverse();
        self.vt = parser(size, history);
        self.vt.process(lines.join("\x1b[m\r\n").as_bytes());
        match cursor {
            // Still at the end, perhaps with a wrap pending, which no movement can restore.
            (0, col) if col >= usize::from(cols) => {}
            (0, col) => self.emit(format_args!("\x1b[{}G", col + 1)),
            (rows_up, col) => self.emit(format_args!("\x1b[{}A\x1b[{}G", rows_up.min(rows), col + 1)),
        }
        self.emit(format_args!("\x1b[m"));
    }

    /// How much of the line that `row` belongs to lies above it.
    pub fn cells_before(&self, row: u16) -> usize {
        let screen = self.screen();
        let first = (0..row).rev().take_while(|above| screen.row_wrapped(*above)).last().unwrap_or(row);
        let on_screen = screen
            .rows(0, u16::MAX)
            .take(row.into())
            .skip(first.into())
            .map(|text| text.trim_end_matches(FILLER).width());
        on_screen.sum::<usize>() + if first == 0 { width(self.history().unfinished_line()) } else { 0 }
    }

    pub fn take_damage(&mut self) -> Range<u16> {
        let row = self.screen().cursor_position().0;
        let scrolled = std::mem::take(&mut self.vt.callbacks_mut().scrolled);
        let moved = std::mem::replace(&mut self.row_last_drawn, row) != row;
        if std::mem::take(&mut self.damaged_widely) || scrolled || moved {
            0..self.size().rows
        } else {
            row..row + 1
        }
    }

    pub fn draw(&self, rows: Range<u16>, canvas: &mut Buffer, area: Rect, base: Style) {
        let color = |color, default: Option<Color>| match color {
            vt100::Color::Default => default.unwrap_or_default(),
            vt100::Color::Idx(index) => Color::Indexed(index),
            vt100::Color::Rgb(red, green, blue) => Color::Rgb(red, green, blue),
        };
        for row in rows.start..rows.end.min(area.height) {
            for col in 0..area.width {
                let Some(cell) = self.screen().cell(row, col) else { break };
                let target = &mut canvas[(area.x + col, area.y + row)];
                let fits = !cell.is_wide() || col + 1 < area.width;
                target.set_symbol(if cell.has_contents() && fits && cell.contents() != FILLER {
                    cell.contents()
                } else {
                    " "
                });
                target.fg = color(cell.fgcolor(), base.fg);
                target.bg = color(cell.bgcolor(), base.bg);
                target.modifier = Modifier::empty();
                target.modifier.set(Modifier::BOLD, cell.bold());
                target.modifier.set(Modifier::DIM, cell.dim());
                target.modifier.set(Modifier::ITALIC, cell.italic());
                target.modifier.set(Modifier::UNDERLINED, cell.underline());
                target.modifier.set(Modifier::REVERSED, cell.inverse());
            }
        }
    }
}

fn width(styled: &str) -> usize {
    styled::plain(styled).width()
}

/// Where cell `offset` of a line falls when it is wrapped: how many rows are below it, and its column.
fn locate(styled: &str, mut offset: usize, cols: u16) -> (usize, usize) {
    let mut rows = basic_formatted_rows(styled, cols).map(width).peekable();
    while let Some(row_width) = rows.next() {
        if offset < row_width || rows.peek().is_none() {
            break;
        }
        offset -= row_width;
    }
    (rows.count(), offset)
}
