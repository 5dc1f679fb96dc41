//! Finds the function behind an operator, through the types that it is applied to.

use half::{bf16, f16};

use super::{DeviceType, Fact, Type};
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

    pub struct Sum;
    pub struct Product;
    pub struct TryFrom;

    pub trait Comparing {
        const IS_TOTAL: bool = false;
    }

    pub struct Eq;
    pub struct Ne;
    pub struct Order;
    pub struct Cmp;

    impl Comparing for Eq {}
    impl Comparing for Ne {}
    impl Comparing for Order {}
    impl Comparing for Cmp {
        const IS_TOTAL: bool = true;
    }

    /// These two also stand for `Deref` and `DerefMut`.
    pub trait Accessing {
        const IS_MUTABLE: bool;
    }

    pub struct Index;
    pub struct IndexMut;

    impl Accessing for Index {
        const IS_MUTABLE: bool = false;
    }

    impl Accessing for IndexMut {
        const IS_MUTABLE: bool = true;
    }
}

#[diagnostic::on_unimplemented(
    message = "kernels cannot apply this operator to `{Self}` and `{Right}`",
    label = "it is neither built in nor marked for kernels",
    note = "if the `impl` is yours, put `#[device]` on it; if not, write its work as a `#[device] fn`",
    note = "if a bound gives the operator through a trait of yours, that trait needs `#[device]` too"
)]
pub trait Operator<Op, Right: ?Sized> {
    fn __fact() -> Fact {
        Fact::Operator(Type::Unknown)
    }
}

#[diagnostic::on_unimplemented(
    message = "kernels cannot convert `{Self}` into `{To}`",
    label = "it is neither built in nor marked for kernels",
    note = "if one of the types is yours, write `impl From` with `#[device]` on it; if not, write a `#[device] fn`",
    note = "kernels take `into` for that of `Into`, so an inherent one needs another name"
)]
pub trait ConvertsInto<To> {
    fn __fact() -> Fact;
}

#[diagnostic::do_not_recommend]
impl<From, To: Operator<op::From, From>> ConvertsInto<To> for From {
    fn __fact() -> Fact {
        To::__fact()
    }
}

/// A [`Scalar`], or an integer of 128 bits.
pub trait Numeric: DeviceType + Sized {}

#[diagnostic::do_not_recommend]
impl<T: Scalar> Numeric for T {}
impl Numeric for i128 {}
impl Numeric for u128 {}

/// What can stand on the right of a number.
pub trait Operand {}

#[diagnostic::do_not_recommend]
impl<T: Numeric> Operand for T {}
impl Operand for bool {}
impl Operand for char {}

#[diagnostic::do_not_recommend]
impl<Right: Operand> Operator<op::From, Right> for char {
    fn __fact() -> Fact {
        Fact::Operator(Self::describe())
    }
}

#[diagnostic::do_not_recommend]
impl<Op: op::Arithmetic, Left: Numeric, Right: Operand> Operator<Op, Right> for Left {
    fn __fact() -> Fact {
        Fact::Operator(Left::describe())
    }
}

#[diagnostic::do_not_recommend]
impl<Op: op::Arithmetic, Right: Operand> Operator<Op, Right> for bool {
    fn __fact() -> Fact {
        Fact::Operator(Type::BOOL)
    }
}

/// Coherence forbids one `impl` for every type.
macro_rules! converted_to_themselves {
    ($([$($generics:tt)*] $ty:ty;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Operator<op::From, Self> for $ty {
            fn __fact() -> Fact {
                Fact::Identity
            }
        }
    )*};
}

converted_to_themselves! {
    [T] std::ops::Range<T>; [T] std::ops::RangeInclusive<T>; [T] Option<T>; [T, E] Result<T, E>; [T, const N: usize] [T; N];
    [A, B] (A, B); [A, B, C] (A, B, C); [A, B, C, D] (A, B, C, D); [T] &[T];
}

macro_rules! borrowed_operands {
    ($($ty:ty)*) => {$(
        impl Operand for &$ty {}

        #[diagnostic::do_not_recommend]
        impl<Op: op::Arithmetic, Right: Operand> Operator<Op, Right> for &$ty {}
    )*};
}

borrowed_operands!(bool i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize f16 bf16 f32 f64);

/// What the standard library indexes a slice by.
pub trait Position {}

impl<T: Scalar> Position for T {}

#[diagnostic::do_not_recommend]
impl<T, Op: op::Accessing, I: Position> Operator<Op, I> for [T] {}
#[diagnostic::do_not_recommend]
impl<T, const N: usize, Op: op::Accessing, I: Position> Operator<Op, I> for [T; N] {}
