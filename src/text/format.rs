//! How a file spells its text, remembered so that saving changes only what was edited.

use std::borrow::Cow;
use std::fmt;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    /// The encoding that the file's byte-order mark names, if it has one.
    mark: Option<&'static Encoding>,
    /// Every line ends in CRLF. In a file of mixed endings, each `\r` stays in the text.
    crlf: bool,
    final_newline: FinalNewline,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum FinalNewline {
    Present,
    Missing,
    /// The file was empty, and gets one with its first text.
    OnceFilled,
}

#[derive(Debug)]
pub struct NotText;

impl fmt::Display for NotText {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("it is binary, or not UTF-8 or UTF-16 text")
    }
}

impl std::error::Error for NotText {}

impl Default for Format {
    fn default() -> Self {
        Self { mark: None, crlf: false, final_newline: FinalNewline::OnceFilled }
    }
}

impl Format {
    /// The text with `\n` between its lines and none after the last.
    pub fn decode(bytes: &[u8]) -> Result<(Cow<'_, str>, Self), NotText> {
        let (mut text, _, malformed) = UTF_8.decode(bytes);
        if malformed || text.contains('\0') {
            return Err(NotText);
        }
        let first_is_crlf = text.find('\n').is_some_and(|end| text[..end].ends_with('\r'));
        let crlf = first_is_crlf && text.matches('\n').count() == text.matches("\r\n").count();
        if crlf {
            text = text.replace("\r\n", "\n").into();
        }
        let final_newline = match text.as_bytes().last() {
            None => FinalNewline::OnceFilled,
            Some(b'\n') => FinalNewline::Present,
            Some(_) => FinalNewline::Missing,
        };
        let length = text.len() - usize::from(final_newline == FinalNewline::Present);
        match &mut text {
            Cow::Borrowed(text) => *text = &text[..length],
            Cow::Owned(text) => text.truncate(length),
        }
        Ok((text, Self { mark: Encoding::for_bom(bytes).map(|(encoding, _)| encoding), crlf, final_newline }))
    }

    /// `lines` with the final newline that the file has.
    pub fn terminated(&self, mut lines: String) -> String {
        match self.final_newline {
            FinalNewline::Missing => {}
            FinalNewline::OnceFilled if lines.is_empty() => {}
            _ => lines.push('\n'),
        }
        lines
    }

    /// The bytes for `text`, which already has its final newline if it is to have one.
    pub fn encode(&self, mut text: String) -> Vec<u8> {
        if self.crlf {
            text = text.replace('\n', "\r\n");
        }
        if self.mark.is_some() {
            text.insert(0, '\u{feff}');
        }
        match self.mark {
            Some(encoding) if encoding == UTF_16LE => {
                text.encode_utf16().flat_map(u16::to_le_bytes).collect()
            }
            Some(encoding) if encoding == UTF_16BE => {
                text.encode_utf16().flat_map(u16::to_be_bytes).collect()
            }
            _ => text.into_bytes(),
        }
    }

    pub fn is_crlf(&self) -> bool {
        self.crlf
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unedited_text_encodes_to_the_bytes_it_came_from() {
        let files: [&[u8]; 10] = [
            b"",
            b"\n",
            b"a\nb",
            b"a\r\nb\r\n",
            b"a\r\nb\nc\r\n",
            b"a\r\r\n",
            b"\xef\xbb\xbfa\n",
            b"\xef\xbb\xbf",
            b"\xff\xfea\0\r\0\n\0",
            b"\xfe\xff\0a\0\n",
        ];
        for bytes in files {
            let (text, format) = Format::decode(bytes).unwrap();
            assert_eq!(format.encode(format.terminated(text.into_owned())), bytes);
        }
    }

    #[test]
    fn other_bytes_are_not_text() {
        assert!(Format::decode(b"caf\xe9").is_err());
        assert!(Format::decode(b"a\0b").is_err());
    }
}
