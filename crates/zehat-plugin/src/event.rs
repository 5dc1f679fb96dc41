//! Waiting for events, which is also where faults are reported.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use zehat::backend::plugin::abi::*;
use zehat::backend::{Allocation, EventHandle};

use crate::boundary::{Out, Outcome, failure, invalid};
use crate::device::Device;
use crate::objects::{self, OBJECTS};
use crate::prints::Printed;
use crate::text;

const TOO_EARLY: &str = "the event has not happened; call `host_wait` first";

pub struct Event {
    pub handle: EventHandle,
    timed: bool,
    /// Where the queue's fault record has been copied by the time that it happens.
    report: Option<Allocation>,
    printed: Option<Printed>,
    /// Whether a wait has found that it happened, and so has returned any fault.
    seen: AtomicBool,
}

impl Event {
    pub fn timed(handle: EventHandle) -> Arc<Self> {
        Arc::new(Self { handle, timed: true, report: None, printed: None, seen: AtomicBool::new(false) })
    }

    pub fn signalled(handle: EventHandle, report: Option<Allocation>, printed: Option<Printed>) -> Arc<Self> {
        Arc::new(Self { handle, timed: false, report, printed, seen: AtomicBool::new(false) })
    }

    fn find(device: zehat_device_t, handle: zehat_event_t) -> Outcome<(Arc<Device>, Arc<Self>)> {
        Ok((objects::device(device)?, OBJECTS.read().get::<Arc<Self>>(device, handle)?.clone()))
    }

    fn happens_within(&self, device: &Device, timeout: Duration) -> zehat::Result<bool> {
        // SAFETY: the event is live, since the host does not release one that another call is using.
        Ok(self.seen.load(Ordering::Acquire) || unsafe { device.driver.wait(self.handle, timeout) }?)
    }

    /// Also writes out what was printed.
    ///
    /// # Safety
    /// It has happened.
    unsafe fn fault(&self, device: &Device) -> zehat::Result<()> {
        // SAFETY: passed on to the caller.
        self.printed.iter().for_each(|printed| unsafe { printed.write_once() });
        // SAFETY: the copy into the report came before the event.
        self.report.map_or(Ok(()), |report| unsafe { text::read_report(device, report) })
    }

    /// # Safety
    /// It has happened or never will, and its handle has just ended.
    pub unsafe fn release(&self, device: &Device) -> zehat::Result<()> {
        self.report.into_iter().for_each(|report| device.reports.recycle::<text::Record>(report));
        self.printed.iter().for_each(|printed| printed.release(device));
        // SAFETY: passed on to the caller.
        unsafe { device.driver.release_event(self.handle) }
    }
}

pub unsafe fn host_wait(device: zehat_device_t, handle: zehat_event_t, nanoseconds: u64) -> Outcome<bool> {
    let (device, event) = Event::find(device, handle)?;
    if !event.happens_within(&device, Duration::from_nanos(nanoseconds))? {
        return Ok(false);
    }
    event.seen.store(true, Ordering::Release);
    // SAFETY: it has happened.
    unsafe { event.fault(&device) }?;
    Ok(true)
}

pub unsafe fn release_event(device: zehat_device_t, handle: zehat_event_t) -> Outcome {
    let (open, event) = Event::find(device, handle)?;
    let happened = event.happens_within(&open, Duration::ZERO);
    if let Ok(false) = happened {
        return Err(invalid(TOO_EARLY));
    }
    OBJECTS.write().remove::<Arc<Event>>(device, handle)?;
    // SAFETY: its handle has ended. It has happened; if the driver can no longer tell, the host vouches for that.
    unsafe {
        let unreported =
            if event.seen.load(Ordering::Acquire) { Ok(()) } else { happened.and_then(|_| event.fault(&open)) };
        Ok(event.release(&open).and(unreported)?)
    }
}

pub unsafe fn elapsed(device: zehat_device_t, handle: zehat_event_t, start: *mut u64, end: *mut u64) -> Outcome {
    // SAFETY: the host's promise.
    let (start, end) = unsafe { (Out::new(start, "start")?, Out::new(end, "end")?) };
    let (device, event) = Event::find(device, handle)?;
    if !event.timed {
        return Err(invalid("the event times nothing; give one from `submit_timed`"));
    }
    if !event.happens_within(&device, Duration::ZERO)? {
        return Err(invalid(TOO_EARLY));
    }
    // SAFETY: it is live and timed, and has happened.
    let Some(times) = (unsafe { device.driver.elapsed(event.handle) })? else {
        return Err(failure(ZEHAT_ERROR_UNSUPPORTED, "the driver has no times for the event; time it on the host"));
    };
    start.set(times.start);
    end.set(times.end);
    Ok(())
}
