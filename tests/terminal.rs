//! What passes between a program in a pane and the user's terminal.

use serde_json::json;

use crate::kit::*;

/// Starts a program that prints `request`, and then writes all its input to the file `input`.
fn listener(home: &Home, request: &str) -> Screen {
    home.write("request", request);
    home.write_program("listen", "stty raw -echo; cat request; echo listening; exec cat > input");
    let screen = home.attach_shell();
    screen.press("./listen<CR>");
    screen.wait_for("listening");
    screen
}

#[track_caller]
fn wait_for_input(home: &Home, expected: &str) {
    eventually(|| {
        let input = std::fs::read(home.path("input")).unwrap_or_default();
        let start = String::from_utf8_lossy(&input[..input.len().min(200)]).into_owned();
        (input == expected.as_bytes()).then_some(()).ok_or(format!("got {} bytes: {start:?}", input.len()))
    });
}

fn raw(screen: &Screen) -> String {
    String::from_utf8_lossy(&screen.seen().raw).into_owned()
}

#[track_caller]
fn wait_for_raw(screen: &Screen, bytes: &str) {
    wait_until(&format!("the terminal gets {bytes:?}"), || raw(screen).contains(bytes));
}

/// Has the shell print `output`, and waits for its next prompt.
fn print(home: &Home, screen: &Screen, output: impl AsRef<[u8]>) {
    home.write("output", output);
    screen.press("cat output; echo printed$?<CR>");
    screen.wait_for("printed0");
}

#[test]
fn keys_from_either_protocol_arrive_in_the_one_that_the_program_asked_for() {
    // Shift+Enter from kitty, Ctrl+; from xterm, Esc and a colon from a quick typist, and a lone Esc.
    let typed = "\x1b[13;2u\x1b[27;5;59~\x1b:\x1b";
    for (request, expected) in [
        ("", "\r;\x1b:\x1b"),
        ("\x1b[>1u", "\x1b[13;2u\x1b[59;5u\x1b:\x1b[27u"),
        ("\x1b[>4;2m", "\x1b[27;2;13~\x1b[27;5;59~\x1b:\x1b"),
    ] {
        let home = Home::new();
        let screen = listener(&home, request);
        assert_contains(&raw(&screen), "\x1b[>4;2m\x1b[>5u");
        screen.send(typed);
        wait_for_input(&home, expected);
    }
}

#[test]
fn questions_are_answered_but_not_about_the_clipboard_or_the_title() {
    let home = Home::new();
    let _screen = listener(&home, "\x1b]52;c;?\x07\x1b]2;x\x07\x1b[21t\x1b[3;4H\x1b[6n\x1b[18t\x1b[?2026$p");
    wait_for_input(&home, "\x1b[3;4R\x1b[8;48;200t\x1b[?2026;2$y");
}

#[test]
fn a_paste_of_ten_megabytes_arrives_byte_for_byte() {
    let home = Home::new();
    let screen = listener(&home, "\x1b[?2004h");
    let paste = format!("\x1b[200~{}\x1b[201~", "é\t\x02d\x1b[A\r\n".repeat(1 << 20));
    screen.send(&paste);
    wait_for_input(&home, &paste);
}

#[test]
fn a_paste_that_nobody_reads_holds_up_neither_other_panes_nor_an_interrupt() {
    let home = Home::new();
    let screen = home.attach_shell();
    screen.press("stty -icanon -echo; echo deaf$?; sleep 1000<CR>");
    screen.wait_for("deaf0");
    screen.send(format!("\x1b[200~{}\x1b[201~", "x".repeat(1 << 20)));
    screen.press("<C-b>%echo other$?<CR>");
    screen.wait_for("other0");
    screen.press("<C-b>o<C-c>");
    screen.wait_for("✗ 130");
}

#[test]
fn focus_follows_the_pane_and_the_window() {
    let home = Home::new();
    let screen = listener(&home, "\x1b[?1004h");
    screen.press("<C-b>%<C-b>o");
    screen.send("\x1b[O\x1b[I");
    wait_for_input(&home, &"\x1b[O\x1b[I".repeat(2));
}

#[test]
fn a_frame_that_never_ends_is_shown_in_the_end() {
    // The listener's own greeting is inside the frame.
    listener(&Home::new(), "\x1b[?2026h").wait_for("listening");
}

#[test]
fn styles_links_and_signals_reach_the_terminal() {
    let home = Home::new();
    let screen = listener(
        &home,
        "\x1b]12;#ff8000\x07a\x1b[9ms\x1b[m \x1b[4:3;58;2;1;2;3mc\x1b[m \x1b]8;;file:///x\x07l\x1b]8;;\x07\x1b[5 q\x07\
         \x1b]2;my title\x07\x1b]777;notify;Build;done\x07\x1b]52;c;aGk=\x07",
    );
    for bytes in [
        "a\x1b[9ms",
        "]12;#ff8000",
        "4:3",
        "58:2::1:2:3",
        ";file:///x\x1b\\l",
        "\x1b[5 q",
        "\x07",
        "my title\x1b\\",
    ] {
        wait_for_raw(&screen, bytes);
    }
    wait_for_raw(&screen, "\x1b]9;demo: Build: done\x1b\\");
    screen.wait_for_copy("hi");
}

#[test]
fn a_bell_marks_its_tab_until_that_is_shown() {
    let home = Home::new();
    let screen = home.attach_shell();
    screen.press("<C-b>c");
    screen.wait_for(" 2 shell");
    home.keys("1", r"printf '\a'<CR>");
    screen.wait_for(" 1 shell! ");
    screen.press("<C-b>1");
    screen.wait_for("printf");
    screen.press("<C-b>2echo back$?<CR>");
    screen.wait_for("back0");
    screen.wait_for_no("shell!");
}

#[test]
fn a_new_pane_opens_in_the_folder_that_a_program_reports() {
    let home = Home::new();
    home.write("a b/file", "");
    let screen = listener(&home, &format!("\x1b]7;file://{}/a%20b\x07", home.repo.display()));
    screen.press("<C-b>%echo in $(basename \"$PWD\")<CR>");
    screen.wait_for("in a b");
}

#[test]
fn no_output_bends_a_border_or_gets_out_unfiltered() {
    let home = Home::new();
    let screen = home.attach_shell();
    screen.press("<C-b>%echo right$?<CR><C-b>o");
    screen.wait_for("right0");
    let border = screen.find("┬").0;
    let text = "x界e\u{301}👩\u{200d}💻❤\u{fe0f}🇺🇦\u{fffd}\u{202e}".repeat(60);
    let escapes = "\x1b[999C\x1b[999@\x1b_Gleak\x1b\\\x1bPtmux;leak\x1b\\\x1b]1337;leak\x07\u{9b}5i\x1b[5i";
    print(&home, &screen, [text.as_bytes(), b"\xff\xe7\x95", escapes.as_bytes(), b"\n"].concat());
    let is_border = |row| screen.seen().terminal.screen().cell(row, border).unwrap().contents() == "│";
    assert!((1..49).all(is_border), "{}", screen.text());
    screen.wait_for("right0");
    ["leak", "\u{9b}", "[5i"].into_iter().for_each(|part| assert_lacks(&raw(&screen), part));
}

#[test]
fn narrowing_and_widening_loses_no_text_and_leaves_one_prompt() {
    let home = Home::new();
    let prompt = format!("{}> ", "long-prompt-".repeat(5));
    let screen = home.attach_shell();
    screen.resize((120, 20));
    home.wait_for_panes("cols", json!([120]));
    screen.press(&format!("PS1='{prompt}'; clear; seq -f 'line %0100g' 30<CR>typed"));
    screen.wait_for("> typed");
    let before = home.forge(&["pane", "read", "shell", "--history"]);
    for (cols, key) in [(40, "a"), (120, "b")] {
        screen.resize((cols, 20));
        home.wait_for_panes("cols", json!([cols]));
        screen.press(key);
        home.wait_for("shell", if cols == 40 { "typeda" } else { "typedab" });
    }
    assert_eq!(
        home.forge(&["pane", "read", "shell", "--history"]).trim_end(),
        before.trim_end().to_owned() + "ab"
    );
}

#[test]
fn reset_recovers_from_noise_and_an_endless_string_costs_bounded_memory() {
    let home = Home::new();
    let screen = home.attach_shell();
    let noise =
        (0..100_000u32).map(|index| (index.wrapping_mul(index).wrapping_mul(2_654_435_761) >> 24) as u8);
    home.write("noise", Vec::from_iter(noise));
    screen.press(
        r"cat noise; printf '\e(0\e[5;6r\e]2;'; head -c 60M /dev/zero | tr '\0' x; reset; echo quite$?<CR>",
    );
    screen.wait_for("\nquite0");
    let status = std::fs::read_to_string(format!("/proc/{}/status", home.server_pid())).unwrap();
    let peak = status.split_once("VmHWM:").unwrap().1.split_whitespace().next().unwrap();
    assert!(peak.parse::<u32>().unwrap() < 55 << 10, "{peak} KiB");
}
