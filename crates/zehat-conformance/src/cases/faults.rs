//! What panics in Rust is a fault, with its place, its work-item and its values.

use zehat::prelude::*;
use zehat::{Fault, FaultKind};

use crate::harness::{Case, Checked, Harness, Stop, expect, expect_all, no_complaints};

const DATA: [u32; 5] = [10, 20, 30, 40, 50];
const ITEMS: usize = 70;
const CULPRIT: usize = 41;

#[derive(Debug, PartialEq)]
pub(super) enum Kind {
    Index(usize, usize),
    Range(usize, usize, usize),
    ByZero,
    Overflow,
    Panic(String),
    /// A panic inside the standard library, whose wording changes between releases.
    AnyPanic,
}

impl Kind {
    fn of(fault: &Fault) -> Self {
        match *fault.kind() {
            FaultKind::Index { index, len, .. } => Self::Index(index, len),
            FaultKind::Range { start, end, len, .. } => Self::Range(start, end, len),
            FaultKind::DivisionByZero => Self::ByZero,
            FaultKind::DivisionOverflow => Self::Overflow,
            FaultKind::Panic(ref message) => Self::Panic(message.clone()),
            ref other => Self::Panic(format!("{other:?}")),
        }
    }

    pub fn expect(&self, what: &str, fault: &Fault) -> Checked {
        match Self::of(fault) {
            Self::Panic(_) if *self == Self::AnyPanic && matches!(fault.kind(), FaultKind::Panic(_)) => Ok(()),
            got => expect(what, &got, self),
        }
    }
}

const TABLE: [u32; 3] = [1, 2, 3];

/// The line of the first arm of [`risky`]. Each arm has one line.
const FIRST_ARM: u32 = line!() + 6;

/// No arm panics when `n` is one.
#[device]
fn risky(arm: usize, n: i64, data: &[u32], cells: &mut [u32]) -> u32 {
    match arm {
        0 => data[n as usize],
        1 => std::mem::replace(&mut cells[n as usize], 7),
        2 => [[data[0]; 2]; 4][0][n as usize],
        3 => TABLE[n as usize],
        4 => data[1..3][n as usize],
        5 => data[n as usize..4].len() as u32,
        6 => data[1..n as usize][..].len() as u32,
        7 => data[n as usize..].len() as u32,
        8 => Vector::<u32, 4>::load(data, n as usize)[0],
        9 => Vector::<u32, 2>::splat(data[0])[n as usize],
        10 => data[0] / n as u32,
        11 => (i64::from(data[0]) % n) as u32,
        12 => (i32::MIN / n as i32) as u32,
        13 => (i8::MIN % n as i8) as u32,
        14 => (i64::MIN.div_euclid(n) >> 32) as u32,
        15 => data[0].wrapping_rem(n as u32),
        16 => assertions(n),
        17 => n.checked_add(1).expect("there is room") as u32,
        18 => data.get(n as usize).copied().unwrap(),
        19 => data[0].clamp(n as u32, 15),
        20 => (data[0] as f32).clamp(n as f32, 15.0) as u32,
        21 => (n as u32).ilog2(),
        22 => n.isqrt() as u32,
        23 => data.split_at(n as usize).0[0],
        _ => loops_and_copies(n as usize, data, cells),
    }
}

const FIRST_ASSERTION: u32 = line!() + 4;

#[device]
fn assertions(n: i64) -> u32 {
    assert!(n != 2);
    assert!(n != -3, "{n} is {{bad}}: {:>6.2} {:#x} {}", n as f32 / 8.0, n as u8, n < 0);
    assert_eq!(n & 4, 0);
    assert_ne!(n as u8, 8, "it is {}", n as u64 + (1 << 40));
    match n {
        9 => panic!("\"größe\" \\ %d\n"),
        10 => unreachable!(),
        11 => todo!("later"),
        _ => 1,
    }
}

const FIRST_LOOP: u32 = line!() + 4;

#[device]
fn loops_and_copies(n: usize, data: &[u32], cells: &mut [u32]) -> u32 {
    for at in (0..2).step_by(n) {
        cells[..1].copy_from_slice(&data[at..at + n]);
    }
    cells[0]
}

#[kernel]
fn fault_kinds(kc: &KernelContext, arm: usize, n: i64, data: &[u32], out: &mut [[u32; 3]]) {
    let item = kc.global_id().x;
    out[item][2] = risky(arm, if item == CULPRIT { n } else { 1 }, data, &mut out[item][..2]);
}

/// The arm, the `n` that makes it panic, the line, and the fault.
fn expectations() -> Vec<(usize, i64, u32, Kind)> {
    use Kind::*;
    let text = |message: &str| Panic(message.to_owned());
    let in_arms = [
        (0, 5, Index(5, 5)),
        (0, -1, Index(usize::MAX, 5)),
        (0, 1 << 32, Index(1 << 32, 5)),
        (1, 2, Index(2, 2)),
        (2, 2, Index(2, 2)),
        (3, 3, Index(3, 3)),
        (4, 2, Index(2, 2)),
        (5, 5, Range(5, 4, 5)),
        (6, 6, Range(1, 6, 5)),
        (7, 6, Range(6, 5, 5)),
        (8, 2, Range(2, 6, 5)),
        (8, -2, Range(usize::MAX - 1, 2, 5)),
        (9, 2, Index(2, 2)),
        (10, 0, ByZero),
        (11, 0, ByZero),
        (12, -1, Overflow),
        (13, -1, Overflow),
        (14, -1, Overflow),
        (15, 0, ByZero),
        (17, i64::MAX, text("there is room")),
        (18, 5, AnyPanic),
        (19, 16, AnyPanic),
        (20, 16, AnyPanic),
        (21, 0, AnyPanic),
        (22, -1, AnyPanic),
        (23, 6, AnyPanic),
    ];
    let in_assertions = [
        (2, 0, "assertion failed: n != 2"),
        (-3, 1, "-3 is {bad}:  -0.38 0xfd true"),
        (4, 2, "assertion `left == right` failed\n  left: 4\n right: 0"),
        (8, 3, "assertion `left != right` failed: it is 1099511627784\n  left: 8\n right: 8"),
        (9, 5, "\"größe\" \\ %d\n"),
        (10, 6, "internal error: entered unreachable code"),
        (11, 7, "not yet implemented: later"),
    ];
    let in_arms = in_arms.map(|(arm, n, kind)| (arm, n, FIRST_ARM + arm as u32, kind));
    let in_assertions = in_assertions.map(|(n, line, message)| (16, n, FIRST_ASSERTION + line, text(message)));
    let in_loops = [(24, 0, FIRST_LOOP, AnyPanic), (24, 2, FIRST_LOOP + 1, AnyPanic)];
    in_arms.into_iter().chain(in_assertions).chain(in_loops).collect()
}

fn check_kinds(harness: &Harness<'_>) -> Checked {
    let (data, range, mut complaints) = (harness.buffer(&DATA)?, NdRange::d1(ITEMS), Vec::new());
    for (arm, n, line, kind) in expectations() {
        let what = format!("arm {arm} with {n}");
        let mut out = harness.buffer(&[[0; 3]; ITEMS])?;
        let checked = harness.fault(&what, range, fault_kinds(arm, n, &data, &mut out)).and_then(|fault| {
            kind.expect(&what, &fault)?;
            let place = (fault.kernel(), fault.file(), fault.line(), fault.work_item());
            expect(&what, place, ("fault_kinds", file!(), line, [CULPRIT, 0, 0]))?;

            let mut out = harness.buffer(&[[0; 3]; ITEMS])?;
            harness.run(range, fault_kinds(arm, 1, &data, &mut out))?;
            let mut expected = [0; 3];
            expected[2] = risky(arm, 1, &DATA, &mut expected[..2]);
            expect_all(&format!("arm {arm} after its fault"), &out.to_vec()?, &[expected; ITEMS])
        });
        match checked {
            Err(Stop::Wrong(complaint)) => complaints.push(complaint),
            other => other?,
        }
    }
    no_complaints(complaints)
}

pub(super) const CASES: &[Case] = &[Case::new("fault/kinds", check_kinds)];

#[cfg(test)]
mod tests {
    use super::*;

    /// The suite itself must not panic, so only here does Rust get its say on the expectations.
    #[test]
    fn rust_panics_where_a_fault_is_expected() {
        for (arm, n, _, kind) in expectations() {
            let panic = std::panic::catch_unwind(|| risky(arm, n, &DATA, &mut [0; 2])).unwrap_err();
            let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied()).unwrap();
            match kind {
                Kind::Index(index, len) => assert!(message.ends_with(&format!("is {len} but the index is {index}"))),
                Kind::ByZero => assert!(message.contains("zero"), "{message}"),
                Kind::Overflow => assert!(message.contains("overflow"), "{message}"),
                Kind::Panic(expected) => assert_eq!(message, expected),
                Kind::Range(..) | Kind::AnyPanic => {}
            }
        }
    }
}
