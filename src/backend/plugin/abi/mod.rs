//! The C interface between a host and a plugin. cbindgen makes `zehat_plugin.h` of this module, comments included.
//!
//! Nothing here ever changes or moves. A minor version adds constants, and appends fields to the structs that start
//! with their `size`; zero in a new field keeps the old behaviour. No struct has hidden padding.
#![allow(non_camel_case_types)]

mod constants;
mod descriptions;
mod table;

pub use constants::*;
pub use descriptions::*;
pub use table::*;

/// A struct that starts with its size, so that it can grow.
///
/// # Safety
///
/// It starts with a `u32`, and any bytes are a value of it.
pub unsafe trait Growing: Copy {
    /// Its size in the version that introduced it. This stays when the struct grows.
    const FIRST_SIZE: usize;

    /// All zeros but for the size.
    fn blank() -> Self {
        // SAFETY: the trait's promise.
        unsafe {
            let mut blank: Self = std::mem::zeroed();
            (&raw mut blank).cast::<u32>().write(size_of::<Self>() as u32);
            blank
        }
    }

    /// Reads the fields that both sides know, and leaves the others zero. An error is a size below the first.
    ///
    /// # Safety
    ///
    /// `from` is readable for as many bytes as it states.
    unsafe fn read(from: *const Self) -> Result<Self, u32> {
        // SAFETY: passed on to the caller; no more is copied than either side holds.
        unsafe {
            let size = from.cast::<u32>().read_unaligned();
            if size as usize >= size_of::<Self>() {
                return Ok(from.read_unaligned());
            }
            if (size as usize) < Self::FIRST_SIZE {
                return Err(size);
            }
            let mut value = Self::blank();
            // Half of a pointer is no pointer.
            (&raw mut value).cast::<u8>().copy_from_nonoverlapping(from.cast(), size as usize / 8 * 8);
            Ok(value)
        }
    }
}

macro_rules! first_sizes {
    ($($name:ident $size:expr;)*) => {$(
        // SAFETY: it starts with `size`, and holds only numbers, raw pointers and optional functions.
        unsafe impl Growing for $name {
            const FIRST_SIZE: usize = $size;
        }
        const _: () = assert!($size <= size_of::<$name>() && size_of::<$name>() % 8 == 0);
    )*};
}

first_sizes! {
    zehat_plugin_t 152;
    zehat_device_info_t 488;
    zehat_program_t 48;
    zehat_kernel_info_t 48;
    zehat_launch_t 64;
    zehat_copy_t 48;
    zehat_fill_t 48;
    zehat_fault_t 80;
}
