//! A command list's handle: appends in order on every driver, and keeps nothing alive.
//!
//! Every `unsafe` method here asks one thing of its caller: whatever the command names is of this list's context,
//! outlives the command's execution, and is not used by the host meanwhile.
#![allow(clippy::missing_safety_doc, reason = "it is stated once, above")]

use super::call::Handle;
use super::{Ability, Context, Engine, Error, ErrorKind, Event, EventPool, Kernel, Memory, QueueGroup, Result, fill};
use crate::process::exit_gate::{self, Inside};
use level_zero_sys::*;
use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::Arc;
use std::time::{Duration, Instant};

pub struct Encoder {
    context: Context,
    object: Arc<ListObject>,
    group: QueueGroup,
    /// Whether the driver orders the commands. If not, a barrier goes between each two.
    in_order: bool,
    /// Whether a command has been appended since the last barrier or synchronisation.
    unfenced: bool,
    /// The event of [`Self::keep_copies_queued`].
    first_dependency: Option<Event>,
    state: State,
}

/// The events that a list signals share this, since Intel's driver writes to the list when one is first seen or reset.
pub(super) struct ListObject {
    context: Context,
    handle: Handle<_ze_command_list_handle_t>,
}

enum State {
    Recording,
    Immediate {
        busy: bool,
    },
    /// Before API 1.6 a list cannot be synchronised, so the host waits for a barrier that signals this event.
    ImmediateWithMarker {
        busy: bool,
        marker: Event,
    },
    /// Its work would not end, so it is never destroyed.
    Abandoned,
}

pub(super) fn queue_description(
    group: &QueueGroup,
    index: u32,
    flags: ze_command_queue_flags_t,
) -> ze_command_queue_desc_t {
    tagged!(ze_command_queue_desc_t, ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC, ordinal: group.ordinal(), index: index,
        flags: flags, mode: ze_command_queue_mode_t::ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS)
}

fn has_in_order_lists(context: &Context) -> bool {
    context.device().is_able(Ability::InOrderLists).unwrap_or(context.driver().api_version() >= (1, 7))
}

impl Encoder {
    /// A list on queue `index` of one of the device's groups.
    pub fn immediate(context: &Context, group: &QueueGroup, index: u32) -> Result<Self> {
        let (device, in_order, group) = (context.device(), has_in_order_lists(context), group.clone());
        let state = match context.driver().since(6, context.api().zeCommandListHostSynchronize) {
            Some(_) => State::Immediate { busy: false },
            None => State::ImmediateWithMarker { busy: false, marker: EventPool::new(context, 1)?.event()? },
        };
        let flags = if in_order { ze_command_queue_flag_t::ZE_COMMAND_QUEUE_FLAG_IN_ORDER.0 } else { 0 };
        let (description, mut handle) = (queue_description(&group, index, flags), null_mut());
        // SAFETY: the handles are alive, and the ordinal is the device's.
        unsafe {
            call!(context, zeCommandListCreateImmediate(context.as_raw(), device.as_raw(), &description, &mut handle))?;
        }
        Ok(Self::wrap(context, handle, group, state))
    }

    pub fn recording(context: &Context, engine: Engine) -> Result<Self> {
        let (device, in_order) = (context.device(), has_in_order_lists(context));
        let group = device.queue_group(engine)?.clone();
        let description = tagged!(ze_command_list_desc_t, ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC,
            commandQueueGroupOrdinal: group.ordinal(),
            flags: if in_order { ze_command_list_flag_t::ZE_COMMAND_LIST_FLAG_IN_ORDER.0 } else { 0 });
        let (state, mut handle) = (State::Recording, null_mut());
        // SAFETY: the handles are alive, and the ordinal is the device's.
        unsafe { call!(context, zeCommandListCreate(context.as_raw(), device.as_raw(), &description, &mut handle))? };
        Ok(Self::wrap(context, handle, group, state))
    }

    fn wrap(context: &Context, handle: ze_command_list_handle_t, group: QueueGroup, state: State) -> Self {
        let object = Arc::new(ListObject { context: context.clone(), handle: Handle(handle) });
        let (context, in_order) = (context.clone(), has_in_order_lists(context));
        Self { context, object, group, in_order, unfenced: false, first_dependency: None, state }
    }

    #[inline]
    pub fn context(&self) -> &Context {
        &self.context
    }

    pub fn group(&self) -> &QueueGroup {
        &self.group
    }

    #[inline]
    pub fn handle(&self) -> ze_command_list_handle_t {
        self.object.handle.0
    }

    /// Whether the driver would silently do only a part of a copy or a fill in `memory`.
    pub fn cuts_transfers_short(&self, memory: &Memory) -> bool {
        memory.is_wide()
            && self.group.computes()
            && self.context.device().is_able(Ability::WideTransfers) == Some(false)
    }

    /// Comes before each command, rather than after, so that no failure can leave two commands unordered.
    #[inline]
    pub(super) fn begin(&mut self, inside: &Inside) -> Result<()> {
        if self.unfenced && !self.in_order {
            // SAFETY: `&mut self` keeps other threads off the list.
            unsafe {
                call!(in inside, self.context, zeCommandListAppendBarrier(self.handle(), null_mut(), 0, null_mut()))?
            };
        }
        self.unfenced = true;
        self.mark_busy();
        Ok(())
    }

    #[inline]
    pub(super) fn mark_busy(&mut self) {
        if let State::Immediate { busy } | State::ImmediateWithMarker { busy, .. } = &mut self.state {
            *busy = true;
        }
    }

    /// Appends one command, which signals `event` if there is one.
    #[inline]
    fn append(
        &mut self,
        inside: &Inside,
        event: Option<&mut Event>,
        command: impl FnOnce(&Self, ze_event_handle_t) -> Result<()>,
    ) -> Result<()> {
        self.begin(inside)?;
        command(self, event.as_ref().map_or(null_mut(), |event| event.entrust(&self.object)))?;
        if let Some(event) = event {
            event.queued = true;
        }
        Ok(())
    }

    /// The kernel has its group size and all its arguments, and no count is zero.
    #[inline]
    pub unsafe fn launch(
        &mut self,
        inside: &Inside,
        kernel: &mut Kernel,
        [x, y, z]: [u32; 3],
        event: Option<&mut Event>,
    ) -> Result<()> {
        if !self.group.computes() {
            return Err(Error::invalid("a copy engine cannot launch kernels. Use a list on the compute engine"));
        }
        let groups = ze_group_count_t { groupCountX: x, groupCountY: y, groupCountZ: z };
        // SAFETY: the caller's promise, and both handles are borrowed mutably.
        self.append(inside, event, |list, event| unsafe {
            call!(in inside, list.context,
                zeCommandListAppendLaunchKernel(list.handle(), kernel.handle(), &groups, event, 0, null_mut()))
        })
    }

    /// Intel's driver makes a small copy on the host, after waiting without limit for an in-order list, unless the list
    /// has had a dependency. It may skip any wait or barrier, except one that signals an event that is new.
    fn keep_copies_queued(&mut self) -> Result<()> {
        let is_done = self.first_dependency.as_ref().is_some_and(|event| event.queued);
        if is_done || !self.in_order || matches!(self.state, State::Recording) {
            return Ok(());
        }
        let mut event = self.first_dependency.take().map_or_else(|| EventPool::new(&self.context, 1)?.event(), Ok)?;
        // SAFETY: the event is kept until the list has finished.
        let signalled = unsafe { self.signal(&mut event) };
        self.first_dependency = Some(event);
        signalled
    }

    /// The ranges are inside allocations, do not overlap and are not empty.
    pub unsafe fn copy(
        &mut self,
        to: *mut c_void,
        from: *const c_void,
        len: usize,
        event: Option<&mut Event>,
    ) -> Result<()> {
        self.keep_copies_queued()?;
        let inside = self.context.enter()?;
        // SAFETY: the caller's promise.
        self.append(&inside, event, |list, event| unsafe {
            call!(in inside, list.context, zeCommandListAppendMemoryCopy(list.handle(), to, from, len, event, 0, null_mut()))
        })
    }

    /// The range is inside an allocation and is not empty.
    pub unsafe fn fill(
        &mut self,
        to: *mut c_void,
        len: usize,
        pattern: &[u8],
        mut event: Option<&mut Event>,
    ) -> Result<()> {
        let (size, most) = (pattern.len(), self.group.max_fill_pattern());
        if !size.is_power_of_two() || size > most {
            return Err(Error::invalid(format!("a fill pattern of {size} bytes: use a power of two up to {most}")));
        }
        if !to.addr().is_multiple_of(size) || !len.is_multiple_of(size) {
            return Err(Error::invalid(format!(
                "a fill must start and end at multiples of its pattern's {size} bytes"
            )));
        }
        let inside = self.context.enter()?;
        let mut pieces = fill::pieces(len, size).peekable();
        while let Some(piece) = pieces.next() {
            let (to, len, pattern) = (to.wrapping_byte_add(piece.start), piece.len(), pattern.as_ptr().cast());
            // SAFETY: the caller's promise. The driver copies the pattern during the call.
            self.append(&inside, event.take_if(|_| pieces.peek().is_none()), |list, event| unsafe {
                call!(in inside, list.context,
                    zeCommandListAppendMemoryFill(list.handle(), to, pattern, size, len, event, 0, null_mut()))
            })?;
        }
        Ok(())
    }

    /// Signals `event` once all earlier commands have run.
    pub unsafe fn signal(&mut self, event: &mut Event) -> Result<()> {
        self.mark_busy();
        let signalled = event.entrust(&self.object);
        // SAFETY: the caller's promise. With no wait events, a barrier waits for all earlier work.
        unsafe { call!(self.context, zeCommandListAppendBarrier(self.handle(), signalled, 0, null_mut()))? };
        (self.unfenced, event.queued) = (false, true);
        Ok(())
    }

    /// Holds back later commands until `event` has happened.
    pub unsafe fn wait_for(&mut self, event: &Event) -> Result<()> {
        event.require_queued()?;
        self.mark_busy();
        // SAFETY: the caller's promise, and one event is given.
        unsafe { call!(self.context, zeCommandListAppendWaitOnEvents(self.handle(), 1, &mut event.as_raw())) }
    }

    /// Whether immediate lists of this context can run closed ones in order.
    pub fn can_append_lists(context: &Context) -> bool {
        context.api().zeCommandListImmediateAppendCommandListsExp.is_some()
            && context.device().is_able(Ability::OrderedReplay).unwrap_or(context.driver().api_version() >= (1, 9))
    }

    /// `closed` is a closed list of the same engine that is not running.
    pub unsafe fn append_list(&mut self, closed: &Encoder) -> Result<()> {
        let Some(append) = self.context.api().zeCommandListImmediateAppendCommandListsExp else {
            return Err(Error::new(ErrorKind::Unsupported, "the loader cannot replay lists in order. Update it"));
        };
        let inside = self.context.enter()?;
        self.append(&inside, None, |list, event| {
            // SAFETY: the caller's promise, and one list is given.
            let code = unsafe { append(list.handle(), 1, &mut closed.handle(), event, 0, null_mut()) };
            list.context.check("zeCommandListImmediateAppendCommandListsExp", code)
        })
    }

    /// Ends a recording. Nothing may be appended afterwards.
    pub fn close(&mut self) -> Result<()> {
        let inside = self.context.enter()?;
        self.begin(&inside)?;
        // SAFETY: `&mut self` keeps other threads off the list.
        unsafe { call!(in inside, self.context, zeCommandListClose(self.handle())) }
    }

    /// Blocks until an immediate list is idle.
    pub fn synchronize(&mut self, limit: Option<Duration>) -> Result<()> {
        drop(self.context.enter()?);
        let (context, list, start) = (&self.context, self.object.handle.0, Instant::now());
        match &mut self.state {
            State::Immediate { busy: busy @ true } => {
                context
                    .wait("zeCommandListHostSynchronize", limit, |nanoseconds| wait_once(context, list, nanoseconds))?;
                *busy = false;
            }
            State::ImmediateWithMarker { busy, marker } => {
                // A marker is still queued if an earlier wait timed out, and more commands may have followed it.
                while marker.queued || *busy {
                    if !marker.queued {
                        // SAFETY: the marker lives as long as the list.
                        unsafe { call!(context, zeCommandListAppendBarrier(list, marker.as_raw(), 0, null_mut()))? };
                        (marker.queued, *busy) = (true, false);
                    }
                    marker.wait(limit.map(|limit| limit.saturating_sub(start.elapsed())))?;
                    marker.reset()?;
                }
            }
            _ => {}
        }
        self.unfenced = false;
        Ok(())
    }

    /// For `drop`: waits for the list, and tells whether what its commands used may be freed.
    pub fn finish(&mut self) -> bool {
        let (context, list) = (&self.context, self.object.handle.0);
        let idle = match &mut self.state {
            State::Recording | State::Immediate { busy: false } => return true,
            State::Abandoned => return false,
            State::Immediate { .. } => context.drain(|nanoseconds| wait_once(context, list, nanoseconds)),
            State::ImmediateWithMarker { busy, marker } => context.drain(|nanoseconds| {
                let (api, event) = (context.api(), marker.as_raw());
                let mut code = ze_result_t::ZE_RESULT_SUCCESS;
                while code == ze_result_t::ZE_RESULT_SUCCESS && (marker.queued || *busy) {
                    if !marker.queued {
                        // SAFETY: the marker lives as long as the list.
                        code = unsafe { (api.zeCommandListAppendBarrier)(list, event, 0, null_mut()) };
                        marker.queued = code == ze_result_t::ZE_RESULT_SUCCESS;
                        *busy = !marker.queued;
                    } else if let ended @ ze_result_t(1..) = marker.wait_once(nanoseconds) {
                        code = ended;
                    } else {
                        // SAFETY: only the host waits for the marker, and it has happened.
                        code = unsafe { (api.zeEventHostReset)(event) };
                        marker.queued = code != ze_result_t::ZE_RESULT_SUCCESS;
                    }
                }
                code
            }),
        };
        if idle {
            self.state = State::Immediate { busy: false };
        } else {
            self.abandon();
        }
        idle
    }

    /// Leaks the list and its context, which the device may still be using.
    pub(super) fn abandon(&mut self) {
        if exit_gate::try_enter().is_some() {
            log::warn!("a Level Zero command list did not finish; leaking it and all that it uses");
        }
        let state = std::mem::replace(&mut self.state, State::Abandoned);
        std::mem::forget((state, self.first_dependency.take(), self.object.clone()));
    }
}

/// The caller is inside the exit gate, and is the list's only user.
fn wait_once(context: &Context, list: ze_command_list_handle_t, nanoseconds: u64) -> ze_result_t {
    let synchronize = context.api().zeCommandListHostSynchronize;
    // SAFETY: the list is an immediate one of a driver that has this function.
    synchronize.map_or(ze_result_t::ZE_RESULT_ERROR_UNSUPPORTED_FEATURE, |wait| unsafe { wait(list, nanoseconds) })
}

impl Drop for Encoder {
    fn drop(&mut self) {
        self.finish();
    }
}

impl Drop for ListObject {
    fn drop(&mut self) {
        // SAFETY: its encoder has found it idle or else leaked it, and whoever runs a closed one has waited for it.
        unsafe { destroy!(self.context.driver(), zeCommandListDestroy(self.handle.0)) }
    }
}
