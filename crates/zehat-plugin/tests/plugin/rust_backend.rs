//! A backend in Rust that has only the public API.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use zehat::backend::*;
use zehat::{Accelerator, Error, ErrorKind, NdRange, Result, TextKernel};

use crate::{MATMUL, assert_mentions, rig};

/// Borrows the memory and the queues of `check`, and keeps the code that it is asked to compile.
#[derive(Clone)]
struct Collector {
    format: Format,
    code: Arc<Mutex<Vec<u8>>>,
}

struct CollectingDriver(Box<dyn Driver>, Collector);

// SAFETY: its driver compiles nothing, so no description can mislead it.
unsafe impl Backend for Collector {
    fn name(&self) -> &str {
        "collector"
    }

    fn devices(&self) -> Result<Vec<DeviceInfo>> {
        Ok(vec![DeviceInfo::new("Collector", DeviceKind::Other, self.format)])
    }

    fn open(&self, index: usize) -> Result<Box<dyn Driver>> {
        Ok(Box::new(CollectingDriver(named("check")?.open(index)?, self.clone())))
    }
}

// SAFETY: it passes on all that it does.
unsafe impl Driver for CollectingDriver {
    fn compile(&self, program: &Program<'_>) -> Result<CompiledKernel> {
        assert_eq!((program.format(), program.entry()), (self.1.format, "matmul"));
        *self.1.code.lock().unwrap() = program.code().to_vec();
        Err(Error::new(ErrorKind::Compile, "collected"))
    }

    fn allocate(&self, bytes: usize, kind: MemoryKind) -> Result<Allocation> {
        self.0.allocate(bytes, kind)
    }

    fn create_queue(&self, options: &QueueOptions) -> Result<Box<dyn Queue>> {
        self.0.create_queue(options)
    }

    unsafe fn free(&self, memory: MemoryHandle) -> Result<()> {
        // SAFETY: the caller's promise is the same.
        unsafe { self.0.free(memory) }
    }

    unsafe fn wait(&self, event: EventHandle, timeout: Duration) -> Result<bool> {
        // SAFETY: the caller's promise is the same.
        unsafe { self.0.wait(event, timeout) }
    }

    unsafe fn release_event(&self, event: EventHandle) -> Result<()> {
        // SAFETY: the caller's promise is the same.
        unsafe { self.0.release_event(event) }
    }
}

#[test]
fn it_gets_the_format_that_it_asks_for() {
    let starts: [(_, &[u8]); 3] = [
        (Format::SpirV, &0x0723_0203u32.to_ne_bytes()),
        (Format::OpenClC, b"#pragma OPENCL"),
        (Format::ModelText, b"zehat 1"),
    ];
    for (format, start) in starts {
        let backend = Collector { format, code: Arc::default() };
        let (acc, kernel) = (Accelerator::with_backend(backend.clone()).unwrap(), TextKernel::parse(MATMUL).unwrap());
        let (a, mut c) = (acc.buffer::<f32>(4).unwrap(), acc.buffer::<f32>(4).unwrap());
        let launch = kernel.launch().buffer(&a).buffer(&a).buffer_mut(&mut c).scalar(2u64);
        assert_mentions(acc.compute(|cc| cc.dispatch(NdRange::d2(2, 2), launch)).unwrap_err(), &["collected"]);
        assert!(backend.code.lock().unwrap().starts_with(start), "{format:?}");
    }
}

#[test]
fn its_text_has_only_the_operators_of_the_first_release() {
    let backend = Collector { format: Format::ModelText, code: Arc::default() };
    let acc = Accelerator::with_backend(backend.clone()).unwrap();
    let kernel = TextKernel::parse("zehat 1 kernel matmul(x: &mut [f32]) { x[0] = rsqrt(x[0]); }").unwrap();
    assert!(acc.prepare(kernel.launch().buffer_mut(&mut acc.buffer::<f32>(1).unwrap())).is_err());
    let text = String::from_utf8(backend.code.lock().unwrap().clone()).unwrap();
    assert!(text.contains("sqrt(") && !text.contains("rsqrt"), "{text}");
}

#[test]
fn once_registered_it_is_listed_and_can_be_chosen() {
    rig::isolate(&[("ZEHAT_DEVICE", "collector:0")], || {
        let backend = Collector { format: Format::SpirV, code: Arc::default() };
        assert_eq!(Accelerator::new().unwrap_err().kind(), ErrorKind::Config);
        register(backend.clone()).unwrap();
        assert_mentions(register(backend).unwrap_err(), &["`collector` is already taken"]);
        assert!(zehat::devices().unwrap().iter().any(|device| device.id() == "collector:0"));
        assert_eq!(Accelerator::new().unwrap().device().name(), "Collector");
        assert_eq!(
            Accelerator::select(|device| device.kind() == DeviceKind::Other).unwrap().device().name(),
            "Collector"
        );
    });
}
