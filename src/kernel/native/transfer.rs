//! Reads and writes of memory that other threads may be using.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64};

use super::place::Val;
use super::shape::*;
use crate::kernel::DeviceType;

/// How much an instantiation of a body may assume.
pub trait Mode: Copy {
    /// Whether every index is in range and no two threads meet at an element.
    const PROVEN: bool;
}

/// Checks each index, and moves each number with a relaxed atomic, so that a race is no undefined behaviour.
#[derive(Clone, Copy)]
pub struct Guarded;

/// Uses plain accesses without checks, which rustc can vectorise.
#[derive(Clone, Copy)]
pub struct Proven;

impl Mode for Guarded {
    const PROVEN: bool = false;
}

impl Mode for Proven {
    const PROVEN: bool = true;
}

/// Whether a value of the type can be, or be part of, a buffer's element. Local memory is used by one thread only.
const fn may_be_shared<T: DeviceType>() -> bool {
    ShapeOf::<T>::DEPTH == 0 && matches!(ShapeOf::<T>::KIND, Kind::Number | Kind::Atomic | Kind::Array | Kind::Record)
}

#[inline(always)]
pub unsafe fn load<M: Mode, T: DeviceType>(from: *mut u8) -> Val<T> {
    if M::PROVEN {
        from.cast::<Val<T>>().read()
    } else {
        let mut value = Val::<T>::uninit();
        transfer::<T, false>(from, (&raw mut value).cast());
        value
    }
}

#[inline(always)]
pub unsafe fn store<M: Mode, T: DeviceType>(to: *mut u8, mut value: Val<T>) {
    if M::PROVEN { *to.cast() = value } else { transfer::<T, true>(to, (&raw mut value).cast()) }
}

/// Goes number by number, so that racing accesses never differ in size.
#[inline(always)]
unsafe fn transfer<T: DeviceType, const STORES: bool>(shared: *mut u8, private: *mut u8) {
    macro_rules! word {
        ($atomic:ty) => {{
            let cell = &*shared.cast::<$atomic>();
            if STORES { cell.store(*private.cast(), Relaxed) } else { *private.cast() = cell.load(Relaxed) }
        }};
    }
    if const { !may_be_shared::<T>() } {
        let (from, to) = if STORES { (private, shared) } else { (shared, private) };
        *to.cast() = from.cast::<Val<T>>().read();
    } else if is!(T: Array) {
        transfer_elements::<ElementOf<T>, STORES>(shared, private, ShapeOf::<T>::LEN);
    } else if is!(T: Record) {
        ShapeOf::<T>::fields(&mut Transfer::<STORES> { shared, private });
    } else if const { size_of::<T>() == 1 } {
        word!(AtomicU8)
    } else if const { size_of::<T>() == 2 } {
        word!(AtomicU16)
    } else if const { size_of::<T>() == 4 } {
        word!(AtomicU32)
    } else {
        word!(AtomicU64)
    }
}

#[inline]
unsafe fn transfer_elements<E: DeviceType, const STORES: bool>(shared: *mut u8, private: *mut u8, len: usize) {
    let mut index = 0;
    while index < len {
        transfer::<E, STORES>(shared.cast::<E>().add(index).cast(), private.cast::<E>().add(index).cast());
        index += 1;
    }
}

struct Transfer<const STORES: bool> {
    shared: *mut u8,
    private: *mut u8,
}

impl<const STORES: bool> FieldVisitor for Transfer<STORES> {
    #[inline]
    unsafe fn field<F: DeviceType>(&mut self, _: &'static str, offset: usize) {
        transfer::<F, STORES>(self.shared.add(offset), self.private.add(offset));
    }
}
