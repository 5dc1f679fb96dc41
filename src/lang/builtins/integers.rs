//! The methods of integers, as in a release build.

use zehat_macros::builtins;

use super::numbers::Concrete;
use crate::__private as __z;
use crate::{Int, Scalar};

pub trait Signed: Int + Concrete {}
pub trait Unsigned: Int + Concrete {}
pub trait Integer: Int + Concrete {}

macro_rules! classes {
    ($($class:ident: $($ty:ty)*;)*) => { $($(impl $class for $ty {} impl Integer for $ty {})*)* };
}

classes!(Signed: i8 i16 i32 i64 isize; Unsigned: u8 u16 u32 u64 usize;);

#[builtins(AnyInt, of_numbers)]
impl<T: Int> T {
    fn overflowing_mul(self, other: T) -> (T, bool);
    fn count_ones(self) -> u32;
    fn leading_zeros(self) -> u32;
    fn swap_bytes(self) -> T;
    fn reverse_bits(self) -> T;
    fn wrapping_neg(self) -> T;
    fn rotate_left(self, count: u32) -> T;
    fn __overflowing_pow(self, exponent: u32) -> (T, bool);
    fn __isqrt(self) -> T;

    fn __is_signed() -> bool {
        T::MIN < T::ZERO
    }

    fn __is_negative(self) -> bool {
        T::__is_signed() && self < T::ZERO
    }

    fn __bits(self) -> T::__Unsigned {
        self.cast()
    }

    fn __abs(self) -> T {
        self.__is_negative().__select(self.wrapping_neg(), self)
    }

    fn __signum(self) -> T {
        (self > T::ZERO).__as::<T>() - self.__is_negative().__as::<T>()
    }

    /// What a `checked_` method makes of an `overflowing_` one.
    fn __checked((wrapped, overflowed): (T, bool)) -> Option<T> {
        (!overflowed).then_some(wrapped)
    }

    /// `is_below` tells whether an overflow is past the least value, not the greatest.
    fn __saturated((wrapped, overflowed): (T, bool), is_below: bool) -> T {
        overflowed.__select(is_below.__select(T::MIN, T::MAX), wrapped)
    }

    /// The divisor, or one if the quotient would overflow.
    fn __wrapping_divisor(self, other: T) -> T {
        self.__overflows_over(other).__select(T::ONE, other)
    }

    /// The divisor, or one if there is no quotient; and whether there is none.
    fn __checked_divisor(self, other: T) -> (T, bool) {
        let fails = self.__overflows_over(other) | (other == T::ZERO);
        (fails.__select(T::ONE, other), fails)
    }

    fn __overflows_over(self, other: T) -> bool {
        T::__is_signed() && (self == T::MIN) & (other == !T::ZERO)
    }

    fn wrapping_add(self, other: T) -> T {
        self + other
    }

    fn wrapping_sub(self, other: T) -> T {
        self - other
    }

    fn wrapping_mul(self, other: T) -> T {
        self * other
    }

    fn wrapping_div(self, other: T) -> T {
        self / self.__wrapping_divisor(other)
    }

    fn wrapping_rem(self, other: T) -> T {
        self % self.__wrapping_divisor(other)
    }

    fn wrapping_shl(self, count: u32) -> T {
        self << count
    }

    fn wrapping_shr(self, count: u32) -> T {
        self >> count
    }

    fn wrapping_pow(self, exponent: u32) -> T {
        self.__overflowing_pow(exponent).0
    }

    fn pow(self, exponent: u32) -> T {
        self.wrapping_pow(exponent)
    }

    fn overflowing_add(self, other: T) -> (T, bool) {
        let sum = self + other;
        (sum, if T::__is_signed() { ((self ^ sum) & (other ^ sum)) < T::ZERO } else { sum < self })
    }

    fn overflowing_sub(self, other: T) -> (T, bool) {
        let rest = self - other;
        (rest, if T::__is_signed() { ((self ^ other) & (self ^ rest)) < T::ZERO } else { self < other })
    }

    fn checked_add(self, other: T) -> Option<T> {
        T::__checked(self.overflowing_add(other))
    }

    fn checked_sub(self, other: T) -> Option<T> {
        T::__checked(self.overflowing_sub(other))
    }

    fn checked_mul(self, other: T) -> Option<T> {
        T::__checked(self.overflowing_mul(other))
    }

    fn checked_div(self, other: T) -> Option<T> {
        let (divisor, fails) = self.__checked_divisor(other);
        T::__checked((self / divisor, fails))
    }

    fn checked_rem(self, other: T) -> Option<T> {
        let (divisor, fails) = self.__checked_divisor(other);
        T::__checked((self % divisor, fails))
    }

    fn checked_neg(self) -> Option<T> {
        T::ZERO.checked_sub(self)
    }

    fn checked_shl(self, count: u32) -> Option<T> {
        (count < T::BITS).then_some(self << count)
    }

    fn checked_shr(self, count: u32) -> Option<T> {
        (count < T::BITS).then_some(self >> count)
    }

    fn saturating_add(self, other: T) -> T {
        T::__saturated(self.overflowing_add(other), self.__is_negative())
    }

    fn saturating_sub(self, other: T) -> T {
        if T::__is_signed() {
            T::__saturated(self.overflowing_sub(other), self < T::ZERO)
        } else {
            self.max(other) - other
        }
    }

    fn saturating_mul(self, other: T) -> T {
        T::__saturated(self.overflowing_mul(other), (self ^ other).__is_negative())
    }

    fn div_euclid(self, other: T) -> T {
        let quotient = self / other;
        let adjusted = (other > T::ZERO).__select(quotient - T::ONE, quotient + T::ONE);
        (T::__is_signed() && self % other < T::ZERO).__select(adjusted, quotient)
    }

    fn rem_euclid(self, other: T) -> T {
        let remainder = self % other;
        remainder.__is_negative().__select(remainder + other.__abs(), remainder)
    }

    fn count_zeros(self) -> u32 {
        (!self).count_ones()
    }

    fn leading_ones(self) -> u32 {
        (!self).leading_zeros()
    }

    fn trailing_zeros(self) -> u32 {
        ((self - T::ONE) & !self).count_ones()
    }

    fn trailing_ones(self) -> u32 {
        (!self).trailing_zeros()
    }

    fn rotate_right(self, count: u32) -> T {
        self.rotate_left(count.wrapping_neg())
    }
}

/// It comes with the bound, as a supertrait.
#[builtins(GenericInt)]
impl<T: Int> T {
    fn abs(self) -> T {
        self.__abs()
    }

    fn signum(self) -> T {
        self.__signum()
    }
}

#[builtins(ConcreteInt, of_numbers)]
impl<T: Integer> T {
    fn wrapping_div_euclid(self, other: T) -> T {
        self.div_euclid(self.__wrapping_divisor(other))
    }

    fn wrapping_rem_euclid(self, other: T) -> T {
        self.rem_euclid(self.__wrapping_divisor(other))
    }

    fn overflowing_neg(self) -> (T, bool) {
        T::ZERO.overflowing_sub(self)
    }

    fn checked_div_euclid(self, other: T) -> Option<T> {
        let (divisor, fails) = self.__checked_divisor(other);
        T::__checked((self.div_euclid(divisor), fails))
    }

    fn checked_rem_euclid(self, other: T) -> Option<T> {
        let (divisor, fails) = self.__checked_divisor(other);
        T::__checked((self.rem_euclid(divisor), fails))
    }

    fn checked_pow(self, exponent: u32) -> Option<T> {
        T::__checked(self.__overflowing_pow(exponent))
    }

    fn checked_ilog2(self) -> Option<u32> {
        (self > T::ZERO).then_some(T::BITS - 1 - self.leading_zeros())
    }

    fn saturating_div(self, other: T) -> T {
        T::__saturated((self.wrapping_div(other), self.__overflows_over(other)), false)
    }

    fn saturating_pow(self, exponent: u32) -> T {
        T::__saturated(self.__overflowing_pow(exponent), self.__is_negative() & (exponent & 1 != 0))
    }

    fn abs_diff(self, other: T) -> T::__Unsigned {
        (self.max(other) - self.min(other)).__bits()
    }

    fn isqrt(self) -> T {
        assert!(!self.__is_negative(), "argument of integer square root cannot be negative");
        self.__isqrt()
    }

    fn ilog2(self) -> u32 {
        assert!(self > T::ZERO, "argument of integer logarithm must be positive");
        T::BITS - 1 - self.leading_zeros()
    }
}

#[builtins(SignedInt, of_numbers)]
impl<T: Signed> T {
    fn abs(self) -> T {
        self.__abs()
    }

    fn signum(self) -> T {
        self.__signum()
    }

    fn wrapping_abs(self) -> T {
        self.__abs()
    }

    fn checked_abs(self) -> Option<T> {
        (self != T::MIN).then_some(self.__abs())
    }

    fn saturating_abs(self) -> T {
        (self == T::MIN).__select(T::MAX, self.__abs())
    }

    fn saturating_neg(self) -> T {
        (self == T::MIN).__select(T::MAX, self.wrapping_neg())
    }

    fn unsigned_abs(self) -> T::__Unsigned {
        self.__abs().__bits()
    }

    fn cast_unsigned(self) -> T::__Unsigned {
        self.__bits()
    }

    fn is_positive(self) -> bool {
        self > T::ZERO
    }

    fn is_negative(self) -> bool {
        self < T::ZERO
    }
}

#[builtins(UnsignedInt, of_numbers)]
impl<T: Unsigned> T {
    fn cast_signed(self) -> T::__Signed {
        self.cast()
    }

    fn __overflowing_add_signed(self, other: T::__Signed) -> (T, bool) {
        let sum = self.wrapping_add_signed(other);
        (sum, (sum < self) ^ other.__is_negative())
    }

    fn wrapping_add_signed(self, other: T::__Signed) -> T {
        self + other.cast::<T>()
    }

    fn checked_add_signed(self, other: T::__Signed) -> Option<T> {
        T::__checked(self.__overflowing_add_signed(other))
    }

    fn saturating_add_signed(self, other: T::__Signed) -> T {
        T::__saturated(self.__overflowing_add_signed(other), other.__is_negative())
    }

    fn is_power_of_two(self) -> bool {
        self.count_ones() == 1
    }

    fn next_power_of_two(self) -> T {
        (self <= T::ONE).__select(T::ZERO, T::MAX >> (self - T::ONE).leading_zeros()) + T::ONE
    }

    fn checked_next_power_of_two(self) -> Option<T> {
        let next = self.next_power_of_two();
        (next != T::ZERO).then_some(next)
    }

    fn div_ceil(self, other: T) -> T {
        self / other + (self % other != T::ZERO).__as::<T>()
    }

    fn next_multiple_of(self, other: T) -> T {
        self.div_ceil(other) * other
    }

    fn is_multiple_of(self, other: T) -> bool {
        (other == T::ZERO).__select(self, self % other.max(T::ONE)) == T::ZERO
    }
}
