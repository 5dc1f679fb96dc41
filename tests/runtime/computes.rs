//! Dispatches, ranges and the kernel cache.

use zehat::prelude::*;
use zehat::{Error, ErrorKind};

use crate::kernels::*;
use crate::{counting, on, refused};

pub fn any_range_runs_each_work_item_once(acc: &Accelerator) {
    let ranges = [
        NdRange::d1(1),
        NdRange::d1(1021),
        NdRange::d1(512),
        NdRange::d1(10).local([3]),
        NdRange::d2(37, 11),
        NdRange::d2(1, 300),
        NdRange::d2(9, 5).local([4, 2]),
        NdRange::d3(5, 3, 7),
    ];
    for range in ranges {
        let len = range.global_size().iter().product::<usize>() as u32;
        let mut out = acc.buffer::<u32>(len as usize + 300).unwrap();
        acc.compute(|cc| cc.dispatch(range, number(&mut out))).unwrap();
        assert_eq!(out.to_vec().unwrap(), Vec::from_iter((1..=len).chain([0; 300])), "{range:?}");
    }
}

pub fn groups_are_whole_when_they_must_be(acc: &Accelerator) {
    let mut y = acc.buffer_from(&counting(6)).unwrap();
    acc.compute(|cc| cc.dispatch(NdRange::d1(6).local([3]), reverse_groups(&mut y, 3))).unwrap();
    assert_eq!(y.to_vec().unwrap(), [2, 1, 0, 5, 4, 3]);
    acc.compute(|cc| cc.dispatch(NdRange::d1(5), reverse_groups(&mut y, 256))).unwrap();
    assert_eq!(y.to_vec().unwrap(), [4, 5, 0, 1, 2, 3]);

    let mut y = acc.buffer::<u32>(12).unwrap();
    acc.compute(|cc| cc.dispatch(NdRange::d1(11), lane_in_eights(&mut y))).unwrap();
    assert_eq!(y.to_vec().unwrap(), [0, 1, 2, 3, 4, 5, 6, 7, 0, 1, 2, 0]);

    let mut y = acc.buffer_from(&[1u32; 16 * 17]).unwrap();
    acc.compute(|cc| cc.dispatch(NdRange::d1(16 * 17), sub_group_sums(&mut y))).unwrap();
    assert_eq!(y.to_vec().unwrap(), [16; 16 * 17]);
}

pub fn a_compute_reads_its_own_results(acc: &Accelerator) {
    let mut y = acc.buffer::<u32>(4).unwrap();
    let rounds = acc.compute(|cc| {
        let mut rounds = 0;
        while y.read()?[3] < 20 {
            y.write()?[3] += 1;
            cc.dispatch(NdRange::d1(4), bump(&mut y, 3))?;
            acc.compute(|inner| inner.dispatch(NdRange::d1(4), bump(&mut y, 1)))?;
            rounds += 1;
        }
        Ok(rounds)
    });
    assert_eq!((rounds.unwrap(), y.to_vec().unwrap()), (4, vec![16, 16, 16, 20]));
}

pub fn a_kernel_compiles_once(acc: &Accelerator) {
    let (x, mut bins) = (acc.buffer_from(&counting(64)).unwrap(), acc.buffer::<u32>(4).unwrap());
    let prepared = acc.prepare_for(NdRange::d1(64), histogram(&x, &mut bins)).unwrap();
    assert!(prepared.max_group_size() >= 64);
    assert_eq!(bins.to_vec().unwrap(), [0; 4]);

    let compilations = acc.statistics().compilations;
    let run = |bins: &mut Buffer<u32>| acc.clone().compute(|cc| cc.dispatch(NdRange::d1(64), histogram(&x, bins)));
    run(&mut bins).unwrap();
    std::thread::scope(|scope| scope.spawn(|| run(&mut bins)).join()).unwrap().unwrap();
    assert_eq!((acc.statistics().compilations, bins.to_vec().unwrap()), (compilations, vec![32; 4]));
}

pub fn launches_take_generics_structs_and_variables(acc: &Accelerator) {
    let (mut floats, mut from, mut to) =
        (acc.buffer::<f32>(2).unwrap(), acc.buffer::<i16>(3).unwrap(), acc.buffer(2).unwrap());
    let (range, value, offset) = (NdRange::d1(2), Variable::new(-3), Variable::new(1));
    acc.compute(|cc| cc.dispatch(range, set(&mut floats, 1.5))).unwrap();
    let mut work = |cc: &mut ComputeContext<'_>| {
        cc.dispatch(range, set(&mut from, &value))?;
        cc.dispatch(range, scale(ScaledArgs { from: from.view(1..)?, factor: -2, to: to.as_view_mut() }, &offset))
    };
    let recording = acc.record(&mut work).unwrap();
    acc.compute(&mut work).unwrap();
    assert_eq!((floats.to_vec().unwrap(), to.to_vec().unwrap()), (vec![1.5; 2], vec![7, 1]));
    value.set(300);
    offset.set(-1);
    recording.replay().unwrap();
    assert_eq!(to.to_vec().unwrap(), [-601, -1]);
}

pub fn scratch_buffers_may_be_dropped_at_once(acc: &Accelerator) {
    let mut y = acc.buffer::<u32>(4).unwrap();
    acc.compute(|cc| {
        (0..3).try_for_each(|_| {
            let mut scratch = cc.scratch_zeroed::<u32>(4)?;
            cc.dispatch(NdRange::d1(4), bump(&mut scratch, 2))?;
            cc.dispatch(NdRange::d1(4), mix(&scratch, &mut y, 0))
        })
    })
    .unwrap();
    assert_eq!(y.to_vec().unwrap(), [26; 4]);
}

pub fn a_users_error_comes_back(acc: &Accelerator) {
    let mut y = acc.buffer::<u32>(4).unwrap();
    let result = acc.compute(|cc| {
        cc.dispatch(NdRange::d1(4), bump(&mut y, 2))?;
        "x".parse::<u8>().map_err(Error::other)
    });
    assert!(result.clone().unwrap_err().downcast_ref::<std::num::ParseIntError>().is_some());
    refused(result, ErrorKind::Other, &["invalid digit"]);
    assert_eq!(y.to_vec().unwrap(), [2; 4]);
}

#[test]
fn preparing_compiles_and_runs_nothing() {
    let acc = on("cpu");
    let mut y = acc.buffer::<u32>(64).unwrap();
    acc.prepare(sub_group_sums(&mut y)).unwrap();
    acc.prepare(lane_in_eights(&mut y)).unwrap();
    acc.prepare(lane_in_eights(&mut y)).unwrap();
    assert_eq!((acc.statistics().compilations, acc.statistics().dispatches), (2, 0));
}

#[test]
#[ignore = "needs the rig"]
fn rig_cpu_a_prepared_kernel_serves_an_ordinary_dispatch() {
    let acc = on("level-zero");
    let (x, mut y) = (acc.buffer::<u32>(4096).unwrap(), acc.buffer::<u32>(4096).unwrap());
    acc.prepare(mix(&x, &mut y, 1)).unwrap();
    acc.compute(|cc| cc.dispatch(NdRange::d1(4096), mix(&x, &mut y, 1))).unwrap();
    assert_eq!(acc.statistics().compilations, 1);
}
