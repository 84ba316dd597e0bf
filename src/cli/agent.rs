//! `forge agent`, `forge run` and `forge sandbox`.

use std::ffi::OsString;
use std::os::unix::process::ExitStatusExt;
use std::process::{ExitCode, Stdio};

use anyhow::{Context, Result, ensure};

use super::arguments::AgentOptions;
use super::output;
use crate::agent::{self, Agent, Options};
use crate::config::Settings;
use crate::paths::Site;
use crate::sandbox::{self, Access, Policy, Sandbox};
use crate::tty;

impl From<AgentOptions> for Options {
    fn from(AgentOptions { model, resume }: AgentOptions) -> Self {
        Self { model, resume }
    }
}

pub async fn chat(site: Site, prompt: Option<String>, options: AgentOptions) -> Result<()> {
    let mut problems = Vec::new();
    let agent = Agent::start(site, options.into(), &mut problems)?;
    agent::chat::run(agent, prompt, &problems).await
}

pub async fn run(site: Site, prompt: Option<String>, json: bool, mut options: AgentOptions) -> Result<()> {
    // In `forge run --resume TEXT`, the one word can only be the prompt.
    let prompt = prompt.or_else(|| options.resume.as_mut()?.take()).unwrap_or_default();
    ensure!(!prompt.trim().is_empty(), "the prompt is empty");
    let mut problems = Vec::new();
    let agent = Agent::start(site, options.into(), &mut problems);
    problems.iter().for_each(output::warn);
    agent::headless::run(agent?, prompt, json).await
}

pub async fn sandbox(site: &Site, argv: &[OsString]) -> Result<ExitCode> {
    let journal_dir = Settings::load(site, None, &mut Vec::new()).journal_dir(site);
    let sandbox =
        Sandbox::establish(Policy::new(site, &journal_dir)).context("commands cannot be confined")?;
    let (temp, told_to_end) = (sandbox::session_temp()?, tty::told_to_end()?);
    let mut command = sandbox.command(Access::Workspace { temp: temp.path() }, argv)?;
    command.stdin(Stdio::inherit());
    std::env::current_dir()
        .ok()
        .filter(|here| here.starts_with(&site.root))
        .map(|here| command.current_dir(here));
    let mut child = tokio::process::Command::from(command).kill_on_drop(true).spawn()?;
    let code = tokio::select! {
        status = child.wait() => status.map(|status| status.code().unwrap_or_else(|| 128 + status.signal().unwrap_or(0)))?,
        () = told_to_end => 130,
    };
    Ok((code as u8).into())
}
