//! Reading a pane's program, in turns that leave room for keys and for other panes.

use std::path::PathBuf;
use std::task::{Context, Poll};
use std::time::{Duration, Instant};

use super::launch::Program;
use super::{Process, ShellPane};
use crate::panes::Effect;
use crate::panes::job::Alarm;
use crate::terminal::Signals;

/// After this long, a flooding pane lets keys and other panes have their turn.
const READ_TURN: Duration = Duration::from_micros(80);
/// Linux hands over 4 KiB at a time, but other systems more.
const READ_SIZE: usize = 16 << 10;
/// The screen of a flooding pane that nobody draws is brought up to date this often, for scripts.
const FLOOD_LAG: Duration = Duration::from_millis(20);
/// More than a PTY holds, but an end to reading if an orphan goes on writing.
const READS_AFTER_EXIT: usize = 64;
/// A program that asks without reading the answers gets no more of them.
const REPLY_BACKLOG: usize = 64 << 10;

#[derive(Default)]
pub struct Output {
    /// Rings when held output is due on the screen.
    lag: Alarm,
    caught_up: Option<Instant>,
    /// The folder that the program last reported, and the one that its process was in then.
    pub reported_folder: Option<(PathBuf, Option<PathBuf>)>,
}

impl ShellPane {
    pub(super) fn read_output(&mut self) {
        let Process::Running { pty, since, is_up } = &mut self.process else { return };
        let context = &mut Context::from_waker(&self.link.waker);
        self.terminal.set_default_colors(self.link.shared.default_colors.get());
        let mut bytes = [0; READ_SIZE];
        let began = Instant::now();
        while let Poll::Ready(length @ 1..) = pty.poll_read(context, &mut bytes) {
            self.terminal.feed(&bytes[..length]);
            self.activity.last = Instant::now();
            *is_up |= matches!(self.program, Program::LoginShell);
            if self.activity.last - began > READ_TURN {
                self.link.waker.wake_by_ref();
                break;
            }
        }
        let exit = pty.poll_exit(context);
        if exit.is_ready() {
            for _ in 0..READS_AFTER_EXIT {
                let length @ 1.. = pty.read_rest(&mut bytes) else { break };
                self.terminal.feed(&bytes[..length]);
            }
            self.terminal.finish();
        } else if !self.output.lag.is_pending(&self.link.waker) {
            if self.output.caught_up.is_none_or(|last| began - last >= FLOOD_LAG) {
                self.terminal.catch_up();
                self.output.caught_up = Some(began);
            }
            let flood = self.terminal.is_flooding().then_some(FLOOD_LAG);
            flood
                .or(self.terminal.frame_patience())
                .inspect(|delay| self.output.lag.set(&self.link.waker, FLOOD_LAG.min(*delay)));
        }
        let replies = self.terminal.take_replies();
        pty.write(context, if pty.unsent_len() < REPLY_BACKLOG { &replies } else { &[] });

        let Signals { bell, notification, copied, folder } = self.terminal.take_signals();
        if let Some(folder) = folder {
            self.output.reported_folder = Some((folder, pty.cwd()));
        }
        copied.inspect(|text| self.link.shared.copy(text));
        if bell || notification.is_some() {
            self.link.ask(Effect::Alert { bell, text: notification });
        }
        if let Poll::Ready(exit) = exit {
            let lasted = since.elapsed();
            self.end(exit, lasted);
        }
    }
}
