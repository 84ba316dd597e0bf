//! The caller's end of the control socket.

use std::collections::VecDeque;
use std::io::{self, IoSlice, IoSliceMut};
use std::os::fd::{AsRawFd, BorrowedFd, FromRawFd, OwnedFd, RawFd};
use std::path::Path;
use std::{env, fmt};

use anyhow::{Context, Result, anyhow};
use nix::fcntl::{FcntlArg, FdFlag, fcntl};
use nix::sys::socket::{ControlMessage, ControlMessageOwned, MsgFlags, recvmsg, sendmsg};
use serde::de::DeserializeOwned;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Interest, Lines};
use tokio::net::UnixStream;
use tokio::net::unix::{OwnedReadHalf, OwnedWriteHalf};

use super::{Event, FromServer, Request, Role, ToServer, VERSION, WorkspaceInfo};
use crate::layout::PaneId;

/// The server speaks another version of the protocol.
#[derive(Debug)]
pub struct Incompatible(pub WorkspaceInfo);

impl fmt::Display for Incompatible {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let root = &self.0.root;
        write!(f, "{root} is open in another version of Forge; run `forge stop`, then `forge --resume`")
    }
}

impl std::error::Error for Incompatible {}

pub struct Connection {
    lines: Lines<BufReader<OwnedReadHalf>>,
    writer: OwnedWriteHalf,
    calls_made: u64,
    /// Events that arrived while a call waited for its reply.
    events: VecDeque<Event>,
}

impl Connection {
    /// Nothing if no server listens on `socket`.
    pub async fn open(socket: &Path, role: Role, terminal: Option<BorrowedFd<'_>>) -> Result<Option<Self>> {
        let stream = match UnixStream::connect(socket).await {
            Ok(stream) => stream,
            Err(error)
                if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::ConnectionRefused) =>
            {
                return Ok(None);
            }
            Err(error) => {
                return Err(error).with_context(|| format!("cannot connect to {}", socket.display()));
            }
        };
        let descriptors: Vec<RawFd> = terminal.iter().map(AsRawFd::as_raw_fd).collect();
        let rights = [ControlMessage::ScmRights(&descriptors)];
        // As with `send`, a failure shows at the next read.
        sendmsg::<()>(
            stream.as_raw_fd(),
            &[IoSlice::new(&[VERSION])],
            &rights[..descriptors.len()],
            MsgFlags::empty(),
            None,
        )
        .ok();
        let (reader, writer) = stream.into_split();
        let mut connection =
            Self { lines: BufReader::new(reader).lines(), writer, calls_made: 0, events: VecDeque::new() };
        let pane = env::var("FORGE_PANE").ok().and_then(|id| id.parse().ok()).map(PaneId);
        connection.send(&ToServer::Hello { role, pane }).await;
        Ok(Some(connection))
    }

    /// A failure to send shows at the next read, which can also say why the server hung up.
    pub async fn send(&mut self, message: &ToServer) {
        let mut line = serde_json::to_vec(message).expect("messages are plain data");
        line.push(b'\n');
        self.writer.write_all(&line).await.ok();
    }

    /// Sends a request without waiting. Its reply comes from [`Self::receive`] with this id.
    pub async fn begin(&mut self, request: Request) -> u64 {
        self.calls_made += 1;
        self.send(&ToServer::Call { id: self.calls_made, request }).await;
        self.calls_made
    }

    pub async fn call<T: DeserializeOwned>(&mut self, request: Request) -> Result<T> {
        let wanted = self.begin(request).await;
        loop {
            match self.read().await? {
                FromServer::Reply { id, result } if id == wanted => {
                    return Ok(serde_json::from_value(result.map_err(|message| anyhow!(message))?)?);
                }
                FromServer::Event(event) => self.events.push_back(event),
                _ => {}
            }
        }
    }

    /// Safe to cancel.
    pub async fn receive(&mut self) -> Result<FromServer> {
        match self.events.pop_front() {
            Some(event) => Ok(FromServer::Event(event)),
            None => self.read().await,
        }
    }

    async fn read(&mut self) -> Result<FromServer> {
        let line = self.lines.next_line().await.ok().flatten().context("the workspace's server has gone")?;
        match serde_json::from_str(&line)? {
            FromServer::Incompatible(server) => Err(Incompatible(server).into()),
            message => Ok(message),
        }
    }
}

/// The server's side of the first byte: the caller's version, and its terminal if it sent one.
pub async fn receive_opening(stream: &UnixStream) -> io::Result<(u8, Option<OwnedFd>)> {
    let receive = || {
        let mut version = [0];
        let mut buffers = [IoSliceMut::new(&mut version)];
        let mut space = nix::cmsg_space!(RawFd);
        let message = recvmsg::<()>(stream.as_raw_fd(), &mut buffers, Some(&mut space), MsgFlags::empty())?;
        let mut terminal = None;
        for control in message.cmsgs()? {
            if let ControlMessageOwned::ScmRights(descriptors) = control {
                for descriptor in descriptors {
                    // SAFETY: the kernel has just made this descriptor for us, so nothing else owns it.
                    let descriptor = unsafe { OwnedFd::from_raw_fd(descriptor) };
                    fcntl(&descriptor, FcntlArg::F_SETFD(FdFlag::FD_CLOEXEC))?;
                    terminal = Some(descriptor);
                }
            }
        }
        if message.bytes == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        Ok((version[0], terminal))
    };
    stream.async_io(Interest::READABLE, receive).await
}
