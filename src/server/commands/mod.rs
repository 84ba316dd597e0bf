//! The command table. Keymaps, the palette, help, the control socket and the reference docs all read it.

mod content;
mod guide;
mod layouts;
mod panes;
mod tabs;
mod workspace;

use anyhow::{Result, anyhow, ensure};
use futures_util::future::BoxFuture;

pub use guide::key_summary;
pub use layouts::acceptance_question;

use super::clients::Leave;
use super::event::Hub;
use super::overlay::{Overlay, Prompt};
use super::workspace::Workspace;
use crate::layout::{Kind, PaneId};
use crate::ui::Field;

pub struct Command {
    pub name: &'static str,
    /// Lower-case words are literal, capitals stand for anything, `[…]` is optional and `…` repeats.
    pub usage: &'static str,
    pub doc: &'static str,
    /// Its everyday uses, for the palette and the hints: arguments, and a short label.
    uses: &'static [(&'static str, &'static str)],
    run: fn(&mut Call) -> Result<Done>,
}

pub struct Call<'a> {
    workspace: &'a mut Workspace,
    command: &'static Command,
    /// The pane that the command is for: the focused one, unless a script names another.
    pane: PaneId,
    arguments: &'a [String],
    /// Someone at the keyboard can answer questions.
    by_key: bool,
}

/// What is left for the server to do.
pub enum Done {
    Quietly,
    /// One line, for the status line.
    Said(String),
    Output {
        title: &'static str,
        text: String,
    },
    Leave(Leave),
    Stop,
    /// The rest has to wait for something.
    Later(BoxFuture<'static, Result<Done>>),
}

impl Call<'_> {
    fn argument(&self, index: usize) -> Option<&str> {
        self.arguments.get(index).map(String::as_str)
    }

    /// The first argument in lower case, for commands that choose among words.
    fn choice(&self) -> String {
        self.argument(0).unwrap_or_default().to_lowercase()
    }

    fn kind(&self, index: usize) -> Result<Kind> {
        self.argument(index).map_or(Ok(Kind::Shell), str::parse).map_err(|fault: String| anyhow!(fault))
    }

    /// For commands on the split tree, which the scratch shell is not part of: it steps aside.
    fn tiled_pane(&mut self) -> PaneId {
        if self.workspace.tabs.index_of(self.pane).is_none() {
            self.pane = self.workspace.tabs.active().focused();
            self.workspace.focus(self.pane);
        }
        self.pane
    }

    fn ask(&mut self, overlay: impl Overlay + 'static) -> Result<Done> {
        self.workspace.ask(overlay, self.pane);
        Ok(Done::Quietly)
    }

    /// Asks for the argument that was left out, and runs the command again with it.
    fn prompt(&mut self, title: &'static str, suggestion: &str) -> Result<Done> {
        ensure!(
            self.by_key,
            "{} needs an argument: {}",
            self.command.name,
            self.command.usage.trim_matches(['[', ']'])
        );
        self.ask(Prompt { title, command: self.command.name, field: Field::new(suggestion) })
    }

    /// For a command that has changed the tabs.
    fn rearranged(&mut self) -> Result<Done> {
        self.workspace.rearrange();
        Ok(Done::Quietly)
    }

    fn later<F: Future<Output = Result<Done>> + Send + 'static>(
        &self,
        rest: impl FnOnce(Hub) -> F,
    ) -> Result<Done> {
        Ok(Done::Later(Box::pin(rest(self.workspace.hub()))))
    }
}

fn all() -> impl Iterator<Item = &'static Command> {
    [
        panes::COMMANDS,
        tabs::COMMANDS,
        content::COMMANDS,
        layouts::COMMANDS,
        workspace::COMMANDS,
        guide::COMMANDS,
    ]
    .into_iter()
    .flatten()
}

/// The command that a line names, if its arguments fit.
fn find(words: &[String]) -> Result<&'static Command, String> {
    let (name, arguments) = words.split_first().ok_or("the command is empty")?;
    let command = all().find(|command| command.name.eq_ignore_ascii_case(name));
    let command = command
        .ok_or_else(|| format!("there is no command `{name}`; `forge command commands` lists them"))?;
    if command.accepts(arguments) { Ok(command) } else { Err(format!("usage: {}", command.synopsis())) }
}

pub fn check(words: &[String]) -> Result<(), String> {
    find(words).map(drop)
}

/// Whether a key that is bound to this works again without its prefix.
pub fn repeats(words: &[String]) -> bool {
    find(words).is_ok_and(|command| command.name == "pane.resize")
}

pub fn run(workspace: &mut Workspace, words: &[String], pane: PaneId, by_key: bool) -> Result<Done> {
    let command = find(words).map_err(|fault| anyhow!(fault))?;
    (command.run)(&mut Call { workspace, command, pane, arguments: &words[1..], by_key })
}

impl Command {
    fn synopsis(&self) -> String {
        format!("{} {}", self.name, self.usage).trim_end().to_owned()
    }

    fn line(&self, arguments: &str) -> Vec<String> {
        std::iter::once(self.name).chain(arguments.split_whitespace()).map(str::to_owned).collect()
    }

    fn accepts(&self, arguments: &[String]) -> bool {
        let mut arguments = arguments.iter();
        for slot in self.usage.split_whitespace() {
            let Some(argument) = arguments.next() else { return slot.starts_with('[') };
            let fits = |choice: &str| match choice {
                "N" => argument.parse::<u16>().is_ok(),
                "KIND" => argument.parse::<Kind>().is_ok(),
                _ => choice.starts_with(char::is_uppercase) || choice.eq_ignore_ascii_case(argument),
            };
            if slot.contains('…') {
                return true;
            } else if !slot.trim_matches(['[', ']']).split('|').any(fits) {
                return false;
            }
        }
        arguments.next().is_none()
    }
}

/// Each command's synopsis and description.
pub fn reference() -> Vec<(String, &'static str)> {
    all().map(|command| (command.synopsis(), command.doc)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_name_is_taken_twice_and_every_command_has_a_valid_use_in_the_palette() {
        let names: std::collections::BTreeSet<_> = all().map(|command| command.name).collect();
        assert_eq!(names.len(), all().count());
        for command in all() {
            assert!(!command.uses.is_empty(), "{}", command.name);
            command.uses.iter().for_each(|(arguments, _)| check(&command.line(arguments)).unwrap());
        }
    }

    #[test]
    fn arguments_are_held_to_the_usage() {
        let accepted = |line| check(&shlex::split(line).unwrap()).is_ok();
        assert!(
            accepted("pane.split right")
                && accepted("pane.split Down shell make test")
                && accepted("tab.focus 12")
        );
        assert!(!accepted("pane.split") && !accepted("pane.split sideways") && !accepted("pane.zoom now"));
    }
}
