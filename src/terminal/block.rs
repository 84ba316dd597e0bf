//! A stretch of history, compressed. Text and styles are packed apart, so that a search unpacks only text.

use lz4_flex::block::{compress_prepend_size, decompress_size_prepended};

const ESC: u8 = 0x1b;
/// In the styles, each sequence has in place of its Esc the length of the text before it. This length
/// stands alone, and adds to the next.
const LONG_GAP: u8 = u8::MAX;

pub struct Block {
    pub first_line: usize,
    /// What it counts as against the limit on lines.
    pub weight: usize,
    text: Box<[u8]>,
    styles: Box<[u8]>,
}

fn pack(bytes: &[u8]) -> Box<[u8]> {
    compress_prepend_size(bytes).as_slice().into()
}

fn unpack(packed: &[u8]) -> Vec<u8> {
    decompress_size_prepended(packed).expect("we packed it")
}

/// Sequences come at random, so each byte is written to both sides and no branch depends on it.
fn separate(styled: &[u8]) -> (Vec<u8>, Vec<u8>) {
    let (mut text, mut styles) = (vec![0; styled.len()], vec![0; styled.len() + 1]);
    let (mut text_len, mut styles_len, mut gap, mut in_sequence) = (0, 0, 0u8, false);
    for &byte in styled {
        in_sequence |= byte == ESC;
        (text[text_len], styles[styles_len]) = (byte, if byte == ESC { gap } else { byte });
        text_len += usize::from(!in_sequence);
        styles_len += usize::from(in_sequence);
        gap = (gap + 1) * u8::from(!in_sequence);
        in_sequence &= byte != b'm';
        if gap == LONG_GAP {
            (styles[styles_len], styles_len, gap) = (LONG_GAP, styles_len + 1, 0);
        }
    }
    text.truncate(text_len);
    styles.truncate(styles_len);
    (text, styles)
}

impl Block {
    pub fn new(first_line: usize, weight: usize, styled: &str) -> Self {
        let (text, styles) = if memchr::memchr(ESC, styled.as_bytes()).is_some() {
            let (text, styles) = separate(styled.as_bytes());
            (pack(&text), pack(&styles))
        } else {
            (pack(styled.as_bytes()), pack(&[]))
        };
        Self { first_line, weight, text, styles }
    }

    pub fn text(&self) -> Vec<u8> {
        unpack(&self.text)
    }

    pub fn styled(&self) -> String {
        let (text, styles) = (self.text(), unpack(&self.styles));
        let mut styled = Vec::with_capacity(text.len() + styles.len());
        let (mut text, mut styles) = (&text[..], &styles[..]);
        while let Some(&gap) = styles.split_off_first() {
            styled.extend_from_slice(text.split_off(..gap.into()).unwrap_or_default());
            if gap != LONG_GAP {
                let length = styles.iter().take_while(|byte| **byte != b'm').count() + 1;
                styled.push(ESC);
                styled.extend_from_slice(styles.split_off(..length).unwrap_or_default());
            }
        }
        styled.extend_from_slice(text);
        simdutf8::basic::from_utf8(&styled).expect("we packed text").to_owned()
    }
}

#[cfg(test)]
proptest::proptest! {
    #![proptest_config(crate::seeded_cases(200))]

    #[test]
    fn a_block_gives_back_what_was_packed(styled in "([m界\n]{0,3}|x{250,260}|\x1b\\[[0-9;]{0,3}m){0,12}") {
        let block = Block::new(0, 0, &styled);
        assert_eq!(block.text(), super::styled::plain(&styled).as_bytes());
        assert_eq!(block.styled(), styled);
    }
}
