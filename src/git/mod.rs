//! Asking the `git` program about the workspace. Every call blocks, so callers run it off the loop.

mod diff;

use std::collections::HashMap;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::OnceLock;

use anyhow::{Context, Result, bail, ensure};

pub use diff::{DiffLine, FileDiff, LineKind};

use crate::config::trust;
use crate::paths::{Repo, Site};
use crate::sandbox::{Access, Policy, Sandbox};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Change {
    Untracked,
    Added,
    Renamed,
    Deleted,
    Modified,
    Conflicted,
}

impl Change {
    pub fn letter(self) -> char {
        match self {
            Self::Untracked => '?',
            Self::Added => 'A',
            Self::Renamed => 'R',
            Self::Deleted => 'D',
            Self::Modified => 'M',
            Self::Conflicted => 'U',
        }
    }
}

pub struct Git {
    site: Site,
    sandbox: OnceLock<Option<Sandbox>>,
}

impl Git {
    pub fn new(site: &Site) -> Self {
        Self { site: site.clone(), sandbox: OnceLock::new() }
    }

    /// Looked up each time, since `git init` may come after Forge's start.
    pub fn repo(&self) -> Option<Repo> {
        Repo::around(&self.site.root, &self.site.user.home)
    }

    /// Changed files by absolute path. A wholly untracked folder stands for its contents.
    pub fn status(&self) -> Result<HashMap<PathBuf, Change>> {
        let Some(repo) = self.repo() else { return Ok(HashMap::new()) };
        let output =
            self.run(&["status", "--porcelain=v1", "-z", "--no-renames", "--ignore-submodules=dirty", "."])?;
        let entry = |record: &[u8]| {
            let (codes, path) = record.split_at_checked(3)?;
            let change = match codes[..2] {
                [b'?', _] => Change::Untracked,
                [b'U', _] | [_, b'U'] | [b'A', b'A'] | [b'D', b'D'] => Change::Conflicted,
                [b'D', _] | [_, b'D'] => Change::Deleted,
                [b'A', _] | [_, b'A'] => Change::Added,
                _ => Change::Modified,
            };
            Some((repo.work_tree.join(OsStr::from_bytes(path)), change))
        };
        Ok(output.split(|byte| *byte == 0).filter_map(entry).collect())
    }

    /// A repository's configuration can make even `git status` run programs, so it runs confined.
    fn run(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        let policy = Policy::new(&self.site, &self.site.store_dir());
        let git = policy.find_program("git").context("git is not installed")?;
        let mut command = match self.sandbox.get_or_init(|| Sandbox::establish(policy).ok()) {
            Some(sandbox) => sandbox.command(Access::ReadOnly, [git])?,
            None if trust::is_trusted(&self.site) => Command::new(git),
            None => bail!(
                "Git is not run here: it cannot be confined, and the folder is not trusted. Run `forge trust`."
            ),
        };
        // These are set when Forge runs as Git's editor, and would point at another index.
        for variable in ["GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE", "GIT_COMMON_DIR"] {
            command.env_remove(variable);
        }
        command.args([
            "--no-optional-locks",
            "-c",
            "core.fsmonitor=false",
            "-c",
            "safe.bareRepository=explicit",
        ]);
        let output = command.args(arguments).current_dir(&self.site.root).stdin(Stdio::null()).output();
        let output = output.context("cannot run git")?;
        ensure!(
            output.status.success(),
            "git {}: {}",
            arguments[0],
            String::from_utf8_lossy(&output.stderr).trim()
        );
        Ok(output.stdout)
    }
}

/// The branch's name, or the start of the commit's where there is none.
pub fn head_name(repo: &Repo) -> Option<String> {
    let head = std::fs::read_to_string(repo.git_dir.join("HEAD")).ok()?;
    match head.trim().strip_prefix("ref: ") {
        // A repository that keeps its references in a reftable has only a placeholder here.
        Some(reference) => {
            reference.strip_prefix("refs/heads/").filter(|name| *name != ".invalid").map(str::to_owned)
        }
        None => head.get(..8).map(str::to_owned),
    }
}
