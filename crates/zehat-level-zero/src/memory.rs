//! Device, host and shared allocations.

use super::call::{Handle, if_implemented};
use super::{Context, Error, ErrorKind, Result};
use bytemuck::Pod;
use level_zero_sys::*;
use std::ffi::c_void;
use std::fmt;
use std::ptr::{null, null_mut};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

/// Enough for the widest vector and for block loads.
const ALIGNMENT: usize = 128;

/// What a kernel reaches in one buffer with 32-bit offsets, less the driver's padding.
const NARROW_ADDRESSING_LIMIT: u64 = (1 << 32) - (64 << 10);

/// Whoever has a wide allocation got it after this was set.
static ANY_IS_WIDE: AtomicBool = AtomicBool::new(false);

/// Where an allocation lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MemoryKind {
    /// On the device. The host reaches it only through copies.
    Device,
    /// In pinned host memory, which the device reaches over the bus. Best for staging copies.
    Host,
    /// Wherever it is used. Best on integrated GPUs. On a discrete one the driver moves the whole allocation from a
    /// `SIGSEGV` handler, so it clashes with other handlers and cannot be given to system calls.
    Shared,
}

/// An allocation. It is freed once it is dropped and no list uses it.
pub struct Memory(pub(super) Arc<Allocation>, Identity);

/// What a launch needs of an allocation, one step nearer.
struct Identity {
    pointer: Handle<c_void>,
    /// Unlike an address, never used twice.
    id: u64,
}

pub(super) struct Allocation {
    context: Context,
    pointer: Handle<c_void>,
    len: usize,
    kind: MemoryKind,
    owned: bool,
    wide: bool,
}

impl Memory {
    /// Allocates `len` bytes, aligned to 128. Host and shared memory is zeroed; device memory holds unspecified bytes.
    ///
    /// `len` may pass the device's [`max_allocation`](super::DeviceProperties::max_allocation) where the driver allows
    /// it. From about 4 GiB, kernels need [`BuildOptions::large_buffers`](super::BuildOptions::large_buffers).
    pub fn new(context: &Context, kind: MemoryKind, len: usize) -> Result<Self> {
        // SAFETY: what the host can read is zeroed below.
        let memory = unsafe { Self::uninitialised(context, kind, len) }?;
        if kind != MemoryKind::Device {
            // SAFETY: the host can write these `len` bytes, and nothing else knows of them yet.
            unsafe { memory.as_raw().cast::<u8>().write_bytes(0, len) };
        }
        Ok(memory)
    }

    /// # Safety
    /// Host and shared memory is written before [`as_mut_slice`](Self::as_mut_slice) is called.
    #[doc(hidden)]
    pub unsafe fn uninitialised(context: &Context, kind: MemoryKind, len: usize) -> Result<Self> {
        if len == 0 {
            return Err(Error::invalid("an allocation cannot be empty. Ask for at least one byte"));
        }
        let device = context.device();
        let limit = device.properties().max_allocation();
        let oversized = len as u64 > limit;
        if len > isize::MAX as usize / 2 || oversized && !context.driver().has_relaxed_allocation_limits() {
            let message = format!("{len} bytes is more than the device's largest allocation, {limit}. Split the data");
            return Err(Error::new(ErrorKind::OutOfMemory, message));
        }
        let relaxed = tagged!(ze_relaxed_allocation_limits_exp_desc_t, ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC,
            flags: ze_relaxed_allocation_limits_exp_flag_t::ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE.0);
        let chain: *const c_void = if oversized { (&raw const relaxed).cast() } else { null() };
        let on_device = tagged!(ze_device_mem_alloc_desc_t, ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC, pNext: chain);
        let on_host = tagged!(ze_host_mem_alloc_desc_t, ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC,
            pNext: if kind == MemoryKind::Host { chain } else { null() });

        let counted = device_bytes(kind, len);
        device.reserve(counted)?;
        let (raw, gpu, mut pointer) = (context.as_raw(), device.as_raw(), null_mut());
        // SAFETY: the handles are alive, the size is not zero, and the descriptors outlive the call.
        let allocated = unsafe {
            match kind {
                MemoryKind::Device => {
                    call!(context, zeMemAllocDevice(raw, &on_device, len, ALIGNMENT, gpu, &mut pointer))
                }
                MemoryKind::Host => call!(context, zeMemAllocHost(raw, &on_host, len, ALIGNMENT, &mut pointer)),
                MemoryKind::Shared => {
                    call!(context, zeMemAllocShared(raw, &on_device, &on_host, len, ALIGNMENT, gpu, &mut pointer))
                }
            }
        };
        allocated.inspect_err(|_| device.release(counted))?;
        let memory = Self::wrap(context, pointer, len, kind, None);
        if kind == MemoryKind::Host {
            // Some drivers let the device fault on host memory that was never made resident.
            // SAFETY: the range is this allocation.
            if_implemented(unsafe { call!(context, zeContextMakeMemoryResident(raw, gpu, pointer, len)) })?;
        }
        Ok(memory)
    }

    /// Adopts `len` bytes at `pointer`, inside an allocation that another library made in this context. They are not
    /// freed on drop.
    ///
    /// # Safety
    /// The allocation outlives the result and all work queued on it. While [`as_mut_slice`](Self::as_mut_slice) is
    /// borrowed, the bytes are initialised and nothing else uses the allocation.
    pub unsafe fn from_raw(context: &Context, pointer: *mut c_void, len: usize) -> Result<Self> {
        let unknown = || Error::invalid("the pointer is not in an allocation of this context. Adopt its context first");
        if pointer.is_null() {
            return Err(unknown());
        }
        let mut properties = tagged!(ze_memory_allocation_properties_t, ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES);
        let (raw, mut device, mut base, mut size) = (context.as_raw(), null_mut(), null_mut(), 0);
        // SAFETY: this call only looks the address up.
        unsafe { call!(context, zeMemGetAllocProperties(raw, pointer, &mut properties, &mut device))? };
        let kind = match properties.type_ {
            ze_memory_type_t::ZE_MEMORY_TYPE_DEVICE => MemoryKind::Device,
            ze_memory_type_t::ZE_MEMORY_TYPE_HOST => MemoryKind::Host,
            ze_memory_type_t::ZE_MEMORY_TYPE_SHARED => MemoryKind::Shared,
            _ => return Err(unknown()),
        };
        if kind == MemoryKind::Device && !device.is_null() && device != context.device().as_raw() {
            return Err(Error::invalid("the allocation is on another device. Copy it to this one"));
        }
        // SAFETY: the driver knows the address.
        unsafe { call!(context, zeMemGetAddressRange(raw, pointer, &mut base, &mut size))? };
        let room = base.addr().saturating_add(size).saturating_sub(pointer.addr());
        if len == 0 || len > room {
            return Err(Error::invalid(format!("cannot adopt {len} bytes: between 1 and {room} follow the pointer")));
        }
        Ok(Self::wrap(context, pointer, len, kind, Some(size)))
    }

    /// `len` bytes of it, as memory of its own that frees nothing.
    ///
    /// # Safety
    /// They lie within it, it outlives the result, and meanwhile they are used through the result alone.
    #[doc(hidden)]
    pub unsafe fn part(&self, offset: usize, len: usize) -> Self {
        Self::wrap(self.context(), self.as_raw().wrapping_byte_add(offset), len, self.kind(), Some(self.size()))
    }

    /// `part_of` is the size of the allocation that memory which it does not own lies in.
    fn wrap(context: &Context, pointer: *mut c_void, len: usize, kind: MemoryKind, part_of: Option<usize>) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(1);
        let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
        let (owned, wide) = (part_of.is_none(), part_of.unwrap_or(len) as u64 > NARROW_ADDRESSING_LIMIT);
        ANY_IS_WIDE.fetch_or(wide, Ordering::Relaxed);
        let allocation = Allocation { context: context.clone(), pointer: Handle(pointer), len, kind, owned, wide };
        Self(Arc::new(allocation), Identity { pointer: Handle(pointer), id })
    }

    /// The size in bytes, which is never zero.
    #[inline]
    pub fn size(&self) -> usize {
        self.0.len
    }

    /// Where the allocation lives.
    pub fn kind(&self) -> MemoryKind {
        self.0.kind
    }

    /// The allocation's context.
    pub fn context(&self) -> &Context {
        &self.0.context
    }

    /// The contents of host or shared memory, as many whole `T`s as fit.
    ///
    /// Fails with [`ErrorKind::InUse`] until every immediate list that used the memory has been synchronised, and while
    /// a recorded list holds it.
    pub fn as_mut_slice<T: Pod>(&mut self) -> Result<&mut [T]> {
        if self.kind() == MemoryKind::Device {
            return Err(Error::invalid("the host cannot access device memory. Copy it to host memory first"));
        }
        let Some(allocation) = Arc::get_mut(&mut self.0) else {
            let message = "a command list still uses the memory. Synchronise it, or drop it if it is a recorded one";
            return Err(Error::new(ErrorKind::InUse, message));
        };
        let pointer = allocation.pointer.0.cast::<T>();
        if size_of::<T>() == 0 || !pointer.is_aligned() {
            return Err(Error::invalid("the element type has no size, or the memory is not aligned for it"));
        }
        // SAFETY: no list holds the allocation, so the device is done with it, and none can take it while `self` is
        // borrowed. The bytes are initialised, and any bytes are a `T`.
        Ok(unsafe { std::slice::from_raw_parts_mut(pointer, allocation.len / size_of::<T>()) })
    }

    /// The address, as kernels and other libraries take it.
    #[inline]
    pub fn as_raw(&self) -> *mut c_void {
        self.1.pointer.0
    }

    #[inline]
    #[doc(hidden)]
    pub fn id(&self) -> u64 {
        self.1.id
    }

    /// Whether kernels need 64-bit addressing for it. Intel's driver sizes a buffer argument by its whole allocation, so
    /// a small part of a large one does too.
    #[inline]
    #[doc(hidden)]
    pub fn is_wide(&self) -> bool {
        self.0.wide
    }

    /// Whether the process has ever had memory that [is wide](Self::is_wide).
    #[inline]
    #[doc(hidden)]
    pub fn any_is_wide() -> bool {
        ANY_IS_WIDE.load(Ordering::Relaxed)
    }

    /// The address of `len` bytes at `offset`, if they are all inside.
    #[inline]
    #[doc(hidden)]
    pub fn address(&self, offset: usize, len: usize) -> Result<*mut c_void> {
        if offset.checked_add(len).is_some_and(|end| end <= self.size()) {
            return Ok(self.as_raw().wrapping_byte_add(offset));
        }
        Err(Error::invalid(format!("{len} bytes at offset {offset} do not fit in an allocation of {}", self.size())))
    }
}

fn device_bytes(kind: MemoryKind, len: usize) -> u64 {
    if kind == MemoryKind::Host { 0 } else { len as u64 }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        if self.owned {
            // SAFETY: a list holds a reference until its work has ended, so the device is done with the memory.
            unsafe { destroy!(self.context.driver(), zeMemFree(self.context.as_raw(), self.pointer.0)) };
            self.context.device().release(device_bytes(self.kind, self.len));
        }
    }
}

impl fmt::Debug for Memory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Memory({:?}, {} bytes at {:p})", self.kind(), self.size(), self.as_raw())
    }
}
