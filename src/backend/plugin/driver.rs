//! A plugin's open device.

use std::ffi::CString;
use std::ops::Range;
use std::ptr::{NonNull, null_mut};
use std::sync::Arc;
use std::time::Duration;

use super::abi::*;
use super::device_info::format_code;
use super::library::{Library, call};
use super::queue::{Description, PluginQueue};
use crate::backend::{
    Allocation, Command, CompiledKernel, Driver, EventHandle, KernelHandle, KernelStatistics, ListHandle, MemoryHandle,
    MemoryKind, Parameter, Program, Queue, QueueOptions,
};
use crate::{Error, ErrorKind, Result};

/// Shared with the queues, so that it is closed after them.
pub(super) struct OpenDevice {
    pub library: Arc<Library>,
    pub handle: zehat_device_t,
}

impl Drop for OpenDevice {
    fn drop(&mut self) {
        // SAFETY: its queues are gone, and they were idle.
        if let Err(error) = unsafe { call!(self.library, close_device(self.handle)) } {
            log::warn!("{error}");
        }
    }
}

pub(super) struct PluginDriver(Arc<OpenDevice>);

impl PluginDriver {
    pub(super) fn open(library: Arc<Library>, index: u32) -> Result<Self> {
        let mut handle = 0;
        // SAFETY: a valid place.
        unsafe { call!(library, open_device(index, &mut handle)) }?;
        Ok(Self(Arc::new(OpenDevice { library, handle })))
    }
}

/// `None` where the plugin says that it cannot.
fn if_supported(outcome: Result<()>) -> Result<Option<()>> {
    match outcome {
        Err(error) if error.kind() == ErrorKind::Unsupported => Ok(None),
        outcome => outcome.map(Some),
    }
}

// SAFETY: the interface promises the same as the trait, and whoever loaded the library vouched for it.
unsafe impl Driver for PluginDriver {
    fn allocate(&self, bytes: usize, kind: MemoryKind) -> Result<Allocation> {
        let (OpenDevice { library, handle }, mut memory, mut host) = (&*self.0, 0, null_mut());
        let code = match kind {
            MemoryKind::Device => ZEHAT_MEMORY_DEVICE,
            MemoryKind::Host => ZEHAT_MEMORY_HOST,
            MemoryKind::Shared => ZEHAT_MEMORY_SHARED,
        };
        // SAFETY: an open device and valid places.
        unsafe { call!(library, allocate_memory(*handle, code, bytes as u64, &mut memory, &mut host)) }?;
        let address = NonNull::new(host.cast()).filter(|_| kind != MemoryKind::Device && host.addr() % 64 == 0);
        if kind != MemoryKind::Device && address.is_none() {
            // SAFETY: nothing else knows of it. The breach is the error that matters.
            _ = unsafe { call!(library, free_memory(*handle, memory)) };
            return Err(library.breach(format!("allocated at {host:?}, which is null or not aligned to 64")));
        }
        Ok(Allocation::new(MemoryHandle::from_raw(memory), address))
    }

    unsafe fn free(&self, memory: MemoryHandle) -> Result<()> {
        // SAFETY: the interface asks what the caller promises.
        unsafe { call!(self.0.library, free_memory(self.0.handle, memory.raw())) }
    }

    fn compile(&self, program: &Program<'_>) -> Result<CompiledKernel> {
        let entry = CString::new(program.entry).map_err(|_| {
            Error::new(ErrorKind::InvalidArgument, format!("the entry {:?} has a zero byte; rename it", program.entry))
        })?;
        let parameter = |parameter: &Parameter| match *parameter {
            Parameter::Buffer => zehat_parameter_t { kind: ZEHAT_ARGUMENT_BUFFER, bytes: 0 },
            Parameter::Scalar(bytes) => zehat_parameter_t { kind: ZEHAT_ARGUMENT_SCALAR, bytes: bytes.into() },
            Parameter::Local => zehat_parameter_t { kind: ZEHAT_ARGUMENT_LOCAL, bytes: 0 },
        };
        let parameters: Vec<_> = program.parameters.iter().map(parameter).collect();
        let flags = [
            (program.fast_math, ZEHAT_PROGRAM_FAST_MATH),
            (program.large_registers, ZEHAT_PROGRAM_LARGE_REGISTERS),
            (program.large_buffers, ZEHAT_PROGRAM_LARGE_BUFFERS),
        ];
        let description = zehat_program_t {
            format: format_code(program.format),
            code: program.code.as_ptr().cast(),
            code_bytes: program.code.len() as u64,
            entry: entry.as_ptr(),
            parameters: parameters.as_ptr(),
            parameter_count: parameters.len() as u32,
            flags: flags.iter().filter(|(wanted, _)| *wanted).map(|(_, flag)| flag).sum(),
            ..Growing::blank()
        };
        let [simd_width, spill_bytes, local_bytes, private_bytes] = [ZEHAT_UNKNOWN; 4];
        let mut info = zehat_kernel_info_t { simd_width, spill_bytes, local_bytes, private_bytes, ..Growing::blank() };
        // SAFETY: whoever made the program vouched for its code, and all that the description points to is alive.
        unsafe { call!(self.0.library, compile(self.0.handle, &description, &mut info)) }?;
        if info.max_group_size == 0 {
            return Err(self.0.library.breach(format!("gave the kernel `{}` a `max_group_size` of 0", program.entry)));
        }
        let statistics = KernelStatistics {
            simd_width: info.simd_width.try_into().ok(),
            spill_bytes: info.spill_bytes.try_into().ok(),
            local_bytes: info.local_bytes.try_into().ok(),
            private_bytes: info.private_bytes.try_into().ok(),
        };
        Ok(CompiledKernel::new(KernelHandle::from_raw(info.kernel), info.max_group_size).with_statistics(statistics))
    }

    unsafe fn machine_code(&self, kernel: KernelHandle) -> Result<Option<Vec<u8>>> {
        let (OpenDevice { library, handle }, mut bytes) = (&*self.0, 0);
        if library.table.machine_code.is_none() {
            return Ok(None);
        }
        // SAFETY: a kernel of this device; the first call gives the size that the second one fills.
        unsafe {
            call!(library, machine_code(*handle, kernel.raw(), null_mut(), 0, &mut bytes))?;
            let mut code = vec![0u8; bytes as usize];
            call!(library, machine_code(*handle, kernel.raw(), code.as_mut_ptr().cast(), bytes, &mut bytes))?;
            Ok(Some(code).filter(|code| !code.is_empty()))
        }
    }

    fn create_queue(&self, options: &QueueOptions) -> Result<Box<dyn Queue>> {
        Ok(Box::new(PluginQueue::new(self.0.clone(), options)?))
    }

    unsafe fn wait(&self, event: EventHandle, timeout: Duration) -> Result<bool> {
        let host_wait = self.0.library.table.host_wait.expect("checked when the library was loaded");
        // SAFETY: the interface asks what the caller promises.
        match unsafe { host_wait(self.0.handle, event.raw(), timeout.as_nanos().try_into().unwrap_or(u64::MAX)) } {
            ZEHAT_OK => Ok(true),
            ZEHAT_NOT_READY => Ok(false),
            status => Err(self.0.library.failure("host_wait", status)),
        }
    }

    unsafe fn elapsed(&self, event: EventHandle) -> Result<Option<Range<u64>>> {
        if self.0.library.table.submit_timed.is_none() {
            return Ok(None);
        }
        let (mut start, mut end) = (0, 0);
        // SAFETY: the interface asks what the caller promises, and the places are valid.
        let outcome = unsafe { call!(self.0.library, elapsed(self.0.handle, event.raw(), &mut start, &mut end)) };
        Ok(if_supported(outcome)?.map(|()| start..end.max(start)))
    }

    unsafe fn release_event(&self, event: EventHandle) -> Result<()> {
        // SAFETY: the interface asks what the caller promises.
        unsafe { call!(self.0.library, release_event(self.0.handle, event.raw())) }
    }

    unsafe fn record(&self, commands: &[Command<'_>]) -> Result<Option<ListHandle>> {
        let (OpenDevice { library, handle }, mut list) = (&*self.0, 0);
        if library.table.record.is_none() {
            return Ok(None);
        }
        let mut arguments = vec![Vec::new(); commands.len()];
        let descriptions: Vec<_> =
            commands.iter().zip(&mut arguments).map(|(command, room)| Description::new(command, room)).collect();
        let tagged: Vec<_> = descriptions.iter().map(Description::tagged).collect();
        // SAFETY: the interface asks what the caller promises, and all that the commands point to is alive.
        let outcome = unsafe { call!(library, record(*handle, tagged.as_ptr(), tagged.len() as u64, &mut list)) };
        Ok(if_supported(outcome)?.map(|()| ListHandle::from_raw(list)))
    }

    unsafe fn release_list(&self, list: ListHandle) -> Result<()> {
        // SAFETY: the interface asks what the caller promises. A table that made a list has this entry.
        unsafe { call!(self.0.library, release_list(self.0.handle, list.raw())) }
    }
}
