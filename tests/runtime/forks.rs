//! A child of `fork` gets errors from what it inherits, and drops it without harm.

use zehat::ErrorKind::DeviceLost;
use zehat::prelude::*;

use crate::kernels::bump;
use crate::{on, refused, rig};

/// Whether `body` ends in a forked child, without a panic and in time.
fn passes_in_child(body: impl FnOnce()) -> bool {
    // SAFETY: the process has no other test, so no other thread holds a lock; the child leaves by `_exit`.
    unsafe {
        let (child, mut status) = (libc::fork(), -1);
        if child == 0 {
            libc::alarm(60);
            libc::_exit(std::panic::catch_unwind(std::panic::AssertUnwindSafe(body)).is_err().into());
        }
        libc::waitpid(child, &mut status, 0) == child && status == 0
    }
}

fn bumped(acc: &Accelerator, y: &mut Buffer<u32>) -> zehat::Result<u32> {
    acc.compute(|cc| cc.dispatch(NdRange::d1(y.len()), bump(&mut *y, 1)))?;
    Ok(y.read()?[0])
}

fn the_child_is_refused(device: &str, afterwards: fn(zehat::Result<Accelerator>)) {
    rig::isolate(&[], || {
        let acc = on(device);
        let mut y = acc.buffer::<u32>(1 << 16).unwrap();
        assert_eq!(bumped(&acc, &mut y).unwrap(), 1);
        let recording = acc.record(|cc| cc.dispatch(NdRange::d1(1), bump(&mut y, 1))).unwrap();
        let mut inherited = Some((acc, y, recording));
        assert!(passes_in_child(|| {
            let (acc, mut y, recording) = inherited.take().unwrap();
            refused(bumped(&acc, &mut y), DeviceLost, &["forked", "new program"]);
            refused(recording.replay(), DeviceLost, &["forked"]);
            refused(y.to_vec(), DeviceLost, &["forked"]);
            refused(acc.buffer::<u32>(1), DeviceLost, &["forked"]);
            refused(acc.wait_idle(), DeviceLost, &["forked"]);
            drop((acc, y, recording));
            afterwards(Accelerator::builder().device(device).build());
        }));
        let (acc, mut y, _) = inherited.unwrap();
        assert_eq!(bumped(&acc, &mut y).unwrap(), 2);
    });
}

#[test]
fn a_child_cannot_use_its_parents_accelerator_and_can_open_its_own_on_the_cpu() {
    the_child_is_refused("cpu", |own| {
        let own = own.unwrap();
        assert_eq!(bumped(&own, &mut own.buffer(1 << 16).unwrap()).unwrap(), 1);
    });
}

#[test]
#[ignore = "needs the rig"]
fn rig_cpu_a_child_is_kept_out_of_its_parents_drivers() {
    for device in ["level-zero", "opencl"] {
        the_child_is_refused(device, |own| assert!(own.unwrap_err().to_string().contains("forked")));
    }
}
