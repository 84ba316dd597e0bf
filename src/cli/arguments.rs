use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, Subcommand};

use crate::layout::{Kind, Size};

/// A terminal workspace that tiles shells, a Vim editor, diffs and coding agents.
///
/// With no command, attaches to this repository's workspace, and starts it if needed.
#[derive(Parser)]
#[command(name = "forge", version, args_conflicts_with_subcommands = true)]
pub struct Arguments {
    #[command(flatten)]
    pub opening: Opening,
    #[command(subcommand)]
    pub command: Option<Command>,
}

#[derive(Args, Default)]
pub struct Opening {
    /// Start with this layout, instead of the repo's own or the default
    #[arg(long, value_name = "NAME|FILE")]
    pub layout: Option<PathBuf>,
    /// Bring back the last workspace, or the named agent session in it
    #[arg(long, value_name = "SESSION")]
    pub resume: Option<Option<String>>,
}

#[derive(Args)]
pub struct AgentOptions {
    /// Use this model, written as PROVIDER/NAME
    #[arg(long)]
    pub model: Option<String>,
    /// Go on with the latest conversation, or the named one
    #[arg(long, value_name = "SESSION")]
    pub resume: Option<Option<String>>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Start the workspace without attaching, and return when its panes are ready
    Start {
        #[command(flatten)]
        opening: Opening,
        /// The window's size until a terminal attaches
        #[arg(long, value_name = "COLSxROWS", default_value = "200x50")]
        size: Size,
    },
    /// List the running workspaces
    Ls {
        #[arg(long)]
        json: bool,
    },
    /// Detach every terminal from the workspace
    Detach,
    /// Save the workspace for --resume, and end it
    Stop,
    /// Open files in the editor pane
    Edit {
        #[arg(required = true, value_name = "FILE[:LINE[:COL]]")]
        files: Vec<PathBuf>,
        /// Return only when the files have been closed
        #[arg(long)]
        wait: bool,
    },
    /// Show the diff pane
    Diff {
        /// Compare with this revision instead of the last commit
        #[arg(value_name = "REV")]
        revision: Option<String>,
    },
    /// List, read and drive panes. PANE is an id, a name from the layout, or a kind
    #[command(subcommand)]
    Pane(PaneCommand),
    /// Save, load and list layouts
    #[command(subcommand)]
    Layout(LayoutCommand),
    /// Run a line of the command table, as a key would. `forge command commands` lists them
    #[allow(clippy::enum_variant_names)]
    Command {
        /// The pane to act on, instead of this one or the focused one
        #[arg(long)]
        pane: Option<String>,
        #[arg(required = true, trailing_var_arg = true, allow_hyphen_values = true)]
        words: Vec<String>,
    },
    /// Chat with the agent
    Agent {
        prompt: Option<String>,
        #[command(flatten)]
        options: AgentOptions,
    },
    /// Have the agent take one turn, without a screen. Exits with 0 only if the turn finished
    Run {
        #[arg(required_unless_present = "resume")]
        prompt: Option<String>,
        /// Print one JSON object at the end, instead of streaming the answer
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        options: AgentOptions,
    },
    /// Run a command confined exactly as the agent's are
    Sandbox {
        #[arg(required = true, trailing_var_arg = true, allow_hyphen_values = true)]
        command: Vec<OsString>,
    },
    /// Trust a folder and those in it; by default, this workspace
    Trust { dir: Option<PathBuf> },
    /// Print the completion script for a shell
    Completions { shell: clap_complete::Shell },
    /// Be a workspace's server, listening on the socket that is standard input
    #[command(hide = true)]
    Server { start: String },
}

#[derive(Subcommand)]
pub enum LayoutCommand {
    /// Write the live layout; without a name, as this repo's own
    Save { name: Option<String> },
    /// Change to a layout. Panes with a job, unsaved text or a conversation are kept
    Load {
        #[arg(value_name = "NAME|FILE")]
        name: PathBuf,
    },
    /// List the layouts
    List,
}

#[derive(Subcommand)]
pub enum PaneCommand {
    /// List the panes
    List {
        #[arg(long)]
        json: bool,
    },
    /// Open a pane, and print its id
    Split {
        #[command(flatten)]
        side: Side,
        /// shell, editor, files, diff or agent
        #[arg(long, default_value = "shell")]
        kind: Kind,
        /// Leave the focus where it is
        #[arg(long)]
        no_focus: bool,
        /// Run this instead of a shell
        #[arg(last = true)]
        command: Vec<String>,
    },
    /// Print a pane's contents as plain text
    Read {
        pane: String,
        /// Add the scrollback, with wrapped lines joined
        #[arg(long, conflicts_with = "last_command")]
        history: bool,
        /// Only the last command's output; with --json, also the command and its exit code
        #[arg(long)]
        last_command: bool,
        #[arg(long)]
        json: bool,
    },
    /// Paste text or type keys into a pane
    Send {
        pane: String,
        #[command(flatten)]
        input: SentInput,
    },
    /// Wait for something in a pane. Exits with 0 when it holds, and 124 on time-out
    Wait {
        pane: String,
        #[command(flatten)]
        until: Until,
        #[arg(long, value_name = "SECONDS", value_parser = seconds)]
        timeout: Option<Duration>,
    },
    /// Focus a pane
    Focus { pane: String },
    /// Fill the window with a pane, or restore the layout
    Zoom { pane: String },
    /// Close a pane. Ends a running job, but refuses to drop unsaved text
    Close { pane: String },
}

#[derive(Args)]
#[group(required = true, multiple = false)]
pub struct Side {
    #[arg(long)]
    pub right: bool,
    #[arg(long)]
    pub down: bool,
    #[arg(long)]
    pub left: bool,
    #[arg(long)]
    pub up: bool,
    /// In a new tab
    #[arg(long)]
    pub tab: bool,
}

#[derive(Args)]
#[group(required = true, multiple = false)]
pub struct SentInput {
    /// Paste this
    #[arg(long, allow_hyphen_values = true)]
    pub text: Option<String>,
    /// Type these, in Vim's notation: 'ciwx<Esc>:w<CR>'
    #[arg(long, allow_hyphen_values = true)]
    pub keys: Option<String>,
}

#[derive(Args)]
#[group(required = true, multiple = false)]
pub struct Until {
    /// Until its text matches; in a shell, the screen or what has scrolled off since the last input
    #[arg(long = "for", value_name = "REGEX", allow_hyphen_values = true)]
    pub pattern: Option<String>,
    /// Until no job or turn is running, and its output has paused
    #[arg(long)]
    pub idle: bool,
    /// Until its process has ended
    #[arg(long)]
    pub exit: bool,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    text.parse()
        .ok()
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .ok_or("expected a number of seconds")
}
