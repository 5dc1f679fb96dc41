//! Closures that the host makes for kernels.

use std::fmt;
use std::marker::PhantomData;

use super::Arguments;
use super::capture::Captures;
use crate::front::resolve::{self, Closures, Compound, CompoundKind, Facts, Slot, Tree, Type};
use crate::{KernelContext, Launch, kernel};

/// What [`closure!`](crate::closure!) makes, for a kernel's parameter `F: Fn(A) -> R`. `Signature` is `fn(A) -> R`.
///
/// A function of the host's takes or returns one as `Closure<fn(f32) -> f32, impl Code>`. It borrows the buffers that it
/// captures, and can be copied.
#[derive(Clone, Copy)]
pub struct Closure<Signature, C>(C, PhantomData<Signature>);

impl<Signature, C> fmt::Debug for Closure<Signature, C> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Closure").finish_non_exhaustive()
    }
}

impl<Signature, C: CodeOnce> Closure<Signature, C> {
    #[doc(hidden)]
    #[inline]
    pub fn __bind(self, sink: &mut Arguments<'_>) {
        self.0.__bind(sink);
    }
}

/// The body of a [`Closure`], with what it has captured. Only [`closure!`](crate::closure!) makes one.
pub trait Code: CodeOnce + Copy {}

impl<C: CodeOnce + Copy> Code for C {}

/// # Safety
///
/// It binds each scalar and each slice of its type, in order, and borrows those slices' buffers as they ask. No two of
/// different types have one key.
pub unsafe trait CodeOnce {
    #[doc(hidden)]
    type __Key: 'static;

    #[doc(hidden)]
    fn __type() -> Type;

    #[doc(hidden)]
    fn __bind(self, sink: &mut Arguments<'_>);
}

/// `Body` describes it.
pub struct Written<Signature, Captured, Body>(Captured, PhantomData<fn() -> (Signature, Body)>);

impl<Signature, Captured: Copy, Body> Copy for Written<Signature, Captured, Body> {}

impl<Signature, Captured: Copy, Body> Clone for Written<Signature, Captured, Body> {
    fn clone(&self) -> Self {
        *self
    }
}

/// What [`closure!`](crate::closure!) gives.
#[inline]
pub fn closure<Signature, Captured: Captures, Body>(
    _: Slot<Signature>,
    captured: Captured,
    _: Body,
) -> Closure<Signature, Written<Signature, Captured, Body>>
where
    Body: Fn(&Facts, Slot<Signature>, Slot<Captured::InKernel>) -> &'static Tree + Copy + 'static,
{
    const { assert!(size_of::<Body>() == 0, "a `closure!` uses a variable that it does not capture; name it in lower case") };
    Closure(Written(captured, PhantomData), PhantomData)
}

// SAFETY: its captures promise the same.
unsafe impl<Signature, Captured: Captures, Body> CodeOnce for Written<Signature, Captured, Body>
where
    Body: Fn(&Facts, Slot<Signature>, Slot<Captured::InKernel>) -> &'static Tree + Copy + 'static,
{
    type __Key = (Body, Captured::Key);

    fn __type() -> Type {
        let describe = |facts: &Facts| {
            // SAFETY: `closure` has made sure that it has no bytes, and was given a value of it, which is `Copy`.
            unsafe { std::ptr::dangling::<Body>().read()(facts, [], []) }
        };
        Type::Compound(Compound::positional(CompoundKind::Function(resolve::Code::Given(describe)), Captured::types()))
    }

    #[inline]
    fn __bind(self, sink: &mut Arguments<'_>) {
        self.0.bind(sink);
    }
}

/// Stands for the code of a closure that a launch gives.
pub struct Given<C>(PhantomData<C>);

impl<C> Given<C> {
    /// That of this closure.
    #[inline]
    pub fn of<Signature>(_: &Closure<Signature, C>) -> Self {
        Self(PhantomData)
    }
}

impl<C: CodeOnce, Rest: Closures> Closures for (Given<C>, Rest) {
    type Key = (C::__Key, Rest::Key);

    fn types() -> Vec<Type> {
        [vec![C::__type()], Rest::types()].concat()
    }
}

#[kernel]
fn launch(kc: &KernelContext, body: impl FnOnce(&KernelContext)) {
    body(kc);
}

/// What [`launch!`](crate::launch!) gives.
#[inline]
pub fn in_place<C: CodeOnce>(body: Closure<fn(&'static KernelContext), C>) -> impl Launch {
    launch(body)
}
