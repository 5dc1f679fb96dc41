//! Global, constant, local and private memory, barriers and atomics.

use std::sync::LazyLock;

use bytemuck::Pod;
use xe_sim::{Argument, Counts, Order};

use crate::gpu::{Binary, Gpu, random_words};

static BINARY: LazyLock<Binary> = LazyLock::new(|| Binary::new(include_str!("memory.cl")));

#[test]
#[ignore = "needs the rig"]
fn vectors_of_each_element_size() {
    let (mut gpu, input) = (Gpu::new(&BINARY.bytes), random_words(32 * 50, 1));
    let mut expected = vec![0u8; 128 * 50];
    let arguments = [gpu.buffer(&input), gpu.buffer(&expected)];
    gpu.run("vectors", 1, 50, &arguments);
    for (out, input) in expected.chunks_mut(128).zip(bytemuck::cast_slice::<_, u8>(&input).chunks(128)) {
        for (bytes, element) in [(1..4, 1), (4..8, 2), (8..20, 4), (32..64, 4), (64..96, 8)] {
            out[bytes.clone()].copy_from_slice(&input[bytes].rchunks(element).collect::<Vec<_>>().concat());
        }
    }
    assert_eq!(gpu.read::<u8>(arguments[1], expected.len()), expected);
}

#[test]
#[ignore = "needs the rig"]
fn constants_and_variables_of_a_module() {
    let mut gpu = Gpu::new(&BINARY.bytes);
    let out = gpu.buffer(&[0u32, 1, 2, 3, 4, 5, 6, 7]);
    gpu.run("variables", 1, 8, &[out]);
    assert_eq!(gpu.read::<u32>(out, 8), [40, 3, 5, 7, 11, 13, 17, 19]);
    gpu.run("variables", 1, 1, &[out]);
    assert_eq!(gpu.read::<u32>(out, 1), [41]);
}

#[test]
#[ignore = "needs the rig"]
fn local_memory_between_barriers_in_any_order() {
    let input = random_words(600, 2);
    let round = |old: Vec<u32>| {
        let (sized, also_sized) = (|i: usize| old[i % 200] >> 3 & 0xffff, |i: usize| !old[i % 200]);
        (0..200)
            .map(|i| old[199 - i].wrapping_mul(3).wrapping_add(sized(i + 70)).wrapping_add(also_sized(i + 130)))
            .collect()
    };
    let expected: Vec<u32> = input.chunks(200).flat_map(|group| round(round(round(group.to_vec())))).collect();
    let mut gpu = Gpu::new(&BINARY.bytes);
    for order in [Order::Ascending, Order::Unfair, Order::Shuffled(1), Order::Shuffled(2)] {
        gpu.settings.order = order;
        let values = gpu.buffer(&input);
        let mut launch = gpu.launch("exchange", 3, 200, &[values]);
        launch.arguments.extend([402, 800].map(|bytes| Some(Argument::Local(bytes))));
        gpu.try_run(&launch).unwrap();
        assert_eq!(gpu.read::<u32>(values, 600), expected, "{order:?}");
    }
}

/// Runs a kernel that replaces each value, with threads that take turns.
fn check_map(kernel: &str, expected: impl Fn(u32) -> u32) -> Counts {
    let (mut gpu, input) = (Gpu::new(&BINARY.bytes), random_words(96, 3));
    gpu.settings.order = Order::Shuffled(1);
    let values = gpu.buffer(&input);
    let counts = gpu.run(kernel, 2, 48, &[values]);
    assert_eq!(gpu.read::<u32>(values, 96), input.into_iter().map(expected).collect::<Vec<_>>(), "{kernel}");
    counts
}

#[test]
#[ignore = "needs the rig"]
fn private_arrays_in_registers_and_in_memory() {
    for length in [8, 128, 4096] {
        let counts = check_map(&format!("array_of_{length}"), |x| {
            let mut array: Vec<u32> = (0..length).map(|i| x.wrapping_mul(i)).collect();
            let at = |shift: u32| ((x >> shift) % length) as usize;
            (0..24).for_each(|i| array[at(i)] = array[at(i)].wrapping_add(array[at(i + 5)]).wrapping_add(i));
            array[at(0)] ^ array[at(9)]
        });
        assert!(length < 4096 || counts.scratch.bytes_written >= 96 * 4 * 4096, "{counts:?}");
    }
}

#[test]
#[ignore = "needs the rig"]
fn spilled_registers() {
    let counts = check_map("spills", |x| {
        let mut live: Vec<u32> = (0..136).map(|i| x.wrapping_add(i)).collect();
        (0..136 * (x as usize & 3)).for_each(|i| live[i % 136] ^= live[(i + 67) % 136] >> 1);
        live.into_iter().fold(0, u32::wrapping_add)
    });
    assert!(counts.spill_size > 0 && counts.scratch.bytes_read > 0, "nothing was spilled: {counts:?}");
}

fn check_atomics<T: Pod + Into<i64>>(kernel: &str, cut: fn(i64) -> T) {
    let mut random = fastrand::Rng::with_seed(4);
    let mut values = |count| (0..count).map(|_| cut(random.i64(..))).collect::<Vec<T>>();
    let (cells, operands, mut found) = (values(13 * 64), values(64), values(13 * 64));
    // Every other comparison succeeds.
    (12..13 * 64).step_by(26).for_each(|index| found[index] = cells[index]);
    let mut gpu = Gpu::new(&BINARY.bytes);
    let arguments = [&cells, &operands, &found].map(|values| gpu.buffer(values));
    gpu.run(kernel, 1, 64, &arguments);
    let [after, returned] = [arguments[0], arguments[2]].map(|buffer| gpu.read::<T>(buffer, cells.len()));
    for (index, &old) in cells.iter().enumerate() {
        let (old, x): (i64, i64) = (old.into(), operands[index / 13].into());
        let unsigned = [(old as u64).min(x as u64) as i64, (old as u64).max(x as u64) as i64];
        let sums = [old.wrapping_add(x), old.wrapping_sub(x), x, old + 1, old - 1];
        let swapped = if found[index].into() == old { x } else { old };
        let new = [&sums[..], &[old.min(x), old.max(x)], &unsigned, &[old & x, old | x, old ^ x, swapped]].concat();
        let expected = (old, cut(new[index % 13]).into());
        assert_eq!((returned[index].into(), after[index].into()), expected, "operation {} of {kernel}", index % 13);
    }
}

#[test]
#[ignore = "needs the rig"]
fn each_integer_atomic() {
    check_atomics("global_int", |value| value as i32);
    check_atomics("local_int", |value| value as i32);
    check_atomics("global_long", |value| value);
}

#[test]
#[ignore = "needs the rig"]
fn atomics_of_all_work_items_on_one_place() {
    let input: Vec<f32> = (0..160).map(|i| (i * 37 % 160 - 50) as f32 / 4.0).collect();
    let mut gpu = Gpu::new(&BINARY.bytes);
    gpu.settings.order = Order::Shuffled(5);
    let arguments = [gpu.buffer(&input), gpu.buffer(&[1f32; 4]), gpu.memory.allocate(640), gpu.buffer(&[0u32, 80])];
    gpu.run("contended", 4, 40, &arguments);
    let sum: f32 = input.iter().sum();
    assert_eq!(gpu.read::<f32>(arguments[1], 4), [1.0 + sum, 1.0 - sum, -12.5, 27.25]);
    let mut tickets = gpu.read::<u32>(arguments[2], 160);
    tickets.sort_unstable();
    assert!(tickets.into_iter().eq(0..160));
}
