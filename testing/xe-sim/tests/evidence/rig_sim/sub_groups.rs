//! The functions of `cl_khr_subgroups` and its relatives, and of `cl_intel_subgroups`.

use std::sync::LazyLock;

use crate::gpu::{self, Binary, Gpu, random_words};

static BINARY: LazyLock<Binary> = LazyLock::new(|| Binary::new(include_str!("sub_groups.cl")));

fn expected(all: &[u32], lane: usize, broadcaster: usize) -> [u32; 14] {
    let (size, from) = (all.len(), all[lane] as usize % all.len());
    let sum =
        |values: &[u32], mask: u32| values.iter().filter(|&x| x & mask == mask).fold(0, |sum, x| x.wrapping_add(sum));
    [
        all[broadcaster],
        all[from],
        all[from] & 0xffff,
        all[from] >> 4,
        all[lane ^ 5],
        if lane + 3 < size { all[lane + 3] } else { !all[lane + 3 - size] },
        if lane >= from { all[lane - from] } else { !all[lane + size - from] },
        sum(all, 0),
        *all.iter().min_by_key(|&&x| x as i32).unwrap(),
        sum(&all[..=lane], 0),
        all[..lane].iter().copied().max().unwrap_or(0),
        all.iter().rfold(0, |bits, x| bits << 1 | x >> 6 & 1),
        u32::from(all.iter().any(|x| x % 16 == 3)) + 2 * u32::from(all.iter().all(|x| x % 16 != 5)),
        if all[lane] & 128 == 0 { 0 } else { sum(all, 128) },
    ]
}

#[test]
#[ignore = "needs the rig"]
fn shuffles_and_reductions_at_each_size() {
    let (mut gpu, input) = (Gpu::new(&BINARY.bytes), random_words(256, 1));
    for size in [8, 16, 32].into_iter().filter(|&size| size >= gpu::narrowest()) {
        let arguments = [gpu.buffer(&input), gpu.memory.allocate(256 * 56)];
        gpu.run(&format!("of_{size}"), 1, 256, &arguments);
        for (item, found) in gpu.read::<[u32; 14]>(arguments[1], 256).into_iter().enumerate() {
            let expected = expected(&input[item / size * size..][..size], item % size, input[0] as usize % size);
            assert_eq!(found, expected, "work-item {item} in sub-groups of {size}");
        }
    }
}

#[test]
#[ignore = "needs the rig"]
fn block_reads_and_writes() {
    let (mut gpu, input) = (Gpu::new(&BINARY.bytes), random_words(128, 2));
    let arguments = [gpu.buffer(&input), gpu.memory.allocate(4 * 128)];
    gpu.run("blocks", 1, 32, &arguments);
    let [written, read] = arguments.map(|buffer| gpu.read::<u32>(buffer, 128));
    for (item, component) in (0..128).map(|index| (index / 4, index % 4)) {
        let (first, lane) = (item / 16 * 64, item % 16);
        let (at, half) = (first + 16 * component + lane, bytemuck::cast_slice::<_, u16>(&input[first..])[16 + lane]);
        assert_eq!(read[4 * item + component], input[at].wrapping_add(half.into()));
        assert_eq!(written[at] as usize, 4 * item + component);
    }
}
