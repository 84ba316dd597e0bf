//! Everything that can happen to the server, and the handle by which others make it happen.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Wake, Waker};

use anyhow::{Context, Result};
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};
use tokio::sync::oneshot;

use super::Server;
use super::peers::{Peer, PeerId};
use crate::layout::PaneId;
use crate::protocol::ToServer;

/// Runs on the loop after each batch of events, until it returns true.
pub(super) type Probe = Box<dyn FnMut(&mut Server) -> bool + Send>;

pub(super) enum Event {
    /// A pane's waker was used.
    Pane(PaneId),
    /// An attached terminal has input, or has room for output again.
    Terminal(PeerId),
    FilesChanged,
    /// One of the server's own jobs has a result.
    JobDone,
    Joined(PeerId, Peer),
    Told(PeerId, ToServer),
    Left(PeerId),
    Probe(Probe),
    Terminate,
}

/// The queue needs no bound: a [`Bell`] has at most one event in it, and a peer one for each request.
#[derive(Clone)]
pub(super) struct Hub(UnboundedSender<(Event, Option<Arc<Bell>>)>);

pub(super) struct Events(UnboundedReceiver<(Event, Option<Arc<Bell>>)>);

/// A waker that sends an event, unless its last one is still waiting.
struct Bell {
    hub: Hub,
    event: Box<dyn Fn() -> Event + Send + Sync>,
    is_queued: AtomicBool,
}

impl Wake for Bell {
    fn wake(self: Arc<Self>) {
        if !self.is_queued.swap(true, Ordering::AcqRel) {
            self.hub.0.send(((self.event)(), Some(self.clone()))).ok();
        }
    }
}

impl Events {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Safe to cancel.
    pub async fn next(&mut self) -> Option<Event> {
        self.0.recv().await.map(Self::open)
    }

    pub fn try_next(&mut self) -> Option<Event> {
        self.0.try_recv().ok().map(Self::open)
    }

    fn open((event, bell): (Event, Option<Arc<Bell>>)) -> Event {
        bell.inspect(|bell| bell.is_queued.store(false, Ordering::Release));
        event
    }
}

impl Hub {
    pub fn new() -> (Self, Events) {
        let (sender, receiver) = mpsc::unbounded_channel();
        (Self(sender), Events(receiver))
    }

    pub fn send(&self, event: Event) {
        self.0.send((event, None)).ok();
    }

    pub fn waker(&self, event: impl Fn() -> Event + Send + Sync + 'static) -> Waker {
        Arc::new(Bell { hub: self.clone(), event: Box::new(event), is_queued: AtomicBool::new(false) }).into()
    }

    /// Waits until `look`, run on the loop, gives a value. Dropping the future withdraws the question.
    pub async fn until<T: Send + 'static>(
        &self,
        mut look: impl FnMut(&mut Server) -> Result<Option<T>> + Send + 'static,
    ) -> Result<T> {
        let (sender, receiver) = oneshot::channel();
        let mut sender = Some(sender);
        self.send(Event::Probe(Box::new(move |server| {
            let Some(open) = sender.take().filter(|sender| !sender.is_closed()) else { return true };
            match look(server).transpose() {
                Some(answer) => drop(open.send(answer)),
                None => sender = Some(open),
            }
            sender.is_none()
        })));
        receiver.await.context("the workspace has stopped")?
    }

    /// Runs `act` on the loop, once.
    pub async fn with<T: Send + 'static>(
        &self,
        act: impl FnOnce(&mut Server) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let mut act = Some(act);
        self.until(move |server| act.take().map(|act| act(server)).transpose()).await
    }

    /// Completes when the server has shut down.
    pub async fn closed(&self) {
        self.0.closed().await;
    }
}
