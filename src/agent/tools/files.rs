use std::fmt::Write;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Tool, Toolbox};
use crate::sandbox::WorkspaceFiles;
use crate::text::{self, Format};

const LARGEST_FILE: u64 = 32 << 20;
/// One read gives at most this much, so that one file cannot fill the model's window.
const LARGEST_READ: usize = 48 << 10;

/// A file's text with `\n` line ends, and how to spell it again.
struct TextFile {
    text: String,
    format: Format,
}

impl TextFile {
    /// Nothing if there is no such file.
    fn open(toolbox: &Toolbox, path: &str) -> Result<Option<Self>> {
        let Some(file) = WorkspaceFiles(toolbox.sandbox.policy()).open(Path::new(path))? else {
            return Ok(None);
        };
        let bytes = text::file::read_open(file, LARGEST_FILE)?;
        let (lines, format) = Format::decode(&bytes)?;
        Ok(Some(Self { text: format.terminated(lines.into_owned()), format }))
    }

    fn read(toolbox: &Toolbox, path: &str) -> Result<Self> {
        Self::open(toolbox, path)
            .and_then(|file| file.context("there is no such file"))
            .with_context(|| format!("cannot read {path}"))
    }

    /// The model's text as this file's own would be held.
    fn normalised(&self, text: String) -> String {
        if self.format.is_crlf() { text.replace("\r\n", "\n") } else { text }
    }

    fn write(&self, toolbox: &Toolbox, path: &str, text: String) -> Result<()> {
        let written =
            WorkspaceFiles(toolbox.sandbox.policy()).write(Path::new(path), &self.format.encode(text));
        written.with_context(|| format!("cannot write {path}"))
    }
}

/// Read a text file in the workspace.
#[derive(Deserialize, JsonSchema)]
pub struct ReadFile {
    path: String,
    /// The first line to read, from 1.
    offset: Option<usize>,
    /// How many lines.
    limit: Option<usize>,
}

impl Tool for ReadFile {
    const NAME: &str = "read_file";

    fn summary(&self) -> String {
        format!("read {}", self.path)
    }

    async fn run(self, toolbox: &Toolbox) -> Result<String> {
        let text = TextFile::read(toolbox, &self.path)?.text;
        if text.is_empty() {
            return Ok("[empty file]".into());
        }
        let (first, total) = (self.offset.unwrap_or(1).max(1), text.lines().count());
        ensure!(first <= total, "{} has only {total} lines", self.path);
        let (mut excerpt, mut next) = (String::new(), first);
        for line in text
            .split_inclusive('\n')
            .skip(first - 1)
            .take(self.limit.filter(|limit| *limit > 0).unwrap_or(usize::MAX))
        {
            if excerpt.len() + line.len() > LARGEST_READ && next > first {
                break;
            }
            excerpt.push_str(&line[..line.floor_char_boundary(LARGEST_READ)]);
            excerpt.push_str(if line.len() > LARGEST_READ {
                "[… the rest of this line is omitted]\n"
            } else {
                ""
            });
            next += 1;
        }
        if next <= total {
            write!(excerpt, "[lines {first} to {} of {total}; read on with offset {next}]", next - 1)?;
        }
        Ok(excerpt)
    }
}

/// Create a file in the workspace, or replace all of one.
#[derive(Deserialize, JsonSchema)]
pub struct WriteFile {
    path: String,
    content: String,
}

impl Tool for WriteFile {
    const NAME: &str = "write_file";

    fn summary(&self) -> String {
        format!("write {}", self.path)
    }

    async fn run(self, toolbox: &Toolbox) -> Result<String> {
        let existing =
            TextFile::open(toolbox, &self.path).with_context(|| format!("cannot write {}", self.path))?;
        let file = existing.unwrap_or(TextFile { text: String::new(), format: Format::default() });
        let lines = self.content.lines().count();
        file.write(toolbox, &self.path, file.normalised(self.content))?;
        Ok(format!("Wrote {lines} lines to {}", self.path))
    }
}

/// Replace text in a file in the workspace.
#[derive(Deserialize, JsonSchema)]
pub struct EditFile {
    path: String,
    /// The exact text to replace. It must occur once, unless `all` is set.
    old: String,
    new: String,
    all: Option<bool>,
}

impl Tool for EditFile {
    const NAME: &str = "edit_file";

    fn summary(&self) -> String {
        let diff = similar::TextDiff::from_lines(&self.old, &self.new);
        let count = |tag| diff.iter_all_changes().filter(|change| change.tag() == tag).count();
        format!(
            "edit {}  +{} −{}",
            self.path,
            count(similar::ChangeTag::Insert),
            count(similar::ChangeTag::Delete)
        )
    }

    async fn run(self, toolbox: &Toolbox) -> Result<String> {
        let file = TextFile::read(toolbox, &self.path)?;
        let (old, new) = (file.normalised(self.old), file.normalised(self.new));
        ensure!(!old.is_empty(), "`old` is empty; use write_file to replace a whole file");
        let Some(first) = file.text.find(&old) else {
            bail!("`old` does not occur in {}; read the file again, and copy the text exactly", self.path);
        };
        // Not `matches`, which would miss a second occurrence that overlaps the first.
        if self.all != Some(true) && file.text.rfind(&old) != Some(first) {
            bail!(
                "`old` occurs more than once in {}; include more of the lines around it, or set `all`",
                self.path
            );
        }
        file.write(toolbox, &self.path, file.text.replace(&old, &new))?;
        Ok(format!("Edited {} at line {}", self.path, file.text[..first].matches('\n').count() + 1))
    }
}
