//! The workspace's open documents: one for each file, however many panes show it.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use ropey::Rope;

use super::document::{Document, Phase, Viewers};
use crate::panes::Link;
use crate::paths::Site;
use crate::store::Draft;
use crate::vim::Registers;

/// A draft is stored whole, which is too slow to do every second for a larger text.
const LARGEST_AUTOSAVED: usize = 4 << 20;

/// What the store should now hold for one file.
pub struct DraftChange {
    pub key: PathBuf,
    /// The base and the unsaved text, or nothing if all is saved.
    ropes: Option<(Rope, Rope)>,
}

impl DraftChange {
    /// Copies the text, so it belongs off the loop.
    pub fn draft(&self) -> Option<Draft> {
        self.ropes.as_ref().map(|(base, text)| Draft { base: base.to_string(), text: text.to_string() })
    }
}

#[derive(Default)]
pub struct Documents {
    open: RefCell<BTreeMap<PathBuf, Rc<RefCell<Document>>>>,
    pub(in crate::panes) registers: RefCell<Registers>,
}

/// A pane's hold on a document.
pub struct Handle {
    pub document: Rc<RefCell<Document>>,
    viewers: Arc<Viewers>,
    link: Link,
}

impl Handle {
    pub fn is_only_viewer(&self) -> bool {
        self.viewers.list().len() == 1
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        self.viewers.list().retain(|(pane, _)| *pane != self.link.id);
    }
}

impl Documents {
    /// `path` has its symlinks resolved, or is empty for the scratch buffer.
    pub(super) fn open(&self, path: &Path, link: &Link) -> Handle {
        let mut open = self.open.borrow_mut();
        let known = open.get(path).cloned().filter(|known| known.borrow().phase != Phase::Unreadable);
        let viewers = known.as_ref().map_or_else(Arc::default, |known| known.borrow().viewers.clone());
        viewers.list().push((link.id, link.waker.clone()));
        let document = known.unwrap_or_else(|| {
            let document = Rc::new(RefCell::new(Document::open(&link.shared.site, path, viewers.clone())));
            open.insert(path.to_owned(), document.clone());
            document
        });
        // Work may have finished while no pane was there to take it in.
        document.borrow_mut().update();
        document.borrow_mut().refresh();
        path.parent().inspect(|folder| link.shared.watcher.watch_folder(folder));
        Handle { document, viewers, link: link.clone() }
    }

    pub fn any_modified(&self) -> bool {
        self.open.borrow().values().any(|document| document.borrow().is_modified())
    }

    /// What has changed since the last call. Documents that nothing holds or needs any more are let go.
    pub fn take_draft_changes(&self, site: &Site, however_large: bool) -> Vec<DraftChange> {
        let mut changes = Vec::new();
        self.open.borrow_mut().retain(|path, document| {
            let mut document = document.borrow_mut();
            let wanted = document.is_modified().then(|| document.buffer.version());
            let affordable =
                however_large || wanted.is_none() || document.buffer.rope().len_bytes() <= LARGEST_AUTOSAVED;
            if wanted != document.drafted && affordable {
                document.drafted = wanted;
                let ropes = wanted.map(|_| (document.base().clone(), document.buffer.rope().clone()));
                changes.push(DraftChange { key: site.relative(path), ropes });
            }
            wanted.is_some() || !document.viewers.list().is_empty()
        });
        changes
    }
}
