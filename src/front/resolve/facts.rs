//! What one instantiation of a function knows beyond its syntax.

use super::{DeviceType, Method, Operator, Slot, Type, never_called, tree};

/// One instantiation of a kernel, a helper, a method or an operator.
pub trait DeviceFn {
    /// Whether the translator implements it by itself.
    const INTRINSIC: bool = false;

    /// Appends the facts that the tree refers to by position.
    fn describe(_facts: &mut Facts) -> &'static tree::Function {
        never_called()
    }
}

/// The callee of everything that is built in.
pub struct Intrinsic;

impl DeviceFn for Intrinsic {
    const INTRINSIC: bool = true;
}

pub(crate) type Describe = fn(&mut Facts) -> &'static tree::Function;

pub(crate) enum Fact {
    Type(Type),
    /// With the words of [`DeviceType::scalars`].
    Constant(Type, Vec<u64>),
    Callee(Describe),
    Intrinsic,
}

/// Each method appends exactly one fact.
#[derive(Default)]
pub struct Facts(pub(crate) Vec<Fact>);

#[diagnostic::on_unimplemented(
    message = "kernels cannot iterate over `{Self}`",
    note = "a `for` runs over a range, an array or a slice"
)]
pub trait Sequence {}

impl<T> Sequence for [T] {}
impl<T, const N: usize> Sequence for [T; N] {}

impl Facts {
    pub fn ty<T: DeviceType + ?Sized>(&mut self, _: Slot<T>) {
        self.0.push(Fact::Type(T::describe()));
    }

    pub fn constant<T: DeviceType>(&mut self, value: &T) {
        let mut words = Vec::new();
        value.scalars(&mut |word| words.push(word));
        self.0.push(Fact::Constant(T::describe(), words));
    }

    pub fn callee<F: DeviceFn>(&mut self, _: Slot<F>) {
        self.0.push(if F::INTRINSIC { Fact::Intrinsic } else { Fact::Callee(F::describe) });
    }

    pub fn operator<Op, L: Operator<Op, R> + ?Sized, R: ?Sized>(&mut self, _: Op, _: Slot<L>, _: Slot<R>) {
        self.callee(Slot::<L::Callee>::new());
    }

    pub fn comparison<Op, L, R>(&mut self, op: Op, _: Slot<L>, _: Slot<R>)
    where
        L: DeviceType<Base: Operator<Op, R::Base>> + ?Sized,
        R: DeviceType + ?Sized,
    {
        self.operator(op, Slot::<L::Base>::new(), Slot::<R::Base>::new());
    }

    pub fn indexing<Op, T, I>(&mut self, op: Op, _: Slot<T>, index: Slot<I>)
    where
        T: DeviceType<Base: Operator<Op, I>> + ?Sized,
    {
        self.operator(op, Slot::<T::Base>::new(), index);
    }

    pub fn method<const KEY: u64, T, Output>(&mut self, _: Slot<T>, _: Slot<Output>)
    where
        T: DeviceType<Base: Method<KEY, Output>> + ?Sized,
    {
        self.callee(Slot::<<T::Base as Method<KEY, Output>>::Callee>::new());
    }

    /// Refuses a type of the user's that has an `iter` of its own.
    pub fn sequence<T: DeviceType<Base: Sequence> + ?Sized>(&mut self, _: Slot<T>) {
        self.0.push(Fact::Intrinsic);
    }
}
