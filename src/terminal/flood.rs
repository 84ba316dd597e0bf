//! The short cut for floods. Lines that would scroll away before anyone sees them go straight to history.
//!
//! Turning a row of cells back into text is the slow step of scrolling. So while output is only lines of
//! plain or coloured text, they are held as they are, and only the last screenful ever becomes cells.
//! A property test holds this equal to the long way round.

use unicode_width::UnicodeWidthChar;
use vte::Perform;

use super::front::Front;
use super::grid::STAND_IN_START;
use super::pen::Pen;
use super::styled;
use crate::text::TAB_STOP;

/// When this much is held, all but a screenful moves on to history.
const BATCH: usize = 32 << 10;
/// A line that goes on for longer than this is not waited for.
const LONGEST_LINE: usize = 16 << 10;
/// The parser refuses a sequence with more than 32 parameters, which this length cannot hold.
const LONGEST_SEQUENCE: usize = 32;

#[derive(Default)]
pub struct Flood {
    /// Whole lines as history wants them, each ended by `\n`.
    lines: Vec<u8>,
    count: usize,
    /// The start of the next line, as it came.
    partial: Vec<u8>,
    /// The screen has been moved to history, so that it is blank with the cursor on top.
    has_emptied_screen: bool,
}

enum Scan {
    /// With its length before the CR LF.
    Line {
        length: usize,
        has_tabs: bool,
    },
    Unfinished,
    Other,
}

/// Looks for text, tabs and colours, up to a CR LF.
fn scan(bytes: &[u8]) -> Scan {
    let (mut at, mut has_tabs, mut ends_in_reset) = (0, false, true);
    loop {
        at += super::stream::text_len(&bytes[at..]);
        match &bytes[at..] {
            [b'\r', b'\n', ..] => break,
            [b'\t', ..] => (at, has_tabs) = (at + 1, true),
            [0x1b, b'[', rest @ ..] => {
                let length = rest
                    .iter()
                    .take(LONGEST_SEQUENCE)
                    .take_while(|byte| matches!(byte, b'0'..=b'9' | b';'))
                    .count();
                match rest.get(length) {
                    Some(b'm') => {
                        (at, ends_in_reset) = (at + 3 + length, matches!(rest[..length], [] | [b'0']))
                    }
                    Some(_) => return Scan::Other,
                    None => return Scan::Unfinished,
                }
            }
            [] | [b'\r' | 0x1b] => return Scan::Unfinished,
            _ => return Scan::Other,
        }
    }
    let line = &bytes[..at];
    if !line.is_ascii() && !is_plain_unicode(line) {
        return Scan::Other;
    }
    // In history each line starts in the default style, so each must end in it.
    if !ends_in_reset
        && str::from_utf8(line)
            .ok()
            .and_then(|line| styled::penned(line).last())
            .is_some_and(|(pen, _)| pen != Pen::default())
    {
        return Scan::Other;
    }
    Scan::Line { length: at, has_tabs }
}

/// Holds nothing that the screen would drop or replace.
fn is_plain_unicode(line: &[u8]) -> bool {
    let Ok(text) = simdutf8::basic::from_utf8(line) else { return false };
    let first = styled::runs(text).find_map(|(_, text)| text.chars().next());
    let is_odd =
        |at: usize| matches!(line[at..], [0xc2, 0x80..0xa0, ..]) || line[at..].starts_with(STAND_IN_START);
    first.and_then(UnicodeWidthChar::width) != Some(0)
        && !memchr::memchr2_iter(0xc2, STAND_IN_START[0], line).any(is_odd)
}

/// Nothing if a tab could meet the right edge, where it stops short.
fn expand_tabs(line: &[u8], cols: u16) -> Option<String> {
    let (mut expanded, mut column, mut pen) = (String::new(), 0, Pen::default());
    for (parameters, text) in styled::runs(str::from_utf8(line).ok().filter(|line| line.is_ascii())?) {
        if let Some(parameters) = parameters {
            pen.apply_text(parameters);
            expanded.extend(["\x1b[", parameters, "m"]);
        }
        for (index, piece) in text.split('\t').enumerate() {
            if index > 0 {
                let blanks = TAB_STOP - column % TAB_STOP;
                column += blanks;
                (column < cols.into()).then_some(())?;
                // A tab paints nothing, whatever the pen.
                expanded.push_str(if pen == Pen::default() { "" } else { "\x1b[m" });
                expanded.extend(std::iter::repeat_n(' ', blanks));
                if pen != Pen::default() {
                    pen.write_for_history(&mut expanded);
                }
            }
            expanded.push_str(piece);
            column += piece.len();
        }
    }
    Some(expanded)
}

impl Flood {
    /// Takes lines for as long as they are simple. Returns what is left, once one is not.
    pub fn take<'a>(&mut self, mut bytes: &'a [u8], front: &mut Front) -> Option<&'a [u8]> {
        if !self.partial.is_empty() {
            let (head, rest) =
                bytes.split_at(memchr::memchr(b'\n', bytes).map_or(bytes.len(), |end| end + 1));
            let mut line = std::mem::take(&mut self.partial);
            line.extend_from_slice(head);
            if self.take_lines(&line, front).is_some() {
                self.partial = line;
                return Some(rest);
            }
            bytes = rest;
        }
        let rest = self.take_lines(bytes, front);
        if self.lines.len() >= BATCH {
            self.pass_on(front);
        }
        rest
    }

    fn take_lines<'a>(&mut self, mut bytes: &'a [u8], front: &Front) -> Option<&'a [u8]> {
        loop {
            let (length, has_tabs) = match scan(bytes) {
                Scan::Line { length, has_tabs } => (length, has_tabs),
                Scan::Unfinished if bytes.len() < LONGEST_LINE => {
                    self.partial.extend_from_slice(bytes);
                    return None;
                }
                _ => return Some(bytes),
            };
            if !has_tabs {
                self.lines.extend_from_slice(&bytes[..length]);
            } else if let Some(line) = front
                .has_default_tab_stops()
                .then(|| expand_tabs(&bytes[..length], front.grid.size().cols))
                .flatten()
            {
                self.lines.extend_from_slice(line.as_bytes());
            } else {
                return Some(bytes);
            }
            self.lines.push(b'\n');
            self.count += 1;
            bytes = &bytes[length + 2..];
        }
    }

    /// Moves all but the lines that will fill the screen to history.
    fn pass_on(&mut self, front: &mut Front) {
        let kept = front.grid.size().rows - 1;
        let Some(end) = memchr::memrchr_iter(b'\n', &self.lines).nth(kept.into()) else { return };
        if !std::mem::replace(&mut self.has_emptied_screen, true) {
            front.grid.sequence("", [kept], 'S');
            front.grid.move_to(0, 0);
        }
        let lines = simdutf8::basic::from_utf8(&self.lines[..=end]).expect("only text is held");
        front.grid.spill_mut().history.push_lines(lines, self.count - usize::from(kept));
        self.lines.drain(..=end);
        self.count = kept.into();
    }

    /// Brings the screen up to date. Returns the unfinished line, which has still to be parsed.
    pub fn release(mut self, front: &mut Front) -> Vec<u8> {
        self.pass_on(front);
        for line in simdutf8::basic::from_utf8(&self.lines).expect("only text is held").split_terminator('\n')
        {
            front.replay(line);
            front.execute(b'\r');
            front.execute(b'\n');
        }
        self.partial
    }
}
