//! The likeliest mistakes in a kernel are compile errors that help.
//!
//! Each file in `mistakes` marks the line of its first error with `// error: TEXT`, where the text is the remedy, or
//! with `// rustc: TEXT` for a mistake that is one in plain Rust too. `TRYBUILD=overwrite` records the messages anew.

use std::fs;

#[test]
#[rustversion::attr(not(stable(1.95)), ignore = "rustc's wording was recorded with 1.95")]
fn mistakes_give_the_recorded_errors() {
    trybuild::TestCases::new().compile_fail("tests/ui/mistakes/*.rs");
}

/// Keeps a careless recording from passing.
#[test]
fn each_first_error_is_on_the_marked_line_and_says_what_to_do() {
    let files = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/ui/mistakes")).unwrap();
    let sources = files.map(|file| file.unwrap().path()).filter(|path| path.extension().unwrap() == "rs");
    let (mut count, mut complaints) = (0, Vec::new());
    for path in sources {
        let (source, errors) = (fs::read_to_string(&path).unwrap(), fs::read_to_string(path.with_extension("stderr")));
        let marked = source.lines().zip(1..).find_map(|(line, number)| {
            line.split_once("// error: ").or(line.split_once("// rustc: ")).map(|(_, text)| (number, text))
        });
        let ((number, text), errors) = (marked.expect("a marked line"), errors.unwrap());
        let first = errors.split("\n\n").find(|message| message.starts_with("error")).expect("an error");
        // The quoted source has the marker too.
        let first = Vec::from_iter(first.lines().map(|line| line.split(" // ").next().unwrap())).join("\n");

        let name = path.file_name().unwrap().to_str().unwrap();
        let place = first.lines().find(|line| line.trim_start().starts_with("-->")).unwrap_or_default();
        let is_plain_rust = source.contains("// rustc: ");
        for (holds, complaint) in [
            (place.contains(&format!("{name}:{number}:")), "is on another line"),
            (first.contains(text), "lacks the marked text"),
            (!first.lines().next().unwrap().contains("__"), "has a generated name in its headline"),
            (!is_plain_rust || !first.contains("__"), "shows a generated name"),
        ] {
            complaints.extend((!holds).then(|| format!("the first error of {name} {complaint}")));
        }
        count += 1;
    }
    assert!(complaints.is_empty() && count >= 25, "{count} files\n{}", complaints.join("\n"));
}
