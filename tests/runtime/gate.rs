//! The `cpu` backend behind a gate: while it is shut, no wait succeeds, as if the device were still busy.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Duration;

use zehat::Result;
use zehat::backend::*;

#[derive(Clone, Default)]
pub struct Gate(Arc<AtomicBool>);

impl Gate {
    pub fn shut(&self, shut: bool) {
        self.0.store(shut, SeqCst);
    }
}

// SAFETY: its devices are those of the backend that it opens.
unsafe impl Backend for Gate {
    fn name(&self) -> &str {
        "gate"
    }

    fn devices(&self) -> Result<Vec<DeviceInfo>> {
        let cpu = named("cpu")?.devices()?.remove(0);
        Ok(vec![cpu.clone().with_name("first"), cpu.with_name("second")])
    }

    fn open(&self, _index: usize) -> Result<Box<dyn Driver>> {
        Ok(Box::new(Gated(named("cpu")?.open(0)?, self.clone())))
    }
}

struct Gated(Box<dyn Driver>, Gate);

// SAFETY: it passes everything on, and only lets waits end later.
unsafe impl Driver for Gated {
    fn allocate(&self, bytes: usize, kind: MemoryKind) -> Result<Allocation> {
        self.0.allocate(bytes, kind)
    }

    unsafe fn free(&self, memory: MemoryHandle) -> Result<()> {
        // SAFETY: the caller's promise is the same.
        unsafe { self.0.free(memory) }
    }

    fn compile(&self, program: &Program<'_>) -> Result<CompiledKernel> {
        self.0.compile(program)
    }

    fn create_queue(&self, options: &QueueOptions) -> Result<Box<dyn Queue>> {
        self.0.create_queue(options)
    }

    unsafe fn wait(&self, event: EventHandle, timeout: Duration) -> Result<bool> {
        if self.1.0.load(SeqCst) {
            std::thread::sleep(timeout.min(Duration::from_millis(2)));
            return Ok(false);
        }
        // SAFETY: the caller's promise is the same.
        unsafe { self.0.wait(event, timeout) }
    }

    unsafe fn release_event(&self, event: EventHandle) -> Result<()> {
        // SAFETY: the caller's promise is the same.
        unsafe { self.0.release_event(event) }
    }
}
