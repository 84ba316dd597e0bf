//! What outlives a process, in SQLite: the workspace's snapshot, and conversations.
//!
//! Each file has one writer, and only its owner can read it. `docs/storage.md` gives the formats.

mod journal;
mod snapshots;

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::{Context, Result, anyhow, ensure};
use ring::rand::{SecureRandom, SystemRandom};
use rusqlite::Connection;
use rusqlite_migration::{M, Migrations};

pub use journal::{Conversation, Entry, Journal, ToolCall};
pub use snapshots::{Draft, SnapshotStore};

use crate::paths::{self, UserDirs};

/// Opens or creates a store, and brings it up to date. Its format version is the number of `steps` applied.
fn open(path: &Path, steps: &[M]) -> Result<Connection> {
    let connect = || -> Result<Connection> {
        path.parent().map_or(Ok(()), paths::create_private_dir)?;
        // SQLite gives its side files the mode of this one.
        match OpenOptions::new().write(true).create_new(true).mode(0o600).open(path) {
            Err(error) if error.kind() != io::ErrorKind::AlreadyExists => return Err(error.into()),
            _ => {}
        }
        let mut db = Connection::open(path)?;
        let version: u32 = db.pragma_query_value(None, "user_version", |row| row.get(0))?;
        ensure!(version as usize <= steps.len(), "a newer Forge wrote it (format {version}); upgrade Forge");
        db.execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;")?;
        Migrations::from_slice(steps).to_latest(&mut db)?;
        Ok(db)
    };
    // SQLite's errors repeat themselves in their sources.
    connect().map_err(|error| anyhow!("cannot open {}: {error}", path.display()))
}

/// A secret that this user's Forge writes into each store. A store can also arrive in an archive or a
/// clone, carrying someone else's commands and prompts; without the secret it is not resumed unasked.
fn owner_mark(user: &UserDirs) -> Result<String> {
    let path = user.data.join("owner");
    let find = || -> Result<String> {
        if !path.exists() {
            paths::create_private_dir(&user.data)?;
            let mut file = tempfile::NamedTempFile::new_in(&user.data)?;
            file.write_all(random_hex::<16>()?.as_bytes())?;
            file.as_file().sync_all()?;
            // Losing this race is fine: the winner's mark is read below.
            file.persist_noclobber(&path).ok();
        }
        Ok(fs::read_to_string(&path)?)
    };
    find().with_context(|| format!("cannot use {}", path.display()))
}

fn random_hex<const BYTES: usize>() -> Result<String> {
    let mut bytes = [0; BYTES];
    SystemRandom::new().fill(&mut bytes).map_err(|_| anyhow!("the system gave no random bytes"))?;
    Ok(paths::hex(&bytes))
}

fn now_ms() -> i64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_millis() as i64)
}
