//! What one instantiation of a function knows beyond its syntax.

use std::any::type_name;
use std::cell::RefCell;

use super::*;

/// One instantiation of a kernel, a helper, a method or an operator.
pub trait DeviceFn {
    /// Appends the facts that the tree refers to by position.
    fn describe(_facts: &Facts) -> &'static Tree {
        never_called()
    }

    fn __fact() -> Fact {
        Fact::Callee(Self::describe)
    }
}

pub type Describe = fn(&Facts) -> &'static Tree;

pub enum Fact {
    Type(Type),
    /// With the words of [`DeviceType::scalars`].
    Constant(Type, Vec<u64>),
    /// A constant of this variant, whose fields cannot be read.
    Variant(Type, usize),
    /// A constant that is this callee.
    Function(Box<Fact>),
    Route(Route),
    /// A callee, with the route to its first operand.
    Routed(Route, Box<Fact>),
    Cloning(Cloning),

    // The rest are callees.
    Callee(Describe),
    Imported(Imported),
    /// An operator of numbers, arrays or slices, with the type that it converts to.
    Operator(Type),
    /// With its family and name, and the type of its result.
    Primitive([&'static str; 2], Type),
    Constructor(Type, usize),
    Identity,
    /// As a callee, it is `partial_cmp`.
    Comparison(Comparison),
    /// Makes an iterator with this callee, and has it carry its own `next` if it is the user's.
    Items(Box<Fact>, Option<Own>),
    /// The function of this name, which is taken for one that is marked `#[device]`.
    Unmarked(&'static str),
    /// With why it cannot be called.
    Refused(String),
}

impl Fact {
    pub(crate) fn callee(&self) -> Option<Describe> {
        match self {
            Self::Callee(describe) => Some(*describe),
            Self::Routed(_, inner) => inner.callee(),
            _ => None,
        }
    }
}

/// Each method appends exactly one fact. A function may make thousands of calls, so none is inlined, and none takes
/// `&mut self`: rustc would check each such borrow against every other.
#[derive(Default)]
pub struct Facts(RefCell<Vec<Fact>>);

impl Facts {
    pub(crate) fn into_vec(self) -> Vec<Fact> {
        self.0.into_inner()
    }

    #[inline(never)]
    pub fn add(&self, fact: Fact) {
        self.0.borrow_mut().push(fact);
    }

    #[inline(never)]
    pub fn ty<T: DeviceType + ?Sized>(&self, _: Slot<T>) {
        self.add(Fact::Type(T::describe()));
    }

    #[inline(never)]
    pub fn named<Twin: Names<T>, T>(&self, _: Slot<Twin>, value: &T) {
        self.add(Twin::fact(value));
    }

    #[inline(never)]
    pub fn braced<T: Shape>(&self, outline: Fact, _: Slot<T>) {
        self.add(outline);
    }

    #[inline(never)]
    pub fn constructor<Item, T: Shape>(&self, outline: Fact, _: Slot<Item>, _: Slot<T>) {
        let Fact::Type(ty) = outline else { unreachable!("an outline is a type") };
        self.add(constructor::<T>(ty, type_name::<Item>()));
    }

    #[inline(never)]
    pub fn call<F: DeviceFn, K, Returns>(&self, _: Slot<Call<F, K, Returns>>) {
        self.add(F::__fact());
    }

    #[inline(never)]
    pub fn function<F: DeviceFn, K: Takes, Returns, Item>(&self, _: Slot<Call<F, K, Returns>>, _: Slot<Item>) {
        self.add(callee_of::<F, K, Item>());
    }

    #[inline(never)]
    pub fn method<F: DeviceFn, K: Takes, Returns, L: ?Sized, Way: Steps<K::Op>>(
        &self,
        _: Slot<Call<F, K, Returns>>,
        _: Slot<Reached<L, Way>>,
    ) {
        self.add(Fact::Routed(Route { reads: K::IS_VALUE, ..Route::of::<K::Op, Way>() }, Box::new(F::__fact())));
    }

    #[inline(never)]
    pub fn operator<Op, L: Operator<Op, R> + ?Sized, R: ?Sized>(&self, _: Op, _: Slot<L>, _: Slot<R>) {
        self.add(L::__fact());
    }

    #[inline(never)]
    pub fn conversion<From: ConvertsInto<To>, To>(&self, _: Slot<From>, _: Slot<To>) {
        self.add(From::__fact());
    }

    #[inline(never)]
    pub fn comparison<Op, L: Compares<Op, R> + ?Sized, R: ?Sized>(&self, _: Op, _: Slot<L>, _: Slot<R>) {
        self.add(Fact::Comparison(L::__comparison()));
    }

    #[inline(never)]
    pub fn route<A: Accesses, L: ?Sized, Way: Steps<A::Op>>(&self, _: Slot<A>, _: Slot<Reached<L, Way>>) {
        self.add(Fact::Route(Route::of::<A::Op, Way>()));
    }

    #[inline(never)]
    pub fn dereferencing<A: Accesses, L: Level<A::Op> + ?Sized>(&self, _: Slot<A>, _: Slot<L>) {
        self.add(Fact::Route(Route::of::<A::Op, Left<L, ()>>()));
    }

    #[inline(never)]
    pub fn indexing<A: Accesses, L, Way: Steps<A::Op>, I>(&self, _: Slot<A>, _: Slot<Reached<L, Way>>, _: Slot<I>)
    where
        L: Operator<A::Op, I> + ?Sized,
    {
        self.add(Fact::Routed(Route::of::<A::Op, Way>(), Box::new(L::__fact())));
    }

    #[inline(never)]
    pub fn coercion<Op: op::Accessing, Way: Steps<Op>>(&self, _: Slot<Reborrowed<Op, Way>>) {
        self.add(Fact::Route(Route::of::<Op, Way>()));
    }

    #[inline(never)]
    pub fn items<T: IntoIterates>(&self, _: Slot<T>) {
        self.add(items::<T>());
    }

    #[inline(never)]
    pub fn cloning(&self, how: Cloning) {
        self.add(Fact::Cloning(how));
    }
}
