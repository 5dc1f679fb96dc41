//! Helpers, types and kernels from another crate, which depends on zehat under another name.

use zehat::prelude::*;
use zehat_renamed_fixture::{self as library, HistogramArgs, Interval, step};

#[device]
fn widened(item: usize) -> Interval<f32> {
    Interval::between(step(item) as f32, 0.0) + library::Interval::<f32>::between(0.5, library::step(0) as f32)
}

#[kernel]
fn widen(kc: &KernelContext, intervals: &mut [Interval<f32>]) {
    intervals[kc.global_id().x] = widened(kc.global_id().x);
}

#[kernel]
fn step_on(out: &mut [u32]) {
    let item = 2;
    out[0] = library::next_step!(item);
}

library::helper!(inverse(at) = 1 / at);

#[kernel]
fn invert(kc: &KernelContext, out: &mut [usize]) {
    out[0] = inverse(kc.global_id().x);
}

fn works_on(device: &str) -> zehat::Result<()> {
    let accelerator = crate::named(device);
    let (mut intervals, mut bins) = (accelerator.buffer(5)?, accelerator.buffer::<u32>(3)?);
    accelerator.compute(|cc| {
        cc.dispatch(NdRange::d1(4), widen(&mut intervals))?;
        let histogram = HistogramArgs { scale: 500.0, bins: bins.as_view_mut() };
        cc.dispatch(NdRange::d1(4), library::count_widths(&intervals, histogram))
    })?;
    assert_eq!(intervals.to_vec()?[..4], [0, 1, 2, 3].map(widened));
    assert_eq!(bins.to_vec()?, [3, 0, 1]);

    accelerator.compute(|cc| cc.dispatch(NdRange::d1(1), step_on(&mut bins)))?;
    assert_eq!(bins.to_vec()?[0], step(3));

    let mut out = accelerator.buffer(1)?;
    let in_helper = accelerator.compute(|cc| cc.dispatch(NdRange::d1(5), widen(&mut intervals)));
    let in_macro = accelerator.compute(|cc| cc.dispatch(NdRange::d1(1), invert(&mut out)));
    for (outcome, text) in [(in_helper, "STEPS[at]"), (in_macro, "fn $name")] {
        let fault = outcome.unwrap_err().fault().cloned().unwrap();
        let line = include_str!("../renamed/src/lib.rs").lines().nth(fault.line() as usize - 1);
        assert!(fault.file().ends_with(library::FILE) && line.is_some_and(|line| line.contains(text)), "{fault}");
    }
    Ok(())
}

#[test]
fn cpu() {
    works_on("cpu").unwrap();
}

#[test]
fn check() {
    works_on("check").unwrap();
}
