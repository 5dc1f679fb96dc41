//! What Intel's front end makes of `foreign.cl`, through Level Zero and through OpenCL.

use std::path::{Path, PathBuf};

use zehat::ErrorKind::{InvalidArgument, Unsupported};
use zehat::SpirvKernel;
use zehat::prelude::*;

use crate::kernels::assert_fails;
use crate::rig;

fn folder(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("foreign-{name}-{}", std::process::id()));
    std::fs::create_dir_all(&folder).unwrap();
    folder
}

/// The module that `ocloc` makes with one macro defined.
fn module(define: &str) -> Vec<u8> {
    let (folder, mut ocloc) = (folder(define), rig::tool("ocloc"));
    ocloc.args(["compile", "-file", concat!(env!("CARGO_MANIFEST_DIR"), "/tests/level_zero/foreign.cl")]);
    ocloc.args(["-device", "dg2", "-spv_only", "-output", "foreign", "-output_no_suffix", "-options"]);
    rig::run(ocloc.arg(format!("-D{define}")).current_dir(&folder), rig::TIME_LIMIT).assert_success();
    let module = std::fs::read(folder.join("foreign.spv")).unwrap();
    std::fs::remove_dir_all(folder).unwrap();
    module
}

fn kernel(module: &[u8], name: &str) -> zehat::Result<SpirvKernel> {
    // SAFETY: `ocloc` made the module.
    unsafe { SpirvKernel::new(module, name) }
}

/// What the two kernels write, in views that do not start their buffers.
fn run(acc: &Accelerator, module: &[u8]) -> (Vec<i64>, Vec<u8>) {
    let mut padded = [0u8; 48];
    (padded[0], padded[28], padded[36], padded[40], padded[47]) = (6, 7, 8, 9, 1);
    let (mut out, mut small) = (acc.buffer::<i64>(61).unwrap(), acc.buffer::<u8>(5).unwrap());
    let input = acc.buffer_from(&[0, 20, 21, 22, 23]).unwrap();
    let (by_value, bytes) = (kernel(module, "by_value").unwrap(), kernel(module, "bytes").unwrap());
    let recording = acc.record(|cc| {
        let (mut out, input, mut small) = (out.view_mut(1..)?, input.view(1..)?, small.view_mut(3..)?);
        // SAFETY: the views have room for what these ranges write.
        let (by_value, bytes) = unsafe { (by_value.launch(), bytes.launch()) };
        let vectors = by_value.buffer_mut(&mut out).buffer(&input).value([1.0f32, 0.0, 0.0, 2.0]).value([3, 0, 4, 0]);
        let structs = vectors.value([0i16, -5]).value(padded).local(16).value([10u8, 11, 0, 0, 1]);
        cc.dispatch(NdRange::d1(4), structs.value(std::array::from_fn::<i64, 16, _>(|k| 100 + k as i64)).scalar(2))?;
        cc.dispatch(NdRange::d1(2), bytes.buffer_mut(&mut small).scalar(9u64))
    });
    recording.unwrap().replay().unwrap();
    (out.to_vec().unwrap(), small.to_vec().unwrap())
}

fn expected() -> (Vec<i64>, Vec<u8>) {
    let seen = |i: i64| [1, 2, 3, 4, -5, 6, 7, 8, 9 + (1 << 56), 10, 11 + (1 << 24), 100, 115, 23 - i, 2 * (3 - i)];
    (Vec::from_iter([0].into_iter().chain((0..4).flat_map(seen))), vec![0, 0, 0, 9, 9])
}

#[test]
#[ignore = "needs the rig"]
#[cfg(unix)]
fn pocl_takes_it_through_its_translator() {
    use std::os::unix::fs::PermissionsExt;
    // PoCL starts the translator as a program, and that of the rig needs the rig's libraries.
    let script = Path::new(env!("CARGO_TARGET_TMPDIR")).join("llvm-spirv");
    if !rig::is_isolated() {
        let text = "#!/bin/sh\nexec $ZEHAT_RIG_START \"$ZEHAT_RIG_TOOLS\"/../../../pocl/usr/bin/llvm-spirv-* \"$@\"\n";
        std::fs::write(&script, text).unwrap();
        std::fs::set_permissions(&script, std::fs::Permissions::from_mode(0o755)).unwrap();
    }
    rig::isolate(&[("POCL_PATH_LLVM_SPIRV", script.to_str().unwrap())], || {
        assert_eq!(run(&Accelerator::builder().device("opencl").build().unwrap(), &module("PLAIN")), expected());
    });
}

#[test]
#[ignore = "needs the rig"]
fn pocl_with_no_translator_says_what_to_install() {
    rig::isolate(&[("POCL_PATH_LLVM_SPIRV", "no-such-translator"), ("POCL_KERNEL_CACHE", "0")], || {
        let acc = Accelerator::builder().device("opencl").build().unwrap();
        let (bytes, mut small) = (kernel(&module("PLAIN"), "bytes").unwrap(), acc.buffer::<u8>(2).unwrap());
        // SAFETY: it is only compiled.
        let launch = unsafe { bytes.launch() }.buffer_mut(&mut small).scalar(9u64);
        assert_fails(acc.prepare(launch), zehat::ErrorKind::Compile, "needs the program llvm-spirv");
    });
}

#[test]
#[ignore = "needs the rig"]
fn rig_cpu_vectors_and_structs_pass_by_value_through_both_apis() {
    for (device, route) in [("level-zero", "auto"), ("opencl", "auto"), ("opencl", "c")] {
        rig::isolate(&[("ZEHAT_OPENCL_ROUTE", route)], || {
            let dump = folder("dump");
            let acc = Accelerator::builder().device(device).dump(&dump).build().unwrap();
            assert_eq!(run(&acc, &module("PLAIN")), expected());
            let files = std::fs::read_dir(&dump).unwrap().map(|file| file.unwrap().path());
            let modules = Vec::from_iter(files.filter(|path| path.extension().unwrap() == "spv"));
            assert_eq!(modules.len(), 2);
            for module in modules {
                rig::run(rig::tool("spirv-val").arg(module), rig::TIME_LIMIT).assert_success();
            }
            std::fs::remove_dir_all(dump).unwrap();
        });
    }
}

#[test]
#[ignore = "needs the rig"]
fn rig_build_intels_compiler_takes_values() {
    let acc = Accelerator::builder().device("level-zero").build().unwrap();
    let module = module("PLAIN");
    if acc.device().spirv_version() < (module[6], module[5]) {
        // SAFETY: the launch is refused.
        let (launch, mut out) = (unsafe { kernel(&module, "bytes").unwrap().launch() }, acc.buffer::<u8>(1).unwrap());
        assert_fails(acc.prepare(launch.buffer_mut(&mut out).scalar(0u64)), Unsupported, "takes up to 1.2");
        return;
    }
    run(&acc, &module);
    assert_eq!(acc.statistics().dispatches, 2);
}

#[test]
#[ignore = "needs the rig"]
fn rig_cpu_what_cannot_be_passed_is_refused() {
    let module = module("REFUSED");
    assert_fails(kernel(&module, "huge"), Unsupported, "302 words of 8 bytes, over the limit of 255");
    assert_fails(kernel(&module, "image"), Unsupported, "parameter 2");
    let acc = Accelerator::builder().device("opencl").build().unwrap();
    let (mut out, input) = (acc.buffer::<i64>(60).unwrap(), acc.buffer::<i32>(4).unwrap());
    // SAFETY: the launch is refused.
    let launch = unsafe { kernel(&module, "by_value").unwrap().launch() }.buffer_mut(&mut out).buffer(&input);
    let launch = (0..6).fold(launch.value([0f32; 4]).value([0i32; 3]), |launch, _| launch.scalar(0));
    assert_fails(acc.prepare(launch), InvalidArgument, "of 12 bytes; give `value` a vector or a struct of 16 bytes");

    let mut future = module.clone();
    future[5] = 9;
    // SAFETY: as above.
    let launch = unsafe { kernel(&future, "bytes").unwrap().launch() }.buffer_mut(&mut out).scalar(0u64);
    assert_fails(acc.prepare(launch), Unsupported, "SPIR-V 1.9");
}
