//! Operators and conversions: ours on numbers, or else the user's.

use super::Cx;
use super::call::{Given, Lent};
use super::number::Number;
use super::place::{Place, Raw, Val, coerce, reinterpret, variable};
use super::shape::*;
use super::transfer::{Guarded, Mode, load, store};
use crate::kernel::number::Primitive;
use crate::kernel::resolve::{DeviceFn, Operator, Slot, op};
use crate::kernel::{DeviceType, Scalar};

/// What an operator does to numbers. Only a shift's operands differ in type.
pub trait Operation {
    unsafe fn apply<L: Number, R: Number>(cx: Cx<Guarded>, left: L, right: R) -> L;
}

macro_rules! operations {
    ($($($name:ident)+: |$cx:pat_param, $left:ident, $right:pat_param| $result:expr;)*) => {$($(
        impl Operation for op::$name {
            #[inline(always)]
            unsafe fn apply<L: Number, R: Number>($cx: Cx<Guarded>, $left: L, $right: R) -> L {
                $result
            }
        }
    )+)*};
}

operations! {
    Add AddAssign: |_, left, right| left.__add(reinterpret(right));
    Sub SubAssign: |_, left, right| left.__sub(reinterpret(right));
    Mul MulAssign: |_, left, right| left.__mul(reinterpret(right));
    Div DivAssign: |cx, left, right| left / left.divisor(cx, reinterpret(right));
    Rem RemAssign: |cx, left, right| left % left.divisor(cx, reinterpret(right));
    BitAnd BitAndAssign: |_, left, right| left.and(reinterpret(right));
    BitOr BitOrAssign: |_, left, right| left.or(reinterpret(right));
    BitXor BitXorAssign: |_, left, right| left.xor(reinterpret(right));
    Shl ShlAssign: |_, left, right| left.shift_left(right.__to_word() as u32);
    Shr ShrAssign: |_, left, right| left.shift_right(right.__to_word() as u32);
    Neg: |_, left, _| left.__neg();
    Not: |_, left, _| left.xor(L::ONE.__neg());
}

/// The number, `bool` or enum at a place, behind any pointers.
#[inline(always)]
pub unsafe fn number_at<M: Mode, T: DeviceType + ?Sized>(place: Raw) -> NumberOf<T> {
    let address = ShapeOf::<T>::peel(place, 0).address;
    if is!(T: Number | Atomic) {
        load::<M, NumberOf<T>>(address).assume_init()
    } else {
        reinterpret(ShapeOf::<BaseOf<T>>::number(address))
    }
}

#[inline(always)]
pub unsafe fn number_in<M: Mode, T: DeviceType>(mut value: Val<T>) -> NumberOf<T> {
    if const { ShapeOf::<T>::DEPTH == 0 && !matches!(ShapeOf::<T>::KIND, Kind::Enum) } {
        reinterpret(value)
    } else {
        number_at::<M, T>(Raw::at((&raw mut value).cast()))
    }
}

/// A number as a result. It may stand for a `bool`.
#[inline(always)]
pub unsafe fn result<N, B>(number: N) -> Val<B> {
    if const { size_of::<B>() == 0 } { Val::uninit() } else { reinterpret(number) }
}

#[inline(always)]
pub fn is_intrinsic<Op, L: Operator<Op, R> + ?Sized, R>(_: Op, _: Slot<L>, _: Slot<R>) -> bool {
    L::Callee::INTRINSIC
}

impl<M: Mode> Cx<M> {
    #[cfg_attr(optimised, inline(always))]
    pub unsafe fn unary<Op: Operation, T, B>(&self, line: u32, _: Op, slot: Slot<T>, value: Val<T>) -> Val<B>
    where
        T: DeviceType + Operator<Op, T>,
        B: DeviceType,
    {
        if const { !T::Callee::INTRINSIC } {
            T::Callee::run::<M, _, B>(self.at(line), Given(slot, value, ()))
        } else if is!(T: Bool) {
            result(number_in::<M, T>(value) == Scalar::ZERO)
        } else {
            let number = number_in::<M, T>(value);
            result(Op::apply(self.at(line).in_mode(), number, number))
        }
    }

    #[cfg_attr(optimised, inline(always))]
    pub unsafe fn binary<Op: Operation, L, R, B>(
        &self,
        line: u32,
        _: Op,
        left_slot: Slot<L>,
        right_slot: Slot<R>,
        left: Val<L>,
        right: Val<R>,
    ) -> Val<B>
    where
        L: DeviceType + Operator<Op, R>,
        R: DeviceType,
        B: DeviceType,
    {
        if L::Callee::INTRINSIC {
            result(Op::apply(self.at(line).in_mode(), number_in::<M, L>(left), number_in::<M, R>(right)))
        } else {
            L::Callee::run::<M, _, B>(self.at(line), Given(left_slot, left, Given(right_slot, right, ())))
        }
    }

    /// A compound assignment.
    #[cfg_attr(optimised, inline(always))]
    pub unsafe fn update<Op: Operation, L, R, P: ?Sized>(
        &self,
        line: u32,
        _: Op,
        _: Slot<L>,
        right_slot: Slot<R>,
        right: Val<R>,
        left: Place<P>,
    ) where
        L: DeviceType + Operator<Op, R> + ?Sized,
        R: DeviceType,
    {
        if L::Callee::INTRINSIC {
            let new = Op::apply(self.at(line).in_mode(), number_at::<M, L>(left.0), number_in::<M, R>(right));
            store::<M, _>(left.0.address, Val::new(new));
        } else {
            L::Callee::run::<M, _, ()>(self.at(line), Lent(left.0.typed::<L>(), Given(right_slot, right, ())));
        }
    }

    /// [`Self::update`] of a variable, which no other thread can see.
    #[cfg_attr(optimised, inline(always))]
    pub unsafe fn update_variable<Op: Operation, L, R, P>(
        &self,
        line: u32,
        op: Op,
        left_slot: Slot<L>,
        right_slot: Slot<R>,
        right: Val<R>,
        left: *mut Val<P>,
    ) where
        L: DeviceType + Operator<Op, R>,
        R: DeviceType,
    {
        if L::Callee::INTRINSIC {
            let left = left.cast::<NumberOf<L>>();
            *left = Op::apply(self.at(line).in_mode(), *left, number_in::<M, R>(right));
        } else {
            self.update(line, op, left_slot, right_slot, right, variable(left));
        }
    }

    #[cfg_attr(optimised, inline(always))]
    pub unsafe fn index<Op, T, I, P: ?Sized, E>(
        &self,
        line: u32,
        _: Op,
        _: Slot<T>,
        index_slot: Slot<I>,
        base: Place<P>,
        index: Val<I>,
        _: Slot<E>,
    ) -> Place<E>
    where
        T: DeviceType<Base: Operator<Op, I>> + ?Sized,
        I: DeviceType,
        E: DeviceType + ?Sized,
    {
        let base = base.0.typed::<T>();
        if <T::Base as Operator<Op, I>>::Callee::INTRINSIC {
            let (items, index) = (base.peeled(), reinterpret(index));
            self.at(line).require_index(index, items.len);
            items.element::<ElementOf<T>>(index).typed()
        } else {
            let arguments = Lent(base, Given(index_slot, index, ()));
            let mut found = <T::Base as Operator<Op, I>>::Callee::run::<M, _, &E>(self.at(line), arguments);
            variable(&raw mut found).target()
        }
    }

    /// `value as O`.
    #[inline]
    pub unsafe fn cast<T: DeviceType, O: DeviceType, B: DeviceType>(
        &self,
        _: Slot<T>,
        _: Slot<O>,
        value: Val<T>,
    ) -> Val<B> {
        if const { ShapeOf::<O>::DEPTH == 0 && matches!(ShapeOf::<O>::KIND, Kind::Number) } {
            result(number_in::<M, T>(value).__cast::<NumberOf<O>>())
        } else {
            coerce(value)
        }
    }

    /// `O::from(value)`.
    #[cfg_attr(optimised, inline(always))]
    pub unsafe fn convert<O, T, B>(&self, line: u32, to: Slot<O>, from: Slot<T>, value: Val<T>) -> Val<B>
    where
        O: DeviceType + Operator<op::From, T>,
        T: DeviceType,
        B: DeviceType,
    {
        if O::Callee::INTRINSIC {
            self.cast(from, to, value)
        } else {
            O::Callee::run::<M, _, B>(self.at(line), Given(from, value, ()))
        }
    }
}
