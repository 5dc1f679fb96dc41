//! Free functions.

use zehat_macros::builtins;

use crate::__private::{Comparable, DeviceType};

#[builtins]
fn swap<T: DeviceType>(x: &mut T, y: &mut T) {
    (*x, *y) = (*y, *x);
}

#[builtins]
fn replace<T: DeviceType>(dest: &mut T, src: T) -> T {
    let old = *dest;
    *dest = src;
    old
}

#[builtins]
fn min<T: DeviceType<Base: Comparable> + Comparable + Ord>(a: T, b: T) -> T {
    if T::IS_NUMBER {
        bool::__min(a, b)
    } else if b < a {
        b
    } else {
        a
    }
}

#[builtins]
fn max<T: DeviceType<Base: Comparable> + Comparable + Ord>(a: T, b: T) -> T {
    if T::IS_NUMBER {
        bool::__max(a, b)
    } else if b < a {
        a
    } else {
        b
    }
}

#[builtins]
fn clamp<T: DeviceType<Base: Comparable> + Comparable + Ord>(x: T, min: T, max: T) -> T {
    assert!(min <= max, "min > max");
    std::cmp::min(std::cmp::max(x, min), max)
}
