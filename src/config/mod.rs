//! The files that users write: settings, keymaps, layouts and themes.
//!
//! Loading never fails. It gives the best value that it can, and a [`Problem`] for each fault.

mod keymap;
mod layouts;
mod library;
mod saving;
mod settings;
mod source;
mod theme;
pub mod trust;

pub use keymap::{Binding, Keymap, Lookup};
pub use layouts::{LoadedLayout, built_in_layout, read_layout};
pub use library::Shelf;
pub use saving::{save_layout, save_theme};
pub use settings::{Api, FileIcons, Provider, Settings};
pub use source::{Origin, Problem};
pub use theme::Theme;

/// Every file whose change could change the settings, the keymap or the theme, and the folders where one could appear.
pub fn watched(site: &crate::paths::Site) -> (Vec<std::path::PathBuf>, Vec<std::path::PathBuf>) {
    let shelves =
        [(Shelf::Keymaps, Origin::User), (Shelf::Themes, Origin::User), (Shelf::Themes, Origin::Repo)];
    let shelved =
        shelves.into_iter().flat_map(|(shelf, origin)| shelf.files(site, origin)).map(|(_, path)| path);
    let files: Vec<_> = Settings::files(site).into_iter().map(|(path, _)| path).chain(shelved).collect();
    // A file may be a link into a repository of dotfiles.
    let parents = files
        .iter()
        .flat_map(|file| [file.clone(), crate::paths::resolve(file)])
        .filter_map(|file| Some(file.parent()?.to_owned()));
    let folders = shelves.into_iter().filter_map(|(shelf, origin)| shelf.folder(site, origin)).chain(parents);
    let mut folders: Vec<_> = folders
        .filter_map(|folder| Some(folder.ancestors().find(|above| above.is_dir())?.to_owned()))
        .collect();
    folders.sort();
    folders.dedup();
    (files, folders)
}
