//! What the generated files use.

pub use zehat::prelude::*;

pub(crate) use crate::Unit;
pub use crate::indices::IndexProgram;
pub use crate::sub_groups::SubGroupProgram;
pub use crate::values::ValuePrograms;

#[allow(dead_code, reason = "a few seeds may not use it")]
pub const TABLE: [u32; 24] =
    [2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53, 59, 61, 67, 71, 73, 79, 83, 89];

#[device]
pub fn mix(digest: u64, value: u64) -> u64 {
    digest.rotate_left(9).wrapping_mul(31) ^ value
}

/// What compilers make one instruction of.
#[device]
pub fn byte_products(left: u32, right: u32) -> i32 {
    let mut sum = 0i32;
    for byte in 0..4u32 {
        sum += (left >> (8 * byte)) as i8 as i32 * (right >> (8 * byte)) as i8 as i32;
    }
    sum
}

#[derive(Clone, Copy, DeviceType)]
pub struct Record<A, B> {
    pub first: A,
    pub second: B,
}

/// The same for every NaN.
#[device]
pub fn float_bits<T: Float>(value: T) -> u64 {
    if value.is_nan() { 1 } else { value.to_bits().cast() }
}

/// A work-item's ids in a form that the host can make too.
#[derive(Clone, Copy, DeviceType)]
pub struct Place {
    pub x: usize,
    pub y: usize,
    pub width: usize,
    pub local: usize,
    pub group: usize,
    pub size: usize,
}

#[device]
impl Place {
    pub fn of(kc: &KernelContext) -> Self {
        let (Dim3 { x, y, .. }, width) = (kc.global_id(), kc.global_size().x);
        Self { x, y, width, local: kc.local_id().x, group: kc.group_id().x, size: kc.local_size().x }
    }
}
