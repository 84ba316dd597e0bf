//! Messages to the user. They show above the status line until the next key, and take no input.

const KEPT: usize = 200;

#[derive(Default)]
pub struct Notices {
    all: Vec<String>,
    unread: usize,
    /// Good news, which takes only a corner of the status line.
    pub brief: Option<String>,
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
