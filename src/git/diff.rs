//! The work tree's changes against a revision, untracked files included.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};

use super::{Change, Git};
use crate::text::{self, Format};

/// An untracked file above this size is listed without its lines.
const LARGEST_SHOWN: u64 = 1 << 20;
/// So are all after this much text: an unignored build folder should not fill the memory.
const UNTRACKED_BUDGET: usize = 16 << 20;

#[derive(Clone, Debug, PartialEq)]
pub struct FileDiff {
    /// Relative to the workspace.
    pub path: PathBuf,
    pub old_path: Option<PathBuf>,
    pub change: Change,
    pub lines: Vec<DiffLine>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct DiffLine {
    pub kind: LineKind,
    /// With its leading `+`, `-` or space.
    pub text: String,
    /// From 1, in the new file. For a removed line, the line that now follows it.
    pub number: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LineKind {
    Hunk,
    Context,
    Added,
    Removed,
    /// A remark, such as that the file is binary.
    Note,
}

impl FileDiff {
    pub fn count(&self, kind: LineKind) -> usize {
        self.lines.iter().filter(|line| line.kind == kind).count()
    }
}

impl Git {
    /// Against `revision`, or else the last commit.
    pub fn diff(&self, revision: Option<&str>) -> Result<Vec<FileDiff>> {
        self.repo().context("This folder is not a Git repository. Run `git init` to see changes here.")?;
        let against = |base: &str| {
            let format = [
                "--raw",
                "-z",
                "--patch",
                "--no-color",
                "--no-ext-diff",
                "--no-textconv",
                "--submodule=short",
            ];
            let scope =
                ["--relative", "--find-renames", "--ignore-submodules=dirty", "--end-of-options", base, "--"];
            self.run(&[&["diff"], &format[..], &scope].concat())
        };
        let output = match (against(revision.unwrap_or("HEAD")), revision) {
            (Ok(output), _) => output,
            (Err(error), Some(revision)) => return Err(anyhow!("cannot compare with `{revision}`: {error}")),
            (Err(error), None) if self.run(&["rev-parse", "--verify", "HEAD"]).is_ok() => return Err(error),
            // No commit yet.
            (Err(_), None) => against(
                String::from_utf8_lossy(&self.run(&["hash-object", "-t", "tree", "/dev/null"])?).trim(),
            )?,
        };
        let mut files = parse(&output);
        // A range compares two commits, to which the work tree's new files do not belong.
        if !revision.is_some_and(|revision| revision.contains("..")) {
            let mut budget = UNTRACKED_BUDGET;
            let untracked = self.run(&["ls-files", "--others", "--exclude-standard", "-z"])?;
            for name in untracked.split(|byte| *byte == 0).filter(|name| !name.is_empty()) {
                let path = PathBuf::from(OsStr::from_bytes(name));
                let lines = whole_file(&self.site.root.join(&path), &mut budget);
                files.push(FileDiff { path, old_path: None, change: Change::Untracked, lines });
            }
        }
        files.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(files)
    }
}

fn whole_file(path: &Path, budget: &mut usize) -> Vec<DiffLine> {
    let note = |text: String| vec![DiffLine { kind: LineKind::Note, text, number: 1 }];
    if let Ok(target) = fs::read_link(path) {
        return note(format!("symlink to {}", target.display()));
    }
    if *budget == 0 {
        return note("not shown: there is too much untracked text".into());
    }
    let bytes = match text::file::read(path, LARGEST_SHOWN) {
        Ok(bytes) => bytes,
        Err(error) => return note(format!("not shown: {error}")),
    };
    *budget = budget.saturating_sub(bytes.len());
    let added = |(line, number)| DiffLine { kind: LineKind::Added, text: format!("+{line}"), number };
    match Format::decode(&bytes) {
        Ok(_) if bytes.is_empty() => note("empty file".into()),
        Ok((text, _)) => text.split('\n').zip(1..).map(added).collect(),
        Err(_) => note("binary file".into()),
    }
}

/// Reads `git diff --raw -z --patch`. Names come from the raw records, where they are not quoted.
fn parse(mut output: &[u8]) -> Vec<FileDiff> {
    let mut field = || {
        let end = output.iter().position(|byte| *byte == 0)?;
        let field = &output[..end];
        output = &output[end + 1..];
        Some(field)
    };
    let mut files = Vec::new();
    // The file that each patch belongs to. A change of type is a deletion and then an addition.
    let mut owners = Vec::new();
    while let Some(record) = field().filter(|record| record.starts_with(b":")) {
        let status = record.rsplit(|byte| *byte == b' ').next().and_then(|status| status.first().copied());
        let mut path = || field().map(|name| PathBuf::from(OsStr::from_bytes(name)));
        let old_path = if matches!(status, Some(b'R' | b'C')) { path() } else { None };
        let change = match status {
            Some(b'A' | b'C') => Change::Added,
            Some(b'D') => Change::Deleted,
            Some(b'R') => Change::Renamed,
            _ => Change::Modified,
        };
        owners.extend(std::iter::repeat_n(files.len(), if status == Some(b'T') { 2 } else { 1 }));
        files.push(FileDiff { path: path().unwrap_or_default(), old_path, change, lines: Vec::new() });
    }
    let patch = String::from_utf8_lossy(output);
    for (patch, owner) in patch.split("\ndiff --git ").zip(owners) {
        files[owner].lines.extend(patch_lines(patch));
    }
    files
}

fn patch_lines(patch: &str) -> impl Iterator<Item = DiffLine> {
    let mut next_number = None;
    patch.lines().skip(1).filter_map(move |text| {
        if let Some(ranges) = text.strip_prefix("@@ ") {
            let start = ranges.split_once('+')?.1.split([',', ' ']).next()?.parse().ok()?;
            next_number = Some(start);
            return Some(DiffLine { kind: LineKind::Hunk, text: text.into(), number: start });
        }
        let Some(next) = &mut next_number else {
            let tells = ["Binary files", "old mode", "new mode"].iter().any(|start| text.starts_with(start));
            return tells.then(|| DiffLine { kind: LineKind::Note, text: text.into(), number: 1 });
        };
        let kind = match text.bytes().next() {
            Some(b'+') => LineKind::Added,
            Some(b'-') => LineKind::Removed,
            Some(b'\\') => LineKind::Note,
            _ => LineKind::Context,
        };
        let number = *next;
        *next += usize::from(matches!(kind, LineKind::Added | LineKind::Context));
        Some(DiffLine { kind, text: text.into(), number })
    })
}
