use std::os::unix::process::ExitStatusExt;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;
use schemars::JsonSchema;
use serde::Deserialize;
use tokio::io::AsyncReadExt;
use tokio::net::unix::pipe;

use super::{Excerpt, Tool, Toolbox};
use crate::sandbox::Access;

const DEFAULT_SECONDS: u64 = 300;
const MOST_SECONDS: u64 = 3600;

/// Run a bash command in the workspace's root, in the sandbox. It has no input, and its background jobs end with it.
#[derive(Deserialize, JsonSchema)]
pub struct Bash {
    command: String,
    /// Default 300.
    timeout_secs: Option<u64>,
}

/// Ends the command and all that it started, also when the turn is interrupted.
struct ProcessGroup(Pid);

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        killpg(self.0, Signal::SIGKILL).ok();
    }
}

impl Tool for Bash {
    const NAME: &str = "bash";

    fn summary(&self) -> String {
        format!("run {}", self.command)
    }

    async fn run(self, toolbox: &Toolbox) -> Result<String> {
        let temp = match toolbox.temp.get() {
            Some(temp) => temp,
            None => {
                let temp = crate::sandbox::session_temp()?;
                toolbox.temp.get_or_init(|| temp)
            }
        };
        let (reader, writer) = std::io::pipe()?;
        let mut command = toolbox
            .sandbox
            .command(Access::Workspace { temp: temp.path() }, ["bash", "-c", &self.command])?;
        command
            .env("TERM", "dumb")
            .env("NO_COLOR", "1")
            .env("PAGER", "cat")
            .stdout(writer.try_clone()?)
            .stderr(writer);
        // The command holds our ends of the pipe, so it must go before the pipe can report its end.
        let mut child = tokio::process::Command::from(command).spawn().context("cannot start the command")?;
        let _group = ProcessGroup(Pid::from_raw(child.id().context("the command has no process id")? as i32));

        let mut reader = pipe::Receiver::from_owned_fd(reader.into())?;
        let mut output = Excerpt::default();
        let seconds =
            self.timeout_secs.filter(|seconds| *seconds > 0).unwrap_or(DEFAULT_SECONDS).min(MOST_SECONDS);
        let finished = tokio::time::timeout(Duration::from_secs(seconds), async {
            let mut bytes = vec![0; 64 << 10];
            while let length @ 1.. = reader.read(&mut bytes).await? {
                output.push(&bytes[..length]);
            }
            child.wait().await
        });
        let status = finished.await.ok().transpose()?;
        let output = output.into_text();
        let output = output.trim_end();
        match status.map(|status| status.code().unwrap_or_else(|| 128 + status.signal().unwrap_or(0))) {
            Some(0) if output.is_empty() => Ok("[no output]".into()),
            Some(0) => Ok(output.to_owned()),
            Some(code) => bail!("{output}\n[exit code {code}]"),
            None => bail!("{output}\n[stopped after {seconds} s]"),
        }
    }
}
