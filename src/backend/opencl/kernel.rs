//! Builds kernels and gives them their arguments.

use std::ffi::{CString, c_void};
use std::ptr::{null, null_mut};

use opencl_sys::*;
use parking_lot::{Mutex, MutexGuard};

use super::api::{Api, Object, Query};
use super::device::Device;
use super::driver::Context;
use super::memory::Memory;
use super::status::{Failed, check};
use crate::backend::{Argument, DeviceKind, Format, KernelStatistics, Parameter, Program};
use crate::{Error, ErrorKind, Result};

pub(super) struct Kernel {
    pub(super) kernel: Object,
    program: Object,
    parameters: Box<[Parameter]>,
    /// What each OpenCL argument was last set to: a buffer's serial, a size or a scalar's bits.
    current: Mutex<Box<[Option<u64>]>>,
    pub(super) max_group_size: u32,
    pub(super) statistics: KernelStatistics,
}

fn build_options(device: &Device, program: &Program<'_>) -> CString {
    let options = [
        (program.format == Format::OpenClC, "-cl-std=CL1.2"),
        (!program.fast_math && device.base.target.exact_divide_sqrt, "-cl-fp32-correctly-rounded-divide-sqrt"),
        // Not `-cl-fast-relaxed-math`, which would drop the tests for NaN that keep casts, and so indices, in range.
        (program.fast_math, "-cl-mad-enable"),
        (program.large_buffers && device.quirks.narrow_addresses, "-cl-intel-greater-than-4GB-buffer-required"),
        (program.large_registers && device.base.target.large_registers, "-cl-intel-256-GRF-per-thread"),
        (device.quirks.spills_in_log, "-cl-nv-verbose"),
    ];
    let chosen: Vec<_> = options.into_iter().filter_map(|(wanted, option)| wanted.then_some(option)).collect();
    CString::new(chosen.join(" ")).expect("no option has a zero byte")
}

/// The figure before "bytes spill stores" in a log of NVIDIA's compiler.
fn spill_in_log(log: &str) -> Option<u64> {
    log.split_once(" bytes spill stores")?.0.rsplit(' ').next()?.parse().ok()
}

impl Kernel {
    pub(super) fn build(context: &Context, source: &Program<'_>) -> Result<Self> {
        let (cl, device, code) = (context.cl, context.device, source.code);
        let refuse = |reason: &dyn std::fmt::Display, log: &str| {
            let log =
                if log.is_empty() { "The compiler left no log".into() } else { format!("The compiler's log:\n{log}") };
            let remedy = match source.format {
                Format::SpirV if device.quirks.spirv_needs_translator => {
                    "PoCL needs the program llvm-spirv for SPIR-V; install it, or name it in POCL_PATH_LLVM_SPIRV"
                }
                _ => "Set ZEHAT_DUMP to a folder to see the code",
            };
            Error::new(
                ErrorKind::Compile,
                format!("{} cannot build the kernel `{}` ({reason}). {remedy}. {log}", device.name(), source.entry),
            )
        };
        let failure = |failed: Failed, log: &str| match Error::from(failed) {
            error if error.kind() == ErrorKind::Driver => refuse(&failed, log),
            error => error,
        };
        let entry = CString::new(source.entry).map_err(|_| refuse(&"its name has a zero byte", ""))?;
        // SAFETY: a live context, and the code has the stated length, which is not zero as that means "terminated".
        let program = unsafe {
            match (source.format, cl.clCreateProgramWithIL) {
                _ if code.is_empty() => return Err(refuse(&"the code is empty", "")),
                (Format::OpenClC, _) => Object::new("clCreateProgramWithSource", cl.clReleaseProgram, |status| {
                    (cl.clCreateProgramWithSource)(
                        context.context.raw(),
                        1,
                        &mut code.as_ptr().cast(),
                        &code.len(),
                        status,
                    )
                }),
                (Format::SpirV, Some(create)) if device.base.takes_spirv => {
                    Object::new("clCreateProgramWithIL", cl.clReleaseProgram, |status| {
                        create(context.context.raw(), code.as_ptr().cast(), code.len(), status)
                    })
                }
                (format, _) => {
                    let message = format!("{} takes no kernel as {format:?}; give it OpenCL C", device.name());
                    return Err(Error::new(ErrorKind::Unsupported, message));
                }
            }
        };
        let program = program.map_err(|failed| failure(failed, ""))?;
        let options = build_options(device, source);
        // SAFETY: live objects and a C string.
        let status = unsafe { (cl.clBuildProgram)(program.raw(), 1, &device.id, options.as_ptr(), None, null_mut()) };
        // SAFETY: live objects, and `Query` passes valid places.
        let log = |room, value, size| unsafe {
            (cl.clGetProgramBuildInfo)(program.raw(), device.id, CL_PROGRAM_BUILD_LOG, room, value, size)
        };
        let log = log.text("clGetProgramBuildInfo").unwrap_or_default();
        check("clBuildProgram", status).map_err(|failed| failure(failed, &log))?;
        log::debug!("built `{}` for {} with {options:?}: {log}", source.entry, device.name());

        // SAFETY: a built program and a C string.
        let kernel = unsafe {
            Object::new("clCreateKernel", cl.clReleaseKernel, |status| {
                (cl.clCreateKernel)(program.raw(), entry.as_ptr(), status)
            })
        };
        let kernel = kernel.map_err(|failed| failure(failed, &log))?;
        let slots = source.parameters.iter().map(|parameter| if *parameter == Parameter::Buffer { 2 } else { 1 }).sum();
        // SAFETY: a live kernel, and `Query` passes valid places.
        let count =
            |room, value, size| unsafe { (cl.clGetKernelInfo)(kernel.raw(), CL_KERNEL_NUM_ARGS, room, value, size) };
        let count = count.value::<u32>("clGetKernelInfo")?;
        if count as usize != slots {
            return Err(refuse(
                &format!("it has {count} parameters instead of {slots}; a `ulong` byte offset follows each buffer"),
                &log,
            ));
        }
        let (max_group_size, statistics) = Self::measure(device, kernel.raw(), &log)?;
        let (parameters, current) = (source.parameters.into(), Mutex::new(vec![None; slots].into()));
        Ok(Self { kernel, program, parameters, current, max_group_size, statistics })
    }

    fn measure(device: &Device, kernel: cl_kernel, log: &str) -> Result<(u32, KernelStatistics), Failed> {
        const CALL: &str = "clGetKernelWorkGroupInfo";
        let query = |name| {
            // SAFETY: live objects, and `Query` passes valid places.
            move |room, value, size| unsafe {
                (device.cl.clGetKernelWorkGroupInfo)(kernel, device.id, name, room, value, size)
            }
        };
        let max_group_size = match query(CL_KERNEL_WORK_GROUP_SIZE).value::<usize>(CALL)? {
            256 if device.quirks.claims_groups_of_256 => device.base.max_group_size,
            size => size.min(device.base.max_group_size as usize) as u32,
        };
        let is_gpu = matches!(device.base.kind, DeviceKind::DiscreteGpu | DeviceKind::IntegratedGpu);
        let width =
            is_gpu.then(|| query(CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE).value::<usize>(CALL).ok()).flatten();
        let statistics = KernelStatistics {
            simd_width: width.map(|width| width as u32),
            spill_bytes: if device.quirks.intel_gpu_queries {
                query(CL_KERNEL_SPILL_MEM_SIZE_INTEL).value(CALL).ok()
            } else {
                spill_in_log(log).filter(|_| device.quirks.spills_in_log)
            },
            local_bytes: query(CL_KERNEL_LOCAL_MEM_SIZE).value(CALL).ok(),
            private_bytes: query(CL_KERNEL_PRIVATE_MEM_SIZE).value(CALL).ok(),
        };
        Ok((max_group_size, statistics))
    }

    pub(super) fn binary(&self, cl: &Api) -> Result<Option<Vec<u8>>, Failed> {
        const CALL: &str = "clGetProgramInfo";
        let query = |name| {
            // SAFETY: a live program of one device, and valid places: for the binary, one pointer to enough room.
            move |room, value, size| unsafe { (cl.clGetProgramInfo)(self.program.raw(), name, room, value, size) }
        };
        let mut binary = vec![0u8; query(CL_PROGRAM_BINARY_SIZES).value(CALL)?];
        if binary.is_empty() {
            return Ok(None);
        }
        let mut places = [binary.as_mut_ptr()];
        check(CALL, query(CL_PROGRAM_BINARIES)(size_of_val(&places), places.as_mut_ptr().cast(), null_mut()))?;
        Ok(Some(binary))
    }

    /// Sets the arguments that changed. They are the kernel's own state, so keep the guard until it is enqueued.
    ///
    /// # Safety
    ///
    /// The arguments name live memory of the kernel's driver.
    pub(super) unsafe fn bind(&self, cl: &Api, arguments: &[Argument]) -> Result<MutexGuard<'_, impl Sized>> {
        let misfit = || {
            Error::new(
                ErrorKind::InvalidArgument,
                "a launch's arguments do not fit its kernel; OpenCL kernels reach only device memory",
            )
        };
        if arguments.len() != self.parameters.len() {
            return Err(misfit());
        }
        let mut current = self.current.lock();
        let mut slots = (0..).zip(current.iter_mut());
        let mut set = |key: u64, size: usize, value: *const c_void| {
            let (index, slot) = slots.next().expect("a slot for each parameter and offset");
            if slot.take() != Some(key) {
                // SAFETY: the lock is held, and each caller below passes `size` bytes, or null for local memory.
                check("clSetKernelArg", unsafe { (cl.clSetKernelArg)(self.kernel.raw(), index, size, value) })?;
            }
            *slot = Some(key);
            Ok::<(), Failed>(())
        };
        for (argument, parameter) in arguments.iter().zip(&self.parameters) {
            match (*argument, *parameter) {
                (Argument::Buffer(span), Parameter::Buffer) => {
                    // SAFETY: the caller's promise.
                    let Memory::Device { buffer, serial } = (unsafe { &*Memory::behind(span.memory) }) else {
                        return Err(misfit());
                    };
                    let (buffer, offset) = (buffer.raw(), span.offset as u64);
                    set(*serial, size_of::<cl_mem>(), (&raw const buffer).cast())?;
                    set(offset, size_of::<u64>(), (&raw const offset).cast())?;
                }
                (Argument::Scalar(bits), Parameter::Scalar(size @ 1..=8)) => {
                    let (bytes, size) = (bits.to_ne_bytes(), usize::from(size));
                    let low = if cfg!(target_endian = "little") { &bytes[..size] } else { &bytes[8 - size..] };
                    set(bits, size, low.as_ptr().cast())?;
                }
                // OpenCL refuses local memory of no bytes.
                (Argument::Local(bytes), Parameter::Local) => set(bytes as u64, bytes.max(1), null())?,
                _ => return Err(misfit()),
            }
        }
        Ok(current)
    }
}

#[cfg(test)]
mod tests {
    use super::spill_in_log;

    #[test]
    fn spills_are_read_from_the_log() {
        assert_eq!(spill_in_log("ptxas . 8 bytes stack frame, 24 bytes spill stores, 16 bytes spill loads"), Some(24));
        assert_eq!(spill_in_log(""), None);
    }
}
