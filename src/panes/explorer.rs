//! The file tree, read one open folder at a time, with Git's status beside each name.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

use ignore::WalkBuilder;
use ratatui::buffer::Buffer;
use ratatui::style::Style;
use serde::{Deserialize, Serialize};

use super::{Drawn, Effect, Job, Link, Pane, View};
use crate::config::{FileIcons, Theme};
use crate::git::Change;
use crate::keys::{Code, Input, Key};
use crate::layout::PaneSpec;
use crate::paths::AnyPath;
use crate::ui::{self, ListCursor};

struct Row {
    path: PathBuf,
    depth: usize,
    is_folder: bool,
    /// Why an open folder shows nothing.
    fault: Option<String>,
}

#[derive(Default, Serialize, Deserialize)]
struct Saved {
    open: Vec<AnyPath>,
}

/// Git's status of files, and of folders by what they hold.
#[derive(Default)]
struct Changes {
    own: HashMap<PathBuf, Change>,
    within: HashMap<PathBuf, Change>,
}

impl Changes {
    fn new(own: HashMap<PathBuf, Change>) -> Self {
        let mut within = HashMap::new();
        for (path, change) in &own {
            for folder in path.ancestors().skip(1) {
                within
                    .entry(folder.to_owned())
                    .and_modify(|worst| *worst = Change::max(*worst, *change))
                    .or_insert(*change);
            }
        }
        Self { own, within }
    }

    fn of(&self, path: &Path) -> Option<Change> {
        let in_untracked_folder = || {
            path.ancestors()
                .find_map(|folder| self.own.get(folder))
                .filter(|change| **change == Change::Untracked)
        };
        self.own.get(path).or_else(|| self.within.get(path)).or_else(in_untracked_folder).copied()
    }
}

pub struct ExplorerPane {
    link: Link,
    root: PathBuf,
    open: BTreeSet<PathBuf>,
    rows: Vec<Row>,
    cursor: ListCursor,
    changes: Changes,
    listing: Job<Vec<Row>>,
    status: Job<Changes>,
}

impl ExplorerPane {
    pub fn new(spec: &PaneSpec, link: Link) -> Self {
        let open = super::saved_state::<Saved>(spec)
            .open
            .iter()
            .map(|folder| link.shared.site.absolute(&folder.0))
            .collect();
        let (listing, status) = Default::default();
        Self {
            root: link.folder(spec),
            link,
            open,
            rows: Vec::new(),
            cursor: ListCursor::default(),
            changes: Changes::default(),
            listing,
            status,
        }
    }

    fn list(&mut self) {
        let (root, open) = (self.root.clone(), self.open.clone());
        open.iter().chain([&root]).for_each(|folder| self.link.shared.watcher.watch_folder(folder));
        self.listing.start(&self.link.waker, move || rows_below(&root, 0, &open));
    }

    fn label(&self, row: &Row) -> String {
        let is_open = self.open.contains(&row.path);
        let icon = match (self.link.shared.settings.borrow().tui.file_icons, row.is_folder, is_open) {
            (FileIcons::Unicode, true, true) => "▾ ",
            (FileIcons::Unicode, true, false) => "▸ ",
            (FileIcons::Unicode, false, _) => "  ",
            (FileIcons::Nerd, true, true) => "\u{f07c} ",
            (FileIcons::Nerd, true, false) => "\u{f07b} ",
            (FileIcons::Nerd, false, _) => "\u{f15b} ",
            (FileIcons::None, ..) => "",
        };
        let name = ui::visible(&row.path.file_name().unwrap_or_default().to_string_lossy());
        let slash = if row.is_folder && icon.is_empty() { "/" } else { "" };
        let fault = row.fault.as_ref().map(|fault| format!(" ({fault})")).unwrap_or_default();
        format!("{}{icon}{name}{slash}{fault}", "  ".repeat(row.depth))
    }
}

fn rows_below(folder: &Path, depth: usize, open: &BTreeSet<PathBuf>) -> Vec<Row> {
    let entries = WalkBuilder::new(folder).max_depth(Some(1)).hidden(false).ignore(false).build();
    // An empty `.forge` is only the sandbox's placeholder.
    let is_placeholder = |path: &Path| {
        path.ends_with(".forge") && fs::read_dir(path).is_ok_and(|mut inside| inside.next().is_none())
    };
    let paths = entries.flatten().filter(|entry| entry.depth() == 1).map(ignore::DirEntry::into_path);
    let mut rows: Vec<Row> = (paths.filter(|path| !path.ends_with(".git") && !is_placeholder(path)))
        .map(|path| Row { is_folder: path.is_dir(), path, depth, fault: None })
        .collect();
    rows.sort_by_cached_key(|row| (!row.is_folder, row.path.to_string_lossy().to_lowercase()));
    let with_children = |mut row: Row| {
        let mut children = Vec::new();
        if row.is_folder && open.contains(&row.path) {
            row.fault = fs::read_dir(&row.path).err().map(|error| error.kind().to_string());
            children = rows_below(&row.path, depth + 1, open);
        }
        std::iter::once(row).chain(children)
    };
    rows.into_iter().flat_map(with_children).collect()
}

pub(super) fn change_style(change: Change, theme: &Theme) -> Style {
    match change {
        Change::Untracked | Change::Added => theme.added,
        Change::Deleted | Change::Conflicted => theme.removed,
        Change::Modified | Change::Renamed => theme.warning,
    }
}

impl Pane for ExplorerPane {
    fn title(&self) -> String {
        String::new()
    }

    fn draw(&mut self, canvas: &mut Buffer, view: &View) -> Drawn {
        let theme = view.theme;
        ui::fill(canvas, view.area, theme.text);
        if self.rows.is_empty() && !self.listing.is_running() {
            ui::draw_hint(
                canvas,
                view.area,
                "No files yet. Create one with :e NAME in the editor.",
                theme.muted,
            );
        }
        for (position, index) in self.cursor.visible(self.rows.len(), view.area.height).enumerate() {
            let (row, whole_row) = (&self.rows[index], ui::row(view.area, position));
            let mut area = ui::padded(whole_row);
            let change = self.changes.of(&row.path);
            let style = change.map_or(Style::new(), |change| change_style(change, theme));
            if let Some(change) = change {
                area = ui::draw_line_right(
                    canvas,
                    area,
                    &ui::span(&format!(" {}", change.letter()), style).into(),
                );
            }
            ui::draw_line(canvas, area, &ui::span(&self.label(row), style).into());
            if index == self.cursor.selected && view.focused {
                canvas.set_style(whole_row, theme.selection);
            }
        }
        Drawn::everything(view, None)
    }

    fn input(&mut self, input: Input) {
        let key = match input {
            Input::Key(key) => key,
            Input::Mouse(mouse) if self.cursor.mouse(mouse, self.rows.len()) => Key::ENTER,
            _ => return,
        };
        if self.cursor.key(key, self.rows.len()) {
            return;
        }
        let Some(row) = self.rows.get(self.cursor.selected) else { return };
        match (key.code, key.text()) {
            (Code::Enter | Code::Right, _) | (_, Some('l' | 'o')) if !row.is_folder => {
                self.link.ask(Effect::Open(row.path.clone().into()))
            }
            (Code::Enter | Code::Left, _) | (_, Some('h' | 'o')) if self.open.remove(&row.path) => {
                self.list()
            }
            (Code::Enter | Code::Right, _) | (_, Some('l' | 'o')) if self.open.insert(row.path.clone()) => {
                self.list()
            }
            (Code::Left, _) | (_, Some('h')) => {
                let parent =
                    self.rows[..self.cursor.selected].iter().rposition(|above| above.depth < row.depth);
                self.cursor.selected = parent.unwrap_or(self.cursor.selected);
            }
            _ => {}
        }
    }

    fn update(&mut self) {
        if let Some(rows) = self.listing.take() {
            let selected = self
                .rows
                .get(self.cursor.selected)
                .and_then(|old| rows.iter().position(|row| row.path == old.path));
            self.cursor.selected = selected.unwrap_or(self.cursor.selected);
            self.rows = rows;
        }
        if let Some(changes) = self.status.take() {
            self.changes = changes;
        }
    }

    fn text(&self) -> String {
        let line = |row| {
            self.label(row)
                + &self
                    .changes
                    .of(&row.path)
                    .map(|change| format!("  {}", change.letter()))
                    .unwrap_or_default()
        };
        self.rows.iter().map(line).collect::<Vec<_>>().join("\n")
    }

    fn describe(&self, spec: &mut PaneSpec) {
        let open = self.open.iter().map(|folder| AnyPath(self.link.shared.site.relative(folder))).collect();
        spec.state = serde_json::to_value(Saved { open }).ok();
    }

    fn refresh(&mut self) {
        self.list();
        let shared = &self.link.shared;
        shared.git.repo().inspect(|repo| shared.watcher.watch_repo(repo, &shared.site.root));
        let git = shared.git.clone();
        // If Git fails, the tree is still of use, and the diff pane says why.
        self.status.start(&self.link.waker, move || git.status().map(Changes::new).unwrap_or_default());
    }

    fn is_busy(&self) -> bool {
        self.listing.is_running() || self.status.is_running()
    }

    fn takes_input(&self) -> bool {
        !self.listing.is_running()
    }

    fn is_ready(&self) -> bool {
        self.takes_input()
    }

    fn cwd(&self) -> Option<PathBuf> {
        Some(self.root.clone())
    }
}
