//! Values, places, and the one conversion between them.

use std::marker::PhantomData;
use std::mem::{ManuallyDrop, MaybeUninit};

use super::call::Receiver;
use super::shape::*;
use super::transfer::{Mode, Proven, load};
use crate::kernel::DeviceType;
use crate::kernel::resolve::Slot;

/// The bytes of a `T`. rustc assumes nothing of a reference that is kept in one.
pub type Val<T> = MaybeUninit<T>;

/// A place without its type.
#[derive(Clone, Copy)]
pub struct Raw {
    pub address: *mut u8,
    /// The length of a slice, and of an array once [`Shape::peel`] has reached it.
    pub len: usize,
}

impl Raw {
    #[inline(always)]
    pub fn at(address: *mut u8) -> Self {
        Self { address, len: 0 }
    }

    #[inline(always)]
    pub unsafe fn element<E>(self, index: usize) -> Self {
        Self::at(self.address.cast::<E>().add(index).cast())
    }

    /// The elements `start..end`.
    #[inline(always)]
    pub unsafe fn part<E>(self, start: usize, end: usize) -> Self {
        Self { address: self.address.cast::<E>().add(start).cast(), len: end.wrapping_sub(start) }
    }

    #[inline(always)]
    pub fn typed<T: ?Sized>(self) -> Place<T> {
        Place(self, PhantomData)
    }
}

pub struct Place<T: ?Sized>(pub(super) Raw, PhantomData<*mut T>);

impl<T: ?Sized> Copy for Place<T> {}
impl<T: ?Sized> Clone for Place<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Place<T> {
    #[inline]
    pub fn new(address: *mut T) -> Self {
        Raw::at(address.cast()).typed()
    }
}

/// All but [`Self::target`] look through pointers first.
impl<T: DeviceType + ?Sized> Place<T> {
    #[inline(always)]
    pub(super) unsafe fn peeled(self) -> Raw {
        ShapeOf::<T>::peel(self.0, 0)
    }

    /// `*self`.
    #[inline]
    pub unsafe fn target(self) -> Place<TargetOf<T>> {
        ShapeOf::<TargetOf<T>>::read_pointer(self.0.address).typed()
    }

    /// The address from which to project a field.
    #[inline]
    pub unsafe fn record(self) -> *mut StoredOf<BaseOf<T>> {
        self.peeled().address.cast()
    }

    /// A stand-in for [`Self::record`] that a reference may point into.
    #[inline]
    pub fn model(self) -> Val<StoredOf<BaseOf<T>>> {
        Val::uninit()
    }

    #[inline]
    pub unsafe fn length(self) -> usize {
        self.peeled().len
    }

    #[inline]
    pub unsafe fn element(self, index: usize) -> Place<ElementOf<T>> {
        self.peeled().element::<ElementOf<T>>(index).typed()
    }

    /// Whether it is a `Some` or an `Ok`.
    #[inline]
    pub unsafe fn succeeded(self) -> bool {
        ShapeOf::<BaseOf<T>>::variant(self.peeled().address).0
    }

    /// What the `Some` or the `Ok` holds.
    #[inline]
    pub unsafe fn success(self) -> Place<ElementOf<T>> {
        Raw::at(ShapeOf::<BaseOf<T>>::variant(self.peeled().address).1).typed()
    }

    /// What the `Err` holds.
    #[inline]
    pub unsafe fn failure(self) -> Place<FailureOf<T>> {
        self.success().0.typed()
    }
}

#[inline]
pub fn variable<T>(storage: *mut Val<T>) -> Place<T> {
    Raw::at(storage.cast()).typed()
}

/// The field of `record` that `field` is of `model`.
#[inline]
pub unsafe fn same_field<T, F>(record: *mut T, model: *const T, field: *const F) -> Place<F> {
    Place::new(record.byte_add(field.addr() - model.addr()).cast())
}

/// The place of a constant: where rustc put it, which may outlive the function, or a copy if it will be written.
#[inline]
pub unsafe fn promoted<T>(constant: *const T, spare: *mut Val<T>, receiver: Receiver) -> Place<T> {
    if let Receiver::Mutable = receiver {
        spare.cast::<T>().copy_from_nonoverlapping(constant, 1);
        variable(spare)
    } else {
        Place::new(constant.cast_mut())
    }
}

/// The bytes of an `A` as a `B` of the same size, which generic code cannot ask of `transmute`.
#[inline(always)]
pub unsafe fn reinterpret<A, B>(value: A) -> B {
    #[repr(C)]
    union Either<A, B> {
        from: ManuallyDrop<A>,
        to: ManuallyDrop<B>,
    }
    if const { size_of::<A>() != size_of::<B>() } {
        mismatch()
    }
    ManuallyDrop::into_inner(Either { from: ManuallyDrop::new(value) }.to)
}

/// Makes a `B` of the `A` at `place`.
///
/// Copying, borrowing, dereferencing, unsizing and binding by reference are all this one step: the number of pointers
/// in each of the two types tells which is meant. A `B` with no bytes discards.
#[inline(always)]
pub unsafe fn adjust<M: Mode, A: DeviceType + ?Sized, B: DeviceType>(place: Raw) -> Val<B> {
    if const { size_of::<B>() == 0 } {
        Val::uninit()
    } else if const { ShapeOf::<B>::DEPTH > ShapeOf::<A>::DEPTH + 1 } {
        mismatch()
    } else if const { ShapeOf::<B>::DEPTH > 0 } {
        ShapeOf::<TargetOf<B>>::pointer(ShapeOf::<A>::peel(place, const { ShapeOf::<B>::DEPTH.saturating_sub(1) }))
    } else if const { size_of::<B>() != size_of::<StoredOf<BaseOf<A>>>() } {
        mismatch()
    } else {
        load::<M, B>(ShapeOf::<A>::peel(place, 0).address)
    }
}

/// [`adjust`] of a value, which cannot be borrowed.
#[inline(always)]
pub unsafe fn coerce<A: DeviceType, B: DeviceType>(mut value: Val<A>) -> Val<B> {
    if const { size_of::<B>() == 0 } {
        Val::uninit()
    } else if const { ShapeOf::<A>::DEPTH == 0 } {
        reinterpret(value)
    } else {
        adjust::<super::transfer::Guarded, A, B>(Raw::at((&raw mut value).cast()))
    }
}

/// Reads a variable.
#[inline]
pub unsafe fn copy<A: DeviceType, B: DeviceType>(variable: *const Val<A>) -> Val<B> {
    adjust::<Proven, A, B>(Raw::at(variable.cast_mut().cast()))
}

#[inline]
pub unsafe fn constant<A: DeviceType, B: DeviceType>(value: *const A) -> Val<B> {
    adjust::<Proven, A, B>(Raw::at(value.cast_mut().cast()))
}

impl<M: Mode> super::Cx<M> {
    #[inline]
    pub unsafe fn get<A: DeviceType + ?Sized, B: DeviceType>(&self, place: Place<A>) -> Val<B> {
        adjust::<M, A, B>(place.0)
    }

    /// The value comes first because Rust evaluates it first.
    #[inline]
    pub unsafe fn set<T: DeviceType>(&self, value: Val<T>, place: Place<T>) {
        super::transfer::store::<M, T>(place.0.address, value);
    }

    /// The value that a literal or a constant in a pattern is compared with.
    #[inline]
    pub unsafe fn matched<T: DeviceType + ?Sized>(&self, place: Place<T>) -> StoredOf<BaseOf<T>> {
        adjust::<M, T, _>(place.0).assume_init()
    }

    /// A receiver or an operand whose place may change before it is used: a copy in `spare`, if it goes by value.
    #[inline]
    pub unsafe fn hold<T: DeviceType + ?Sized>(
        &self,
        place: Place<T>,
        spare: *mut Val<StoredOf<BaseOf<T>>>,
        receiver: Receiver,
    ) -> Place<BaseOf<T>> {
        let base = place.peeled();
        match receiver {
            Receiver::Value if !is!(T: Slice) => {
                spare.write(load::<M, _>(base.address));
                variable(spare).0.typed()
            }
            _ => base.typed(),
        }
    }

    /// `base[start..end]`, which runs to the end if there is none.
    #[inline]
    pub unsafe fn slice<T: DeviceType + ?Sized, S: ?Sized>(
        &self,
        line: u32,
        base: Place<T>,
        start: Val<usize>,
        end: Option<Val<usize>>,
        inclusive: bool,
        _: Slot<S>,
    ) -> Place<S> {
        let (items, start) = (base.peeled(), start.assume_init());
        let end = match end {
            Some(end) => end.assume_init().saturating_add(inclusive as usize),
            None => items.len,
        };
        self.at(line).require_range(start, end, items.len);
        items.part::<ElementOf<T>>(start, end).typed()
    }
}
