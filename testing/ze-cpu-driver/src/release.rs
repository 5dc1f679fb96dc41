//! The releases of Intel's driver that this one poses as, and the faults of theirs that it imitates.

/// Each figure is that of the release's tag in intel/compute-runtime.
#[derive(Clone, Copy)]
pub struct Release {
    pub name: &'static str,
    pub build: u32,
    pub api_minor: u16,
    pub spirv_minor: u16,
}

pub const RELEASES: [Release; 5] = [
    Release { name: "22.43", build: 24595, api_minor: 3, spirv_minor: 2 },
    Release { name: "24.39", build: 31294, api_minor: 6, spirv_minor: 3 },
    Release { name: "24.52", build: 32224, api_minor: 6, spirv_minor: 3 },
    Release { name: "25.18", build: 33578, api_minor: 6, spirv_minor: 3 },
    Release { name: "26.27", build: 39122, api_minor: 15, spirv_minor: 5 },
];

/// The bytes that one group of the fast fill kernel writes.
const FILL_GROUP_BYTES: usize = 16 << 10;

impl Release {
    /// Whether it lacks all that came after API 1.3, the device's status too.
    pub fn is_oldest(self) -> bool {
        self.api_minor == 3
    }

    /// Whether it has the functions of API 1.`minor`. Releases have more than their version says.
    pub fn has_functions_of(self, minor: u16) -> bool {
        !self.is_oldest() && (minor < 10 || self.build >= 32224)
    }

    pub fn lists_the_replay_extension(self) -> bool {
        self.build >= 32224
    }

    /// Whether a closed list that an in-order list runs comes after the commands before it.
    pub fn orders_replays(self) -> bool {
        self.build >= 33276
    }

    /// Whether the hardware hands out the work-items of such a group row by row. Unless the compiler demands that, the
    /// driver takes the first order whose first two sides are powers of two.
    pub fn walks_rows(self, group: [u32; 3]) -> bool {
        const ORDERS: [[usize; 3]; 6] = [[0, 1, 2], [0, 2, 1], [1, 0, 2], [2, 0, 1], [1, 2, 0], [2, 1, 0]];
        let order = ORDERS.into_iter().find(|order| order[..2].iter().all(|&axis| group[axis].is_power_of_two()));
        self.build >= 28717 || order.is_none_or(|order| order.into_iter().filter(|&axis| group[axis] > 1).is_sorted())
    }

    /// The ranges that a compute engine writes when it is asked to fill `size` bytes.
    pub fn filled(self, size: usize, pattern: usize) -> [std::ops::Range<usize>; 2] {
        let low_half = |number: usize| number as u32 as usize;
        if pattern > 1 && !is_fast_fill(size, pattern) {
            return [0..low_half(size / 4) * 4 + size % 4, 0..0];
        }
        let (body, tail) = (size - size % FILL_GROUP_BYTES, size % FILL_GROUP_BYTES);
        let tail_start = if self.build >= 36711 { low_half(body) } else { body };
        [0..body, tail_start..tail_start + tail]
    }
}

fn is_fast_fill(size: usize, pattern: usize) -> bool {
    pattern == 1 || pattern <= 4 && size.is_multiple_of(FILL_GROUP_BYTES)
}

/// The groups that a compute engine runs for a fill. Off the fast path, their size divides the count of words.
pub fn fill_groups(size: usize, pattern: usize) -> usize {
    if is_fast_fill(size, pattern) {
        return size.div_ceil(FILL_GROUP_BYTES);
    }
    let words = size.div_ceil(4);
    words / (1..=1024).rev().find(|&group| words.is_multiple_of(group)).unwrap_or(1)
}
