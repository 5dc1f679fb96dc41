use super::driver;
use crate::command::{Action, Command, Launch};
use crate::ffi::{self, Array, Tagged};
use crate::objects::{Engine, Handle, Kernel, STATE, State};
use crate::opencl::Argument;
use crate::reflect::Parameter;
use crate::{Outcome, call, settings::SETTINGS};
use level_zero_sys::*;
use std::ffi::c_char;
use std::sync::Arc;

const WIDE_ADDRESSING: &str = "-ze-opt-greater-than-4GB-buffer-required";

pub fn create(module: Handle, desc: &ze_kernel_desc_t, kernel: &mut ze_kernel_handle_t) -> Outcome {
    desc.check_tag()?;
    // SAFETY: the specification makes it a C string.
    let name = unsafe { ffi::string(desc.pKernelName) }.ok_or_else(|| violation!("the kernel's name is null"))?;
    let mut state = STATE.lock();
    let parent = state.modules.get(module)?;
    let entry = parent.built.entry_points.iter().find(|entry| entry.name.to_bytes() == name.as_bytes());
    let entry = entry.ok_or(ze_result_t::ZE_RESULT_ERROR_INVALID_KERNEL_NAME)?.clone();
    let code = parent
        .built
        .program
        .kernel(&entry.name)
        .map_err(|error| violation!("the CPU runtime refused {name}: {error}"))?;
    parent.kernels += 1;
    let (arguments, group_size) = (vec![None; entry.parameters.len()], entry.group_size.unwrap_or([1; 3]));
    *kernel = state
        .kernels
        .insert(Kernel { module, entry, code: Arc::new(code), arguments, group_size, indirect_access: 0 })
        .raw();
    Ok(())
}

pub fn destroy(kernel: Handle) -> Outcome {
    let _kernel = call::claim(kernel)?;
    let mut state = STATE.lock();
    state.require_idle(kernel, "the kernel")?;
    let module = state.kernels.remove(kernel)?.module;
    state.modules.get(module)?.kernels -= 1;
    Ok(())
}

pub fn set_group_size(kernel: Handle, x: u32, y: u32, z: u32) -> Outcome {
    let _kernel = call::claim(kernel)?;
    let mut state = STATE.lock();
    let kernel = state.kernels.get(kernel)?;
    let fits = (1..=SETTINGS.kernel_group_limit).contains(&x.saturating_mul(y).saturating_mul(z));
    if !fits || kernel.entry.group_size.is_some_and(|required| required != [x, y, z]) {
        return Err(ze_result_t::ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION);
    }
    kernel.group_size = [x, y, z];
    Ok(())
}

pub fn suggest_group_size(
    kernel: Handle,
    x: u32,
    y: u32,
    z: u32,
    out_x: &mut u32,
    out_y: &mut u32,
    out_z: &mut u32,
) -> Outcome {
    let required = STATE.lock().kernels.get(kernel)?.entry.group_size;
    if [x, y, z].contains(&0) {
        return Err(ze_result_t::ZE_RESULT_ERROR_INVALID_GLOBAL_WIDTH_DIMENSION);
    }
    let mut room = SETTINGS.kernel_group_limit.min(256);
    let largest_divisors = [x, y, z].map(|global| {
        let size = (1..=room).rev().find(|size| global % size == 0).unwrap_or(1);
        room /= size;
        size
    });
    [*out_x, *out_y, *out_z] = required.unwrap_or(largest_divisors);
    Ok(())
}

pub fn set_argument(kernel: Handle, index: u32, size: usize, value: Array<u8>) -> Outcome {
    let _kernel = call::claim(kernel)?;
    let mut state = STATE.lock();
    let entry = &state.kernels.get(kernel)?.entry;
    let what = || format!("argument {index} of {:?}", entry.name);
    let parameter = *entry.parameters.get(index as usize).ok_or_else(|| violation!("there is no {}", what()))?;
    let argument = match parameter {
        Parameter::Local => {
            require!(
                value.is_null() && size > 0,
                "{} is local memory, which takes a size above zero and no value",
                what()
            );
            (Argument::Local(size), None)
        }
        Parameter::Value { size: wanted } => {
            require!(size == wanted, "{} has the wrong size: {size} bytes instead of {wanted}", what());
            (Argument::Value(value.read(size)?.to_vec()), None)
        }
        Parameter::Global => {
            require!(size == 8, "{} has the wrong size: {size} bytes instead of 8", what());
            let bytes = if value.is_null() { [0; 8] } else { value.read(8)?.try_into().expect("eight bytes") };
            let address = usize::from_ne_bytes(bytes);
            let allocation = state.locate(address, 0)?.map(|(handle, _)| handle);
            require!(
                address == 0 || allocation.is_some(),
                "argument {index} points to memory that the driver did not allocate"
            );
            (Argument::Pointer(address), allocation)
        }
    };
    state.kernels.get(kernel)?.arguments[index as usize] = Some(argument);
    Ok(())
}

pub fn set_indirect_access(kernel: Handle, flags: ze_kernel_indirect_access_flags_t) -> Outcome {
    let _kernel = call::claim(kernel)?;
    STATE.lock().kernels.get(kernel)?.indirect_access = flags;
    Ok(())
}

pub fn indirect_access(kernel: Handle, flags: &mut ze_kernel_indirect_access_flags_t) -> Outcome {
    *flags = STATE.lock().kernels.get(kernel)?.indirect_access;
    Ok(())
}

pub fn properties(kernel: Handle, properties: &mut ze_kernel_properties_t) -> Outcome {
    properties.check_tag()?;
    let mut state = STATE.lock();
    let Kernel { entry, code, .. } = state.kernels.get(kernel)?;
    let limit = SETTINGS.kernel_group_limit;
    let widest_group = entry.group_size.unwrap_or([limit, 1, 1]).map(|size| size as usize);
    let sub_group = entry.sub_group_size.unwrap_or_else(|| code.sub_group_size(widest_group)).max(1);
    let [x, y, z] = entry.group_size.unwrap_or_default();
    *properties = ze_kernel_properties_t {
        numKernelArgs: entry.parameters.len() as u32,
        requiredGroupSizeX: x,
        requiredGroupSizeY: y,
        requiredGroupSizeZ: z,
        requiredNumSubGroups: 0,
        requiredSubgroupSize: entry.sub_group_size.unwrap_or(0),
        maxSubgroupSize: sub_group,
        maxNumSubgroups: limit.div_ceil(sub_group),
        localMemSize: code.local_memory as u32,
        privateMemSize: code.info(opencl_sys::CL_KERNEL_PRIVATE_MEM_SIZE) as u32,
        spillMemSize: 0,
        uuid: ze_kernel_uuid_t::default(),
        ..*properties
    };
    if !SETTINGS.release.is_oldest() {
        properties
            .fill_extension(|extension: &mut ze_kernel_max_group_size_properties_ext_t| extension.maxGroupSize = limit);
    }
    Ok(())
}

pub fn name(kernel: Handle, size: &mut usize, name: Array<c_char>) -> Outcome {
    name.fill(size, &ffi::c_chars(STATE.lock().kernels.get(kernel)?.entry.name.to_bytes()))
}

/// A launch with the arguments and the group size that the kernel has now.
pub fn launch(state: &mut State, engine: Engine, handle: Handle, count: &ze_group_count_t) -> Outcome<Command> {
    use ze_kernel_indirect_access_flag_t as Indirect;
    require!(!engine.copy_only, "a list of the copy-only group cannot launch kernels");
    let kernel = state.kernels.get(handle)?;
    let module = state.modules.get(kernel.module)?;
    let name = format!("the kernel {:?}", kernel.entry.name);
    require!(
        (module.context, module.device) == (engine.context, engine.device),
        "{name} is of another context or device"
    );
    require!(
        !kernel.entry.shuffles || SETTINGS.release.walks_rows(kernel.group_size),
        "{name} shuffles, but the sub-groups of a group of {:?} do not follow its rows on this release",
        kernel.group_size
    );
    let (mut arguments, mut allocations, mut local_memory) = (Vec::new(), Vec::new(), 0u64);
    for (index, argument) in kernel.arguments.iter().enumerate() {
        let (argument, allocation) =
            argument.clone().ok_or_else(|| violation!("argument {index} of {name} is not set"))?;
        if let Some(allocation) = allocation {
            let found =
                state.allocations.find(allocation).ok_or_else(|| violation!("argument {index} of {name} was freed"))?;
            found.require_reachable(engine.context, engine.device)?;
            let addressable = found.block.size <= 4 << 30 || module.built.flags.contains(WIDE_ADDRESSING);
            require!(addressable, "argument {index} of {name} is over 4 GiB, which needs {WIDE_ADDRESSING}");
            allocations.push(allocation);
        }
        if let Argument::Local(size) = argument {
            local_memory = local_memory.next_multiple_of(16) + u64::from(size as u32);
        }
        arguments.push(argument);
    }
    // Intel's driver rounds what the launch sizes up to whole KiB.
    if kernel.code.local_memory + local_memory.next_multiple_of(1024) > driver::runtime()?.local_memory.into() {
        return Err(ze_result_t::ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY);
    }
    let kinds = [
        Indirect::ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE,
        Indirect::ZE_KERNEL_INDIRECT_ACCESS_FLAG_HOST,
        Indirect::ZE_KERNEL_INDIRECT_ACCESS_FLAG_SHARED,
    ];
    let launch = Launch {
        kernel: handle,
        name,
        code: kernel.code.clone(),
        arguments,
        group_size: kernel.group_size.map(|size| size as usize),
        group_count: [count.groupCountX, count.groupCountY, count.groupCountZ].map(|count| count as usize),
        indirect: kinds.map(|kind| kernel.indirect_access & kind.0 != 0),
    };
    Ok(Command { allocations, ..Command::new(Action::Launch(launch)) })
}
