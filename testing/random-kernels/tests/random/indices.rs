//! Compares an index program on buffers that just fit, and on buffers one element shorter.

use fastrand::Rng;
use zehat::prelude::*;
use zehat::{View, ViewMut};

use crate::Tally;
use crate::oracle::{self, Panic};
use crate::prelude::Place;

const LONGEST: usize = 2048;

type Scalars = (usize, u32, i32);
type Oracle = fn(Place, usize, u32, i32, &[u32], &[Atomic<u32>]) -> u32;
type Dispatch =
    fn(&mut ComputeContext<'_>, NdRange, Scalars, View<'_, u32>, &mut ViewMut<'_, u32>, &mut Buffer<u32>) -> Launched;
type Launched = zehat::Result<()>;

pub struct IndexProgram {
    pub seed: u64,
    pub oracle: Oracle,
    pub launch: Dispatch,
}

#[derive(Clone, Copy, Debug)]
struct Trial {
    size: [usize; 2],
    group: usize,
    scalars: Scalars,
    /// Where the views start in their buffers, which decides their alignment.
    offset: usize,
    len: usize,
}

impl Trial {
    fn new(rng: &mut Rng) -> Self {
        let mut scalar = |edges: &[i64]| match rng.u8(..8) {
            0 => edges[rng.usize(..edges.len())].wrapping_add(rng.i64(-2..3)),
            _ => rng.i64(..).rem_euclid(10),
        };
        let n = scalar(&[1 << 32, 1 << 31, 1 << 33, 1 << 62, i64::MIN, -2, 256]) as usize;
        let scalars = (n, scalar(&[-2, 1 << 31, 1 << 30, 256]) as u32, scalar(&[-2, -9, 1 << 31, 1 << 15]) as i32);
        Self { size: [rng.usize(1..14), rng.usize(1..4)], group: 4, scalars, offset: rng.usize(..8) & 5, len: LONGEST }
    }

    fn place(&self, x: usize, y: usize) -> Place {
        Place { x, y, width: self.size[0], local: x % self.group, group: x / self.group, size: self.group }
    }

    fn places(&self) -> impl Iterator<Item = Place> {
        (0..self.size[0] * self.size[1]).map(|item| self.place(item % self.size[0], item / self.size[0]))
    }
}

fn data(len: usize) -> Vec<u32> {
    (0..len as u32).map(|at| at.wrapping_mul(2_654_435_761) >> 8).collect()
}

impl IndexProgram {
    pub(crate) fn compare(&self, accelerator: &Accelerator, trials: usize, tally: &mut Tally) -> Result<(), String> {
        let rng = &mut Rng::with_seed(self.seed);
        let (data, hits) = (data(LONGEST + 8), Vec::from_iter((0..LONGEST).map(|_| Atomic::new(0))));
        let host = |trial: &Trial, place: Place, hits: &[Atomic<u32>]| {
            let (n, m, k) = trial.scalars;
            oracle::run(|| (self.oracle)(place, n, m, k, &data[trial.offset..][..trial.len], &hits[..trial.len]))
        };
        let fits = |trial: Trial| trial.places().all(|place| host(&trial, place, &hits).is_ok());
        let is_too_long = |outcome: &Result<u32, Panic>| outcome.as_ref().is_err_and(|p| p.message == "too long");

        for round in 0..trials {
            // Most arguments that fit no buffer are drawn again, since those that fit make the proofs hold.
            let draws = if round % 4 == 3 { 1 } else { 8 };
            let drawn = Vec::from_iter((0..draws).map(|_| Trial::new(rng)));
            let lengths = match drawn.iter().find(|trial| fits(**trial)) {
                None => vec![drawn[0]],
                Some(&trial) => {
                    let fitting = Vec::from_iter(0..LONGEST).partition_point(|&len| !fits(Trial { len, ..trial }));
                    Vec::from_iter((fitting.saturating_sub(1)..=fitting).map(|len| Trial { len, ..trial }))
                }
            };
            for trial in lengths {
                let hits = Vec::from_iter((0..trial.len).map(|_| Atomic::new(0)));
                let expected = Vec::from_iter(trial.places().map(|place| host(&trial, place, &hits)));
                if !expected.iter().any(is_too_long) {
                    let hits = Vec::from_iter(hits.into_iter().map(Atomic::into_inner));
                    let judged = self.judge(accelerator, &trial, &data, &expected, &hits, tally);
                    judged.map_err(|mismatch| format!("indices_{} with {trial:?}: {mismatch}", self.seed))?;
                }
            }
        }
        Ok(())
    }

    fn judge(
        &self,
        accelerator: &Accelerator,
        trial: &Trial,
        data: &[u32],
        expected: &[Result<u32, Panic>],
        expected_hits: &[u32],
        tally: &mut Tally,
    ) -> Result<(), String> {
        let ([width, height], view) = (trial.size, trial.offset..trial.offset + trial.len);
        let launch = || {
            let (data, mut out) = (accelerator.buffer_from(data)?, accelerator.buffer(expected.len())?);
            let mut hits = accelerator.buffer(data.len())?;
            let range = NdRange::d2(width, height).local([trial.group, 2]);
            let (read, mut counted) = (data.view(view.clone())?, hits.view_mut(view.clone())?);
            accelerator.compute(|cc| (self.launch)(cc, range, trial.scalars, read, &mut counted, &mut out))?;
            Ok::<_, zehat::Error>((out.to_vec()?, hits.to_vec()?))
        };
        match launch() {
            Ok((sums, hits)) => {
                tally.results += 1;
                match (0..sums.len()).find(|&item| expected[item].as_ref().ok() != Some(&sums[item])) {
                    Some(item) => {
                        Err(format!("work-item {item} gives {:?}, the device {}", expected[item], sums[item]))
                    }
                    None if hits[view] != *expected_hits => Err("the atomic counts differ".to_owned()),
                    None => Ok(()),
                }
            }
            Err(error) => {
                tally.faults += 1;
                let (fault, failure) = (error.fault(), |host| Err(format!("the host gives {host:?}, but: {error}")));
                let culprit = fault.map(|fault| fault.work_item()).filter(|&[x, ..]| x < width);
                match (fault, culprit.and_then(|[x, y, _]| expected.get(y * width + x))) {
                    (Some(fault), Some(Err(panic))) if panic.is(fault) => Ok(()),
                    (_, host) => failure(host),
                }
            }
        }
    }
}
