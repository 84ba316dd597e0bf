//! The chat's ends: its terminal, and its line to the workspace.

use std::future::{pending, poll_fn};
use std::pin::Pin;

use anyhow::{Context, Result};
use ratatui::buffer::Buffer;
use tokio::signal::unix::{Signal, SignalKind, signal};

use crate::keys::Input;
use crate::layout::Area;
use crate::paths::Site;
use crate::protocol::{Connection, Event, FromServer, Report, Request, Role, ToServer};
use crate::tty::{self, Cursor, Depth, Painter, Takeover, Tty};
use crate::ui;

pub enum Happening {
    Typed(Vec<Input>),
    Told(Event),
    /// The workspace could not do what was asked of it.
    Refused(String),
    Signalled,
    /// Nothing but a reason to draw again.
    Nudge,
}

pub struct Devices {
    terminal: Tty,
    painter: Painter,
    resized: Signal,
    told_to_end: Pin<Box<dyn Future<Output = ()>>>,
    /// Nothing outside a pane.
    pub workspace: Option<Connection>,
    reported: Option<Report>,
    _takeover: Takeover,
}

impl Devices {
    pub async fn open(site: &Site) -> Result<Self> {
        let mut devices = Self {
            terminal: Tty::new(
                Tty::open_own().context("the chat needs a terminal; `forge run` works without one")?,
            )?,
            resized: signal(SignalKind::window_change())?,
            painter: Painter::new(tty::size(), Depth::of(&std::env::vars_os().collect::<Vec<_>>())),
            told_to_end: Box::pin(tty::told_to_end()?),
            _takeover: Takeover::begin()?,
            workspace: Connection::open(&site.socket()?, Role::Agent, None).await?,
            reported: None,
        };
        if let Some(workspace) = &mut devices.workspace
            && workspace.call::<()>(Request::Register).await.is_err()
        {
            devices.workspace = None;
        }
        if devices.workspace.is_none() {
            devices.terminal.output().extend_from_slice(tty::ASK_COLORS);
        }
        Ok(devices)
    }

    /// Safe to cancel.
    pub async fn next(&mut self) -> Result<Happening> {
        let terminal = poll_fn(|context| {
            match self.terminal.is_behind() && self.terminal.poll_flush(context)?.is_ready() {
                true => std::task::Poll::Ready(Ok(Vec::new())),
                false => self.terminal.poll_input(context),
            }
        });
        Ok(tokio::select! {
            biased;
            () = &mut self.told_to_end => Happening::Signalled,
            inputs = terminal => Happening::Typed(inputs?),
            _ = self.resized.recv() => {
                self.painter.restart(tty::size());
                Happening::Nudge
            }
            message = or_never(self.workspace.as_mut().map(Connection::receive)) => match message {
                Ok(FromServer::Event(event)) => Happening::Told(event),
                Ok(FromServer::Reply { result: Err(reason), .. }) => Happening::Refused(reason),
                Ok(_) => Happening::Nudge,
                Err(_) => {
                    self.workspace = None;
                    Happening::Nudge
                }
            },
        })
    }

    /// Skipped while the terminal is behind: catching up is itself a happening.
    pub fn draw(&mut self, paint: impl FnOnce(&mut Buffer) -> Option<Cursor>) {
        if !self.terminal.is_behind() {
            let mut canvas = Buffer::empty(ui::rect(Area::from(self.painter.size())));
            let cursor = paint(&mut canvas);
            self.painter.invalidate(0..u16::MAX);
            self.painter.paint(&canvas, cursor, self.terminal.output());
            // Flushed here, so that a drained queue always means that a frame was skipped.
            let _finishes_later =
                self.terminal.poll_flush(&mut std::task::Context::from_waker(std::task::Waker::noop()));
        }
    }

    pub async fn report(&mut self, report: Report) {
        if let Some(workspace) = &mut self.workspace
            && self.reported.as_ref() != Some(&report)
        {
            workspace.send(&ToServer::Report(report.clone())).await;
            self.reported = Some(report);
        }
    }
}

pub async fn or_never<T>(future: Option<impl Future<Output = T>>) -> T {
    match future {
        Some(future) => future.await,
        None => pending().await,
    }
}
