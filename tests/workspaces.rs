//! Several workspaces, several clients, and Forge inside tmux.

use std::io::{Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::{UnixListener, UnixStream};

use serde_json::json;

use crate::kit::*;

#[test]
fn the_switcher_moves_the_terminal_to_another_workspace() {
    let mut home = Home::new();
    home.git(&["init", "../other"]);
    home.set("FORGE_WORKSPACE", home.path("../other"));
    home.start("editor");
    home.environment.remove("FORGE_WORKSPACE");
    let screen = home.attach_shell();
    screen.press("<C-b>s");
    screen.wait_for("this one");
    screen.press("other<CR>");
    screen.wait_for(" other  main ");
    screen.wait_for("NORMAL");
    screen.press("<C-b>:workspace.switch ../demo<CR>");
    screen.wait_for(" demo  main ");
    screen.press("cd ../other; forge<CR>");
    screen.wait_for(" other  main ");
    home.git(&["init", "../third"]);
    screen.press("<C-b>s");
    screen.wait_for("this one");
    screen.press("../third<CR>");
    screen.wait_for(" third  main ");
}

#[test]
fn the_last_active_client_sets_the_size_and_a_stalled_one_delays_nobody() {
    let home = Home::new();
    let large = home.attach_shell();
    let small = Screen::open(&home, &["forge"], (80, 24));
    small.wait_for("C-b d detach");
    assert_eq!(home.each_pane("cols"), json!([80]));
    large.press("echo both$?<CR>");
    small.wait_for("both0");
    assert_eq!(home.each_pane("cols"), json!([200]));

    let stalled = small.seen();
    large.press("for n in {1..60}; do seq -f \"$RANDOM %080g $RANDOM\" $RANDOM 99999 | head -50; sleep 0.01; done; clear; echo done$?<CR>");
    large.wait_for("done0");
    drop(stalled);
    small.wait_for("done0");
    large.press("<C-b>d");
    home.wait_for_panes("cols", json!([80]));
}

#[test]
fn new_panes_get_the_last_clients_environment_and_old_ones_its_ssh_agent() {
    let mut home = Home::new();
    let _agents = ["../first", "../second"].map(|name| UnixListener::bind(home.path(name)).unwrap());
    home.set("SSH_AUTH_SOCK", home.path("../first"));
    home.start("shell");
    home.set("SSH_AUTH_SOCK", home.path("../second"));
    home.set("NEW_API_KEY", "fresh");
    let screen = home.attach_shell();
    screen.press("echo agent $(basename $(realpath $SSH_AUTH_SOCK))<CR>");
    screen.wait_for("agent second");
    screen.press("<C-b>cecho key $NEW_API_KEY<CR>");
    screen.wait_for("key fresh");

    home.set("SSH_AUTH_SOCK", home.path("../first"));
    let mut visitor = home.attach(&["--layout", "review"]);
    visitor.wait_for("A running workspace keeps its layout");
    visitor.press("<C-b>d");
    visitor.wait_for_exit();
    screen.press("echo still $(basename $(realpath $SSH_AUTH_SOCK))<CR>");
    screen.wait_for("still second");
}

#[test]
fn a_client_that_meets_another_version_says_what_to_do() {
    let home = Home::new();
    home.start("shell");
    let socket = home.socket();
    assert_eq!(
        [&socket, socket.parent().unwrap()].map(|path| path.metadata().unwrap().permissions().mode() & 0o077),
        [0, 0]
    );
    // What this server tells another version is what a server of another version would tell us.
    let mut stream = UnixStream::connect(&socket).unwrap();
    stream.write_all(&[forge::protocol::VERSION + 1]).unwrap();
    let mut refusal = String::new();
    stream.read_to_string(&mut refusal).unwrap();
    let real = socket.with_extension("moved");
    std::fs::rename(&socket, real).unwrap();
    let older = UnixListener::bind(&socket).unwrap();
    std::thread::spawn(move || {
        older.incoming().flatten().for_each(|mut caller| drop(caller.write_all(refusal.as_bytes())))
    });

    let mut screen = home.attach(&[]);
    assert_eq!(screen.wait_for_exit(), 1);
    screen.wait_for("another version of Forge; run `forge stop`, then `forge --resume`");
    let server = home.server_pid();
    home.forge(&["stop"]);
    assert!(!is_alive(server));
    home.forge(&["start", "--resume"]);
    assert_eq!(home.each_pane("kind"), json!(["shell"]));
}

#[test]
fn forge_works_inside_tmux() {
    let home = Home::new();
    home.write("../.tmux.conf", "set -g mouse on\nset -g set-clipboard on\nset -g destroy-unattached on\n");
    let socket = home.path("../tmux.sock");
    let socket = socket.to_str().unwrap();
    let mut screen =
        Screen::open(&home, &["tmux", "-u", "-S", socket, "new-session", "forge --layout shell"], (120, 40));
    screen.wait_for("C-b d detach");
    screen.press("<C-b><C-b>%echo inner$? ${TMUX-none}<CR>");
    let (x, y) = screen.find("inner0 none");
    assert_eq!(home.each_pane("cols"), json!([60, 59]));
    screen.drag(0, (x, y), (x + 5, y));
    wait_until("tmux had the text", || home.run("tmux", &["-S", socket, "show-buffer"]).out == "inner0");
    screen.press("<C-b><C-b>d");
    assert_eq!(screen.wait_for_exit(), 0);
}
