//! Forge, a terminal workspace. `docs/architecture.md` is the map of these modules.

pub mod agent;
pub mod cells;
pub mod cli;
pub mod client;
pub mod config;
pub mod git;
pub mod keys;
pub mod layout;
pub mod panes;
pub mod paths;
pub mod protocol;
pub mod sandbox;
pub mod server;
pub mod store;
pub mod terminal;
pub mod text;
pub mod tty;
pub mod ui;
pub mod vim;

/// Property tests use one fixed seed, so that a run is quick and gives the same answer every time.
#[cfg(test)]
fn seeded_cases(cases: u32) -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
