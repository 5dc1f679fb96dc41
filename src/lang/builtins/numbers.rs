//! What all numbers have, and `bool`.

use half::{bf16, f16};
use zehat_macros::builtins;

use crate::__private::{self as __z, DeviceType, Numeric};
use crate::Scalar;

/// A number whose type is named, and so has the methods that no bound gives.
pub trait Concrete: Numeric {
    type Bytes: DeviceType;
}

macro_rules! concrete {
    ($($ty:ty)*) => { $(impl Concrete for $ty { type Bytes = [u8; size_of::<$ty>()]; })* };
}

concrete!(i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize f16 bf16 f32 f64);

#[builtins(AnyScalar, of_numbers)]
impl<T: Numeric> T {
    /// `self as U`.
    #[typed]
    fn __as<U>(self) -> U;
    fn min(self, other: T) -> T;
    fn max(self, other: T) -> T;
    fn clamp(self, min: T, max: T) -> T;
}

/// It comes with the bound, as a supertrait.
#[builtins(GenericScalar)]
impl<T: Scalar> T {
    fn mul_add(self, factor: T, addend: T) -> T;

    // On a named type, these could be of another trait than the operator's.

    fn add(self, other: T) -> T {
        self + other
    }

    fn sub(self, other: T) -> T {
        self - other
    }

    fn mul(self, other: T) -> T {
        self * other
    }

    fn div(self, other: T) -> T {
        self / other
    }

    fn rem(self, other: T) -> T {
        self % other
    }
}

#[builtins(ConcreteScalar)]
impl<T: Concrete> T {
    fn to_le_bytes(self) -> T::Bytes;
    fn to_be_bytes(self) -> T::Bytes;
    fn to_ne_bytes(self) -> T::Bytes;
    #[typed]
    fn from_le_bytes(bytes: T::Bytes) -> T;
    #[typed]
    fn from_be_bytes(bytes: T::Bytes) -> T;
    #[typed]
    fn from_ne_bytes(bytes: T::Bytes) -> T;
}

#[builtins(Flag)]
impl bool {
    fn then_some<T>(self, value: T) -> Option<T>;

    fn then<T, F: FnOnce() -> T>(self, make: F) -> Option<T> {
        if self { Some(make()) } else { None }
    }

    /// Chooses between two numbers with no branch.
    fn __select<T>(self, then: T, otherwise: T) -> T;
    /// `self as T`.
    #[typed]
    fn __as<T>(self) -> T;
    /// `value as T`, for a `char` too.
    #[typed]
    fn __convert<S, T>(value: S) -> T;
    /// An error that holds nothing, of a type that no constant has.
    #[typed]
    fn __error<E>(self) -> E;
    /// The value, out of any reference and any `Wrapping` or `Saturating`.
    fn __operand<T>(value: T) -> T;
    /// For a `T` that turns out to be a number.
    fn __min<T>(a: T, b: T) -> T;
    fn __max<T>(a: T, b: T) -> T;
}
