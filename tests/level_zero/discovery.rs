//! Finding devices, and saying why there are none.

use crate::fixture::assert_refused;
use crate::rig;
use crate::ze_cpu::{self, Code};
use zehat::level_zero::{Device, ErrorKind};

/// What finding devices calls, after initialisation.
pub const QUERIES: [&str; 10] = [
    "zeDriverGetApiVersion",
    "zeDriverGetProperties",
    "zeDriverGetExtensionProperties",
    "zeDeviceGet",
    "zeDeviceGetProperties",
    "zeDeviceGetComputeProperties",
    "zeDeviceGetModuleProperties",
    "zeDeviceGetMemoryAccessProperties",
    "zeDeviceGetMemoryProperties",
    "zeDeviceGetCommandQueueGroupProperties",
];

#[test]
fn no_loader_is_an_error_with_a_remedy() {
    rig::isolate(&[("ZEHAT_LEVEL_ZERO_LOADER", "no-such-loader")], || {
        assert_refused(Device::all(), ErrorKind::NoLoader, "Install ");
    });
}

#[test]
#[cfg(target_os = "linux")]
fn a_loader_that_is_cut_short_is_an_error() {
    let path = concat!(env!("CARGO_TARGET_TMPDIR"), "/libshort-loader.so");
    rig::isolate(&[("ZEHAT_LEVEL_ZERO_LOADER", path)], || {
        std::fs::write(path, &std::fs::read(std::env::current_exe().unwrap()).unwrap()[..5000]).unwrap();
        assert_refused(Device::all(), ErrorKind::NoLoader, "cut short, at 5000 bytes");
    });
}

#[test]
#[ignore = "needs the rig"]
fn rig_cpu_no_driver_is_an_error_with_a_remedy() {
    rig::isolate(&[("ZE_ENABLE_ALT_DRIVERS", "no-such-driver.so")], || {
        for _ in 0..2 {
            assert_refused(Device::all(), ErrorKind::NoDevice, "Level Zero found no GPU. ");
        }
    });
}

#[test]
#[ignore = "needs the rig"]
fn rig_cpu_lists_every_device_once() {
    rig::isolate(&[("ZE_CPU_DEVICES", "2")], || {
        let devices = Device::all().unwrap();
        assert_eq!(devices.len(), 2);
        assert_ne!(devices[0].properties().uuid(), devices[1].properties().uuid());
        let before = ze_cpu::report();
        assert_eq!(Device::from_raw(devices[1].as_raw()).unwrap(), devices[1]);
        assert_eq!(ze_cpu::report(), before);
        assert_refused(Device::from_raw(std::ptr::null_mut()), ErrorKind::InvalidArgument, "not one of the GPUs");
    });
}

#[test]
#[ignore = "needs the rig"]
fn rig_cpu_a_failed_query_is_reported_and_not_remembered() {
    rig::isolate(&[], || {
        // Last first, since the loader makes some of the early calls itself while it starts.
        for function in QUERIES.into_iter().rev() {
            for (code, kind) in
                [(Code::OUT_OF_HOST_MEMORY, ErrorKind::OutOfMemory), (Code::DEVICE_LOST, ErrorKind::DeviceLost)]
            {
                ze_cpu::fail_from(function, 1, code);
                assert_refused(Device::all(), kind, function);
            }
        }
        ze_cpu::stop_failing();
        assert_eq!(Device::all().unwrap().len(), 1);
    });
}

#[test]
#[ignore = "needs the rig"]
fn rig_cpu_falls_back_to_the_old_initialisation() {
    for code in ["OUT_OF_HOST_MEMORY", "DEVICE_LOST"] {
        let new = format!("zeInitDrivers:1+:{code}");
        rig::isolate(&[("ZE_CPU_FAIL", &new)], || {
            assert_eq!(Device::all().unwrap().len(), 1);
            assert!(ze_cpu::report().calls("zeDriverGet") > 0);
        });
        for old in ["zeInit", "zeDriverGet"] {
            rig::isolate(&[("ZE_CPU_FAIL", &format!("{new},{old}:1+:{code}"))], || {
                let error = Device::all().unwrap_err();
                assert!(error.kind() == ErrorKind::NoDevice || error.call() == Some(old), "{error:?}");
            });
        }
    }
}
