//! Buffers, views, guards and the pool.

use zehat::ErrorKind;
use zehat::prelude::*;

use crate::kernels::*;
use crate::{counting, on, refused};

pub fn buffers_start_as_asked_even_in_reused_memory(acc: &Accelerator) {
    for round in 0..3 {
        let mut zeros = acc.buffer::<u32>(100).unwrap();
        if round == 0 {
            assert_eq!(*zeros.read().unwrap(), [0; 100]);
        }
        acc.compute(|cc| cc.dispatch(NdRange::d1(100), bump(&mut zeros, 7))).unwrap();
        assert_eq!(zeros.to_vec().unwrap(), [7; 100]);

        let mut filled = acc.buffer_from(&counting(100)).unwrap();
        filled.write().unwrap()[0] = 50;
        acc.compute(|cc| cc.dispatch(NdRange::d1(100), bump(&mut filled, 1))).unwrap();
        assert_eq!(filled.read().unwrap()[..3], [51, 2, 3]);
    }
}

pub fn empty_buffers_work(acc: &Accelerator) {
    let (empty, mut other) = (acc.buffer_from::<u32>(&[]).unwrap(), acc.buffer::<u32>(0).unwrap());
    acc.compute(|cc| {
        cc.dispatch(NdRange::d1(0), mix(&empty, &mut other, 1))?;
        cc.dispatch(NdRange::d3(4, 0, 4), mix(&empty, &mut other, 1))?;
        cc.fill(&mut other, 1)?;
        cc.copy(&empty, &mut other)
    })
    .unwrap();
    other.upload(0, &[]).unwrap();
    other.copy_from(&empty).unwrap();
    assert!(empty.read().unwrap().is_empty() && other.write().unwrap().is_empty());
    let run = acc.compute(|cc| cc.dispatch(NdRange::d1(1), mix(&empty, &mut other, 1)));
    refused(run, ErrorKind::Fault, &["index 0", "length 0"]);

    let mut nothings = acc.buffer_from(&[[0u32; 0]; 5]).unwrap();
    acc.compute(|cc| cc.fill(&mut nothings, [])).unwrap();
    assert_eq!((nothings.to_vec().unwrap().len(), nothings.view(1..).unwrap().to_vec().unwrap().len()), (5, 4));
}

pub fn views_reach_only_their_range(acc: &Accelerator) {
    let (x, mut y) = (acc.buffer_from(&counting(10)).unwrap(), acc.buffer::<u32>(8).unwrap());
    let (source, mut middle) = (x.view(3..).unwrap().view(2..=4).unwrap(), y.view_mut(1..4).unwrap());
    acc.compute(|cc| cc.dispatch(NdRange::d1(3), mix(&source, &mut middle, 0))).unwrap();
    assert_eq!(y.to_vec().unwrap(), [0, 5, 6, 7, 0, 0, 0, 0]);

    let run = acc.compute(|cc| cc.dispatch(NdRange::d1(4), bump(&mut y.view_mut(1..4)?, 1)));
    refused(run, ErrorKind::Fault, &["index 3", "length 3"]);
    assert_eq!((y.read().unwrap()[0], y.read().unwrap()[4]), (0, 0));

    refused(x.view(4..11), ErrorKind::InvalidArgument, &["4..11", "10 elements"]);
    refused(x.view(..=usize::MAX), ErrorKind::InvalidArgument, &["out of range"]);
    refused(x.download(usize::MAX, &mut [0; 2]), ErrorKind::InvalidArgument, &["out of range"]);
    refused(y.upload(7, &[1, 2]), ErrorKind::InvalidArgument, &["7..9"]);
    refused(y.split_at_mut(9), ErrorKind::InvalidArgument, &["0..9"]);
    refused(acc.compute(|cc| cc.copy(&x, &mut y)), ErrorKind::InvalidArgument, &["10 elements over 8"]);
}

pub fn halves_of_one_buffer_meet_in_a_launch(acc: &Accelerator) {
    let mut both = acc.buffer_from(&[1u32, 2, 3, 0, 0, 0]).unwrap();
    let (mut left, mut right) = both.split_at_mut(3).unwrap();
    acc.compute(|cc| {
        cc.dispatch(NdRange::d1(3), mix(&left, &mut right, 10))?;
        cc.copy(right.view(1..)?, &mut left.view_mut(..2)?)
    })
    .unwrap();
    std::thread::scope(|scope| {
        for mut half in [left, right] {
            scope.spawn(move || {
                (0..20).for_each(|_| acc.compute(|cc| cc.dispatch(NdRange::d1(3), bump(&mut half, 5))).unwrap())
            });
        }
    });
    assert_eq!(both.to_vec().unwrap(), [112, 113, 103, 111, 112, 113]);
}

pub fn casts_keep_the_bytes(acc: &Accelerator) {
    let mut bytes = acc.buffer_from(&[1u8; 12]).unwrap();
    acc.compute(|cc| cc.dispatch(NdRange::d1(2), bump(&mut bytes.view_mut(4..)?.cast::<u32>()?, 0x0101_0101))).unwrap();
    assert_eq!(bytes.as_view().cast::<[u16; 2]>().unwrap().to_vec().unwrap(), [[0x101; 2], [0x202; 2], [0x202; 2]]);
    refused(bytes.as_view().cast::<u64>(), ErrorKind::InvalidArgument, &["12 bytes", "u64"]);
    refused(bytes.view(1..5).unwrap().cast::<u32>(), ErrorKind::InvalidArgument, &["byte 1"]);
    refused(bytes.as_view().cast::<()>(), ErrorKind::InvalidArgument, &["whole number"]);
}

pub fn fills_take_any_element(acc: &Accelerator) {
    fn check<const N: usize>(acc: &Accelerator, value: [u8; N]) {
        for (offset, len) in [(0, 1), (0, 11), (1, 6), (16, 5)] {
            let mut bytes = acc.buffer_from(&vec![0xee_u8; offset + N * len + 3]).unwrap();
            acc.compute(|cc| cc.fill(&mut bytes.view_mut(offset..offset + N * len)?.cast()?, value)).unwrap();
            let expected = [vec![0xee; offset], value.repeat(len), vec![0xee; 3]].concat();
            assert_eq!(bytes.to_vec().unwrap(), expected, "{N} bytes from {offset} on");
        }
    }
    check(acc, [9]);
    check(acc, [1, 2, 3]);
    check(acc, [1, 2, 3, 4]);
    check(acc, [7; 12]);
    check::<16>(acc, std::array::from_fn(|at| at as u8));
    check::<40>(acc, std::array::from_fn(|at| at as u8));
}

pub fn every_placement_computes(acc: &Accelerator) {
    for placement in [Placement::Device, Placement::Shared, Placement::Host] {
        if placement != Placement::Device && !acc.device().supports_shared_memory() {
            refused(acc.buffer_in::<u32>(4, placement), ErrorKind::Unsupported, &["use Automatic or Device"]);
            continue;
        }
        let (x, mut y) = (acc.buffer_from_in(&[1u32, 2], placement).unwrap(), acc.buffer_in(2, placement).unwrap());
        acc.compute(|cc| cc.dispatch(NdRange::d1(2), mix(&x, &mut y, 1))).unwrap();
        assert_eq!((y.placement(), y.to_vec().unwrap()), (placement, vec![2, 3]));
        match acc.compute(|cc| cc.dispatch(NdRange::d1(2), histogram(&x, &mut y))) {
            Ok(()) => assert_eq!(y.to_vec().unwrap(), [3, 4]),
            lacking if placement == Placement::Host => refused(lacking, ErrorKind::Unsupported, &["atomics on host"]),
            Err(error) => panic!("{error}"),
        }
    }
}

pub fn ranged_transfers_span_staging_pieces(acc: &Accelerator) {
    let data: Vec<u8> = (0..=250).collect::<Vec<_>>().repeat(70_000);
    let (mut buffer, mut out) = (acc.buffer::<u8>(data.len() + 5).unwrap(), vec![1; data.len() + 2]);
    buffer.upload(3, &data).unwrap();
    buffer.download(2, &mut out).unwrap();
    assert!(out[1..=data.len()] == data && out[0] == 0 && out[data.len() + 1] == 0);
}

pub fn copies_cross_accelerators(acc: &Accelerator) {
    let other = on("cpu");
    let (mut here, mut there) = (acc.buffer_from(&counting(6)).unwrap(), other.buffer::<u32>(4).unwrap());
    let unawaited = acc.submit(|cc| cc.dispatch(NdRange::d1(6), bump(&mut here, 10))).unwrap();
    there.copy_from(here.view(2..).unwrap()).unwrap();
    other.compute(|cc| cc.dispatch(NdRange::d1(4), bump(&mut there, 100))).unwrap();
    here.view_mut(..4).unwrap().copy_from(&there).unwrap();
    let mut twin = acc.buffer::<u32>(6).unwrap();
    twin.copy_from(&here).unwrap();
    assert_eq!(twin.to_vec().unwrap(), [112, 113, 114, 115, 14, 15]);
    unawaited.wait().unwrap();
}

pub fn kernels_read_while_a_guard_does(acc: &Accelerator) {
    let (x, mut y) = (acc.buffer_from(&[1u32, 2, 3]).unwrap(), acc.buffer::<u32>(3).unwrap());
    let guard = x.read().unwrap();
    let pending = acc.submit(|cc| cc.dispatch(NdRange::d1(3), mix(&x, &mut y, 0))).unwrap();
    assert_eq!(*guard, [1, 2, 3]);
    pending.wait().unwrap();
    assert_eq!(*y.read().unwrap(), *guard);
}

pub fn the_pool_reuses_and_trims(acc: &Accelerator) {
    let churn = || {
        let mut buffer = acc.buffer::<u32>(1 << 18).unwrap();
        drop(acc.submit(|cc| cc.fill(&mut buffer, 1)).unwrap());
    };
    (0..8).for_each(|_| churn());
    let warm = acc.statistics();
    (0..50).for_each(|_| churn());
    let after = acc.statistics();
    assert_eq!(
        (after.allocations, after.reuses, after.live_bytes),
        (warm.allocations, warm.reuses + 50, warm.live_bytes)
    );
    assert!(after.cached_bytes >= 1 << 20);
    assert_eq!((acc.trim().unwrap(), acc.statistics().cached_bytes), (after.cached_bytes, 0));
}

#[test]
fn elements_with_a_large_alignment_are_aligned() {
    #[derive(Clone, Copy)]
    #[repr(C, align(1024))]
    struct Page([u8; 1024]);
    // SAFETY: it is only bytes.
    unsafe impl bytemuck::Zeroable for Page {}
    // SAFETY: as above.
    unsafe impl Pod for Page {}

    let acc = on("cpu");
    for placement in [Placement::Shared, Placement::Device, Placement::Host] {
        let mut pages = acc.buffer_in::<Page>(3, placement).unwrap();
        acc.compute(|cc| cc.fill(&mut pages, Page([5; 1024]))).unwrap();
        let pages = pages.read().unwrap();
        assert!(pages.as_ptr().is_aligned() && pages[2].0 == [5; 1024]);
    }
    let bytes = acc.buffer::<u8>(1024).unwrap();
    refused(bytes.as_view().cast::<Page>(), ErrorKind::InvalidArgument, &["not aligned"]);
}

#[test]
fn the_cache_keeps_to_its_limit() {
    let acc = Accelerator::builder().device("cpu").cache_limit(3 << 20).build().unwrap();
    drop(Vec::from_iter((0..8).map(|_| acc.buffer::<u8>(1 << 20).unwrap())));
    let counts = acc.statistics();
    assert_eq!((counts.cached_bytes, counts.frees, counts.peak_bytes, counts.live_bytes), (3 << 20, 5, 8 << 20, 0));
}

#[test]
fn handles_go_between_threads() {
    fn shared<T: Send + Sync + 'static>() {}
    fn for_any_element<T: Pod>() {
        shared::<(Accelerator, Buffer<T>, Recording, Pending<()>, Variable<f32>, View<'static, T>, ViewMut<'static, T>)>(
        );
    }
    for_any_element::<u8>();
    let buffer = on("cpu").buffer_from(&[4u8]).unwrap();
    assert_eq!(std::thread::spawn(move || buffer.to_vec()).join().unwrap().unwrap(), [4]);
}
