//! The hosts in `examples/`.

use std::path::PathBuf;
use std::process::Command;

use crate::client::matmul_spirv;
use crate::{assert_mentions, cc, in_crate, our_plugin, rig, scratch, ze_cpu};

const RIGHT: &str = "product is right";
const FAULT: &str = "kernel `matmul` faulted at <model text>:9";

fn run(mut host: Command, kernel: PathBuf) -> String {
    rig::run(host.arg(our_plugin()).arg(kernel), rig::TIME_LIMIT).assert_success().stdout.clone()
}

#[test]
#[ignore = "needs the rig"]
fn rig_cpu_the_c_host_multiplies_matrices() {
    let (host, module) = (cc("examples/host.c", "host", &["-ldl"]), scratch("matmul.spv"));
    std::fs::write(&module, matmul_spirv()).unwrap();
    for pose in ze_cpu::POSES {
        let host = || {
            let mut command = rig::program(&host);
            command.env("ZE_CPU_POSE", pose);
            command
        };
        assert_mentions(run(host(), in_crate("examples/matmul.zehat")), &["level-zero-plugin", RIGHT, FAULT]);
        assert_mentions(run(host(), module.clone()), &[RIGHT]);
    }
}

#[test]
#[ignore = "needs the rig, and JAVA_HOME set to a JDK of version 22 or later"]
fn jdk_the_java_host_multiplies_matrices() {
    let home = PathBuf::from(std::env::var_os("JAVA_HOME").expect("JAVA_HOME"));
    let mut java = rig::program(home.join("bin/java"));
    java.arg("--enable-native-access=ALL-UNNAMED").arg(in_crate("examples/Host.java"));
    assert_mentions(run(java, in_crate("examples/matmul.zehat")), &["level-zero-plugin", RIGHT, FAULT]);
}
