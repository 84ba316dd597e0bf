//! The folders that the user trusts. Trust covers everything below a folder.
//!
//! Each grant is a file of its own, so two processes never overwrite each other's.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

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
