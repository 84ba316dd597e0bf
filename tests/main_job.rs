//! The whole story, through a terminal.

use serde_json::json;

use crate::kit::*;

const BROKEN: &str = "pub fn port(text: &str) -> u16 {
    text.parse().unwrap()
}

#[test]
fn spaces() {
    assert_eq!(port(\" 80 \"), 80);
}
";

#[test]
fn a_test_fails_in_a_shell_and_the_agent_reads_that_pane_and_fixes_it() {
    let home = Home::new();
    home.write(
        "Cargo.toml",
        "[package]\nname = \"demo\"\nedition = \"2024\"\n[lib]\npath = \"src/parse.rs\"\ndoctest = false\n",
    );
    home.write("src/parse.rs", BROKEN);
    home.write(".gitignore", "/target\nCargo.lock\n");
    home.commit();
    let model = Model::playing([
        Reply::call("list_panes", json!({})),
        Reply::call("read_pane", json!({ "pane": "shell" })),
        Reply::call(
            "edit_file",
            json!({ "path": "src/parse.rs", "old": "text.parse()", "new": "text.trim().parse()" }),
        ),
        Reply::bash("cargo test --offline"),
        Reply::text("It needed a `trim`. The test **passes** now."),
        Reply::text("Glad to help."),
    ]);
    home.use_model(&model);

    // The default layout, with the focus in the shell.
    let screen = home.attach(&[]);
    for part in [
        " files ",
        " editor ",
        " shell ",
        " agent ",
        "1 code",
        "2 review",
        "Cargo.toml",
        "mock/scripted",
        "│$ ",
    ] {
        screen.wait_for(part);
    }
    screen.press("cargo test --offline<CR>");
    screen.wait_for("cargo test --offline ✗ 101");

    screen.press("<C-b>%");
    wait_until("the shell was split", || home.panes().len() == 6);
    screen.press("sleep 1000 & echo job $!<CR>");
    let job: u64 = eventually(|| {
        let text = home.pane_text("6");
        text.lines().find_map(|line| line.strip_prefix("job ")?.parse().ok()).ok_or(text)
    });

    // The explorer opens the file, and Vim's keys edit it.
    screen.press("<C-b>f<CR>j<CR>");
    screen.wait_for("pub fn port(text: &str)");
    screen.press("/80<CR>ciw8080<Esc>");
    screen.press("$F8ciw8080<Esc>:w<CR>");
    screen.wait_for("8 lines written");
    assert_contains(&home.read("src/parse.rs"), "assert_eq!(port(\" 8080 \"), 8080);");

    screen.press("<C-b>afix the failing test<CR>");
    screen.wait_for("It needed a trim. The test passes now.");
    let results = model.heard("tool");
    assert_contains(&results[0], "shell · cargo test --offline ✗ 101");
    assert_contains(&results[1], "test spaces ... FAILED");
    assert_contains(&results[1], "ParseIntError { kind: InvalidDigit }");
    assert_contains(&results[3], "test result: ok. 1 passed");
    screen.wait_for("✓ run cargo test --offline");

    // The editor and the diff show the change.
    screen.wait_for("2     text.trim().parse().unwrap()");
    screen.press("<C-b>2");
    screen.wait_for("-    text.parse().unwrap()");
    screen.wait_for("+    text.trim().parse().unwrap()");
    screen.press("<C-b>1");
    screen.wait_for("✓ edit src/parse.rs");

    // Closing the terminal ends nothing but the client.
    let (panes, client) = (home.panes(), screen.pid());
    drop(screen);
    wait_until("the client ended", || !is_alive(client));
    let mut screen = home.attach(&[]);
    screen.wait_for("The test passes now.");
    screen.wait_for("sleep 1000 &");
    assert_eq!(home.panes(), panes);
    assert!(is_alive(job));

    home.forge(&["stop"]);
    assert_eq!(screen.wait_for_exit(), 0);
    screen.wait_for("`forge --resume` brings it back");
    screen.wait_until_restored();
    assert!(!panes.iter().filter_map(|pane| pane["pid"].as_u64()).any(is_alive));
    wait_until("the shell's job ended", || !is_alive(job));

    let screen = home.attach(&["--resume"]);
    screen.wait_for("› fix the failing test");
    screen.wait_for("2     text.trim().parse().unwrap()");
    let shape = |panes: &[serde_json::Value]| -> Vec<_> {
        panes
            .iter()
            .map(|pane| ["kind", "tab", "cols", "rows", "focused"].map(|field| pane[field].clone()))
            .collect()
    };
    assert_eq!(shape(&home.panes()), shape(&panes));
    screen.press("thanks<CR>");
    screen.wait_for("Glad to help.");
    assert_eq!(model.heard("user"), ["fix the failing test", "thanks"]);
}
