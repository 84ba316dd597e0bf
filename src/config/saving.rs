//! The two things that Forge writes among the user's own files.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use toml_edit::{DocumentMut, Item};

use super::source::Origin;
use super::{Settings, Shelf};
use crate::layout::LayoutSpec;
use crate::paths::{self, Site};
use crate::text::{Format, file};

/// With no name, as the repo's own layout. A named one goes where it is now, or else to the user's folder.
/// Returns the file, and where its old text was put if someone had written that by hand.
pub fn save_layout(
    site: &Site,
    name: Option<&str>,
    layout: &LayoutSpec,
) -> Result<(PathBuf, Option<PathBuf>)> {
    let is_plain =
        |name: &str| !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "-_".contains(c));
    ensure!(name.is_none_or(is_plain), "a layout's name may hold only letters, digits, - and _");
    let stem = name.unwrap_or("default").to_lowercase();
    let existing =
        |origin| Shelf::Layouts.files(site, origin).find(|(known, _)| *known == stem).map(|(_, path)| path);
    let origin = if name.is_none() || existing(Origin::Repo).is_some() { Origin::Repo } else { Origin::User };
    let folder = Shelf::Layouts.folder(site, origin).context("layouts have no folder")?;
    let path = existing(origin).unwrap_or_else(|| folder.join(format!("{stem}.toml")));
    if origin == Origin::Repo {
        // A clone can bring a link here that leads to any of the user's files.
        ensure!(
            paths::resolve(&path) == path && !path.is_symlink(),
            "{} leads through a symlink",
            path.display()
        );
    }
    let is_ours = |old: &Vec<u8>| {
        super::read_layout(site, &path).is_ok_and(|read| read.spec.to_toml().as_bytes() == old)
    };
    let write = |path: &Path, bytes: &[u8]| {
        file::write(path, bytes).with_context(|| format!("cannot write {}", path.display()))
    };
    let backup = std::fs::read(&path).ok().filter(|old| !is_ours(old)).map(|old| {
        let backup = site.store_dir().join(format!("replaced-layouts/{stem}.toml"));
        paths::create_private_dir(&site.store_dir())?;
        write(&backup, &old).map(|()| backup)
    });
    let backup = backup.transpose()?;
    write(&path, layout.to_toml().as_bytes())?;
    Ok((path, backup))
}

/// Sets `tui.theme` in the user's settings, and leaves the rest of the file as it is.
pub fn save_theme(site: &Site, name: &str) -> Result<()> {
    let [(path, _), _] = Settings::files(site);
    let rewrite = || -> Result<()> {
        let bytes = if path.exists() { file::read(&path, super::source::MAX_BYTES)? } else { Vec::new() };
        let (text, format) = Format::decode(&bytes)?;
        let mut document: DocumentMut =
            format.terminated(text.into_owned()).parse().ok().context("it has a syntax error")?;
        let spelled = |mut keys: toml_edit::Iter, wanted: &str| {
            keys.find(|(key, _)| key.eq_ignore_ascii_case(wanted)).map_or(wanted, |(key, _)| key).to_owned()
        };
        let section = spelled(document.iter(), "tui");
        let section = document
            .entry(&section)
            .or_insert(toml_edit::table())
            .as_table_like_mut()
            .context("`tui` is not a section")?;
        let key = spelled(section.iter(), "theme");
        let mut value = toml_edit::Value::from(name);
        section.get(&key).and_then(Item::as_value).inspect(|old| *value.decor_mut() = old.decor().clone());
        *section.entry(&key).or_insert(Item::None) = value.into();
        Ok(file::write(&path, &format.encode(document.to_string()))?)
    };
    rewrite().with_context(|| format!("cannot save the theme in {}", path.display()))
}
