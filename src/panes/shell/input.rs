//! Where a terminal pane's input goes: to its program, or to copy mode.

use std::task::Context;
use std::time::Instant;

use anyhow::{Context as _, Result};

use super::copy::{CopyMode, Step};
use super::launch::Program;
use super::{Activity, Process, ShellPane, TITLE_DELAY};
use crate::keys::{Code, Input, Key, Mods, Mouse, MouseAction};
use crate::paths::{self, AnyPath};
use crate::protocol::Location;

impl ShellPane {
    pub(super) fn take_input(&mut self, input: Input) {
        match (input, &mut self.copy) {
            (Input::Mouse(mouse), _) => self.mouse(mouse),
            (Input::Key(key), Some(copy)) => {
                let step = copy.key(key);
                self.follow(step);
            }
            (Input::Escaped(key), Some(_)) => {
                [Key::ESC, key].into_iter().for_each(|key| self.take_input(Input::Key(key)))
            }
            (input @ Input::Paste(_), _) => {
                self.copy = None;
                self.type_in(&input);
            }
            (input, _) => self.type_in(&input),
        }
    }

    fn type_in(&mut self, input: &Input) {
        let bytes = self.terminal.encode(input);
        if bytes.is_empty() {
            return;
        }
        self.activity = Activity { last: Instant::now(), line_at_input: self.terminal.first_screen_line() };
        let is_enter = *input == Input::Key(Key::ENTER);
        match &mut self.process {
            Process::Running { pty, .. } => {
                if bytes == b"\x03" {
                    pty.clear_way_for_interrupt();
                }
                pty.write(&mut Context::from_waker(&self.link.waker), &bytes);
            }
            _ if is_enter => self.restart(),
            _ => {}
        }
        if is_enter {
            self.title_check.set(&self.link.waker, TITLE_DELAY);
        }
    }

    fn mouse(&mut self, mouse: Mouse) {
        if self.copy.is_none() {
            if self.terminal.wants_mouse() && self.pty().is_some() && !mouse.mods.has(Mods::SHIFT) {
                return self.type_in(&Input::Mouse(mouse));
            }
            match (mouse.action, mouse.scroll()) {
                // A pager has no history to scroll, so the wheel works its arrow keys.
                (_, Some(rows)) if self.terminal.is_full_screen() && !mouse.mods.has(Mods::SHIFT) => {
                    let mods = if let Program::Agent(_) = self.program { Mods::SHIFT } else { Mods::NONE };
                    let key = Input::Key(Key::new(if rows < 0 { Code::Up } else { Code::Down }, mods));
                    return (0..rows.abs()).for_each(|_| self.type_in(&key));
                }
                (MouseAction::Press(Mouse::LEFT, 1), _) => return self.pressed_at = Some(mouse),
                (MouseAction::Press(Mouse::LEFT, _) | MouseAction::Drag(Mouse::LEFT), _) | (_, Some(..0)) => {
                }
                _ => return self.pressed_at = None,
            }
        }
        let copy = self.copy.get_or_insert_with(|| CopyMode::new(&mut self.terminal, self.size, true));
        self.pressed_at.take().map(|press| copy.mouse(press));
        let step = copy.mouse(mouse);
        self.follow(step);
    }

    pub fn enter_copy_mode(&mut self, page_up: bool) {
        let copy = self.copy.get_or_insert_with(|| CopyMode::new(&mut self.terminal, self.size, false));
        if page_up {
            copy.key(Key::plain(Code::PageUp));
        }
    }

    pub fn is_in_copy_mode(&self) -> bool {
        self.copy.is_some()
    }

    pub fn wants_hover(&self) -> bool {
        self.terminal.wants_hover()
    }

    fn follow(&mut self, step: Step) {
        match step {
            Step::Stay => {}
            Step::Leave => self.copy = None,
            Step::Copy { text, then_leave } => {
                self.link.shared.copy(&text);
                self.copy.take_if(|_| then_leave);
            }
            Step::OpenInEditor => self.open_history(),
        }
    }

    /// Writes the history to a private file, off the loop, and then has the editor open it.
    pub fn open_history(&mut self) {
        let copy = self.copy.take().unwrap_or_else(|| CopyMode::new(&mut self.terminal, self.size, false));
        let (history, line) = (copy.text.history().clone(), copy.cursor_line() + 1);
        let (site, id) = (self.link.shared.site.clone(), self.link.id);
        self.export.start(&self.link.waker, move || -> Result<Location> {
            let folder = site.runtime_file("history")?;
            let path = folder.join(format!("pane-{id}.txt"));
            let written = paths::create_private_dir(&folder)
                .and_then(|()| std::fs::write(&path, history.text_from(0) + "\n"));
            written.with_context(|| format!("cannot write {}", path.display()))?;
            Ok(Location { path: AnyPath(path), line: Some(line), column: None })
        });
    }
}
