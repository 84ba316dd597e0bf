//! Text objects: `iw`, `a(`, `i"`, `ap` and their kin.

use super::navigator::Span;
use super::words::{Class, Walker, indent_len};
use crate::text::{Lines, Pos};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Object {
    shape: Shape,
    /// `a` rather than `i`.
    around: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Shape {
    Word { big: bool },
    Brackets(char, char),
    Quotes(char),
    Paragraph,
}

impl Object {
    pub fn named(name: char, around: bool) -> Option<Self> {
        let shape = match name {
            'w' | 'W' => Shape::Word { big: name == 'W' },
            '(' | ')' | 'b' => Shape::Brackets('(', ')'),
            '{' | '}' | 'B' => Shape::Brackets('{', '}'),
            '[' | ']' => Shape::Brackets('[', ']'),
            '<' | '>' => Shape::Brackets('<', '>'),
            '"' | '\'' | '`' => Shape::Quotes(name),
            'p' => Shape::Paragraph,
            _ => return None,
        };
        Some(Self { shape, around })
    }

    pub fn locate(self, text: &dyn Lines, cursor: Pos, count: usize) -> Option<Span> {
        match self.shape {
            Shape::Word { big } => Some(self.words(Walker::new(text, cursor, big), count)),
            Shape::Brackets(open, close) => self.brackets(text, cursor, (open, close), count),
            Shape::Quotes(quote) => self.quotes(&text.line(cursor.line), cursor, quote),
            Shape::Paragraph => self.paragraphs(text, cursor.line, count),
        }
    }

    fn words(self, mut walker: Walker, count: usize) -> Span {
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
        Span { start: first.pos, end: walker.pos, whole_lines: false }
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
            return Some(Span {
                start: opening,
                end: Pos::new(closing.line, closing.byte + 1),
                whole_lines: false,
            });
        }
        // Brackets at the end and start of their lines keep those lines to themselves.
        let (mut start, mut end) = (Pos::new(opening.line, opening.byte + 1), closing);
        if start == text.line_end(start.line) {
            start = Pos::new(start.line + 1, 0);
        }
        let closes_line = closing.line > start.line && closing.byte <= indent_len(walker.line());
        if closes_line {
            end = text.line_end(closing.line - 1);
        }
        Some(Span { start, end, whole_lines: closes_line && start.byte == 0 })
    }

    fn quotes(self, line: &str, cursor: Pos, quote: char) -> Option<Span> {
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
        }
        Some(Span {
            start: Pos::new(cursor.line, start),
            end: Pos::new(cursor.line, end),
            whole_lines: false,
        })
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
        Some(Span { start: Pos::new(first, 0), end: Pos::new(next - 1, 0), whole_lines: true })
    }
}
