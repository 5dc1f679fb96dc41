//! What Rust does to a value with no call to show for it, or on the strength of its type alone.
//!
//! An inherent method is preferred to a trait's, but only where its bounds hold. So each pair of methods here asks rustc
//! whether a type has a trait.

use half::{bf16, f16};

use super::tree::Operator;
use super::{Describe, Slot, discriminant_bits};

/// How the values of a type compare.
pub enum Comparison {
    /// As the numbers in it do, in order.
    Plain,
    /// One for each field, or for the element. A tag is the first field.
    Parts(Vec<Comparison>),
    /// A fieldless enum: the bits of each variant, and the host's own verdict on the variants at two positions.
    Table(Vec<u64>, Verdict),
}

pub type Verdict = fn(Operator, usize, usize) -> Option<bool>;

impl Comparison {
    pub fn of_enum(discriminants: &[i128], verdict: Verdict) -> Self {
        Self::Table(discriminants.iter().map(|value| discriminant_bits(discriminants, *value)).collect(), verdict)
    }

    pub(crate) fn part(&self, position: usize) -> &Self {
        if let Self::Parts(parts) = self { &parts[position] } else { self }
    }
}

/// Has the standard library's comparisons, or is an enum.
pub trait Comparable {
    #[doc(hidden)]
    const IS_NUMBER: bool = false;

    #[doc(hidden)]
    fn comparison() -> Comparison {
        Comparison::Plain
    }
}

pub struct Compared<'a, T>(pub &'a T, pub &'a T);

impl<T: PartialEq> Compared<'_, T> {
    pub fn equality(&self, op: Operator) -> Option<bool> {
        match op {
            Operator::Eq => Some(*self.0 == *self.1),
            Operator::Ne => Some(*self.0 != *self.1),
            _ => None,
        }
    }
}

impl<T: PartialOrd> Compared<'_, T> {
    pub fn order(&self, op: Operator) -> Option<bool> {
        match op {
            Operator::Lt => Some(*self.0 < *self.1),
            Operator::Le => Some(*self.0 <= *self.1),
            Operator::Gt => Some(*self.0 > *self.1),
            Operator::Ge => Some(*self.0 >= *self.1),
            _ => None,
        }
    }
}

pub trait Incomparable {
    fn equality(&self, _: Operator) -> Option<bool> {
        None
    }

    fn order(&self, _: Operator) -> Option<bool> {
        None
    }
}

impl<T> Incomparable for Compared<'_, T> {}

/// How the values of a type are cloned.
pub enum Cloning {
    Copy,
    Call(Describe),
    /// One for each field, or for the element. A tag is the first field.
    Parts(Vec<Cloning>),
}

impl Cloning {
    pub(super) fn of_parts<const N: usize>(parts: [Self; N]) -> Self {
        if parts.iter().all(|part| matches!(part, Self::Copy)) { Self::Copy } else { Self::Parts(parts.into()) }
    }
}

/// Has the standard library's `Clone`, or one that is marked `#[device]`.
pub trait Clones {
    fn cloning() -> Cloning {
        Cloning::Copy
    }
}

pub struct Cloned<T>(pub Slot<T>);

impl<T: Clones> Cloned<T> {
    pub fn how(self) -> Cloning {
        T::cloning()
    }
}

#[diagnostic::on_unimplemented(
    message = "kernels cannot clone `{Self}`; derive `Copy`, or write `impl Clone` out and put `#[device]` on it"
)]
pub trait Copies {}

#[diagnostic::do_not_recommend]
impl<T: Copy> Copies for T {}

/// The `Clone` of a `Copy` type is bound to be a copy.
pub trait ClonesByCopy<T>: Sized {
    fn how(self) -> Cloning
    where
        T: Copies,
    {
        Cloning::Copy
    }
}

impl<T> ClonesByCopy<T> for Cloned<T> {}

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

macro_rules! implement {
    ($trait:ident: $($ty:ty)*) => { $(impl $trait for $ty {})* };
}

implement!(BuiltIntoRust: bool i8 i16 i32 i64 isize u8 u16 u32 u64 usize f32 f64);
implement!(Clones: bool i8 i16 i32 i64 isize u8 u16 u32 u64 usize f16 bf16 f32 f64);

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
