//! Times several sides in turns.

use std::time::Instant;

use zehat::{ComputeContext, Result};

use crate::{Baseline, Row, Setting};

/// Does the work so many times, and waits for the end of it.
type Repeat<'a> = Box<dyn FnMut(usize) -> Result<()> + 'a>;

pub struct Side<'a> {
    name: String,
    /// The operations or bytes of one repetition.
    amount: f64,
    repeat: Repeat<'a>,
}

impl<'a> Side<'a> {
    pub fn new(name: impl Into<String>, amount: usize, repeat: impl FnMut(usize) -> Result<()> + 'a) -> Self {
        Self { name: name.into(), amount: amount as f64, repeat: Box::new(repeat) }
    }

    fn seconds_each(&mut self, repeats: usize) -> Result<f64> {
        let start = Instant::now();
        (self.repeat)(repeats)?;
        Ok(start.elapsed().as_secs_f64() / repeats as f64)
    }
}

impl Setting<'_> {
    /// A side that runs through zehat, with all repetitions in one `compute`.
    pub(crate) fn side<'a>(
        &'a self,
        name: impl Into<String>,
        amount: usize,
        mut work: impl FnMut(&mut ComputeContext<'_>) -> Result<()> + 'a,
    ) -> Side<'a> {
        Side::new(name, amount, move |repeats| self.acc.compute(|cc| (0..repeats).try_for_each(|_| work(cc))))
    }

    /// Compares the first side with each other one, by the median wall time of rounds in which all take a turn.
    /// `unit` is billions of the amount a second.
    pub(crate) fn race(&self, unit: &'static str, mut sides: Vec<Side<'_>>) -> Result<Vec<Row>> {
        let (rounds, seconds_a_turn) = if self.quick { (3, 0.0) } else { (15, 0.03) };
        let mut repeats = Vec::new();
        for side in &mut sides {
            side.seconds_each(1)?;
            repeats.push(((seconds_a_turn / side.seconds_each(1)?) as usize).clamp(1, 1000));
        }
        let mut samples = vec![Vec::new(); sides.len()];
        for round in 0..rounds {
            // Each round starts with another side, so that none always follows the one that heats the device most.
            for i in (0..sides.len()).cycle().skip(round).take(sides.len()) {
                samples[i].push(sides[i].seconds_each(repeats[i])?);
            }
        }
        samples.iter_mut().for_each(|samples| samples.sort_by(f64::total_cmp));
        let figure = |i: usize| sides[i].amount / samples[i][rounds / 2] / 1e9;
        let row = |baseline| Row { work: sides[0].name.clone(), figure: figure(0), unit, baseline };
        if sides.len() == 1 {
            return Ok(vec![row(None)]);
        }
        Ok((1..sides.len()).map(|i| row(Some(Baseline { name: sides[i].name.clone(), figure: figure(i) }))).collect())
    }
}
