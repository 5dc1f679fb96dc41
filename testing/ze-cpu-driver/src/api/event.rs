use crate::ffi::{Array, Tagged};
use crate::objects::{Event, EventPool, Handle, PROGRESS, STATE, State};
use crate::schedule::{self, Goal};
use crate::{Outcome, call};
use level_zero_sys::*;

pub fn create_pool(
    context: Handle,
    desc: &ze_event_pool_desc_t,
    device_count: u32,
    devices: Array<ze_device_handle_t>,
    pool: &mut ze_event_pool_handle_t,
) -> Outcome {
    desc.check_tag()?;
    require!(desc.count > 0, "the pool has room for no event");
    let mut state = STATE.lock();
    state.usable(context, None)?;
    devices.handles(device_count)?.into_iter().try_for_each(|device| state.usable(context, Some(device)))?;
    let host_visible = desc.flags & ze_event_pool_flag_t::ZE_EVENT_POOL_FLAG_HOST_VISIBLE.0 != 0;
    let timestamps = desc.flags & ze_event_pool_flag_t::ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP.0 != 0;
    *pool =
        state.pools.insert(EventPool { context, count: desc.count, host_visible, timestamps, taken: [].into() }).raw();
    Ok(())
}

pub fn destroy_pool(pool: Handle) -> Outcome {
    let _pool = call::claim(pool)?;
    let mut state = STATE.lock();
    require!(state.pools.get(pool)?.taken.is_empty(), "the pool still has events");
    state.pools.remove(pool).map(drop)
}

pub fn create(pool: Handle, desc: &ze_event_desc_t, event: &mut ze_event_handle_t) -> Outcome {
    desc.check_tag()?;
    let _pool = call::claim(pool)?;
    let mut state = STATE.lock();
    let (parent, index) = (state.pools.get(pool)?, desc.index);
    require!(index < parent.count, "the index {index} is outside a pool of {} events", parent.count);
    require!(parent.taken.insert(index), "another live event has the index {index}");
    let (context, span) = (parent.context, parent.timestamps.then_some([0; 2]));
    let (signalled, signallers, unseen_on, used) = Default::default();
    *event = state.events.insert(Event { pool, context, index, signalled, span, signallers, unseen_on, used }).raw();
    Ok(())
}

pub fn destroy(event: Handle) -> Outcome {
    let _event = call::claim(event)?;
    let mut state = STATE.lock();
    state.require_idle(event, "the event")?;
    state.waiting.remove(&event);
    let Event { pool, index, .. } = state.events.remove(event)?;
    state.pools.get(pool)?.taken.remove(&index);
    Ok(())
}

fn visible(state: &mut State, event: Handle) -> Outcome<&mut Event> {
    let event = state.events.get(event)?;
    require!(state.pools.get(event.pool)?.host_visible, "the event's pool is not visible to the host");
    Ok(event)
}

/// The specification allows this, but Intel's driver then writes to the list that it has freed.
fn require_signaller(state: &mut State, event: Handle) -> Outcome {
    let stream = state.events.get(event)?.unseen_on.take();
    require!(
        stream.is_none_or(|stream| state.streams.find(stream).is_some()),
        "the list that signalled the event was destroyed before the host saw or reset it"
    );
    Ok(())
}

pub fn signal(event: Handle) -> Outcome {
    visible(&mut STATE.lock(), event)?.signalled = true;
    PROGRESS.notify_all();
    Ok(())
}

pub fn reset(event: Handle) -> Outcome {
    let mut state = STATE.lock();
    state.require_idle(event, "the event")?;
    visible(&mut state, event)?.signalled = false;
    require_signaller(&mut state, event)
}

pub fn synchronize(event: Handle, timeout: u64) -> Outcome {
    schedule::wait(event, timeout, |state| Ok((visible(state, event)?.context, Goal::Event(event))))?;
    require_signaller(&mut STATE.lock(), event)
}

pub fn query(event: Handle) -> Outcome {
    synchronize(event, 0)
}

pub fn kernel_timestamp(event: Handle, result: &mut ze_kernel_timestamp_result_t) -> Outcome {
    require!(STATE.lock().events.get(event)?.span.is_some(), "the event's pool has no timestamps");
    schedule::wait(event, 0, |state| Ok((state.events.get(event)?.context, Goal::Event(event))))?;
    require_signaller(&mut STATE.lock(), event)?;
    let [start, end] = STATE.lock().events.get(event)?.span.unwrap_or_default();
    let span = ze_kernel_timestamp_data_t { kernelStart: start, kernelEnd: end };
    *result = ze_kernel_timestamp_result_t { global: span, context: span };
    Ok(())
}
