//! A kernel means what rustc means, where the spelling alone would suggest something else. Each function runs as plain
//! Rust and as a kernel. What must not compile is in `crates/zehat-macros/tests/ui`.
#![allow(clippy::all, unused, nonstandard_style, reason = "the cases spell things in odd ways on purpose")]
#![allow(overlapping_range_endpoints, suspicious_double_ref_op)]

use zehat::backend::CheckBackend;
use zehat::prelude::*;
use zehat::{ErrorKind, Result};

const INPUTS: [[u32; 2]; 7] = [[2, 1], [0, 0], [1, 2], [3, 3], [5, 0], [7, 9], [299, 4]];

type Dispatch = fn(&mut ComputeContext<'_>, [u32; 2], &mut Buffer<u64>) -> Result<()>;

fn checker() -> Accelerator {
    Accelerator::with_backend(CheckBackend::new()).unwrap()
}

fn compare(plain: fn(u32, u32) -> u64, dispatch: Dispatch) {
    let others =
        [Accelerator::with_backend(CheckBackend::new().lowered(true)), Accelerator::builder().device("cpu").build()];
    for acc in others.into_iter().map(Result::unwrap).chain([checker()]) {
        for [a, b] in INPUTS {
            let mut out = acc.buffer(1).unwrap();
            acc.compute(|cc| dispatch(cc, [a, b], &mut out)).unwrap();
            assert_eq!(out.to_vec().unwrap(), [plain(a, b)], "with {a} and {b} on {}", acc.device());
        }
    }
}

/// Why a kernel is refused when it is prepared.
fn refusal(launch: impl Launch, acc: &Accelerator) -> String {
    let error = acc.prepare(launch).err().expect("it is refused");
    assert_eq!(error.kind(), ErrorKind::Compile);
    error.to_string()
}

macro_rules! agrees {
    ($plain:ident) => {{
        #[kernel]
        fn run(a: u32, b: u32, out: &mut [u64]) {
            out[0] = $plain(a, b);
        }
        crate::compare($plain, |cc, [a, b], out| cc.dispatch(NdRange::d1(1), run(a, b, out)));
    }};
}

macro_rules! cases {
    ($(fn $name:ident($a:ident, $b:ident) $body:block)*) => {$(
        #[test]
        fn $name() {
            #[device]
            fn plain($a: u32, $b: u32) -> u64 $body
            agrees!(plain);
        }
    )*};
}

mod closures;
mod conditions;
mod enums;
mod generics;
mod growth;
mod iterators;
mod library;
mod macros;
mod methods;
mod names;
mod numbers;
mod order;
mod parameters;
mod traits;
mod types;
