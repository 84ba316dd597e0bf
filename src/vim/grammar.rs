//! Reads `["x][count]operator[count]motion` and its relatives from keys.

use super::command::{Action, Command, InsertAt, Operand};
use super::motion::{Find, Motion};
use super::object::Object;
use super::operator::Operator;
use super::put::Put;
use super::span::Shape;
use crate::keys::{Code, Key, Mods};

/// Larger counts are typing accidents, and would only exhaust the memory.
const LARGEST_COUNT: usize = 9_999_999;

/// What some keys' meaning depends on.
#[derive(Clone, Copy, Default)]
pub struct Context {
    pub selecting: bool,
    pub recording: bool,
}

/// Why keys are not a command.
#[derive(Debug, PartialEq)]
pub enum Parsed {
    Unfinished,
    Prompting(String),
    Invalid,
}

/// Adds a key to those that are pending, and returns the command that it completes.
pub fn push(pending: &mut Vec<Key>, key: Key, context: Context) -> Result<Command, Parsed> {
    pending.push(key);
    let parsed = parse(pending, context);
    if matches!(parsed, Ok(_) | Err(Parsed::Invalid)) {
        pending.clear();
    }
    parsed
}

/// The command line or search that is being typed, with its leading `:`, `/` or `?`.
pub fn prompt(pending: &[Key], context: Context) -> Option<String> {
    if let Err(Parsed::Prompting(line)) = parse(pending, context) { Some(line) } else { None }
}

fn shape_of(key: Key) -> Option<Shape> {
    match (key.text(), key.control()) {
        (Some('v'), _) => Some(Shape::Characters),
        (Some('V'), _) => Some(Shape::Lines),
        (_, Some('v' | 'q')) => Some(Shape::Block),
        _ => None,
    }
}

pub fn parse(keys: &[Key], context: Context) -> Result<Command, Parsed> {
    let mut reader = Reader { keys, count: None };
    let mut register = None;
    reader.read_count();
    while reader.accept('"') {
        register = Some(reader.character()?);
        reader.read_count();
    }
    let action = reader.action(context)?;
    Ok(Command { register, count: reader.count, action })
}

struct Reader<'a> {
    keys: &'a [Key],
    /// The product of the counts so far.
    count: Option<usize>,
}

impl Reader<'_> {
    fn key(&mut self) -> Result<Key, Parsed> {
        self.keys.split_off_first().copied().ok_or(Parsed::Unfinished)
    }

    fn accept(&mut self, c: char) -> bool {
        self.keys.first() == Some(&Key::char(c)) && self.key().is_ok()
    }

    fn character(&mut self) -> Result<char, Parsed> {
        match self.key()? {
            Key { code: Code::Tab, .. } => Ok('\t'),
            Key::ENTER => Ok('\n'),
            key => key.text().ok_or(Parsed::Invalid),
        }
    }

    fn read_count(&mut self) {
        let mut number = 0;
        while let Some(digit) = self
            .keys
            .first()
            .and_then(|key| key.text()?.to_digit(10))
            .filter(|digit| number + *digit as usize > 0)
        {
            number = (number * 10 + digit as usize).min(LARGEST_COUNT);
            self.keys = &self.keys[1..];
        }
        if number > 0 {
            self.count = Some((self.count.unwrap_or(1) * number).min(LARGEST_COUNT));
        }
    }

    /// The text typed up to Enter, after `leader`.
    fn line(&mut self, leader: char) -> Result<String, Parsed> {
        let mut line = String::new();
        loop {
            let key = self.key().map_err(|_| Parsed::Prompting(format!("{leader}{line}")))?;
            match (key.code, key.control()) {
                (Code::Enter, _) | (_, Some('j' | 'm')) => return Ok(line),
                (Code::Esc, _) | (_, Some('c' | '[')) => return Err(Parsed::Invalid),
                (Code::Backspace, _) | (_, Some('h')) => drop(line.pop().ok_or(Parsed::Invalid)?),
                (_, Some('u')) => line.clear(),
                (_, Some('w')) => line.truncate(super::words::start_of_last_word(&line)),
                _ => line.extend(key.text()),
            }
        }
    }

    fn action(&mut self, context: Context) -> Result<Action, Parsed> {
        let (key, selecting) = (self.key()?, context.selecting);
        let rest = self.keys;
        if let Some(shape) = shape_of(key) {
            return Ok(Action::Select(shape));
        }
        let on_selection = |operator| Action::Operate(operator, Operand::Selection { to_line_ends: false });
        let add = |c, grows| on_selection(Operator::Add { sign: if c == 'a' { 1 } else { -1 }, grows });
        let Some(c) = key.text().or((key.code == Code::Delete).then_some('x')) else {
            return Ok(match (key.code, key.control()) {
                (Code::Esc, _) | (_, Some('c' | '[')) => Action::Cancel,
                (_, Some(c @ ('e' | 'y'))) => Action::Scroll { down: c == 'e' },
                (_, Some(c @ ('a' | 'x'))) if selecting => add(c, false),
                _ if selecting => Action::Move(self.motion(key)?),
                (_, Some(c @ ('a' | 'x'))) => Action::Add { sign: if c == 'a' { 1 } else { -1 } },
                (_, Some('r')) => Action::Undo { redo: true },
                (_, Some('w')) => {
                    let second = self.key()?;
                    Action::Ex(format!(
                        "wincmd {}",
                        second.text().or(second.control()).ok_or(Parsed::Invalid)?
                    ))
                }
                (Code::Tab, _) | (_, Some('o' | 'i')) => {
                    Action::Retrace { changes: false, back: key.control() == Some('o') }
                }
                _ => Action::Move(self.motion(key)?),
            });
        };
        let second_key = if c == 'g' { Some(self.key()?) } else { None };
        let second = second_key.and_then(Key::text);
        if let Some(operator) = Operator::named(c, second) {
            return Ok(if selecting {
                on_selection(operator)
            } else {
                Action::Operate(operator, self.operand(second.unwrap_or(c))?)
            });
        }
        let action = match (c, second) {
            ('g', _)
                if let (Some(c @ ('a' | 'x')), true) = (second_key.and_then(Key::control), selecting) =>
            {
                Some(add(c, true))
            }
            (':', _) => Some(Action::Ex(self.line(':')?)),
            (c @ ('p' | 'P'), _) | (_, Some(c @ ('p' | 'P'))) => {
                Some(Action::Put(Put { before: c == 'P', then_after: second.is_some() }))
            }
            ('J', _) | (_, Some('J')) => {
                let join = Operator::Join { spaces: c == 'J' };
                Some(if selecting { on_selection(join) } else { Action::Operate(join, Operand::Lines) })
            }
            (_, Some('v')) => Some(Action::SelectAgain),
            (_, Some(c @ ('n' | 'N'))) => Some(Action::SelectObject(Object::next_match(c == 'n'))),
            ('m', _) => Some(Action::SetMark(self.name("'`[]<>")?)),
            ('q', _) if context.recording => Some(Action::Record(None)),
            ('q', _) => Some(Action::Record(Some(self.name("\"0123456789")?))),
            ('@', _) => Some(Action::Play(self.character()?)),
            ('z', _) => {
                let at = "t\nz.b-".find(self.character()?).ok_or(Parsed::Invalid)?;
                Some(Action::Align { halves_down: at / 2, to_indent: at % 2 == 1 })
            }
            _ if selecting => self.visual_action(c)?,
            _ => self.normal_action(c, second)?,
        };
        action.map_or_else(
            || {
                self.keys = rest;
                self.motion(key).map(Action::Move)
            },
            Ok,
        )
    }

    /// Of a mark or a register: a letter, or one of `others`.
    fn name(&mut self, others: &str) -> Result<char, Parsed> {
        Some(self.character()?)
            .filter(|c| c.is_ascii_alphabetic() || others.contains(*c))
            .ok_or(Parsed::Invalid)
    }

    fn normal_action(&mut self, c: char, second: Option<char>) -> Result<Option<Action>, Parsed> {
        let over = |operator, motion| Action::Operate(operator, Operand::Motion(motion, None));
        Ok(Some(match (c, second) {
            ('x', _) => over(Operator::Delete, Motion::Right),
            ('X', _) => over(Operator::Delete, Motion::Left),
            ('D', _) => over(Operator::Delete, Motion::LineEnd),
            ('s', _) => over(Operator::Change, Motion::Right),
            ('C', _) => over(Operator::Change, Motion::LineEnd),
            ('S', _) => Action::Operate(Operator::Change, Operand::Lines),
            ('Y', _) => Action::Operate(Operator::Yank, Operand::Lines),
            ('r', _) => Action::ReplaceCharacters(self.character()?),
            ('~', _) => Action::ToggleCaseAndAdvance,
            ('i', _) => Action::Insert(InsertAt::Cursor),
            ('a', _) => Action::Insert(InsertAt::AfterCursor),
            ('I', _) => Action::Insert(InsertAt::Indent),
            ('A', _) => Action::Insert(InsertAt::LineEnd),
            ('o', _) => Action::Insert(InsertAt::LineBelow),
            ('O', _) => Action::Insert(InsertAt::LineAbove),
            ('R', _) => Action::Insert(InsertAt::Over),
            (_, Some('I')) => Action::Insert(InsertAt::LineStart),
            (_, Some('i')) => Action::Insert(InsertAt::LastPlace),
            (_, Some(c @ (';' | ','))) => Action::Retrace { changes: true, back: c == ';' },
            ('u', _) => Action::Undo { redo: false },
            ('U', _) => Action::UndoLine,
            ('.', _) => Action::Repeat,
            ('&', _) => Action::Ex("s".into()),
            (_, Some('&')) => Action::Ex("%s//~/&".into()),
            ('Z', _) => match self.character()? {
                'Z' => Action::Ex("x".into()),
                'Q' => Action::Ex("q!".into()),
                _ => return Err(Parsed::Invalid),
            },
            _ => return Ok(None),
        }))
    }

    fn visual_action(&mut self, c: char) -> Result<Option<Action>, Parsed> {
        let operator = match c {
            'o' | 'O' => return Ok(Some(Action::SwapSelectionEnds { sideways: c == 'O' })),
            'i' | 'a' => return self.object(c == 'a').map(|object| Some(Action::SelectObject(object))),
            'I' => return Ok(Some(Action::Insert(InsertAt::Indent))),
            'A' => return Ok(Some(Action::Insert(InsertAt::LineEnd))),
            'x' | 'X' | 'D' => Operator::Delete,
            's' | 'S' | 'C' | 'R' => Operator::Change,
            'r' => Operator::Replace(self.character()?),
            'Y' => Operator::Yank,
            'u' => Operator::Lower,
            'U' => Operator::Upper,
            '~' => Operator::ToggleCase,
            _ => return Ok(None),
        };
        Ok(Some(Action::Operate(operator, Operand::Selection { to_line_ends: c.is_uppercase() && c != 'U' })))
    }

    /// `doubled` is the key that makes the operator act on lines.
    fn operand(&mut self, doubled: char) -> Result<Operand, Parsed> {
        self.read_count();
        let forced = self.keys.first().copied().and_then(shape_of).inspect(|_| self.keys = &self.keys[1..]);
        self.read_count();
        let key = self.key()?;
        match key.text() {
            Some(c) if c == doubled => Ok(Operand::Lines),
            Some('g') if "uU~?".contains(doubled) && self.accept(doubled) => Ok(Operand::Lines),
            Some('g') if self.accept('n') => Ok(Operand::Object(Object::next_match(true))),
            Some('g') if self.accept('N') => Ok(Operand::Object(Object::next_match(false))),
            Some(c @ ('i' | 'a')) => self.object(c == 'a').map(Operand::Object),
            _ => self.motion(key).map(|motion| Operand::Motion(motion, forced)),
        }
    }

    fn object(&mut self, around: bool) -> Result<Object, Parsed> {
        Object::named(self.character()?, around).ok_or(Parsed::Invalid)
    }

    fn motion(&mut self, key: Key) -> Result<Motion, Parsed> {
        let c = match (key.code, key.mods) {
            (Code::Char(c), Mods::NONE) => c,
            (Code::Left, _) => 'h',
            (Code::Right, _) => 'l',
            (Code::Up, _) | (Code::Char('p'), Mods::CTRL) => 'k',
            (Code::Down, _) | (Code::Char('n' | 'j'), Mods::CTRL) => 'j',
            (Code::Home, _) => '0',
            (Code::End, _) => '$',
            (Code::Enter, _) => '+',
            (Code::Backspace, _) | (Code::Char('h'), Mods::CTRL) => return Ok(Motion::Back),
            (Code::Char(c @ ('d' | 'u')), Mods::CTRL) => {
                return Ok(Motion::Page { down: c == 'd', half: true });
            }
            (Code::PageDown, _) | (Code::Char('f'), Mods::CTRL) => {
                return Ok(Motion::Page { down: true, half: false });
            }
            (Code::PageUp, _) | (Code::Char('b'), Mods::CTRL) => {
                return Ok(Motion::Page { down: false, half: false });
            }
            _ => return Err(Parsed::Invalid),
        };
        let big = c.is_uppercase();
        Ok(match c {
            'h' => Motion::Left,
            'l' => Motion::Right,
            ' ' => Motion::Onward,
            'j' => Motion::Down,
            'k' => Motion::Up,
            '0' => Motion::LineStart,
            '^' => Motion::Indent,
            '$' => Motion::LineEnd,
            '|' => Motion::Column,
            '+' => Motion::NextLine,
            '-' => Motion::PreviousLine,
            '_' => Motion::CurrentLine,
            'G' => Motion::Line { default_last: true },
            'H' => Motion::ViewTop,
            'M' => Motion::ViewMiddle,
            'L' => Motion::ViewBottom,
            'w' | 'W' => Motion::Word { big },
            'b' | 'B' => Motion::WordBack { big },
            'e' | 'E' => Motion::WordEnd { big },
            '}' | '{' => Motion::Paragraph { forward: c == '}' },
            ')' | '(' => Motion::Sentence { forward: c == ')' },
            '%' => Motion::MatchingBracket,
            '[' | ']' => match (c, self.character()?) {
                ('[', bracket @ ('(' | '{')) | (']', bracket @ (')' | '}')) => Motion::Unmatched(bracket),
                _ => return Err(Parsed::Invalid),
            },
            '\'' | '`' => Motion::Mark {
                name: Some(self.character()?).filter(|name| *name != '`').unwrap_or('\''),
                exact: c == '`',
            },
            'f' | 'F' | 't' | 'T' => {
                Motion::Find(Find { wanted: self.character()?, forward: !big, till: "tT".contains(c) })
            }
            ';' | ',' => Motion::FindAgain { reversed: c == ',' },
            '/' | '?' => Motion::Search { pattern: self.line(c)?, forward: c == '/' },
            'n' | 'N' => Motion::SearchAgain { reversed: big },
            '*' | '#' => Motion::SearchWord { forward: c == '*', whole: true },
            'g' => match self.character()? {
                'g' => Motion::Line { default_last: false },
                '_' => Motion::LastNonBlank,
                c @ ('*' | '#') => Motion::SearchWord { forward: c == '*', whole: false },
                // No line is wrapped, so a row is a line.
                c @ ('j' | 'k' | '0' | '^' | '$') => self.motion(Key::char(c))?,
                c @ ('e' | 'E') => Motion::WordEndBack { big: c == 'E' },
                _ => return Err(Parsed::Invalid),
            },
            _ => return Err(Parsed::Invalid),
        })
    }
}
