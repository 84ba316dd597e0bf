//! Commands on the workspace as a whole.

use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use tokio::task::spawn_blocking;

use super::{Call, Command, Done};
use crate::config::{self, Shelf};
use crate::paths::{AnyPath, Site};
use crate::protocol::{self, WorkspaceInfo};
use crate::server::clients::Leave;
use crate::server::overlay::Menu;
use crate::ui::Item;

pub const COMMANDS: &[Command] = &[
    Command {
        name: "theme",
        usage: "[NAME]",
        doc: "Choose a theme, and save the choice",
        uses: &[("", "Theme")],
        run: theme,
    },
    Command {
        name: "theme.try",
        usage: "[NAME]",
        doc: "Use a theme without saving the choice",
        uses: &[("", "Try a theme")],
        run: |call| {
            if call.arguments.is_empty() { pick_theme(call) } else { use_theme(call).map(|_| Done::Quietly) }
        },
    },
    Command {
        name: "workspace.switch",
        usage: "[FOLDER]",
        doc: "Attach to another workspace, starting it if needed",
        uses: &[("", "Switch workspace")],
        run: switch,
    },
    Command {
        name: "message",
        usage: "TEXT…",
        doc: "Show a message until the next key",
        uses: &[("Hello", "Show a message")],
        run: |call| {
            call.workspace.notify(call.arguments.join(" "));
            Ok(Done::Quietly)
        },
    },
    Command {
        name: "messages",
        usage: "",
        doc: "Show recent messages again",
        uses: &[("", "Messages")],
        run: messages,
    },
    Command {
        name: "redraw",
        usage: "",
        doc: "Paint the whole screen again",
        uses: &[("", "Redraw")],
        run: |call| {
            call.later(|hub| async move {
                hub.with(|server| {
                    server.repaint_clients();
                    Ok(Done::Quietly)
                })
                .await
            })
        },
    },
    Command {
        name: "detach",
        usage: "",
        doc: "Leave the workspace running, and return to the shell",
        uses: &[("", "Detach")],
        run: |_| Ok(Done::Leave(Leave::Detach)),
    },
    Command {
        name: "stop",
        usage: "",
        doc: "Save the workspace for `forge --resume`, and end it",
        uses: &[("", "Stop the workspace")],
        run: |_| Ok(Done::Stop),
    },
];

fn messages(call: &mut Call) -> Result<Done> {
    let text = call.workspace.notices.all().join("\n");
    Ok(Done::Output {
        title: "Messages",
        text: if text.is_empty() { "There have been no messages.".into() } else { text },
    })
}

fn pick_theme(call: &mut Call) -> Result<Done> {
    let (names, current) =
        (Shelf::Themes.names(call.workspace.site()), call.workspace.look.theme_name.to_lowercase());
    if !call.by_key {
        return Ok(Done::Output { title: "Themes", text: Vec::from_iter(names).join("\n") });
    }
    let selected = names.iter().position(|name| *name == current).unwrap_or(0);
    let items = names.into_iter().map(|name| Item::new(&name, vec![call.command.name.into(), name.clone()]));
    let menu = Menu::new("Theme · Enter keeps · Esc reverts", items.collect(), selected)
        .previewing("theme.try", current);
    call.ask(menu)
}

fn use_theme(call: &mut Call) -> Result<String> {
    let name = call.choice();
    Shelf::Themes.check_name(call.workspace.site(), &name).map_err(|fault| anyhow!(fault))?;
    call.workspace.look.theme_name.clone_from(&name);
    call.workspace.apply_theme();
    Ok(name)
}

fn theme(call: &mut Call) -> Result<Done> {
    if call.arguments.is_empty() {
        return pick_theme(call);
    }
    let (name, site) = (use_theme(call)?, call.workspace.site().clone());
    call.later(|_| async move {
        spawn_blocking(move || config::save_theme(&site, &name)).await?.map(|()| Done::Quietly)
    })
}

fn switch(call: &mut Call) -> Result<Done> {
    let (site, pane, name) = (call.workspace.site().clone(), call.pane, call.command.name);
    if let Some(folder) = call.argument(0) {
        let other = Site::at(&site.absolute(Path::new(folder)), site.user)?;
        return Ok(if other.root == site.root {
            Done::Quietly
        } else {
            Done::Leave(Leave::Switch(AnyPath(other.root)))
        });
    }
    ensure!(call.by_key, "workspace.switch needs a folder");
    call.later(|hub| async move {
        let running = protocol::running_workspaces(&site.user).await?;
        let is_this = |workspace: &WorkspaceInfo| workspace.pid == std::process::id();
        let item = |workspace: &WorkspaceInfo| {
            let label = Path::new(&workspace.root).file_name().unwrap_or_default().to_string_lossy();
            let note = if is_this(workspace) { "this one" } else { "" }.into();
            Item {
                detail: workspace.root.clone(),
                note,
                ..Item::new(label, vec![name.into(), workspace.root.clone()])
            }
        };
        let (items, selected) = (
            running.iter().map(item).collect(),
            running.iter().position(|other| !is_this(other)).unwrap_or(0),
        );
        hub.with(move |server| {
            server
                .workspace
                .ask(Menu::new("Workspaces · or type a path", items, selected).taking_paths(name), pane);
            Ok(Done::Quietly)
        })
        .await
    })
}
