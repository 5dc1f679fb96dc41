//! What reaches a real driver, as a layer inside the OpenCL loader counts it.

use zehat::prelude::*;
use zehat::{ErrorKind, FaultKind};

use crate::rig;
use crate::support::{accumulate, library};

const LEN: usize = 4096;

#[derive(Debug, PartialEq)]
#[repr(C)]
struct Counts {
    uploads: u64,
    downloads: u64,
    builds: u64,
    from_source: u64,
}

fn counts() -> Counts {
    // SAFETY: the library is `counting_layer.c`, whose `counts` has this layout and changes only inside calls.
    unsafe {
        let layer = libloading::Library::new(std::env::var("OPENCL_LAYERS").unwrap()).unwrap();
        layer.get::<*const Counts>(b"counts").unwrap().read()
    }
}

/// `body` is told whether kernels go as OpenCL C.
fn on_each_route(body: impl Fn(Accelerator, bool)) {
    let layer = library("counting_layer", "PLAIN");
    let routes = if rig::target() == "pocl" { &["auto"][..] } else { &["auto", "c"] };
    for &route in routes {
        let variables = [("ZEHAT_DEVICE", "opencl"), ("ZEHAT_OPENCL_ROUTE", route), ("OPENCL_LAYERS", &layer)];
        rig::isolate(&variables, || body(Accelerator::new().unwrap(), route == "c" || rig::target() == "pocl"));
    }
}

#[kernel]
fn increment(kc: &KernelContext, values: &mut [u32]) {
    values[kc.global_id().x] += 1;
}

fn data_moves_only_when_the_other_side_needs_it() {
    on_each_route(|acc, from_source| {
        let transfers = || (counts().uploads, counts().downloads);
        let range = NdRange::d1(LEN);
        let mut total = acc.buffer_from(&[5u32; LEN]).unwrap();
        acc.compute(|cc| (0..100).try_for_each(|_| cc.dispatch(range, increment(&mut total)))).unwrap();
        assert_eq!(counts(), Counts { uploads: 1, downloads: 0, builds: 1, from_source: from_source.into() });

        for _ in 0..2 {
            assert_eq!(*total.read().unwrap(), [105; LEN]);
            assert_eq!(transfers(), (1, 1));
        }

        let mut step = acc.buffer::<u32>(LEN).unwrap();
        step.write().unwrap().fill(2);
        acc.compute(|cc| cc.dispatch(range, accumulate(&step, &mut total))).unwrap();
        assert_eq!(*step.read().unwrap(), [2; LEN]);
        assert_eq!(transfers(), (2, 1));

        let input = acc.buffer_from(&[3u32; LEN]).unwrap();
        acc.compute(|cc| cc.dispatch(range, accumulate(&input, &mut total))).unwrap();
        assert_eq!(*total.read().unwrap(), [110; LEN]);
        drop(input);
        assert_eq!(transfers(), (3, 2));
    });
}

fn views_faults_and_threads_work() {
    on_each_route(|acc, _| {
        let mut values = acc.buffer_from(&[1u32, 2, 3, 4, 5, 6, 7]).unwrap();
        acc.compute(|cc| {
            let (mut head, tail) = values.split_at_mut(3)?;
            cc.dispatch(NdRange::d1(3), accumulate(tail.view(1..)?, &mut head))
        })
        .unwrap();
        assert_eq!(values.to_vec().unwrap(), [6, 8, 10, 4, 5, 6, 7]);

        let error = acc.compute(|cc| cc.dispatch(NdRange::d1(8), increment(&mut values))).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Fault, "{error}");
        assert!(matches!(error.fault().unwrap().kind(), FaultKind::Index { index: 7, len: 7, .. }), "{error}");

        std::thread::scope(|scope| {
            for thread in 0..4 {
                let acc = &acc;
                scope.spawn(move || {
                    let mut own = acc.buffer_from(&[thread; 16]).unwrap();
                    (0..50).for_each(|_| acc.compute(|cc| cc.dispatch(NdRange::d1(16), increment(&mut own))).unwrap());
                    assert_eq!(own.to_vec().unwrap(), [thread + 50; 16]);
                });
            }
        });
    });
}

macro_rules! legs {
    ($($leg:ident $needs:literal)*) => {$(
        mod $leg {
            #[test]
            #[ignore = $needs]
            fn data_moves_only_when_the_other_side_needs_it() {
                super::data_moves_only_when_the_other_side_needs_it();
            }

            #[test]
            #[ignore = $needs]
            fn views_faults_and_threads_work() {
                super::views_faults_and_threads_work();
            }
        }
    )*};
}

legs!(rig_cpu "needs the cpu target of the rig" pocl "needs the pocl target of the rig");
