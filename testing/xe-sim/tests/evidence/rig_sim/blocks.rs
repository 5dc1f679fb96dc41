//! `cl_intel_subgroup_2d_block_io`, by the layouts that `SPV_INTEL_2d_block_io` gives.
//!
//! `dg2` and `mtl` have no such messages. There the tests run the code and the simulator of `pvc`.

use std::sync::OnceLock;

use xe_sim::Family;

use crate::gpu::{self, Binary, Gpu, random_words};

const LANES: usize = 16;
/// The surface, in bytes and rows.
const WIDTH: usize = 136;
const HEIGHT: usize = 41;
const PITCH: usize = 160;
/// In dwords and rows: inside, over each edge, and outside.
const CORNERS: [[i64; 2]; 7] = [[0, 0], [3, 5], [-2, 2], [4, -3], [31, 1], [29, 38], [-40, 50]];

#[derive(Clone, Copy)]
struct Block {
    operation: &'static str,
    element: usize,
    height: usize,
    width: usize,
    count: usize,
}

const fn block(operation: &'static str, element: usize, height: usize, width: usize, count: usize) -> Block {
    Block { operation, element, height, width, count }
}

const BLOCKS: [Block; 13] = [
    block("read", 1, 8, 32, 1),
    block("read", 1, 4, 32, 2),
    block("read", 2, 1, 16, 2),
    block("read", 2, 32, 16, 2),
    block("read", 4, 8, 8, 2),
    block("read", 4, 4, 16, 1),
    block("read_transform", 1, 32, 16, 2),
    block("read_transform", 2, 16, 16, 1),
    block("read_transform", 2, 32, 16, 2),
    block("read_transpose", 4, 16, 8, 1),
    block("write", 1, 4, 32, 1),
    block("write", 2, 8, 16, 1),
    block("write", 4, 2, 16, 1),
];

impl Block {
    fn name(self) -> String {
        format!("{}_{}b_{}r{}x{}c", self.operation, 8 * self.element, self.height, self.width, self.count)
    }

    fn bytes(self) -> usize {
        self.element * self.height * self.width * self.count
    }

    fn source(self) -> String {
        let unit = if self.operation == "read_transform" { 4 } else { self.element * self.width.div_ceil(LANES) };
        let (name, ty, length) = (self.name(), ["ushort", "uint"][unit / 4], self.bytes() / LANES / unit);
        let each = format!("for (int i = 0; i < {length}; i++)");
        format!(
            "__attribute__((intel_reqd_sub_group_size({LANES})))
            kernel void {name}(global void *base, int width, int pitch, int x, int y, global {ty} *values) {{
              {ty} own[{length}];
              values += {length} * get_global_id(0);
              {each} own[i] = values[i];
              intel_sub_group_2d_block_{name}(base, width, {HEIGHT}, pitch, (int2)(x + 4, y - 3), own);
              {each} values[i] = own[i];
            }}\n"
        )
    }

    /// The column and the row of each element, one work-item after the other.
    fn layout(self) -> Vec<[usize; 2]> {
        let Self { element, height, width, .. } = self;
        let mut lanes = vec![Vec::new(); LANES];
        for first in (0..self.count).map(|index| index * width) {
            // What a work-item takes at a time is an element, or a dword of packed ones.
            let (rows, columns, packed) = match self.operation {
                "read_transpose" => (width, height, 1),
                "read_transform" => (height * element / 4, width, 4 / element),
                _ => (height, width, 1),
            };
            for (row, column) in (0..rows).flat_map(|row| (0..columns).map(move |column| (row, column))) {
                let lane = if columns > LANES { column / (columns / LANES) } else { (row * columns + column) % LANES };
                lanes[lane].extend((0..packed).map(|part| match self.operation {
                    "read_transpose" => [first + row, column],
                    _ => [first + column, row * packed + part],
                }));
            }
        }
        lanes.concat()
    }
}

fn gpu() -> Gpu {
    let family = if gpu::narrowest() == LANES { gpu::family() } else { Family::Pvc };
    static BINARY: OnceLock<Binary> = OnceLock::new();
    Gpu::of(family, &BINARY.get_or_init(|| Binary::for_family(family, &BLOCKS.map(Block::source).concat())).bytes)
}

#[test]
#[ignore = "needs the rig"]
fn loads_and_stores_inside_and_across_each_edge() {
    let mut gpu = gpu();
    let random_bytes = |length, seed| bytemuck::cast_slice::<_, u8>(&random_words(length / 4, seed)).to_vec();
    for (block, [x, y]) in BLOCKS.into_iter().flat_map(|block| CORNERS.map(|corner| (block, corner))) {
        let (mut surface, mut values) = (random_bytes(PITCH * HEIGHT, 1), random_bytes(block.bytes(), 2));
        let (base, own, x) = (gpu.buffer(&surface), gpu.buffer(&values), x * 4 / block.element as i64);
        gpu.run(&block.name(), 1, LANES, &[base, WIDTH as u64, PITCH as u64, (x - 4) as u64, (y + 3) as u64, own]);
        for (value, [column, row]) in values.chunks_mut(block.element).zip(block.layout()) {
            let (byte, row) = (((x + column as i64) * block.element as i64) as usize, (y + row as i64) as usize);
            let inside = (byte < WIDTH && row < HEIGHT).then(|| &mut surface[row * PITCH + byte..][..block.element]);
            match (block.operation, inside) {
                ("write", Some(element)) => element.copy_from_slice(value),
                ("write", None) => {}
                (_, Some(element)) => value.copy_from_slice(element),
                (_, None) => value.fill(0),
            }
        }
        assert!(gpu.read::<u8>(own, values.len()) == values, "the values of {} at {x}, {y}", block.name());
        assert!(gpu.read::<u8>(base, surface.len()) == surface, "the surface of {} at {x}, {y}", block.name());
    }
}

#[test]
#[ignore = "needs the rig"]
fn each_broken_rule_stops_the_launch() {
    let (mut gpu, name) = (gpu(), BLOCKS[0].name());
    let (base, own) = (gpu.memory.allocate(PITCH * HEIGHT), gpu.memory.allocate(BLOCKS[0].bytes()));
    let cases = [
        ([base + 32, 128, 128, 0], "the base must be a multiple of 64"),
        ([base, 48, 128, 0], "at least 64 bytes wide"),
        ([base, 66, 128, 0], "width must be a multiple of 4"),
        ([base, 128, 136, 0], "the pitch must be"),
        ([base, 128, 112, 0], "the pitch must be"),
        ([base, 128, 1 << 25, 0], "at most 2^24"),
        ([base, 128, 128, 2], "x must be a multiple of 4"),
        ([base, 128, 4096, 0], "outside every allocation"),
    ];
    for ([base, width, pitch, x], cause) in cases {
        let launch = gpu.launch(&name, 1, LANES, &[base, width, pitch, x, 3, own]);
        super::strictness::assert_stops(&mut gpu, &launch, cause, "send.ugm");
    }
}
