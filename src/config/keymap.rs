//! Keymaps: key sequences bound to command lines, for every pane or for some kinds.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::Shelf;
use super::source::{Entry, Problem, Source, noting};
use crate::keys::Key;
use crate::layout::Kind;
use crate::paths::Site;

/// Where a binding holds. A narrower scope wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Scope {
    Global,
    /// Forge's own panes, which is all but shells.
    Forge,
    Kind(Kind),
}

/// The prefix stays a name until all files are read, so that one line can change it everywhere.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Stroke {
    Prefix,
    Key(Key),
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a command in quotes, or false to unbind the key")]
enum Written {
    Command(String),
    Unbound(bool),
}

/// A command's name and arguments.
pub type Binding = Vec<String>;

type Bindings = BTreeMap<Vec<Key>, Binding>;

pub enum Lookup<'a> {
    Bound(&'a Binding),
    /// Longer sequences start this way.
    Partial,
    Unbound,
}

pub struct Keymap {
    pub prefix: Option<Key>,
    by_kind: BTreeMap<Kind, Bindings>,
}

#[derive(Default)]
struct Draft {
    prefix: Option<Key>,
    /// In the order read. No command means unbound.
    rules: Vec<(Scope, Vec<Stroke>, Option<Binding>)>,
}

impl Keymap {
    /// `check` says what is wrong with a command line, since the command table lives higher up.
    pub fn load(
        site: &Site,
        name: &str,
        check: fn(&[String]) -> Result<(), String>,
        problems: &mut Vec<Problem>,
    ) -> Self {
        let mut draft = Draft::default();
        Shelf::Keymaps.visit(site, name, ("default", "extends"), problems, &mut |source, entry, problems| {
            let added = draft.add(source, entry, check, problems);
            noting(problems, added);
        });
        draft.rules.sort_by_key(|(scope, ..)| *scope);
        Self { prefix: draft.prefix, by_kind: Kind::ALL.map(|kind| (kind, draft.bindings_for(kind))).into() }
    }

    pub fn lookup(&self, kind: Kind, keys: &[Key]) -> Lookup<'_> {
        match self.continuations(kind, keys).next() {
            Some(([], binding)) => Lookup::Bound(binding),
            Some(_) => Lookup::Partial,
            None => Lookup::Unbound,
        }
    }

    /// The bindings that start with `keys`, each with the keys that are still to come.
    pub fn continuations<'a>(
        &'a self,
        kind: Kind,
        keys: &[Key],
    ) -> impl Iterator<Item = (&'a [Key], &'a Binding)> {
        let from = self.by_kind[&kind].range(keys.to_vec()..);
        from.map_while(move |(sequence, binding)| Some((sequence.strip_prefix(keys)?, binding)))
    }

    /// The shortest way to type `command` in a pane of this kind.
    pub fn keys_for(&self, kind: Kind, command: &str) -> Option<String> {
        let bound = self.by_kind[&kind].iter().filter(|(_, binding)| binding.join(" ") == command);
        bound.map(|(keys, _)| keys).min_by_key(|keys| keys.len()).map(|keys| Self::spell(keys))
    }

    pub fn spell(keys: &[Key]) -> String {
        keys.iter().map(Key::to_string).collect::<Vec<_>>().join(" ")
    }
}

impl Draft {
    fn add(
        &mut self,
        source: &Source,
        entry: Entry,
        check: fn(&[String]) -> Result<(), String>,
        problems: &mut Vec<Problem>,
    ) -> Result<(), Problem> {
        let span = entry.key.span();
        let scope = match entry.name().as_str() {
            "prefix" => {
                let key = source.convert::<String>(entry.value)?.parse();
                self.prefix = Some(key.map_err(|cause| source.problem(span, cause))?);
                return Ok(());
            }
            "global" => Scope::Global,
            "forge" => Scope::Forge,
            name => Scope::Kind(name.parse().map_err(|_| {
                source
                    .problem(span, format!("unknown section `{name}`; use global, forge, or a kind of pane"))
            })?),
        };
        for Entry { key, value } in source.entries(entry.value)? {
            let Some(written) = noting(problems, source.convert(value)) else { continue };
            let rule =
                self.rule(key.get_ref(), written, check).map_err(|cause| source.problem(key.span(), cause));
            self.rules.extend(noting(problems, rule).map(|(strokes, binding)| (scope, strokes, binding)));
        }
        Ok(())
    }

    fn rule(
        &self,
        keys: &str,
        written: Written,
        check: fn(&[String]) -> Result<(), String>,
    ) -> Result<(Vec<Stroke>, Option<Binding>), String> {
        let stroke = |name: &str| match name.eq_ignore_ascii_case("prefix") {
            true if self.prefix.is_none() => Err("this keymap has no `prefix`".to_owned()),
            true => Ok(Stroke::Prefix),
            false => name.parse().map(Stroke::Key),
        };
        let strokes = keys.split_whitespace().map(stroke).collect::<Result<Vec<_>, _>>()?;
        if strokes.is_empty() {
            return Err("no key is named; the space bar is `Space`".into());
        }
        match written {
            Written::Unbound(false) => Ok((strokes, None)),
            Written::Unbound(true) => Err("expected a command in quotes, or false to unbind the key".into()),
            Written::Command(line) => {
                let words = shlex::split(&line).ok_or("the command has an unclosed quote")?;
                check(&words).map(|()| (strokes, Some(words)))
            }
        }
    }

    fn bindings_for(&self, kind: Kind) -> Bindings {
        let applies = |scope| {
            scope == Scope::Global
                || scope == Scope::Kind(kind)
                || (scope == Scope::Forge && kind != Kind::Shell)
        };
        let mut bindings = Bindings::new();
        for (_, strokes, binding) in self.rules.iter().filter(|(scope, ..)| applies(*scope)) {
            let key = |stroke: &Stroke| if let Stroke::Key(key) = stroke { Some(*key) } else { self.prefix };
            let keys: Vec<Key> = strokes.iter().filter_map(key).collect();
            // A sequence cannot be both complete and the start of another, so the later rule wins.
            let longer: Vec<_> = bindings
                .range(keys.clone()..)
                .map(|(other, _)| other)
                .take_while(|other| other.starts_with(&keys))
                .cloned()
                .collect();
            longer.iter().for_each(|other| drop(bindings.remove(other)));
            if let Some(binding) = binding {
                (1..keys.len()).for_each(|length| drop(bindings.remove(&keys[..length])));
                bindings.insert(keys, binding.clone());
            }
        }
        bindings
    }
}
