//! `:set`.

use crate::vim::search::Dialect;
use crate::vim::{Failure, Options};

const WIDEST_SHIFT: usize = 64;

fn switch<'a>(name: &str, options: &'a mut Options, dialect: &'a mut Dialect) -> Option<&'a mut bool> {
    Some(match name {
        "autoindent" | "ai" => &mut options.auto_indent,
        "expandtab" | "et" => &mut options.expand_tab,
        "number" | "nu" => &mut options.number,
        "relativenumber" | "rnu" => &mut options.relative_number,
        "ignorecase" | "ic" => &mut dialect.ignore_case,
        "smartcase" | "scs" => &mut dialect.smart_case,
        _ => return None,
    })
}

pub fn apply(word: &str, options: &mut Options, dialect: &mut Dialect) -> Result<(), Failure> {
    if let Some(("shiftwidth" | "sw", value)) = word.split_once('=') {
        let width = value.parse().ok().filter(|width| (1..=WIDEST_SHIFT).contains(width));
        options.shift_width =
            width.ok_or_else(|| Failure(format!("shiftwidth goes from 1 to {WIDEST_SHIFT}")))?;
        return Ok(());
    }
    let (name, value) = match (word.strip_suffix('!').or(word.strip_prefix("inv")), word.strip_prefix("no")) {
        (Some(name), _) => (name, None),
        (_, Some(name)) => (name, Some(false)),
        _ => (word, Some(true)),
    };
    let switch = switch(name, options, dialect).ok_or_else(|| Failure(format!("Unknown option: {word}")))?;
    *switch = value.unwrap_or(!*switch);
    Ok(())
}
