//! Random programs that shadow names and use traits give what rustc makes of them. Names are resolved before any backend
//! sees a kernel, so the host's two suffice.

#[allow(warnings, clippy::all)]
mod generated {
    include!(concat!(env!("OUT_DIR"), "/names.rs"));
}

use zehat::prelude::*;

fn compare(device: &str) {
    let (acc, mut rng) = (Accelerator::builder().device(device).build().unwrap(), fastrand::Rng::with_seed(0));
    let inputs = Vec::from_iter((0..64).map(|_| [rng.u32(..), rng.u32(..)]));
    let (given, mut out) = (acc.buffer_from(&inputs).unwrap(), acc.buffer(inputs.len()).unwrap());
    acc.compute(|cc| cc.dispatch(NdRange::d1(inputs.len()), generated::run(&given, &mut out))).unwrap();
    let results: Vec<[u32; generated::ORACLES.len()]> = out.to_vec().unwrap();
    for ([x, y], results) in inputs.into_iter().zip(results) {
        for ((seed, oracle), result) in generated::ORACLES.iter().zip(results) {
            assert_eq!(result, oracle(x, y), "seed {seed} with {x} and {y}");
        }
    }
}

#[test]
fn cpu() {
    compare("cpu");
}

#[test]
fn check() {
    compare("check");
}
