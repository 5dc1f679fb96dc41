//! The host's cost of a warm dispatch through `libzehat_plugin.so`, beside the same dispatch on `level-zero`.
//!
//! ```sh
//! cargo build --release -p zehat-plugin
//! ZEHAT_PLUGINS=target/release/libzehat_plugin.so scripts/rig run dg2 cargo bench --bench plugin
//! ```

use std::time::Instant;

use zehat::Result;
use zehat::prelude::*;

/// Short enough that most batches are not preempted on a busy machine.
const BATCH: usize = 100;
const ROUNDS: usize = 3001;
const TARGET: f64 = 1.15;

#[kernel]
fn add(kc: &KernelContext, a: &[f32], b: &[f32], c: &mut [f32], n: u32) {
    let i = kc.global_id().x;
    if i < n as usize {
        c[i] = a[i] + b[i];
    }
}

struct Side {
    acc: Accelerator,
    buffers: [[Buffer<f32>; 3]; 2],
}

impl Side {
    fn new(device: &str) -> Result<Self> {
        let acc = Accelerator::builder().device(device).build()?;
        let three = || Ok::<_, zehat::Error>([acc.buffer(1024)?, acc.buffer(1024)?, acc.buffer(1024)?]);
        Ok(Self { buffers: [three()?, three()?], acc })
    }

    /// Microseconds for each dispatch of a batch, in which every argument changes each time.
    fn time(&mut self) -> Result<f64> {
        self.acc.compute(|cc| {
            let start = Instant::now();
            for turn in 0..BATCH {
                let ([a, b, c], n) = (&mut self.buffers[turn % 2], 1024 - turn as u32 % 200);
                cc.dispatch(NdRange::d1(1024).local([256]), add(&*a, &*b, c, n))?;
            }
            Ok(start.elapsed().as_secs_f64() * 1e6 / BATCH as f64)
        })
    }
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn main() -> Result<()> {
    let mut sides = [Side::new("level-zero")?, Side::new("level-zero-plugin")?];
    let mut times = [Vec::new(), Vec::new()];
    // The first round compiles. Each side goes first in every other one.
    for round in 0..=ROUNDS {
        for side in [round % 2, 1 - round % 2] {
            times[side].extend(Some(sides[side].time()?).filter(|_| round > 0));
        }
    }
    let [direct, through] = times.map(median);
    println!("{}, medians of {ROUNDS} interleaved batches of {BATCH} dispatches", sides[0].acc.device());
    println!(
        "direct {direct:.3} us, through the plugin {through:.3} us: {:.3} times (target {TARGET})",
        through / direct
    );
    Ok(())
}
