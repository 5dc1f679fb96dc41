//! The likeliest mistakes in a kernel are compile errors that help.
//!
//! Each file in `mistakes` marks the line of its first error with `// error: TEXT`, where the text is the remedy, or
//! with `// rustc: TEXT` for a mistake that is one in plain Rust too. A line marked `// also` has an error too, and no
//! mistake in a body has a second.
//! `TRYBUILD=overwrite` records the messages anew.

#[path = "../../../../tests/support/rig.rs"]
mod rig;

use std::fs;
use std::path::{Path, PathBuf};

const MISTAKES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/ui/mistakes");

// `#[test]` would not see an `ignore` that is made after it.
#[rustversion::attr(not(stable(1.95)), ignore = "rustc's wording was recorded with 1.95")]
#[test]
fn mistakes_give_the_recorded_errors() {
    trybuild::TestCases::new().compile_fail("tests/ui/mistakes/*.rs");
}

fn sources(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let files = fs::read_dir(folder).unwrap().map(|file| file.unwrap().path());
    files.filter(|path| path.extension().unwrap() == "rs")
}

/// The test above shows that the recorded errors are this compiler's.
#[rustversion::stable(1.95)]
fn errors_of_this_compiler() -> PathBuf {
    MISTAKES.into()
}

/// Records the errors of copies, which leaves the checkout as it is.
#[rustversion::not(stable(1.95))]
fn errors_of_this_compiler() -> PathBuf {
    let copies = Path::new(env!("CARGO_TARGET_TMPDIR")).join("mistakes");
    rig::isolate(&[("TRYBUILD", "overwrite")], || {
        let _ = fs::remove_dir_all(&copies);
        fs::create_dir(&copies).unwrap();
        for source in sources(MISTAKES.as_ref()) {
            fs::copy(&source, copies.join(source.file_name().unwrap())).unwrap();
        }
        trybuild::TestCases::new().compile_fail(copies.join("*.rs"));
    });
    copies
}

/// Holds on any Rust, and keeps a careless recording from passing.
#[test]
fn each_first_error_is_on_the_marked_line_and_says_what_to_do() {
    let (mut count, mut complaints) = (0, Vec::new());
    for path in sources(&errors_of_this_compiler()) {
        let (source, errors) = (fs::read_to_string(&path).unwrap(), fs::read_to_string(path.with_extension("stderr")));
        let marked = source.lines().zip(1..).find_map(|(line, number)| {
            line.split_once("// error: ").or(line.split_once("// rustc: ")).map(|(_, text)| (number, text))
        });
        let ((number, text), errors) = (marked.expect("a marked line"), errors.unwrap());
        let first = errors.split("\n\n").find(|message| message.starts_with("error")).expect("an error");
        // This compiler is too old for the mistake to be written.
        if first.starts_with("error[E0658]") {
            continue;
        }
        // The quoted source has the marker too.
        let first = Vec::from_iter(first.lines().map(|line| line.split(" // ").next().unwrap())).join("\n");

        let name = path.file_name().unwrap().to_str().unwrap();
        let place = first.lines().find(|line| line.trim_start().starts_with("-->")).unwrap_or_default();
        let is_plain_rust = source.contains("// rustc: ");
        for (holds, complaint) in [
            (place.contains(&format!("{name}:{number}:")), "is on another line"),
            (first.contains(text), "lacks the marked text"),
            (!is_plain_rust || !first.contains("__"), "shows a generated name"),
        ] {
            complaints.extend((!holds).then(|| format!("the first error of {name} {complaint}:\n{first}")));
        }
        for (_, number) in source.lines().zip(1..).filter(|(line, _)| line.ends_with("// also")) {
            let is_there = errors.contains(&format!("{name}:{number}:"));
            complaints.extend((!is_there).then(|| format!("line {number} of {name} has no error")));
        }
        let headlines = Vec::from_iter(errors.lines().filter(|line| line.starts_with("error")));
        let is_on_the_host = ["buffer_", "launch_", "kernel_calls_"].iter().any(|start| name.starts_with(start));
        if !is_on_the_host && headlines.len() > 1 + source.matches("// also").count() {
            complaints.push(format!("{name} has more errors than mistakes:\n{}", headlines.join("\n")));
        }
        let generated = headlines.iter().filter(|headline| headline.contains("__"));
        complaints.extend(generated.map(|headline| format!("{name} shows a generated name: {headline}")));
        count += 1;
    }
    assert!(complaints.is_empty() && count >= 25, "{count} files\n{}", complaints.join("\n"));
}
