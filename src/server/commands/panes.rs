//! Opening, finding, moving and closing panes.

use anyhow::{Context, Result, anyhow, ensure};

use super::{Call, Command, Done, tabs};
use crate::layout::{CommandLine, Direction, Kind, PaneId, PaneSpec};
use crate::protocol::PaneState;
use crate::server::chrome;
use crate::server::overlay::{Menu, Numbers, Pager};
use crate::server::slot::Slot;
use crate::server::workspace::Place;
use crate::ui::Item;

pub const COMMANDS: &[Command] = &[
    Command {
        name: "pane.split",
        usage: "right|down|left|up [KIND] [COMMAND…]",
        doc: "Split the pane",
        uses: &[
            ("right", "Split right"),
            ("down", "Split down"),
            ("left", "Split left"),
            ("up", "Split up"),
            ("right agent", "New agent"),
            ("right editor", "New editor"),
            ("left files", "New explorer"),
            ("right diff", "New diff"),
        ],
        run: |call| {
            let place = Place::Beside(call.tiled_pane(), direction(call)?);
            add(call, place, 1)
        },
    },
    Command {
        name: "pane.focus",
        usage: "[left|right|up|down|next|previous|last|N]",
        doc: "Move the focus",
        uses: &[
            ("left", "Focus left"),
            ("right", "Focus right"),
            ("up", "Focus up"),
            ("down", "Focus down"),
            ("next", "Next pane"),
            ("previous", "Previous pane"),
            ("last", "Last pane"),
        ],
        run: focus,
    },
    Command {
        name: "pane.numbers",
        usage: "",
        doc: "Number the panes, and focus the one that is typed",
        uses: &[("", "Pane by number")],
        run: numbers,
    },
    Command {
        name: "pane.pick",
        usage: "[N]",
        doc: "Search all tabs' panes, or go to one by its id",
        uses: &[("", "Find a pane")],
        run: pick,
    },
    Command {
        name: "pane.show",
        usage: "KIND",
        doc: "Go to the nearest pane of a kind, or open one",
        uses: &[
            ("editor", "Editor"),
            ("files", "Explorer"),
            ("agent", "Agent"),
            ("diff", "Diff"),
            ("shell", "Shell"),
        ],
        run: |call| call.workspace.show(call.kind(0)?).map(|_| Done::Quietly),
    },
    Command {
        name: "pane.toggle",
        usage: "KIND",
        doc: "Show or hide this tab's pane of a kind; it keeps running",
        uses: &[("files", "Toggle explorer"), ("shell", "Toggle shell"), ("agent", "Toggle agent")],
        run: toggle,
    },
    Command {
        name: "scratch",
        usage: "",
        doc: "Show or hide the floating shell",
        uses: &[("", "Scratch shell")],
        run: scratch,
    },
    Command {
        name: "back",
        usage: "",
        doc: "Go back to the previous pane or file",
        uses: &[("", "Back")],
        run: |call| {
            Ok(if call.workspace.go_back() {
                Done::Quietly
            } else {
                Done::Said("There is nothing to go back to".into())
            })
        },
    },
    Command {
        name: "pane.resize",
        usage: "left|right|up|down [N]",
        doc: "Move the pane's border by N cells",
        uses: &[
            ("left", "Resize left"),
            ("right", "Resize right"),
            ("up", "Resize up"),
            ("down", "Resize down"),
        ],
        run: resize,
    },
    Command {
        name: "pane.zoom",
        usage: "",
        doc: "Fill the window with the pane, or restore the layout",
        uses: &[("", "Zoom")],
        run: zoom,
    },
    Command {
        name: "pane.swap",
        usage: "left|right|up|down|next|previous|last|N",
        doc: "Trade places with another pane",
        uses: &[("next", "Swap with next"), ("previous", "Swap with previous"), ("last", "Swap with last")],
        run: swap,
    },
    Command {
        name: "pane.move",
        usage: "[new|next|previous|last|N]",
        doc: "Move the pane to another tab",
        uses: &[("", "Move to tab"), ("new", "Move to new tab")],
        run: move_to_tab,
    },
    Command {
        name: "pane.rename",
        usage: "[NAME]",
        doc: "Name the pane",
        uses: &[("", "Name pane")],
        run: rename,
    },
    Command {
        name: "pane.close",
        usage: "[force]",
        doc: "Close the pane; `force` drops unsaved text",
        uses: &[("", "Close pane")],
        run: close,
    },
];

fn direction(call: &Call) -> Result<Direction> {
    call.choice().parse().map_err(|fault: String| anyhow!(fault))
}

/// Adds the pane that the arguments from `first` on describe.
pub(super) fn add(call: &mut Call, place: Place, first: usize) -> Result<Done> {
    let kind = call.kind(first)?;
    let command = CommandLine::from_words(call.arguments.get(first + 1..).unwrap_or_default().to_vec());
    ensure!(command.is_none() || kind == Kind::Shell, "only a shell pane takes a command");
    call.workspace.add(PaneSpec { command, ..call.workspace.spec_beside(call.pane, kind) }, place, true)?;
    Ok(Done::Quietly)
}

/// The pane that the first argument points at. Nothing beyond the window's edge.
fn chosen(call: &mut Call) -> Result<Option<PaneId>> {
    let pane = call.tiled_pane();
    let (area, tab) = (call.workspace.area(), call.workspace.tabs.of(pane));
    let shown: Vec<_> = tab.arrange_unzoomed(area).frames.into_iter().map(|(id, _)| id).collect();
    let here = shown.iter().position(|id| *id == pane).unwrap_or(0);
    Ok(match call.choice().as_str() {
        "next" => Some(shown[(here + 1) % shown.len()]),
        "previous" => Some(shown[(here + shown.len() - 1) % shown.len()]),
        "last" => tab.by_recency().find(|other| *other != pane),
        number if let Ok(number) = number.parse::<usize>() => Some(
            *shown.get(number.wrapping_sub(1)).with_context(|| format!("this tab shows no pane {number}"))?,
        ),
        _ => tab.neighbour(pane, direction(call)?, area),
    })
}

fn focus(call: &mut Call) -> Result<Done> {
    let target = if call.arguments.is_empty() { Some(call.pane) } else { chosen(call)? };
    target.inspect(|id| call.workspace.focus(*id));
    Ok(Done::Quietly)
}

fn numbers(call: &mut Call) -> Result<Done> {
    let (pane, area) = (call.tiled_pane(), call.workspace.area());
    let tab = call.workspace.tabs.of_mut(pane);
    tab.zoomed = false;
    let frames = tab.arrange(area).frames.into_iter().map(|(_, frame)| frame).collect();
    call.workspace.rearrange();
    call.ask(Numbers { frames, typed: 0 })
}

fn pick(call: &mut Call) -> Result<Done> {
    let workspace = &mut *call.workspace;
    if let Some(id) = call.arguments.first() {
        workspace.focus(workspace.slot(PaneId(id.parse()?))?.id);
        return Ok(Done::Quietly);
    }
    let item = |slot: &Slot| {
        let tab = workspace.tabs.index_of(slot.id).map(|index| {
            format!("{} {}", index + 1, chrome::tab_label(workspace, workspace.tabs.of(slot.id)))
        });
        let folder = slot.pane().cwd().map(|cwd| workspace.site().relative(&cwd).display().to_string());
        let item = Item::new(
            format!("{}: {}", tab.as_deref().unwrap_or("floating"), slot.title()),
            call.command.line(&slot.id.to_string()),
        );
        let note = format!("{} {}", if slot.id == call.pane { "this one, pane" } else { "pane" }, slot.id);
        Item { detail: folder.unwrap_or_default(), note, ..item }
    };
    let selected = workspace.slots().position(|slot| slot.id == call.pane).unwrap_or(0);
    let menu = Menu::new("Panes", workspace.slots().map(item).collect(), selected);
    call.ask(menu)
}

fn toggle(call: &mut Call) -> Result<Done> {
    let (kind, here) = (call.kind(0)?, call.tiled_pane());
    let workspace = &mut *call.workspace;
    match workspace.nearest(kind).filter(|pane| workspace.tabs.of(here).contains(*pane)) {
        None => drop(workspace.add_somewhere(kind)?),
        Some(pane) if workspace.arrangement().frame(pane).is_none() => workspace.focus(pane),
        Some(pane) => ensure!(workspace.tabs.of_mut(pane).hide(pane), "it is the only pane in this tab"),
    }
    call.rearranged()
}

fn scratch(call: &mut Call) -> Result<Done> {
    let workspace = &mut *call.workspace;
    match workspace.tabs.floating() {
        Some(pane) if pane == workspace.tabs.focused() => workspace.focus(workspace.tabs.active().focused()),
        Some(pane) => workspace.focus(pane),
        None => {
            let spec =
                PaneSpec { name: Some("scratch".into()), ..workspace.spec_beside(call.pane, Kind::Shell) };
            workspace.add(spec, Place::Floating, true)?;
        }
    }
    Ok(Done::Quietly)
}

fn resize(call: &mut Call) -> Result<Done> {
    let (pane, direction, area) = (call.tiled_pane(), direction(call)?, call.workspace.area());
    let cells = call.argument(1).map_or(Ok(1), str::parse)?;
    call.workspace.tabs.of_mut(pane).resize(pane, direction, cells, area);
    call.rearranged()
}

fn zoom(call: &mut Call) -> Result<Done> {
    let pane = call.tiled_pane();
    call.workspace.focus(pane);
    let tab = call.workspace.tabs.of_mut(pane);
    tab.zoomed = !tab.zoomed && tab.panes().len() > 1;
    call.rearranged()
}

fn swap(call: &mut Call) -> Result<Done> {
    chosen(call)?.inspect(|other| call.workspace.tabs.of_mut(call.pane).swap(call.pane, *other));
    call.rearranged()
}

fn move_to_tab(call: &mut Call) -> Result<Done> {
    let place = match call.choice().as_str() {
        "" => {
            ensure!(call.by_key, "pane.move needs a tab's number, or `new`");
            let tabs = call.workspace.tabs.all().iter().zip(1..).filter(|(tab, _)| !tab.contains(call.pane));
            let items = tabs.map(|(tab, number)| {
                Item::new(
                    format!("{number} {}", chrome::tab_label(call.workspace, tab)),
                    call.command.line(&format!("{number}")),
                )
            });
            let menu = Menu::new(
                "Move the pane to",
                items.chain([Item::new("A new tab", call.command.line("new"))]).collect(),
                0,
            );
            return call.ask(menu);
        }
        "new" => Place::NewTab,
        _ => match &call.workspace.tabs.all()[tabs::chosen(call)?] {
            tab if tab.contains(call.pane) => return Ok(Done::Quietly),
            tab => Place::Beside(tab.focused(), Direction::Right),
        },
    };
    call.workspace.relocate(call.pane, place).map(|()| Done::Quietly)
}

fn rename(call: &mut Call) -> Result<Done> {
    let Some(name) = call.argument(0).map(|name| name.trim().to_owned()) else {
        let name = call.workspace.slot(call.pane)?.spec.name.clone();
        return call.prompt("Name this pane", &name.unwrap_or_default());
    };
    let slot = call.workspace.slot_mut(call.pane)?;
    slot.spec.name = Some(name).filter(|name| !name.is_empty());
    slot.touch();
    call.rearranged()
}

/// What closing a pane would cost, if anything.
pub(super) fn risk(slot: &Slot) -> Option<String> {
    let is_running = matches!(slot.pane().state(), PaneState::Running | PaneState::Working);
    let running = is_running.then(|| slot.title()).or_else(|| slot.pane().background_job());
    let running = running.map(|job| format!("{job} is still running."));
    slot.pane().unsaved().map(|file| format!("{file} has unsaved changes, which will be lost.")).or(running)
}

fn close(call: &mut Call) -> Result<Done> {
    let force = call.argument(0).is_some();
    match risk(call.workspace.slot(call.pane)?) {
        Some(risk) if call.by_key && !force => {
            call.ask(Pager::question("Close this pane?", &risk, ["pane.close", "force"]))
        }
        _ => call.workspace.close(call.pane, force).map(|()| Done::Quietly),
    }
}
