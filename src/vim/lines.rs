//! Edits to whole lines, which operators, Insert mode and `:` commands share.

use std::ops::RangeInclusive;

use super::Options;
use super::span::blanks;
use super::words::indent_len;
use crate::text::{self, Buffer, Lines, Pos, TAB_STOP};

pub fn first_non_blank(text: &dyn Lines, line: usize) -> Pos {
    let line = line.min(text.last_line());
    Pos::new(line, indent_len(&text.line(line)))
}

/// Touches only what differs.
pub fn rewrite(buffer: &mut Buffer, line: usize, new: &str) {
    let old = buffer.line(line);
    let same = |(one, other): (char, char)| (one == other).then_some(one.len_utf8());
    let head: usize = old.chars().zip(new.chars()).map_while(same).sum();
    let tail: usize = old[head..].chars().rev().zip(new[head..].chars().rev()).map_while(same).sum();
    buffer.replace(Pos::new(line, head), Pos::new(line, old.len() - tail), &new[head..new.len() - tail]);
}

pub fn delete(buffer: &mut Buffer, lines: RangeInclusive<usize>) {
    let (first, last) = lines.into_inner();
    let (start, end) = match (last < buffer.last_line(), first > 0) {
        (true, _) => (Pos::new(first, 0), Pos::new(last + 1, 0)),
        (false, true) => (buffer.line_end(first - 1), buffer.line_end(last)),
        (false, false) => (Pos::default(), buffer.line_end(last)),
    };
    buffer.replace(start, end, "");
}

/// `lines`, each ended by a line feed, come to start at line `index`.
pub fn insert(buffer: &mut Buffer, index: usize, lines: &str) {
    match index.checked_sub(1).map(|above| buffer.line_end(above)) {
        Some(end) => buffer.replace(end, end, &format!("\n{}", &lines[..lines.len() - 1])),
        None => buffer.replace(Pos::default(), Pos::default(), lines),
    };
}

pub fn indent_width(line: &str) -> usize {
    text::column_of(line, indent_len(line))
}

pub fn set_indent(buffer: &mut Buffer, line: usize, columns: usize, options: Options) {
    let old = buffer.line(line);
    let tabs = if options.expand_tab { 0 } else { columns / TAB_STOP };
    let (length, indent) = (indent_len(&old), "\t".repeat(tabs) + &blanks(columns - tabs * TAB_STOP));
    if indent != old[..length] {
        buffer.replace(Pos::new(line, 0), Pos::new(line, length), &indent);
    }
}

/// How many columns `levels` of indent are. More than a thousand are a slip.
pub fn shift_columns(levels: isize, options: Options) -> isize {
    levels.clamp(-1000, 1000) * options.shift_width as isize
}

pub fn shift(buffer: &mut Buffer, lines: RangeInclusive<usize>, levels: isize, options: Options) {
    for index in lines {
        let line = buffer.line(index);
        if !line.is_empty() {
            let columns = indent_width(&line).saturating_add_signed(shift_columns(levels, options));
            set_indent(buffer, index, columns, options);
        }
    }
}

/// Returns the last seam.
pub fn join(buffer: &mut Buffer, lines: RangeInclusive<usize>, spaces: bool) -> Pos {
    let (first, last) = lines.into_inner();
    let mut end = buffer.line_end(first);
    let (mut seam, mut last_character) = (end, buffer.line(first).chars().next_back());
    for _ in first..last {
        let next = buffer.line(first + 1);
        let kept = if spaces { &next[indent_len(&next)..] } else { &next };
        let needs_space = spaces
            && !matches!(last_character, None | Some(' ' | '\t'))
            && !matches!(kept.chars().next(), None | Some(')'));
        let (skipped, length) = (next.len() - kept.len(), kept.len());
        last_character = kept.chars().next_back().or(last_character);
        seam = end;
        end = buffer.replace(seam, Pos::new(first + 1, skipped), if needs_space { " " } else { "" });
        end.byte += length;
    }
    seam
}

/// Comments the lines out at their common indent, or back in if all of them are comments.
pub fn toggle_comment(buffer: &mut Buffer, lines: RangeInclusive<usize>, leader: &str) {
    let filled: Vec<_> = lines.filter(|line| !buffer.line(*line).trim().is_empty()).collect();
    let are_comments = filled.iter().all(|line| buffer.line(*line).trim_start().starts_with(leader));
    let indent = filled.iter().map(|line| indent_len(&buffer.line(*line))).min().unwrap_or(0);
    for line in filled {
        let (start, at) = (first_non_blank(buffer, line), Pos::new(line, indent));
        if are_comments {
            let end = start.byte + leader.len();
            let end = Pos::new(line, end + usize::from(buffer.line(line)[end..].starts_with(' ')));
            buffer.replace(start, end, "");
        } else {
            buffer.replace(at, at, &format!("{leader} "));
        }
    }
}
