//! Forgetting, dropping and panicking while work is in flight.

use std::mem::forget;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::process::Command;

use zehat::ErrorKind;
use zehat::prelude::*;

use crate::kernels::*;
use crate::{refused, rig};

const LEN: usize = 64;
const RANGE: NdRange = NdRange::d1(LEN);

pub fn forgotten_guards_harm_nothing(acc: &Accelerator) {
    let (mut x, mut y) = (acc.buffer::<u32>(LEN).unwrap(), acc.buffer::<u32>(LEN).unwrap());
    let mut guard = x.write().unwrap();
    guard.fill(2);
    forget(guard);
    forget(y.read().unwrap());
    forget(x.read().unwrap());
    forget(mix(&x, &mut y, 1));
    let pending = acc.submit(|cc| cc.dispatch(RANGE, mix(&x, &mut y, 1))).unwrap();
    x.write().unwrap().fill(5);
    acc.compute(|cc| cc.dispatch(RANGE, mix(&x, &mut y, 0))).unwrap();
    assert_eq!(y.to_vec().unwrap(), [14; LEN]);
    pending.wait().unwrap();

    let recording = acc.record(|cc| cc.dispatch(RANGE, mix(&x, &mut y, 0))).unwrap();
    forget(y.read().unwrap());
    refused(recording.replay(), ErrorKind::InvalidArgument, &["forgotten"]);
    y.write().unwrap().fill(0);
    recording.replay().unwrap();
    assert_eq!(y.to_vec().unwrap(), [5; LEN]);
}

pub fn forgotten_and_dropped_handles_harm_nothing(acc: &Accelerator) {
    let mut y = acc.buffer::<u32>(LEN).unwrap();
    let mut expected = 0;
    for round in 0..8 {
        let (x, k) = (acc.buffer_from(&[round; LEN]).unwrap(), Variable::new(round));
        let recording = acc.record(|cc| cc.dispatch(RANGE, mix(&x, &mut y, &k))).unwrap();
        let handles = (acc.submit(|cc| cc.dispatch(RANGE, mix(&x, &mut y, 1))).unwrap(), recording.submit().unwrap());
        if round & 1 == 0 {
            forget(handles)
        } else {
            drop(handles)
        }
        if round & 2 == 0 {
            forget(x)
        } else {
            drop(x)
        }
        if round & 4 == 0 {
            forget(recording)
        } else {
            drop(recording)
        }
        acc.buffer::<u32>(LEN).unwrap().write().unwrap().fill(u32::MAX);
        expected = mixed(mixed(expected, round, 1), round, round);
    }
    assert_eq!(y.to_vec().unwrap(), [expected; LEN]);
}

pub fn a_panic_in_a_closure_harms_nothing(acc: &Accelerator) {
    let (mut y, mut spoiled) = (acc.buffer::<u32>(LEN).unwrap(), acc.buffer::<u32>(LEN).unwrap());
    for round in 0..12 {
        let body = |cc: &mut ComputeContext<'_>| {
            let x = acc.buffer_from(&[7; LEN])?;
            cc.dispatch(RANGE, bump(&mut y, 1))?;
            cc.dispatch(NdRange::d1(LEN + round % 2), mix(&x, &mut spoiled, 0))?;
            resume_unwind(Box::new("on purpose"))
        };
        let outcome = catch_unwind(AssertUnwindSafe(|| match round % 3 {
            0 => acc.compute(body),
            1 => acc.submit(body).map(drop),
            _ => acc.record(body).map(drop),
        }));
        assert_eq!(outcome.unwrap_err().downcast_ref(), Some(&"on purpose"));
        y.write().unwrap()[0] += 10;
        acc.compute(|cc| cc.dispatch(RANGE, bump(&mut y, 100))).unwrap();
    }
    assert_eq!(y.read().unwrap()[..2], [1328, 1208]);
}

/// With no cache, every block goes back to the allocator at once, where Valgrind watches it.
#[test]
fn with_no_cache() {
    for placement in [Placement::Shared, Placement::Device] {
        let open = || Accelerator::builder().device("cpu").placement(placement).cache_limit(0).build().unwrap();
        forgotten_guards_harm_nothing(&open());
        forgotten_and_dropped_handles_harm_nothing(&open());
        a_panic_in_a_closure_harms_nothing(&open());
        crate::model::run(&open(), 3, 150, true);

        let (acc, mut expected) = (open(), 0);
        let mut y = acc.buffer::<u32>(LEN).unwrap();
        for k in 0..20 {
            let x = acc.buffer_from(&[k; LEN]).unwrap();
            drop(acc.submit(|cc| cc.dispatch(RANGE, mix(&x, &mut y, 0))));
            expected = mixed(expected, k, 0);
        }
        drop(acc);
        assert_eq!(y.to_vec().unwrap(), [expected; LEN]);
    }
}

#[test]
#[ignore = "needs Valgrind"]
fn valgrind_finds_no_error() {
    let mut command = Command::new("valgrind");
    command.args(["--error-exitcode=99", "--fair-sched=yes"]).arg(rig::test_binary());
    let finished = rig::run(command.args(["soundness::with_no_cache", "--exact"]), rig::TIME_LIMIT);
    assert!(
        finished.assert_success().stdout.contains("1 passed") && finished.stderr.contains("ERROR SUMMARY: 0 errors")
    );
}
