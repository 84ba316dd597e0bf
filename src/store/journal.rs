//! Conversations: one SQLite file each, appended to by the one process that holds its lock.

use std::fs::{self, File, OpenOptions, TryLockError};
use std::os::unix::fs::OpenOptionsExt;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use rusqlite::{Connection, params};
use rusqlite_migration::M;
use serde::{Deserialize, Serialize};

use crate::paths::{self, Site};

const STEPS: &[M] = &[M::up(
    "CREATE TABLE about (owner TEXT NOT NULL, workspace TEXT NOT NULL);
     CREATE TABLE entries (number INTEGER PRIMARY KEY, at_ms INTEGER NOT NULL, entry TEXT NOT NULL);",
)];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Entry {
    User {
        text: String,
        /// As `data:` addresses.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        images: Vec<String>,
    },
    Assistant {
        text: String,
        calls: Vec<ToolCall>,
    },
    ToolResult {
        call_id: String,
        text: String,
        failed: bool,
    },
    /// Shown to the user, and never sent to a model.
    Notice {
        text: String,
    },
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ToolCall {
    pub id: String,
    pub name: String,
    /// JSON as the model wrote it, which may be invalid.
    pub arguments: String,
}

/// A folder of conversations.
#[derive(Clone)]
pub struct Journal {
    site: Site,
    dir: PathBuf,
}

struct Summary {
    id: String,
    /// Made by this user's Forge, for this workspace.
    is_own: bool,
    last_ms: i64,
    opening: String,
}

impl Journal {
    pub fn new(site: &Site, dir: PathBuf) -> Self {
        Self { site: site.clone(), dir }
    }

    /// Nothing is written until the first entry.
    pub fn begin(&self) -> Result<Conversation> {
        Ok(Conversation {
            journal: self.clone(),
            id: super::random_hex::<6>()?,
            file: None,
            entries: Vec::new(),
        })
    }

    /// The session whose id starts with `prefix`, or with none the latest.
    pub fn find(&self, prefix: Option<&str>) -> Result<String> {
        let prefix = prefix.map(str::to_lowercase);
        let matching: Vec<_> =
            self.ids().filter(|id| prefix.as_ref().is_some_and(|prefix| id.starts_with(prefix))).collect();
        if let [id] = &matching[..] {
            return Ok(id.clone());
        }
        let mut sessions: Vec<_> = self.ids().filter_map(|id| self.summary(id).ok()).collect();
        sessions.sort_by_key(|session| -session.last_ms);
        let Some(prefix) = prefix else {
            let latest = sessions.into_iter().find(|session| session.is_own);
            return latest.map(|session| session.id).context("this workspace has no conversation to resume");
        };
        let fault = if matching.is_empty() { "no session starts" } else { "several sessions start" };
        let list: String =
            sessions.iter().map(|session| format!("\n  {}  {}", session.id, session.opening)).collect();
        bail!("{fault} with `{prefix}`; this workspace has{}", if list.is_empty() { " none" } else { &list })
    }

    pub fn resume(&self, id: &str) -> Result<Conversation> {
        let file = self.lock_and_open(id)?;
        let entries = (file.db.prepare("SELECT entry FROM entries ORDER BY number")?)
            .query_map([], |row| row.get::<_, String>(0))?
            .map(|json| Ok(serde_json::from_str(&json?)?))
            .collect::<Result<_>>()
            .with_context(|| format!("cannot read {}", self.path(id).display()))?;
        Ok(Conversation { journal: self.clone(), id: id.to_owned(), file: Some(file), entries })
    }

    fn path(&self, id: &str) -> PathBuf {
        self.dir.join(format!("{id}.db"))
    }

    fn ids(&self) -> impl Iterator<Item = String> {
        let files = fs::read_dir(&self.dir).into_iter().flatten().flatten();
        files.filter_map(|file| Some(file.file_name().to_str()?.strip_suffix(".db")?.to_owned()))
    }

    fn summary(&self, id: String) -> Result<Summary> {
        let query = "SELECT owner, workspace, (SELECT max(at_ms) FROM entries),
                            (SELECT entry ->> 'text' FROM entries ORDER BY number) FROM about";
        let (owner, workspace, last_ms, opening): (String, String, i64, String) =
            super::open(&self.path(&id), STEPS)?.query_row(query, [], |row| row.try_into())?;
        // A folder outside the workspace may be shared by several, while one inside moves with it.
        let moves_along =
            self.dir.starts_with(&self.site.root) || self.dir.starts_with(self.site.store_dir());
        let is_here = moves_along || workspace == self.site.root.to_string_lossy();
        let opening = opening.lines().next().unwrap_or_default().chars().take(60).collect();
        Ok(Summary { id, is_own: is_here && owner == super::owner_mark(&self.site.user)?, last_ms, opening })
    }

    fn lock_and_open(&self, id: &str) -> Result<OpenFile> {
        let path = self.path(id);
        let lock = OpenOptions::new().append(true).create(true).mode(0o600).open(path.with_extension("lock"));
        let lock = lock.with_context(|| format!("cannot write to {}", self.dir.display()))?;
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => bail!("session {id} is open in another Forge process"),
            result => result?,
        }
        Ok(OpenFile { db: super::open(&path, STEPS)?, _lock: lock })
    }

    fn create(&self, id: &str) -> Result<OpenFile> {
        if fs::read_dir(&self.dir).map_or(true, |mut entries| entries.next().is_none()) {
            // `journal.path` may point into the work tree.
            paths::create_private_dir(&self.dir)
                .and_then(|()| fs::write(self.dir.join(".gitignore"), "*\n"))
                .with_context(|| format!("cannot create {}", self.dir.display()))?;
        }
        let file = self.lock_and_open(id)?;
        let about = params![super::owner_mark(&self.site.user)?, self.site.root.to_string_lossy()];
        file.db.execute("INSERT INTO about VALUES (?, ?)", about)?;
        Ok(file)
    }
}

struct OpenFile {
    db: Connection,
    _lock: File,
}

pub struct Conversation {
    journal: Journal,
    id: String,
    file: Option<OpenFile>,
    entries: Vec<Entry>,
}

impl Conversation {
    /// Nothing until there is something on disk to come back to.
    pub fn id(&self) -> Option<&str> {
        self.file.as_ref().map(|_| self.id.as_str())
    }

    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// The entry is on disk when this returns.
    pub fn append(&mut self, entry: Entry) -> Result<()> {
        let file = match &mut self.file {
            Some(file) => file,
            empty => empty.insert(self.journal.create(&self.id)?),
        };
        let row = params![super::now_ms(), serde_json::to_string(&entry)?];
        (file.db.execute("INSERT INTO entries (at_ms, entry) VALUES (?, ?)", row))
            .with_context(|| format!("cannot write to {}", self.journal.path(&self.id).display()))?;
        self.entries.push(entry);
        Ok(())
    }
}
