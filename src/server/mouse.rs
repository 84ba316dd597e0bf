//! The mouse: focusing, dragging borders, and passing events to the pane that a drag began in.

use std::time::{Duration, Instant};

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use unicode_width::UnicodeWidthStr;

use super::Server;
use crate::keys::{Input, Mouse, MouseAction};
use crate::layout::{Area, Direction, Edge, Kind, PaneId};
use crate::ui;

const DOUBLE_CLICK: Duration = Duration::from_millis(400);

/// What a held button is doing.
#[derive(Clone, Copy)]
enum Grab {
    Border(Edge),
    Pane(PaneId),
}

/// A selection of what is on screen, for panes that have none of their own.
#[derive(Clone, Copy)]
pub struct CellSelection {
    within: Rect,
    anchor: Position,
    head: Position,
}

impl CellSelection {
    pub fn rows(self) -> impl Iterator<Item = Rect> {
        let mut ends = [self.anchor, self.head];
        ends.sort_by_key(|end| (end.y, end.x));
        let [first, last] = ends;
        (first.y..=last.y).map(move |y| {
            let left = if y == first.y { first.x } else { self.within.x };
            let right = if y == last.y { last.x + 1 } else { self.within.right() };
            Rect::new(left, y, right - left, 1)
        })
    }

    fn text(self, canvas: &Buffer) -> String {
        let row = |row: Rect| {
            let (mut text, mut x) = (String::new(), row.x);
            while let Some(cell) = canvas.cell((x, row.y)).filter(|_| x < row.right()) {
                text.push_str(cell.symbol());
                x += cell.symbol().width().max(1) as u16;
            }
            text.trim_end().to_owned()
        };
        self.rows().map(row).collect::<Vec<_>>().join("\n")
    }

    fn word_at(canvas: &Buffer, within: Rect, at: Position) -> Self {
        let is_in_word = |x: &u16| canvas.cell((*x, at.y)).is_some_and(|cell| cell.symbol() != " ");
        let left = (within.x..=at.x).rev().take_while(is_in_word).last().unwrap_or(at.x);
        let right = (at.x..within.right()).take_while(is_in_word).last().unwrap_or(at.x);
        Self { within, anchor: Position::new(left, at.y), head: Position::new(right, at.y) }
    }
}

#[derive(Default)]
pub struct Pointer {
    pub selection: Option<CellSelection>,
    grab: Option<Grab>,
    last_press: Option<(Instant, Position, u8)>,
}

impl Pointer {
    fn count_click(&mut self, at: Position) -> u8 {
        let earlier =
            self.last_press.filter(|(when, place, _)| *place == at && when.elapsed() < DOUBLE_CLICK);
        let clicks = earlier.map_or(1, |(.., clicks)| clicks % 3 + 1);
        self.last_press = Some((Instant::now(), at, clicks));
        clicks
    }
}

impl Server {
    pub(super) fn route_mouse(&mut self, mut mouse: Mouse) {
        if let MouseAction::Press(button, _) = mouse.action {
            mouse.action =
                MouseAction::Press(button, self.routing.pointer.count_click(Position::new(mouse.x, mouse.y)));
            self.routing.pointer.grab = self.press(mouse);
            self.workspace.arrange();
        }
        let under_pointer =
            self.workspace.shown_panes().into_iter().rfind(|(_, area)| area.contains(mouse.x, mouse.y));
        match (mouse.action, self.routing.pointer.grab) {
            (MouseAction::Wheel(_) | MouseAction::Hover, _) => {
                under_pointer.into_iter().for_each(|(pane, _)| self.pass_mouse(pane, mouse))
            }
            (MouseAction::Drag(_), Some(Grab::Border(edge))) => self.drag_border(edge, mouse),
            (_, Some(Grab::Pane(pane))) => self.pass_mouse(pane, mouse),
            _ => {}
        }
        if let MouseAction::Release(_) = mouse.action {
            self.routing.pointer.grab = None;
        }
    }

    fn press(&mut self, Mouse { x, y, .. }: Mouse) -> Option<Grab> {
        let workspace = &mut self.workspace;
        if let Some(index) = self.screen.tab_at(x, y) {
            workspace.focus(workspace.tabs.all().get(index)?.focused());
            return None;
        }
        if let Some((pane, _)) = workspace.floating().filter(|(_, frame)| frame.contains(x, y)) {
            return Some(Grab::Pane(pane));
        }
        let Some((pane, frame)) = workspace.arrangement().pane_at(x, y) else {
            let (pane, _) = workspace.arrangement().pane_at(x.checked_sub(1)?, y)?;
            return Some(Grab::Border(Edge { pane, side: Direction::Right }));
        };
        if pane != workspace.tabs.focused() {
            workspace.focus(pane);
        }
        Some(if y == frame.y { Grab::Border(Edge { pane, side: Direction::Up }) } else { Grab::Pane(pane) })
    }

    fn drag_border(&mut self, edge: Edge, mouse: Mouse) {
        let Some(frame) = self.workspace.arrangement().frame(edge.pane) else { return };
        let (from, to) =
            if edge.side == Direction::Up { (frame.y, mouse.y) } else { (frame.x + frame.cols, mouse.x) };
        let area = self.workspace.area();
        self.workspace.tabs.of_mut(edge.pane).move_edge(edge, i32::from(to) - i32::from(from), area);
        self.workspace.rearrange();
    }

    /// A drag that leaves the pane stops at its edge.
    fn pass_mouse(&mut self, pane: PaneId, mouse: Mouse) {
        let Some((_, area)) = self.workspace.shown_panes().into_iter().find(|(id, _)| *id == pane) else {
            return;
        };
        let at = Position::new(
            mouse.x.clamp(area.x, area.x + area.cols - 1),
            mouse.y.clamp(area.y, area.y + area.rows - 1),
        );
        let kind = self.workspace.slot(pane).map(|slot| slot.spec.kind);
        if let Ok(kind @ (Kind::Files | Kind::Diff)) = kind {
            self.select_cells(kind, area, at, mouse.action);
        }
        let inside = Mouse { x: at.x - area.x, y: at.y - area.y, beyond: mouse.y.cmp(&at.y) as i8, ..mouse };
        self.workspace.input(pane, Input::Mouse(inside));
    }

    fn select_cells(&mut self, kind: Kind, area: Area, at: Position, action: MouseAction) {
        let (pointer, canvas, within) = (&mut self.routing.pointer, self.screen.canvas(), ui::rect(area));
        match action {
            // In the explorer, a double click opens.
            MouseAction::Press(Mouse::LEFT, 2) if kind != Kind::Files => {
                pointer.selection = Some(CellSelection::word_at(canvas, within, at))
            }
            MouseAction::Drag(Mouse::LEFT) => {
                let anchor = pointer.last_press.map_or(at, |(_, place, _)| place);
                pointer.selection =
                    Some(CellSelection { within, anchor, head: at }).filter(|_| within.contains(anchor));
            }
            MouseAction::Release(Mouse::LEFT) if let Some(selection) = pointer.selection.take() => {
                self.workspace.shared.copy(&selection.text(canvas))
            }
            _ => return,
        }
        self.workspace.changes.screen = true;
    }
}
