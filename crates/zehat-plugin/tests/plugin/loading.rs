//! zehat as the host of a plugin in C, with and without flaws.

use std::path::{Path, PathBuf};

use zehat::backend::Plugin;
use zehat::{Accelerator, ErrorKind, NdRange, Result, TextKernel};

use crate::{assert_mentions, cc, in_crate, rig, scratch};

fn mock(name: &str, macros: &[&str]) -> PathBuf {
    let macros: Vec<String> = macros.iter().map(|definition| format!("-D{definition}")).collect();
    let options: Vec<&str> = macros.iter().map(String::as_str).chain(["-shared", "-fPIC"]).collect();
    cc("tests/plugin/mock.c", &format!("lib{name}.so"), &options)
}

fn load(path: &Path) -> Result<Plugin> {
    // SAFETY: the flaws of these libraries are ones that zehat looks for.
    unsafe { Plugin::load(path) }
}

/// Uses every call of version 1.0 but `compile` and `launch`, with recording and profiling on their fallbacks.
fn exercise(plugin: Plugin) -> Result<()> {
    let acc = Accelerator::builder().backend(plugin).profile(true).build()?;
    let (source, mut target) = (acc.buffer_from(&[1u32, 2, 3])?, acc.buffer::<u32>(5)?);
    let recording = acc.record(|cc| {
        cc.fill(&mut target, 9)?;
        cc.copy(&source, &mut target.view_mut(1..4)?)
    })?;
    recording.replay()?;
    assert_eq!(target.to_vec()?, [9, 1, 2, 3, 9]);
    Ok(())
}

#[test]
#[cfg_attr(windows, ignore = "needs `cc`")]
fn a_library_that_cannot_be_loaded_is_named_with_the_cause() {
    let cases: [(PathBuf, &[&str]); 11] = [
        (scratch("libabsent.so"), &["No such file"]),
        // The system would find this one.
        ("libc.so.6".into(), &["No such file"]),
        (in_crate("Cargo.toml"), &["shared library"]),
        (mock("nameless", &["ENTRY=other_entry"]), &["no symbol `zehat_plugin_entry`"]),
        (mock("tableless", &["TABLE=table = NULL"]), &["returned null"]),
        (mock("future", &["TABLE=table->major = 2; table->size = 8"]), &["version 2.1", "major version 1"]),
        (mock("stump", &["TABLE=table->size = 64"]), &["size 64"]),
        (mock("holes", &["TABLE=table->copy = NULL; table->host_wait = NULL"]), &["null in `copy`, `host_wait`"]),
        (mock("anonymous", &["NAME=NULL"]), &["null in `name`"]),
        (mock("partial", &["TABLE=memset(&table->record, 1, 8)"]), &["null in `replay`, `release_list`"]),
        (mock("loud", &["NAME=\"My GPU\""]), &["\"My GPU\"", "lower-case"]),
    ];
    for (path, cause) in cases {
        let error = load(&path).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Plugin);
        assert_mentions(error, &[cause, &[path.to_str().unwrap()]].concat());
    }
}

#[test]
#[cfg_attr(windows, ignore = "needs `cc`")]
fn a_library_that_is_cut_short_is_refused() {
    let whole = std::fs::read(mock("whole", &[])).unwrap();
    // As `sstrip` leaves it, with no table of sections at its end.
    let mut stripped = whole.clone();
    stripped[0x28..0x30].fill(0);
    stripped[0x3c..0x40].fill(0);
    for (contents, bytes) in [(&whole, 100), (&whole, 5000), (&whole, whole.len() - 1), (&stripped, 5000)] {
        let path = scratch("libshort.so");
        std::fs::write(&path, &contents[..bytes]).unwrap();
        assert_mentions(load(&path).unwrap_err(), &["libshort.so", &format!("cut short, at {bytes} bytes")]);
    }
}

#[test]
#[cfg_attr(windows, ignore = "needs `cc`")]
fn a_name_that_is_taken_is_refused() {
    let error = load(&mock("impostor", &["NAME=\"opencl\""])).unwrap().register().unwrap_err();
    assert_mentions(error, &["libimpostor.so", "`opencl` is already taken"]);
}

#[test]
#[cfg_attr(windows, ignore = "needs `cc`")]
fn tables_of_older_and_newer_minor_versions_work() {
    // What lies beyond the shorter table would crash if it were called.
    let older =
        "TABLE=table->minor = 0; table->size = offsetof(zehat_plugin_t, last_fault); memset(&table->last_fault, 1, 64)";
    let newer = "TABLE=table->minor = 9; table->size = sizeof tables; memset(tables + 1, 1, sizeof *table)";
    exercise(load(&mock("older", &[older])).unwrap()).unwrap();
    exercise(load(&mock("newer", &[newer, "INFO=info->features = 1ull << 60; info->kind = 77"])).unwrap()).unwrap();
}

#[test]
#[cfg_attr(windows, ignore = "needs `cc`")]
fn a_broken_contract_is_named() {
    let cases = [
        (mock("formless", &["INFO=info->format = 3"]), "`format` 3"),
        (mock("limitless", &["INFO=info->max_group_count[2] = 0"]), "0 in `max_group_count`"),
        (mock("odd", &["INFO=info->sub_group_sizes[0] = 12"]), "sub-group size 12"),
        (mock("askew", &["MISALIGN=4"]), "not aligned"),
    ];
    for (path, cause) in cases {
        assert_mentions(exercise(load(&path).unwrap()).unwrap_err(), &[path.to_str().unwrap(), cause]);
    }
}

#[test]
#[cfg_attr(windows, ignore = "needs `cc`")]
fn the_error_of_each_call_reaches_the_user() {
    let cases = [
        ("device_count", "-3", ErrorKind::NoDevice),
        ("device_info", "-9", ErrorKind::Driver),
        ("open_device", "-10", ErrorKind::Plugin),
        ("allocate_memory", "-5", ErrorKind::OutOfMemory),
        ("create_queue", "-4", ErrorKind::Unsupported),
        ("copy", "-8", ErrorKind::DeviceLost),
        ("fill", "-1234", ErrorKind::Driver),
        ("signal_event", "-8", ErrorKind::DeviceLost),
        ("host_wait", "-8", ErrorKind::DeviceLost),
        ("compile", "-6", ErrorKind::Compile),
    ];
    for (call, status, kind) in cases {
        rig::isolate(&[("MOCK_FAIL", call), ("MOCK_STATUS", status)], || {
            let plugin = load(&mock("failing", &[])).unwrap();
            let kernel = TextKernel::parse("zehat 1 kernel nothing() {}").unwrap();
            let dispatch = |acc: Accelerator| acc.compute(|cc| cc.dispatch(NdRange::d1(1), kernel.launch()));
            let error =
                exercise(plugin.clone()).and_then(|()| dispatch(Accelerator::with_backend(plugin)?)).unwrap_err();
            assert_eq!(error.kind(), kind, "{error}");
            assert_mentions(error, &["libfailing.so", call, "the mock says no"]);
        });
    }
}

#[test]
#[cfg_attr(windows, ignore = "needs `cc`")]
fn the_variable_registers_each_library_once() {
    let [first, second] = [mock("first", &["NAME=\"first\""]), mock("second", &["NAME=\"second\""])];
    let list = format!(" {0} ::{1}:{0}", first.display(), second.display());
    rig::isolate(&[("ZEHAT_PLUGINS", &list), ("ZEHAT_DEVICE", "Second")], || {
        let acc = Accelerator::new().unwrap();
        assert_eq!((acc.device().backend(), acc.device().name()), ("second", "Mock device"));
        assert_eq!(zehat::devices().unwrap().iter().filter(|device| device.name() == "Mock device").count(), 2);
    });
    rig::isolate(&[("ZEHAT_PLUGINS", "absent/libnone.so")], || {
        assert_mentions(Accelerator::new().unwrap_err(), &["ZEHAT_PLUGINS", "absent/libnone.so", "No such file"]);
    });
}

#[test]
#[cfg(windows)]
fn the_cause_that_windows_gives_is_passed_on() {
    assert_mentions(load(&in_crate("Cargo.toml")).unwrap_err(), &["Cargo.toml", "(os error "]);
}
