//! Which work-item each lane gets, as Intel's driver decides it.

use crate::binary::KernelInfo;

/// The orders in which the dispatcher can walk a group, fastest axis first. The driver takes the first that fits.
const WALKS: [[usize; 3]; 6] = [[0, 1, 2], [0, 2, 1], [1, 0, 2], [2, 0, 1], [1, 2, 0], [2, 1, 0]];

pub(super) struct LocalIds {
    size: [u32; 3],
    walk: [usize; 3],
    lanes: usize,
    /// How many axes the code uses, and the bytes that each takes.
    axes: usize,
    row_bytes: usize,
    /// Whether the dispatcher puts the ids in the registers. If not, the kernel's first instructions load them.
    pub made_by_hardware: bool,
}

impl LocalIds {
    pub fn new(info: &KernelInfo, size: [u32; 3], register_bytes: usize) -> Self {
        let environment = &info.execution_env;
        let row_bytes = (2 * environment.simd_size).next_multiple_of(register_bytes);
        let axes = info.local_id_bytes().div_ceil(row_bytes).min(3);
        let stated = environment.work_group_walk_order_dimensions.filter(|walk| WALKS.contains(walk));
        let required = info.user_attributes.intel_reqd_workgroup_walk_order.map(|_| stated.unwrap_or(WALKS[0]));
        // The dispatcher counts with bit fields, so all but the slowest side must be powers of two.
        let fits = |walk: &[usize; 3]| {
            let used = || walk.iter().filter(|&&axis| axis < axes);
            let is_allowed = required.is_none_or(|required| used().eq(required.iter().filter(|&&axis| axis < axes)));
            is_allowed && walk[..2].iter().all(|&axis| size[axis].is_power_of_two())
        };
        let by_hardware = match axes {
            0 => Some(WALKS[0]),
            _ if environment.simd_size == 1 || size[axes..].iter().any(|&side| side > 1) => None,
            1 => Some(WALKS[0]).filter(fits),
            _ => WALKS.into_iter().find(fits),
        };
        let walk = by_hardware.or(required).unwrap_or(WALKS[0]);
        Self { size, walk, lanes: environment.simd_size, axes, row_bytes, made_by_hardware: by_hardware.is_some() }
    }

    fn work_items(&self) -> usize {
        self.size.iter().fold(1, |product, &side| product.saturating_mul(side as usize))
    }

    pub fn threads(&self) -> usize {
        self.work_items().div_ceil(self.lanes)
    }

    /// A bit for each lane of the thread that has a work-item.
    pub fn lanes(&self, thread: usize) -> u32 {
        u32::MAX >> (32 - self.lanes.min(self.work_items() - thread * self.lanes))
    }

    /// A row of `u16` for each axis.
    pub fn rows(&self, thread: usize) -> Vec<u8> {
        let mut bytes = crate::junk::bytes(self.axes * self.row_bytes, thread as u64);
        for lane in 0..self.lanes {
            let mut rest = (thread * self.lanes + lane) as u32;
            for axis in self.walk {
                let id = if axis == self.walk[2] { rest } else { rest % self.size[axis] };
                rest /= self.size[axis];
                if axis < self.axes {
                    bytes[axis * self.row_bytes..].as_chunks_mut().0[lane] = (id as u16).to_le_bytes();
                }
            }
        }
        bytes
    }
}
