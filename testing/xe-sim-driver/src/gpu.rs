//! The simulated GPU. It does one command at a time, on the thread of the call that makes the command ready.

use std::fs::File;
use std::io::Write;
use std::sync::LazyLock;

use parking_lot::Mutex;
use serde::Serialize;
use xe_sim::{Argument, Counts, Family, Launch, Memory, Module, Settings};

use crate::{OrStop, settings, stop};

/// A process's own addresses lie below this.
const HOST_ADDRESSES: u64 = 1 << 47;
const COPY_PIECE: usize = 1 << 20;

pub static GPU: LazyLock<Mutex<Gpu>> = LazyLock::new(|| {
    let (family, settings, counts) = (settings::family(), settings::execution(), settings::counts_file());
    Mutex::new(Gpu { memory: Memory::default(), family, settings, counts })
});

pub struct Gpu {
    pub memory: Memory,
    family: Family,
    settings: Settings,
    counts: Option<File>,
}

/// A line of the counts file.
#[derive(Serialize)]
struct Report<'a> {
    kernel: &'a str,
    groups: [u32; 3],
    group_size: [u32; 3],
    simd_size: usize,
    registers: usize,
    #[serde(flatten)]
    counts: Counts,
}

impl Gpu {
    pub fn load(&mut self, binary: &[u8]) -> Result<Module, xe_sim::Stop> {
        Module::load(binary, self.family, &mut self.memory)
    }

    pub fn launch(&mut self, launch: &Launch) {
        let counts = launch.run(&mut self.memory, self.settings).or_stop();
        if let Some(file) = &mut self.counts {
            let Launch { ref kernel, groups, group_size, .. } = *launch;
            let (simd_size, registers) = (kernel.simd_size(), kernel.registers());
            let report = Report { kernel: kernel.name(), groups, group_size, simd_size, registers, counts };
            // In one write, so that the lines of several processes do not mix.
            let line = serde_json::to_string(&report).or_stop() + "\n";
            file.write_all(line.as_bytes())
                .map_err(|error| format!("cannot write to XE_SIM_COUNTS: {error}"))
                .or_stop();
        }
    }

    /// The bytes of an allocation, or of the host's ordinary memory.
    ///
    /// # Safety
    ///
    /// An address of the host that is in no allocation must be valid for `length` bytes.
    unsafe fn place(&mut self, command: &str, address: u64, length: usize) -> *mut u8 {
        if address < HOST_ADDRESSES && self.memory.allocation(address).is_none() {
            return std::ptr::with_exposed_provenance_mut(address as usize);
        }
        self.memory
            .bytes(address, length)
            .unwrap_or_else(|cause| stop(format!("{cause}\n  in a {command}")))
            .as_mut_ptr()
    }

    /// # Safety
    ///
    /// Each address that is in no allocation must be valid for `length` bytes.
    pub unsafe fn copy(&mut self, to: u64, from: u64, length: usize) {
        if to.abs_diff(from) < length as u64 {
            stop(format!("a copy of {length} bytes from {from:#x} to {to:#x} overlaps itself"));
        }
        // Through a buffer, since both ends may borrow the same allocation.
        let mut buffer = vec![0; length.min(COPY_PIECE)];
        for start in (0..length).step_by(COPY_PIECE) {
            let (rest, piece) = (length - start, COPY_PIECE.min(length - start));
            // SAFETY: the caller's promise, or an allocation that holds the rest. The buffer has `piece` bytes.
            unsafe {
                self.place("copy", from + start as u64, rest).copy_to_nonoverlapping(buffer.as_mut_ptr(), piece);
                self.place("copy", to + start as u64, rest).copy_from_nonoverlapping(buffer.as_ptr(), piece);
            }
        }
    }

    pub fn fill(&mut self, to: u64, pattern: &[u8], length: usize) {
        let bytes = self.memory.bytes(to, length).unwrap_or_else(|cause| stop(format!("{cause}\n  in a fill")));
        let patterns = pattern.repeat(4096);
        bytes.chunks_mut(patterns.len().max(1)).for_each(|piece| piece.copy_from_slice(&patterns[..piece.len()]));
    }
}

/// A launch of `name` whose arguments and range are still to be set.
pub fn blank_launch(module: &Module, name: &str) -> Result<Launch, xe_sim::Stop> {
    Ok(Launch {
        kernel: module.kernel(name)?,
        arguments: Vec::new(),
        groups: [1; 3],
        group_size: [1; 3],
        offset: [0; 3],
    })
}

/// Both APIs pass the size of local memory with no value.
pub fn set_argument(launch: &mut Launch, index: u32, size: usize, value: &[u8]) {
    let index = index as usize;
    if launch.arguments.len() <= index {
        launch.arguments.resize(index + 1, None);
    }
    launch.arguments[index] =
        Some(if value.is_empty() { Argument::Local(size) } else { Argument::Bytes(value.to_vec()) });
}
