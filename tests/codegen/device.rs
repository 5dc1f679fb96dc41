//! Builds and runs generated code on a backend's first device, with no pass and no runtime between.

use std::time::Duration;

use zehat::backend::{self, *};
use zehat::codegen::{Output, opencl_c, spirv};
use zehat::model::{Shuffles, Target};

use crate::program::{Case, GROUP_SIZE, SCRATCH_BYTES};

/// Buffers start this far into their allocations.
const OFFSET: usize = 64;

pub struct Device {
    driver: Box<dyn Driver>,
    format: Format,
    pub target: Target,
}

impl Device {
    pub fn open(backend: &str) -> Self {
        let backend = backend::named(backend).unwrap();
        let info = backend.devices().unwrap().remove(0);
        let shuffles = match info.sub_group_sizes() {
            [] => Shuffles::Emulated,
            _ if info.vendor_id() == 0x10de => Shuffles::Ptx,
            _ => Shuffles::Intel,
        };
        let target = Target {
            f64: info.supports_f64(),
            f16: info.has_native_f16(),
            atomics64: info.supports_atomics64(),
            f32_atomics: info.f32_atomics(),
            f64_atomics: info.f64_atomics(),
            shuffles,
            sub_group_sizes: info.sub_group_sizes().to_vec(),
            dot4: info.has_native_dot4(),
            spirv_version: info.spirv_version(),
            explicit_offsets: info.needs_explicit_offsets(),
            ..Target::default()
        };
        Self { driver: backend.open(0).unwrap(), format: info.format(), target }
    }

    pub fn build(&self, case: &Case) -> KernelHandle {
        let generate = if self.format == Format::SpirV { spirv::generate } else { opencl_c::generate };
        let Output { code, entry } = generate(&case.kernel, &self.target).unwrap();
        eprintln!("building {entry}");
        // SAFETY: the code was generated for this device, and every case takes three buffers.
        let program = unsafe { Program::new(self.format, &code, &entry, &[Parameter::Buffer; 3]) };
        self.driver.compile(&program).unwrap_or_else(|error| panic!("{entry}: {error}")).handle()
    }

    /// The output, column by column.
    pub fn run(&self, case: &Case) -> Vec<u64> {
        let kernel = self.build(case);
        let sizes = [case.input.len() * 8, case.columns.len() * case.items * 8, case.items * SCRATCH_BYTES];
        let buffers = sizes.map(|bytes| {
            Span::new(self.driver.allocate(OFFSET + bytes, MemoryKind::Device).unwrap().handle(), OFFSET, bytes)
        });
        let staging = self.driver.allocate(sizes[0].max(sizes[1]), MemoryKind::Host).unwrap();
        let (host, staged) = (staging.host().unwrap().cast::<u64>(), |bytes| Span::new(staging.handle(), 0, bytes));
        let arguments = buffers.map(Argument::Buffer);
        let groups = [(case.items / GROUP_SIZE) as u32, 1, 1];
        let commands = [
            Command::Copy { from: staged(sizes[0]), to: buffers[0] },
            Command::Fill { to: buffers[2], pattern: &[0] },
            Command::Launch(Dispatch::new(kernel, &arguments, [GROUP_SIZE as u32, 1, 1], groups)),
            Command::Copy { from: buffers[1], to: staged(sizes[1]) },
        ];
        let mut queue = self.driver.create_queue(&QueueOptions::new(QueueKind::Compute, false)).unwrap();
        // SAFETY: the cases stay within these sizes, and the host touches the memory only before and after the work.
        unsafe {
            host.as_ptr().copy_from(case.input.as_ptr(), case.input.len());
            commands.iter().for_each(|command| queue.submit(command).unwrap());
            let done = queue.signal().unwrap();
            assert!(self.driver.wait(done, Duration::from_secs(240)).unwrap());
            self.driver.release_event(done).unwrap();
            let output = std::slice::from_raw_parts(host.as_ptr(), sizes[1] / 8).to_vec();
            buffers.iter().chain([&staged(0)]).for_each(|span| self.driver.free(span.memory()).unwrap());
            output
        }
    }
}
