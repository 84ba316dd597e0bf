//! The agent: one turn loop behind two fronts, the chat and `forge run`.
//!
//! It is a process like any other. It reaches the workspace only through the control socket.

pub mod chat;
pub mod headless;
mod provider;
mod tools;
mod turn;

use anyhow::{Context, Result};

use crate::config::{Problem, Settings};
use crate::paths::Site;
use crate::sandbox::{Policy, Sandbox};
use crate::store::{Conversation, Journal};
use provider::Model;
use tools::Toolbox;

#[derive(Default)]
pub struct Options {
    /// Overrides the settings' model.
    pub model: Option<String>,
    /// A session's id or the start of it, or with none the latest.
    pub resume: Option<Option<String>>,
}

/// The first leaves it to the provider, since a model that does not reason refuses the others.
const EFFORTS: [&str; 4] = ["default", "low", "medium", "high"];

/// What the user has chosen for this chat, over the settings.
#[derive(Default)]
struct Choice {
    model: Option<String>,
    previous_model: Option<String>,
    /// An index into [`EFFORTS`].
    effort: usize,
}

pub struct Agent {
    site: Site,
    choice: Choice,
    journal: Journal,
    conversation: Conversation,
    toolbox: Toolbox,
}

impl Agent {
    /// Fails where commands cannot be confined: no agent runs without its sandbox.
    pub fn start(site: Site, options: Options, problems: &mut Vec<Problem>) -> Result<Self> {
        let journal_dir = Settings::load(&site, None, problems).journal_dir(&site);
        let sandbox = Sandbox::establish(Policy::new(&site, &journal_dir))
            .context("the agent cannot start, because its commands cannot be confined")?;
        let journal = Journal::new(&site, journal_dir);
        let conversation = match options.resume {
            Some(prefix) => journal.resume(&journal.find(prefix.as_deref())?)?,
            None => journal.begin()?,
        };
        let mut agent = Self {
            toolbox: Toolbox::new(&site, sandbox),
            site,
            choice: Choice { model: options.model, ..Choice::default() },
            journal,
            conversation,
        };
        agent.close_turn()?;
        Ok(agent)
    }

    /// Read anew for each turn, so that a model can be set up without restarting the chat.
    fn model(&self) -> Result<Model> {
        self.model_named(self.choice.model.as_deref())
    }

    fn model_named(&self, id: Option<&str>) -> Result<Model> {
        let mut model = Model::from_settings(&Settings::load(&self.site, id, &mut Vec::new()), &self.site)?;
        model.effort = Some(EFFORTS[self.choice.effort]).filter(|_| self.choice.effort > 0);
        Ok(model)
    }

    fn choose_model(&mut self, id: &str) -> Result<()> {
        let chosen = self.model_named(Some(id))?.id;
        if let Some(current) = self.model().ok().filter(|current| current.id != chosen) {
            self.choice.previous_model = Some(current.id);
        }
        self.choice.model = Some(chosen);
        Ok(())
    }
}
