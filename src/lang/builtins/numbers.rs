//! What all numbers have, and `bool`.

use half::{bf16, f16};
use zehat_macros::builtins;

use crate::__private::{self as __z, DeviceType};
use crate::Scalar;

/// A number whose type is named, and so has the methods that no bound gives.
pub trait Concrete: Scalar {
    type Bytes: DeviceType;
}

macro_rules! concrete {
    ($($ty:ty)*) => { $(impl Concrete for $ty { type Bytes = [u8; size_of::<$ty>()]; })* };
}

concrete!(i8 i16 i32 i64 isize u8 u16 u32 u64 usize f16 bf16 f32 f64);

#[builtins(AnyScalar, of_numbers)]
impl<T: Scalar> T {
    fn min(self, other: T) -> T;
    fn max(self, other: T) -> T;
    fn clamp(self, min: T, max: T) -> T;
}

/// It comes with the bound, as a supertrait.
#[builtins(GenericScalar)]
impl<T: Scalar> T {
    fn mul_add(self, factor: T, addend: T) -> T;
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
    /// For a `T` that turns out to be a number.
    fn __min<T>(a: T, b: T) -> T;
    fn __max<T>(a: T, b: T) -> T;
}
