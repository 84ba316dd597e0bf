//! One process on a pseudo-terminal, read and written without blocking.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::fd::BorrowedFd;
use std::os::unix::fs::OpenOptionsExt;
use std::path::PathBuf;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use anyhow::{Context as _, Result};
use nix::fcntl::{FcntlArg, OFlag, fcntl};
use nix::sys::signal::{Signal, killpg};
use nix::sys::termios::{FlushArg, LocalFlags, tcflush, tcgetattr};
use nix::sys::wait::{WaitPidFlag, WaitStatus, waitpid};
use nix::unistd::{Pid, getpgid, tcgetpgrp};
use portable_pty::{CommandBuilder, MasterPty, PtySize, native_pty_system};
use tokio::io::unix::AsyncFd;
use tokio::signal::unix::{SignalKind, signal};

use super::grid::SMALLEST;
use crate::layout::Size;

/// How long a process has to end after a hang-up, before it is killed.
const GRACE: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub struct Launch {
    /// Empty for `$SHELL` as a login shell.
    pub argv: Vec<OsString>,
    pub cwd: PathBuf,
    pub environment: Vec<(OsString, OsString)>,
}

/// As a shell reports it: 128 plus the number of a fatal signal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Exit(pub i32);

pub struct Pty {
    master: Box<dyn MasterPty + Send>,
    /// portable-pty's own reader blocks, and its writer types Ctrl+D when dropped.
    device: AsyncFd<File>,
    unsent: VecDeque<u8>,
    child: Child,
    /// `$SHELL`, which `/etc/shells` may not list.
    shell: Option<PathBuf>,
}

struct Child {
    pid: Pid,
    exit: Option<Exit>,
    any_child_ended: tokio::signal::unix::Signal,
}

fn pty_size(Size { cols, rows }: Size) -> PtySize {
    PtySize { rows: rows.max(SMALLEST), cols: cols.max(SMALLEST), ..PtySize::default() }
}

fn command_line(process: Pid) -> Option<String> {
    let words = fs::read(format!("/proc/{process}/cmdline")).ok()?;
    Some(String::from_utf8_lossy(&words).replace('\0', " ").trim_end().to_owned())
        .filter(|line| !line.is_empty())
}

impl Pty {
    pub fn spawn(launch: Launch, size: Size) -> Result<Self> {
        let mut command = if launch.argv.is_empty() {
            CommandBuilder::new_default_prog()
        } else {
            CommandBuilder::from_argv(launch.argv)
        };
        command.env_clear();
        launch.environment.iter().for_each(|(name, value)| command.env(name, value));
        command.cwd(launch.cwd);
        let shell = command.get_env("SHELL").map(PathBuf::from);

        let pair = native_pty_system().openpty(pty_size(size)).context("cannot open a pseudo-terminal")?;
        let descriptor = pair.master.as_raw_fd().context("the pseudo-terminal has no descriptor")?;
        // SAFETY: `pair.master` keeps the descriptor open for the length of this borrow.
        let descriptor = unsafe { BorrowedFd::borrow_raw(descriptor) }.try_clone_to_owned()?;
        fcntl(&descriptor, FcntlArg::F_SETFL(OFlag::O_NONBLOCK))?;
        // SAFETY: a `File` owns its descriptor, and it is never swapped for another.
        let device = unsafe { AsyncFd::register(File::from(descriptor)) }?;
        let any_child_ended = signal(SignalKind::child())?;
        let pid = pair.slave.spawn_command(command)?.process_id().context("the process has no id")?;
        let child = Child { pid: Pid::from_raw(pid as i32), exit: None, any_child_ended };
        Ok(Self { master: pair.master, device, unsent: VecDeque::new(), child, shell })
    }

    pub fn pid(&self) -> u32 {
        self.child.pid.as_raw() as u32
    }

    pub fn resize(&self, size: Size) {
        self.master.resize(pty_size(size)).ok();
    }

    /// Zero means that no process has the terminal open any more.
    pub fn poll_read(&mut self, context: &mut Context, bytes: &mut [u8]) -> Poll<usize> {
        loop {
            let Ok(mut readiness) = ready!(self.device.poll_read_ready(context)) else {
                return Poll::Ready(0);
            };
            if let Ok(read) = readiness.try_io(|device| device.get_ref().read(bytes)) {
                return Poll::Ready(read.unwrap_or(0));
            }
        }
    }

    /// Reads what an ended process left behind, which the reactor may not have noticed yet.
    pub fn read_rest(&mut self, bytes: &mut [u8]) -> usize {
        self.device.get_ref().read(bytes).unwrap_or(0)
    }

    /// Queues input, and writes as much of the queue as the program will take now.
    pub fn write(&mut self, context: &mut Context, bytes: &[u8]) {
        self.unsent.extend(bytes);
        while !self.unsent.is_empty() {
            match self.device.get_ref().write(self.unsent.as_slices().0) {
                Ok(written) => drop(self.unsent.drain(..written)),
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {
                    match self.device.poll_write_ready(context) {
                        Poll::Ready(Ok(mut readiness)) if !readiness.ready().is_write_closed() => {
                            readiness.clear_ready()
                        }
                        Poll::Ready(_) => self.unsent.clear(),
                        Poll::Pending => return,
                    }
                }
                Err(_) => self.unsent.clear(),
            }
        }
        self.unsent.shrink_to(256);
    }

    /// Ctrl+C must get past a paste that nobody reads. It discards typed input anyway, so that goes first.
    pub fn clear_way_for_interrupt(&mut self) {
        let raises_signal = || {
            tcgetattr(self.device.get_ref()).is_ok_and(|modes| modes.local_flags.contains(LocalFlags::ISIG))
        };
        if !self.unsent.is_empty() && raises_signal() {
            self.unsent.clear();
            let other_end = self.master.tty_name().and_then(|name| {
                File::options().read(true).custom_flags(OFlag::O_NOCTTY.bits()).open(name).ok()
            });
            tcflush(self.device.get_ref(), FlushArg::TCOFLUSH).ok();
            other_end.map(|other_end| tcflush(other_end, FlushArg::TCIFLUSH));
        }
    }

    pub fn unsent_len(&self) -> usize {
        self.unsent.len()
    }

    pub fn poll_exit(&mut self, context: &mut Context) -> Poll<Exit> {
        self.child.poll_exit(context)
    }

    /// The process group in the foreground, if it is not the first process's own.
    pub fn job(&self) -> Option<Pid> {
        tcgetpgrp(self.device.get_ref()).ok().filter(|group| *group != self.child.pid && group.as_raw() > 0)
    }

    /// The first process itself is reading key by key, as a shell does at its prompt.
    pub fn is_editing_a_line(&self) -> bool {
        self.job().is_none()
            && tcgetattr(self.device.get_ref())
                .is_ok_and(|modes| !modes.local_flags.contains(LocalFlags::ICANON))
    }

    pub fn job_command_line(&self) -> Option<String> {
        command_line(self.job()?)
    }

    /// For a shell: a job in its background, or the program that has replaced it by `exec`.
    pub fn background_job(&self) -> Option<String> {
        let shell = self.child.pid;
        let children = fs::read_to_string(format!("/proc/{shell}/task/{shell}/children")).unwrap_or_default();
        let mut children = children.split_whitespace().filter_map(|pid| pid.parse().ok()).map(Pid::from_raw);
        let is_replaced = || {
            let program = fs::read_link(format!("/proc/{shell}/exe")).ok();
            let shells = fs::read_to_string("/etc/shells").unwrap_or_default();
            let mut shells = shells.lines().map(PathBuf::from).chain(self.shell.clone());
            program.is_some() && !shells.any(|known| known.canonicalize().ok() == program)
        };
        // Each job has a process group of its own, which the helpers of a prompt have not.
        let job = children.find(|child| getpgid(Some(*child)).is_ok_and(|group| group != shell));
        command_line(job.or_else(|| is_replaced().then_some(shell))?)
    }

    pub fn cwd(&self) -> Option<PathBuf> {
        fs::read_link(format!("/proc/{}/cwd", self.child.pid)).ok().filter(|dir| dir.is_dir())
    }

    /// Ends the process as closing a terminal window would, and by force if it stays.
    pub fn hang_up(self) -> impl Future<Output = ()> {
        let job = self.job();
        let Self { mut child, .. } = self;
        let groups = [job, child.exit.is_none().then_some(child.pid)];
        let signal_all =
            move |signal| groups.iter().flatten().filter(|group| killpg(**group, signal).is_ok()).count();
        signal_all(Some(Signal::SIGHUP));
        async move {
            let mut exit = std::pin::pin!(std::future::poll_fn(|context| child.poll_exit(context)));
            let all_gone = async {
                exit.as_mut().await;
                // The job is not our child, so nothing announces its end.
                while signal_all(None) > 0 {
                    tokio::time::sleep(Duration::from_millis(5)).await;
                }
            };
            if tokio::time::timeout(GRACE, all_gone).await.is_err() {
                signal_all(Some(Signal::SIGKILL));
                tokio::time::timeout(GRACE, exit).await.ok();
            }
        }
    }
}

impl Child {
    fn poll_exit(&mut self, context: &mut Context) -> Poll<Exit> {
        loop {
            if let Some(exit) = self.exit {
                return Poll::Ready(exit);
            }
            ready!(self.any_child_ended.poll_recv(context));
            self.exit = match waitpid(self.pid, Some(WaitPidFlag::WNOHANG)) {
                Ok(WaitStatus::Exited(_, code)) => Some(Exit(code)),
                Ok(WaitStatus::Signaled(_, signal, _)) => Some(Exit(128 + signal as i32)),
                Ok(_) => None,
                Err(_) => Some(Exit(255)),
            };
        }
    }
}
