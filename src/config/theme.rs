//! Themes: a palette of named colours, and styles that are written in those names.

use std::collections::BTreeMap;

use ratatui::style::{Color, Modifier, Style};

use super::Shelf;
use super::source::{Entry, Origin, Problem, Source, noting};
use crate::paths::Site;

const BASE: &str = "forge-dark";

macro_rules! roles {
    ($($(#[$doc:meta])* $role:ident,)*) => {
        #[derive(Clone, Debug, Default, PartialEq)]
        pub struct Theme {
            $($(#[$doc])* pub $role: Style,)*
            syntax: BTreeMap<String, Style>,
        }

        impl Theme {
            fn role(&mut self, name: &str) -> Result<&mut Style, String> {
                match name {
                    $(stringify!($role) => Ok(&mut self.$role),)*
                    _ => Err(format!("unknown style `{name}`; use one of {}", [$(stringify!($role)),*].join(", "))),
                }
            }
        }
    };
}

roles! {
    /// Text and background of Forge's own panes. The other styles are laid over it.
    text,
    /// The default colours of programs in shell panes.
    terminal,
    muted,
    accent,
    success,
    warning,
    error,
    border,
    border_focused,
    title,
    title_focused,
    status,
    status_active,
    popup,
    selection,
    search,
    line_number,
    added,
    removed,
}

/// Styles name colours that a later file may still change, so they are resolved last.
#[derive(Default)]
struct Draft {
    palette: BTreeMap<String, Color>,
    styles: Vec<PendingStyle>,
}

struct PendingStyle {
    is_syntax: bool,
    name: String,
    words: String,
    /// Where to report a fault.
    place: Problem,
}

impl Theme {
    /// The theme for those who have set `NO_COLOR`.
    pub const COLORLESS: &str = "monochrome";

    /// Every theme is laid over the built-in default, so it need only say what differs.
    pub fn load(site: &Site, name: &str, on_light_terminal: bool, problems: &mut Vec<Problem>) -> Self {
        let extends = if on_light_terminal { "extends_light" } else { "extends" };
        let mut draft = Draft::default();
        let mut apply = |source: &Source, entry: Entry, problems: &mut Vec<Problem>| {
            let added = draft.add(source, entry, problems);
            noting(problems, added);
        };
        if let Ok(Some(base)) = Shelf::Themes.find(site, BASE, Origin::BuiltIn) {
            let entries = noting(problems, base.root().and_then(|root| base.entries(root)));
            entries.into_iter().flatten().for_each(|entry| apply(&base, entry, problems));
        }
        Shelf::Themes.visit(site, name, (BASE, extends), problems, &mut |source, entry, problems| {
            if (source.origin, source.name.ends_with("/forge-dark.toml")) != (Origin::BuiltIn, true) {
                apply(source, entry, problems);
            }
        });
        let mut theme = Self::default();
        for PendingStyle { is_syntax, name, words, place } in draft.styles {
            let set = parse_style(&words, &draft.palette).and_then(|style| {
                *if is_syntax { theme.syntax.entry(name).or_default() } else { theme.role(&name)? } = style;
                Ok(())
            });
            noting(problems, set.map_err(|cause| Problem { cause, ..place }));
        }
        theme
    }

    /// The style for a capture such as `function.method`, or else for `function`.
    pub fn syntax(&self, mut capture: &str) -> Option<Style> {
        loop {
            match self.syntax.get(capture) {
                Some(style) => return Some(*style),
                None => capture = capture.rsplit_once('.')?.0,
            }
        }
    }
}

impl Draft {
    fn add(&mut self, source: &Source, section: Entry, problems: &mut Vec<Problem>) -> Result<(), Problem> {
        let kind = section.name();
        if !["palette", "styles", "syntax"].contains(&kind.as_str()) {
            return Err(source.problem(
                section.key.span(),
                format!("unknown section `{kind}`; use palette, styles or syntax"),
            ));
        }
        for entry in source.entries(section.value)? {
            let (name, place) = (entry.name(), source.problem(entry.key.span(), ""));
            let Some(words) = noting(problems, source.convert::<String>(entry.value)) else { continue };
            if kind == "palette" {
                let color = parse_color(&words).map_err(|cause| Problem { cause, ..place });
                self.palette.extend(noting(problems, color).map(|color| (name, color)));
            } else {
                self.styles.push(PendingStyle { is_syntax: kind == "syntax", name, words, place });
            }
        }
        Ok(())
    }
}

fn parse_color(text: &str) -> Result<Color, String> {
    if text.eq_ignore_ascii_case("default") {
        return Ok(Color::Reset);
    }
    text.parse()
        .map_err(|_| format!("`{text}` is not a colour; use a palette name, \"#rrggbb\", or 0 to 255"))
}

/// Reads `bold accent on surface`.
fn parse_style(text: &str, palette: &BTreeMap<String, Color>) -> Result<Style, String> {
    let color = |word: &str| palette.get(word).map_or_else(|| parse_color(word), |color| Ok(*color));
    let text = text.to_lowercase();
    let mut words = text.split_whitespace();
    let mut style = Style::new();
    while let Some(word) = words.next() {
        style = match word {
            "bold" => style.add_modifier(Modifier::BOLD),
            "dim" => style.add_modifier(Modifier::DIM),
            "italic" => style.add_modifier(Modifier::ITALIC),
            "underline" => style.add_modifier(Modifier::UNDERLINED),
            "reverse" => style.add_modifier(Modifier::REVERSED),
            "on" => style.bg(color(words.next().ok_or("`on` needs a colour after it")?)?),
            _ => style.fg(color(word)?),
        };
    }
    Ok(style)
}
