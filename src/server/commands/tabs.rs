use anyhow::{Context, Result, ensure};

use super::{Call, Command, Done, panes};
use crate::server::overlay::Prompt;
use crate::server::workspace::Place;
use crate::ui::Field;

pub const COMMANDS: &[Command] = &[
    Command {
        name: "tab.new",
        usage: "[KIND] [COMMAND…]",
        doc: "Open a tab",
        run: |call| panes::add(call, Place::NewTab, 0),
    },
    Command { name: "tab.focus", usage: "next|previous|last|N", doc: "Go to a tab", run: focus },
    Command { name: "tab.rename", usage: "[NAME]", doc: "Name the tab", run: rename },
];

/// The index of the tab that the first argument names.
fn chosen(call: &Call) -> Result<usize> {
    let tabs = &call.workspace.tabs;
    let (here, count) = (tabs.active_index(), tabs.all().len());
    Ok(match call.choice().as_str() {
        "next" => (here + 1) % count,
        "previous" => (here + count - 1) % count,
        "last" => tabs.previous_index().unwrap_or(here),
        number => {
            let index = number.parse::<usize>().ok().and_then(|number| number.checked_sub(1));
            index.filter(|index| *index < count).with_context(|| format!("there is no tab {number}"))?
        }
    })
}

fn focus(call: &mut Call) -> Result<Done> {
    let pane = call.workspace.tabs.all()[chosen(call)?].focused();
    call.workspace.focus(pane);
    Ok(Done::Quietly)
}

fn rename(call: &mut Call) -> Result<Done> {
    let Some(name) = call.argument(0).map(|name| name.trim().to_owned()) else {
        ensure!(call.by_key, "usage: tab.rename NAME");
        let field = Field::new(call.workspace.tabs.of(call.pane).name.as_deref().unwrap_or_default());
        return call.ask(Prompt { title: "Name this tab", command: "tab.rename", field });
    };
    call.workspace.tabs.of_mut(call.pane).name = Some(name).filter(|name| !name.is_empty());
    call.rearranged()
}
