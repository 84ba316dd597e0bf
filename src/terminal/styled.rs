//! Text with its styles as SGR sequences, the form that history is kept in. Each line starts in the default style.

use std::borrow::Cow;

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::pen::Pen;

const ESC: u8 = 0x1b;

/// The runs of a text, each with the parameters of the sequence before it.
pub fn runs(styled: &str) -> impl Iterator<Item = (Option<&str>, &str)> {
    let mut rest = Some(styled).filter(|rest| !rest.is_empty());
    std::iter::from_fn(move || {
        let mut text = rest?;
        let mut parameters = None;
        if text.as_bytes()[0] == ESC {
            let end = text.bytes().position(|byte| byte == b'm')?;
            (parameters, text) = (text.get(2..end), &text[end + 1..]);
        }
        let (text, after) = text.split_at(memchr::memchr(ESC, text.as_bytes()).unwrap_or(text.len()));
        rest = Some(after).filter(|after| !after.is_empty());
        Some((parameters, text))
    })
}

/// The runs of one line, each with its pen.
pub fn penned(line: &str) -> impl Iterator<Item = (Pen, &str)> {
    runs(line).scan(Pen::default(), |pen, (parameters, text)| {
        parameters.inspect(|parameters| pen.apply_text(parameters));
        Some((pen.clone(), text))
    })
}

pub fn plain(styled: &str) -> Cow<'_, str> {
    if memchr::memchr(ESC, styled.as_bytes()).is_none() {
        return styled.into();
    }
    let mut text = String::with_capacity(styled.len());
    text.extend(runs(styled).map(|(_, text)| text));
    text.into()
}

/// The cells that `c` takes after `before`, as vt100 counts: one by one, but for the emoji selector.
pub fn cells(before: Option<char>, c: char) -> usize {
    match (before, c) {
        (Some(base), '\u{fe0f}') if base.width() == Some(1) => String::from_iter([base, c]).width() - 1,
        _ => c.width().unwrap_or(1).min(2),
    }
}

pub fn width(styled: &str) -> usize {
    let text = plain(styled);
    text.chars().scan(None, |before, c| Some(cells(before.replace(c), c))).sum()
}

/// A line cut into rows of at most `cols` cells. There is always one.
pub fn rows(line: &str, cols: u16) -> Vec<&str> {
    let (mut rows, mut start, mut used, mut before) = (Vec::new(), 0, 0, None);
    for (_, text) in runs(line) {
        let offset = text.as_ptr().addr() - line.as_ptr().addr();
        for (index, c) in text.char_indices() {
            let needed = cells(before.replace(c), c);
            if used + needed > cols.into() && c != '\u{fe0f}' {
                rows.push(&line[start..offset + index]);
                (start, used) = (offset + index, 0);
            }
            used += needed;
        }
    }
    rows.push(&line[start..]);
    rows
}
