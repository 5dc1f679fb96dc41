//! Exact results of float arithmetic, and how `cr0` has them rounded.

use half::{bf16, f16};

use crate::instruction::Type;

/// A real number, by the nearest `f64` and the side on which the rest lies.
#[derive(Clone, Copy, Default)]
pub(crate) struct Exact {
    pub nearest: f64,
    /// Only its sign counts.
    rest: f64,
    /// Whether it is a sum of opposites, which is -0 when rounding down.
    cancelled: bool,
}

fn two_sum(a: f64, b: f64) -> (f64, f64) {
    let sum = a + b;
    let b_part = sum - a;
    (sum, (a - (sum - b_part)) + (b - b_part))
}

impl From<f64> for Exact {
    fn from(nearest: f64) -> Self {
        Self { nearest, ..Self::default() }
    }
}

impl Exact {
    fn new(nearest: f64, rest: f64, operands: &[f64]) -> Self {
        let overflowed = nearest.is_infinite() && operands.iter().all(|operand| operand.is_finite());
        Self { nearest, rest: if overflowed { -nearest } else { rest }, cancelled: false }
    }

    pub fn integer(value: i128) -> Self {
        if let Ok(small) = i32::try_from(value) {
            return f64::from(small).into();
        }
        let nearest = value as f64;
        Self::new(nearest, (value - nearest as i128) as f64, &[])
    }

    pub fn sum(a: f64, b: f64) -> Self {
        let (nearest, rest) = two_sum(a, b);
        let cancelled = nearest == 0.0 && a.is_sign_negative() != b.is_sign_negative();
        Self { cancelled, ..Self::new(nearest, rest, &[a, b]) }
    }

    pub fn product(a: f64, b: f64) -> Self {
        Self::new(a * b, a.mul_add(b, -(a * b)), &[a, b])
    }

    /// `addend + a * b`, with the rest by Boldo and Muller's error term of a fused product.
    pub fn fused(addend: f64, a: f64, b: f64) -> Self {
        let product = Self::product(a, b);
        if product.rest == 0.0 && (product.nearest.abs() >= 1e-270 || a == 0.0 || b == 0.0) {
            return Self::sum(addend, product.nearest);
        }
        let nearest = a.mul_add(b, addend);
        let (middle, small) = two_sum(addend, product.rest);
        let (large, medium) = two_sum(product.nearest, middle);
        Self::new(nearest, ((large - nearest) + medium) + small, &[addend, a, b])
    }

    /// The neighbour with an odd last bit, unless it is exact. Rounding that again to fewer bits is not rounding twice.
    fn to_odd(self) -> f64 {
        match self.nearest {
            value if value.to_bits() & 1 == 1 => value,
            value if self.rest > 0.0 => value.next_up(),
            value if self.rest < 0.0 => value.next_down(),
            value => value,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Direction {
    Nearest,
    Up,
    Down,
    Zero,
}

/// The value of `cr0.0`.
#[derive(Clone, Copy)]
pub(crate) struct Mode(u32);

impl Mode {
    /// Rounds to the nearest and keeps denormals, as the units outside a thread's own do.
    pub const EXACT: Self = Self(0x4c0);

    pub fn new(control: u32) -> Self {
        Self(control)
    }

    fn direction(self) -> Direction {
        [Direction::Nearest, Direction::Up, Direction::Down, Direction::Zero][self.0 as usize >> 4 & 3]
    }

    pub fn to_nearest(self) -> Self {
        Self(self.0 & !0x30)
    }

    fn keeps_denormals(self, ty: Type) -> bool {
        match ty {
            Type::F64 => self.0 & 0x40 != 0,
            Type::F32 => self.0 & 0x80 != 0,
            Type::F16 => self.0 & 0x400 != 0,
            _ => true,
        }
    }

    /// Whether the host's own `f32` arithmetic gives the same.
    pub fn is_usual_for_singles(self) -> bool {
        self.direction() == Direction::Nearest && self.keeps_denormals(Type::F32)
    }

    fn flushed(self, bits: u64, ty: Type) -> u64 {
        let sign = 1 << (ty.bits() - 1);
        if self.keeps_denormals(ty) || (bits & !sign) >> fraction_bits(ty) != 0 { bits } else { bits & sign }
    }

    /// The value of a float's bits.
    #[inline]
    pub fn decode(self, bits: u64, ty: Type) -> f64 {
        let bits = self.flushed(bits, ty);
        match ty {
            Type::F16 => f16::from_bits(bits as u16).to_f64(),
            Type::Bf16 => bf16::from_bits(bits as u16).to_f32().into(),
            Type::F32 => f32::from_bits(bits as u32).into(),
            _ => f64::from_bits(bits),
        }
    }

    /// The bits of `value` as a float of type `ty`.
    #[inline]
    pub fn encode(self, mut value: Exact, ty: Type) -> u64 {
        let direction = if ty == Type::Bf16 { Direction::Nearest } else { self.direction() };
        if value.cancelled && direction == Direction::Down {
            value.nearest = -0.0;
        }
        let bits = match (ty, direction) {
            (Type::F64, Direction::Nearest) => value.nearest.to_bits(),
            (Type::F64, _) => {
                let is_up = direction == Direction::Up || direction == Direction::Zero && value.nearest < 0.0;
                match value.nearest {
                    nearest if is_up && value.rest > 0.0 => nearest.next_up().to_bits(),
                    nearest if !is_up && value.rest < 0.0 && (nearest != 0.0 || direction == Direction::Down) => {
                        nearest.next_down().to_bits()
                    }
                    nearest => nearest.to_bits(),
                }
            }
            (Type::F32, Direction::Nearest) => (value.to_odd() as f32).to_bits().into(),
            _ => narrow(value.to_odd(), ty, direction),
        };
        self.flushed(bits, ty)
    }

    /// The integer of type `ty` that a conversion makes of `value`.
    pub fn to_integer(self, value: f64, ty: Type) -> u64 {
        let whole = match self.direction() {
            _ if self.0 & 0x1000 == 0 => value,
            Direction::Nearest => value.round_ties_even(),
            Direction::Up => value.ceil(),
            Direction::Down => value.floor(),
            Direction::Zero => value,
        };
        let (least, greatest) = ty.limits();
        if ty == Type::U64 { whole as u64 } else { i128::from(whole as i64).clamp(least, greatest) as u64 }
    }
}

fn fraction_bits(ty: Type) -> u32 {
    match ty {
        Type::F16 => 10,
        Type::Bf16 => 7,
        Type::F32 => 23,
        _ => 52,
    }
}

/// Rounds to a float with fewer bits.
fn narrow(value: f64, ty: Type, direction: Direction) -> u64 {
    let fraction = fraction_bits(ty);
    let exponent_bits = ty.bits() - 1 - fraction;
    let sign = u64::from(value.is_sign_negative()) << (ty.bits() - 1);
    let infinity = ((1 << exponent_bits) - 1) << fraction;
    if !value.is_finite() {
        let payload = (value.to_bits() & ((1 << 52) - 1)) >> (52 - fraction);
        return sign | infinity | payload | u64::from(value.is_nan()) << (fraction - 1);
    }
    let least_exponent = 2 - (1i64 << (exponent_bits - 1));
    let exponent = ((value.abs().to_bits() >> 52) as i64 - 1023).clamp(least_exponent, 2 - least_exponent);
    // In units of the last place, by a power of two and so exactly.
    let units = value.abs() * f64::from_bits(((1023 + i64::from(fraction) - exponent) as u64) << 52);
    let is_away = matches!((direction, sign), (Direction::Up, 0) | (Direction::Down, 1..));
    let rounded = match direction {
        Direction::Nearest => units.round_ties_even(),
        _ if is_away => units.ceil().max(if value == 0.0 { 0.0 } else { 1.0 }),
        _ => units.floor(),
    };
    let magnitude = (((exponent - least_exponent) as u64) << fraction).saturating_add(rounded as u64);
    sign | magnitude.min(if is_away || direction == Direction::Nearest { infinity } else { infinity - 1 })
}

#[cfg(test)]
mod tests {
    use super::*;

    const UP: Mode = Mode(0x4d0);
    const DOWN: Mode = Mode(0x4e0);
    const ZERO: Mode = Mode(0x4f0);

    #[test]
    fn narrowing_to_the_nearest_agrees_with_the_host_and_the_directions_enclose_the_value() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200_000 {
            let single = f32::from_bits(random.u32(..) & !0 << random.u32(..20));
            let value = f64::from(single);
            if single.is_nan() {
                continue;
            }
            assert_eq!(
                narrow(value, Type::F16, Direction::Nearest),
                f16::from_f32(single).to_bits().into(),
                "{single}"
            );
            assert_eq!(
                narrow(value, Type::Bf16, Direction::Nearest),
                bf16::from_f32(single).to_bits().into(),
                "{single}"
            );
            let [up, down, zero] = [UP, DOWN, ZERO].map(|mode| mode.encode(value.into(), Type::F16));
            let (above, below) = (UP.decode(up, Type::F16), UP.decode(down, Type::F16));
            assert!(below <= value && value <= above, "{single}");
            assert_eq!(up.abs_diff(down), u64::from(above != value), "{single}");
            assert_eq!(zero, if value > 0.0 { down } else { up }, "{single}");
        }
    }

    #[test]
    fn a_fused_product_is_rounded_once() {
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..200_000 {
            let [a, b, c] =
                [(); 3].map(|()| f32::from_bits(random.u32(..) & 0x9fff_ffff | 0x3000_0000 & !0 << random.u32(..23)));
            let bits = Mode::EXACT.encode(Exact::fused(c.into(), a.into(), b.into()), Type::F32);
            assert_eq!(bits, a.mul_add(b, c).to_bits().into(), "{a} * {b} + {c}");
        }
        let (a, tiny) = (1.0 + f64::EPSILON, 1e-300);
        assert_eq!(UP.encode(Exact::fused(-tiny, a, a), Type::F64), (a * a).next_up().to_bits());
        assert_eq!(ZERO.encode(Exact::sum(1.0, -tiny), Type::F64), 1f64.next_down().to_bits());
        assert_eq!(ZERO.encode(Exact::product(f64::MAX, 2.0), Type::F64), f64::MAX.to_bits());
        assert_eq!(DOWN.encode(Exact::sum(1.0, -1.0), Type::F32), (-0f32).to_bits().into());
    }
}
