//! Between a written layout and a live workspace, in both directions.

use std::path::Path;

use super::event::{Event, Hub};
use super::look::Look;
use super::notices::Notices;
use super::roster::Roster;
use super::slot::Slot;
use super::workspace::Workspace;
use super::{Start, commands, environment};
use crate::config::{self, LoadedLayout, Origin, Problem, Settings, trust};
use crate::layout::{Kind, LayoutSpec, Node, PaneId, PaneSpec, Tab, TabSpec, Tabs};
use crate::panes::{EditorPane, FailedPane, Shared, ShellPane};
use crate::paths::Site;
use crate::protocol::PaneState;
use crate::store::SnapshotStore;

/// What becomes of a layout's commands.
#[derive(Clone, Copy, PartialEq)]
enum Commands {
    Run,
    /// Running a command again after a resume is the user's decision, pane by pane.
    Hold,
    Ask,
}

impl Commands {
    fn of(layout: &LoadedLayout, site: &Site) -> Self {
        if layout.origin == Origin::Repo && !trust::are_commands_accepted(site, &layout.spec) {
            Self::Ask
        } else {
            Self::Run
        }
    }
}

impl Workspace {
    /// Always gives a workspace. What went wrong on the way is in its notices.
    pub(super) fn open(site: Site, start: &Start, hub: &Hub) -> Self {
        let mut problems = Vec::new();
        let settings = Settings::load(&site, None, &mut problems);
        let look = Look::load(&site, &settings, &mut problems);
        let (mut layout, commands) = choose_layout(&site, start, &mut problems);
        if let Some(session) = &start.session {
            open_session(&mut layout, session);
        }
        let mut notices = Notices::default();
        problems.iter().for_each(|problem| notices.add(problem));

        let mut roster = Roster::new(hub);
        let tabs = layout.tabs.iter().map(|tab| Tab::from_spec(tab, |_| roster.next_id())).collect();
        let shared = Shared::new(site, settings, hub.waker(|| Event::FilesChanged));
        environment::adopt(&shared, std::env::vars_os().collect());
        let mut workspace =
            Self::new(shared, Tabs::new(tabs, layout.active), roster, look, notices, start.size.clamped());
        workspace.share_colors();
        workspace.populate(&layout, commands);
        workspace
    }

    /// Creates the panes that the tabs name and that do not exist yet.
    fn populate(&mut self, layout: &LayoutSpec, commands: Commands) {
        for (id, spec) in self.tabs.panes().collect::<Vec<_>>().into_iter().zip(layout.panes()) {
            if let Ok(slot) = self.slot_mut(id) {
                (slot.spec.name, slot.spec.private) = (spec.name.clone(), spec.private || slot.spec.private);
                slot.touch();
                let files: Vec<_> =
                    spec.files.iter().rev().map(|file| self.site().absolute(&file.0)).collect();
                self.change(id, |editor: &mut EditorPane| {
                    files.into_iter().for_each(|file| editor.open(&file.into()))
                });
            } else if let Err(error) = self.create(id, spec.clone(), commands != Commands::Run) {
                self.install(id, spec.clone(), Box::new(FailedPane { message: format!("{error:#}") }));
            }
        }
        self.apply_effects();
        if commands == Commands::Ask && self.slots().any(|slot| slot.pane().state() == PaneState::Waiting) {
            self.notify("This layout came with the repo, so its commands wait. `forge command layout.accept` shows them.");
            self.ask(commands::acceptance_question(self), self.tabs.focused());
        }
    }

    /// Panes that the new layout has a place for move there. Of the rest, idle ones close, and those that
    /// hold a job, unsaved text or a conversation go to a tab of their own.
    pub fn change_layout(&mut self, layout: &LoadedLayout) {
        let mut spare: Vec<_> =
            self.tabs.all().iter().flat_map(Tab::panes).map(|id| (id, self.describe(id))).collect();
        let folder = |site: &Site, spec: &PaneSpec| {
            site.absolute(spec.cwd.as_ref().map_or(Path::new(""), |cwd| &cwd.0))
        };
        let site = self.site().clone();
        let mut id_for = |wanted: &PaneSpec| {
            let fits = |live: &PaneSpec| {
                let is_named_otherwise = live.name.is_some() && live.name != wanted.name;
                (live.kind, &live.command, folder(&site, live))
                    == (wanted.kind, &wanted.command, folder(&site, wanted))
                    && !is_named_otherwise
            };
            spare
                .iter()
                .position(|(_, live)| fits(live))
                .map_or_else(|| self.roster.next_id(), |index| spare.remove(index).0)
        };
        let mut tabs: Vec<_> = layout.spec.tabs.iter().map(|tab| Tab::from_spec(tab, &mut id_for)).collect();

        let holds_work = |slot: &Slot| {
            let is_active =
                matches!(slot.pane().state(), PaneState::Running | PaneState::Working | PaneState::Modified);
            is_active
                || slot.pane().background_job().is_some()
                || slot.as_kind().and_then(ShellPane::session).is_some()
        };
        let (kept, idle): (Vec<_>, Vec<_>) =
            spare.into_iter().map(|(id, _)| id).partition(|id| self.slot(*id).is_ok_and(holds_work));
        idle.into_iter().for_each(|id| self.roster.close(id, false));
        if !kept.is_empty() {
            tabs.push(Tab::tiled(&kept));
            tabs.last_mut().into_iter().for_each(|tab| tab.name = Some("kept".into()));
        }
        self.tabs.replace(tabs, layout.spec.active);
        self.modal = None;
        self.populate(&layout.spec, Commands::of(layout, &site));
        self.rearrange();
    }

    fn describe(&self, id: PaneId) -> PaneSpec {
        let Ok(slot) = self.slot(id) else { return PaneSpec::default() };
        let mut spec = slot.spec.clone();
        slot.pane().describe(&mut spec);
        spec
    }

    /// Nothing once the last pane has closed.
    pub fn snapshot(&self) -> Option<LayoutSpec> {
        let tabs = || self.tabs.all().iter().map(|tab| tab.describe(|id| self.describe(id))).collect();
        (!self.is_empty()).then(|| LayoutSpec { tabs: tabs(), active: self.tabs.active_index() })
    }
}

fn choose_layout(site: &Site, start: &Start, problems: &mut Vec<Problem>) -> (LayoutSpec, Commands) {
    if start.resume {
        match SnapshotStore::open_existing(site)
            .and_then(|store| store.map_or(Ok(None), |store| store.latest()))
        {
            Ok(Some(layout)) => return (layout, Commands::Hold),
            Ok(None) if start.session.is_some() => {}
            Ok(None) => problems.push(Problem::new("--resume", "this workspace has nothing saved yet")),
            Err(error) => problems.push(Problem::new("--resume", format!("{error:#}"))),
        }
    }
    let choice = start.layout.as_ref().map_or(Path::new("default"), |choice| &choice.0);
    let loaded = config::read_layout(site, choice).unwrap_or_else(|problem| {
        problems.push(problem);
        config::built_in_layout(site)
    });
    let commands = Commands::of(&loaded, site);
    (loaded.spec, commands)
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
