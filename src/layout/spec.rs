//! A layout as it is written down: in a layout file, and with each pane's state in a snapshot.

use serde::{Deserialize, Serialize};

use super::{Axis, Extent, Kind, Node};
use crate::paths::AnyPath;

/// Each pane costs a process and a screen, so a layout that asks for more is a mistake.
pub const MAX_PANES: usize = 1000;
/// Of splits within splits. The TOML and JSON readers refuse not much more.
pub const MAX_DEPTH: usize = 32;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "WrittenLayout", into = "WrittenLayout")]
pub struct LayoutSpec {
    /// Never empty.
    pub tabs: Vec<TabSpec>,
    pub active: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct TabSpec {
    pub name: Option<String>,
    pub zoomed: bool,
    pub tree: Node<PaneSpec>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PaneSpec {
    pub kind: Kind,
    pub name: Option<String>,
    pub cwd: Option<AnyPath>,
    pub command: Option<CommandLine>,
    pub files: Vec<AnyPath>,
    pub focus: bool,
    pub fold_below: Option<u16>,
    /// Out of sight until it is focused.
    pub hidden: bool,
    /// Kept from agents.
    pub private: bool,
    /// What the pane needs to resume, in a shape that only its kind knows.
    pub state: Option<serde_json::Value>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected a command: text for the shell, or a list of words")]
pub enum CommandLine {
    Shell(String),
    Words(Vec<String>),
}

impl CommandLine {
    /// Words from a command line. One word with spaces in it is meant for the shell, as in tmux.
    pub fn from_words(mut words: Vec<String>) -> Option<Self> {
        match &words[..] {
            [] => None,
            [only] if only.contains(' ') && !std::path::Path::new(only).is_file() => {
                words.pop().map(Self::Shell)
            }
            _ => Some(Self::Words(words)),
        }
    }
}

impl std::fmt::Display for CommandLine {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Shell(text) => f.write_str(text),
            Self::Words(words) => {
                let quoted = shlex::try_join(words.iter().map(String::as_str));
                f.write_str(&quoted.unwrap_or_else(|_| words.join(" ")))
            }
        }
    }
}

impl LayoutSpec {
    pub fn panes(&self) -> impl Iterator<Item = &PaneSpec> {
        self.tabs.iter().flat_map(|tab| tab.tree.panes())
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenLayout {
    #[serde(default)]
    tab: Vec<Checked>,
}

/// A tab, a split or a pane. They share one table so that a tab of one pane is two lines.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Written {
    #[serde(skip_serializing_if = "Option::is_none")]
    kind: Option<Kind>,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    size: Option<WrittenExtent>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cwd: Option<AnyPath>,
    #[serde(skip_serializing_if = "Option::is_none")]
    command: Option<CommandLine>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    files: Vec<AnyPath>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fold_below: Option<u16>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    hidden: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    private: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    focus: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    zoomed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    state: Option<serde_json::Value>,
    #[serde(skip_serializing_if = "Vec::is_empty", deserialize_with = "not_empty")]
    columns: Vec<Checked>,
    #[serde(skip_serializing_if = "Vec::is_empty", deserialize_with = "not_empty")]
    rows: Vec<Checked>,
}

fn not_empty<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Vec<Checked>, D::Error> {
    let children = Vec::deserialize(deserializer)?;
    if children.is_empty() {
        Err(serde::de::Error::custom("a split needs at least one pane"))
    } else {
        Ok(children)
    }
}

/// Checking while deserialising lets the error carry the line.
#[derive(Clone, Serialize, Deserialize)]
#[serde(try_from = "Written")]
struct Checked(Written);

impl TryFrom<Written> for Checked {
    type Error = &'static str;

    fn try_from(node: Written) -> Result<Self, Self::Error> {
        let kind = node.kind.unwrap_or_default();
        let is_split = !node.columns.is_empty() || !node.rows.is_empty();
        let describes_pane = node.kind.is_some()
            || node.cwd.is_some()
            || node.command.is_some()
            || node.fold_below.is_some()
            || node.private
            || !node.files.is_empty();
        if !node.columns.is_empty() && !node.rows.is_empty() {
            Err("a split has `columns` or `rows`, not both; nest one inside the other")
        } else if is_split && describes_pane {
            Err(
                "`kind`, `cwd`, `command`, `files`, `fold_below` and `private` belong on a pane, not on a split",
            )
        } else if node.command.is_some() && kind != Kind::Shell {
            Err("only a shell pane takes a `command`")
        } else if node.command == Some(CommandLine::Words(Vec::new())) {
            Err("`command` is empty")
        } else if !node.files.is_empty() && kind != Kind::Editor {
            Err("only an editor pane takes `files`")
        } else {
            Ok(Self(node))
        }
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(try_from = "serde_json::Value", into = "serde_json::Value")]
struct WrittenExtent(Extent);

impl TryFrom<serde_json::Value> for WrittenExtent {
    type Error = &'static str;

    fn try_from(value: serde_json::Value) -> Result<Self, Self::Error> {
        let cells = value.as_u64().and_then(|cells| cells.try_into().ok()).filter(|cells| *cells > 0);
        let percent = value.as_str().and_then(|text| text.strip_suffix('%')?.trim().parse::<f64>().ok());
        let share = percent
            .map(|percent| (percent * 100.0).round() as u32)
            .filter(|share| (1..=Extent::WHOLE).contains(share));
        let extent = cells.map(Extent::Cells).or(share.map(Extent::Share));
        extent.map(Self).ok_or("a size is a number of cells, such as 30, or a share, such as \"25%\"")
    }
}

impl From<WrittenExtent> for serde_json::Value {
    fn from(WrittenExtent(extent): WrittenExtent) -> Self {
        match extent {
            Extent::Cells(cells) => cells.into(),
            Extent::Share(share) => format!("{}%", f64::from(share.min(Extent::WHOLE)) / 100.0).into(),
        }
    }
}

impl TryFrom<WrittenLayout> for LayoutSpec {
    type Error = String;

    fn try_from(layout: WrittenLayout) -> Result<Self, String> {
        let marked = layout.tab.iter().position(|tab| tab.0.focus);
        let tabs: Vec<TabSpec> = (layout.tab.into_iter())
            .map(|Checked(mut tab)| TabSpec { name: tab.name.take(), zoomed: tab.zoomed, tree: tab.into() })
            .collect();
        let holding_focus = tabs.iter().position(|tab| tab.tree.panes().iter().any(|pane| pane.focus));
        let layout = Self { active: marked.or(holding_focus).unwrap_or(0), tabs };
        match layout.panes().count() {
            0 => Err("a layout needs at least one [[tab]]".into()),
            count if count > MAX_PANES => {
                Err(format!("{count} panes are more than the limit of {MAX_PANES}"))
            }
            _ => Ok(layout),
        }
    }
}

impl From<Written> for Node<PaneSpec> {
    fn from(node: Written) -> Self {
        let (axis, mut children) =
            if node.rows.is_empty() { (Axis::Columns, node.columns) } else { (Axis::Rows, node.rows) };
        if children.is_empty() {
            let Written {
                kind, name, cwd, command, files, focus, fold_below, hidden, private, state, ..
            } = node;
            let kind = kind.unwrap_or_default();
            return Self::Pane(PaneSpec {
                kind,
                name,
                cwd,
                command,
                files,
                focus,
                fold_below,
                hidden,
                private,
                state,
            });
        }
        if children.len() == 1 {
            return children.remove(0).0.into();
        }
        let (mut claimed, mut unsized_count) = (0, 0);
        for child in &children {
            match child.0.size {
                Some(WrittenExtent(Extent::Share(share))) => claimed += share,
                Some(_) => {}
                None => unsized_count += 1,
            }
        }
        let rest = match Extent::WHOLE.saturating_sub(claimed) {
            0 => Extent::WHOLE / children.len() as u32,
            left => left / unsized_count.max(1),
        };
        let rest = Extent::Share(rest.max(1));
        let sized = |Checked(child): Checked| (child.size.map_or(rest, |size| size.0), child.into());
        Self::Split(axis, children.into_iter().map(sized).collect())
    }
}

impl From<LayoutSpec> for WrittenLayout {
    fn from(layout: LayoutSpec) -> Self {
        let count = layout.tabs.len();
        let written = |(index, tab): (usize, TabSpec)| {
            let mut root = Written::from(tab.tree);
            if root.name.is_some() {
                // On a tab, `name` is the tab's own.
                root = Written { columns: vec![Checked(root)], ..Written::default() };
            }
            Checked(Written {
                name: tab.name,
                zoomed: tab.zoomed,
                focus: index == layout.active && count > 1,
                ..root
            })
        };
        Self { tab: layout.tabs.into_iter().enumerate().map(written).collect() }
    }
}

impl From<Node<PaneSpec>> for Written {
    fn from(node: Node<PaneSpec>) -> Self {
        match node {
            Node::Pane(PaneSpec {
                kind,
                name,
                cwd,
                command,
                files,
                focus,
                fold_below,
                hidden,
                private,
                state,
            }) => Self {
                kind: Some(kind),
                name,
                cwd,
                command,
                files,
                focus,
                fold_below,
                hidden,
                private,
                state,
                ..Self::default()
            },
            Node::Split(axis, children) => {
                let sized = |(extent, child)| {
                    Checked(Self { size: Some(WrittenExtent(extent)), ..Self::from(child) })
                };
                let children = children.into_iter().map(sized).collect();
                match axis {
                    Axis::Columns => Self { columns: children, ..Self::default() },
                    Axis::Rows => Self { rows: children, ..Self::default() },
                }
            }
        }
    }
}
