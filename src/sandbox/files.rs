//! The file tools' way to the disk. They run unconfined, so they hold to the policy themselves.
//!
//! A path is resolved and judged first, then opened one part at a time with no symlink followed. A
//! command that swaps a folder for a link in between makes the open fail instead of escape.

use std::ffi::OsStr;
use std::fs::File;
use std::io::Write;
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use nix::errno::Errno;
use nix::fcntl::{AT_FDCWD, AtFlags, OFlag, openat, renameat};
use nix::sys::stat::{Mode, SFlag, fchmod, fstatat, mkdirat};
use nix::unistd::{UnlinkatFlags, fchown, unlinkat};

use super::Policy;
use crate::paths;

const NO_LINKS: OFlag = OFlag::O_NOFOLLOW.union(OFlag::O_CLOEXEC).union(OFlag::O_NONBLOCK);

pub struct WorkspaceFiles<'a>(pub &'a Policy);

/// Proof that a path lies in the workspace and is not hidden.
struct Inside {
    resolved: PathBuf,
}

impl WorkspaceFiles<'_> {
    /// Nothing if there is no such file.
    pub fn open(&self, path: &Path) -> Result<Option<File>> {
        let inside = self.judge(path)?;
        match self
            .open_parent(&inside, false)
            .and_then(|(dir, name)| openat(dir, name, NO_LINKS, Mode::empty()))
        {
            Ok(file) => Ok(Some(file.into())),
            Err(Errno::ENOENT) => Ok(None),
            Err(error) => Err(std::io::Error::from(error).into()),
        }
    }

    /// Writes by rename, so a failure leaves the old contents and a hard link is not written through.
    pub fn write(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        let inside = self.judge(path)?;
        ensure!(self.0.writable, "the workspace is read-only, because it contains the home folder");
        ensure!(
            !self.0.protects(&inside.resolved),
            "Git's and Forge's own files are read-only for the agent"
        );
        let (dir, name) = self.open_parent(&inside, true).context("cannot open its folder")?;
        let existing = fstatat(&dir, name, AtFlags::AT_SYMLINK_NOFOLLOW).ok();
        if let Some(stat) = existing {
            ensure!(
                SFlag::from_bits_truncate(stat.st_mode) & SFlag::S_IFMT == SFlag::S_IFREG,
                "it is not a regular file"
            );
            ensure!(stat.st_mode & 0o222 != 0, "it is read-only");
        }
        let temporary = format!(".forge-{}.tmp", std::process::id());
        let flags = NO_LINKS | OFlag::O_WRONLY | OFlag::O_CREAT | OFlag::O_EXCL;
        let mut file = File::from(openat(&dir, temporary.as_str(), flags, Mode::from_bits_truncate(0o666))?);
        let mut replace = || -> Result<()> {
            if let Some(stat) = existing {
                // Only root may give a file away; for anyone else it becomes their own.
                fchown(&file, Some(stat.st_uid.into()), Some(stat.st_gid.into())).ok();
                fchmod(&file, Mode::from_bits_truncate(stat.st_mode & 0o777))?;
            }
            file.write_all(bytes)?;
            file.sync_all()?;
            Ok(renameat(&dir, temporary.as_str(), &dir, name)?)
        };
        replace().inspect_err(|_| {
            unlinkat(&dir, temporary.as_str(), UnlinkatFlags::NoRemoveDir).ok();
        })
    }

    fn judge(&self, path: &Path) -> Result<Inside> {
        let resolved = paths::resolve(&self.0.root.join(path));
        if !resolved.starts_with(&self.0.root) || path.starts_with("~") {
            bail!("it is outside the workspace");
        }
        ensure!(resolved != self.0.root, "it is a folder");
        ensure!(!self.0.hides(&resolved), "it is hidden from the agent");
        Ok(Inside { resolved })
    }

    fn open_parent<'p>(&self, inside: &'p Inside, create: bool) -> nix::Result<(OwnedFd, &'p OsStr)> {
        let mut parts = inside.resolved.strip_prefix(&self.0.root).map_err(|_| Errno::EXDEV)?.iter();
        let name = parts.next_back().ok_or(Errno::EISDIR)?;
        let folder = NO_LINKS | OFlag::O_DIRECTORY;
        let mut dir = openat(AT_FDCWD, &self.0.root, folder, Mode::empty())?;
        for part in parts {
            if create {
                // If this fails for any reason but that it exists, so does the open.
                mkdirat(&dir, part, Mode::from_bits_truncate(0o777)).ok();
            }
            dir = openat(&dir, part, folder, Mode::empty())?;
        }
        Ok((dir, name))
    }
}
