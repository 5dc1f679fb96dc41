//! Finding GPUs.

use super::call::{Handle, enumerate};
use super::diagnosis::System;
use super::{Ability, DeviceProperties, Driver, Error, ErrorKind, QueueGroup, Result};
use level_zero_sys::*;
use parking_lot::Mutex;
use std::fmt;
use std::ptr::null_mut;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

/// A GPU, or one tile of it, as its driver presents it.
#[derive(Clone)]
pub struct Device(Arc<Inner>);

struct Inner {
    driver: Driver,
    handle: Handle<_ze_device_handle_t>,
    properties: DeviceProperties,
    allocated: AtomicU64,
}

/// Which of a device's engines runs a list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Engine {
    /// One that launches kernels, and copies too.
    Compute,
    /// One that only copies, alongside kernels. On a device with none, this is the compute engine.
    Copy,
}

impl Device {
    /// Every GPU of every driver. The first call opens the loader.
    ///
    /// The list is never empty: with no GPU this returns an error that says why, and what to do.
    pub fn all() -> Result<Vec<Self>> {
        static DEVICES: Mutex<Vec<Device>> = Mutex::new(Vec::new());
        let mut devices = DEVICES.lock();
        if devices.is_empty() {
            *devices = discover().map_err(|error| match error.kind() {
                ErrorKind::NoDevice => {
                    let remedy = System::inspect().remedy_for_no_device();
                    error.explained(ErrorKind::NoDevice, format!("Level Zero found no GPU. {remedy}"))
                }
                _ => error,
            })?;
        }
        Ok(devices.clone())
    }

    /// The device of [`all`](Self::all) that has this handle, such as one from another library.
    pub fn from_raw(handle: ze_device_handle_t) -> Result<Self> {
        let found = Self::all()?.into_iter().find(|device| device.as_raw() == handle);
        found.ok_or_else(|| Error::invalid("the handle is not one of the GPUs that zeDeviceGet lists"))
    }

    /// The device's driver.
    #[inline]
    pub fn driver(&self) -> &Driver {
        &self.0.driver
    }

    /// The device's identity, limits and features.
    #[inline]
    pub fn properties(&self) -> &DeviceProperties {
        &self.0.properties
    }

    /// Bytes of device and shared memory that [`Memory::new`](super::Memory::new) holds on this device.
    pub fn allocated(&self) -> u64 {
        self.0.allocated.load(Ordering::Relaxed)
    }

    /// The queue group that serves `engine`.
    pub fn queue_group(&self, engine: Engine) -> Result<&QueueGroup> {
        let groups = || self.properties().queue_groups().iter().filter(|group| group.engines() > 0);
        let copy_only = groups().find(|group| engine == Engine::Copy && group.copies() && !group.computes());
        copy_only
            .or_else(|| groups().find(|group| group.computes()))
            .ok_or_else(|| Error::new(ErrorKind::Unsupported, "the device has no compute engine. Choose another"))
    }

    /// The handle, valid until the process exits.
    pub fn as_raw(&self) -> ze_device_handle_t {
        self.0.handle.0
    }

    /// Intel's driver adds its build number to a constant.
    #[doc(hidden)]
    pub fn intel_build(&self) -> Option<u32> {
        let is_intel = self.properties().vendor_id() == 0x8086;
        self.driver().version().checked_sub(0x0103_0000).filter(|&build| is_intel && build < 1 << 20)
    }

    /// `None` if the driver is not Intel's.
    #[doc(hidden)]
    pub fn is_able(&self, ability: Ability) -> Option<bool> {
        self.intel_build().map(|build| ability.is_in(build))
    }

    /// Drivers check each allocation alone, and crash later when the sum does not fit.
    pub(super) fn reserve(&self, bytes: u64) -> Result<()> {
        let total = self.properties().total_memory();
        let grow = |held: u64| held.checked_add(bytes).filter(|&sum| total == 0 || sum <= total);
        self.0.allocated.fetch_update(Ordering::Relaxed, Ordering::Relaxed, grow).map(drop).map_err(|held| {
            let name = self.properties().name();
            let message = format!(
                "{bytes} bytes do not fit on {name}, where {held} of {total} are in use. Free some, or work on less \
                 data at a time"
            );
            Error::new(ErrorKind::OutOfMemory, message)
        })
    }

    pub(super) fn release(&self, bytes: u64) {
        self.0.allocated.fetch_sub(bytes, Ordering::Relaxed);
    }
}

/// A driver or device that fails does not hide the others.
fn discover() -> Result<Vec<Device>> {
    let mut first_error = None;
    let mut skip = |error: Error| {
        log::warn!("skipping a Level Zero driver or device: {error}");
        first_error.get_or_insert(error);
    };
    let mut devices = Vec::new();
    for driver in Driver::all()? {
        let Ok(driver) = driver.map_err(&mut skip) else { continue };
        // SAFETY: `enumerate` gives room for `count` handles.
        let handles =
            enumerate(null_mut(), |count, out| unsafe { call!(driver, zeDeviceGet(driver.as_raw(), count, out)) });
        for handle in handles.map_err(&mut skip).unwrap_or_default() {
            // SAFETY: this driver has just listed the handle.
            if let Ok(Some(properties)) = unsafe { DeviceProperties::query(&driver, handle) }.map_err(&mut skip) {
                let (driver, allocated) = (driver.clone(), AtomicU64::new(0));
                devices.push(Device(Arc::new(Inner { driver, handle: Handle(handle), properties, allocated })));
            }
        }
    }
    if devices.is_empty() {
        return Err(first_error.unwrap_or_else(|| Error::new(ErrorKind::NoDevice, "")));
    }
    Ok(devices)
}

impl PartialEq for Device {
    fn eq(&self, other: &Self) -> bool {
        self.as_raw() == other.as_raw()
    }
}

impl Eq for Device {}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Device").field(&self.properties().name()).finish()
    }
}
