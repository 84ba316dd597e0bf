//! The editor pane and `forge edit`.

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};

use nix::sys::signal::Signal;
use serde_json::json;

use crate::kit::*;

fn editing(file: &str, contents: impl AsRef<[u8]>) -> Home {
    let home = Home::new();
    home.write(file, contents);
    home.start("editor");
    home.forge(&["edit", file]);
    home
}

#[test]
fn edit_opens_at_a_position_and_the_buffer_reads_back_unsaved() {
    let home = editing("a.txt", "one\nnaïve two\n");
    home.forge(&["edit", "a.txt:2:7"]);
    home.keys("editor", "ciw2<Esc>");
    assert_eq!(home.pane_text("editor"), "one\nnaïve 2\n");
    assert_eq!(home.read("a.txt"), "one\nnaïve two\n");
    assert_eq!(
        [&home.pane("editor")["title"], &home.pane("editor")["state"]],
        [&json!("a.txt ●"), &json!("modified")]
    );
    home.try_forge(&["pane", "close", "editor"]).fails_with("a.txt has unsaved changes");
    home.keys("editor", ":w<CR>");
    assert_eq!(home.read("a.txt"), "one\nnaïve 2\n");
}

#[test]
fn code_is_coloured_and_control_characters_are_only_drawn() {
    let home = Home::new();
    home.write("a.rs", "fn main() {}\n// \x1b[2J\n");
    let screen = home.attach(&["edit", "a.rs"]);
    screen.wait_for("// ^[[2J");
    let colour = |text| screen.cell_at(text).fgcolor();
    wait_until("the keyword was coloured", || colour("fn main") == vt100::Color::Rgb(0xc9, 0x9b, 0xf0));
    screen.press("I// <Esc>");
    wait_until("the line became a comment", || colour("fn main") == colour("// ^["));
}

#[test]
fn a_save_changes_only_what_was_edited() {
    let cases: [(&[u8], &[u8]); 4] = [
        (b"\xef\xbb\xbfab\r\nc\r\n", b"\xef\xbb\xbfb\r\nc\r\n"),
        (b"ab\r\nc\nd", b"b\r\nc\nd"),
        (b"\xff\xfea\0b\0\n\0", b"\xff\xfeb\0\n\0"),
        (b"a\xe9\n", b"a\xe9\n"),
    ];
    let home = editing("first", "");
    for (index, (before, after)) in cases.into_iter().enumerate() {
        home.write(&index.to_string(), before);
        home.keys("editor", &format!(":e {index}<CR>x:w<CR>"));
        assert_eq!(fs::read(home.path(&index.to_string())).unwrap(), after);
    }
}

#[test]
fn a_save_keeps_mode_and_links() {
    let home = editing("script", "ab\n");
    fs::set_permissions(home.path("script"), fs::Permissions::from_mode(0o750)).unwrap();
    symlink("script", home.path("link")).unwrap();
    home.keys("editor", ":e link<CR>x:w<CR>");
    assert!(home.path("link").is_symlink());
    assert_eq!(home.path("script").metadata().unwrap().mode() & 0o777, 0o750);
    fs::hard_link(home.path("script"), home.path("twin")).unwrap();
    home.keys("editor", "acd<Esc>:w<CR>");
    assert_eq!(home.read("twin"), "bcd\n");
}

#[test]
fn changes_on_disk_are_merged_with_unsaved_ones_or_else_kept_apart() {
    let home = editing("a.txt", "one\ntwo\nthree\n");
    home.keys("editor", "AX<Esc>");
    home.write("a.txt", "one\ntwo\nTHREE!\n");
    assert_eq!(home.pane_text("editor"), "oneX\ntwo\nTHREE!\n");

    home.write("a.txt", "theirs\ntwo\nTHREE!\n");
    home.keys("editor", ":wq<CR>");
    assert_eq!(home.read("a.txt"), "theirs\ntwo\nTHREE!\n");
    assert_eq!(home.pane_text("editor"), "oneX\ntwo\nTHREE!\n");
    home.keys("editor", ":e!<CR>");
    assert_eq!(home.pane_text("editor"), "theirs\ntwo\nTHREE!\n");
    home.keys("editor", "uu:w!<CR>");
    assert_eq!(home.read("a.txt"), "oneX\ntwo\nTHREE!\n");
}

#[test]
fn two_panes_share_one_document() {
    let home = editing("a.txt", "one\ntwo\n");
    home.forge(&["pane", "split", "--right", "--kind", "editor"]);
    home.forge(&["edit", "./a.txt:2"]);
    home.keys("1", "Ozero<Esc>");
    home.keys("2", "A!<Esc>");
    home.forge(&["pane", "close", "2"]);
    assert_eq!(home.pane_text("1"), "zero\none\ntwo!\n");
}

#[test]
fn unsaved_text_survives_a_stop_until_it_is_discarded() {
    let home = editing("a.txt", "one\ntwo\nthree\n");
    home.keys("editor", "AX<Esc>");
    home.forge(&["stop"]);
    home.write("a.txt", "one\ntwo\nthree, changed meanwhile\n");
    home.start("default");
    home.forge(&["edit", "a.txt"]);
    assert_eq!(home.pane_text("editor"), "oneX\ntwo\nthree, changed meanwhile\n");
    home.keys("editor", ":q!<CR>");
    home.forge(&["stop"]);
    home.forge(&["edit", "a.txt"]);
    assert_eq!(home.pane_text("editor"), "one\ntwo\nthree, changed meanwhile\n");
}

#[test]
fn unsaved_text_survives_a_crash() {
    let home = editing("a.txt", "one\n");
    home.keys("editor", "Aprecious<Esc>");
    let store = home.path(".git/forge/workspace.db");
    let count = |table| {
        rusqlite::Connection::open(&store)?
            .query_row(&format!("SELECT count(*) FROM {table}"), [], |row| row.get::<_, u32>(0))
    };
    wait_until("the draft was stored", || {
        store.exists() && count("drafts") == Ok(1) && count("snapshots") == Ok(1)
    });
    let server = home.server_pid();
    kill(server, Signal::SIGKILL);
    wait_until("the server ended", || !is_alive(server));
    home.forge(&["start", "--resume"]);
    assert_eq!(home.pane_text("editor"), "oneprecious\n");
}

#[test]
fn the_scratch_buffer_gets_a_name_but_overwrites_nothing() {
    let home = Home::new();
    home.start("editor");
    home.keys("editor", "inotes<Esc>:w README.md<CR>:w new/notes.txt<CR>A!<Esc>:w<CR>");
    assert_eq!([home.read("README.md"), home.read("new/notes.txt")], ["# Demo\n", "notes!\n"]);
}

#[test]
fn indentation_follows_the_file() {
    let home = editing("tabs.go", "func f() {\n\tone()\n}\n");
    home.write("two.js", "if (a) {\n  one()\n}\n");
    home.keys("editor", "jotwo()<Esc>>>:w<CR>:e two.js<CR>j>>:w<CR>");
    assert_eq!(home.read("tabs.go"), "func f() {\n\tone()\n\t\ttwo()\n}\n");
    assert_eq!(home.read("two.js"), "if (a) {\n    one()\n}\n");
}

#[test]
fn edit_wait_works_as_gits_editor_with_and_without_a_workspace() {
    let mut home = Home::new();
    home.set("GIT_EDITOR", "forge edit --wait");
    let mut screen = Screen::open(&home, &["git", "commit", "--allow-empty"], (100, 30));
    screen.wait_for("# Please enter the commit message");
    screen.press("iAlone<Esc>:wq<CR>");
    assert_eq!(screen.wait_for_exit(), 0);
    wait_until("the workspace ended", || home.forge(&["ls"]).is_empty());

    home.start("default");
    home.keys("shell", "git commit --allow-empty<CR>");
    home.wait_for("editor", "# Please enter the commit message");
    home.keys("editor", "iInside<Esc>ZZ");
    home.wait_for("shell", "] Inside");
    assert_eq!(home.git(&["log", "-2", "--format=%s"]), "Inside\nAlone\n");
    assert_eq!(home.each_pane("focused"), json!([false, false, true, false, false]));
}

#[test]
fn what_is_not_a_file_is_refused_at_once() {
    let home = editing("a.txt", "text\n");
    home.run("mkfifo", &["pipe"]).success();
    home.try_forge(&["edit", "pipe"]).fails_with("not a regular file");
    home.try_forge(&["edit", "."]).fails_with("it is a folder");
    let screen = home.attach(&[]);
    screen.wait_for("NORMAL");
    screen.press(":e pipe<CR>");
    screen.wait_for("not a regular file");
    screen.press(":frob<CR>");
    screen.wait_for("Not an editor command: frob");
    assert_eq!(home.pane_text("editor"), "text\n");
}

#[test]
fn undoing_ones_side_of_a_conflict_takes_the_disks() {
    let home = editing("a.txt", "a\nb\n");
    home.keys("editor", "ccmine<Esc>");
    home.write("a.txt", "theirs\nb\n");
    assert_eq!(home.pane_text("editor"), "mine\nb\n");
    home.keys("editor", "u");
    assert_eq!(home.pane_text("editor"), "theirs\nb\n");
}

#[test]
fn writing_under_another_name_writes_what_vim_would_or_nothing() {
    let home = editing("a.txt", "a\nb\n");
    home.keys("editor", "V:w part<CR>x:w %.bak<CR>");
    assert!(!home.path("part").exists());
    assert_eq!([home.read("a.txt"), home.read("a.txt.bak")], ["a\nb\n", "\nb\n"]);
}

#[test]
fn a_block_a_macro_and_a_substitution_that_asks_reach_the_file() {
    let home = Home::new();
    home.write("list.rs", "a 1\nb 1\nc 1\n");
    let screen = home.attach(&["edit", "list.rs"]);
    screen.wait_for("c 1");
    screen.press("<C-v>G");
    screen.wait_for("V-BLOCK");
    screen.press("I-<Esc>");
    screen.wait_for("-c 1");
    screen.press("qq<C-a>j0");
    screen.wait_for("recording @q");
    screen.press("q@q:%s/-/+/c<CR>");
    screen.wait_for("Replace with +?");
    screen.press("ynygcc:w<CR>");
    wait_until("the file is saved", || home.read("list.rs") == "+a 2\n-b 2\n// +c 1\n");
}

#[test]
fn splits_share_the_text_and_open_files_are_listed_and_picked() {
    let home = Home::new();
    home.write("notes.txt", "first\nsecond\n");
    let screen = home.attach(&["--layout", "editor"]);
    screen.press(":e README.md<CR>:e notes.txt<CR>j:vs<CR>");
    screen.wait_until("showed the file twice", |text| text.matches("second").count() == 2);
    screen.press("A!<Esc>");
    screen.wait_until("showed the change twice", |text| text.matches("second!").count() == 2);
    screen.press("<C-w>h:ls<CR>");
    screen.wait_for("notes.txt ●  ·  README.md");
    screen.press(":b READ<CR>");
    screen.wait_for("# Demo");
    screen.press(":b#<CR><C-w><C-w><C-w>q");
    home.wait_for_panes("state", serde_json::json!(["modified"]));
}
