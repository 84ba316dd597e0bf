//! The chat's slash commands.

use std::time::Duration;

use anyhow::{Result, anyhow, bail};

use super::screen::{Intent, Screen};
use crate::agent::{Agent, EFFORTS};
use crate::config::{self, Shelf};
use crate::protocol::Request;
use crate::tty::clipboard;
use crate::ui::{Item, Picker};

const HELP: &str =
    "Enter sends, and Shift+Enter or Ctrl+J starts a new line. Esc or Ctrl+C interrupts a turn.
Tab moves between the composer, the transcript and the chips. Ctrl+O shows the tools' output.
Ctrl+↑ and Ctrl+↓ pick a queued message, and Ctrl+Backspace cancels it.
/model [ID] picks a model (F4), and Alt+M switches back.
/effort [LEVEL] sets the reasoning effort (Alt+, and Alt+.).
/image attaches the clipboard's image (Ctrl+Shift+V).
/theme [ID] picks a theme. /new starts a new conversation. /quit or Ctrl+D closes the chat.";

/// After this long, the picker does without the provider's list.
const LISTING_TIME: Duration = Duration::from_secs(10);

/// The name in lower case, and the argument. A message may also start with a path, which is no command.
pub fn parse(text: &str) -> Option<(String, &str)> {
    let line = text.trim().strip_prefix('/')?;
    let (name, argument) = line.split_once(' ').unwrap_or((line, ""));
    let is_command =
        name.chars().all(|c| c.is_ascii_alphabetic()) && !argument.trim().contains(char::is_whitespace);
    is_command.then(|| (name.to_lowercase(), argument.trim()))
}

/// Returns what the user asked for meanwhile, if anything.
pub async fn run(
    name: &str,
    argument: &str,
    agent: &mut Agent,
    screen: &mut Screen,
) -> Result<Option<Intent>> {
    match (name, argument) {
        ("quit", _) => return Ok(Some(Intent::Quit)),
        ("help", _) => screen.notice(HELP),
        ("new", _) => {
            agent.conversation = agent.journal.begin()?;
            screen.show_conversation(&agent.conversation);
        }
        ("model", "previous") if let Some(id) = agent.choice.previous_model.clone() => {
            agent.choose_model(&id)?
        }
        ("model", "" | "previous") => return pick_model(agent, screen).await,
        ("model", id) => agent.choose_model(id)?,
        ("effort", level) => {
            let now = agent.choice.effort;
            agent.choice.effort = match level {
                "" => (now + 1) % EFFORTS.len(),
                "up" => (now + 1).min(EFFORTS.len() - 1),
                "down" => now.saturating_sub(1),
                _ => EFFORTS
                    .iter()
                    .position(|known| known.eq_ignore_ascii_case(level))
                    .ok_or_else(|| anyhow!("The efforts are {}.", EFFORTS.join(", ")))?,
            };
        }
        ("image", _) => screen.view.images.push(tokio::task::spawn_blocking(clipboard::image_url).await??),
        ("theme", name) => theme(name, screen).await?,
        _ => bail!("There is no command /{name}. /help lists them."),
    }
    Ok(None)
}

async fn pick_model(agent: &Agent, screen: &mut Screen) -> Result<Option<Intent>> {
    let model = agent.model().ok();
    let known: Vec<_> =
        model.iter().map(|model| model.id.clone()).chain(agent.choice.previous_model.clone()).collect();
    let item = |id: &String| Item::new(id, id.clone());
    let mut picker = Picker::new("Model", known.iter().map(item).collect(), 0);
    picker.nothing_found = "Type PROVIDER/NAME, and Enter.";
    screen.view.picker = Some(("/model", picker));
    let Some(model) = model else { return Ok(None) };
    let listed = tokio::select! {
        listed = tokio::time::timeout(LISTING_TIME, model.siblings()) => listed,
        intent = screen.next_intent() => return intent.map(Some),
    };
    if let (Ok(Ok(ids)), Some((_, picker))) = (listed, &mut screen.view.picker) {
        picker.extend(ids.iter().filter(|id| !known.contains(id)).map(item));
    }
    Ok(None)
}

/// In a pane, the theme is the whole workspace's.
async fn theme(name: &str, screen: &mut Screen) -> Result<()> {
    if let Some(workspace) = &mut screen.devices.workspace {
        workspace.begin(Request::Theme { name: Some(name.to_owned()).filter(|name| !name.is_empty()) }).await;
    } else if name.is_empty() {
        let names = Shelf::Themes.names(&screen.site);
        let selected =
            names.iter().position(|known| known.eq_ignore_ascii_case(&screen.theme_name)).unwrap_or(0);
        screen.view.picker = Some((
            "/theme",
            Picker::new(
                "Theme",
                names.into_iter().map(|name| Item::new(&name, name.clone())).collect(),
                selected,
            ),
        ));
    } else {
        Shelf::Themes.check_name(&screen.site, name).map_err(|fault| anyhow!(fault))?;
        screen.theme_name = name.to_lowercase();
        screen.show_theme(None);
        config::save_theme(&screen.site, &screen.theme_name)?;
    }
    Ok(())
}
