//! Themes, and what becomes of their colours.

use vt100::Color;

use crate::kit::*;

const FORGE_DARK: Color = Color::Rgb(0x10, 0x12, 0x16);
const GRUVBOX: Color = Color::Rgb(0x28, 0x28, 0x28);
const SOLARIZED_LIGHT: Color = Color::Rgb(0xfd, 0xf6, 0xe3);

/// Of the explorer and of the chat, which is another process.
#[track_caller]
fn wait_for_background(screen: &Screen, color: Color) {
    screen.wait_until(&format!("had the background {color:?}"), |_| {
        let seen = screen.seen();
        [5, 195].into_iter().all(|x| seen.terminal.screen().cell(40, x).unwrap().bgcolor() == color)
    });
}

#[test]
fn the_picker_previews_and_enter_keeps_while_esc_reverts() {
    let home = Home::new();
    home.configure("\u{feff}# Mine\r\n[TUI]\r\nTheme = \"forge-dark\" # for now\r\n");
    let screen = home.attach(&[]);
    screen.wait_for("No model is set up");
    screen.press("<C-b>a/theme<CR>");
    screen.wait_for("Esc reverts");
    screen.press("gruv");
    wait_for_background(&screen, GRUVBOX);
    screen.press("<Esc>");
    wait_for_background(&screen, FORGE_DARK);

    screen.press("<C-b>:theme<CR>gruv<CR>");
    wait_until("the choice was saved", || {
        home.read("../.config/forge/config.toml")
            == "\u{feff}# Mine\r\n[TUI]\r\nTheme = \"gruvbox-dark\" # for now\r\n"
    });
    screen.press("/theme solarized-light<CR>");
    wait_for_background(&screen, SOLARIZED_LIGHT);
    screen.press("/theme neon<CR>");
    screen.wait_for("there is no theme `neon`");
}

#[test]
fn a_users_file_overrides_a_theme_and_applies_at_once() {
    let home = Home::new();
    let screen = home.attach(&[]);
    wait_for_background(&screen, FORGE_DARK);
    home.write("../.config/forge/themes/forge-dark.toml", "[palette]\nbackground = \"#010203\"\n");
    wait_for_background(&screen, Color::Rgb(1, 2, 3));
    home.write(".forge/themes/ours.toml", "extends = \"gruvbox-dark\"\n");
    home.write("forge.toml", "[tui]\ntheme = \"ours\"\n");
    wait_for_background(&screen, GRUVBOX);
}

#[test]
fn system_follows_the_terminal_between_light_and_dark() {
    let home = Home::new();
    home.configure("[tui]\ntheme = \"system\"\n");
    let screen = home.attach(&[]);
    let times_asked = || String::from_utf8_lossy(&screen.seen().raw).matches("\x1b]11;?").count();
    wait_until("the background was asked for", || times_asked() == 1);
    screen.send("\x1b]11;rgb:ffff/ffff/ffff\x1b\\");
    wait_until("it turned light", || screen.cell_at("1 code").bgcolor() == Color::Rgb(0xa8, 0x52, 0x0a));
    wait_for_background(&screen, Color::Default);
    screen.send("\x1b[?997;1n");
    wait_until("it was asked for again", || times_asked() == 2);
    screen.send("\x1b]11;rgb:00/00/00\x07");
    wait_until("it turned dark", || screen.cell_at("1 code").bgcolor() == Color::Rgb(0xf2, 0xa6, 0x5a));
    assert_lacks(&home.pane_text("shell"), "rgb");
}

#[test]
fn colours_degrade_to_what_each_terminal_has() {
    let mut home = Home::new();
    home.environment.remove("COLORTERM");
    let palette = home.attach(&[]);
    wait_for_background(&palette, Color::Idx(233));
    home.set("TERM", "xterm");
    let basic = home.attach(&[]);
    basic.wait_for("No model is set up");
    wait_for_background(&basic, Color::Idx(0));
    assert_lacks(&String::from_utf8_lossy(&palette.seen().raw), "8;2;");
    assert_lacks(&String::from_utf8_lossy(&basic.seen().raw), "8;5;");
}

#[test]
fn no_color_leaves_only_weight_and_reverse() {
    let mut home = Home::new();
    home.set("NO_COLOR", "1");
    let screen = home.attach(&[]);
    screen.wait_for("No model is set up");
    assert!(screen.cell_at("1 code").inverse());
    let colour = regex::bytes::Regex::new(r"\x1b\[([0-9]+;)*([349][0-8]|10[0-7])(;[0-9;]*)?m").unwrap();
    assert!(!colour.is_match(&screen.seen().raw));
}
