//! Saving and loading layouts, and accepting the commands in those that came with a repo.

use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use tokio::task::spawn_blocking;

use super::{Call, Command, Done};
use crate::config::{self, Shelf, trust};
use crate::keys::{Input, Key};
use crate::layout::PaneSpec;
use crate::protocol::PaneState;
use crate::server::overlay::{Menu, Pager};
use crate::server::slot::Slot;
use crate::server::workspace::Workspace;
use crate::ui::{self, Item};

pub const COMMANDS: &[Command] = &[
    Command {
        name: "layout.save",
        usage: "[NAME]",
        doc: "Save the layout as this repo's own, or under a name",
        uses: &[("", "Save layout")],
        run: save,
    },
    Command {
        name: "layout.load",
        usage: "[NAME]",
        doc: "Change to a layout",
        uses: &[("", "Load layout")],
        run: load,
    },
    Command {
        name: "layout.accept",
        usage: "[yes]",
        doc: "Show the commands that wait to run; `yes` runs them, now and from now on",
        uses: &[("", "Review waiting commands")],
        run: accept,
    },
];

fn waiting(workspace: &Workspace) -> impl Iterator<Item = &Slot> {
    workspace.slots().filter(|slot| slot.pane().state() == PaneState::Waiting)
}

fn waiting_list(workspace: &Workspace) -> String {
    let line = |slot: &Slot| {
        let place =
            slot.spec.cwd.as_ref().map(|cwd| format!("(in {}) ", cwd.0.display())).unwrap_or_default();
        Some(format!("$ {}\n", ui::visible(&format!("{place}{}", slot.spec.command.as_ref()?))))
    };
    waiting(workspace).filter_map(line).collect()
}

pub fn acceptance_question(workspace: &Workspace) -> Pager {
    let text = format!("They run outside any sandbox.\n\n{}", waiting_list(workspace));
    Pager::question("Run this layout's commands?", &text, ["layout.accept", "yes"]).must_be_read()
}

fn accept(call: &mut Call) -> Result<Done> {
    let (ids, specs): (Vec<_>, Vec<_>) =
        waiting(call.workspace).map(|slot| (slot.id, slot.spec.clone())).unzip();
    ensure!(!ids.is_empty(), "no command is waiting");
    if call.arguments.is_empty() && call.by_key {
        return call.ask(acceptance_question(call.workspace));
    } else if call.arguments.is_empty() {
        return Ok(Done::Output {
            title: "",
            text: waiting_list(call.workspace) + "`forge command layout.accept yes` runs them.",
        });
    }
    call.workspace.dismiss_question();
    ids.into_iter().for_each(|id| call.workspace.input(id, Input::Key(Key::ENTER)));
    trust::accept_commands(call.workspace.site(), &specs).map(|()| Done::Quietly)
}

fn save(call: &mut Call) -> Result<Done> {
    let (site, name) = (call.workspace.site().clone(), call.argument(0).map(str::to_owned));
    let layout = call.workspace.snapshot().context("there are no panes")?;
    // What the user has run needs no accepting, but saving must not accept what still waits.
    let held: Vec<_> = waiting(call.workspace).map(|slot| slot.spec.command.clone()).collect();
    let own: Vec<PaneSpec> = layout.panes().filter(|pane| !held.contains(&pane.command)).cloned().collect();
    let write = move || {
        let (path, backup) = config::save_layout(&site, name.as_deref(), &layout)?;
        trust::accept_commands(&site, &own)?;
        let old = backup.map(|backup| format!("; its old text is in {}", site.relative(&backup).display()));
        Ok(Done::Said(format!("Saved {}{}", site.relative(&path).display(), old.unwrap_or_default())))
    };
    call.later(|_| async { spawn_blocking(write).await? })
}

fn load(call: &mut Call) -> Result<Done> {
    let site = call.workspace.site().clone();
    let Some(choice) = call.arguments.first() else {
        ensure!(call.by_key, "layout.load needs a name");
        let items = Shelf::Layouts
            .names(&site)
            .into_iter()
            .map(|name| Item::new(&name, vec![call.command.name.into(), name.clone()]));
        let menu = Menu::new("Layouts", items.collect(), 0);
        return call.ask(menu);
    };
    if !Path::new(choice).is_absolute() {
        Shelf::Layouts.check_name(&site, choice).map_err(|fault| anyhow!(fault))?;
    }
    call.workspace.change_layout(&config::read_layout(&site, Path::new(choice))?);
    Ok(Done::Quietly)
}
