//! Device choice, the builder and the `ZEHAT_*` variables.

use std::collections::BTreeSet;
use std::time::Duration;

use zehat::ErrorKind::{Config, NoDevice};
use zehat::TextKernel;
use zehat::prelude::*;

use crate::gate::Gate;
use crate::kernels::*;
use crate::{folder, refused, rig};

const NO_LOADER: (&str, &str) = ("ZEHAT_LEVEL_ZERO_LOADER", "no-such-loader");

fn chosen(result: zehat::Result<Accelerator>) -> String {
    result.unwrap().device().id()
}

#[test]
fn the_variable_picks_a_backend_or_one_device() {
    for (value, id) in [("cpu", "cpu:0"), (" Check\t", "check:0"), ("gate", "gate:0"), ("GATE : 1", "gate:1")] {
        rig::isolate(&[("ZEHAT_DEVICE", value)], || {
            zehat::backend::register(Gate::default()).unwrap();
            assert_eq!(chosen(Accelerator::new()), id);
            assert_eq!(chosen(Accelerator::select(|_| true)), id);
            assert_eq!(chosen(Accelerator::select(|device| device.name() == "second")), "gate:1");
            assert_eq!(chosen(Accelerator::builder().device(" CPU ").build()), "cpu:0");
            assert_eq!(chosen(Accelerator::with_backend(Gate::default())), "gate:0");
        });
    }
}

#[test]
fn the_default_is_the_first_device_listed_and_never_the_checker() {
    rig::isolate(&[("ZEHAT_DEVICE", " ")], || {
        let devices = zehat::devices().unwrap();
        assert_eq!(chosen(Accelerator::new()), devices[0].id());
        assert_eq!(devices.last().unwrap().backend(), "check");
        assert_eq!(chosen(Accelerator::select(|device| ["check", "cpu"].contains(&device.backend()))), "cpu:0");
        refused(Accelerator::select(|_| false), NoDevice, &["no device is suitable", "`cpu:0`"]);
    });
}

#[test]
fn a_missing_device_is_an_error_that_lists_the_others() {
    let cases = [
        ("cuda", Config, "no backend has that name"),
        ("cpu:first", Config, "not the number"),
        ("cpu:1", NoDevice, "no such device"),
        ("level-zero", NoDevice, "no-such-loader"),
    ];
    for (value, kind, why) in cases {
        rig::isolate(&[("ZEHAT_DEVICE", value), NO_LOADER], || {
            refused(Accelerator::new(), kind, &["ZEHAT_DEVICE", value, why, "`cpu:0`", "`check`", "`opencl`"]);
            let backends = zehat::backends().unwrap();
            let level_zero = backends.iter().find(|backend| backend.name() == "level-zero").unwrap();
            refused(level_zero.devices().map_err(Clone::clone), NoDevice, &["Install it"]);
        });
    }
}

#[test]
#[ignore = "needs the rig"]
fn rig_gpu_a_gpu_that_both_apis_see_goes_through_level_zero() {
    assert_eq!(chosen(Accelerator::new()), "level-zero:0");
    assert_eq!(zehat::devices().unwrap()[0].id(), "level-zero:0");
}

#[test]
fn a_bad_value_is_an_error_that_lists_the_good_ones() {
    let cases = [
        ("ZEHAT_STREAMS", "9", "1 to 8"),
        ("ZEHAT_TIME_LIMIT", "soon", "`30s`"),
        ("ZEHAT_CACHE_LIMIT", "-1", "`512MiB`"),
        ("ZEHAT_PLACEMENT", "vram", "`automatic`, `shared`, `device`, `host`"),
        ("ZEHAT_PROFILE", "maybe", "`on`"),
        ("ZEHAT_DUMP", "Cargo.toml/below", "folder"),
    ];
    for (name, value, good) in cases {
        rig::isolate(&[(name, value), ("ZEHAT_DEVICE", "cpu")], || {
            refused(Accelerator::new(), Config, &[name, value, good]);
            let builder = Accelerator::builder().streams(1).time_limit(Duration::MAX).cache_limit(0);
            builder.placement(Placement::Host).profile(false).dump(env!("CARGO_TARGET_TMPDIR")).build().unwrap();
        });
    }
    refused(Accelerator::builder().streams(0).build(), Config, &["1 to 8"]);
}

#[test]
fn variables_take_effect() {
    let variables = [
        ("ZEHAT_PLACEMENT", " Host "),
        ("ZEHAT_CACHE_LIMIT", "0"),
        ("ZEHAT_TIME_LIMIT", "20 MS"),
        ("ZEHAT_STREAMS", ""),
    ];
    rig::isolate(&variables, || {
        let gate = Gate::default();
        let acc = Accelerator::with_backend(gate.clone()).unwrap();
        assert_eq!(
            (acc.buffer::<u8>(1).map(|buffer| buffer.placement()).unwrap(), acc.statistics().frees),
            (Placement::Host, 1)
        );
        gate.shut(true);
        refused(acc.compute(|cc| cc.scratch_zeroed::<u8>(1)), zehat::ErrorKind::Timeout, &["20ms"]);
    });
}

/// The names of the files that a dispatch of `gather` leaves, each without its hash.
fn dumped(device: &str) -> (BTreeSet<String>, std::path::PathBuf) {
    let folder = folder(&format!("dump-{device}")).join("made on demand");
    let acc = Accelerator::builder().device(device).dump(&folder).build().unwrap();
    let (x, mut y) = (acc.buffer::<u32>(4).unwrap(), acc.buffer::<u32>(4).unwrap());
    acc.compute(|cc| cc.dispatch(NdRange::d1(4), gather(&x, &x, &mut y))).unwrap();
    let files = Vec::from_iter(std::fs::read_dir(&folder).unwrap().map(|file| file.unwrap().path()));
    assert!(files.iter().all(|file| file.metadata().unwrap().len() > 0));
    let name = |file: &std::path::PathBuf| {
        let name = file.file_name().unwrap().to_str().unwrap().strip_prefix("gather-").unwrap();
        name.split_once('.').unwrap().1.to_owned()
    };
    (files.iter().map(name).collect(), files.iter().find(|file| name(file) == "zehat").unwrap().clone())
}

#[test]
fn a_dump_holds_model_text_and_stays_in_its_folder() {
    let (extensions, model) = dumped("cpu");
    assert_eq!(Vec::from_iter(&extensions), ["zehat"]);
    // SAFETY: it is never dispatched.
    let kernel = unsafe { TextKernel::parse_unchecked(&std::fs::read_to_string(model).unwrap()) };
    assert_eq!(kernel.unwrap().name(), "gather");

    let folder = folder("dump-names");
    let acc = Accelerator::builder().device("cpu").dump(&folder).build().unwrap();
    acc.prepare(TextKernel::parse("zehat 1 kernel `../a.b/c` () {}").unwrap().launch()).unwrap();
    let file = std::fs::read_dir(&folder).unwrap().next().unwrap().unwrap().file_name();
    assert!(file.to_str().unwrap().starts_with("___a_b_c-"), "{file:?}");
}

#[test]
#[ignore = "needs the rig"]
fn rig_build_a_dump_holds_the_spirv_and_the_machine_code() {
    let (extensions, model) = dumped("level-zero");
    assert_eq!(Vec::from_iter(&extensions), ["bin", "checks.txt", "lowered.zehat", "spv", "zehat"]);
    let starts_with =
        |extension, magic: &[u8]| std::fs::read(model.with_extension(extension)).unwrap().starts_with(magic);
    assert!(starts_with("spv", &0x0723_0203_u32.to_ne_bytes()) && starts_with("bin", b"\x7fELF"));
}

#[test]
#[ignore = "needs the rig"]
fn pocl_a_dump_holds_the_opencl_c() {
    let (_, model) = dumped("opencl");
    assert!(std::fs::read_to_string(model.with_extension("cl")).unwrap().contains("gather("));
}
