use crate::ffi::{self, Array, Tagged};
use crate::objects::Handle;
use crate::settings::SETTINGS;
use crate::{Outcome, opencl, system};
use level_zero_sys::*;
use std::ffi::{c_char, c_void};

pub fn runtime() -> Outcome<&'static opencl::Runtime> {
    opencl::runtime().ok_or(ze_result_t::ZE_RESULT_ERROR_UNINITIALIZED)
}

pub fn check(driver: Handle) -> Outcome {
    require!(driver == Handle::DRIVER, "{driver} is no driver");
    Ok(())
}

pub fn init(flags: ze_init_flags_t) -> Outcome {
    if flags == ze_init_flag_t::ZE_INIT_FLAG_VPU_ONLY.0 {
        return Err(ze_result_t::ZE_RESULT_ERROR_UNINITIALIZED);
    }
    runtime()?;
    system::catch_faults();
    Ok(())
}

pub fn init_drivers(
    count: &mut u32,
    drivers: Array<ze_driver_handle_t>,
    desc: &mut ze_init_driver_type_desc_t,
) -> Outcome {
    desc.check_tag()?;
    if desc.flags & ze_init_driver_type_flag_t::ZE_INIT_DRIVER_TYPE_FLAG_GPU.0 == 0 {
        return drivers.fill(count, &[]);
    }
    init(0)?;
    get(count, drivers)
}

pub fn get(count: &mut u32, drivers: Array<ze_driver_handle_t>) -> Outcome {
    drivers.fill(count, &[Handle::DRIVER.raw()])
}

pub fn api_version(driver: Handle, version: &mut ze_api_version_t) -> Outcome {
    check(driver)?;
    *version = ze_api_version_t(make_version(1, SETTINGS.release.api_minor));
    Ok(())
}

pub fn properties(driver: Handle, properties: &mut ze_driver_properties_t) -> Outcome {
    check(driver)?;
    // The loader makes this call itself, with no `stype`.
    properties.uuid.id = *b"ze-cpu-driver\0\0\0";
    properties.driverVersion = 0x0103_0000 + SETTINGS.release.build;
    Ok(())
}

pub fn extensions(driver: Handle, count: &mut u32, extensions: Array<ze_driver_extension_properties_t>) -> Outcome {
    check(driver)?;
    let mut names: Vec<&[u8]> =
        vec![ZE_FLOAT_ATOMICS_EXT_NAME, ZE_RELAXED_ALLOCATION_LIMITS_EXP_NAME, ZE_SUBGROUPS_EXT_NAME];
    if !SETTINGS.release.is_oldest() {
        names.extend::<[&[u8]; 2]>([ZE_DEVICE_IP_VERSION_EXT_NAME, ZE_KERNEL_MAX_GROUP_SIZE_PROPERTIES_EXT_NAME]);
    }
    if SETTINGS.release.lists_the_replay_extension() {
        names.push(ZE_IMMEDIATE_COMMAND_LIST_APPEND_EXP_NAME);
    }
    let describe = |name| ze_driver_extension_properties_t { name: ffi::name(name), version: make_version(1, 0) };
    extensions.fill(count, &names.into_iter().map(describe).collect::<Vec<_>>())
}

pub fn extension_function(driver: Handle, _name: *const c_char, _function: &mut *mut c_void) -> Outcome {
    check(driver)?;
    Err(ze_result_t::ZE_RESULT_ERROR_INVALID_ARGUMENT)
}

pub fn last_error(driver: Handle, text: &mut *const c_char) -> Outcome {
    check(driver)?;
    *text = c"".as_ptr();
    Ok(())
}
