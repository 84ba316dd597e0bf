//! A broken file gives its name, line and cause, and the workspace still opens.

use serde_json::json;

use crate::kit::*;

const CONFIG: &str = "../.config/forge/config.toml";
const LAYOUT: &str = ".forge/layouts/default.toml";
const KEYMAP: &str = "../.config/forge/keymaps/default.toml";
const THEME: &str = "../.config/forge/themes/forge-dark.toml";

#[test]
fn each_fault_is_named() {
    let nested = format!("[[tab]]\nrows = {}", "[{ rows = ".repeat(500));
    let faults: [(&str, &[u8], &str); 14] = [
        (CONFIG, b"[tui]\ntheme = \n", "config.toml:2: "),
        (
            CONFIG,
            b"[terminal]\n\nscrollback = \"lots\"\n",
            "config.toml:3: terminal.scrollback is ignored: invalid type: string",
        ),
        (
            CONFIG,
            b"[editor]\nauto_indnet = true\n",
            "config.toml:2: editor.auto_indnet is ignored: unknown field",
        ),
        (
            CONFIG,
            b"[tui]\ntheme = \"neon\"\n",
            "config.toml:2: tui.theme is ignored: there is no theme `neon`",
        ),
        ("forge.toml", b"#\n# caf\xe9\n", "forge.toml:2: this is not UTF-8"),
        (
            LAYOUT,
            b"[[tab]]\nrows = [\n{},\n{ kind = \"browser\" }]\n",
            "default.toml:4: `browser` is not a kind of pane",
        ),
        (LAYOUT, b"[[tab]]\nrows = [\n{ size = \"big\" }, {}]\n", "default.toml:3: a size is"),
        (LAYOUT, b"", "default.toml:1: a layout needs at least one"),
        (LAYOUT, nested.as_bytes(), "default.toml:2: "),
        (KEYMAP, b"[global\n", "default.toml:1: "),
        (
            KEYMAP,
            b"extends = \"default\"\n[global]\n\"prefix y\" = \"pane.fly\"\n",
            "default.toml:3: there is no command `pane.fly`",
        ),
        (
            KEYMAP,
            b"extends = \"default\"\n[global]\n\"Hyper+y\" = \"help\"\n",
            "default.toml:3: `Hyper+y` is not a key",
        ),
        (THEME, b"[palette]\nred = \"#12\"\n", "forge-dark.toml:2: `#12` is not a colour"),
        (THEME, b"[styles]\n\nbordr = \"red\"\n", "forge-dark.toml:3: unknown style `bordr`"),
    ];
    let home = Home::new();
    for (file, contents, report) in faults {
        home.write(file, contents);
        let outcome = home.try_forge(&["start"]);
        assert_contains(&outcome.err, report);
        assert_eq!(outcome.err.lines().count(), 1, "{}", outcome.err);
        assert_eq!(home.panes().len(), 5);
        home.forge(&["stop"]);
        std::fs::remove_file(home.path(file)).unwrap();
    }
}

#[test]
fn faults_show_on_screen_and_the_good_lines_and_keys_still_work() {
    let home = Home::new();
    home.configure("[tui]\nfile_icons = \"none\"\nkeymap = 3\n");
    home.write(KEYMAP, "prefix = ");
    home.write("src/file", "");
    let screen = home.attach(&[]);
    screen.wait_for("config.toml:3: tui.keymap is ignored");
    screen.wait_for("keymaps/default.toml:1: ");
    screen.wait_for(" src/ ");
    screen.press("<C-b>c");
    screen.wait_for("3 shell");
    screen.wait_for_no("keymaps/default.toml");
    screen.press("<C-b>~");
    screen.wait_for("keymaps/default.toml:1: ");
}

#[test]
fn files_as_people_save_them_mean_the_same() {
    let home = Home::new();
    home.write(
        LAYOUT,
        "\u{feff}[[Tab]]\r\nColumns = [{ Kind = \"Editor\" }, { KIND = \"SHELL\", size = \"25 %\" }]\r\n",
    );
    let theme = "\u{feff}[Palette]\r\nAccent = \"#010203\"\r\n";
    home.write(
        "../.config/forge/themes/Mine.TOML",
        theme.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(),
    );
    home.configure("\u{feff}[TUI]\r\nTheme = \"MINE\"\r\nfile_icons = \"None\"\r\n[providers.Local]\r\napi = \"Chat\"\r\nbase_url = \"http://127.0.0.1:1\"\r\n");
    assert_eq!(home.try_forge(&["start"]).err, "");
    assert_eq!(home.each_pane("cols"), json!([149, 50]));
    assert_eq!(home.attach(&[]).cell_at("1 editor").bgcolor(), vt100::Color::Rgb(1, 2, 3));
}
