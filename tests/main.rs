//! Drives the real `forge`. One binary, because each extra one would link again.

mod agent;
mod bad_files;
mod control;
mod editor;
mod explorer_and_diff;
mod kit;
mod lifecycle;
mod main_job;
#[cfg(feature = "real-model")]
mod real_model;
mod sandbox;
mod shell;
mod structure;
