//! Lanes that part and meet again, and the work-item that each lane gets.

use std::sync::LazyLock;

use xe_sim::Launch;

use crate::gpu::{Binary, Gpu, random_words};

static BINARY: LazyLock<Binary> = LazyLock::new(|| Binary::new(include_str!("flow.cl")));
const UNWRITTEN: u32 = 77;

/// In groups whose last thread has idle lanes.
fn check(kernel: &str, expected: impl Fn(u32, &[u32]) -> u32) {
    let (mut gpu, input) = (Gpu::new(&BINARY.bytes), random_words(300, 1));
    let arguments = [gpu.buffer(&input), gpu.buffer(&[UNWRITTEN; 300])];
    gpu.run(kernel, 4, 75, &arguments);
    assert_eq!(gpu.read::<u32>(arguments[1], 300), input.iter().map(|&x| expected(x, &input)).collect::<Vec<_>>());
}

#[test]
#[ignore = "needs the rig"]
fn divergent_loops_and_exits() {
    check("branches", |x, input| {
        if x % 11 == 0 {
            return UNWRITTEN;
        }
        let mut sum = 0u32;
        for outer in (0..x as usize & 7).filter(|outer| x >> outer & 16 == 0) {
            let mut n = (x as usize >> 8 & 63) + outer;
            while n > 1 {
                sum = sum.wrapping_add(input[n & 63]);
                n = match n {
                    17 => break,
                    53 => return sum,
                    _ if n & 1 == 1 => 3 * n + 1,
                    _ => n / 2,
                };
            }
            sum = match sum & 3 {
                0 => sum ^ input[outer],
                1 => sum.wrapping_add(input[outer + 1]).wrapping_mul(3),
                2 => sum.wrapping_mul(3),
                _ => sum,
            };
        }
        !sum
    });
}

#[test]
#[ignore = "needs the rig"]
fn nested_subroutines_that_some_lanes_call() {
    let code = BINARY.disassembly("calls");
    assert!(code.iter().any(|line| line.contains(" ret ")), "the compiler made no subroutine");
    let divisor = |a: u32, b: u32| (1..=b).rfind(|&d| a.is_multiple_of(d) && b.is_multiple_of(d)).unwrap();
    check("calls", |x, _| {
        let divisors =
            if x & 4 != 0 { x } else { divisor(x, 360) + if x & 8 != 0 { divisor(x >> 8, 1001) } else { 0 } };
        (if x & 1 != 0 { divisors } else { 5 }).wrapping_add(divisor(x >> 16, 96))
    });
}

#[test]
#[ignore = "needs the rig"]
fn ids_made_by_the_dispatcher_or_loaded_by_the_kernel() {
    let (mut gpu, groups, offset) = (Gpu::new(&BINARY.bytes), [2, 3, 4], [10, 200, 3000]);
    for group_size in [[8, 4, 2], [5, 4, 2], [4, 3, 8], [3, 5, 7], [1, 1, 1]] {
        let [x, y, z] = [0, 1, 2].map(|axis| groups[axis] * group_size[axis]);
        let words = (12 * x * y * z) as usize;
        let out = gpu.memory.allocate(4 * words);
        gpu.try_run(&Launch { groups, group_size, offset, ..gpu.launch("ids", 1, 1, &[out]) }).unwrap();
        let expected =
            (0..x * y * z).flat_map(|index| [index % x, index / x % y, index / x / y].into_iter().enumerate());
        let expected = expected
            .flat_map(|(axis, id)| [offset[axis] + id, id % group_size[axis], id / group_size[axis], groups[axis]]);
        assert!(gpu.read::<u32>(out, words).into_iter().eq(expected), "groups of {group_size:?}");
    }
}
