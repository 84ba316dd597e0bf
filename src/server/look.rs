//! The settings, keymap and theme in use, and following their files.

use std::path::PathBuf;
use std::rc::Rc;
use std::task::Waker;

use ratatui::style::Color;

use super::commands;
use super::event::{Event, Hub};
use super::workspace::Workspace;
use crate::config::{self, Keymap, Problem, Settings, Theme};
use crate::panes::Job;
use crate::paths::Site;
use crate::protocol;
use crate::text::file::Stamp;

/// What the terminal that attached last is like.
#[derive(Clone, Copy, PartialEq)]
pub struct Surroundings {
    /// Of its text and its background.
    pub colors: [[u8; 3]; 2],
    pub no_color: bool,
}

impl Default for Surroundings {
    fn default() -> Self {
        Self { colors: [[0xe5; 3], [0; 3]], no_color: false }
    }
}

impl Surroundings {
    fn is_light(self) -> bool {
        crate::tty::is_light(self.colors[1])
    }
}

pub struct Look {
    pub theme: Rc<Theme>,
    pub keymap: Keymap,
    pub theme_name: String,
    pub surroundings: Surroundings,
    /// Pane processes have not yet been told of a change.
    pub is_news: bool,
}

impl Look {
    pub fn load(site: &Site, settings: &Settings, problems: &mut Vec<Problem>) -> Self {
        Self {
            theme: Theme::load(site, &settings.tui.theme, false, problems).into(),
            keymap: Keymap::load(site, &settings.tui.keymap, commands::check, problems),
            theme_name: settings.tui.theme.clone(),
            surroundings: Surroundings::default(),
            is_news: false,
        }
    }

    fn effective_name(&self) -> &str {
        if self.surroundings.no_color { Theme::COLORLESS } else { &self.theme_name }
    }

    pub fn as_event(&self) -> protocol::Event {
        protocol::Event::Theme {
            name: self.effective_name().to_owned(),
            on_light_terminal: self.surroundings.is_light(),
        }
    }
}

impl Workspace {
    /// Call after changing the theme's name or the surroundings.
    pub fn apply_theme(&mut self) {
        let mut problems = Vec::new();
        self.look.theme = Theme::load(
            self.site(),
            self.look.effective_name(),
            self.look.surroundings.is_light(),
            &mut problems,
        )
        .into();
        self.share_colors();
        (self.look.is_news, self.changes.screen) = (true, true);
        problems.iter().for_each(|problem| self.notify(problem));
    }

    pub fn adapt(&mut self, surroundings: Surroundings) {
        let old = std::mem::replace(&mut self.look.surroundings, surroundings);
        if (old.is_light(), old.no_color) != (surroundings.is_light(), surroundings.no_color) {
            self.apply_theme();
        }
        self.share_colors();
    }

    pub fn share_colors(&self) {
        let (style, outer) = (self.look.theme.terminal, self.look.surroundings.colors);
        let shown = |color, outer| {
            if let Some(Color::Rgb(red, green, blue)) = color { [red, green, blue] } else { outer }
        };
        self.shared.default_colors.set([shown(style.fg, outer[0]), shown(style.bg, outer[1])]);
    }
}

type Stamps = Vec<(PathBuf, Option<Stamp>)>;

struct Survey {
    stamps: Stamps,
    folders: Vec<PathBuf>,
    /// Only if a file has changed.
    loaded: Option<(Settings, Keymap, Vec<Problem>)>,
}

pub struct Reloader {
    stamps: Stamps,
    job: Job<Survey>,
    is_due: bool,
    waker: Waker,
}

fn stamp(files: Vec<PathBuf>) -> Stamps {
    files.into_iter().map(|file| (file.clone(), Stamp::of(&file))).collect()
}

impl Reloader {
    /// Must be made before the files are first read, so that no change falls in between.
    pub fn new(site: &Site, hub: &Hub) -> Self {
        Self {
            stamps: stamp(config::watched(site).0),
            job: Job::default(),
            is_due: false,
            waker: hub.waker(|| Event::JobDone),
        }
    }

    pub fn files_changed(&mut self) {
        self.is_due = true;
    }

    pub fn tick(&mut self, workspace: &mut Workspace) {
        if let Some(Survey { stamps, folders, loaded }) = self.job.take() {
            self.stamps = stamps;
            folders.iter().for_each(|folder| workspace.shared.watcher.watch_folder(folder));
            if let Some((settings, keymap, problems)) = loaded {
                adopt(workspace, settings, keymap, &problems);
            }
        }
        if !self.job.is_running() && std::mem::take(&mut self.is_due) {
            let (site, known) = (workspace.site().clone(), self.stamps.clone());
            self.job.start(&self.waker, move || {
                let (files, folders) = config::watched(&site);
                let stamps = stamp(files);
                let loaded = (stamps != known).then(|| {
                    let mut problems = Vec::new();
                    let settings = Settings::load(&site, None, &mut problems);
                    let keymap = Keymap::load(&site, &settings.tui.keymap, commands::check, &mut problems);
                    (settings, keymap, problems)
                });
                Survey { stamps, folders, loaded }
            });
        }
    }
}

fn adopt(workspace: &mut Workspace, settings: Settings, keymap: Keymap, problems: &[Problem]) {
    // A file that is half edited must not take the user's keys away.
    if problems.iter().any(|problem| problem.is_syntax) {
        return problems.iter().for_each(|problem| workspace.notify(problem));
    }
    let theme = settings.tui.theme.clone();
    // A theme that was picked by hand holds until the setting itself changes.
    if workspace.shared.settings.replace(settings).tui.theme != theme {
        workspace.look.theme_name = theme;
    }
    workspace.look.keymap = keymap;
    // What is still wrong is said again below.
    workspace.notices.dismiss();
    problems.iter().for_each(|problem| workspace.notify(problem));
    workspace.apply_theme();
    workspace.slots_mut().for_each(|slot| _ = slot.guard(|pane| pane.configure()));
}
