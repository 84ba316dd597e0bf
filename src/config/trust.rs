//! What the user has agreed to: trusted folders, with everything below them, and the commands of a repo's layouts.
//!
//! Each grant is a file of its own, so two processes never overwrite each other's.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::layout::{LayoutSpec, PaneSpec};
use crate::paths::{self, Site};

fn marker(site: &Site, subject: &[u8]) -> PathBuf {
    site.user.data.join("trusted").join(paths::fingerprint(subject))
}

fn grant(site: &Site, subject: &[u8]) -> Result<()> {
    let marker = marker(site, subject);
    let dir = marker.parent().unwrap_or(Path::new("/"));
    paths::create_private_dir(dir)
        .and_then(|()| std::fs::write(&marker, subject))
        .with_context(|| format!("cannot write to {}", dir.display()))
}

pub fn is_trusted(site: &Site) -> bool {
    site.root.ancestors().any(|dir| marker(site, dir.as_os_str().as_bytes()).exists())
}

pub fn trust(site: &Site) -> Result<()> {
    grant(site, site.root.as_os_str().as_bytes())
}

/// A path holds no NUL, so this can never be taken for a trusted folder.
fn command_subject(site: &Site, pane: &PaneSpec) -> Option<Vec<u8>> {
    let command = serde_json::json!([pane.cwd, pane.command.as_ref()?]).to_string();
    Some([site.root.as_os_str().as_bytes(), command.as_bytes()].join(&0))
}

pub fn are_commands_accepted(site: &Site, layout: &LayoutSpec) -> bool {
    layout
        .panes()
        .filter_map(|pane| command_subject(site, pane))
        .all(|subject| marker(site, &subject).exists())
}

pub fn accept_commands(site: &Site, panes: &[PaneSpec]) -> Result<()> {
    panes.iter().filter_map(|pane| command_subject(site, pane)).try_for_each(|subject| grant(site, &subject))
}
