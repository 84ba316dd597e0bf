//! The terminal that the user looks at: its modes, its input, and painting cells onto it.

mod device;
mod modes;
mod painter;

pub use device::Tty;
pub use modes::{Takeover, restore_sequence, size, told_to_end};
pub use painter::{Cursor, Painter};
