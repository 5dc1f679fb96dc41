//! Comparisons: part by part, or by the user's `eq`.

use std::cmp::Ordering;

use super::Cx;
use super::call::Arguments;
use super::operator::number_at;
use super::place::{Raw, reinterpret};
use super::shape::*;
use super::transfer::{Mode, Proven};
use crate::kernel::DeviceType;
use crate::kernel::resolve::{DeviceFn, Operator, Slot};

#[derive(Clone, Copy)]
pub enum Relation {
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

impl Relation {
    #[inline(always)]
    fn holds<N: PartialOrd>(self, left: N, right: N) -> bool {
        match self {
            Self::Eq => left == right,
            Self::Ne => left != right,
            Self::Lt => left < right,
            Self::Le => left <= right,
            Self::Gt => left > right,
            Self::Ge => left >= right,
        }
    }
}

/// The first argument, which is a number, a `bool` or an enum.
#[inline(always)]
pub unsafe fn first_number<M: Mode, A: Arguments>(arguments: &mut A) -> NumberOf<A::First> {
    if const { A::OWNS_FIRST && ShapeOf::<A::First>::DEPTH == 0 } {
        number_at::<Proven, A::First>(arguments.first().0)
    } else {
        number_at::<M, A::First>(arguments.first().0)
    }
}

impl<M: Mode> Cx<M> {
    #[cfg_attr(optimised, inline(always))]
    pub unsafe fn compare<Op, L, R, A: Arguments>(
        &self,
        line: u32,
        _: Op,
        _: Slot<L>,
        _: Slot<R>,
        relation: Relation,
        mut operands: A,
    ) -> bool
    where
        L: DeviceType<Base: Operator<Op, R::Base>> + ?Sized,
        R: DeviceType + ?Sized,
    {
        if const { !<L::Base as Operator<Op, R::Base>>::Callee::INTRINSIC } {
            let equal = <L::Base as Operator<Op, R::Base>>::Callee::run::<M, A, bool>(self.at(line), operands);
            relation.holds(equal.assume_init(), true)
        } else if is!(L: Number | Bool | Enum) {
            let left = first_number::<M, A>(&mut operands);
            relation.holds(left, reinterpret(first_number::<M, _>(operands.rest())))
        } else {
            match order::<M, BaseOf<L>>(operands.first().peeled(), operands.rest().first().peeled()) {
                Some(order) => relation.holds(order, Ordering::Equal),
                None => matches!(relation, Relation::Ne),
            }
        }
    }
}

/// The order that a derived `PartialOrd` gives.
#[inline]
pub unsafe fn order<M: Mode, T: DeviceType + ?Sized>(left: Raw, right: Raw) -> Option<Ordering> {
    if const { ShapeOf::<T>::DEPTH > 0 } {
        order::<M, BaseOf<T>>(ShapeOf::<T>::peel(left, 0), ShapeOf::<T>::peel(right, 0))
    } else if is!(T: Array | Slice) {
        let (left, right) = (ShapeOf::<T>::peel(left, 0), ShapeOf::<T>::peel(right, 0));
        for index in 0..left.len.min(right.len) {
            let element = |items: Raw| items.element::<ElementOf<T>>(index);
            match order::<M, ElementOf<T>>(element(left), element(right)) {
                Some(Ordering::Equal) => {}
                unequal => return unequal,
            }
        }
        Some(left.len.cmp(&right.len))
    } else if is!(T: Option | Result) {
        match (ShapeOf::<T>::variant(left.address), ShapeOf::<T>::variant(right.address)) {
            ((true, left), (true, right)) => order::<M, ElementOf<T>>(Raw::at(left), Raw::at(right)),
            ((false, left), (false, right)) => order::<M, FailureOf<T>>(Raw::at(left), Raw::at(right)),
            ((left, _), (right, _)) if is!(T: Option) => Some(left.cmp(&right)),
            ((left, _), (right, _)) => Some(right.cmp(&left)),
        }
    } else if is!(T: Record) {
        let mut fields = FieldOrder::<M> { left, right, order: Some(Ordering::Equal), mode: Default::default() };
        ShapeOf::<T>::fields(&mut fields);
        fields.order
    } else {
        number_at::<M, T>(left).partial_cmp(&number_at::<M, T>(right))
    }
}

struct FieldOrder<M> {
    left: Raw,
    right: Raw,
    order: Option<Ordering>,
    mode: std::marker::PhantomData<M>,
}

impl<M: Mode> FieldVisitor for FieldOrder<M> {
    #[inline]
    unsafe fn field<F: DeviceType>(&mut self, _: &'static str, offset: usize) {
        if self.order == Some(Ordering::Equal) {
            self.order = order::<M, F>(Raw::at(self.left.address.add(offset)), Raw::at(self.right.address.add(offset)));
        }
    }
}
