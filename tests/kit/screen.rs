//! The user's terminal: a program on a PTY, and the screen that it has drawn.

use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::sync::{Arc, Mutex, MutexGuard, Weak};
use std::thread;

use base64::prelude::{BASE64_STANDARD, Engine};
use nix::poll::{PollFd, PollFlags, poll};
use nix::sys::termios::LocalFlags;
use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};

use super::{Home, eventually};

pub struct Seen {
    pub terminal: vt100::Parser,
    /// Every byte that was sent to the terminal.
    pub raw: Vec<u8>,
}

/// Dropping it closes the terminal, as closing its window would.
pub struct Screen {
    master: Box<dyn MasterPty + Send>,
    keyboard: File,
    child: Box<dyn Child + Send + Sync>,
    seen: Arc<Mutex<Seen>>,
}

fn pty_size((cols, rows): (u16, u16)) -> PtySize {
    PtySize { cols, rows, ..PtySize::default() }
}

impl Screen {
    pub fn open(home: &Home, argv: &[&str], size: (u16, u16)) -> Self {
        let pair = native_pty_system().openpty(pty_size(size)).unwrap();
        let mut command = CommandBuilder::from_argv(argv.iter().map(Into::into).collect());
        command.env_clear();
        home.environment.iter().for_each(|(name, value)| command.env(name, value));
        command.cwd(&home.repo);
        let child = pair.slave.spawn_command(command).unwrap();
        // SAFETY: `pair.master` keeps the descriptor open for the length of this borrow.
        let keyboard = File::from(
            unsafe { BorrowedFd::borrow_raw(pair.master.as_raw_fd().unwrap()) }.try_clone_to_owned().unwrap(),
        );
        let terminal = vt100::Parser::new(size.1.try_into().unwrap(), size.0.try_into().unwrap(), 0);
        let seen = Arc::new(Mutex::new(Seen { terminal, raw: Vec::new() }));
        let (output, watched) = (keyboard.try_clone().unwrap(), Arc::downgrade(&seen));
        thread::spawn(move || watch(output, &watched));
        Self { master: pair.master, keyboard, child, seen }
    }

    /// While this is held, the terminal reads nothing, like one behind a stalled connection.
    pub fn seen(&self) -> MutexGuard<'_, Seen> {
        self.seen.lock().unwrap()
    }

    /// Types keys in Vim's notation.
    pub fn press(&self, keys: &str) {
        for key in forge::keys::parse_notation(keys) {
            self.send(forge::keys::encode(key, Default::default()));
        }
    }

    pub fn send(&self, bytes: impl AsRef<[u8]>) {
        (&self.keyboard).write_all(bytes.as_ref()).unwrap();
    }

    /// `code` is xterm's number for the button and modifiers, and `last` is `m` for a release.
    pub fn mouse(&self, code: u8, (x, y): (u16, u16), last: char) {
        self.send(format!("\x1b[<{code};{};{}{last}", x + 1, y + 1));
    }

    pub fn click(&self, at: (u16, u16)) {
        self.mouse(0, at, 'M');
        self.mouse(0, at, 'm');
    }

    pub fn drag(&self, code: u8, from: (u16, u16), to: (u16, u16)) {
        self.mouse(code, from, 'M');
        self.mouse(code + 32, to, 'M');
        self.mouse(code, to, 'm');
    }

    /// Waits for the terminal to be told, by OSC 52, to put exactly this on the clipboard.
    #[track_caller]
    pub fn wait_for_copy(&self, expected: &str) {
        eventually(|| {
            let raw = String::from_utf8_lossy(&self.seen().raw).into_owned();
            let encoded =
                raw.rsplit_once("\x1b]52;c;").and_then(|(_, rest)| rest.split(['\x1b', '\x07']).next());
            let copied =
                encoded.and_then(|encoded| String::from_utf8(BASE64_STANDARD.decode(encoded).ok()?).ok());
            if copied.as_deref() == Some(expected) {
                Ok(())
            } else {
                Err(format!("{copied:?} was copied, not {expected:?}:\n{}", self.text()))
            }
        });
    }

    pub fn resize(&self, size: (u16, u16)) {
        self.seen().terminal.set_size(size.1.try_into().unwrap(), size.0.try_into().unwrap());
        self.master.resize(pty_size(size)).unwrap();
    }

    /// Each row ends in one space, whether or not the terminal was sent any there.
    pub fn text(&self) -> String {
        self.seen().terminal.screen().rows(0, u16::MAX).map(|row| format!("{} \n", row.trim_end())).collect()
    }

    #[track_caller]
    pub fn wait_until(&self, what: &str, holds: impl Fn(&str) -> bool) {
        eventually(|| {
            let text = self.text();
            holds(&text).then_some(()).ok_or_else(|| format!("the screen never {what}:\n{text}"))
        });
    }

    #[track_caller]
    pub fn wait_for(&self, text: &str) {
        self.wait_until(&format!("showed {text:?}"), |screen| screen.contains(text));
    }

    #[track_caller]
    pub fn wait_for_no(&self, text: &str) {
        self.wait_until(&format!("lost {text:?}"), |screen| !screen.contains(text));
    }

    /// The column and row at which `text` starts, once it shows.
    #[track_caller]
    pub fn find(&self, text: &str) -> (u16, u16) {
        eventually(|| {
            let screen = self.text();
            let column =
                |row: &str| Some(unicode_width::UnicodeWidthStr::width(&row[..row.find(text)?]) as u16);
            let found = screen.lines().zip(0..).find_map(|(row, y)| Some((column(row)?, y)));
            found.ok_or_else(|| format!("the screen never showed {text:?}:\n{screen}"))
        })
    }

    /// The cell in which `text` starts.
    #[track_caller]
    pub fn cell_at(&self, text: &str) -> vt100::Cell {
        let (x, y) = self.find(text);
        self.seen().terminal.screen().cell(y, x).unwrap().clone()
    }

    pub fn pid(&self) -> u64 {
        self.child.process_id().unwrap().into()
    }

    #[track_caller]
    pub fn wait_for_exit(&mut self) -> u32 {
        eventually(|| self.child.try_wait().unwrap().ok_or_else(|| "the program never ended".to_owned()))
            .exit_code()
    }

    /// Waits until the terminal is fit for a shell again.
    #[track_caller]
    pub fn wait_until_restored(&self) {
        self.wait_until("was restored", |_| {
            let seen = self.seen();
            let screen = seen.terminal.screen();
            let is_cooked =
                self.master.get_termios().unwrap().local_flags.bits() & LocalFlags::ECHO.bits() != 0;
            let reports_mouse = screen.mouse_protocol_mode() != vt100::MouseProtocolMode::None;
            is_cooked
                && !(screen.alternate_screen()
                    || screen.hide_cursor()
                    || screen.bracketed_paste()
                    || reports_mouse)
        });
    }
}

/// Polls, so that it lets go of the terminal when the [`Screen`] does.
fn watch(mut output: File, seen: &Weak<Mutex<Seen>>) {
    let mut bytes = vec![0; 64 << 10];
    while let Some(seen) = seen.upgrade() {
        if poll(&mut [PollFd::new(output.as_fd(), PollFlags::POLLIN)], 20_u8) == Ok(1) {
            let (Ok(length @ 1..), Ok(mut seen)) = (output.read(&mut bytes), seen.lock()) else { return };
            seen.terminal.process(&bytes[..length]);
            seen.raw.extend_from_slice(&bytes[..length]);
        }
    }
}
