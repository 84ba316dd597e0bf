//! Answering the control socket. Each request is a task that visits the loop, and may wait between visits.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, to_value};
use tokio::time::timeout;

use super::clients::Leave;
use super::commands::{self, Done};
use super::event::Hub;
use super::peers::Caller;
use super::slot::Slot;
use super::workspace::Place;
use super::{Server, reading};
use crate::keys::{self, Input};
use crate::layout::{CommandLine, Kind, PaneId, PaneSpec};
use crate::panes::EditorPane;
use crate::paths::{self, AnyPath};
use crate::protocol::{Location, Request, Role, Split, Typed};

/// A shell that prints no prompt never says that it is ready.
const PATIENCE: Duration = Duration::from_secs(5);

pub async fn answer(request: Request, caller: Caller, hub: Hub) -> Result<Value> {
    let only_looks = matches!(
        request,
        Request::Info | Request::List | Request::Read { .. } | Request::Register | Request::Theme { .. }
    );
    ensure!(caller.role == Role::User || only_looks, "an agent may list and read panes, but not act on them");
    let find = async |name: String| hub.with(move |server| server.workspace.find(&name, caller.role)).await;
    Ok(match request {
        Request::Info => to_value(hub.with(|server| Ok(server.info())).await?)?,
        Request::Ready => {
            let all_ready =
                hub.until(|server| Ok(server.workspace.slots().all(Slot::is_ready).then_some(())));
            timeout(PATIENCE, all_ready).await.unwrap_or(Ok(()))?;
            to_value(hub.with(|server| Ok(server.workspace.notices.unread().to_vec())).await?)?
        }
        Request::Attach(attachment) => {
            to_value(hub.with(move |server| server.attach(caller, attachment)).await?)?
        }
        Request::Release => to_value(
            hub.with(move |server| {
                server.release(caller.peer, false);
                Ok(())
            })
            .await?,
        )?,
        Request::Stop => to_value(stop(&hub).await?)?,
        Request::Command { words, pane } => {
            let pane = if let Some(name) = pane { Some(find(name).await?) } else { None };
            to_value(command(words, pane, caller, &hub).await?)?
        }
        Request::List => to_value(reading::list(caller, &hub).await?)?,
        Request::Split(split) => to_value(self::split(split, caller, &hub).await?)?,
        Request::Read { pane, part } => {
            to_value(reading::read(find(pane).await?, part, caller, &hub).await?)?
        }
        Request::Send { pane, input } => to_value(send(find(pane).await?, input, &hub).await?)?,
        Request::Wait { pane, until, timeout_ms } => {
            let wait = reading::wait(find(pane).await?, until, &hub);
            let limit =
                timeout_ms.map_or(Duration::MAX, |ms| Duration::from_millis(ms).max(reading::SHORTEST_WAIT));
            to_value(timeout(limit, wait).await.ok().transpose()?.is_some())?
        }
        Request::Edit { files, wait } => to_value(edit(files, wait, &hub).await?)?,
        Request::Theme { name } => {
            let choose = move |server: &mut Server| {
                let pane = server
                    .peers
                    .get(caller.peer)?
                    .speaks_for
                    .context("only a pane's program may ask for a theme")?;
                commands::run(
                    &mut server.workspace,
                    &std::iter::once("theme".into()).chain(name).collect::<Vec<_>>(),
                    pane,
                    true,
                )
            };
            to_value(finish(hub.with(choose).await?, &hub).await?)?
        }
        Request::Register => to_value(hub.with(move |server| server.register(caller)).await?)?,
    })
}

/// Waits for `holds`, or for the pane or the workspace to end.
pub(super) async fn until_slot(hub: &Hub, pane: PaneId, holds: impl Fn(&Slot) -> bool + Send + 'static) {
    hub.until(move |server| Ok(server.workspace.slot(pane).ok().is_none_or(&holds).then_some(()))).await.ok();
}

pub(super) async fn until_ready(hub: &Hub, pane: PaneId) {
    timeout(PATIENCE, until_slot(hub, pane, Slot::is_ready)).await.ok();
}

async fn stop(hub: &Hub) -> Result<()> {
    hub.with(Server::stop).await?;
    hub.closed().await;
    Ok(())
}

async fn command(words: Vec<String>, pane: Option<PaneId>, caller: Caller, hub: &Hub) -> Result<String> {
    let run = move |server: &mut Server| {
        let pane = pane.unwrap_or_else(|| server.pane_of(caller));
        commands::run(&mut server.workspace, &words, pane, false)
    };
    finish(hub.with(run).await?, hub).await
}

/// Does what a command has left to do, for a script. Gives what it should print.
async fn finish(mut done: Done, hub: &Hub) -> Result<String> {
    loop {
        match done {
            Done::Later(rest) => done = rest.await?,
            Done::Output { text, .. } | Done::Said(text) => return Ok(text),
            Done::Quietly => return Ok(String::new()),
            Done::Stop => return stop(hub).await.map(|()| String::new()),
            Done::Leave(way) => {
                let leave = move |server: &mut Server| {
                    let clients = if let Leave::Switch(_) = way {
                        Vec::from_iter(server.clients.active())
                    } else {
                        server.clients.ids()
                    };
                    clients.into_iter().for_each(|client| server.send_away(client, way.clone()));
                    Ok(String::new())
                };
                return hub.with(leave).await;
            }
        }
    }
}

async fn split(
    Split { direction, kind, focus, command }: Split,
    caller: Caller,
    hub: &Hub,
) -> Result<PaneId> {
    ensure!(command.is_empty() || kind == Kind::Shell, "only a shell pane takes a command");
    let add = move |server: &mut Server| {
        let origin = server.pane_of(caller);
        let tiled = server
            .workspace
            .tabs
            .of(origin)
            .by_recency()
            .find(|pane| *pane == origin)
            .unwrap_or(server.workspace.tabs.active().focused());
        let spec = PaneSpec {
            command: CommandLine::from_words(command),
            ..server.workspace.spec_beside(origin, kind)
        };
        server.workspace.add(
            spec,
            direction.map_or(Place::NewTab, |direction| Place::Beside(tiled, direction)),
            focus,
        )
    };
    let pane = hub.with(add).await?;
    until_ready(hub, pane).await;
    Ok(pane)
}

async fn send(pane: PaneId, typed: Typed, hub: &Hub) -> Result<()> {
    // A program that is still starting may throw early input away.
    until_ready(hub, pane).await;
    let inputs = match typed {
        Typed::Text(text) => vec![Input::Paste(text.into_bytes())],
        Typed::Keys(notation) => keys::parse_notation(&notation).into_iter().map(Input::Key).collect(),
    };
    let deliver = move |server: &mut Server| {
        server.workspace.slot(pane)?;
        inputs.into_iter().for_each(|input| server.workspace.input(pane, input));
        Ok(())
    };
    hub.with(deliver).await?;
    until_slot(hub, pane, Slot::is_settled).await;
    Ok(())
}

async fn edit(files: Vec<Location>, wait: bool, hub: &Hub) -> Result<()> {
    let paths: Vec<PathBuf> =
        files.iter().map(|Location { path: AnyPath(path), .. }| paths::resolve(path)).collect();
    let open = move |server: &mut Server| {
        let before = server.workspace.tabs.focused();
        let opened = files.iter().rev().map(|file| server.workspace.open_file(file)).last();
        Ok((before, opened.context("no file was named")??))
    };
    let (before, pane) = hub.with(open).await?;
    let any_open = move |slot: &Slot| {
        slot.as_kind().is_some_and(|editor: &EditorPane| paths.iter().any(|path| editor.has_open(path)))
    };
    if wait {
        let closed = move |server: &mut Server| {
            let is_closed = !server.workspace.slot(pane).is_ok_and(&any_open);
            // Whoever waited, such as `git commit`, has something to say now.
            Ok(is_closed.then(|| server.workspace.focus(before)))
        };
        return hub.until(closed).await;
    }
    until_slot(hub, pane, Slot::is_settled).await;
    Ok(())
}

impl Server {
    /// Where a caller's commands apply: its own pane if it runs in one, or else the focused one.
    fn pane_of(&self, caller: Caller) -> PaneId {
        let own = caller.runs_in.or(caller.claims).filter(|pane| self.workspace.slot(*pane).is_ok());
        own.unwrap_or(self.workspace.tabs.focused())
    }

    fn register(&mut self, caller: Caller) -> Result<()> {
        let pane = caller.runs_in.context("only a process in a pane can register")?;
        self.peers.get(caller.peer)?.speaks_for = Some(pane);
        self.peers.tell(caller.peer, self.workspace.look.as_event());
        Ok(())
    }

    /// Refuses if stopping would lose unsaved text.
    pub(super) fn stop(&mut self) -> Result<()> {
        if self.workspace.shared.documents.any_modified() {
            self.saver.save_now(&mut self.workspace).context(
                "not stopped: save or discard your unsaved text first, because it cannot be stored",
            )?;
        }
        self.is_stopping = true;
        Ok(())
    }
}
