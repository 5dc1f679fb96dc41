//! The conversions that may fail.

use std::convert::Infallible;
use std::num::TryFromIntError;

use zehat_macros::builtins;

use super::classes::Whole;
use super::hidden::AnyValue as _;
use crate::__private::{self as __z, ByValue, Operator, op};

#[builtins(AnyTryFrom)]
impl<T> T {
    #[fact(<T as Operator<op::TryFrom, S>>::fact())]
    fn try_from<S>(value: S) -> Result<T, T::Error>
    where
        T: TryFrom<S>;
}

#[builtins(ValueTryInto)]
impl<S: ByValue> S {
    #[fact(<T as Operator<op::TryFrom, S>>::fact())]
    fn try_into<T: TryFrom<S>>(self) -> Result<T, T::Error>;
}

#[builtins(Fitting)]
impl<S: Whole> S {
    fn __fits<T: Whole>(self) -> bool {
        let converted = self.__as::<T>();
        (converted.__as::<S>() == self) & (converted.__is_negative() == self.__is_negative())
    }

    /// No constant has this type.
    #[typed]
    fn __misfit(self) -> TryFromIntError;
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
            Err(value.__misfit())
        }
    }
}
