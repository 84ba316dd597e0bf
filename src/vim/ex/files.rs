//! The `:` commands on files, which the editor around the grammar carries out.

use std::path::PathBuf;

use super::Name;
use crate::vim::Failure;

/// What only the editor around the grammar can do. `force` is Vim's `!`.
#[derive(Debug, PartialEq)]
pub enum Request {
    Write {
        path: Option<PathBuf>,
        force: bool,
        then_quit: bool,
        only_if_changed: bool,
    },
    WriteAll {
        then_quit: bool,
    },
    Quit {
        force: bool,
    },
    QuitAll {
        force: bool,
    },
    Edit {
        path: Option<PathBuf>,
        force: bool,
    },
    NextBuffer {
        forward: bool,
    },
    /// By part of its name, or `#` for the one before.
    Buffer(String),
    ListBuffers,
    Split {
        vertical: bool,
        path: Option<PathBuf>,
    },
    /// To a pane, named as `pane.focus` names it.
    Focus(&'static str),
}

pub(super) fn request(name: Name, force: bool, argument: &str, typed: &str) -> Result<Request, Failure> {
    let path = (!argument.is_empty()).then(|| PathBuf::from(argument.replace(r"\ ", " ")));
    let write =
        |then_quit, only_if_changed| Request::Write { path: path.clone(), force, then_quit, only_if_changed };
    Ok(match () {
        _ if argument.starts_with(['!', '>']) || name.0.is_empty() => {
            return Err(Failure(format!("Not supported: {typed}")));
        }
        _ if name.is("w.rite") => write(false, false),
        _ if name.is("up.date") => write(false, true),
        _ if name.is("wq") => write(true, false),
        _ if name.is("x.it") => write(true, true),
        _ if name.is("wa.ll") => Request::WriteAll { then_quit: false },
        _ if name.is("wqa.ll") || name.is("xa.ll") => Request::WriteAll { then_quit: true },
        _ if name.is("q.uit") || name.is("bd.elete") => Request::Quit { force },
        _ if name.is("qa.ll") => Request::QuitAll { force },
        _ if name.is("sp.lit") || name.is("vs.plit") => Request::Split { vertical: name.is("vs.plit"), path },
        _ if name.is("ls") || name.is("buffers") => Request::ListBuffers,
        _ if name.is("b.uffer") => Request::Buffer(argument.to_owned()),
        _ if name.is("winc.md") => match argument {
            "h" => Request::Focus("left"),
            "j" => Request::Focus("down"),
            "k" => Request::Focus("up"),
            "l" => Request::Focus("right"),
            "w" => Request::Focus("next"),
            "W" => Request::Focus("previous"),
            "p" => Request::Focus("last"),
            "s" | "v" => Request::Split { vertical: argument == "v", path: None },
            "q" | "c" => Request::Quit { force: false },
            _ => return Err(Failure(format!("Not supported: {typed}"))),
        },
        _ if name.is("e.dit") => Request::Edit { path, force },
        _ if name.is("bn.ext") || name.is("bp.revious") => Request::NextBuffer { forward: name.is("bn.ext") },
        _ => return Err(Failure(format!("Not an editor command: {typed}"))),
    })
}
