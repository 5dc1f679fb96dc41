//! What the front end writes literally comes out as a person would write it.

use zehat::backend::interpret::{Given, Run};
use zehat::model::passes::Lowered;
use zehat::model::{Expr, Op, Storage};

use crate::{agree, count, lower, plain, plan};

fn simplified(body: &str) -> Lowered {
    let plan =
        plan(&format!("kernel k(x: &[f32], out: &mut [f32], n: u64 specialize) {{ let i = global_id.x; {body} }}"));
    let x: Vec<_> = (0..64u8).map(f32::from).collect();
    let run = Run::new([4, 1, 1], [4, 1, 1], vec![Given::buffer(&x), Given::buffer(&[0f32; 4]), Given::Scalar(3)]);
    agree(&plan, &run, &plain()).unwrap();
    lower(&plan, &run, &plain())
}

fn loops(lowered: &Lowered) -> usize {
    count(&lowered.kernel, |op| matches!(op, Op::For { .. }))
}

#[test]
fn small_loops_over_private_arrays_leave_only_registers() {
    let lowered = simplified(
        "private sums: [f32; 16];
         for j in 0..16 { sums[j] = 0.0; }
         for k in 0..i { for r in 0..4 { for c in 0..4 { sums[r * 4 + c] = mul_add(x[k + r], x[c], sums[r * 4 + c]); } } }
         var total: f32; for j in 0..16 { total = total + sums[j]; } out[i] = total;",
    );
    let kernel = &lowered.kernel;
    let is_private =
        |op: &Op| op.access().is_some_and(|it| matches!(kernel.memories[it.memory].storage, Storage::Private { .. }));
    assert_eq!((loops(&lowered), count(kernel, is_private)), (1, 0));
    assert_eq!(count(kernel, |op| matches!(op, Op::Let { expr: Expr::MulAdd(..), .. })), 16);
}

#[test]
fn other_loops_unroll_only_on_request_even_to_a_specialised_bound() {
    let body = "var sum: f32; for k in 0..n * 2 UNROLL { if x[k] == 1.0 { continue; } if k > i { break; } sum = sum + x[k]; } out[i] = sum;";
    assert_eq!(loops(&simplified(&body.replace("UNROLL", ""))), 1);
    assert_eq!(loops(&simplified(&body.replace("UNROLL", "unroll"))), 0);
}

#[test]
fn labelled_blocks_become_branches() {
    let lowered = simplified(
        "var v: f32; 'm: { if i == 0 { v = x[1]; break 'm; } if i == 1 { v = x[2]; break 'm; } v = x[3]; } out[i] = v;",
    );
    assert_eq!(count(&lowered.kernel, |op| matches!(op, Op::Block { .. } | Op::Break(_))), 0);
}

#[test]
fn what_is_repeated_or_unused_goes_but_its_faults_stay() {
    let lowered =
        simplified("var unused: f32; for k in 0..i { unused = unused + 1.0; } out[i] = x[i * 2] + x[i * (1 + 1)];");
    // The other load is of the fault record.
    assert_eq!((loops(&lowered), count(&lowered.kernel, |op| matches!(op, Op::Load { .. }))), (0, 2));
    assert!(simplified("let unused = x[x[i] as u64];").may_fault);
}
