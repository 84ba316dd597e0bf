//! The blocking half of a document: what runs on another thread to read and write its file.

use std::io;
use std::path::{Path, PathBuf};

use ropey::Rope;

use crate::paths::Site;
use crate::store::{Draft, SnapshotStore};
use crate::text::Format;
use crate::text::file::{self, Stamp};

pub struct Contents {
    pub rope: Rope,
    /// Nothing for bytes that are not text, which could not be written back.
    pub format: Option<Format>,
    /// Nothing if there is no file yet.
    pub stamp: Option<Stamp>,
}

pub enum Finding {
    Loaded(Contents, Option<Draft>),
    Unchanged,
    Changed(Contents),
    /// The file had changed, so nothing was written.
    ChangedUnderSave(Contents),
    Saved(Option<Stamp>),
    Copied(PathBuf),
    Failed(String),
}

fn read(path: &Path) -> io::Result<Contents> {
    // Taken first: if the file changes during the read, the next look reads it again.
    let stamp = Stamp::of(path);
    let bytes = match file::read(path, file::LARGEST) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
        result => result?,
    };
    Ok(match Format::decode(&bytes) {
        Ok((text, format)) => Contents { rope: Rope::from_str(&text), format: Some(format), stamp },
        Err(_) => Contents { rope: Rope::from_str(&String::from_utf8_lossy(&bytes)), format: None, stamp },
    })
}

fn failed(verb: &str, path: &Path, error: impl std::fmt::Display) -> Finding {
    Finding::Failed(format!("Cannot {verb} {}: {error}", path.display()))
}

/// The file, and any unsaved text that an earlier run left for it.
pub fn load(site: &Site, path: &Path) -> Finding {
    // A store that cannot be read is reported when the workspace next saves to it.
    let store = SnapshotStore::open_existing(site).ok().flatten();
    let draft = store.and_then(|store| store.draft(&site.relative(path)).ok().flatten());
    read(path).map_or_else(|error| failed("open", path, error), |contents| Finding::Loaded(contents, draft))
}

pub fn look(path: &Path, known: Option<Stamp>) -> Finding {
    if Stamp::of(path) == known {
        return Finding::Unchanged;
    }
    reread(path)
}

pub fn reread(path: &Path) -> Finding {
    read(path).map_or_else(|error| failed("read", path, error), Finding::Changed)
}

/// Unless `force` is set, a file that is no longer the `known` one is read instead.
pub fn save(path: &Path, rope: &Rope, format: Format, known: Option<Stamp>, force: bool) -> Finding {
    if !force && Stamp::of(path).is_some_and(|stamp| Some(stamp) != known) {
        return read(path).map_or_else(|error| failed("read", path, error), Finding::ChangedUnderSave);
    }
    match file::write_insisting(path, &format.encode(format.terminated(rope.to_string())), force) {
        Ok(()) => Finding::Saved(Stamp::of(path)),
        Err(error) => failed("write", path, error),
    }
}

pub fn save_copy(path: &Path, rope: &Rope, format: Format, force: bool) -> Finding {
    if !force && path.exists() {
        return failed("write", path, "it exists; :w! overwrites it");
    }
    match save(path, rope, format, None, true) {
        Finding::Saved(_) => Finding::Copied(path.to_owned()),
        failure => failure,
    }
}
