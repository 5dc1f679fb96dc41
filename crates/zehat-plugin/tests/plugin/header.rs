//! The header that is checked in, and the layout that is kept for good.

use std::process::Command;

use crate::{cc, in_crate, rig};

#[test]
fn the_header_is_what_cbindgen_makes() {
    let config = cbindgen::Config::from_file(in_crate("cbindgen.toml")).unwrap();
    let builder = cbindgen::Builder::new().with_config(config);
    let builder = builder.with_src(in_crate("../../src/backend/plugin/abi/mod.rs")).with_src(in_crate("src/lib.rs"));
    let mut generated = Vec::new();
    builder.generate().unwrap().write(&mut generated);
    let path = in_crate("include/zehat_plugin.h");
    if std::env::var_os("ZEHAT_BLESS").is_some() {
        std::fs::write(&path, &generated).unwrap();
    }
    assert!(std::fs::read(path).unwrap() == generated, "the header is stale; run this test with ZEHAT_BLESS=1");
}

#[test]
fn each_call_states_ownership_and_threading() {
    let header = std::fs::read_to_string(in_crate("include/zehat_plugin.h")).unwrap();
    let (mut comment, mut calls) = (String::new(), 0);
    for line in header.lines().map(str::trim) {
        if line.starts_with("//") {
            comment += line;
        } else if line.contains("(*") {
            assert!(comment.contains("Ownership:") && comment.contains("Threads:"), "{line}");
            calls += 1;
        }
        if !line.starts_with("//") {
            comment.clear();
        }
    }
    assert!(calls >= 26);
}

/// `version_1_1.txt` never changes. A later version adds a file of its own.
#[test]
#[cfg_attr(windows, ignore = "needs `cc`")]
fn nothing_of_a_released_version_has_moved() {
    let checks: String = (include_str!("version_1_1.txt").lines())
        .map(|fact| format!("if (!({fact})) wrong = puts(\"{fact}\") + 1;\n"))
        .collect();
    let includes = "#include <stddef.h>\n#include <stdio.h>\n#include \"zehat_plugin.h\"\n";
    let source = crate::scratch("layout.c");
    std::fs::write(&source, format!("{includes}int main(void) {{\nint wrong = 0;\n{checks}return wrong != 0;\n}}\n"))
        .unwrap();
    // Hidden padding could not be given a meaning later, and would differ between compilers.
    let program = cc(source.to_str().unwrap(), "layout", &["-Wpadded"]);
    rig::run(&mut Command::new(program), rig::TIME_LIMIT).assert_success();
}
