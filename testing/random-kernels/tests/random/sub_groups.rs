//! Compares a sub-group program.

use fastrand::Rng;
use zehat::prelude::*;

use crate::values::input;

const WORK_ITEMS: usize = 64;

type Dispatch = fn(&mut ComputeContext<'_>, NdRange, &mut Buffer<[u64; 3]>) -> zehat::Result<()>;

pub struct SubGroupProgram {
    pub seed: u64,
    pub size: usize,
    pub oracle: fn(&mut [[u64; 3]]),
    pub launch: Dispatch,
}

impl SubGroupProgram {
    pub(crate) fn compare(&self, accelerator: &Accelerator) -> Result<(), String> {
        let rng = &mut Rng::with_seed(self.seed);
        let mut states = Vec::from_iter((0..WORK_ITEMS).map(|_| [(); 3].map(|()| input(rng))));
        let launch = || {
            let mut states = accelerator.buffer_from(&states)?;
            accelerator.compute(|cc| (self.launch)(cc, NdRange::d1(WORK_ITEMS), &mut states))?;
            states.to_vec()
        };
        let got = launch().map_err(|error| format!("kernel_{}: {error}", self.seed))?;
        states.chunks_mut(self.size).for_each(self.oracle);
        match (0..WORK_ITEMS).find(|&item| got[item] != states[item]) {
            Some(item) => {
                Err(format!("kernel_{} gives {:?} in work-item {item}, not {:?}", self.seed, got[item], states[item]))
            }
            None => Ok(()),
        }
    }
}
