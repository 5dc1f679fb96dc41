//! `.ze_info`: what a driver must know to start each kernel.

use serde::Deserialize;

#[derive(Deserialize)]
pub(super) struct Info {
    #[serde(default)]
    pub(super) kernels: Vec<KernelInfo>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct KernelInfo {
    pub name: String,
    pub user_attributes: Attributes,
    pub execution_env: Environment,
    /// The items of the data that all threads get.
    pub payload_arguments: Vec<Item>,
    pub per_thread_payload_arguments: Vec<Item>,
    pub binding_table_indices: Vec<Binding>,
    pub per_thread_memory_buffers: Vec<ThreadMemory>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Attributes {
    /// The driver only asks whether it is there, and takes the order from the [`Environment`].
    pub intel_reqd_workgroup_walk_order: Option<[usize; 3]>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Environment {
    pub simd_size: usize,
    pub grf_count: usize,
    pub slm_size: usize,
    /// 1 if the driver adds `slm_size` to the offsets of the local memory that a launch sizes. Otherwise the code does.
    pub slm_alloc_mode: u8,
    pub spill_size: usize,
    pub inline_data_payload_size: usize,
    pub offset_to_skip_per_thread_data_load: usize,
    pub work_group_walk_order_dimensions: Option<[usize; 3]>,
    pub require_implicit_arg_buffer: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Item {
    pub arg_type: String,
    pub offset: usize,
    pub size: usize,
    pub arg_index: Option<usize>,
    /// Where the item starts in an argument that is passed in pieces.
    pub source_offset: usize,
    pub addrmode: Option<Addressing>,
    pub slm_alignment: Option<usize>,
    pub bti_value: Option<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Addressing {
    Stateless,
    Stateful,
    Bindless,
    Slm,
}

#[derive(Deserialize)]
pub(crate) struct Binding {
    pub bti_value: u32,
    pub arg_index: usize,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct ThreadMemory {
    #[serde(rename = "type")]
    pub kind: String,
    pub size: usize,
    pub slot: usize,
    /// Whether `size` is for each work-item.
    pub is_simt_thread: bool,
}

impl KernelInfo {
    fn thread_memory(&self, kind: &str, slot: usize) -> usize {
        let lanes = |memory: &ThreadMemory| if memory.is_simt_thread { self.execution_env.simd_size } else { 1 };
        let buffers = self.per_thread_memory_buffers.iter().filter(|memory| memory.kind == kind && memory.slot == slot);
        buffers.map(|memory| memory.size * lanes(memory)).sum()
    }

    /// What Intel's driver gives each thread in one of its two scratch surfaces.
    pub fn scratch_bytes(&self, slot: usize) -> usize {
        match self.thread_memory("scratch", slot) {
            0 => 0,
            declared => declared.next_power_of_two().max(64),
        }
    }

    /// The private memory that each thread has in global memory.
    pub fn private_bytes(&self) -> usize {
        self.thread_memory("global", 0)
    }

    pub fn local_id_bytes(&self) -> usize {
        self.per_thread_payload_arguments.iter().map(|item| item.offset + item.size).max().unwrap_or(0)
    }
}
