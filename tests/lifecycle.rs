//! Starting, attaching, detaching, stopping and resuming.

use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use nix::sys::signal::Signal;
use serde_json::json;

use crate::kit::*;

#[test]
fn the_terminal_is_restored_on_every_way_out() {
    let home = Home::new();
    type Way<'a> = &'a dyn Fn(&Screen);
    let ways: [(Way, u32); 6] = [
        (&|screen| screen.press("<C-b>d"), 0),
        (&|_| drop(home.forge(&["detach"])), 0),
        (&|screen| kill(screen.pid(), Signal::SIGTERM), 0),
        (&|screen| kill(screen.pid(), Signal::SIGINT), 0),
        (&|_| kill(home.server_pid(), Signal::SIGKILL), 1),
        (&|screen| screen.press("exit<CR>"), 0),
    ];
    for (leave, code) in ways {
        let mut screen = home.attach_shell();
        leave(&screen);
        assert_eq!(screen.wait_for_exit(), code);
        screen.wait_until_restored();
    }
    assert_eq!(home.forge(&["ls"]), "");
}

#[test]
fn the_server_resets_the_screen_of_a_client_that_was_killed() {
    let home = Home::new();
    let screen = Screen::open(&home, &["bash", "--norc"], (80, 24));
    screen.press("bash -c 'echo $$ > pid; exec forge --layout shell'<CR>");
    screen.wait_for("C-b d detach");
    kill(home.read("pid").trim().parse().unwrap(), Signal::SIGKILL);
    screen.wait_for_no("C-b d detach");
    screen.press("echo $((6 * 7))<CR>");
    screen.wait_for("42");
}

/// The test binary runs this one test again on a terminal, where it takes the other branch.
#[test]
fn the_terminal_is_restored_by_a_panic() {
    if std::env::var_os("PANIC_ON_THIS_TERMINAL").is_some() {
        let _takeover = forge::tty::Takeover::begin().unwrap();
        panic!("the reason for the panic");
    }
    let mut home = Home::new();
    home.set("PANIC_ON_THIS_TERMINAL", "1");
    let this = std::env::current_exe().unwrap();
    let argv =
        [this.to_str().unwrap(), "--exact", "lifecycle::the_terminal_is_restored_by_a_panic", "--nocapture"];
    let mut screen = Screen::open(&home, &argv, (100, 40));
    assert_ne!(screen.wait_for_exit(), 0);
    screen.wait_for("the reason for the panic");
    screen.wait_until_restored();
    assert_contains(&String::from_utf8_lossy(&screen.seen().raw), "\x1b[?1049h");
}

#[test]
fn the_workspace_is_the_repo_around_the_folder_unless_a_variable_names_one() {
    let mut home = Home::new();
    let root = home.repo.clone();
    home.write("deep/er/file", "");
    home.repo = root.join("deep/er");
    home.start("shell");
    home.set("FORGE_WORKSPACE", root.join("deep"));
    home.start("shell");
    let roots: Vec<_> = home
        .forge_json(&["ls"])
        .as_array()
        .unwrap()
        .iter()
        .map(|workspace| workspace["root"].clone())
        .collect();
    assert_eq!(roots, [json!(root), json!(root.join("deep"))]);
    home.set("FORGE_WORKSPACE", "/no/such/folder");
    home.try_forge(&["start"]).fails_with("FORGE_WORKSPACE");
    home.environment.remove("FORGE_WORKSPACE");
}

#[test]
fn a_repo_of_dotfiles_does_not_make_home_the_workspace() {
    let mut home = Home::new();
    home.git(&["init", ".."]);
    home.write("../notes/todo", "");
    home.repo = home.path("../notes");
    home.start("shell");
    assert_eq!(home.forge_json(&["ls"])[0]["root"], json!(home.repo));
}

#[test]
fn starts_at_once_give_one_server_and_a_stale_socket_is_no_obstacle() {
    let home = Home::new();
    home.start("shell");
    let dead = home.server_pid();
    kill(dead, Signal::SIGKILL);
    wait_until("the server ended", || !is_alive(dead));
    let starts: Vec<_> = (0..4)
        .map(|_| {
            home.command("forge", &["start", "--layout", "shell"]).stderr(Stdio::piped()).spawn().unwrap()
        })
        .collect();
    let outputs: Vec<_> = starts.into_iter().map(|start| start.wait_with_output().unwrap()).collect();
    assert!(outputs.iter().all(|output| output.status.success()));
    assert_eq!(outputs.iter().filter(|output| output.stderr.is_empty()).count(), 1);
}

#[test]
fn attaching_inside_the_workspace_is_refused() {
    let home = Home::new();
    home.start("shell");
    home.keys("shell", "forge<CR>");
    home.wait_for("shell", "already inside that workspace");
}

#[test]
fn stop_ends_a_job_that_ignores_the_hang_up() {
    let home = Home::new();
    home.start("shell");
    home.keys("shell", "sh -c 'trap \"\" HUP; echo $$ > pid; echo deaf$?; exec sleep 1000'<CR>");
    home.wait_for("shell", "deaf0");
    let server = home.server_pid();
    home.forge(&["stop"]);
    assert!(!is_alive(server));
    wait_until("the job ended", || !is_alive(home.read("pid").trim().parse().unwrap()));
}

#[test]
fn resume_restores_folders_and_never_reruns_a_command_by_itself() {
    let home = Home::new();
    home.write("sub/file", "");
    home.start("shell");
    home.keys("shell", "cd sub; echo in$?<CR>");
    home.wait_for("shell", "in0");
    home.forge(&["pane", "split", "--tab", "--", "sh", "-c", "echo ran >> log; echo done"]);
    home.wait_for("2", "done");
    home.forge(&["stop"]);

    home.forge(&["start", "--resume"]);
    assert_eq!(home.each_pane("state"), json!(["idle", "waiting"]));
    assert_eq!(home.pane("shell")["cwd"], json!(home.path("sub")));
    home.keys("2", "<CR>");
    home.forge(&["pane", "wait", "2", "--exit", "--timeout", "30"]);
    assert_eq!(home.read("sub/log"), "ran\nran\n");
}

#[test]
fn the_store_is_private_and_out_of_gits_sight() {
    let home = Home::new();
    home.start("default");
    home.forge(&["stop"]);
    assert_eq!(home.git(&["status", "--porcelain", "--ignored"]), "");
    for path in [".git/forge", ".git/forge/workspace.db"] {
        assert_eq!(home.path(path).metadata().unwrap().permissions().mode() & 0o077, 0, "{path}");
    }
}

#[test]
fn a_store_from_someone_else_is_not_resumed() {
    let (theirs, ours) = (Home::new(), Home::new());
    theirs.start("shell");
    theirs.forge(&["stop"]);
    ours.write(".git/forge/workspace.db", std::fs::read(theirs.path(".git/forge/workspace.db")).unwrap());
    assert_contains(&ours.try_forge(&["start", "--resume"]).err, "nothing saved");
    assert_eq!(ours.panes().len(), 5);
}

#[test]
fn forgetting_resume_once_buries_nothing() {
    let home = Home::new();
    home.start("review");
    home.forge(&["stop"]);
    home.forge(&["start"]);
    home.forge(&["stop"]);
    home.forge(&["start", "--resume"]);
    assert_eq!(home.each_pane("kind"), json!(["diff", "editor", "agent", "shell"]));
}

#[test]
fn a_workspace_whose_folder_is_gone_can_be_stopped() {
    let mut home = Home::new();
    home.start("shell");
    std::fs::remove_dir_all(&home.repo).unwrap();
    let root = std::mem::replace(&mut home.repo, home.dir.clone());
    home.set("FORGE_WORKSPACE", &root);
    home.forge(&["stop"]);
    assert_eq!(home.forge(&["ls"]), "");
    assert!(!root.exists());
}
