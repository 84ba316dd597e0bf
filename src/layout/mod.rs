//! The split tree and its geometry, as plain values. It knows panes only by id.

mod arrange;
mod reshape;
mod spec;
mod tab;
mod tabs;
#[cfg(test)]
mod tests;
mod tree;
mod write;

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

pub use arrange::{Arrangement, Divider};
pub use reshape::{Edge, Preset};
pub use spec::{CommandLine, LayoutSpec, MAX_DEPTH, MAX_PANES, PaneSpec, TabSpec};
pub use tab::Tab;
pub use tabs::Tabs;
pub use tree::{Extent, Node};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PaneId(pub u32);

impl fmt::Display for PaneId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", try_from = "String")]
pub enum Kind {
    #[default]
    Shell,
    Editor,
    Files,
    Diff,
    Agent,
}

impl Kind {
    pub const ALL: [Self; 5] = [Self::Shell, Self::Editor, Self::Files, Self::Diff, Self::Agent];

    pub fn name(self) -> &'static str {
        match self {
            Self::Shell => "shell",
            Self::Editor => "editor",
            Self::Files => "files",
            Self::Diff => "diff",
            Self::Agent => "agent",
        }
    }
}

impl FromStr for Kind {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        Self::ALL.into_iter().find(|kind| kind.name().eq_ignore_ascii_case(name)).ok_or_else(|| {
            format!("`{name}` is not a kind of pane; use one of {}", Self::ALL.map(Self::name).join(", "))
        })
    }
}

impl TryFrom<String> for Kind {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        name.parse()
    }
}

/// How a split lays out its children.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Axis {
    /// Side by side.
    Columns,
    /// One above another.
    Rows,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    Left,
    Right,
    Up,
    Down,
}

impl Direction {
    pub fn axis(self) -> Axis {
        if matches!(self, Self::Left | Self::Right) { Axis::Columns } else { Axis::Rows }
    }

    pub fn opposite(self) -> Self {
        match self {
            Self::Left => Self::Right,
            Self::Right => Self::Left,
            Self::Up => Self::Down,
            Self::Down => Self::Up,
        }
    }

    pub fn is_forward(self) -> bool {
        matches!(self, Self::Right | Self::Down)
    }
}

impl FromStr for Direction {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        match name.to_ascii_lowercase().as_str() {
            "left" => Ok(Self::Left),
            "right" => Ok(Self::Right),
            "up" => Ok(Self::Up),
            "down" => Ok(Self::Down),
            _ => Err(format!("`{name}` is not a direction; use left, right, up or down")),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Size {
    pub cols: u16,
    pub rows: u16,
}

impl Size {
    /// Larger than any display, and small enough that a screen's cells fit in memory.
    pub const MAX: Self = Self { cols: 2000, rows: 1000 };

    pub fn clamped(self) -> Self {
        Self { cols: self.cols.clamp(1, Self::MAX.cols), rows: self.rows.clamp(1, Self::MAX.rows) }
    }
}

impl FromStr for Size {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let size =
            text.split_once(['x', 'X', '×']).and_then(|(c, r)| Some((c.parse().ok()?, r.parse().ok()?)));
        size.map(|(cols, rows)| Self { cols, rows })
            .filter(|size| *size == size.clamped())
            .ok_or_else(|| format!("expected COLSxROWS, from 1x1 to {}", Self::MAX))
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}x{}", self.cols, self.rows)
    }
}

/// A rectangle of screen cells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Area {
    pub x: u16,
    pub y: u16,
    pub cols: u16,
    pub rows: u16,
}

impl Area {
    pub fn size(self) -> Size {
        Size { cols: self.cols, rows: self.rows }
    }

    pub fn contains(self, x: u16, y: u16) -> bool {
        (self.x..self.x + self.cols).contains(&x) && (self.y..self.y + self.rows).contains(&y)
    }

    /// Without this many columns at each side, and rows at the top and the bottom.
    pub fn inset(self, cols: u16, rows: u16) -> Self {
        Self {
            x: self.x + cols,
            y: self.y + rows,
            cols: self.cols.saturating_sub(2 * cols),
            rows: self.rows.saturating_sub(2 * rows),
        }
    }

    /// A pane's frame without the title row on top.
    pub fn below_title(self) -> Self {
        Self { y: self.y + self.rows.min(1), rows: self.rows.saturating_sub(1), ..self }
    }

    /// Start and length along `axis`.
    fn span(self, axis: Axis) -> (u16, u16) {
        match axis {
            Axis::Columns => (self.x, self.cols),
            Axis::Rows => (self.y, self.rows),
        }
    }

    fn with_span(self, axis: Axis, start: u16, length: u16) -> Self {
        match axis {
            Axis::Columns => Self { x: start, cols: length, ..self },
            Axis::Rows => Self { y: start, rows: length, ..self },
        }
    }
}

impl From<Size> for Area {
    fn from(Size { cols, rows }: Size) -> Self {
        Self { x: 0, y: 0, cols, rows }
    }
}
