//! The manual's programs, which Intel's compiler builds wrongly.

use std::path::Path;

use xe_sim::Family;

use crate::gpu::{Binary, Gpu};

const MANUAL: &str = include_str!("../../../../../docs/compiler-faults.md");
/// A later compiler may have mended some.
const FAULTY_COMPILER: &str = "../lib/x86_64-linux-gnu/libigc.so.2.40.14+0";

/// Reads `// FAMILY: x[INDEX] = VALUE`.
fn claim(source: &str) -> Option<(Family, usize, u32)> {
    let (family, word) = source.lines().next()?.strip_prefix("// ")?.split_once(": x[")?;
    let (index, value) = word.split_once("] = ")?;
    let value = value.strip_prefix("0x").map_or_else(|| value.parse(), |hex| u32::from_str_radix(hex, 16));
    Some((family.parse().ok()?, index.parse().ok()?, value.ok()?))
}

#[test]
#[ignore = "needs a simulator target of the rig"]
fn each_program_of_the_manual_shows_its_fault() {
    let is_faulty = Path::new(&std::env::var("ZEHAT_RIG_TOOLS").unwrap()).join(FAULTY_COMPILER).exists();
    let sources = Vec::from_iter(MANUAL.split("```c\n").skip(1).filter_map(|rest| rest.split("```").next()));
    assert!(sources.len() >= 15, "only {} programs", sources.len());
    let mut mended = Vec::new();
    for source in sources {
        let (family, index, right) = claim(source).unwrap_or_else(|| panic!("no claim in\n{source}"));
        let mut gpu = Gpu::of(family, &Binary::for_family(family, source).bytes);
        let words = gpu.buffer(&Vec::from_iter(0..256u32));
        let outcome =
            gpu.try_run(&gpu.launch("fault", 1, 32, &[words, words])).map(|_| gpu.read::<u32>(words, 256)[index]);
        println!("{}, and is {outcome:x?}", source.lines().next().unwrap());
        mended.extend(outcome.is_ok_and(|got| got == right).then_some(source));
    }
    assert!(!is_faulty || mended.is_empty(), "these are right:\n{}", mended.join("\n"));
}
