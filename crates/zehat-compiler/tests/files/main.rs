//! What the passes and the generators make of kernels, recorded in the kernels' own files.
//!
//! `UPDATE_EXPECT=1 cargo test -p zehat-compiler --test files` records them anew. Read the difference: these tests
//! show a change, and do not judge it. The `passes` tests of `zehat` run the same files in the interpreter.

mod case;

use std::path::Path;

use case::{Case, SECTION, cases};
use rspirv::binary::Disassemble;
use zehat_compiler::codegen::{opencl_c, spirv};
use zehat_compiler::{ArgumentFact, LaunchFacts, Plan, Refusal, Target, Variant};
use zehat_ir::{BinaryOp, Expr, Op, ParamKind, UnaryOp, text, walk, walk_mut};

fn cases_in(folder: &str) -> Vec<Case> {
    cases(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/files").join(folder))
}

/// `sections` gives the title and the text of each thing that is made of a case for a target.
fn compare(folder: &str, sections: fn(&Case, &Target) -> Vec<(&'static str, String)>) {
    for case in cases_in(folder) {
        let mut whole = format!("{}\n", case.input);
        for (name, target) in case.targets() {
            for (title, text) in sections(&case, &target) {
                whole += &format!("\n{SECTION}{title} for {name}\n{}\n", text.trim_end());
            }
        }
        println!("{}", case.path.display());
        expect_test::expect_file![case.path].assert_eq(&whole);
    }
}

fn variant(case: &Case, plan: &Plan) -> Variant {
    let mut variant = Variant::default();
    if let Some(case::Launch { global, local, arguments }) = case.launch() {
        let facts = plan.source().params.iter().zip(arguments).map(|((_, param), number)| match param.kind {
            ParamKind::Scalar { .. } => ArgumentFact::Scalar(number),
            ParamKind::Memory(_) => ArgumentFact::Memory { len: number, offset: 0 },
        });
        plan.choose(&LaunchFacts { global, local, arguments: &facts.collect::<Vec<_>>() }, &mut variant);
        variant.follows_no_fault = true;
    }
    variant
}

#[test]
fn passes() {
    compare("passes", |case, target| {
        let plan = Plan::new(case.kernel());
        let lowered = match plan.lower(&variant(case, &plan), target) {
            Ok(lowered) => lowered,
            Err(Refusal::Invalid(why) | Refusal::Unsupported(why)) => return vec![("refused", why)],
        };
        let checks = lowered.may_fault.then(|| ("checks that remain", lowered.remaining_checks()));
        let mut kernel = lowered.kernel.into_inner();
        walk_mut(&mut kernel.body, &mut |statement| statement.location = None);
        checks.into_iter().chain([("lowered", text::print(&kernel))]).collect()
    });
}

/// These kernels are written already lowered, so that no change of a pass shows in them.
#[test]
fn generators() {
    compare("generators", |case, target| {
        let kernel = case.kernel();
        let c = opencl_c::generate(&kernel, target).map(|output| String::from_utf8(output.code).unwrap());
        let module = spirv::generate(&kernel, target).map(|output| rspirv::dr::load_bytes(output.code).unwrap());
        [("OpenCL C", c), ("SPIR-V", module.map(|module| module.disassemble()))]
            .map(|(title, text)| (title, text.unwrap_or_else(|error| format!("refused: {error}"))))
            .into()
    });
}

/// The generators take most operators from the table, so no `match` tells of one that they cannot translate.
#[test]
fn each_operator_is_in_a_file_of_the_generators() {
    let (mut unary, mut binary) = (UnaryOp::ALL.to_vec(), BinaryOp::ALL.to_vec());
    for case in cases_in("generators") {
        walk(&case.kernel().body, &mut |statement| match statement.op {
            Op::Let { expr: Expr::Unary(op, _), .. } => unary.retain(|other| *other != op),
            Op::Let { expr: Expr::Binary(op, ..), .. } => binary.retain(|other| *other != op),
            _ => {}
        });
    }
    assert!(unary.is_empty() && binary.is_empty(), "no file has {unary:?} {binary:?}");
}
