//! Text objects: `iw`, `a(`, `i"`, `ap` and their kin.

use super::navigator::{Navigator, Selection, exclusive_span};
use super::span::{Shape, Span};
use super::words::{Class, Walker, indent_len, step_characters};
use super::{Failure, sentence, tag};
use crate::text::{self, Lines, Pos};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Object {
    kind: Kind,
    /// `a` rather than `i`.
    around: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Word {
        big: bool,
    },
    Brackets(char, char),
    Quotes(char),
    Paragraph,
    Sentence,
    Tag,
    /// `gn` and `gN`.
    Match {
        forward: bool,
    },
}

impl Object {
    pub fn named(name: char, around: bool) -> Option<Self> {
        let kind = match name {
            'w' | 'W' => Kind::Word { big: name == 'W' },
            '(' | ')' | 'b' => Kind::Brackets('(', ')'),
            '{' | '}' | 'B' => Kind::Brackets('{', '}'),
            '[' | ']' => Kind::Brackets('[', ']'),
            '<' | '>' => Kind::Brackets('<', '>'),
            '"' | '\'' | '`' => Kind::Quotes(name),
            'p' => Kind::Paragraph,
            's' => Kind::Sentence,
            't' => Kind::Tag,
            _ => return None,
        };
        Some(Self { kind, around })
    }

    pub fn next_match(forward: bool) -> Self {
        Self { kind: Kind::Match { forward }, around: false }
    }

    pub fn takes_lines(self) -> bool {
        self.kind == Kind::Paragraph
    }

    pub fn locate(self, navigator: &Navigator, text: &dyn Lines, cursor: Pos, count: usize) -> Option<Span> {
        match self.kind {
            Kind::Word { big } => {
                let (start, end) = self.words(Walker::new(text, cursor, big), count);
                Some(if navigator.is_selecting() {
                    Span::characters(start, end)
                } else {
                    exclusive_span(text, start, end)
                })
            }
            Kind::Brackets(open, close) => self.brackets(text, cursor, (open, close), count),
            Kind::Quotes(quote) => self.quotes(&text.line(cursor.line), cursor, quote, count),
            Kind::Paragraph => self.paragraphs(text, cursor.line, count),
            Kind::Sentence => {
                let (start, end) = sentence::object(text, cursor, count, self.around);
                let ends_line = end.byte > 0 && end == text.line_end(end.line) && end.line < text.last_line();
                Some(match ends_line {
                    _ if navigator.is_selecting() => Span::characters(start, end),
                    true => exclusive_span(text, start, Pos::new(end.line + 1, 0)),
                    false => exclusive_span(text, start, end),
                })
            }
            Kind::Tag => {
                let (start, end) = tag::enclosing(text, cursor).get(count - 1)?[usize::from(self.around)];
                Some(Span::characters(start, end))
            }
            Kind::Match { forward } => {
                let is_reached =
                    |start, end| if forward { end > cursor || start == cursor } else { start <= cursor };
                let (start, end) =
                    navigator.search.as_ref()?.pattern.next(text, cursor.line, forward, is_reached)?;
                Some(Span::characters(start, end))
            }
        }
    }

    fn words(self, mut walker: Walker, count: usize) -> (Pos, Pos) {
        walker.go_to_edge_of_run(false);
        let mut first = walker.clone();
        let pass_run = |walker: &mut Walker| {
            walker.go_to_edge_of_run(true);
            walker.char().is_some() && walker.advance()
        };
        let starts_blank = walker.class() == Class::Blank;
        let mut ends_blank = false;
        for index in 0..count {
            if index > 0 && walker.char().is_none() && !walker.advance() {
                break;
            }
            // An empty line is blanks that reach to the next line.
            if walker.line().is_empty() && (self.around || index > 0) {
                walker.advance();
                if self.around && !walker.line().is_empty() {
                    while walker.class() == Class::Blank && walker.advance() {}
                    pass_run(&mut walker);
                }
                continue;
            }
            let was_blank = walker.class() == Class::Blank;
            pass_run(&mut walker);
            let takes_next_run = self.around && (was_blank || walker.class() == Class::Blank);
            let took_it = takes_next_run && pass_run(&mut walker);
            ends_blank = took_it && !was_blank;
        }
        // With no blanks after it, `aw` takes those before, unless they are the indent.
        if self.around && !starts_blank && !ends_blank && first.pos.byte > indent_len(first.line()) {
            let word_start = first.pos;
            first.retreat();
            if first.class() == Class::Blank {
                first.go_to_edge_of_run(false)
            } else {
                first.pos = word_start
            }
        }
        (first.pos, walker.pos)
    }

    fn brackets(
        self,
        text: &dyn Lines,
        cursor: Pos,
        (open, close): (char, char),
        count: usize,
    ) -> Option<Span> {
        let mut walker = Walker::new(text, cursor, false);
        if walker.char() != Some(open) && !walker.go_to_unmatched(open, close, false) {
            // Outside any pair, the next one counts.
            walker = Walker::new(text, cursor, false);
            walker.go_to_unmatched(open, close, true).then_some(())?;
        }
        for _ in 1..count {
            walker.go_to_unmatched(open, close, false).then_some(())?;
        }
        let opening = walker.pos;
        walker.go_to_unmatched(close, open, true).then_some(())?;
        let closing = walker.pos;
        if self.around {
            return Some(Span::characters(opening, Pos::new(closing.line, closing.byte + 1)));
        }
        // Brackets at the end and start of their lines keep those lines to themselves.
        let (mut start, mut end) = (Pos::new(opening.line, opening.byte + 1), closing);
        if start == text.line_end(start.line) {
            start = Pos::new(start.line + 1, 0);
        }
        if closing.line > opening.line && closing.byte <= indent_len(walker.line()) {
            end = Pos::new(closing.line, 0);
        }
        Some(exclusive_span(text, start, end))
    }

    fn quotes(self, line: &str, cursor: Pos, quote: char, count: usize) -> Option<Span> {
        let is_escaped =
            |at: usize| line[..at].bytes().rev().take_while(|byte| *byte == b'\\').count() % 2 == 1;
        let quotes: Vec<usize> =
            line.match_indices(quote).map(|(at, _)| at).filter(|at| !is_escaped(*at)).collect();
        // On a quote, pairs count from the start of the line. Otherwise the nearest ones are the pair.
        let first = match quotes.binary_search(&cursor.byte) {
            Ok(index) => index - index % 2,
            Err(index) => index.saturating_sub(1),
        };
        let (mut start, mut end) = (*quotes.get(first)? + 1, *quotes.get(first + 1)?);
        if self.around {
            let blanks_after = indent_len(&line[end + 1..]);
            start = if blanks_after > 0 {
                start - 1
            } else {
                line[..start - 1].trim_end_matches([' ', '\t']).len()
            };
            end += 1 + blanks_after;
        } else if count > 1 {
            (start, end) = (start - 1, end + 1);
        }
        Some(Span::characters(Pos::new(cursor.line, start), Pos::new(cursor.line, end)))
    }

    fn paragraphs(self, text: &dyn Lines, line: usize, count: usize) -> Option<Span> {
        let is_blank = |line: usize| text.line(line).trim().is_empty();
        let run_start = |line: usize| {
            (0..line).rev().take_while(|above| is_blank(*above) == is_blank(line)).last().unwrap_or(line)
        };
        let mut first = run_start(line);
        let mut next = first;
        let runs = if self.around { count * 2 } else { count };
        for run in 0..runs {
            if next == text.line_count() {
                // The last paragraph has no blank lines after it, so `ap` takes those before.
                (self.around && run + 1 == runs && !is_blank(line)).then_some(())?;
                first = first.checked_sub(1).map_or(0, run_start);
                break;
            }
            let blank = is_blank(next);
            next += (next..text.line_count()).take_while(|line| is_blank(*line) == blank).count();
        }
        Some(Span::whole_lines(Pos::new(first, 0), next - 1))
    }
}

impl Navigator {
    /// Selects the object, or makes a selection larger by it.
    pub(super) fn select_object(
        &mut self,
        text: &dyn Lines,
        object: Object,
        count: usize,
    ) -> Result<(), Failure> {
        let (cursor, anchor) =
            (self.cursor, self.selection.map_or(self.cursor, |selection| selection.anchor));
        let locate = |from, count| object.locate(self, text, from, count);
        let last_of = |span: Span| match span.shape {
            Shape::Characters if span.end > span.start => step_characters(text, span.end, -1),
            Shape::Lines if !object.takes_lines() => text.line_end(span.end.line),
            _ => span.end,
        };
        let ends = |span: Span| (span.start, last_of(span));
        let found = match object.kind {
            Kind::Match { forward: false } if anchor == cursor => {
                locate(cursor, 1).map(|span| (last_of(span), span.start))
            }
            // What is selected already is passed over.
            Kind::Brackets(..) | Kind::Tag | Kind::Quotes(_) => {
                let (first, last) = (anchor.min(cursor), anchor.max(cursor));
                let is_larger = |(start, end): &(Pos, Pos)| first == last || *start < first || *end > last;
                let levels = (count..count + 3).flat_map(|count| {
                    [(object, count), (Object { around: true, ..object }, count)]
                        .into_iter()
                        .take(if object.kind == Kind::Tag { 2 } else { 1 })
                });
                levels
                    .map_while(|(object, count)| object.locate(self, text, first, count))
                    .map(ends)
                    .find(is_larger)
                    .or_else(|| {
                        // With no pair further out, the next one that opens is taken.
                        let (Kind::Brackets(open, close), mut walker) =
                            (object.kind, Walker::new(text, first, false))
                        else {
                            return None;
                        };
                        walker.go_to_unmatched(open, close, true).then(|| locate(walker.pos, 1))?.map(ends)
                    })
            }
            _ if anchor == cursor || object.takes_lines() && anchor.line == cursor.line => {
                locate(cursor, count).map(ends)
            }
            _ if cursor < anchor => {
                locate(step_characters(text, cursor, -1), 1).map(|span| (anchor, span.start))
            }
            Kind::Paragraph => (cursor.line < text.last_line())
                .then(|| locate(Pos::new(cursor.line + 1, 0), count))
                .flatten()
                .map(|span| (anchor, span.end)),
            _ => locate(step_characters(text, cursor, 1), count).map(|span| (anchor, last_of(span))),
        };
        let (anchor, mut cursor) = found.ok_or_else(Failure::default)?;
        // Inside brackets whose closing one starts a line, the line break belongs to the selection.
        if let Kind::Brackets(..) = object.kind
            && !object.around
            && text::next_boundary(&text.line(cursor.line), cursor.byte) == text.line(cursor.line).len()
        {
            cursor = text.line_end(cursor.line);
        }
        let is_block = self.shape() == Some(Shape::Block) && matches!(object.kind, Kind::Word { .. });
        let shape = if object.takes_lines() {
            Shape::Lines
        } else if is_block {
            Shape::Block
        } else {
            Shape::Characters
        };
        self.selection = Some(Selection { anchor, shape });
        self.place(cursor);
        Ok(())
    }
}
