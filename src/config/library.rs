//! Finding layouts, keymaps and themes by name: in the repo, in the user's folder, then built in.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::source::{Entry, Origin, Problem, Source, noting};
use crate::paths::Site;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shelf {
    Layouts,
    Keymaps,
    Themes,
}

macro_rules! built_in {
    ($folder:literal: $($name:literal),*) => {
        &[$(($name, include_str!(concat!("../../", $folder, "/", $name, ".toml")))),*]
    };
}

impl Shelf {
    fn built_in(self) -> &'static [(&'static str, &'static str)] {
        match self {
            Self::Layouts => built_in!("layouts": "default", "shell", "editor", "review", "agents"),
            Self::Keymaps => built_in!("keymaps": "default", "tmux", "alt"),
            Self::Themes => built_in!("themes":
                "forge-dark", "forge-light", "solarized-dark", "solarized-light", "catppuccin-mocha", "gruvbox-dark",
                "kanagawa-wave", "system", "monochrome"
            ),
        }
    }

    fn noun(self) -> &'static str {
        match self {
            Self::Layouts => "layout",
            Self::Keymaps => "keymap",
            Self::Themes => "theme",
        }
    }

    pub fn folder(self, site: &Site, origin: Origin) -> Option<PathBuf> {
        let parent = match origin {
            // Keymaps can run commands, so none comes from a repo.
            Origin::Repo if self != Self::Keymaps => site.root.join(".forge"),
            Origin::User => site.user.config.clone(),
            _ => return None,
        };
        Some(parent.join(format!("{}s", self.noun())))
    }

    pub(super) fn files(self, site: &Site, origin: Origin) -> impl Iterator<Item = (String, PathBuf)> {
        let entries = self.folder(site, origin).and_then(|folder| fs::read_dir(folder).ok());
        entries.into_iter().flatten().flatten().map(|entry| entry.path()).filter_map(|path| {
            let is_toml = path.extension()?.eq_ignore_ascii_case("toml");
            Some((path.file_stem().filter(|_| is_toml)?.to_str()?.to_lowercase(), path))
        })
    }

    pub fn names(self, site: &Site) -> BTreeSet<String> {
        let on_disk = [Origin::Repo, Origin::User].into_iter().flat_map(|origin| self.files(site, origin));
        on_disk
            .map(|(name, _)| name)
            .chain(self.built_in().iter().map(|(name, _)| name.to_string()))
            .collect()
    }

    /// Says what exists instead, if nothing has that name.
    pub fn check_name(self, site: &Site, name: &str) -> Result<(), String> {
        let names = self.names(site);
        if names.contains(&name.to_lowercase()) {
            return Ok(());
        }
        Err(format!("there is no {} `{name}`; use one of {}", self.noun(), Vec::from_iter(names).join(", ")))
    }

    /// Looks in `from` and the places after it.
    pub(super) fn find(self, site: &Site, name: &str, from: Origin) -> Result<Option<Source>, Problem> {
        let name = name.to_lowercase();
        for origin in [Origin::Repo, Origin::User].into_iter().filter(|origin| *origin >= from) {
            if let Some((_, path)) = self.files(site, origin).find(|(stem, _)| *stem == name) {
                return Source::read(&path, origin);
            }
        }
        Ok(self.built_in().iter().find(|(known, _)| *known == name).map(|(_, text)| Source {
            name: Path::new(&format!("{}s", self.noun())).join(format!("{name}.toml")).display().to_string(),
            origin: Origin::BuiltIn,
            text: (*text).into(),
        }))
    }

    /// Calls `apply` with each top-level entry of `name`, after those of the files that it `extends`.
    /// The built-in `fallback` stands in for a file that is missing or cannot be parsed. The key `extends`
    /// names a file's parent, where the file has that key.
    pub(super) fn visit(
        self,
        site: &Site,
        name: &str,
        (fallback, extends): (&str, &str),
        problems: &mut Vec<Problem>,
        apply: &mut dyn FnMut(&Source, Entry, &mut Vec<Problem>),
    ) {
        let mut chain: Vec<Source> = Vec::new();
        let mut next = Some((name.to_lowercase(), Origin::Repo));
        while let Some((name, from)) = next.take() {
            match self.link(site, (&name, from), extends, &chain) {
                Ok((source, parent)) => {
                    // A file may extend the one that it overrides.
                    let below = if source.origin == Origin::Repo { Origin::User } else { Origin::BuiltIn };
                    next = parent
                        .map(|parent| (parent.clone(), if parent == name { below } else { source.origin }));
                    chain.push(source);
                }
                Err(problem) => {
                    problems.push(problem);
                    next = ((name.as_str(), from) != (fallback, Origin::BuiltIn))
                        .then(|| (fallback.into(), Origin::BuiltIn));
                }
            }
        }
        for source in chain.iter().rev() {
            let entries = noting(problems, source.root().and_then(|root| source.entries(root)));
            for entry in entries.into_iter().flatten().filter(|entry| !entry.name().starts_with("extends")) {
                apply(source, entry, problems);
            }
        }
    }

    /// One file of a chain, and the name that it extends.
    fn link(
        self,
        site: &Site,
        (name, from): (&str, Origin),
        extends: &str,
        chain: &[Source],
    ) -> Result<(Source, Option<String>), Problem> {
        let missing = |cause| Problem::new(format!("{} `{name}`", self.noun()), cause);
        let source = self.find(site, name, from)?.ok_or_else(|| {
            missing(self.check_name(site, name).err().unwrap_or_else(|| "a file cannot extend itself".into()))
        })?;
        if chain.iter().any(|earlier| earlier.name == source.name) {
            return Err(Problem::new(&source.name, "`extends` leads back to this file"));
        }
        let links = source
            .entries(source.root()?)?
            .into_iter()
            .filter(|entry| [extends, "extends"].contains(&entry.name().as_str()));
        let parent = match links.max_by_key(|entry| entry.name() == extends) {
            Some(Entry { key, value }) => {
                let parent: String = source.convert(value)?;
                self.check_name(site, &parent).map_err(|cause| source.problem(key.span(), cause))?;
                Some(parent.to_lowercase())
            }
            None => None,
        };
        Ok((source, parent))
    }
}
