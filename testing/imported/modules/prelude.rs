//! What the random programs use.
#![allow(warnings, arithmetic_overflow, unconditional_panic, clippy::all)]

const DATA: [i32; 7] = [3, -1, 0, i32::MIN, 1000, 8, i32::MAX];
const TABLE: [u32; 24] = [2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53, 59, 61, 67, 71, 73, 79, 83, 89];

#[derive(Clone, Copy)]
struct Record<A, B> {
    first: A,
    second: B,
}

fn mix(digest: u64, value: u64) -> u64 {
    digest.rotate_left(9).wrapping_mul(31) ^ value
}

fn byte_products(left: u32, right: u32) -> i32 {
    let product = |(a, b): (u8, u8)| i32::from(a as i8) * i32::from(b as i8);
    left.to_le_bytes().into_iter().zip(right.to_le_bytes()).map(product).sum()
}

/// The same for every NaN.
fn float_bits(value: impl PartialEq + Copy + Bits) -> u64 {
    if value != value { 1 } else { value.bits() }
}

trait Bits {
    fn bits(self) -> u64;
}

impl Bits for f32 {
    fn bits(self) -> u64 {
        self.to_bits().into()
    }
}

impl Bits for f64 {
    fn bits(self) -> u64 {
        self.to_bits()
    }
}
