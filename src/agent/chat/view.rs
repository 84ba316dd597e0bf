//! What the chat shows, and what its keys do there.

use std::collections::VecDeque;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Line;

use super::transcript::Transcript;
use crate::config::Theme;
use crate::keys::{self, Code, Input, Key, Mods};
use crate::tty::Cursor;
use crate::ui::{self, Field, Picked, Picker};

const TALLEST_COMPOSER: usize = 8;
const QUEUED_SHOWN: usize = 3;

/// Chords, and the slash commands that they stand for.
const SHORTCUTS: [(&str, &str); 5] = [
    ("F4", "/model"),
    ("M-m", "/model previous"),
    ("M-,", "/effort down"),
    ("M-.", "/effort up"),
    ("C-S-v", "/image"),
];

#[derive(Clone, Default)]
pub struct Message {
    pub text: String,
    /// As `data:` addresses.
    pub images: Vec<String>,
}

impl From<&str> for Message {
    fn from(text: &str) -> Self {
        Self { text: text.to_owned(), images: Vec::new() }
    }
}

/// What the user wants.
pub enum Wish {
    Send(Message),
    /// Shows a theme while the picker is on it, or with none the one from before.
    Preview(Option<String>),
    Interrupt,
    Quit,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Focus {
    #[default]
    Composer,
    Transcript,
    ModelChip,
    EffortChip,
}

#[derive(Default)]
pub struct Footer {
    pub model: String,
    pub effort: &'static str,
    pub confinement: &'static str,
}

pub struct View {
    pub transcript: Transcript,
    /// Messages that were sent during a turn.
    pub queue: VecDeque<Message>,
    /// For the message that is being written.
    pub images: Vec<String>,
    pub footer: Footer,
    /// With the slash command that takes its answer.
    pub picker: Option<(&'static str, Picker<String>)>,
    pub theme: Theme,
    composer: Field,
    focus: Focus,
    picked_in_queue: Option<usize>,
}

impl View {
    pub fn new(theme: Theme) -> Self {
        let (transcript, queue, images, footer, focus) = Default::default();
        Self {
            transcript,
            queue,
            images,
            footer,
            picker: None,
            theme,
            composer: Field::new("").wrapping(),
            focus,
            picked_in_queue: None,
        }
    }

    /// Hands `unsent` and the queue back for editing, since they may no longer be what the user wants.
    pub fn return_to_composer(&mut self, unsent: Option<Message>) {
        let mut texts = Vec::new();
        for message in unsent.into_iter().chain(self.queue.drain(..)) {
            texts.push(message.text);
            self.images.extend(message.images);
        }
        texts.extend(Some(self.composer.take()).filter(|draft| !draft.is_empty()));
        self.composer.insert(&texts.join("\n"));
    }

    pub fn input(&mut self, input: Input, is_working: bool) -> Option<Wish> {
        if self.picker.is_some() {
            return self.pick(&input);
        }
        match input {
            Input::Key(key) => self.key(key, is_working),
            Input::Escaped(key) => self.key(key.with_alt(), is_working),
            Input::Paste(bytes) => {
                self.focus = Focus::Composer;
                self.composer.insert(&keys::pasted_text(&bytes));
                None
            }
            _ => None,
        }
    }

    fn pick(&mut self, input: &Input) -> Option<Wish> {
        let (command, picker) = self.picker.as_mut()?;
        let (command, picked) = (*command, picker.input(input));
        // A model that no list knows can be typed.
        let choice = picker.selected().cloned().or(Some(picker.query()).filter(|_| command == "/model"));
        self.picker.take_if(|_| picked != Picked::NotYet);
        match picked {
            Picked::Chosen if let Some(choice) = choice => {
                Some(Wish::Send(format!("{command} {choice}").as_str().into()))
            }
            _ => (command == "/theme").then(|| Wish::Preview(choice.filter(|_| picked == Picked::NotYet))),
        }
    }

    fn key(&mut self, key: Key, is_working: bool) -> Option<Wish> {
        if let Some((_, command)) = SHORTCUTS.iter().find(|(chord, _)| chord.parse() == Ok(key)) {
            return Some(Wish::Send((*command).into()));
        }
        self.picked_in_queue.take_if(|picked| *picked >= self.queue.len());
        let on_chip = matches!(self.focus, Focus::ModelChip | Focus::EffortChip);
        let is_up = matches!(key.code, Code::Up | Code::PageUp | Code::Char('k'));
        match (key.code, key.mods) {
            (Code::Esc, _) if self.focus != Focus::Composer => self.focus = Focus::Composer,
            _ if is_working && [Key::ESC, Key::ctrl('c')].contains(&key) => return Some(Wish::Interrupt),
            (Code::Tab, mods) => {
                let order = [Focus::Composer, Focus::Transcript, Focus::ModelChip];
                let here = order.iter().position(|focus| *focus == self.focus).unwrap_or(2);
                self.focus = order[(here + if mods.has(Mods::SHIFT) { 2 } else { 1 }) % 3];
            }
            (Code::Up | Code::Down, Mods::CTRL) if let Some(last) = self.queue.len().checked_sub(1) => {
                let step =
                    |picked: usize| if is_up { picked.saturating_sub(1) } else { last.min(picked + 1) };
                self.picked_in_queue = Some(self.picked_in_queue.map_or(last, step));
            }
            // Older terminals send Ctrl+Backspace as Ctrl+H.
            (Code::Backspace | Code::Char('h'), Mods::CTRL)
                if let Some(picked) = self.picked_in_queue.take() =>
            {
                drop(self.queue.remove(picked))
            }
            (Code::Char('o'), Mods::CTRL) => self.transcript.toggle_details(),
            (Code::PageUp | Code::PageDown, _) => self.transcript.scroll(is_up, None, &self.theme),
            (Code::Up | Code::Down, Mods::SHIFT) => self.transcript.scroll(is_up, Some(1), &self.theme),
            (Code::Up | Code::Down | Code::Char('j' | 'k'), Mods::NONE)
                if self.focus == Focus::Transcript =>
            {
                self.transcript.scroll(is_up, Some(1), &self.theme);
            }
            (Code::Left, _) if on_chip => self.focus = Focus::ModelChip,
            (Code::Right, _) if on_chip => self.focus = Focus::EffortChip,
            (Code::Enter, _) if on_chip => {
                return Some(Wish::Send(
                    if self.focus == Focus::ModelChip { "/model" } else { "/effort" }.into(),
                ));
            }
            _ => {
                self.focus = Focus::Composer;
                return self.compose(key, is_working);
            }
        }
        None
    }

    fn compose(&mut self, key: Key, is_working: bool) -> Option<Wish> {
        match (key.code, key.control()) {
            (Code::Enter, _) if key.mods == Mods::NONE => {
                let text = Some(self.composer.take()).filter(|text| !text.trim().is_empty())?;
                let images = if super::slash::parse(&text).is_some() {
                    Vec::new()
                } else {
                    std::mem::take(&mut self.images)
                };
                self.transcript.follow();
                return Some(Wish::Send(Message { text, images }));
            }
            (Code::Enter, _) | (_, Some('j')) => self.composer.insert("\n"),
            (_, Some('c')) => drop((self.composer.take(), std::mem::take(&mut self.images))),
            (_, Some('d')) if self.composer.is_empty() && !is_working => return Some(Wish::Quit),
            _ => self.composer.key(key),
        }
        None
    }

    pub fn draw(&mut self, canvas: &mut Buffer, is_working: bool) -> Option<Cursor> {
        let (window, theme) = (canvas.area, &self.theme);
        ui::fill(canvas, window, theme.text);
        let (above, footer) = ui::split_bottom(ui::padded(window), 1);
        let (above, entry) =
            ui::split_bottom(above, self.composer.height(above.width.saturating_sub(2), TALLEST_COMPOSER));
        let (above, rule) = ui::split_bottom(above, 1);
        let (above, queued) = ui::split_bottom(above, self.queue.len().min(QUEUED_SHOWN));
        self.transcript.draw(canvas, above, theme);

        let first_queued = self.picked_in_queue.map_or(0, |picked| (picked + 1).saturating_sub(QUEUED_SHOWN));
        for (index, message) in self.queue.iter().enumerate().skip(first_queued) {
            let style = if self.picked_in_queue == Some(index) { theme.selection } else { theme.muted };
            ui::draw_line(
                canvas,
                ui::row(queued, index - first_queued),
                &ui::span(&format!("queued: {}", message.text), style).into(),
            );
        }
        let remark = match (self.focus, self.images.len()) {
            (Focus::Transcript, _) => "transcript · j k scroll ".to_owned(),
            _ if is_working => "working · Esc interrupts ".to_owned(),
            (_, 0) => String::new(),
            (_, count) => format!("{count} image{} attached ", if count == 1 { "" } else { "s" }),
        };
        let rule = ui::draw_line(canvas, rule, &ui::span(&remark, theme.accent).into());
        ui::draw_line(canvas, rule, &Line::styled("─".repeat(rule.width.into()), theme.border));
        self.draw_footer(canvas, footer);

        let field = ui::draw_line(canvas, entry, &ui::span("› ", theme.accent).into());
        let cursor = self
            .composer
            .draw(canvas, Rect { height: entry.height, ..field })
            .filter(|_| self.focus == Focus::Composer);
        self.picker.as_mut().map_or(cursor, |(_, picker)| picker.draw(canvas, window, theme))
    }

    fn draw_footer(&self, canvas: &mut Buffer, area: Rect) {
        let Footer { model, effort, confinement } = &self.footer;
        let chip = |text: &str, focus| {
            ui::span(text, if self.focus == focus { self.theme.status_active } else { self.theme.muted })
        };
        let muted = |text: &str| ui::span(text, self.theme.muted);
        let line = Line::from(vec![
            chip(model, Focus::ModelChip),
            muted(" · "),
            chip(&format!("{effort} effort"), Focus::EffortChip),
            muted(&format!(" · {confinement}")),
        ]);
        if ui::draw_line_right(canvas, area, &line) == area {
            ui::draw_line(canvas, area, &line);
        }
    }
}
