//! The workspace: its tabs and panes, and what can be done with them. It knows no socket and no terminal.

use std::rc::Rc;

use anyhow::{Context, Result, bail, ensure};

use super::event::{Event, Hub};
use super::look::Look;
use super::notices::Notices;
use super::overlay::{Modal, Overlay};
use super::roster::Roster;
use super::slot::Slot;
use super::trail::Trail;
use crate::keys::Input;
use crate::layout::{
    Area, Arrangement, Direction, Kind, MAX_DEPTH, MAX_PANES, Node, PaneId, PaneSpec, Size, Tab, Tabs,
};
use crate::panes::{self, EditorPane, Link, Pane, Shared};
use crate::paths::{AnyPath, Site};
use crate::protocol::{Location, Role};
use crate::sandbox::Policy;

/// For a pane that has not been on screen yet.
const UNPLACED: Size = Size { cols: 80, rows: 24 };

#[derive(Clone, Copy)]
pub enum Place {
    Beside(PaneId, Direction),
    NewTab,
    Floating,
}

pub struct Workspace {
    pub shared: Rc<Shared>,
    pub tabs: Tabs,
    pub look: Look,
    pub notices: Notices,
    pub modal: Option<Modal>,
    pub changes: Changes,
    /// Of the whole window.
    size: Size,
    /// Of the active tab.
    arrangement: Arrangement,
    pub(super) roster: Roster,
    pub(super) trail: Trail,
}

/// What has happened since each reader last looked.
#[derive(Default)]
pub struct Changes {
    layout: bool,
    /// The compositor must start from scratch.
    pub screen: bool,
    /// There may be something new to save.
    pub state: bool,
}

impl Workspace {
    /// The tabs' panes have still to be created.
    pub(super) fn new(
        shared: Shared,
        tabs: Tabs,
        roster: Roster,
        look: Look,
        notices: Notices,
        size: Size,
    ) -> Self {
        let changes = Changes { layout: true, ..Changes::default() };
        Self {
            shared: Rc::new(shared),
            tabs,
            look,
            notices,
            modal: None,
            changes,
            size,
            arrangement: Arrangement::default(),
            roster,
            trail: Trail::default(),
        }
    }

    pub fn site(&self) -> &Site {
        &self.shared.site
    }

    pub fn hub(&self) -> Hub {
        self.roster.hub.clone()
    }

    /// The last tab has closed.
    pub fn is_empty(&self) -> bool {
        self.slot(self.tabs.active().focused()).is_err()
    }

    pub fn size(&self) -> Size {
        self.size
    }

    pub fn resize(&mut self, size: Size) {
        if std::mem::replace(&mut self.size, size.clamped()) != self.size {
            self.changes.layout = true;
        }
    }

    /// The window without its status line.
    pub fn area(&self) -> Area {
        Size { rows: self.size.rows.saturating_sub(1), ..self.size }.into()
    }

    pub fn arrangement(&self) -> &Arrangement {
        &self.arrangement
    }

    fn floating_frame(&self) -> Area {
        self.area().inset(self.size.cols / 10, self.size.rows / 8)
    }

    /// The floating pane and its frame, while it is in sight.
    pub fn floating(&self) -> Option<(PaneId, Area)> {
        self.tabs
            .floating()
            .filter(|pane| *pane == self.tabs.focused())
            .map(|pane| (pane, self.floating_frame()))
    }

    /// The panes in sight with the areas of their contents, the floating one last.
    pub fn shown_panes(&self) -> Vec<(PaneId, Area)> {
        let tiled = self.arrangement.frames.iter().map(|(id, frame)| (*id, frame.below_title()));
        let all = tiled.chain(self.floating().map(|(id, frame)| (id, frame.inset(1, 1))));
        all.filter(|(_, area)| area.cols > 0 && area.rows > 0).collect()
    }

    pub fn focused_kind(&self) -> Kind {
        self.slot(self.tabs.focused()).map_or(Kind::Shell, |slot| slot.spec.kind)
    }

    pub fn slot(&self, id: PaneId) -> Result<&Slot> {
        self.roster.slots.get(&id).with_context(|| format!("pane {id} has closed"))
    }

    pub fn slot_mut(&mut self, id: PaneId) -> Result<&mut Slot> {
        self.roster.slots.get_mut(&id).with_context(|| format!("pane {id} has closed"))
    }

    /// In layout order.
    pub fn slots(&self) -> impl Iterator<Item = &Slot> {
        self.tabs.panes().filter_map(|id| self.roster.slots.get(&id))
    }

    pub fn slots_mut(&mut self) -> impl Iterator<Item = &mut Slot> {
        self.roster.slots.values_mut()
    }

    /// An agent sees neither private panes, nor one that shows a file which is hidden from it.
    pub fn slots_for(&self, role: Role) -> impl Iterator<Item = &Slot> {
        let policy = (role == Role::Agent)
            .then(|| Policy::new(self.site(), &self.shared.settings.borrow().journal_dir(self.site())));
        let is_private = move |slot: &Slot| {
            policy.as_ref().is_some_and(|policy| {
                slot.spec.private || slot.pane().file().is_some_and(|file| policy.hides(&file))
            })
        };
        self.slots().filter(move |slot| !is_private(slot))
    }

    /// By id, name, kind, or the name of its tab.
    pub fn find(&self, name: &str, role: Role) -> Result<PaneId> {
        let slots: Vec<&Slot> = self.slots_for(role).collect();
        let is = |other: Option<&str>| other.is_some_and(|other| other.eq_ignore_ascii_case(name));
        let tests: [&dyn Fn(&Slot) -> bool; 4] = [
            &|slot| name.parse() == Ok(slot.id.0),
            &|slot| is(slot.spec.name.as_deref()),
            &|slot| is(Some(slot.spec.kind.name())),
            &|slot| is(self.tabs.of(slot.id).name.as_deref()),
        ];
        tests.iter().find_map(|test| slots.iter().find(|slot| test(slot))).map(|slot| slot.id).with_context(
            || {
                let known: Vec<_> =
                    slots.iter().map(|slot| format!("{} ({})", slot.id, slot.label())).collect();
                format!("there is no pane `{name}`; the panes are {}", known.join(", "))
            },
        )
    }

    /// The pane of that kind which was used last, in the active tab if it has one.
    pub fn nearest(&self, kind: Kind) -> Option<PaneId> {
        let tabs = std::iter::once(self.tabs.active()).chain(self.tabs.all());
        tabs.flat_map(Tab::by_recency)
            .find(|id| self.slot(*id).is_ok_and(|slot| slot.spec.kind == kind && slot.spec.command.is_none()))
    }

    /// Call after changing `tabs`.
    pub fn rearrange(&mut self) {
        (self.changes.layout, self.changes.state) = (true, true);
    }

    /// Gives the panes in sight their sizes, if the layout has changed.
    pub fn arrange(&mut self) {
        if !std::mem::take(&mut self.changes.layout) {
            return;
        }
        self.arrangement = self.tabs.active().arrange(self.area());
        // Other tabs follow when they are shown or listed, so that a resize costs no more with many tabs.
        self.give_sizes(self.shown_panes());
        self.changes.screen = true;
    }

    /// Gives the panes of every tab their sizes.
    pub fn arrange_all(&mut self) {
        self.arrange();
        let frames = self.tabs.all().iter().flat_map(|tab| tab.arrange(self.area()).frames);
        let floating = self.tabs.floating().map(|id| (id, self.floating_frame().inset(1, 1)));
        self.give_sizes(frames.map(|(id, frame)| (id, frame.below_title())).chain(floating).collect());
    }

    fn give_sizes(&mut self, areas: Vec<(PaneId, Area)>) {
        for (id, area) in areas {
            self.slot_mut(id).into_iter().for_each(|slot| slot.resize(area.size()));
        }
    }

    pub fn focus(&mut self, id: PaneId) {
        self.tabs.focus(id);
        if let Ok(slot) = self.slot_mut(id) {
            slot.is_stale = true;
        }
        self.rearrange();
    }

    /// A new pane that starts in the folder of `origin`.
    pub fn spec_beside(&self, origin: PaneId, kind: Kind) -> PaneSpec {
        let cwd = self.slot(origin).ok().filter(|_| kind == Kind::Shell).and_then(|slot| slot.pane().cwd());
        PaneSpec { kind, cwd: cwd.map(AnyPath), ..PaneSpec::default() }
    }

    pub fn add(&mut self, spec: PaneSpec, place: Place, focus: bool) -> Result<PaneId> {
        ensure!(self.roster.slots.len() < MAX_PANES, "a workspace holds at most {MAX_PANES} panes");
        let (id, before) = (self.roster.next_id(), self.tabs.clone());
        let created = self.make_room(id, place).and_then(|()| self.create(id, spec, false));
        if let Err(error) = created {
            self.tabs = before;
            return Err(error);
        }
        if focus {
            self.tabs.focus(id);
        }
        self.rearrange();
        Ok(id)
    }

    /// Moves a pane to another tab, and follows it.
    pub fn relocate(&mut self, id: PaneId, place: Place) -> Result<()> {
        let is_alone = self.tabs.of(id).panes() == [id];
        ensure!(!(is_alone && matches!(place, Place::NewTab)), "the pane already has a tab of its own");
        let before = self.tabs.clone();
        self.tabs.remove(id);
        self.make_room(id, place).inspect_err(|_| self.tabs = before)?;
        self.focus(id);
        Ok(())
    }

    fn make_room(&mut self, id: PaneId, place: Place) -> Result<()> {
        let Place::Beside(target, direction) = place else {
            if let Place::Floating = place {
                self.tabs.float(id)
            } else {
                self.tabs.push(Tab::new(Node::Pane(id)))
            }
            return Ok(());
        };
        let area = self.area();
        let tab = self.tabs.of_mut(target);
        let shown = tab.arrange_unzoomed(area).frames.len();
        tab.split(target, direction, id);
        ensure!(
            tab.arrange(area).frames.len() > shown && tab.depth() <= MAX_DEPTH,
            "there is no room for another pane here"
        );
        Ok(())
    }

    /// Creates the pane for an id that is already in a tab.
    pub(super) fn create(&mut self, id: PaneId, spec: PaneSpec, hold: bool) -> Result<()> {
        let link =
            Link { id, waker: self.roster.hub.waker(move || Event::Pane(id)), shared: self.shared.clone() };
        let pane = panes::create(&spec, link, self.planned_size(id), hold)?;
        self.install(id, spec, pane);
        Ok(())
    }

    pub(super) fn install(&mut self, id: PaneId, spec: PaneSpec, pane: Box<dyn Pane>) {
        let slot = Slot::new(id, spec, pane, self.planned_size(id));
        self.roster.slots.insert(id, slot);
    }

    fn planned_size(&self, id: PaneId) -> Size {
        let size = self.tabs.of(id).arrange(self.area()).frame(id).map(|frame| frame.below_title().size());
        let size = if self.tabs.floating() == Some(id) {
            Some(self.floating_frame().inset(1, 1).size())
        } else {
            size
        };
        size.filter(|size| size.cols > 0 && size.rows > 0).unwrap_or(UNPLACED)
    }

    /// With `discard`, unsaved text is dropped. Without, it is a reason to refuse.
    pub fn close(&mut self, id: PaneId, discard: bool) -> Result<()> {
        if let Some(file) = self.slot(id)?.pane().unsaved().filter(|_| !discard) {
            bail!("{file} has unsaved changes; save them with :w, or drop them with :q!");
        }
        self.roster.close(id, discard);
        self.tabs.remove(id);
        self.slot_mut(self.tabs.focused()).into_iter().for_each(|slot| slot.is_stale = true);
        self.modal.take_if(|modal| modal.pane == id);
        self.rearrange();
        Ok(())
    }

    /// Focuses the nearest pane of that kind, or else adds one.
    pub fn show(&mut self, kind: Kind) -> Result<PaneId> {
        if let Some(id) = self.nearest(kind) {
            self.focus(id);
            return Ok(id);
        }
        self.add_somewhere(kind)
    }

    /// Adds a pane where one of its kind is expected, and focuses it.
    pub fn add_somewhere(&mut self, kind: Kind) -> Result<PaneId> {
        let (area, tab) = (self.area(), self.tabs.active());
        let largest = tab
            .arrange(area)
            .frames
            .into_iter()
            .max_by_key(|(_, frame)| u32::from(frame.cols) * u32::from(frame.rows));
        let roomiest = largest.map_or(tab.focused(), |(id, _)| id);
        let place = match kind {
            Kind::Diff => Place::NewTab,
            Kind::Editor => Place::Beside(roomiest, Direction::Up),
            Kind::Shell => Place::Beside(roomiest, Direction::Down),
            Kind::Files => Place::Beside(roomiest, Direction::Left),
            Kind::Agent => Place::Beside(roomiest, Direction::Right),
        };
        let spec = self.spec_beside(self.tabs.focused(), kind);
        self.add(spec.clone(), place, true).or_else(|_| self.add(spec, Place::NewTab, true))
    }

    pub fn open_file(&mut self, location: &Location) -> Result<PaneId> {
        let id = self.show(Kind::Editor)?;
        self.change(id, |editor: &mut EditorPane| editor.open(location))
            .context("the editor pane has crashed; close it first")?;
        Ok(id)
    }

    /// Acts on the pane if it is a `P`.
    pub fn change<P: Pane, T>(&mut self, id: PaneId, act: impl FnOnce(&mut P) -> T) -> Option<T> {
        self.changes.state = true;
        self.roster.slots.get_mut(&id)?.change(act)
    }

    pub fn input(&mut self, id: PaneId, input: Input) {
        self.changes.state = true;
        if let Ok(slot) = self.slot_mut(id) {
            slot.input(input);
        }
        self.apply_effects();
    }

    pub fn update(&mut self, id: PaneId) {
        if let Some(slot) = self.roster.slots.get_mut(&id) {
            slot.update();
            self.changes.state |= slot.spec.kind == Kind::Editor && slot.revision > 1;
        }
        self.apply_effects();
    }

    pub fn files_changed(&mut self) {
        for slot in self.slots_mut().filter(|slot| slot.pid().is_none()) {
            slot.is_stale = true;
            slot.revision += 1;
        }
    }

    /// Panes that are out of sight wait with their refresh until they are shown or read.
    pub fn refresh_visible(&mut self) {
        for (id, _) in &self.arrangement.frames {
            self.roster
                .slots
                .get_mut(id)
                .filter(|slot| slot.is_stale && !slot.pane().is_busy())
                .map(Slot::refresh);
        }
    }

    pub fn notify(&mut self, notice: impl std::fmt::Display) {
        self.notices.add(notice);
        self.changes.screen = true;
    }

    pub fn announce(&mut self, news: String) {
        self.notices.brief = Some(news);
        self.changes.screen = true;
    }

    /// Opens an overlay whose command will be for `pane`.
    pub fn ask(&mut self, overlay: impl Overlay + 'static, pane: PaneId) {
        self.modal = Some(Modal { overlay: Box::new(overlay), pane });
        self.changes.screen = true;
    }

    pub fn dismiss_question(&mut self) {
        self.changes.screen |= self.modal.take().is_some() | self.notices.dismiss();
    }
}
