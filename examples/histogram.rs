//! Counts bytes with atomics: first in each group's local memory, then once into the result.

use zehat::prelude::*;

const BINS: usize = 256;

#[kernel(local = [BINS])]
fn histogram(kc: &KernelContext, bytes: &[u8], counts: &[Atomic<u32>]) {
    let group_counts = kc.local::<Atomic<u32>, BINS>();
    for i in (kc.global_id().x..bytes.len()).step_by(kc.global_size().x) {
        group_counts[usize::from(bytes[i])].fetch_add(1);
    }
    kc.barrier();
    let bin = kc.local_id().x;
    counts[bin].fetch_add(group_counts[bin].load());
}

fn main() -> zehat::Result<()> {
    let mut random = fastrand::Rng::with_seed(1);
    let data = Vec::from_iter((0..1_000_003).map(|_| random.u8(..128) + random.u8(..=128)));

    let acc = Accelerator::new()?;
    let (bytes, mut counts) = (acc.buffer_from(&data)?, acc.buffer::<u32>(BINS)?);
    acc.compute(|cc| cc.dispatch(NdRange::d1(64 * BINS), histogram(&bytes, &mut counts)))?;

    let (counts, mut expected) = (counts.to_vec()?, [0; BINS]);
    data.iter().for_each(|byte| expected[usize::from(*byte)] += 1);
    assert_eq!(counts, expected);
    for (row, bins) in counts.chunks(16).enumerate() {
        println!("{:3} {}", row * 16, "#".repeat(bins.iter().sum::<u32>() as usize / 2000));
    }
    println!("All {BINS} counts are right on {}", acc.device());
    Ok(())
}
