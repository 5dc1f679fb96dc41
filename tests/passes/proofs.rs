//! What must be proved, and what must not be.

use zehat::backend::interpret::{Given, Run};
use zehat::model::passes::{ArgumentFact, LaunchFacts, Plan, Variant};
use zehat::model::{Op, Type};

use crate::{agree, count, lower, plain, plan};

const N: u64 = 12;
const W: u64 = 4;

fn kernel(body: &str) -> Plan {
    plan(&format!(
        "kernel k(x: &[u32], out: &mut [u32], n: u64, w: u64, d: i32) {{ let i = global_id.x; var sum: u32; {body} out[i] = sum; }}"
    ))
}

/// `x` counts up from zero, modulo five. `d` is -1.
fn launch(items: u64, len: u64) -> Run {
    let x: Vec<_> = (0..len as u32).map(|at| at % 5).collect();
    let scalars = [N, W, u32::MAX.into()].map(Given::Scalar);
    Run::new(
        [items, 1, 1],
        [4, 1, 1],
        [&[Given::buffer(&x), Given::buffer(&vec![0u32; items as usize])][..], &scalars].concat(),
    )
}

#[test]
fn common_indices_are_proved_up_to_the_last_element() {
    // The body, the work-items, and the least length that it needs.
    let cases = [
        ("sum = x[i];", 10, 10),
        ("if i < n { sum = x[i]; }", 15, N),
        ("if i >= n { return; } sum = x[i];", 15, N),
        ("var ok = false; if i < n { ok = out[i] == 0; } if ok { sum = x[i]; }", 15, N),
        ("for j in i..n step global_size.x { sum = sum + x[j]; }", 5, N),
        ("var j = i; loop { if j >= n { break; } sum = sum + x[j]; j = j + global_size.x; }", 5, N),
        ("var j = i as i32; loop { if j >= n as i32 { break; } sum = sum + x[j as u64]; j = j + 5; }", 5, N),
        ("var s = n; loop { if s == 0 { break; } sum = sum + x[s]; s = s / 2; }", 5, N + 1),
        ("for k in 0..n { sum = sum + x[i * n + k] + x[k * 3 + i]; }", 3, 3 * N),
        ("for k in 0..n { sum = sum + x[n - 1 - k]; }", 3, N),
        ("for k in 0..n step 5 { sum = sum + x[k + 4]; }", 3, 15),
        ("for k in 0..n step w { for j in 0..w { sum = sum + x[k + j]; } }", 3, N),
        ("for k in i..n { sum = sum + x[i]; }", 15, N),
        ("for k in 0..i { sum = sum + x[k]; }", 15, 14),
        ("sum = x[i / w];", 13, 4),
        ("sum = x[i % w];", 13, W),
        ("sum = x[i / w * w + i % w];", 13, 13),
        ("sum = x[i % w * 3 + i / w];", 12, 12),
        ("if i / w < 3 { sum = x[i]; }", 15, 12),
        ("sum = x[(i >> 2) * 8 + (i & 3)];", 8, 12),
        ("sum = x[min(i + 2, n - 1)];", 15, N),
        ("sum = x[max(i, 1) - 1];", 15, 14),
        ("var j = i; if i + 1 < n { j = i + 1; } else { j = n - 1; } sum = x[j];", 15, N),
        ("sum = x[select(i > 0, i - 1, 0)];", 15, 14),
        ("sum = x[min(max(i as i32 + d, 0), n as i32 - 1) as u64];", 15, N),
        ("let j = (i as i32 + d) as u64; if j < n { sum = x[j]; }", 15, N),
        ("sum = x[((i as u32) * (w as u32) + 1) as u64];", 5, 18),
        ("let left = (i as u32 - 1) as u64; if i > 0 { sum = x[left]; }", 5, 4),
        ("if (i > 0) & (i + 1 < n) { sum = x[i - 1] + x[i + 1]; }", 15, N),
        ("if (i == 0) | (i == n - 1) { return; } sum = x[i - 1] + x[i + 1];", N, N),
        ("if 2 * i + 1 < n { sum = x[i]; }", 15, 6),
        ("sum = x[(i * 2654435761 + 3) as u32 as u64 % w];", 15, W),
        ("var side: u64; for k in 0..n { sum = sum + x[side * w + 3]; side = side ^ 1; }", 2, 8),
        ("if n > w { sum = x[i]; } else { sum = x[i + 100]; }", 5, 5),
        ("for k in 0..n / 5 + ((n % 5 != 0) as u64) { sum = sum + x[k]; }", 2, 3),
        ("check(i < n + 4); let a, b, c, e = x[i * 4]; sum = a + e;", 3, 12),
        (
            "let start = i * n; check.range(start, len(x), len(x)); check.range(0, n, len(x) - start);
             for k in 0..n { check.index(k, n); sum = sum + x[start + k, unchecked]; }",
            3,
            3 * N,
        ),
    ];
    for (body, items, least) in cases {
        let (plan, enough, short) = (kernel(body), launch(items, least), launch(items, least - 1));
        assert_eq!(lower(&plan, &enough, &plain()).remaining_checks(), "", "{body}");
        agree(&plan, &enough, &plain()).unwrap();
        assert!(
            short
                .clone()
                .chosen(&plan, &plain())
                .is_err_and(|error| error.to_string().contains("out of range for length")),
            "{body}"
        );
    }
}

#[test]
fn indices_that_follow_the_length_are_proved_at_any_length() {
    let bodies = [
        "if i >= len(x) { return; } sum = x[i];",
        "sum = x[min(i, len(x) - 1)];",
        "let a, b, c, e = x[min(i / 4, len(x) / 4 - 1) * 4]; sum = a + e;",
        "sum = x[(x[0] as u64 + i) % len(x)];",
        "let j = x[0] as u64 + i; if j < len(x) { sum = x[j]; }",
        "if group_id.x * 4 + 4 <= len(x) { sum = x[group_id.x * 4 + local_id.x]; }",
        "var low: u64; var high = len(x);
         loop { if low >= high { break; } let middle = low + (high - low) / 2;
                if x[middle] < 3 { low = middle + 1; } else { high = middle; } } sum = low as u32;",
    ];
    for (body, len) in bodies.into_iter().flat_map(|body| [4, 7, 100].map(|len| (body, len))) {
        let (plan, run) = (kernel(body), launch(20, len));
        assert_eq!(lower(&plan, &run, &plain()).remaining_checks(), "", "{body}");
        agree(&plan, &run, &plain()).unwrap();
    }
}

#[test]
fn a_gather_keeps_only_its_own_check() {
    let plan = kernel("let j = x[i];\nsum = x[j];\n");
    assert_eq!(lower(&plan, &launch(8, 8), &plain()).remaining_checks(), "<model text>:2: index\n");
}

/// Whether checks remain in a launch that is too large to run, and whether it indexes in 32 bits.
fn vast(body: &str, items: u64, len: u64, n: u64) -> (bool, bool) {
    let (plan, mut variant) = (kernel(body), Variant::default());
    let memory = |len| ArgumentFact::Memory { len, offset: 0 };
    let arguments =
        [memory(len), memory(items), ArgumentFact::Scalar(n), ArgumentFact::Scalar(1), ArgumentFact::Scalar(0)];
    plan.choose(&LaunchFacts { global: [items, 1, 1], local: [1; 3], arguments: &arguments }, &mut variant);
    let lowered = plan.lower(&variant, &plain()).unwrap();
    let is_narrow = |op: &Op| {
        op.access()
            .is_some_and(|access| access.memory.index() == 0 && lowered.kernel.type_of(access.index) == Type::U32)
    };
    (lowered.may_fault, count(&lowered.kernel, is_narrow) > 0)
}

#[test]
fn overflow_proves_nothing_and_large_buffers_keep_wide_indices() {
    assert_eq!(vast("sum = x[i * n];", 1 << 10, 1 << 30, 1 << 20), (false, true));
    assert_eq!(vast("sum = x[i * n];", 1 << 20, 1 << 40, 1 << 20), (false, false));
    for n in [1 << 62, 1 << 63, u64::MAX] {
        assert!(vast("sum = x[i * n];", 5, 1 << 40, n).0);
    }
    assert!(vast("sum = x[i * n * n];", 2, 1 << 40, 1 << 32).0);
    // Each guard lets through a value that wrapped.
    assert!(vast("if (i as u32) < 8 { sum = x[i]; }", (1 << 32) + 1, 8, 0).0);
    assert!(vast("if (i as i32) < 8 { sum = x[i]; }", (1 << 31) + 1, 8, 0).0);
    assert!(vast("if i + n < 8 { sum = x[i]; }", 100, 8, u64::MAX - 50).0);
}

#[test]
fn wide_accesses_are_aligned_when_their_index_and_offset_are() {
    let cases = [
        ("i * 4", 0, 16),
        ("i * 4", 4, 1),
        ("i * 4 + 2", 0, 1),
        ("i * n + w", 16, 16),
        ("i * (n + 1)", 0, 1),
        ("(x[i] as u64) << 2", 0, 16),
        ("(i + 5) & !3", 0, 16),
    ];
    for (index, offset, expected) in cases {
        let (plan, mut run) = (kernel(&format!("let a, b, c, e = x[{index}]; sum = a + e;")), launch(4, 64));
        run.arguments[0] = Given::Buffer { bytes: vec![0; 256], offset };
        let is_expected =
            |op: &Op| matches!(op, Op::Load { results, access } if results.len() == 4 && access.align == expected);
        assert_eq!(count(&lower(&plan, &run, &plain()).kernel, is_expected), 1, "{index} at {offset}");
        agree(&plan, &run, &plain()).unwrap();
    }
}

#[test]
fn a_sparse_product_faults_exactly() {
    let plan = plan(
        "kernel spmv(starts: &[u32], columns: &[u32], values: &[f32], x: &[f32], y: &mut [f32]) {
            let row = global_id.x; var sum: f32;
            for j in starts[row] as u64..starts[row + 1] as u64 {
                let value = values[j];
                let column = columns[j];
                sum = mul_add(value, x[column as u64], sum);
            }
            y[row] = sum; }",
    );
    let launch = |end: u32, column: u32, width: usize| {
        let indices = [Given::buffer(&[0, 0, end]), Given::buffer(&[0, column, 1])];
        let floats = [vec![2f32; 3], vec![3.0; width], vec![0.0; 2]].map(|values| Given::buffer(&values));
        Run::new([2, 1, 1], [2, 1, 1], [&indices[..], &floats].concat())
    };
    // Intel's target does two iterations at a time.
    for target in [plain(), crate::intel()] {
        for end in 0..=3 {
            let y = agree(&plan, &launch(end, 1, 2), &target).unwrap().arguments[4].to_vec::<f32>();
            assert_eq!(y, [0.0, 6.0 * end as f32]);
        }
        for (end, column, width, line) in [(4, 1, 2, 4), (3, 2, 2, 6), (2, 2, 2, 6), (4, u32::MAX, 2, 6), (3, 0, 0, 6)]
        {
            assert_eq!(agree(&plan, &launch(end, column, width), &target).unwrap_err().fault().unwrap().line(), line);
        }
    }
}

#[test]
fn local_memory_is_zeroed_unless_what_is_read_was_stored() {
    let cases = [
        ("t[l] = 1; barrier(); sum = t[x[i]];", false),
        ("if i < n { t[l] = x[i]; } else { t[l] = 2; } barrier(); sum = t[x[i]];", false),
        ("for k in 0..n { t[l] = 1; barrier(); sum = sum + t[7 - l]; barrier(); }", false),
        ("if l < 4 { for j in l..8 step 4 { t[j] = 1; } } barrier(); sum = t[x[i]];", false),
        ("if l < 4 { t[l * 2] = 1; } barrier(); sum = t[l & 6];", false),
        ("if l < 4 { t[l * 2] = 1; } barrier(); sum = t[l];", true),
        ("if i < n { t[l] = 1; } barrier(); sum = t[l];", true),
        ("'a: { if i >= n { break 'a; } t[l] = 1; } barrier(); sum = t[l];", true),
        ("if group_id.x == 0 { t[l] = 1; barrier(); } sum = t[l];", true),
        ("atomic.add(t[l], 1u32); barrier(); sum = t[0];", true),
    ];
    for (body, zeroed) in cases {
        let (plan, run) = (
            kernel(&format!("local t: [u32; 8]; let l = local_id.x; {body}")),
            Run { local: [8, 1, 1], ..launch(16, 16) },
        );
        let is_zeroing = |op: &Op| matches!(op, Op::Store { values, .. } if values.len() == 4);
        assert_eq!(count(&lower(&plan, &run, &plain()).kernel, is_zeroing) > 0, zeroed, "{body}");
        agree(&plan, &run, &plain()).unwrap();
    }
}

#[test]
fn hundreds_of_guarded_stores_are_proved_and_aligned() {
    let plan = plan(
        "kernel k(c: &mut [u32], rows: u64, columns: u64, pitch: u64) local(16) {
            let top = group_id.y * 64 + local_id.x / 4 * 16; let left = group_id.x * 256 + local_id.x % 4 * 4;
            for i in 0..16 unroll { for j in 0..16 unroll {
                let row = top + i; let column = left + j * 16;
                if (row < rows) & (column + 4 <= columns) { c[row * pitch + column] = 1, 2, 3, 4; } } } }",
    );
    let scalars = [50, 100, 104].map(Given::Scalar);
    let run = Run::new([16, 1, 1], [16, 1, 1], [&[Given::buffer(&[0u32; 49 * 104 + 100])][..], &scalars].concat());
    let lowered = lower(&plan, &run, &plain());
    assert_eq!(lowered.remaining_checks(), "");
    assert_eq!(count(&lowered.kernel, |op| op.access().is_some_and(|access| access.align == 16)), 256);
    agree(&plan, &run, &plain()).unwrap();
}
