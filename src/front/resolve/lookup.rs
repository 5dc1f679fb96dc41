//! Finds the function behind an operator or a method, through the types that it is applied to.

use half::{bf16, f16};

use super::{Comparable, DeviceFn, DeviceType, Intrinsic, Slot, never_called};
use crate::lang::{Atomic, KernelContext, Scalar};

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

    pub struct PartialEq;
    pub struct PartialOrd;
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

/// What can stand on the right of a number.
pub trait Operand {}

#[diagnostic::do_not_recommend]
impl<T: Scalar> Operand for T {}
impl Operand for bool {}

#[diagnostic::do_not_recommend]
impl<Op: op::Arithmetic, Left: Scalar, Right: Operand> Operator<Op, Right> for Left {
    type Callee = Intrinsic;
}

#[diagnostic::do_not_recommend]
impl<Op: op::Arithmetic, Right: Operand> Operator<Op, Right> for bool {
    type Callee = Intrinsic;
}

macro_rules! borrowed_operands {
    ($($ty:ty)*) => {$(
        impl Operand for &$ty {}

        #[diagnostic::do_not_recommend]
        impl<Op: op::Arithmetic, Right: Operand> Operator<Op, Right> for &$ty {
            type Callee = Intrinsic;
        }
    )*};
}

borrowed_operands!(bool i8 i16 i32 i64 isize u8 u16 u32 u64 usize f16 bf16 f32 f64);

macro_rules! intrinsic {
    ($([$($generics:tt)*] $trait:path => $ty:ty;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> $trait for $ty {
            type Callee = Intrinsic;
        }
    )*};
}

intrinsic! {
    [T: Comparable] Operator<op::PartialEq, T> => T;
    [T: Comparable] Operator<op::PartialOrd, T> => T;
    // Any number will do, since rustc has already refused those that are no `usize`.
    [T, I: Operand] Operator<op::Index, I> => [T];
    [T, I: Operand] Operator<op::IndexMut, I> => [T];
    [T, const N: usize, I: Operand] Operator<op::Index, I> => [T; N];
    [T, const N: usize, I: Operand] Operator<op::IndexMut, I> => [T; N];
}

/// A method with the name of a builtin one. `KEY` is a hash of the name.
#[diagnostic::on_unimplemented(
    message = "kernels cannot call this method of `{Self}`",
    label = "its `impl` is not marked `#[device]`",
    note = "put `#[device]` on the `impl` that defines it; instead of `clone`, derive `Copy`"
)]
pub trait Method<const KEY: u64, Output> {
    type Callee: DeviceFn;
}

intrinsic! {
    [const KEY: u64, Output, T: Scalar] Method<KEY, Output> => T;
    [const KEY: u64, Output] Method<KEY, Output> => bool;
    [const KEY: u64, Output] Method<KEY, Output> => KernelContext;
    [const KEY: u64, Output, T] Method<KEY, Output> => [T];
    [const KEY: u64, Output, T, const N: usize] Method<KEY, Output> => [T; N];
    [const KEY: u64, Output, T] Method<KEY, Output> => Atomic<T>;
    [const KEY: u64, Output, T] Method<KEY, Output> => Option<T>;
    [const KEY: u64, Output, T, E] Method<KEY, Output> => Result<T, E>;
}

/// Any other method or associated function. The carrier has twins with its signature.
#[diagnostic::on_unimplemented(
    message = "kernels cannot call this function of `{Self}`",
    label = "it is neither built in nor in an `impl` marked `#[device]`",
    note = "put `#[device]` on the `impl` that defines it, or write it as a `#[device] fn`"
)]
pub trait UserMethod<const KEY: u64> {
    type Carrier;
}

/// Turns a path with generics left out, such as `Vector`, into a type that rustc goes on to infer.
pub trait TypeOf {
    fn __zehat_type() -> Slot<Self> {
        Slot::new()
    }
}

impl<T: ?Sized> TypeOf for T {}

pub fn associated<const KEY: u64, T: UserMethod<KEY> + ?Sized>(_owner: Slot<T>) -> T::Carrier {
    never_called()
}

pub fn method<const KEY: u64, T>(_receiver: &T) -> <T::Base as UserMethod<KEY>>::Carrier
where
    T: DeviceType<Base: UserMethod<KEY>> + ?Sized,
{
    never_called()
}

/// What the name of a function without `#[device]` resolves to.
pub struct Unmarked;

/// What the name of a function resolves to after its `#[device]` has reported an error.
pub struct Refused;

#[diagnostic::on_unimplemented(
    message = "a kernel can call this function only if it is marked `#[device]`",
    label = "not marked `#[device]`",
    note = "put `#[device]` on its definition; the host can still call it"
)]
pub trait Marked {}

impl DeviceFn for Unmarked {}

macro_rules! stand_ins {
    ($($name:ident($($argument:ident)*))*) => {
        #[allow(clippy::too_many_arguments)]
        impl Unmarked {
            pub const KERNELS_CANNOT_RECURSE_USE_A_LOOP: () = ();
            $(pub fn $name<Output, $($argument),*>(_: Slot<Self>, $(_: $argument),*) -> Output
            where
                for<'any> &'any Self: Marked,
            {
                never_called()
            })*
        }

        #[allow(clippy::too_many_arguments)]
        impl Refused {
            pub const KERNELS_CANNOT_RECURSE_USE_A_LOOP: () = ();
            $(pub fn $name<Output, $($argument),*>(_: Slot<Unmarked>, $(_: $argument),*) -> Output {
                never_called()
            })*
        }
    };
}

stand_ins! {
    call_with_0_arguments() call_with_1_arguments(A) call_with_2_arguments(A B) call_with_3_arguments(A B C)
    call_with_4_arguments(A B C D) call_with_5_arguments(A B C D E) call_with_6_arguments(A B C D E F)
    call_with_7_arguments(A B C D E F G) call_with_8_arguments(A B C D E F G H)
    call_with_9_arguments(A B C D E F G H I) call_with_10_arguments(A B C D E F G H I J)
    call_with_11_arguments(A B C D E F G H I J K) call_with_12_arguments(A B C D E F G H I J K L)
}
