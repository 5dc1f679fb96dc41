//! No Rust block of the manual escapes the doctests, and its links lead somewhere.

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

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// The path and the text of each.
fn pages() -> impl Iterator<Item = (String, String)> {
    let names = fs::read_dir(root().join("docs")).unwrap().map(|file| file.unwrap().file_name().into_string().unwrap());
    let pages = names.filter(|name| name.ends_with(".md")).map(|name| format!("docs/{name}"));
    pages.chain(["README.md".to_owned()]).map(|page| (page.clone(), fs::read_to_string(root().join(page)).unwrap()))
}

#[test]
fn every_link_to_a_heading_finds_it() {
    let anchor = |heading: &str| {
        heading.trim().to_lowercase().replace(' ', "-").replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "")
    };
    for (page, text) in pages() {
        let links = text.split("](").skip(1).filter_map(|rest| rest.split_once(')')?.0.split_once('#'));
        for (file, wanted) in links.filter(|(file, _)| !file.contains("://")) {
            let path = if file.is_empty() { root().join(&page) } else { root().join(&page).with_file_name(file) };
            let target = fs::read_to_string(path).unwrap();
            let mut headings = target.lines().filter_map(|line| Some(line.strip_prefix('#')?.trim_start_matches('#')));
            assert!(headings.any(|heading| anchor(heading) == wanted), "{page} links to {file}#{wanted}");
        }
    }
}

#[test]
fn every_rust_block_is_a_doctest() {
    for (page, text) in pages() {
        let blocks = rust_blocks(&text);
        let attribute = format!(r#"#[doc = include_str!("../{page}")]"#);
        assert!(
            blocks.is_empty() || WIRING.lines().any(|line| line == attribute),
            "{page} has a Rust block; add a module with `{attribute}` to src/manual.rs"
        );
        assert!(!blocks.iter().any(|label| label.contains("ignore")), "{page} ignores a block; make it `no_run`");
    }
}
