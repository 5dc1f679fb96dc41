//! The conversions that may fail.

use std::array::TryFromSliceError;
use std::convert::Infallible;
use std::num::TryFromIntError;

use zehat_macros::builtins;

use super::classes::Whole;
use super::hidden::AnyValue as _;
use crate::__private::{ByValue, DeviceType, Operator, op};
use crate::ArrayAt as _;

#[builtins(AnyTryFrom)]
impl<T> T {
    #[fact(<T as Operator<op::TryFrom, S>>::__fact())]
    fn try_from<S>(value: S) -> Result<T, T::Error>
    where
        T: TryFrom<S>;
}

/// Not a shared slice, whose own twin also serves one that is yet to be borrowed.
pub trait Source {}

#[diagnostic::do_not_recommend]
impl<S: ByValue> Source for S {}
impl<S> Source for &mut [S] {}

#[builtins(ValueTryInto)]
impl<S: Source> S {
    #[fact(<T as Operator<op::TryFrom, S>>::__fact())]
    fn try_into<T: TryFrom<S>>(self) -> Result<T, T::Error>;
}

#[builtins(SliceTryInto)]
impl<S> [S] {
    #[fact(<T as Operator<op::TryFrom, &'a [S]>>::__fact())]
    fn try_into<'a, T: TryFrom<&'a [S]>>(&'a self) -> Result<T, T::Error>
    where
        S: 'a;
}

macro_rules! arrays {
    ($([$($from:tt)*] => [$($to:tt)*]: |$slice:ident| $array:expr;)*) => {$(
        #[builtins]
        impl<'a, T: DeviceType, const N: usize> TryFrom<$($from)*> for $($to)* {
            fn try_from($slice: $($from)*) -> Result<$($to)*, TryFromSliceError> {
                if $slice.len() == N { Ok($array) } else { Err(true.__error()) }
            }
        }
    )*};
}

arrays! {
    [&'a [T]] => [[T; N]]: |slice| *slice.array_at::<N>(0);
    [&'a mut [T]] => [[T; N]]: |slice| *slice.array_at::<N>(0);
    [&'a [T]] => [&'a [T; N]]: |slice| slice.array_at::<N>(0);
    [&'a mut [T]] => [&'a mut [T; N]]: |slice| slice.array_at_mut::<N>(0);
}

#[builtins(Fitting)]
impl<S: Whole> S {
    fn __fits<T: Whole>(self) -> bool {
        let converted = self.__as::<T>();
        (converted.__as::<S>() == self) & (converted.__is_negative() == self.__is_negative())
    }
}

#[builtins]
impl<S: Whole, T: Whole> TryFrom<S> for T {
    fn try_from(value: S) -> Result<T, TryFromIntError> {
        // Where the type of the error may be `Infallible`, the value must leave it unknown.
        if S::MIN.__fits::<T>() && S::MAX.__fits::<T>() {
            Ok::<T, Infallible>(value.__as()).__as_type()
        } else if value.__fits::<T>() {
            Ok(value.__as())
        } else {
            Err(true.__error())
        }
    }
}
