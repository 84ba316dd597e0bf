//! Commands on whole tabs.

use anyhow::{Context, Result};

use super::{Call, Command, Done, panes};
use crate::layout::Preset;
use crate::server::overlay::Pager;
use crate::server::workspace::Place;

pub const COMMANDS: &[Command] = &[
    Command {
        name: "tab.new",
        usage: "[KIND] [COMMAND…]",
        doc: "Open a tab",
        uses: &[("", "New tab")],
        run: |call| panes::add(call, Place::NewTab, 0),
    },
    Command {
        name: "tab.focus",
        usage: "next|previous|last|N",
        doc: "Go to a tab",
        uses: &[("next", "Next tab"), ("previous", "Previous tab"), ("last", "Last tab"), ("1", "Tab 1")],
        run: |call| {
            call.workspace.focus(call.workspace.tabs.all()[chosen(call)?].focused());
            Ok(Done::Quietly)
        },
    },
    Command {
        name: "tab.rename",
        usage: "[NAME]",
        doc: "Name the tab",
        uses: &[("", "Name tab")],
        run: rename,
    },
    Command {
        name: "tab.move",
        usage: "[left|right|N]",
        doc: "Change the tab's place among the tabs",
        uses: &[("left", "Move tab left"), ("right", "Move tab right"), ("", "Move tab to")],
        run: reorder,
    },
    Command {
        name: "tab.arrange",
        usage: "next|columns|rows|main|main-top|tiled",
        doc: "Lay the tab's panes out by a preset",
        uses: &[
            ("next", "Next preset"),
            ("columns", "Arrange in even columns"),
            ("rows", "Arrange in even rows"),
            ("main", "Arrange as main and stack"),
            ("main-top", "Arrange with main on top"),
            ("tiled", "Arrange as tiles"),
        ],
        run: arrange,
    },
    Command {
        name: "tab.synchronise",
        usage: "",
        doc: "Type into all of the tab's shells at once, or stop",
        uses: &[("", "Type in all shells")],
        run: synchronise,
    },
    Command {
        name: "tab.close",
        usage: "[force]",
        doc: "Close the tab; `force` drops unsaved text",
        uses: &[("", "Close tab")],
        run: close,
    },
];

/// The index of the tab that the first argument names.
pub(super) fn chosen(call: &Call) -> Result<usize> {
    let tabs = &call.workspace.tabs;
    let (here, count) = (tabs.index_of(call.pane).unwrap_or(tabs.active_index()), tabs.all().len());
    Ok(match call.choice().as_str() {
        "next" | "right" => (here + 1) % count,
        "previous" | "left" => (here + count - 1) % count,
        "last" => tabs.previous_index().unwrap_or(here),
        number => {
            let index = number.parse::<usize>().ok().and_then(|number| number.checked_sub(1));
            index.filter(|index| *index < count).with_context(|| format!("there is no tab {number}"))?
        }
    })
}

fn rename(call: &mut Call) -> Result<Done> {
    let Some(name) = call.argument(0).map(|name| name.trim().to_owned()) else {
        let name = call.workspace.tabs.of(call.pane).name.clone();
        return call.prompt("Name this tab", &name.unwrap_or_default());
    };
    call.workspace.tabs.of_mut(call.pane).name = Some(name).filter(|name| !name.is_empty());
    call.rearranged()
}

fn reorder(call: &mut Call) -> Result<Done> {
    if call.arguments.is_empty() {
        return call.prompt("Move this tab to number", "");
    }
    let (pane, to) = (call.tiled_pane(), chosen(call)?);
    let tabs = &mut call.workspace.tabs;
    tabs.reorder(tabs.index_of(pane).unwrap_or(to), to);
    call.rearranged()
}

fn arrange(call: &mut Call) -> Result<Done> {
    let (pane, choice) = (call.tiled_pane(), call.choice());
    let tab = call.workspace.tabs.of_mut(pane);
    let next = Preset::ALL
        .iter()
        .position(|(_, preset)| Some(*preset) == tab.preset)
        .map_or(0, |last| (last + 1) % Preset::ALL.len());
    tab.apply(Preset::ALL.iter().find(|(name, _)| *name == choice).unwrap_or(&Preset::ALL[next]).1);
    call.rearranged()
}

fn synchronise(call: &mut Call) -> Result<Done> {
    let pane = call.tiled_pane();
    call.workspace.tabs.of_mut(pane).synchronised ^= true;
    call.rearranged()
}

fn close(call: &mut Call) -> Result<Done> {
    let (pane, force) = (call.tiled_pane(), call.argument(0).is_some());
    let panes = call.workspace.tabs.of(pane).panes();
    let risks: Vec<_> = panes.iter().filter_map(|id| panes::risk(call.workspace.slot(*id).ok()?)).collect();
    if call.by_key && !force {
        let text = if risks.is_empty() { "Its panes will close.".into() } else { risks.join("\n") };
        return call.ask(Pager::question("Close this tab?", &text, ["tab.close", "force"]));
    }
    // Text that two of these panes share was not in the question, so the last of them refuses to drop it.
    let discards: Vec<_> = panes
        .iter()
        .map(|id| force && call.workspace.slot(*id).is_ok_and(|slot| slot.pane().unsaved().is_some()))
        .collect();
    panes.into_iter().zip(discards).try_for_each(|(id, discard)| call.workspace.close(id, discard))?;
    Ok(Done::Quietly)
}
