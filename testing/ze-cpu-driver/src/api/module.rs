use super::{device::SUB_GROUP_SIZES, driver};
use crate::ffi::{self, Array, Tagged};
use crate::objects::{BuildLog, Built, Handle, Module, STATE};
use crate::{Outcome, call, opencl::Runtime, reflect, settings::SETTINGS};
use level_zero_sys::*;
use parking_lot::Mutex;
use std::collections::VecDeque;
use std::ffi::c_char;
use std::sync::Arc;

/// A native binary is this, the build flags and the SPIR-V, each after its length, and then the runtime's binary.
const NATIVE_MAGIC: &[u8] = b"ze-cpu-driver\0\0\0";

/// The latest builds. Tests make many contexts for the same kernels, and a build is most of their time.
static RECENT: Mutex<VecDeque<Arc<Built>>> = Mutex::new(VecDeque::new());
const RECENT_LIMIT: usize = 32;

fn opencl_options(runtime: &Runtime, flags: &str) -> String {
    let translate = |flag| match flag {
        "-ze-opt-disable" => Some("-cl-opt-disable"),
        "-ze-fp32-correctly-rounded-divide-sqrt" | "-cl-fp32-correctly-rounded-divide-sqrt"
            if runtime.rounds_correctly =>
        {
            Some("-cl-fp32-correctly-rounded-divide-sqrt")
        }
        _ => None,
    };
    flags.split([' ', ',']).filter_map(translate).collect::<Vec<_>>().join(" ")
}

/// The error is a build log.
fn build(runtime: &'static Runtime, spirv: &[u8], flags: &str, binary: Option<&[u8]>) -> Result<Arc<Built>, String> {
    let same = |built: &&Arc<Built>| binary.is_none() && built.spirv == spirv && built.flags == flags;
    if let Some(built) = RECENT.lock().iter().find(same) {
        return Ok(built.clone());
    }
    let entry_points = reflect::entry_points(spirv, SETTINGS.release.spirv_minor)?;
    if let Some(size) =
        entry_points.iter().filter_map(|entry| entry.sub_group_size).find(|size| !SUB_GROUP_SIZES.contains(size))
    {
        return Err(format!("the sub-group size {size} is not supported"));
    }
    let program = runtime.build(binary.unwrap_or(spirv), binary.is_none(), &opencl_options(runtime, flags))?;
    let built = Arc::new(Built { spirv: spirv.to_vec(), flags: flags.to_owned(), program, entry_points });
    let mut recent = RECENT.lock();
    recent.truncate(RECENT_LIMIT - 1);
    recent.push_front(built.clone());
    Ok(built)
}

fn load_native(runtime: &'static Runtime, input: &[u8]) -> Result<Arc<Built>, String> {
    fn split(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
        let (length, rest) = bytes.split_first_chunk()?;
        rest.split_at_checked(usize::from_le_bytes(*length))
    }
    let parts = input.strip_prefix(NATIVE_MAGIC).and_then(split).and_then(|(flags, rest)| Some((flags, split(rest)?)));
    let (flags, (spirv, binary)) = parts.ok_or("the input is not a native binary of this driver")?;
    build(runtime, spirv, &String::from_utf8_lossy(flags), Some(binary))
}

pub fn create(
    context: Handle,
    device: Handle,
    desc: &ze_module_desc_t,
    module: &mut ze_module_handle_t,
    log: Option<&mut ze_module_build_log_handle_t>,
) -> Outcome {
    desc.check_tag()?;
    STATE.lock().usable(context, Some(device))?;
    require!(!desc.pInputModule.is_null() && desc.inputSize > 0, "the module is empty");
    // SAFETY: the specification makes these an array of that size, an optional string and an optional struct.
    let (input, flags, constants) = unsafe {
        (
            std::slice::from_raw_parts(desc.pInputModule, desc.inputSize),
            ffi::string(desc.pBuildFlags),
            desc.pConstants.as_ref(),
        )
    };
    if constants.is_some_and(|constants| constants.numConstants > 0) {
        return Err(ze_result_t::ZE_RESULT_ERROR_UNSUPPORTED_FEATURE);
    }
    let runtime = driver::runtime()?;
    let (built, failure) = match desc.format == ze_module_format_t::ZE_MODULE_FORMAT_NATIVE {
        true => (load_native(runtime, input), ze_result_t::ZE_RESULT_ERROR_INVALID_NATIVE_BINARY),
        false => {
            (build(runtime, input, &flags.unwrap_or_default(), None), ze_result_t::ZE_RESULT_ERROR_MODULE_BUILD_FAILURE)
        }
    };
    let mut state = STATE.lock();
    if let Some(log) = log {
        let text = built.as_ref().map_or_else(String::clone, |built| built.program.log.clone());
        *log = state.logs.insert(BuildLog(text)).raw();
    }
    *module = state.modules.insert(Module { context, device, built: built.map_err(|_| failure)?, kernels: 0 }).raw();
    Ok(())
}

pub fn destroy(module: Handle) -> Outcome {
    let _module = call::claim(module)?;
    let mut state = STATE.lock();
    require!(state.modules.get(module)?.kernels == 0, "the module still has kernels");
    state.modules.remove(module).map(drop)
}

pub fn native_binary(module: Handle, size: &mut usize, binary: Array<u8>) -> Outcome {
    let built = STATE.lock().modules.get(module)?.built.clone();
    let code = built.program.binary().map_err(|_| ze_result_t::ZE_RESULT_ERROR_UNKNOWN)?;
    let (flags, spirv) = (built.flags.as_bytes(), &built.spirv[..]);
    binary.fill(
        size,
        &[NATIVE_MAGIC, &flags.len().to_le_bytes(), flags, &spirv.len().to_le_bytes(), spirv, &code].concat(),
    )
}

pub fn kernel_names(module: Handle, count: &mut u32, names: Array<*const c_char>) -> Outcome {
    let built = STATE.lock().modules.get(module)?.built.clone();
    names.fill(count, &built.entry_points.iter().map(|entry| entry.name.as_ptr()).collect::<Vec<_>>())
}

pub fn properties(module: Handle, properties: &mut ze_module_properties_t) -> Outcome {
    properties.check_tag()?;
    properties.flags = 0;
    STATE.lock().modules.get(module).map(drop)
}

pub fn destroy_log(log: Handle) -> Outcome {
    STATE.lock().logs.remove(log).map(drop)
}

pub fn log_text(log: Handle, size: &mut usize, text: Array<c_char>) -> Outcome {
    text.fill(size, &ffi::c_chars(STATE.lock().logs.get(log)?.0.as_bytes()))
}
