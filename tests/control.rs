//! `forge pane …`, the prefix keys, and what each role may do on the control socket.

use forge::protocol::{Connection, Request, Role, Typed};
use serde_json::json;

use crate::kit::*;

#[test]
fn the_list_has_the_fixed_fields_and_the_panes_fill_the_window() {
    let home = Home::new();
    home.forge(&["start", "--size", "200x50"]);
    assert_eq!(home.each_pane("kind"), json!(["files", "editor", "shell", "agent", "diff"]));
    assert_eq!(home.each_pane("tab"), json!([1, 1, 1, 1, 2]));
    assert_eq!(home.each_pane("focused"), json!([false, false, true, false, false]));
    assert_eq!(home.each_pane("cols"), json!([26, 107, 107, 65, 200]));
    assert_eq!(home.each_pane("rows"), json!([48, 29, 18, 48, 48]));
    let shell = home.pane("shell");
    assert_eq!(
        [&shell["id"], &shell["title"], &shell["cwd"], &shell["state"]],
        [&json!(3), &json!("shell"), &json!(home.repo), &json!("idle")]
    );
    assert!(is_alive(shell["pid"].as_u64().unwrap()));
    home.keys("shell", "stty size<CR>");
    home.wait_for("shell", "18 107");
}

#[test]
fn a_command_pane_can_be_waited_for_and_read_after_it_ends() {
    let home = Home::new();
    home.start("shell");
    let id = home.forge(&[
        "pane",
        "split",
        "--down",
        "--no-focus",
        "--",
        "sh",
        "-c",
        "read name; seq 500; echo \"hi $name\"; exit 7",
    ]);
    assert_eq!(id, "2\n");
    assert_eq!(home.each_pane("focused"), json!([true, false]));
    assert_eq!(home.try_forge(&["pane", "wait", "2", "--exit", "--timeout", "0.05"]).code, 124);
    home.forge(&["pane", "send", "2", "--text", "-you\n"]);
    home.forge(&["pane", "wait", "2", "--for", "^17$", "--timeout", "30"]);
    home.forge(&["pane", "wait", "2", "--exit", "--timeout", "30"]);
    assert_contains(&home.pane_text("2"), "500\nhi -you\n");
    assert_lacks(&home.pane_text("2"), "\n17\n");
    assert_contains(&home.forge(&["pane", "read", "2", "--history"]), "\n17\n");
    assert_eq!(home.forge_json(&["pane", "read", "2", "--last-command"])["exit_code"], 7);
}

#[test]
fn idle_waits_for_the_job() {
    let home = Home::new();
    home.start("shell");
    home.keys("shell", "head -n 1<CR>");
    assert_eq!(home.try_forge(&["pane", "wait", "shell", "--idle", "--timeout", "0.5"]).code, 124);
    home.keys("shell", "<CR>");
    home.forge(&["pane", "wait", "shell", "--idle", "--timeout", "30"]);
}

#[test]
fn panes_are_found_by_id_name_or_kind_and_mistakes_are_named() {
    let home = Home::new();
    home.write(
        "../two.toml",
        "[[tab]]\ncolumns = [{}, { name = \"logs\", command = \"echo $0 logs; cat\" }]\n",
    );
    home.try_forge(&["pane", "list"]).fails_with("no workspace is running");
    home.try_forge(&["start", "--layout", "nope"]).fails_with("there is no layout `nope`");
    home.start("../two.toml");
    home.wait_for("logs", "bash logs");
    home.forge(&["pane", "zoom", "logs"]);
    assert_eq!(home.each_pane("cols"), json!([100, 200]));
    home.forge(&["pane", "focus", "shell"]);
    assert_eq!(home.each_pane("cols"), json!([100, 99]));
    let job = home.panes()[1]["pid"].as_u64().unwrap();
    home.forge(&["pane", "close", "2"]);
    wait_until("the job was reaped", || !std::path::Path::new(&format!("/proc/{job}")).exists());

    home.try_forge(&["pane", "read", "logs"]).fails_with("there is no pane `logs`; the panes are 1 (shell)");
    home.try_forge(&["pane", "wait", "1", "--for", "("]).fails_with("the pattern is not valid");
    home.try_forge(&["pane", "split", "--right", "--", "no-such-program"]).fails_with("no-such-program");
    home.try_forge(&["command", "pane.fly"]).fails_with("there is no command `pane.fly`");
    assert_eq!(home.each_pane("cols"), json!([200]));
}

#[test]
fn a_command_in_a_pane_addresses_that_pane_and_its_workspace() {
    let home = Home::new();
    home.start("shell");
    home.forge(&["pane", "split", "--tab"]);
    home.keys("1", "cd /; forge pane split --right --no-focus<CR>");
    wait_until("the pane split", || home.panes().len() == 3);
    assert_eq!(home.each_pane("tab"), json!([1, 1, 2]));
    assert_eq!(home.panes()[1]["cwd"], "/");
}

#[test]
fn prefix_keys_come_from_the_keymap() {
    let home = Home::new();
    home.configure("[tui]\nkeymap = \"mine\"\n");
    home.write(
        "../.config/forge/keymaps/mine.toml",
        "extends = \"default\"\nprefix = \"Ctrl+A\"\n[global]\n\"prefix v\" = \"pane.split right editor\"\n",
    );
    let screen = home.attach(&["--layout", "shell"]);
    screen.wait_for("C-a d detach");
    screen.press("<C-a>v<C-a>\"<C-a>c<C-a>,logs<CR>");
    screen.wait_for("2 logs");
    assert_eq!(home.each_pane("kind"), json!(["shell", "editor", "shell", "shell"]));
    screen.press("<C-a>p<C-a><Up><F1>");
    screen.wait_for("New editor");
}

#[test]
fn the_explorer_folds_away_in_a_small_window() {
    let home = Home::new();
    let screen = Screen::open(&home, &["forge"], (80, 24));
    screen.wait_for("No model is set up");
    assert_lacks(&screen.text(), " files ");
    screen.resize((116, 24));
    screen.wait_for(" files ");
}

#[test]
fn an_agent_may_look_but_not_act() {
    let home = Home::new();
    home.start("shell");
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(async {
        let mut agent = Connection::open(&home.socket(), Role::Agent, None).await.unwrap().unwrap();
        assert_eq!(agent.call::<Vec<serde_json::Value>>(Request::List).await.unwrap().len(), 1);
        let acts = [
            Request::Send { pane: "shell".into(), input: Typed::Text("touch escaped\n".into()) },
            Request::Command { words: vec!["tab.new".into()], pane: None },
            Request::Stop,
        ];
        for act in acts {
            assert_contains(&agent.call::<()>(act).await.unwrap_err().to_string(), "not act on them");
        }
        assert_contains(
            &agent.call::<()>(Request::Register).await.unwrap_err().to_string(),
            "only a process in a pane",
        );
    });
}

#[test]
fn an_agent_sees_neither_private_panes_nor_secrets() {
    let mut home = Home::new();
    home.set("DEPLOY_TOKEN", "made-up-token-value");
    home.write("../.ssh/config", "Host made-up-host\n");
    home.write("../desk.toml", "[[tab]]\ncolumns = [{ name = \"vault\", private = true }, {}, { kind = \"editor\", files = [\"~/.ssh/config\"] }]\n");
    let read = |pane| ("read_pane", json!({ "pane": pane }));
    let model = Model::playing([
        Reply::Calls(vec![("list_panes", json!({})), read("vault"), read("editor"), read("shell")]),
        Reply::text("Seen."),
    ]);
    home.use_model(&model);
    home.start("../desk.toml");
    home.keys("2", "echo is $DEPLOY_TOKEN<CR>");
    home.wait_for("2", "is made-up-token-value");
    home.wait_for("editor", "made-up-host");

    home.forge(&["run", "look around"]);
    let results = model.heard("tool");
    assert_eq!(results[0], "2 shell (idle, tab 1): shell");
    assert_eq!(results[1], "there is no pane `vault`; the panes are 2 (shell)");
    assert_contains(&results[2], "there is no pane `editor`");
    assert_contains(&results[3], "is [redacted]");
}
