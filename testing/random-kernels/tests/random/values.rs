//! Compares the value programs of one kernel.

use fastrand::Rng;
use zehat::prelude::*;

use crate::{Tally, oracle};

const INPUTS: usize = 24;
/// A fault ends its launch, so each needs one of its own.
const FAULTS: usize = 3;
const DATA: [i32; 7] = [3, -1, 0, i32::MIN, 1000, 8, i32::MAX];

type Oracle = fn([u64; 3], u64, &[i32]) -> u64;
type Dispatch =
    fn(&mut ComputeContext<'_>, NdRange, &Buffer<[u64; 4]>, u64, &Buffer<i32>, &mut Buffer<u64>) -> zehat::Result<()>;

pub struct ValuePrograms {
    pub first_seed: u64,
    pub oracles: &'static [Oracle],
    pub launch: Dispatch,
}

pub fn input(rng: &mut Rng) -> u64 {
    let edge = 1u64 << [7, 8, 15, 16, 31, 32, 63][rng.usize(..7)];
    match rng.u8(..8) {
        0..3 => rng.u64(..12),
        3 => rng.i64(-4..0) as u64,
        4 => edge - rng.u64(..2),
        _ => rng.u64(..) >> rng.u8(..40),
    }
}

impl ValuePrograms {
    pub(crate) fn compare(&self, accelerator: &Accelerator, tally: &mut Tally) -> Result<(), String> {
        let rng = &mut Rng::with_seed(self.first_seed);
        let (scalar, mut returning, mut panicking) = (input(rng), Vec::new(), Vec::new());
        for (program, function) in (0..).zip(self.oracles) {
            let room = panicking.len() + FAULTS;
            for _ in 0..INPUTS {
                let [x, y, z] = [(); 3].map(|()| input(rng));
                match oracle::run(|| function([x, y, z], scalar, &DATA)) {
                    Ok(digest) => returning.push(([program, x, y, z], digest)),
                    Err(panic) if panicking.len() < room => panicking.push(([program, x, y, z], panic)),
                    Err(_) => {}
                }
            }
        }
        // Neighbouring work-items take different paths.
        rng.shuffle(&mut returning);

        let launch = |inputs: &[[u64; 4]]| {
            let (range, data) = (NdRange::d1(inputs.len()), accelerator.buffer_from(&DATA)?);
            let (mut out, inputs) = (accelerator.buffer(inputs.len())?, accelerator.buffer_from(inputs)?);
            accelerator.compute(|cc| (self.launch)(cc, range, &inputs, scalar, &data, &mut out))?;
            out.to_vec()
        };
        let call =
            |[program, inputs @ ..]: [u64; 4]| format!("values_{}({inputs:?}, {scalar})", self.first_seed + program);
        let mut inputs = Vec::from_iter(returning.iter().map(|(input, _)| *input));
        let digests = launch(&inputs).map_err(|error| match error.fault() {
            Some(fault) => format!("{} returns, but: {error}", call(inputs[fault.work_item()[0]])),
            None => format!("kernel_{}: {error}", self.first_seed),
        })?;
        if let Some(((input, expected), got)) = returning.iter().zip(digests).find(|((_, a), b)| a != b) {
            return Err(format!("{} is {expected}, but the device gives {got}", call(*input)));
        }
        tally.results += returning.len();

        inputs.truncate(19);
        for (input, panic) in panicking {
            let culprit = rng.usize(..=inputs.len());
            let outcome = launch(&[&inputs[..culprit], &[input], &inputs[culprit..]].concat()).map(drop);
            let fault = outcome.as_ref().err().and_then(zehat::Error::fault);
            if !fault.is_some_and(|fault| panic.is(fault) && fault.work_item() == [culprit, 0, 0]) {
                return Err(format!(
                    "{} gives {panic:?} in work-item {culprit}, but the device {outcome:?}",
                    call(input)
                ));
            }
            tally.faults += 1;
        }
        Ok(())
    }
}
