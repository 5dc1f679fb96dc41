//! The translator's hard cases, above all references that change at run time. Each function runs as plain Rust and as a
//! kernel, and the two must agree on the result, on both slices and on whether it faults.
#![allow(clippy::all, reason = "the cases spell things in odd ways on purpose")]

use std::panic::{AssertUnwindSafe, catch_unwind};

use zehat::backend::CheckBackend;
use zehat::prelude::*;
use zehat::{ErrorKind, Result};

type Plain = fn(usize, &mut [i32], &mut [i32]) -> i32;
type Dispatch = fn(&mut ComputeContext<'_>, usize, [&mut Buffer<i32>; 3]) -> Result<()>;

fn compare(plain: Plain, dispatch: Dispatch) {
    let accelerators = [CheckBackend::new(), CheckBackend::new().lowered(true)].map(Accelerator::with_backend);
    let mut finished = 0;
    for acc in accelerators.into_iter().chain([Accelerator::builder().device("cpu").build()]).map(Result::unwrap) {
        for x in 0..10 {
            let (mut a, mut b) = (vec![3, -1, 4, 1, -5, 9, 2, 6], vec![20, 70, 10, 80, 25]);
            let [mut on_a, mut on_b, mut out] = [&a[..], &b, &[0]].map(|data| acc.buffer_from(data).unwrap());
            let outcome = acc.compute(|cc| dispatch(cc, x, [&mut on_a, &mut on_b, &mut out]));
            match catch_unwind(AssertUnwindSafe(|| plain(x, &mut a, &mut b))) {
                Ok(result) => {
                    outcome.unwrap();
                    let got = [on_a, on_b, out].map(|buffer| buffer.to_vec().unwrap());
                    assert_eq!(got, [a, b, vec![result]], "with x = {x} on {}", acc.device());
                    finished += 1;
                }
                Err(_) => assert_eq!(outcome.unwrap_err().kind(), ErrorKind::Fault, "with x = {x}"),
            }
        }
    }
    assert!(finished > 0, "the case always panics");
}

macro_rules! cases {
    ($(fn $name:ident($x:ident, $a:ident, $b:ident) $body:block)*) => {$(
        #[test]
        fn $name() {
            #[device]
            #[allow(unused_variables)]
            fn plain($x: usize, $a: &mut [i32], $b: &mut [i32]) -> i32 $body

            #[kernel]
            fn run(_: &KernelContext, x: usize, a: &mut [i32], b: &mut [i32], out: &mut [i32]) {
                out[0] = plain(x, a, b);
            }

            compare(plain, |cc, x, [a, b, out]| cc.dispatch(NdRange::d1(1), run(x, a, b, out)));
        }
    )*};
}

#[derive(Clone, Copy, DeviceType)]
struct Body {
    position: [i32; 3],
    mass: i32,
}

#[device]
impl Body {
    const REST: Self = Self { position: [1, 2, 3], mass: 4 };

    fn push(&mut self, axis: usize, by: i32) -> &mut Self {
        self.position[axis] += by / self.mass;
        self
    }

    fn moment(&self) -> i32 {
        self.position[0] + 10 * self.position[1] + 100 * self.position[2]
    }
}

#[derive(DeviceType)]
struct Cursor<'a> {
    rest: &'a [i32],
}

#[device]
impl Cursor<'_> {
    fn next(&mut self) -> Option<i32> {
        let first = *self.rest.first()?;
        self.rest = &self.rest[1..];
        Some(first)
    }
}

#[derive(Clone, Copy, PartialEq, DeviceType)]
enum Mode {
    Skip = -1,
    Add,
    Scale = 7,
}

const BODIES: [Body; 3] = [Body::REST, Body { position: [7, 8, 9], mass: 1 }, Body { position: [0; 3], mass: 2 }];
const NAMES: [&[u8]; 3] = [b"a", b"bcd", b""];
const SQUARES: [i32; 100] = {
    let (mut squares, mut at) = ([0; 100], 0);
    while at < 100 {
        squares[at] = (at * at) as i32;
        at += 1;
    }
    squares
};

#[device]
fn larger<'a>(left: &'a mut i32, right: &'a mut i32) -> &'a mut i32 {
    if *left > *right {
        return left;
    }
    right
}

cases! {
    fn slices_swap_between_turns(x, a, b) {
        let (mut from, mut to) = (&mut a[..5], b);
        for turn in 0..x {
            for i in 0..to.len() {
                to[i] = from[(i + 1) % 5] + turn as i32;
            }
            std::mem::swap(&mut from, &mut to);
        }
        from[0]
    }

    fn a_reference_is_first_set_in_a_loop(x, a, b) {
        let (mut best, mut total): (Option<&i32>, i32) = (None, 0);
        for item in a[..x].iter() {
            match best {
                Some(old) if old >= item => total += *old,
                _ => best = Some(item),
            }
        }
        total + best.copied().unwrap_or(b[0])
    }

    fn a_reference_reaches_variables_arrays_and_buffers(x, a, b) {
        let (mut single, mut array) = (x as i32, [1, 7, 3]);
        *larger(larger(&mut single, &mut array[x % 3]), &mut a[x % 8]) -= 100;
        let fixed = b[1];
        let mut shared = &fixed;
        for i in 0..x {
            single += *shared;
            shared = if i % 3 == 0 { &5 } else if i % 3 == 1 { &array[i % 2] } else { &SQUARES[i] };
        }
        single + array[0] + array[1] + array[2] + *shared
    }

    fn a_struct_holds_a_shrinking_slice(x, a, b) {
        let mut cursor = Cursor { rest: if x % 2 == 0 { &a[x..] } else { &[1, 2, x as i32] } };
        let mut digits = 0;
        while let Some(item) = cursor.next() && item != 9 {
            digits = digits * 10 + item;
        }
        digits
    }

    fn arrays_of_references_are_indexed(x, a, b) {
        let mut rows = [&mut *a, &mut *b];
        rows[x % 2][x] += 1;
        rows.swap(0, x % 2);
        rows[0].len() as i32 + NAMES[x % 3].len() as i32 * 100 + *NAMES[x % 3].last().unwrap_or(&0) as i32
    }

    fn structs_with_arrays_live_in_tables_and_arrays(x, a, b) {
        let mut bodies = BODIES;
        bodies[x % 3].push(x / 3, b[0]).push(0, a[x % 8]);
        let copy = Body { mass: 3, ..bodies[(x + 1) % 3] };
        bodies[2] = copy;
        bodies[0].moment() + bodies[2].moment() * bodies[2].mass + BODIES[x % 3].moment()
    }

    fn large_arrays_are_copied_not_shared(x, a, b) {
        let mut first = SQUARES;
        first[x] = -1;
        let second = first;
        first[x + 1] = -2;
        let mut grid = [[x as i32; 70]; 3];
        grid[x % 3].copy_from_slice(&second[..70]);
        grid[0] = if x > 4 { grid[1] } else { [7; 70] };
        first[x + 1] + second[x + 1] + second[x] + SQUARES[x] + grid[0][x] + grid[2][69]
    }

    fn iterators_compose(x, a, b) {
        let mut hash = 0i32;
        for (i, (left, right)) in a.iter_mut().skip(1).step_by(2).zip(b.iter().copied().rev()).enumerate().take(x) {
            *left += right * i as i32;
        }
        for chunk in a.chunks(x + 1).rev() {
            hash = hash.wrapping_mul(31) ^ chunk[chunk.len() - 1];
        }
        for pair in b.windows(x) {
            if let [first, .., last] = pair {
                hash ^= first - last;
            }
        }
        for i in (-3..=x as i8).rev().step_by(3) {
            hash = hash.wrapping_mul(7).wrapping_add(i.into());
        }
        for i in (-128i8..127).step_by(x * 30 + 1) {
            hash ^= i as i32;
        }
        hash
    }

    fn jumps_leave_unrolled_loops(x, a, b) {
        let found = 'search: {
            #[unroll]
            for i in 0..4 {
                #[unroll]
                for j in 0..2 {
                    if i == j {
                        continue;
                    }
                    a[i] += 1;
                    if i + j == x {
                        break 'search i * 10 + j;
                    }
                    if i == 3 {
                        break;
                    }
                }
            }
            99
        };
        let Some(&item) = b.get(x) else { return -1 };
        found as i32 + item
    }

    fn conditions_short_circuit(x, a, b) {
        let mode = if x < a.len() && a[x] > 0 && 10 / a[x] > 2 { Mode::Add } else if x > 7 || a[x] < 0 { Mode::Skip } else { Mode::Scale };
        let late;
        match (mode, x) {
            (Mode::Add, 0..=2) | (Mode::Scale, 7) => late = 1,
            (_, n @ 8..) if n % 2 == 0 => late = n as i32,
            _ => late = mode as i32 * 100,
        }
        late + (mode == Mode::Skip) as i32 + ((x, a.get(x)) < (4, Some(&0))) as i32 * 1000
    }

    fn vectors_load_anywhere(x, a, b) {
        let mut v = Vector::<i32, 3>::load(a, x) * Vector::new([1, 2, 3]) - 1;
        v[x % 3] += v.dot(v);
        (-v).max(Vector::splat(-50)).store(b, 2);
        v.cast::<u8>().cast::<i32>().sum() + (v == v * 1) as i32
    }
}

fn fault_of(launch: impl Launch, acc: &Accelerator) -> String {
    acc.compute(|cc| cc.dispatch(NdRange::d1(1), launch)).unwrap_err().to_string()
}

#[test]
fn local_memory_agrees_whole_and_by_lane() {
    #[kernel]
    fn transposes(kc: &KernelContext, out: &mut [[i32; 3]]) {
        let mut grid = kc.local::<[Vector<i32, 3>; 2], 4>();
        for i in 0..8 {
            grid[i / 2][i % 2] = Vector::new([1, 2, 3]) * i as i32;
            grid[i / 2][i % 2][1] += 100;
        }
        for i in 0..8 {
            out[i] = grid[i / 2][i % 2].to_array();
        }
    }
    let acc = Accelerator::with_backend(CheckBackend::new()).unwrap();
    let mut out = acc.buffer::<[i32; 3]>(8).unwrap();
    acc.compute(|cc| cc.dispatch(NdRange::d1(1), transposes(&mut out))).unwrap();
    assert_eq!(out.to_vec().unwrap(), Vec::from_iter((0..8).map(|i| [i, 2 * i + 100, 3 * i])));
}

#[test]
fn a_message_shows_compound_values() {
    #[kernel]
    fn differs(_: &KernelContext, x: Option<(u8, f32)>) {
        assert_eq!(x, None, "at {:>4.1}", 0.25);
    }
    let acc = Accelerator::with_backend(CheckBackend::new()).unwrap();
    let message = fault_of(differs(Some((1u8, 2.0f32))), &acc);
    assert!(message.contains("failed: at  0.2\n  left: Some((1, 2.0))\n right: None"), "{message}");
}

#[test]
fn a_vector_faults_on_the_callers_line() {
    const LINE: u32 = line!() + 3;
    #[kernel]
    fn overruns(_: &KernelContext, data: &mut [f32]) {
        Vector::<f32, 4>::splat(1.0).store(data, 1);
    }
    let acc = Accelerator::with_backend(CheckBackend::new()).unwrap();
    let message = fault_of(overruns(&mut acc.buffer::<f32>(4).unwrap()), &acc);
    assert!(message.contains(&format!("translator.rs:{LINE}")), "{message}");
}

#[test]
#[allow(non_local_definitions, reason = "no other test should see the method")]
fn recursion_that_only_types_show_is_refused() {
    #[device]
    impl Mode {
        fn depth(self, n: u32) -> u32 {
            if n == 0 { 0 } else { Mode::Add.depth(n - 1) + 1 }
        }
    }
    #[kernel]
    fn recurses(_: &KernelContext, out: &mut [u32]) {
        out[0] = Mode::Add.depth(out[0]);
    }
    let acc = Accelerator::with_backend(CheckBackend::new()).unwrap();
    let message = fault_of(recurses(&mut acc.buffer::<u32>(1).unwrap()), &acc);
    assert!(message.contains("`depth` recurses") && message.contains("translator.rs:"), "{message}");
}
