//! Keeps the chat alive on its terminal, during a turn and between turns.

use std::collections::VecDeque;

use anyhow::Result;
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};

use super::devices::{Devices, Happening, or_never};
use super::transcript::Transcript;
use super::view::{Message, View, Wish};
use crate::agent::turn::Progress;
use crate::config::{Settings, Theme};
use crate::keys::{Input, Report as TerminalReport};
use crate::paths::Site;
use crate::protocol::{Event, PaneState, Report, ToServer};
use crate::store::Conversation;
use crate::tty;

/// What the agent has to attend to.
pub enum Intent {
    Send(Message),
    /// The settings may have changed.
    Reconfigure,
    Interrupt,
    Quit,
    Signalled,
}

pub struct Screen {
    pub view: View,
    pub devices: Devices,
    pub site: Site,
    pub theme_name: String,
    on_light_terminal: bool,
    typed: VecDeque<Input>,
    session: Option<String>,
    /// Present during a turn.
    progress: Option<UnboundedReceiver<Progress>>,
}

impl Screen {
    pub async fn open(site: &Site) -> Result<Self> {
        let mut screen = Self {
            view: View::new(Theme::default()),
            devices: Devices::open(site).await?,
            site: site.clone(),
            theme_name: Settings::load(site, None, &mut Vec::new()).tui.theme,
            on_light_terminal: false,
            typed: VecDeque::new(),
            session: None,
            progress: None,
        };
        screen.show_theme(None);
        Ok(screen)
    }

    /// With no name, the one that is in use.
    pub fn show_theme(&mut self, name: Option<&str>) {
        let is_colorless = tty::wants_no_color(&std::env::vars_os().collect::<Vec<_>>());
        let name = if is_colorless { Theme::COLORLESS } else { name.unwrap_or(&self.theme_name) };
        self.view.theme = Theme::load(&self.site, name, self.on_light_terminal, &mut Vec::new());
        self.view.transcript.restyle();
    }

    pub fn show_conversation(&mut self, conversation: &Conversation) {
        self.view.transcript = Transcript::default();
        conversation.entries().iter().for_each(|entry| self.view.transcript.add(entry.clone()));
        self.session = conversation.id().map(str::to_owned);
    }

    pub fn notice(&mut self, text: impl std::fmt::Display) {
        self.view.transcript.notice(format!("{text:#}"));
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
        self.view.transcript.take_partial()
    }

    fn drain_progress(&mut self) {
        while let Some(progress) = self.progress.as_mut().and_then(|progress| progress.try_recv().ok()) {
            self.take_progress(progress);
        }
    }

    pub fn take_progress(&mut self, progress: Progress) {
        match progress {
            Progress::Text(text) => self.view.transcript.stream(&text),
            Progress::Recorded { entry, session } => {
                self.session = session;
                self.view.transcript.add(entry);
            }
        }
    }

    /// Runs until the agent is needed. During a turn, that is only to end it. Safe to cancel.
    pub async fn next_intent(&mut self) -> Result<Intent> {
        let is_working = self.progress.is_some();
        loop {
            while let Some(input) = self.typed.pop_front() {
                if let Input::Report(TerminalReport::Background(rgb)) = input {
                    self.on_light_terminal = tty::is_light(rgb);
                    self.show_theme(None);
                }
                match self.view.input(input, is_working) {
                    Some(Wish::Send(message)) => self.view.queue.push_back(message),
                    Some(Wish::Preview(name)) => self.show_theme(name.as_deref()),
                    Some(Wish::Interrupt) => return Ok(Intent::Interrupt),
                    Some(Wish::Quit) => return Ok(Intent::Quit),
                    None => {}
                }
                if !is_working && !self.view.queue.is_empty() {
                    break;
                }
            }
            if !is_working && let Some(message) = self.view.queue.pop_front() {
                return Ok(Intent::Send(message));
            }
            self.drain_progress();
            self.devices.draw(|canvas| self.view.draw(canvas, is_working));
            let state = if is_working { PaneState::Working } else { PaneState::Idle };
            self.devices.report(Report { state, session: self.session.clone() }).await;
            let happening = tokio::select! {
                biased;
                happening = self.devices.next() => happening?,
                Some(progress) = or_never(self.progress.as_mut().map(UnboundedReceiver::recv)) => {
                    self.take_progress(progress);
                    Happening::Nudge
                }
            };
            match happening {
                Happening::Typed(inputs) => self.typed.extend(inputs),
                Happening::Signalled => return Ok(Intent::Signalled),
                Happening::Refused(reason) => self.notice(reason),
                Happening::Told(Event::Message { text }) => self.view.queue.push_back(text.as_str().into()),
                Happening::Told(Event::TextWanted { id })
                    if let Some(workspace) = &mut self.devices.workspace =>
                {
                    workspace.send(&ToServer::Text { id, text: self.view.transcript.text() }).await;
                }
                Happening::Told(Event::Theme { name, on_light_terminal }) => {
                    (self.theme_name, self.on_light_terminal) = (name, on_light_terminal);
                    self.show_theme(None);
                    if !is_working {
                        return Ok(Intent::Reconfigure);
                    }
                }
                Happening::Told(_) | Happening::Nudge => {}
            }
        }
    }
}
