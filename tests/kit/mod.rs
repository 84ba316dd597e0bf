//! The test kit: a throwaway home, a terminal to look at, and a scripted model.

mod home;
mod model;
mod screen;

use std::thread;
use std::time::{Duration, Instant};

pub use home::Home;
pub use model::{Model, Reply};
pub use screen::Screen;

/// Long enough for a loaded machine. A passing test never waits this long.
const DEADLINE: Duration = Duration::from_secs(30);

/// Retries `check` until it succeeds, and fails with its last complaint if it never does.
#[track_caller]
pub fn eventually<T>(mut check: impl FnMut() -> Result<T, String>) -> T {
    let began = Instant::now();
    loop {
        match check() {
            Ok(value) => return value,
            Err(complaint) if began.elapsed() > DEADLINE => panic!("{complaint}"),
            Err(_) => thread::sleep(Duration::from_millis(10)),
        }
    }
}

#[track_caller]
pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    eventually(|| holds().then_some(()).ok_or_else(|| format!("it never happened that {what}")));
}

#[track_caller]
pub fn assert_contains(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}

#[track_caller]
pub fn assert_lacks(text: &str, part: &str) {
    assert!(!text.contains(part), "{part:?} is in:\n{text}");
}

/// False also for a process that has ended and was not reaped.
pub fn is_alive(pid: u64) -> bool {
    std::fs::read_link(format!("/proc/{pid}/exe")).is_ok()
}

pub fn kill(pid: u64, signal: nix::sys::signal::Signal) {
    nix::sys::signal::kill(nix::unistd::Pid::from_raw(pid as i32), signal).unwrap();
}

/// A process that ends with the test.
pub struct Background(pub std::process::Child);

impl Drop for Background {
    fn drop(&mut self) {
        kill(self.0.id().into(), nix::sys::signal::Signal::SIGTERM);
        self.0.wait().ok();
    }
}
