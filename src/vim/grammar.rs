//! Reads `["x][count]operator[count]motion` and its relatives from keys.

use super::motion::{Find, Motion};
use super::object::Object;
use super::operator::Operator;
use crate::keys::{Code, Key, Mods};

/// Larger counts are typing accidents, and would only exhaust the memory.
const LARGEST_COUNT: usize = 9_999_999;

#[derive(Clone, Debug, PartialEq)]
pub struct Command {
    pub register: Option<char>,
    pub count: Option<usize>,
    pub action: Action,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Move(Motion),
    Operate(Operator, Operand),
    /// Extends the selection over a text object.
    SelectObject(Object),
    Select {
        lines: bool,
    },
    SwapSelectionEnds,
    Insert(InsertAt),
    Put {
        before: bool,
    },
    ReplaceCharacters(char),
    ToggleCaseAndAdvance,
    Undo,
    Redo,
    Repeat,
    Ex(String),
    Cancel,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Operand {
    Motion(Motion),
    Object(Object),
    /// The operator was doubled, as in `dd`.
    Lines,
    Selection {
        whole_lines: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum InsertAt {
    Cursor,
    AfterCursor,
    Indent,
    LineEnd,
    LineBelow,
    LineAbove,
    /// Replace mode.
    Over,
}

/// Why keys are not a command.
#[derive(Debug, PartialEq)]
pub enum Parsed {
    Unfinished,
    Prompting(String),
    Invalid,
}

/// Adds a key to those that are pending, and returns the command that it completes.
pub fn push(pending: &mut Vec<Key>, key: Key, selecting: bool) -> Option<Command> {
    pending.push(key);
    let parsed = parse(pending, selecting);
    if matches!(parsed, Ok(_) | Err(Parsed::Invalid)) {
        pending.clear();
    }
    parsed.ok()
}

pub fn parse(keys: &[Key], selecting: bool) -> Result<Command, Parsed> {
    let mut reader = Reader { keys, count: None };
    let mut register = None;
    reader.read_count();
    while reader.accept('"') {
        register = Some(reader.character()?);
        reader.read_count();
    }
    let action = reader.action(selecting)?;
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
                (Code::Enter, _) => return Ok(line),
                (Code::Esc, _) | (_, Some('c' | '[')) => return Err(Parsed::Invalid),
                (Code::Backspace, _) | (_, Some('h')) => drop(line.pop().ok_or(Parsed::Invalid)?),
                (_, Some('u')) => line.clear(),
                (_, Some('w')) => line.truncate(super::words::start_of_last_word(&line)),
                _ => line.extend(key.text()),
            }
        }
    }

    fn action(&mut self, selecting: bool) -> Result<Action, Parsed> {
        let before = self.keys;
        let key = self.key()?;
        let Some(c) = key.text() else {
            return match (key.code, key.control()) {
                (Code::Esc, _) | (_, Some('c' | '[')) => Ok(Action::Cancel),
                (_, Some('r')) if !selecting => Ok(Action::Redo),
                (Code::Delete, _) => Reader { keys: &[Key::char('x')], count: None }.action(selecting),
                _ => self.motion(key).map(Action::Move),
            };
        };
        let second = if c == 'g' { Some(self.character()?) } else { None };
        if let Some(operator) = Operator::named(c, second) {
            let operand = if selecting {
                Operand::Selection { whole_lines: false }
            } else {
                self.operand(second.unwrap_or(c))?
            };
            return Ok(Action::Operate(operator, operand));
        }
        let action = match (c, second) {
            ('v' | 'V', _) => Some(Action::Select { lines: c == 'V' }),
            (':', _) => Some(Action::Ex(self.line(':')?)),
            ('p' | 'P', _) => Some(Action::Put { before: c == 'P' }),
            ('r', _) => Some(Action::ReplaceCharacters(self.character()?)),
            ('J', _) | ('g', Some('J')) => {
                let operand =
                    if selecting { Operand::Selection { whole_lines: true } } else { Operand::Lines };
                Some(Action::Operate(Operator::Join { spaces: c == 'J' }, operand))
            }
            _ if selecting => self.visual_action(c)?,
            _ => self.normal_action(c)?,
        };
        action.map_or_else(
            || {
                self.keys = &before[1..];
                self.motion(key).map(Action::Move)
            },
            Ok,
        )
    }

    fn normal_action(&mut self, c: char) -> Result<Option<Action>, Parsed> {
        let over = |operator, motion| Action::Operate(operator, Operand::Motion(motion));
        Ok(Some(match c {
            'x' => over(Operator::Delete, Motion::Right),
            'X' => over(Operator::Delete, Motion::Left),
            'D' => over(Operator::Delete, Motion::LineEnd),
            's' => over(Operator::Change, Motion::Right),
            'C' => over(Operator::Change, Motion::LineEnd),
            'S' => Action::Operate(Operator::Change, Operand::Lines),
            'Y' => Action::Operate(Operator::Yank, Operand::Lines),
            '~' => Action::ToggleCaseAndAdvance,
            'i' => Action::Insert(InsertAt::Cursor),
            'a' => Action::Insert(InsertAt::AfterCursor),
            'I' => Action::Insert(InsertAt::Indent),
            'A' => Action::Insert(InsertAt::LineEnd),
            'o' => Action::Insert(InsertAt::LineBelow),
            'O' => Action::Insert(InsertAt::LineAbove),
            'R' => Action::Insert(InsertAt::Over),
            'u' => Action::Undo,
            '.' => Action::Repeat,
            'Z' => match self.character()? {
                'Z' => Action::Ex("x".into()),
                'Q' => Action::Ex("q!".into()),
                _ => return Err(Parsed::Invalid),
            },
            // These take one more key, which must not be run as a command of its own.
            'm' | 'q' | '@' | '\'' | '`' | 'z' | '[' | ']' => return self.key().and(Err(Parsed::Invalid)),
            _ => return Ok(None),
        }))
    }

    fn visual_action(&mut self, c: char) -> Result<Option<Action>, Parsed> {
        let operator = match c {
            'o' | 'O' => return Ok(Some(Action::SwapSelectionEnds)),
            'i' | 'a' => return self.object(c == 'a').map(|object| Some(Action::SelectObject(object))),
            'x' | 'X' | 'D' => Operator::Delete,
            's' | 'S' | 'C' | 'R' => Operator::Change,
            'Y' => Operator::Yank,
            'u' => Operator::Lower,
            'U' => Operator::Upper,
            '~' => Operator::ToggleCase,
            _ => return Ok(None),
        };
        Ok(Some(Action::Operate(operator, Operand::Selection { whole_lines: c.is_uppercase() && c != 'U' })))
    }

    /// `doubled` is the key that makes the operator act on lines.
    fn operand(&mut self, doubled: char) -> Result<Operand, Parsed> {
        self.read_count();
        let key = self.key()?;
        match key.text() {
            Some(c) if c == doubled => Ok(Operand::Lines),
            Some('g') if "uU~".contains(doubled) && self.accept(doubled) => Ok(Operand::Lines),
            Some(c @ ('i' | 'a')) => self.object(c == 'a').map(Operand::Object),
            _ => self.motion(key).map(Operand::Motion),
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
            '%' => Motion::MatchingBracket,
            'f' | 'F' | 't' | 'T' => {
                Motion::Find(Find { wanted: self.character()?, forward: !big, till: "tT".contains(c) })
            }
            ';' | ',' => Motion::FindAgain { reversed: c == ',' },
            '/' | '?' => Motion::Search { pattern: self.line(c)?, forward: c == '/' },
            'n' | 'N' => Motion::SearchAgain { reversed: big },
            '*' | '#' => Motion::SearchWord { forward: c == '*' },
            'g' => match self.character()? {
                'g' => Motion::Line { default_last: false },
                '_' => Motion::LastNonBlank,
                c @ ('e' | 'E') => Motion::WordEndBack { big: c == 'E' },
                _ => return Err(Parsed::Invalid),
            },
            _ => return Err(Parsed::Invalid),
        })
    }
}
