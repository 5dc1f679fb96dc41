//! Finds the function behind an operator, through the types that it is applied to.

use std::marker::PhantomData;

use half::{bf16, f16};

use super::{Comparable, DeviceFn, Fact};
use crate::lang::Scalar;

/// One marker for each operator trait.
pub mod op {
    /// What the numbers have, apart from comparison.
    pub trait Arithmetic {}

    macro_rules! arithmetic {
        ($($name:ident)*) => { $(pub struct $name; impl Arithmetic for $name {})* };
    }

    arithmetic!(Add Sub Mul Div Rem BitAnd BitOr BitXor Shl Shr Neg Not From);
    arithmetic!(AddAssign SubAssign MulAssign DivAssign RemAssign BitAndAssign BitOrAssign BitXorAssign);
    arithmetic!(ShlAssign ShrAssign);

    pub struct Eq;
    pub struct Ne;
    pub struct Order;
    pub struct Index;
    pub struct IndexMut;
}

#[diagnostic::on_unimplemented(
    message = "kernels cannot apply this operator to `{Self}` and `{Right}`",
    label = "its `impl` is not marked `#[device]`",
    note = "put `#[device]` on the `impl`; for `==` on a struct, write `impl PartialEq` out instead of deriving it",
    note = "bound a generic number by `Scalar`, `Int` or `Float`"
)]
pub trait Operator<Op, Right: ?Sized> {
    type Callee: DeviceFn;
}

/// The callee of an operator of numbers, arrays or slices.
pub struct Plain;

impl DeviceFn for Plain {
    fn fact() -> Fact {
        Fact::Operator
    }
}

pub struct ComparisonOf<T: ?Sized>(PhantomData<T>);

impl<T: Comparable + ?Sized> DeviceFn for ComparisonOf<T> {
    fn fact() -> Fact {
        Fact::Comparison(T::comparison())
    }
}

/// What can stand on the right of a number.
pub trait Operand {}

#[diagnostic::do_not_recommend]
impl<T: Scalar> Operand for T {}
impl Operand for bool {}

#[diagnostic::do_not_recommend]
impl<Op: op::Arithmetic, Left: Scalar, Right: Operand> Operator<Op, Right> for Left {
    type Callee = Plain;
}

#[diagnostic::do_not_recommend]
impl<Op: op::Arithmetic, Right: Operand> Operator<Op, Right> for bool {
    type Callee = Plain;
}

macro_rules! borrowed_operands {
    ($($ty:ty)*) => {$(
        impl Operand for &$ty {}

        #[diagnostic::do_not_recommend]
        impl<Op: op::Arithmetic, Right: Operand> Operator<Op, Right> for &$ty {
            type Callee = Plain;
        }
    )*};
}

borrowed_operands!(bool i8 i16 i32 i64 isize u8 u16 u32 u64 usize f16 bf16 f32 f64);

macro_rules! operators {
    ($([$($generics:tt)*] $trait:path => $ty:ty: $callee:ty;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> $trait for $ty {
            type Callee = $callee;
        }
    )*};
}

operators! {
    [T: Comparable + ?Sized] Operator<op::Eq, T> => T: ComparisonOf<T>;
    [T: Comparable + ?Sized] Operator<op::Ne, T> => T: ComparisonOf<T>;
    [T: Comparable + ?Sized] Operator<op::Order, T> => T: ComparisonOf<T>;
    // Any number will do, since rustc has already refused those that are no `usize`.
    [T, I: Operand] Operator<op::Index, I> => [T]: Plain;
    [T, I: Operand] Operator<op::IndexMut, I> => [T]: Plain;
    [T, const N: usize, I: Operand] Operator<op::Index, I> => [T; N]: Plain;
    [T, const N: usize, I: Operand] Operator<op::IndexMut, I> => [T; N]: Plain;
}
