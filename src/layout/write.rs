//! A layout as the TOML that a person would have written: one pane to a line, nested by indentation.

use serde_json::Value;

use super::LayoutSpec;

const KEY_ORDER: [&str; 13] = [
    "kind",
    "name",
    "size",
    "cwd",
    "command",
    "files",
    "fold_below",
    "hidden",
    "private",
    "focus",
    "zoomed",
    "columns",
    "rows",
];

impl LayoutSpec {
    /// Panes' state is left out.
    pub fn to_toml(&self) -> String {
        let layout = serde_json::to_value(self).expect("a layout is plain data");
        let tabs = layout["tab"].as_array().into_iter().flatten();
        tabs.map(|tab| format!("[[tab]]\n{}\n", entries(tab, 0).join("\n"))).collect::<Vec<_>>().join("\n")
    }
}

fn entries(node: &Value, depth: usize) -> Vec<String> {
    let entry = |key: &str| {
        let value = match (key, node.get(key)?) {
            ("columns" | "rows", Value::Array(children)) => {
                let indent = "  ".repeat(depth);
                let lines: String = children
                    .iter()
                    .map(|child| format!("{indent}  {{ {} }},\n", entries(child, depth + 1).join(", ")))
                    .collect();
                format!("[\n{lines}{indent}]")
            }
            (_, value) => toml::Value::try_from(value).ok()?.to_string(),
        };
        Some(format!("{key} = {value}"))
    };
    KEY_ORDER.into_iter().filter_map(entry).collect()
}
