//! A driver that fails gives a clear error and leaves the other devices usable.

mod rig_cpu {
    use zehat::ErrorKind;
    use zehat::prelude::*;

    use crate::rig;
    use crate::support::{compute_on, folder, library};

    /// Runs `body` where the loader knows the drivers in `libraries`, and with `real` the rig's as well.
    fn with_drivers(libraries: &[&str], real: bool, route: &str, body: impl FnOnce()) {
        let vendors = folder().join(format!("vendors-{real}"));
        if !rig::is_isolated() {
            let _ = std::fs::remove_dir_all(&vendors);
            std::fs::create_dir(&vendors).unwrap();
            for (index, library) in libraries.iter().enumerate() {
                std::fs::write(vendors.join(format!("mock{index}.icd")), format!("{library}\n")).unwrap();
            }
            if real {
                let registered = std::env::var("OCL_ICD_VENDORS").unwrap();
                std::fs::copy(format!("{registered}/rig.icd"), vendors.join("rig.icd")).unwrap();
            }
        }
        let variables =
            [("OCL_ICD_VENDORS", vendors.to_str().unwrap()), ("ZEHAT_DEVICE", "opencl"), ("ZEHAT_OPENCL_ROUTE", route)];
        rig::isolate(&variables, body);
    }

    fn mock() -> zehat::Result<Accelerator> {
        Accelerator::select(|device| device.name() == "Mock GPU")
    }

    fn the_real_device_works() {
        compute_on(&Accelerator::select(|device| device.backend() == "opencl" && device.name() != "Mock GPU").unwrap())
            .unwrap();
    }

    #[track_caller]
    fn assert_fails<T>(result: zehat::Result<T>, kind: ErrorKind, mentions: &[&str]) {
        let error = result.err().expect("an error");
        assert_eq!(error.kind(), kind, "{error}");
        mentions.iter().for_each(|words| assert!(error.to_string().contains(words), "no `{words}` in: {error}"));
    }

    #[test]
    #[ignore = "needs the cpu target of the rig"]
    fn broken_drivers_and_empty_platforms_are_named_and_hide_no_other_device() {
        let [empty, broken] = ["EMPTY", "BROKEN"].map(|mode| library("mock_driver", mode));
        let (missing, no_driver) = (folder().join("uninstalled.so"), library("counting_layer", "PLAIN"));
        let libraries = [missing.to_str().unwrap(), &no_driver, "", &empty, &broken];
        with_drivers(&libraries, false, "auto", || {
            let causes = [
                "mock0.icd names a library that does not load",
                "which is no OpenCL driver",
                "mock2.icd names no library",
                "the platform \"Mock\" has no devices",
                "clGetDeviceIDs failed with CL_OUT_OF_RESOURCES",
                "Install the OpenCL driver",
            ];
            assert_fails(Accelerator::new(), ErrorKind::NoDevice, &causes);
        });
        with_drivers(&libraries, true, "auto", || compute_on(&Accelerator::new().unwrap()).unwrap());
    }

    #[test]
    #[ignore = "needs the cpu target of the rig"]
    fn with_no_driver_the_error_says_so() {
        with_drivers(&[], false, "auto", || {
            assert_fails(Accelerator::new(), ErrorKind::NoDevice, &["no driver is registered"])
        });
    }

    #[test]
    #[ignore = "needs the cpu target of the rig"]
    fn a_failed_allocation_or_build_harms_nothing() {
        with_drivers(&[&library("mock_driver", "PLAIN")], true, "auto", || {
            let acc = mock().unwrap();
            assert_fails(
                acc.buffer::<u8>(64 << 20),
                ErrorKind::OutOfMemory,
                &["Mock GPU", "CL_MEM_OBJECT_ALLOCATION_FAILURE"],
            );
            assert_fails(
                compute_on(&acc),
                ErrorKind::Compile,
                &["accumulate", "CL_BUILD_PROGRAM_FAILURE", "the mock builds nothing"],
            );
            let mut bytes = acc.buffer::<u8>(5000).unwrap();
            bytes.upload(0, &[1; 5000]).unwrap();
            assert_eq!(bytes.to_vec().unwrap(), [1; 5000]);
            the_real_device_works();
        });
    }

    #[test]
    #[ignore = "needs the cpu target of the rig"]
    fn a_crashed_or_hung_command_loses_only_its_device() {
        ["CRASHED", "HUNG"].into_iter().for_each(loses_only_its_device);
    }

    fn loses_only_its_device(mode: &str) {
        with_drivers(&[&library("mock_driver", mode)], true, "auto", || {
            let filled = mock().and_then(|acc| acc.compute(|cc| cc.fill(&mut acc.buffer(1024)?, 1u32)));
            assert_fails(filled, ErrorKind::DeviceLost, &["CL_OUT_OF_RESOURCES", "new accelerator"]);
            the_real_device_works();
        });
    }

    #[test]
    #[ignore = "needs the cpu target of the rig"]
    fn a_route_that_cannot_be_taken_is_refused() {
        let libraries = [&*library("mock_driver", "PLAIN")];
        with_drivers(&libraries, true, " SPIRV ", || {
            assert_fails(mock(), ErrorKind::Unsupported, &["Mock GPU takes no SPIR-V", "ZEHAT_OPENCL_ROUTE"]);
            the_real_device_works();
        });
        with_drivers(&libraries, true, "ptx", || {
            assert_fails(Accelerator::new(), ErrorKind::Config, &["`auto`, `spirv`, `c`"])
        });
    }

    #[test]
    #[ignore = "needs the cpu target of the rig"]
    fn a_process_exits_while_a_kernel_outlasts_the_time_limit() {
        #[kernel]
        fn count(kc: &KernelContext, counts: &[Atomic<u32>]) {
            while counts[kc.global_id().x].fetch_add(1) < 2_000_000 {}
        }

        rig::isolate(&[], || {
            let limit = std::time::Duration::from_millis(10);
            let acc = Accelerator::builder().device("opencl").time_limit(limit).build().unwrap();
            let mut counts = acc.buffer::<u32>(64).unwrap();
            assert_fails(acc.compute(|cc| cc.dispatch(NdRange::d1(64), count(&mut counts))), ErrorKind::Timeout, &[]);
            std::process::exit(0);
        });
    }

    #[test]
    #[ignore = "needs the cpu target of the rig"]
    fn a_group_may_need_megabytes_of_stack() {
        #[kernel(local = [256])]
        fn hoard(kc: &KernelContext, data: &mut [u32]) {
            let (i, mut own) = (kc.global_id().x, [0u32; 2560]);
            own[data[i] as usize] = 7;
            kc.barrier();
            data[i] = own[i % 2];
        }

        rig::isolate(&[], || {
            let acc = Accelerator::builder().device("opencl").build().unwrap();
            let mut data = acc.buffer::<u32>(1 << 16).unwrap();
            acc.compute(|cc| cc.dispatch(NdRange::d1(1 << 16), hoard(&mut data))).unwrap();
            assert!(data.to_vec().unwrap() == [7, 0].repeat(1 << 15));
        });
    }
}
