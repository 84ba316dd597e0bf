//! Printing for people and for pipes.

use std::io::{self, IsTerminal, Write};

use anyhow::Result;

use crate::text;

/// Ends with a line feed. A pipe gets the text as it is; a terminal gets no control characters.
pub fn print(text: impl AsRef<str>) -> Result<()> {
    let text = text.as_ref();
    let ending = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
    let mut out = io::stdout().lock();
    let text = if out.is_terminal() { text::printable(text) } else { text.into() };
    match write!(out, "{text}{ending}").and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

pub fn print_json(value: &impl serde::Serialize) -> Result<()> {
    print(serde_json::to_string(value)?)
}

pub fn warn(message: impl std::fmt::Display) {
    writeln!(io::stderr(), "forge: {}", text::printable(&message.to_string())).ok();
}
