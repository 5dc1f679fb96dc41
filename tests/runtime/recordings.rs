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
