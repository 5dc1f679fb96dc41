//! Ranges whose sizes come from a buffer or a variable.

use zehat::ErrorKind;
use zehat::prelude::*;

use crate::kernels::bump;
use crate::{on, refused};

const NODES: usize = 100;

#[device]
fn neighbours(node: usize) -> [usize; 2] {
    [(2 * node + 1) % NODES, (3 * node + 2) % NODES]
}

#[kernel]
fn expand(
    kc: &KernelContext,
    front: &[u32],
    depths: &[Atomic<u32>],
    depth: u32,
    next: &mut [u32],
    count: &[Atomic<u32>],
) {
    for node in neighbours(front[kc.global_id().x] as usize) {
        if depths[node].fetch_min(depth) > depth {
            next[count[0].fetch_add(1) as usize] = node as u32;
        }
    }
}

pub fn a_search_runs_level_by_level_with_no_read(acc: &Accelerator) {
    const LEVELS: u32 = 12;
    let mut expected = [u32::MAX; NODES];
    expected[0] = 0;
    for depth in 1..=LEVELS {
        for node in Vec::from_iter((0..NODES).filter(|&node| expected[node] == depth - 1)) {
            neighbours(node).into_iter().for_each(|next| expected[next] = expected[next].min(depth));
        }
    }
    let mut depths = acc.buffer::<u32>(NODES).unwrap();
    let search = |cc: &mut ComputeContext<'_>, depths: &mut Buffer<u32>| {
        let (mut front, mut count) = (cc.scratch_zeroed::<u32>(NODES)?, cc.scratch::<u32>(1)?);
        cc.fill(&mut count, 1)?;
        cc.fill(depths, u32::MAX)?;
        cc.fill(&mut depths.view_mut(..1)?, 0)?;
        for depth in 1..=LEVELS {
            let (mut next, mut found) = (cc.scratch(NODES)?, cc.scratch_zeroed::<u32>(1)?);
            cc.dispatch_indirect(
                NdRange::d1(NODES),
                &count,
                expand(&front, &mut *depths, depth, &mut next, &mut found),
            )?;
            (front, count) = (next, found);
        }
        Ok(())
    };
    let downloads = acc.statistics().downloads;
    acc.compute(|cc| search(cc, &mut depths)).unwrap();
    assert_eq!(acc.statistics().downloads, downloads);
    assert_eq!(depths.to_vec().unwrap(), expected);
    depths.write().unwrap().fill(7);
    acc.record(|cc| search(cc, &mut depths)).unwrap().replay().unwrap();
    assert_eq!(depths.to_vec().unwrap(), expected);
}

#[kernel]
fn note_sizes(kc: &KernelContext, out: &mut [[usize; 4]], extra: usize) {
    let (id, size) = (kc.global_id(), kc.global_size());
    out[id.y * 10 + id.x] = [size.x, size.y, kc.group_count().x, extra];
}

pub fn sizes_bound_each_axis(acc: &Accelerator) {
    let (bound, mut out) = (NdRange::d2(10, 3).local([4, 1]), acc.buffer::<[usize; 4]>(30).unwrap());
    let expect = |out: &mut Buffer<[usize; 4]>, [x, y]: [usize; 2], extra| {
        let cell = |at: usize| if at % 10 < x && at / 10 < y { [x, y, x.div_ceil(4), extra] } else { [0; 4] };
        assert_eq!(out.to_vec().unwrap(), Vec::from_iter((0..30).map(cell)));
        out.write().unwrap().fill([0; 4]);
    };
    for [x, y] in [[5, 2], [10, 3], [0, 3], [4, 0]] {
        let sizes = acc.buffer_from(&[99, x, y]).unwrap();
        acc.compute(|cc| cc.dispatch_indirect(bound, sizes.view(1..)?, note_sizes(&mut out, 1))).unwrap();
        expect(&mut out, [x, y], 1);
    }
    let (width, extra) = (Variable::new(3u32), Variable::new(5));
    acc.compute(|cc| cc.dispatch_indirect(bound, &width, note_sizes(&mut out, &extra))).unwrap();
    expect(&mut out, [3, 3], 5);
    let recording = acc.record(|cc| cc.dispatch_indirect(bound, &width, note_sizes(&mut out, &extra))).unwrap();
    for x in [9, 0, 1] {
        width.set(x as u32);
        extra.set(x + 1);
        recording.replay().unwrap();
        expect(&mut out, [x, 3], x + 1);
    }
    acc.compute(|cc| cc.dispatch(bound, note_sizes(&mut out, 2))).unwrap();
    expect(&mut out, [10, 3], 2);
}

#[kernel(local = [16])]
fn count_in_range(kc: &KernelContext, out: &mut [u32]) {
    let inside = kc.global_id().x < kc.global_size().x;
    out[kc.global_id().x] = 100 + kc.group_reduce(inside as u32, Combine::Add);
}

pub fn cooperating_groups_run_whole(acc: &Accelerator) {
    let (size, mut out) = (acc.buffer_from(&[21u64]).unwrap(), acc.buffer::<u32>(64).unwrap());
    acc.compute(|cc| cc.dispatch_indirect(NdRange::d1(64), &size, count_in_range(&mut out))).unwrap();
    assert_eq!(out.to_vec().unwrap(), [[116; 16], [105; 16], [0; 16], [0; 16]].concat());
    let over = acc.compute(|cc| cc.dispatch_indirect(NdRange::d1(16), &size, count_in_range(&mut out)));
    refused(over, ErrorKind::Fault, &["along x is 21, over its bound of 16"]);
}

pub fn sizes_that_do_not_fit_are_refused(acc: &Accelerator) {
    let (sizes, mut y) = (acc.buffer_from(&[usize::MAX, 3]).unwrap(), acc.buffer::<u32>(2).unwrap());
    let mut run = |sizes| acc.compute(|cc| cc.dispatch_indirect(NdRange::d1(4), sizes, bump(&mut y, 1)));
    refused(run(sizes.as_view()), ErrorKind::InvalidArgument, &["2 sizes", "1 dimensions"]);
    refused(run(sizes.view(..0).unwrap()), ErrorKind::InvalidArgument, &["0 sizes"]);
    refused(run(sizes.view(..1).unwrap()), ErrorKind::Fault, &["18446744073709551615", "larger bound"]);
    refused(run(sizes.view(1..).unwrap()), ErrorKind::Fault, &["index 2"]);
    let foreign = on("cpu").buffer_from(&[1]).unwrap();
    refused(run(foreign.as_view()), ErrorKind::InvalidArgument, &["another accelerator"]);
}

/// With every group of the bound started, it would run for hours.
#[test]
#[cfg(feature = "cranelift")]
fn cpu_skips_the_groups_past_the_sizes() {
    let (acc, bound) = (on("cpu"), NdRange::d2(1 << 30, 1 << 20));
    let (sizes, mut y) = (acc.buffer_from(&[3u32, 1]).unwrap(), acc.buffer::<u32>(4).unwrap());
    acc.compute(|cc| cc.dispatch_indirect(bound, &sizes, bump(&mut y, 1))).unwrap();
    assert_eq!(y.to_vec().unwrap(), [1, 1, 1, 0]);
}

#[test]
#[ignore = "needs the rig"]
fn rig_sim_sizes_come_from_the_device() {
    let acc = on("level-zero");
    a_search_runs_level_by_level_with_no_read(&acc);
    sizes_bound_each_axis(&acc);
    cooperating_groups_run_whole(&acc);
}
