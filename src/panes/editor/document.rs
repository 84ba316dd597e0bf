//! One file as one buffer, kept in step with the disk, whatever panes show it.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::task::{Wake, Waker};

use ropey::Rope;

use super::disk::{self, Contents, Finding};
use super::highlighter::Highlighter;
use crate::layout::PaneId;
use crate::panes::Job;
use crate::paths::Site;
use crate::store::Draft;
use crate::text::file::Stamp;
use crate::text::{self, Buffer, Format, Version};

const CONFLICT: &str =
    "The file has changed on disk in the lines that you edited. :w! keeps yours, :e! takes theirs.";
pub const NOT_TEXT: &str = "Read-only: the file is binary, or not UTF-8 or UTF-16.";

#[derive(Clone)]
pub enum Message {
    Info(String),
    Error(String),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Phase {
    Loading,
    Open,
    Unreadable,
}

/// The panes that have a document open. Waking it wakes them all.
#[derive(Default)]
pub struct Viewers(Mutex<Vec<(PaneId, Waker)>>);

impl Viewers {
    pub fn list(&self) -> std::sync::MutexGuard<'_, Vec<(PaneId, Waker)>> {
        self.0.lock().unwrap_or_else(|poisoned| poisoned.into_inner())
    }
}

impl Wake for Viewers {
    fn wake(self: Arc<Self>) {
        self.list().iter().for_each(|(_, waker)| waker.wake_by_ref());
    }
}

/// The text that the buffer grew from.
#[derive(Clone, Default)]
struct Base {
    rope: Rope,
    /// The buffer's version that equals it, if undo can reach one.
    version: Option<Version>,
}

pub struct Document {
    /// Empty for the scratch buffer.
    pub path: PathBuf,
    pub buffer: Buffer,
    pub phase: Phase,
    /// Nothing if the file is not text.
    pub format: Option<Format>,
    pub message: Option<Message>,
    pub highlighter: Highlighter,
    pub viewers: Arc<Viewers>,
    /// The version that the store holds a draft of.
    pub drafted: Option<Version>,
    base: Base,
    stamp: Option<Stamp>,
    conflicted: bool,
    disk: Job<Finding>,
    /// What `base` becomes if the running save succeeds.
    being_saved: Option<Base>,
}

impl Document {
    /// `viewers` must already hold the pane that asks, so that it hears of the load.
    pub fn open(site: &Site, path: &Path, viewers: Arc<Viewers>) -> Self {
        let mut document = Self {
            path: path.to_owned(),
            buffer: Buffer::default(),
            phase: Phase::Loading,
            format: None,
            message: None,
            highlighter: Highlighter::new(path),
            viewers,
            drafted: None,
            base: Base { rope: Rope::new(), version: Some(Version::default()) },
            stamp: None,
            conflicted: false,
            disk: Job::default(),
            being_saved: None,
        };
        let site = site.clone();
        document.on_disk(move |path| disk::load(&site, path));
        document
    }

    pub fn is_scratch(&self) -> bool {
        self.path.as_os_str().is_empty()
    }

    pub fn is_modified(&self) -> bool {
        self.base.version != Some(self.buffer.version())
    }

    pub fn is_busy(&self) -> bool {
        self.disk.is_running()
    }

    pub fn base(&self) -> &Rope {
        &self.base.rope
    }

    fn waker(&self) -> Waker {
        self.viewers.clone().into()
    }

    fn on_disk(&mut self, work: impl FnOnce(&Path) -> Finding + Send + 'static) {
        let path = self.path.clone();
        self.disk.start(&self.waker(), move || work(&path));
    }

    pub fn refresh(&mut self) {
        if !self.is_busy() && !self.is_scratch() && self.phase == Phase::Open {
            let known = self.stamp;
            self.on_disk(move |path| disk::look(path, known));
        }
    }

    /// Must not be called while busy.
    pub fn save(&mut self, force: bool) -> Result<(), String> {
        let format = self.format.ok_or(NOT_TEXT)?;
        if self.is_scratch() {
            return Err("No file name. Use :w NAME.".into());
        }
        // After a conflict the merge is tried again, since the user may have resolved it.
        let (rope, known) = (self.buffer.rope().clone(), self.stamp.filter(|_| !self.conflicted));
        self.being_saved = Some(Base { rope: rope.clone(), version: Some(self.buffer.version()) });
        self.on_disk(move |path| disk::save(path, &rope, format, known, force));
        Ok(())
    }

    /// `:w NAME`. Must not be called while busy.
    pub fn save_copy(&mut self, target: PathBuf, force: bool) -> Result<(), String> {
        let (rope, format) = (self.buffer.rope().clone(), self.format.ok_or(NOT_TEXT)?);
        self.on_disk(move |_| disk::save_copy(&target, &rope, format, force));
        Ok(())
    }

    /// Drops unsaved changes, as one step that can be undone.
    pub fn revert(&mut self) {
        if self.is_modified() {
            self.buffer.become_text(&self.base.rope.to_string());
            self.base.version = Some(self.buffer.version());
            self.note_edits();
        }
        if !self.is_scratch() && !self.is_busy() {
            self.on_disk(disk::reread);
        }
    }

    /// Call after changing the buffer.
    pub fn note_edits(&mut self) {
        if self.conflicted && !self.is_modified() && !self.is_busy() {
            // Undo has taken back the user's side of the conflict.
            self.conflicted = false;
            self.on_disk(disk::reread);
        }
        let splices = self.buffer.take_splices();
        if !splices.is_empty() {
            self.highlighter.note(splices, self.buffer.rope(), &self.viewers.clone().into());
            if self.viewers.list().len() > 1 {
                self.waker().wake();
            }
        }
    }

    /// Takes in finished work.
    pub fn update(&mut self) {
        self.highlighter.update(self.buffer.rope(), &self.viewers.clone().into());
        let Some(finding) = self.disk.take() else { return };
        let being_saved = self.being_saved.take();
        match finding {
            Finding::Loaded(contents, draft) => self.begin(contents, draft),
            Finding::Unchanged => {}
            Finding::Changed(contents) => self.adopt(contents),
            Finding::ChangedUnderSave(contents) => {
                self.adopt(contents);
                if !self.conflicted {
                    self.save(false).unwrap_or_else(|reason| self.message = Some(Message::Error(reason)));
                }
            }
            Finding::Saved(stamp) => {
                (self.base, self.stamp, self.conflicted) = (being_saved.unwrap_or_default(), stamp, false);
                self.message = Some(Message::Info(format!("{} lines written", self.base.rope.len_lines())));
            }
            Finding::Copied(path) => {
                self.message = Some(Message::Info(format!("Written to {}", path.display())))
            }
            Finding::Failed(reason) => {
                self.phase = if self.phase == Phase::Loading { Phase::Unreadable } else { self.phase };
                self.message = Some(Message::Error(reason));
            }
        }
        self.note_edits();
    }

    fn begin(&mut self, contents: Contents, draft: Option<Draft>) {
        self.phase = Phase::Open;
        self.base.rope =
            draft.as_ref().map_or_else(|| contents.rope.clone(), |draft| draft.base.as_str().into());
        self.buffer = Buffer::new(self.base.rope.clone());
        self.format = contents.format;
        if let Some(draft) = draft {
            self.buffer.become_text(&draft.text);
            self.buffer.take_splices();
            self.drafted = Some(self.buffer.version());
            self.message =
                Some(Message::Info("Unsaved changes are back. :w saves them, :e! drops them.".into()));
        } else if self.format.is_none() {
            self.message = Some(Message::Error(NOT_TEXT.into()));
        }
        self.highlighter.note(Vec::new(), self.buffer.rope(), &self.viewers.clone().into());
        self.stamp = contents.stamp;
        if self.is_modified() {
            self.adopt(contents);
        }
    }

    /// Brings in the file's new contents, without ever losing an unsaved change.
    fn adopt(&mut self, Contents { rope, format, stamp }: Contents) {
        let was_there = std::mem::replace(&mut self.stamp, stamp).is_some();
        if stamp.is_none() {
            if was_there {
                self.message =
                    Some(Message::Error("The file is gone from the disk. :w writes it again.".into()));
            }
            return;
        }
        let merged = match self.is_modified() {
            false => Some(rope.to_string()),
            true if format.is_none() => None,
            true => text::merge(&self.base.rope, self.buffer.rope(), &rope),
        };
        self.conflicted = merged.is_none();
        let Some(merged) = merged else {
            self.format.get_or_insert_default();
            self.message = Some(Message::Error(CONFLICT.into()));
            return;
        };
        if rope != self.base.rope || !self.is_modified() {
            self.buffer.become_text(&merged);
            self.base = Base { version: (rope == merged).then(|| self.buffer.version()), rope };
        }
        self.format = format;
    }
}
