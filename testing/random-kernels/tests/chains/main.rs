//! Random programs of closures, iterators, enums and traits give what rustc makes of them. All of those are gone before
//! any backend sees a kernel, so the host's suffice.

mod parts;

#[allow(warnings, clippy::all)]
mod generated {
    include!(concat!(env!("OUT_DIR"), "/chains.rs"));
}

use zehat::backend::CheckBackend;
use zehat::prelude::*;

type Dispatch = fn(&mut ComputeContext<'_>, NdRange, &Buffer<[u32; 2]>, &mut Buffer<u32>) -> zehat::Result<()>;
/// With its seed and its plain function.
type Program = (u64, fn(u32, u32) -> u32, Dispatch);

fn compare(accelerator: zehat::Result<Accelerator>) {
    let (acc, mut rng) = (accelerator.unwrap(), fastrand::Rng::with_seed(0));
    let inputs = Vec::from_iter((0..48).map(|_| [rng.u32(..30), rng.u32(..30)]));
    let given = acc.buffer_from(&inputs).unwrap();
    let mismatch = |(seed, oracle, launch): &Program| {
        let mut out = acc.buffer(inputs.len()).unwrap();
        if let Err(error) = acc.compute(|cc| launch(cc, NdRange::d1(inputs.len()), &given, &mut out)) {
            return Some(format!("chains_{seed}: {error}"));
        }
        let ([x, y], got) = inputs.iter().zip(out.to_vec().unwrap()).find(|([x, y], got)| oracle(*x, *y) != *got)?;
        Some(format!("chains_{seed}({x}, {y}) is {}, but the device gives {got}", oracle(*x, *y)))
    };
    let mismatches = Vec::from_iter(generated::PROGRAMS.iter().filter_map(mismatch));
    assert!(mismatches.is_empty(), "in {}/chains.rs:\n{}", env!("OUT_DIR"), mismatches.join("\n"));
}

#[test]
fn cpu() {
    compare(Accelerator::builder().device("cpu").build());
}

#[test]
fn check() {
    compare(Accelerator::with_backend(CheckBackend::new()));
}
