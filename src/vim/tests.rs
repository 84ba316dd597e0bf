use proptest::prelude::*;

use super::*;
use crate::keys::parse_notation;

/// Types `keys` into `text`, and returns it with `‸` before the cursor.
fn edit(text: &str, keys: &str, mut options: Options) -> String {
    let (mut vim, mut buffer, mut registers) =
        (Vim::default(), Buffer::new(text.into()), Registers::default());
    for key in parse_notation(keys) {
        vim.key(key, &mut Target { buffer: &mut buffer, registers: &mut registers, options: &mut options })
            .ok();
    }
    let mut text = buffer.rope().to_string();
    text.insert(buffer.offset(vim.navigator.cursor), '‸');
    text
}

#[track_caller]
fn check(text: &str, keys: &str, expected: &str) {
    assert_eq!(edit(text, keys, Options::default()), expected);
}

#[test]
fn the_cases_end_as_they_did_in_vim_and_neovim() {
    let (mut count, mut wrong) = (0, Vec::new());
    for file in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/vim")).unwrap() {
        for line in std::fs::read_to_string(file.unwrap().path()).unwrap().lines() {
            let case: serde_json::Value = serde_json::from_str(line).unwrap();
            let [id, text, keys, expected] =
                ["id", "text", "keys", "expect"].map(|field| case[field].as_str().unwrap());
            let [text, expected] = [text, expected].map(|text| text.strip_suffix('\n').unwrap_or(text));
            let got = std::panic::catch_unwind(|| edit(text, keys, Options::default())).unwrap_or_default();
            let first_difference = got
                .split('\n')
                .chain(["∎"])
                .zip(expected.split('\n').chain(["∎"]))
                .find(|(got, expected)| got != expected);
            wrong.extend(
                first_difference.map(|(got, expected)| format!("{id} {keys} gave {got:?}, not {expected:?}")),
            );
            count += 1;
        }
    }
    assert!(count == 1500 && wrong.is_empty(), "{} of {count}:\n{}", wrong.len(), wrong.join("\n"));
}

#[test]
fn a_search_crosses_many_lines_in_either_direction_and_wraps() {
    let text = format!("x\n{0}x y\n{0}y", "-\n".repeat(700));
    check(
        &text,
        "/y$<CR>rA/^x<CR>rB?y<CR>rC",
        &text.replace("x y", "x A").replacen('x', "B", 1).replace('y', "‸C"),
    );
}

#[test]
fn substitution_asks_and_is_undone_in_one_step() {
    check("a a\na a", ":%s/a/bb/gc<CR>ynlx", "bb a\n‸b a");
    check("a a\na a", ":%s/a/bb/gc<CR>yau", "‸a a\na a");
}

#[test]
fn words_complete_lines_comment_and_the_command_line_remembers() {
    check("alpha alps", "oal<C-n><C-n> al<C-p><C-n><Esc>", "alpha alps\nalps a‸l");
    check("1\n2\n3\n4", ":d<CR>/4<CR>gg:<Up><CR>", "‸3\n4");
    check("A a A", ":set ic sw=2<CR>:s/a/b/g<CR>>>", "‸  b b b");
    let options = Options { comment: Some("//"), ..Options::default() };
    assert_eq!(edit(" a\n  b", "gcjjgcc", options), " // a\n‸  b");
}

#[test]
fn a_macro_that_calls_itself_for_ever_is_stopped() {
    check("a", "qa9999999@aq@a", "‸a");
    check("a", "qa:norm @a<CR>q@a", "‸a");
}

#[test]
fn counts_multiply_across_operator_and_motion() {
    check("a b c d e f g h", "2d3w", "‸g h");
    check("1\n2\n3\n4\n5", "3j", "1\n2\n3\n‸4\n5");
    check("1\n2\n3\n4", "j2dd", "1\n‸4");
}

#[test]
fn every_operator_takes_every_kind_of_operand() {
    check("one two three", "wcwx<Esc>", "one ‸x three");
    check("f(a, b)", "fbci(x<Esc>", "f(‸x)");
    check("say \"hi\" now", "fhgUi\"", "say \"‸HI\" now");
    check("a\nb\nc", "Vj>", "‸    a\n    b\nc");
    check("one two three", "d/thr<CR>", "‸three");
    check("ab cd", "yiw$p", "ab cda‸b");
}

#[test]
fn dot_repeats_and_undo_takes_back_one_change() {
    check("a b c", "cwx<Esc>w.w.", "x x ‸x");
    check("a b c", "cwxyz<Esc>w.u", "xyz ‸b c");
    check("abc", "xu<C-r>", "‸bc");
}

#[test]
fn replace_mode_overwrites_and_backspace_restores() {
    check("abcd", "lRxyzw<BS><BS><Esc>", "ax‸yd");
}

#[test]
fn huge_counts_cost_no_more_than_their_result() {
    assert_eq!(edit("", "3000000iab<Esc>", Options::default()).len(), 6_000_000 + '‸'.len_utf8());
    check("a", "3ob<Esc>", "a\nb\nb\n‸b");
    check("x x x", "9999998/x<CR>", "x x ‸x");
}

#[test]
fn auto_indent_leaves_no_blanks_behind() {
    let options = Options { auto_indent: true, ..Options::default() };
    assert_eq!(edit("  a", "o<CR>b<Esc>o<Esc>", options), "  a\n\n  b\n‸");
}

proptest! {
    #![proptest_config(crate::seeded_cases(500))]

    #[test]
    fn any_keys_then_enough_undo_restore_the_text(
        text in "[a界é (){}\"\t\n]{0,30}",
        keys in prop::collection::vec(prop_oneof![4 => "[a-zA-Z(){}$^%;.*\"~> 2/]", 1 => "<(Esc|CR|BS|C-[wrvoatdn]|Del|Up)>", 1 => "g[a-zA-Z;]|:(%s/a*/\\\\r/g|g/a/[jd]|m0|t.|sort)<CR>"], 0..40),
    ) {
        let undone = edit(&text, &format!("{}<Esc><Esc><Esc>999u", keys.concat()), Options { auto_indent: true, ..Options::default() });
        prop_assert_eq!(undone.replace('‸', ""), text);
    }
}
