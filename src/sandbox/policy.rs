//! `sandbox/policy.toml`, applied to one workspace.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use serde::Deserialize;

use crate::paths::{self, Site};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Rules {
    protected: Vec<PathBuf>,
    hidden: Vec<PathBuf>,
    pub secret_words: Vec<String>,
    pub dropped_variables: Vec<String>,
    pub secret_shapes: Vec<String>,
}

pub(super) static RULES: LazyLock<Rules> = LazyLock::new(|| {
    toml::from_str(include_str!("../../sandbox/policy.toml")).expect("the built-in policy is valid")
});

/// All paths have their symlinks resolved.
#[derive(Clone)]
pub struct Policy {
    pub(super) root: PathBuf,
    /// False where the workspace contains the home folder, whose start-up files run unconfined.
    pub(super) writable: bool,
    pub(super) protected: Vec<PathBuf>,
    pub(super) hidden: Vec<PathBuf>,
    /// Forge's own folders, which are created so that they can be hidden before they are filled.
    pub(super) own_state: Vec<PathBuf>,
}

impl Policy {
    pub fn new(site: &Site, journal_dir: &Path) -> Self {
        let user = &site.user;
        let git_dirs = site.repo.iter().flat_map(|repo| [repo.git_dir.clone(), repo.common_dir.clone()]);
        let protected = RULES.protected.iter().map(|name| site.root.join(name)).chain(git_dirs);
        let own_state =
            [user.data.clone(), site.store_dir()].into_iter().chain(user.runtime().map(Path::to_owned));
        let own_state: Vec<_> = own_state.map(|path| paths::resolve(&path)).collect();
        let hidden = RULES
            .hidden
            .iter()
            .map(|name| user.home.join(name))
            .chain([user.config.clone(), journal_dir.to_owned()]);
        Self {
            root: site.root.clone(),
            writable: !user.home.starts_with(&site.root),
            protected: protected.map(|path| paths::resolve(&path)).collect(),
            hidden: hidden.map(|path| paths::resolve(&path)).chain(own_state.clone()).collect(),
            own_state,
        }
    }

    pub fn is_writable(&self) -> bool {
        self.writable
    }

    pub fn hides(&self, resolved: &Path) -> bool {
        self.hidden.iter().any(|hidden| resolved.starts_with(hidden))
    }

    pub(super) fn protects(&self, resolved: &Path) -> bool {
        // A nested repository's hooks run like the outer one's, and some disks ignore letter case.
        let mut inside = resolved.strip_prefix(&self.root).unwrap_or(resolved).iter();
        inside.any(|part| part.eq_ignore_ascii_case(".git"))
            || self.protected.iter().any(|path| resolved.starts_with(path))
    }
}
