//! Copy mode: a frozen view of a terminal's history, read with Vim's keys and the mouse.

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::style::Style;

use crate::config::Theme;
use crate::keys::{Code, Key, Mouse, MouseAction};
use crate::layout::Size;
use crate::terminal::{Terminal, Transcript};
use crate::text::{self, Lines, Pos};
use crate::tty::Cursor;
use crate::ui;
use crate::vim::{Failure, Reader};

/// What the pane should do next.
pub enum Step {
    Stay,
    Leave,
    Copy { text: String, then_leave: bool },
    OpenInEditor,
}

pub struct CopyMode {
    pub text: Transcript,
    reader: Reader,
    /// The start of the top row.
    top: Pos,
    /// Where the top row is when the view shows the live screen.
    live_top: Pos,
    size: Size,
    /// It began with the wheel or a drag, and so ends on reaching the bottom again.
    by_mouse: bool,
    complaint: String,
}

impl CopyMode {
    pub fn new(terminal: &mut Terminal, size: Size, by_mouse: bool) -> Self {
        let (text, [top, cursor]) = terminal.freeze();
        let locate = |(line, column): (usize, usize)| text.at_column(line, column);
        let (top, cursor) = (locate(top), locate(cursor));
        let mut reader = Reader::new(cursor);
        reader.navigator.clamp_to(&text, false);
        Self { text, reader, top, live_top: top, size, by_mouse, complaint: String::new() }
    }

    pub fn cursor_line(&self) -> usize {
        self.reader.navigator.cursor.line
    }

    pub fn resize(&mut self, size: Size) {
        self.size = size;
        (self.top, self.live_top) = (self.row_of(self.top), self.row_of(self.live_top));
        self.follow_cursor();
    }

    /// The offsets at which a line's rows start.
    fn breaks(&self, line: usize) -> Vec<usize> {
        let (mut breaks, mut row_start) = (vec![0], 0);
        for glyph in text::glyphs(&self.text.line(line)) {
            if glyph.column + glyph.width - row_start > self.size.cols.into() && glyph.column > row_start {
                breaks.push(glyph.byte);
                row_start = glyph.column;
            }
        }
        breaks
    }

    fn row_of(&self, pos: Pos) -> Pos {
        Pos::new(pos.line, self.breaks(pos.line).into_iter().rfind(|start| *start <= pos.byte).unwrap_or(0))
    }

    /// The starts of the rows from `first` down.
    fn rows_from(&self, first: Pos) -> impl Iterator<Item = Pos> {
        (first.line..self.text.line_count())
            .flat_map(|line| self.rows_in(line))
            .skip_while(move |row| *row < first)
    }

    fn rows_in(&self, line: usize) -> impl DoubleEndedIterator<Item = Pos> + use<> {
        self.breaks(line).into_iter().map(move |byte| Pos::new(line, byte))
    }

    fn rows_away(&self, row: Pos, distance: isize) -> Pos {
        let upward =
            (0..=row.line).rev().flat_map(|line| self.rows_in(line).rev()).skip_while(|above| *above > row);
        let steps = distance.unsigned_abs() + 1;
        if distance < 0 { upward.take(steps).last() } else { self.rows_from(row).take(steps).last() }
            .unwrap_or(row)
    }

    fn height(&self) -> isize {
        self.size.rows.max(1) as isize
    }

    fn follow_cursor(&mut self) {
        let row = self.row_of(self.reader.navigator.cursor);
        self.top = self.top.min(row).max(self.rows_away(row, 1 - self.height()));
    }

    /// The cursor comes along, but stays where it is while it is still in view.
    fn scroll(&mut self, distance: isize) {
        self.top = self.rows_away(self.top, distance).min(self.live_top.max(self.top));
        let (row, bottom) =
            (self.row_of(self.reader.navigator.cursor), self.rows_away(self.top, self.height() - 1));
        if !(self.top..=bottom).contains(&row) {
            self.reader.navigator.place(row.clamp(self.top, bottom));
        }
    }

    pub fn key(&mut self, key: Key) -> Step {
        self.complaint.clear();
        let (at_rest, is_selecting) = (self.reader.is_at_rest(), self.reader.navigator.is_selecting());
        let page = (self.height() - 2).max(1);
        let key = match (key.code, key.text(), key.control()) {
            _ if !at_rest => key,
            (_, Some('q' | 'i'), _) | (Code::Esc | Code::Enter, ..) if !is_selecting => return Step::Leave,
            (_, Some('q'), _) | (_, _, Some('c')) => return Step::Leave,
            (_, Some('o'), _) if !is_selecting => return Step::OpenInEditor,
            // tmux's keys for starting a selection and copying it.
            (_, Some(' '), _) => Key::char('v'),
            (Code::Enter, ..) => Key::char('y'),
            (Code::PageUp, ..) | (_, _, Some('b')) => return self.page(-page),
            (Code::PageDown, ..) | (_, _, Some('f')) => return self.page(page),
            (_, _, Some(c @ ('u' | 'd'))) => return self.page(self.height() / if c == 'u' { -2 } else { 2 }),
            (_, _, Some(c @ ('y' | 'e'))) => {
                self.scroll(if c == 'y' { -1 } else { 1 });
                return Step::Stay;
            }
            _ => key,
        };
        self.by_mouse = false;
        self.reader.navigator.view = self.top.line..self.rows_away(self.top, self.height() - 1).line + 1;
        match self.reader.key(key, &self.text) {
            Ok(Some(text)) => return Step::Copy { text, then_leave: true },
            Ok(None) => {}
            Err(Failure(reason)) => self.complaint = reason,
        }
        self.follow_cursor();
        Step::Stay
    }

    pub fn page(&mut self, distance: isize) -> Step {
        let row = self.rows_away(self.row_of(self.reader.navigator.cursor), distance);
        self.reader.navigator.place(row);
        self.scroll(distance);
        Step::Stay
    }

    pub fn mouse(&mut self, mouse: Mouse) -> Step {
        let is_selecting = self.reader.navigator.is_selecting();
        if let Some(distance) = mouse.scroll() {
            self.scroll(distance);
        } else if let MouseAction::Press(Mouse::LEFT, clicks) = mouse.action {
            self.reader.navigator.click(&self.text, self.pos_at(mouse), clicks);
            return Step::Stay;
        } else if mouse.action == MouseAction::Drag(Mouse::LEFT) {
            self.scroll(mouse.beyond.into());
            self.reader.navigator.drag(&self.text, self.pos_at(mouse));
            return Step::Stay;
        } else if mouse.action != MouseAction::Release(Mouse::LEFT) {
            return Step::Stay;
        } else if let Some(span) = self.reader.navigator.selected(&self.text) {
            self.reader.navigator.select(None);
            // A line feed at the end would run the line when it is pasted into a shell.
            let text = span.text(&self.text).trim_end_matches('\n').to_owned();
            return Step::Copy { text, then_leave: self.by_mouse && self.top >= self.live_top };
        }
        if self.by_mouse && self.top >= self.live_top && !is_selecting { Step::Leave } else { Step::Stay }
    }

    fn pos_at(&self, mouse: Mouse) -> Pos {
        let row = self.rows_away(self.top, mouse.y as isize);
        Pos::new(
            row.line,
            row.byte + text::byte_at_column(&self.text.line(row.line)[row.byte..], mouse.x.into()),
        )
    }

    pub fn draw(&self, canvas: &mut Buffer, area: Rect, base: Style, theme: &Theme) -> Option<Cursor> {
        ui::fill(canvas, area, base);
        let navigator = &self.reader.navigator;
        let selection = navigator.selected(&self.text);
        let rows: Vec<_> = self.rows_from(self.top).take(area.height.into()).zip(area.y..).collect();
        let mut cursor = None;
        for rows in rows.chunk_by(|a, b| a.0.line == b.0.line) {
            let index = rows[0].0.line;
            let (line, styles) = (self.text.line(index), self.text.styles(index));
            let matches = navigator.matches_in(&line);
            let selected = selection.and_then(|span| span.on_line(index, &line));
            for &(row, y) in rows {
                let rest = &line[row.byte..];
                if navigator.cursor.line == index && navigator.cursor >= row {
                    let column = text::column_of(rest, navigator.cursor.byte.min(line.len()) - row.byte);
                    cursor = Some(Position::new(area.x + column.min(usize::from(area.width) - 1) as u16, y));
                }
                for glyph in
                    text::glyphs(rest).take_while(|glyph| glyph.column + glyph.width <= area.width.into())
                {
                    let byte = row.byte + glyph.byte;
                    let mut style = styles[styles.partition_point(|(start, _)| *start <= byte) - 1].1;
                    if matches.iter().any(|found| found.contains(&byte)) {
                        style = style.patch(theme.search);
                    }
                    if selected.as_ref().is_some_and(|bytes| bytes.contains(&byte)) {
                        // The terminal's own text colour may not suit the theme's selection.
                        style = style.patch(theme.text).patch(theme.selection);
                    }
                    canvas.set_string(area.x + glyph.column as u16, y, glyph.shown(), style);
                }
            }
        }
        let (_, bottom) = ui::split_bottom(area, 1);
        let prompt = self.reader.prompt();
        if prompt.is_some() || !self.complaint.is_empty() {
            ui::fill(canvas, bottom, theme.text.patch(theme.popup));
            let rest = ui::draw_line(
                canvas,
                bottom,
                &ui::span(prompt.as_deref().unwrap_or_default(), Style::new()).into(),
            );
            ui::draw_line_right(canvas, rest, &ui::span(&self.complaint, theme.error).into());
            cursor = prompt.map(|_| rest.as_position()).or(cursor);
        }
        cursor.map(|position| Cursor::new(position, Cursor::BLOCK))
    }

    pub fn title(&self) -> String {
        format!(
            "copy {}/{} · v select · y copy · / search · o editor · q",
            self.cursor_line() + 1,
            self.text.line_count()
        )
    }
}
