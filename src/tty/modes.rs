//! Taking a terminal over, and giving it back as it was on every way out.

use std::io::{self, Write};
use std::panic;
use std::sync::Mutex;
use std::thread::{self, ThreadId};

use crossterm::cursor::{SetCursorStyle, Show};
use crossterm::event::{
    DisableBracketedPaste, DisableFocusChange, DisableMouseCapture, EnableBracketedPaste, EnableFocusChange,
    KeyboardEnhancementFlags, PopKeyboardEnhancementFlags, PushKeyboardEnhancementFlags,
};
use crossterm::style::{Attribute, Print, SetAttribute};
use crossterm::terminal::{
    self, DisableLineWrap, EnableLineWrap, EnterAlternateScreen, LeaveAlternateScreen,
};
use crossterm::{execute, queue};

use futures_util::future::select_all;
use tokio::signal::unix::{SignalKind, signal};

use crate::layout::Size;

/// The thread that holds the terminal, while one does.
static HOLDER: Mutex<Option<ThreadId>> = Mutex::new(None);

/// While this lives, the terminal is in raw mode and on its alternate screen.
pub struct Takeover(());

impl Takeover {
    pub fn begin() -> io::Result<Self> {
        // Restoring before the panic's message is printed keeps the message on screen.
        let print_message = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            restore();
            print_message(info);
        }));
        terminal::enable_raw_mode()?;
        HOLDER.lock().map(|mut holder| *holder = Some(thread::current().id())).ok();
        let takeover = Self(());
        // Without wrapping, a character that is wider than we think cannot scroll the screen.
        queue!(io::stdout(), EnterAlternateScreen, DisableLineWrap, EnableBracketedPaste, EnableFocusChange)?;
        // The window's title is saved first.
        // Terminals ignore the keyboard protocol that they lack, so both are asked for: xterm's, then kitty's.
        let flags = KeyboardEnhancementFlags::DISAMBIGUATE_ESCAPE_CODES
            | KeyboardEnhancementFlags::REPORT_ALTERNATE_KEYS;
        execute!(io::stdout(), Print("\x1b[22;2t\x1b[>4;2m"), PushKeyboardEnhancementFlags(flags))?;
        Ok(takeover)
    }
}

impl Drop for Takeover {
    fn drop(&mut self) {
        restore();
    }
}

fn restore() {
    let held_here = |holder: &mut ThreadId| *holder == thread::current().id();
    if HOLDER.lock().is_ok_and(|mut holder| holder.take_if(held_here).is_some()) {
        // The terminal may be gone, and then there is nothing to restore.
        io::stdout().write_all(&restore_sequence()).and_then(|()| io::stdout().flush()).ok();
        terminal::disable_raw_mode().ok();
    }
}

/// Undoes all that a takeover and a [`super::Painter`] may have set.
pub fn restore_sequence() -> Vec<u8> {
    // CAN abandons a sequence that a half-written frame left open.
    let mut bytes = b"\x18\x1b[?2026l\x1b[?2031l\x1b[>4m\x1b]8;;\x1b\\\x1b]112\x1b\\\x1b[23;2t".to_vec();
    queue!(bytes, PopKeyboardEnhancementFlags, DisableMouseCapture, DisableFocusChange).ok();
    let reset = SetAttribute(Attribute::Reset);
    queue!(
        bytes,
        reset,
        SetCursorStyle::DefaultUserShape,
        Show,
        DisableBracketedPaste,
        EnableLineWrap,
        LeaveAlternateScreen
    )
    .ok();
    bytes
}

/// Asks for the default colours, and to be told when the terminal switches between light and dark.
pub const ASK_COLORS: &[u8] = b"\x1b[?2031h\x1b]10;?\x1b\\\x1b]11;?\x1b\\";

/// Turns mouse reports on. Those for `hover` would wake us at every movement, so they come on request.
pub fn mouse_sequence(hover: bool) -> &'static [u8] {
    if hover { b"\x1b[?1003h" } else { b"\x1b[?1003l\x1b[?1002h\x1b[?1006h" }
}

/// The size of this process's terminal.
pub fn size() -> Size {
    // A serial line or a new PTY may report no size at all.
    let reported = terminal::window_size().ok().filter(|size| size.columns > 0 && size.rows > 0);
    reported
        .map_or(Size { cols: 80, rows: 24 }, |size| Size { cols: size.columns, rows: size.rows }.clamped())
}

/// Catches the signals that ask a process to end, so that it can tidy up first.
pub fn told_to_end() -> io::Result<impl Future<Output = ()>> {
    let kinds = [SignalKind::terminate(), SignalKind::hangup(), SignalKind::interrupt(), SignalKind::quit()];
    let mut signals = kinds.map(signal).into_iter().collect::<io::Result<Vec<_>>>()?;
    Ok(async move {
        select_all(signals.iter_mut().map(|signal| Box::pin(signal.recv()))).await;
    })
}
