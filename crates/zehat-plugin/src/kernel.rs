//! Compiling.

use std::ffi::{CStr, c_void};
use std::sync::Arc;

use zehat::TextKernel;
use zehat::backend::plugin::abi::*;
use zehat::backend::{CompiledKernel, Format, Parameter, Program};
use zehat::hosted::HostedKernel;

use crate::boundary::{self, Out, Outcome, failure, invalid, non_null};
use crate::device::Device;
use crate::objects::{self, OBJECTS};

pub struct Kernel {
    /// For model text, the variant with every check.
    pub compiled: CompiledKernel,
    pub parameters: Box<[Parameter]>,
    pub text: Option<Arc<HostedKernel>>,
}

pub unsafe fn compile(
    device: zehat_device_t,
    program: *const zehat_program_t,
    place: *mut zehat_kernel_info_t,
) -> Outcome {
    // SAFETY: the host's promise.
    let (program, place) = unsafe { (boundary::read(program, "program")?, Out::growing(place, "kernel")?) };
    // SAFETY: the host's promise.
    let code = unsafe { boundary::items(program.code.cast::<u8>(), program.code_bytes, "code") }?;
    let open = objects::device(device)?;
    let kernel = match program.format {
        // SAFETY: the host's promise.
        ZEHAT_FORMAT_SPIRV => unsafe { from_spirv(&open, &program, code) }?,
        // SAFETY: the host's promise.
        ZEHAT_FORMAT_MODEL_TEXT => unsafe { from_text(&open, code) }?,
        format => {
            let text = format!("the format {format} is not taken; give ZEHAT_FORMAT_SPIRV or ZEHAT_FORMAT_MODEL_TEXT");
            return Err(failure(ZEHAT_ERROR_UNSUPPORTED, text));
        }
    };
    let (max_group_size, statistics) = (kernel.compiled.max_group_size(), kernel.compiled.statistics());
    let figure = |figure: Option<u64>| figure.map_or(ZEHAT_UNKNOWN, |figure| figure as i64);
    place.set(zehat_kernel_info_t {
        max_group_size,
        kernel: objects::insert(device, kernel),
        simd_width: figure(statistics.simd_width.map(u64::from)),
        spill_bytes: figure(statistics.spill_bytes),
        local_bytes: figure(statistics.local_bytes),
        private_bytes: figure(statistics.private_bytes),
        ..Growing::blank()
    });
    Ok(())
}

/// # Safety
/// The host vouches for what the text leaves unchecked.
unsafe fn from_text(device: &Device, code: &[u8]) -> Outcome<Kernel> {
    // A host in C is apt to count the zero at the end.
    let text = str::from_utf8(code.strip_suffix(b"\0").unwrap_or(code))
        .map_err(|error| failure(ZEHAT_ERROR_COMPILE, format!("the model text has {error}; save it as UTF-8")))?;
    // SAFETY: passed on to the caller.
    let (kernel, compiled) = device.compile(&unsafe { TextKernel::parse_unchecked(text) }?)?;
    Ok(Kernel { compiled, parameters: kernel.parameters().into(), text: Some(Arc::new(kernel)) })
}

/// # Safety
/// The host vouches for the code and for the program's pointers.
unsafe fn from_spirv(device: &Device, program: &zehat_program_t, code: &[u8]) -> Outcome<Kernel> {
    // SAFETY: passed on to the caller.
    let (entry, parameters) = unsafe {
        let parameters = boundary::items(program.parameters, program.parameter_count.into(), "parameters")?;
        (CStr::from_ptr(non_null(program.entry, "entry")?.as_ptr()).to_string_lossy(), parameters)
    };
    let parameter = |(index, &zehat_parameter_t { kind, bytes }): (usize, _)| match (kind, bytes) {
        (ZEHAT_ARGUMENT_BUFFER, 0) => Ok(Parameter::Buffer),
        (ZEHAT_ARGUMENT_LOCAL, 0) => Ok(Parameter::Local),
        (ZEHAT_ARGUMENT_SCALAR, 1 | 2 | 4 | 8) => Ok(Parameter::Scalar(bytes as u8)),
        _ => Err(invalid(format!(
            "parameter {index} has the kind {kind} and {bytes} bytes; give a ZEHAT_ARGUMENT_*, with 1, 2, 4 or 8 \
             bytes for a scalar and 0 otherwise"
        ))),
    };
    let parameters = parameters.iter().enumerate().map(parameter).collect::<Outcome<Box<_>>>()?;
    let flags = program.flags;
    if flags & !(ZEHAT_PROGRAM_FAST_MATH | ZEHAT_PROGRAM_LARGE_REGISTERS | ZEHAT_PROGRAM_LARGE_BUFFERS) != 0 {
        return Err(invalid(format!("the flags {flags:#x} are not known; give only ZEHAT_PROGRAM_* flags")));
    }
    // SAFETY: passed on to the caller. The backend holds the parameters against the module.
    let program = unsafe { Program::new(Format::SpirV, code, &entry, &parameters) }
        .with_fast_math(flags & ZEHAT_PROGRAM_FAST_MATH != 0)
        .with_large_registers(flags & ZEHAT_PROGRAM_LARGE_REGISTERS != 0 && device.info.has_large_registers())
        .with_large_buffers(flags & ZEHAT_PROGRAM_LARGE_BUFFERS != 0);
    Ok(Kernel { compiled: device.driver.compile(&program)?, parameters, text: None })
}

pub unsafe fn machine_code(
    device: zehat_device_t,
    kernel: zehat_kernel_t,
    code: *mut c_void,
    room: u64,
    bytes: *mut u64,
) -> Outcome {
    // SAFETY: the host's promise.
    let bytes = unsafe { Out::new(bytes, "bytes") }?;
    let code = if room == 0 { None } else { Some(non_null(code.cast::<u8>(), "code")?) };
    let open = objects::device(device)?;
    let kernel = OBJECTS.read().get::<Kernel>(device, kernel)?.compiled.handle();
    // SAFETY: the kernel is this driver's.
    let binary = unsafe { open.driver.machine_code(kernel) }?.unwrap_or_default();
    if let Some(code) = code.filter(|_| binary.len() as u64 <= room) {
        // SAFETY: the host has that much room there.
        unsafe { code.as_ptr().copy_from_nonoverlapping(binary.as_ptr(), binary.len()) };
    }
    bytes.set(binary.len() as u64);
    Ok(())
}
