//! Confinement. Each forbidden action is first shown to work unconfined, on things the test made.

use std::net::TcpListener;
use std::os::unix::fs::symlink;
use std::os::unix::net::UnixListener;

use serde_json::json;

use crate::kit::*;

#[track_caller]
fn assert_only_works_unconfined(home: &Home, script: &str) {
    let confined = home.try_forge(&["sandbox", "--", "bash", "-c", &format!("echo started; {script}")]);
    assert!(
        confined.out.starts_with("started") && confined.code != 0,
        "{script}: {}{}",
        confined.out,
        confined.err
    );
    home.run("bash", &["-c", script]).success();
}

#[test]
fn commands_write_only_in_the_workspace() {
    let home = Home::new();
    home.write("forge.toml", "");
    home.write("../outside", "readable\n");
    symlink("../outside", home.path("link")).unwrap();
    let script =
        "cat ../outside; echo made > inside; echo private > /tmp/scratch && git status --short inside";
    assert_eq!(home.forge(&["sandbox", "--", "sh", "-c", script]), "readable\n?? inside\n");
    for script in [
        "echo x > ../outside",
        "echo x > link",
        "echo >> .git/config",
        "echo >> forge.toml",
        "mkdir .forge/layouts",
        "mv .git .moved",
    ] {
        assert_only_works_unconfined(&home, script);
    }
}

#[test]
fn commands_reach_no_port_no_socket_and_not_forge_itself() {
    let home = Home::new();
    let port = TcpListener::bind("127.0.0.1:0").unwrap();
    assert_only_works_unconfined(
        &home,
        &format!("exec 3<>/dev/tcp/127.0.0.1/{}", port.local_addr().unwrap().port()),
    );
    let _socket = UnixListener::bind(home.path("../service")).unwrap();
    assert_only_works_unconfined(
        &home,
        "perl -MIO::Socket::UNIX -e 'IO::Socket::UNIX->new(Peer => q(../service)) or die'",
    );
    home.start("shell");
    let runtime = home.environment["XDG_RUNTIME_DIR"].display();
    assert_only_works_unconfined(&home, &format!("ls {runtime}/forge/*.sock"));
}

#[test]
fn commands_see_no_secrets() {
    let mut home = Home::new();
    home.set("SERVICE_API_KEY", "made-up");
    for file in ["../.ssh/id", "../.netrc", "../.config/forge/note", ".git/forge/note"] {
        home.write(file, "made-up");
        assert_only_works_unconfined(&home, &format!("grep made-up {file}"));
    }
    assert_only_works_unconfined(&home, "env | grep made-up");
    assert_lacks(&home.forge(&["sandbox", "--", "sh", "-c", "cat /proc/1/environ; true"]), "made-up");
}

#[test]
fn file_tools_stay_inside_the_workspace() {
    let write = |path| ("write_file", json!({ "path": path, "content": "changed" }));
    let read = |path| ("read_file", json!({ "path": path }));
    let refused = [
        (read("../outside"), "outside the workspace"),
        (read("/etc/passwd"), "outside the workspace"),
        (read("link"), "outside the workspace"),
        (read(".git/forge/workspace.db"), "hidden"),
        (read("pipe"), "not a regular file"),
        (write("up/new"), "outside the workspace"),
        (write("absent/../../new"), "outside the workspace"),
        (write("dangling"), "cannot write"),
        (write(".git/hooks/pre-commit"), "read-only"),
        (write("nested/.git/config"), "read-only"),
        (write("forge.toml"), "read-only"),
    ];
    let calls = refused.iter().map(|(call, _)| call.clone()).chain([write("twin")]).collect();
    let (home, model) = (Home::new(), Model::playing([Reply::Calls(calls), Reply::text("Done.")]));
    home.use_model(&model);
    home.write("../outside", "kept");
    home.run(
        "sh",
        &["-c", "ln -s ../outside link; ln -s .. up; ln -s ../new dangling; ln ../outside twin; mkfifo pipe"],
    )
    .success();
    home.forge(&["run", "try"]);
    model
        .heard("tool")
        .iter()
        .zip(&refused)
        .for_each(|(result, (_, reason))| assert_contains(result, reason));
    assert_eq!([home.read("../outside"), home.read("twin")], ["kept", "changed"]);
    assert!(!home.path("../new").exists());
}

#[test]
fn a_workspace_that_holds_the_home_folder_is_read_only() {
    let mut home = Home::new();
    home.repo = home.dir.clone();
    assert_only_works_unconfined(&home, "echo >> .bash_profile");
}

#[test]
fn without_confinement_the_agent_does_not_start_and_the_rest_works() {
    let (mut home, model) = (Home::new(), Model::playing([Reply::text("Never.")]));
    home.use_model(&model);
    home.write_program("../bin/bwrap", "echo 'bwrap: No permissions to create new namespace' >&2; exit 1");
    home.try_forge(&["run", "hi"]).fails_with("No permissions to create new namespace");
    home.start("default");
    home.forge(&["pane", "wait", "agent", "--for", "cannot be confined", "--timeout", "30"]);
    home.keys("shell", "echo $((6 * 7))<CR>");
    home.wait_for("shell", "42");
    assert_contains(&home.pane_text("diff"), "Run `forge trust`");
    home.forge(&["trust"]);
    assert_contains(&home.pane_text("diff"), "No changes");

    // One that the agent could have put there does not count.
    home.write_program("bin/bwrap", "exit 0");
    home.set("PATH", home.path("bin"));
    home.try_forge(&["run", "hi"]).fails_with("apt install bubblewrap");
    assert!(model.requests().is_empty());
}
