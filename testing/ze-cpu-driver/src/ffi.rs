//! Turns the raw arguments of a call into types that the rest of the driver uses safely.

use crate::Outcome;
use crate::objects::Handle;
use level_zero_sys::*;
use std::ffi::{CStr, c_char, c_void};

pub trait FromRaw<Raw>: Sized {
    /// # Safety
    /// `raw` is an argument of the current call, and a pointer is null or valid as the specification demands.
    unsafe fn from_raw(raw: Raw) -> Outcome<Self>;
}

impl<T> FromRaw<T> for T {
    unsafe fn from_raw(raw: T) -> Outcome<T> {
        Ok(raw)
    }
}

impl<T> FromRaw<*const T> for &T {
    unsafe fn from_raw(raw: *const T) -> Outcome<Self> {
        // SAFETY: the caller's promise.
        unsafe { raw.as_ref() }.ok_or_else(|| violation!("a required pointer is null"))
    }
}

impl<T> FromRaw<*mut T> for &mut T {
    unsafe fn from_raw(raw: *mut T) -> Outcome<Self> {
        // SAFETY: the caller's promise.
        unsafe { raw.as_mut() }.ok_or_else(|| violation!("a required pointer is null"))
    }
}

impl<T> FromRaw<*mut T> for Option<&mut T> {
    unsafe fn from_raw(raw: *mut T) -> Outcome<Self> {
        // SAFETY: the caller's promise.
        Ok(unsafe { raw.as_mut() })
    }
}

/// A pointer to memory that is only compared and stored until a command runs.
#[derive(Clone, Copy)]
pub struct Address(pub usize);

/// An array argument. Its methods take the length that the specification gives it.
pub struct Array<T>(*mut T);

macro_rules! plain_conversions {
    ($([$($generic:ident)?] $raw:ty => $converted:ty, $convert:expr;)*) => {$(
        impl<$($generic)?> FromRaw<$raw> for $converted {
            unsafe fn from_raw(raw: $raw) -> Outcome<Self> {
                Ok($convert(raw))
            }
        }
    )*};
}

plain_conversions! {
    [T] *mut T => Handle, Handle::of;
    [] *mut c_void => Address, |raw| Address(raw as usize);
    [] *const c_void => Address, |raw| Address(raw as usize);
    [T] *mut T => Array<T>, Array;
    [] *const c_void => Array<u8>, |raw| Array(raw as *mut u8);
}

impl<T: Copy> Array<T> {
    pub fn is_null(&self) -> bool {
        self.0.is_null()
    }

    pub fn read(&self, length: usize) -> Outcome<&[T]> {
        if length == 0 {
            return Ok(&[]);
        }
        require!(!self.is_null(), "an array of {length} elements is null");
        // SAFETY: `from_raw` was promised that the array has this length.
        Ok(unsafe { std::slice::from_raw_parts(self.0, length) })
    }

    /// The second half of count-then-fill: sets `count` and returns the elements to fill, of `available`.
    pub fn slots<N: TryFrom<usize> + TryInto<usize> + Copy>(&mut self, count: &mut N, available: usize) -> &mut [T] {
        let room = (*count).try_into().unwrap_or(0);
        let filled = if self.is_null() { 0 } else { room.min(available) };
        *count = N::try_from(if filled == 0 { available } else { filled }).unwrap_or(*count);
        // SAFETY: `from_raw` was promised that the array has `count` elements.
        if filled == 0 { &mut [] } else { unsafe { std::slice::from_raw_parts_mut(self.0, filled) } }
    }

    /// Count-then-fill from `values`.
    pub fn fill<N: TryFrom<usize> + TryInto<usize> + Copy>(mut self, count: &mut N, values: &[T]) -> Outcome {
        let slots = self.slots(count, values.len());
        slots.copy_from_slice(&values[..slots.len()]);
        Ok(())
    }
}

impl<T> Array<*mut T> {
    pub fn handles(&self, count: u32) -> Outcome<Vec<Handle>> {
        Ok(self.read(count as usize)?.iter().copied().map(Handle::of).collect())
    }
}

/// A struct that begins with `stype` and `pNext`.
///
/// # Safety
/// It has that layout, and `STYPE` is its tag.
pub unsafe trait Tagged: Sized {
    const STYPE: ze_structure_type_t;

    fn check_tag(&self) -> Outcome {
        // SAFETY: the layout is promised by the implementation.
        let found = unsafe { *(&raw const *self).cast::<ze_structure_type_t>() };
        let name = std::any::type_name::<Self>().rsplit(':').next().unwrap_or_default();
        require!(found == Self::STYPE, "a {name} has the stype {:#x} instead of {:#x}", found.0, Self::STYPE.0);
        Ok(())
    }

    /// Finds `E` in the `pNext` chain of an argument.
    fn extension<E: Tagged>(&self) -> Option<*mut E> {
        // SAFETY: `from_raw` was promised a valid chain, and each link begins as `ze_base_properties_t` does.
        unsafe {
            let mut link = (*(&raw const *self).cast::<ze_base_properties_t>()).pNext.cast::<ze_base_properties_t>();
            while link.as_ref()?.stype != E::STYPE {
                link = (*link).pNext.cast();
            }
            Some(link.cast())
        }
    }

    fn fill_extension<E: Tagged>(&mut self, fill: impl FnOnce(&mut E)) {
        if let Some(extension) = self.extension() {
            // SAFETY: the chain of an output struct is valid for writes.
            fill(unsafe { &mut *extension });
        }
    }
}

macro_rules! tagged {
    ($($name:ident $tag:ident)*) => {$(
        // SAFETY: the specification pairs this struct with this tag.
        unsafe impl Tagged for $name {
            const STYPE: ze_structure_type_t = ze_structure_type_t::$tag;
        }
    )*};
}

tagged! {
    ze_command_list_desc_t ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC
    ze_command_queue_desc_t ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC
    ze_command_queue_group_properties_t ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES
    ze_context_desc_t ZE_STRUCTURE_TYPE_CONTEXT_DESC
    ze_device_cache_properties_t ZE_STRUCTURE_TYPE_DEVICE_CACHE_PROPERTIES
    ze_device_compute_properties_t ZE_STRUCTURE_TYPE_DEVICE_COMPUTE_PROPERTIES
    ze_device_ip_version_ext_t ZE_STRUCTURE_TYPE_DEVICE_IP_VERSION_EXT
    ze_device_mem_alloc_desc_t ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC
    ze_device_memory_access_properties_t ZE_STRUCTURE_TYPE_DEVICE_MEMORY_ACCESS_PROPERTIES
    ze_device_memory_properties_t ZE_STRUCTURE_TYPE_DEVICE_MEMORY_PROPERTIES
    ze_device_module_properties_t ZE_STRUCTURE_TYPE_DEVICE_MODULE_PROPERTIES
    ze_device_properties_t ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES
    ze_driver_properties_t ZE_STRUCTURE_TYPE_DRIVER_PROPERTIES
    ze_event_desc_t ZE_STRUCTURE_TYPE_EVENT_DESC
    ze_event_pool_desc_t ZE_STRUCTURE_TYPE_EVENT_POOL_DESC
    ze_fence_desc_t ZE_STRUCTURE_TYPE_FENCE_DESC
    ze_float_atomic_ext_properties_t ZE_STRUCTURE_TYPE_FLOAT_ATOMIC_EXT_PROPERTIES
    ze_host_mem_alloc_desc_t ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC
    ze_init_driver_type_desc_t ZE_STRUCTURE_TYPE_INIT_DRIVER_TYPE_DESC
    ze_kernel_desc_t ZE_STRUCTURE_TYPE_KERNEL_DESC
    ze_kernel_max_group_size_properties_ext_t ZE_STRUCTURE_TYPE_KERNEL_MAX_GROUP_SIZE_EXT_PROPERTIES
    ze_kernel_properties_t ZE_STRUCTURE_TYPE_KERNEL_PROPERTIES
    ze_memory_allocation_properties_t ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES
    ze_module_desc_t ZE_STRUCTURE_TYPE_MODULE_DESC
    ze_module_properties_t ZE_STRUCTURE_TYPE_MODULE_PROPERTIES
    ze_relaxed_allocation_limits_exp_desc_t ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC
}

/// Reads an optional string member of a descriptor.
///
/// # Safety
/// `text` is null or a C string.
pub unsafe fn string(text: *const c_char) -> Option<String> {
    // SAFETY: the caller's promise.
    (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned())
}

/// `text` with a terminator.
pub fn c_chars(text: &[u8]) -> Vec<c_char> {
    text.iter().map(|&byte| byte as c_char).chain([0]).collect()
}

/// `text` as a name member of a struct.
pub fn name(text: &[u8]) -> [c_char; 256] {
    std::array::from_fn(|i| text.get(i).map_or(0, |&byte| byte as c_char))
}
