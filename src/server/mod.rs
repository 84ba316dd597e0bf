//! The server: one for each workspace. It owns all that must outlive a terminal.
//!
//! One loop owns the state, and never waits on a client, a pane or the disk. Everything else reaches it
//! as an [`Event`].

mod chrome;
mod clients;
mod commands;
mod effects;
mod environment;
mod event;
mod hints;
mod look;
mod mouse;
mod notices;
mod overlay;
mod peers;
mod reading;
mod requests;
mod roster;
mod routing;
mod saver;
mod screen;
mod slot;
mod snapshot;
mod trail;
mod turns;
mod workspace;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Result;
use tokio::net::UnixListener;

pub use commands::reference as command_reference;

use crate::layout::Size;
use crate::paths::Site;
use clients::{Clients, Leave};
use event::{Event, Events, Hub, Probe};
use look::Reloader;
use peers::Peers;
use routing::Routing;
use saver::Saver;
use screen::Screen;
use turns::Turns;
use workspace::Workspace;

/// One save or checkout is many file events, so panes look only once they have had time to end.
const FILE_EVENT_DELAY: Duration = Duration::from_millis(40);

#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct Start {
    /// A layout's name, or the absolute path of its file.
    pub layout: Option<crate::paths::AnyPath>,
    pub resume: bool,
    /// The conversation that the agent pane is to open.
    pub session: Option<String>,
    pub size: Size,
}

struct Server {
    workspace: Workspace,
    screen: Screen,
    clients: Clients,
    routing: Routing,
    turns: Turns,
    peers: Peers,
    reloader: Reloader,
    saver: Saver,
    /// Requests that wait for something to become true.
    probes: Vec<Probe>,
    look_at_files: Option<Instant>,
    is_stopping: bool,
}

/// Serves until the workspace is stopped, or its last pane closes.
pub async fn run(site: Site, start: Start, listener: UnixListener) -> Result<()> {
    let (hub, mut events) = Hub::new();
    let (socket, told_to_end) = (site.socket()?, crate::tty::told_to_end()?);
    let reloader = Reloader::new(&site, &hub);
    let workspace = Workspace::open(site, &start, &hub);
    let untouched = (start.layout.is_none() && !start.resume).then(|| workspace.snapshot()).flatten();
    let mut server = Server {
        reloader,
        workspace,
        screen: Screen::new(&hub),
        clients: Clients::default(),
        routing: Routing::default(),
        turns: Turns::default(),
        peers: Peers::default(),
        saver: Saver::new(&hub, untouched),
        probes: Vec::new(),
        // The first look also starts the watch on the settings, after start-up has had the processor.
        look_at_files: Some(Instant::now() + FILE_EVENT_DELAY),
        is_stopping: false,
    };
    let connections = tokio::spawn(peers::accept(listener, hub.clone(), server.info()));
    tokio::spawn(async move {
        told_to_end.await;
        hub.send(Event::Terminate);
    });
    server.serve(&mut events).await;
    server.shut_down(socket).await;
    drop(events);
    connections.await.ok();
    Ok(())
}

impl Server {
    async fn serve(&mut self, events: &mut Events) {
        while !self.is_over() {
            let deadline = self.settle();
            let deadline = self.give_turns().into_iter().chain(deadline).min();
            let first = match deadline {
                // There is more to do at once, but keys that have come meanwhile are fetched first.
                _ if events.len() > 0 || deadline.is_some_and(|deadline| deadline <= Instant::now()) => {
                    tokio::task::yield_now().await;
                    None
                }
                Some(deadline) => {
                    tokio::time::timeout_at(deadline.into(), events.next()).await.ok().flatten()
                }
                None => events.next().await,
            };
            let waiting = events.len();
            for event in first.into_iter().chain(std::iter::from_fn(|| events.try_next()).take(waiting)) {
                if !self.is_over() {
                    self.handle(event);
                }
            }
        }
    }

    /// Comes after drawing, so that no echo waits for it. Returns when to come round again.
    fn give_turns(&mut self) -> Option<Instant> {
        let (began, mut has_news) = (Instant::now(), false);
        while !self.is_over()
            && let Some(pane) = self.turns.next(began)
        {
            self.workspace.update(pane);
            has_news = true;
        }
        has_news.then_some(began).or(self.turns.due(began))
    }

    fn is_over(&self) -> bool {
        self.is_stopping || self.workspace.is_empty()
    }

    fn handle(&mut self, event: Event) {
        match event {
            Event::Pane(pane) if pane == self.workspace.tabs.focused() => {
                self.turns.got_echo();
                self.workspace.update(pane);
            }
            Event::Pane(pane) => self.turns.queue(pane),
            Event::Terminal(peer) => self.read_terminal(peer),
            Event::FilesChanged => {
                self.look_at_files.get_or_insert(Instant::now() + FILE_EVENT_DELAY);
            }
            Event::JobDone => {}
            Event::Joined(id, peer) => self.peers.add(id, peer),
            Event::Told(peer, message) => self.hear(peer, message),
            Event::Left(peer) => self.forget(peer),
            Event::Probe(mut probe) => {
                if !probe(self) {
                    self.probes.push(probe);
                }
            }
            Event::Terminate => self.is_stopping = true,
        }
    }

    /// Does what follows from a batch of events. Returns when there is next something to do unprompted.
    fn settle(&mut self) -> Option<Instant> {
        let now = Instant::now();
        if self.look_at_files.take_if(|due| *due <= now).is_some() {
            self.workspace.files_changed();
            self.reloader.files_changed();
        }
        self.reloader.tick(&mut self.workspace);
        self.workspace.arrange();
        self.run_probes();
        if self.is_over() {
            return Some(now);
        }
        let next_save = self.saver.tick(&mut self.workspace, now);
        self.workspace.arrange();
        self.workspace.refresh_visible();
        self.workspace.note_view();
        self.report_focus();
        self.share_alerts();
        self.share_clipboard();
        if std::mem::take(&mut self.workspace.look.is_news) {
            self.peers.tell_panes(&self.workspace.look.as_event());
        }
        let next_hint = self.show_hints_when_due(now);
        let next_frame = if self.clients.is_empty() { None } else { self.draw(now) };
        [self.look_at_files, next_save, next_hint, next_frame].into_iter().flatten().min()
    }

    fn run_probes(&mut self) {
        let mut probes = std::mem::take(&mut self.probes);
        probes.retain_mut(|probe| !probe(self));
        self.probes = probes;
    }

    async fn shut_down(mut self, socket: PathBuf) {
        // Some wait for the very pane whose closing has ended the workspace.
        self.run_probes();
        let message = match self.saver.save_now(&mut self.workspace) {
            Err(error) => format!("stopped, but its state could not be saved: {error:#}"),
            Ok(()) if self.workspace.is_empty() => String::new(),
            Ok(()) => "stopped; `forge --resume` brings it back".to_owned(),
        };
        self.workspace.roster.close_all().await;
        let site = self.workspace.site();
        site.runtime_file("history").map(std::fs::remove_dir_all).ok();
        for extension in ["ssh", "json"] {
            site.runtime_file(extension).map(std::fs::remove_file).ok();
        }
        // Only now may another server start: until here, our agents held their conversations' locks.
        std::fs::remove_file(socket).ok();
        for peer in self.clients.ids() {
            self.send_away(peer, Leave::Ended(message.clone()));
        }
    }
}
