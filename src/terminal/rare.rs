//! Styles that a vt100 cell has no room for. Each gets a number, which vt100 holds as a reserved text colour.

use std::collections::HashMap;

use ratatui::style::{Color, Modifier};

use super::pen::{NATIVE, Pen};

/// Colours with this much red are numbers. A program's own colour of that kind becomes a rare style too.
const RESERVED_RED: u8 = 1;
/// How vt100 starts to write one.
pub const RESERVED_SGR: &str = "38;2;1;";
/// Above the cells of an ordinary screen.
const CAPACITY: usize = 1 << 14;
/// When the screen itself uses every number, it is not searched again for this many new styles.
const PATIENCE: usize = 1024;

/// Only the screens hold numbers: rows that enter history take their styles along, written out.
#[derive(Default)]
pub struct RareStyles {
    pens: Vec<Pen>,
    numbers: HashMap<Pen, u16>,
    free: Vec<u16>,
    /// Those on the main screen while a full-screen program hides it.
    pinned: Vec<u16>,
    refusals: usize,
}

fn number_of(color: Color) -> Option<u16> {
    if let Color::Rgb(RESERVED_RED, high, low) = color { Some(u16::from_be_bytes([high, low])) } else { None }
}

pub fn is_rare(pen: &Pen) -> bool {
    !NATIVE.contains(pen.modifier)
        || pen.modifier.contains(Modifier::BOLD | Modifier::DIM)
        || pen.underline_color != Color::Reset
        || pen.link.is_some()
        || number_of(pen.foreground).is_some()
}

fn numbers_on(screen: &vt100::Screen) -> impl Iterator<Item = u16> {
    let cells =
        (0..screen.size().0.get()).flat_map(move |row| (0..).map_while(move |col| screen.cell(row, col)));
    cells.filter_map(|cell| number_of(Pen::of_cell(cell).foreground))
}

impl RareStyles {
    /// What to give vt100 for a rare pen. With no number to spare, the text is shown plainly.
    pub fn encode(&mut self, pen: &Pen, screen: &vt100::Screen) -> Pen {
        let number = self.numbers.get(pen).copied().or_else(|| self.add(pen, screen));
        let foreground =
            number.map_or(Color::Reset, |number| Color::Rgb(RESERVED_RED, (number >> 8) as u8, number as u8));
        Pen { foreground, background: pen.background, ..Pen::default() }
    }

    pub fn decode<'a>(&'a self, pen: &'a Pen) -> &'a Pen {
        number_of(pen.foreground).and_then(|number| self.pens.get(usize::from(number))).unwrap_or(pen)
    }

    /// A new number can only be taken from the screen once the screen is up to date.
    pub fn is_full(&self) -> bool {
        self.pens.len() == CAPACITY && self.free.is_empty()
    }

    pub fn pin(&mut self, screen: Option<&vt100::Screen>) {
        self.pinned = screen
            .filter(|_| !self.pens.is_empty())
            .map(|screen| numbers_on(screen).collect())
            .unwrap_or_default();
    }

    fn add(&mut self, pen: &Pen, screen: &vt100::Screen) -> Option<u16> {
        if self.pens.len() < CAPACITY {
            self.free.push(self.pens.len() as u16);
            self.pens.push(Pen::default());
        } else if self.free.is_empty() && self.refusals.is_multiple_of(PATIENCE) {
            let mut is_used = vec![false; CAPACITY];
            numbers_on(screen)
                .chain(self.pinned.iter().copied())
                .for_each(|number| is_used[usize::from(number) % CAPACITY] = true);
            self.free.extend(
                self.numbers.extract_if(|_, number| !is_used[usize::from(*number)]).map(|(_, number)| number),
            );
        }
        self.refusals = if self.free.is_empty() { self.refusals + 1 } else { 0 };
        let number = self.free.pop()?;
        self.pens[usize::from(number)] = pen.clone();
        self.numbers.insert(pen.clone(), number);
        Some(number)
    }
}
