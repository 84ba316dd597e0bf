//! Between a written layout and a live workspace, in both directions.

use std::path::Path;

use super::Start;
use super::event::{Event, Hub};
use super::look::Look;
use super::notices::Notices;
use super::workspace::{Panes, Workspace};
use crate::config::{self, Origin, Problem, Settings};
use crate::layout::{Kind, LayoutSpec, Node, PaneId, PaneSpec, Tab, TabSpec, Tabs};
use crate::panes::{FailedPane, Shared, ShellPane};
use crate::paths::Site;
use crate::store::SnapshotStore;

impl Workspace {
    /// Always gives a workspace. What went wrong on the way is in its notices.
    pub(super) fn open(site: Site, start: &Start, hub: &Hub) -> Self {
        let mut problems = Vec::new();
        let settings = Settings::load(&site, None, &mut problems);
        let look = Look::load(&site, &settings, &mut problems);
        let (mut layout, hold) = choose_layout(&site, start, &mut problems);
        if let Some(session) = &start.session {
            open_session(&mut layout, session);
        }
        let mut notices = Notices::default();
        problems.iter().for_each(|problem| notices.add(problem));

        let mut panes = Panes::new(hub);
        let (tabs, specs) = plan(&layout, &mut panes);
        let shared = Shared::new(site, settings, hub.waker(|| Event::FilesChanged));
        let mut workspace =
            Self::new(shared, Tabs::new(tabs, layout.active), panes, look, notices, start.size.clamped());
        for (id, spec) in specs {
            if let Err(error) = workspace.create(id, spec.clone(), hold) {
                workspace.install(id, spec, Box::new(FailedPane { message: format!("{error:#}") }));
            }
        }
        workspace
    }

    /// Nothing once the last pane has closed.
    pub fn snapshot(&self) -> Option<LayoutSpec> {
        let describe = |tab: &Tab| {
            let tree = tab.tree().map(&mut |id| {
                let mut spec = self.slot(*id).map(|slot| slot.spec.clone()).unwrap_or_default();
                self.slot(*id).iter().for_each(|slot| slot.pane().describe(&mut spec));
                PaneSpec {
                    focus: *id == tab.focused() && tab.panes().len() > 1,
                    fold_below: tab.fold_below(*id),
                    ..spec
                }
            });
            TabSpec { name: tab.name.clone(), zoomed: tab.zoomed, tree }
        };
        (!self.is_empty()).then(|| LayoutSpec {
            tabs: self.tabs.all().iter().map(describe).collect(),
            active: self.tabs.active_index(),
        })
    }
}

/// The layout, and whether its commands must wait for Enter.
fn choose_layout(site: &Site, start: &Start, problems: &mut Vec<Problem>) -> (LayoutSpec, bool) {
    if start.resume {
        match SnapshotStore::open_existing(site)
            .and_then(|store| store.map_or(Ok(None), |store| store.latest()))
        {
            // Running a command again is the user's decision.
            Ok(Some(layout)) => return (layout, true),
            Ok(None) if start.session.is_some() => {}
            Ok(None) => problems.push(Problem::new("--resume", "this workspace has nothing saved yet")),
            Err(error) => problems.push(Problem::new("--resume", format!("{error:#}"))),
        }
    }
    let choice = start.layout.as_ref().map_or(Path::new("default"), |choice| &choice.0);
    let loaded = config::load_layout(site, choice, problems);
    (loaded.spec, loaded.origin == Origin::Repo)
}

/// Puts the conversation into the first agent pane, or a new tab, unless a pane has it already.
fn open_session(layout: &mut LayoutSpec, session: &str) {
    let state = ShellPane::state_for_session(session);
    if layout.panes().any(|pane| pane.state == state) {
        return;
    }
    if !layout.panes().any(|pane| pane.kind == Kind::Agent) {
        let tree = Node::Pane(PaneSpec { kind: Kind::Agent, ..PaneSpec::default() });
        layout.active = layout.tabs.len();
        layout.tabs.push(TabSpec { name: None, zoomed: false, tree });
    }
    let mut state = Some(state);
    for tab in &mut layout.tabs {
        tab.tree = tab.tree.map(&mut |pane| match state.take_if(|_| pane.kind == Kind::Agent) {
            Some(state) => PaneSpec { state, ..pane.clone() },
            None => pane.clone(),
        });
    }
}

/// The layout's tabs with fresh ids, and the pane that each id stands for.
fn plan(layout: &LayoutSpec, panes: &mut Panes) -> (Vec<Tab>, Vec<(PaneId, PaneSpec)>) {
    let mut specs = Vec::new();
    let mut plan_tab = |written: &TabSpec| {
        let first = specs.len();
        let mut tab = Tab::new(written.tree.map(&mut |spec| {
            specs.push((panes.next_id(), spec.clone()));
            specs[specs.len() - 1].0
        }));
        for (id, spec) in &specs[first..] {
            spec.fold_below.inspect(|cols| tab.set_fold_below(*id, *cols));
            if spec.focus {
                tab.focus(*id);
            }
        }
        (tab.name, tab.zoomed) = (written.name.clone(), written.zoomed);
        tab
    };
    (layout.tabs.iter().map(&mut plan_tab).collect(), specs)
}
