//! Finding out which workspaces are running, even if they are busy, or of another version.

use std::fs;
use std::path::Path;

use anyhow::Result;
use tokio::net::UnixStream;

use super::WorkspaceInfo;
use crate::paths::UserDirs;

impl WorkspaceInfo {
    /// Leaves a note beside the socket of who listens on it.
    pub fn publish(&self, socket: &Path) -> Result<()> {
        Ok(fs::write(socket.with_extension("json"), serde_json::to_vec(self)?)?)
    }

    /// Nothing if no server listens there.
    pub async fn behind(socket: &Path) -> Option<Self> {
        UnixStream::connect(socket).await.ok()?;
        serde_json::from_slice(&fs::read(socket.with_extension("json")).ok()?).ok()
    }
}

/// In the order of their folders.
pub async fn running_workspaces(user: &UserDirs) -> Result<Vec<WorkspaceInfo>> {
    let mut running = Vec::new();
    for path in fs::read_dir(user.runtime()?)?.flatten().map(|entry| entry.path()) {
        if path.extension().is_some_and(|extension| extension == "sock") {
            running.extend(WorkspaceInfo::behind(&path).await);
        }
    }
    running.sort_by(|a, b| a.root.cmp(&b.root));
    Ok(running)
}
