//! No Rust block of the manual escapes the doctests.

use std::fs;
use std::path::Path;

const WIRING: &str = include_str!("../src/manual.rs");

/// The labels of the fenced blocks that rustdoc takes for Rust, which includes those that name no language.
fn rust_blocks(page: &str) -> Vec<&str> {
    let openings = page.lines().filter_map(|line| line.trim().strip_prefix("```")).step_by(2);
    let is_rust = |word| ["", "rust", "no_run", "ignore", "should_panic", "compile_fail"].contains(&word);
    openings.filter(|label| label.split([',', ' ']).next().is_some_and(is_rust)).collect()
}

#[test]
fn rust_blocks_are_told_from_others() {
    let page = "```sh\nls\n```\n\n- a list\n  ```rust,no_run\n  f();\n  ```\r\n```\ng();\n```\n```text\nrust\n```\n";
    assert_eq!(rust_blocks(page), ["rust,no_run", ""]);
}

#[test]
fn every_rust_block_is_a_doctest() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let names = fs::read_dir(root.join("docs")).unwrap().map(|file| file.unwrap().file_name().into_string().unwrap());
    let pages = names.filter(|name| name.ends_with(".md")).map(|name| format!("docs/{name}"));
    for page in pages.chain(["README.md".to_owned()]) {
        let text = fs::read_to_string(root.join(&page)).unwrap();
        let blocks = rust_blocks(&text);
        let attribute = format!(r#"#[doc = include_str!("../{page}")]"#);
        assert!(
            blocks.is_empty() || WIRING.lines().any(|line| line == attribute),
            "{page} has a Rust block; add a module with `{attribute}` to src/manual.rs"
        );
        assert!(!blocks.iter().any(|label| label.contains("ignore")), "{page} ignores a block; make it `no_run`");
    }
}
