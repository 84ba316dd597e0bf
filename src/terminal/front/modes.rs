//! The modes that programs switch on and off, and resetting them.

use super::{Cursor, Front, Margins};
use crate::keys::KeyModes;

/// kitty's protocol asks for a bound on its stack, and leaves the number open.
const KITTY_STACK_DEPTH: usize = 16;
const KITTY_FLAGS: u16 = 0b1_1111;

/// The modes that decide which mouse events are reported, from the fewest to the most.
pub const MOUSE_TRACKING: [u16; 4] = [9, 1000, 1002, 1003];
const MOUSE_ENCODINGS: [u16; 3] = [1005, 1006, 1015];

/// All are off, or zero, in a new terminal.
#[derive(Default)]
pub struct Modes {
    pub keys: KeyModes,
    /// The number of the mode that is on.
    pub mouse_tracking: u16,
    pub mouse_encoding: u16,
    pub bracketed_paste: bool,
    pub reports_focus: bool,
    /// A frame is being drawn, which should be shown only whole.
    pub is_synchronised: bool,
    pub is_full_screen: bool,
    pub is_reversed: bool,
    pub hides_cursor: bool,
    pub cursor_shape: u8,
    pub(super) insert: bool,
    pub(super) newline: bool,
    pub(super) no_wrap: bool,
    pub(super) origin: bool,
    pub(super) allows_column_margins: bool,
    /// Nothing while they are the default ones.
    pub(super) tab_stops: Option<Vec<u16>>,
    allows_132_columns: bool,
    application_keypad: bool,
    cursor_blinks: bool,
    /// For the main screen, and for the alternate one.
    kitty_stacks: [Vec<u8>; 2],
}

impl Modes {
    pub(super) fn ansi(&mut self, mode: u16) -> Option<&mut bool> {
        match mode {
            4 => Some(&mut self.insert),
            20 => Some(&mut self.newline),
            _ => None,
        }
    }

    pub(super) fn set_ansi(&mut self, mode: u16, on: bool) {
        self.ansi(mode).into_iter().for_each(|flag| *flag = on);
    }

    /// A private mode that is one flag, and whether the flag says its opposite.
    fn flag(&mut self, mode: u16) -> Option<(&mut bool, bool)> {
        Some(match mode {
            1 => (&mut self.keys.application_cursor, false),
            5 => (&mut self.is_reversed, false),
            6 => (&mut self.origin, false),
            7 => (&mut self.no_wrap, true),
            12 => (&mut self.cursor_blinks, false),
            25 => (&mut self.hides_cursor, true),
            40 => (&mut self.allows_132_columns, false),
            66 => (&mut self.application_keypad, false),
            69 => (&mut self.allows_column_margins, false),
            1004 => (&mut self.reports_focus, false),
            2004 => (&mut self.bracketed_paste, false),
            2026 => (&mut self.is_synchronised, false),
            _ => return None,
        })
    }

    /// Nothing for a mode that we do not have.
    pub(super) fn private(&mut self, mode: u16) -> Option<bool> {
        match mode {
            47 | 1047 | 1049 => Some(self.is_full_screen),
            _ if MOUSE_TRACKING.contains(&mode) => Some(self.mouse_tracking == mode),
            _ if MOUSE_ENCODINGS.contains(&mode) => Some(self.mouse_encoding == mode),
            _ => self.flag(mode).map(|(flag, is_opposite)| *flag != is_opposite),
        }
    }

    /// `lead` is `>` to push, `<` to pop, and `=` to change the top.
    pub(super) fn change_kitty_flags(&mut self, lead: u8, number: u16, how: u16) {
        let (stack, flags) =
            (&mut self.kitty_stacks[usize::from(self.is_full_screen)], (number & KITTY_FLAGS) as u8);
        if lead == b'<' {
            stack.truncate(stack.len().saturating_sub(number.max(1).into()));
        } else {
            let old = if lead == b'=' { stack.pop().unwrap_or(0) } else { 0 };
            stack.drain(..stack.len().saturating_sub(KITTY_STACK_DEPTH - 1));
            stack.push(match how {
                2 => old | flags,
                3 => old & !flags,
                _ => flags,
            });
        }
        self.take_kitty_flags();
    }

    fn take_kitty_flags(&mut self) {
        self.keys.kitty = self.kitty_stacks[usize::from(self.is_full_screen)].last().copied().unwrap_or(0);
    }
}

impl Front {
    pub(super) fn set_private_mode(&mut self, mode: u16, on: bool) {
        if let Some((flag, is_opposite)) = self.modes.flag(mode) {
            *flag = on != is_opposite;
        }
        match mode {
            // The width is the layout's to decide, but the rest of the switch happens.
            3 if self.modes.allows_132_columns => {
                self.margins = Margins::none(self.grid.size());
                self.set_row_margins(0, 0);
                self.erase_display(2);
            }
            6 => self.go_to(Some(0), Some(0)),
            69 if !on => self.margins.cols = 0..self.grid.size().cols,
            47 | 1047 => {
                if mode == 1047 && !on && self.modes.is_full_screen {
                    self.erase_display(2);
                }
                self.switch_screen(on);
            }
            1048 if on => self.save_cursor(),
            1049 if on && !self.modes.is_full_screen => {
                self.save_cursor();
                self.switch_screen(true);
                self.erase_display(2);
            }
            1048 | 1049 if !on => {
                self.switch_screen(self.modes.is_full_screen && mode == 1048);
                self.restore_cursor();
            }
            _ if MOUSE_TRACKING.contains(&mode) => self.modes.mouse_tracking = if on { mode } else { 0 },
            _ if MOUSE_ENCODINGS.contains(&mode) && (on || self.modes.mouse_encoding == mode) => {
                self.modes.mouse_encoding = if on { mode } else { 0 }
            }
            _ => {}
        }
    }

    /// vt100 gives each screen its own cursor and margins, where a terminal has one set.
    pub(super) fn switch_screen(&mut self, to_alternate: bool) {
        if std::mem::replace(&mut self.modes.is_full_screen, to_alternate) != to_alternate {
            let (row, col) = self.position();
            self.grid.pin_styles(to_alternate);
            self.grid.sequence("?", [47], if to_alternate { 'h' } else { 'l' });
            self.send_margins();
            self.place(row, col);
            self.modes.take_kitty_flags();
        }
    }

    pub(super) fn soft_reset(&mut self) {
        let (row, col) = self.position();
        let modes = &mut self.modes;
        (modes.insert, modes.no_wrap, modes.origin, modes.hides_cursor, modes.allows_column_margins) =
            Default::default();
        (modes.keys.application_cursor, modes.application_keypad, modes.cursor_shape) = Default::default();
        (self.cursor, self.margins) = (Cursor::default(), Margins::none(self.grid.size()));
        self.grid.set_pen(&self.cursor.pen);
        self.send_margins();
        self.place(row, col);
    }

    /// The history stays, with the main screen added to it.
    pub(super) fn reset(&mut self) {
        self.switch_screen(false);
        self.retire_screen();
        self.grid.write("\x1bc");
        (self.modes, self.cursor, self.margins) =
            (Modes::default(), Cursor::default(), Margins::none(self.grid.size()));
        self.appearance.reset_colors();
    }
}
