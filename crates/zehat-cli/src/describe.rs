//! A device's limits and features, as text and as JSON.

use serde_json::{Value, json};
use zehat::Device;
use zehat::backend::{DeviceKind, Format};

use crate::output::table;

pub fn heading(device: &Device) -> String {
    format!("{}  {}", device.id(), device.name())
}

pub fn details(device: &Device) -> String {
    let [x, y, z] = device.max_group_dimensions();
    let sub_groups: Vec<_> = device.sub_group_sizes().iter().map(u32::to_string).collect();
    let features = |wanted: bool| {
        let names: Vec<_> = features(device).filter_map(|(name, has)| (has == wanted).then_some(name)).collect();
        names.join(" ")
    };
    let mut rows = vec![
        ("kind", kind(device).to_owned()),
        ("family", device.family().unwrap_or_default().to_owned()),
        ("driver", device.driver_version().to_owned()),
        ("takes", format(device)),
        ("compute units", device.compute_units().to_string()),
        ("memory", format!("{}, up to {} in a buffer", size(device.memory_bytes()), size(device.max_buffer_bytes()))),
        ("local memory", size(device.local_memory_bytes())),
        ("groups", format!("up to {} work-items, within {x} x {y} x {z}", device.max_group_size())),
        ("sub-groups", if sub_groups.is_empty() { "emulated".into() } else { sub_groups.join(", ") }),
        ("has", features(true)),
        ("lacks", features(false)),
    ];
    rows.retain(|(_, value)| !value.is_empty());
    table(&rows)
}

pub fn to_json(device: &Device) -> Value {
    json!({
        "id": device.id(),
        "backend": device.backend(),
        "name": device.name(),
        "kind": kind(device),
        "family": device.family(),
        "vendor_id": device.vendor_id(),
        "uuid": device.uuid().map(|uuid| format!("{:032x}", u128::from_be_bytes(uuid))),
        "driver": device.driver_version(),
        "takes": format(device),
        "compute_units": device.compute_units(),
        "memory_bytes": device.memory_bytes(),
        "max_buffer_bytes": device.max_buffer_bytes(),
        "local_memory_bytes": device.local_memory_bytes(),
        "max_group_size": device.max_group_size(),
        "max_group_dimensions": device.max_group_dimensions(),
        "max_group_count": device.max_group_count(),
        "sub_group_sizes": device.sub_group_sizes(),
        "features": features(device).collect::<Value>(),
    })
}

fn kind(device: &Device) -> &'static str {
    match device.kind() {
        DeviceKind::DiscreteGpu => "discrete GPU",
        DeviceKind::IntegratedGpu => "integrated GPU",
        DeviceKind::Cpu => "CPU",
        _ => "other",
    }
}

fn format(device: &Device) -> String {
    let (major, minor) = device.spirv_version();
    match device.format() {
        Format::SpirV => format!("SPIR-V {major}.{minor}"),
        Format::OpenClC => "OpenCL C".into(),
        Format::ModelText => "model text".into(),
        _ => "Rust".into(),
    }
}

fn features(device: &Device) -> impl Iterator<Item = (&'static str, bool)> {
    [
        ("f64", device.supports_f64()),
        ("native_f16", device.has_native_f16()),
        ("atomics64", device.supports_atomics64()),
        ("native_f32_atomics", device.f32_atomics().global_add),
        ("exact_divide_sqrt", device.has_exact_divide_sqrt()),
        ("native_dot4", device.has_native_dot4()),
        ("matrix_engines", device.matrix_engine_width().is_some()),
        ("block_io", device.supports_block_io()),
        ("large_registers", device.has_large_registers()),
        ("shared_memory", device.supports_shared_memory()),
        ("copy_engine", device.has_copy_engine()),
    ]
    .into_iter()
}

fn size(bytes: u64) -> String {
    indicatif::BinaryBytes(bytes).to_string().replace(".00", "")
}
