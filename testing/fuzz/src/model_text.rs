//! Any text is refused with an error, or else prints and parses back, lowers, and generates code. If it makes
//! no promise, its lowered form does nothing undefined.
#![no_main]

#[path = "../../../tests/model_text/random.rs"]
mod random;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::sync::LazyLock;

use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};
use zehat::FaultKind;
use zehat::backend::interpret::{Given, Run};
use zehat::codegen::{opencl_c, spirv};
use zehat::model::passes::{Plan, Refusal, Variant};
use zehat::model::*;

const EVERY_CONSTRUCT: &str = include_str!("../../../tests/model_text/version1.zehat");

/// One device with nothing optional but `f64`, and one with everything.
static TARGETS: LazyLock<[Target; 2]> = LazyLock::new(|| {
    let plain = Target { f64: true, atomics64: true, spirv_version: (1, 2), ..Target::default() };
    let atomics = FloatAtomics::ALL;
    let rich = Target {
        f16: true,
        f32_atomics: atomics,
        f64_atomics: atomics,
        exact_divide_sqrt: true,
        shuffles: Shuffles::Intel,
        sub_group_sizes: vec![16, 8, 32],
        matrix_engine: Some(MatrixEngine { width: 16, block_io: true }),
        dot4: true,
        large_registers: true,
        ..plain.clone()
    };
    [Target { explicit_offsets: true, ..plain }, rich]
});

fuzz_target!(|source: &str| {
    let Ok(kernel) = text::parse(source) else { return };
    let printed = text::print(&kernel);
    assert_eq!(text::print(&text::parse(&printed).expect("printed text parses")), printed);

    let plan = Plan::new(Verified::new(kernel).expect("parsed text verifies"));
    if plan.require_uniform().is_err() {
        return;
    }
    let mut run = small_launch(plan.source());
    let chosen = run.as_mut().map(|run| run.variant(&plan).expect("the arguments suit the kernel"));
    let is_safe = !any_op(&plan.source().body, &mut |op| op.is_promise());
    for (variant, target) in [Variant::default(), chosen.unwrap_or_default()].iter().zip(&*TARGETS) {
        let lowered = match plan.lower(variant, target) {
            Ok(lowered) => lowered,
            Err(Refusal::Invalid(why)) if why.contains("after lowering") => panic!("{why}"),
            Err(_) => continue,
        };
        match spirv::generate(&lowered.kernel, target) {
            Ok(module) => keep(&module.code),
            Err(error) => assert!(!error.to_string().contains("lower the kernel"), "{error}"),
        }
        let _ = opencl_c::generate(&lowered.kernel, target);

        let outcome = run.clone().filter(|_| is_safe).map(|mut run| run.lowered(plan.source(), &lowered));
        if let Some(fault) = outcome.and_then(Result::err).as_ref().and_then(zehat::Error::fault) {
            assert!(!matches!(fault.kind(), FaultKind::Undefined(_) | FaultKind::Divergence(_)), "{fault}");
        }
    }
});

/// Two groups, on buffers that many proofs fit and many just miss. `None` if that would be slow.
fn small_launch(kernel: &Kernel) -> Option<Run> {
    let local = kernel.attributes.local.unwrap_or([kernel.attributes.sub_group.unwrap_or(16), 1, 1]);
    let is_small = |(_, memory): (_, &MemoryInfo)| match memory.storage {
        Storage::Buffer { element, .. } | Storage::LaunchLocal { element } => element.bytes <= 64,
        Storage::Local { len, .. } | Storage::Private { len, .. } => len <= 1024,
        Storage::Table { .. } => true,
    };
    if local.iter().product::<u32>() > 64 || !kernel.memories.iter().all(is_small) {
        return None;
    }
    let given = |(param, info): (Param, &ParamInfo)| match info.kind {
        ParamKind::Scalar { ty, .. } => Given::Scalar([3, 16, u64::MAX][param.index() % 3] & ty.mask()),
        ParamKind::Memory(memory) => match kernel.memories[memory].storage {
            Storage::Buffer { element, .. } => {
                let bytes = (0..element.bytes * (63 + param.index() as u32)).map(|at| (at % 5 * 60) as u8);
                Given::Buffer { bytes: bytes.collect(), offset: 8 * param.index() }
            }
            Storage::LaunchLocal { element } => Given::Local(element.bytes as usize * 32),
            _ => unreachable!("no other memory has a parameter"),
        },
    };
    let global = [2 * local[0], local[1], local[2]].map(u64::from);
    Some(Run { max_steps: Some(3000), ..Run::new(global, local, kernel.params.iter().map(given).collect()) })
}

/// Writes a module for `spirv-val`, if a folder is named.
fn keep(module: &[u8]) {
    let Some(folder) = std::env::var_os("ZEHAT_FUZZ_MODULES") else { return };
    let mut hasher = DefaultHasher::new();
    module.hash(&mut hasher);
    std::fs::write(Path::new(&folder).join(format!("{:016x}.spv", hasher.finish())), module).expect("a folder");
}

// Changing bytes seldom leaves a kernel that verifies, so most changes are to whole words and lines.
fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let mut rng = fastrand::Rng::with_seed(seed.into());
    let changed = match (std::str::from_utf8(&data[..size]), rng.u8(..32)) {
        (_, 0) => text::print(&random::kernel(seed.into())),
        (Ok(source), 1..=12) => splice(source, |letter| letter == '\n', &mut rng),
        (Ok(source), 13..=22) => splice(source, |letter| !letter.is_alphanumeric() && letter != '_', &mut rng),
        _ => return fuzzer_mutate(data, size, max_size),
    };
    let size = changed.len().min(max_size).min(data.len());
    data[..size].copy_from_slice(&changed.as_bytes()[..size]);
    size
});

/// Inserts, removes or replaces one of the pieces that end where `ends` says.
fn splice(source: &str, ends: fn(char) -> bool, rng: &mut fastrand::Rng) -> String {
    let mut pieces: Vec<_> = source.split_inclusive(ends).collect();
    let donors: Vec<_> = if rng.bool() { pieces.clone() } else { EVERY_CONSTRUCT.split_inclusive(ends).collect() };
    let start = rng.usize(..=pieces.len());
    let end = rng.usize(start..=pieces.len().min(start + 1));
    pieces.splice(start..end, rng.choice(donors).filter(|_| rng.u8(..4) > 0));
    pieces.concat()
}
