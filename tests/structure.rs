//! Rules about the source itself.

use std::fs;
use std::path::Path;

use regex::Regex;

/// From the top down. A module may use only those in the rows below its own.
const LAYERS: &[&[&str]] = &[
    &["cli"],
    &["client", "server", "agent"],
    &["panes"],
    &["ui"],
    &["terminal", "tty", "vim", "git"],
    &["sandbox", "store", "protocol", "config"],
    &["layout", "cells"],
    &["text", "keys", "paths"],
];

/// Modules that are plain values, and what they must not know.
const PURE: [&str; 4] = ["text", "vim", "layout", "keys"];
const IMPURE: [&str; 3] = ["tokio::", "ratatui::", "crossterm::"];

fn row(module: &str) -> Option<usize> {
    LAYERS.iter().position(|row| row.contains(&module))
}

/// The top-level modules that a file at `depth` modules below the crate's root names.
fn imports(source: &str, depth: usize) -> Vec<String> {
    let root = format!(r"(?:\bcrate::|(?:super::){{{depth}}})");
    let paths = Regex::new(&format!(r"{root}(?:(\w+)|\{{([^;]*)\}};)")).unwrap();
    let group_member = Regex::new(r"(?:^|,)\s*(\w+)").unwrap();
    let mut names = Vec::new();
    for found in paths.captures_iter(source) {
        names.extend(found.get(1).map(|name| name.as_str().to_owned()));
        let group = found.get(2).map_or("", |group| group.as_str());
        names.extend(group_member.captures_iter(group).map(|member| member[1].to_owned()));
    }
    names.retain(|name| row(name).is_some());
    names
}

#[test]
fn imports_are_found_in_every_spelling() {
    let source = "use crate::{ui, text::Pos};\nlet a = crate::git::head();\nuse super::super::vim::Vim;\nuse super::keys;";
    assert_eq!(imports(source, 2), ["ui", "text", "git", "vim"]);
}

#[test]
fn layers_point_one_way() {
    let src = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut faults = Vec::new();
    for file in ignore::Walk::new(&src)
        .flatten()
        .filter(|file| file.depth() > 1 && file.path().extension().is_some_and(|ending| ending == "rs"))
    {
        let path = file.path().strip_prefix(&src).unwrap();
        let module = path.iter().next().unwrap().to_str().unwrap();
        let own_row = row(module).unwrap_or_else(|| panic!("{module} has no place in the layers"));
        let source = fs::read_to_string(file.path()).unwrap();
        // In a test module, `super` is one step shorter.
        let source = source.split("#[cfg(test)]").next().unwrap();
        let upward = imports(source, file.depth() - usize::from(path.ends_with("mod.rs")));
        let upward = upward.into_iter().filter(|used| used != module && row(used) <= Some(own_row));
        let impure = IMPURE
            .into_iter()
            .filter(|library| PURE.contains(&module) && source.contains(library))
            .map(str::to_owned);
        faults.extend(upward.chain(impure).map(|used| format!("{} uses {used}", path.display())));
    }
    assert_eq!(faults, [""; 0]);
}

/// Set `UPDATE_DOCS=1` to write it anew.
#[test]
fn the_command_reference_is_fresh() {
    let rows: String = forge::server::command_reference()
        .iter()
        .map(|(synopsis, doc)| format!("| `{}` | {doc} |\n", synopsis.replace('|', r"\|")))
        .collect();
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/commands.md");
    let page = fs::read_to_string(&path).unwrap();
    let heading = "| Command | Does |\n|---|---|\n";
    let fresh = format!("{}{heading}{rows}", page.split(heading).next().unwrap());
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(&path, &fresh).unwrap();
    }
    assert_eq!(fs::read_to_string(&path).unwrap(), fresh);
}
