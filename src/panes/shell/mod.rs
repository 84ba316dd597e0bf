//! A program on a PTY: the user's shell, one command, or the agent.

mod copy;
mod input;
mod launch;
mod output;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result};
use ratatui::buffer::Buffer;
use ratatui::layout::Position;
use serde::{Deserialize, Serialize};

use super::job::{Alarm, Job};
use super::{Drawn, Effect, Ending, Link, Pane, View};
use crate::keys::{Input, Mouse};
use crate::layout::{Kind, PaneSpec, Size};
use crate::paths::AnyPath;
use crate::protocol::{Location, PaneState, PaneText, Part, Report};
use crate::terminal::{Command, Exit, Pty, Terminal};
use crate::text;
use crate::tty::Cursor;
use copy::CopyMode;
use launch::Program;

/// A silent command tells nobody that it has started, so the title is checked once after Enter.
const TITLE_DELAY: Duration = Duration::from_millis(150);
/// A shell that ends this soon with an error has something to say, so its pane stays.
const FAILED_START: Duration = Duration::from_secs(1);

enum Process {
    /// Starts on Enter.
    Held,
    Running {
        pty: Pty,
        since: Instant,
        is_up: bool,
    },
    Ended(Exit),
}

#[derive(Default, Serialize, Deserialize)]
struct Saved {
    session: Option<String>,
}

/// When the pane was last active, for scripts that wait on it.
struct Activity {
    last: Instant,
    /// The first line that the last input can have caused.
    line_at_input: usize,
}

pub struct ShellPane {
    link: Link,
    program: Program,
    cwd: PathBuf,
    size: Size,
    terminal: Terminal,
    process: Process,
    /// What the process last said of itself over the control socket.
    reported: Option<PaneState>,
    activity: Activity,
    output: output::Output,
    title_check: Alarm,
    copy: Option<CopyMode>,
    /// A press that may become a drag.
    pressed_at: Option<Mouse>,
    export: Job<Result<Location>>,
    /// The canvas holds copy mode's view, not the screen's.
    drew_copy: bool,
}

impl ShellPane {
    pub fn new(spec: &PaneSpec, link: Link, size: Size, hold: bool) -> Result<Self> {
        let program = match (spec.kind, &spec.command) {
            (Kind::Agent, _) => Program::Agent(super::saved_state::<Saved>(spec).session),
            (_, Some(command)) => Program::Command(command.clone()),
            (_, None) => Program::LoginShell,
        };
        let terminal = Terminal::new(size, link.shared.settings.borrow().terminal.scrollback);
        let mut pane = Self {
            cwd: link.folder(spec),
            link,
            program,
            size,
            terminal,
            process: Process::Held,
            reported: None,
            activity: Activity { last: Instant::now(), line_at_input: 0 },
            output: output::Output::default(),
            title_check: Alarm::default(),
            copy: None,
            pressed_at: None,
            export: Job::default(),
            drew_copy: false,
        };
        if let Some(cwd) = spec.cwd.as_ref().filter(|cwd| !pane.link.shared.site.absolute(&cwd.0).is_dir()) {
            pane.link.ask(Effect::Notice(format!(
                "There is no folder {}, so pane {} opens at the root.",
                cwd.0.display(),
                pane.link.id
            )));
        }
        match &spec.command {
            Some(command) if hold => pane.print(&format!("Press Enter to run: {command}")),
            _ => pane.start()?,
        }
        Ok(pane)
    }

    /// The state of an agent pane that is to open `session`.
    pub fn state_for_session(session: &str) -> Option<serde_json::Value> {
        serde_json::to_value(Saved { session: Some(session.to_owned()) }).ok()
    }

    pub fn session(&self) -> Option<&str> {
        if let Program::Agent(session) = &self.program { session.as_deref() } else { None }
    }

    /// For a command that is an errand, whose output nobody needs to see.
    pub fn close_on_success(&mut self) {
        if let Program::Command(command) = &self.program {
            self.program = Program::Errand(command.clone());
        }
    }

    pub fn pid(&self) -> Option<u32> {
        self.pty().map(Pty::pid)
    }

    pub fn report(&mut self, report: Report) {
        if let Program::Agent(session) = &mut self.program {
            *session = report.session;
        }
        if let Process::Running { is_up, .. } = &mut self.process {
            *is_up = true;
            self.reported = Some(report.state);
        }
        self.activity.last = Instant::now();
    }

    /// The process that reported has let go of the control socket.
    pub fn forget_report(&mut self) {
        self.reported = None;
    }

    pub fn last_activity(&self) -> Instant {
        self.activity.last
    }

    /// The screen, and what has scrolled off it since the last input or since line `seen`, which moves on.
    pub fn unseen_text(&self, seen: &mut Option<usize>) -> String {
        let first = seen.replace(self.terminal.first_screen_line()).unwrap_or(self.activity.line_at_input);
        self.terminal.transcript().text_from(first.min(self.terminal.first_screen_line()))
    }

    fn pty(&self) -> Option<&Pty> {
        if let Process::Running { pty, .. } = &self.process { Some(pty) } else { None }
    }

    fn print(&mut self, message: &str) {
        self.terminal.feed(format!("{}\r\n", text::printable(message).replace('\n', "\r\n")).as_bytes());
        self.terminal.catch_up();
    }

    fn start(&mut self) -> Result<()> {
        let pty = Pty::spawn(self.program.launch(&self.link, &self.cwd), self.size).map_err(|error| {
            // portable-pty follows its reason with the whole of PATH.
            let reason = format!("{error:#}").split(" in PATH").next().unwrap_or_default().replace('\n', " ");
            anyhow::anyhow!(reason.replace("because: No viable candidates found", "(command not found)"))
        });
        let is_up = matches!(self.program, Program::Command(_));
        self.process =
            Process::Running { pty: pty.context("cannot start the pane")?, since: Instant::now(), is_up };
        self.link.waker.wake_by_ref();
        Ok(())
    }

    fn restart(&mut self) {
        self.terminal = Terminal::new(self.size, self.link.shared.settings.borrow().terminal.scrollback);
        self.activity.line_at_input = 0;
        if let Err(error) = self.start() {
            self.print(&format!("{error:#}"));
            self.link.waker.wake_by_ref();
        }
    }

    fn end(&mut self, exit: Exit, lasted: Duration) {
        self.process = Process::Ended(exit);
        self.reported = None;
        let is_done = match self.program {
            Program::LoginShell => exit == Exit(0) || lasted > FAILED_START,
            Program::Agent(_) | Program::Errand(_) => exit == Exit(0),
            Program::Command(_) => false,
        };
        if is_done {
            self.link.ask(Effect::Close);
        }
    }

    /// Nothing if the marks have stopped coming, as after `exec bash`, which leaves a command open for ever.
    fn last_command(&self) -> Option<&Command> {
        let is_lost = |command: &&Command| {
            command.exit_code.is_none()
                && (command.line.starts_with("exec ") || self.pty().is_some_and(Pty::is_editing_a_line))
        };
        self.terminal.last_command().filter(|command| !is_lost(command))
    }

    /// What runs in a shell, or else how its last command failed.
    fn shell_detail(&self) -> Option<String> {
        let marked = self.last_command();
        let first_line = |line: &str| line.lines().next().unwrap_or_default().to_owned();
        let title = |must_be_fresh: bool| {
            self.terminal
                .title()
                .filter(|(_, is_fresh)| *is_fresh || !must_be_fresh)
                .map(|(title, _)| title.to_owned())
        };
        match marked.map(|command| (command.exit_code, &command.line)) {
            Some((None, line)) => title(true).or(Some(first_line(line))),
            Some((Some(code @ 1..), line)) => Some(format!("{} ✗ {code}", first_line(line))),
            _ => self.pty()?.job_command_line().or_else(|| title(false)),
        }
    }
}

impl Pane for ShellPane {
    fn title(&self) -> String {
        if let Some(copy) = &self.copy {
            return copy.title();
        }
        let ending = match self.process {
            Process::Ended(Exit(0)) => " ✓ · Enter reruns".into(),
            Process::Ended(Exit(code)) => format!(" ✗ {code} · Enter reruns"),
            _ => String::new(),
        };
        let detail = match &self.program {
            Program::Command(command) => {
                Some(self.terminal.title().map_or_else(|| command.to_string(), |(title, _)| title.to_owned()))
            }
            Program::Agent(_) => self.reported.filter(|state| *state != PaneState::Idle).map(PaneState::name),
            Program::LoginShell => self.shell_detail(),
            Program::Errand(_) => None,
        };
        format!("{}{ending}", detail.unwrap_or_default()).trim_start().to_owned()
    }

    fn draw(&mut self, canvas: &mut Buffer, view: &View) -> Drawn {
        let base =
            if matches!(self.program, Program::Agent(_)) { view.theme.text } else { view.theme.terminal };
        let drew_copy = std::mem::replace(&mut self.drew_copy, self.copy.is_some());
        if let Some(copy) = &self.copy {
            return Drawn::everything(view, copy.draw(canvas, view.area, base, view.theme));
        }
        let rows = self.terminal.draw(canvas, view.area, base, view.from_scratch || drew_copy);
        let cursor = self.terminal.cursor().filter(|_| self.pty().is_some());
        let cursor = cursor.map(|(x, y, shape)| Cursor {
            position: Position::new(view.area.x + x, view.area.y + y),
            shape,
            color: self.terminal.cursor_color(),
        });
        Drawn { rows, cursor }
    }

    fn input(&mut self, input: Input) {
        self.take_input(input);
    }

    fn update(&mut self) {
        self.title_check.is_pending(&self.link.waker);
        if let Some(exported) = self.export.take() {
            self.link.ask(exported.map_or_else(|error| Effect::Notice(format!("{error:#}")), Effect::Open));
        }
        self.read_output();
    }

    fn text(&self) -> String {
        self.terminal.screen_text()
    }

    fn read(&self, part: Part) -> Result<PaneText> {
        let history = || self.terminal.transcript().text_from(0);
        Ok(match (part, &self.program) {
            (Part::Screen, _) => PaneText::Plain { text: self.text() },
            (Part::Recent(lines), _) => PaneText::Plain {
                text: self
                    .terminal
                    .transcript()
                    .text_from(self.terminal.first_screen_line().saturating_sub(lines)),
            },
            (Part::History, _) => PaneText::Plain { text: history() },
            (Part::LastCommand, Program::Command(command)) => {
                let exit_code = if let Process::Ended(Exit(code)) = self.process { Some(code) } else { None };
                PaneText::Command { command: command.to_string(), exit_code, output: history() }
            }
            (Part::LastCommand, _) => {
                let last = self.last_command();
                let last = last.context(
                    "no command is known here: none has run, or this shell does not mark its commands",
                )?;
                let output = last.output(|| self.terminal.transcript());
                PaneText::Command { command: last.line.clone(), exit_code: last.exit_code, output }
            }
        })
    }

    fn describe(&self, spec: &mut PaneSpec) {
        let cwd = if let Program::LoginShell = self.program { self.cwd() } else { Some(self.cwd.clone()) };
        spec.cwd = cwd
            .map(|cwd| AnyPath(self.link.shared.site.relative(&cwd)))
            .filter(|cwd| *cwd != AnyPath::default());
        spec.state = self.session().and_then(Self::state_for_session);
    }

    fn resize(&mut self, size: Size) {
        self.size = size;
        self.terminal.resize(size);
        self.copy.iter_mut().for_each(|copy| copy.resize(size));
        self.pty().inspect(|pty| pty.resize(size));
    }

    fn configure(&mut self) {
        self.terminal.set_scrollback(self.link.shared.settings.borrow().terminal.scrollback);
    }

    fn is_busy(&self) -> bool {
        self.export.is_running()
    }

    fn is_ready(&self) -> bool {
        !matches!(self.process, Process::Running { is_up: false, .. })
    }

    fn state(&self) -> PaneState {
        let Process::Running { pty, .. } = &self.process else {
            return if let Process::Held = self.process { PaneState::Waiting } else { PaneState::Exited };
        };
        let in_command = self.last_command().is_some_and(|command| command.exit_code.is_none());
        match (self.reported, &self.program) {
            (Some(state), _) => state,
            (_, Program::Command(_) | Program::Errand(_)) => PaneState::Running,
            _ if in_command || pty.job().is_some() => PaneState::Running,
            _ => PaneState::Idle,
        }
    }

    fn background_job(&self) -> Option<String> {
        // Spawning returns before the `exec`. Until it has printed, the process may still be a copy of the server.
        self.pty()
            .filter(|_| matches!(self.program, Program::LoginShell) && self.is_ready())?
            .background_job()
    }

    fn cwd(&self) -> Option<PathBuf> {
        let actual = self.pty().and_then(Pty::cwd);
        // A report is of a nested shell, or has the path as it was typed. It holds until the shell itself moves.
        let reported =
            self.output.reported_folder.as_ref().filter(|(folder, then)| *then == actual && folder.is_dir());
        Some(reported.map(|(folder, _)| folder.clone()).or(actual).unwrap_or_else(|| self.cwd.clone()))
    }

    fn close(self: Box<Self>, _discard: bool) -> Option<Ending> {
        let Process::Running { pty, .. } = self.process else { return None };
        Some(Box::pin(pty.hang_up()))
    }
}
