//! The workspace's store: each run's layout with its panes' state, and text that was never saved.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rusqlite::{Connection, OptionalExtension, params};
use rusqlite_migration::M;

use crate::layout::LayoutSpec;
use crate::paths::Site;

const STEPS: &[M] = &[M::up(
    "CREATE TABLE snapshots (run INTEGER PRIMARY KEY, owner TEXT NOT NULL, saved_ms INTEGER NOT NULL, layout TEXT NOT NULL);
     CREATE TABLE drafts (path BLOB PRIMARY KEY, owner TEXT NOT NULL, base TEXT NOT NULL, text TEXT NOT NULL);",
)];

/// Older snapshots hold only layouts: conversations and drafts are stored apart, and stay.
const SNAPSHOTS_KEPT: u32 = 10;

/// Unsaved text, with the saved text that it grew from, so that it can be merged if the file changes.
pub struct Draft {
    pub base: String,
    pub text: String,
}

pub struct SnapshotStore {
    db: Connection,
    owner: String,
    /// The row that this run writes to.
    run: Option<i64>,
}

impl SnapshotStore {
    fn path(site: &Site) -> PathBuf {
        site.store_dir().join("workspace.db")
    }

    pub fn open(site: &Site) -> Result<Self> {
        Ok(Self {
            db: super::open(&Self::path(site), STEPS)?,
            owner: super::owner_mark(&site.user)?,
            run: None,
        })
    }

    /// For readers, which should leave no store behind.
    pub fn open_existing(site: &Site) -> Result<Option<Self>> {
        Self::path(site).exists().then(|| Self::open(site)).transpose()
    }

    pub fn latest(&self) -> Result<Option<LayoutSpec>> {
        let query = "SELECT layout FROM snapshots WHERE owner = ? ORDER BY run DESC";
        let layout: Option<String> = self.db.query_row(query, [&self.owner], |row| row.get(0)).optional()?;
        layout.map(|json| serde_json::from_str(&json).context("the saved layout is damaged")).transpose()
    }

    pub fn has_saved(&self) -> bool {
        self.run.is_some()
    }

    /// With no layout, forgets this run, which leaves the one before it to be resumed.
    pub fn save(&mut self, layout: Option<&LayoutSpec>) -> Result<()> {
        let Some(layout) = layout else {
            self.db.execute("DELETE FROM snapshots WHERE run = ?", [self.run.take()])?;
            return Ok(());
        };
        let transaction = self.db.transaction()?;
        let row = params![self.run, self.owner, super::now_ms(), serde_json::to_string(layout)?];
        transaction.execute("INSERT OR REPLACE INTO snapshots VALUES (?, ?, ?, ?)", row)?;
        let run = transaction.last_insert_rowid();
        transaction.execute("DELETE FROM snapshots WHERE run <= ? - ?", params![run, SNAPSHOTS_KEPT])?;
        transaction.commit()?;
        self.run = Some(run);
        Ok(())
    }

    /// `file` is relative to the workspace where it can be, so that drafts follow a moved repo.
    pub fn draft(&self, file: &Path) -> Result<Option<Draft>> {
        let query = "SELECT base, text FROM drafts WHERE path = ? AND owner = ?";
        let key = params![file.as_os_str().as_bytes(), self.owner];
        Ok(self
            .db
            .query_row(query, key, |row| Ok(Draft { base: row.get(0)?, text: row.get(1)? }))
            .optional()?)
    }

    pub fn set_draft(&self, file: &Path, draft: Option<&Draft>) -> Result<()> {
        let file = file.as_os_str().as_bytes();
        match draft {
            Some(Draft { base, text }) => self.db.execute(
                "INSERT OR REPLACE INTO drafts VALUES (?, ?, ?, ?)",
                params![file, self.owner, base, text],
            )?,
            None => self.db.execute("DELETE FROM drafts WHERE path = ?", [file])?,
        };
        Ok(())
    }
}
