//! `forge run`: one turn without a screen.

use std::io::{self, IsTerminal, Write};

use anyhow::{Result, anyhow};
use serde_json::json;

use super::turn::Progress;
use super::{Agent, tools};
use crate::store::Entry;
use crate::{text, tty};

/// Streams the answer to standard output and the tool calls to standard error, or with `json` prints
/// one object at the end. Fails unless the turn finished.
pub async fn run(mut agent: Agent, prompt: String, json: bool) -> Result<()> {
    let first_entry = agent.conversation.entries().len();
    let told_to_end = tty::told_to_end()?;
    // A reader that has gone away is no reason to abandon the work half done.
    let mut show = |progress| match progress {
        _ if json => {}
        Progress::Text(text) => {
            drop(write!(io::stdout(), "{}", text::printable(&text)).and_then(|()| io::stdout().flush()))
        }
        Progress::Recorded { entry: Entry::Assistant { text, calls }, .. } => {
            if !text.is_empty() && !text.ends_with('\n') {
                writeln!(io::stdout()).ok();
            }
            for call in calls {
                writeln!(io::stderr(), "● {}", text::printable(&tools::summary(&call))).ok();
            }
        }
        Progress::Recorded { .. } => {}
    };
    let outcome = match agent.model() {
        Ok(model) => tokio::select! {
            outcome = agent.turn(&model, prompt, Vec::new(), &mut show) => outcome,
            () = told_to_end => Err(anyhow!("interrupted")),
        },
        Err(error) => Err(error),
    };
    let outcome = outcome.and(agent.close_turn().map(drop));
    if !json && outcome.is_err() && io::stdout().is_terminal() {
        // The answer may have broken off in the middle of a line.
        writeln!(io::stdout()).ok();
    }
    if json {
        let entries = &agent.conversation.entries()[first_entry..];
        let answer = if let Some(Entry::Assistant { text, .. }) = entries.last() { text } else { "" };
        let error = outcome.as_ref().err().map(|error| format!("{error:#}"));
        let report = json!({ "session": agent.conversation.id(), "finished": outcome.is_ok(), "text": answer, "error": error, "entries": entries });
        writeln!(io::stdout(), "{report}").ok();
    }
    outcome
}
