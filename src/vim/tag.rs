//! Pairs of HTML or XML tags.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::text::{Lines, Pos};

/// A tag's partner is looked for this many lines away.
const REACH: usize = 10_000;

static TAG: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"<(/?)([^\s<>/!]+)[^<>]*>").expect("it is valid"));

/// The elements around `cursor`, innermost first. For each, the start and end of its content, and of all of it.
pub fn enclosing(text: &dyn Lines, cursor: Pos) -> Vec<[(Pos, Pos); 2]> {
    let origin = Pos::new(cursor.line.saturating_sub(REACH), 0);
    let source = text.slice(origin, text.line_end(text.last_line().min(cursor.line + REACH)));
    // In the indent, the cursor counts as on what follows.
    let byte = cursor.byte.max(super::words::indent_len(&text.line(cursor.line)));
    let here = text.slice(origin, Pos { byte, ..cursor }).len();
    let place = |start, end| (origin.after(&source[..start]), origin.after(&source[..end]));
    let (mut open, mut found): (Vec<(&str, Range<usize>)>, _) = (Vec::new(), Vec::new());
    for tag in TAG.captures_iter(&source) {
        let (range, (whole, [slash, name])) = (tag.get_match().range(), tag.extract());
        if slash.is_empty() {
            open.extend((!whole.ends_with("/>")).then_some((name, range)));
        } else if let Some(index) = open.iter().rposition(|(opened, _)| opened.eq_ignore_ascii_case(name)) {
            // Tags that were never closed, such as `<br>`, go with it.
            let opening = open.split_off(index).swap_remove(0).1;
            if (opening.start..range.end).contains(&here) {
                found.push([place(opening.end, range.start), place(opening.start, range.end)]);
            }
        }
    }
    found
}
