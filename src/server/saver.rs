//! Writing the layout and unsaved text to the store: soon after a change, and off the loop.

use std::task::Waker;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::event::{Event, Hub};
use super::workspace::Workspace;
use crate::layout::LayoutSpec;
use crate::panes::{DraftChange, Job};
use crate::paths::Site;
use crate::store::SnapshotStore;

const DELAY: Duration = Duration::from_millis(700);

/// Travels to the writing thread and back.
#[derive(Default)]
struct Writer {
    store: Option<SnapshotStore>,
    stored_layout: Option<LayoutSpec>,
    /// What plain `forge` opened. It would do so again, so that is no reason to displace an earlier snapshot.
    untouched: Option<LayoutSpec>,
    /// What a failed write leaves here goes with the next one.
    drafts: Vec<DraftChange>,
}

impl Writer {
    fn queue(&mut self, workspace: &Workspace, however_large: bool) {
        let newer = workspace.shared.documents.take_draft_changes(workspace.site(), however_large);
        self.drafts.retain(|old| newer.iter().all(|new| new.key != old.key));
        self.drafts.extend(newer);
    }

    fn has_work(&self, layout: &Option<LayoutSpec>) -> bool {
        !self.drafts.is_empty() || self.stored_layout != *layout
    }

    fn write(&mut self, site: &Site, layout: Option<LayoutSpec>) -> Result<()> {
        // Writing would bring back the folders of a workspace that has been deleted.
        if !self.has_work(&layout) || !site.root.exists() {
            return Ok(());
        }
        let store = match &mut self.store {
            Some(store) => store,
            unopened => unopened.insert(SnapshotStore::open(site)?),
        };
        for change in &self.drafts {
            store.set_draft(&change.key, change.draft().as_ref())?;
        }
        self.drafts.clear();
        if self.stored_layout != layout {
            let would_bury = layout == self.untouched
                && !store.has_saved()
                && store.latest().is_ok_and(|earlier| earlier.is_some());
            if !would_bury {
                store.save(layout.as_ref())?;
            }
            self.stored_layout = layout;
        }
        Ok(())
    }
}

pub struct Saver {
    /// Away while the job runs.
    writer: Option<Writer>,
    job: Job<(Writer, Result<()>)>,
    waker: Waker,
    due: Option<Instant>,
    is_failing: bool,
}

impl Saver {
    pub fn new(hub: &Hub, untouched: Option<LayoutSpec>) -> Self {
        Self {
            writer: Some(Writer { untouched, ..Writer::default() }),
            job: Job::default(),
            waker: hub.waker(|| Event::JobDone),
            due: None,
            is_failing: false,
        }
    }

    /// Returns when it should next be called.
    pub fn tick(&mut self, workspace: &mut Workspace, now: Instant) -> Option<Instant> {
        if let Some((writer, result)) = self.job.take() {
            self.writer = Some(writer);
            if let (Err(error), false) = (&result, std::mem::replace(&mut self.is_failing, result.is_err())) {
                workspace.notify(format!("The workspace cannot be saved for --resume: {error:#}"));
            }
        }
        if std::mem::take(&mut workspace.changes.state) {
            self.due.get_or_insert(now + DELAY);
        }
        let writer = self.writer.as_mut()?;
        if self.due.take_if(|due| *due <= now).is_some() {
            writer.queue(workspace, false);
            let (site, layout) = (workspace.site().clone(), workspace.snapshot());
            if let Some(mut writer) = self.writer.take_if(|writer| writer.has_work(&layout)) {
                self.job.start(&self.waker, move || {
                    let result = writer.write(&site, layout);
                    (writer, result)
                });
            }
        }
        self.due
    }

    /// Blocks, so it is only for stopping.
    pub fn save_now(&mut self, workspace: &mut Workspace) -> Result<()> {
        let finished = self.job.finish().map(|(writer, _)| writer);
        let writer = self.writer.get_or_insert_with(|| finished.unwrap_or_default());
        writer.queue(workspace, true);
        writer.write(workspace.site(), workspace.snapshot())
    }
}
