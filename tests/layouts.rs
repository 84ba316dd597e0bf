//! Saving, loading and accepting layouts.

use serde_json::json;

use crate::kit::*;

const OWN: &str = ".forge/layouts/default.toml";

fn cells(home: &Home) -> Vec<serde_json::Value> {
    ["kind", "name", "tab", "cols", "rows", "cwd", "focused"].map(|field| home.each_pane(field)).into()
}

#[test]
fn a_key_saves_the_layout_that_plain_forge_then_opens() {
    let home = Home::new();
    home.write("sub/file", "");
    let screen = home.attach(&[]);
    screen.wait_for("│$ ");
    home.forge(&["edit", "README.md"]);
    home.keys("shell", "cd sub; echo in$?<CR>");
    home.wait_for("shell", "in0");
    home.forge(&["pane", "split", "--down", "--", "echo ran$?; cat"]);
    screen.press("<C-b><C-Up><C-Left><C-b>Rlogs<CR><C-b>S");
    screen.wait_for("Saved .forge/layouts/default.toml");
    assert_contains(&home.read(OWN), "  { kind = \"files\", size = 26, fold_below = 116 },\n");
    assert_lacks(&home.read(OWN), home.dir.to_str().unwrap());
    let before = cells(&home);
    home.forge(&["stop"]);

    let screen = home.attach(&[]);
    screen.wait_for("ran0");
    screen.wait_for("# Demo");
    assert_eq!(cells(&home), before);
}

#[test]
fn loading_gives_the_saved_cells_and_loses_no_work() {
    let home = Home::new();
    home.start("agents");
    home.forge(&["command", "pane.resize", "right", "7"]);
    home.forge(&["layout", "save", "mine"]);
    let saved = cells(&home);
    assert_eq!(home.forge(&["layout", "list"]), "agents\ndefault\neditor\nmine\nreview\nshell\n");
    let shell = home.pane("shell")["pid"].clone();
    home.forge(&["layout", "load", "review"]);
    assert_eq!(home.each_pane("kind"), json!(["diff", "editor", "agent", "shell"]));
    home.forge(&["layout", "load", "mine"]);
    assert_eq!(cells(&home), saved);
    assert_eq!(home.pane("shell")["pid"], shell);

    home.keys("shell", "sleep 1000<CR>");
    home.forge(&["edit", "README.md"]);
    home.keys("editor", "x");
    wait_until("the job ran", || home.pane("shell")["state"] == "running");
    home.write("../diff.toml", "[[tab]]\nkind = \"diff\"\n");
    home.forge(&["layout", "load", "../diff.toml"]);
    assert_eq!(
        [home.each_pane("kind"), home.each_pane("tab")],
        [json!(["diff", "editor", "shell"]), json!([1, 2, 2])]
    );

    home.write("../broken.toml", "[[tab]]\nkind = 3\n");
    home.try_forge(&["layout", "load", "../broken.toml"]).fails_with("broken.toml:2: ");
    home.try_forge(&["layout", "save", "../escape"]).fails_with("only letters");
    assert_eq!(home.panes().len(), 3);
}

#[test]
fn a_repos_commands_run_only_once_seen_and_accepted_and_again_if_they_change() {
    let home = Home::new();
    home.forge(&["trust"]);
    let ships = |word: &str| {
        home.write(
            OWN,
            format!("[[tab]]\ncolumns = [{{}}, {{ command = \"touch {word}; echo ran$? \\u001b[8m\" }}]\n"),
        )
    };
    ships("first");
    assert_contains(&home.try_forge(&["start"]).err, "its commands wait");
    let screen = home.attach(&[]);
    screen.wait_for("$ touch first; echo ran$? ^[[8m");
    screen.press("n");
    screen.wait_for_no("Run this layout's commands?");
    // Saving the layout is not accepting it.
    home.forge(&["layout", "save"]);
    home.forge(&["stop"]);
    assert!(!home.path("first").exists());

    let screen = home.attach(&[]);
    screen.wait_for("y yes");
    screen.press("y");
    screen.wait_for("ran0");
    home.forge(&["stop"]);
    home.forge(&["start"]);
    home.wait_for("2", "ran0");

    ships("second");
    home.forge(&["layout", "load", "default"]);
    assert_contains(&home.forge(&["command", "layout.accept"]), "$ touch second");
    assert!(!home.path("second").exists());
    home.forge(&["command", "layout.accept", "yes"]);
    wait_until("it ran", || home.path("second").exists());
}

#[test]
fn a_command_that_does_not_fit_the_screen_must_be_scrolled_through() {
    let home = Home::new();
    home.write(OWN, format!("[[tab]]\ncommand = \"true {}; touch tail\"\n", "pad ".repeat(1000)));
    let screen = Screen::open(&home, &["forge"], (80, 24));
    screen.wait_for("j scrolls to the rest");
    screen.press("yG");
    screen.wait_for("y yes");
    assert!(!home.path("tail").exists());
    screen.press("y");
    wait_until("it ran", || home.path("tail").exists());
}

#[test]
fn saving_does_not_follow_a_link_that_came_with_the_repo() {
    let home = Home::new();
    home.write("../precious", "kept");
    home.run("sh", &["-c", "mkdir -p .forge/layouts; ln -s ../../../precious .forge/layouts/default.toml"])
        .success();
    home.start("shell");
    home.try_forge(&["layout", "save"]).fails_with("symlink");
    assert_eq!(home.read("../precious"), "kept");
}

#[test]
fn saving_keeps_the_text_of_a_layout_that_was_written_by_hand() {
    let home = Home::new();
    home.start("shell");
    home.write(".forge/layouts/default.toml", "# mine\nknd = 1\n");
    assert_contains(&home.forge(&["layout", "save"]), "replaced-layouts/default.toml");
    assert_lacks(&home.forge(&["layout", "save"]), "replaced");
    assert_eq!(home.read(".git/forge/replaced-layouts/default.toml"), "# mine\nknd = 1\n");
}
