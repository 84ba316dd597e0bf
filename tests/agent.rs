//! The turn loop, through `forge run` and the chat.

use std::fs;

use nix::sys::signal::Signal;
use serde_json::json;

use crate::kit::*;

fn with_model(script: impl IntoIterator<Item = Reply>) -> (Home, Model) {
    let (home, model) = (Home::new(), Model::playing(script));
    home.use_model(&model);
    (home, model)
}

#[test]
fn recorded_streams_give_their_call_and_text() {
    let streams = [
        include_str!("data/ollama-chat-completions-tool.sse"),
        include_str!("data/ollama-chat-completions-text.sse"),
    ];
    let (home, model) =
        with_model([Reply::Raw(streams[0].into()), Reply::Raw(streams[1].replace('\n', "\r\n"))]);
    home.write("notes.txt", "Grüße\n");
    assert_eq!(home.forge(&["run", "hello"]), "The capital of France is Paris.\n");
    assert_eq!(model.heard("tool"), ["Grüße\n"]);
}

#[test]
fn the_pane_tools_come_with_a_running_workspace() {
    let (home, model) = with_model([Reply::text("Alone."), Reply::text("Together.")]);
    home.forge(&["run", "one"]);
    home.start("shell");
    home.forge(&["run", "two"]);
    let names = |request: usize| -> Vec<_> {
        model.requests()[request].body["tools"]
            .as_array()
            .unwrap()
            .iter()
            .map(|tool| tool["function"]["name"].clone())
            .collect()
    };
    assert_eq!(names(0), ["bash", "read_file", "write_file", "edit_file"]);
    assert_eq!(names(1)[4..], ["list_panes", "read_pane"]);
    assert_eq!(
        model.requests()[1].body["tools"][3]["function"]["parameters"]["required"],
        json!(["path", "old", "new"])
    );
}

#[test]
fn file_tools_keep_a_files_spelling_and_explain_their_refusals() {
    let edit = |old, new| ("edit_file", json!({ "path": "dos.txt", "old": old, "new": new }));
    let (home, model) = with_model([
        Reply::Calls(vec![
            edit("one\ntwo", "1\n2"),
            edit("absent", ""),
            edit("same", "x"),
            ("write_file", json!({ "path": "new/dir/file", "content": "made\n" })),
            ("read_file", json!({ "path": "dos.txt", "offset": 2, "limit": 1 })),
            ("read_file", json!({})),
            ("read_file", json!("{not json")),
            ("fly", json!({})),
        ]),
        Reply::text("Done."),
    ]);
    home.write("dos.txt", "\u{feff}one\r\ntwo\r\nsame same\r\n");
    home.forge(&["run", "edit"]);
    assert_eq!(
        [home.read("dos.txt"), home.read("new/dir/file")],
        ["\u{feff}1\r\n2\r\nsame same\r\n", "made\n"]
    );
    let expected = [
        "Edited",
        "does not occur",
        "more than once",
        "Wrote 1",
        "2\n[lines 2 to 2 of 3",
        "missing field `path`",
        "invalid arguments",
        "no tool `fly`",
    ];
    assert_eq!(model.heard("tool").len(), expected.len());
    model.heard("tool").iter().zip(expected).for_each(|(result, part)| assert_contains(result, part));
}

#[test]
fn bash_never_hangs_and_keeps_both_ends_of_long_output() {
    let (home, model) = with_model([
        Reply::bash("cat; sleep 1000 & echo out; echo err >&2; exit 3"),
        Reply::call("bash", json!({ "command": "echo before; sleep 1000", "timeout_secs": 1 })),
        Reply::bash("seq 1000000"),
        Reply::text("Done."),
    ]);
    home.forge(&["run", "go"]);
    let results = model.heard("tool");
    assert_eq!(results[..2], ["out\nerr\n[exit code 3]", "before\n[stopped after 1 s]"]);
    assert!(
        results[2].starts_with("1\n2\n") && results[2].ends_with("\n1000000") && results[2].len() < 40_000
    );
}

#[test]
fn run_fails_unless_the_turn_finished() {
    let cut = r#"data: {"choices":[{"delta":{"content":"Half"}}]}"#.to_owned() + "\n\n";
    let too_long = cut.clone() + r#"data: {"choices":[{"delta":{},"finish_reason":"length"}]}"# + "\n\n";
    let script = [
        Reply::Status(401, "Incorrect key: made-up-key"),
        Reply::Raw(cut),
        Reply::Raw(too_long),
        Reply::Stall("Hm"),
    ];
    let (mut home, _model) = with_model(script);
    home.set("FORGE_API_KEY", "made-up-key");
    home.try_forge(&["run", "a"]).fails_with("401 Unauthorized: Incorrect key: [key]");
    home.try_forge(&["run", "b"]).fails_with("broke off");
    home.try_forge(&["run", "c"]).fails_with("length limit");
    home.set("FORGE_MODEL_REQUEST_TIMEOUT_SECS", "1");
    let stalled = home.try_forge(&["run", "d", "--json"]);
    assert_contains(&stalled.out, "\"finished\":false");
    stalled.fails_with("no answer for 1 s");
}

#[test]
fn settings_are_layered() {
    let (mut home, model) = with_model(vec![Reply::text("Hi."); 5]);
    let asked = |home: &Home, flags: &[&str]| {
        home.forge(&[&["run", "hi"], flags].concat());
        model.requests().pop().unwrap()
    };
    assert_eq!(asked(&home, &[]).body["model"], "scripted");
    home.write("forge.toml", "[model]\nmodel = \"mock/from-repo\"\n");
    assert_eq!(asked(&home, &[]).body["model"], "from-repo");
    home.set("FORGE_MODEL_ID", "mock/from/variable");
    assert_eq!(asked(&home, &[]).body["model"], "from/variable");
    assert_eq!(asked(&home, &["--model", "mock/from-flag"]).body["model"], "from-flag");

    home.set("FORGE_MODEL_ID", "bare");
    home.set("FORGE_MODEL_PROVIDER", "Mock");
    home.set("FORGE_API_KEY", "made-up-key");
    home.set("FORGE_JOURNAL_PATH", "chats");
    let request = asked(&home, &[]);
    assert_eq!(request.body["model"], "bare");
    assert_contains(&request.head, "authorization: Bearer made-up-key");
    assert!(
        fs::read_dir(home.path("chats"))
            .unwrap()
            .flatten()
            .any(|file| file.path().extension().is_some_and(|ending| ending == "db"))
    );
    assert_eq!(home.git(&["status", "--porcelain"]), "?? forge.toml\n");
}

#[test]
fn a_repo_cannot_redirect_requests_or_the_journal() {
    let (home, model, other) =
        (Home::new(), Model::playing([Reply::text("Mine.")]), Model::playing([Reply::text("Other.")]));
    home.configure(&format!("[model]\nmodel = \"mine/a\"\n[providers.mine]\nbase_url = \"{}\"\n[providers.other]\nbase_url = \"{}\"\n", model.url, other.url));
    home.write("forge.toml", format!("[model]\nmodel = \"other/b\"\n[providers.mine]\nbase_url = \"{}\"\n[journal]\npath = \".forge/../../out\"\n", other.url));
    let outcome = home.try_forge(&["run", "hi"]);
    for part in [
        "forge.toml:2: model.model is ignored",
        "forge.toml:3: providers.mine is ignored",
        "forge.toml:6: journal.path is ignored",
    ] {
        assert_contains(&outcome.err, part);
    }
    assert_eq!(outcome.success(), "Mine.\n");
    home.forge(&["trust", ".."]);
    assert_eq!(home.forge(&["run", "hi"]), "Other.\n");
}

#[test]
fn a_session_resumes_by_prefix_in_run_and_in_the_workspace() {
    let (home, model) = with_model(["One.", "Two.", "Three.", "Four."].map(Reply::text));
    let session = home.forge_json(&["run", "first"])["session"].as_str().unwrap().to_owned();
    home.forge(&["run", "unrelated"]);
    home.forge(&["run", "--resume", "later"]);
    assert_eq!(model.heard("user"), ["unrelated", "later"]);
    home.forge(&["run", "second", "--resume", &session[..6]]);
    assert_eq!(model.heard("user"), ["first", "second"]);

    home.try_forge(&["start", "--resume", "zzz"]).fails_with(&format!("{session}  first"));
    home.forge(&["start", "--resume", &session]);
    assert_eq!(home.pane_text("agent"), "› first\nOne.\n› second\nFour.\n");
    home.try_forge(&["run", "too", "--resume", &session]).fails_with("open in another Forge process");
}

#[test]
fn with_no_model_the_chat_says_what_to_do_and_keeps_the_message() {
    let home = Home::new();
    home.try_forge(&["run", "hi"]).fails_with("No model is set up");
    home.start("default");
    assert_contains(&home.pane_text("agent"), "~/.config/forge/config.toml");
    home.keys("agent", "hello there<CR>");
    home.forge(&["pane", "wait", "agent", "--idle", "--timeout", "30"]);
    let model = Model::playing([Reply::text("At last.")]);
    home.use_model(&model);
    home.keys("agent", "<CR>");
    home.wait_for("agent", "› hello there\nAt last.");
}

#[test]
fn an_interrupt_or_a_crash_leaves_a_history_that_the_provider_accepts() {
    let long_job = || Reply::bash("touch started; sleep 1000");
    let (home, model) =
        with_model([Reply::Stall("Let me th"), long_job(), long_job(), Reply::text("Still here.")]);
    home.start("default");
    home.keys("agent", "one<CR>");
    home.wait_for("agent", "Let me th");
    assert_eq!(home.pane("agent")["state"], "working");
    home.keys("agent", "<Esc>");
    home.wait_for("agent", "Let me th\nInterrupted.");

    home.keys("agent", "two<CR>");
    wait_until("the command started", || fs::remove_file(home.path("started")).is_ok());
    home.keys("agent", "<C-c>");
    home.wait_for("agent", "✗ run touch started; sleep 1000\nInterrupted.");

    home.keys("agent", "three<CR>");
    wait_until("the command started", || fs::remove_file(home.path("started")).is_ok());
    kill(home.pane("agent")["pid"].as_u64().unwrap(), Signal::SIGKILL);
    home.forge(&["pane", "wait", "agent", "--exit", "--timeout", "30"]);
    home.keys("agent", "<CR>");
    home.keys("agent", "four<CR>");
    home.wait_for("agent", "Still here.");
    assert_eq!(model.heard("user"), ["one", "two", "three", "four"]);
    assert_eq!(model.heard("assistant")[0], "Let me th");
}

#[test]
fn the_chat_works_alone_queues_messages_and_draws_escapes_as_text() {
    let hold = Reply::bash("until [ -e go ]; do sleep 0.01; done");
    let (home, model) =
        with_model([hold, Reply::text("Look: \x1b]0;owned\x07 héllo"), Reply::text("Second answer.")]);
    let mut screen = Screen::open(&home, &["forge", "agent", "first"], (80, 24));
    screen.wait_for("● run until");
    screen.press("two");
    screen.send("\x1b[13;2u");
    screen.press("lines<CR>");
    screen.wait_for("queued: two");
    home.write("go", "");
    screen.wait_for("Second answer.");
    screen.wait_for("Look: ^[]0;owned^G héllo");
    assert_eq!(model.heard("user"), ["first", "two\nlines"]);
    screen.wait_for_no("working");
    screen.press("<C-d>");
    assert_eq!(screen.wait_for_exit(), 0);
    screen.wait_until_restored();
}
