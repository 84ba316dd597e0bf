//! A home folder with a Git repository in it, and nothing of the real environment but the toolchain.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use serde_json::Value;
use tempfile::TempDir;

use super::{Model, Screen, eventually};

const FORGE: &str = env!("CARGO_BIN_EXE_forge");

pub struct Home {
    pub dir: PathBuf,
    pub repo: PathBuf,
    pub environment: BTreeMap<String, OsString>,
    _folders: [TempDir; 2],
}

pub struct Outcome {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Home {
    pub fn new() -> Self {
        // Not under /tmp, which the sandbox replaces: what is unreadable there would prove nothing.
        let (home, runtime) =
            (TempDir::with_prefix_in("forge-test-", "/var/tmp").unwrap(), TempDir::new().unwrap());
        let dir = home.path().canonicalize().unwrap();
        fs::create_dir(dir.join("bin")).unwrap();
        symlink(FORGE, dir.join("bin/forge")).unwrap();
        let path = format!("{}/bin:{}", dir.display(), env::var("PATH").unwrap());
        let rustup = env::var_os("RUSTUP_HOME")
            .map_or_else(|| env::home_dir().unwrap().join(".rustup"), PathBuf::from);
        let environment: [(&str, &dyn AsRef<OsStr>); 8] = [
            ("HOME", &dir),
            ("PATH", &path),
            ("RUSTUP_HOME", &rustup),
            ("XDG_RUNTIME_DIR", &runtime.path()),
            ("SHELL", &"/bin/bash"),
            ("TERM", &"xterm-256color"),
            ("COLORTERM", &"truecolor"),
            ("LANG", &"C.UTF-8"),
        ];
        let environment =
            environment.map(|(name, value)| (name.to_owned(), value.as_ref().to_owned())).into();
        let this = Self { repo: dir.join("demo"), dir, environment, _folders: [home, runtime] };
        // Debian's /etc/profile replaces PATH.
        this.write("../.bash_profile", format!("PATH='{path}'\nPS1='$ '\n"));
        this.write(
            "../.gitconfig",
            "[user]\nname = Test\nemail = test@example.invalid\n[init]\ndefaultBranch = main\n",
        );
        this.write("README.md", "# Demo\n");
        this.git(&["init"]);
        this.commit();
        this
    }

    pub fn set(&mut self, name: &str, value: impl AsRef<OsStr>) {
        self.environment.insert(name.to_owned(), value.as_ref().to_owned());
    }

    /// Writes the user's settings.
    pub fn configure(&self, text: &str) {
        self.write("../.config/forge/config.toml", text);
    }

    pub fn use_model(&self, model: &Model) {
        self.configure(&format!(
            "[model]\nmodel = \"mock/scripted\"\n[providers.mock]\napi = \"chat\"\nbase_url = \"{}\"\n",
            model.url
        ));
    }

    /// Paths start at the repository, so `..` is the home folder.
    pub fn path(&self, path: &str) -> PathBuf {
        path.strip_prefix("../").map_or_else(|| self.repo.join(path), |in_home| self.dir.join(in_home))
    }

    pub fn write(&self, path: &str, contents: impl AsRef<[u8]>) {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    pub fn write_program(&self, path: &str, script: &str) {
        // Written by another process: a descriptor of ours could leak into a parallel test's fork, and
        // make the program busy.
        self.write(&format!("{path}.source"), format!("#!/bin/sh\n{script}\n"));
        let (source, path) = (self.path(&format!("{path}.source")), self.path(path));
        assert!(Command::new("cp").arg(&source).arg(&path).status().unwrap().success());
        fs::remove_file(source).unwrap();
        fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    pub fn command(&self, program: impl AsRef<Path>, arguments: &[&str]) -> Command {
        let mut command = Command::new(program.as_ref());
        command
            .args(arguments)
            .env_clear()
            .envs(&self.environment)
            .current_dir(&self.repo)
            .stdin(Stdio::null());
        command
    }

    pub fn run(&self, program: &str, arguments: &[&str]) -> Outcome {
        let output = self
            .command(program, arguments)
            .output()
            .unwrap_or_else(|error| panic!("cannot run {program}: {error}"));
        let [out, err] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Outcome { code: output.status.code().unwrap_or(-1), out, err }
    }

    #[track_caller]
    pub fn git(&self, arguments: &[&str]) -> String {
        self.run("git", arguments).success()
    }

    pub fn commit(&self) {
        self.git(&["add", "--all"]);
        self.git(&["commit", "--message", "Change"]);
    }

    pub fn try_forge(&self, arguments: &[&str]) -> Outcome {
        self.run(FORGE, arguments)
    }

    /// Must succeed. Gives what it printed.
    #[track_caller]
    pub fn forge(&self, arguments: &[&str]) -> String {
        self.try_forge(arguments).success()
    }

    #[track_caller]
    pub fn forge_json(&self, arguments: &[&str]) -> Value {
        serde_json::from_str(&self.forge(&[arguments, &["--json"]].concat())).unwrap()
    }

    #[track_caller]
    pub fn start(&self, layout: &str) {
        self.forge(&["start", "--layout", layout]);
    }

    /// Runs `forge` on a terminal of 200×50.
    pub fn attach(&self, arguments: &[&str]) -> Screen {
        Screen::open(self, &[&[FORGE], arguments].concat(), (200, 50))
    }

    #[track_caller]
    pub fn panes(&self) -> Vec<Value> {
        self.forge_json(&["pane", "list"]).as_array().unwrap().clone()
    }

    /// One field of every pane.
    #[track_caller]
    pub fn each_pane(&self, field: &str) -> Value {
        self.panes().iter().map(|pane| pane[field].clone()).collect()
    }

    #[track_caller]
    pub fn wait_for_panes(&self, field: &str, expected: Value) {
        eventually(|| {
            let found = self.each_pane(field);
            if found == expected {
                Ok(())
            } else {
                Err(format!("the panes' {field} is {found}, not {expected}"))
            }
        });
    }

    /// The first pane of that kind.
    #[track_caller]
    pub fn pane(&self, kind: &str) -> Value {
        self.panes().into_iter().find(|pane| pane["kind"] == kind).unwrap()
    }

    #[track_caller]
    pub fn pane_text(&self, pane: &str) -> String {
        self.forge(&["pane", "read", pane])
    }

    #[track_caller]
    pub fn keys(&self, pane: &str, keys: &str) {
        self.forge(&["pane", "send", pane, "--keys", keys]);
    }

    /// Waits for the pane to show `text`, and gives all that it shows.
    #[track_caller]
    pub fn wait_for(&self, pane: &str, text: &str) -> String {
        eventually(|| {
            let shown = self.pane_text(pane);
            if shown.contains(text) {
                Ok(shown)
            } else {
                Err(format!("pane {pane} never showed {text:?}:\n{shown}"))
            }
        })
    }

    /// Attaches with the `shell` layout, and waits for the prompt.
    pub fn attach_shell(&self) -> Screen {
        let screen = self.attach(&["--layout", "shell"]);
        screen.wait_for("\n$ ");
        screen
    }

    pub fn socket(&self) -> PathBuf {
        let files = Path::new(&self.environment["XDG_RUNTIME_DIR"]).join("forge").read_dir().unwrap();
        files
            .flatten()
            .map(|file| file.path())
            .find(|path| path.extension().is_some_and(|ending| ending == "sock"))
            .unwrap()
    }

    pub fn server_pid(&self) -> u64 {
        self.forge_json(&["ls"])[0]["pid"].as_u64().unwrap()
    }
}

impl Drop for Home {
    /// Ends the servers that this home has started, by their ids.
    fn drop(&mut self) {
        self.repo = self.dir.clone();
        let running: Vec<Value> =
            serde_json::from_str(&self.try_forge(&["ls", "--json"]).out).unwrap_or_default();
        for server in running {
            let stop = self
                .command(FORGE, &["stop"])
                .env("FORGE_WORKSPACE", server["root"].as_str().unwrap())
                .output();
            if !stop.is_ok_and(|output| output.status.success()) {
                super::kill(server["pid"].as_u64().unwrap(), nix::sys::signal::Signal::SIGKILL);
            }
        }
    }
}

impl Outcome {
    #[track_caller]
    pub fn success(self) -> String {
        assert_eq!(self.code, 0, "it failed:\n{}{}", self.out, self.err);
        self.out
    }

    /// Must have failed, naming `cause`.
    #[track_caller]
    pub fn fails_with(self, cause: &str) {
        assert_ne!(self.code, 0, "it succeeded:\n{}{}", self.out, self.err);
        super::assert_contains(&self.err, cause);
    }
}
