//! What a `for` runs over. Every source and adapter of the language can go straight to its `n`th item.

use std::marker::PhantomData;
use std::mem::offset_of;

use super::Cx;
use super::number::Number;
use super::place::{Place, Raw, Val, adjust, reinterpret};
use super::shape::*;
use super::transfer::Mode;
use crate::kernel::number::Primitive;
use crate::kernel::resolve::Slot;
use crate::kernel::{DeviceType, Scalar};

/// `start..end` and nothing more, which most loops are.
pub struct Count<T: DeviceType> {
    pub item: Val<T>,
    next: NumberOf<T>,
    end: NumberOf<T>,
}

#[inline]
pub unsafe fn count<T: DeviceType>(_: Slot<T>, start: Val<T>, end: Val<T>) -> Count<T> {
    Count { item: Val::uninit(), next: reinterpret(start), end: reinterpret(end) }
}

impl<T: DeviceType> Count<T> {
    /// Sets [`Self::item`], if there is another.
    #[inline]
    pub unsafe fn advance<M>(&mut self, _: &Cx<M>) -> bool {
        if self.next < self.end {
            self.item = reinterpret(self.next);
            self.next = self.next.__add(Scalar::ONE);
            true
        } else {
            false
        }
    }
}

pub struct Cursor<I: Items> {
    pub item: Val<I::Item>,
    items: I,
    next: u64,
    end: u64,
}

#[inline]
pub fn cursor<I: Items>(items: I) -> Cursor<I> {
    Cursor { item: Val::uninit(), next: 0, end: u64::try_from(items.length()).unwrap_or(u64::MAX), items }
}

impl<I: Items> Cursor<I> {
    /// Sets [`Self::item`], if there is another.
    #[inline]
    pub unsafe fn advance<M: Mode>(&mut self, _: &Cx<M>) -> bool {
        if self.next < self.end {
            self.item = self.items.at::<M>(self.next);
            self.next += 1;
            true
        } else {
            false
        }
    }
}

/// The adapters have the names and the meaning of the standard ones.
pub trait Items: Sized {
    type Item: DeviceType;

    /// It is 2⁶⁴ for `0..=u64::MAX`.
    fn length(&self) -> u128;

    unsafe fn at<M: Mode>(&self, index: u64) -> Val<Self::Item>;

    #[inline]
    fn rev(self) -> Stepped<Self> {
        let len = self.length();
        Stepped { inner: self, first: len.wrapping_sub(1) as u64, step: u64::MAX, len }
    }

    #[inline]
    unsafe fn skip(self, count: Val<usize>) -> Stepped<Self> {
        let count = count.assume_init();
        Stepped { first: count as u64, step: 1, len: self.length().saturating_sub(count as u128), inner: self }
    }

    #[inline]
    unsafe fn take(self, count: Val<usize>) -> Stepped<Self> {
        Stepped { first: 0, step: 1, len: self.length().min(count.assume_init() as u128), inner: self }
    }

    #[inline]
    unsafe fn step_by<M: Mode>(self, cx: &Cx<M>, line: u32, step: Val<usize>) -> Stepped<Self> {
        let step = step.assume_init() as u64;
        if step == 0 {
            cx.at(line).fail("assertion failed: step != 0")
        }
        let len = self.length().checked_sub(1).map_or(0, |last| u128::from(last as u64 / step) + 1);
        Stepped { inner: self, first: 0, step, len }
    }

    #[inline]
    fn zip<Other: Items>(self, other: Other) -> Zip<Self, Other> {
        Zip(self, other)
    }

    #[inline]
    fn enumerate(self) -> Zip<Range<usize>, Self> {
        Zip(Range { start: 0, len: self.length() }, self)
    }

    #[inline]
    fn copied(self) -> Copied<Self> {
        Copied(self)
    }
}

pub struct Range<T: DeviceType> {
    start: NumberOf<T>,
    len: u128,
}

/// With no end it wraps around, as in a release build.
#[inline]
pub unsafe fn range<T: DeviceType>(_: Slot<T>, start: Val<T>, end: Option<Val<T>>, inclusive: bool) -> Range<T> {
    let start: NumberOf<T> = reinterpret(start);
    let len = match end {
        Some(end) => Ord::max(reinterpret::<_, NumberOf<T>>(end).wide() + i128::from(inclusive) - start.wide(), 0),
        None => 1 << 64,
    };
    Range { start, len: len as u128 }
}

/// Runs of `size` elements that start `step` apart. The last may be cut short.
pub struct Runs<E, Item> {
    items: Raw,
    size: usize,
    step: usize,
    len: usize,
    types: PhantomData<(E, Item)>,
}

pub struct Elements<E, Item>(Raw, PhantomData<(E, Item)>);

/// The items of an array, or of a reference to an array or a slice.
#[inline]
pub unsafe fn elements<T: DeviceType + IntoIterator>(source: Place<T>) -> Elements<ElementOf<T>, T::Item> {
    if !is!(T: Array | Slice) {
        mismatch()
    }
    Elements(source.peeled(), PhantomData)
}

#[inline]
pub unsafe fn iter<'a, T: DeviceType + ?Sized>(source: Place<T>) -> Elements<ElementOf<T>, &'a ElementOf<T>> {
    Elements(source.peeled(), PhantomData)
}

#[inline]
pub unsafe fn iter_mut<'a, T: DeviceType + ?Sized>(source: Place<T>) -> Elements<ElementOf<T>, &'a mut ElementOf<T>> {
    Elements(source.peeled(), PhantomData)
}

macro_rules! runs {
    ($($name:ident [$($mutable:tt)?] $what:literal |$total:ident, $size:ident| $step:expr, $len:expr;)*) => {
        impl<M: Mode> Cx<M> {$(
            #[inline]
            pub unsafe fn $name<'a, T: DeviceType + ?Sized>(
                &self,
                line: u32,
                source: Place<T>,
                size: Val<usize>,
            ) -> Runs<ElementOf<T>, &'a $($mutable)? [ElementOf<T>]> {
                let (items, $size) = (source.peeled(), size.assume_init());
                if $size == 0 {
                    self.at(line).fail(concat!($what, " size must be non-zero"))
                }
                let $total = items.len;
                Runs { items, size: $size, step: $step, len: $len, types: PhantomData }
            }
        )*}
    };
}

runs! {
    chunks [] "chunk" |total, size| size, total.div_ceil(size);
    chunks_mut [mut] "chunk" |total, size| size, total.div_ceil(size);
    chunks_exact [] "chunk" |total, size| size, total / size;
    chunks_exact_mut [mut] "chunk" |total, size| size, total / size;
    windows [] "window" |total, size| 1, total.saturating_sub(size - 1);
}

pub struct Stepped<I> {
    inner: I,
    first: u64,
    /// It wraps, so it can also go backwards.
    step: u64,
    len: u128,
}

pub struct Zip<A, B>(A, B);

pub struct Copied<I>(I);

macro_rules! items {
    ($([$($generics:tt)*] $ty:ty => $item:ty, |$this:ident, $index:ident| $length:expr, $at:expr;)*) => {$(
        impl<$($generics)*> Items for $ty {
            type Item = $item;

            #[inline(always)]
            fn length(&self) -> u128 {
                let $this = self;
                $length
            }

            #[inline(always)]
            unsafe fn at<M: Mode>(&self, $index: u64) -> Val<$item> {
                let $this = self;
                $at
            }
        }
    )*};
}

items! {
    [T: DeviceType] Range<T> => T, |range, index| range.len,
        reinterpret(range.start.__add(Primitive::__from_word(index)));
    [E: DeviceType, Item: DeviceType] Elements<E, Item> => Item, |elements, index| elements.0.len as u128,
        adjust::<M, E, Item>(elements.0.element::<E>(index as usize));
    [E: DeviceType, Item: DeviceType] Runs<E, Item> => Item, |runs, index| runs.len as u128, {
        let start = index as usize * runs.step;
        adjust::<M, [E], Item>(runs.items.part::<E>(start, start + Ord::min(runs.size, runs.items.len - start)))
    };
    [I: Items] Stepped<I> => I::Item, |stepped, index| stepped.len,
        stepped.inner.at::<M>(stepped.first.wrapping_add(index.wrapping_mul(stepped.step)));
    [I: Items] Copied<I> => StoredOf<TargetOf<I::Item>>, |copied, index| copied.0.length(), {
        let mut reference = copied.0.at::<M>(index);
        adjust::<M, I::Item, _>(Raw::at((&raw mut reference).cast()))
    };
    [A: Items, B: Items] Zip<A, B> => (A::Item, B::Item), |zip, index| zip.0.length().min(zip.1.length()), {
        let mut pair = Val::<Self::Item>::uninit();
        *pair.as_mut_ptr().byte_add(offset_of!((A::Item, B::Item), 0)).cast() = zip.0.at::<M>(index);
        *pair.as_mut_ptr().byte_add(offset_of!((A::Item, B::Item), 1)).cast() = zip.1.at::<M>(index);
        pair
    };
}
