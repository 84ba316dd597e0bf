//! Shell panes, with real programs in them.

use serde_json::json;
use vt100::Color;

use crate::kit::*;

#[test]
fn bash_is_an_interactive_login_shell_with_colour() {
    let home = Home::new();
    let screen = home.attach_shell();
    screen.press(
        "shopt -q login_shell && [[ $- = *i* && ! -o posix ]] && echo \"login $FORGE_PANE $HISTFILE\"<CR>",
    );
    screen.wait_for(&format!("login 1 {}/.bash_history", home.dir.display()));
    screen.press(r"printf '\e[31mr%s \e[1;38;2;1;2;3mt%s\e[m\n' ed rue<CR>");
    assert_eq!(screen.cell_at("red").fgcolor(), Color::Idx(1));
    assert_eq!(screen.cell_at("true").fgcolor(), Color::Rgb(1, 2, 3));
    assert!(screen.cell_at("true").bold());
}

#[test]
fn any_other_shell_is_started_as_a_login_shell() {
    let mut home = Home::new();
    home.set("SHELL", "/bin/sh");
    home.write("../.profile", "PS1='profile> '");
    home.start("shell");
    home.wait_for("shell", "profile>");
}

#[test]
fn vim_edits_a_file() {
    let home = Home::new();
    let screen = home.attach_shell();
    screen.press("vim --clean README.md<CR>");
    screen.wait_for("# Demo");
    screen.press("osecond<Left>-<End><CR>first<Esc>:wq<CR>");
    screen.wait_for("$ vim --clean README.md");
    assert_eq!(home.read("README.md"), "# Demo\nsecon-d\nfirst\n");
}

#[test]
fn less_pages_and_follows_a_resize() {
    let home = Home::new();
    let screen = home.attach_shell();
    screen.press("seq -f 'line %g.' 500 | less<CR>");
    screen.wait_for("line 47.");
    screen.press("<PageDown><Down>");
    screen.wait_for("line 95.");
    screen.resize((80, 24));
    screen.wait_for_no("line 95.");
    screen.press("G");
    screen.wait_for("line 480.");
    screen.press("q");
    screen.wait_for("$ seq -f");
}

#[test]
fn htop_draws_and_takes_function_keys() {
    let home = Home::new();
    let screen = home.attach_shell();
    screen.press("htop<CR>");
    screen.wait_for("F10Quit");
    screen.press("<F1>");
    screen.wait_for("Press any key to return");
    screen.press(" ");
    screen.wait_for("F10Quit");
    screen.press("<F10>");
    screen.wait_for("$ htop");
}

#[test]
fn a_split_wraps_output_instead_of_cutting_it() {
    let home = Home::new();
    home.start("shell");
    home.keys("shell", "printf 'x%.0s' {1..180}; echo END<CR>");
    home.wait_for("shell", "xEND");
    home.forge(&["pane", "split", "--right"]);
    assert_contains(&home.forge(&["pane", "read", "1", "--history"]), &format!("\n{}END\n", "x".repeat(180)));
}

#[test]
fn the_last_command_has_its_exit_code_and_whole_output() {
    let home = Home::new();
    home.start("shell");
    home.try_forge(&["pane", "read", "shell", "--last-command"]).fails_with("no command is known");
    home.keys("shell", "seq 300; (exit 3)<CR>");
    home.forge(&["pane", "wait", "shell", "--idle", "--timeout", "30"]);
    home.keys("shell", "<CR>");
    let output = (1..=300).map(|number| number.to_string()).collect::<Vec<_>>().join("\n");
    let expected = json!({ "command": "seq 300; (exit 3)", "exit_code": 3, "output": output });
    assert_eq!(home.forge_json(&["pane", "read", "shell", "--last-command"]), expected);
}

#[test]
fn ctrl_c_stops_a_flood_and_the_prefix_can_be_sent_on() {
    let home = Home::new();
    let screen = home.attach_shell();
    screen.press("yes flood<CR>");
    screen.wait_for("flood \nflood \n");
    screen.press("<C-c>");
    screen.wait_for("✗ 130");
    screen.press("cat -v<CR><C-b><C-b>.<CR>");
    screen.wait_for("^B.");
}

#[test]
fn a_programs_escapes_never_reach_the_users_terminal() {
    let home = Home::new();
    let screen = home.attach_shell();
    screen.press(r"printf '\e]777;smuggled\a\eP+qsmuggled\e\\%s\n' shown<CR>");
    screen.wait_for("\nshown");
    let raw = String::from_utf8_lossy(&screen.seen().raw).into_owned();
    assert_lacks(&raw, "\x1b]777");
    assert_lacks(&raw, "\x1bP");
}

#[test]
fn resizing_under_a_long_prompt_erases_no_output_and_leaves_one_prompt() {
    let home = Home::new();
    let screen = home.attach_shell();
    let prompt = format!("{} $", "long".repeat(15));
    screen.press(&format!("PS1='{prompt} '; clear; seq 5<CR>"));
    screen.wait_for("5 \nlong");
    for (cols, key) in [(40, "a"), (120, "b"), (25, "c"), (120, "d")] {
        screen.resize((cols, 20));
        home.wait_for_panes("cols", json!([cols]));
        home.forge(&["pane", "wait", "shell", "--idle"]);
        screen.press(key);
    }
    home.wait_for("shell", "abcd");
    assert_eq!(home.pane_text("shell"), format!("1\n2\n3\n4\n5\n{prompt} abcd\n"));
}

#[test]
fn the_last_command_is_right_or_unknown() {
    let home = Home::new();
    home.start("shell");
    let after = |line: &str| {
        home.keys("shell", &format!("{line}<CR>"));
        home.forge(&["pane", "wait", "shell", "--idle", "--timeout", "30"]);
        home.try_forge(&["pane", "read", "shell", "--last-command", "--json"])
    };
    assert_contains(&after("clear; echo x; false").success(), r#""exit_code":1,"output":"x""#);
    assert_contains(
        &after("echo )").success(),
        r#""command":"echo )","exit_code":2,"output":"bash: syntax error"#,
    );
    after("PROMPT_COMMAND=:; PS1='> '").fails_with("no command is known");
}
