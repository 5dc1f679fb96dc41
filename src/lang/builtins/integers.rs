//! The methods of integers, as in a release build.

use zehat_macros::builtins;

use super::classes::{Integer, Signed, Unsigned, Whole};
use crate::__private as __z;
use crate::Int;

#[builtins(AnyInt, of_numbers)]
impl<T: Whole> T {
    fn overflowing_mul(self, other: T) -> (T, bool);
    fn count_ones(self) -> u32;
    fn leading_zeros(self) -> u32;
    fn swap_bytes(self) -> T;
    fn reverse_bits(self) -> T;
    fn wrapping_neg(self) -> T;
    fn rotate_left(self, count: u32) -> T;
    /// The upper half of the product of twice the width.
    fn __mul_high(self, other: T) -> T;
    fn __narrow_pow(self, exponent: u32) -> (T, bool);
    fn __narrow_isqrt(self) -> T;

    fn __overflowing_pow(self, exponent: u32) -> (T, bool) {
        if T::BITS <= 64 { self.__narrow_pow(exponent) } else { self.__wide_pow(exponent) }
    }

    fn __wide_pow(self, exponent: u32) -> (T, bool) {
        let (mut power, mut overflowed) = (T::ONE, false);
        for bit in (0..32 - exponent.leading_zeros()).rev() {
            let (square, too_large) = power.overflowing_mul(power);
            let (product, too_large_now) = square.overflowing_mul((exponent >> bit & 1 == 1).__select(self, T::ONE));
            (power, overflowed) = (product, overflowed | too_large | too_large_now);
        }
        (power, overflowed)
    }

    fn __isqrt(self) -> T {
        if T::BITS <= 64 { self.__narrow_isqrt() } else { self.__as::<u128>().__wide_isqrt().__as() }
    }

    fn __wide_isqrt(self) -> T {
        let mut root = T::ZERO;
        for bit in (0..T::BITS / 2).rev() {
            let candidate = root | T::ONE << bit;
            root = (candidate * candidate <= self).__select(candidate, root);
        }
        root
    }

    fn __is_signed() -> bool {
        T::MIN < T::ZERO
    }

    fn __is_negative(self) -> bool {
        T::__is_signed() && self < T::ZERO
    }

    fn __bits(self) -> T::Unsigned {
        self.__as()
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

    fn abs_diff(self, other: T) -> T::Unsigned {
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

    fn min_value() -> T {
        T::MIN
    }

    fn max_value() -> T {
        T::MAX
    }

    // Every device is little-endian.

    fn to_le(self) -> T {
        self
    }

    fn from_le(value: T) -> T {
        value
    }

    fn to_be(self) -> T {
        self.swap_bytes()
    }

    fn from_be(value: T) -> T {
        value.swap_bytes()
    }

    fn overflowing_div(self, other: T) -> (T, bool) {
        (self.wrapping_div(other), self.__overflows_over(other))
    }

    fn overflowing_rem(self, other: T) -> (T, bool) {
        (self.wrapping_rem(other), self.__overflows_over(other))
    }

    fn overflowing_div_euclid(self, other: T) -> (T, bool) {
        (self.wrapping_div_euclid(other), self.__overflows_over(other))
    }

    fn overflowing_rem_euclid(self, other: T) -> (T, bool) {
        (self.wrapping_rem_euclid(other), self.__overflows_over(other))
    }

    fn overflowing_shl(self, count: u32) -> (T, bool) {
        (self << count, count >= T::BITS)
    }

    fn overflowing_shr(self, count: u32) -> (T, bool) {
        (self >> count, count >= T::BITS)
    }

    fn overflowing_pow(self, exponent: u32) -> (T, bool) {
        self.__overflowing_pow(exponent)
    }

    fn unbounded_shl(self, count: u32) -> T {
        (count < T::BITS).__select(self << count, T::ZERO)
    }

    fn unbounded_shr(self, count: u32) -> T {
        (count < T::BITS).__select(self >> count, self.__is_negative().__select(!T::ZERO, T::ZERO))
    }

    /// It rounds towards zero.
    fn midpoint(self, other: T) -> T {
        let floor = ((self ^ other) >> 1u32) + (self & other);
        floor + (floor.__is_negative().__as::<T>() & (self ^ other))
    }

    fn checked_ilog(self, base: T) -> Option<u32> {
        let (exists, mut rest, mut log) = ((self > T::ZERO) & (base > T::ONE), self, 0);
        while exists & (rest >= base) {
            (rest, log) = (rest / base, log + 1);
        }
        exists.then_some(log)
    }

    fn checked_ilog10(self) -> Option<u32> {
        let (mut power, mut log) = (T::ONE, 0);
        // Ten bits hold three digits.
        #[unroll]
        for _ in 0..(T::BITS - T::__is_signed() as u32) * 3 / 10 {
            power = power * 10u8.__as::<T>();
            log += (self >= power) as u32;
        }
        (self > T::ZERO).then_some(log)
    }

    fn ilog(self, base: T) -> u32 {
        assert!(base > T::ONE, "base of integer logarithm must be at least 2");
        self.checked_ilog(base).expect("argument of integer logarithm must be positive")
    }

    fn ilog10(self) -> u32 {
        self.checked_ilog10().expect("argument of integer logarithm must be positive")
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

    fn unsigned_abs(self) -> T::Unsigned {
        self.__abs().__bits()
    }

    fn cast_unsigned(self) -> T::Unsigned {
        self.__bits()
    }

    fn is_positive(self) -> bool {
        self > T::ZERO
    }

    fn is_negative(self) -> bool {
        self < T::ZERO
    }

    fn overflowing_abs(self) -> (T, bool) {
        (self.__abs(), self == T::MIN)
    }

    fn checked_isqrt(self) -> Option<T> {
        (self >= T::ZERO).then_some(self.__isqrt())
    }

    fn overflowing_add_unsigned(self, other: T::Unsigned) -> (T, bool) {
        let sum = self.wrapping_add_unsigned(other);
        (sum, sum < self)
    }

    fn wrapping_add_unsigned(self, other: T::Unsigned) -> T {
        self + other.__as::<T>()
    }

    fn checked_add_unsigned(self, other: T::Unsigned) -> Option<T> {
        T::__checked(self.overflowing_add_unsigned(other))
    }

    fn saturating_add_unsigned(self, other: T::Unsigned) -> T {
        T::__saturated(self.overflowing_add_unsigned(other), false)
    }

    fn overflowing_sub_unsigned(self, other: T::Unsigned) -> (T, bool) {
        let rest = self.wrapping_sub_unsigned(other);
        (rest, rest > self)
    }

    fn wrapping_sub_unsigned(self, other: T::Unsigned) -> T {
        self - other.__as::<T>()
    }

    fn checked_sub_unsigned(self, other: T::Unsigned) -> Option<T> {
        T::__checked(self.overflowing_sub_unsigned(other))
    }

    fn saturating_sub_unsigned(self, other: T::Unsigned) -> T {
        T::__saturated(self.overflowing_sub_unsigned(other), true)
    }
}

#[builtins(UnsignedInt, of_numbers)]
impl<T: Unsigned> T {
    fn cast_signed(self) -> T::Signed {
        self.__as()
    }

    fn overflowing_add_signed(self, other: T::Signed) -> (T, bool) {
        let sum = self.wrapping_add_signed(other);
        (sum, (sum < self) ^ other.__is_negative())
    }

    fn wrapping_add_signed(self, other: T::Signed) -> T {
        self + other.__as::<T>()
    }

    fn checked_add_signed(self, other: T::Signed) -> Option<T> {
        T::__checked(self.overflowing_add_signed(other))
    }

    fn saturating_add_signed(self, other: T::Signed) -> T {
        T::__saturated(self.overflowing_add_signed(other), other.__is_negative())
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

    fn checked_next_multiple_of(self, other: T) -> Option<T> {
        let rest = self % other.max(T::ONE);
        let (next, overflowed) = self.overflowing_add((rest == T::ZERO).__select(T::ZERO, other - rest));
        T::__checked((next, overflowed | (other == T::ZERO)))
    }

    fn overflowing_sub_signed(self, other: T::Signed) -> (T, bool) {
        let rest = self.wrapping_sub_signed(other);
        (rest, (rest > self) ^ other.__is_negative())
    }

    fn wrapping_sub_signed(self, other: T::Signed) -> T {
        self - other.__as::<T>()
    }

    fn checked_sub_signed(self, other: T::Signed) -> Option<T> {
        T::__checked(self.overflowing_sub_signed(other))
    }

    fn saturating_sub_signed(self, other: T::Signed) -> T {
        T::__saturated(self.overflowing_sub_signed(other), !other.__is_negative())
    }

    fn checked_signed_diff(self, other: T) -> Option<T::Signed> {
        let difference = (self - other).cast_signed();
        ((self < other) == difference.__is_negative()).then_some(difference)
    }

    fn carrying_add(self, other: T, carry: bool) -> (T, bool) {
        let (partial, first) = self.overflowing_add(other);
        let (sum, second) = partial.overflowing_add(carry.__as());
        (sum, first | second)
    }

    fn borrowing_sub(self, other: T, borrow: bool) -> (T, bool) {
        let (partial, first) = self.overflowing_sub(other);
        let (rest, second) = partial.overflowing_sub(borrow.__as());
        (rest, first | second)
    }

    fn carrying_mul(self, other: T, carry: T) -> (T, T) {
        let (low, carried) = (self * other).overflowing_add(carry);
        (low, self.__mul_high(other) + carried.__as::<T>())
    }

    fn carrying_mul_add(self, other: T, carry: T, addend: T) -> (T, T) {
        let (partial, high) = self.carrying_mul(other, carry);
        let (low, carried) = partial.overflowing_add(addend);
        (low, high + carried.__as::<T>())
    }
}
