//! The methods of integers that must not overflow: the `strict_` ones fault if they do, and the `unchecked_` ones wrap.

use zehat_macros::builtins;

use super::classes::{Integer, Signed, Unsigned};

#[builtins(StrictInteger)]
impl<T: Integer> T {
    fn strict_add(self, other: T) -> T {
        self.checked_add(other).expect("attempt to add with overflow")
    }

    fn strict_sub(self, other: T) -> T {
        self.checked_sub(other).expect("attempt to subtract with overflow")
    }

    fn strict_mul(self, other: T) -> T {
        self.checked_mul(other).expect("attempt to multiply with overflow")
    }

    fn strict_neg(self) -> T {
        self.checked_neg().expect("attempt to negate with overflow")
    }

    fn strict_shl(self, count: u32) -> T {
        self.checked_shl(count).expect("attempt to shift left with overflow")
    }

    fn strict_shr(self, count: u32) -> T {
        self.checked_shr(count).expect("attempt to shift right with overflow")
    }

    fn strict_pow(self, exponent: u32) -> T {
        self.checked_pow(exponent).expect("attempt to multiply with overflow")
    }

    fn strict_div(self, other: T) -> T {
        self / other
    }

    fn strict_rem(self, other: T) -> T {
        self % other
    }

    fn strict_div_euclid(self, other: T) -> T {
        self.div_euclid(other)
    }

    fn strict_rem_euclid(self, other: T) -> T {
        self.rem_euclid(other)
    }

    fn unchecked_add(self, other: T) -> T {
        self + other
    }

    fn unchecked_sub(self, other: T) -> T {
        self - other
    }

    fn unchecked_mul(self, other: T) -> T {
        self * other
    }

    fn unchecked_shl(self, count: u32) -> T {
        self << count
    }

    fn unchecked_shr(self, count: u32) -> T {
        self >> count
    }
}

#[builtins(StrictSigned)]
impl<T: Signed> T {
    fn strict_abs(self) -> T {
        self.checked_abs().expect("attempt to negate with overflow")
    }

    fn strict_add_unsigned(self, other: T::Unsigned) -> T {
        self.checked_add_unsigned(other).expect("attempt to add with overflow")
    }

    fn strict_sub_unsigned(self, other: T::Unsigned) -> T {
        self.checked_sub_unsigned(other).expect("attempt to subtract with overflow")
    }

    fn unchecked_neg(self) -> T {
        self.wrapping_neg()
    }
}

#[builtins(StrictUnsigned)]
impl<T: Unsigned> T {
    fn strict_add_signed(self, other: T::Signed) -> T {
        self.checked_add_signed(other).expect("attempt to add with overflow")
    }

    fn strict_sub_signed(self, other: T::Signed) -> T {
        self.checked_sub_signed(other).expect("attempt to subtract with overflow")
    }
}
