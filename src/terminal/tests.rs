use proptest::prelude::*;

use super::*;

fn terminal(cols: u16, rows: u16, output: &str) -> Terminal {
    let mut terminal = Terminal::new(Size { cols, rows }, 1000);
    // One byte at a time, since a read may end anywhere.
    output.as_bytes().chunks(1).for_each(|byte| terminal.feed(byte));
    terminal
}

#[test]
fn sequences_that_vt100_lacks_are_translated() {
    let check = |output, screen| assert_eq!(terminal(10, 3, output).screen_text(), screen, "{output:?}");
    check("\x1b(0lqk\x1b(Bq", "┌─┐q");
    check("ab\x1b[sxyz\x1b[uC", "abCyz");
    check("abc\r\x1b[4hX\x1b[4lY", "XYbc");
    check("\x1b[?7l0123456789AB", "012345678B");
    check("a\x1bDb\x1bEc", "a\n b\nc");
    check("\x1b[3g\x1b[4G\x1bH\r\tx", "   x");
}

#[test]
fn queries_are_answered() {
    let mut terminal = terminal(10, 3, "\r\nab\x1b[6n\x1b[c");
    assert_eq!(terminal.take_replies(), b"\x1b[2;3R\x1b[?62;22c");
}

#[test]
fn history_joins_wrapped_lines_and_keeps_to_its_limit() {
    let lines: Vec<_> = (0..5000).map(|number| format!("line {number} is wider than the screen")).collect();
    let mut terminal = terminal(10, 3, "");
    terminal.feed((lines.join("\r\n") + "\r\n").as_bytes());
    let text = terminal.transcript().text_from(0);
    assert_eq!(text.lines().collect::<Vec<_>>(), lines[5000 - text.lines().count()..]);
    assert!((1000..=1003).contains(&text.lines().count()));
}

#[test]
fn a_paste_cannot_end_itself() {
    let bytes = terminal(10, 3, "\x1b[?2004h").paste_bytes(b"a\x1b[201~b");
    assert_eq!(String::from_utf8(bytes).unwrap(), "\x1b[200~a␛[201~b\x1b[201~");
}

#[test]
fn the_screen_behind_a_full_screen_program_survives_a_resize() {
    let mut terminal = terminal(20, 4, "a line of nineteen.\r\n$ \x1b[?1049h\x1b[Hfull");
    terminal.resize(Size { cols: 10, rows: 4 });
    assert_eq!(terminal.screen_text(), "full");
    terminal.feed(b"\x1b[?1049lx");
    assert_eq!(terminal.screen_text(), "a line of\nnineteen.\n$ x");
}

proptest! {
    #![proptest_config(crate::seeded_cases(200))]

    #[test]
    fn resizing_loses_no_text(
        lines in prop::collection::vec("[a-z界]{0,30}", 1..12),
        sizes in prop::collection::vec((1..40u16, 1..10u16), 1..5),
    ) {
        let mut terminal = terminal(20, 5, &format!("{}\r\n$", lines.join("\r\n")));
        for (cols, rows) in sizes {
            terminal.resize(Size { cols, rows });
        }
        terminal.feed(b"x");
        prop_assert_eq!(terminal.transcript().text_from(0), format!("{}\n$x", lines.join("\n")));
    }
}
