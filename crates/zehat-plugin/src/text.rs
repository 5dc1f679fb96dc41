//! Launches of model text, and the way of their faults to the host.
//!
//! Each queue has a fault record on the device. An event that follows a launch which can fault first copies the record
//! to host memory, and the next launch zeroes it.

use parking_lot::Mutex;
use zehat::NdRange;
use zehat::backend::{Allocation, Argument, Command, Driver, EventHandle, MemoryKind, Queue, Span};
use zehat::hosted::HostedKernel;
use zehat::model::passes::FAULT_RECORD_WORDS;

use crate::boundary::{Outcome, invalid};
use crate::device::Device;
use crate::prints::PrintState;

pub type Record = [u32; FAULT_RECORD_WORDS];

fn span(record: Allocation) -> Span {
    Span::new(record.handle(), 0, size_of::<Record>())
}

/// Fault records, print logs and host copies of them that are not in use, with their sizes.
#[derive(Default)]
pub struct ReportMemory(Mutex<Vec<(Allocation, usize)>>);

impl ReportMemory {
    /// What is in `place`, which gets memory for a `T` if it is empty.
    pub fn fill<T>(
        &self,
        place: &mut Option<Allocation>,
        driver: &dyn Driver,
        kind: MemoryKind,
    ) -> zehat::Result<Allocation> {
        let suits = |&(memory, bytes): &(Allocation, usize)| {
            bytes == size_of::<T>() && memory.host().is_some() == (kind == MemoryKind::Host)
        };
        let idle = place.or_else(|| {
            let mut idle = self.0.lock();
            idle.iter().rposition(suits).map(|at| idle.swap_remove(at).0)
        });
        Ok(*place.insert(idle.map_or_else(|| driver.allocate(size_of::<T>(), kind), Ok)?))
    }

    pub fn recycle<T>(&self, memory: Allocation) {
        self.0.lock().push((memory, size_of::<T>()));
    }

    /// # Safety
    /// The driver's commands have all run.
    pub unsafe fn free(&self, driver: &dyn Driver) -> zehat::Result<()> {
        // SAFETY: passed on to the caller.
        self.0.lock().drain(..).map(|(memory, _)| unsafe { driver.free(memory.handle()) }).fold(Ok(()), Result::and)
    }
}

/// # Safety
/// `report` came from [`TextState::signal`], and its event has happened.
pub unsafe fn read_report(device: &Device, report: Allocation) -> zehat::Result<()> {
    // SAFETY: it is host memory of that size, which no command uses any more.
    let record = report.host().map(|host| unsafe { host.cast::<Record>().read() });
    record.and_then(|record| device.fault(&record)).map_or(Ok(()), Err)
}

/// What a queue keeps for model text.
#[derive(Default)]
pub struct TextState {
    record: Option<Allocation>,
    /// Whether the record has been zeroed since it was last copied.
    zeroed: bool,
    may_have_faulted: bool,
    /// Where the next event's copy goes. After a `signal` that failed, a copy to it may already be queued.
    report: Option<Allocation>,
    pub prints: PrintState,
    arguments: Vec<Argument>,
}

impl TextState {
    pub fn prepare(
        &mut self,
        device: &Device,
        queue: &mut dyn Queue,
        kernel: &HostedKernel,
        given: &mut [Argument],
        global_size: [u64; 3],
        group_size: [u32; 3],
    ) -> Outcome<Command<'_>> {
        let [x, y, z] = global_size.map(|size| size as usize);
        let range = NdRange::d3(x, y, z);
        if range.is_empty() {
            return Err(invalid(format!("the range {global_size:?} is empty; give 1 for an unused dimension")));
        }
        let range = if group_size == [0; 3] { range } else { range.local(group_size.map(|side| side as usize)) };
        let record = span(device.reports.fill::<Record>(&mut self.record, &*device.driver, MemoryKind::Device)?);
        if !self.zeroed {
            // SAFETY: the record is this queue's alone.
            unsafe { queue.submit(&Command::Fill { to: record, pattern: &[0; 4] }) }?;
            self.zeroed = true;
        }
        let faults = (record, &mut self.may_have_faulted);
        let log = kernel.prints().then(|| self.prints.open(device, queue)).transpose()?;
        Ok(Command::Launch(kernel.dispatch(device, &range, given, faults, log, &mut self.arguments)?))
    }

    /// An event, and the memory that holds a copy of the record once it has happened, if there can be a fault.
    pub fn signal(&mut self, device: &Device, queue: &mut dyn Queue) -> Outcome<(EventHandle, Option<Allocation>)> {
        self.prints.queue_copy(device, queue)?;
        let Some(record) = self.record.filter(|_| self.may_have_faulted) else { return Ok((queue.signal()?, None)) };
        let report = device.reports.fill::<Record>(&mut self.report, &*device.driver, MemoryKind::Host)?;
        // SAFETY: both are this queue's alone, until the event has happened.
        unsafe { queue.submit(&Command::Copy { from: span(record), to: span(report) }) }?;
        let event = queue.signal()?;
        (self.zeroed, self.may_have_faulted) = (false, false);
        Ok((event, self.report.take()))
    }

    /// Its queue is gone.
    pub fn retire(&mut self, device: &Device) {
        self.record
            .take()
            .into_iter()
            .chain(self.report.take())
            .for_each(|memory| device.reports.recycle::<Record>(memory));
        self.prints.retire(device);
    }
}
