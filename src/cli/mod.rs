//! The `forge` command line. It parses, connects and prints; the work is done by the layers below.

mod agent;
mod arguments;
mod launch;
mod output;
mod pane;
mod workspace;

use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser};

use crate::config::trust;
use crate::paths::{Site, UserDirs};
use arguments::{Arguments, Command};

pub fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let outcome = runtime.map_err(Into::into).and_then(|runtime| {
        let outcome = runtime.block_on(run(arguments));
        // Nothing that is still running has anyone left to report to.
        runtime.shutdown_background();
        outcome
    });
    outcome.unwrap_or_else(|error| {
        output::warn(format!("{error:#}"));
        ExitCode::FAILURE
    })
}

async fn run(arguments: Arguments) -> Result<ExitCode> {
    let site = Site::current;
    match arguments.command {
        None => workspace::attach(site()?, arguments.opening).await?,
        Some(Command::Start { opening, size }) => workspace::start(site()?, opening, size).await?,
        Some(Command::Ls { json }) => workspace::list(json).await?,
        Some(Command::Detach) => workspace::command(&site()?, vec!["detach".into()], None).await?,
        Some(Command::Stop) => workspace::stop(&site()?).await?,
        Some(Command::Edit { files, wait }) => workspace::edit(site()?, &files, wait).await?,
        Some(Command::Diff { revision }) => workspace::diff(site()?, revision).await?,
        Some(Command::Command { pane, words }) => workspace::command(&site()?, words, pane).await?,
        Some(Command::Layout(command)) => workspace::layout(&site()?, command).await?,
        Some(Command::Pane(command)) => return pane::run(&site()?, command).await,
        Some(Command::Agent { prompt, options }) => agent::chat(site()?, prompt, options).await?,
        Some(Command::Run { prompt, json, options }) => agent::run(site()?, prompt, json, options).await?,
        Some(Command::Sandbox { command }) => return agent::sandbox(&site()?, &command).await,
        Some(Command::Trust { dir }) => {
            let site = dir.map_or_else(site, |dir| Site::at(&dir, UserDirs::locate()?))?;
            trust::trust(&site)?;
            output::print(format!("Trusted {}, and the folders in it.", site.root.display()))?;
        }
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "forge", &mut script);
            output::print(String::from_utf8(script)?)?;
        }
        Some(Command::Server { start }) => launch::serve(site()?, &start).await?,
    }
    Ok(ExitCode::SUCCESS)
}
