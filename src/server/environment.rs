//! The environment that new panes get: that of the client which attached last, or of one that stays when another leaves.

use std::ffi::OsString;
use std::os::unix::fs::symlink;
use std::path::Path;

use crate::panes::Shared;

const SSH_AGENT: &str = "SSH_AUTH_SOCK";

/// A running shell's variables cannot be changed. So panes reach the SSH agent through a link, which each
/// new login points at its own.
pub fn adopt(shared: &Shared, mut environment: Vec<(OsString, OsString)>) {
    if let Ok(link) = shared.site.runtime_file("ssh") {
        let agent = environment.extract_if(.., |(name, _)| name == SSH_AGENT).last().map(|(_, path)| path);
        if let Some(agent) = agent.filter(|agent| !agent.is_empty() && Path::new(agent) != link) {
            let new = link.with_extension("ssh-new");
            if symlink(&agent, &new).and_then(|()| std::fs::rename(&new, &link)).is_err() {
                std::fs::remove_file(new).and_then(|()| std::fs::remove_file(&link)).ok();
                environment.push((SSH_AGENT.into(), agent));
            }
        }
        if link.exists() {
            environment.push((SSH_AGENT.into(), link.into()));
        }
    }
    shared.environment.replace(environment);
}
