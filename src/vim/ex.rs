//! The `:` command line.

use std::path::PathBuf;

use super::motion::Motion;
use super::{Failure, Navigator, Outcome};
use crate::text::Lines;

/// What only the editor around the grammar can do. `force` is Vim's `!`.
#[derive(Debug, PartialEq)]
pub enum Request {
    Write { path: Option<PathBuf>, force: bool, then_quit: bool, only_if_changed: bool },
    WriteAll { then_quit: bool },
    Quit { force: bool },
    QuitAll { force: bool },
    Edit { path: Option<PathBuf>, force: bool },
    NextBuffer { forward: bool },
}

pub fn run(line: &str, navigator: &mut Navigator, text: &dyn Lines) -> Outcome {
    if navigator.take_selection(text).is_some() {
        return Err("Commands do not take a selection".into());
    }
    let line = line.trim_matches([' ', ':']);
    if line == "$" || line.parse::<usize>().is_ok() {
        let number = line.parse::<usize>().ok().map(|number| number.max(1));
        return navigator.go(text, &Motion::Line { default_last: true }, number).map(|()| None);
    }
    let (name, rest) = line.split_at(line.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(line.len()));
    let (force, argument) = rest.strip_prefix('!').map_or((false, rest.trim()), |rest| (true, rest.trim()));
    let path = (!argument.is_empty()).then(|| PathBuf::from(argument.replace(r"\ ", " ")));
    // A command may be shortened to any length from its `shortest` form on.
    let is = |shortest: &str, full: &str| name.starts_with(shortest) && full.starts_with(name);
    let write =
        |then_quit, only_if_changed| Request::Write { path: path.clone(), force, then_quit, only_if_changed };
    Ok(Some(match () {
        _ if line.is_empty() => return Ok(None),
        _ if argument.starts_with(['!', '>']) || argument.contains('|') => {
            return Err(Failure(format!("Not supported: {line}")));
        }
        _ if is("w", "write") => write(false, false),
        _ if is("wq", "wq") => write(true, false),
        _ if is("x", "xit") => write(true, true),
        _ if is("wa", "wall") => Request::WriteAll { then_quit: false },
        _ if is("wqa", "wqall") || is("xa", "xall") => Request::WriteAll { then_quit: true },
        _ if is("q", "quit") || is("bd", "bdelete") => Request::Quit { force },
        _ if is("qa", "qall") => Request::QuitAll { force },
        _ if is("e", "edit") => Request::Edit { path, force },
        _ if is("bn", "bnext") || is("bp", "bprevious") => {
            Request::NextBuffer { forward: name.starts_with("bn") }
        }
        _ if is("noh", "nohlsearch") => {
            navigator.search.iter_mut().for_each(|search| search.highlighted = false);
            return Ok(None);
        }
        _ => return Err(Failure(format!("Not an editor command: {line}"))),
    }))
}
