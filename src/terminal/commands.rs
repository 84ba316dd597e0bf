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
    last: Option<Command>,
}

impl Commands {
    pub fn last(&self) -> Option<&Command> {
        self.last.as_ref()
    }

    pub fn mark(&mut self, parameters: &[&[u8]], grid: &mut Grid) {
        grid.flush();
        match parameters {
            [b"B", ..] => {
                let line = grid.cursor_line();
                self.prompt = Some((
                    line,
                    grid.transcript().text_from(line).lines().next().unwrap_or_default().to_owned(),
                ));
            }
            [b"C", ..] => {
                let Some((line, prompt)) = self.prompt.take() else { return };
                let typed = grid.transcript().text_from(line);
                let line = typed.strip_prefix(&prompt).unwrap_or(&typed).trim().to_owned();
                self.last = Some(Command {
                    line,
                    exit_code: None,
                    first_output_line: grid.cursor_line(),
                    ending: None,
                });
            }
            [b"D", code, ..] => {
                if let Some(command) = self.last.as_mut().filter(|command| command.ending.is_none()) {
                    command.exit_code = str::from_utf8(code).ok().and_then(|code| code.parse().ok());
                    command.ending = Some(grid.transcript());
                }
            }
            _ => {}
        }
    }
}
