//! Drawing the editor: the gutter, the text and the status line.

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::EditorPane;
use super::document::{Document, Message, Phase};
use crate::config::Theme;
use crate::panes::View;
use crate::text::{self, Lines};
use crate::tty::Cursor;
use crate::ui;

const EMPTY_HINT: &str =
    "\nNo file is open. Pick one in the explorer, type :e PATH here, or run `forge edit PATH` in a shell.";
/// Colours are worked out for this much of a line, so that one huge line cannot slow typing.
const COLOURED_LINE_BYTES: usize = 4096;

/// The top line that keeps `line` in view. After a far jump, it is centred.
pub fn scrolled_to(line: usize, top: usize, rows: usize, text: &dyn Lines) -> usize {
    let nearest = top.min(line).max((line + 1).saturating_sub(rows.max(1)));
    if nearest.abs_diff(top) > rows / 2 {
        line.saturating_sub(rows / 2).min(text.line_count().saturating_sub(rows))
    } else {
        nearest
    }
}

pub fn gutter_width(text: &dyn Lines) -> u16 {
    text.line_count().ilog10().max(2) as u16 + 3
}

impl EditorPane {
    pub(super) fn draw_window(&mut self, canvas: &mut Buffer, view: &View) -> Option<Cursor> {
        ui::fill(canvas, view.area, view.theme.text);
        let (text_area, status_area) = ui::split_bottom(view.area, 1);
        let cursor = self.draw_text(canvas, text_area, view.theme);
        let shape = if self.vim.is_inserting() { Cursor::BAR } else { Cursor::BLOCK };
        let position = self.draw_status(canvas, status_area, view).or(cursor)?;
        Some(Cursor::new(position, shape))
    }

    fn draw_text(&mut self, canvas: &mut Buffer, area: Rect, theme: &Theme) -> Option<Position> {
        let window = &mut self.windows[0];
        let cursor = window.cursor();
        let document = window.handle.document.borrow();
        let buffer = &document.buffer;
        if document.phase != Phase::Open || area.is_empty() {
            return None;
        }
        if document.is_scratch() && buffer.rope().len_bytes() == 0 && !self.vim.is_inserting() {
            ui::draw_hint(canvas, area, EMPTY_HINT, theme.muted);
            return Some(area.as_position());
        }
        let (digits, gutter) =
            (usize::from(gutter_width(buffer)) - 2, gutter_width(buffer).min(area.width - 1));
        let width = usize::from(area.width - gutter);
        let cursor_column = buffer.column_at(cursor);
        window.top = scrolled_to(cursor.line, window.top, area.height.into(), buffer);
        if cursor_column < width / 2 || !(window.left..window.left + width).contains(&cursor_column) {
            window.left = if cursor_column < width { 0 } else { cursor_column - width / 2 };
        }
        let (top, left) = (window.top, window.left);
        let selection = self.vim.navigator.selected(buffer);
        let lines = top..buffer.line_count().min(top + usize::from(area.height));
        for ((index, styles), y) in lines.clone().zip(syntax_styles(&document, lines, theme)).zip(area.y..) {
            let number_style = if index == cursor.line { theme.text } else { theme.line_number };
            let distance = Some(index.abs_diff(cursor.line)).filter(|_| window.options.relative_number);
            let number = distance
                .filter(|distance| *distance > 0)
                .or(window.options.number.then_some(index + 1))
                .or(distance);
            number.map(|number| {
                canvas.set_stringn(area.x, y, format!(" {number:>digits$}"), gutter.into(), number_style)
            });
            let line = buffer.line(index);
            let matches = self.vim.navigator.matches_in(&line);
            let selected = selection.and_then(|span| span.on_line(index, &line));
            let is_selected = |byte| selected.as_ref().is_some_and(|bytes| bytes.contains(&byte));
            if line.is_empty() && selected.is_some() {
                canvas[(area.x + gutter, y)].set_style(theme.selection);
            }
            for glyph in text::glyphs(&line)
                .skip_while(|glyph| glyph.column < left)
                .take_while(|glyph| glyph.column < left + width)
            {
                let shown = glyph.shown();
                let mut style = if shown == glyph.text {
                    styles.get(glyph.byte).copied().unwrap_or_default()
                } else {
                    theme.muted
                };
                if matches.iter().any(|found| found.contains(&glyph.byte)) {
                    style = style.patch(theme.search);
                }
                if is_selected(glyph.byte) {
                    style = style.patch(theme.selection);
                }
                let offset = glyph.column - left;
                canvas.set_stringn(area.x + gutter + offset as u16, y, shown, width - offset, style);
            }
        }
        Some(Position::new(
            area.x + gutter + (cursor_column - left) as u16,
            area.y + (cursor.line - top) as u16,
        ))
    }

    /// Returns the cursor if it is on the command line.
    fn draw_status(&self, canvas: &mut Buffer, area: Rect, view: &View) -> Option<Position> {
        let (theme, document) = (view.theme, self.window().document());
        if let Some(prompt) = self.vim.prompt() {
            let prompt = ui::visible(&prompt);
            let hidden = (prompt.width() + 1).saturating_sub(area.width.into());
            let rest = ui::draw_line(canvas, area, &prompt[text::byte_at_column(&prompt, hidden)..].into());
            return Some(rest.as_position());
        }
        let question = self.vim.question().map(Message::Info);
        let (message, style) = match question.as_ref().or(self.message.as_ref()).or(document.message.as_ref())
        {
            Some(Message::Error(reason)) => (reason.as_str(), theme.error),
            Some(Message::Info(news)) => (news.as_str(), theme.text),
            None => ("", theme.text),
        };
        let (line, column) = self.window().line_and_column();
        let language = document.highlighter.language.map_or("", |language| language.name);
        let ending = if document.format.is_some_and(|format| format.is_crlf()) { "crlf" } else { "" };
        let details = [self.vim.pending_keys().as_str(), ending, language, &format!("{line}:{column} ")]
            .map(str::to_owned);
        let details = details.into_iter().filter(|detail| !detail.is_empty()).collect::<Vec<_>>().join("  ");
        let mode = Span::styled(
            format!(" {} ", self.vim.mode_name()),
            if view.focused { theme.accent } else { theme.muted },
        );
        let rest = ui::draw_line(canvas, area, &mode.into());
        let rest = ui::draw_line_right(canvas, rest, &ui::span(&details, theme.muted).into());
        if message.width() < rest.width.into() {
            ui::draw_line(canvas, rest, &ui::span(message, style).into());
        } else if !message.is_empty() {
            let lines: Vec<Line> = ui::paragraph(message, style, ui::padded(area).width);
            let (_, covered) = ui::split_bottom(view.area, lines.len());
            ui::fill(canvas, covered, theme.popup);
            ui::draw_lines(canvas, ui::padded(covered), &lines);
        }
        None
    }
}

/// The style of each byte of each line.
fn syntax_styles(document: &Document, lines: std::ops::Range<usize>, theme: &Theme) -> Vec<Vec<Style>> {
    let rope = document.buffer.rope();
    let coloured = |line| {
        let start = rope.line_to_byte(line);
        start..rope.line_to_byte(line + 1).min(start + COLOURED_LINE_BYTES)
    };
    let ranges: Vec<_> = lines.map(coloured).collect();
    let mut styles = Vec::new();
    // One query covers each run of lines that are coloured whole.
    for run in ranges.chunk_by(|a, b| a.end == b.start) {
        let (start, end) = (run[0].start, run[run.len() - 1].end);
        let mut bytes = vec![Style::new(); end - start];
        for (range, capture) in document.highlighter.highlights(rope, start..end) {
            if let Some(style) = theme.syntax(capture) {
                bytes[range.start.clamp(start, end) - start..range.end.clamp(start, end) - start].fill(style);
            }
        }
        styles.extend(run.iter().map(|line| bytes[line.start - start..line.end - start].to_vec()));
    }
    styles
}
