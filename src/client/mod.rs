//! The client: it sets the terminal's modes, lends the terminal to the server, and takes it back.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use tokio::signal::unix::{SignalKind, signal};

use crate::protocol::{Attachment, Connection, Event, FromServer, Request, ToServer};
use crate::tty::clipboard::LocalClipboard;
use crate::tty::{self, Takeover};

/// A server that has hung must not keep the user's terminal in raw mode.
const RELEASE_TIME: Duration = Duration::from_secs(1);

pub enum Parting {
    /// With the server's last words, which may be none.
    Left(String),
    /// The user wants the workspace in this folder.
    Switch(PathBuf),
}

/// Stays attached until the server lets go. `connection` was opened with
/// the terminal. `errand` is sent along; if it fails, or is an edit that waits, its reply detaches.
pub async fn attach(mut connection: Connection, errand: Option<Request>) -> Result<Parting> {
    let mut resized = signal(SignalKind::window_change())?;
    let mut told_to_end = std::pin::pin!(tty::told_to_end()?);
    let _takeover = Takeover::begin().context("cannot set up the terminal")?;
    let attachment = Attachment { size: tty::size(), environment: std::env::vars_os().collect() };
    let attaching = connection.begin(Request::Attach(attachment)).await;
    let waits = matches!(errand, Some(Request::Edit { wait: true, .. }));
    if let Some(errand) = errand {
        connection.begin(errand).await;
    }
    let mut clipboard = LocalClipboard::default();
    let outcome = loop {
        tokio::select! {
            message = connection.receive() => match message.map_err(|error| anyhow!("{error:#}; `forge --resume` brings the workspace back"))? {
                FromServer::Event(Event::Detached { message }) if waits && !message.is_empty() => bail!("the file is still open: {message}"),
                FromServer::Event(Event::Detached { message }) => return Ok(Parting::Left(message)),
                FromServer::Event(Event::Switch { root }) => return Ok(Parting::Switch(root.0)),
                FromServer::Event(Event::Copy { text }) => clipboard.copy(text),
                FromServer::Reply { result: Err(reason), .. } => break Err(anyhow!(reason)),
                FromServer::Reply { id, .. } if waits && id != attaching => break Ok(Parting::Left(String::new())),
                _ => {}
            },
            _ = resized.recv() => connection.send(&ToServer::Resized(tty::size())).await,
            () = &mut told_to_end => break Ok(Parting::Left(String::new())),
        }
    };
    tokio::time::timeout(RELEASE_TIME, connection.call::<()>(Request::Release)).await.ok();
    outcome
}
