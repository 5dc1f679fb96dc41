//! Devices and their memory.

use std::ffi::c_void;
use std::ops::Deref;
use std::ptr::null_mut;
use std::sync::Arc;

use zehat::backend::plugin::abi::*;
use zehat::backend::{self, Backend, DeviceInfo, MemoryHandle, MemoryKind};
use zehat::hosted::HostedDevice;

use crate::boundary::{Out, Outcome, failure, invalid};
use crate::objects::{self, OBJECTS, Object};
use crate::text::ReportMemory;

pub struct Device {
    hosted: HostedDevice,
    pub reports: ReportMemory,
}

impl Deref for Device {
    type Target = HostedDevice;

    fn deref(&self) -> &HostedDevice {
        &self.hosted
    }
}

pub struct Memory {
    pub handle: MemoryHandle,
    pub bytes: u64,
    pub kind: MemoryKind,
}

fn level_zero() -> Outcome<Arc<dyn Backend>> {
    Ok(backend::named("level-zero")?)
}

fn describe(index: u32) -> Outcome<DeviceInfo> {
    let all = level_zero()?.devices()?;
    let missing =
        || failure(ZEHAT_ERROR_NO_DEVICE, format!("there is no device {index}; choose one below {}", all.len()));
    all.get(index as usize).cloned().ok_or_else(missing)
}

pub unsafe fn device_count(count: *mut u32) -> Outcome {
    // SAFETY: the host's promise.
    let count = unsafe { Out::new(count, "count") }?;
    count.set(level_zero()?.devices()?.len() as u32);
    Ok(())
}

pub unsafe fn device_info(index: u32, info: *mut zehat_device_info_t) -> Outcome {
    // SAFETY: the host's promise.
    let info = unsafe { Out::growing(info, "info") }?;
    info.set(zehat_device_info_t { other_formats: ZEHAT_FORMAT_MODEL_TEXT, ..(&describe(index)?).into() });
    Ok(())
}

pub unsafe fn open_device(index: u32, place: *mut zehat_device_t) -> Outcome {
    // SAFETY: the host's promise.
    let place = unsafe { Out::new(place, "device") }?;
    let info = describe(index)?;
    let hosted = HostedDevice::new(level_zero()?.open(index as usize)?, info)?;
    let device = Device { hosted, reports: ReportMemory::default() };
    place.set(OBJECTS.write().insert(None, Arc::new(device)));
    Ok(())
}

pub unsafe fn close_device(handle: zehat_device_t) -> Outcome {
    let device = objects::device(handle)?;
    let mut rest = OBJECTS.write().remove_all(handle);
    // Each goes before what it may refer to.
    rest.sort_by_key(|object| match object {
        Object::Queue(_) => 0,
        Object::List(_) => 1,
        _ => 2,
    });
    // SAFETY: the host has waited for all commands, and the handles have just ended.
    let release = |object| unsafe {
        match object {
            Object::List(list) => device.driver.release_list(list.handle),
            Object::Event(event) => event.release(&device),
            Object::Memory(memory) => device.driver.free(memory.handle),
            Object::Device(_) | Object::Kernel(_) | Object::Queue(_) => Ok(()),
        }
    };
    let mut outcomes: Vec<_> = rest.into_iter().map(release).collect();
    // SAFETY: as above.
    outcomes.push(unsafe { device.reports.free(&*device.driver) });
    Ok(outcomes.into_iter().collect::<zehat::Result<()>>()?)
}

pub unsafe fn allocate_memory(
    device: zehat_device_t,
    kind: u32,
    bytes: u64,
    memory: *mut zehat_memory_t,
    host: *mut *mut c_void,
) -> Outcome {
    let kind = match kind {
        ZEHAT_MEMORY_DEVICE => MemoryKind::Device,
        ZEHAT_MEMORY_HOST => MemoryKind::Host,
        ZEHAT_MEMORY_SHARED => MemoryKind::Shared,
        _ => return Err(invalid(format!("{kind} is no kind of memory; give a ZEHAT_MEMORY_*"))),
    };
    // SAFETY: the host's promise.
    let (memory, host) = unsafe { (Out::new(memory, "memory")?, Out::new(host, "host")) };
    let host = if kind == MemoryKind::Device { host.ok() } else { Some(host?) };
    let open = objects::device(device)?;
    let limit = open.info.max_buffer_bytes();
    if bytes == 0 {
        return Err(invalid("an allocation cannot be empty; ask for at least one byte"));
    } else if bytes > limit {
        let text = format!("{bytes} bytes are more than the largest allocation, {limit}; split the data");
        return Err(failure(ZEHAT_ERROR_OUT_OF_MEMORY, text));
    }
    let allocation = open.driver.allocate(bytes as usize, kind)?;
    memory.set(objects::insert(device, Memory { handle: allocation.handle(), bytes, kind }));
    if let Some(host) = host {
        host.set(allocation.host().map_or(null_mut(), |address| address.as_ptr().cast()));
    }
    Ok(())
}

pub unsafe fn free_memory(device: zehat_device_t, memory: zehat_memory_t) -> Outcome {
    let open = objects::device(device)?;
    let memory: Memory = OBJECTS.write().remove(device, memory)?;
    // SAFETY: it was live until now, the host has waited for its commands, and a list that uses it will be refused.
    Ok(unsafe { open.driver.free(memory.handle) }?)
}
