//! The turn loop: ask the model, run the tools that it calls, and ask again until it is done.

use anyhow::{Result, bail};

use super::Agent;
use super::provider::{Model, Question};
use crate::store::Entry;

const SYSTEM_PROMPT: &str = include_str!("prompt.md");
/// A model that is stuck in a loop would otherwise spend the user's money for ever.
const MOST_STEPS: usize = 200;
const UNFINISHED_CALL: &str = "Interrupted: this call did not finish, and may or may not have had an effect.";

pub enum Progress {
    /// More of the answer that is being written.
    Text(String),
    /// This is now in the journal.
    Recorded { entry: Entry, session: Option<String> },
}

impl Agent {
    /// Dropping the future interrupts the turn. Call [`Self::close_turn`] however it ended.
    pub(super) async fn turn(
        &mut self,
        model: &Model,
        prompt: String,
        images: Vec<String>,
        tell: &mut dyn FnMut(Progress),
    ) -> Result<()> {
        self.record(Entry::User { text: prompt, images }, tell)?;
        let system = format!("{SYSTEM_PROMPT}\nThe workspace is {}.", self.site.root.display());
        let tools = self.toolbox.definitions().await;
        for step in 0..MOST_STEPS {
            let question = Question { system: &system, history: self.conversation.entries(), tools: &tools };
            let answer = model.ask(&question, &mut |text| tell(Progress::Text(text.to_owned()))).await?;
            // The arguments of a call that was cut off may be valid and still be only half of what was meant.
            let calls = if answer.cut_short.is_some() { Vec::new() } else { answer.calls };
            let is_empty = answer.text.is_empty() && calls.is_empty();
            if !is_empty {
                self.record(Entry::Assistant { text: answer.text, calls: calls.clone() }, tell)?;
            }
            if let Some(reason) = answer.cut_short {
                bail!("the answer was cut short by {reason}");
            } else if is_empty && step == 0 {
                bail!("{} gave an empty answer", model.id);
            } else if calls.is_empty() {
                return Ok(());
            }
            for call in calls {
                let result = self.toolbox.run(&call).await;
                let failed = result.is_err();
                let text = result.unwrap_or_else(|error| format!("{error:#}"));
                self.record(Entry::ToolResult { call_id: call.id, text, failed }, tell)?;
            }
        }
        bail!("stopped after {MOST_STEPS} steps; send another message to go on")
    }

    /// Gives every call that has none a result, since providers refuse a history without them.
    /// Returns the entries that it added.
    pub(super) fn close_turn(&mut self) -> Result<Vec<Entry>> {
        let mut open = Vec::new();
        for entry in self.conversation.entries() {
            match entry {
                Entry::Assistant { calls, .. } => open.extend(calls.iter().map(|call| call.id.clone())),
                Entry::ToolResult { call_id, .. } => open.retain(|id| id != call_id),
                _ => {}
            }
        }
        let results = open.into_iter().map(|call_id| Entry::ToolResult {
            call_id,
            text: UNFINISHED_CALL.into(),
            failed: true,
        });
        results.map(|entry| self.conversation.append(entry.clone()).map(|()| entry)).collect()
    }

    pub(super) fn record(&mut self, entry: Entry, tell: &mut dyn FnMut(Progress)) -> Result<()> {
        self.conversation.append(entry.clone())?;
        tell(Progress::Recorded { entry, session: self.conversation.id().map(str::to_owned) });
        Ok(())
    }
}
