//! Compares an imported function of four words with the host's own run of it: the same result, or a fault on the line
//! of its panic.

#[path = "../../../random-kernels/tests/random/oracle.rs"]
#[allow(dead_code, reason = "imported faults are matched differently")]
mod oracle;

use fastrand::Rng;
use zehat::prelude::*;
use zehat::{Fault, FaultKind};

type Words = [u64; 4];

/// A fault ends its launch, so each needs one of its own.
const MOST_FAULTS: usize = 40;

pub struct Case {
    pub name: &'static str,
    pub host: fn(Words) -> Words,
    pub launch: fn(&mut ComputeContext<'_>, &Buffer<Words>, &mut Buffer<Words>) -> zehat::Result<()>,
}

/// A `Case` for each of these functions of a module.
macro_rules! cases {
    ($module:ident: $($name:ident)*) => {[$({
        #[zehat::kernel]
        fn $name(kc: &zehat::KernelContext, inputs: &[[u64; 4]], outputs: &mut [[u64; 4]]) {
            outputs[kc.global_id().x] = $module::$name(inputs[kc.global_id().x]);
        }
        compare::Case {
            name: stringify!($name),
            host: $module::$name,
            launch: |cc, inputs, outputs| cc.dispatch(zehat::NdRange::d1(inputs.len()), $name(inputs, outputs)),
        }
    }),*]};
}

/// A test on each backend, of a function that takes an accelerator.
macro_rules! on_every_backend {
    ($test:path) => {
        on_every_backend!($test;
            cpu: zehat::Accelerator::builder().device("cpu").build(),
            check: zehat::Accelerator::with_backend(zehat::backend::CheckBackend::new()),
            check_lowered: zehat::Accelerator::with_backend(zehat::backend::CheckBackend::new().lowered(true)),
            #[ignore = "needs the rig's cpu target"]
            rig_cpu_level_zero: zehat::Accelerator::builder().device("level-zero").build(),
            #[ignore = "needs the rig's cpu target"]
            rig_cpu_opencl: zehat::Accelerator::builder().device("opencl").build(),
            #[ignore = "needs a simulator target of the rig"]
            rig_sim: zehat::Accelerator::builder().device("level-zero").build(),
        );
    };
    ($test:path; $($(#[$attribute:meta])? $name:ident: $accelerator:expr,)*) => {$(
        #[test]
        $(#[$attribute])?
        fn $name() {
            $test(&$accelerator.unwrap());
        }
    )*};
}

fn word(rng: &mut Rng) -> u64 {
    match rng.u8(..8) {
        0..2 => rng.u64(..12),
        2 => rng.i64(-4..0) as u64,
        3 => (1 << [7, 8, 15, 16, 31, 32, 63][rng.usize(..7)]) - rng.u64(..2),
        4 => rng.u64(..) >> rng.u8(..60),
        _ => rng.u64(..),
    }
}

fn is_same(panic: &oracle::Panic, fault: &Fault) -> bool {
    let says_the_same = match fault.kind() {
        FaultKind::Index { index, len, .. } => panic.message.ends_with(&format!("is {len} but the index is {index}")),
        FaultKind::Panic(text) if text.starts_with("range") => panic.message.contains("slice"),
        FaultKind::Panic(text) => text.split("{}").all(|part| panic.message.contains(part)),
        _ => false,
    };
    // A function of the standard library may name its own line instead of its caller's.
    let file = |path: &str| path.rsplit(['/', '\\']).next().map(str::to_owned);
    says_the_same
        && (panic.file.contains("library") || (file(fault.file()), fault.line()) == (file(&panic.file), panic.line))
}

/// Gives how many results and how many faults were compared.
pub fn all(accelerator: &Accelerator, cases: &[Case], inputs: usize) -> (usize, usize) {
    oracle::require_release_arithmetic();
    let (mut counts, mut mismatches) = ((0, 0), Vec::new());
    for case in cases {
        match one(accelerator, case, inputs) {
            Ok((results, faults)) => counts = (counts.0 + results, counts.1 + faults),
            Err(cause) if cause.contains("f64") && !accelerator.device().supports_f64() => {}
            Err(cause) => mismatches.push(format!("{}: {cause}", case.name)),
        }
    }
    println!("{}: {} functions, {} results, {} faults", accelerator.device(), cases.len(), counts.0, counts.1);
    assert!(mismatches.is_empty(), "{} mismatches:\n{}", mismatches.len(), mismatches.join("\n"));
    counts
}

fn one(accelerator: &Accelerator, case: &Case, inputs: usize) -> Result<(usize, usize), String> {
    let (rng, mut returning, mut panicking) =
        (&mut Rng::with_seed(inputs as u64), Vec::new(), Vec::<(_, oracle::Panic)>::new());
    for input in (0..inputs).map(|_| [(); 4].map(|()| word(rng))) {
        match oracle::run(|| (case.host)(input)) {
            Ok(output) => returning.push((input, output)),
            Err(panic) if panicking.iter().all(|(_, other)| other.line != panic.line) => panicking.push((input, panic)),
            Err(_) => {}
        }
    }
    panicking.truncate(MOST_FAULTS);
    let launch = |inputs: &[Words]| {
        let (mut outputs, inputs) = (accelerator.buffer(inputs.len())?, accelerator.buffer_from(inputs)?);
        accelerator.compute(|cc| (case.launch)(cc, &inputs, &mut outputs))?;
        outputs.to_vec()
    };
    let outputs =
        launch(&Vec::from_iter(returning.iter().map(|(input, _)| *input))).map_err(|error| error.to_string())?;
    if let Some(((input, expected), got)) = returning.iter().zip(outputs).find(|((_, expected), got)| expected != got) {
        return Err(format!("{input:x?} gives {expected:x?}, but on the device {got:x?}"));
    }
    for (input, panic) in &panicking {
        let outcome = launch(&[*input]);
        if !outcome.as_ref().err().and_then(zehat::Error::fault).is_some_and(|fault| is_same(panic, fault)) {
            return Err(format!("{input:x?} gives {panic:?}, but on the device {outcome:?}"));
        }
    }
    Ok((returning.len(), panicking.len()))
}
