//! Operating system commands: titles, colours, links, the folder, the clipboard and notifications.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;

use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD;

use super::Front;
use crate::{cells, keys};

const LONGEST_TEXT: usize = 256;
/// What VTE and iTerm2 allow, which wrote the link sequence's specification.
const LONGEST_LINK: usize = 2083 + 250;
/// As in xterm.
const TITLE_STACK_DEPTH: usize = 10;

/// What a program asks of the world outside its screen. Only the latest of each kind is kept.
#[derive(Default)]
pub struct Signals {
    pub bell: bool,
    pub notification: Option<String>,
    pub copied: Option<String>,
    pub folder: Option<PathBuf>,
}

#[derive(Default)]
pub struct Appearance {
    pub title: String,
    /// The title was set by the command that is running, not by the prompt before it.
    pub is_title_fresh: bool,
    /// Entries of the palette that the program has changed.
    pub palette: BTreeMap<u8, [u8; 3]>,
    /// The colours of default text, the background and the cursor, if the program has changed them.
    pub own_defaults: [Option<[u8; 3]>; 3],
    /// What the first two otherwise look like to the user.
    pub outer_defaults: [[u8; 3]; 2],
    titles: Vec<String>,
}

impl Appearance {
    pub(super) fn stack_title(&mut self, push: bool) {
        if push {
            self.titles.drain(..self.titles.len().saturating_sub(TITLE_STACK_DEPTH - 1));
            self.titles.push(self.title.clone());
        } else if let Some(title) = self.titles.pop() {
            self.title = title;
        }
    }

    pub(super) fn reset_colors(&mut self) {
        (self.palette, self.own_defaults) = Default::default();
    }
}

/// The parser has split the text at its semicolons.
fn joined(parts: &[&[u8]]) -> String {
    String::from_utf8_lossy(&parts.join(&b';'))
        .chars()
        .filter(|c| !c.is_control())
        .take(LONGEST_TEXT)
        .collect()
}

fn spelled([red, green, blue]: [u8; 3]) -> String {
    format!("rgb:{red:02x}{red:02x}/{green:02x}{green:02x}/{blue:02x}{blue:02x}")
}

fn parsed<T: std::str::FromStr>(bytes: &[u8]) -> Option<T> {
    str::from_utf8(bytes).ok()?.parse().ok()
}

/// The path in `file://HOST/PATH`, if the host is this one: a shell over SSH reports its folders too.
fn local_folder(address: &[u8]) -> Option<PathBuf> {
    let rest = address.strip_prefix(b"file://")?;
    let (host, path) = rest.split_at(rest.iter().position(|byte| *byte == b'/')?);
    let is_local = matches!(host, b"" | b"localhost")
        || nix::unistd::gethostname().is_ok_and(|name| name.as_encoded_bytes() == host);
    is_local.then(|| OsString::from_vec(percent_encoding::percent_decode(path).collect()).into())
}

impl Front {
    /// An answer ends with the same `terminator` as its question.
    pub(super) fn operating_system_command(&mut self, params: &[&[u8]], terminator: &str) {
        match params {
            [b"0" | b"2", title @ ..] => {
                (self.appearance.title, self.appearance.is_title_fresh) = (joined(title), true)
            }
            [b"4", pairs @ ..] => {
                pairs.chunks_exact(2).for_each(|pair| self.palette_entry(pair[0], pair[1], terminator))
            }
            [b"104"] | [b"104", b""] => self.appearance.palette.clear(),
            [b"104", indexes @ ..] => self
                .appearance
                .palette
                .retain(|index, _| !indexes.iter().any(|bytes| parsed(bytes) == Some(*index))),
            // Each further parameter is for the next colour.
            [code @ (b"10" | b"11" | b"12"), colors @ ..] => {
                (usize::from(code[1] - b'0')..3)
                    .zip(colors)
                    .for_each(|(which, color)| self.default_color(which, color, terminator));
            }
            [code @ (b"110" | b"111" | b"112"), ..] => {
                self.appearance.own_defaults[usize::from(code[2] - b'0')] = None
            }
            [b"7", address @ ..] => self.signals.folder = local_folder(&address.join(&b';')),
            [b"8", options, address @ ..] => self.link(options, &address.join(&b';')),
            // ConEmu's commands, such as progress, start with a number.
            [b"9", first, ..] if parsed::<u8>(first).is_some() => {}
            [b"9", text @ ..] => self.signals.notification = Some(joined(text)),
            [b"777", b"notify", title, body @ ..] => {
                self.signals.notification = Some(format!("{}: {}", joined(&[title]), joined(body)))
            }
            // A `?` asks for the clipboard's contents, and is not base64: it gets no answer.
            [b"52", _, data] => {
                let unpadded =
                    &data[..data.iter().rposition(|byte| *byte != b'=').map_or(0, |last| last + 1)];
                let text = BASE64_STANDARD_NO_PAD
                    .decode(unpadded)
                    .ok()
                    .map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
                self.signals.copied = text.or(self.signals.copied.take());
            }
            [b"133", mark @ ..] => {
                self.appearance.is_title_fresh &= mark.first() != Some(&&b"C"[..]);
                self.commands.mark(mark, &mut self.grid);
            }
            _ => {}
        }
        self.grid.damaged_widely |= !matches!(params, [b"8" | b"133", ..]);
    }

    fn palette_entry(&mut self, index: &[u8], color: &[u8], terminator: &str) {
        let Some(index) = parsed(index) else { return };
        if color == b"?" {
            let rgb =
                self.appearance.palette.get(&index).copied().unwrap_or_else(|| cells::palette_rgb(index));
            self.reply(&format!("\x1b]4;{index};{}{terminator}", spelled(rgb)));
        } else if let Some(rgb) = keys::parse_color(color) {
            self.appearance.palette.insert(index, rgb);
        }
    }

    /// Text, background or cursor. The user's own cursor colour is not known, and is reported as the text's.
    fn default_color(&mut self, which: usize, color: &[u8], terminator: &str) {
        if color == b"?" {
            let rgb =
                self.appearance.own_defaults[which].unwrap_or(self.appearance.outer_defaults[which % 2]);
            self.reply(&format!("\x1b]1{which};{}{terminator}", spelled(rgb)));
        } else {
            let own = &mut self.appearance.own_defaults[which];
            *own = keys::parse_color(color).or(*own);
        }
    }

    /// The link goes on to the user's terminal, so it may hold only printable ASCII.
    fn link(&mut self, options: &[u8], address: &[u8]) {
        let id =
            options.split(|byte| *byte == b':').find(|option| option.starts_with(b"id=")).unwrap_or_default();
        let link = [id, address]
            .map(|part| percent_encoding::percent_encode(part, percent_encoding::CONTROLS).to_string())
            .join(";");
        self.cursor.pen.link = (!address.is_empty() && link.len() <= LONGEST_LINK).then(|| link.into());
        self.grid.set_pen(&self.cursor.pen);
    }
}
