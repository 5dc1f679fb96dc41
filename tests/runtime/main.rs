//! Accelerators, buffers, computes and recordings, as a user sees them.

use zehat::TextKernel;
use zehat::prelude::*;

fn a_kernel_runs_faults_and_replays(acc: &Accelerator) {
    let text =
        "zehat 1 kernel scale(x: &[u32], y: &mut [u32], k: u32) { let i = global_id.x; y[i] = y[i] + x[i] * k; }";
    let scale = TextKernel::parse(text).unwrap();
    let (x, mut y) = (acc.buffer_from(&[1u32, 2, 3]).unwrap(), acc.buffer::<u32>(3).unwrap());
    let k = Variable::new(2u32);
    let mut run = |cc: &mut ComputeContext, n| {
        cc.dispatch(NdRange::d1(n), scale.launch().buffer(&x).buffer_mut(&mut y).variable(&k))
    };
    acc.compute(|cc| run(cc, 3)).unwrap();
    let recording = acc.record(|cc| run(cc, 3)).unwrap();
    k.set(10);
    recording.replay().unwrap();
    assert_eq!(y.to_vec().unwrap(), [12, 24, 36]);
    let launch = scale.launch().buffer(&x).buffer_mut(&mut y).scalar(1u32);
    assert!(acc.compute(|cc| cc.dispatch(NdRange::d1(10_000), launch)).unwrap_err().fault().is_some());
    recording.replay().unwrap();
}

#[test]
fn on_the_checker() {
    a_kernel_runs_faults_and_replays(&Accelerator::builder().device("check").build().unwrap());
}

#[test]
#[ignore = "needs the rig"]
fn rig_cpu_through_both_apis() {
    for device in ["level-zero", "opencl"] {
        a_kernel_runs_faults_and_replays(&Accelerator::builder().device(device).build().unwrap());
    }
}
