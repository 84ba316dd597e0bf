//! The files that users write: settings, keymaps, layouts and themes.
//!
//! Loading never fails. It gives the best value that it can, and a [`Problem`] for each fault.

mod keymap;
mod layouts;
mod library;
mod settings;
mod source;
mod theme;
pub mod trust;

pub use keymap::{Binding, Keymap, Lookup};
pub use layouts::{LoadedLayout, load_layout};
pub use library::Shelf;
pub use settings::{Api, FileIcons, Provider, Settings};
pub use source::{Origin, Problem};
pub use theme::Theme;
