//! The chat's terminal: its keys, its drawing, and its line to the workspace.

use std::collections::VecDeque;
use std::future::{pending, poll_fn};
use std::io::{self, BufWriter, Stdout};
use std::pin::Pin;

use anyhow::{Context, Result};
use ratatui::backend::CrosstermBackend;
use ratatui::text::Line;
use ratatui::{Frame, Terminal};
use tokio::signal::unix::{Signal, SignalKind, signal};
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};

use super::transcript::Transcript;
use crate::agent::turn::Progress;
use crate::config::{Settings, Theme};
use crate::keys::{self, Code, Input, Key, Mods};
use crate::paths::Site;
use crate::protocol::{Connection, Event, FromServer, PaneState, Report, Request, Role, ToServer};
use crate::store::Conversation;
use crate::tty::{self, Takeover, Tty};
use crate::ui::{self, Field};

const TALLEST_COMPOSER: usize = 8;

/// What the user wants of the agent.
pub enum Intent {
    Send(String),
    Interrupt,
    Quit,
    Signalled,
}

/// Everything that talks to the outside.
struct Devices {
    terminal: Terminal<CrosstermBackend<BufWriter<Stdout>>>,
    keyboard: Tty,
    typed: VecDeque<Input>,
    resized: Signal,
    told_to_end: Pin<Box<dyn Future<Output = ()>>>,
    /// Nothing outside a pane.
    workspace: Option<Connection>,
    reported: Option<Report>,
    _takeover: Takeover,
}

pub struct Screen {
    pub transcript: Transcript,
    /// Messages that were sent during a turn.
    pub queue: VecDeque<String>,
    pub model: String,
    pub confinement: &'static str,
    composer: Field,
    session: Option<String>,
    /// Present during a turn.
    progress: Option<UnboundedReceiver<Progress>>,
    site: Site,
    theme: Theme,
    devices: Devices,
}

impl Screen {
    pub async fn open(site: &Site) -> Result<Self> {
        let keyboard =
            Tty::new(Tty::open_own().context("the chat needs a terminal; `forge run` works without one")?)?;
        let mut devices = Devices {
            resized: signal(SignalKind::window_change())?,
            told_to_end: Box::pin(tty::told_to_end()?),
            _takeover: Takeover::begin()?,
            terminal: Terminal::new(CrosstermBackend::new(BufWriter::new(io::stdout())))?,
            keyboard,
            typed: VecDeque::new(),
            workspace: Connection::open(&site.socket()?, Role::Agent, None).await?,
            reported: None,
        };
        if let Some(workspace) = &mut devices.workspace
            && workspace.call::<()>(Request::Register).await.is_err()
        {
            devices.workspace = None;
        }
        let theme =
            Theme::load(site, &Settings::load(site, None, &mut Vec::new()).tui.theme, &mut Vec::new());
        Ok(Self {
            transcript: Transcript::default(),
            queue: VecDeque::new(),
            model: "no model".into(),
            confinement: "",
            composer: Field::new("").wrapping(),
            session: None,
            progress: None,
            site: site.clone(),
            theme,
            devices,
        })
    }

    pub fn show_conversation(&mut self, conversation: &Conversation) {
        self.transcript = Transcript::default();
        conversation.entries().iter().for_each(|entry| self.transcript.add(entry.clone()));
        self.session = conversation.id().map(str::to_owned);
    }

    pub fn begin_turn(&mut self) -> UnboundedSender<Progress> {
        let (sender, receiver) = mpsc::unbounded_channel();
        self.progress = Some(receiver);
        sender
    }

    /// Returns the part of an answer that was streamed but not finished.
    pub fn end_turn(&mut self) -> String {
        self.drain_progress();
        self.progress = None;
        self.transcript.take_partial()
    }

    fn drain_progress(&mut self) {
        while let Some(progress) = self.progress.as_mut().and_then(|progress| progress.try_recv().ok()) {
            self.take_progress(progress);
        }
    }

    pub fn take_progress(&mut self, progress: Progress) {
        match progress {
            Progress::Text(text) => self.transcript.stream(&text),
            Progress::Recorded { entry, session } => {
                self.session = session;
                self.transcript.add(entry);
            }
        }
    }

    /// Hands `unsent` and the queue back for editing, since they may no longer be what the user wants.
    pub fn return_to_composer(&mut self, unsent: Option<String>) {
        let draft = Some(self.composer.take()).filter(|draft| !draft.is_empty());
        self.composer.insert(
            &unsent.into_iter().chain(self.queue.drain(..)).chain(draft).collect::<Vec<_>>().join("\n"),
        );
    }

    /// Keeps the screen alive until the user wants something. During a turn, that is only its end.
    pub async fn next_intent(&mut self) -> Result<Intent> {
        loop {
            while let Some(input) = self.devices.typed.pop_front() {
                if let Some(intent) = self.input(input) {
                    return Ok(intent);
                }
            }
            self.drain_progress();
            self.draw()?;
            self.report().await;
            let Self { devices, progress, .. } = self;
            tokio::select! {
                biased;
                () = &mut devices.told_to_end => return Ok(Intent::Signalled),
                inputs = poll_fn(|context| devices.keyboard.poll_input(context)) => devices.typed.extend(inputs?),
                _ = devices.resized.recv() => {}
                message = or_never(devices.workspace.as_mut().map(Connection::receive)) => self.hear(message).await,
                Some(progress) = or_never(progress.as_mut().map(UnboundedReceiver::recv)) => self.take_progress(progress),
            }
        }
    }

    async fn hear(&mut self, message: Result<FromServer>) {
        match (message, &mut self.devices.workspace) {
            (Ok(FromServer::Event(Event::TextWanted { id })), Some(workspace)) => {
                workspace.send(&ToServer::Text { id, text: self.transcript.text() }).await;
            }
            (Ok(FromServer::Event(Event::Theme { name })), _) => {
                self.theme = Theme::load(&self.site, &name, &mut Vec::new());
                self.transcript.restyle();
            }
            (Err(_), workspace) => *workspace = None,
            _ => {}
        }
    }

    async fn report(&mut self) {
        let state = if self.progress.is_some() { PaneState::Working } else { PaneState::Idle };
        let report = Report { state, session: self.session.clone() };
        if let Some(workspace) = &mut self.devices.workspace
            && self.devices.reported.as_ref() != Some(&report)
        {
            workspace.send(&ToServer::Report(report.clone())).await;
            self.devices.reported = Some(report);
        }
    }

    fn input(&mut self, input: Input) -> Option<Intent> {
        let key = match input {
            Input::Key(key) => key,
            Input::Escaped(key) => key.with_alt(),
            Input::Paste(bytes) => {
                self.composer.insert(&keys::pasted_text(&bytes));
                return None;
            }
        };
        let is_working = self.progress.is_some();
        match (key.code, key.control()) {
            (Code::Enter, _) if key.mods == Mods::NONE => {
                let message = Some(self.composer.take()).filter(|message| !message.trim().is_empty())?;
                self.transcript.follow();
                if !is_working {
                    return Some(Intent::Send(message));
                }
                self.queue.push_back(message);
            }
            (Code::Enter, _) | (_, Some('j')) => self.composer.insert("\n"),
            _ if is_working && [Key::ESC, Key::ctrl('c')].contains(&key) => return Some(Intent::Interrupt),
            (_, Some('c')) => drop(self.composer.take()),
            (_, Some('d')) if self.composer.is_empty() && !is_working => return Some(Intent::Quit),
            (_, Some('o')) => self.transcript.toggle_details(),
            (Code::PageUp | Code::PageDown, _) => self.transcript.page(key.code == Code::PageUp, &self.theme),
            _ => self.composer.key(key),
        }
        None
    }

    fn draw(&mut self) -> io::Result<()> {
        let Self { devices, transcript, composer, queue, theme, .. } = self;
        let state = if self.progress.is_some() { "working · Esc interrupts" } else { "" };
        let facts = format!("{} · {}", self.model, self.confinement);
        let paint = |frame: &mut Frame| {
            let window = frame.area();
            let canvas = frame.buffer_mut();
            ui::fill(canvas, window, theme.text);
            let (above, footer) = ui::split_bottom(ui::padded(window), 1);
            let (above, entry) =
                ui::split_bottom(above, composer.height(above.width.saturating_sub(2), TALLEST_COMPOSER));
            let (above, rule) = ui::split_bottom(above, 1);
            let (above, queued) = ui::split_bottom(above, queue.len().min(3));
            transcript.draw(canvas, above, theme);
            let waiting: Vec<Line> = queue
                .iter()
                .map(|message| ui::span(&format!("queued: {message}"), theme.muted).into())
                .collect();
            ui::draw_lines(canvas, queued, &waiting);
            ui::draw_line(canvas, rule, &Line::styled("─".repeat(rule.width.into()), theme.border));
            let footer = ui::draw_line(canvas, footer, &ui::span(state, theme.accent).into());
            if ui::draw_line_right(canvas, footer, &ui::span(&facts, theme.muted).into()) == footer
                && state.is_empty()
            {
                ui::draw_line(canvas, footer, &ui::span(&facts, theme.muted).into());
            }
            let field = ui::draw_line(canvas, entry, &ui::span("› ", theme.accent).into());
            if let Some(cursor) =
                composer.draw(canvas, ratatui::layout::Rect { height: entry.height, ..field })
            {
                frame.set_cursor_position(cursor.position);
            }
        };
        devices.terminal.draw(paint).map(drop)
    }
}

async fn or_never<T>(future: Option<impl Future<Output = T>>) -> T {
    match future {
        Some(future) => future.await,
        None => pending().await,
    }
}
