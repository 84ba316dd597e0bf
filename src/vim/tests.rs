use proptest::prelude::*;

use super::*;
use crate::keys::parse_notation;

/// Types `keys` into `text`, and returns it with `‸` before the cursor.
fn edit(text: &str, keys: &str, options: Options) -> String {
    let (mut vim, mut buffer, mut registers) =
        (Vim::default(), Buffer::new(text.into()), Registers::default());
    for key in parse_notation(keys) {
        vim.key(key, &mut Target { buffer: &mut buffer, registers: &mut registers, options }).ok();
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
        keys in prop::collection::vec(prop_oneof![4 => "[a-zA-Z(){}$^%;.*\"~> 2/]", 1 => "<(Esc|CR|BS|C-w|C-r|Del|Up)>"], 0..40),
    ) {
        let undone = edit(&text, &format!("{}<Esc><Esc>999u", keys.concat()), Options { auto_indent: true, ..Options::default() });
        prop_assert_eq!(undone.replace('‸', ""), text);
    }
}
