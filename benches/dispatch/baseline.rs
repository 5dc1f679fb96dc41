//! Builds and runs `dispatch.c`.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::Result;

#[path = "../../tests/support/rig.rs"]
mod rig;

pub struct Baseline {
    program: PathBuf,
    module: PathBuf,
}

impl Baseline {
    pub fn build(device: &zehat::Device) -> Result<Self> {
        let sources = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/dispatch");
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR"));
        let (program, module) = (folder.join("dispatch"), folder.join("dispatch.spv"));

        let mut cc = Command::new("cc");
        cc.arg("-O2").arg(sources.join("dispatch.c")).arg("-o").arg(&program);
        let mut ocloc = Command::new("ocloc");
        if let Some(tools) = std::env::var_os("ZEHAT_RIG_TOOLS").map(PathBuf::from) {
            cc.arg("-I").arg(tools.join("../include")).arg("-L").arg(tools.join("../lib/x86_64-linux-gnu"));
            cc.arg("-Wl,--allow-shlib-undefined");
            ocloc = rig::tool("ocloc");
        }
        output_of(cc.arg("-lze_loader"))?;
        ocloc.args(["compile", "-spv_only", "-output_no_suffix", "-output", "dispatch"]);
        ocloc.args(["-device", device.family().unwrap_or("dg2"), "-file"]).arg(sources.join("dispatch.cl"));
        output_of(ocloc.current_dir(folder))?;
        Ok(Self { program, module })
    }

    /// Its median microseconds for a launch.
    pub fn run(&self) -> Result<f64> {
        Ok(output_of(rig::program(&self.program).arg(&self.module))?.trim().parse()?)
    }
}

fn output_of(command: &mut Command) -> Result<String> {
    let output = command.output().map_err(|error| format!("cannot start {command:?}: {error}"))?;
    let [stdout, stderr] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    if output.status.success() {
        Ok(stdout.into())
    } else {
        Err(format!("{command:?} failed\n{stdout}{stderr}").into())
    }
}
