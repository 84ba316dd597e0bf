use proptest::prelude::*;
use ratatui::style::{Color, Modifier};

use super::*;
use crate::keys::Input;
use crate::text::Lines;

fn fed(cols: u16, rows: u16, reads: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Terminal {
    let mut terminal = Terminal::new(Size { cols, rows }, 1000);
    reads.into_iter().for_each(|read| terminal.feed(read.as_ref()));
    terminal.finish();
    terminal
}

/// Fed one byte at a time, since a read may end anywhere.
fn terminal(cols: u16, rows: u16, output: &str) -> Terminal {
    fed(cols, rows, output.as_bytes().chunks(1))
}

fn canvas(terminal: &mut Terminal) -> Buffer {
    let size = terminal.front().grid.size();
    let mut canvas = Buffer::empty(Rect::new(0, 0, size.cols, size.rows));
    let area = canvas.area;
    terminal.draw(&mut canvas, area, Style::new(), true);
    canvas
}

#[track_caller]
fn check(output: &str, screen: &str) {
    assert_eq!(terminal(10, 4, output).screen_text(), screen, "{output:?}");
}

#[derive(serde::Deserialize)]
struct Case {
    id: String,
    cols: u16,
    rows: u16,
    input: String,
    screen: Vec<String>,
}

/// The cases whose screen differs, when their input is cut in each of the ways that `cuts` gives.
fn failures(lines: &str, cuts: impl Fn(&[u8]) -> Vec<Vec<&[u8]>>) -> Vec<String> {
    let fault = |case: Case| {
        let expected = case.screen.join("\n");
        let screens = cuts(case.input.as_bytes())
            .into_iter()
            .map(|reads| fed(case.cols, case.rows, reads).screen_text());
        let wrong = screens.into_iter().find(|screen| screen != expected.trim_end_matches('\n'))?;
        Some(format!(
            "{} {:?}\n{wrong}\ninstead of\n{expected}",
            case.id,
            &case.input[..case.input.floor_char_boundary(600)]
        ))
    };
    lines.lines().filter_map(|line| fault(serde_json::from_str(line).unwrap())).collect()
}

#[test]
fn generated_cases_match_two_other_terminals_wherever_they_are_cut() {
    let cases = include_str!("../../tests/data/terminal.jsonl");
    assert_eq!(cases.lines().count(), 600);
    let failures = failures(cases, |input| {
        (0..input.len())
            .map(|at| vec![&input[..at], &input[at..]])
            .chain([input.chunks(1).collect()])
            .collect()
    });
    assert!(
        failures.is_empty(),
        "{} fail:\n{}",
        failures.len(),
        failures[..failures.len().min(6)].join("\n")
    );
}

#[test]
fn recordings_of_real_programs_give_the_screens_that_tmux_showed() {
    let recordings = include_str!("../../tests/data/recordings.jsonl");
    assert_eq!(recordings.lines().count(), 8);
    let failures =
        failures(recordings, |input| [1, 7, 61, 4095].map(|size| input.chunks(size).collect()).into());
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn column_margins_confine_scrolling_wrapping_and_editing() {
    let grid = "abcde\r\nfghij\r\nklmno\x1b[?69h\x1b[2;4s";
    check(&format!("{grid}\x1b[S"), "aghie\nflmnj\nk   o");
    check(&format!("{grid}\x1b[1;2H\x1b[L"), "a   e\nfbcdj\nkghio\n lmn");
    check(&format!("{grid}\x1b[1;2H\x1b[P"), "acd e\nfghij\nklmno");
    check(&format!("{grid}\x1b[1;2H12345\r6"), "a123e\nf65ij\nklmno");
}

#[test]
fn what_the_cases_leave_out() {
    check("\x1b[3;4rtop\x1b[H\x1bMx", "xop");
    check("a\x1b[20h\nb", "a\nb");
    check("a\x1b[?3hb\x1b[?40h\x1b[?3lc", "c");
    check("\x1b(0\x1b[4h\x1b[?7l\x1b[!pq\rq", "q");
    check("head\r\n\x1bl1\r\n2\r\n3\r\n4", "head\n2\n3\n4");
    check("\x1b(A#", "£");
    check("a\u{fffd}b\u{9b}c", "a\u{fffd}bc");
    assert_eq!(fed(10, 2, [&b"a\xffb\xe2\x82"[..], b"\x1b[mc"]).screen_text(), "a\u{fffd}b\u{fffd}c");
}

#[test]
fn new_blanks_take_only_the_background() {
    for operation in ["\x1b[K", "\x1b[2J", "\x1b[L", "\x1b[9M", "\x1b[9@", "\x1b[9P", "\x1b[9S", "\x1bM"] {
        let cell = canvas(&mut terminal(5, 2, &format!("text\r\x1b[4;7;44m{operation}")))[(1, 0)].clone();
        assert_eq!(
            (cell.symbol(), cell.bg, cell.modifier),
            (" ", Color::Indexed(4), Modifier::empty()),
            "{operation:?}"
        );
    }
}

#[test]
fn queries_are_answered_but_never_with_the_clipboard_or_the_title() {
    let answer = |query: &str| {
        let mut terminal = terminal(10, 4, "");
        terminal.set_default_colors([[255; 3], [1, 2, 3]]);
        terminal.feed(query.replace('⎋', "\x1b").as_bytes());
        String::from_utf8(terminal.take_replies()).unwrap().replace('\x1b', "⎋")
    };
    for (query, expected) in [
        ("⎋[c", "⎋[?62;22;52c"),
        ("\r\n0123456789⎋[6n", "⎋[2;10R"),
        ("⎋[2;4r⎋[?6h⎋[6n", "⎋[1;1R"),
        ("⎋[?2004h⎋[?2004$p⎋[?2026$p⎋[?9999$p⎋[4$p", "⎋[?2004;1$y⎋[?2026;2$y⎋[?9999;0$y⎋[4;2$y"),
        ("⎋[>q", concat!("⎋P>|forge ", env!("CARGO_PKG_VERSION"), "⎋\\")),
        ("⎋[18t", "⎋[8;4;10t"),
        ("⎋]11;?\x07⎋]10;?⎋\\", "⎋]11;rgb:0101/0202/0303\x07⎋]10;rgb:ffff/ffff/ffff⎋\\"),
        ("⎋]4;1;rgb:10/20/30\x07⎋]4;1;?\x07", "⎋]4;1;rgb:1010/2020/3030\x07"),
        ("⎋[>1u⎋[=4;2u⎋[?u⎋[?1049h⎋[?u⎋[?1049l⎋[<u⎋[?u", "⎋[?5u⎋[?0u⎋[?0u"),
        ("⎋[4:3m⎋P$qm⎋\\", "⎋P1$r0;4:3m⎋\\"),
        ("⎋]52;c;aGk=\x07⎋]52;c;?\x07⎋]2;title\x07⎋[21t", ""),
    ] {
        assert_eq!(answer(query), expected);
    }
}

#[test]
fn rare_styles_survive_history_and_outnumbering_their_table() {
    let mut terminal = terminal(
        10,
        4,
        "\x1b[9;4:3;58;5;1;1;2m\x1b]8;;file:///a b\x1b\\x\x1b]8;;\x07\x1b[0;38;2;1;0;0my\x1b[m\r\n\x1b[?1049h",
    );
    (0..40_000).for_each(|number| terminal.feed(format!("\r\x1b]8;;n:{number}\x07z").as_bytes()));
    assert_eq!(crate::cells::symbol_and_link(&canvas(&mut terminal)[(0, 1)]), ("z", Some(";n:39999")));
    terminal.feed(b"\x1b[?1049l");
    terminal.resize(Size { cols: 2, rows: 2 });
    let canvas = canvas(&mut terminal);
    let (x, y) = (&canvas[(0, 0)], &canvas[(1, 0)]);
    assert_eq!(crate::cells::symbol_and_link(x), ("x", Some(";file:///a b")));
    assert_eq!(
        x.modifier,
        crate::cells::with_underline(Modifier::CROSSED_OUT | Modifier::BOLD | Modifier::DIM, 3)
    );
    assert_eq!(
        (x.underline_color, y.fg, y.modifier),
        (Color::Indexed(1), Color::Rgb(1, 0, 0), Modifier::empty())
    );
}

#[test]
fn a_synchronised_frame_shows_only_whole() {
    let mut terminal = terminal(10, 2, "old");
    terminal.feed(b"\x1b[?2026h\rnew\x1b[?20");
    assert_eq!(terminal.screen_text(), "old");
    terminal.feed(b"26l\x1b[?2026h!");
    assert_eq!(terminal.screen_text(), "new");
}

#[test]
fn history_joins_wrapped_lines_and_keeps_to_its_limit() {
    let lines: Vec<_> = (0..5000).map(|number| format!("line {number} is wider than the screen")).collect();
    let text = fed(10, 3, [lines.join("\r\n") + "\r\n"]).transcript().text_from(0);
    assert_eq!(text.lines().collect::<Vec<_>>(), lines[5000 - text.lines().count()..]);
    assert!((1000..=1003).contains(&text.lines().count()));
}

#[test]
fn lines_enter_history_from_a_region_at_the_top_and_from_a_clear() {
    let history = |output| terminal(10, 4, output).transcript().text_from(0);
    assert_eq!(history("\x1b[4Hstatus\x1b[1;2r1\r\n2\r\n3\r\n4"), "1\n2\n3\n4\n\nstatus");
    assert_eq!(history("\x1b[2;3r\x1b[2H1\r\n2\r\n3"), "\n2\n3");
    assert_eq!(history("1\r\n2\x1b[H\x1b[2J3"), "1\n2\n3");
    assert_eq!(history("1\r\n2\x1b[H\x1b[2J\x1b[3J3"), "3");
}

#[test]
fn history_paints_erased_cells_and_not_skipped_ones() {
    let lines =
        styled_lines(&mut terminal(10, 2, "\x1b[41ma\x1b[m\tb\r\nc\x1b[41m\x1b[K\x1b[5Gd\x1b[m\r\n\r\n"));
    assert_eq!((lines[0][1].1.bg, lines[1][1].1.bg), (None, Some(Color::Indexed(1))));
}

#[test]
fn a_search_skips_blocks_up_to_the_nearest_match_in_either_direction() {
    let mut terminal = Terminal::new(Size { cols: 80, rows: 4 }, 100_000);
    for number in 0..90_000 {
        let word = if [100, 89_000].contains(&number) { "nee\x1b[1mdle\x1b[m" } else { "hay" };
        terminal.feed(format!("{word:78}\r\n").as_bytes());
    }
    let (text, pattern) = (terminal.freeze().0, regex::bytes::Regex::new("needle").unwrap());
    let (after, is_barren) = text.stretch_without(&pattern, 1000, true);
    assert!(is_barren && (88_500..=89_000).contains(&after.end), "{after:?}");
    let (before, is_barren) = text.stretch_without(&pattern, 88_000, false);
    assert!(is_barren && (101..600).contains(&before.start), "{before:?}");
    assert!(!text.stretch_without(&pattern, 100, false).1);
}

#[test]
fn a_paste_cannot_end_itself() {
    let bytes = terminal(10, 3, "\x1b[?2004h").encode(&Input::Paste(b"a\x1b[201~b".to_vec()));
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

/// Every line of the transcript, character by character with its style.
fn styled_lines(terminal: &mut Terminal) -> Vec<Vec<(char, Style)>> {
    let (text, _) = terminal.freeze();
    let line = |index| {
        let styles = text.styles(index);
        text.line(index)
            .char_indices()
            .map(|(at, c)| (c, styles[styles.partition_point(|(start, _)| *start <= at) - 1].1))
            .collect()
    };
    (0..text.line_count()).map(line).collect()
}

/// Pieces of output, most of them well formed, with numbers that are small or huge.
fn any_output() -> impl Strategy<Value = Vec<u8>> {
    let text = |pattern: &'static str| pattern.prop_map(String::into_bytes);
    let piece = prop_oneof![
        text(
            "\x1b\\[[?>!]?([0-9]|6[59]|47|1049|2026|65535|99999999999)?(;[0-9]{0,2}){0,2}[@A-MPSTXZ`abdeghlmnpqrstu]"
        ),
        text("\x1b[()#]?[0-9A-Za-z=>]"),
        text("\x1b[\\]P_](8;;|133;[A-D];|4;1;|52;c;|7;file://)?[a-z?]{0,3}(\x07|\x1b\\\\)?"),
        text("[a-z 界é\u{301}\u{200d}\u{fe0f}❤👩\r\n\t\x08\x0e]{0,12}"),
        prop::collection::vec(any::<u8>(), 0..8),
    ];
    prop::collection::vec(piece, 0..60).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(crate::seeded_cases(400))]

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
        terminal.catch_up();
        prop_assert_eq!(terminal.transcript().text_from(0), format!("{}\n$x", lines.join("\n")));
    }

    #[test]
    fn the_short_cut_for_floods_equals_the_long_way(
        pieces in prop::collection::vec(prop_oneof![
            40 => "([a-z 界]|e\u{301}){0,14}\r\n",
            10 => "[a-z]{0,3}\x1b\\[(1;31|4|9|44|38;5;9|38;2;1;2;3)m[a-z\t]{0,9}\x1b\\[(0|39|)m\r\n",
            3 => "[a-z ]{40,300}",
            2 => "[a-z\t\r\n\u{301}\u{85}\u{fffd}]{1,4}",
            1 => "\x1b\\[(2A|K|m|7m|H|1;3r|r|4h|4l)",
        ], 0..120),
        read_size in 1..300usize,
        (cols, rows) in (4..30u16, 2..8u16),
    ) {
        let output = pieces.concat();
        let mut short = fed(cols, rows, output.as_bytes().chunks(read_size));
        let mut long = Terminal::new(Size { cols, rows }, 1000);
        long.stream.takes_short_cuts = false;
        long.feed(output.as_bytes());
        prop_assert_eq!(styled_lines(&mut short), styled_lines(&mut long));
        prop_assert_eq!((short.cursor(), short.screen_text()), (long.cursor(), long.screen_text()));
    }

    #[test]
    fn any_output_at_any_size_is_survived_and_reset_recovers(
        steps in prop::collection::vec((any_output(), 1..20u16, 1..8u16), 1..4),
    ) {
        let mut terminal = terminal(10, 4, "");
        for (output, cols, rows) in steps {
            terminal.feed(&output);
            canvas(&mut terminal);
            terminal.resize(Size { cols, rows });
            styled_lines(&mut terminal);
        }
        terminal.resize(Size { cols: 10, rows: 4 });
        terminal.feed(b"\x1bcok\tq");
        prop_assert_eq!(canvas(&mut terminal), canvas(&mut self::terminal(10, 4, "ok\tq")));
    }
}
