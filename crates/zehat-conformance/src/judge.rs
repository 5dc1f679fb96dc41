//! Whether a device's number is the host's.

use std::fmt::Debug;

use zehat::{bf16, f16};

/// How far a float may be from the host's. Any NaN matches any other.
#[derive(Clone, Copy)]
pub(crate) enum Tolerance {
    Exact,
    /// A tie of `min` or `max` may give either zero.
    EitherZero,
    /// Exact where division and square root are correctly rounded, and elsewhere within these units in the last place.
    Divided(f64),
    /// The host's bits, or within these units in the last place of a value that was computed in `f64`.
    Near(f64, f64),
}

/// The shape of a binary float.
pub(crate) struct Format {
    precision: i32,
    min_exponent: i32,
    decode: fn(u64) -> f64,
}

impl Format {
    /// The distance of `got` from `reference`, in units of the last place at `reference`.
    fn error(&self, got: f64, reference: f64) -> f64 {
        if same(got, reference) {
            return 0.0;
        }
        if got.is_nan() || reference.is_nan() || got.is_sign_negative() != reference.is_sign_negative() {
            return f64::INFINITY;
        }
        // An infinity counts as the value after the greatest finite one.
        let limit = 2f64.powi(2 - self.min_exponent).min(f64::MAX);
        let (got, reference) = (got.abs().min(limit), reference.abs().min(limit));
        let binade = f64::from_bits(reference.to_bits() & f64::INFINITY.to_bits()).max(power_of_two(self.min_exponent));
        (got - reference).abs() / binade * power_of_two(self.precision - 1)
    }
}

fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

fn same(a: f64, b: f64) -> bool {
    a.to_bits() == b.to_bits() || a.is_nan() && b.is_nan()
}

/// A result that travels as the bits of a `u64`.
pub(crate) trait Word: Copy + Debug {
    const FORMAT: Option<&'static Format> = None;

    fn word(self) -> u64;

    fn show(word: u64) -> String;

    fn expected(self, tolerance: Tolerance) -> Expected {
        Expected { word: self.word(), format: Self::FORMAT, show: Self::show, tolerance }
    }
}

macro_rules! int_words {
    ($($ty:ty)*) => {$(
        impl Word for $ty {
            fn word(self) -> u64 {
                self as u64
            }

            fn show(word: u64) -> String {
                if (word as Self).word() == word { (word as Self).to_string() } else { format!("{word:#x}") }
            }
        }
    )*};
}

int_words!(i8 i16 i32 i64 isize u8 u16 u32 u64 usize);

impl Word for bool {
    fn word(self) -> u64 {
        self.into()
    }

    fn show(word: u64) -> String {
        if word < 2 { (word == 1).to_string() } else { format!("{word:#x}") }
    }
}

macro_rules! float_words {
    ($($ty:ty)*) => {$(
        impl Word for $ty {
            const FORMAT: Option<&'static Format> = Some(&Format {
                precision: <$ty>::MANTISSA_DIGITS as i32,
                min_exponent: <$ty>::MIN_EXP - 1,
                decode: |word| <$ty>::from_bits(word as _).into(),
            });

            fn word(self) -> u64 {
                self.to_bits().into()
            }

            fn show(word: u64) -> String {
                format!("{:?} ({word:#x})", Self::from_bits(word as _))
            }
        }
    )*};
}

float_words!(f16 bf16 f32 f64);

/// The host's result.
pub(crate) struct Expected {
    word: u64,
    format: Option<&'static Format>,
    show: fn(u64) -> String,
    tolerance: Tolerance,
}

impl Expected {
    /// What is wrong with the device's result, if anything.
    pub fn complaint(&self, word: u64, divides_exactly: bool) -> Option<String> {
        let complaint = || format!("got {}, expected {}", (self.show)(word), (self.show)(self.word));
        let Some(format) = self.format else { return (word != self.word).then(complaint) };
        let (got, host) = ((format.decode)(word), (format.decode)(self.word));
        let is_double = format.precision == f64::MANTISSA_DIGITS as i32;
        let (bound, reference) = match self.tolerance {
            _ if same(got, host) => return None,
            Tolerance::EitherZero if got == host => return None,
            Tolerance::Divided(bound) if !divides_exactly && !is_double => (bound, host),
            // The host's own `f64` functions are off by up to two units.
            Tolerance::Near(bound, reference) => (bound + if is_double { 2.0 } else { 0.0 }, reference),
            _ => return Some(complaint()),
        };
        let error = format.error(got, reference);
        (error > bound).then(|| format!("{}: off by {error:.1} ulp, where {bound} is allowed", complaint()))
    }
}

#[cfg(test)]
mod tests {
    use super::Tolerance::*;
    use super::*;

    fn accepts<T: Word>(host: T, tolerance: Tolerance, got: T) -> bool {
        host.expected(tolerance).complaint(got.word(), true).is_none()
    }

    #[test]
    fn exact_means_the_same_bits_or_two_nans() {
        assert!(accepts(f32::NAN, Exact, -f32::NAN));
        assert!(!accepts(0.0f32, Exact, -0.0));
        assert!(accepts(0.0f32, EitherZero, -0.0));
        assert!(!accepts(1.0f32, Divided(3.0), 1.0f32.next_up()));
        assert!(!accepts(-1i8, Exact, 1));
    }

    #[test]
    fn bounds_count_units_in_the_last_place() {
        for base in [0.0, f32::from_bits(9), f32::MIN_POSITIVE, 1.0, -1.5, 1e30] {
            let step = |count| f32::from_bits(base.to_bits() + count);
            assert!(accepts(base, Near(3.0, base.into()), step(3)), "{base}");
            assert!(!accepts(base, Near(3.0, base.into()), step(4)), "{base}");
            assert!(!accepts(base, Near(3.0, base.into()), f32::NAN), "{base}");
            assert!(!accepts(base, Near(3.0, base.into()), -base), "{base}");
        }
        assert!(accepts(f32::INFINITY, Near(1.0, 1e300), f32::MAX));
        assert!(!accepts(f32::INFINITY, Near(16.0, 1e300), 3e38));
        assert!(accepts(0.0f64, Near(1.0, 0.0), f64::from_bits(3)));
        assert!(!accepts(0.0f64, Near(1.0, 0.0), f64::from_bits(4)));
    }
}
