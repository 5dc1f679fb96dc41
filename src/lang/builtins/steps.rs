//! Ranges of `char`, `u128` and `i128`, which the op model's loops cannot count. They run as a user's iterator does.

use std::ops::{Range, RangeFrom, RangeInclusive};

use zehat_macros::builtins;

use super::hidden::AnyValue as _;
use super::ranges::Inclusive;
use crate::__private::{Compares, DeviceFn, DeviceType, Iterates, Length, Own, op};

pub trait Stepped: DeviceType + Copy + PartialOrd + Compares<op::Order, Self> {
    const IS_CHAR: bool = size_of::<Self>() == 4;
}

#[builtins(AnyStepped)]
impl<T: Stepped> T {
    /// Moves it by one in either direction, and gives what it was.
    fn __step(&mut self, by: i32) -> T {
        let next = if T::IS_CHAR {
            let code = bool::__convert::<T, i32>(*self) + by;
            assert!(code <= char::MAX as i32, "overflow in `Step::forward`");
            bool::__convert(matches!(code, 0xd800..0xe000).__select(code + by * 0x800, code))
        } else {
            bool::__convert(bool::__convert::<T, i128>(*self) + by as i128)
        };
        std::mem::replace(self, next)
    }

    /// The `size_hint` of the values from `start` to `end`, which is not before it, and `more`.
    fn __between(start: T, end: T, more: u128) -> (usize, Option<usize>) {
        let (start, end) = (bool::__convert::<T, u128>(start), bool::__convert::<T, u128>(end));
        let surrogates = if T::IS_CHAR && start < 0xd800 && end >= 0xe000 { 0x800 } else { 0 };
        let count = (end.wrapping_sub(start) - surrogates).saturating_add(more);
        if count > usize::MAX as u128 { (usize::MAX, None) } else { (count as usize, Some(count as usize)) }
    }

    fn __hint_of(range: &Range<T>) -> (usize, Option<usize>) {
        if range.start < range.end { T::__between(range.start, range.end, 0) } else { (0, Some(0)) }
    }

    fn __hint_from(_range: &RangeFrom<T>) -> (usize, Option<usize>) {
        (usize::MAX, None)
    }

    fn __hint_through(range: &RangeInclusive<T>) -> (usize, Option<usize>) {
        let Inclusive { start, end, exhausted } = range.__as_type::<&Inclusive<T>>();
        if *exhausted || *start > *end { (0, Some(0)) } else { T::__between(*start, *end, 1) }
    }

    fn __first_of(range: &mut Range<T>) -> Option<T> {
        if range.start < range.end { Some(range.start.__step(1)) } else { None }
    }

    fn __last_of(range: &mut Range<T>) -> Option<T> {
        if range.start < range.end {
            range.end.__step(-1);
            Some(range.end)
        } else {
            None
        }
    }

    fn __first_from(range: &mut RangeFrom<T>) -> Option<T> {
        Some(range.start.__step(1))
    }

    fn __end_of<const BY: i32>(range: &mut RangeInclusive<T>) -> Option<T> {
        let Inclusive { start, end, exhausted } = range.__as_type::<&mut Inclusive<T>>();
        if *exhausted || *start > *end {
            None
        } else if *start < *end {
            Some(if BY > 0 { start.__step(BY) } else { end.__step(BY) })
        } else {
            *exhausted = true;
            Some(*start)
        }
    }
}

macro_rules! stepped {
    ($($ty:ty)*) => {$(
        impl Stepped for $ty {}
        iterates!(Range<$ty>, AnyStepped___first_of<$ty>, Some(AnyStepped___last_of::<$ty>::describe), AnyStepped___hint_of<$ty>);
        iterates!(RangeFrom<$ty>, AnyStepped___first_from<$ty>, None, AnyStepped___hint_from<$ty>);
        iterates!(
            RangeInclusive<$ty>,
            AnyStepped___end_of<$ty, 1>,
            Some(AnyStepped___end_of::<$ty, -1>::describe),
            AnyStepped___hint_through<$ty>
        );
    )*};
}

macro_rules! iterates {
    ($range:ty, $next:ty, $next_back:expr, $hint:ty) => {
        impl Iterates for $range {
            fn __own() -> Option<Own> {
                Own::new(<$next>::describe, $next_back, Some(<$hint>::describe), Length::Hinted)
            }
        }
    };
}

stepped!(char u128 i128);
