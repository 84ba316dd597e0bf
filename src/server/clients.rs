//! The terminals that are attached. Each client hands its terminal over, so keys and frames make no detour.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::task::{Context, Poll, Waker};
use std::time::Instant;

use anyhow::{Context as _, Result, ensure};
use crossterm::clipboard::CopyToClipboard;

use super::event::Event;
use super::look::Surroundings;
use super::peers::{Caller, PeerId};
use super::{Server, environment};
use crate::keys::{Input, MouseAction, Report};
use crate::layout::Size;
use crate::panes::ShellPane;
use crate::paths::AnyPath;
use crate::protocol::{self, Attachment};
use crate::tty::{self, Depth, Painter, Tty};
use crate::ui;

/// Terminals drop a longer OSC 52, some after choking on it. The local clipboard still gets it.
const LARGEST_OSC_COPY: usize = 1 << 20;

/// A terminal with more than this still to read gets no bells and notifications.
const ALERT_BACKLOG: usize = 64 << 10;

/// How a client leaves.
#[derive(Clone)]
pub enum Leave {
    Detach,
    /// With these last words.
    Ended(String),
    Switch(AnyPath),
}

struct Client {
    tty: Tty,
    painter: Painter,
    waker: Waker,
    reports_hover: Option<bool>,
    title: String,
    last_used: Instant,
    environment: Vec<(OsString, OsString)>,
}

impl Client {
    /// For what is not part of a frame. A terminal that has stalled is not given an ever longer queue.
    fn write(&mut self, bytes: &[u8]) {
        if self.tty.output().len() < 2 * LARGEST_OSC_COPY {
            self.tty.output().extend_from_slice(bytes);
        }
    }
}

#[derive(Default)]
pub struct Clients(BTreeMap<PeerId, Client>);

impl Clients {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn ids(&self) -> Vec<PeerId> {
        self.0.keys().copied().collect()
    }

    /// The one that was used last.
    pub fn active(&self) -> Option<PeerId> {
        self.0.iter().max_by_key(|(_, client)| client.last_used).map(|(id, _)| *id)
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
        let waker = self.workspace.hub().waker(move || Event::Terminal(caller.peer));
        waker.wake_by_ref();
        let painter = Painter::new(size.clamped(), Depth::of(&environment));
        let mut client = Client {
            tty: Tty::new(terminal)?,
            painter,
            waker,
            reports_hover: None,
            title: String::new(),
            last_used: Instant::now(),
            environment: environment.clone(),
        };
        client.write(tty::ASK_COLORS);
        self.clients.0.insert(caller.peer, client);
        self.workspace.adapt(Surroundings {
            no_color: tty::wants_no_color(&environment),
            ..self.workspace.look.surroundings
        });
        environment::adopt(&self.workspace.shared, environment);
        self.fit_active_client();
        Ok(())
    }

    /// The client that was used last sets the size.
    fn fit_active_client(&mut self) {
        if let Some(id) = self.clients.active() {
            self.workspace.resize(self.clients.0[&id].painter.size());
        }
        self.workspace.changes.screen = true;
    }

    /// Lets go of the terminal. Its client restores it, unless it was killed and `restore` is set.
    pub(super) fn release(&mut self, id: PeerId, restore: bool) {
        let Some(mut client) = self.clients.0.remove(&id) else { return };
        if restore {
            *client.tty.output() = tty::restore_sequence();
        }
        let _unfinished = client.tty.poll_flush(&mut Context::from_waker(Waker::noop()));
        // Its SSH agent and its display may go with it.
        if let Some(remaining) = self.clients.active() {
            environment::adopt(&self.workspace.shared, self.clients.0[&remaining].environment.clone());
        }
        self.fit_active_client();
    }

    pub(super) fn send_away(&mut self, id: PeerId, way: Leave) {
        self.release(id, false);
        let event = match way {
            Leave::Detach => protocol::Event::Detached { message: "detached; `forge` attaches again".into() },
            Leave::Ended(message) => protocol::Event::Detached { message },
            Leave::Switch(root) => protocol::Event::Switch { root },
        };
        self.peers.tell(id, event);
    }

    pub(super) fn resize_client(&mut self, id: PeerId, size: Size) {
        if let Some(client) = self.clients.0.get_mut(&id) {
            client.painter.restart(size.clamped());
            client.last_used = Instant::now();
            self.fit_active_client();
        }
    }

    pub(super) fn repaint_clients(&mut self) {
        self.clients.0.values_mut().for_each(|client| client.painter.restart(client.painter.size()));
    }

    pub(super) fn hear_terminal(&mut self, id: PeerId, report: Report) {
        match report {
            Report::ColorsChanged => {
                self.clients.0.get_mut(&id).into_iter().for_each(|client| client.write(tty::ASK_COLORS))
            }
            Report::Foreground(rgb) | Report::Background(rgb) => {
                let mut surroundings = self.workspace.look.surroundings;
                surroundings.colors[usize::from(report == Report::Background(rgb))] = rgb;
                self.workspace.adapt(surroundings);
            }
        }
    }

    pub(super) fn read_terminal(&mut self, id: PeerId) {
        let Some(client) = self.clients.0.get_mut(&id) else { return };
        let inputs = match client.tty.poll_input(&mut Context::from_waker(&client.waker)) {
            Poll::Pending => return,
            Poll::Ready(Err(_closed)) => return self.send_away(id, Leave::Ended(String::new())),
            Poll::Ready(Ok(inputs)) => inputs,
        };
        client.waker.wake_by_ref();
        for input in inputs {
            let is_over = self.is_over();
            let Some(client) = self.clients.0.get_mut(&id).filter(|_| !is_over) else { return };
            let is_passive = match &input {
                Input::Mouse(mouse) => mouse.action == MouseAction::Hover,
                other => matches!(other, Input::Report(_) | Input::Focus(false)),
            };
            if !is_passive {
                client.last_used = Instant::now();
                self.workspace.resize(client.painter.size());
                self.turns.expect_echo();
            }
            self.workspace.arrange();
            self.route(id, input);
            self.report_focus();
        }
    }

    /// Passes what was copied on to the terminal that is in use, and to its desktop.
    pub(super) fn share_clipboard(&mut self) {
        let Some(text) = self.workspace.shared.take_copied() else { return };
        let Some((id, client)) =
            self.clients.active().and_then(|id| Some((id, self.clients.0.get_mut(&id)?)))
        else {
            return;
        };
        if text.len() <= LARGEST_OSC_COPY {
            let mut sequence = Vec::new();
            crossterm::queue!(sequence, CopyToClipboard::to_clipboard_from(text.as_bytes())).ok();
            client.write(&sequence);
        }
        self.workspace.announce(format!("Copied {} characters", text.chars().count()));
        self.peers.tell(id, protocol::Event::Copy { text: text.to_string() });
    }

    /// Passes a program's bell and notification on to every terminal that is keeping up.
    pub(super) fn share_alerts(&mut self) {
        let (bell, text) = self.workspace.notices.take_alert();
        // In OSC 9, a leading number would be a command, and the workspace's name comes first to rule that out.
        let name = || ui::visible(&self.workspace.site().name()).replace(';', ",");
        let notification = text.map(|text| format!("\x1b]9;{}: {text}\x1b\\", name()));
        let bytes = notification.unwrap_or_default() + if bell { "\x07" } else { "" };
        for client in self.clients.0.values_mut() {
            if client.tty.output().len() < ALERT_BACKLOG {
                client.write(bytes.as_bytes());
            }
        }
    }

    /// Returns when a pane that is being held back may be drawn.
    pub(super) fn draw(&mut self, now: Instant) -> Option<Instant> {
        let focused = self.workspace.slot(self.workspace.tabs.focused()).ok();
        let hover = focused.and_then(|slot| slot.as_kind()).is_some_and(ShellPane::wants_hover);
        let frame = self.screen.compose(&mut self.workspace, &self.routing, now);
        let title = self.workspace.slot(self.workspace.tabs.focused()).ok().map(|slot| &slot.display.title);
        for client in self.clients.0.values_mut() {
            if let Some(title) = title.filter(|title| **title != client.title && !client.tty.is_behind()) {
                client.title.clone_from(title);
                client.write(
                    format!(
                        "\x1b]2;{}\x1b\\",
                        ui::visible(&format!("{} · {title}", self.workspace.site().name()))
                    )
                    .as_bytes(),
                );
            }
            frame.damage.iter().for_each(|rows| client.painter.invalidate(rows.clone()));
            if client.reports_hover.replace(hover) != Some(hover) {
                client.write(tty::mouse_sequence(hover));
            }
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
