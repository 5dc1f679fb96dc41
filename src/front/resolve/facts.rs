//! What one instantiation of a function knows beyond its syntax.

use std::any::type_name;
use std::cell::RefCell;

use super::{Call, Cloning, Comparison, DeviceType, Operator, Slot, Takes, Tree, Type, never_called};

/// One instantiation of a kernel, a helper, a method or an operator.
pub trait DeviceFn {
    /// Its name, if the translator implements it.
    const PRIMITIVE: Option<&'static str> = None;

    /// Appends the facts that the tree refers to by position.
    fn describe(_facts: &Facts) -> &'static Tree {
        never_called()
    }

    fn fact() -> Fact {
        Fact::Callee(Self::describe)
    }
}

pub type Describe = fn(&Facts) -> &'static Tree;

pub enum Fact {
    Type(Type),
    /// With the words of [`DeviceType::scalars`].
    Constant(Type, Vec<u64>),
    Callee(Describe),
    /// An operator of numbers, arrays or slices.
    Operator,
    Primitive {
        name: &'static str,
        receiver: Type,
        output: Type,
    },
    Comparison(Comparison),
    Cloning(Cloning),
    /// The function of this name, which hides one that is marked `#[device]`.
    Unmarked(&'static str),
}

/// Each method appends exactly one fact. A function may make thousands of calls, so none is inlined, and none takes
/// `&mut self`: rustc would check each such borrow against every other.
#[derive(Default)]
pub struct Facts(RefCell<Vec<Fact>>);

impl Facts {
    fn push(&self, fact: Fact) {
        self.0.borrow_mut().push(fact);
    }

    pub(crate) fn into_vec(self) -> Vec<Fact> {
        self.0.into_inner()
    }

    #[inline(never)]
    pub fn ty<T: DeviceType + ?Sized>(&self, _: Slot<T>) {
        self.push(Fact::Type(T::describe()));
    }

    #[inline(never)]
    pub fn constant<T: DeviceType>(&self, value: &T) {
        const { assert!(!T::REACHES_ATOMICS, "a kernel cannot use a constant or a `static` with atomics; pass a buffer") };
        let mut words = Vec::new();
        value.scalars(&mut |word| words.push(word));
        self.push(Fact::Constant(T::describe(), words));
    }

    #[inline(never)]
    pub fn call<'any, F: DeviceFn, K: Takes, Returns, Output: DeviceType>(&self, _: Slot<Call<F, K, Returns>>)
    where
        Returns: FnOnce(&'any ()) -> Output,
    {
        let primitive = |name| Fact::Primitive { name, receiver: K::receiver(), output: Output::describe() };
        self.push(F::PRIMITIVE.map_or_else(F::fact, primitive));
    }

    /// The struct and the function have one path, unless an unmarked function shadows a marked one. No type tells that.
    #[inline(never)]
    pub fn function<F: DeviceFn, Beside, Returns, Item>(&self, _: Slot<Call<F, Beside, Returns>>, _: Slot<Item>) {
        let generics = type_name::<Item>().strip_prefix(type_name::<Beside>());
        let is_marked = generics.is_some_and(|generics| generics.is_empty() || generics.starts_with('<'));
        self.push(if is_marked { F::fact() } else { Fact::Unmarked(type_name::<Item>()) });
    }

    #[inline(never)]
    pub fn operator<Op, L: Operator<Op, R> + ?Sized, R: ?Sized>(&self, _: Op, _: Slot<L>, _: Slot<R>) {
        self.push(L::Callee::fact());
    }

    #[inline(never)]
    pub fn comparison<Op, L, R>(&self, op: Op, _: Slot<L>, _: Slot<R>)
    where
        L: DeviceType<Base: Operator<Op, R::Base>> + ?Sized,
        R: DeviceType + ?Sized,
    {
        // The standard library looks through references in pairs, so anything else is an `impl` of the user's.
        const { assert!(L::INDIRECTIONS == R::INDIRECTIONS, "kernels cannot compare a value with a reference; add a `*`") };
        self.operator::<Op, L::Base, R::Base>(op, [], []);
    }

    #[inline(never)]
    pub fn indexing<Op, T, I>(&self, op: Op, _: Slot<T>, index: Slot<I>)
    where
        T: DeviceType<Base: Operator<Op, I>> + ?Sized,
    {
        self.operator::<Op, T::Base, I>(op, [], index);
    }

    /// An indexing in the receiver of a call.
    #[inline(never)]
    pub fn receiver_indexing<F, K: Takes, Returns, T, I>(&self, _: Slot<Call<F, K, Returns>>, _: Slot<T>, _: Slot<I>)
    where
        T: DeviceType<Base: Operator<K::Index, I>> + ?Sized,
    {
        self.push(<T::Base as Operator<K::Index, I>>::Callee::fact());
    }

    #[inline(never)]
    pub fn cloning(&self, how: Cloning) {
        self.push(Fact::Cloning(how));
    }
}
