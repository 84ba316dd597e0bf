//! The `:` commands that open, save and close files.

use std::path::PathBuf;

use super::document::Message;
use super::{EditorPane, Window};
use crate::panes::Effect;
use crate::paths::{self, AnyPath};
use crate::protocol::Location;
use crate::vim::Request;

/// What to do once the disk has answered.
pub enum Deferred {
    Request(Request),
    /// Quit this file, or all, if the saves went well. If not, their messages stay on screen.
    QuitIfSaved {
        all: bool,
    },
    /// The text is safe in another file, so this one may close unsaved.
    QuitIfCopied,
    /// The scratch buffer is being written to this file, which then takes its place.
    NameScratch {
        path: PathBuf,
        then_quit: bool,
    },
    /// Only holds back keys that are meant for the reloaded text.
    Reload,
}

impl Window {
    pub(super) fn would_lose_text(&self) -> bool {
        self.document().is_modified() && self.handle.is_only_viewer()
    }

    pub(super) fn discard(&self) {
        if self.would_lose_text() {
            self.document_mut().revert();
        }
    }
}

impl EditorPane {
    pub(super) fn is_waiting_for_disk(&self) -> bool {
        self.windows.iter().any(|window| window.document().is_busy())
    }

    pub(super) fn request(&mut self, request: Request) {
        if self.is_waiting_for_disk() {
            self.deferred = Some(Deferred::Request(request));
        } else {
            self.resume(Deferred::Request(request));
        }
    }

    pub(super) fn resume(&mut self, deferred: Deferred) {
        let result = match deferred {
            Deferred::Request(request) => self.perform(request),
            Deferred::QuitIfSaved { all: true } => {
                self.check_saves().and_then(|()| self.perform(Request::QuitAll { force: false }))
            }
            Deferred::QuitIfSaved { all: false } => {
                self.check_saves().and_then(|()| self.perform(Request::Quit { force: false }))
            }
            Deferred::NameScratch { path, then_quit } => self.check_saves().map(|()| {
                let (line, column) = self.window().line_and_column();
                self.window().document_mut().revert();
                self.open(&Location { path: AnyPath(path), line: Some(line), column: Some(column) });
                self.quit_after_saving(then_quit, false);
            }),
            Deferred::QuitIfCopied => {
                self.check_saves().and_then(|()| self.perform(Request::Quit { force: true }))
            }
            Deferred::Reload => Ok(()),
        };
        if let Err(reason) = result {
            self.message = Some(Message::Error(reason));
        }
    }

    fn perform(&mut self, request: Request) -> Result<(), String> {
        let site = &self.link.shared.site;
        let current = self.window().document().path.clone();
        let other_file = |path: Option<PathBuf>| {
            path.map(|path| paths::resolve(&site.absolute(&with_current_name(path, &current))))
                .filter(|path| *path != current)
        };
        let refusal =
            |name| format!("{name} has unsaved changes. :w saves them, and ! after the command drops them.");
        match request {
            Request::Write { path, force, then_quit, only_if_changed } => {
                if let Some(target) = other_file(path) {
                    self.window().document_mut().save_copy(target.clone(), force)?;
                    if self.window().document().is_scratch() {
                        self.deferred = Some(Deferred::NameScratch { path: target, then_quit });
                    } else if then_quit {
                        self.deferred = Some(Deferred::QuitIfCopied);
                    }
                    return Ok(());
                }
                if !only_if_changed || self.window().document().is_modified() {
                    self.window().document_mut().save(force)?;
                }
                self.quit_after_saving(then_quit, false);
            }
            Request::WriteAll { then_quit } => {
                for window in self.windows.iter().filter(|window| window.document().is_modified()) {
                    window.document_mut().save(false)?;
                }
                self.quit_after_saving(then_quit, true);
            }
            Request::Quit { force } => {
                if !force && self.window().would_lose_text() {
                    return Err(refusal(self.name_of(&self.window().document())));
                }
                let closed = self.windows.remove(0);
                closed.discard();
                if self.windows.is_empty() {
                    self.link.ask(if closed.document().is_scratch() {
                        Effect::Close
                    } else {
                        Effect::Emptied
                    });
                }
                drop(closed);
                self.keep_a_window();
            }
            Request::QuitAll { force } => {
                if let Some(name) = crate::panes::Pane::unsaved(self).filter(|_| !force) {
                    return Err(refusal(name));
                }
                self.windows.iter().for_each(Window::discard);
                self.link.ask(Effect::Close);
            }
            Request::Edit { path, force } => match other_file(path) {
                Some(path) => self.show(&path),
                None if !force && self.window().document().is_modified() => {
                    return Err(refusal(self.name_of(&self.window().document())));
                }
                None => {
                    self.window().document_mut().revert();
                    self.deferred = self.is_waiting_for_disk().then_some(Deferred::Reload);
                }
            },
            Request::Split { vertical, path } => {
                let (line, column) = self.window().line_and_column();
                let location = match other_file(path) {
                    Some(path) => Some(Location { path: AnyPath(path), line: None, column: None }),
                    None if self.window().document().is_scratch() => None,
                    None => Some(Location { path: AnyPath(current), line: Some(line), column: Some(column) }),
                };
                self.link.ask(Effect::Split { side: if vertical { "right" } else { "down" }, location });
            }
            Request::Focus(pane) => self.link.ask(Effect::Command(vec!["pane.focus".into(), pane.into()])),
            Request::ListBuffers => {
                let entry = |window: &Window| {
                    self.name_of(&window.document())
                        + if window.document().is_modified() { " ●" } else { "" }
                };
                self.message =
                    Some(Message::Info(self.windows.iter().map(entry).collect::<Vec<_>>().join("  ·  ")));
            }
            Request::Buffer(part) => {
                let path = self.find_open_file(&part)?;
                self.show(&path);
            }
            Request::NextBuffer { forward: true } => self.windows.rotate_left(1),
            Request::NextBuffer { forward: false } => self.windows.rotate_right(1),
        }
        Ok(())
    }

    /// A whole name wins over a part of one.
    fn find_open_file(&self, part: &str) -> Result<PathBuf, String> {
        let name = |window: &Window| self.name_of(&window.document());
        let mut found: Vec<_> = match part {
            "#" => self.windows.get(1).into_iter().collect(),
            _ => self.windows.iter().filter(|window| name(window).contains(part)).collect(),
        };
        if found.iter().any(|window| name(window) == part) {
            found.retain(|window| name(window) == part);
        }
        match found[..] {
            [window] => Ok(window.document().path.clone()),
            [] => Err(format!("No open file matches {part}")),
            _ => Err(format!("More than one open file matches {part}")),
        }
    }

    /// The reason that a save has just failed, if one has.
    fn check_saves(&self) -> Result<(), String> {
        self.windows.iter().try_for_each(|window| match &window.document().message {
            Some(Message::Error(reason)) => Err(reason.clone()),
            _ => Ok(()),
        })
    }

    fn quit_after_saving(&mut self, wanted: bool, all: bool) {
        if wanted {
            self.windows.iter().for_each(|window| window.document_mut().message = None);
            self.deferred = Some(Deferred::QuitIfSaved { all });
            self.link.waker.wake_by_ref();
        }
    }
}

/// As in Vim, `%` stands for the current file, and `\%` for itself.
fn with_current_name(path: PathBuf, current: &std::path::Path) -> PathBuf {
    let (Some(text), Some(current)) = (path.to_str(), current.to_str()) else { return path };
    text.split(r"\%").map(|part| part.replace('%', current)).collect::<Vec<_>>().join("%").into()
}
