//! What a terminal pane runs, and the environment that it gets.

use std::ffi::{OsStr, OsString};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::layout::CommandLine;
use crate::panes::{Effect, Link};
use crate::paths::{self, Site};
use crate::terminal::Launch;

const BASH_INTEGRATION: &str = include_str!("../../../install/integration.bash");

/// These describe the terminal that Forge runs in, and would mislead a program in a pane.
const OUTER_VARIABLES: [&str; 8] =
    ["TMUX", "TMUX_PANE", "STY", "ZELLIJ", "KITTY_WINDOW_ID", "VTE_VERSION", "COLUMNS", "LINES"];

pub enum Program {
    LoginShell,
    Command(CommandLine),
    /// A command whose pane closes when it succeeds.
    Errand(CommandLine),
    /// `forge agent`, and the conversation that it is in.
    Agent(Option<String>),
}

impl Program {
    pub fn launch(&self, link: &Link, cwd: &Path) -> Launch {
        let shared = &link.shared;
        let mut environment = shared.environment.borrow().clone();
        environment.retain(|(name, _)| !OUTER_VARIABLES.iter().any(|outer| name == outer));
        let inherited = |wanted: &str| {
            environment.iter().find(|(name, _)| name == wanted).map(|(_, value)| value.clone())
        };
        let (shell, user_env) = (inherited("SHELL").map(PathBuf::from), inherited("ENV"));
        if let Some(shell) =
            shell.as_ref().filter(|shell| !shell.is_file() && matches!(self, Self::LoginShell))
        {
            link.ask(Effect::Notice(format!(
                "$SHELL is {}, which does not exist. Your account's shell runs instead.",
                shell.display()
            )));
        }
        // Later entries win.
        let mut set = |name: &str, value: &dyn AsRef<OsStr>| environment.push((name.into(), value.into()));
        set("TERM", &"xterm-256color");
        set("COLORTERM", &"truecolor");
        set("TERM_PROGRAM", &"forge");
        set("TERM_PROGRAM_VERSION", &env!("CARGO_PKG_VERSION"));
        set("FORGE_WORKSPACE", &shared.site.root);
        set("FORGE_PANE", &link.id.to_string());
        set("PWD", &cwd);

        let with = |program: &Path, arguments: &[&str]| -> Vec<OsString> {
            std::iter::once(program.into()).chain(arguments.iter().map(OsString::from)).collect()
        };
        let argv = match self {
            Self::LoginShell => match shell.filter(|shell| shell.ends_with("bash") && shell.is_file()) {
                Some(bash) if let Ok(script) = bash_integration(&shared.site) => {
                    user_env.inspect(|value| set("FORGE_USER_ENV", value));
                    set("ENV", &script);
                    with(&bash, &["--login", "--posix"])
                }
                _ => Vec::new(),
            },
            Self::Command(CommandLine::Words(words)) | Self::Errand(CommandLine::Words(words)) => {
                words.iter().map(OsString::from).collect()
            }
            Self::Command(CommandLine::Shell(text)) | Self::Errand(CommandLine::Shell(text)) => {
                with(shell.as_deref().unwrap_or(Path::new("/bin/sh")), &["-c", text])
            }
            Self::Agent(None) => with(&shared.forge_binary, &["agent"]),
            Self::Agent(Some(session)) => with(&shared.forge_binary, &["agent", "--resume", session]),
        };
        Launch { argv, cwd: cwd.to_owned(), environment }
    }
}

/// Named after its contents, so that several versions of Forge can run side by side.
fn bash_integration(site: &Site) -> Result<PathBuf> {
    let dir = site.user.runtime()?;
    let path = dir.join(format!("{}.bash", &paths::fingerprint(BASH_INTEGRATION.as_bytes())[..8]));
    if !path.exists() {
        let mut file = tempfile::NamedTempFile::new_in(dir)?;
        file.write_all(BASH_INTEGRATION.as_bytes())?;
        file.persist(&path)?;
    }
    Ok(path)
}
