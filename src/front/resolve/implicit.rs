//! What Rust does to a value with no call to show for it, or on the strength of its type alone.

use super::Slot;

pub struct Dropped<T>(pub Slot<T>);

#[diagnostic::on_unimplemented(
    message = "kernels cannot use `{Self}`, since they would not run its `Drop`",
    note = "do that work in a method that is marked `#[device]`, and call it"
)]
pub trait DropsInKernels {}

#[allow(drop_bounds, reason = "it asks for the `impl` itself")]
impl<T: Drop> Dropped<T> {
    pub fn refuse(self)
    where
        T: DropsInKernels,
    {
    }
}

pub trait HasNoDrop: Sized {
    fn refuse(self) {}
}

impl<T> HasNoDrop for Dropped<T> {}

/// The two sides of an operator. In a compound assignment, Rust evaluates the right one first only if it knows both to
/// be primitive, which in generic code it does not.
pub struct Operands<Left, Right>(pub Slot<Left>, pub Slot<Right>);

pub trait BuiltIntoRust {}

macro_rules! built_into_rust {
    ($($ty:ty)*) => { $(impl BuiltIntoRust for $ty {})* };
}

built_into_rust!(bool i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize f32 f64);

impl<Left: BuiltIntoRust, Right: BuiltIntoRust> Operands<Left, Right> {
    pub fn are_primitive(self) -> bool {
        true
    }
}

/// Rust makes the count of `x << 3` an `i32` only at the end of a function, and until then revisits the open question
/// at each expression. That takes time that grows with the square of the body, so a witness settles it at once.
impl<Left: BuiltIntoRust> Operands<Left, i32> {
    pub fn shift_count(self, count: i32) -> i32 {
        count
    }
}

pub trait AnyOperands<Right>: Sized {
    fn shift_count(self, count: Right) -> Right {
        count
    }

    #[allow(clippy::wrong_self_convention, reason = "it must be found where the inherent one is")]
    fn are_primitive(self) -> bool {
        false
    }
}

impl<Left, Right> AnyOperands<Right> for Operands<Left, Right> {}
