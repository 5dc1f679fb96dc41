//! Record and replay.

use zehat::ErrorKind;
use zehat::prelude::*;

use crate::kernels::*;
use crate::refused;

pub fn replays_see_new_contents_and_variables(acc: &Accelerator) {
    let (mut x, mut y) = (acc.buffer_from(&[1u32, 2]).unwrap(), acc.buffer::<u32>(2).unwrap());
    let k = Variable::new(10);
    let recording = acc.record(|cc| cc.dispatch(NdRange::d1(2), mix(&x, &mut y, &k))).unwrap();
    assert_eq!(y.to_vec().unwrap(), [0, 0]);
    recording.replay().unwrap();
    assert_eq!(y.to_vec().unwrap(), [11, 12]);

    let before = acc.statistics();
    k.set(100);
    x.write().unwrap()[0] = 5;
    y.upload(1, &[0]).unwrap();
    let first = recording.submit().unwrap();
    k.set(0);
    recording.replay().unwrap();
    first.wait().unwrap();
    assert_eq!(y.to_vec().unwrap(), [mixed(138, 5, 0), mixed(102, 2, 0)]);
    let after = acc.statistics();
    assert_eq!((after.compilations, after.dispatches), (before.compilations, before.dispatches + 2));

    acc.record(|_| Ok(())).unwrap().replay().unwrap();
}

pub fn a_recording_keeps_its_memory(acc: &Accelerator) {
    let (x, mut y) = (acc.buffer_from(&[4u32; 3]).unwrap(), acc.buffer::<u32>(3).unwrap());
    let recording = acc.record(|cc| {
        let mut scratch = cc.scratch_zeroed::<u32>(3)?;
        cc.dispatch(NdRange::d1(3), mix(&x, &mut scratch, 1))?;
        cc.copy(&scratch, &mut y)
    });
    let recording = recording.unwrap();
    drop(x);
    for _ in 0..2 {
        let others = Vec::from_iter((0..4).map(|_| acc.buffer_from(&[9u32; 3]).unwrap()));
        recording.replay().unwrap();
        assert_eq!(y.to_vec().unwrap(), [5; 3]);
        assert!(others.iter().all(|other| other.to_vec().unwrap() == [9; 3]));
    }
}

pub fn many_variables_stay_apart(acc: &Accelerator) {
    let (variables, mut y) = (Vec::from_iter((0..40).map(Variable::new)), acc.buffer::<u32>(40).unwrap());
    let recording = acc.record(|cc| {
        (0..80)
            .map(|at| at % 40)
            .try_for_each(|at| cc.dispatch(NdRange::d1(1), bump(&mut y.view_mut(at..)?, &variables[at])))
    });
    variables[35].set(1000);
    recording.unwrap().replay().unwrap();
    assert_eq!(y.to_vec().unwrap(), Vec::from_iter(variables.iter().map(|variable| 2 * variable.get())));
}

pub fn a_replay_reports_its_fault_and_the_next_one_works(acc: &Accelerator) {
    let (mut at, x) = (acc.buffer_from(&[3u32]).unwrap(), acc.buffer_from(&[8u32]).unwrap());
    let (mut y, mut count) = (acc.buffer::<u32>(1).unwrap(), acc.buffer::<u32>(1).unwrap());
    let recording = acc.record(|cc| {
        cc.dispatch(NdRange::d1(1), gather(&at, &x, &mut y))?;
        cc.dispatch(NdRange::d1(1), bump(&mut count, 1))
    });
    let recording = recording.unwrap();
    refused(recording.replay(), ErrorKind::Fault, &["index 3"]);
    let faulted = recording.submit().unwrap();
    at.upload(0, &[0]).unwrap();
    recording.replay().unwrap();
    refused(faulted.wait(), ErrorKind::Fault, &["index 3"]);
    assert_eq!((y.to_vec().unwrap(), count.to_vec().unwrap()), (vec![8], vec![1]));
}

pub fn the_host_keeps_off_a_recordings_buffers(acc: &Accelerator) {
    let (mut x, mut y) = (acc.buffer_from(&[1u32]).unwrap(), acc.buffer::<u32>(1).unwrap());
    let recording = acc.record(|cc| {
        cc.dispatch(NdRange::d1(1), mix(&x, &mut y, 0))?;
        assert!(cc.is_recording() && x.read()?[0] == 1);
        refused(y.read(), ErrorKind::InvalidArgument, &["between replays"]);
        refused(x.write(), ErrorKind::InvalidArgument, &["between replays"]);
        Ok(())
    });
    let recording = recording.unwrap();
    let guard = y.read().unwrap();
    refused(recording.replay(), ErrorKind::InvalidArgument, &["guard", "drop it"]);
    assert_eq!(*guard, [0]);
    drop(guard);
    let guard = x.write().unwrap();
    refused(recording.replay(), ErrorKind::InvalidArgument, &["guard"]);
    drop(guard);
    recording.replay().unwrap();
    assert_eq!(y.to_vec().unwrap(), [1]);
}

pub fn a_recording_reuses_dropped_scratch(acc: &Accelerator) {
    const LEN: usize = 1024;
    let (mut out, buffers) = (acc.buffer::<u32>(LEN).unwrap(), |bytes| bytes / (4 * LEN as u64));
    // The fault record and the like are smaller than one buffer.
    let before = acc.statistics().live_bytes;
    let recording = acc.record(|cc| {
        let mut x = cc.scratch_zeroed::<u32>(LEN)?;
        for _ in 0..20 {
            let mut y = cc.scratch_zeroed::<u32>(LEN)?;
            cc.dispatch(NdRange::d1(LEN), mix(&x, &mut y, 1))?;
            x = y;
            assert!(buffers(acc.statistics().live_bytes - before) <= 4);
        }
        cc.copy(&x, &mut out)
    });
    let recording = recording.unwrap();
    assert_eq!(buffers(acc.statistics().live_bytes - before), 2);
    for _ in 0..2 {
        recording.replay().unwrap();
        assert_eq!(out.to_vec().unwrap(), [20; LEN]);
    }
}

pub fn scratch_that_is_kept_or_filled_stays_its_own(acc: &Accelerator) {
    let (mut out, mut kept, range) = (acc.buffer::<u32>(2).unwrap(), None, NdRange::d1(2));
    let recording = acc.record(|cc| {
        let noise = |cc: &mut ComputeContext<'_>| {
            let mut noise = cc.scratch(2)?;
            cc.fill(&mut noise, 999u32)
        };
        cc.fill(&mut out, 0)?;
        for way in 0..3 {
            noise(cc)?;
            let mut table = cc.scratch::<u32>(2)?;
            match way {
                0 => table.upload(0, &[1, 1])?,
                1 => acc.compute(|other| other.fill(&mut table, 2))?,
                _ => {}
            }
            cc.dispatch(range, mix(&table, &mut out, 0))?;
            kept = (way == 2).then_some(table);
        }
        noise(cc)
    });
    let (recording, mut kept) = (recording.unwrap(), kept.unwrap());
    for input in [10, 20] {
        kept.write().unwrap().fill(input);
        recording.replay().unwrap();
        assert_eq!(out.to_vec().unwrap(), [mixed(mixed(1, 2, 0), input, 0); 2]);
    }
}

/// Buffers of many sizes are made, mixed into each other and dropped in any order.
pub fn random_scratch_in_a_recording_matches_vectors(acc: &Accelerator) {
    let mut random = fastrand::Rng::with_seed(15);
    let (mut out, mut expected) = (acc.buffer::<u32>(8).unwrap(), [0; 8]);
    let recording = acc.record(|cc| {
        let mut live = Vec::<(Buffer<u32>, Vec<u32>)>::new();
        cc.fill(&mut out, 0)?;
        for k in 0..60 {
            let len = 8 << random.u32(..6);
            let (mut new, mut host) = (cc.scratch::<u32>(len)?, vec![k; len]);
            cc.fill(&mut new, k)?;
            for (old, values) in live.iter().filter(|_| random.bool()) {
                let (from, to) = (old.len() - 8, len - 8);
                cc.dispatch(NdRange::d1(8), mix(old.view(from..)?, &mut new.view_mut(to..)?, k))?;
                (0..8).for_each(|at| host[to + at] = mixed(host[to + at], values[from + at], k));
            }
            cc.dispatch(NdRange::d1(8), mix(new.view(len - 8..)?, &mut out, 0))?;
            (0..8).for_each(|at| expected[at] = mixed(expected[at], host[len - 8 + at], 0));
            live.push((new, host));
            live.retain(|_| random.u8(..4) > 0);
        }
        Ok(())
    });
    let recording = recording.unwrap();
    for _ in 0..2 {
        recording.replay().unwrap();
        assert_eq!(out.to_vec().unwrap(), expected);
    }
}
