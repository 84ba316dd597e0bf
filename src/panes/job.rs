//! Waiting without blocking: work on another thread, and timers.

use std::panic::{self, AssertUnwindSafe};
use std::pin::Pin;
use std::sync::mpsc::{self, Receiver};
use std::task::{Context, Waker};
use std::thread;
use std::time::Duration;

use tokio::time::{Sleep, sleep};

/// One piece of blocking work at a time. Its thread ends with it, so nothing lingers when idle.
pub struct Job<T>(Option<Receiver<thread::Result<T>>>);

impl<T> Default for Job<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T: Send + 'static> Job<T> {
    /// Work that is still running is abandoned.
    pub fn start(&mut self, waker: &Waker, work: impl FnOnce() -> T + Send + 'static) {
        let (sender, receiver) = mpsc::sync_channel(1);
        let waker = waker.clone();
        thread::spawn(move || {
            sender.send(panic::catch_unwind(AssertUnwindSafe(work))).ok();
            waker.wake();
        });
        self.0 = Some(receiver);
    }

    pub fn is_running(&self) -> bool {
        self.0.is_some()
    }

    /// A panic in the work continues here, so it is handled like any other of the owner's.
    pub fn take(&mut self) -> Option<T> {
        let result = self.0.as_ref()?.try_recv().ok()?;
        self.0 = None;
        Some(result.unwrap_or_else(|panic| panic::resume_unwind(panic)))
    }

    /// Blocks, so it is only for shutting down.
    pub fn finish(&mut self) -> Option<T> {
        self.0.take()?.recv().ok()?.ok()
    }
}

/// Wakes a pane once, after a delay.
#[derive(Default)]
pub struct Alarm(Option<Pin<Box<Sleep>>>);

impl Alarm {
    pub fn set(&mut self, waker: &Waker, delay: Duration) {
        self.0 = Some(Box::pin(sleep(delay)));
        self.is_pending(waker);
    }

    pub fn is_pending(&mut self, waker: &Waker) -> bool {
        self.0.take_if(|sleep| sleep.as_mut().poll(&mut Context::from_waker(waker)).is_ready());
        self.0.is_some()
    }
}
