//! `forge agent`: the chat, on any terminal.

mod screen;
mod transcript;

use anyhow::{Result, bail};

use super::Agent;
use super::turn::Progress;
use crate::config::Problem;
use crate::store::Entry;
use screen::{Intent, Screen};

const HELP: &str = "Enter sends, and Ctrl+J starts a new line. Esc or Ctrl+C interrupts a turn.
PageUp and PageDown scroll. Ctrl+O shows the tools' output.
/new starts a new conversation. /quit or Ctrl+D closes the chat.";

pub async fn run(mut agent: Agent, prompt: Option<String>, problems: &[Problem]) -> Result<()> {
    let mut screen = Screen::open(&agent.site).await?;
    screen.show_conversation(&agent.conversation);
    problems.iter().for_each(|problem| screen.transcript.notice(problem.to_string()));
    screen.confinement = if agent.toolbox.can_write() { "sandboxed" } else { "read-only" };
    match agent.model() {
        Ok(model) => screen.model = model.id,
        Err(error) => screen.transcript.notice(format!("{error:#}")),
    }
    screen.queue.extend(prompt);
    loop {
        let intent = match screen.queue.pop_front() {
            Some(message) => Intent::Send(message),
            None => screen.next_intent().await?,
        };
        let intent = match intent {
            Intent::Send(message) => obey(&mut agent, &mut screen, message).await?,
            other => Some(other),
        };
        match intent {
            Some(Intent::Quit) => return Ok(()),
            Some(Intent::Signalled) => bail!("the chat was told to end"),
            _ => {}
        }
    }
}

/// Returns what the user asked for meanwhile, if that ended it.
async fn obey(agent: &mut Agent, screen: &mut Screen, message: String) -> Result<Option<Intent>> {
    // A message may also start with a path.
    let command =
        message.trim().strip_prefix('/').filter(|name| name.chars().all(|c| c.is_ascii_alphabetic()));
    match command.map(str::to_lowercase).as_deref() {
        Some("quit") => return Ok(Some(Intent::Quit)),
        Some("help") => screen.transcript.notice(HELP.into()),
        Some("new") => {
            agent.conversation = agent.journal.begin()?;
            screen.show_conversation(&agent.conversation);
        }
        Some(name) => screen.transcript.notice(format!("There is no command /{name}. /help lists them.")),
        None => return take_turn(agent, screen, message).await,
    }
    Ok(None)
}

async fn take_turn(agent: &mut Agent, screen: &mut Screen, message: String) -> Result<Option<Intent>> {
    let model = match agent.model() {
        Ok(model) => model,
        Err(error) => {
            screen.transcript.notice(format!("{error:#}"));
            screen.return_to_composer(Some(message));
            return Ok(None);
        }
    };
    screen.model.clone_from(&model.id);
    let entries_before = agent.conversation.entries().len();
    let sender = screen.begin_turn();
    let mut tell = move |progress| drop(sender.send(progress));
    let (failure, intent) = tokio::select! {
        outcome = agent.turn(&model, message.clone(), &mut tell) => (outcome.err().map(|error| format!("{error:#}")), None),
        intent = screen.next_intent() => (Some("Interrupted.".to_owned()), Some(intent)),
    };
    let partial = screen.end_turn();
    if let Some(failure) = failure {
        // What the user has seen of an answer stays in the conversation.
        let wind_up = || -> Result<()> {
            for entry in agent.close_turn()? {
                screen.take_progress(Progress::Recorded {
                    entry,
                    session: agent.conversation.id().map(str::to_owned),
                });
            }
            let partial =
                (!partial.is_empty()).then(|| Entry::Assistant { text: partial, calls: Vec::new() });
            let mut entries = partial.into_iter().chain([Entry::Notice { text: failure.clone() }]);
            entries.try_for_each(|entry| agent.record(entry, &mut |progress| screen.take_progress(progress)))
        };
        if let Err(error) = wind_up() {
            screen.transcript.notice(format!("{failure}\nThe conversation cannot be saved: {error:#}"));
        }
        screen.return_to_composer((agent.conversation.entries().len() == entries_before).then_some(message));
    }
    intent.transpose()
}
