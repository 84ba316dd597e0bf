//! Cuts a program's output into text, controls and sequences, and holds back what need not be shown yet.

use std::time::{Duration, Instant};

use memchr::memmem;
use vte::Perform;

use super::flood::Flood;
use super::front::Front;
use super::long_line::LongLine;
use crate::layout::Size;

/// The parser buffers a control string whole. One that is longer than this is dropped.
const LONGEST_SEQUENCE: usize = 4 << 20;
/// A program that begins a frame and never ends it is shown after this long, or this much output.
pub const FRAME_PATIENCE: Duration = Duration::from_millis(200);
const LARGEST_FRAME: usize = 1 << 20;
const FRAME_END: &[u8] = b"\x1b[?2026l";

/// The length of the text at the start, up to the first control character.
pub fn text_len(bytes: &[u8]) -> usize {
    let is_control = |byte: &u8| *byte < 0x20 || *byte == 0x7f;
    // A test without an early exit becomes a few vector instructions.
    let clean = bytes
        .chunks_exact(16)
        .take_while(|chunk| !chunk.iter().fold(false, |found, byte| found | is_control(byte)))
        .count()
        * 16;
    clean + bytes[clean..].iter().position(is_control).unwrap_or(bytes.len() - clean)
}

pub struct Stream {
    pub front: Front,
    parser: vte::Parser,
    /// The start of a character whose rest has not arrived.
    partial_character: Vec<u8>,
    flood: Option<Flood>,
    long_line: Option<LongLine>,
    /// How much ASCII text has come since anything else did.
    ascii_run: usize,
    /// The output of a synchronised frame that has not ended, and when it began.
    frame: Option<(Vec<u8>, Instant)>,
    pub takes_short_cuts: bool,
}

impl Stream {
    pub fn new(front: Front) -> Self {
        Self {
            front,
            parser: vte::Parser::new(),
            partial_character: Vec::new(),
            flood: None,
            long_line: None,
            ascii_run: 0,
            frame: None,
            takes_short_cuts: true,
        }
    }

    pub fn feed(&mut self, mut bytes: &[u8]) {
        while !bytes.is_empty() {
            bytes = if self.frame.is_some() {
                self.hold_frame(bytes)
            } else if let Some(flood) = &mut self.flood {
                let Some(rest) = flood.take(bytes, &mut self.front) else { break };
                self.release_flood();
                // The line that ended the flood must not start another at once.
                self.parse(rest)
            } else if let Some(line) = &mut self.long_line {
                let Some(rest) = line.take(bytes, &mut self.front) else { break };
                self.release_flood();
                self.parse(rest)
            } else {
                self.parse(bytes)
            };
        }
        self.front.grid.flush();
    }

    pub fn resize(&mut self, size: Size) {
        self.ascii_run = 0;
        self.front.resize(size);
    }

    /// Lines are being held that are not on the screen yet.
    pub fn is_flooding(&self) -> bool {
        self.flood.is_some() || self.long_line.is_some()
    }

    pub fn frame_began(&self) -> Option<Instant> {
        self.frame.as_ref().map(|(_, began)| *began)
    }

    pub fn release_flood(&mut self) {
        if let Some(flood) = self.flood.take() {
            let partial = flood.release(&mut self.front);
            self.parse_all(&partial);
        } else if let Some(line) = self.long_line.take() {
            line.release(&mut self.front);
            self.front.grid.flush();
        }
    }

    /// Shows a frame although it has not ended.
    pub fn release_frame(&mut self) {
        if let Some((bytes, _)) = self.frame.take() {
            self.front.modes.is_synchronised = false;
            self.parse_all(&bytes);
        }
    }

    fn hold_frame<'a>(&mut self, bytes: &'a [u8]) -> &'a [u8] {
        let Some((held, _)) = &mut self.frame else { return bytes };
        let (old_len, searched) = (held.len(), held.len().saturating_sub(FRAME_END.len() - 1));
        // Enough to complete an end that began in the last read.
        held.extend_from_slice(&bytes[..bytes.len().min(FRAME_END.len())]);
        let straddling =
            memmem::find(&held[searched..], FRAME_END).map(|at| searched + at + FRAME_END.len() - old_len);
        let end = straddling.or_else(|| memmem::find(bytes, FRAME_END).map(|at| at + FRAME_END.len()));
        held.truncate(old_len);
        let (part, rest) = bytes.split_at(end.unwrap_or(bytes.len()));
        held.extend_from_slice(part);
        // A program that has just asked something waits for the answer.
        if end.is_some()
            || held.len() > LARGEST_FRAME
            || [&b"\x1b[c"[..], b"\x1b[6n", b"$p"].iter().any(|query| part.ends_with(query))
        {
            let bytes = std::mem::take(held);
            self.frame = None;
            self.parse_all(&bytes);
        }
        rest
    }

    /// With nothing held back.
    fn parse_all(&mut self, mut bytes: &[u8]) {
        while !bytes.is_empty() {
            bytes = self.step(bytes);
        }
        self.front.grid.flush();
    }

    /// Goes on until something may be held back, and returns the rest.
    fn parse<'a>(&mut self, mut bytes: &'a [u8]) -> &'a [u8] {
        while let [first, ..] = *bytes {
            let (was_between, was_synchronised) =
                (self.front.is_between_sequences, self.front.modes.is_synchronised);
            bytes = self.step(bytes);
            if self.front.modes.is_synchronised && !was_synchronised {
                self.frame = Some((Vec::new(), Instant::now()));
                break;
            } else if first == b'\n' && was_between && self.takes_short_cuts && self.front.only_scrolls() {
                self.flood = Some(Flood::default());
                break;
            } else if self.ascii_run > 0
                && self.takes_short_cuts
                && let Some(line) = LongLine::begin(self.ascii_run, &mut self.front)
            {
                self.long_line = Some(line);
                break;
            }
        }
        bytes
    }

    /// Takes one run of text, one control or one sequence, or as much of it as there is.
    fn step<'a>(&mut self, bytes: &'a [u8]) -> &'a [u8] {
        if !self.front.is_between_sequences {
            return self.continue_sequence(bytes);
        }
        let (text, rest) = bytes.split_at(text_len(bytes));
        let continues_run = !text.is_empty() && text.is_ascii() && self.partial_character.is_empty();
        self.ascii_run = if continues_run { self.ascii_run + text.len() } else { 0 };
        if !text.is_empty() {
            self.text(text);
            return rest;
        }
        if !std::mem::take(&mut self.partial_character).is_empty() {
            self.front.print(char::REPLACEMENT_CHARACTER);
        }
        if bytes[0] == 0x1b {
            (self.front.is_between_sequences, self.front.sequence_len) = (false, 0);
            return self.continue_sequence(bytes);
        }
        self.front.execute(bytes[0]);
        &bytes[1..]
    }

    /// After a malformed sequence the parser may go on into text, which it handles too, only more slowly.
    fn continue_sequence<'a>(&mut self, bytes: &'a [u8]) -> &'a [u8] {
        let taken = self.parser.advance_until_terminated(&mut self.front, bytes);
        if self.front.sequence_len > LONGEST_SEQUENCE && !self.front.is_between_sequences {
            // Its rest is read as a command that does not exist.
            (self.parser, self.front.sequence_len) = (vte::Parser::new(), 0);
            self.parser.advance(&mut self.front, b"\x1b]x");
        }
        self.front.sequence_len += taken;
        &bytes[taken..]
    }

    fn text(&mut self, bytes: &[u8]) {
        let joined = (!self.partial_character.is_empty())
            .then(|| [&std::mem::take(&mut self.partial_character), bytes].concat());
        let mut chunks = joined.as_deref().unwrap_or(bytes).utf8_chunks().peekable();
        while let Some(chunk) = chunks.next() {
            self.front.text(chunk.valid());
            match chunk.invalid() {
                [] => {}
                start
                    if chunks.peek().is_none()
                        && str::from_utf8(start).is_err_and(|error| error.error_len().is_none()) =>
                {
                    self.partial_character = start.to_vec()
                }
                _ => self.front.print(char::REPLACEMENT_CHARACTER),
            }
        }
    }
}
