//! Random kernels on real compilers, where a barrier that one work-item misses can hang or crash.

use std::time::Duration;

use fastrand::Rng;
use zehat::backend::interpret::{Given, Run};
use zehat::{Accelerator, FaultKind, NdRange, Result, TextKernel};

use crate::generator::{self, SITES};
use crate::random::{fit, launch, resize, seeds};

/// The contents of the buffers afterwards.
fn dispatch(acc: &Accelerator, kernel: &TextKernel, run: &Run) -> Result<Vec<Vec<u32>>> {
    let scalar = |at: usize| if let Given::Scalar(bits) = run.arguments[at] { bits } else { unreachable!() };
    let (from, mut out) =
        (acc.buffer_from(&run.arguments[6].to_vec::<u32>())?, acc.buffer_from(&run.arguments[7].to_vec::<u64>())?);
    let mut sites =
        run.arguments[8..].iter().map(|it| acc.buffer_from(&it.to_vec::<u32>())).collect::<Result<Vec<_>>>()?;
    let scalars = kernel.launch().scalar(scalar(0)).scalar(scalar(1)).scalar(scalar(2) as u32).scalar(scalar(3) as i32);
    let mut launch = scalars.scalar(scalar(4)).flag(scalar(5) != 0).buffer(&from).buffer_mut(&mut out);
    for (site, buffer) in sites.iter_mut().enumerate() {
        launch = if site % 3 == 2 { launch.buffer_mut(buffer) } else { launch.buffer(&*buffer) };
    }
    let range =
        NdRange::d2(run.global[0] as usize, run.global[1] as usize).local([0, 1].map(|axis| run.local[axis] as usize));
    acc.compute(|cc| cc.dispatch(range, launch))?;
    [Ok(Given::buffer(&out.to_vec()?).to_vec())].into_iter().chain(sites.iter().map(|it| it.to_vec())).collect()
}

fn cooperating_kernels_match_the_interpreter(device: &str) {
    let acc = Accelerator::builder().device(device).time_limit(Duration::from_secs(120)).build().unwrap();
    let (mut right, mut faulted) = (0, 0);
    for seed in seeds(0..10) {
        let (source, sites) = generator::kernel(seed, true);
        // The smallest sub-group that Intel's drivers offer.
        let source = source.replace("sub_group(4)", "sub_group(8)").replace("local(8)", "local(16)");
        let source = source.replace("[u64; 8]", "[u64; 16]");
        let plan = crate::plan(&source);
        if plan.require_uniform().is_err() {
            continue;
        }
        // SAFETY: the only unchecked access follows checks of its range.
        let kernel = unsafe { TextKernel::parse_unchecked(&format!("zehat 1 {source}")) }.unwrap();
        let mut run = Run { global: [16, 1, 1], local: [16, 1, 1], ..launch(&mut Rng::with_seed(seed), true) };
        run.arguments[7] = Given::buffer(&[0u64; 16]);
        let lengths = fit(&plan, &mut run, &sites);
        let mut short = run.clone();
        (0..SITES)
            .rfind(|site| lengths[*site] > 0)
            .into_iter()
            .for_each(|site| resize(&mut short, site, lengths[site] - 1));
        for mut run in [run, short] {
            let (before, mut lowered) = (run.clone(), Run { max_steps: Some(300_000), ..run.clone() });
            let faults =
                |error: &zehat::Error| error.fault().is_some_and(|it| !matches!(it.kind(), FaultKind::Race(_)));
            // Past a fault, the other work-items may go on into a loop that is too long.
            match run.source(plan.source()).map_err(|error| faults(&error)) {
                Ok(()) => {
                    println!("seed {seed} must pass");
                    let expected: Vec<Vec<u32>> = run.arguments[7..].iter().map(Given::to_vec).collect();
                    assert!(dispatch(&acc, &kernel, &before).unwrap() == expected, "seed {seed}:\n{source}");
                    right += 1;
                }
                Err(true) if lowered.chosen(&plan, &crate::plain()).is_err_and(|error| faults(&error)) => {
                    println!("seed {seed} must fault");
                    let outcome = dispatch(&acc, &kernel, &before).map(drop);
                    assert!(outcome.as_ref().is_err_and(faults), "{outcome:?} for seed {seed}:\n{source}");
                    faulted += 1;
                }
                Err(_) => {}
            }
        }
    }
    assert!(right > 0 && faulted > 0, "{right} passed and {faulted} faulted");
}

#[test]
#[ignore = "needs the pocl target of the rig"]
fn pocl_runs_votes_and_emulated_collectives() {
    cooperating_kernels_match_the_interpreter("opencl");
}

#[test]
#[ignore = "needs the cpu target of the rig"]
fn rig_cpu_runs_votes_and_shuffles() {
    cooperating_kernels_match_the_interpreter("level-zero");
}
