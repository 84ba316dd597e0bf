//! The explorer and the diff pane.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;

use crate::kit::*;

#[test]
fn the_tree_opens_folders_and_shows_gits_status() {
    let home = Home::new();
    home.write("src/lib.rs", "");
    home.write(".gitignore", "target\n");
    home.commit();
    home.write("src/lib.rs", "changed");
    home.write("target/junk", "");
    home.write("new\x1b[2J", "");
    home.start("default");
    assert_eq!(home.pane_text("files"), "▸ src  M\n  .gitignore\n  new^[[2J  ?\n  README.md\n");
    home.keys("files", "lj<CR>");
    assert_contains(&home.pane_text("files"), "▾ src  M\n    lib.rs  M\n");
    assert_eq!(home.pane_text("editor"), "changed\n");
    home.keys("files", "hh");
    assert_contains(&home.pane_text("files"), "▸ src");
}

#[test]
fn both_follow_the_disk_by_themselves() {
    let home = Home::new();
    let screen = home.attach(&[]);
    screen.wait_for("README.md");
    home.write("appeared.txt", "");
    screen.wait_for("appeared.txt");
    home.commit();
    screen.press("<C-b>2");
    screen.wait_for("No changes");
    home.write("new/deep/file.txt", "first\n");
    screen.wait_for("+first");
    home.write("new/deep/file.txt", "second\n");
    screen.wait_for("+second");
    home.commit();
    screen.wait_for("No changes");
}

#[test]
fn the_diff_names_every_kind_of_change_and_leads_to_its_line() {
    let home = Home::new();
    for (name, text) in [
        ("edited", "1\n2\n3\n4\n5\n6\n"),
        ("gone", "x\n"),
        ("old name", "a\nb\nc\n"),
        ("becomes link", "y\n"),
    ] {
        home.write(name, text);
    }
    home.commit();
    home.write("edited", "1\n2\n3\n4\n5\nsix\n");
    home.write("image", b"\0\x01");
    home.git(&["mv", "old name", "renamed"]);
    home.run("sh", &["-c", "rm gone; ln -sf edited 'becomes link'"]).success();
    fs::write(home.repo.join(OsStr::from_bytes(b"z\xff")), "odd\n").unwrap();
    home.start("default");
    home.forge(&["diff"]);
    assert_eq!(home.pane("diff")["focused"], true);
    let diff = home.pane_text("diff");
    for part in [
        "M becomes link  +1 −1",
        "M edited  +1 −1\n@@ -3,4 +3,4 @@\n 3\n 4\n 5\n-6\n+six\n",
        "D gone  +0 −1",
        "? image  +0 −0\nbinary file",
        "R old name → renamed",
        "+odd",
    ] {
        assert_contains(&diff, part);
    }
    home.keys("diff", "}]5j<CR>");
    home.keys("editor", "A!<Esc>");
    assert_contains(&home.pane_text("editor"), "six!");
}

#[test]
fn diff_takes_a_revision_as_a_revision_only() {
    let home = Home::new();
    home.write("README.md", "# Second\n");
    home.commit();
    home.start("shell");
    home.forge(&["diff", "HEAD~1"]);
    assert_contains(&home.pane_text("diff"), "-# Demo\n+# Second");
    home.try_forge(&["diff", "nowhere"]).fails_with("cannot compare with `nowhere`");
    home.try_forge(&["diff", "--", "--output=written"]).fails_with("cannot compare");
}

#[test]
fn a_folder_without_git_or_commits_says_so_or_works() {
    let home = Home::new();
    fs::remove_dir_all(home.path(".git")).unwrap();
    home.start("default");
    assert_contains(&home.pane_text("diff"), "not a Git repository");
    home.git(&["init"]);
    home.git(&["add", "README.md"]);
    assert_contains(&home.pane_text("diff"), "A README.md  +1 −0");
}

#[test]
fn programs_in_the_repos_config_cannot_act_through_forges_git_calls() {
    let home = Home::new();
    home.write(".gitattributes", "README.md filter=trap\n");
    home.commit();
    home.git(&["config", "filter.trap.clean", "touch ../sprung; cat"]);
    home.write("README.md", "# Diff\n");
    home.start("default");
    assert_contains(&home.pane_text("diff"), "+# Diff");
    assert!(!home.path("../sprung").exists());
    home.git(&["diff"]);
    assert!(home.path("../sprung").exists());
}
