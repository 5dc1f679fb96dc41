//! Queues, and what is put on them.

use std::sync::Arc;

use parking_lot::{Mutex, MutexGuard};
use zehat::backend::plugin::abi::*;
use zehat::backend::{self, Argument, EventHandle, QueueKind, QueueOptions};

use crate::boundary::{self, Out, Outcome, invalid};
use crate::device::Device;
use crate::event::Event;
use crate::objects::{self, OBJECTS};
use crate::text::TextState;
use crate::work::{Plain, Resolver, Work};

pub struct Queue {
    state: Mutex<State>,
    options: QueueOptions,
    /// Last, so that the driver outlives its queue.
    device: Arc<Device>,
}

pub struct State {
    pub queue: Box<dyn backend::Queue>,
    arguments: Vec<Argument>,
    text: TextState,
}

impl Queue {
    /// A queue and its device's handle.
    pub fn find(handle: zehat_queue_t) -> Outcome<(Arc<Self>, zehat_device_t)> {
        OBJECTS.read().find::<Arc<Self>>(handle).map(|(queue, device)| (queue.clone(), device))
    }

    #[inline]
    pub fn enter(&self) -> Outcome<MutexGuard<'_, State>> {
        self.state.try_lock().ok_or_else(|| invalid("another thread is using the queue; give each thread its own"))
    }

    #[inline]
    pub fn require_compute(&self) -> Outcome {
        match self.options.kind() {
            QueueKind::Copy => Err(invalid("the queue takes only copies; make one without ZEHAT_QUEUE_COPY")),
            _ => Ok(()),
        }
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        self.state.get_mut().text.retire(&self.device);
    }
}

pub unsafe fn create_queue(device: zehat_device_t, flags: u32, place: *mut zehat_queue_t) -> Outcome {
    // SAFETY: the host's promise.
    let place = unsafe { Out::new(place, "queue") }?;
    if flags & !(ZEHAT_QUEUE_COPY | ZEHAT_QUEUE_TIMING) != 0 {
        return Err(invalid(format!("the flags {flags:#x} are not known; give only ZEHAT_QUEUE_* flags")));
    }
    let kind = if flags & ZEHAT_QUEUE_COPY == 0 { QueueKind::Compute } else { QueueKind::Copy };
    let (open, options) = (objects::device(device)?, QueueOptions::new(kind, flags & ZEHAT_QUEUE_TIMING != 0));
    let state = State { queue: open.driver.create_queue(&options)?, arguments: Vec::new(), text: TextState::default() };
    place.set(objects::insert(device, Arc::new(Queue { state: Mutex::new(state), options, device: open })));
    Ok(())
}

pub fn destroy_queue(handle: zehat_queue_t) -> Outcome {
    let (_queue, device) = Queue::find(handle)?;
    OBJECTS.write().remove::<Arc<Queue>>(device, handle).map(drop)
}

/// Gives the event of a timed command, and its device's handle.
///
/// # Safety
/// The host keeps the rules of the command.
#[inline]
unsafe fn submit(handle: zehat_queue_t, command: &zehat_command_t, timed: bool) -> Outcome<Option<(EventHandle, u64)>> {
    let objects = OBJECTS.read();
    let (queue, device) = objects.find::<Arc<Queue>>(handle)?;
    let queue = queue.clone();
    let mut state = queue.enter()?;
    let State { queue: inner, arguments, text } = &mut *state;
    let mut resolver = Resolver { objects: &objects, device, info: &queue.device.info, used: None };
    // SAFETY: passed on to the caller.
    let work = unsafe { resolver.resolve(command, arguments) }?;
    drop(objects);

    if !matches!(work, Work::Plain(Plain::Copy { .. })) {
        queue.require_compute()?;
    }
    if timed && !queue.options.timing() {
        return Err(invalid("the queue cannot time commands; make it with ZEHAT_QUEUE_TIMING"));
    }
    let command = match &work {
        Work::Plain(plain) => plain.command(arguments),
        Work::Text { kernel, global_size, group_size } => {
            text.prepare(&queue.device, &mut **inner, kernel, arguments, *global_size, *group_size)?
        }
    };
    // SAFETY: the handles are live and the spans within them. The host vouches for the rest.
    unsafe {
        Ok(if timed { Some((inner.submit_timed(&command)?, device)) } else { inner.submit(&command).map(|()| None)? })
    }
}

macro_rules! commands {
    ($($name:ident($description:ty) $kind:ident;)*) => {$(
        #[inline]
        pub unsafe fn $name(queue: zehat_queue_t, description: *const $description) -> Outcome {
            let command = zehat_command_t { kind: $kind, reserved: 0, description: description.cast() };
            // SAFETY: the host's promise.
            unsafe { submit(queue, &command, false) }.map(drop)
        }
    )*};
}

commands! {
    launch(zehat_launch_t) ZEHAT_COMMAND_LAUNCH;
    copy(zehat_copy_t) ZEHAT_COMMAND_COPY;
    fill(zehat_fill_t) ZEHAT_COMMAND_FILL;
}

pub unsafe fn submit_timed(
    queue: zehat_queue_t,
    command: *const zehat_command_t,
    place: *mut zehat_event_t,
) -> Outcome {
    // SAFETY: the host's promise.
    unsafe {
        let (command, place) = (&boundary::items(command, 1, "command")?[0], Out::new(place, "event")?);
        if let Some((event, device)) = submit(queue, command, true)? {
            place.set(objects::insert(device, Event::timed(event)));
        }
    }
    Ok(())
}

pub unsafe fn signal_event(handle: zehat_queue_t, place: *mut zehat_event_t) -> Outcome {
    // SAFETY: the host's promise.
    let place = unsafe { Out::new(place, "event") }?;
    let (queue, device) = Queue::find(handle)?;
    let mut state = queue.enter()?;
    let State { queue: inner, text, .. } = &mut *state;
    let (event, report) = text.signal(&queue.device, &mut **inner)?;
    place.set(objects::insert(device, Event::signalled(event, report, text.prints.take_copy())));
    Ok(())
}

pub unsafe fn queue_wait(handle: zehat_queue_t, event: zehat_event_t) -> Outcome {
    let (queue, device) = Queue::find(handle)?;
    let event = OBJECTS.read().get::<Arc<Event>>(device, event)?.handle;
    // SAFETY: the event is live, and the host keeps it so.
    Ok(unsafe { queue.enter()?.queue.wait_for(event) }?)
}

pub fn queue_stopped(handle: zehat_queue_t) -> Outcome<bool> {
    Ok(Queue::find(handle)?.0.enter()?.queue.has_stopped())
}
