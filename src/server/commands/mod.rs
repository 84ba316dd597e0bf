//! The command table. Keymaps, help, the control socket and the reference docs all read it.

mod panes;
mod tabs;
mod workspace;

use anyhow::{Result, anyhow};

use super::overlay::{Modal, Overlay};
use super::workspace::Workspace;
use crate::layout::PaneId;

pub struct Command {
    pub name: &'static str,
    /// Lower-case words are literal, capitals stand for anything, `[…]` is optional and `…` repeats.
    pub usage: &'static str,
    pub doc: &'static str,
    run: fn(&mut Call) -> Result<Done>,
}

pub struct Call<'a> {
    workspace: &'a mut Workspace,
    /// The pane that the command is for: the focused one, unless a script names another.
    pane: PaneId,
    arguments: &'a [String],
    /// Someone at the keyboard can answer questions.
    by_key: bool,
}

/// What is left for the server to do.
pub enum Done {
    Quietly,
    Output { title: &'static str, text: String },
    Detach,
    Stop,
}

impl Call<'_> {
    fn argument(&self, index: usize) -> Option<&str> {
        self.arguments.get(index).map(String::as_str)
    }

    /// The first argument in lower case, for commands that choose among words.
    fn choice(&self) -> String {
        self.argument(0).unwrap_or_default().to_lowercase()
    }

    fn ask(&mut self, overlay: impl Overlay + 'static) -> Result<Done> {
        self.workspace.modal = Some(Modal { overlay: Box::new(overlay), pane: self.pane });
        self.workspace.changes.screen = true;
        Ok(Done::Quietly)
    }

    /// For a command that has changed the tabs.
    fn rearranged(&mut self) -> Result<Done> {
        self.workspace.rearrange();
        Ok(Done::Quietly)
    }
}

pub fn all() -> impl Iterator<Item = &'static Command> {
    [panes::COMMANDS, tabs::COMMANDS, workspace::COMMANDS].into_iter().flatten()
}

/// The command that a line names, if its arguments fit.
pub fn find(words: &[String]) -> Result<&'static Command, String> {
    let (name, arguments) = words.split_first().ok_or("the command is empty")?;
    let command = all().find(|command| command.name.eq_ignore_ascii_case(name));
    let command = command
        .ok_or_else(|| format!("there is no command `{name}`; `forge command commands` lists them"))?;
    if command.accepts(arguments) { Ok(command) } else { Err(format!("usage: {}", command.synopsis())) }
}

pub fn check(words: &[String]) -> Result<(), String> {
    find(words).map(drop)
}

pub fn run(workspace: &mut Workspace, words: &[String], pane: PaneId, by_key: bool) -> Result<Done> {
    let command = find(words).map_err(|fault| anyhow!(fault))?;
    (command.run)(&mut Call { workspace, pane, arguments: &words[1..], by_key })
}

impl Command {
    pub fn synopsis(&self) -> String {
        format!("{} {}", self.name, self.usage).trim_end().to_owned()
    }

    fn accepts(&self, arguments: &[String]) -> bool {
        let mut arguments = arguments.iter();
        for slot in self.usage.split_whitespace() {
            let Some(argument) = arguments.next() else { return slot.starts_with('[') };
            let fits = |choice: &str| match choice {
                "N" => argument.parse::<u16>().is_ok(),
                "KIND" => argument.parse::<crate::layout::Kind>().is_ok(),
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
    fn no_name_is_taken_twice() {
        let names: std::collections::BTreeSet<_> = all().map(|command| command.name).collect();
        assert_eq!(names.len(), all().count());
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
