//! Intel's GPU driver offers one GPU through both APIs.

use zehat::prelude::*;

use crate::rig;
use crate::support::accumulate;

#[test]
#[ignore = "needs the rig"]
fn rig_build_a_gpu_of_both_apis_is_chosen_through_level_zero() {
    let has_opencl = rig::target() != "old";
    for route in ["spirv", "c"] {
        rig::isolate(&[("ZEHAT_DEVICE", ""), ("ZEHAT_OPENCL_ROUTE", route)], || {
            let chosen = Accelerator::select(|device| device.family().is_some()).unwrap();
            assert_eq!([chosen.device().backend(), Accelerator::new().unwrap().device().backend()], ["level-zero"; 2]);

            let opencl = Accelerator::builder().device("opencl").build();
            assert_eq!(opencl.is_ok(), has_opencl);
            let Ok(opencl) = opencl else { return };
            let identity =
                |acc: &Accelerator| (acc.device().uuid(), acc.device().family(), acc.device().compute_units());
            assert_eq!(identity(&opencl), identity(&chosen));
            // As `bmg`, the driver's OpenCL waits for ever for work that null mode never does.
            if rig::target() == "bmg" {
                return;
            }
            let (step, mut total) = (opencl.buffer::<u32>(1).unwrap(), opencl.buffer::<u32>(1).unwrap());
            assert_eq!(opencl.prepare(accumulate(&step, &mut total)).unwrap().statistics().spill_bytes, Some(0));
        });
    }
}
