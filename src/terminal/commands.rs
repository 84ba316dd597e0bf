//! Commands and their exit codes, from the marks (OSC 133) that a shell prints around them.

use super::History;
use super::grid::Grid;

pub struct Command {
    pub line: String,
    /// Nothing while it runs.
    pub exit_code: Option<i32>,
    first_output_line: usize,
    /// The transcript at the moment it ended.
    ending: Option<History>,
}

impl Command {
    /// `transcript` supplies the output so far of a command that still runs.
    pub fn output(&self, transcript: impl FnOnce() -> History) -> String {
        self.ending.clone().unwrap_or_else(transcript).text_from(self.first_output_line)
    }
}

#[derive(Default)]
pub struct Commands {
    /// The line that the prompt ends on, and the prompt's part of it.
    prompt: Option<(usize, String)>,
    /// The shell has announced a new prompt, as opposed to drawing the old one again.
    is_new_prompt: bool,
    last: Option<Command>,
}

impl Commands {
    pub fn last(&self) -> Option<&Command> {
        self.last.as_ref()
    }

    pub fn is_at_prompt(&self) -> bool {
        self.prompt.is_some()
    }

    /// The screen has been erased, so what a running command prints next starts at its top.
    pub fn screen_cleared(&mut self, grid: &Grid) {
        if let Some(command) = self.last.as_mut().filter(|command| command.ending.is_none()) {
            command.first_output_line = command.first_output_line.min(grid.history().end());
        }
    }

    pub fn mark(&mut self, parameters: &[&[u8]], grid: &mut Grid) {
        grid.flush();
        let is_new_prompt =
            std::mem::replace(&mut self.is_new_prompt, parameters.first() == Some(&&b"A"[..]));
        match parameters {
            [b"B", ..] => {
                let line = grid.cursor_line();
                self.prompt = Some((
                    line,
                    grid.transcript().text_from(line).lines().next().unwrap_or_default().to_owned(),
                ));
            }
            [b"C", ..] => {
                if let Some((_, line)) = self.take_typed(grid) {
                    self.last = Some(Command {
                        line,
                        exit_code: None,
                        first_output_line: grid.cursor_line(),
                        ending: None,
                    });
                }
            }
            [b"D", code, ..] => {
                // A line with a syntax error never starts, and ends with this code.
                if let Some((number, typed)) = self
                    .take_typed(grid)
                    .filter(|(_, typed)| is_new_prompt && *code == b"2" && typed.contains('\n'))
                {
                    let line = typed.lines().next().unwrap_or_default().to_owned();
                    self.last =
                        Some(Command { line, exit_code: None, first_output_line: number + 1, ending: None });
                }
                if let Some(command) = self.last.as_mut().filter(|command| command.ending.is_none()) {
                    command.exit_code = str::from_utf8(code).ok().and_then(|code| code.parse().ok());
                    command.ending = Some(grid.transcript());
                }
            }
            _ => {}
        }
    }

    /// The prompt's line, and all that follows the prompt.
    fn take_typed(&mut self, grid: &Grid) -> Option<(usize, String)> {
        let (line, prompt) = self.prompt.take()?;
        let typed = grid.transcript().text_from(line);
        Some((line, typed.strip_prefix(&prompt).unwrap_or(&typed).trim().to_owned()))
    }
}
