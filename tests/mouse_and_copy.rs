//! The mouse, and copy mode.

use serde_json::json;

use crate::kit::*;

const SHIFT: u8 = 4;
const WHEEL_UP: u8 = 64;
const WHEEL_DOWN: u8 = 65;

#[test]
fn clicks_focus_and_borders_drag() {
    let home = Home::new();
    let screen = home.attach(&[]);
    screen.click(screen.find("No file is open"));
    screen.wait_for(" editor ━");
    screen.drag(0, (26, 10), (40, 12));
    home.wait_for_panes("cols", json!([40, 93, 93, 65, 200]));
    screen.drag(0, (80, 30), (80, 20));
    home.wait_for_panes("rows", json!([48, 19, 28, 48, 48]));
    let file = screen.find("README.md");
    (0..2).for_each(|_| screen.click(file));
    screen.wait_for("# Demo");
    screen.click(screen.find("2 review"));
    screen.wait_for("No changes");
}

#[test]
fn a_drag_or_a_double_click_selects_within_one_pane() {
    let home = Home::new();
    let screen = home.attach_shell();
    screen.press("clear; printf 'one %s\\nthree\\n' src/two.rs:7<CR><C-b>%echo neighbour$?<CR>");
    screen.wait_for("neighbour0");
    let (x, y) = screen.find("one src/two.rs:7");
    screen.drag(0, (x + 4, y), (150, y + 1));
    screen.wait_for_copy("src/two.rs:7\nthree");
    (0..2).for_each(|_| screen.click((x + 9, y)));
    screen.wait_for_copy("src/two.rs:7");
    screen.press("echo got <C-b>]<CR>");
    screen.wait_for("\ngot src/two.rs:7");

    home.write("README.md", "# Demo\nadded words\n");
    home.forge(&["edit", "README.md"]);
    let (x, y) = screen.find("added words");
    screen.drag(0, (x, y), (x + 4, y));
    screen.wait_for_copy("added");
    home.forge(&["diff"]);
    let (x, y) = screen.find("+added words");
    (0..2).for_each(|_| screen.click((x + 8, y)));
    screen.wait_for_copy("words");
}

#[test]
fn the_wheel_scrolls_history_pagers_and_the_editor() {
    let home = Home::new();
    let screen = home.attach_shell();
    screen.press("seq -f 'n%g.' 200 | tee long<CR>");
    screen.wait_for("n200.");
    screen.mouse(WHEEL_UP, (5, 5), 'M');
    screen.wait_for("n151.");
    screen.mouse(WHEEL_DOWN, (5, 5), 'M');
    screen.press("less long<CR>");
    screen.wait_for("n47.");
    screen.mouse(WHEEL_DOWN, (5, 5), 'M');
    screen.wait_for("n50.");
    screen.press("q<C-b>:tab.new editor<CR>:e long<CR>");
    screen.wait_for(" 1 n1.");
    screen.mouse(WHEEL_DOWN, (5, 5), 'M');
    screen.wait_for("50 n50.");
}

#[test]
fn a_program_that_asks_gets_the_mouse_unless_shift_is_held() {
    let home = Home::new();
    let screen = home.attach_shell();
    screen.press("<C-b>%clear; printf '\\e[?1003h\\e[?1006hready%s\\n' $?; cat -v<CR>");
    let (x, y) = screen.find("ready0");
    wait_until("movements were asked for", || {
        screen.seen().terminal.screen().mouse_protocol_mode() == vt100::MouseProtocolMode::AnyMotion
    });
    screen.drag(0, (x + 2, y + 3), (0, y + 4));
    screen.wait_for("^[[<0;3;4M^[[<32;1;5M^[[<0;1;5m");
    screen.drag(SHIFT, (x, y), (x + 4, y));
    screen.wait_for_copy("ready");
    assert_eq!(home.pane_text("2").matches("^[[<").count(), 3);
}

#[test]
fn copy_mode_searches_all_history_as_you_type_and_joins_wrapped_lines() {
    let home = Home::new();
    let screen = home.attach_shell();
    screen.press("clear; printf '\\e[31mError\\e[m 41: %0300d end\\n' 7; seq 50000; echo done$?<CR>");
    screen.wait_for("done0");
    screen.press("<C-b>[?error \\d+:");
    screen.wait_for("Error 41: 000");
    screen.press("<CR>");
    screen.wait_for("copy 1/");
    screen.press("wv$hy");
    screen.wait_for_copy(&format!("41: {:0300} end", 7));
    screen.wait_for("done0");

    screen.press(r"<C-b>[gg/^\(31\)\+$<CR>nVj<CR>");
    screen.wait_for_copy("3131\n3132\n");
    screen.press("<C-b>[/nowhere<CR>");
    screen.wait_for("Pattern not found: nowhere");
    screen.press("gg");
    assert_eq!(screen.cell_at("Error 41").fgcolor(), vt100::Color::Idx(1));
}

#[test]
fn a_scrolled_view_stays_put_and_one_key_opens_it_in_the_editor() {
    let home = Home::new();
    home.configure("[terminal]\nscrollback = 300\n");
    let screen = home.attach_shell();
    screen.press(
        "clear; seq -f 'old%g.' 200; until [ -e go ]; do sleep 0.01; done; seq 50000; echo done$?<CR>",
    );
    screen.wait_for("old200.");
    screen.press("<C-b><PageUp>");
    screen.wait_for("old108.");
    home.write("go", "");
    home.wait_for("shell", "done0");
    screen.press("k");
    screen.wait_for("copy 154/");
    screen.wait_for("old108.");
    screen.press("o");
    screen.wait_for("154:1");
    assert!(home.pane_text("editor").starts_with("old1.\nold2.\n"));

    screen.press("<C-b>o<C-b>h");
    home.wait_for("editor", "50000\ndone0");
}
