//! Text with its colours as SGR sequences, the form that history is kept in.

use std::borrow::Cow;

use ratatui::style::{Color, Modifier, Style};

/// The runs of a line, each with the parameters of the SGR sequence before it.
pub fn runs(styled: &str) -> impl Iterator<Item = (Option<&str>, &str)> {
    styled.split('\x1b').enumerate().map(|(index, part)| match part.split_once('m').filter(|_| index > 0) {
        Some((sequence, text)) => (sequence.get(1..), text),
        None => (None, part),
    })
}

pub fn plain(styled: &str) -> Cow<'_, str> {
    if memchr::memchr(b'\x1b', styled.as_bytes()).is_none() {
        styled.into()
    } else {
        runs(styled).map(|(_, text)| text).collect()
    }
}

/// What SGR sequences have set so far.
#[derive(Clone, Copy, Default)]
pub struct Pen {
    foreground: Option<Color>,
    background: Option<Color>,
    modifier: Modifier,
}

impl Pen {
    pub fn style(self) -> Style {
        Style { fg: self.foreground, bg: self.background, add_modifier: self.modifier, ..Style::new() }
    }

    pub fn apply_text(&mut self, parameters: &str) {
        let mut numbers = parameters.split(';').map(|number| number.parse::<u8>().unwrap_or(0));
        while let Some(code) = numbers.next() {
            let mut extended = || match numbers.next()? {
                5 => Some(Color::Indexed(numbers.next()?)),
                _ => Some(Color::Rgb(numbers.next()?, numbers.next()?, numbers.next()?)),
            };
            match code {
                0 => *self = Self::default(),
                1 => self.modifier |= Modifier::BOLD,
                2 => self.modifier |= Modifier::DIM,
                3 => self.modifier |= Modifier::ITALIC,
                4 => self.modifier |= Modifier::UNDERLINED,
                7 => self.modifier |= Modifier::REVERSED,
                22 => self.modifier -= Modifier::BOLD | Modifier::DIM,
                23 => self.modifier -= Modifier::ITALIC,
                24 => self.modifier -= Modifier::UNDERLINED,
                27 => self.modifier -= Modifier::REVERSED,
                30..=37 => self.foreground = Some(Color::Indexed(code - 30)),
                90..=97 => self.foreground = Some(Color::Indexed(code - 82)),
                40..=47 => self.background = Some(Color::Indexed(code - 40)),
                100..=107 => self.background = Some(Color::Indexed(code - 92)),
                38 => self.foreground = extended(),
                48 => self.background = extended(),
                39 => self.foreground = None,
                49 => self.background = None,
                _ => {}
            }
        }
    }
}

/// Repeats at the start of each line the sequences that are still in force from the one before.
pub fn self_contained(lines: &str) -> String {
    let (mut result, mut in_force) = (String::new(), String::new());
    for line in lines.split_inclusive('\n') {
        result.extend([&in_force, line]);
        for parameters in runs(line).filter_map(|(parameters, _)| parameters) {
            if parameters.is_empty() { in_force.clear() } else { in_force.extend(["\x1b[", parameters, "m"]) }
        }
    }
    result
}
