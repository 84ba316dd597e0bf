//! The theme and keymap in use.

use super::commands;
use crate::config::{Keymap, Problem, Settings, Theme};
use crate::paths::Site;

pub struct Look {
    pub theme_name: String,
    pub theme: std::rc::Rc<Theme>,
    pub keymap: Keymap,
}

impl Look {
    pub fn load(site: &Site, settings: &Settings, problems: &mut Vec<Problem>) -> Self {
        Self {
            theme_name: settings.tui.theme.clone(),
            theme: Theme::load(site, &settings.tui.theme, problems).into(),
            keymap: Keymap::load(site, &settings.tui.keymap, commands::check, problems),
        }
    }
}
