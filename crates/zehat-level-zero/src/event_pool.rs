//! Pools of events.

use super::call::Handle;
use super::{Context, Error, Event, Result};
use level_zero_sys::*;
use parking_lot::Mutex;
use std::fmt;
use std::ptr::null_mut;
use std::sync::Arc;

/// Room for a fixed number of [`Event`]s that the host can wait for. Clones share it.
#[derive(Clone)]
pub struct EventPool(pub(super) Arc<Inner>);

pub(super) struct Inner {
    pub context: Context,
    handle: Handle<_ze_event_pool_handle_t>,
    capacity: u32,
    pub timestamps: bool,
    /// Also the lock that making and destroying events needs.
    pub indices: Mutex<Indices>,
}

#[derive(Default)]
pub(super) struct Indices {
    never_used: u32,
    pub returned: Vec<u32>,
}

impl EventPool {
    /// A pool for `capacity` events at a time.
    pub fn new(context: &Context, capacity: u32) -> Result<Self> {
        Self::create(context, capacity, false)
    }

    /// A pool whose events can also time a command, which costs the device a little more.
    pub fn with_timestamps(context: &Context, capacity: u32) -> Result<Self> {
        Self::create(context, capacity, true)
    }

    #[doc(hidden)]
    pub fn create(context: &Context, capacity: u32, timestamps: bool) -> Result<Self> {
        use ze_event_pool_flag_t as Flag;
        if capacity == 0 {
            return Err(Error::invalid("an event pool cannot be empty. Ask for at least one event"));
        }
        let timing = if timestamps { Flag::ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP.0 } else { 0 };
        let description = tagged!(ze_event_pool_desc_t, ZE_STRUCTURE_TYPE_EVENT_POOL_DESC,
            flags: Flag::ZE_EVENT_POOL_FLAG_HOST_VISIBLE.0 | timing, count: capacity);
        let (mut device, mut handle) = (context.device().as_raw(), null_mut());
        // SAFETY: the handles are alive, and one device is given.
        unsafe { call!(context, zeEventPoolCreate(context.as_raw(), &description, 1, &mut device, &mut handle))? };
        let (context, indices) = (context.clone(), Mutex::default());
        Ok(Self(Arc::new(Inner { context, handle: Handle(handle), capacity, timestamps, indices })))
    }

    /// An event that is not signalled. Dropping it makes room for another.
    pub fn event(&self) -> Result<Event> {
        let mut indices = self.0.indices.lock();
        let index = indices.returned.last().copied().unwrap_or(indices.never_used);
        if index == self.0.capacity {
            return Err(Error::invalid(format!(
                "all {index} events of the pool are alive. Drop one, or make a larger pool"
            )));
        }
        // Host scope flushes the device's caches, so that whoever waits sees the results.
        let description = tagged!(ze_event_desc_t, ZE_STRUCTURE_TYPE_EVENT_DESC, index: index,
            signal: ze_event_scope_flag_t::ZE_EVENT_SCOPE_FLAG_HOST.0,
            wait: ze_event_scope_flag_t::ZE_EVENT_SCOPE_FLAG_HOST.0);
        let mut handle = null_mut();
        // SAFETY: the index is free and below the capacity, and the pool is locked.
        unsafe { call!(self.0.context, zeEventCreate(self.as_raw(), &description, &mut handle))? };
        if indices.returned.pop().is_none() {
            indices.never_used += 1;
        }
        Ok(Event::wrap(self.clone(), handle, index))
    }

    /// The handle, valid while the pool or one of its events lives.
    pub fn as_raw(&self) -> ze_event_pool_handle_t {
        self.0.handle.0
    }
}

impl Drop for Inner {
    fn drop(&mut self) {
        // SAFETY: each event holds its pool, so none is left.
        unsafe { destroy!(self.context.driver(), zeEventPoolDestroy(self.handle.0)) }
    }
}

impl fmt::Debug for EventPool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("EventPool").field("capacity", &self.0.capacity).field("timestamps", &self.0.timestamps).finish()
    }
}
