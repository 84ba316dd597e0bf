//! Running a command under bubblewrap: broad reads, writes only in the workspace, no network.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::io::Write;
use std::os::fd::AsRawFd;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs, io};

use anyhow::{Context, Result, bail};
use nix::fcntl::{FcntlArg, FdFlag, fcntl};
use nix::libc;
use nix::unistd::{AccessFlags, access, setsid};

use super::policy::{Policy, RULES};
use super::{seccomp, secrets};
use crate::paths;

const ISOLATION: [&str; 9] = [
    "--unshare-user",
    "--unshare-pid",
    "--unshare-net",
    "--unshare-ipc",
    "--unshare-uts",
    "--unshare-cgroup-try",
    "--die-with-parent",
    "--cap-drop",
    "ALL",
];

#[derive(Clone, Copy)]
pub enum Access<'a> {
    /// For Forge's own looks at a repository, whose configuration can run programs.
    ReadOnly,
    /// For the agent: the workspace is writable, and this folder stands in for `/tmp`.
    Workspace { temp: &'a Path },
}

#[derive(Clone)]
pub struct Sandbox {
    bwrap: PathBuf,
    policy: Policy,
}

impl Sandbox {
    /// Proves by a real launch that commands can be confined here, or says how to make it so.
    pub fn establish(policy: Policy) -> Result<Self> {
        let Some(bwrap) = policy.find_program("bwrap") else {
            bail!(
                "bubblewrap is not installed. Install it with your package manager, \
                 such as `sudo apt install bubblewrap` or `sudo dnf install bubblewrap`."
            );
        };
        let sandbox = Self { bwrap, policy };
        let output = sandbox
            .command(Access::ReadOnly, ["/bin/sh", "-c", ":"])?
            .output()
            .context("cannot run bubblewrap")?;
        if !output.status.success() {
            let complaint = String::from_utf8_lossy(&output.stderr);
            bail!("bubblewrap cannot start ({}). {}", complaint.trim(), remedy());
        }
        Ok(sandbox)
    }

    pub fn policy(&self) -> &Policy {
        &self.policy
    }

    /// The command leads its own session, so killing its process group ends every descendant. It also
    /// ends when the thread that spawns it does. It starts at the root, and has no standard input.
    pub fn command<S: AsRef<OsStr>>(
        &self,
        access: Access,
        argv: impl IntoIterator<Item = S>,
    ) -> Result<Command> {
        let mut command = Command::new(&self.bwrap);
        // Filtered here, as bubblewrap's own process would keep what `--unsetenv` removes.
        let kept = env::vars_os().filter(|(name, value)| {
            let name = name.to_string_lossy();
            !secrets::is_secret_variable(&name, &value.to_string_lossy())
                && !RULES.dropped_variables.iter().any(|dropped| *dropped == name)
        });
        command.env_clear().envs(kept).env("GIT_OPTIONAL_LOCKS", "0").stdin(Stdio::null()).args(ISOLATION);
        self.add_mounts(&mut command, access).context("cannot prepare the sandbox")?;

        let (filter, mut writer) = io::pipe()?;
        writer.write_all(&seccomp::program()?)?;
        command.arg("--seccomp").arg(filter.as_raw_fd().to_string());
        command.current_dir(&self.policy.root).arg("--").args(argv);
        // SAFETY: the closure makes only system calls, which is allowed between fork and exec.
        unsafe {
            command.pre_exec(move || {
                setsid()?;
                // A descriptor inherited from whoever started Forge would stay writable inside.
                libc::syscall(libc::SYS_close_range, 3, u32::MAX, libc::CLOSE_RANGE_CLOEXEC);
                fcntl(&filter, FcntlArg::F_SETFD(FdFlag::empty()))?;
                Ok(())
            });
        }
        Ok(command)
    }

    fn add_mounts(&self, command: &mut Command, access: Access) -> io::Result<()> {
        let Policy { root, writable, protected, hidden, own_state } = &self.policy;
        let bind = |command: &mut Command, flag: &str, path: &Path| {
            command.arg(flag).arg(path).arg(path);
        };
        command.args(["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"]);
        if let Access::Workspace { temp } = access {
            command.arg("--bind").arg(temp).arg("/tmp").env("TMPDIR", "/tmp");
            for dir in own_state {
                // Where Forge cannot create one, it cannot store anything there either.
                paths::create_private_dir(dir).ok();
            }
            if *writable {
                // Only what exists can be made read-only.
                fs::create_dir_all(root.join(".forge"))
                    .or_else(|error| if root.join(".forge").exists() { Ok(()) } else { Err(error) })?;
                // A mount point cannot be renamed. Without these, moving a parent would move the path.
                let guarded = protected.iter().chain(hidden).filter(|path| path.exists());
                let parents = guarded.flat_map(|path| path.ancestors().skip(1));
                for parent in parents
                    .filter(|parent| parent.starts_with(root) && parent != root)
                    .collect::<BTreeSet<_>>()
                {
                    bind(command, "--bind", parent);
                }
            }
            bind(command, if *writable { "--bind" } else { "--ro-bind" }, root);
            for path in protected.iter().filter(|path| path.exists()).collect::<BTreeSet<_>>() {
                bind(command, "--ro-bind", path);
            }
        }
        for path in hidden.iter().collect::<BTreeSet<_>>() {
            if path.parent().is_some_and(|parent| self.policy.hides(parent)) {
                continue;
            }
            if path.is_dir() {
                command.arg("--tmpfs").arg(path).arg("--remount-ro").arg(path);
            } else if path.exists() {
                // A device mount, so that the file reads as empty and not as an error.
                command.args(["--dev-bind", "/dev/null"]).arg(path);
            }
        }
        Ok(())
    }
}

impl Policy {
    /// Looks on `PATH`, but never where the agent could have put a program of that name.
    pub fn find_program(&self, name: &str) -> Option<PathBuf> {
        let path = env::var_os("PATH")?;
        env::split_paths(&path).filter(|dir| dir.is_absolute()).map(|dir| dir.join(name)).find(|program| {
            let planted = self.writable
                && (program.starts_with(&self.root) || paths::resolve(program).starts_with(&self.root));
            program.is_file() && access(program, AccessFlags::X_OK).is_ok() && !planted
        })
    }
}

fn remedy() -> &'static str {
    let setting = |name| fs::read_to_string(format!("/proc/sys/{name}")).unwrap_or_default();
    if setting("kernel/apparmor_restrict_unprivileged_userns").trim() == "1" {
        "AppArmor restricts user namespaces here. Install `apparmor-profiles`, link \
         /usr/share/apparmor/extra-profiles/bwrap-userns-restrict into /etc/apparmor.d/, and run \
         `sudo systemctl reload apparmor`."
    } else if Path::new("/.dockerenv").exists() || Path::new("/run/.containerenv").exists() {
        "This container forbids user namespaces. Start it with \
         `--security-opt seccomp=unconfined --security-opt systempaths=unconfined`."
    } else {
        "It needs user namespaces. Check that `sysctl user.max_user_namespaces` is above 0 and \
         `kernel.unprivileged_userns_clone` is not 0. On Windows, use WSL2, not WSL1."
    }
}
