//! The work tree's changes as one unified diff, kept up to date.

use anyhow::Result;
use ratatui::buffer::Buffer;
use ratatui::style::{Modifier, Style};
use ratatui::text::Line;
use serde::{Deserialize, Serialize};

use super::explorer::change_style;
use super::{Drawn, Effect, Job, Link, Pane, View};
use crate::config::Theme;
use crate::git::{DiffLine, FileDiff, LineKind};
use crate::keys::{Input, Key};
use crate::layout::PaneSpec;
use crate::paths::AnyPath;
use crate::protocol::Location;
use crate::ui::{self, ListCursor};

#[derive(Default, Serialize, Deserialize)]
struct Saved {
    revision: Option<String>,
}

/// A file's index, and a line's index in it unless the row is the file's heading.
type Row = (usize, Option<usize>);

#[derive(Default)]
struct Diff {
    files: Vec<FileDiff>,
    rows: Vec<Row>,
    summary: String,
}

impl Diff {
    fn new(files: Vec<FileDiff>) -> Self {
        let rows_of = |(index, file): (usize, &FileDiff)| {
            std::iter::once(None).chain((0..file.lines.len()).map(Some)).map(move |line| (index, line))
        };
        let total = |kind| files.iter().map(|file| file.count(kind)).sum::<usize>();
        let summary = if files.is_empty() {
            String::new()
        } else {
            format!("+{} −{}", total(LineKind::Added), total(LineKind::Removed))
        };
        Self { rows: files.iter().enumerate().flat_map(rows_of).collect(), summary, files }
    }

    fn at(&self, (file, line): Row) -> (&FileDiff, Option<&DiffLine>) {
        (&self.files[file], line.map(|line| &self.files[file].lines[line]))
    }

    fn line(&self, row: Row, theme: &Theme) -> Line<'static> {
        let (_, Some(line)) = self.at(row) else {
            let file = &self.files[row.0];
            let old = file.old_path.as_ref().map(|old| format!("{} → ", old.display())).unwrap_or_default();
            return Line::from(vec![
                ui::span(&format!("{} ", file.change.letter()), change_style(file.change, theme)),
                ui::span(&format!("{old}{}", file.path.display()), Style::new().add_modifier(Modifier::BOLD)),
                ui::span(&format!("  +{}", file.count(LineKind::Added)), theme.added),
                ui::span(&format!(" −{}", file.count(LineKind::Removed)), theme.removed),
            ]);
        };
        let style = match line.kind {
            LineKind::Added => theme.added,
            LineKind::Removed => theme.removed,
            LineKind::Hunk | LineKind::Note => theme.muted,
            LineKind::Context => Style::new(),
        };
        ui::span(&line.text, style).into()
    }
}

pub struct DiffPane {
    link: Link,
    revision: Option<String>,
    /// Nothing before the first answer from Git.
    diff: Option<Result<Diff>>,
    cursor: ListCursor,
    job: Job<Result<Diff>>,
}

impl DiffPane {
    pub fn new(spec: &PaneSpec, link: Link) -> Self {
        let revision = super::saved_state::<Saved>(spec).revision;
        Self { link, revision, diff: None, cursor: ListCursor::default(), job: Job::default() }
    }

    /// With no revision, compares with the last commit.
    pub fn compare_with(&mut self, revision: Option<String>) {
        if std::mem::replace(&mut self.revision, revision) != self.revision {
            (self.diff, self.cursor) = (None, ListCursor::default());
        }
        self.refresh();
    }

    pub fn fault(&self) -> Option<String> {
        self.diff.as_ref()?.as_ref().err().map(|error| format!("{error:#}"))
    }

    fn no_changes(&self) -> String {
        format!(
            "No changes against {}. Edits show up here as they are saved.",
            self.revision.as_deref().unwrap_or("the last commit")
        )
    }
}

impl Pane for DiffPane {
    fn title(&self) -> String {
        let summary = self.diff.iter().flatten().map(|diff| diff.summary.as_str());
        self.revision
            .as_deref()
            .into_iter()
            .chain(summary)
            .collect::<Vec<_>>()
            .join(" ")
            .trim_end()
            .to_owned()
    }

    fn draw(&mut self, canvas: &mut Buffer, view: &View) -> Drawn {
        let theme = view.theme;
        ui::fill(canvas, view.area, theme.text);
        match &self.diff {
            None => ui::draw_hint(canvas, view.area, "Reading changes…", theme.muted),
            Some(Err(error)) => ui::draw_hint(canvas, view.area, &format!("{error:#}"), theme.warning),
            Some(Ok(diff)) if diff.rows.is_empty() => {
                ui::draw_hint(canvas, view.area, &self.no_changes(), theme.muted)
            }
            Some(Ok(diff)) => {
                for (position, index) in self.cursor.visible(diff.rows.len(), view.area.height).enumerate() {
                    let whole_row = ui::row(view.area, position);
                    let mut area = ui::padded(whole_row);
                    match diff.at(diff.rows[index]).1 {
                        Some(line) => {
                            let is_in_new_file = matches!(line.kind, LineKind::Added | LineKind::Context);
                            let number = if is_in_new_file { line.number.to_string() } else { String::new() };
                            area = ui::draw_line(
                                canvas,
                                area,
                                &Line::styled(format!("{number:>5} "), theme.line_number),
                            );
                        }
                        None => canvas.set_style(whole_row, theme.popup),
                    }
                    ui::draw_line(canvas, area, &diff.line(diff.rows[index], theme));
                    if index == self.cursor.selected && view.focused {
                        canvas.set_style(whole_row, theme.selection);
                    }
                }
            }
        }
        Drawn::everything(view, None)
    }

    fn input(&mut self, input: Input) {
        let Some(Ok(diff)) = &self.diff else { return };
        if let Input::Mouse(mouse) = input {
            self.cursor.mouse(mouse, diff.rows.len());
        }
        let Input::Key(key) = input else { return };
        if self.cursor.key(key, diff.rows.len()) || self.cursor.selected >= diff.rows.len() {
            return;
        }
        let here = self.cursor.selected;
        let is_stop = |index: &usize| match diff.at(diff.rows[*index]).1 {
            None => matches!(key.text(), Some('{' | '}')),
            Some(line) => line.kind == LineKind::Hunk && matches!(key.text(), Some('[' | ']')),
        };
        match key.text() {
            Some(']' | '}') => {
                self.cursor.selected = (here + 1..diff.rows.len()).find(is_stop).unwrap_or(here)
            }
            Some('[' | '{') => self.cursor.selected = (0..here).rfind(is_stop).unwrap_or(here),
            _ if key == Key::ENTER => {
                let (file, line) = diff.at(diff.rows[here]);
                let path = AnyPath(self.link.shared.site.root.join(&file.path));
                self.link.ask(Effect::Open(Location {
                    path,
                    line: line.map(|line| line.number),
                    column: None,
                }));
            }
            _ => {}
        }
    }

    fn update(&mut self) {
        if let Some(diff) = self.job.take() {
            self.diff = Some(diff);
        }
    }

    fn text(&self) -> String {
        let Some(Ok(diff)) = &self.diff else { return self.fault().unwrap_or_default() };
        if diff.rows.is_empty() {
            return self.no_changes();
        }
        let line = |row: &Row| {
            diff.at(*row)
                .1
                .map_or_else(|| diff.line(*row, &Theme::default()).to_string(), |line| line.text.clone())
        };
        diff.rows.iter().map(line).collect::<Vec<_>>().join("\n")
    }

    fn describe(&self, spec: &mut PaneSpec) {
        spec.state = serde_json::to_value(Saved { revision: self.revision.clone() }).ok();
    }

    fn refresh(&mut self) {
        let shared = &self.link.shared;
        match shared.git.repo() {
            Some(repo) => shared.watcher.watch_repo(&repo, &shared.site.root),
            // To notice `git init`.
            None => shared.watcher.watch_folder(&shared.site.root),
        }
        let (git, revision) = (shared.git.clone(), self.revision.clone());
        self.job.start(&self.link.waker, move || git.diff(revision.as_deref()).map(Diff::new));
    }

    fn is_busy(&self) -> bool {
        self.job.is_running()
    }

    fn takes_input(&self) -> bool {
        self.diff.is_some() || !self.is_busy()
    }
}
