//! The control socket: what is said on it, and how to reach it.
//!
//! A caller first sends one byte, [`VERSION`], which may carry its terminal's descriptor. After that
//! both sides write lines of JSON, and either may speak first.

mod connection;
mod discover;
mod messages;

pub use connection::{Connection, Incompatible, receive_opening};
pub use discover::running_workspaces;
pub use messages::*;

/// Raise this with any change to a message.
pub const VERSION: u8 = 1;
