//! Commands on what is inside a pane.

use anyhow::{Context, Result, anyhow, ensure};

use super::{Call, Command, Done};
use crate::keys::Input;
use crate::layout::{CommandLine, Kind, PaneSpec};
use crate::panes::{DiffPane, EditorPane, ShellPane};
use crate::protocol::{Event, PaneState};
use crate::server::requests::{until_ready, until_slot};
use crate::server::slot::Slot;
use crate::server::workspace::Place;

const NO_HISTORY: &str = "only a shell or an agent pane has a history";

pub const COMMANDS: &[Command] = &[
    Command {
        name: "copy-mode",
        usage: "[page-up]",
        doc: "Read, search and copy the pane's history with Vim's keys",
        uses: &[("", "Copy mode"), ("page-up", "Scroll back")],
        run: |call| {
            let page_up = !call.arguments.is_empty();
            call.workspace
                .change(call.pane, |shell: &mut ShellPane| shell.enter_copy_mode(page_up))
                .map(|()| Done::Quietly)
                .context(NO_HISTORY)
        },
    },
    Command {
        name: "paste",
        usage: "",
        doc: "Paste what was last copied or yanked",
        uses: &[("", "Paste")],
        run: paste,
    },
    Command {
        name: "history.edit",
        usage: "",
        doc: "Open the pane's history in the editor",
        uses: &[("", "History in editor")],
        run: |call| {
            call.workspace
                .change(call.pane, ShellPane::open_history)
                .map(|()| Done::Quietly)
                .context(NO_HISTORY)
        },
    },
    Command {
        name: "edit-outside",
        usage: "",
        doc: "Hand the editor's file to `$VISUAL` or `$EDITOR`",
        uses: &[("", "Open in $EDITOR")],
        run: edit_outside,
    },
    Command {
        name: "diff",
        usage: "[REVISION]",
        doc: "Show the changes against the last commit, or a revision",
        uses: &[("", "Show changes")],
        run: diff,
    },
    Command {
        name: "agent.send",
        usage: "MESSAGE…",
        doc: "Give the nearest agent a message or a slash command",
        uses: &[
            ("/model", "Pick a model"),
            ("/model previous", "Switch model"),
            ("/effort up", "More effort"),
            ("/effort down", "Less effort"),
            ("/image", "Attach image"),
            ("/new", "New conversation"),
        ],
        run: tell_agent,
    },
    Command {
        name: "agent.resume",
        usage: "[SESSION]",
        doc: "Show a past conversation in an agent pane",
        uses: &[("", "Resume a conversation")],
        run: resume,
    },
    Command {
        name: "send-prefix",
        usage: "",
        doc: "Type the prefix key into the pane",
        uses: &[("", "Send prefix")],
        run: send_prefix,
    },
];

fn paste(call: &mut Call) -> Result<Done> {
    let text = call.workspace.shared.last_copied().context("nothing has been copied yet")?;
    call.workspace.input(call.pane, Input::Paste(text.as_bytes().to_vec()));
    Ok(Done::Quietly)
}

fn send_prefix(call: &mut Call) -> Result<Done> {
    let prefix = call.workspace.look.keymap.prefix.context("this keymap has no prefix")?;
    call.workspace.input(call.pane, Input::Key(prefix));
    Ok(Done::Quietly)
}

fn edit_outside(call: &mut Call) -> Result<Done> {
    let editor = call.workspace.slot(call.workspace.nearest(Kind::Editor).context("no file is open")?)?;
    let file = editor.pane().file().context("no file is open")?;
    ensure!(!editor.as_kind().is_some_and(EditorPane::shows_unsaved_text), "save the file first, with :w");
    let origin = editor.id;
    // As Git does, so that the variable may hold arguments.
    let script = r#"eval "exec ${VISUAL:-${EDITOR:-vi}} \"\$1\"""#;
    let words =
        ["sh", "-c", script, "sh", file.to_str().context("the file's name is not UTF-8")?].map(str::to_owned);
    let spec = PaneSpec {
        name: Some("$EDITOR".into()),
        command: Some(CommandLine::Words(words.into())),
        ..PaneSpec::default()
    };
    call.workspace.focus(origin);
    let pane = call.workspace.add(spec, Place::NewTab, true)?;
    call.workspace.change(pane, ShellPane::close_on_success);
    Ok(Done::Quietly)
}

fn diff(call: &mut Call) -> Result<Done> {
    let (pane, revision) = (call.workspace.show(Kind::Diff)?, call.argument(0).map(str::to_owned));
    let names_revision = revision.is_some();
    call.workspace.change(pane, |diff: &mut DiffPane| diff.compare_with(revision));
    // Only Git knows whether the revision exists.
    call.later(|hub| async move {
        until_slot(&hub, pane, Slot::is_settled).await;
        let check = move |diff: &mut DiffPane| {
            diff.fault().inspect(|_| {
                if names_revision {
                    diff.compare_with(None)
                }
            })
        };
        let fault = hub.with(move |server| Ok(server.workspace.change(pane, check).flatten())).await?;
        fault.map_or(Ok(Done::Quietly), |fault| Err(anyhow!(fault)))
    })
}

fn tell_agent(call: &mut Call) -> Result<Done> {
    let is_agent = call.workspace.slot(call.pane)?.spec.kind == Kind::Agent;
    let (pane, text) =
        (if is_agent { call.pane } else { call.workspace.show(Kind::Agent)? }, call.arguments.join(" "));
    ensure!(call.workspace.slot(pane)?.pane().state() != PaneState::Exited, "the agent is not running");
    call.later(|hub| async move {
        until_ready(&hub, pane).await;
        hub.with(move |server| server.peers.tell_pane(pane, Event::Message { text }))
            .await
            .map(|()| Done::Quietly)
    })
}

fn resume(call: &mut Call) -> Result<Done> {
    let Some(session) = call.arguments.first() else { return call.prompt("Session id", "") };
    let holder =
        call.workspace.slots().find(|slot| slot.as_kind().and_then(ShellPane::session) == Some(session));
    match holder.map(|slot| slot.id) {
        Some(id) => call.workspace.focus(id),
        None => {
            let spec = PaneSpec {
                kind: Kind::Agent,
                state: ShellPane::state_for_session(session),
                ..PaneSpec::default()
            };
            call.workspace.add(spec, Place::NewTab, true)?;
        }
    }
    Ok(Done::Quietly)
}
