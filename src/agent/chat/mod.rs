//! `forge agent`: the chat, on any terminal.

mod devices;
mod screen;
mod slash;
mod transcript;
mod view;

use anyhow::{Result, bail};

use super::turn::Progress;
use super::{Agent, EFFORTS};
use crate::config::Problem;
use crate::store::Entry;
use screen::{Intent, Screen};
use view::{Footer, Message};

pub async fn run(mut agent: Agent, prompt: Option<String>, problems: &[Problem]) -> Result<()> {
    let mut screen = Screen::open(&agent.site).await?;
    screen.show_conversation(&agent.conversation);
    problems.iter().for_each(|problem| screen.notice(problem));
    if let Err(error) = agent.model() {
        screen.notice(error);
    }
    let mut next = prompt.map(|prompt| Intent::Send(prompt.as_str().into()));
    loop {
        screen.view.footer = Footer {
            model: agent.model().map_or_else(|_| "no model".into(), |model| model.id),
            effort: EFFORTS[agent.choice.effort],
            confinement: if agent.toolbox.can_write() { "sandboxed" } else { "read-only" },
        };
        next = match next {
            None => Some(screen.next_intent().await?),
            Some(Intent::Send(message)) => match slash::parse(&message.text) {
                Some((name, argument)) => {
                    slash::run(&name, argument, &mut agent, &mut screen).await.unwrap_or_else(|error| {
                        screen.notice(error);
                        None
                    })
                }
                None => take_turn(&mut agent, &mut screen, message).await?,
            },
            Some(Intent::Reconfigure | Intent::Interrupt) => None,
            Some(Intent::Quit) => return Ok(()),
            Some(Intent::Signalled) => bail!("the chat was told to end"),
        };
    }
}

/// Returns what the user asked for meanwhile, if that ended it.
async fn take_turn(agent: &mut Agent, screen: &mut Screen, message: Message) -> Result<Option<Intent>> {
    let model = match agent.model() {
        Ok(model) => model,
        Err(error) => {
            screen.notice(error);
            screen.view.return_to_composer(Some(message));
            return Ok(None);
        }
    };
    let entries_before = agent.conversation.entries().len();
    let sender = screen.begin_turn();
    let mut tell = move |progress| drop(sender.send(progress));
    let (failure, intent) = tokio::select! {
        biased;
        outcome = agent.turn(&model, message.text.clone(), message.images.clone(), &mut tell) => (outcome.err().map(|error| format!("{error:#}")), None),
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
            screen.notice(format!("{failure}\nThe conversation cannot be saved: {error:#}"));
        }
        screen
            .view
            .return_to_composer((agent.conversation.entries().len() == entries_before).then_some(message));
    }
    intent.transpose()
}
