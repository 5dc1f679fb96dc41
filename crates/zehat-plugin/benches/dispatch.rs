//! The host's cost of a warm dispatch through `libzehat_plugin.so`, beside the same dispatch on `level-zero`.
//!
//! ```sh
//! scripts/rig run dg2 cargo bench -p zehat-plugin
//! ```

use std::path::PathBuf;
use std::time::Instant;

use zehat::backend::Plugin;
use zehat::prelude::*;
use zehat::{Result, TextKernel};

const BATCH: usize = 500;
const ROUNDS: usize = 301;
const TARGET: f64 = 1.15;

const ADD: &str = "zehat 1
kernel add(a: &[f32], b: &[f32], c: &mut [f32], n: u32) {
    let i = global_id.x;
    if i < n as u64 {
        c[i] = a[i] + b[i];
    }
}";

struct Side {
    acc: Accelerator,
    kernel: TextKernel,
    buffers: [[Buffer<f32>; 3]; 2],
}

impl Side {
    fn new(acc: Accelerator) -> Result<Self> {
        let three = || Ok::<_, zehat::Error>([acc.buffer(1024)?, acc.buffer(1024)?, acc.buffer(1024)?]);
        Ok(Self { buffers: [three()?, three()?], kernel: TextKernel::parse(ADD)?, acc })
    }

    /// Microseconds for each dispatch of a batch, in which every argument changes each time.
    fn time(&mut self) -> Result<f64> {
        self.acc.compute(|cc| {
            let start = Instant::now();
            for turn in 0..BATCH {
                let ([a, b, c], n) = (&mut self.buffers[turn % 2], 1024 - turn as u32 % 200);
                let launch = self.kernel.launch().buffer(a).buffer(b).buffer_mut(c).scalar(n);
                cc.dispatch(NdRange::d1(1024).local([256]), launch)?;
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
    // Cargo builds the library beside this program. Under the rig, `current_exe` names the dynamic loader.
    let library = PathBuf::from(std::env::args_os().next().unwrap_or_default()).with_file_name("libzehat_plugin.so");
    // SAFETY: it is our own library.
    let plugin = unsafe { Plugin::load(library) }?;
    let mut sides = [
        Side::new(Accelerator::builder().device("level-zero").build()?)?,
        Side::new(Accelerator::with_backend(plugin)?)?,
    ];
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
