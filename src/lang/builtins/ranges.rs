//! The methods of ranges, apart from those that they have as iterators.

use std::ops::{Range, RangeFrom, RangeInclusive, RangeTo, RangeToInclusive};

use zehat_macros::builtins;

use super::hidden::AnyValue as _;
use crate::DeviceType;

/// What kernels see of a `RangeInclusive`.
#[derive(DeviceType)]
pub(super) struct Inclusive<T> {
    pub start: T,
    pub end: T,
    pub exhausted: bool,
}

#[builtins(AnyRange)]
impl<T: PartialOrd> Range<T> {
    fn contains(&self, item: &T) -> bool {
        self.start <= *item && *item < self.end
    }

    fn is_empty(&self) -> bool {
        !(self.start < self.end)
    }
}

#[builtins(InclusiveEnds)]
impl<T> RangeInclusive<T> {
    fn new(start: T, end: T) -> RangeInclusive<T> {
        start..=end
    }

    fn into_inner(self) -> (T, T) {
        (*self.start(), *self.end())
    }

    fn start(&self) -> &T {
        &self.__as_type::<&Inclusive<T>>().start
    }

    fn end(&self) -> &T {
        &self.__as_type::<&Inclusive<T>>().end
    }
}

#[builtins(InclusiveRange)]
impl<T: PartialOrd> RangeInclusive<T> {
    fn contains(&self, item: &T) -> bool {
        let Inclusive { start, end, exhausted } = self.__as_type::<&Inclusive<T>>();
        start <= item && if *exhausted { item < end } else { item <= end }
    }

    fn is_empty(&self) -> bool {
        let Inclusive { start, end, exhausted } = self.__as_type::<&Inclusive<T>>();
        *exhausted || !(start <= end)
    }
}

#[builtins(OpenRange)]
impl<T: PartialOrd> RangeFrom<T> {
    fn contains(&self, item: &T) -> bool {
        self.start <= *item
    }
}

#[builtins(RangeBelow)]
impl<T: PartialOrd> RangeTo<T> {
    fn contains(&self, item: &T) -> bool {
        *item < self.end
    }
}

#[builtins(RangeUpTo)]
impl<T: PartialOrd> RangeToInclusive<T> {
    fn contains(&self, item: &T) -> bool {
        *item <= self.end
    }
}
