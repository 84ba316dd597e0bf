//! Drives the real `forge`. One binary, because each extra one would link again.

mod agent;
mod bad_files;
mod control;
mod editor;
mod explorer_and_diff;
mod keys;
mod kit;
mod layouts;
mod lifecycle;
mod main_job;
mod mouse_and_copy;
mod panes_and_tabs;
#[cfg(feature = "real-model")]
mod real_model;
mod sandbox;
mod shell;
mod structure;
mod terminal;
mod themes;
mod workspaces;
