//! What is drawn around the panes: borders with titles, the status line, and notices.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Modifier;
use ratatui::text::{Line, Span};

use super::workspace::Workspace;
use crate::config::Keymap;
use crate::keys::Key;
use crate::layout::{Kind, Tab};
use crate::ui;

const LONGEST_TAB_LABEL: usize = 24;

pub fn draw_borders(canvas: &mut Buffer, workspace: &Workspace) {
    let (theme, arrangement, tab) = (&workspace.look.theme, workspace.arrangement(), workspace.tabs.active());
    for (id, frame) in arrangement.frames.iter().filter(|(_, frame)| frame.rows > 0) {
        let focused = *id == workspace.tabs.focused();
        let top = ui::row(ui::rect(*frame), 0);
        ui::fill(canvas, top, theme.text.patch(if focused { theme.border_focused } else { theme.border }));
        // The heavy line shows focus to those who cannot see its colour.
        for position in top.positions() {
            canvas[position].set_symbol(if focused { "━" } else { "─" });
        }
        let title = workspace.slot(*id).map_or("", |slot| &slot.display.title);
        let is_shell = workspace.slot(*id).is_ok_and(|slot| slot.spec.kind == Kind::Shell);
        let marks = [(tab.zoomed, " (zoomed)"), (tab.synchronised && is_shell, " (typing in all)")];
        let title = marks
            .into_iter()
            .filter(|(holds, _)| *holds)
            .fold(title.to_owned(), |title, (_, mark)| title + mark);
        let title = ui::shortened(&title, usize::from(top.width).saturating_sub(2));
        let style = if focused { theme.title_focused } else { theme.title };
        ui::draw_line(canvas, top, &ui::span(&format!(" {title} "), style).into());
    }
    let has_title_at = |x: u16, y: u16| {
        arrangement
            .frames
            .iter()
            .any(|(_, frame)| frame.y == y && (frame.x..frame.x + frame.cols).contains(&x))
    };
    for divider in &arrangement.dividers {
        for y in divider.y..divider.y + divider.rows {
            let symbol =
                match (y == divider.y, has_title_at(divider.x - 1, y), has_title_at(divider.x + 1, y)) {
                    (true, ..) => "┬",
                    (_, true, true) => "┼",
                    (_, true, false) => "┤",
                    (_, false, true) => "├",
                    (_, false, false) => "│",
                };
            canvas[(divider.x, y)].reset();
            canvas[(divider.x, y)].set_symbol(symbol).set_style(theme.text.patch(theme.border));
        }
    }
}

pub fn tab_label(workspace: &Workspace, tab: &Tab) -> String {
    let title = || workspace.slot(tab.focused()).map(|slot| slot.label().to_owned()).unwrap_or_default();
    tab.name.clone().unwrap_or_else(title).chars().take(LONGEST_TAB_LABEL).collect()
}

/// Returns each tab's index with the place of its label.
pub fn draw_status(
    canvas: &mut Buffer,
    workspace: &Workspace,
    branch: Option<&str>,
    pending: &[Key],
) -> Vec<(usize, Rect)> {
    let (theme, tabs) = (&workspace.look.theme, &workspace.tabs);
    let (_, mut area) = ui::split_bottom(canvas.area, 1);
    ui::fill(canvas, area, theme.text.patch(theme.status));
    if !pending.is_empty() {
        area = ui::draw_line_right(
            canvas,
            area,
            &ui::span(&format!(" {} … ", Keymap::spell(pending)), theme.status_active).into(),
        );
    }
    let label = |(index, tab)| {
        let style = if index == tabs.active_index() { theme.status_active } else { theme.status };
        let calls = |id| workspace.slot(id).is_ok_and(|slot| slot.display.wants_attention);
        let mark = if index != tabs.active_index() && Tab::by_recency(tab).any(calls) { "!" } else { "" };
        ui::span(&format!(" {} {}{mark} ", index + 1, tab_label(workspace, tab)), style)
    };
    let labels: Vec<Span> = tabs.all().iter().enumerate().map(label).collect();
    let width = |spans: &[Span]| spans.iter().map(Span::width).sum::<usize>();
    let place = Line::from(vec![
        ui::span(&format!(" {} ", workspace.site().name()), theme.status.add_modifier(Modifier::BOLD)),
        ui::span(&branch.map(|branch| format!(" {branch}  ")).unwrap_or_default(), theme.status),
    ]);
    if place.width() + width(&labels) <= area.width.into() {
        area = ui::draw_line(canvas, area, &place);
    }
    // With more tabs than fit, the first ones make way for the active one.
    let first = (0..tabs.active_index())
        .find(|first| width(&labels[*first..=tabs.active_index()]) < area.width.into());
    let mut places = Vec::new();
    for (index, label) in labels.into_iter().enumerate().skip(first.unwrap_or(tabs.active_index())) {
        let rest = ui::draw_line(canvas, area, &label.into());
        places.push((index, Rect { width: rest.x - area.x, ..area }));
        area = rest;
    }
    let hint = |command, word| {
        workspace.look.keymap.keys_for(Kind::Shell, command).map(|keys| format!("  {keys} {word} "))
    };
    if let Some(news) = &workspace.notices.brief {
        let news = ui::shortened(&format!("{news} "), area.width.into());
        ui::draw_line_right(canvas, area, &ui::span(&news, theme.success).into());
    } else if pending.is_empty() {
        for hint in [hint("help", "keys"), hint("detach", "detach")].into_iter().rev().flatten() {
            area = ui::draw_line_right(canvas, area, &ui::span(&hint, theme.status).into());
        }
    }
    places
}

pub fn draw_notices(canvas: &mut Buffer, workspace: &Workspace) {
    let theme = &workspace.look.theme;
    let (above_status, _) = ui::split_bottom(canvas.area, 1);
    let width = ui::padded(above_status).width;
    let lines: Vec<_> = workspace
        .notices
        .unread()
        .iter()
        .flat_map(|notice| ui::paragraph(notice, theme.warning, width))
        .collect();
    let (_, area): (Rect, Rect) =
        ui::split_bottom(above_status, lines.len().min(usize::from(above_status.height / 2).max(1)));
    ui::cover(canvas, area, theme.text.patch(theme.popup));
    ui::draw_lines(canvas, ui::padded(area), &lines);
}
