//! The tools that look at sibling panes. They ask as an agent, so the server decides what they see.

use anyhow::{Context, Result};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Excerpt, Tool, Toolbox};
use crate::protocol::{Connection, PaneInfo, PaneText, Part, Request, Role};

pub(super) async fn connect(toolbox: &Toolbox) -> Result<Connection> {
    Connection::open(&toolbox.site.socket()?, Role::Agent, None)
        .await?
        .context("the workspace is not running, so there are no panes")
}

/// List the workspace's panes: id, kind, title and state.
#[derive(Deserialize, JsonSchema)]
pub struct ListPanes {}

impl Tool for ListPanes {
    const NAME: &str = "list_panes";
    const NEEDS_WORKSPACE: bool = true;

    fn summary(&self) -> String {
        "list panes".into()
    }

    async fn run(self, toolbox: &Toolbox) -> Result<String> {
        let panes: Vec<PaneInfo> = connect(toolbox).await?.call(Request::List).await?;
        let line = |pane: &PaneInfo| {
            let is_self = pane.pid == Some(std::process::id());
            let note = if is_self {
                ", you"
            } else if pane.focused {
                ", focused"
            } else {
                ""
            };
            format!(
                "{} {} ({}, tab {}{note}): {}",
                pane.id,
                pane.kind.name(),
                pane.state.name(),
                pane.tab,
                pane.title
            )
        };
        Ok(panes.iter().map(line).collect::<Vec<_>>().join("\n"))
    }
}

/// Read a pane: a shell's recent output, an editor's buffer with its unsaved changes, the file tree, or the diff.
#[derive(Deserialize, JsonSchema)]
pub struct ReadPane {
    /// An id or a name from list_panes, or a kind: shell, editor, files, diff.
    #[serde(deserialize_with = "text_or_number")]
    #[schemars(with = "String")]
    pane: String,
    /// For a shell: read further back.
    history: Option<bool>,
}

/// A small pane may show only the end of a failure, so a plain read also gives what came just before.
const RECENT_LINES: usize = 200;

/// Models often send an id as a number.
fn text_or_number<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    let value = serde_json::Value::deserialize(deserializer)?;
    Ok(value.as_str().map_or_else(|| value.to_string(), str::to_owned))
}

impl Tool for ReadPane {
    const NAME: &str = "read_pane";
    const NEEDS_WORKSPACE: bool = true;

    fn summary(&self) -> String {
        format!("read pane {}", self.pane)
    }

    async fn run(self, toolbox: &Toolbox) -> Result<String> {
        let part = if self.history == Some(true) { Part::History } else { Part::Recent(RECENT_LINES) };
        let text: PaneText = connect(toolbox).await?.call(Request::Read { pane: self.pane, part }).await?;
        Ok(if text.body().is_empty() { "[the pane is empty]".into() } else { Excerpt::of(text.body()) })
    }
}
