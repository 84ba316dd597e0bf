//! Finding out which workspaces are running.

use std::time::Duration;

use anyhow::{Context, Result};
use futures_util::future::join_all;

use super::{Connection, Incompatible, Request, Role, WorkspaceInfo};
use crate::paths::UserDirs;

/// A server that takes longer than this to say who it is has hung.
const ANSWER_TIME: Duration = Duration::from_secs(2);

impl Connection {
    /// Also works on a server of another version, and says whether it is of ours.
    pub async fn identify(&mut self) -> Result<(WorkspaceInfo, bool)> {
        match tokio::time::timeout(ANSWER_TIME, self.call(Request::Info))
            .await
            .context("the server does not answer")?
        {
            Ok(info) => Ok((info, true)),
            Err(error) => error.downcast().map(|Incompatible(info)| (info, false)),
        }
    }
}

/// In the order of their folders.
pub async fn running_workspaces(user: &UserDirs) -> Result<Vec<WorkspaceInfo>> {
    let paths = std::fs::read_dir(user.runtime()?)?.flatten().map(|entry| entry.path());
    let sockets = paths.filter(|path| path.extension().is_some_and(|extension| extension == "sock"));
    let ask = |socket: std::path::PathBuf| async move {
        Some(Connection::open(&socket, Role::User, None).await.ok()??.identify().await.ok()?.0)
    };
    let mut running: Vec<_> = join_all(sockets.map(ask)).await.into_iter().flatten().collect();
    running.sort_by(|a, b| a.root.cmp(&b.root));
    Ok(running)
}
