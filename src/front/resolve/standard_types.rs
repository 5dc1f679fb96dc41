//! The standard library's ranges, iterators and other small types.

use std::cmp::{Ordering, Reverse};
use std::marker::PhantomData;
use std::ops::{Range, RangeFrom, RangeFull, RangeInclusive, RangeTo, RangeToInclusive};
use std::{array, iter, option, result, slice};

use super::device_type::device_types;
use super::*;
use crate::Scalar;

const ORDERINGS: &[i128] = &[-1, 0, 1];

device_types! {
    [] Ordering => 1, Type::enumeration(&Variants(&["Less", "Equal", "Greater"], ORDERINGS, 1)),
        |order, sink| sink(discriminant_bits(ORDERINGS, *order as i128));
    [T: ?Sized] PhantomData<T> => 0, Outline::Struct("PhantomData", &[]).filled(0, &[], || Cloning::Copy), |_, _| ();
    [] RangeFull => 0, Type::of::<Self>(&[]), |_, _| ();
    [T: Scalar] Range<T> => 2, Type::of::<Self>(&[(0, T::describe()), (0, T::describe())]),
        |range, sink| [range.start, range.end].scalars(sink);
    [T: Scalar] RangeFrom<T> => 1, Type::of::<Self>(&[(0, T::describe())]), |range, sink| range.start.scalars(sink);
    [T: Scalar] RangeTo<T> => 1, Type::of::<Self>(&[(0, T::describe())]), |range, sink| range.end.scalars(sink);
    [T: Scalar] RangeToInclusive<T> => 1, Type::of::<Self>(&[(0, T::describe())]), |range, sink| range.end.scalars(sink);
    [T: Scalar] RangeInclusive<T> => 3, Type::of::<Self>(&[(0, T::describe()), (0, T::describe()), (0, Type::BOOL)]),
        |range, sink| (*range.start(), *range.end(), range.is_empty() && range.start() <= range.end()).scalars(sink);
}

macro_rules! plain {
    ($([$($generics:tt)*] $ty:ty;)*) => {$(
        impl<$($generics)*> ByValue for $ty {}
        impl<$($generics)*> Clones for $ty {}
        #[diagnostic::do_not_recommend]
        impl<Op, $($generics)*> Compares<Op, Self> for $ty {}
    )*};
}

pub(super) use plain;

plain!([] Ordering; [T: ?Sized] PhantomData<T>; [] RangeFull;);

device_types! {
    [T: DeviceType] Reverse<T> { const REACHES_ATOMICS: bool = T::REACHES_ATOMICS; }
        => T::SCALARS, Type::of::<Self>(&[(0, T::describe())]), |reverse, sink| reverse.0.scalars(sink);
}

impl<T: ByValue> ByValue for Reverse<T> {}
impl<T> Struct for Reverse<T> {}
impl<T, const KEY: u64> HasField<KEY> for Reverse<T> {}

impl<T: Clones> Clones for Reverse<T> {
    fn __cloning() -> Cloning {
        Cloning::of_parts([T::__cloning()])
    }
}

impl<T> Shape for Reverse<T> {
    const OUTLINE: Outline = Outline::Struct("Reverse", &["0"]);

    fn constructor(_: usize) -> &'static str {
        std::any::type_name_of_val(&Self)
    }
}

impl Shape for RangeFull {
    const OUTLINE: Outline = Outline::Range(false, &[]);
}

impl Position for RangeFull {}

macro_rules! ranges {
    ($($name:ident $inclusive:literal $($field:literal)*;)*) => {$(
        plain!([T: Scalar] $name<T>;);
        impl Position for $name<usize> {}
        impl<T> Struct for $name<T> {}
        impl<T, const KEY: u64> HasField<KEY> for $name<T> {}
        impl<T> Shape for $name<T> {
            const OUTLINE: Outline = Outline::Range($inclusive, &[$($field),*]);
        }
    )*};
}

ranges! {
    Range false "start" "end";
    RangeFrom false "start";
    RangeTo false "end";
    RangeToInclusive true "end";
    RangeInclusive true "start" "end" "exhausted";
}

impl<T: Scalar> Iterates for Range<T> where Self: Iterator {}
impl<T: Scalar> Iterates for RangeFrom<T> where Self: Iterator {}
impl<T: Scalar> Iterates for RangeInclusive<T> where Self: Iterator {}

/// Only a kernel can make one, so its type need tell nothing.
macro_rules! iterators {
    ($([$($generics:tt)*] $($ty:ty),+;)*) => { $(iterators!(@each [$($generics)*] $($ty),+);)* };
    (@each $generics:tt $($ty:ty),+) => { $(iterators!(@one $generics $ty);)+ };
    (@one [$($generics:tt)*] $ty:ty) => {
        device_types!([$($generics)*] $ty => 0, Type::Unknown, |_, _| (););
        impl<$($generics)*> Iterates for $ty where Self: Iterator {}
        impl<$($generics)*> Clones for $ty {
            fn __cloning() -> Cloning {
                Cloning::ByValue
            }
        }
    };
}

iterators! {
    [T] slice::Iter<'_, T>, slice::IterMut<'_, T>, slice::Windows<'_, T>, slice::Chunks<'_, T>, slice::ChunksMut<'_, T>,
        slice::ChunksExact<'_, T>, slice::ChunksExactMut<'_, T>;
    [T] slice::RChunks<'_, T>, slice::RChunksMut<'_, T>, slice::RChunksExact<'_, T>, slice::RChunksExactMut<'_, T>;
    [T, P: FnMut(&T) -> bool] slice::Split<'_, T, P>, slice::SplitMut<'_, T, P>, slice::RSplit<'_, T, P>,
        slice::RSplitMut<'_, T, P>, slice::SplitN<'_, T, P>, slice::SplitNMut<'_, T, P>, slice::RSplitN<'_, T, P>,
        slice::RSplitNMut<'_, T, P>, slice::SplitInclusive<'_, T, P>, slice::SplitInclusiveMut<'_, T, P>;
    [T, P] slice::ChunkBy<'_, T, P>, slice::ChunkByMut<'_, T, P>;
    [T] result::IntoIter<T>, result::Iter<'_, T>, result::IterMut<'_, T>, iter::OnceWith<T>;
    [T] option::IntoIter<T>, option::Iter<'_, T>, option::IterMut<'_, T>;
    [T, const N: usize] array::IntoIter<T, N>;
    [T] iter::Empty<T>, iter::Once<T>, iter::Repeat<T>, iter::RepeatN<T>, iter::RepeatWith<T>, iter::FromFn<T>;
    [I] iter::Rev<I>, iter::Enumerate<I>, iter::Copied<I>, iter::Cloned<I>, iter::StepBy<I>, iter::Skip<I>, iter::Take<I>,
        iter::Fuse<I>, iter::Cycle<I>;
    [I, F] iter::Map<I, F>, iter::Filter<I, F>, iter::FilterMap<I, F>, iter::Inspect<I, F>, iter::TakeWhile<I, F>,
        iter::SkipWhile<I, F>, iter::MapWhile<I, F>, iter::Zip<I, F>, iter::Chain<I, F>, iter::Successors<I, F>;
    [I, State, F] iter::Scan<I, State, F>;
    [I: Iterator] iter::Peekable<I>;
    [I: Iterator<Item: IntoIterator>] iter::Flatten<I>;
    [I, U: IntoIterator, F] iter::FlatMap<I, U, F>;
}
