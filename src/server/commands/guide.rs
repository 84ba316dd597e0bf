//! The commands that show the other commands.

use anyhow::Result;
use unicode_width::UnicodeWidthStr;

use super::{Call, Command, Done};
use crate::config::{Binding, Keymap};
use crate::keys::Key;
use crate::server::overlay::{Menu, Pager};
use crate::ui::Item;

pub const COMMANDS: &[Command] = &[
    Command {
        name: "palette",
        usage: "",
        doc: "Search the commands, or type one",
        uses: &[("", "Commands")],
        run: palette,
    },
    Command {
        name: "help",
        usage: "",
        doc: "List the keys that work in this pane",
        uses: &[("", "Keys")],
        run: help,
    },
    Command {
        name: "commands",
        usage: "",
        doc: "List the commands with their arguments",
        uses: &[("", "Command reference")],
        run: |_| Ok(Done::Output { title: "Commands", text: columns(super::reference()) }),
    },
];

fn columns(rows: Vec<(String, impl AsRef<str>)>) -> String {
    let width = rows.iter().map(|(left, _)| left.width()).max().unwrap_or(0);
    let line = |(left, right): &(String, _)| {
        format!("{left}{}  {}", " ".repeat(width - left.width()), AsRef::<str>::as_ref(right))
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}

/// Where a command line comes in the table, and what to call it.
fn describe(words: &[String]) -> ((usize, usize), String) {
    let (rank, command) =
        super::all().enumerate().find(|(_, command)| command.name.eq_ignore_ascii_case(&words[0])).unzip();
    let arguments = words[1..].join(" ");
    let known = command
        .and_then(|command| command.uses.iter().enumerate().find(|(_, (known, _))| *known == arguments));
    let label = known.map_or_else(|| words.join(" "), |(_, (_, label))| (*label).to_owned());
    ((rank.unwrap_or(0), known.map_or(usize::MAX, |(position, _)| position)), label)
}

/// Keys with their labels, in the order of the table.
fn labelled<'a>(
    bindings: impl Iterator<Item = (&'a [Key], &'a Binding)>,
) -> Vec<(String, String, &'a Binding)> {
    let mut rows: Vec<_> =
        bindings.map(|(keys, words)| (describe(words), Keymap::spell(keys), words)).collect();
    rows.sort_by_key(|((rank, _), ..)| *rank);
    rows.into_iter().map(|((_, label), keys, words)| (keys, label, words)).collect()
}

/// Like the help, with the arrows and the digits of one command on a single row.
pub fn key_summary<'a>(bindings: impl Iterator<Item = (&'a [Key], &'a Binding)>) -> Vec<(String, String)> {
    let mut rows: Vec<(String, String)> = Vec::new();
    let bindings = labelled(bindings);
    let family = |keys: &str| {
        let arrow = ["Left", "Right", "Up", "Down"]
            .iter()
            .find_map(|arrow| keys.strip_suffix(arrow))
            .map(|mods| format!("{mods}←↓↑→"));
        arrow.or_else(|| {
            keys.strip_suffix(|c: char| c.is_ascii_digit())
                .filter(|mods| !mods.ends_with('F'))
                .map(|mods| format!("{mods}1…"))
        })
    };
    for (keys, label, words) in &bindings {
        let relatives = bindings
            .iter()
            .filter(|(other, _, command)| command[0] == words[0] && family(other) == family(keys))
            .count();
        let row = match family(keys).filter(|_| relatives > 2) {
            Some(family) => (family, family_label(&words[0])),
            None => (keys.clone(), label.clone()),
        };
        if !rows.iter().any(|(known, _)| *known == row.0) {
            rows.push(row);
        }
    }
    rows
}

/// `pane.resize` as "Resize pane".
fn family_label(command: &str) -> String {
    let label = command.rsplit('.').collect::<Vec<_>>().join(" ");
    label[..1].to_uppercase() + &label[1..]
}

fn help(call: &mut Call) -> Result<Done> {
    let kind = call.workspace.slot(call.pane)?.spec.kind;
    let rows = labelled(call.workspace.look.keymap.continuations(kind, &[]))
        .into_iter()
        .map(|(keys, label, _)| (keys, label));
    let (title, text) = ("Keys · / searches", columns(rows.collect()));
    if call.by_key {
        call.ask(Pager::new(title, &text).searched_by("palette"))
    } else {
        Ok(Done::Output { title, text })
    }
}

fn palette(call: &mut Call) -> Result<Done> {
    let (kind, keymap) = (call.workspace.slot(call.pane)?.spec.kind, &call.workspace.look.keymap);
    let uses = super::all()
        .flat_map(|command| command.uses.iter().map(|(arguments, label)| (command.line(arguments), *label)));
    let item = |(words, label): (Vec<String>, &str)| {
        let line = words.join(" ");
        Item {
            note: keymap.keys_for(kind, &line).unwrap_or_default(),
            detail: line,
            ..Item::new(label, words)
        }
    };
    let menu = Menu::new("Commands", uses.map(item).collect(), 0).taking_commands();
    call.ask(menu)
}
