//! Compiled modules.

use super::call::{Handle, enumerate, text};
use super::spirv_interface::Interface;
use super::{BuildOptions, Context, Error, ErrorKind, FloatAtomics, Kernel, Result};
use crate::process::exit_gate;
use level_zero_sys::*;
use rspirv::spirv::Capability;
use std::ffi::{CStr, CString, c_void};
use std::fmt;
use std::ptr::{null, null_mut};
use std::sync::Arc;

/// Code compiled for one device. Clones share it.
#[derive(Clone)]
pub struct Module(pub(super) Arc<Inner>);

pub(super) struct Inner {
    context: Context,
    handle: Handle<_ze_module_handle_t>,
    build_log: String,
    pub interface: Interface,
    pub large_buffers: bool,
}

impl Module {
    /// Compiles SPIR-V. A module that is too new for the driver, or declares a feature that the device lacks, is refused
    /// before the driver sees it. A failed build carries the compiler's log.
    ///
    /// # Safety
    /// `spirv` is valid (it passes `spirv-val`) and declares only extensions that the driver knows. The driver's
    /// compiler runs in this process, and may crash or exit on anything else.
    pub unsafe fn from_spirv(context: &Context, spirv: &[u32], options: &BuildOptions) -> Result<Self> {
        let interface = Interface::read(spirv)?;
        require_support(context, &interface)?;
        let format = ze_module_format_t::ZE_MODULE_FORMAT_IL_SPIRV;
        // SAFETY: passed on to the caller.
        unsafe { Self::create(context, format, bytemuck::cast_slice(spirv), options, interface) }
    }

    /// Loads what [`native_binary`](Self::native_binary) returned. To save build time, prefer the driver's own cache:
    /// nothing tells a program that a kept binary comes from an older compiler.
    ///
    /// # Safety
    /// The binary is intact, and was built with `options` by this driver for this kind of device.
    pub unsafe fn from_native_binary(context: &Context, binary: &[u8], options: &BuildOptions) -> Result<Self> {
        if binary.is_empty() {
            return Err(Error::invalid("the native binary is empty. Build it again from SPIR-V"));
        }
        let format = ze_module_format_t::ZE_MODULE_FORMAT_NATIVE;
        // SAFETY: passed on to the caller.
        unsafe { Self::create(context, format, binary, options, Interface::default()) }
    }

    unsafe fn create(
        context: &Context,
        format: ze_module_format_t,
        input: &[u8],
        options: &BuildOptions,
        interface: Interface,
    ) -> Result<Self> {
        let flags = CString::new(options.command_line()).map_err(|_| Error::invalid("a build flag contains NUL"))?;
        let (ids, mut values): (Vec<u32>, Vec<*const c_void>) =
            options.constants.iter().map(|(id, value)| (*id, std::ptr::from_ref(value).cast::<c_void>())).unzip();
        let constants = ze_module_constants_t {
            numConstants: ids.len() as u32,
            pConstantIds: ids.as_ptr(),
            pConstantValues: values.as_mut_ptr(),
        };
        let specialised = !ids.is_empty() && format == ze_module_format_t::ZE_MODULE_FORMAT_IL_SPIRV;
        let description = tagged!(ze_module_desc_t, ZE_STRUCTURE_TYPE_MODULE_DESC,
            format: format, inputSize: input.len(), pInputModule: input.as_ptr(), pBuildFlags: flags.as_ptr(),
            pConstants: if specialised { &constants } else { null() });

        let (mut handle, mut log) = (null_mut(), null_mut());
        let (raw, device) = (context.as_raw(), context.device().as_raw());
        // SAFETY: the caller vouches for the input, and all that the description points to outlives the call.
        let built = unsafe { call!(context, zeModuleCreate(raw, device, &description, &mut handle, &mut log)) };
        static STEP: exit_gate::Step = exit_gate::Step::new();
        STEP.done();
        // SAFETY: the log is null or ours, whether or not the build succeeded.
        let build_log = unsafe { take_log(context, log) };
        match built {
            Ok(()) => Ok(Self(Arc::new(Inner {
                context: context.clone(),
                handle: Handle(handle),
                build_log,
                interface,
                large_buffers: options.has_large_buffers(),
            }))),
            Err(error) => Err(error.with_build_log(build_log)),
        }
    }

    /// Makes a kernel from the entry point `name`. Each call gives one with its own arguments and group size.
    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        Kernel::new(self, name)
    }

    /// The names of the entry points.
    pub fn kernel_names(&self) -> Result<Vec<String>> {
        // SAFETY: `enumerate` gives room for `count` pointers, to strings that live as long as the module.
        unsafe {
            let query = |count, out| call!(self.context(), zeModuleGetKernelNames(self.as_raw(), count, out));
            let names = enumerate(null(), query)?.into_iter().filter(|name| !name.is_null());
            Ok(names.map(|name| CStr::from_ptr(name).to_string_lossy().into_owned()).collect())
        }
    }

    /// The compiler's warnings.
    pub fn build_log(&self) -> &str {
        &self.0.build_log
    }

    /// The device's machine code, which `ocloc disasm` reads.
    pub fn native_binary(&self) -> Result<Vec<u8>> {
        let mut size = 0;
        // SAFETY: the first call gives the size that the second one fills.
        unsafe {
            call!(self.context(), zeModuleGetNativeBinary(self.as_raw(), &mut size, null_mut()))?;
            let mut binary = vec![0; size];
            call!(self.context(), zeModuleGetNativeBinary(self.as_raw(), &mut size, binary.as_mut_ptr()))?;
            Ok(binary)
        }
    }

    /// The module's context.
    #[inline]
    pub fn context(&self) -> &Context {
        &self.0.context
    }

    /// The handle, valid while the module or one of its kernels lives.
    pub fn as_raw(&self) -> ze_module_handle_t {
        self.0.handle.0
    }
}

fn require_support(context: &Context, module: &Interface) -> Result<()> {
    let device = context.device().properties();
    let refuse = |why: String| Err(Error::new(ErrorKind::Unsupported, format!("{} {why}", device.name())));
    let Some(newest @ (major, minor)) = device.spirv_version() else {
        return refuse("takes no SPIR-V. Update its driver".into());
    };
    if module.version > newest {
        let (has_major, has_minor) = module.version;
        return refuse(format!(
            "takes SPIR-V up to {major}.{minor}, and the module is {has_major}.{has_minor}. Target the older version"
        ));
    }
    let adds = |atomics: FloatAtomics| atomics.global_add() || atomics.local_add();
    let compares = |atomics: FloatAtomics| atomics.global_min_max() || atomics.local_min_max();
    let optional = [
        (Capability::Float64, device.has_f64()),
        (Capability::Float16, device.has_f16()),
        (Capability::Int64Atomics, device.has_i64_atomics()),
        (Capability::AtomicFloat32AddEXT, adds(device.f32_atomics())),
        (Capability::AtomicFloat64AddEXT, adds(device.f64_atomics())),
        (Capability::AtomicFloat32MinMaxEXT, compares(device.f32_atomics())),
        (Capability::AtomicFloat64MinMaxEXT, compares(device.f64_atomics())),
    ];
    match optional.into_iter().find(|&(capability, supported)| !supported && module.declares(capability)) {
        Some((capability, _)) => refuse(format!("lacks {capability:?}, which the module declares. Remove its uses")),
        None => Ok(()),
    }
}

/// # Safety
/// `log` is null, or a build log that the caller owns and gives up.
unsafe fn take_log(context: &Context, log: ze_module_build_log_handle_t) -> String {
    if log.is_null() {
        return String::new();
    }
    let (mut size, mut buffer) = (0, Vec::new());
    // SAFETY: the first call gives the size that the second one fills; the log is not used after it is destroyed.
    unsafe {
        let read = call!(context, zeModuleBuildLogGetString(log, &mut size, null_mut())).and_then(|()| {
            buffer.resize(size + 1, 0);
            call!(context, zeModuleBuildLogGetString(log, &mut size, buffer.as_mut_ptr()))
        });
        destroy!(context.driver(), zeModuleBuildLogDestroy(log));
        read.map_or_else(|error| format!("(unreadable: {error})"), |()| text(&buffer).trim().to_owned())
    }
}

impl Drop for Inner {
    fn drop(&mut self) {
        // SAFETY: kernels hold their module, and lists hold the kernels that they run.
        unsafe { destroy!(self.context.driver(), zeModuleDestroy(self.handle.0)) }
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Module").field(&self.as_raw()).finish()
    }
}
