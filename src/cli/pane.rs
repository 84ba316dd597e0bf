//! `forge pane …`

use std::process::ExitCode;

use anyhow::Result;

use super::arguments::{PaneCommand, SentInput, Side, Until};
use super::{launch, output, workspace};
use crate::layout::{Direction, PaneId};
use crate::paths::Site;
use crate::protocol::{Condition, PaneInfo, PaneText, Part, Request, Split, Typed};

/// As `timeout` exits.
const TIMED_OUT: u8 = 124;

pub async fn run(site: &Site, command: PaneCommand) -> Result<ExitCode> {
    let connect = async || launch::connect(site).await;
    let by_table = async |name: &str, pane| workspace::command(site, vec![name.to_owned()], Some(pane)).await;
    match command {
        PaneCommand::List { json } => {
            let panes: Vec<PaneInfo> = connect().await?.call(Request::List).await?;
            if json { output::print_json(&panes) } else { output::print(table(&panes)) }?;
        }
        PaneCommand::Split { side: Side { right, down, left, up, .. }, kind, no_focus, command } => {
            let sides = [
                (right, Direction::Right),
                (down, Direction::Down),
                (left, Direction::Left),
                (up, Direction::Up),
            ];
            let direction = sides.into_iter().find_map(|(chosen, direction)| chosen.then_some(direction));
            let id: PaneId = connect()
                .await?
                .call(Request::Split(Split { direction, kind, focus: !no_focus, command }))
                .await?;
            output::print(id.to_string())?;
        }
        PaneCommand::Read { pane, history, last_command, json } => {
            let part = match (history, last_command) {
                (true, _) => Part::History,
                (_, true) => Part::LastCommand,
                _ => Part::Screen,
            };
            let text: PaneText = connect().await?.call(Request::Read { pane, part }).await?;
            if json { output::print_json(&text) } else { output::print(text.body()) }?;
        }
        PaneCommand::Send { pane, input: SentInput { text, keys } } => {
            let input = text.map_or_else(|| Typed::Keys(keys.unwrap_or_default()), Typed::Text);
            connect().await?.call::<()>(Request::Send { pane, input }).await?;
        }
        PaneCommand::Wait { pane, until: Until { pattern, idle, .. }, timeout } => {
            let until =
                pattern.map_or(if idle { Condition::Idle } else { Condition::Exit }, Condition::Matches);
            let timeout_ms = timeout.map(|timeout| timeout.as_millis().try_into().unwrap_or(u64::MAX));
            if !connect().await?.call::<bool>(Request::Wait { pane, until, timeout_ms }).await? {
                return Ok(TIMED_OUT.into());
            }
        }
        PaneCommand::Focus { pane } => by_table("pane.focus", pane).await?,
        PaneCommand::Zoom { pane } => by_table("pane.zoom", pane).await?,
        PaneCommand::Close { pane } => by_table("pane.close", pane).await?,
    }
    Ok(ExitCode::SUCCESS)
}

fn table(panes: &[PaneInfo]) -> String {
    let row = |[id, tab, kind, size, state, title]: [&str; 6]| {
        format!("{id:<5}{tab:<5}{kind:<8}{size:<9}{state:<10}{title}\n")
    };
    let describe = |pane: &PaneInfo| {
        let id = format!("{}{}", pane.id, if pane.focused { "*" } else { "" });
        let title = crate::ui::visible(&pane.title);
        row([
            &id,
            &pane.tab.to_string(),
            pane.kind.name(),
            &format!("{}x{}", pane.cols, pane.rows),
            &pane.state.name(),
            &title,
        ])
    };
    row(["ID", "TAB", "KIND", "SIZE", "STATE", "TITLE"]) + &panes.iter().map(describe).collect::<String>()
}
