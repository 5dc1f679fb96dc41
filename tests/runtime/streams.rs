//! Computes that do not block, and many threads.

use std::pin::pin;
use std::sync::{Arc, mpsc};
use std::task::{Context, Poll, Wake, Waker};
use std::time::Duration;

use zehat::ErrorKind;
use zehat::prelude::*;

use crate::gate::Gate;
use crate::kernels::*;
use crate::{counting, refused, rig};

struct Signal(mpsc::Sender<()>);

impl Wake for Signal {
    fn wake(self: Arc<Self>) {
        let _ = self.0.send(());
    }
}

fn waker() -> (Waker, mpsc::Receiver<()>) {
    let (sender, woken) = mpsc::channel();
    (Arc::new(Signal(sender)).into(), woken)
}

fn block_on<T>(future: impl Future<Output = T>) -> T {
    let (mut future, (waker, woken)) = (pin!(future), waker());
    loop {
        if let Poll::Ready(output) = future.as_mut().poll(&mut Context::from_waker(&waker)) {
            return output;
        }
        woken.recv_timeout(rig::TIME_LIMIT).expect("a wake-up");
    }
}

pub fn buffers_order_work_across_streams(acc: &Accelerator) {
    let (mut x, mut y) = (acc.buffer_from(&[1u32; 8]).unwrap(), acc.buffer::<u32>(8).unwrap());
    let (mut expected_x, mut expected_y, mut handles) = (1, 0, Vec::new());
    for k in 0..12 {
        handles.push(acc.submit(|cc| cc.dispatch(NdRange::d1(8), mix(&x, &mut y, k))).unwrap());
        handles.push(acc.submit(|cc| cc.dispatch(NdRange::d1(8), bump(&mut x, k))).unwrap());
        (expected_y, expected_x) = (mixed(expected_y, expected_x, k), expected_x + k);
        if k % 5 == 4 {
            x.upload(0, &[k; 8]).unwrap();
            expected_x = k;
        }
    }
    assert_eq!((x.to_vec().unwrap(), y.to_vec().unwrap()), (vec![expected_x; 8], vec![expected_y; 8]));
    acc.wait_idle().unwrap();
    assert!(handles.iter().all(Pending::is_finished));
}

pub fn handles_can_be_awaited(acc: &Accelerator) {
    let mut y = acc.buffer::<u32>(8).unwrap();
    block_on(async {
        let first = acc.submit(|cc| cc.dispatch(NdRange::d1(8), bump(&mut y, 1)).map(|()| "done")).unwrap();
        let second = acc.submit(|cc| cc.dispatch(NdRange::d1(1), bump(&mut y.view_mut(8..)?, 1))).unwrap();
        refused(second.await, ErrorKind::Fault, &["bump"]);
        assert_eq!(first.await.unwrap(), "done");
    });
    let polled = acc.submit(|cc| cc.fill(&mut y, 3)).unwrap();
    while !polled.is_finished() {
        std::thread::yield_now();
    }
    assert_eq!(polled.wait().and_then(|()| y.to_vec()).unwrap(), [3; 8]);
}

pub fn eight_threads_share_a_kernel(acc: &Accelerator) {
    let x = &acc.buffer_from(&counting(64)).unwrap();
    let work = move |thread: u32| {
        let (mut y, mut expected) = (acc.buffer::<u32>(64).unwrap(), vec![0; 64]);
        for round in 0..25 {
            let k = thread * 100 + round;
            let guard = (round % 4 == thread % 4).then(|| x.read().unwrap());
            let pending = acc.submit(|cc| {
                let mut scratch = cc.scratch::<u32>(64)?;
                cc.copy(x, &mut scratch)?;
                cc.dispatch(NdRange::d1(64), mix(x, &mut y, k))?;
                cc.dispatch(NdRange::d1(64), mix(&scratch, &mut y, 0))
            });
            assert!(guard.is_none_or(|guard| guard[63] == 63));
            (0..).zip(&mut expected).for_each(|(x, y)| *y = mixed(mixed(*y, x, k), x, 0));
            if round % 3 == 0 {
                assert_eq!(y.to_vec().unwrap(), expected);
                pending.unwrap().wait().unwrap();
            }
            if (thread + round).is_multiple_of(11) {
                let mut spoiled = acc.buffer::<u32>(64).unwrap();
                let run = acc.compute(|cc| {
                    cc.dispatch(NdRange::d1(1), gather(&x.view(k as usize % 60 + 1..)?, &x.view(..1)?, &mut spoiled))
                });
                refused(run, ErrorKind::Fault, &[&format!("index {} ", k % 60 + 1)]);
            }
        }
        assert_eq!(y.to_vec().unwrap(), expected);
    };
    std::thread::scope(|scope| (0..8).for_each(|thread| _ = scope.spawn(move || work(thread))));
}

pub fn a_long_compute_is_throttled_and_right(acc: &Accelerator) {
    let mut y = acc.buffer::<u32>(1).unwrap();
    acc.compute(|cc| (0..4500).try_for_each(|_| cc.dispatch(NdRange::d1(1), bump(&mut y, 1)))).unwrap();
    assert_eq!(y.to_vec().unwrap(), [4500]);
}

#[test]
fn nothing_waits_for_the_device_unless_it_must() {
    let gate = Gate::default();
    let builder = Accelerator::builder().backend(gate.clone()).placement(Placement::Device);
    let acc = builder.time_limit(Duration::from_millis(50)).build().unwrap();
    let (x, mut y) = (acc.buffer_from(&[1u32; 4]).unwrap(), acc.buffer::<u32>(4).unwrap());
    let mut other = acc.buffer_from(&[2u32; 4]).unwrap();

    gate.shut(true);
    let pending = acc.submit(|cc| cc.dispatch(NdRange::d1(4), mix(&x, &mut y, 0))).unwrap();
    other.write().unwrap()[0] = 3;
    y.upload(0, &[9]).unwrap();
    assert_eq!(x.read().unwrap()[0], 1);
    drop(x);
    assert!(!pending.is_finished());
    refused(y.read(), ErrorKind::Timeout, &["50ms", "ZEHAT_TIME_LIMIT"]);
    refused(block_on(pending), ErrorKind::Timeout, &["time limit"]);

    gate.shut(false);
    let contents = std::iter::repeat_with(|| y.to_vec()).take(1000).find_map(Result::ok);
    assert_eq!(contents.unwrap(), [9, 1, 1, 1]);
}

#[test]
fn a_future_wakes_the_waker_of_its_latest_poll() {
    let gate = Gate::default();
    let acc = Accelerator::with_backend(gate.clone()).unwrap();
    let mut y = acc.buffer::<u32>(4).unwrap();
    gate.shut(true);
    let mut future = pin!(acc.submit(|cc| cc.fill(&mut y, 1)).unwrap());
    let [(old, old_woken), (new, woken)] = [waker(), waker()];
    assert!([&old, &new].iter().all(|waker| future.as_mut().poll(&mut Context::from_waker(waker)).is_pending()));
    gate.shut(false);
    woken.recv_timeout(rig::TIME_LIMIT).unwrap();
    assert!(
        matches!(future.poll(&mut Context::from_waker(&new)), Poll::Ready(Ok(()))) && old_woken.try_recv().is_err()
    );
}
