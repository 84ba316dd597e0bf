//! The editor pane: Vim's grammar on shared documents.

mod disk;
mod document;
mod documents;
mod draw;
mod files;
mod highlighter;
mod mouse;

use std::cell::{Ref, RefMut};
use std::path::{Path, PathBuf};

use ratatui::buffer::Buffer;
use serde::{Deserialize, Serialize};

pub use documents::{Documents, DraftChange};

use super::{Drawn, Ending, Link, Pane, View};
use crate::keys::{self, Input, Key};
use crate::layout::{PaneSpec, Size};
use crate::paths::{self, AnyPath};
use crate::protocol::{Location, PaneState};
use crate::text::{Anchor, Lines, Pos};
use crate::vim::{self, Failure, Vim};
use document::{Document, Message, NOT_TEXT, Phase};
use documents::Handle;

/// One document as this pane sees it.
struct Window {
    handle: Handle,
    place: Place,
    top: usize,
    left: usize,
    options: vim::Options,
}

enum Place {
    /// The document has not loaded yet. Line and column count from 1.
    Wanted {
        line: usize,
        column: usize,
    },
    At(Anchor),
}

impl Window {
    fn document(&self) -> Ref<'_, Document> {
        self.handle.document.borrow()
    }

    fn document_mut(&self) -> RefMut<'_, Document> {
        self.handle.document.borrow_mut()
    }

    fn cursor(&self) -> Pos {
        if let Place::At(anchor) = &self.place {
            self.document().buffer.clamp(anchor.get())
        } else {
            Pos::default()
        }
    }

    fn line_and_column(&self) -> (usize, usize) {
        if let Place::Wanted { line, column } = self.place {
            return (line, column);
        }
        let cursor = self.cursor();
        (cursor.line + 1, self.document().buffer.line(cursor.line)[..cursor.byte].chars().count() + 1)
    }
}

#[derive(Default, Serialize, Deserialize)]
struct Saved {
    /// Line and column in each of the pane's files.
    cursors: Vec<(usize, usize)>,
}

pub struct EditorPane {
    link: Link,
    /// The one on screen comes first. Never empty: with no file open, it holds the scratch buffer.
    windows: Vec<Window>,
    vim: Vim,
    text_rows: usize,
    /// A `:` command that waits for the disk. Keys wait behind it.
    deferred: Option<files::Deferred>,
    message: Option<Message>,
}

impl EditorPane {
    pub fn new(spec: &PaneSpec, link: Link) -> Self {
        let mut pane = Self {
            link,
            windows: Vec::new(),
            vim: Vim::default(),
            text_rows: 0,
            deferred: None,
            message: None,
        };
        let cursors = super::saved_state::<Saved>(spec).cursors;
        for (index, file) in spec.files.iter().enumerate().rev() {
            let (line, column) = cursors.get(index).copied().unzip();
            let path = AnyPath(pane.link.shared.site.absolute(&file.0));
            pane.open(&Location { path, line, column });
        }
        pane.keep_a_window();
        pane
    }

    pub fn open(&mut self, location: &Location) {
        self.show(&paths::resolve(&location.path.0));
        if let Some(line) = location.line {
            self.windows[0].place = Place::Wanted { line, column: location.column.unwrap_or(1) };
        }
        self.update();
    }

    pub fn has_open(&self, path: &Path) -> bool {
        self.windows.iter().any(|window| window.document().path == path)
    }

    pub fn shows_unsaved_text(&self) -> bool {
        self.window().document().is_modified()
    }

    fn show(&mut self, path: &Path) {
        self.vim.reset();
        self.message = None;
        let window = match self.windows.iter().position(|window| window.document().path == path) {
            Some(index) => self.windows.remove(index),
            None => {
                let handle = self.link.shared.documents.open(path, &self.link);
                Window {
                    handle,
                    place: Place::Wanted { line: 1, column: 1 },
                    top: 0,
                    left: 0,
                    options: vim::Options::default(),
                }
            }
        };
        self.windows.retain(|window| !window.document().is_scratch() || window.document().is_modified());
        self.windows.insert(0, window);
        self.link.waker.wake_by_ref();
    }

    fn keep_a_window(&mut self) {
        if self.windows.is_empty() {
            self.show(Path::new(""));
        }
    }

    fn window(&self) -> &Window {
        &self.windows[0]
    }

    fn name_of(&self, document: &Document) -> String {
        if document.is_scratch() {
            "[No Name]".into()
        } else {
            self.link.shared.site.relative(&document.path).display().to_string()
        }
    }

    /// Puts the cursor where it was asked for, once there is text to put it in.
    fn settle_windows(&mut self) {
        for window in &mut self.windows {
            let mut document = window.handle.document.borrow_mut();
            document.update();
            if let (Place::Wanted { line, column }, Phase::Open) = (&window.place, document.phase) {
                let buffer = &mut document.buffer;
                let line = line.saturating_sub(1).min(buffer.last_line());
                let byte = buffer
                    .line(line)
                    .char_indices()
                    .take((*column).max(1))
                    .last()
                    .map_or(0, |(byte, _)| byte);
                window.place = Place::At(buffer.anchor(Pos::new(line, byte)));
                window.options = options_for(&document, &self.link);
            }
        }
    }

    fn edit(&mut self, action: impl FnOnce(&mut Vim, &mut vim::Target) -> vim::Outcome) {
        let window = &mut self.windows[0];
        let Place::At(anchor) = &window.place else { return };
        let mut document = window.handle.document.borrow_mut();
        (self.message, document.message) = (None, None);
        if self.vim.navigator.cursor != anchor.get() {
            self.vim.navigator.place(anchor.get());
        }
        self.vim.navigator.view = window.top..window.top + self.text_rows;
        let version = document.buffer.version();
        let mut registers = self.link.shared.documents.registers.borrow_mut();
        let mut outcome = action(
            &mut self.vim,
            &mut vim::Target {
                buffer: &mut document.buffer,
                registers: &mut registers,
                options: &mut window.options,
            },
        );
        if document.format.is_none() && (document.buffer.version() != version || self.vim.is_inserting()) {
            while document.buffer.version() != version
                && document.buffer.undo().or_else(|| document.buffer.redo()).is_some()
            {}
            self.vim.reset();
            outcome = Err(NOT_TEXT.into());
        }
        anchor.set(self.vim.navigator.cursor);
        window.top = draw::scrolled_to(
            self.vim.navigator.cursor.line,
            self.vim.navigator.view.start,
            self.text_rows,
            &document.buffer,
        );
        document.note_edits();
        drop((document, registers));
        match outcome {
            Ok(Some(request)) => self.request(request),
            Err(Failure(reason)) if !reason.is_empty() => self.message = Some(Message::Error(reason)),
            _ => {}
        }
    }

    fn key(&mut self, key: Key) {
        // Legacy terminals cannot tell Alt from Esc, and Vim reads both the same way.
        if key.mods.has(keys::Mods::ALT) {
            self.key(Key::ESC);
        }
        let key = Key { mods: key.mods.without(keys::Mods::ALT), ..key };
        self.edit(|vim, target| vim.key(key, target));
    }
}

fn options_for(document: &Document, link: &Link) -> vim::Options {
    let settings = &link.shared.settings.borrow().editor;
    let mut options = vim::Options {
        auto_indent: settings.auto_indent,
        comment: document.highlighter.language.and_then(|language| language.line_comment()),
        ..vim::Options::default()
    };
    if settings.detect_indent {
        options.follow_indent_of(&document.buffer);
    }
    options
}

impl Pane for EditorPane {
    fn title(&self) -> String {
        let document = self.window().document();
        match (document.is_scratch(), document.is_modified()) {
            (true, false) => String::new(),
            (_, modified) => self.name_of(&document) + if modified { " ●" } else { "" },
        }
    }

    fn draw(&mut self, canvas: &mut Buffer, view: &View) -> Drawn {
        let cursor = self.draw_window(canvas, view);
        Drawn::everything(view, cursor)
    }

    fn input(&mut self, input: Input) {
        match input {
            Input::Key(key) => self.key(key),
            Input::Escaped(key) => self.key(key.with_alt()),
            Input::Mouse(mouse) => self.mouse(mouse),
            Input::Focus(_) | Input::Report(_) => {}
            Input::Paste(bytes) => self.edit(|vim, target| {
                vim.paste(&keys::pasted_text(&bytes), target);
                Ok(None)
            }),
        }
    }

    fn update(&mut self) {
        self.settle_windows();
        let unreadable: Vec<_> =
            self.windows.extract_if(.., |window| window.document().phase == Phase::Unreadable).collect();
        self.keep_a_window();
        for window in unreadable {
            self.message = window.document().message.clone();
        }
        if !self.is_waiting_for_disk()
            && let Some(deferred) = self.deferred.take()
        {
            self.resume(deferred);
        }
    }

    fn text(&self) -> String {
        let document = self.window().document();
        document.format.unwrap_or_default().terminated(document.buffer.rope().to_string())
    }

    fn describe(&self, spec: &mut PaneSpec) {
        let files = self.windows.iter().filter(|window| !window.document().is_scratch());
        let site = &self.link.shared.site;
        let (files, cursors) = files
            .map(|window| (AnyPath(site.relative(&window.document().path)), window.line_and_column()))
            .unzip();
        spec.files = files;
        spec.state = serde_json::to_value(Saved { cursors }).ok();
    }

    fn resize(&mut self, size: Size) {
        self.text_rows = usize::from(size.rows).saturating_sub(1);
    }

    fn configure(&mut self) {
        for window in &mut self.windows {
            window.options = options_for(&window.handle.document.borrow(), &self.link);
        }
    }

    fn refresh(&mut self) {
        self.windows.iter().for_each(|window| window.document_mut().refresh());
    }

    fn is_busy(&self) -> bool {
        self.is_waiting_for_disk() || !self.takes_input()
    }

    fn takes_input(&self) -> bool {
        self.deferred.is_none() && matches!(self.window().place, Place::At(_))
    }

    fn state(&self) -> PaneState {
        if self.windows.iter().any(|window| window.document().is_modified()) {
            PaneState::Modified
        } else {
            PaneState::Idle
        }
    }

    fn file(&self) -> Option<PathBuf> {
        Some(self.window().document())
            .filter(|document| !document.is_scratch())
            .map(|document| document.path.clone())
    }

    fn unsaved(&self) -> Option<String> {
        self.windows
            .iter()
            .find(|window| window.would_lose_text())
            .map(|window| self.name_of(&window.document()))
    }

    fn close(self: Box<Self>, discard: bool) -> Option<Ending> {
        if discard {
            self.windows.iter().for_each(Window::discard);
        }
        None
    }
}
