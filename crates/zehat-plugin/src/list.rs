//! Recorded commands.

use zehat::backend::ListHandle;
use zehat::backend::plugin::abi::*;

use crate::boundary::{self, Out, Outcome, failure};
use crate::device::Memory;
use crate::objects::{self, OBJECTS};
use crate::queue::Queue;
use crate::work::{Resolver, Work};

pub struct List {
    pub handle: ListHandle,
    /// The allocations that must be live at a replay.
    memory: Vec<zehat_memory_t>,
}

pub unsafe fn record(
    device: zehat_device_t,
    commands: *const zehat_command_t,
    count: u64,
    place: *mut zehat_list_t,
) -> Outcome {
    let unsupported = |why| failure(ZEHAT_ERROR_UNSUPPORTED, format!("{why}; queue the commands one by one"));
    // SAFETY: the host's promise.
    let (commands, place) = unsafe { (boundary::items(commands, count, "commands")?, Out::new(place, "list")?) };
    let (open, mut memory, mut resolved) = (objects::device(device)?, Vec::new(), Vec::new());
    let objects = OBJECTS.read();
    let mut resolver = Resolver { objects: &objects, device, info: &open.info, used: Some(&mut memory) };
    for command in commands {
        let mut arguments = Vec::new();
        // SAFETY: the host's promise.
        match unsafe { resolver.resolve(command, &mut arguments) }? {
            Work::Plain(plain) => resolved.push((plain, arguments)),
            Work::Text { .. } => return Err(unsupported("model text reports faults by queue, so it is not recorded")),
        }
    }
    drop(objects);
    memory.sort_unstable();
    memory.dedup();

    let commands: Vec<_> = resolved.iter().map(|(plain, arguments)| plain.command(arguments)).collect();
    // SAFETY: the handles are live and the spans within them. The host vouches for the rest.
    let handle = unsafe { open.driver.record(&commands) }?.ok_or_else(|| unsupported("the driver made no list"))?;
    place.set(objects::insert(device, List { handle, memory }));
    Ok(())
}

pub unsafe fn replay(queue: zehat_queue_t, list: zehat_list_t) -> Outcome {
    let (queue, device) = Queue::find(queue)?;
    queue.require_compute()?;
    let list = {
        let objects = OBJECTS.read();
        let list: &List = objects.get(device, list)?;
        list.memory.iter().try_for_each(|memory| objects.get::<Memory>(device, *memory).map(drop))?;
        list.handle
    };
    // SAFETY: the list and its memory are live, and the host has waited for earlier replays.
    Ok(unsafe { queue.enter()?.queue.replay(list) }?)
}

pub unsafe fn release_list(device: zehat_device_t, list: zehat_list_t) -> Outcome {
    let open = objects::device(device)?;
    let list: List = OBJECTS.write().remove(device, list)?;
    // SAFETY: it was live until now, and the host has waited for its replays.
    Ok(unsafe { open.driver.release_list(list.handle) }?)
}
