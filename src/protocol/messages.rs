use std::ffi::OsString;

use serde::{Deserialize, Serialize};

use crate::layout::{Direction, Kind, PaneId, Size};
use crate::paths::AnyPath;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    User,
    /// May look but not act, and sees neither private panes nor secrets.
    Agent,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ToServer {
    /// Comes first, and once. `pane` is the caller's `FORGE_PANE`.
    Hello {
        role: Role,
        pane: Option<PaneId>,
    },
    Call {
        id: u64,
        request: Request,
    },
    /// From an attached client: its terminal has a new size.
    Resized(Size),
    /// From a registered pane process.
    Report(Report),
    /// Answers [`Event::TextWanted`].
    Text {
        id: u64,
        text: String,
    },
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FromServer {
    Reply {
        id: u64,
        result: Result<serde_json::Value, String>,
    },
    Event(Event),
    /// The answer to another version, and so the one message whose shape may never change.
    Incompatible(WorkspaceInfo),
}

/// `pane` is an id, a name or a kind.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Request {
    /// Gives [`WorkspaceInfo`].
    Info,
    /// Gives the problems met so far, once every pane is ready.
    Ready,
    /// Hands over the terminal that came with the first byte.
    Attach(Attachment),
    /// Takes the terminal back.
    Release,
    /// Replies once state is saved and the panes' processes have ended.
    Stop,
    /// A line of the command table, on `pane` or else the focused one. Gives the command's output.
    Command {
        words: Vec<String>,
        pane: Option<String>,
    },
    /// Gives a list of [`PaneInfo`].
    List,
    /// Gives the new [`PaneId`].
    Split(Split),
    /// Gives a [`PaneText`].
    Read {
        pane: String,
        part: Part,
    },
    Send {
        pane: String,
        input: Typed,
    },
    /// Gives whether the condition came to hold in time.
    Wait {
        pane: String,
        until: Condition,
        timeout_ms: Option<u64>,
    },
    Edit {
        files: Vec<Location>,
        wait: bool,
    },
    /// Makes this connection speak for the pane that its process runs in.
    Register,
    /// From a registered pane process whose user has asked for a theme, or with no name for the picker.
    Theme {
        name: Option<String>,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    /// The server has let go of this client's terminal, and says why.
    Detached { message: String },
    /// Asks a registered pane process for its contents.
    TextWanted { id: u64 },
    /// Tells a registered pane process which theme is now in use, or that its file has changed.
    Theme { name: String, on_light_terminal: bool },
    /// Hands a registered pane process a message, as if the user had typed it there.
    Message { text: String },
    /// Asks an attached client to put this on its desktop's clipboard.
    Copy { text: String },
    /// The server has let go of this client's terminal, for it to attach to the workspace in this folder.
    Switch { root: AnyPath },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct WorkspaceInfo {
    pub root: String,
    pub pid: u32,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Attachment {
    pub size: Size,
    pub environment: Vec<(OsString, OsString)>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Split {
    /// A new tab if there is none.
    pub direction: Option<Direction>,
    pub kind: Kind,
    pub focus: bool,
    pub command: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Part {
    #[default]
    Screen,
    /// The screen with this many lines from before it, wrapped lines joined.
    Recent(usize),
    History,
    LastCommand,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged)]
pub enum PaneText {
    Command { command: String, exit_code: Option<i32>, output: String },
    Plain { text: String },
}

impl PaneText {
    pub fn body(&self) -> &str {
        let (Self::Command { output: text, .. } | Self::Plain { text }) = self;
        text
    }
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Typed {
    Text(String),
    /// In Vim's notation.
    Keys(String),
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Condition {
    Matches(String),
    Idle,
    Exit,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Location {
    /// Absolute.
    pub path: AnyPath,
    /// From 1.
    pub line: Option<usize>,
    /// From 1, in characters.
    pub column: Option<usize>,
}

impl From<std::path::PathBuf> for Location {
    fn from(path: std::path::PathBuf) -> Self {
        Self { path: AnyPath(path), line: None, column: None }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PaneInfo {
    pub id: PaneId,
    pub kind: Kind,
    pub name: Option<String>,
    pub title: String,
    /// From 1. The floating shell's is 0.
    pub tab: usize,
    pub focused: bool,
    pub cols: u16,
    pub rows: u16,
    pub cwd: String,
    pub pid: Option<u32>,
    pub state: PaneState,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PaneState {
    #[default]
    Idle,
    /// A job in a shell, or a pane's own command.
    Running,
    /// An agent in a turn.
    Working,
    /// An editor with unsaved text.
    Modified,
    /// A command that starts on Enter.
    Waiting,
    Exited,
    Failed,
}

impl PaneState {
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

/// What a pane process says about itself.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Report {
    pub state: PaneState,
    /// The conversation to come back to.
    pub session: Option<String>,
}
