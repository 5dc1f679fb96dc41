//! Writes the random programs that `tests/random` compiles. Each depends on its seed alone.
//!
//! `ZEHAT_RANDOM_FIRST` is the first seed and `ZEHAT_RANDOM_COUNT` the number of programs, both in whole units.

mod chains;
mod expressions;
mod indices;
mod names;
mod statements;
mod sub_groups;
mod types;
mod writer;

use std::fmt::Write;
use std::path::PathBuf;
use std::{env, fs};

/// The seeds of one file. A device's compiler costs much for each kernel, so the value programs of a unit share one.
const UNIT: u64 = 10;
const VALUE_PROGRAMS: u64 = 7;
const DEFAULT_COUNT: u64 = 240;
/// Units that Intel's GPU compiler gets wrong without a workaround. A change to the programs needs new ones.
const FAULT_FINDERS: [u64; 7] = [1480, 1710, 3180, 10690, 11630, 12180, 12210];

/// Few units use `f64`, since a device that lacks it can run none of their programs.
fn has_f64(seed: u64) -> bool {
    seed / UNIT % 8 == 1
}

fn setting(name: &str, default: u64) -> u64 {
    println!("cargo::rerun-if-env-changed={name}");
    let value = env::var(name).ok().filter(|text| !text.trim().is_empty());
    let value = value.map_or(Some(default), |text| text.trim().parse().ok());
    value.filter(|value| value % UNIT == 0).unwrap_or_else(|| panic!("set {name} to a multiple of {UNIT}"))
}

fn main() {
    let (first, count) = (setting("ZEHAT_RANDOM_FIRST", 0), setting("ZEHAT_RANDOM_COUNT", DEFAULT_COUNT));
    let folder = PathBuf::from(env::var_os("OUT_DIR").expect("cargo runs this"));
    let (mut modules, mut units) = (String::new(), String::new());
    let is_default = (first, count) == (0, DEFAULT_COUNT);
    for seed in (first..first + count).step_by(UNIT as usize).chain(FAULT_FINDERS.into_iter().filter(|_| is_default)) {
        let file = folder.join(format!("unit_{seed}.rs"));
        fs::write(&file, unit(seed)).expect("a writable OUT_DIR");
        writeln!(modules, "#[path = {file:?}] mod unit_{seed};").unwrap();
        write!(units, "unit_{seed}::UNIT, ").unwrap();
    }
    let index = format!("{modules}pub(crate) const UNITS: &[crate::Unit] = &[{units}];\n");
    fs::write(folder.join("units.rs"), index).expect("a writable OUT_DIR");
    fs::write(folder.join("names.rs"), names::file(first..first + count / UNIT)).expect("a writable OUT_DIR");
    fs::write(folder.join("chains.rs"), chains::file(first..first + count / 8)).expect("a writable OUT_DIR");
}

fn unit(first: u64) -> String {
    let (mut source, mut arms, mut oracles, mut indexing) =
        (String::new(), String::new(), String::new(), String::new());
    for seed in first..first + VALUE_PROGRAMS {
        source += &statements::program(seed);
        writeln!(arms, "        {} => values_{seed}([x, y, z], scalar, data),", seed - first).unwrap();
        write!(oracles, "values_{seed}, ").unwrap();
    }
    let cooperating = first + VALUE_PROGRAMS;
    source += &sub_groups::program(cooperating);
    let (size, needs_f64) = (sub_groups::size(cooperating), has_f64(first));
    for seed in cooperating + 1..first + UNIT {
        source += &indices::program(seed);
        source += &format!(
            "#[kernel]
fn kernel_{seed}(kc: &KernelContext, n: usize, m: u32, k: i32, a: &[u32], hits: &[Atomic<u32>], out: &mut [u32]) {{
    let at = Place::of(kc);
    out[at.y * at.width + at.x] = indices_{seed}::<false>(at, n, m, k, a, hits);
}}

"
        );
        let launch =
            format!("|cc, range, (n, m, k), a, hits, out| cc.dispatch(range, kernel_{seed}(n, m, k, a, hits, out))");
        write!(
            indexing,
            "\n        IndexProgram {{ seed: {seed}, oracle: indices_{seed}::<true>, launch: {launch} }},"
        )
        .unwrap();
    }
    format!(
        "use crate::prelude::*;

{source}#[kernel]
fn kernel_{first}(kc: &KernelContext, inputs: &[[u64; 4]], scalar: u64, data: &[i32], out: &mut [u64]) {{
    let [program, x, y, z] = inputs[kc.global_id().x];
    out[kc.global_id().x] = match program {{
{arms}        _ => 0,
    }};
}}

pub(crate) const UNIT: Unit = Unit {{
    file: file!(),
    needs_f64: {needs_f64},
    values: ValuePrograms {{
        first_seed: {first},
        oracles: &[{oracles}],
        launch: |cc, range, inputs, scalar, data, out| cc.dispatch(range, kernel_{first}(inputs, scalar, data, out)),
    }},
    sub_groups: SubGroupProgram {{
        seed: {cooperating},
        size: {size},
        oracle: sub_groups_{cooperating},
        launch: |cc, range, states| cc.dispatch(range, kernel_{cooperating}(states)),
    }},
    indices: &[{indexing}
    ],
}};
"
    )
}
