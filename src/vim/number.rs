//! Adding to a number in text, as Ctrl+A does: decimal, hexadecimal or binary.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

static NUMBER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("0[xX][0-9a-fA-F]+|0[bB][01]+|[0-9]+").expect("it is valid"));

/// The first number that ends after byte `from`, and what it becomes.
pub fn add(text: &str, from: usize, amount: i64) -> Option<(Range<usize>, String)> {
    let found = NUMBER.find_iter(text).find(|found| found.end() > from)?;
    let (old, range) = (found.as_str(), found.range());
    let radix = match old.as_bytes().get(1) {
        Some(b'x' | b'X') => 16,
        Some(b'b' | b'B') => 2,
        _ => {
            let is_negative = text[..range.start].ends_with('-');
            let size = i128::from(old.parse().unwrap_or(u64::MAX));
            let sum = if is_negative { -size } else { size } + i128::from(amount);
            let width = if old.starts_with('0') { old.len() } else { 0 };
            let new = format!("{}{:0width$}", if sum < 0 { "-" } else { "" }, sum.abs());
            return Some((range.start - usize::from(is_negative)..range.end, new));
        }
    };
    let (digits, width) = (&old[2..], old.len() - 2);
    let sum = u64::from_str_radix(digits, radix).unwrap_or(u64::MAX).wrapping_add_signed(amount);
    let new = match old.rfind(char::is_alphabetic).is_some_and(|at| old[at..].starts_with(char::is_uppercase))
    {
        _ if radix == 2 => format!("{sum:0width$b}"),
        true => format!("{sum:0width$X}"),
        false => format!("{sum:0width$x}"),
    };
    Some((range.start + 2..range.end, new))
}
