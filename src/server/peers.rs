//! The server's end of the control socket: who is connected, and moving their messages.

use std::collections::HashMap;
use std::os::fd::OwnedFd;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use futures_util::StreamExt;
use nix::unistd::{Pid, getsid, getuid};
use tokio::io::{AsyncWrite, AsyncWriteExt};
use tokio::net::{UnixListener, UnixStream};
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinSet;
use tokio_util::codec::{FramedRead, LinesCodec};

use super::event::{Event, Hub};
use super::{Server, requests};
use crate::layout::{Kind, PaneId};
use crate::panes::ShellPane;
use crate::protocol::{self, FromServer, Role, ToServer, WorkspaceInfo};

const LONGEST_MESSAGE: usize = 64 << 20;
/// A peer is not read from while this many of its requests are open.
const OPEN_REQUESTS: usize = 64;
/// How long the last replies have to go out when the server ends.
const FAREWELL: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct PeerId(u64);

/// Who is asking.
#[derive(Clone, Copy)]
pub struct Caller {
    pub peer: PeerId,
    pub role: Role,
    /// The pane whose terminal the caller runs on, by the kernel's word.
    pub runs_in: Option<PaneId>,
    /// The pane that its environment names.
    pub claims: Option<PaneId>,
}

pub struct Peer {
    events: mpsc::UnboundedSender<protocol::Event>,
    /// Until it attaches.
    pub terminal: Option<OwnedFd>,
    /// The pane that it has registered for.
    pub speaks_for: Option<PaneId>,
    questions: HashMap<u64, oneshot::Sender<String>>,
}

#[derive(Default)]
pub struct Peers {
    connected: HashMap<PeerId, Peer>,
    questions_asked: u64,
}

impl Peers {
    pub fn add(&mut self, id: PeerId, peer: Peer) {
        self.connected.insert(id, peer);
    }

    pub fn get(&mut self, id: PeerId) -> Result<&mut Peer> {
        self.connected.get_mut(&id).context("the caller has gone")
    }

    pub fn tell(&self, id: PeerId, event: protocol::Event) {
        self.connected.get(&id).inspect(|peer| drop(peer.events.send(event)));
    }

    pub fn tell_pane(&self, pane: PaneId, event: protocol::Event) -> Result<()> {
        let peer = self.connected.values().find(|peer| peer.speaks_for == Some(pane));
        Ok(peer.context("the pane's program is not listening")?.events.send(event)?)
    }

    /// Tells every process that has registered for a pane.
    pub fn tell_panes(&self, event: &protocol::Event) {
        self.connected
            .values()
            .filter(|peer| peer.speaks_for.is_some())
            .for_each(|peer| drop(peer.events.send(event.clone())));
    }

    /// Nothing unless a process has registered for the pane.
    pub fn ask_text(&mut self, pane: PaneId) -> Option<oneshot::Receiver<String>> {
        let peer = self.connected.values_mut().find(|peer| peer.speaks_for == Some(pane))?;
        let (sender, receiver) = oneshot::channel();
        self.questions_asked += 1;
        peer.questions.retain(|_, asker| !asker.is_closed());
        peer.questions.insert(self.questions_asked, sender);
        peer.events.send(protocol::Event::TextWanted { id: self.questions_asked }).ok()?;
        Some(receiver)
    }
}

impl Server {
    pub(super) fn info(&self) -> WorkspaceInfo {
        WorkspaceInfo { root: self.workspace.site().root.display().to_string(), pid: std::process::id() }
    }

    /// Takes a message that needs no reply.
    pub(super) fn hear(&mut self, id: PeerId, message: ToServer) {
        let Ok(peer) = self.peers.get(id) else { return };
        match (message, peer.speaks_for) {
            (ToServer::Resized(size), _) => self.resize_client(id, size),
            (ToServer::Report(report), Some(pane)) => {
                self.workspace.change(pane, |shell: &mut ShellPane| shell.report(report));
            }
            (ToServer::Text { id, text }, _) => {
                drop(peer.questions.remove(&id).map(|asker| asker.send(text)))
            }
            _ => {}
        }
    }

    pub(super) fn forget(&mut self, id: PeerId) {
        self.release(id, true);
        if let Some(pane) = self.peers.connected.remove(&id).and_then(|peer| peer.speaks_for) {
            self.workspace.change(pane, ShellPane::forget_report);
        }
    }
}

pub async fn accept(listener: UnixListener, hub: Hub, info: WorkspaceInfo) {
    let mut connections = JoinSet::new();
    for number in 0.. {
        tokio::select! {
            accepted = listener.accept() => match accepted {
                Ok((stream, _)) => drop(connections.spawn(serve(stream, PeerId(number), hub.clone(), info.clone()))),
                // Out of descriptors, most likely. Trying again at once would spin.
                Err(_) => tokio::time::sleep(Duration::from_millis(100)).await,
            },
            Some(_) = connections.join_next() => {}
            () = hub.closed() => break,
        }
    }
    drop(listener);
    tokio::time::timeout(FAREWELL, connections.join_all()).await.ok();
}

async fn serve(stream: UnixStream, id: PeerId, hub: Hub, info: WorkspaceInfo) {
    // A peer that breaks the protocol or vanishes has nobody left to hear about it.
    converse(stream, id, &hub, info).await.ok();
    hub.send(Event::Left(id));
}

async fn converse(mut stream: UnixStream, id: PeerId, hub: &Hub, info: WorkspaceInfo) -> Result<()> {
    let session = admit(&stream)?;
    let (version, terminal) = protocol::receive_opening(&stream).await?;
    if version != protocol::VERSION {
        return write(&mut stream, &FromServer::Incompatible(info)).await;
    }
    let (reader, mut writer) = stream.into_split();
    let mut lines = FramedRead::new(reader, LinesCodec::new_with_max_length(LONGEST_MESSAGE));
    let ToServer::Hello { role, pane: claims } =
        serde_json::from_str(&lines.next().await.context("no hello")??)?
    else {
        bail!("no hello");
    };
    let (sender, mut events) = mpsc::unbounded_channel();
    hub.send(Event::Joined(
        id,
        Peer { events: sender, terminal, speaks_for: None, questions: HashMap::new() },
    ));
    let identify = move |server: &mut Server| {
        let home = server.workspace.slots().find(|slot| slot.pid().is_some() && slot.pid() == session);
        // What an agent pane starts is an agent, whatever it says.
        let role = if home.is_some_and(|slot| slot.spec.kind == Kind::Agent) { Role::Agent } else { role };
        Ok(Caller { peer: id, role, runs_in: home.map(|slot| slot.id), claims })
    };
    let caller = hub.with(identify).await?;

    // Dropped with the connection, which withdraws what its requests wait for.
    let mut requests = JoinSet::new();
    let mut server_is_up = true;
    while server_is_up || !requests.is_empty() {
        tokio::select! {
            biased;
            event = events.recv(), if server_is_up => match event {
                Some(event) => write(&mut writer, &FromServer::Event(event)).await?,
                None => server_is_up = false,
            },
            Some(reply) = requests.join_next() => write(&mut writer, &reply?).await?,
            line = lines.next(), if requests.len() < OPEN_REQUESTS => match serde_json::from_str(&line.context("closed")??)? {
                ToServer::Call { id, request } => {
                    let answer = requests::answer(request, caller, hub.clone());
                    requests.spawn(async move { FromServer::Reply { id, result: answer.await.map_err(|error| format!("{error:#}")) } });
                }
                message => hub.send(Event::Told(id, message)),
            },
        }
    }
    Ok(())
}

/// Admits only the owner, and nobody from inside a sandbox. Returns the peer's session.
fn admit(stream: &UnixStream) -> Result<Option<u32>> {
    let credentials = stream.peer_cred()?;
    ensure!(credentials.uid() == getuid().as_raw(), "another user");
    let pid = credentials.pid().context("no process id")?;
    let namespace = |process: &str| std::fs::read_link(format!("/proc/{process}/ns/pid")).ok();
    ensure!(namespace(&pid.to_string()).is_none_or(|theirs| Some(theirs) == namespace("self")), "confined");
    Ok(getsid(Some(Pid::from_raw(pid))).ok().map(|session| session.as_raw() as u32))
}

async fn write(writer: &mut (impl AsyncWrite + Unpin), message: &FromServer) -> Result<()> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    Ok(writer.write_all(&line).await?)
}
