//! Drawing helpers and widgets that panes, the server's overlays and the chat share.

mod field;
mod list;
pub mod markdown;
mod picker;
mod popup;

use ratatui::buffer::{Buffer, CellWidth};
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

pub use field::Field;
pub use list::ListCursor;
pub use picker::{Item, Picked, Picker};
pub use popup::{cancels, draw_frame, draw_popup, popup_width};

use crate::layout::Area;
use crate::text;

pub fn rect(area: Area) -> Rect {
    Rect::new(area.x, area.y, area.cols, area.rows)
}

/// Row `index` of `area`, which is empty past its end.
pub fn row(area: Rect, index: usize) -> Rect {
    let index = index.min(area.height.into()) as u16;
    Rect { y: area.y + index, height: u16::from(index < area.height), ..area }
}

/// Splits off the last `rows` rows.
pub fn split_bottom(area: Rect, rows: usize) -> (Rect, Rect) {
    let rows = rows.min(area.height.into()) as u16;
    (Rect { height: area.height - rows, ..area }, Rect { y: area.bottom() - rows, height: rows, ..area })
}

/// Without a blank column on each side.
pub fn padded(area: Rect) -> Rect {
    if area.width > 2 { Rect { x: area.x + 1, width: area.width - 2, ..area } } else { area }
}

pub fn fill(canvas: &mut Buffer, area: Rect, style: Style) {
    for position in area.intersection(canvas.area).positions() {
        canvas[position].reset();
        canvas[position].set_style(style);
    }
}

/// Like [`fill`], over something already drawn, where a wide character may straddle the left edge.
pub fn cover(canvas: &mut Buffer, area: Rect, style: Style) {
    // A joined emoji can be this wide.
    const WIDEST: u16 = 16;
    let left = Rect { x: area.x.saturating_sub(WIDEST), width: area.x.min(WIDEST), ..area };
    for position in left.intersection(canvas.area).positions() {
        if position.x + canvas[position].cell_width() > area.x {
            crate::cells::set_symbol(&mut canvas[position], " ", 1, None);
        }
    }
    fill(canvas, area, style);
}

/// Text from anywhere as one line that is safe to draw: tabs expanded, and control characters named.
pub fn visible(text: &str) -> String {
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
        return text.to_owned();
    }
    text::glyphs(text).map(|glyph| glyph.shown()).collect()
}

pub fn span(text: &str, style: Style) -> Span<'static> {
    Span::styled(visible(text), style)
}

/// Cuts the middle out of text that is wider than `width`. A title's end often says the most.
pub fn shortened(text: &str, width: usize) -> String {
    let text = visible(text);
    let excess = text.width().saturating_sub(width);
    if excess == 0 || width < 8 {
        return text;
    }
    let head = (width - 1) * 3 / 5;
    format!(
        "{}…{}",
        &text[..text::byte_at_column(&text, head)],
        &text[text::byte_at_column(&text, head + excess + 2)..]
    )
}

/// Draws on the first row of `area`, with an ellipsis if the line is cut. Returns the rest of the row.
pub fn draw_line(canvas: &mut Buffer, area: Rect, line: &Line) -> Rect {
    let area = row(area, 0).intersection(canvas.area);
    if area.is_empty() {
        return area;
    }
    let is_cut = line.width() > area.width.into();
    let (mut end, _) = canvas.set_line(area.x, area.y, line, area.width - u16::from(is_cut));
    if is_cut {
        canvas[(end, area.y)].set_symbol("…");
        end = area.right();
    }
    Rect { x: end, width: area.right() - end, ..area }
}

/// Draws at the right end of the row if all of it fits. Returns the row to its left.
pub fn draw_line_right(canvas: &mut Buffer, area: Rect, line: &Line) -> Rect {
    let Some(width) = usize::from(area.width).checked_sub(line.width()) else { return area };
    let width = width as u16;
    draw_line(canvas, Rect { x: area.x + width, width: area.width - width, ..area }, line);
    Rect { width, ..area }
}

pub fn draw_lines<'a>(canvas: &mut Buffer, area: Rect, lines: impl IntoIterator<Item = &'a Line<'a>>) {
    for (index, line) in lines.into_iter().take(area.height.into()).enumerate() {
        draw_line(canvas, row(area, index), line);
    }
}

/// Breaks at spaces where it can. The first row starts with `lead`, and the others with as many blanks.
pub fn wrap(lead: Span<'static>, spans: &[Span], width: u16) -> Vec<Line<'static>> {
    let indent = lead.width();
    let room = usize::from(width).saturating_sub(indent).max(2);
    let mut lines = Vec::new();
    let (mut line, mut used) = (Line::from(lead), 0);
    let mut break_line =
        |line: &mut Line<'static>| lines.push(std::mem::replace(line, Line::from(" ".repeat(indent))));
    for span in spans {
        for word in span.content.split_inclusive(' ') {
            let needed = word.trim_end().width();
            if used > 0 && used + needed > room && needed <= room {
                break_line(&mut line);
                used = 0;
            }
            for glyph in text::glyphs(word) {
                if used + glyph.width > room {
                    if glyph.text == " " {
                        continue;
                    }
                    break_line(&mut line);
                    used = 0;
                }
                match line.spans.last_mut().filter(|last| last.style == span.style) {
                    Some(last) => last.content.to_mut().push_str(&glyph.shown()),
                    None => line.push_span(Span::styled(glyph.shown().into_owned(), span.style)),
                }
                used += glyph.width;
            }
        }
    }
    lines.push(line);
    lines
}

/// Plain text of any number of lines, wrapped.
pub fn paragraph(text: &str, style: Style, width: u16) -> Vec<Line<'static>> {
    text.lines().flat_map(|line| wrap(Span::default(), &[span(line, style)], width)).collect()
}

/// What a pane shows when it has nothing else to show.
pub fn draw_hint(canvas: &mut Buffer, area: Rect, text: &str, style: Style) {
    let area = padded(area);
    draw_lines(canvas, area, &paragraph(text, style, area.width));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wrapping_prefers_spaces_and_names_control_characters() {
        let lines = wrap("> ".into(), &["one two \x1bthree abcdefghijkl".into()], 10);
        let rows: Vec<_> = lines.iter().map(Line::to_string).collect();
        assert_eq!(rows, ["> one two ", "  ^[three ", "  abcdefgh", "  ijkl"]);
    }
}
