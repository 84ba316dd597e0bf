//! What the panes of one workspace have in common, and how a pane asks for things outside itself.

use std::cell::{Cell, RefCell};
use std::ffi::OsString;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;
use std::task::Waker;

use super::editor::Documents;
use super::watcher::Watcher;
use crate::config::Settings;
use crate::git::Git;
use crate::layout::{PaneId, PaneSpec};
use crate::paths::Site;
use crate::protocol::Location;

/// Something that only the workspace can do.
pub enum Effect {
    Close,
    /// An editor has closed its last file.
    Emptied,
    Open(Location),
    /// Opens an editor beside this pane, on a side that `pane.split` knows.
    Split {
        side: &'static str,
        location: Option<Location>,
    },
    /// A line of the command table, for this pane.
    Command(Vec<String>),
    Notice(String),
    /// A program has rung the bell, or sent a notification.
    Alert {
        bell: bool,
        text: Option<String>,
    },
}

pub struct Shared {
    pub site: Site,
    pub settings: RefCell<Settings>,
    /// What new processes start with.
    pub environment: RefCell<Vec<(OsString, OsString)>>,
    /// The text and background colours that programs in shell panes appear in.
    pub default_colors: Cell<[[u8; 3]; 2]>,
    pub documents: Documents,
    pub effects: RefCell<Vec<(PaneId, Effect)>>,
    pub(super) git: Arc<Git>,
    pub watcher: Watcher,
    /// Read once, since the link to it changes when the binary is replaced.
    pub(super) forge_binary: PathBuf,
}

impl Shared {
    /// `files_changed` is woken when something that a pane shows may have changed on disk.
    pub fn new(site: Site, settings: Settings, files_changed: Waker) -> Self {
        Self {
            settings: settings.into(),
            environment: RefCell::default(),
            default_colors: Cell::default(),
            documents: Documents::default(),
            effects: RefCell::default(),
            git: Arc::new(Git::new(&site)),
            watcher: Watcher::new(files_changed),
            forge_binary: std::env::current_exe().unwrap_or_else(|_| "forge".into()),
            site,
        }
    }

    /// Into the editor's registers, and from there to the clipboard.
    pub fn copy(&self, text: &str) {
        if !text.is_empty() {
            self.documents.registers.borrow_mut().copy(text);
        }
    }

    /// What is on its way to the clipboard.
    pub fn take_copied(&self) -> Option<Rc<str>> {
        self.documents.registers.borrow_mut().for_clipboard.take()
    }

    pub fn last_copied(&self) -> Option<Rc<str>> {
        self.documents.registers.borrow().get(None).map(|register| register.text.clone())
    }
}

/// One pane's connection to its workspace.
#[derive(Clone)]
pub struct Link {
    pub id: PaneId,
    /// Has the pane's `update` called, and the pane redrawn.
    pub waker: Waker,
    pub shared: Rc<Shared>,
}

impl Link {
    pub(super) fn ask(&self, effect: Effect) {
        self.shared.effects.borrow_mut().push((self.id, effect));
    }

    /// The folder that `spec` names, or the workspace's root if it is gone.
    pub(super) fn folder(&self, spec: &PaneSpec) -> PathBuf {
        let site = &self.shared.site;
        let named = spec.cwd.as_ref().and_then(|cwd| site.absolute(&cwd.0).canonicalize().ok());
        named.filter(|dir| dir.is_dir()).unwrap_or_else(|| site.root.clone())
    }
}
