//! A picker whose items are command lines.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::{Overlay, Step};
use crate::config::Theme;
use crate::keys::Input;
use crate::server::commands;
use crate::tty::Cursor;
use crate::ui::{Item, Picked, Picker};

pub struct Menu {
    picker: Picker<Vec<String>>,
    /// A command that shows the selected item's last word, and the word that puts things back.
    preview: Option<(&'static str, String)>,
    /// A whole command line may be typed instead of a search.
    takes_commands: bool,
    /// The command that a typed path is for.
    takes_paths: Option<&'static str>,
}

impl Menu {
    pub fn new(title: &'static str, items: Vec<Item<Vec<String>>>, selected: usize) -> Self {
        Self {
            picker: Picker::new(title, items, selected),
            preview: None,
            takes_commands: false,
            takes_paths: None,
        }
    }

    pub fn previewing(self, command: &'static str, original: String) -> Self {
        Self { preview: Some((command, original)), ..self }
    }

    pub fn taking_commands(self) -> Self {
        Self { takes_commands: true, ..self }
    }

    pub fn taking_paths(self, command: &'static str) -> Self {
        Self { takes_paths: Some(command), ..self }
    }

    fn typed_command(&self) -> Option<Vec<String>> {
        if let Some(command) = self.takes_paths {
            return Some(self.picker.query())
                .filter(|path| path.starts_with(['/', '~', '.']))
                .map(|path| vec![command.into(), path]);
        }
        let words = shlex::split(self.picker.query().trim_start_matches('/'))?;
        (self.takes_commands && commands::check(&words).is_ok()).then_some(words)
    }
}

impl Overlay for Menu {
    fn draw(&mut self, canvas: &mut Buffer, window: Rect, theme: &Theme) -> Option<Cursor> {
        self.picker.nothing_found =
            if self.typed_command().is_some() { "Enter runs this." } else { "Nothing matches." };
        self.picker.draw(canvas, window, theme)
    }

    fn input(&mut self, input: Input) -> Step {
        let before = self.picker.selected().cloned();
        let picked = self.picker.input(&input);
        let selected = self.picker.selected().cloned();
        let showing = |word: Option<&String>| {
            self.preview
                .as_ref()
                .map(|(command, original)| vec![(*command).to_owned(), word.unwrap_or(original).clone()])
        };
        // One word is more likely the start of a search, whose selection the user can see.
        let typed = self.typed_command().filter(|words| words.len() > 1 || selected.is_none());
        match picked {
            Picked::Chosen => typed.or(selected).map_or(Step::Stay, Step::Run),
            Picked::Cancelled => showing(None).map_or(Step::Close, Step::Run),
            Picked::NotYet if selected == before => Step::Stay,
            Picked::NotYet => {
                showing(selected.as_ref().and_then(|words| words.last())).map_or(Step::Stay, Step::Preview)
            }
        }
    }
}
