//! Machine code in executable memory.

use std::fmt::{self, Display};
use std::mem::{self, ManuallyDrop};
use std::sync::LazyLock;

use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::settings::{self, Configurable};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{Module, ModuleReloc, default_libcall_names};
use parking_lot::Mutex;
use zehat_ir::Kernel;

use crate::context::Entry;
use crate::emit::{self, Needs, Options};

/// Half of the least stack that a worker's thread has.
const MOST_STACK_BYTES: u32 = 4 << 20;

/// Why a kernel has no machine code, with a remedy.
#[derive(Debug)]
pub struct CompileError(String);

impl Display for CompileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for CompileError {}

fn failed(cause: impl fmt::Debug) -> CompileError {
    CompileError(format!("it cannot be made machine code: {cause:?}; ZEHAT_DEVICE=check interprets it"))
}

static PROCESSOR: LazyLock<Option<OwnedTargetIsa>> = LazyLock::new(|| {
    let mut flags = settings::builder();
    // The optimiser moves arithmetic down to its first use, past the loads that feed it, which are then all spilled.
    // The passes have already done the rest of what it does.
    flags.set("opt_level", "none").ok()?;
    flags.set("enable_verifier", if cfg!(test) { "true" } else { "false" }).ok()?;
    flags.set("enable_probestack", "true").ok()?;
    flags.set("probestack_strategy", "inline").ok()?;
    flags.set("unwind_info", "false").ok()?;
    cranelift_native::builder().ok()?.finish(settings::Flags::new(flags)).ok()
});

/// Whether this processor is one that code can be made for.
pub fn is_supported() -> bool {
    cfg!(all(any(target_arch = "x86_64", target_arch = "aarch64"), target_endian = "little")) && PROCESSOR.is_some()
}

pub(crate) struct Code {
    pub entry: Entry,
    pub needs: Needs,
    _memory: Mutex<Memory>,
}

struct Memory(ManuallyDrop<JITModule>);

impl Drop for Memory {
    fn drop(&mut self) {
        // SAFETY: the module is not used again, and whoever runs its function holds the `Code`.
        unsafe { ManuallyDrop::take(&mut self.0).free_memory() }
    }
}

impl Code {
    pub fn compile(kernel: &Kernel, options: Options) -> Result<Self, CompileError> {
        let processor = PROCESSOR.clone().ok_or_else(|| failed("the processor is unknown"))?;
        let (function, needs) = emit::function(kernel, options, processor.default_call_conv());
        let mut context = cranelift_codegen::Context::for_function(function);
        context.compile(&*processor, &mut ControlPlane::default()).map_err(|error| failed(error.inner))?;
        let compiled = context.compiled_code().expect("it has just been compiled");
        if compiled.frame_size > MOST_STACK_BYTES {
            return Err(CompileError(format!(
                "its values take {} bytes at once, over the limit of {MOST_STACK_BYTES}; split it",
                compiled.frame_size
            )));
        }

        let mut memory =
            Memory(ManuallyDrop::new(JITModule::new(JITBuilder::with_isa(processor, default_libcall_names()))));
        let module = &mut *memory.0;
        let id = module.declare_anonymous_function(&context.func.signature).map_err(failed)?;
        // `define_function` would write the whole function to the log, at the `info` level.
        let calls = compiled.buffer.relocs().iter().map(|call| ModuleReloc::from_mach_reloc(call, &context.func, id));
        module
            .define_function_bytes(id, compiled.buffer.alignment.into(), compiled.code_buffer(), &Vec::from_iter(calls))
            .map_err(failed)?;
        module.finalize_definitions().map_err(failed)?;
        // SAFETY: the function was made with this signature, in the platform's own convention.
        let entry = unsafe { mem::transmute::<*const u8, Entry>(module.get_finalized_function(id)) };
        Ok(Self { entry, needs, _memory: Mutex::new(memory) })
    }
}
