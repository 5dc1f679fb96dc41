//! Intel's GPU driver accepts all that the runtime asks of it. It executes nothing here.

use zehat::prelude::*;

use crate::kernels::*;
use crate::rig;

#[test]
#[ignore = "needs the rig"]
fn rig_gpu_accepts_dispatches_transfers_and_replays() {
    // On some families the driver spins for seconds on each timestamp, which null mode never writes.
    let timed = matches!(&*rig::target(), "dg2" | "old");
    for profile in [false].into_iter().chain(timed.then_some(true)) {
        let acc = accelerator().profile(profile).build().unwrap();
        let mut copy = acc.buffer::<u32>(1 << 17).unwrap();
        for placement in [Placement::Automatic, Placement::Device, Placement::Shared, Placement::Host] {
            let mut data = acc.buffer_from_in(&vec![1u32; 1 << 17], placement).unwrap();
            let add = Variable::new(1u32);
            let mut work = |cc: &mut ComputeContext<'_>| {
                cc.fill(&mut data.view_mut(3..100)?, 0x0102_0304)?;
                cc.dispatch(NdRange::d1(1001), step(&mut data, &add))?;
                cc.copy(&data, &mut copy)
            };
            acc.compute(&mut work).unwrap();
            let recording = acc.record(&mut work).unwrap();
            recording.replay().unwrap();
            add.set(2);
            recording.replay().unwrap();
            data.read().unwrap();
        }
        let (table, mut out) = (acc.buffer::<u32>(LEN).unwrap(), acc.buffer::<u32>(LEN).unwrap());
        acc.compute(|cc| cc.dispatch(NdRange::d1(LEN), gather(&table, &table, &mut out))).unwrap();
        assert_eq!(acc.statistics().dispatches, 13);
        assert_eq!(acc.take_profile().is_ok(), profile);
    }
}

#[test]
#[ignore = "needs the rig"]
fn rig_gpu_takes_a_buffer_over_4_gib() {
    let acc = accelerator().placement(Placement::Device).build().unwrap();
    acc.compute(|cc| {
        let mut large = cc.scratch::<u32>((1 << 30) + LEN)?;
        cc.fill(&mut large.view_mut(1 << 30..)?, 7)?;
        cc.copy(&acc.buffer(LEN)?, &mut large.view_mut(..LEN)?)?;
        cc.dispatch(NdRange::d1(LEN), step(&mut large.view_mut(1 << 30..)?, 1))
    })
    .unwrap();
}

/// The driver keeps each pattern for as long as the list that filled with it.
#[test]
#[ignore = "needs the rig"]
fn rig_gpu_fills_hold_no_memory() {
    fn resident_kib() -> i64 {
        let status = std::fs::read_to_string("/proc/self/status").unwrap();
        status
            .lines()
            .find_map(|line| line.strip_prefix("VmRSS:")?.trim().strip_suffix(" kB"))
            .unwrap()
            .parse()
            .unwrap()
    }

    rig::isolate(&[], || {
        let acc = accelerator().build().unwrap();
        let mut values = acc.buffer::<u64>(LEN).unwrap();
        let mut resident_after = |computes| {
            (0..computes).for_each(|_| acc.compute(|cc| (0..100).try_for_each(|_| cc.fill(&mut values, 1))).unwrap());
            resident_kib()
        };
        let (warm, later) = (resident_after(50), resident_after(300));
        assert!(later - warm < 2048, "{warm} KiB grew to {later}");
    });
}
