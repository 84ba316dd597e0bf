//! From Vim's patterns to those of the regex libraries.

use super::Failure;

/// Which characters are special without a backslash: `\V`, `\M`, the default and `\v`.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Magic {
    VeryNo,
    No,
    Yes,
    Very,
}

pub struct Translation {
    pub regex: String,
    /// From `\c` or `\C`.
    pub ignores_case: Option<bool>,
    pub spans_lines: bool,
}

/// The members of the class that `\` and a small letter stand for.
fn class(letter: char) -> Option<&'static str> {
    Some(match letter {
        's' => r" \t",
        'd' => "0-9",
        'w' => "0-9A-Za-z_",
        'a' => "A-Za-z",
        'l' => "a-z",
        'u' => "A-Z",
        'x' => "0-9A-Fa-f",
        'o' => "0-7",
        'h' => "A-Za-z_",
        'k' | 'i' => r"\w",
        'f' => r"\w/.+,#$%~=\-",
        'p' => r"\PC",
        _ => return None,
    })
}

/// A literal text as a pattern, for the default magic.
pub fn escape(text: &str) -> String {
    text.chars().flat_map(|c| r"\/.*$^~[".contains(c).then_some('\\').into_iter().chain([c])).collect()
}

/// Splits at the first `delimiter` that is neither escaped nor in a collection.
pub fn split(text: &str, delimiter: char) -> (&str, Option<&str>) {
    let mut rest = text;
    while let Some(c) = take(&mut rest) {
        match c {
            _ if c == delimiter => return (&text[..text.len() - rest.len() - c.len_utf8()], Some(rest)),
            '\\' => drop(take(&mut rest)),
            '[' => drop(collection(&mut rest, false)),
            _ => {}
        }
    }
    (text, None)
}

pub fn take(rest: &mut &str) -> Option<char> {
    let c = rest.chars().next()?;
    *rest = &rest[c.len_utf8()..];
    Some(c)
}

pub fn accept(rest: &mut &str, prefix: &str) -> bool {
    rest.strip_prefix(prefix).map(|after| *rest = after).is_some()
}

pub fn number(rest: &mut &str) -> Option<usize> {
    let digits = &rest[..rest.bytes().take_while(u8::is_ascii_digit).count()];
    *rest = &rest[digits.len()..];
    (!digits.is_empty()).then(|| digits.parse().unwrap_or(u32::MAX) as usize)
}

/// What follows a `[`. Without its `]` it is no collection, and nothing is taken.
fn collection(outer: &mut &str, with_line_feed: bool) -> Option<String> {
    let (mut rest, mut members) = (*outer, String::new());
    let is_negated = accept(&mut rest, "^");
    loop {
        match take(&mut rest)? {
            ']' if !members.is_empty() => break,
            '[' if let Some((name, after)) =
                rest.strip_prefix(':').and_then(|rest| rest.split_once(":]")) =>
            {
                members.extend(["[:", name, ":]"]);
                rest = after;
            }
            '\\' if rest.starts_with(['n', 't', 'r', '\\', ']', '^', '-']) => {
                members.extend(['\\', take(&mut rest)?])
            }
            '\\' if accept(&mut rest, "e") => members.push('\x1b'),
            '-' if !members.is_empty() && !rest.starts_with(']') => members.push('-'),
            c => members.push_str(&regex::escape(c.encode_utf8(&mut [0; 4]))),
        }
    }
    *outer = rest;
    let line_feed = if is_negated != with_line_feed { r"\n" } else { "" };
    Some(format!("[{}{line_feed}{members}]", if is_negated { "^" } else { "" }))
}

fn class_of(letter: char, with_line_feed: bool) -> Option<String> {
    let (members, is_negated) = (class(letter.to_ascii_lowercase())?, letter.is_uppercase());
    let line_feed = if is_negated != with_line_feed { r"\n" } else { "" };
    Some(format!("(?-i:[{}{line_feed}{members}])", if is_negated { "^" } else { "" }))
}

/// `\<` or `\>`, where a change of script is an edge too.
fn word_edge(side: char) -> String {
    let (before, after) = if side == '<' { ('!', '=') } else { ('=', '!') };
    let edges = ["Han", "Hiragana", "Katakana"]
        .map(|script| format!(r"|(?<{before}\p{{{script}}})(?{after}\p{{{script}}})"));
    format!(r"(?:\{side}{})", edges.concat())
}

/// What follows `\{`.
fn bounds(rest: &mut &str) -> Option<String> {
    let lazy = if accept(rest, "-") { "?" } else { "" };
    let least = number(rest);
    let most = if accept(rest, ",") { number(rest) } else { least };
    (accept(rest, "}") || accept(rest, r"\}")).then(|| {
        format!("{{{},{}}}{lazy}", least.unwrap_or(0), most.map(|most| most.to_string()).unwrap_or_default())
    })
}

pub fn translate(pattern: &str) -> Result<Translation, Failure> {
    let (mut rest, mut magic, mut ignores_case) = (pattern, Magic::Yes, None);
    let mut regex = String::new();
    // Where each open group began, where the last atom did, and the lookaheads that `\ze` has left open.
    let (mut groups, mut atom, mut open_ends) = (Vec::new(), None, 0);
    let mut at_start = true;
    while let Some(first) = take(&mut rest) {
        let is_escaped = first == '\\' && !rest.is_empty();
        let c = if is_escaped { take(&mut rest).unwrap_or(first) } else { first };
        let is_special = match c {
            '^' | '$' => (magic >= Magic::No) != is_escaped,
            '.' | '*' | '[' => (magic >= Magic::Yes) != is_escaped,
            '(' | ')' | '|' | '+' | '?' | '=' | '{' | '@' | '%' | '<' | '>' => {
                (magic == Magic::Very) != is_escaped
            }
            _ => is_escaped && (c.is_ascii_alphanumeric() || c == '_'),
        };
        let unsupported = || Failure(format!(r"This use of \{c} is not supported in patterns"));
        let ends_branch = || {
            let followers = if magic == Magic::Very { ["|", ")", r"\n"] } else { [r"\|", r"\)", r"\n"] };
            rest.is_empty() || followers.iter().any(|follower| rest.starts_with(follower))
        };
        let here = regex.len();
        let piece = match Some(c).filter(|_| is_special) {
            Some(mode @ ('v' | 'm' | 'M' | 'V' | 'c' | 'C')) => {
                match mode {
                    'v' => magic = Magic::Very,
                    'm' => magic = Magic::Yes,
                    'M' => magic = Magic::No,
                    'V' => magic = Magic::VeryNo,
                    _ => ignores_case = Some(mode == 'c'),
                }
                continue;
            }
            Some('*' | '+' | '?' | '=' | '{') if atom.is_some() => {
                regex += &match c {
                    '{' => bounds(&mut rest).ok_or_else(unsupported)?,
                    '=' => "?".into(),
                    _ => c.into(),
                };
                continue;
            }
            Some('@') => {
                let kind = ["=", "!", "<=", "<!", ">"].into_iter().find(|kind| accept(&mut rest, kind));
                let (kind, atom) = kind.zip(atom).ok_or_else(unsupported)?;
                regex.insert_str(atom, &format!("(?{kind}"));
                regex.push(')');
                continue;
            }
            Some('(' | '%' | '|') if c != '%' || accept(&mut rest, "(") => {
                if c != '|' {
                    groups.push((here, std::mem::take(&mut open_ends)));
                }
                regex += &")".repeat(std::mem::take(&mut open_ends));
                regex += if c == '%' {
                    "(?:"
                } else if c == '(' {
                    "("
                } else {
                    "|"
                };
                (atom, at_start) = (None, true);
                continue;
            }
            Some(')') => {
                let (start, outer_ends) = groups.pop().ok_or(r"Unmatched \)")?;
                regex += &")".repeat(1 + std::mem::replace(&mut open_ends, outer_ends));
                (atom, at_start) = (Some(start), false);
                continue;
            }
            Some('^') if at_start || magic == Magic::Very => {
                regex.push('^');
                (atom, at_start) = (None, false);
                continue;
            }
            Some('$') if ends_branch() || magic == Magic::Very => "$".into(),
            Some('.') => ".".into(),
            Some('[') => collection(&mut rest, false).unwrap_or(r"\[".into()),
            Some('<' | '>') if !pattern.is_ascii() => word_edge(c),
            Some('<' | '>' | 'n' | 't' | 'r' | '1'..='9') => format!(r"\{c}"),
            Some('e') => r"\x1b".into(),
            Some('z') if accept(&mut rest, "s") => r"\K".into(),
            Some('z') if accept(&mut rest, "e") => {
                open_ends += 1;
                "(?=".into()
            }
            Some('_') => match take(&mut rest).ok_or_else(unsupported)? {
                '.' => Some("(?s:.)".into()),
                anchor @ ('^' | '$') => Some(anchor.into()),
                '[' => collection(&mut rest, true),
                letter => class_of(letter, true),
            }
            .ok_or_else(unsupported)?,
            Some('^' | '$' | '*') | None => regex::escape(c.encode_utf8(&mut [0; 4])),
            Some(letter) => class_of(letter, false).ok_or_else(unsupported)?,
        };
        regex += &piece;
        (atom, at_start) = (Some(here), piece == r"\n");
    }
    regex += &")".repeat(open_ends);
    Ok(Translation { regex, ignores_case, spans_lines: pattern.contains(r"\n") || pattern.contains(r"\_") })
}
