//! What a sequence of keys in Normal or Visual mode means.

use super::motion::Motion;
use super::object::Object;
use super::operator::Operator;
use super::put::Put;
use super::span::Shape;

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
    Select(Shape),
    SelectAgain,
    SwapSelectionEnds {
        sideways: bool,
    },
    Scroll {
        down: bool,
    },
    /// Scrolls the cursor's line to the top, the middle or the bottom.
    Align {
        halves_down: usize,
        to_indent: bool,
    },
    SetMark(char),
    /// Goes along the list of jumps, or of changes.
    Retrace {
        changes: bool,
        back: bool,
    },
    Insert(InsertAt),
    Put(Put),
    ReplaceCharacters(char),
    ToggleCaseAndAdvance,
    Add {
        sign: i64,
    },
    Undo {
        redo: bool,
    },
    UndoLine,
    Repeat,
    /// Nothing ends the recording.
    Record(Option<char>),
    Play(char),
    Ex(String),
    Cancel,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Operand {
    /// With the shape that `v`, `V` or Ctrl+V has forced on it.
    Motion(Motion, Option<Shape>),
    Object(Object),
    /// The operator was doubled, as in `dd`.
    Lines,
    Selection {
        to_line_ends: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum InsertAt {
    Cursor,
    AfterCursor,
    Indent,
    LineStart,
    /// Where the last insertion ended.
    LastPlace,
    LineEnd,
    LineBelow,
    LineAbove,
    /// Replace mode.
    Over,
}
