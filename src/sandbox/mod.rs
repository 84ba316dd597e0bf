//! The boundary around the agent: confined commands, file access, and secrets.

mod bubblewrap;
mod files;
mod policy;
mod seccomp;
mod secrets;

pub use bubblewrap::{Access, Sandbox};
pub use files::WorkspaceFiles;
pub use policy::Policy;
pub use secrets::Redactor;

/// A private folder to be the `/tmp` of one session's commands. It is removed when dropped.
pub fn session_temp() -> anyhow::Result<tempfile::TempDir> {
    use std::os::unix::fs::PermissionsExt;
    let private = std::fs::Permissions::from_mode(0o700);
    anyhow::Context::context(
        tempfile::Builder::new().prefix("forge-").permissions(private).tempdir(),
        "cannot create a temporary folder",
    )
}
