//! Markdown as wrapped, themed lines.

use pulldown_cmark::{Event, Parser, Tag, TagEnd};
use ratatui::style::{Modifier, Style};
use ratatui::text::{Line, Span};

use crate::config::Theme;

pub fn render(source: &str, theme: &Theme, width: u16) -> Vec<Line<'static>> {
    let mut page = Page { width, ..Page::default() };
    let code = theme.syntax("text.literal").unwrap_or_default();
    for event in Parser::new(source) {
        match event {
            Event::Start(tag) => page.open(tag, theme, code),
            Event::End(tag) => page.close(tag, theme),
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => page.text(&text),
            Event::Code(text) => page.spans.push(super::span(&text, code)),
            Event::SoftBreak | Event::HardBreak => page.end_line(),
            Event::Rule => {
                page.start_block();
                page.lines.push(Line::styled("─".repeat(width.into()), theme.border));
            }
            _ => {}
        }
    }
    page.end_line();
    page.lines
}

#[derive(Default)]
struct Page {
    width: u16,
    lines: Vec<Line<'static>>,
    spans: Vec<Span<'static>>,
    /// One for each open tag.
    styles: Vec<Style>,
    /// For each open list, its next number if it has numbers.
    lists: Vec<Option<u64>>,
    bullet: Option<String>,
    link: Option<String>,
}

impl Page {
    fn open(&mut self, tag: Tag, theme: &Theme, code: Style) {
        let mut style = self.styles.last().copied().unwrap_or_default();
        match tag {
            Tag::Paragraph | Tag::HtmlBlock => self.start_block(),
            Tag::Heading { .. } => {
                self.start_block();
                style = theme.accent;
            }
            Tag::CodeBlock(_) => {
                self.start_block();
                style = code;
            }
            Tag::BlockQuote(_) => style = theme.muted,
            Tag::List(first) => {
                self.start_block();
                self.lists.push(first);
            }
            Tag::Item => {
                self.end_line();
                let number = self
                    .lists
                    .last_mut()
                    .and_then(Option::as_mut)
                    .map(|next| std::mem::replace(next, *next + 1));
                self.bullet = Some(number.map_or("• ".into(), |number| format!("{number}. ")));
            }
            Tag::Emphasis => style = style.add_modifier(Modifier::ITALIC),
            Tag::Strong => style = style.add_modifier(Modifier::BOLD),
            Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } => {
                self.link = Some(dest_url.to_string())
            }
            _ => {}
        }
        self.styles.push(style);
    }

    fn close(&mut self, tag: TagEnd, theme: &Theme) {
        self.styles.pop();
        match tag {
            TagEnd::List(_) => {
                self.end_line();
                self.lists.pop();
            }
            TagEnd::Link | TagEnd::Image => {
                let address = self
                    .link
                    .take()
                    .filter(|address| self.spans.last().is_none_or(|last| last.content != *address));
                self.spans.extend(address.map(|address| super::span(&format!(" ({address})"), theme.muted)));
            }
            _ => {}
        }
    }

    fn text(&mut self, text: &str) {
        for line in text.split_inclusive('\n') {
            self.spans.push(super::span(
                line.trim_end_matches(['\r', '\n']),
                self.styles.last().copied().unwrap_or_default(),
            ));
            if line.ends_with('\n') {
                self.end_line();
            }
        }
    }

    fn start_block(&mut self) {
        self.end_line();
        if !self.lines.is_empty() && self.lists.is_empty() {
            self.lines.push(Line::default());
        }
    }

    fn end_line(&mut self) {
        if !self.spans.is_empty() {
            let bullet =
                self.bullet.take().unwrap_or_else(|| if self.lists.is_empty() { "" } else { "  " }.into());
            let lead = "  ".repeat(self.lists.len().saturating_sub(1)) + &bullet;
            self.lines.extend(super::wrap(lead.into(), &std::mem::take(&mut self.spans), self.width));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_lists_and_code_keep_their_shape() {
        let lines =
            render("# Plan\n1. *one*\n2. [two](u)\n   - sub\n\n```\na\n\n  b\n```", &Theme::default(), 40);
        let rows: Vec<_> = lines.iter().map(Line::to_string).collect();
        assert_eq!(rows, ["Plan", "", "1. one", "2. two (u)", "  • sub", "", "a", "", "  b"]);
    }
}
