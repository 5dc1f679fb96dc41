//! A backend of your own: it wraps another one and counts its calls.
//!
//! Buffer tracking, range checks and faults sit above a backend, so it gets them for free.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use zehat::Result;
use zehat::backend::{self, Allocation, Backend, Command, CompiledKernel, DeviceInfo, Driver, EventHandle};
use zehat::backend::{MemoryHandle, MemoryKind, Program, Queue, QueueOptions};
use zehat::prelude::*;

type Counts = Arc<Mutex<BTreeMap<&'static str, u32>>>;

/// A backend, a driver or a queue.
struct Counting<T> {
    inner: T,
    counts: Counts,
}

impl<T> Counting<T> {
    fn count(&self, call: &'static str) {
        *self.counts.lock().unwrap().entry(call).or_default() += 1;
    }

    fn wrap<U>(&self, inner: U) -> Box<Counting<U>> {
        Box::new(Counting { inner, counts: self.counts.clone() })
    }
}

// SAFETY: the devices and their drivers are those of the inner backend.
unsafe impl Backend for Counting<Arc<dyn Backend>> {
    fn name(&self) -> &str {
        "counting"
    }

    fn devices(&self) -> Result<Vec<DeviceInfo>> {
        self.inner.devices()
    }

    fn open(&self, index: usize) -> Result<Box<dyn Driver>> {
        Ok(self.wrap(self.inner.open(index)?))
    }
}

// SAFETY: each call goes to the inner driver as it is.
unsafe impl Driver for Counting<Box<dyn Driver>> {
    fn allocate(&self, bytes: usize, kind: MemoryKind) -> Result<Allocation> {
        self.count("allocate");
        self.inner.allocate(bytes, kind)
    }

    unsafe fn free(&self, memory: MemoryHandle) -> Result<()> {
        self.count("free");
        // SAFETY: the caller's promise is the same.
        unsafe { self.inner.free(memory) }
    }

    fn compile(&self, program: &Program<'_>) -> Result<CompiledKernel> {
        self.count("compile");
        self.inner.compile(program)
    }

    fn create_queue(&self, options: &QueueOptions) -> Result<Box<dyn Queue>> {
        Ok(self.wrap(self.inner.create_queue(options)?))
    }

    unsafe fn wait(&self, event: EventHandle, timeout: Duration) -> Result<bool> {
        self.count("wait");
        // SAFETY: the caller's promise is the same.
        unsafe { self.inner.wait(event, timeout) }
    }

    unsafe fn release_event(&self, event: EventHandle) -> Result<()> {
        // SAFETY: the caller's promise is the same.
        unsafe { self.inner.release_event(event) }
    }
}

impl Queue for Counting<Box<dyn Queue>> {
    unsafe fn submit(&mut self, command: &Command<'_>) -> Result<()> {
        self.count(if let Command::Launch(_) = command { "launch" } else { "copy or fill" });
        // SAFETY: the caller's promise is the same.
        unsafe { self.inner.submit(command) }
    }

    fn signal(&mut self) -> Result<EventHandle> {
        self.inner.signal()
    }

    unsafe fn wait_for(&mut self, event: EventHandle) -> Result<()> {
        // SAFETY: the caller's promise is the same.
        unsafe { self.inner.wait_for(event) }
    }

    fn has_stopped(&mut self) -> bool {
        self.inner.has_stopped()
    }
}

#[kernel]
fn increment(kc: &KernelContext, values: &mut [u32]) {
    values[kc.global_id().x] += 1;
}

fn main() -> Result<()> {
    let (best, counts) = (Accelerator::new()?.device().clone(), Counts::default());
    // `Accelerator::with_backend` would take it with no registration.
    backend::register(Counting { inner: backend::named(best.backend())?, counts: counts.clone() })?;
    let acc = Accelerator::select(|device| device.backend() == "counting" && device.index() == best.index())?;

    let mut values = acc.buffer_from(&[0u32; 256])?;
    acc.compute(|cc| (0..100).try_for_each(|_| cc.dispatch(NdRange::d1(256), increment(&mut values))))?;
    assert_eq!(values.to_vec()?, [100; 256]);
    let calls = counts.lock().unwrap().clone();
    println!("100 dispatches on {}: {calls:?}", acc.device());
    assert_eq!((calls["compile"], calls["launch"]), (1, 100));

    let error = acc.compute(|cc| cc.dispatch(NdRange::d1(257), increment(&mut values))).unwrap_err();
    println!("one work-item too many: {error}");
    assert_eq!(error.fault().map(|fault| fault.work_item()), Some([256, 0, 0]));
    Ok(())
}
