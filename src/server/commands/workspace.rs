use anyhow::{Context, Result};
use unicode_width::UnicodeWidthStr;

use super::{Call, Command, Done};
use crate::config::Keymap;
use crate::keys::Input;

pub const COMMANDS: &[Command] = &[
    Command { name: "help", usage: "", doc: "List the keys", run: help },
    Command {
        name: "commands",
        usage: "",
        doc: "List the commands",
        run: |_| Ok(Done::Output { title: "Commands", text: columns(super::reference()) }),
    },
    Command { name: "messages", usage: "", doc: "Show recent messages again", run: messages },
    Command { name: "send-prefix", usage: "", doc: "Type the prefix key into the pane", run: send_prefix },
    Command {
        name: "detach",
        usage: "",
        doc: "Leave the workspace running, and return to the shell",
        run: |_| Ok(Done::Detach),
    },
    Command {
        name: "stop",
        usage: "",
        doc: "Save the workspace for `forge --resume`, and end it",
        run: |_| Ok(Done::Stop),
    },
];

fn columns(rows: Vec<(String, impl AsRef<str>)>) -> String {
    let width = rows.iter().map(|(left, _)| left.width()).max().unwrap_or(0);
    let line = |(left, right): &(String, _)| {
        format!("{left}{}  {}", " ".repeat(width - left.width()), AsRef::<str>::as_ref(right))
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}

fn help(call: &mut Call) -> Result<Done> {
    let kind = call.workspace.slot(call.pane)?.spec.kind;
    let bindings: Vec<_> = call.workspace.look.keymap.continuations(kind, &[]).collect();
    let rows = super::all().flat_map(|command| {
        bindings.iter().filter(|(_, words)| words[0].eq_ignore_ascii_case(command.name)).map(
            |(keys, words)| {
                let detail =
                    if words.len() > 1 { format!(": {}", words[1..].join(" ")) } else { String::new() };
                (Keymap::spell(keys), format!("{}{detail}", command.doc))
            },
        )
    });
    Ok(Done::Output { title: "Keys", text: columns(rows.collect()) })
}

fn messages(call: &mut Call) -> Result<Done> {
    let text = call.workspace.notices.all().join("\n");
    Ok(Done::Output {
        title: "Messages",
        text: if text.is_empty() { "There have been no messages.".into() } else { text },
    })
}

fn send_prefix(call: &mut Call) -> Result<Done> {
    let prefix = call.workspace.look.keymap.prefix.context("this keymap has no prefix")?;
    call.workspace.input(call.pane, Input::Key(prefix));
    Ok(Done::Quietly)
}
