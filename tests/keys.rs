//! Keymaps, discovering them, and the design's key table.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::json;

use crate::kit::*;

const MINE: &str = "../.config/forge/keymaps/mine.toml";

#[test]
fn every_built_in_file_loads_without_a_fault() {
    let home = Home::new();
    let names = |folder: &str| -> Vec<_> {
        let files = std::fs::read_dir(format!("{}/{folder}", env!("CARGO_MANIFEST_DIR"))).unwrap();
        files.map(|file| file.unwrap().path().file_stem().unwrap().to_str().unwrap().to_owned()).collect()
    };
    let (keymaps, layouts) = (names("keymaps"), names("layouts"));
    for ((theme, keymap), layout) in
        names("themes").iter().zip(keymaps.iter().cycle()).zip(layouts.iter().cycle())
    {
        home.configure(&format!("[tui]\ntheme = \"{theme}\"\nkeymap = \"{keymap}\"\n"));
        assert_eq!(home.try_forge(&["start", "--layout", layout]).err, "");
        home.forge(&["stop"]);
    }
}

#[test]
fn a_keymap_extends_unbinds_and_has_sequences_for_one_kind() {
    let home = Home::new();
    home.configure("[tui]\nkeymap = \"mine\"\n");
    home.write(MINE, "extends = \"tmux\"\n[global]\n\"prefix c\" = false\n\"prefix g s\" = \"pane.split down editor\"\n[shell]\n\"j k\" = \"tab.rename chord\"\n");
    let screen = home.attach_shell();
    screen.press("<C-b>cecho jam<CR>jk");
    screen.wait_for("\njam");
    screen.wait_for(" 1 chord ");
    screen.press("<C-b>gsijk<C-e><Esc>");
    home.wait_for_panes("kind", json!(["shell", "editor"]));
    home.wait_for("editor", "jk");
}

#[test]
fn the_alt_keymap_needs_no_prefix_even_in_the_editor() {
    let home = Home::new();
    home.configure("[tui]\nkeymap = \"alt\"\n");
    let screen = home.attach(&["--layout", "editor"]);
    screen.wait_for("M-q detach");
    screen.press("<M-\\>cat -v<CR><C-b>.<CR>");
    screen.wait_for("^B.");
    screen.press("<M-h>");
    home.wait_for_panes("focused", json!([true, false]));
}

#[test]
fn bindings_work_on_a_cyrillic_layout() {
    let home = Home::new();
    let screen = home.attach_shell();
    // The keys in the places of C and P, and the prefix as kitty's protocol reports it there.
    screen.press("<C-b>с");
    screen.send("\x1b[1080;5u");
    screen.press("зecho привет<CR>");
    home.wait_for("1", "\nпривет");
    assert_eq!(home.each_pane("tab"), json!([1, 2]));
}

#[test]
fn a_pause_the_palette_and_help_all_show_the_live_keymap() {
    let home = Home::new();
    let screen = home.attach(&["--layout", "editor"]);
    screen.wait_for("NORMAL");
    screen.press("<C-b>");
    screen.wait_for("% Split right");
    screen.press(":spldown");
    screen.wait_until("offered the split", |text| {
        text.lines().any(|row| row.contains("Split down") && row.contains("C-b \""))
    });
    screen.press("<CR>");
    home.wait_for_panes("kind", json!(["editor", "shell"]));

    // Neither the folder nor the files existed at the start.
    home.write(MINE, "extends = \"default\"\nprefix = \"C-a\"\n[forge]\nF2 = \"pane.zoom\"\n");
    home.configure("[tui]\nkeymap = \"mine\"\n");
    screen.wait_for("C-a d detach");
    screen.press("<C-a>o<F1>");
    screen.wait_until("listed the new key", |text| {
        text.lines().any(|row| row.contains("F2 ") && row.contains("Zoom"))
    });
    screen.press("q");
    home.write(MINE, "extends = \"default\"\nprefix = \"C-a\"\n[forge]\nF2 = \"pane.fly\"\n");
    screen.wait_for("mine.toml:4: there is no command");
}

#[test]
fn settings_apply_to_running_panes() {
    let home = Home::new();
    home.write("src/file", "");
    let screen = home.attach(&[]);
    screen.wait_for("▸ src");
    let model = Model::playing([]);
    home.use_model(&model);
    screen.wait_for("mock/scripted");
    home.write("forge.toml", "[tui]\nfile_icons = \"none\"\n[terminal]\nscrollback = 5\n");
    screen.wait_for(" src/ ");
    home.keys("shell", "seq 1000<CR>");
    home.wait_for("shell", "\n1000\n$");
    assert_eq!(home.forge(&["pane", "read", "shell", "--history"]).lines().count(), 18 + 5);
}

#[test]
fn the_explorer_and_the_shell_hide_and_come_back() {
    let home = Home::new();
    let screen = home.attach(&[]);
    screen.wait_for("│$ ");
    // In a shell these belong to the program.
    screen.press("cat -v<CR>");
    screen.wait_for("shell · cat -v");
    screen.press("<C-e><C-Space><Esc><Tab><F1><CR>");
    screen.wait_for("^E^@^[");
    for ctrl_backtick in ["\x1b[96;5u", "\x1b[27;5;96~"] {
        screen.send(ctrl_backtick);
        screen.wait_for_no("cat -v");
        screen.send(ctrl_backtick);
        screen.wait_for("shell · cat -v");
    }
    screen.press("<C-b>e<C-Space><C-e>");
    screen.wait_for_no(" files ");
    screen.wait_for_no("cat -v");
    assert_eq!([&home.pane("editor")["rows"], &home.pane("shell")["state"]], [&json!(48), &json!("running")]);
    screen.press("<C-e>");
    screen.wait_for(" files ━");
}

#[test]
fn alt_left_goes_back_through_files_and_panes() {
    let home = Home::new();
    home.write("other.txt", "other\n");
    let screen = home.attach(&[]);
    screen.wait_for("│$ ");
    home.forge(&["edit", "README.md"]);
    home.forge(&["edit", "other.txt"]);
    screen.press("<C-b>g");
    screen.wait_for("+other");
    for title in [" other.txt ━", " README.md ━", " shell ━"] {
        screen.press("<M-Left>");
        screen.wait_for(title);
    }
}

#[test]
fn alt_e_hands_the_file_over_but_esc_then_e_is_a_motion() {
    let mut home = Home::new();
    home.set("VISUAL", "sed -i s/Demo/Edited/");
    let screen = home.attach(&["edit", "README.md"]);
    screen.wait_for("# Demo");
    screen.send("\x1b[101;3u");
    screen.wait_for("# Edited");
    screen.send("0i\x1bea!\x1b");
    screen.wait_for("# Edited!");
}

#[test]
fn the_model_and_the_effort_change_by_key_and_by_chip() {
    let (home, model) = (Home::new(), Model::playing(vec![Reply::text("Hi."); 2]));
    home.use_model(&model);
    let screen = home.attach(&[]);
    screen.wait_for("mock/scripted");
    screen.press("<C-b>e<F4>");
    screen.wait_for("mock/listed");
    screen.press("listed<CR>");
    screen.wait_for("mock/listed · default effort");
    for (keys, footer) in
        [("<M-.>", "low"), ("<M-.>", "medium"), ("<M-,>", "low"), ("<Tab><Tab><Right><CR><Esc>", "medium")]
    {
        screen.press(keys);
        screen.wait_for(&format!("{footer} effort"));
    }
    home.keys("agent", "<Esc>one<CR>");
    screen.wait_for("Hi.");
    assert_eq!(
        [&model.requests()[0].body["model"], &model.requests()[0].body["reasoning_effort"]],
        ["listed", "medium"]
    );
    screen.press("<M-m>");
    screen.wait_for("mock/scripted");
}

#[test]
fn a_queued_message_is_picked_and_cancelled() {
    let (home, model) = (
        Home::new(),
        Model::playing([
            Reply::bash("until [ -e go ]; do sleep 0.01; done"),
            Reply::text("One."),
            Reply::text("Last."),
        ]),
    );
    home.use_model(&model);
    let screen = home.attach(&[]);
    screen.wait_for("mock/scripted");
    screen.press("<C-b>afirst<CR>second<CR>third<CR>");
    screen.wait_for("queued: third");
    screen.press("<C-Up><C-Up>");
    screen.send("\x1b[127;5u");
    screen.wait_for_no("queued: second");
    home.write("go", "");
    screen.wait_for("Last.");
    assert_eq!(model.heard("user"), ["first", "third"]);
}

/// One test, since both halves need a display.
#[test]
fn the_desktops_clipboard_takes_copied_text_and_gives_an_image() {
    let (mut home, model) = (Home::new(), Model::playing([Reply::text("A dot.")]));
    home.use_model(&model);
    let mut display = Background(
        home.command("Xvfb", &["-displayfd", "1", "-nolisten", "tcp", "-noreset"])
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap(),
    );
    let number = BufReader::new(display.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    home.set("DISPLAY", format!(":{number}"));
    let screen = home.attach(&[]);
    screen.wait_for("│$ ");
    screen.press("echo copied$?<CR>");
    screen.wait_for("copied0");
    screen.press("<C-b>[?copied0<CR>yiw");
    wait_until("the clipboard held it", || {
        home.run("xclip", &["-selection", "clipboard", "-out"]).out == "copied0"
    });

    image::RgbaImage::new(4000, 2).save(home.path("dot.png")).unwrap();
    let arguments = ["-quiet", "-selection", "clipboard", "-target", "image/png", "dot.png"];
    let _owner = Background(
        home.command("xclip", &arguments).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap(),
    );
    wait_until("the image was offered", || {
        home.run("xclip", &["-selection", "clipboard", "-out", "-target", "TARGETS"])
            .out
            .contains("image/png")
    });
    screen.press("<C-b>a");
    screen.send("\x1b[118:86;6u");
    screen.wait_for("1 image attached");
    screen.press("what is this<CR>");
    screen.wait_for("A dot.");
    let url = model.requests()[0].body["messages"][1]["content"][0]["image_url"]["url"]
        .as_str()
        .unwrap()
        .to_owned();
    let png = base64::Engine::decode(
        &base64::prelude::BASE64_STANDARD,
        url.strip_prefix("data:image/png;base64,").unwrap(),
    )
    .unwrap();
    assert_eq!(image::load_from_memory(&png).unwrap().width(), 2000);
}

#[test]
fn a_half_edited_file_leaves_the_keys_as_they_were_and_help_can_be_searched() {
    let home = Home::new();
    let keymap = "../.config/forge/keymaps/default.toml";
    home.write(keymap, "extends = \"default\"\nprefix = \"C-a\"\n");
    let screen = home.attach_shell();
    home.write(keymap, home.read(keymap) + "[global");
    screen.wait_for("default.toml");
    screen.press("<C-a>?/zoom");
    screen.wait_for("pane.zoom");
}
