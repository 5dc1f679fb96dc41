//! The methods of `Option` and `Result`.

use zehat_macros::builtins;

use crate::__private::{self as __z, DeviceType};

pub trait Reference {
    type To;
}

impl<T> Reference for &T {
    type To = T;
}

impl<T> Reference for &mut T {
    type To = T;
}

#[builtins(AnyOption)]
impl<T: DeviceType> Option<T> {
    fn is_some(&self) -> bool;
    fn unwrap(self) -> T;

    fn is_none(&self) -> bool {
        !self.is_some()
    }

    fn unwrap_or(self, default: T) -> T {
        if let Some(value) = self { value } else { default }
    }
}

#[builtins(OptionOfReference)]
impl<P: Reference> Option<P> {
    fn copied(self) -> Option<P::To>;
}

#[builtins(AnyResult)]
impl<T: DeviceType, E: DeviceType> Result<T, E> {
    fn is_ok(&self) -> bool;
    fn ok(self) -> Option<T>;
    fn unwrap(self) -> T;

    fn is_err(&self) -> bool {
        !self.is_ok()
    }

    fn unwrap_or(self, default: T) -> T {
        self.ok().unwrap_or(default)
    }
}
