//! Syntax trees and their colours, from tree-sitter.

use std::ops::Range;
use std::path::Path;
use std::sync::OnceLock;

use ropey::Rope;
use tree_sitter::{InputEdit, Node, Parser, Point, Query, QueryCursor, StreamingIterator};

use super::{Pos, Splice};

pub struct Language {
    pub name: &'static str,
    /// Extensions, and whole file names.
    files: &'static [&'static str],
    grammar: fn() -> tree_sitter::Language,
    /// Joined in order, since some grammars' queries extend another's.
    query_sources: &'static [&'static str],
    /// Compiling takes tens of milliseconds, so it waits for the first parse.
    query: OnceLock<Query>,
}

macro_rules! languages {
    ($($name:literal, $files:expr, $grammar:expr, $queries:expr;)*) => {
        static LANGUAGES: [Language; [$($name),*].len()] = [$(Language {
            name: $name,
            files: &$files,
            grammar: || $grammar.into(),
            query_sources: &$queries,
            query: OnceLock::new(),
        }),*];
    };
}

languages! {
    "rust", ["rs"], tree_sitter_rust::LANGUAGE, [tree_sitter_rust::HIGHLIGHTS_QUERY];
    "python", ["py", "pyi"], tree_sitter_python::LANGUAGE, [tree_sitter_python::HIGHLIGHTS_QUERY];
    "javascript", ["js", "mjs", "cjs", "jsx"], tree_sitter_javascript::LANGUAGE,
        [tree_sitter_javascript::HIGHLIGHT_QUERY, tree_sitter_javascript::JSX_HIGHLIGHT_QUERY];
    "typescript", ["ts", "mts", "cts"], tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
        [tree_sitter_javascript::HIGHLIGHT_QUERY, tree_sitter_typescript::HIGHLIGHTS_QUERY];
    "go", ["go"], tree_sitter_go::LANGUAGE, [tree_sitter_go::HIGHLIGHTS_QUERY];
    "c", ["c", "h"], tree_sitter_c::LANGUAGE, [tree_sitter_c::HIGHLIGHT_QUERY];
    "bash", ["sh", "bash", ".bashrc", ".profile"], tree_sitter_bash::LANGUAGE, [tree_sitter_bash::HIGHLIGHT_QUERY];
    "json", ["json"], tree_sitter_json::LANGUAGE, [tree_sitter_json::HIGHLIGHTS_QUERY];
    "toml", ["toml", "Cargo.lock"], tree_sitter_toml_ng::LANGUAGE, [tree_sitter_toml_ng::HIGHLIGHTS_QUERY];
    "markdown", ["md"], tree_sitter_md::LANGUAGE, [tree_sitter_md::HIGHLIGHT_QUERY_BLOCK];
}

impl Language {
    pub fn line_comment(&self) -> Option<&'static str> {
        match self.name {
            "rust" | "c" | "go" | "javascript" | "typescript" | "tsx" => Some("//"),
            "python" | "bash" | "toml" => Some("#"),
            _ => None,
        }
    }

    pub fn of(path: &Path) -> Option<&'static Self> {
        let names = [path.file_name(), path.extension()];
        let matches = |known: &&str| names.iter().flatten().any(|name| name.eq_ignore_ascii_case(known));
        LANGUAGES.iter().find(|language| language.files.iter().any(matches))
    }

    fn query(&self) -> &Query {
        self.query.get_or_init(|| {
            Query::new(&(self.grammar)(), &self.query_sources.concat()).expect("a test compiles every query")
        })
    }

    /// Slow; `old` makes it incremental.
    pub fn parse(&'static self, rope: &Rope, old: Option<&Syntax>) -> Option<Syntax> {
        let mut parser = Parser::new();
        parser.set_language(&(self.grammar)()).ok()?;
        let mut read = |offset: usize, _| match rope.get_chunk_at_byte(offset) {
            Some((chunk, start, ..)) if offset < rope.len_bytes() => &chunk.as_bytes()[offset - start..],
            // Grammars expect the final newline, which a buffer leaves out.
            Some(_) => b"\n",
            None => &[],
        };
        let tree = parser.parse_with_options(&mut read, old.map(|old| &old.tree), None)?;
        Some(Syntax { tree, query: self.query() })
    }
}

#[derive(Clone)]
pub struct Syntax {
    tree: tree_sitter::Tree,
    query: &'static Query,
}

impl Syntax {
    /// Keeps the tree's offsets true until the next parse.
    pub fn note(&mut self, splice: &Splice) {
        let point = |pos: Pos| Point::new(pos.line, pos.byte);
        self.tree.edit(&InputEdit {
            start_byte: splice.start_offset,
            old_end_byte: splice.start_offset + splice.old_len,
            new_end_byte: splice.start_offset + splice.new_len,
            start_position: point(splice.start),
            old_end_position: point(splice.old_end),
            new_end_position: point(splice.new_end),
        });
    }

    /// Byte ranges with capture names such as `function.method`. Later ones paint over earlier ones.
    pub fn highlights(&self, rope: &Rope, bytes: Range<usize>) -> Vec<(Range<usize>, &'static str)> {
        let text = |node: Node| {
            let slice = rope.get_byte_slice(node.byte_range());
            slice.into_iter().flat_map(|slice| slice.chunks()).map(str::as_bytes)
        };
        let mut cursor = QueryCursor::new();
        let mut captures = cursor.set_byte_range(bytes).captures(self.query, self.tree.root_node(), text);
        let mut spans = Vec::new();
        while let Some((found, index)) = captures.next() {
            let capture = found.captures()[*index];
            spans.push((capture.node.byte_range(), self.query.capture_names()[capture.index as usize]));
        }
        // Inner nodes over outer ones, and anything over the catch-all for identifiers.
        spans.sort_by_key(|(range, name)| (range.start, std::cmp::Reverse(range.end), *name != "variable"));
        spans
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_grammar_parses_and_its_query_compiles() {
        for language in &LANGUAGES {
            assert!(language.parse(&"x".into(), None).is_some(), "{}", language.name);
        }
    }

    #[test]
    fn keywords_are_found_by_file_name() {
        let rope = Rope::from("fn main() {}");
        let syntax = Language::of(Path::new("MAIN.RS")).unwrap().parse(&rope, None).unwrap();
        assert!(syntax.highlights(&rope, 0..12).contains(&(0..2, "keyword")));
    }
}
