use crate::ffi::{Address, Tagged};
use crate::objects::{Allocation, Handle, STATE, State};
use crate::pages::{self, Block, Kind};
use crate::{Outcome, settings::SETTINGS};
use level_zero_sys::*;
use std::ffi::c_void;

fn is_relaxed(desc: &impl Tagged) -> Outcome<bool> {
    const FLAG: u32 = ze_relaxed_allocation_limits_exp_flag_t::ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE.0;
    desc.check_tag()?;
    // SAFETY: `extension` returns a link of the caller's chain.
    Ok(desc
        .extension::<ze_relaxed_allocation_limits_exp_desc_t>()
        .is_some_and(|limits| unsafe { *limits }.flags & FLAG != 0))
}

fn allocate(
    context: Handle,
    device: Option<Handle>,
    kind: Kind,
    size: usize,
    alignment: usize,
    relaxed: bool,
) -> Outcome<*mut c_void> {
    let mut state = STATE.lock();
    state.usable(context, device)?;
    if size == 0 || (size as u64 > SETTINGS.max_allocation && !relaxed) {
        return Err(ze_result_t::ZE_RESULT_ERROR_UNSUPPORTED_SIZE);
    }
    if alignment != 0 && !alignment.is_power_of_two() {
        return Err(ze_result_t::ZE_RESULT_ERROR_UNSUPPORTED_ALIGNMENT);
    }
    let used = device.map(|device| state.used_memory.entry(device).or_default());
    if used.as_ref().is_some_and(|used| size as u64 > SETTINGS.memory - **used) {
        return Err(ze_result_t::ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY);
    }
    let block = Block::new(kind, size, alignment).ok_or(ze_result_t::ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY)?;
    used.into_iter().for_each(|used| *used += size as u64);
    let start = block.start;
    let handle = state.allocations.insert(Allocation { block, context, device });
    state.allocation_at.insert(start, handle);
    Ok(start as *mut c_void)
}

pub fn allocate_device(
    context: Handle,
    desc: &ze_device_mem_alloc_desc_t,
    size: usize,
    alignment: usize,
    device: Handle,
    pointer: &mut *mut c_void,
) -> Outcome {
    *pointer = allocate(context, Some(device), Kind::Device, size, alignment, is_relaxed(desc)?)?;
    Ok(())
}

pub fn allocate_host(
    context: Handle,
    desc: &ze_host_mem_alloc_desc_t,
    size: usize,
    alignment: usize,
    pointer: &mut *mut c_void,
) -> Outcome {
    *pointer = allocate(context, None, Kind::Host, size, alignment, is_relaxed(desc)?)?;
    Ok(())
}

pub fn allocate_shared(
    context: Handle,
    device_desc: &ze_device_mem_alloc_desc_t,
    host_desc: &ze_host_mem_alloc_desc_t,
    size: usize,
    alignment: usize,
    device: Handle,
    pointer: &mut *mut c_void,
) -> Outcome {
    host_desc.check_tag()?;
    require!(device.unless_null().is_some(), "shared memory needs a device, as there is no cross-device access");
    *pointer = allocate(context, Some(device), Kind::Shared, size, alignment, is_relaxed(device_desc)?)?;
    Ok(())
}

fn owned(state: &mut State, context: Handle, address: usize, size: usize) -> Outcome<(Handle, &mut Allocation)> {
    state.contexts.get(context)?;
    let found = state.locate(address, size)?.filter(|(_, allocation)| allocation.context == context);
    found.ok_or_else(|| violation!("{address:#x} is in no allocation of this context"))
}

pub fn free(context: Handle, Address(address): Address) -> Outcome {
    let mut state = STATE.lock();
    let (handle, allocation) = owned(&mut state, context, address, 0)?;
    require!(allocation.block.start == address, "{address:#x} is not the start of its allocation");
    state.require_idle(handle, "the allocation")?;
    state.allocation_at.remove(&address);
    let allocation = state.allocations.remove(handle)?;
    if let Some(device) = allocation.device {
        *state.used_memory.entry(device).or_default() -= allocation.block.size as u64;
    }
    let intact = allocation.check_red_zones("something");
    drop(allocation);
    pages::close_opened();
    intact
}

/// The allocation of `context` that holds `address`. Asking about any other address is no misuse.
fn holder(state: &mut State, context: Handle, address: usize) -> Outcome<Option<(Handle, &mut Allocation)>> {
    state.contexts.get(context)?;
    let Some((_, &handle)) = state.allocation_at.range(..=address).next_back() else { return Ok(None) };
    let allocation = state.allocations.get(handle)?;
    let holds = allocation.context == context && address - allocation.block.start < allocation.block.size;
    Ok(holds.then_some((handle, allocation)))
}

pub fn properties(
    context: Handle,
    Address(address): Address,
    properties: &mut ze_memory_allocation_properties_t,
    device: Option<&mut ze_device_handle_t>,
) -> Outcome {
    properties.check_tag()?;
    let mut state = STATE.lock();
    let found = holder(&mut state, context, address)?;
    properties.type_ = match found.as_ref().map(|(_, allocation)| allocation.block.kind) {
        None => ze_memory_type_t::ZE_MEMORY_TYPE_UNKNOWN,
        Some(Kind::Device) => ze_memory_type_t::ZE_MEMORY_TYPE_DEVICE,
        Some(Kind::Host) => ze_memory_type_t::ZE_MEMORY_TYPE_HOST,
        Some(Kind::Shared) => ze_memory_type_t::ZE_MEMORY_TYPE_SHARED,
    };
    (properties.id, properties.pageSize) = (found.as_ref().map_or(0, |(handle, _)| handle.0 as u64), 4096);
    if let Some(device) = device {
        *device = found.and_then(|(_, allocation)| allocation.device).unwrap_or_default().raw();
    }
    Ok(())
}

pub fn address_range(
    context: Handle,
    Address(address): Address,
    base: Option<&mut *mut c_void>,
    size: Option<&mut usize>,
) -> Outcome {
    let mut state = STATE.lock();
    let (_, allocation) = holder(&mut state, context, address)?.ok_or(ze_result_t::ZE_RESULT_ERROR_INVALID_ARGUMENT)?;
    base.into_iter().for_each(|base| *base = allocation.block.start as *mut c_void);
    size.into_iter().for_each(|size| *size = allocation.block.size);
    Ok(())
}

pub fn make_resident(context: Handle, device: Handle, Address(address): Address, size: usize) -> Outcome {
    let mut state = STATE.lock();
    state.usable(context, Some(device))?;
    let (_, allocation) = owned(&mut state, context, address, size)?;
    allocation.require_reachable(context, device)?;
    allocation.block.set_resident(true);
    Ok(())
}

pub fn evict(context: Handle, device: Handle, Address(address): Address, size: usize) -> Outcome {
    let mut state = STATE.lock();
    state.usable(context, Some(device))?;
    let (handle, allocation) = owned(&mut state, context, address, size)?;
    allocation.block.set_resident(false);
    state.require_idle(handle, "the allocation")
}
