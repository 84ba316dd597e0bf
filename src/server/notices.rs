//! Messages to the user. They show above the status line until the next key, and take no input.

use std::time::{Duration, Instant};

const KEPT: usize = 200;
/// A program that rings all the time, as `cat` of a binary does, is passed on only this often.
const BELL_INTERVAL: Duration = Duration::from_millis(100);

#[derive(Default)]
pub struct Notices {
    all: Vec<String>,
    unread: usize,
    /// Good news, which takes only a corner of the status line.
    pub brief: Option<String>,
    /// A bell and a notification, on their way to the user's terminal.
    alert: (bool, Option<String>),
    last_alert: Option<Instant>,
}

impl Notices {
    pub fn add(&mut self, notice: impl std::fmt::Display) {
        let notice = notice.to_string();
        if self.unread().contains(&notice) {
            return;
        }
        if self.all.len() == KEPT {
            self.all.remove(0);
        }
        self.all.push(notice);
        self.unread = (self.unread + 1).min(KEPT);
    }

    pub fn alert(&mut self, bell: bool, text: Option<String>) {
        if bell && self.last_alert.is_none_or(|last| last.elapsed() > BELL_INTERVAL) {
            (self.alert.0, self.last_alert) = (true, Some(Instant::now()));
        }
        self.alert.1 = text.or(self.alert.1.take());
    }

    pub fn take_alert(&mut self) -> (bool, Option<String>) {
        std::mem::take(&mut self.alert)
    }

    pub fn all(&self) -> &[String] {
        &self.all
    }

    pub fn unread(&self) -> &[String] {
        &self.all[self.all.len() - self.unread..]
    }

    /// Returns whether any was on screen.
    pub fn dismiss(&mut self) -> bool {
        (std::mem::take(&mut self.unread) > 0) | self.brief.take().is_some()
    }
}
