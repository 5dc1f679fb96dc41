//! Small C libraries for the OpenCL loader to load, and a kernel to try devices with.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use zehat::prelude::*;

use crate::rig;

#[kernel]
pub fn accumulate(kc: &KernelContext, step: &[u32], total: &mut [u32]) {
    let i = kc.global_id().x;
    total[i] += step[i];
}

/// Runs one kernel and checks its result.
pub fn compute_on(acc: &Accelerator) -> zehat::Result<()> {
    let (step, mut total) = (acc.buffer_from(&[1, 2, 3])?, acc.buffer_from(&[10, 20, 30])?);
    acc.compute(|cc| cc.dispatch(NdRange::d1(3), accumulate(&step, &mut total)))?;
    assert_eq!(total.to_vec()?, [11, 22, 33]);
    Ok(())
}

/// A folder that only the calling test, and the children that it starts, use.
pub fn folder() -> PathBuf {
    let test = std::thread::current().name().unwrap().replace(':', "-");
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("opencl").join(rig::target()).join(test);
    std::fs::create_dir_all(&folder).unwrap();
    folder
}

/// Builds `tests/opencl/SOURCE.c` with one macro defined, unless the parent process has, and returns the library's path.
pub fn library(source: &str, define: &str) -> String {
    let library = folder().join(format!("{source}-{define}.so")).into_os_string().into_string().unwrap();
    if !rig::is_isolated() {
        let source = format!("{}/tests/opencl/{source}.c", env!("CARGO_MANIFEST_DIR"));
        let mut compiler = Command::new("cc");
        compiler.args(["-shared", "-fPIC", &format!("-D{define}"), &source, "-o", &library]);
        rig::run(&mut compiler, Duration::from_secs(120)).assert_success();
    }
    library
}
