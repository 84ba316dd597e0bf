//! The conversation as the user sees it. Only what is on screen is laid out.

use std::cell::OnceCell;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::{Modifier, Style};
use ratatui::text::{Line, Span};

use crate::agent::tools;
use crate::config::Theme;
use crate::store::Entry;
use crate::ui::{self, markdown};

const WELCOME: &str = "Ask for a change, or about anything in the other panes. /help lists the keys.";

enum Content {
    User(String),
    Answer(String),
    /// An answer that is still arriving.
    Partial(String),
    Call {
        id: String,
        summary: String,
        result: Option<(String, bool)>,
    },
    Notice(String),
}

struct Item {
    content: Content,
    lines: OnceCell<Vec<Line<'static>>>,
}

/// An item, and a row of it.
type Spot = (usize, usize);

#[derive(Default)]
pub struct Transcript {
    items: Vec<Item>,
    /// The top row while scrolled back. It stays put as more arrives.
    top: Option<Spot>,
    shows_details: bool,
    area: Rect,
}

impl Transcript {
    fn push(&mut self, content: Content) {
        self.items.push(Item { content, lines: OnceCell::new() });
    }

    pub fn add(&mut self, entry: Entry) {
        match entry {
            Entry::User { text, images } => self.push(Content::User("[image] ".repeat(images.len()) + &text)),
            Entry::Notice { text } => self.push(Content::Notice(text)),
            Entry::Assistant { text, calls } => {
                self.take_partial();
                if !text.trim().is_empty() {
                    self.push(Content::Answer(text));
                }
                for call in calls {
                    self.push(Content::Call { summary: tools::summary(&call), id: call.id, result: None });
                }
            }
            Entry::ToolResult { call_id, text, failed } => {
                let asked = self
                    .items
                    .iter_mut()
                    .rfind(|item| matches!(&item.content, Content::Call { id, .. } if *id == call_id));
                if let Some(Item { content: Content::Call { result, .. }, lines }) = asked {
                    *result = Some((text, failed));
                    lines.take();
                }
            }
        }
    }

    /// Shown, but not part of the conversation.
    pub fn notice(&mut self, text: String) {
        if !matches!(self.items.last(), Some(Item { content: Content::Notice(last), .. }) if *last == text) {
            self.push(Content::Notice(text));
        }
    }

    pub fn stream(&mut self, more: &str) {
        let text = self.take_partial() + more;
        self.push(Content::Partial(text));
    }

    pub fn take_partial(&mut self) -> String {
        match self.items.pop_if(|item| matches!(item.content, Content::Partial(_))) {
            Some(Item { content: Content::Partial(text), .. }) => text,
            _ => String::new(),
        }
    }

    pub fn text(&self) -> String {
        let text = |item: &Item| match &item.content {
            Content::User(text) => format!("› {text}"),
            Content::Answer(text) | Content::Partial(text) | Content::Notice(text) => {
                text.trim_end().to_owned()
            }
            Content::Call { summary, result, .. } => format!("{} {summary}", mark(result)),
        };
        self.items.iter().map(text).collect::<Vec<_>>().join("\n")
    }

    pub fn toggle_details(&mut self) {
        self.shows_details = !self.shows_details;
        self.restyle();
    }

    pub fn restyle(&mut self) {
        self.items.iter_mut().for_each(|item| drop(item.lines.take()));
    }

    pub fn follow(&mut self) {
        self.top = None;
    }

    /// By `rows`, or else by a page.
    pub fn scroll(&mut self, up: bool, rows: Option<usize>, theme: &Theme) {
        let distance = rows.unwrap_or(usize::from(self.area.height).saturating_sub(2).max(1));
        let newest = self.newest_top(theme);
        let top = self.top.unwrap_or(newest);
        let top = if up {
            Some(self.rows_before(top, distance, theme))
        } else {
            self.spots_from(top, theme).nth(distance)
        };
        self.top = top.filter(|top| *top < newest);
    }

    pub fn draw(&mut self, canvas: &mut Buffer, area: Rect, theme: &Theme) {
        if std::mem::replace(&mut self.area, area).width != area.width {
            self.restyle();
        }
        if self.items.is_empty() {
            return ui::draw_lines(canvas, area, &ui::paragraph(WELCOME, theme.muted, area.width));
        }
        let top = self.top.unwrap_or_else(|| self.newest_top(theme));
        ui::draw_lines(
            canvas,
            area,
            self.spots_from(top, theme).map(|(item, row)| &self.lines(item, theme)[row]),
        );
    }

    fn newest_top(&self, theme: &Theme) -> Spot {
        self.rows_before((self.items.len(), 0), self.area.height.into(), theme)
    }

    fn rows_before(&self, (mut item, mut row): Spot, distance: usize, theme: &Theme) -> Spot {
        while row < distance && item > 0 {
            item -= 1;
            row += self.lines(item, theme).len();
        }
        (item, row.saturating_sub(distance))
    }

    fn spots_from(&self, (first, first_row): Spot, theme: &Theme) -> impl Iterator<Item = Spot> {
        (first..self.items.len())
            .flat_map(move |item| (0..self.lines(item, theme).len()).map(move |row| (item, row)))
            .skip(first_row)
    }

    fn lines(&self, index: usize, theme: &Theme) -> &[Line<'static>] {
        let is_call = |index: usize| matches!(self.items[index].content, Content::Call { .. });
        self.items[index].lines.get_or_init(|| {
            let has_gap = index > 0 && !(is_call(index) && is_call(index - 1));
            has_gap
                .then(Line::default)
                .into_iter()
                .chain(self.lay_out(&self.items[index].content, theme))
                .collect()
        })
    }

    fn lay_out(&self, content: &Content, theme: &Theme) -> Vec<Line<'static>> {
        let width = self.area.width;
        let indented = |lead: Span<'static>, text: &str, style| -> Vec<Line> {
            let leads = std::iter::once(lead).chain(std::iter::repeat(Span::from("  ")));
            text.lines()
                .zip(leads)
                .flat_map(|(line, lead)| ui::wrap(lead, &[ui::span(line, style)], width))
                .collect()
        };
        match content {
            Content::User(text) => {
                indented(ui::span("› ", theme.accent), text, Style::new().add_modifier(Modifier::BOLD))
            }
            Content::Answer(text) | Content::Partial(text) => markdown::render(text, theme, width),
            Content::Notice(text) => ui::paragraph(text, theme.warning, width),
            Content::Call { summary, result, .. } => {
                let style = result
                    .as_ref()
                    .map_or(theme.accent, |(_, failed)| if *failed { theme.error } else { theme.success });
                let lead = ui::span(&format!("{} ", mark(result)), style);
                let output = result.as_ref().map_or("", |(output, _)| output);
                if self.shows_details {
                    return [
                        indented(lead, summary, Style::new()),
                        indented("  ".into(), output, theme.muted),
                    ]
                    .concat();
                }
                let card = Line::from(vec![lead, ui::span(&summary.replace('\n', " ⏎ "), Style::new())]);
                let reason = output.lines().last().filter(|_| matches!(result, Some((_, true))));
                std::iter::once(card)
                    .chain(reason.map(|reason| ui::span(&format!("  {reason}"), theme.muted).into()))
                    .collect()
            }
        }
    }
}

fn mark(result: &Option<(String, bool)>) -> char {
    match result {
        None => '●',
        Some((_, false)) => '✓',
        Some((_, true)) => '✗',
    }
}
