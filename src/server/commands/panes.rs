use anyhow::{Context, Result, anyhow, ensure};

use super::{Call, Command, Done};
use crate::layout::{CommandLine, Direction, Kind, PaneSpec};
use crate::panes::{DiffPane, ShellPane};
use crate::protocol::PaneState;
use crate::server::overlay::Confirm;
use crate::server::workspace::Place;

pub const COMMANDS: &[Command] = &[
    Command {
        name: "pane.split",
        usage: "right|down|left|up [KIND] [COMMAND…]",
        doc: "Split the pane",
        run: |call| add(call, Place::Beside(call.pane, direction(call)?), 1),
    },
    Command {
        name: "pane.focus",
        usage: "[left|right|up|down|next|previous|last|N]",
        doc: "Move the focus",
        run: focus,
    },
    Command {
        name: "pane.show",
        usage: "KIND",
        doc: "Go to the nearest pane of a kind, or open one",
        run: |call| call.workspace.show(kind(call, 0)?).map(|_| Done::Quietly),
    },
    Command {
        name: "pane.zoom",
        usage: "",
        doc: "Fill the window with the pane, or restore the layout",
        run: zoom,
    },
    Command {
        name: "pane.close",
        usage: "[force]",
        doc: "Close the pane; `force` drops unsaved text",
        run: close,
    },
    Command {
        name: "diff",
        usage: "[REVISION]",
        doc: "Show the changes against the last commit, or a revision",
        run: diff,
    },
    Command {
        name: "agent.resume",
        usage: "SESSION",
        doc: "Show a past conversation in an agent pane",
        run: resume,
    },
];

pub(super) fn direction(call: &Call) -> Result<Direction> {
    call.choice().parse().map_err(|fault: String| anyhow!(fault))
}

fn kind(call: &Call, index: usize) -> Result<Kind> {
    call.argument(index).map_or(Ok(Kind::Shell), str::parse).map_err(|fault: String| anyhow!(fault))
}

/// Adds the pane that the arguments from `first` on describe.
pub(super) fn add(call: &mut Call, place: Place, first: usize) -> Result<Done> {
    let kind = kind(call, first)?;
    let command = CommandLine::from_words(call.arguments.get(first + 1..).unwrap_or_default().to_vec());
    ensure!(command.is_none() || kind == Kind::Shell, "only a shell pane takes a command");
    call.workspace.add(PaneSpec { command, ..call.workspace.spec_beside(call.pane, kind) }, place, true)?;
    Ok(Done::Quietly)
}

fn focus(call: &mut Call) -> Result<Done> {
    let (area, tab) = (call.workspace.area(), call.workspace.tabs.of(call.pane));
    let shown: Vec<_> = tab.arrange_unzoomed(area).frames.into_iter().map(|(id, _)| id).collect();
    let here = shown.iter().position(|id| *id == call.pane).unwrap_or(0);
    let target = match call.choice().as_str() {
        "" => Some(call.pane),
        "next" => Some(shown[(here + 1) % shown.len()]),
        "previous" => Some(shown[(here + shown.len() - 1) % shown.len()]),
        "last" => tab.by_recency().nth(1),
        number if let Ok(number) = number.parse::<usize>() => Some(
            *shown.get(number.wrapping_sub(1)).with_context(|| format!("this tab shows no pane {number}"))?,
        ),
        _ => tab.neighbour(direction(call)?, area),
    };
    target.inspect(|id| call.workspace.focus(*id));
    Ok(Done::Quietly)
}

fn zoom(call: &mut Call) -> Result<Done> {
    call.workspace.focus(call.pane);
    let tab = call.workspace.tabs.of_mut(call.pane);
    tab.zoomed = !tab.zoomed && tab.panes().len() > 1;
    call.rearranged()
}

/// What closing a pane would cost, if anything.
pub(super) fn risk(slot: &crate::server::slot::Slot) -> Option<String> {
    let is_running = matches!(slot.pane().state(), PaneState::Running | PaneState::Working);
    let running = is_running.then(|| format!("{} is still running.", slot.title()));
    slot.pane().unsaved().map(|file| format!("{file} has unsaved changes, which will be lost.")).or(running)
}

fn close(call: &mut Call) -> Result<Done> {
    let force = call.argument(0).is_some();
    match risk(call.workspace.slot(call.pane)?) {
        Some(risk) if call.by_key && !force => call.ask(Confirm {
            title: "Close this pane?",
            question: risk,
            on_yes: vec!["pane.close".into(), "force".into()],
        }),
        _ => call.workspace.close(call.pane, force).map(|()| Done::Quietly),
    }
}

fn diff(call: &mut Call) -> Result<Done> {
    let (pane, revision) = (call.workspace.show(Kind::Diff)?, call.argument(0).map(str::to_owned));
    call.workspace.change(pane, |diff: &mut DiffPane| diff.compare_with(revision));
    Ok(Done::Quietly)
}

fn resume(call: &mut Call) -> Result<Done> {
    let session = &call.arguments[0];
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
