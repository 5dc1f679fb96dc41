//! Rust kernels on the backend, and its settings.

use zehat::backend::CheckBackend;
use zehat::prelude::*;
use zehat::{Error, ErrorKind, FaultKind};

use crate::rig;

const READ_LINE: u32 = line!() + 10;

#[kernel(local = [8])]
fn reverse(kc: &KernelContext, x: &mut [f32], waiting: usize) {
    let (mut tile, i) = (kc.local::<f32, 8>(), kc.local_id().x);
    tile[i] = x[i].sqrt();
    if i < waiting {
        kc.barrier();
    }
    // The constant above names the next line.
    x[i] = tile[7 - i];
}

fn run_reverse(acc: &Accelerator, first: f32, waiting: usize) -> Result<Vec<f32>, Error> {
    let mut x = acc.buffer_from(&[first, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 9.0])?;
    acc.compute(|cc| cc.dispatch(NdRange::d1(8), reverse(&mut x, waiting)))?;
    x.to_vec()
}

#[test]
fn the_variable_alone_finds_races_and_divergence() {
    rig::isolate(&[("ZEHAT_DEVICE", "check")], || {
        let acc = Accelerator::new().unwrap();
        let race = run_reverse(&acc, 4.0, 0).unwrap_err().fault().unwrap().clone();
        assert_eq!((race.file(), race.line()), (file!(), READ_LINE));
        let other = format!("`tile[7]`, which work-item (7, 0, 0) wrote at {}:{}", file!(), READ_LINE - 5);
        assert!(matches!(race.kind(), FaultKind::Race(text) if text.contains(&other)), "{race}");

        let divergence = run_reverse(&acc, 4.0, 5).unwrap_err().fault().unwrap().clone();
        assert!(matches!(divergence.kind(), FaultKind::Divergence(_)) && divergence.line() == READ_LINE - 3);
        assert_eq!(run_reverse(&acc, 4.0, 8).unwrap(), [3.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 2.0]);
        assert!(run_reverse(&acc, -4.0, 8).unwrap()[7].is_nan());
    });
}

#[test]
fn settings_come_from_variables_unless_they_are_given() {
    rig::isolate(&[("ZEHAT_DEVICE", "check"), ("ZEHAT_CHECK", " NaN, "), ("ZEHAT_CHECK_FAMILY", "DG2 ")], || {
        let acc = Accelerator::new().unwrap();
        assert_eq!(acc.device().family(), Some("dg2"));
        assert!(run_reverse(&acc, -4.0, 8).unwrap_err().to_string().ends_with("NaN produced by `sqrt` of -4.0"));
        let acc = Accelerator::with_backend(CheckBackend::new().trap_nan(false).family("bmg")).unwrap();
        assert!(acc.device().family() == Some("bmg") && run_reverse(&acc, -4.0, 8).is_ok());
    });
    for (name, good) in [("ZEHAT_CHECK", "`lowered`"), ("ZEHAT_CHECK_FAMILY", "`tgllp`")] {
        rig::isolate(&[("ZEHAT_DEVICE", "check"), (name, "all")], || {
            let error = Accelerator::new().unwrap_err();
            assert!(error.kind() == ErrorKind::Config && error.to_string().contains(good), "{error}");
        });
    }
    let error = Accelerator::with_backend(CheckBackend::new().family("xe9")).unwrap_err();
    assert!(error.to_string().contains("tgllp, dg2"), "{error}");
}

#[kernel]
fn peek(kc: &KernelContext, x: &mut [u32], promised: bool) {
    let i = kc.global_id().x;
    // SAFETY: it is not, for a range longer than `x`; the checker is to say so.
    x[i % 4] = if promised { unsafe { *x.get_unchecked(i) } } else { x[i] };
}

#[test]
fn an_unchecked_access_is_caught_as_written_and_as_lowered() {
    for lowered in [false, true] {
        let acc = Accelerator::with_backend(CheckBackend::new().lowered(lowered)).unwrap();
        let mut x = acc.buffer::<u32>(0).unwrap();
        let mut kind = |promised| {
            let error = acc.compute(|cc| cc.dispatch(NdRange::d1(1), peek(&mut x, promised))).unwrap_err();
            error.fault().unwrap().kind().clone()
        };
        assert!(matches!(kind(true), FaultKind::Undefined(text) if text.contains("index 0 is out of range")));
        assert!(matches!(kind(false), FaultKind::Index { index: 0, len: 0, .. }));
    }
}

#[kernel(local = [GROUP], sub_group = LANES)]
fn demanding<T: Scalar, const GROUP: usize, const LANES: usize, const LOCAL: usize>(kc: &KernelContext, x: &mut [T]) {
    let mut tile = kc.local::<T, LOCAL>();
    tile[kc.local_id().x] = kc.sub_group_size().cast::<T>();
    x[kc.global_id().x] = tile[kc.local_id().x];
}

fn demand<T: Scalar, const GROUP: usize, const LANES: usize, const LOCAL: usize>(family: &str) -> Result<(), String> {
    let acc = Accelerator::with_backend(CheckBackend::new().family(family)).unwrap();
    let mut x = acc.buffer::<T>(GROUP).unwrap();
    let done = acc.compute(|cc| cc.dispatch(NdRange::d1(GROUP), demanding::<T, GROUP, LANES, LOCAL>(&mut x)));
    done.map(|()| assert_eq!(x.read().unwrap()[0], LANES.cast::<T>())).map_err(|error| error.to_string())
}

#[test]
fn a_family_refuses_what_its_gpus_refuse() {
    for (demand, good, bad, complaint) in [
        (demand::<f64, 8, 8, 8> as fn(&str) -> _, "mtl", "dg2", "`f64`"),
        (demand::<f64, 8, 8, 8>, "mtl", "bmg", "sub-group size of 8"),
        (demand::<u32, 1024, 16, 1024>, "dg2", "tgllp", "512"),
        (demand::<u32, 32, 32, 20_000>, "bmg", "dg2", "local memory"),
    ] {
        assert_eq!(demand(good), Ok(()));
        assert!(demand(bad).is_err_and(|message| message.contains(complaint)), "{:?}", demand(bad));
    }
}

#[kernel(local = [24])]
fn lanes(kc: &KernelContext, x: &mut [usize]) {
    x[kc.global_id().x] = kc.sub_group_reduce(1, Combine::Add);
}

#[test]
fn sub_groups_shrink_to_divide_a_fixed_group_as_on_a_gpu() {
    let checker = |lowered| Accelerator::with_backend(CheckBackend::new().family("dg2").lowered(lowered));
    for acc in [checker(false), checker(true), Accelerator::builder().device("cpu").build()].map(Result::unwrap) {
        let mut x = acc.buffer(24).unwrap();
        acc.compute(|cc| cc.dispatch(NdRange::d1(24), lanes(&mut x))).unwrap();
        assert_eq!(x.to_vec().unwrap(), [8; 24]);
    }
}

#[test]
#[ignore = "needs the rig"]
fn rig_gpu_each_family_is_as_the_driver_reports_it() {
    let limits = |acc: Accelerator| {
        let device = acc.device();
        // The old driver allows only half of the group.
        let group = (rig::target() != "old").then_some(device.max_group_size());
        let sizes = (group, device.local_memory_bytes(), device.max_argument_bytes());
        (sizes, device.sub_group_sizes().to_vec(), device.supports_f64(), device.has_large_registers())
    };
    let family = rig::target().replace("old", "dg2");
    let real = Accelerator::builder().device("level-zero").build().unwrap();
    assert_eq!(limits(Accelerator::with_backend(CheckBackend::new().family(&family)).unwrap()), limits(real));
}
