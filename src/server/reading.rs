//! Requests that look at panes: listing, reading and waiting. What an agent may see is decided here.

use std::time::Duration;

use anyhow::{Context, Result};
use regex::RegexBuilder;
use tokio::time::{sleep, timeout};

use super::Server;
use super::event::Hub;
use super::peers::Caller;
use super::requests::until_slot;
use super::slot::Slot;
use crate::layout::PaneId;
use crate::panes::ShellPane;
use crate::protocol::{Condition, PaneInfo, PaneState, PaneText, Part, Role};
use crate::sandbox::Redactor;

/// After this long, a registered process that has not answered is read by its screen instead.
const ANSWER_TIME: Duration = Duration::from_secs(2);
/// A pane is idle once it has been silent for this long with no job running.
const QUIET: Duration = Duration::from_millis(150);
/// A pane that changes all the time is searched no more often than this.
const SEARCH_INTERVAL: Duration = Duration::from_millis(10);
/// Even a time-out of zero leaves time for one look.
pub const SHORTEST_WAIT: Duration = Duration::from_millis(20);

/// For an agent, passes the `texts` of a value through the redactor, off the loop.
async fn redacted<T: Send + 'static>(
    mut value: T,
    caller: Caller,
    hub: &Hub,
    texts: fn(&mut T) -> Vec<&mut String>,
) -> Result<T> {
    if caller.role == Role::User {
        return Ok(value);
    }
    let secrets = |server: &mut Server| {
        let shared = &server.workspace.shared;
        let key = shared.settings.borrow().model.api_key.clone().map(|key| ("API_KEY".into(), key.into()));
        Ok(shared
            .environment
            .borrow()
            .iter()
            .cloned()
            .chain(std::env::vars_os())
            .chain(key)
            .collect::<Vec<_>>())
    };
    let environment = hub.with(secrets).await?;
    let redact = move || {
        let redactor = Redactor::new(environment.iter())?;
        texts(&mut value).into_iter().for_each(|text| *text = redactor.redact(text));
        Ok(value)
    };
    tokio::task::spawn_blocking(redact).await?
}

pub async fn list(caller: Caller, hub: &Hub) -> Result<Vec<PaneInfo>> {
    let describe = move |server: &mut Server| {
        server.workspace.arrange_all();
        let workspace = &server.workspace;
        let info = |slot: &Slot| PaneInfo {
            id: slot.id,
            kind: slot.spec.kind,
            name: slot.spec.name.clone(),
            title: slot.title(),
            tab: workspace.tabs.index_of(slot.id).map_or(0, |index| index + 1),
            focused: slot.id == workspace.tabs.focused(),
            cols: slot.size.cols,
            rows: slot.size.rows,
            cwd: slot.pane().cwd().unwrap_or_else(|| workspace.site().root.clone()).display().to_string(),
            pid: slot.pid(),
            state: slot.pane().state(),
        };
        Ok(workspace.slots_for(caller.role).map(info).collect())
    };
    redacted(hub.with(describe).await?, caller, hub, |panes: &mut Vec<PaneInfo>| {
        panes.iter_mut().map(|pane| &mut pane.title).collect()
    })
    .await
}

pub async fn read(pane: PaneId, part: Part, caller: Caller, hub: &Hub) -> Result<PaneText> {
    let text = current_text(pane, part, caller.role, hub).await?;
    redacted(text, caller, hub, |text| match text {
        PaneText::Plain { text } => vec![text],
        PaneText::Command { command, output, .. } => vec![command, output],
    })
    .await
}

async fn current_text(pane: PaneId, part: Part, role: Role, hub: &Hub) -> Result<PaneText> {
    // Looking at the disk first means that a script never reads what a file said a moment ago.
    let refresh = move |server: &mut Server| {
        let slot = server.workspace.slot_mut(pane)?;
        if slot.pane().is_busy() {
            return Ok(None);
        }
        slot.refresh();
        Ok(Some(server.peers.ask_text(pane).filter(|_| part != Part::LastCommand)))
    };
    if let Some(answer) = hub.until(refresh).await?
        && let Ok(Ok(text)) = timeout(ANSWER_TIME, answer).await
    {
        return Ok(PaneText::Plain { text });
    }
    hub.until(move |server| {
        // An editor may have turned to a hidden file since the pane was looked up.
        let slot =
            server.workspace.slots_for(role).find(|slot| slot.id == pane).context("the pane has closed")?;
        (!slot.pane().is_busy()).then(|| slot.pane().read(part)).transpose()
    })
    .await
}

pub async fn wait(pane: PaneId, condition: Condition, hub: &Hub) -> Result<()> {
    match condition {
        Condition::Exit => {
            until_slot(hub, pane, |slot| {
                matches!(slot.pane().state(), PaneState::Exited | PaneState::Failed)
            })
            .await;
            Ok(())
        }
        Condition::Idle => until_idle(pane, hub).await,
        Condition::Matches(pattern) => until_match(pane, &pattern, hub).await,
    }
}

async fn until_idle(pane: PaneId, hub: &Hub) -> Result<()> {
    let silence = move |server: &mut Server| {
        let slot = server.workspace.slot(pane)?;
        let at_rest = match slot.pane().state() {
            PaneState::Working => false,
            // A pane's own command runs for as long as the pane does.
            PaneState::Running => slot.spec.command.is_some(),
            _ => slot.is_settled() && slot.is_ready(),
        };
        Ok(at_rest.then(|| slot.as_kind().map_or(QUIET, |shell: &ShellPane| shell.last_activity().elapsed())))
    };
    while let Some(rest) = QUIET.checked_sub(hub.until(silence).await?).filter(|rest| !rest.is_zero()) {
        sleep(rest).await;
    }
    Ok(())
}

async fn until_match(pane: PaneId, pattern: &str, hub: &Hub) -> Result<()> {
    let regex = RegexBuilder::new(pattern).multi_line(true).build().context("the pattern is not valid")?;
    let mut seen = None;
    loop {
        let (revision, printed);
        (revision, printed, seen) = hub
            .with(move |server| {
                let slot = server.workspace.slot(pane)?;
                Ok((
                    slot.revision,
                    slot.as_kind().map(|shell: &ShellPane| shell.unseen_text(&mut seen)),
                    seen,
                ))
            })
            .await?;
        if printed.is_some_and(|text| regex.is_match(&text))
            || regex.is_match(current_text(pane, Part::Screen, Role::User, hub).await?.body())
        {
            return Ok(());
        }
        sleep(SEARCH_INTERVAL).await;
        until_slot(hub, pane, move |slot| slot.revision != revision).await;
    }
}
