//! A device's identity, limits and features.

use super::Format;
use crate::model::Target;

/// What sort of processor a device is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DeviceKind {
    /// A GPU with memory of its own.
    DiscreteGpu,
    /// A GPU that shares the host's memory.
    IntegratedGpu,
    /// The host's processors.
    Cpu,
    /// Anything else.
    Other,
}

/// What a backend tells of one device.
#[derive(Clone, Debug)]
pub struct DeviceInfo {
    pub(crate) name: String,
    pub(crate) kind: DeviceKind,
    pub(crate) format: Format,
    /// The PCI vendor, or zero.
    pub(crate) vendor_id: u32,
    /// The same through every API that reaches the device.
    pub(crate) uuid: Option<[u8; 16]>,
    /// An Intel GPU family, such as `dg2`, which picks tuning defaults.
    pub(crate) family: Option<&'static str>,
    pub(crate) driver_version: String,
    pub(crate) compute_units: u32,
    pub(crate) memory_bytes: u64,
    pub(crate) max_buffer_bytes: u64,
    pub(crate) local_memory_bytes: u64,
    pub(crate) max_group_size: u32,
    pub(crate) max_group_dimensions: [u32; 3],
    pub(crate) max_group_count: [u32; 3],
    /// The most bytes of arguments that a kernel can take.
    pub(crate) max_argument_bytes: u32,
    pub(crate) shared_memory: bool,
    pub(crate) copy_engine: bool,
    pub(crate) target: Target,
}

impl DeviceInfo {
    /// A device with modest limits and no optional feature.
    pub fn new(name: impl Into<String>, kind: DeviceKind, format: Format) -> Self {
        Self {
            name: name.into(),
            kind,
            format,
            vendor_id: 0,
            uuid: None,
            family: None,
            driver_version: String::new(),
            compute_units: 1,
            memory_bytes: 1 << 30,
            max_buffer_bytes: 1 << 30,
            local_memory_bytes: 32 << 10,
            max_group_size: 256,
            max_group_dimensions: [256; 3],
            max_group_count: [u32::MAX; 3],
            max_argument_bytes: 1024,
            shared_memory: false,
            copy_engine: false,
            target: Target { spirv_version: (1, 2), ..Target::default() },
        }
    }

    /// The device's own name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What sort of processor it is.
    pub fn kind(&self) -> DeviceKind {
        self.kind
    }

    /// The form in which it takes kernels.
    pub fn format(&self) -> Format {
        self.format
    }

    /// Whether it has [`MemoryKind::Shared`](super::MemoryKind::Shared), and its kernels reach host memory.
    pub fn supports_shared_memory(&self) -> bool {
        self.shared_memory
    }
}
