//! A queue, which is one immediate list at a time.

use std::collections::VecDeque;
use std::mem;
use std::sync::Arc;
use std::time::Duration;

use zehat_level_zero::__private::{Encoder, LARGEST_FILL};

use super::events::{Events, Slot};
use super::hardware_queues::HardwareQueue;
use super::list::{List, shortest};
use super::{from_handle, into_handle};
use crate::backend::{Command, EventHandle, KernelHandle, ListHandle, Queue, Span};
use crate::level_zero::{Context, Event};
use crate::{Error, ErrorKind, Result};

/// Intel's driver keeps a copy of each fill pattern, up to 64 KiB, until the list is synchronised or destroyed. A queue
/// is waited for through events alone, so after this many it moves on to a new list.
const PATTERNS_PER_LIST: u32 = 512;

pub(super) struct LevelZeroQueue {
    list: List,
    hardware: Arc<HardwareQueue>,
    patterns: u32,
    /// Earlier lists, oldest first, each with the event that ends it and that its successor waits for.
    retired: VecDeque<(Encoder, Box<Slot>)>,
    /// Events that a failed call may have left in the list.
    #[allow(clippy::vec_box, reason = "that is how events are handed out")]
    stranded: Vec<Box<Slot>>,
    events: Arc<Events>,
    time_limit: Option<Duration>,
}

impl LevelZeroQueue {
    pub(super) fn new(
        context: &Context,
        hardware: Arc<HardwareQueue>,
        events: Arc<Events>,
        time_limit: Option<Duration>,
    ) -> Result<Self> {
        let list = List::new(hardware.new_list(context)?);
        Ok(Self { list, hardware, patterns: 0, retired: VecDeque::new(), stranded: Vec::new(), events, time_limit })
    }

    /// An event that `append` has queued the signal of.
    fn signalled(
        &mut self,
        timed: bool,
        append: impl FnOnce(&mut List, &mut Event) -> Result<()>,
    ) -> Result<Box<Slot>> {
        let mut slot = self.events.take(timed)?;
        match append(&mut self.list, &mut slot.event) {
            Ok(()) => Ok(slot),
            Err(error) => {
                self.stranded.extend((error.kind() == ErrorKind::DeviceLost).then_some(slot));
                Err(error)
            }
        }
    }

    /// # Safety
    /// As for [`Queue::submit`].
    unsafe fn timed(&mut self, command: &Command<'_>) -> Result<Box<Slot>> {
        // SAFETY: the caller's promise is the same, and the event lives until it is released.
        let slot = self.signalled(true, |list, event| unsafe { list.append(command, Some(event)) });
        slot.map_err(|error| self.withdraw(command, error))
    }

    /// A call that fails must leave nothing queued, but a fill goes in pieces, so this waits for those that went.
    /// If they outlast the time limit, only the loss of the device keeps that promise.
    #[cold]
    fn withdraw(&mut self, command: &Command<'_>, error: Error) -> Error {
        if !matches!(command, Command::Fill { .. }) || error.kind() == ErrorKind::DeviceLost {
            return error;
        }
        match self.list.encoder.synchronize(self.time_limit) {
            Ok(()) => error,
            Err(late) if late.kind() == crate::level_zero::ErrorKind::Timeout => Error::new(
                ErrorKind::DeviceLost,
                format!(
                    "a fill failed ({error}), and the part of it that was queued has not finished within the time \
                     limit; open the device again, and look for a kernel that never ends or raise ZEHAT_TIME_LIMIT"
                ),
            ),
            Err(lost) => Error::wrap(ErrorKind::DeviceLost, lost),
        }
    }

    fn marker(&mut self) -> Result<Box<Slot>> {
        // SAFETY: the event is kept until it has happened.
        self.signalled(false, |list, event| Ok(unsafe { list.encoder.signal(event) }?))
    }

    #[inline]
    fn make_room_for(&mut self, command: &Command<'_>) -> Result<()> {
        if matches!(command, Command::Fill { pattern, .. } if shortest(pattern).len() > 1) {
            if self.patterns == PATTERNS_PER_LIST {
                self.renew_list()?;
            }
            self.patterns += 1;
        }
        Ok(())
    }

    #[cold]
    fn renew_list(&mut self) -> Result<()> {
        // Once a list has ended, it no longer waits for the event of the one before.
        while let Some((_, end)) = self.retired.get(1)
            && end.event.is_signalled()?
        {
            let (_, end) = self.retired.pop_front().expect("there are two");
            self.events.recycle(end)?;
        }
        let mut next = self.hardware.new_list(self.list.encoder.context())?;
        let end = self.marker()?;
        // SAFETY: the event is kept until `next` has ended.
        if let Err(error) = unsafe { next.wait_for(&end.event) } {
            self.stranded.push(end);
            return Err(error.into());
        }
        self.retired.push_back((mem::replace(&mut self.list.encoder, next), end));
        self.patterns = 0;
        Ok(())
    }
}

impl Drop for LevelZeroQueue {
    fn drop(&mut self) {
        // The last list follows all the others.
        if !self.list.encoder.finish() {
            mem::forget((mem::take(&mut self.retired), mem::take(&mut self.stranded)));
        }
    }
}

impl Queue for LevelZeroQueue {
    unsafe fn submit(&mut self, command: &Command<'_>) -> Result<()> {
        // SAFETY: the caller's promise is the same.
        unsafe {
            match command {
                // This is the warm path, so it gets code of its own.
                Command::Launch(dispatch) => self.list.launch(dispatch, None),
                _ => {
                    self.make_room_for(command)?;
                    self.list.append(command, None).map_err(|error| self.withdraw(command, error))
                }
            }
        }
    }

    unsafe fn submit_timed(&mut self, command: &Command<'_>) -> Result<EventHandle> {
        self.make_room_for(command)?;
        let slot = match *command {
            // An event times only the last piece of a fill, so the first gets one too.
            Command::Fill { to, pattern } if to.bytes() > LARGEST_FILL => {
                let part =
                    |start, bytes| Command::Fill { to: Span::new(to.memory(), to.offset() + start, bytes), pattern };
                // SAFETY: the caller's promise covers both parts.
                let (first, rest) = unsafe {
                    (self.timed(&part(0, LARGEST_FILL))?, self.timed(&part(LARGEST_FILL, to.bytes() - LARGEST_FILL)))
                };
                match rest {
                    Ok(rest) => rest.starting_with(first),
                    Err(error) => {
                        self.stranded.push(first);
                        return Err(error);
                    }
                }
            }
            // SAFETY: the caller's promise is the same.
            _ => unsafe { self.timed(command) }?,
        };
        Ok(EventHandle::from_raw(into_handle(slot)))
    }

    fn signal(&mut self) -> Result<EventHandle> {
        Ok(EventHandle::from_raw(into_handle(self.marker()?)))
    }

    unsafe fn wait_for(&mut self, event: EventHandle) -> Result<()> {
        // SAFETY: the event is live, and is not released before this wait has passed.
        Ok(unsafe { self.list.encoder.wait_for(&(*from_handle::<Slot>(event.raw())).event) }?)
    }

    unsafe fn forget_kernel(&mut self, kernel: KernelHandle) {
        // SAFETY: the caller's promise is the same.
        unsafe { self.list.forget(kernel) }
    }

    fn has_stopped(&mut self) -> bool {
        self.list.encoder.finish()
    }

    unsafe fn replay(&mut self, list: ListHandle) -> Result<()> {
        // SAFETY: the list is live, closed and not running.
        Ok(unsafe { self.list.encoder.append_list(&(*from_handle::<List>(list.raw())).encoder) }?)
    }
}
