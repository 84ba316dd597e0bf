//! Finding a workspace's server, starting one, and being one.

use std::fs::{self, File, OpenOptions};
use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixListener;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use nix::libc;

use crate::paths::Site;
use crate::protocol::{Connection, Request, Role, WorkspaceInfo};
use crate::server::{self, Start};

pub async fn find(site: &Site) -> Result<Option<Connection>> {
    Connection::open(&site.socket()?, Role::User, None).await
}

pub async fn connect(site: &Site) -> Result<Connection> {
    find(site).await?.with_context(|| {
        format!("no workspace is running in {}; `forge` or `forge start` starts one", site.root.display())
    })
}

/// Also says whether this call started the server.
pub async fn find_or_start(
    site: &Site,
    start: &Start,
    terminal: Option<BorrowedFd<'_>>,
) -> Result<(Connection, bool)> {
    let (mut connection, is_new) = connect_or_spawn(site, start, terminal).await?;
    // A server that is stopping, or was just killed, still takes connections for a moment.
    if !is_new && connection.call::<WorkspaceInfo>(Request::Info).await.is_err() {
        return connect_or_spawn(site, start, terminal).await;
    }
    Ok((connection, is_new))
}

async fn connect_or_spawn(
    site: &Site,
    start: &Start,
    terminal: Option<BorrowedFd<'_>>,
) -> Result<(Connection, bool)> {
    let socket = site.socket()?;
    // With the lock, two commands at once start one server, and neither removes the other's socket.
    let lock = File::open(site.user.runtime()?)?;
    lock.lock()?;
    if let Some(connection) = Connection::open(&socket, Role::User, terminal).await? {
        return Ok((connection, false));
    }
    ensure!(site.root.is_dir(), "FORGE_WORKSPACE is {}, which is not a folder", site.root.display());
    // Listening before the server exists lets us connect at once, with nothing to poll for.
    fs::remove_file(&socket).ok();
    let listener =
        UnixListener::bind(&socket).with_context(|| format!("cannot listen on {}", socket.display()))?;
    fs::set_permissions(&socket, fs::Permissions::from_mode(0o600))?;
    let log = OpenOptions::new().append(true).create(true).open(socket.with_extension("log"))?;
    let mut server = Command::new(std::env::current_exe()?);
    server
        .arg("server")
        .arg(serde_json::to_string(start)?)
        .current_dir(&site.root)
        .env("FORGE_WORKSPACE", &site.root);
    server.stdin(OwnedFd::from(listener)).stdout(Stdio::null()).stderr(log);
    // The server would hold our caller's pipes open for days. Marking them here, not after the fork, keeps
    // the faster way of spawning.
    // SAFETY: the call changes only descriptors' flags.
    unsafe { libc::syscall(libc::SYS_close_range, 3, u32::MAX, libc::CLOSE_RANGE_CLOEXEC) };
    let pid = server.spawn().context("cannot start the server")?.id();
    WorkspaceInfo { root: site.root.display().to_string(), pid }.publish(&socket)?;
    let connection = Connection::open(&socket, Role::User, terminal).await?;
    Ok((connection.context("the server ended as it started")?, true))
}

pub async fn serve(site: Site, start: &str) -> Result<()> {
    // Out of the terminal's session, so that closing the terminal is no concern of the server's.
    nix::unistd::setsid()?;
    let listener = UnixListener::from(io::stdin().as_fd().try_clone_to_owned()?);
    nix::unistd::dup2_stdin(File::open("/dev/null")?)?;
    listener.set_nonblocking(true)?;
    let log = site.runtime_file("log")?;
    server::run(site, serde_json::from_str(start)?, tokio::net::UnixListener::from_std(listener)?).await?;
    if fs::metadata(&log).is_ok_and(|log| log.len() == 0) {
        fs::remove_file(log).ok();
    }
    Ok(())
}
