//! Comparing texts by line, and merging two sets of changes.

use std::ops::Range;
use std::time::Duration;

use ropey::Rope;
use similar::{DiffTag, TextDiff};

/// After this long a diff stops looking for the smallest answer, and gives a coarser one.
const DIFF_TIME: Duration = Duration::from_millis(200);

/// Byte ranges of `old`, in order, each with the part of `new` that replaces it.
pub(super) fn changes<'a>(old: &str, new: &'a str) -> Vec<(Range<usize>, &'a str)> {
    let diff = TextDiff::configure().timeout(DIFF_TIME).diff_lines(old, new);
    // The diff also ends lines at a lone `\r`, so its line numbers are not a rope's.
    let (old_starts, new_starts) = (starts(diff.iter_old_slices()), starts(diff.iter_new_slices()));
    let bytes = |starts: &[usize], lines: Range<usize>| starts[lines.start]..starts[lines.end];
    let changed = diff.ops().iter().filter(|op| op.tag() != DiffTag::Equal);
    changed.map(|op| (bytes(&old_starts, op.old_range()), &new[bytes(&new_starts, op.new_range())])).collect()
}

/// The offset of each slice, and of the end.
fn starts<'a>(slices: impl Iterator<Item = &'a str>) -> Vec<usize> {
    let ends = slices.scan(0, |offset, slice| {
        *offset += slice.len();
        Some(*offset)
    });
    std::iter::once(0).chain(ends).collect()
}

/// Both sides' changes to `base`, or nothing where they overlap. Unlike Git's merge, and `similar`'s,
/// it takes changes to neighbouring lines, which are everyday when an agent works beside the user.
pub fn merge(base: &Rope, ours: &Rope, theirs: &Rope) -> Option<String> {
    let [base, ours, theirs] = [base, ours, theirs].map(|rope| format!("{rope}\n"));
    let mut both = [changes(&base, &ours), changes(&base, &theirs)].concat();
    both.sort_by_key(|(range, _)| (range.start, range.end));
    both.dedup();
    if both.windows(2).any(|pair| pair[0].0.end > pair[1].0.start || pair[0].0 == pair[1].0) {
        return None;
    }
    let (mut merged, mut copied) = (String::new(), 0);
    for (range, text) in both {
        merged.extend([&base[copied..range.start], text]);
        copied = range.end;
    }
    merged.push_str(&base[copied..]);
    merged.pop();
    Some(merged)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn merging_keeps_both_sides_or_neither() {
        let merged = |ours: &str, theirs: &str| merge(&"a\nb\nc".into(), &ours.into(), &theirs.into());
        assert_eq!(merged("A\nb\nc", "a\nb\nC").as_deref(), Some("A\nb\nC"));
        assert_eq!(merged("A\nb\nc", "a\nB\nc").as_deref(), Some("A\nB\nc"));
        assert_eq!(merged("A\nb\nc", "A\nb").as_deref(), Some("A\nb"));
        assert_eq!(merged("A\nb\nc", "x\nb\nc"), None);
        assert_eq!(merged("a\n1\nb\nc", "a\n2\nb\nc"), None);
    }
}
