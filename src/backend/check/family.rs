//! The limits and features of each family of Intel GPUs, as Intel's driver reports them.

use zehat_compiler::{FloatAtomics, MatrixEngine, Shuffles};

use crate::backend::DeviceInfo;

pub(super) struct Family {
    pub name: &'static str,
    max_group_size: u32,
    local_kibibytes: u64,
    sub_group_sizes: &'static [u32],
    f64: bool,
    large_registers: bool,
    matrix_engine: Option<MatrixEngine>,
}

const XE2: Family = Family {
    name: "bmg",
    max_group_size: 1024,
    local_kibibytes: 128,
    sub_group_sizes: &[16, 32],
    f64: true,
    large_registers: true,
    matrix_engine: Some(MatrixEngine { width: 16, block_io: true }),
};
const XE: Family =
    Family { name: "mtl", local_kibibytes: 64, sub_group_sizes: &[16, 8, 32], matrix_engine: None, ..XE2 };

pub(super) const FAMILIES: [Family; 7] = [
    Family { name: "tgllp", max_group_size: 512, f64: false, large_registers: false, ..XE },
    Family { name: "dg2", f64: false, matrix_engine: Some(MatrixEngine { width: 8, block_io: false }), ..XE },
    XE,
    Family { name: "pvc", ..XE2 },
    XE2,
    Family { name: "lnl", ..XE2 },
    Family { name: "ptl", ..XE2 },
];

impl Family {
    /// Gives `device` this family's limits and features.
    pub fn impose(&self, device: &mut DeviceInfo) {
        device.name = format!("{} as {}", device.name, self.name);
        device.family = Some(self.name);
        device.local_memory_bytes = self.local_kibibytes << 10;
        device.max_group_size = self.max_group_size;
        device.max_group_dimensions = [self.max_group_size; 3];
        device.max_argument_bytes = 2048;

        let atomics = |on| if on { FloatAtomics::ALL } else { FloatAtomics::default() };
        let target = &mut device.target;
        (target.f64, target.f32_atomics, target.f64_atomics) = (self.f64, atomics(true), atomics(self.f64));
        (target.shuffles, target.sub_group_sizes) = (Shuffles::Intel, self.sub_group_sizes.to_vec());
        target.walks_rows = true;
        (target.matrix_engine, target.large_registers, target.dot4) = (self.matrix_engine, self.large_registers, true);
    }
}
