//! Loading a layout by name or from a file.

use std::path::Path;

use super::Shelf;
use super::source::{Origin, Problem, Source};
use crate::layout::LayoutSpec;
use crate::paths::{self, Site};

pub struct LoadedLayout {
    pub spec: LayoutSpec,
    pub origin: Origin,
}

/// `choice` is a name, or an absolute path.
pub fn read_layout(site: &Site, choice: &Path) -> Result<LoadedLayout, Problem> {
    let found = if choice.is_absolute() {
        let is_in_repo =
            choice.iter().any(|part| part == ".forge") && paths::resolve(choice).starts_with(&site.root);
        Source::read(choice, if is_in_repo { Origin::Repo } else { Origin::User })
    } else {
        Shelf::Layouts.find(site, &choice.to_string_lossy(), Origin::Repo)
    };
    parse(found, choice)
}

/// Stands in for a layout that is broken.
pub fn built_in_layout(site: &Site) -> LoadedLayout {
    parse(Shelf::Layouts.find(site, "default", Origin::BuiltIn), Path::new("default"))
        .expect("the default layout is valid")
}

fn parse(found: Result<Option<Source>, Problem>, choice: &Path) -> Result<LoadedLayout, Problem> {
    let source = found?.ok_or_else(|| Problem::new(choice.display(), "there is no such layout"))?;
    let spec: LayoutSpec = source.convert(source.root()?)?;
    if spec.panes().any(|pane| pane.state.is_some()) {
        let at = source.text.to_ascii_lowercase().find("state").unwrap_or(0);
        return Err(source.problem(at..at, "unknown field `state`"));
    }
    Ok(LoadedLayout { spec, origin: source.origin })
}
