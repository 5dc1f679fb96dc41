//! What the proofs cost the host: once for a kernel, once for a variant, and at each dispatch.
//!
//! `cargo bench --bench proofs`

use std::hint::black_box;
use std::time::{Duration, Instant};

use zehat::model::passes::{ArgumentFact, LaunchFacts, Plan, Variant};
use zehat::model::{Target, Verified, text};

const SIDE: u64 = 1024;

/// Each takes three buffers of `SIDE * SIDE` elements and `SIDE`.
const KERNELS: [(&str, [u64; 3], &str); 4] = [
    ("add", [SIDE, 1, 1], "let i = global_id.x; if i < n { c[i] = a[i] + b[i]; }"),
    (
        "matmul",
        [SIDE, SIDE, 1],
        "var sum: f32;
         for k in 0..n { sum = mul_add(a[global_id.y * n + k], b[k * n + global_id.x], sum); }
         c[global_id.y * n + global_id.x] = sum;",
    ),
    (
        "stencil",
        [SIDE, SIDE, 1],
        "let x = global_id.x; let y = global_id.y; let i = y * n + x;
         if (x > 0) & (y > 0) & (x + 1 < n) & (y + 1 < n) { c[i] = a[i - 1] + a[i + 1] + a[i - n] + a[i + n]; }",
    ),
    (
        "matmul 8x8",
        [SIDE / 8, SIDE / 8, 1],
        "private sum: [f32; 64]; for j in 0..64 { sum[j] = 0.0; }
         let row = global_id.y * 8; let col = global_id.x * 8;
         for k in 0..n { for j in 0..64 { sum[j] = mul_add(a[(row + j / 8) * n + k], b[k * n + col + j % 8], sum[j]); } }
         for j in 0..64 { c[(row + j / 8) * n + col + j % 8] = sum[j]; }",
    ),
];

fn median(rounds: usize, mut work: impl FnMut()) -> Duration {
    let time = |_| {
        let start = Instant::now();
        work();
        start.elapsed()
    };
    let mut times: Vec<_> = (0..rounds).map(time).collect();
    times.sort();
    times[rounds / 2]
}

fn main() {
    println!("{:<12}{:>12}{:>12}{:>12}", "kernel", "analysis", "lowering", "dispatch");
    for (name, global, body) in KERNELS {
        let text = format!("zehat 1 kernel k(a: &[f32], b: &[f32], c: &mut [f32], n: u64) {{ {body} }}");
        let source = Verified::new(text::parse(&text).unwrap()).unwrap();
        let buffer = ArgumentFact::Memory { len: SIDE * SIDE, offset: 0 };
        let arguments = [buffer, buffer, buffer, ArgumentFact::Scalar(SIDE)];
        let facts = LaunchFacts { global, local: [32, 1, 1], arguments: &arguments };
        let (plan, mut variant) = (Plan::new(source.clone()), Variant::default());

        let analysis = median(11, || Plan::new(source.clone()).choose(&facts, &mut variant));
        let dispatch = median(101, || (0..1000).for_each(|_| plan.choose(black_box(&facts), &mut variant))) / 1000;
        let lowering = median(11, || assert!(!plan.lower(&variant, &Target::default()).unwrap().may_fault));
        println!("{name:<12}{analysis:>12.2?}{lowering:>12.2?}{dispatch:>12.0?}");
    }
}
