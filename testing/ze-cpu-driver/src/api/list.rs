use super::{device, queue};
use crate::command::Command;
use crate::ffi::Tagged;
use crate::objects::{Engine, Handle, List, ListMode, STATE, State};
use crate::schedule::{self, After};
use crate::{Outcome, call, settings::SETTINGS};
use level_zero_sys::*;
use std::sync::Arc;

pub fn create(
    context: Handle,
    device: Handle,
    desc: &ze_command_list_desc_t,
    list: &mut ze_command_list_handle_t,
) -> Outcome {
    desc.check_tag()?;
    let mut state = STATE.lock();
    state.usable(context, Some(device))?;
    let in_order = desc.flags & ze_command_list_flag_t::ZE_COMMAND_LIST_FLAG_IN_ORDER.0 != 0;
    require!(!(in_order && SETTINGS.release.is_oldest()), "API 1.3 has no in-order flag");
    let engine = Engine { context, device, copy_only: device::is_copy_only(desc.commandQueueGroupOrdinal)? };
    *list = state
        .lists
        .insert(List { engine, in_order, mode: ListMode::Recorded { commands: Vec::new(), closed: false } })
        .raw();
    Ok(())
}

pub fn create_immediate(
    context: Handle,
    device: Handle,
    desc: &ze_command_queue_desc_t,
    list: &mut ze_command_list_handle_t,
) -> Outcome {
    let mut state = STATE.lock();
    let (stream, in_order) = queue::create_stream(&mut state, context, device, desc)?;
    let engine = state.streams.get(stream)?.engine;
    *list = state.lists.insert(List { engine, in_order, mode: ListMode::Immediate { stream } }).raw();
    Ok(())
}

fn require_idle(state: &mut State, list: Handle) -> Outcome {
    if let ListMode::Immediate { stream } = state.lists.get(list)?.mode {
        require!(state.streams.get(stream)?.is_idle(), "the list is in flight: nothing has waited for all its work");
    }
    state.require_idle(list, "the list")
}

pub fn destroy(list: Handle) -> Outcome {
    let _list = call::claim(list)?;
    let mut state = STATE.lock();
    require_idle(&mut state, list)?;
    state.waiting.remove(&list);
    match state.lists.remove(list)?.mode {
        ListMode::Immediate { stream } => state.streams.remove(stream).map(drop),
        ListMode::Recorded { .. } => Ok(()),
    }
}

pub fn close(list: Handle) -> Outcome {
    let _list = call::claim(list)?;
    if let ListMode::Recorded { closed, .. } = &mut STATE.lock().lists.get(list)?.mode {
        *closed = true;
    }
    Ok(())
}

pub fn reset(list: Handle) -> Outcome {
    let _list = call::claim(list)?;
    let mut state = STATE.lock();
    require_idle(&mut state, list)?;
    if let ListMode::Recorded { commands, closed } = &mut state.lists.get(list)?.mode {
        (*commands, *closed) = (Vec::new(), false);
    }
    Ok(())
}

pub fn synchronize(list: Handle, timeout: u64) -> Outcome {
    let ListMode::Immediate { stream } = STATE.lock().lists.get(list)?.mode else {
        return Err(violation!("only an immediate list can be waited for"));
    };
    schedule::drain(list, stream, timeout)
}

pub fn is_immediate(list: Handle, answer: &mut ze_bool_t) -> Outcome {
    *answer = STATE.lock().lists.get(list)?.is_immediate().into();
    Ok(())
}

/// Checks that closed lists can run on `engine`, and returns their commands for submission. Nothing orders one list
/// after another.
pub fn replay(state: &mut State, engine: Engine, lists: &[Handle]) -> Outcome<Vec<(Handle, Arc<Command>, After)>> {
    require!(!lists.is_empty(), "there is no list to run");
    let mut all = Vec::new();
    for &handle in lists {
        let list = state.lists.get(handle)?;
        let ListMode::Recorded { commands, closed: true } = &list.mode else {
            return Err(violation!("the list {handle} is immediate or not closed"));
        };
        require!(list.engine == engine, "the list {handle} is for another context, device or queue group");
        for (index, command) in commands.iter().enumerate() {
            let intact = command.allocations.iter().all(|&allocation| state.allocations.find(allocation).is_some())
                && command.events().all(|event| state.events.find(event).is_some())
                && command.kernel().is_none_or(|kernel| state.kernels.find(kernel).is_some());
            require!(intact, "command {index} of the list uses memory, an event or a kernel that is gone");
            all.push((
                handle,
                command.clone(),
                if list.in_order && index > 0 { After::Previous } else { After::Nothing },
            ));
        }
    }
    Ok(all)
}
