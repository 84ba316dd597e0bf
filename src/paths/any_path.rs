use std::ffi::OsString;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// A path that survives serialisation: as text, or as bytes where it is not UTF-8.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "Spelling", into = "Spelling")]
pub struct AnyPath(pub PathBuf);

#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "expected a path in quotes")]
enum Spelling {
    Text(String),
    Bytes(OsString),
}

impl From<Spelling> for AnyPath {
    fn from(spelling: Spelling) -> Self {
        match spelling {
            Spelling::Text(text) => Self(text.into()),
            Spelling::Bytes(bytes) => Self(bytes.into()),
        }
    }
}

impl From<AnyPath> for Spelling {
    fn from(path: AnyPath) -> Self {
        path.0.into_os_string().into_string().map_or_else(Self::Bytes, Self::Text)
    }
}
