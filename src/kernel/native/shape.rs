//! What the native body knows of each type.

use std::marker::PhantomData;
use std::mem::offset_of;
use std::ptr;

use half::{bf16, f16};

use super::number::Number;
use super::place::{Raw, Val, reinterpret};
use crate::kernel::{Atomic, AtomicElement, DeviceType, KernelContext, Local, LocalSlice};

/// The part of [`DeviceType`] that the `cpu` backend needs. One name is all that a user's generic code can trip on.
#[diagnostic::on_unimplemented(message = "kernels cannot use the type `{Self}`")]
pub trait Native {
    #[doc(hidden)]
    type NativeShape: Shape;
}

pub type ShapeOf<T> = <T as Native>::NativeShape;
pub type BaseOf<T> = <ShapeOf<T> as Shape>::Base;
pub type TargetOf<T> = <ShapeOf<T> as Shape>::Target;
pub type ElementOf<T> = <ShapeOf<T> as Shape>::Element;
pub type FailureOf<T> = <ShapeOf<T> as Shape>::Failure;
pub type NumberOf<T> = <ShapeOf<T> as Shape>::Number;
pub type StoredOf<T> = <ShapeOf<T> as Shape>::Stored;

#[derive(Clone, Copy)]
pub enum Kind {
    Number,
    Bool,
    Enum,
    Atomic,
    Array,
    Slice,
    Option,
    Result,
    Record,
    Context,
}

/// Whether the [`Shape::Base`] of a type is of one of these kinds. rustc instantiates only the branch that this takes.
macro_rules! is {
    ($ty:ty: $($kind:ident)|+) => {
        const {
            use $crate::kernel::native::shape::{Kind, Shape, ShapeOf};
            matches!(<ShapeOf<$ty> as Shape>::KIND, $(Kind::$kind)|+)
        }
    };
}
pub(super) use is;

/// Every item exists for every type, so that code for one kind type-checks for all. Where one makes no sense, it is a
/// stand-in that is never used.
pub trait Shape {
    /// The kind of [`Self::Base`].
    const KIND: Kind;
    /// How many pointers lead to [`Self::Base`].
    const DEPTH: usize = 0;
    /// The length of an array.
    const LEN: usize = 0;
    /// The name of a struct.
    const NAME: &'static str = "";

    /// The type itself, if it has a size.
    type Stored: DeviceType;
    /// What is left once all pointers are followed.
    type Base: DeviceType + ?Sized;
    /// What a pointer points to.
    type Target: DeviceType + ?Sized;
    /// The element of a base that is an array or a slice, or what its `Some` or `Ok` holds.
    type Element: DeviceType;
    /// What its `Err` holds.
    type Failure: DeviceType;
    /// The type in which a base that is a number, a `bool` or an enum is computed with.
    type Number: Number;

    /// Follows pointers until `depth` of them are left.
    #[inline(always)]
    unsafe fn peel(place: Raw, _depth: usize) -> Raw {
        place
    }

    /// Reads a pointer to this type.
    #[inline(always)]
    unsafe fn read_pointer(at: *mut u8) -> Raw {
        Raw::at(*at.cast())
    }

    /// Makes a `P`, which is a pointer to this type.
    #[inline(always)]
    unsafe fn pointer<P>(to: Raw) -> Val<P> {
        reinterpret(to.address)
    }

    /// Reads a number, a `bool` or an enum that no other thread can write.
    #[inline(always)]
    unsafe fn number(at: *mut u8) -> Self::Number {
        *at.cast()
    }

    /// Whether it is a `Some` or an `Ok`, and the address of what it holds.
    unsafe fn variant(_at: *mut u8) -> (bool, *mut u8) {
        mismatch()
    }

    /// A `Some` or an `Ok`.
    unsafe fn success(_value: Val<Self::Element>) -> Val<Self::Stored> {
        mismatch()
    }

    /// A `None` or an `Err`.
    unsafe fn failure(_value: Val<Self::Failure>) -> Val<Self::Stored> {
        mismatch()
    }

    /// The variants of a fieldless enum, with their names.
    fn variants<'a>() -> &'a [(Self::Stored, &'static str)] {
        &[]
    }

    unsafe fn fields(_visitor: &mut impl FieldVisitor) {}
}

#[cold]
pub fn mismatch() -> ! {
    unreachable!("the native body applied an operation to a type that does not have it")
}

/// A struct or a tuple.
///
/// # Safety
///
/// [`Self::visit`] gives every field in order, with its own type and offset.
pub unsafe trait Fields: DeviceType + Sized {
    const NAME: &'static str;

    unsafe fn visit(visitor: &mut impl FieldVisitor);
}

pub trait FieldVisitor {
    /// The name is empty where fields go by position.
    unsafe fn field<F: DeviceType>(&mut self, name: &'static str, offset: usize);
}

/// An enum without fields.
pub trait Enumeration: DeviceType + Sized + 'static {
    const VARIANTS: &'static [(Self, &'static str)];

    fn discriminant(&self) -> i64;
}

pub struct Leaf<T>(PhantomData<T>);
pub struct Enum<T>(PhantomData<T>);
pub struct Record<T>(PhantomData<T>);
pub struct Sequence<T: ?Sized>(PhantomData<T>);
pub struct Choice<T>(PhantomData<T>);
pub struct Pointer<P, T: ?Sized>(PhantomData<P>, PhantomData<T>);

/// The associated types of a shape that is no pointer.
macro_rules! holds {
    ($stored:ty, $base:ty; element = $element:ty, failure = $failure:ty, number = $number:ty) => {
        type Stored = $stored;
        type Base = $base;
        type Target = ();
        type Element = $element;
        type Failure = $failure;
        type Number = $number;
    };
}

macro_rules! shapes {
    ($([$($generics:tt)*] $ty:ty => $shape:ty;)*) => {$(
        impl<$($generics)*> Native for $ty {
            type NativeShape = $shape;
        }
    )*};
}

macro_rules! leaves {
    ($([$($generics:tt)*] $ty:ty => $kind:ident as $number:ty;)*) => {$(
        shapes!([$($generics)*] $ty => Leaf<Self>;);
        impl<$($generics)*> Shape for Leaf<$ty> {
            const KIND: Kind = Kind::$kind;
            holds!($ty, $ty; element = (), failure = (), number = $number);
        }
    )*};
    ($($ty:ty)*) => { leaves!($([] $ty => Number as $ty;)*); };
}

leaves!(i8 i16 i32 i64 isize u8 u16 u32 u64 usize f16 bf16 f32 f64);
leaves! {
    [] bool => Bool as u8;
    [] KernelContext => Context as u8;
    [T: AtomicElement] Atomic<T> => Atomic as NumberOf<T>;
}

shapes! {
    [T: DeviceType + ?Sized] &T => Pointer<Self, T>;
    [T: DeviceType + ?Sized] &mut T => Pointer<Self, T>;
    [T: DeviceType, const N: usize] Local<T, N> => Pointer<Self, [T; N]>;
    [T: DeviceType] LocalSlice<T> => Pointer<Self, [T]>;
    [T: DeviceType, const N: usize] [T; N] => Sequence<Self>;
    [T: DeviceType] [T] => Sequence<Self>;
    [T: DeviceType] Option<T> => Choice<Self>;
    [T: DeviceType, E: DeviceType] Result<T, E> => Choice<Self>;
}

impl<P: DeviceType, T: DeviceType + ?Sized> Shape for Pointer<P, T> {
    const KIND: Kind = ShapeOf::<T>::KIND;
    const DEPTH: usize = ShapeOf::<T>::DEPTH + 1;
    type Stored = P;
    type Base = BaseOf<T>;
    type Target = T;
    type Element = ElementOf<T>;
    type Failure = FailureOf<T>;
    type Number = NumberOf<T>;

    #[inline(always)]
    unsafe fn peel(place: Raw, depth: usize) -> Raw {
        if depth < Self::DEPTH { ShapeOf::<T>::peel(ShapeOf::<T>::read_pointer(place.address), depth) } else { place }
    }
}

impl<T: DeviceType, const N: usize> Shape for Sequence<[T; N]> {
    const KIND: Kind = Kind::Array;
    const LEN: usize = N;
    holds!([T; N], [T; N]; element = T, failure = (), number = u8);

    #[inline(always)]
    unsafe fn peel(place: Raw, _: usize) -> Raw {
        Raw { address: place.address, len: N }
    }
}

impl<T: DeviceType> Shape for Sequence<[T]> {
    const KIND: Kind = Kind::Slice;
    holds!((), [T]; element = T, failure = (), number = u8);

    #[inline(always)]
    unsafe fn read_pointer(at: *mut u8) -> Raw {
        let slice = *at.cast::<*mut [T]>();
        Raw { address: slice.cast(), len: slice.len() }
    }

    #[inline(always)]
    unsafe fn pointer<P>(to: Raw) -> Val<P> {
        reinterpret(ptr::slice_from_raw_parts_mut(to.address.cast::<T>(), to.len))
    }
}

/// `part`, with the right to write that `whole` has.
#[inline(always)]
fn within<T>(whole: *mut u8, part: *const T) -> *mut u8 {
    whole.with_addr(part.addr())
}

// Options, results and tuples cannot be buffer elements, so a brief reference into one races with nothing.
impl<T: DeviceType> Shape for Choice<Option<T>> {
    const KIND: Kind = Kind::Option;
    holds!(Option<T>, Option<T>; element = T, failure = (), number = u8);

    #[inline(always)]
    unsafe fn variant(at: *mut u8) -> (bool, *mut u8) {
        if let Some(ref value) = *at.cast::<Option<T>>() { (true, within(at, value)) } else { (false, at) }
    }

    #[inline(always)]
    unsafe fn success(value: Val<T>) -> Val<Option<T>> {
        // An option of a reference is that reference's bytes, so it can be made without ever making the reference.
        if const { size_of::<Option<T>>() == size_of::<T>() } {
            reinterpret(value)
        } else {
            Val::new(Some(value.assume_init()))
        }
    }

    #[inline(always)]
    unsafe fn failure(_: Val<()>) -> Val<Option<T>> {
        Val::new(None)
    }
}

impl<T: DeviceType, E: DeviceType> Shape for Choice<Result<T, E>> {
    const KIND: Kind = Kind::Result;
    holds!(Result<T, E>, Result<T, E>; element = T, failure = E, number = u8);

    #[inline(always)]
    unsafe fn variant(at: *mut u8) -> (bool, *mut u8) {
        match *at.cast::<Result<T, E>>() {
            Ok(ref value) => (true, within(at, value)),
            Err(ref error) => (false, within(at, error)),
        }
    }

    #[inline(always)]
    unsafe fn success(value: Val<T>) -> Val<Result<T, E>> {
        Val::new(Ok(value.assume_init()))
    }

    #[inline(always)]
    unsafe fn failure(error: Val<E>) -> Val<Result<T, E>> {
        Val::new(Err(error.assume_init()))
    }
}

impl<T: Enumeration> Shape for Enum<T> {
    const KIND: Kind = Kind::Enum;
    holds!(T, T; element = (), failure = (), number = i64);

    #[inline(always)]
    unsafe fn number(at: *mut u8) -> i64 {
        (*at.cast::<T>()).discriminant()
    }

    fn variants<'a>() -> &'a [(T, &'static str)] {
        T::VARIANTS
    }
}

impl<T: Fields> Shape for Record<T> {
    const KIND: Kind = Kind::Record;
    const NAME: &'static str = T::NAME;
    holds!(T, T; element = (), failure = (), number = u8);

    #[inline(always)]
    unsafe fn fields(visitor: &mut impl FieldVisitor) {
        T::visit(visitor);
    }
}

macro_rules! tuples {
    ($(($($name:ident $position:tt)*))*) => {$(
        shapes!([$($name: DeviceType),*] ($($name,)*) => Record<Self>;);
        // SAFETY: it names each position once, in order.
        unsafe impl<$($name: DeviceType),*> Fields for ($($name,)*) {
            const NAME: &'static str = "";

            #[inline(always)]
            unsafe fn visit(_visitor: &mut impl FieldVisitor) {
                $(_visitor.field::<$name>("", offset_of!(Self, $position));)*
            }
        }
    )*};
}

crate::kernel::resolve::each_tuple!(tuples);
