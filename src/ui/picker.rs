//! A list that narrows as you type.

use nucleo_matcher::pattern::{AtomKind, CaseMatching, Normalization, Pattern};
use nucleo_matcher::{Matcher, Utf32Str};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Line;

use super::{Field, ListCursor};
use crate::config::Theme;
use crate::keys::{Code, Input, Key};
use crate::tty::Cursor;

const WIDTH: usize = 76;
const ROWS: usize = 14;

pub struct Item<T> {
    pub label: String,
    /// Dimmed beside the label, and searched too.
    pub detail: String,
    /// At the right edge, such as a key.
    pub note: String,
    pub value: T,
}

impl<T> Item<T> {
    pub fn new(label: impl Into<String>, value: T) -> Self {
        Self { label: label.into(), detail: String::new(), note: String::new(), value }
    }
}

#[derive(PartialEq)]
pub enum Picked {
    NotYet,
    Chosen,
    Cancelled,
}

pub struct Picker<T> {
    pub nothing_found: &'static str,
    title: &'static str,
    items: Vec<Item<T>>,
    /// Indexes of the items that match, the best first.
    matches: Vec<usize>,
    query: Field,
    cursor: ListCursor,
    matcher: Matcher,
}

impl<T> Picker<T> {
    pub fn new(title: &'static str, items: Vec<Item<T>>, selected: usize) -> Self {
        let mut cursor = ListCursor::default();
        cursor.selected = selected;
        Self {
            nothing_found: "Nothing matches.",
            title,
            matches: (0..items.len()).collect(),
            items,
            query: Field::new(""),
            cursor,
            matcher: Matcher::default(),
        }
    }

    pub fn extend(&mut self, items: impl IntoIterator<Item = Item<T>>) {
        self.items.extend(items);
        self.filter();
    }

    pub fn query(&self) -> String {
        self.query.text()
    }

    pub fn selected(&self) -> Option<&T> {
        self.matches.get(self.cursor.selected).map(|index| &self.items[*index].value)
    }

    pub fn input(&mut self, input: &Input) -> Picked {
        let distance = match input {
            _ if super::cancels(input) => return Picked::Cancelled,
            Input::Key(Key::ENTER) => return Picked::Chosen,
            Input::Key(key)
                if matches!(key.code, Code::Down)
                    || *key == Key::plain(Code::Tab)
                    || matches!(key.control(), Some('n' | 'j')) =>
            {
                1
            }
            Input::Key(key)
                if matches!(key.code, Code::Up | Code::Tab) || matches!(key.control(), Some('p' | 'k')) =>
            {
                -1
            }
            Input::Key(Key { code: Code::PageDown, .. }) => ROWS as isize,
            Input::Key(Key { code: Code::PageUp, .. }) => -(ROWS as isize),
            Input::Mouse(mouse) => mouse.scroll().map_or(0, isize::signum),
            _ => {
                let before = self.query();
                self.query.input_on_one_line(input);
                if self.query() != before {
                    self.filter();
                    self.cursor.selected = 0;
                }
                0
            }
        };
        self.cursor.step(distance, self.matches.len());
        Picked::NotYet
    }

    fn filter(&mut self) {
        let pattern =
            Pattern::new(&self.query(), CaseMatching::Ignore, Normalization::Smart, AtomKind::Fuzzy);
        let mut chars = Vec::new();
        let score = |(index, item): (usize, &Item<T>)| {
            let text = format!("{} {}", item.label, item.detail);
            Some((
                std::cmp::Reverse(pattern.score(Utf32Str::new(&text, &mut chars), &mut self.matcher)?),
                index,
            ))
        };
        let mut scored: Vec<_> = self.items.iter().enumerate().filter_map(score).collect();
        scored.sort();
        self.matches = scored.into_iter().map(|(_, index)| index).collect();
    }

    pub fn draw(&mut self, canvas: &mut Buffer, window: Rect, theme: &Theme) -> Option<Cursor> {
        let size = (super::popup_width(window, WIDTH), 1 + self.items.len().clamp(1, ROWS));
        let inside = super::draw_popup(canvas, window, theme, self.title, size);
        let (_, list) = super::split_bottom(inside, usize::from(inside.height).saturating_sub(1));
        if self.matches.is_empty() {
            super::draw_line(canvas, list, &super::span(self.nothing_found, theme.muted).into());
        }
        for (position, index) in self.cursor.visible(self.matches.len(), list.height).enumerate() {
            let (item, row) = (&self.items[self.matches[index]], super::row(list, position));
            let rest = super::draw_line_right(
                canvas,
                row,
                &super::span(&format!(" {}", item.note), theme.accent).into(),
            );
            let text = vec![
                super::span(&item.label, Style::new()),
                super::span(&format!("  {}", item.detail), theme.muted),
            ];
            super::draw_line(canvas, rest, &Line::from(text));
            if index == self.cursor.selected {
                canvas.set_style(row, theme.selection);
            }
        }
        let field = super::draw_line(canvas, inside, &super::span("› ", theme.accent).into());
        self.query.draw(canvas, field)
    }
}
