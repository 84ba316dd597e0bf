//! The keys that can follow, shown after a pause in a sequence.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Line;
use unicode_width::UnicodeWidthStr;

use super::commands;
use super::workspace::Workspace;
use crate::keys::Key;
use crate::ui;

const GAP: usize = 2;

pub fn draw(canvas: &mut Buffer, workspace: &Workspace, pending: &[Key]) {
    let (keymap, theme) = (&workspace.look.keymap, &workspace.look.theme);
    let entries = commands::key_summary(keymap.continuations(workspace.focused_kind(), pending));
    let (window, _) = ui::split_bottom(canvas.area, 1);
    let room = usize::from(window.width).saturating_sub(4);
    let widths = |column: &[(String, String)]| {
        let widest = |pick: fn(&(String, String)) -> &String| {
            column.iter().map(|entry| pick(entry).width()).max().unwrap_or(0)
        };
        (widest(|entry| &entry.0), widest(|entry| &entry.1))
    };
    let fits = |rows: &usize| {
        entries.chunks(*rows).map(widths).map(|(keys, label)| keys + 1 + label + GAP).sum::<usize>()
            <= room + GAP
    };
    let most_rows = usize::from(window.height).saturating_sub(2).max(1);
    let rows = (1..most_rows).find(fits).unwrap_or(most_rows);

    let (_, area) = ui::split_bottom(window, rows + 2);
    let mut rest = ui::padded(ui::draw_frame(canvas, area, theme, &crate::config::Keymap::spell(pending)));
    for column in entries.chunks(rows) {
        let (key_width, label_width) = widths(column);
        let line = |(keys, label): &(String, String)| {
            Line::from(vec![
                ui::span(&format!("{}{keys} ", " ".repeat(key_width - keys.width())), theme.accent),
                ui::span(label, Style::new()),
            ])
        };
        ui::draw_lines(canvas, rest, &column.iter().map(line).collect::<Vec<_>>());
        let used = ((key_width + 1 + label_width + GAP) as u16).min(rest.width);
        rest = Rect { x: rest.x + used, width: rest.width - used, ..rest };
    }
}
