//! The tools that the model can call. A tool is its argument type, from which its schema is derived.

mod bash;
mod files;
mod panes;

use std::cell::OnceCell;
use std::collections::VecDeque;

use anyhow::{Context, Result};
use futures_util::future::LocalBoxFuture;
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::paths::Site;
use crate::sandbox::Sandbox;
use crate::store::ToolCall;

const TOOLS: [Entry; 6] = [
    Entry::of::<bash::Bash>(),
    Entry::of::<files::ReadFile>(),
    Entry::of::<files::WriteFile>(),
    Entry::of::<files::EditFile>(),
    Entry::of::<panes::ListPanes>(),
    Entry::of::<panes::ReadPane>(),
];

/// The type's doc comment is the description that the model reads, and so are its fields'.
trait Tool: DeserializeOwned + JsonSchema + 'static {
    const NAME: &str;
    const NEEDS_WORKSPACE: bool = false;

    /// One line for the transcript.
    fn summary(&self) -> String;

    /// An error goes to the model as the result, so it should say how to do better.
    async fn run(self, toolbox: &Toolbox) -> Result<String>;
}

struct Entry {
    name: &'static str,
    needs_workspace: bool,
    schema: fn() -> Value,
    summary: fn(&str) -> Result<String>,
    run: for<'a> fn(&'a str, &'a Toolbox) -> LocalBoxFuture<'a, Result<String>>,
}

impl Entry {
    const fn of<T: Tool>() -> Self {
        Self {
            name: T::NAME,
            needs_workspace: T::NEEDS_WORKSPACE,
            schema: schema::<T>,
            summary: |arguments| Ok(parse::<T>(arguments)?.summary()),
            run: |arguments, toolbox| Box::pin(async move { parse::<T>(arguments)?.run(toolbox).await }),
        }
    }
}

fn schema<T: Tool>() -> Value {
    let settings = SchemaSettings::draft07()
        .with(|settings| (settings.inline_subschemas, settings.meta_schema) = (true, None));
    settings.into_generator().into_root_schema_for::<T>().into()
}

fn parse<T: Tool>(arguments: &str) -> Result<T> {
    let arguments = if arguments.trim().is_empty() { "{}" } else { arguments };
    serde_json::from_str(arguments).with_context(|| format!("invalid arguments for {}", T::NAME))
}

pub struct Definition {
    pub name: &'static str,
    pub description: Value,
    pub parameters: Value,
}

pub struct Toolbox {
    site: Site,
    sandbox: Sandbox,
    /// The commands' `/tmp`, for as long as this agent runs.
    temp: OnceCell<tempfile::TempDir>,
}

impl Toolbox {
    pub fn new(site: &Site, sandbox: Sandbox) -> Self {
        Self { site: site.clone(), sandbox, temp: OnceCell::new() }
    }

    pub fn can_write(&self) -> bool {
        self.sandbox.policy().is_writable()
    }

    /// The pane tools are offered only while the workspace is running.
    pub async fn definitions(&self) -> Vec<Definition> {
        let has_workspace = panes::connect(self).await.is_ok();
        let define = |entry: &Entry| {
            let mut parameters = (entry.schema)();
            let mut take =
                |key| parameters.as_object_mut().and_then(|schema| schema.remove(key)).unwrap_or_default();
            let (_, description) = (take("title"), take("description"));
            // OpenAI refuses an object schema that has no `properties`.
            parameters
                .as_object_mut()
                .map(|schema| schema.entry("properties").or_insert(serde_json::json!({})));
            Definition { name: entry.name, description, parameters }
        };
        TOOLS.iter().filter(|entry| has_workspace || !entry.needs_workspace).map(define).collect()
    }

    pub async fn run(&self, call: &ToolCall) -> Result<String> {
        let entry = TOOLS.iter().find(|entry| entry.name == call.name).with_context(|| {
            format!(
                "there is no tool `{}`; use one of {}",
                call.name,
                TOOLS.map(|entry| entry.name).join(", ")
            )
        })?;
        (entry.run)(&call.arguments, self).await
    }
}

pub fn summary(call: &ToolCall) -> String {
    let entry = TOOLS.iter().find(|entry| entry.name == call.name);
    entry.and_then(|entry| (entry.summary)(&call.arguments).ok()).unwrap_or_else(|| call.name.clone())
}

/// Keeps the start and the end of an output of any length. Errors are usually at one or the other.
#[derive(Default)]
struct Excerpt {
    head: Vec<u8>,
    tail: VecDeque<u8>,
    omitted: usize,
}

impl Excerpt {
    const HEAD: usize = 8 << 10;
    const TAIL: usize = 24 << 10;

    fn of(text: &str) -> String {
        let mut excerpt = Self::default();
        excerpt.push(text.as_bytes());
        excerpt.into_text()
    }

    fn push(&mut self, bytes: &[u8]) {
        let (head, rest) = bytes.split_at(bytes.len().min(Self::HEAD - self.head.len()));
        self.head.extend_from_slice(head);
        self.tail.extend(rest);
        self.omitted += self.tail.drain(..self.tail.len().saturating_sub(Self::TAIL)).len();
    }

    fn into_text(mut self) -> String {
        if self.omitted > 0 {
            self.head.extend(format!("\n[… {} bytes omitted …]\n", self.omitted).bytes());
        }
        self.head.extend(self.tail);
        String::from_utf8_lossy(&self.head).into_owned()
    }
}
