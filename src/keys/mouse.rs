//! Mouse events, and xterm's button codes for them.

use super::Mods;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mouse {
    pub action: MouseAction,
    pub mods: Mods,
    /// From 0: in the window as decoded, and in the pane once routed.
    pub x: u16,
    pub y: u16,
    /// Negative if a drag has left the pane at the top, and positive at the bottom.
    pub beyond: i8,
}

/// Buttons have xterm's numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MouseAction {
    /// With the number of quick presses in a row on this cell.
    Press(u8, u8),
    Drag(u8),
    Release(u8),
    Hover,
    Wheel(u8),
}

const MOTION: u8 = 32;
const WHEEL: u8 = 64;
const NO_BUTTON: u8 = 3;
const MOD_BITS: [(Mods, u8); 3] = [(Mods::SHIFT, 4), (Mods::ALT, 8), (Mods::CTRL, 16)];

impl Mouse {
    pub const LEFT: u8 = 0;
    /// How many rows one notch of the wheel scrolls.
    const NOTCH: isize = 3;

    /// From `CSI < code ; x ; y M`, or `m` for a release.
    pub(super) fn from_report(code: u8, (x, y): (u16, u16), is_release: bool) -> Self {
        let mods = MOD_BITS
            .iter()
            .filter(|(_, bit)| code & bit != 0)
            .fold(Mods::NONE, |mods, (modifier, _)| mods.with(*modifier));
        let button = code & 0b1100_0011;
        let action = match button {
            _ if is_release => MouseAction::Release(button),
            NO_BUTTON if code & MOTION != 0 => MouseAction::Hover,
            NO_BUTTON => MouseAction::Release(Self::LEFT),
            _ if code & MOTION != 0 => MouseAction::Drag(button),
            _ if button & !3 == WHEEL => MouseAction::Wheel(button),
            _ => MouseAction::Press(button, 1),
        };
        Self { action, mods, x: x.saturating_sub(1), y: y.saturating_sub(1), beyond: 0 }
    }

    /// Only the SGR encoding says which button was released.
    pub fn code(self, names_released_button: bool) -> u8 {
        let base = match self.action {
            MouseAction::Release(_) if !names_released_button => NO_BUTTON,
            MouseAction::Press(button, _) | MouseAction::Release(button) | MouseAction::Wheel(button) => {
                button
            }
            MouseAction::Drag(button) => button | MOTION,
            MouseAction::Hover => NO_BUTTON | MOTION,
        };
        MOD_BITS
            .iter()
            .filter(|(modifier, _)| self.mods.has(*modifier))
            .fold(base, |code, (_, bit)| code | bit)
    }

    /// Rows to scroll down by, if this is the vertical wheel.
    pub fn scroll(self) -> Option<isize> {
        match self.action {
            MouseAction::Wheel(WHEEL) => Some(-Self::NOTCH),
            MouseAction::Wheel(button) if button == WHEEL + 1 => Some(Self::NOTCH),
            _ => None,
        }
    }
}
