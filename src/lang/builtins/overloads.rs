//! The operators of `Wrapping`, `Saturating` and `Complex`. One function of each stands for all its operators, their
//! assignments, and their forms on references.

use std::num::{Saturating, Wrapping};
use std::ops::{Add, Mul};

use num_complex::Complex;
use zehat_macros::builtins;

use super::classes::{Integer, Whole};
use super::complex::{AnyComplex___by_real, AnyComplex___of_real, AnyComplex___operate, SignedComplex___negated};
use super::hidden::AnyValue as _;
use crate::__private::{DeviceFn, DeviceType, Fact, Items, Operand, Operator, op};
use crate::Scalar;

/// An operator of two operands.
pub trait Symbol {
    const SYMBOL: u8;
    const ASSIGNS: bool;
}

macro_rules! symbols {
    ($($plain:ident $assigning:ident $symbol:literal,)*) => {$(
        impl Symbol for op::$plain {
            const SYMBOL: u8 = $symbol;
            const ASSIGNS: bool = false;
        }

        impl Symbol for op::$assigning {
            const SYMBOL: u8 = $symbol;
            const ASSIGNS: bool = true;
        }
    )*};
}

symbols! {
    Add AddAssign b'+', Sub SubAssign b'-', Mul MulAssign b'*', Div DivAssign b'/', Rem RemAssign b'%',
    BitAnd BitAndAssign b'&', BitOr BitOrAssign b'|', BitXor BitXorAssign b'^', Shl ShlAssign b'<', Shr ShrAssign b'>',
}

/// Has a sum and a product that are plain folds.
pub trait Total: DeviceType {
    const ZERO: Self;
    const ONE: Self;
}

#[builtins(Overloading)]
impl<V> V {
    /// Gives the result of an operator, or stores it if the operator assigns to `left`.
    fn __finish<Op: Symbol>(left: V, result: V) -> V {
        if Op::ASSIGNS {
            *left.__as_type::<&mut V>() = result;
            ().__as_type()
        } else {
            result
        }
    }
}

#[builtins(Totals)]
impl<V: Total> V {
    fn __sum<Item>(items: Items<Item>) -> V
    where
        V: Add<Item, Output = V>,
    {
        items.fold(V::ZERO, |sum, item| sum + item)
    }

    fn __product<Item>(items: Items<Item>) -> V
    where
        V: Mul<Item, Output = V>,
    {
        items.fold(V::ONE, |product, item| product * item)
    }
}

#[builtins(Wrapped)]
impl<T: Integer> T {
    fn __wrap<const SATURATES: bool>(self) -> T {
        if SATURATES { Saturating(self).__as_type() } else { Wrapping(self).__as_type() }
    }

    fn __operate<Op: Symbol, const SATURATES: bool>(left: T, right: T) -> T {
        let (a, b) = (bool::__operand(left), bool::__operand(right));
        let result = match (Op::SYMBOL, SATURATES) {
            (b'+', true) => a.saturating_add(b),
            (b'-', true) => a.saturating_sub(b),
            (b'*', true) => a.saturating_mul(b),
            (b'/', true) => a.saturating_div(b),
            (b'%', true) => a % b,
            (b'+', _) => a + b,
            (b'-', _) => a - b,
            (b'*', _) => a * b,
            (b'/', _) => a.wrapping_div(b),
            (b'%', _) => a.wrapping_rem(b),
            (b'&', _) => a & b,
            (b'|', _) => a | b,
            (b'^', _) => a ^ b,
            (b'<', _) => a << b.__as::<u32>(),
            _ => a >> b.__as::<u32>(),
        };
        T::__finish::<Op>(left, result.__wrap::<SATURATES>())
    }

    fn __negated<const SATURATES: bool>(operand: T) -> T {
        let a = bool::__operand(operand);
        if SATURATES { T::ZERO.saturating_sub(a) } else { a.wrapping_neg() }.__wrap::<SATURATES>()
    }

    fn __inverted<const SATURATES: bool>(operand: T) -> T {
        (!bool::__operand(operand)).__wrap::<SATURATES>()
    }
}

/// Tells which function an operator is.
macro_rules! overloads {
    ($([$($generics:tt)*] $op:ty: $left:ty, $right:ty => $function:ty;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Operator<$op, $right> for $left
        where
            $function: DeviceFn,
        {
            fn __fact() -> Fact {
                <$function>::__fact()
            }
        }
    )*};
}

macro_rules! totals {
    ($([$($generics:tt)*] $ty:ty = $zero:expr, $one:expr;)*) => {$(
        impl<$($generics)*> Total for $ty {
            const ZERO: Self = $zero;
            const ONE: Self = $one;
        }

        overloads! {
            [$($generics)*] op::Sum: $ty, $ty => Totals___sum<$ty, $ty>;
            [$($generics)*] op::Product: $ty, $ty => Totals___product<$ty, $ty>;
            ['a, $($generics)*] op::Sum: $ty, &'a $ty => Totals___sum<$ty, &'a $ty>;
            ['a, $($generics)*] op::Product: $ty, &'a $ty => Totals___product<$ty, &'a $ty>;
        }
    )*};
}

totals! {
    [] u128 = 0, 1;
    [] i128 = 0, 1;
    [T: Integer] Wrapping<T> = Self(<T as Whole>::ZERO), Self(<T as Whole>::ONE);
    [T: Integer] Saturating<T> = Self(<T as Whole>::ZERO), Self(<T as Whole>::ONE);
    [T: Scalar] Complex<T> = Self::new(T::ZERO, T::ZERO), Self::new(T::ONE, T::ZERO);
}

macro_rules! wrappers {
    ($($saturates:literal: $($ty:ty),*;)*) => {$($(
        impl<T: Integer> Operand for $ty {}

        overloads! {
            [T, Op: Symbol, Right: Operand] Op: $ty, Right => Wrapped___operate<T, Op, $saturates>;
            [T] op::Neg: $ty, Self => Wrapped___negated<T, $saturates>;
            [T] op::Not: $ty, Self => Wrapped___inverted<T, $saturates>;
        }
    )*)*};
}

wrappers!(false: Wrapping<T>, &Wrapping<T>; true: Saturating<T>, &Saturating<T>;);

macro_rules! complex_forms {
    ($($ty:ty),*) => {$(overloads! {
        [T, Op: Symbol] Op: Complex<T>, $ty => AnyComplex___operate<T, Op>;
        [T, Op: Symbol] Op: &Complex<T>, $ty => AnyComplex___operate<T, Op>;
        [T, Op: Symbol, Right: Operand] Op: $ty, Right => AnyComplex___by_real<T, Op>;
        [T: Scalar, Op: Symbol] Op: T, $ty => AnyComplex___of_real<T, Op>;
        [T] op::Neg: $ty, Self => SignedComplex___negated<T>;
    })*};
}

complex_forms!(Complex<T>, &Complex<T>);

overloads! {
    [Op: Symbol] Op: &f32, Complex<f32> => AnyComplex___of_real<f32, Op>;
    [Op: Symbol] Op: &f64, Complex<f64> => AnyComplex___of_real<f64, Op>;
    [Op: Symbol] Op: &f32, &Complex<f32> => AnyComplex___of_real<f32, Op>;
    [Op: Symbol] Op: &f64, &Complex<f64> => AnyComplex___of_real<f64, Op>;
}
