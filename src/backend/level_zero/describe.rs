//! A Level Zero device, as the runtime and the compiler see it.

use zehat_compiler::{FloatAtomics, Shuffles, Target};
use zehat_level_zero::__private::Ability;

use crate::backend::family::{self, Family};
use crate::backend::{DeviceInfo, DeviceKind, Format};
use crate::level_zero::{self as ze, Device, Engine};

pub(super) fn describe(device: &Device) -> DeviceInfo {
    let (gpu, driver) = (device.properties(), device.driver());
    let family = Family::identify(gpu.vendor_id(), gpu.device_id(), gpu.ip_version());
    let build = device.intel_build();
    let recent = family.is_some() && family::has_recent_extensions(build);

    // Every family has 16, and it suits most kernels.
    let mut sub_group_sizes = gpu.sub_group_sizes().to_vec();
    sub_group_sizes.sort_by_key(|&size| (size != 16, size));
    let target = Target {
        f64: gpu.has_f64(),
        f16: gpu.has_f16(),
        atomics64: gpu.has_i64_atomics(),
        f32_atomics: float_atomics(gpu.f32_atomics()),
        f64_atomics: float_atomics(gpu.f64_atomics()),
        exact_divide_sqrt: gpu.has_rounded_divide_sqrt(),
        shuffles: if sub_group_sizes.is_empty() { Shuffles::Emulated } else { Shuffles::Intel },
        sub_group_sizes,
        walks_rows: device.is_able(Ability::RowWalk) == Some(true),
        matrix_engine: family.and_then(|family| family.matrix_engine).filter(|_| recent),
        dot4: gpu.has_dp4a() && recent,
        large_registers: family.is_some_and(|family| family.large_registers),
        // With none reported, the first build is refused by name.
        spirv_version: gpu.spirv_version().map_or((1, 2), |(major, minor)| (major as u8, minor as u8)),
        ..Target::default()
    };

    let kind = if gpu.is_integrated() { DeviceKind::IntegratedGpu } else { DeviceKind::DiscreteGpu };
    let (major, minor) = driver.api_version();
    let memory_bytes = gpu.total_memory().max(gpu.max_allocation());
    DeviceInfo {
        vendor_id: gpu.vendor_id(),
        uuid: Some(gpu.uuid()),
        family: family.map(|family| family.name),
        driver_version: format!("{major}.{minor}.{}", build.unwrap_or(driver.version())),
        compute_units: gpu.sub_slices().max(1),
        memory_bytes,
        max_buffer_bytes: if driver.has_relaxed_allocation_limits() { memory_bytes } else { gpu.max_allocation() },
        local_memory_bytes: gpu.max_local_memory().into(),
        max_group_size: gpu.max_group_size(),
        max_group_dimensions: gpu.max_group_shape(),
        max_group_count: gpu.max_group_count(),
        max_argument_bytes: gpu.max_arguments_size(),
        shared_memory: true,
        host_atomics: gpu.has_host_memory_atomics(),
        copy_engine: device.queue_group(Engine::Copy).is_ok_and(|group| !group.computes()),
        target,
        ..DeviceInfo::new(gpu.name(), kind, Format::SpirV)
    }
}

fn float_atomics(atomics: ze::FloatAtomics) -> FloatAtomics {
    let mut native = FloatAtomics::default();
    (native.global_add, native.global_min_max) = (atomics.global_add(), atomics.global_min_max());
    (native.local_add, native.local_min_max) = (atomics.local_add(), atomics.local_min_max());
    native
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[ignore = "needs the rig"]
    fn rig_gpu_each_family_has_its_capabilities() {
        let rig_target = std::env::var("ZEHAT_RIG_TARGET").unwrap();
        let (family, engine) = match rig_target.as_str() {
            "old" => ("dg2", None),
            "dg2" => ("dg2", Some((8, false))),
            family @ ("tgllp" | "mtl") => (family, None),
            family => (family, Some((16, true))),
        };
        let info = describe(&Device::all().unwrap()[0]);
        assert_eq!(info.family, Some(family));
        assert_eq!(info.target.matrix_engine.map(|engine| (engine.width, engine.block_io)), engine);
        assert_eq!(info.target.sub_group_sizes[0], 16);
        assert_eq!(info.target.large_registers, family != "tgllp");
        assert!(info.max_buffer_bytes > 4 << 30);
    }
}
