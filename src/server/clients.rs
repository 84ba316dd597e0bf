//! The terminals that are attached. Each client hands its terminal over, so keys and frames make no detour.

use std::collections::BTreeMap;
use std::task::{Context, Poll, Waker};
use std::time::Instant;

use anyhow::{Context as _, Result, ensure};

use super::Server;
use super::event::{Event, Hub};
use super::peers::{Caller, PeerId};
use crate::keys::Key;
use crate::layout::Size;
use crate::protocol::{self, Attachment};
use crate::tty::{self, Painter, Tty};

pub const DETACHED: &str = "detached; `forge` attaches again";

struct Client {
    tty: Tty,
    painter: Painter,
    waker: Waker,
}

pub struct Clients {
    attached: BTreeMap<PeerId, Client>,
    /// The keys so far of a sequence, such as the prefix, and who typed them.
    pub pending: (Option<PeerId>, Vec<Key>),
    hub: Hub,
}

impl Clients {
    pub fn new(hub: &Hub) -> Self {
        Self { attached: BTreeMap::new(), pending: (None, Vec::new()), hub: hub.clone() }
    }

    pub fn is_empty(&self) -> bool {
        self.attached.is_empty()
    }

    pub fn ids(&self) -> Vec<PeerId> {
        self.attached.keys().copied().collect()
    }

    pub fn contains(&self, id: PeerId) -> bool {
        self.attached.contains_key(&id)
    }

    /// Lets go of the terminal, which its client then restores.
    pub fn release(&mut self, id: PeerId) {
        self.attached.remove(&id);
    }

    /// The client was killed, and cannot restore its terminal itself.
    pub fn abandon(&mut self, id: PeerId) {
        if let Some(mut client) = self.attached.remove(&id) {
            *client.tty.output() = tty::restore_sequence();
            let _unfinished = client.tty.poll_flush(&mut Context::from_waker(Waker::noop()));
        }
    }
}

impl Server {
    pub(super) fn attach(
        &mut self,
        caller: Caller,
        Attachment { size, environment }: Attachment,
    ) -> Result<()> {
        ensure!(caller.runs_in.is_none(), "this terminal is already inside that workspace");
        let terminal = self.peers.get(caller.peer)?.terminal.take().context("the client sent no terminal")?;
        let waker = self.clients.hub.waker(move || Event::Terminal(caller.peer));
        waker.wake_by_ref();
        self.clients.attached.insert(
            caller.peer,
            Client { tty: Tty::new(terminal)?, painter: Painter::new(size.clamped()), waker },
        );
        self.workspace.shared.environment.replace(environment);
        self.workspace.resize(size);
        self.workspace.changes.screen = true;
        Ok(())
    }

    pub(super) fn detach(&mut self, id: PeerId, message: &str) {
        self.clients.release(id);
        self.peers.tell(id, protocol::Event::Detached { message: message.to_owned() });
    }

    pub(super) fn resize_client(&mut self, id: PeerId, size: Size) {
        if let Some(client) = self.clients.attached.get_mut(&id) {
            // What a terminal keeps on screen through a resize is anyone's guess.
            client.painter = Painter::new(size.clamped());
            self.workspace.resize(size);
        }
    }

    pub(super) fn read_terminal(&mut self, id: PeerId) {
        let Some(client) = self.clients.attached.get_mut(&id) else { return };
        match client.tty.poll_input(&mut Context::from_waker(&client.waker)) {
            Poll::Pending => {}
            Poll::Ready(Err(_closed)) => self.detach(id, ""),
            Poll::Ready(Ok(inputs)) => {
                client.waker.wake_by_ref();
                // The client that was used last sets the size.
                self.workspace.resize(client.painter.size());
                self.workspace.arrange();
                for input in inputs {
                    if self.clients.contains(id) && !self.is_over() {
                        self.route(id, input);
                    }
                }
            }
        }
    }

    /// Returns when a pane that is being held back may be drawn.
    pub(super) fn draw(&mut self, now: Instant) -> Option<Instant> {
        let frame = self.screen.compose(&mut self.workspace, &self.clients.pending.1, now);
        for client in self.clients.attached.values_mut() {
            frame.damage.iter().for_each(|rows| client.painter.invalidate(rows.clone()));
            // A slow terminal skips frames, and later gets one that is up to date.
            let context = &mut Context::from_waker(&client.waker);
            if let Poll::Ready(Ok(())) = client.tty.poll_flush(context) {
                client.painter.paint(frame.canvas, frame.cursor, client.tty.output());
                let _finishes_later = client.tty.poll_flush(context);
            }
        }
        frame.next
    }
}
