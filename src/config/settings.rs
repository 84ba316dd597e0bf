//! Settings in layers, weakest first: built in, the user's file, the repo's file, environment, flags.

use std::collections::BTreeMap;
use std::num::NonZeroU64;
use std::path::{Path, PathBuf};

use serde::de::{DeserializeOwned, IntoDeserializer};
use serde::{Deserialize, Deserializer};
use toml::{Table, Value};

use super::source::{Origin, Problem, Source, noting};
use super::{Shelf, trust};
use crate::paths::{self, Site};

/// Variables, and the section and key that each one sets.
const VARIABLES: [(&str, &str, &str); 5] = [
    ("FORGE_MODEL_ID", "model", "model"),
    ("FORGE_MODEL_PROVIDER", "model", "provider"),
    ("FORGE_API_KEY", "model", "api_key"),
    ("FORGE_MODEL_REQUEST_TIMEOUT_SECS", "model", "request_timeout_secs"),
    ("FORGE_JOURNAL_PATH", "journal", "path"),
];

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub model: Model,
    pub providers: BTreeMap<String, Provider>,
    pub tui: Tui,
    pub terminal: Terminal,
    pub editor: Editor,
    pub journal: Journal,
}

#[derive(Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Model {
    pub model: Option<String>,
    pub provider: Option<String>,
    pub api_key: Option<String>,
    /// How long the provider may stay silent, not how long an answer may take.
    pub request_timeout_secs: NonZeroU64,
    pub temperature: Option<f64>,
}

impl Default for Model {
    fn default() -> Self {
        // Thinking, or loading a local model, can be silent for minutes.
        let request_timeout_secs = const { NonZeroU64::new(300).unwrap() };
        Self { model: None, provider: None, api_key: None, request_timeout_secs, temperature: None }
    }
}

impl Model {
    /// The provider and its name for the model. That name may itself hold slashes.
    pub fn route(&self) -> Option<(String, &str)> {
        let id = self.model.as_deref()?;
        let (provider, name) = match (self.provider.as_deref(), id.split_once('/')) {
            (Some(provider), Some((prefix, name))) if prefix.eq_ignore_ascii_case(provider) => {
                (provider, name)
            }
            (Some(provider), _) => (provider, id),
            (None, split) => split?,
        };
        Some((provider.to_lowercase(), name))
    }
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Provider {
    #[serde(default, deserialize_with = "any_case")]
    pub api: Api,
    pub base_url: String,
    /// The variable that holds this provider's key.
    pub api_key_env: Option<String>,
}

/// A wire format.
#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Api {
    #[default]
    Chat,
}

#[derive(Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Tui {
    pub theme: String,
    pub keymap: String,
    #[serde(deserialize_with = "any_case")]
    pub file_icons: FileIcons,
}

impl Default for Tui {
    fn default() -> Self {
        Self { theme: "forge-dark".into(), keymap: "default".into(), file_icons: FileIcons::Unicode }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FileIcons {
    Unicode,
    Nerd,
    None,
}

#[derive(Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Terminal {
    pub scrollback: usize,
}

impl Default for Terminal {
    fn default() -> Self {
        Self { scrollback: 100_000 }
    }
}

#[derive(Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Editor {
    pub auto_indent: bool,
    pub detect_indent: bool,
}

impl Default for Editor {
    fn default() -> Self {
        Self { auto_indent: true, detect_indent: true }
    }
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Journal {
    pub path: Option<PathBuf>,
}

/// Reads one of an enum's lower-case names in any letter case.
fn any_case<'de, D: Deserializer<'de>, T: DeserializeOwned>(deserializer: D) -> Result<T, D::Error> {
    T::deserialize(String::deserialize(deserializer)?.to_lowercase().into_deserializer())
}

impl Settings {
    /// `model` is the `--model` flag. A bad setting is skipped, and the rest of its file holds.
    pub fn load(site: &Site, model: Option<&str>, problems: &mut Vec<Problem>) -> Self {
        let mut layers = Layers { site, merged: Table::new(), settings: Self::default() };
        for (path, origin) in Self::files(site) {
            if let Some(source) = noting(problems, Source::read(&path, origin)).flatten() {
                layers.add_file(&source, problems);
            }
        }
        for (variable, section, key) in VARIABLES {
            let Some(text) = std::env::var(variable).ok().filter(|text| !text.is_empty()) else { continue };
            let number = text.trim().parse().ok().filter(|_| key.ends_with("_secs"));
            let changed =
                layers.with(section, key, number.map_or_else(|| text.trim().into(), Value::Integer));
            let set = changed.map(|changed| (layers.merged, layers.settings) = changed);
            noting(problems, set.map_err(|cause| Problem::new(variable, cause)));
        }
        let mut settings = layers.settings;
        if let Some(id) = model {
            settings.model.model = Some(id.to_owned());
            settings.model.provider.take_if(|_| id.contains('/'));
        }
        settings
    }

    pub fn files(site: &Site) -> [(PathBuf, Origin); 2] {
        [(site.user.config.join("config.toml"), Origin::User), (site.root.join("forge.toml"), Origin::Repo)]
    }

    /// The folder of this workspace's conversations.
    pub fn journal_dir(&self, site: &Site) -> PathBuf {
        self.journal
            .path
            .as_ref()
            .map_or_else(|| site.store_dir().join("sessions"), |path| site.absolute(path))
    }
}

struct Layers<'a> {
    site: &'a Site,
    merged: Table,
    settings: Settings,
}

impl Layers<'_> {
    fn add_file(&mut self, source: &Source, problems: &mut Vec<Problem>) {
        for section in
            noting(problems, source.root().and_then(|root| source.entries(root))).into_iter().flatten()
        {
            let name = section.name();
            for entry in noting(problems, source.entries(section.value)).into_iter().flatten() {
                let (key, span) = (entry.name(), entry.key.span());
                let Some(value) = noting(problems, source.convert(entry.value)) else { continue };
                let allowed = if source.origin == Origin::Repo {
                    self.check_repo_may_set(&name, &key, &value)
                } else {
                    Ok(())
                };
                // A slip of the pen should be named as one, whoever made it.
                let set = self
                    .with(&name, &key, value)
                    .and_then(|changed| allowed.map(|()| (self.merged, self.settings) = changed));
                noting(
                    problems,
                    set.map_err(|cause| source.problem(span, format!("{name}.{key} is ignored: {cause}"))),
                );
            }
        }
    }

    /// The layers with one more value, if the settings as a whole are still valid with it.
    fn with(&self, section: &str, key: &str, value: Value) -> Result<(Table, Settings), String> {
        match (section, key, value.as_str()) {
            ("tui", "theme", Some(name)) => Shelf::Themes.check_name(self.site, name)?,
            ("tui", "keymap", Some(name)) => Shelf::Keymaps.check_name(self.site, name)?,
            _ => {}
        }
        let mut merged = self.merged.clone();
        if let Value::Table(table) = merged.entry(section).or_insert_with(|| Table::new().into()) {
            table.insert(key.to_owned(), value);
        }
        let settings =
            merged.clone().try_into().map_err(|error: toml::de::Error| error.message().trim().to_owned())?;
        Ok((merged, settings))
    }

    /// A repo's file may never set what runs code or redirects a request. What is not listed here
    /// is refused, so a new setting is safe until someone decides otherwise.
    fn check_repo_may_set(&self, section: &str, key: &str, value: &Value) -> Result<(), String> {
        let text = value.as_str().unwrap_or_default();
        match (section, key) {
            ("tui" | "terminal" | "editor", _) | ("model", "temperature" | "request_timeout_secs") => Ok(()),
            ("model", "model") => {
                let own = &self.settings.model;
                let wanted = Model { model: Some(text.to_owned()), ..own.clone() };
                let provider = |model: &Model| model.route().map(|(provider, _)| provider);
                let redirects = provider(own).is_some_and(|own| Some(own) != provider(&wanted));
                if redirects && !trust::is_trusted(self.site) {
                    return Err(
                        "it would send your code to another provider; `forge trust` allows that".into()
                    );
                }
                Ok(())
            }
            ("journal", "path") => {
                let inside = paths::resolve(&self.site.absolute(Path::new(text)))
                    .starts_with(self.site.root.join(".forge"));
                inside.then_some(()).ok_or_else(|| "a repo must keep the journal under .forge/".into())
            }
            _ => Err("a repo's file cannot set it".into()),
        }
    }
}
