//! One TOML file, and faults in it by name and line.

use std::borrow::Cow;
use std::ops::Range;
use std::path::Path;
use std::{fmt, io};

use serde::de::DeserializeOwned;
use toml::Spanned;
use toml::de::{DeTable, DeValue, ValueDeserializer};

use crate::text::file;

pub(super) const MAX_BYTES: u64 = 1 << 20;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    /// A file or a variable.
    pub place: String,
    pub line: Option<usize>,
    pub cause: String,
    /// The file is not TOML, so none of it could be used.
    pub is_syntax: bool,
}

impl Problem {
    pub fn new(place: impl fmt::Display, cause: impl fmt::Display) -> Self {
        Self { place: place.to_string(), line: None, cause: cause.to_string(), is_syntax: false }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "{}:{line}: {}", self.place, self.cause),
            None => write!(f, "{}: {}", self.place, self.cause),
        }
    }
}

impl std::error::Error for Problem {}

/// Who wrote a file, and so how far it is trusted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    Repo,
    User,
    BuiltIn,
}

pub(super) struct Source {
    pub name: String,
    pub origin: Origin,
    pub text: Cow<'static, str>,
}

/// A key as it was written, with its value.
pub(super) struct Entry<'a> {
    pub key: Spanned<Cow<'a, str>>,
    pub value: Spanned<DeValue<'a>>,
}

impl Entry<'_> {
    pub fn name(&self) -> String {
        self.key.get_ref().to_lowercase()
    }
}

impl Source {
    /// Nothing if there is no such file.
    pub fn read(path: &Path, origin: Origin) -> Result<Option<Self>, Problem> {
        let bytes = match file::read(path, MAX_BYTES) {
            Ok(bytes) => bytes,
            Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
                return Ok(None);
            }
            Err(error) => return Err(Problem::new(path.display(), format!("cannot be read: {error}"))),
        };
        let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
        let source = Self { name: path.display().to_string(), origin, text: text.into_owned().into() };
        match source.text.find('\u{fffd}').filter(|_| malformed) {
            Some(at) => Err(source.problem(at..at, "this is not UTF-8; save the file as UTF-8")),
            None => Ok(Some(source)),
        }
    }

    pub fn problem(&self, span: Range<usize>, cause: impl fmt::Display) -> Problem {
        let line = self.text.bytes().take(span.start).filter(|byte| *byte == b'\n').count() + 1;
        Problem { line: Some(line), ..Problem::new(&self.name, cause) }
    }

    fn toml_problem(&self, error: &toml::de::Error, around: Range<usize>) -> Problem {
        self.problem(error.span().unwrap_or(around), error.message().trim())
    }

    pub fn root(&self) -> Result<Spanned<DeValue<'_>>, Problem> {
        let table = DeTable::parse(&self.text)
            .map_err(|error| Problem { is_syntax: true, ..self.toml_problem(&error, 0..0) })?;
        Ok(Spanned::new(table.span(), DeValue::Table(table.into_inner())))
    }

    /// The entries of a table, in the order of the file.
    pub fn entries<'a>(&self, value: Spanned<DeValue<'a>>) -> Result<Vec<Entry<'a>>, Problem> {
        let span = value.span();
        let DeValue::Table(table) = value.into_inner() else {
            return Err(self.problem(span, "expected a [section] here"));
        };
        let mut entries: Vec<_> = table.into_iter().map(|(key, value)| Entry { key, value }).collect();
        entries.sort_by_key(|entry| entry.key.span().start);
        Ok(entries)
    }

    /// Reads `value` as a `T`, whatever the letter case of its keys.
    pub fn convert<T: DeserializeOwned>(&self, mut value: Spanned<DeValue>) -> Result<T, Problem> {
        let span = value.span();
        lower_keys(value.get_mut());
        T::deserialize(ValueDeserializer::from(value)).map_err(|error| self.toml_problem(&error, span))
    }
}

fn lower_keys(value: &mut DeValue) {
    match value {
        DeValue::Array(items) => items.iter_mut().for_each(|item| lower_keys(item.get_mut())),
        DeValue::Table(table) => {
            for (key, mut value) in std::mem::take(table) {
                lower_keys(value.get_mut());
                table.insert(Spanned::new(key.span(), key.get_ref().to_lowercase().into()), value);
            }
        }
        _ => {}
    }
}

/// Notes a problem and goes on without the value.
pub(super) fn noting<T>(problems: &mut Vec<Problem>, result: Result<T, Problem>) -> Option<T> {
    result.map_err(|problem| problems.push(problem)).ok()
}
