//! The classes of integers. Unlike [`Int`], they take in those of 128 bits.

use std::ops::*;

use super::numbers::Concrete;
use crate::__private::{Compares, Numeric, op};
use crate::lang::number::IntMethods;
use crate::{Int, Scalar};

/// Any integer, generic or not.
pub trait Whole:
    Numeric
    + Copy
    + PartialOrd
    + Compares<op::Eq, Self>
    + Compares<op::Ne, Self>
    + Compares<op::Order, Self>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Rem<Output = Self>
    + Not<Output = Self>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Shl<u32, Output = Self>
    + Shr<u32, Output = Self>
{
    type Signed: Whole;
    type Unsigned: Whole;

    const BITS: u32;
    const ZERO: Self;
    const ONE: Self;
    const MIN: Self;
    const MAX: Self;
}

#[diagnostic::do_not_recommend]
impl<T: Int> Whole for T {
    type Signed = T::__Signed;
    type Unsigned = T::__Unsigned;

    const BITS: u32 = <T as IntMethods>::BITS;
    const ZERO: Self = <T as Scalar>::ZERO;
    const ONE: Self = <T as Scalar>::ONE;
    const MIN: Self = <T as IntMethods>::MIN;
    const MAX: Self = <T as IntMethods>::MAX;
}

macro_rules! wide {
    ($($ty:ty)*) => {$(
        impl Whole for $ty {
            type Signed = i128;
            type Unsigned = u128;

            const BITS: u32 = 128;
            const ZERO: Self = 0;
            const ONE: Self = 1;
            const MIN: Self = <$ty>::MIN;
            const MAX: Self = <$ty>::MAX;
        }
    )*};
}

wide!(i128 u128);

/// An integer whose type is named.
pub trait Integer: Whole + Concrete {}
pub trait Signed: Integer {}
pub trait Unsigned: Integer {}

macro_rules! classes {
    ($($class:ident: $($ty:ty)*;)*) => { $($(impl $class for $ty {} impl Integer for $ty {})*)* };
}

classes!(Signed: i8 i16 i32 i64 i128 isize; Unsigned: u8 u16 u32 u64 u128 usize;);
