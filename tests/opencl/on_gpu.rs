//! Intel's GPU driver, which executes nothing here.

use zehat::prelude::*;

use crate::rig;

#[test]
#[ignore = "needs the rig"]
fn rig_gpu_a_host_copy_takes_no_video_memory() {
    const BYTES: usize = 48 << 20;
    let target = rig::target();
    let tools = std::env::var("ZEHAT_RIG_TOOLS").unwrap();
    let old_driver = format!("{tools}/../../../old/usr/lib/x86_64-linux-gnu/intel-opencl/libigdrcl.so");
    let mut variables = vec![("LogAllocationType", "1"), ("LogAllocationStdout", "1")];
    variables.extend((target == "old").then_some(("OCL_ICD_VENDORS", &*old_driver)));
    let finished = rig::isolated(&variables, || {
        let acc = Accelerator::builder().device("opencl").build().unwrap();
        assert_eq!(acc.device().family(), Some(if target == "old" { "dg2" } else { &target }));
        acc.buffer_from(&vec![1u8; BYTES]).unwrap().write().unwrap()[0] = 2;
    });
    let Some(finished) = finished else { return };
    let log = &finished.assert_success().stdout;
    assert!(log.contains("BUFFER_HOST_MEMORY"), "{log}");
    // The old driver logs no sizes, and the integrated GPUs have no video memory.
    let large = log.lines().filter(|line| line.contains(&format!("Pool: LocalMemory Root index: 0 Size: {BYTES} ")));
    assert_eq!(large.count(), usize::from(matches!(&*target, "dg2" | "bmg" | "pvc")), "{log}");
}
