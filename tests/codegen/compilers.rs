//! The generated code before validators and real compilers.

use std::path::PathBuf;

use zehat::codegen::{opencl_c, spirv};
use zehat::model::*;

use crate::device::Device;
use crate::program::{Case, Program, unchecked};
use crate::{cases, random, reference, rig};

pub fn rich_target() -> Target {
    Target {
        f64: true,
        f16: true,
        atomics64: true,
        f32_atomics: FloatAtomics::ALL,
        f64_atomics: FloatAtomics::ALL,
        shuffles: Shuffles::Intel,
        sub_group_sizes: vec![16, 32],
        dot4: true,
        spirv_version: (1, 2),
        ..Target::default()
    }
}

fn all_cases(target: &Target) -> impl Iterator<Item = Case> + use<> {
    cases::independent(target).into_iter().chain([cases::cooperative(target).0])
}

/// More entries than one instruction can hold.
fn long_table() -> Case {
    let mut program = Program::new("long_table", 32);
    let values = (0..70_000).map(|entry| Constant::from_int(Type::U8, entry % 251)).collect();
    let table = program.memory("table", Storage::Table { ty: Type::U8, values });
    let index = program.input(Type::U32, |item| item as u64 * 2258);
    let entry = program.read(Type::U8, 1, unchecked(table, index))[0];
    program.output("entry", entry, 0);
    program.finish()
}

fn scratch_file(name: &str, bytes: &[u8]) -> PathBuf {
    let path = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(name);
    std::fs::write(&path, bytes).unwrap();
    path
}

fn check_results(device: &Device, cases: impl IntoIterator<Item = Case>) {
    let wrong: Vec<String> =
        cases.into_iter().flat_map(|case| reference::mismatches(&case, &device.run(&case))).collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

fn check_everything(device: &Device) {
    check_results(device, cases::independent(&device.target));
    let (case, expected) = cases::cooperative(&device.target);
    for (position, actual) in device.run(&case).into_iter().enumerate() {
        let (column, item) = (position / case.items, position % case.items);
        assert_eq!(actual as usize, expected(column, item), "{} of work-item {item}", case.columns[column].label);
    }
}

/// With the helpers that stand in for what OpenCL C lacks.
fn opencl_c_device() -> Device {
    let mut device = Device::open("opencl");
    (device.target.f32_atomics, device.target.f64_atomics, device.target.dot4) =
        (FloatAtomics::ALL, FloatAtomics::ALL, true);
    device
}

#[test]
#[ignore = "needs the rig"]
fn rig_cpu_spirv_is_valid() {
    // That environment knows no extension, and SPIR-V 1.0 is all that a plain kernel needs.
    let plain = Target { spirv_version: (1, 0), explicit_offsets: true, ..Target::default() };
    for (target, environment) in [(plain, "opencl1.2"), (rich_target(), "spv1.1")] {
        for case in all_cases(&target).chain([long_table()]).chain((2..6).map(|seed| random::control_flow(seed, 20))) {
            let file = scratch_file(
                &format!("codegen-{}.spv", std::process::id()),
                &spirv::generate(&case.kernel, &target).unwrap().code,
            );
            rig::run(rig::tool("spirv-val").args(["--target-env", environment]).arg(file), rig::TIME_LIMIT)
                .assert_success();
        }
    }
}

#[test]
#[ignore = "needs the rig"]
fn rig_cpu_spirv_computes_the_model() {
    let mut device = Device::open("level-zero");
    device.target.f16 = true;
    check_everything(&device);
    device.target.f16 = false;
    check_results(&device, cases::independent(&device.target).into_iter().step_by(2).take(2).chain([long_table()]));
}

#[test]
#[ignore = "needs the rig"]
fn rig_cpu_opencl_computes_the_model_by_both_routes() {
    rig::isolate(&[("ZEHAT_OPENCL_ROUTE", "c")], || check_everything(&opencl_c_device()));
    rig::isolate(&[("ZEHAT_OPENCL_ROUTE", "spirv")], || check_everything(&Device::open("opencl")));
}

#[test]
#[ignore = "needs PoCL, or another OpenCL device that is given OpenCL C"]
fn pocl_opencl_c_computes_the_model() {
    check_everything(&opencl_c_device());
}

#[test]
#[ignore = "needs the rig"]
fn rig_cpu_many_random_kernels_compute_the_model() {
    check_results(&Device::open("opencl"), (2..60).map(|seed| random::control_flow(seed, 12)));
}

#[test]
#[ignore = "needs the rig"]
fn rig_build_intel_takes_the_spirv() {
    let device = Device::open("level-zero");
    all_cases(&device.target).for_each(|case| _ = device.build(&case));
}

#[test]
#[ignore = "needs the rig"]
fn rig_cpu_intel_takes_the_opencl_c_for_a_gpu() {
    let target = rich_target();
    for case in [cases::cooperative(&target).0, cases::independent(&target).remove(1)] {
        let file = scratch_file("codegen.cl", &opencl_c::generate(&case.kernel, &target).unwrap().code);
        let mut ocloc = rig::tool("ocloc");
        ocloc.args(["compile", "-device", "bmg", "-options", "-cl-std=CL1.2", "-out_dir", env!("CARGO_TARGET_TMPDIR")]);
        rig::run(ocloc.arg("-file").arg(file), rig::TIME_LIMIT).assert_success();
    }
}

#[test]
#[ignore = "needs the rig"]
fn rig_cpu_fast_math_shortens_the_machine_code_of_functions() {
    let instructions = |attribute: &str, is_spirv: bool| {
        let body = "x[global_id.x, unchecked] = ln(exp(sin(x[global_id.x, unchecked])));";
        let kernel = text::parse(&format!("zehat 1 kernel k(x: &mut [f32]) sub_group(16) {attribute} {{ {body} }}"));
        let generate = if is_spirv { spirv::generate } else { opencl_c::generate };
        let code = generate(&Verified::new(kernel.unwrap()).unwrap(), &rich_target()).unwrap().code;
        let name = format!("functions-{attribute}-{is_spirv}");
        let ocloc = |arguments: &[&str]| {
            let mut ocloc = rig::tool("ocloc");
            ocloc.current_dir(env!("CARGO_TARGET_TMPDIR")).args(arguments).args(["-device", "dg2"]);
            rig::run(&mut ocloc, rig::TIME_LIMIT).assert_success();
        };
        let file = scratch_file(&name, &code);
        let compile = ["compile", "-file", &name, "-output", &name, "-output_no_suffix", "-spirv_input"];
        ocloc(&compile[..compile.len() - usize::from(!is_spirv)]);
        ocloc(&["disasm", "-file", &format!("{name}.bin"), "-dump", &format!("{name}.dump")]);
        std::fs::read_to_string(file.with_extension("dump").join(".text.k.asm")).unwrap().lines().count()
    };
    for is_spirv in [true, false] {
        let (exact, fast) = (instructions("", is_spirv), instructions("fast_math", is_spirv));
        println!("{exact} lines of assembly became {fast}");
        assert!(fast * 4 < exact);
    }
}
