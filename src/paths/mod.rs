//! Where things are: the workspace, its repository, and the user's folders.

mod any_path;

use std::fs::{self, DirBuilder};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Component, Path, PathBuf};
use std::{env, io};

use anyhow::{Context, Result, ensure};
use etcetera::BaseStrategy;
use nix::unistd::getuid;

pub use any_path::AnyPath;

/// Socket paths end at 104 bytes on macOS, and a socket's name takes 22 of them.
const LONGEST_RUNTIME_DIR: usize = 80;

#[derive(Clone, Debug)]
pub struct UserDirs {
    pub home: PathBuf,
    pub config: PathBuf,
    pub data: PathBuf,
    runtime: PathBuf,
}

impl UserDirs {
    pub fn locate() -> Result<Self> {
        let xdg = etcetera::base_strategy::Xdg::new().context("cannot find the home folder; set HOME")?;
        let runtime = xdg
            .runtime_dir()
            .filter(|dir| dir.is_dir())
            .map(|dir| dir.join("forge"))
            .filter(|dir| dir.as_os_str().len() <= LONGEST_RUNTIME_DIR);
        Ok(Self {
            home: resolve(xdg.home_dir()),
            config: xdg.config_dir().join("forge"),
            data: xdg.data_dir().join("forge"),
            runtime: runtime.unwrap_or_else(|| format!("/tmp/forge-{}", getuid()).into()),
        })
    }

    /// The folder for sockets. It may lie in a shared `/tmp`, so it is checked to be ours alone.
    pub fn runtime(&self) -> Result<&Path> {
        let dir = &self.runtime;
        create_private_dir(dir).with_context(|| format!("cannot create {}", dir.display()))?;
        let metadata = fs::symlink_metadata(dir)?;
        ensure!(
            metadata.is_dir() && metadata.uid() == getuid().as_raw() && metadata.mode() & 0o077 == 0,
            "{} is not a private folder of this user; remove it, or set XDG_RUNTIME_DIR",
            dir.display()
        );
        Ok(dir)
    }
}

#[derive(Clone, Debug)]
pub struct Repo {
    pub work_tree: PathBuf,
    pub git_dir: PathBuf,
    /// Differs from `git_dir` in a linked worktree.
    pub common_dir: PathBuf,
}

impl Repo {
    /// Reads Git's files instead of running it, which would delay every start. A repository of
    /// dotfiles at `home` does not count: it would make one project of all the user's folders.
    pub fn around(dir: &Path, home: &Path) -> Option<Self> {
        dir.ancestors().find_map(Self::at).filter(|repo| repo.work_tree != home)
    }

    fn at(work_tree: &Path) -> Option<Self> {
        let dot_git = work_tree.join(".git");
        let git_dir = if dot_git.is_file() {
            work_tree.join(fs::read_to_string(&dot_git).ok()?.strip_prefix("gitdir:")?.trim())
        } else {
            dot_git
        };
        fs::symlink_metadata(git_dir.join("HEAD")).ok()?;
        let common = fs::read_to_string(git_dir.join("commondir")).unwrap_or_default();
        Some(Self {
            work_tree: work_tree.to_owned(),
            common_dir: resolve(&git_dir.join(common.trim())),
            git_dir: resolve(&git_dir),
        })
    }
}

/// One workspace's place on disk.
#[derive(Clone, Debug)]
pub struct Site {
    pub root: PathBuf,
    pub repo: Option<Repo>,
    pub user: UserDirs,
}

impl Site {
    /// The workspace that a command in this environment and folder addresses.
    pub fn current() -> Result<Self> {
        let user = UserDirs::locate()?;
        if let Some(root) = env::var_os("FORGE_WORKSPACE").filter(|root| !root.is_empty()) {
            // It may have been deleted under a server that is still to be stopped.
            let root = resolve(&std::path::absolute(expand_home(Path::new(&root), &user.home))?);
            return Ok(Self { repo: Repo::around(&root, &user.home), root, user });
        }
        Self::around_current_dir(user)
    }

    pub fn around_current_dir(user: UserDirs) -> Result<Self> {
        let here = env::current_dir().context("the current folder is gone or cannot be read")?;
        let repo = Repo::around(&here, &user.home);
        Ok(Self { root: repo.as_ref().map_or(here, |repo| repo.work_tree.clone()), repo, user })
    }

    pub fn at(root: &Path, user: UserDirs) -> Result<Self> {
        let root = expand_home(root, &user.home);
        let root = root.canonicalize().with_context(|| format!("cannot open {}", root.display()))?;
        ensure!(root.is_dir(), "{} is not a folder", root.display());
        Ok(Self { repo: Repo::around(&root, &user.home), root, user })
    }

    pub fn name(&self) -> String {
        self.root.file_name().unwrap_or(self.root.as_os_str()).to_string_lossy().into_owned()
    }

    pub fn socket(&self) -> Result<PathBuf> {
        self.runtime_file("sock")
    }

    /// A private file or folder that is of use only while the workspace runs.
    pub fn runtime_file(&self, extension: &str) -> Result<PathBuf> {
        Ok(self.user.runtime()?.join(self.key()).with_extension(extension))
    }

    /// Inside the git dir, nothing is committed, arrives with a clone, or is lost to `git clean`.
    pub fn store_dir(&self) -> PathBuf {
        match &self.repo {
            Some(repo) if repo.work_tree == self.root => repo.git_dir.join("forge"),
            _ => self.user.data.join("workspaces").join(self.key()),
        }
    }

    /// `path` as the user wrote it, made absolute: `~` is home, and a relative path starts at the root.
    pub fn absolute(&self, path: &Path) -> PathBuf {
        self.root.join(expand_home(path, &self.user.home))
    }

    /// The short form of `path` that [`Self::absolute`] reads back.
    pub fn relative(&self, path: &Path) -> PathBuf {
        match (path.strip_prefix(&self.root), path.strip_prefix(&self.user.home)) {
            (Ok(inside), _) if inside.starts_with("~") => Path::new(".").join(inside),
            (Ok(inside), _) => inside.to_owned(),
            (_, Ok(in_home)) => Path::new("~").join(in_home),
            _ => path.to_owned(),
        }
    }

    fn key(&self) -> String {
        fingerprint(self.root.as_os_str().as_bytes())[..16].to_owned()
    }
}

fn expand_home(path: &Path, home: &Path) -> PathBuf {
    path.strip_prefix("~").map_or_else(|_| path.to_owned(), |rest| home.join(rest))
}

/// Like `canonicalize`, for an absolute path whose last parts need not exist yet.
pub fn resolve(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| {
        path.components().fold(PathBuf::new(), |mut resolved, part| {
            if part == Component::ParentDir {
                resolved.pop();
            } else {
                resolved.push(part);
            }
            resolved.canonicalize().unwrap_or(resolved)
        })
    })
}

pub fn create_private_dir(dir: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(dir)
}

/// SHA-256 in hexadecimal, for naming a file after something that is too long or odd to be a name.
pub fn fingerprint(bytes: &[u8]) -> String {
    hex(ring::digest::digest(&ring::digest::SHA256, bytes).as_ref())
}

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
