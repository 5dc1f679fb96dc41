//! Faults, unchecked accesses and NaNs.

use zehat::FaultKind;
use zehat::backend::interpret::{Given, Run};

use crate::{fault, kernel, line};

#[test]
fn an_index_out_of_range_names_line_work_item_and_length() {
    let fault = fault("kernel k(out: &mut [u32]) {\n out[global_id.x * 2] = 1; }", 100, 10);
    assert_eq!((fault.kernel(), fault.file(), fault.line(), fault.work_item()), ("k", "k", 2, [32, 0, 0]));
    assert!(matches!(fault.kind(), FaultKind::Index { index: 64, len: 64, .. }));
}

#[test]
fn each_fault_has_its_kind() {
    let kind = |body: &str| fault(&format!("kernel k(out: &mut [u32]) {{ {body} }}"), 4, 4).kind().clone();
    assert!(matches!(kind("let a, b, c = out[62];"), FaultKind::Range { start: 62, end: 65, len: 64, .. }));
    assert!(matches!(kind("let a, b = out[0xffffffffffffffff];"), FaultKind::Range { .. }));
    assert!(matches!(kind("check.range(3, 2, 9);"), FaultKind::Range { start: 3, end: 2, len: 9, .. }));
    assert!(matches!(kind("private a: [u8; 0]; a[0] = 1;"), FaultKind::Index { index: 0, len: 0, .. }));
    assert_eq!(kind("out[0] = 1 / out[1];"), FaultKind::DivisionByZero);
    assert_eq!(kind("let q = -128i8 % -1;"), FaultKind::DivisionOverflow);
    assert_eq!(kind(r#"check(local_id.x < 2, "id ", local_id.x);"#), FaultKind::Panic("id 2".into()));
}

#[test]
fn broken_promises_are_undefined_behaviour() {
    for (body, expected) in [
        ("let a = out[61 + local_id.x, unchecked];", "unchecked index 64 is out of range for length 64"),
        ("assume.index(local_id.x, 3);", "unchecked index 3 is out of range for length 3"),
        ("let a = out[local_id.x * 2, align 16];", "index 2 of `out` is not aligned to 16 bytes"),
    ] {
        let fault = fault(&format!("kernel k(out: &mut [u32]) {{ {body} }}"), 4, 4);
        assert!(matches!(fault.kind(), FaultKind::Undefined(text) if text.starts_with(expected)), "{fault}");
    }
}

#[test]
fn the_first_nan_is_trapped_only_on_request() {
    let source = kernel(
        "kernel k(x: &mut [f32]) {
            let kept = min(x[global_id.x], f32.nan);
            let root = sqrt(kept);
            x[global_id.x] = root + 1.0;
        }",
    );
    let mut run = line(4, 2, vec![Given::buffer(&[4.0f32, 1.0, 0.0, -2.5])]);
    let error = Run { trap_nan: true, ..run.clone() }.source(&source).unwrap_err();
    assert_eq!(error.to_string(), "kernel `k` faulted at k:3 in work-item (3, 0, 0): NaN produced by `sqrt` of -2.5");
    run.source(&source).unwrap();
}
