//! Calls of helpers and methods.
//!
//! A caller hands over its arguments as they are, and the callee turns each into its parameter's type. So neither has
//! to know whether Rust borrows, dereferences or unsizes at that call.

use super::Cx;
use super::builtin::Builtin;
use super::place::{Place, Raw, Val, adjust, coerce};
use super::shape::*;
use super::transfer::{Guarded, Mode, Proven};
use crate::kernel::DeviceType;
use crate::kernel::resolve::{DeviceFn, Facts, Method, Slot, tree};

/// How a function takes its first parameter.
#[derive(Clone, Copy)]
pub enum Receiver {
    Value,
    Shared,
    Mutable,
}

/// A list of arguments.
pub trait Arguments: Sized {
    /// Whether this call only asks the function for its facts and its tree.
    const DESCRIBES: bool = false;
    /// Whether the first argument lies in the list itself.
    const OWNS_FIRST: bool = false;

    type First: DeviceType + ?Sized;
    type Rest: Arguments;

    fn first(&mut self) -> Place<Self::First> {
        mismatch()
    }

    fn rest(&mut self) -> &mut Self::Rest {
        mismatch()
    }

    #[inline(always)]
    unsafe fn take<M: Mode, B: DeviceType>(&mut self) -> Val<B> {
        if const { Self::OWNS_FIRST && ShapeOf::<Self::First>::DEPTH == 0 } {
            adjust::<Proven, Self::First, B>(self.first().0)
        } else {
            adjust::<M, Self::First, B>(self.first().0)
        }
    }

    fn facts(&mut self) -> &mut Facts {
        mismatch()
    }

    fn described<R>(_tree: &'static tree::Function, _this: &mut Self) -> Val<R> {
        mismatch()
    }
}

/// A value, then more arguments.
pub struct Given<T, Rest>(pub Slot<T>, pub Val<T>, pub Rest);

/// A place, then more arguments.
pub struct Lent<T: ?Sized, Rest>(pub Place<T>, pub Rest);

impl Arguments for () {
    type First = ();
    type Rest = ();

    #[inline(always)]
    fn first(&mut self) -> Place<()> {
        Place::new(self)
    }

    #[inline(always)]
    fn rest(&mut self) -> &mut () {
        self
    }
}

impl<T: DeviceType, Rest: Arguments> Arguments for Given<T, Rest> {
    const OWNS_FIRST: bool = true;
    type First = T;
    type Rest = Rest;

    #[inline(always)]
    fn first(&mut self) -> Place<T> {
        Raw::at((&raw mut self.1).cast()).typed()
    }

    #[inline(always)]
    fn rest(&mut self) -> &mut Rest {
        &mut self.2
    }
}

impl<T: DeviceType + ?Sized, Rest: Arguments> Arguments for Lent<T, Rest> {
    type First = T;
    type Rest = Rest;

    #[inline(always)]
    fn first(&mut self) -> Place<T> {
        self.0
    }

    #[inline(always)]
    fn rest(&mut self) -> &mut Rest {
        &mut self.1
    }
}

struct Describing<'a> {
    facts: &'a mut Facts,
    tree: &'a mut Option<&'static tree::Function>,
}

impl Arguments for Describing<'_> {
    const DESCRIBES: bool = true;
    type First = ();
    type Rest = ();

    fn facts(&mut self) -> &mut Facts {
        self.facts
    }

    fn described<R>(tree: &'static tree::Function, this: &mut Self) -> Val<R> {
        *this.tree = Some(tree);
        Val::uninit()
    }
}

/// One generated function both describes and runs, so that rustc resolves its types, and reports on them, only once.
pub(crate) fn describe<F: DeviceFn + ?Sized>(facts: &mut Facts) -> &'static tree::Function {
    let mut tree = None;
    // SAFETY: given these arguments, the function returns before it reaches its native body.
    unsafe { F::run::<Guarded, _, ()>(Cx::idle(), Describing { facts, tree: &mut tree }) };
    tree.expect("a function describes itself when asked")
}

#[inline(always)]
pub fn receiver<F: DeviceFn>(_: Slot<F>) -> Receiver {
    F::RECEIVER
}

/// [`receiver`] for a method with the name of a builtin one that does not write to its receiver.
#[inline(always)]
pub fn builtin_receiver<const KEY: u64, T, O>(_: Slot<T>, _: Slot<O>) -> Receiver
where
    T: DeviceType<Base: Method<KEY, O>> + ?Sized,
    O: DeviceType,
{
    if const { !<T::Base as Method<KEY, O>>::Callee::INTRINSIC } {
        <T::Base as Method<KEY, O>>::Callee::RECEIVER
    } else if is!(T: Number | Bool | Enum | Option | Result) && ShapeOf::<O>::DEPTH == 0 {
        Receiver::Value
    } else {
        Receiver::Shared
    }
}

impl<M: Mode> Cx<M> {
    /// Moves the first argument into a parameter, and gives the others.
    #[inline]
    pub unsafe fn parameter<'a, A: Arguments, P: DeviceType>(
        &self,
        from: &'a mut A,
        to: *mut Val<P>,
    ) -> &'a mut A::Rest {
        *to = from.take::<M, P>();
        from.rest()
    }

    #[cfg_attr(optimised, inline(always))]
    pub unsafe fn call<F: DeviceFn, A: Arguments, B: DeviceType>(&self, line: u32, _: Slot<F>, arguments: A) -> Val<B> {
        F::run::<M, A, B>(self.at(line), arguments)
    }

    /// Calls a builtin method, or the user's method of the same name. The receiver is the first argument.
    #[cfg_attr(optimised, inline(always))]
    pub unsafe fn method<const KEY: u64, Name: Builtin, T, O, A: Arguments, B: DeviceType>(
        &self,
        line: u32,
        _: Slot<T>,
        _: Slot<O>,
        mut arguments: A,
    ) -> Val<B>
    where
        T: DeviceType<Base: Method<KEY, O>> + ?Sized,
        O: DeviceType,
    {
        if <T::Base as Method<KEY, O>>::Callee::INTRINSIC {
            coerce(Name::call::<M, A, O>(self.at(line), &mut arguments))
        } else {
            <T::Base as Method<KEY, O>>::Callee::run::<M, A, B>(self.at(line), arguments)
        }
    }

    #[inline]
    pub unsafe fn builtin<Name: Builtin, O: DeviceType, A: Arguments, B: DeviceType>(
        &self,
        line: u32,
        _: Slot<O>,
        mut arguments: A,
    ) -> Val<B> {
        coerce(Name::call::<M, A, O>(self.at(line), &mut arguments))
    }
}
