//! The text form of the op model, and the verifier.

mod errors;
mod random;
mod round_trip;
mod verifier;

use zehat::backend::interpret::{Given, Run};
use zehat::model::{Verified, text};

const VERSION_1: &str = include_str!("version1.zehat");

#[test]
fn a_file_of_version_1_keeps_its_meaning() {
    let kernel = Verified::new(text::parse(VERSION_1).unwrap()).unwrap();
    assert_eq!(kernel.name, "version one");
    let arguments = vec![
        Given::buffer(&[0.0f64; 8]),
        Given::buffer(&[[1.0f32, 4.0, 2.5]; 8]),
        Given::buffer(&[0u32; 2]),
        Given::Local(16),
        Given::Scalar(8),
        Given::Scalar(2.0f32.to_bits().into()),
        Given::Scalar(1),
    ];
    let mut run = Run::new([8, 1, 1], [8, 1, 1], arguments);
    run.source(&kernel).unwrap();
    // The floats add up to 17 + 6 + (1 - 16 / 3 % 5) + 2.5 + 1 + 1. The integers are 20 + 3 + 0 + 6 + 15 + 28 + 0.
    let floats = f64::from(23.0 + (1.0 - 16.0f32 / 3.0 % 5.0) + 2.5) + 2.0;
    assert_eq!(run.arguments[0].to_vec::<f64>()[0], floats + 72.0);
    assert_eq!(run.arguments[2].to_vec::<u32>(), [u32::MAX, 1.0f32.to_bits()]);
    assert_eq!(run.printed, "ints 19, tile 8, count 32\n\t\"\\é\0\r'`");
}

#[test]
fn tiles_of_version_1_keep_their_meaning() {
    let kernel = Verified::new(text::parse(include_str!("version1_tiles.zehat")).unwrap()).unwrap();
    let arguments = vec![Given::buffer(&[0i8; 4096]), Given::buffer(&[0i32; 32]), Given::Scalar(64)];
    let mut run = Run::new([16, 1, 1], [16, 1, 1], arguments);
    run.source(&kernel).unwrap();
    assert_eq!(run.arguments[1].to_vec::<[i32; 2]>(), [[1 + 32, 16 * 4 + 8 * 4]; 16]);
}

#[test]
fn files_open_as_people_save_them() {
    let kernel = text::parse(VERSION_1).unwrap();
    for saved in [
        VERSION_1.replace('\n', "\r\n"),
        VERSION_1.replace('\n', "\r"),
        VERSION_1.replace('\n', " \t\n"),
        VERSION_1.replace("    ", "\t"),
        VERSION_1.replace("    ", "\u{a0}"),
        format!("\u{feff}{VERSION_1}"),
        format!("{VERSION_1}\n\n// the end"),
        VERSION_1.trim_end().to_owned(),
    ] {
        assert!(text::parse(&saved).unwrap() == kernel, "{saved:.80?}");
    }
    // Blank lines move the statements that state no location of their own.
    let printed = text::print(&kernel);
    assert_eq!(text::print(&text::parse(&format!("\n{}", printed.replace('\n', "\n\n"))).unwrap()), printed);
}

#[test]
fn the_examples_of_the_manual_open() {
    let page = include_str!("../../docs/model-text.md").replace("\r\n", "\n");
    let examples: Vec<_> = page.split("```").filter_map(|block| block.strip_prefix("zehat\n")).collect();
    assert!(!examples.is_empty());
    for example in examples {
        text::parse(example).unwrap();
    }
}
