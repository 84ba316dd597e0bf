//! Commands on a whole workspace: attaching, starting, listing, stopping, and opening things in it.

use std::fs;
use std::io::{self, IsTerminal};
use std::os::fd::AsFd;
use std::path::{self, Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use super::arguments::{LayoutCommand, Opening};
use super::{launch, output};
use crate::client::{self, Parting};
use crate::config::{Settings, Shelf};
use crate::layout::Size;
use crate::paths::{AnyPath, Site, UserDirs};
use crate::protocol::{self, Incompatible, Location, Request, WorkspaceInfo};
use crate::server::Start;
use crate::store::Journal;
use crate::text;
use crate::tty::{self, Tty};

/// A server that takes longer than this to say who it is has hung.
const ANSWER_TIME: Duration = Duration::from_secs(10);
const DETACHED_SIZE: Size = Size { cols: 200, rows: 50 };

const KEEPS_LAYOUT: &str = "A running workspace keeps its layout; `forge layout load` changes it.";

fn has_terminal() -> bool {
    io::stdin().is_terminal() && io::stdout().is_terminal()
}

/// Checks what can be checked before a server exists, so that a slip starts nothing.
fn plan(site: &Site, opening: Opening, size: Size) -> Result<Start> {
    let session = opening.resume.clone().flatten().map(|prefix| {
        Journal::new(site, Settings::load(site, None, &mut Vec::new()).journal_dir(site)).find(Some(&prefix))
    });
    let layout = opening.layout.map(|choice| layout_choice(site, &choice)).transpose()?;
    Ok(Start { layout, resume: opening.resume.is_some(), session: session.transpose()?, size })
}

fn layout_choice(site: &Site, choice: &Path) -> Result<AnyPath> {
    if choice.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
        || choice.iter().count() > 1
    {
        ensure!(choice.exists(), "there is no layout file {}", choice.display());
        return Ok(AnyPath(path::absolute(choice)?));
    }
    Shelf::Layouts.check_name(site, &choice.to_string_lossy()).map_err(|fault| anyhow!(fault))?;
    Ok(AnyPath(choice.to_owned()))
}

/// What `start` asks of a workspace that was already running.
fn late_request(start: &Start) -> Option<Request> {
    let session = start.session.clone()?;
    Some(Request::Command { words: vec!["agent.resume".into(), session], pane: None })
}

pub async fn attach(site: Site, opening: Opening) -> Result<()> {
    ensure!(has_terminal(), "attaching needs a terminal; `forge start` runs the workspace without one");
    // In a pane, `cd` to another project and `forge` takes the terminal there.
    if std::env::var_os("FORGE_PANE").is_some()
        && let Ok(here) = Site::around_current_dir(site.user.clone())
        && !here.root.starts_with(&site.root)
    {
        return command(&site, vec!["workspace.switch".into(), here.root.display().to_string()], None).await;
    }
    let start = plan(&site, opening, tty::size())?;
    let errand = late_request(&start);
    attach_with(site, start, errand).await
}

async fn attach_with(mut site: Site, mut start: Start, mut errand: Option<Request>) -> Result<()> {
    let terminal = Tty::open_own().context("cannot open the terminal")?;
    loop {
        let (connection, is_new) = launch::find_or_start(&site, &start, Some(terminal.as_fd())).await?;
        if !is_new && start.layout.is_some() {
            errand.get_or_insert(Request::Command {
                words: vec!["message".into(), KEEPS_LAYOUT.into()],
                pane: None,
            });
        }
        match client::attach(connection, errand.take()).await.map_err(|error| with_log(error, &site))? {
            Parting::Switch(root) => {
                (site, start) = (Site::at(&root, site.user)?, Start { size: tty::size(), ..Start::default() })
            }
            Parting::Left(last_word) if last_word.is_empty() => return Ok(()),
            // The terminal may be gone.
            Parting::Left(last_word) => {
                return output::print(format!("[{} {last_word}]", site.name())).or(Ok(()));
            }
        }
    }
}

/// Points to the server's log, if it has anything to say.
fn with_log(error: anyhow::Error, site: &Site) -> anyhow::Error {
    match site.runtime_file("log") {
        Ok(log) if fs::metadata(&log).is_ok_and(|log| log.len() > 0) => {
            anyhow!("{error:#}\nThe server's log is {}", log.display())
        }
        _ => error,
    }
}

pub async fn start(site: Site, opening: Opening, size: Size) -> Result<()> {
    let start = plan(&site, opening, size)?;
    start_with(&site, &start, late_request(&start)).await
}

async fn start_with(site: &Site, start: &Start, errand: Option<Request>) -> Result<()> {
    let (mut connection, is_new) = launch::find_or_start(site, start, None).await?;
    let problems: Vec<String> = connection.call(Request::Ready).await?;
    if is_new {
        problems.iter().for_each(output::warn);
    } else {
        output::warn(format!("{} is already running", site.root.display()));
        start.layout.iter().for_each(|_| output::warn(KEEPS_LAYOUT));
    }
    if let Some(errand) = errand {
        connection.call::<serde_json::Value>(errand).await?;
    }
    Ok(())
}

/// Sends `request`. If no workspace is running, starts one with `layout`, and attaches if it can.
async fn open_in(site: Site, layout: Option<&str>, request: Request) -> Result<()> {
    if let Some(mut connection) = launch::find(&site).await? {
        return connection.call::<serde_json::Value>(request).await.map(drop);
    }
    let start = |size| Start { layout: layout.map(|name| AnyPath(name.into())), size, ..Start::default() };
    if has_terminal() {
        attach_with(site, start(tty::size()), Some(request)).await
    } else {
        start_with(&site, &start(DETACHED_SIZE), Some(request)).await
    }
}

pub async fn edit(site: Site, files: &[PathBuf], wait: bool) -> Result<()> {
    let files = files.iter().map(|file| location(file)).collect::<Result<_>>()?;
    open_in(site, Some("editor"), Request::Edit { files, wait }).await
}

/// Reads `FILE[:LINE[:COL]]`, as compilers print it. A file that really has such a name wins.
fn location(argument: &Path) -> Result<Location> {
    let (mut file, mut numbers) = (argument, Vec::new());
    while let Some((rest, last)) =
        file.to_str().and_then(|text| text.rsplit_once(':')).filter(|_| numbers.len() < 2 && !file.exists())
    {
        match last.parse::<usize>() {
            Ok(number) => numbers.insert(0, number),
            Err(_) if last.is_empty() && numbers.is_empty() => {}
            Err(_) => break,
        }
        file = Path::new(rest);
    }
    match fs::metadata(file)
        .and_then(|metadata| text::file::check_readable(&metadata, text::file::LARGEST))
        .and_then(|()| fs::File::open(file))
    {
        Err(error) if error.kind() != io::ErrorKind::NotFound => {
            Err(error).with_context(|| format!("cannot open {}", file.display()))
        }
        _ => Ok(Location {
            path: AnyPath(path::absolute(file)?),
            line: numbers.first().copied(),
            column: numbers.get(1).copied(),
        }),
    }
}

pub async fn diff(site: Site, revision: Option<String>) -> Result<()> {
    open_in(
        site,
        None,
        Request::Command { words: std::iter::once("diff".into()).chain(revision).collect(), pane: None },
    )
    .await
}

pub async fn command(site: &Site, words: Vec<String>, pane: Option<String>) -> Result<()> {
    output::print(launch::connect(site).await?.call::<String>(Request::Command { words, pane }).await?)
}

pub async fn layout(site: &Site, command: LayoutCommand) -> Result<()> {
    let words = match command {
        LayoutCommand::List => return Shelf::Layouts.names(site).iter().try_for_each(output::print),
        LayoutCommand::Save { name } => std::iter::once("layout.save".into()).chain(name).collect(),
        LayoutCommand::Load { name } => {
            vec!["layout.load".into(), layout_choice(site, &name)?.0.display().to_string()]
        }
    };
    self::command(site, words, None).await
}

pub async fn list(json: bool) -> Result<()> {
    let running = protocol::running_workspaces(&UserDirs::locate()?).await?;
    if json {
        return output::print_json(&running);
    }
    running.iter().try_for_each(|info| output::print(format!("{:>7}  {}", info.pid, info.root)))
}

pub async fn stop(site: &Site) -> Result<()> {
    let (Some(server), Some(mut connection)) =
        (WorkspaceInfo::behind(&site.socket()?).await, launch::find(site).await?)
    else {
        output::warn(format!("no workspace is running in {}", site.root.display()));
        return Ok(());
    };
    let answer =
        tokio::time::timeout(ANSWER_TIME, connection.call::<WorkspaceInfo>(Request::Info)).await.ok();
    match answer.with_context(|| format!("the server does not answer; `kill -9 {}` ends it, and `forge --resume` then restores what was saved", server.pid))? {
        // Every version saves its state on this signal.
        Err(error) if error.is::<Incompatible>() => kill(Pid::from_raw(server.pid as i32), Signal::SIGTERM)?,
        _ => connection.call::<()>(Request::Stop).await?,
    }
    // It is not our child, so there is nothing to wait on. An ended process has no program, even unreaped.
    while fs::read_link(format!("/proc/{}/exe", server.pid)).is_ok() {
        tokio::time::sleep(Duration::from_millis(1)).await;
    }
    output::print(format!("Stopped {}. `forge --resume` brings it back.", site.root.display()))
}
