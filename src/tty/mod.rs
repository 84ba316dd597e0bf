//! The terminal that the user looks at: its modes, its input, and painting cells onto it.

pub mod clipboard;
mod colors;
mod device;
mod modes;
mod painter;

pub use colors::{Depth, is_light, wants_no_color};
pub use device::Tty;
pub use modes::{ASK_COLORS, Takeover, mouse_sequence, restore_sequence, size, told_to_end};
pub use painter::{Cursor, Painter};
