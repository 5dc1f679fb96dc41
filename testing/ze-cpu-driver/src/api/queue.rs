use super::{device, list};
use crate::ffi::{Array, Tagged};
use crate::objects::{Engine, Fence, Handle, Queue, STATE, State};
use crate::schedule::{self, Goal, Stream};
use crate::{Outcome, call, settings::SETTINGS};
use level_zero_sys::*;

/// Makes the stream of a queue or an immediate list, and tells whether it was asked to be in order.
pub fn create_stream(
    state: &mut State,
    context: Handle,
    device: Handle,
    desc: &ze_command_queue_desc_t,
) -> Outcome<(Handle, bool)> {
    desc.check_tag()?;
    state.usable(context, Some(device))?;
    let in_order = desc.flags & ze_command_queue_flag_t::ZE_COMMAND_QUEUE_FLAG_IN_ORDER.0 != 0;
    require!(!(in_order && SETTINGS.release.is_oldest()), "API 1.3 has no in-order flag");
    let engine = Engine { context, device, copy_only: device::is_copy_only(desc.ordinal)? };
    require!(desc.index < device::QUEUES[desc.ordinal as usize], "there is no queue {} in the group", desc.index);
    let synchronous = desc.mode == ze_command_queue_mode_t::ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS;
    Ok((state.streams.insert(Stream::new(engine, [desc.ordinal, desc.index], synchronous)), in_order))
}

pub fn create(
    context: Handle,
    device: Handle,
    desc: &ze_command_queue_desc_t,
    queue: &mut ze_command_queue_handle_t,
) -> Outcome {
    let mut state = STATE.lock();
    // The in-order flag is for immediate lists; it does not order the lists of a queue.
    let (stream, _) = create_stream(&mut state, context, device, desc)?;
    *queue = state.queues.insert(Queue { stream, fences: 0 }).raw();
    Ok(())
}

pub fn destroy(queue: Handle) -> Outcome {
    let _queue = call::claim(queue)?;
    let mut state = STATE.lock();
    let Queue { stream, fences } = *state.queues.get(queue)?;
    require!(state.streams.get(stream)?.is_idle(), "the queue has work in flight");
    require!(fences == 0, "the queue still has fences");
    state.waiting.remove(&queue);
    state.streams.remove(stream)?;
    state.queues.remove(queue).map(drop)
}

pub fn execute(queue: Handle, count: u32, lists: Array<ze_command_list_handle_t>, fence: Handle) -> Outcome {
    let mut state = STATE.lock();
    let stream = state.queues.get(queue)?.stream;
    let Stream { engine, next: first, .. } = *state.streams.get(stream)?;
    state.usable(engine.context, None)?;
    if let Some(fence) = fence.unless_null() {
        let fence = state.fences.get(fence)?;
        require!(fence.queue == queue, "the fence belongs to another queue");
        require!(fence.tickets.is_none(), "the fence was not reset since its last use");
    }
    for (list, command, after) in list::replay(&mut state, engine, &lists.handles(count)?)? {
        state.submit(stream, list, command, after);
    }
    let end = state.streams.get(stream)?.next;
    if let Some(fence) = state.fences.find(fence) {
        fence.tickets = Some(first..end);
    }
    drop(state);
    schedule::settle(queue, stream)
}

pub fn synchronize(queue: Handle, timeout: u64) -> Outcome {
    let stream = STATE.lock().queues.get(queue)?.stream;
    schedule::drain(queue, stream, timeout)
}

pub fn create_fence(queue: Handle, desc: &ze_fence_desc_t, fence: &mut ze_fence_handle_t) -> Outcome {
    desc.check_tag()?;
    let mut state = STATE.lock();
    let parent = state.queues.get(queue)?;
    parent.fences += 1;
    let stream = parent.stream;
    let tickets = (desc.flags & ze_fence_flag_t::ZE_FENCE_FLAG_SIGNALED.0 != 0).then_some(0..0);
    *fence = state.fences.insert(Fence { queue, stream, tickets }).raw();
    Ok(())
}

pub fn reset_fence(fence: Handle) -> Outcome {
    let state = &mut *STATE.lock();
    let fence = state.fences.get(fence)?;
    let finished = state.streams.get(fence.stream)?.has_finished(fence.tickets.clone().unwrap_or_default());
    require!(finished, "the fence is in flight: nothing has waited for its work");
    fence.tickets = None;
    Ok(())
}

pub fn destroy_fence(fence: Handle) -> Outcome {
    let _fence = call::claim(fence)?;
    reset_fence(fence)?;
    let mut state = STATE.lock();
    state.waiting.remove(&fence);
    let queue = state.fences.remove(fence)?.queue;
    state.queues.get(queue)?.fences -= 1;
    Ok(())
}

pub fn synchronize_fence(fence: Handle, timeout: u64) -> Outcome {
    schedule::wait(fence, timeout, |state| {
        let Fence { stream, tickets, .. } = state.fences.get(fence)?;
        let goal = tickets.clone().map_or(Goal::Never, |tickets| Goal::Commands(*stream, tickets));
        Ok((state.streams.get(*stream)?.engine.context, goal))
    })
}

pub fn query_fence(fence: Handle) -> Outcome {
    synchronize_fence(fence, 0)
}
