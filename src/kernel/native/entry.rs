//! The way into a kernel: from a launch's arguments to its parameters, and along a row of work-items.

use std::alloc::Layout;
use std::ptr;

use super::call::{Arguments, Given};
use super::place::{Raw, Val, reinterpret};
use super::shape::*;
use super::transfer::{Guarded, Mode, Proven};
use super::{Cx, WorkItem};
use crate::kernel::DeviceType;
use crate::kernel::number::Primitive;
use crate::kernel::record::{self, Survey};
use crate::kernel::resolve::{Describe, DeviceFn, Slot};

/// Gives a launch's arguments, in the order of the op model's parameters.
pub(crate) trait Binder {
    fn scalar(&mut self) -> u64;

    /// The address and the length of a buffer or of local memory.
    fn memory(&mut self, element: Layout) -> (*mut u8, usize);
}

/// Runs a number of neighbouring work-items along x, from the given one on, with the parameters that `bind` lent.
pub(crate) type Row = unsafe fn(parameters: *const (), first: &WorkItem, count: usize);

/// The compiled body of one instantiation of a kernel.
#[derive(Clone, Copy, Debug)]
pub struct NativeEntry {
    /// Makes the parameters, and lends them to a function.
    pub(crate) bind: unsafe fn(&mut dyn Binder, &mut dyn FnMut(*const ())),
    pub(crate) guarded: Row,
    /// Only for a launch that is proved in range and free of races between threads.
    pub(crate) proven: Option<Row>,
    describe: Describe,
}

impl NativeEntry {
    pub(crate) fn survey(&self, name: &str) -> crate::Result<Survey> {
        record::survey(name, self.describe)
    }
}

/// `P` lists the types of the parameters, as `(A, (B, ()))`.
#[inline(always)]
pub fn entry<F: DeviceFn, P: Parameters>() -> NativeEntry {
    // A second instantiation doubles the time that rustc takes, and gains nothing without optimisation.
    const OPTIMISED: bool = cfg!(any(optimised, test));
    let proven = if OPTIMISED { proven_row::<F, P>() } else { None };
    NativeEntry { bind: bind::<P>, guarded: row::<F, P, Guarded>, proven, describe: F::describe }
}

/// rustc's default for x86-64 has narrow vectors, and makes a call of each `mul_add`. The results are the same.
#[cfg(target_arch = "x86_64")]
fn proven_row<F: DeviceFn, P: Parameters>() -> Option<Row> {
    #[target_feature(enable = "avx2,fma")]
    unsafe fn wide<F: DeviceFn, P: Parameters>(parameters: *const (), first: &WorkItem, count: usize) {
        row::<F, P, Proven>(parameters, first, count);
    }
    (is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma")).then_some(wide::<F, P> as Row)
}

#[cfg(not(target_arch = "x86_64"))]
fn proven_row<F: DeviceFn, P: Parameters>() -> Option<Row> {
    Some(row::<F, P, Proven>)
}

unsafe fn bind<P: Parameters>(binder: &mut dyn Binder, run: &mut dyn FnMut(*const ())) {
    let parameters = P::unpack(&mut Unpack { binder, to: ptr::null_mut() });
    run((&raw const parameters).cast());
}

#[inline(always)]
unsafe fn row<F: DeviceFn, P: Parameters, M: Mode>(parameters: *const (), first: &WorkItem, count: usize) {
    // rustc can tell that no store of the kernel's changes these copies, and keeps them in registers.
    let (parameters, mut item) = (parameters.cast::<P::Values>().read(), *first);
    let (mut x, end) = (item.id[0], item.id[0] + count);
    while x < end {
        (item.id[0], item.locals) = (x, 0);
        F::run::<M, _, ()>(Cx::new(&raw mut item), (&raw const parameters).read());
        x += 1;
    }
}

pub trait Parameters {
    type Values: Arguments;

    unsafe fn unpack(from: &mut Unpack<'_>) -> Self::Values;
}

impl Parameters for () {
    type Values = ();

    unsafe fn unpack(_: &mut Unpack<'_>) {}
}

impl<T: DeviceType, Rest: Parameters> Parameters for (T, Rest) {
    type Values = Given<T, Rest::Values>;

    unsafe fn unpack(from: &mut Unpack<'_>) -> Self::Values {
        Given(Slot::new(), unpack::<T>(from.binder), Rest::unpack(from))
    }
}

pub struct Unpack<'a> {
    binder: &'a mut dyn Binder,
    /// The struct whose fields are being filled.
    to: *mut u8,
}

impl FieldVisitor for Unpack<'_> {
    unsafe fn field<F: DeviceType>(&mut self, _: &'static str, offset: usize) {
        *self.to.add(offset).cast() = unpack::<F>(self.binder);
    }
}

/// The inverse of [`DeviceType::scalars`], with a memory for each slice.
unsafe fn unpack<T: DeviceType>(binder: &mut dyn Binder) -> Val<T> {
    let mut value = Val::<T>::uninit();
    let to = value.as_mut_ptr().cast::<u8>();
    if is!(T: Context) {
        value = reinterpret(ptr::dangling::<u8>());
    } else if is!(T: Slice) {
        let (address, len) = binder.memory(Layout::new::<ElementOf<T>>());
        value = ShapeOf::<BaseOf<T>>::pointer(Raw { address, len });
    } else if const { ShapeOf::<T>::DEPTH > 0 } {
        mismatch()
    } else if is!(T: Number | Bool) {
        value = reinterpret(NumberOf::<T>::__from_word(binder.scalar()));
    } else if is!(T: Enum) {
        let word = binder.scalar();
        for (variant, _) in ShapeOf::<T>::variants() {
            variant.scalars(&mut |own| {
                if own == word {
                    to.cast::<StoredOf<T>>().copy_from(variant, 1);
                }
            });
        }
    } else if is!(T: Array) {
        for index in 0..ShapeOf::<T>::LEN {
            *to.cast::<Val<ElementOf<T>>>().add(index) = unpack(binder);
        }
    } else if is!(T: Option) {
        let (is_some, payload) = (binder.scalar() != 0, unpack(binder));
        value =
            reinterpret(if is_some { ShapeOf::<T>::success(payload) } else { ShapeOf::<T>::failure(Val::uninit()) });
    } else if is!(T: Record) {
        ShapeOf::<T>::fields(&mut Unpack { binder, to });
    } else {
        mismatch()
    }
    value
}
