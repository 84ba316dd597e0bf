//! Splitting, focusing, resizing, moving and closing, by key.

use serde_json::json;

use crate::kit::*;

#[test]
fn focus_moves_by_direction_by_number_and_back() {
    let home = Home::new();
    let screen = home.attach_shell();
    screen.press("<C-b>%<C-b>\"<C-b>:pane.split left editor<CR>");
    home.wait_for_panes("id", json!([1, 2, 4, 3]));
    let focused = |keys, id| {
        screen.press(keys);
        wait_until(&format!("{keys} focused pane {id}"), || {
            home.panes().iter().any(|pane| pane["id"] == id && pane["focused"] == true)
        });
    };
    focused("<C-b><Up>", 2);
    focused("<C-b><Left>", 1);
    focused("<C-b>;", 2);
    focused("<C-b><Down>", 4);
    screen.press("<C-b>q");
    screen.wait_for("  4 ");
    focused("4", 3);
    focused("<C-b>o", 1);
    focused("<C-b>wedit<CR>", 4);
}

#[test]
fn panes_resize_zoom_swap_and_follow_presets() {
    let home = Home::new();
    let screen = home.attach_shell();
    screen.press("<C-b>%<C-b><M-Left><C-Left><C-Left>");
    home.wait_for_panes("cols", json!([93, 106]));
    screen.press("<C-b>{");
    home.wait_for_panes("id", json!([2, 1]));
    screen.press("<C-b>z");
    screen.wait_for("(zoomed)");
    assert_eq!(home.panes()[0]["cols"], 200);

    screen.press("<C-b>%<C-b>%<C-b><Space>");
    home.wait_for_panes("cols", json!([49, 50, 49, 49]));
    screen.press("<C-b><Space>");
    home.wait_for_panes("rows", json!([11, 12, 11, 11]));
    screen.press("<C-b><Space>");
    home.wait_for_panes("cols", json!([119, 80, 80, 80]));
    screen.press("<C-b><M-5>");
    home.wait_for_panes("rows", json!([24, 24, 23, 23]));
}

#[test]
fn tabs_are_named_reordered_and_closed_and_panes_move_between_them() {
    let home = Home::new();
    let screen = home.attach_shell();
    screen.press("<C-b>,one<CR><C-b>%<C-b>!<C-b>,two<CR><C-b>c<C-b>,three<CR><C-b><lt>");
    screen.wait_for(" 1 one  2 three  3 two ");
    screen.press("<C-b>mone<CR>");
    screen.wait_for(" 1 one  2 two ");
    assert_eq!(home.each_pane("tab"), json!([1, 1, 2]));
    screen.press("<C-b>&");
    screen.wait_for("Close this tab?");
    screen.press("y");
    home.wait_for_panes("id", json!([2]));
}

#[test]
fn the_scratch_shell_floats_and_keeps_running() {
    let home = Home::new();
    let screen = home.attach_shell();
    screen.press("<C-b>tnote=kept; echo in $FORGE_PANE<CR>");
    screen.wait_for("│in 2");
    screen.press("<C-b>t");
    screen.wait_for_no("in 2");
    assert_eq!(home.each_pane("cols"), json!([200, 158]));
    screen.press("<C-b>c<C-b>techo $note!<CR>");
    screen.wait_for("│kept!");
    screen.press("exit<CR>");
    home.wait_for_panes("tab", json!([1, 2]));
}

#[test]
fn typing_goes_to_all_shells_but_not_to_an_editor() {
    let home = Home::new();
    home.start("shell");
    home.forge(&["pane", "split", "--right", "--kind", "editor"]);
    home.forge(&["pane", "split", "--down"]);
    let screen = home.attach(&[]);
    screen.wait_for("detach");
    screen.press("<C-b>yecho in $FORGE_PANE<CR><C-b>yecho only $FORGE_PANE<CR>");
    home.wait_for("3", "only 3");
    assert_lacks(&home.wait_for("1", "in 1"), "only");
    assert_eq!(home.pane_text("editor"), "");
}

#[test]
fn a_new_shell_opens_in_the_same_folder_and_titles_name_the_command() {
    let mut home = Home::new();
    // Without bash's marks, the title comes from the foreground process.
    home.set("SHELL", "/bin/sh");
    home.write("../.profile", "PS1='$ '");
    home.write("sub/file", "");
    let screen = home.attach_shell();
    screen.press("cd sub; sleep 1000<CR>");
    screen.wait_for(" shell · sleep 1000 ");
    screen.press("<C-b>c");
    home.wait_for_panes("cwd", json!([home.path("sub"), home.path("sub")]));
}

#[test]
fn an_ended_command_shows_its_code_and_reruns_on_enter() {
    let home = Home::new();
    let screen = home.attach_shell();
    screen.press("<C-b>:pane.split down shell 'echo >> runs; echo run $(wc -l <lt> runs); exit 3'<CR>");
    screen.wait_for("✗ 3 · Enter reruns");
    screen.wait_for("run 1");
    screen.press("<CR>");
    screen.wait_for("run 2");
}

#[test]
fn closing_by_key_asks_about_a_job_or_unsaved_text() {
    let home = Home::new();
    let screen = home.attach_shell();
    screen.press("<C-b>%sleep 1000<CR>");
    screen.wait_for("shell · sleep 1000");
    screen.press("<C-b>x");
    screen.wait_for("sleep 1000 is still running");
    screen.press("n<C-b>V:e README.md<CR>x");
    screen.wait_for("README.md ●");
    screen.press("<C-b>x");
    screen.wait_for("README.md has unsaved changes");
    screen.press("y<C-b>xy<C-b>%<C-b>x");
    home.wait_for_panes("id", json!([1]));
    home.forge(&["edit", "README.md"]);
    assert_eq!(home.pane_text("editor"), "# Demo\n");
}

#[test]
fn shrinking_to_one_cell_and_back_loses_nothing() {
    let home = Home::new();
    let screen = home.attach(&[]);
    screen.wait_for("│$ ");
    screen.press("echo kept$?<CR><C-b>%<C-b><C-Left><C-b>t");
    screen.wait_for("scratch");
    let shape = || [home.each_pane("cols"), home.each_pane("rows"), home.each_pane("state")];
    home.wait_for("3", "kept0");
    home.forge(&["pane", "wait", "3", "--idle"]);
    let before = shape();
    for size in [(9, 5), (3, 2), (2, 3), (1, 1)] {
        screen.resize(size);
        screen.press("<C-b>:<Esc><C-b>?q<C-b>t<C-b>qx");
        screen.wait_until("shrank", |_| {
            home.panes()[2]["cols"].as_u64().min(home.panes()[3]["cols"].as_u64()) <= Some(9)
        });
    }
    screen.resize((200, 50));
    screen.wait_for("C-b d detach");
    screen.wait_for("kept0");
    eventually(|| {
        (shape() == before).then_some(()).ok_or_else(|| format!("{:?} is not {before:?}", shape()))
    });
}

#[test]
fn closing_asks_about_a_job_in_the_background_or_in_the_shells_place() {
    for start in ["sleep 781 & echo on$?<CR>", "echo on$?; exec sleep 781<CR>"] {
        let home = Home::new();
        let screen = home.attach_shell();
        screen.press(start);
        screen.wait_for("on0");
        eventually(|| {
            let running = home.run("pgrep", &["-s", &home.pane("shell")["pid"].to_string(), "-x", "sleep"]);
            (running.code == 0).then_some(()).ok_or("sleep never started".to_owned())
        });
        screen.press("<C-b>x");
        screen.wait_for("sleep 781 is still running.");
    }
}
