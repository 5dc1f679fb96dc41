//! How a kernel's fault reaches the host.

use zehat::prelude::*;
use zehat::{ErrorKind, FaultKind};

use crate::kernels::*;
use crate::{counting, refused};

pub fn too_many_work_items_fault_and_harm_nothing(acc: &Accelerator) {
    let (x, mut y) = (acc.buffer_from(&counting(100)).unwrap(), acc.buffer::<u32>(100).unwrap());
    let bystander = acc.buffer_from(&[7u32; 100]).unwrap();
    let error = acc.compute(|cc| cc.dispatch(NdRange::d1(10_000), mix(&x, &mut y, 1))).unwrap_err();
    let fault = error.fault().expect("a fault");
    let &FaultKind::Index { index, len: 100, .. } = fault.kind() else { panic!("{error}") };
    assert!((100..10_000).contains(&index) && fault.work_item() == [index, 0, 0], "{error}");
    assert_eq!((fault.kernel(), fault.file(), fault.line()), ("mix", "tests/runtime/kernels.rs", MIX_LINE));

    acc.compute(|cc| cc.dispatch(NdRange::d1(100), gather(&bystander, &x, &mut y))).unwrap();
    assert_eq!((x.to_vec().unwrap(), y.to_vec().unwrap()), (counting(100), vec![7; 100]));
}

pub fn a_fault_stops_its_compute_and_reaches_its_reads(acc: &Accelerator) {
    let (at, mut y) = (acc.buffer_from(&[0u32, 9]).unwrap(), acc.buffer::<u32>(2).unwrap());
    let mut later = acc.buffer::<u32>(2).unwrap();
    let result = acc.compute(|cc| {
        cc.dispatch(NdRange::d1(2), bump(&mut later, 1))?;
        cc.dispatch(NdRange::d1(2), gather(&at, &at, &mut y))?;
        cc.dispatch(NdRange::d1(2), bump(&mut later, 10))?;
        refused(y.read(), ErrorKind::Fault, &["gather", "index 9"]);
        refused(later.write(), ErrorKind::Fault, &["gather"]);
        refused(at.download(0, &mut [0]), ErrorKind::Fault, &["gather"]);
        cc.dispatch(NdRange::d1(2), bump(&mut later, 100))
    });
    refused(result, ErrorKind::Fault, &["gather", "index 9", "length 2"]);
    assert_eq!(later.to_vec().unwrap(), [1, 1]);
}

pub fn each_handle_gets_its_own_fault(acc: &Accelerator) {
    let x = acc.buffer_from(&[5u32]).unwrap();
    let submit = |index: u32| {
        let (at, mut y) = (acc.buffer_from(&[index % 3 * index]).unwrap(), acc.buffer::<u32>(1).unwrap());
        (acc.submit(|cc| cc.dispatch(NdRange::d1(1), gather(&at, &x, &mut y))).unwrap(), index, y)
    };
    // More than the streams keep fault records for.
    for (pending, index, y) in Vec::from_iter((0..300).map(submit)).into_iter().rev() {
        match index % 3 * index {
            0 => assert_eq!(pending.wait().and_then(|()| y.to_vec()).unwrap(), [5]),
            at => refused(pending.wait(), ErrorKind::Fault, &[&format!("index {at} ")]),
        }
    }
}

pub fn a_fault_that_nobody_waits_for_harms_no_other_compute(acc: &Accelerator) {
    let (bad, good) = (acc.buffer_from(&[4u32]).unwrap(), acc.buffer_from(&[0u32]).unwrap());
    let (mut y, mut count) = (acc.buffer::<u32>(1).unwrap(), acc.buffer::<u32>(1).unwrap());
    for _ in 0..10 {
        drop(acc.submit(|cc| cc.dispatch(NdRange::d1(1), gather(&bad, &good, &mut y))).unwrap());
        acc.compute(|cc| {
            cc.dispatch(NdRange::d1(1), gather(&good, &bad, &mut y))?;
            cc.dispatch(NdRange::d1(1), bump(&mut count, 1))
        })
        .unwrap();
    }
    assert_eq!((y.to_vec().unwrap(), count.to_vec().unwrap()), (vec![4], vec![10]));
}

/// A dispatch that is like the one before it is not proved again.
#[test]
fn a_scalar_that_drifts_out_of_range_faults_at_the_first_step_too_far() {
    #[kernel]
    fn shifted(kc: &KernelContext, data: &mut [u32], count: usize, shift: usize) {
        let i = kc.global_id().x;
        if i < count {
            data[i + shift] += 1;
        }
    }

    let acc = Accelerator::with_backend(zehat::backend::CheckBackend::new().lowered(true)).unwrap();
    let (mut data, mut random) = (acc.buffer::<u32>(20).unwrap(), fastrand::Rng::with_seed(4));
    let (mut count, mut shift, mut faults) = (4usize, 4usize, 0);
    for _ in 0..400 {
        [count, shift] = [count, shift].map(|value| value.saturating_add_signed(random.isize(-2..=2)).min(16));
        let outcome = acc.compute(|cc| cc.dispatch(NdRange::d1(32), shifted(&mut data, count, shift)));
        match outcome.as_ref().map_err(|error| error.fault().map(zehat::Fault::kind)) {
            Ok(()) => assert!(count + shift <= 20),
            Err(Some(zehat::FaultKind::Index { len: 20, .. })) if count + shift > 20 => faults += 1,
            Err(_) => panic!("{count} and {shift} gave {outcome:?}"),
        }
    }
    assert!((20..380).contains(&faults), "{faults}");
}
