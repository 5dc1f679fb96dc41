//! Raw Level Zero calls with no protection at all, since the tests' business is to misuse them.

use crate::{rig, ze_cpu};
use level_zero_sys::*;
use std::ffi::{CStr, c_void};
use std::ptr::{null, null_mut};
use std::sync::LazyLock;
use std::time::Duration;

// SAFETY: the rig provides Intel's loader.
pub static API: LazyLock<Api> = LazyLock::new(|| unsafe { Api::load() }.expect("Intel's loader"));

pub const SUCCESS: ze_result_t = ze_result_t::ZE_RESULT_SUCCESS;
pub const NOT_READY: ze_result_t = ze_result_t::ZE_RESULT_NOT_READY;
pub const FOREVER: u64 = u64::MAX;
pub const POISON: u32 = 0xa5a5_a5a5;

/// Makes a call and gives its result. `name?` is for a function that an old loader may lack.
macro_rules! ze {
    ($name:ident? ($($argument:expr),*)) => { ze!(@ $crate::gpu::API.$name.unwrap(), $($argument),*) };
    ($name:ident ($($argument:expr),*)) => { ze!(@ $crate::gpu::API.$name, $($argument),*) };
    (@ $function:expr, $($argument:expr),*) => {
        // SAFETY: pointers are valid; every other misuse is one that the driver under test refuses.
        unsafe { $function($($argument),*) }
    };
}

/// Makes a call that must succeed.
macro_rules! ok {
    ($($call:tt)*) => { assert_eq!(ze!($($call)*), $crate::gpu::SUCCESS, stringify!($($call)*)) };
}

/// Makes a call whose last argument receives a handle or a pointer.
macro_rules! made {
    ($name:ident($($argument:expr),*)) => {{
        let mut made = std::ptr::null_mut();
        ok!($name($($argument,)* &mut made));
        made
    }};
}

/// A struct with its tag and the given fields.
macro_rules! tagged {
    ($type:ident, $tag:ident $(, $field:ident: $value:expr)*) => {
        $type { stype: ze_structure_type_t::$tag, $($field: $value,)* ..Default::default() }
    };
}

pub type List = ze_command_list_handle_t;
pub type Event = ze_event_handle_t;
pub type Kernel = ze_kernel_handle_t;
pub type Memory = *mut c_void;

/// Runs `body` in a process of its own, on a new context.
#[track_caller]
pub fn with(variables: &[(&str, &str)], body: impl FnOnce(Gpu)) {
    rig::isolate(variables, || body(Gpu::new(0)));
}

/// Asserts that `body` ends its process with a violation that mentions `message`.
#[track_caller]
pub fn assert_fatal(variables: &[(&str, &str)], message: &str, body: impl FnOnce(Gpu)) {
    if let Some(child) = rig::isolated(variables, || body(Gpu::new(0))) {
        let reported =
            child.stderr.lines().any(|line| line.starts_with("ze-cpu-driver: violation") && line.contains(message));
        assert!(reported && !child.status.success(), "expected `{message}` from {child:#?}");
    }
}

/// Asserts that `misuse` gives exactly one violation, which mentions `message`.
#[track_caller]
pub fn assert_reports<T>(message: &str, misuse: impl FnOnce() -> T) {
    ze_cpu::collect_violations();
    misuse();
    let violations = ze_cpu::take_violations();
    assert!(matches!(&violations[..], [only] if only.contains(message)), "expected `{message}`, got {violations:?}");
}

/// `kernels.spvasm` as SPIR-V of that version.
pub fn spirv(version: &str) -> Vec<u8> {
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/driver/kernels.spvasm");
    let path = format!("{}/kernels-{}.spv", env!("CARGO_TARGET_TMPDIR"), std::process::id());
    let mut assembler = rig::tool("spirv-as");
    rig::run(assembler.args(["--target-env", &format!("spv{version}"), source, "-o", &path]), Duration::from_secs(60))
        .assert_success();
    let bytes = std::fs::read(&path).unwrap();
    std::fs::remove_file(path).unwrap();
    bytes
}

pub fn peek(memory: Memory, index: isize) -> u32 {
    // SAFETY: the memory is the driver's, which catches a read that it forbids.
    unsafe { memory.cast::<u32>().offset(index).read_volatile() }
}

pub fn poke(memory: Memory, index: isize, value: u32) {
    // SAFETY: the memory is the driver's, which catches a write that it forbids.
    unsafe { memory.cast::<u32>().offset(index).write_volatile(value) }
}

pub fn set<T>(kernel: Kernel, index: u32, value: T) -> ze_result_t {
    ze!(zeKernelSetArgumentValue(kernel, index, size_of::<T>(), (&raw const value).cast()))
}

pub fn launch(list: List, kernel: Kernel, groups: u32, signal: Event) -> ze_result_t {
    let count = ze_group_count_t { groupCountX: groups, groupCountY: 1, groupCountZ: 1 };
    ze!(zeCommandListAppendLaunchKernel(list, kernel, &count, signal, 0, null_mut()))
}

/// Appends `memory[index] = value`, by the kernel `store`.
pub fn store(list: List, kernel: Kernel, memory: Memory, index: i64, value: u32) {
    assert_eq!([set(kernel, 0, memory), set(kernel, 1, index), set(kernel, 2, value)], [SUCCESS; 3]);
    assert_eq!(launch(list, kernel, 1, null_mut()), SUCCESS);
}

/// Appends a fill of the first word.
pub fn fill(list: List, memory: Memory, value: u32, signal: Event, waits: &[Event]) {
    let (count, waits) = (waits.len() as u32, waits.as_ptr().cast_mut());
    ok!(zeCommandListAppendMemoryFill(list, memory, (&raw const value).cast(), 4, 4, signal, count, waits));
}

pub fn copy(list: List, to: Memory, from: Memory, size: usize) -> ze_result_t {
    ze!(zeCommandListAppendMemoryCopy(list, to, from, size, null_mut(), 0, null_mut()))
}

pub fn finish(list: List) {
    ok!(zeCommandListHostSynchronize?(list, FOREVER));
}

#[derive(Clone, Copy)]
pub struct Gpu {
    pub driver: ze_driver_handle_t,
    pub device: ze_device_handle_t,
    pub context: ze_context_handle_t,
}

impl Gpu {
    pub fn new(index: usize) -> Self {
        ok!(zeInit(0));
        let driver = made!(zeDriverGet(&mut 1));
        let (mut count, mut devices) = (8, [null_mut(); 8]);
        ok!(zeDeviceGet(driver, &mut count, devices.as_mut_ptr()));
        let context = made!(zeContextCreate(driver, &tagged!(ze_context_desc_t, ZE_STRUCTURE_TYPE_CONTEXT_DESC)));
        Self { driver, device: devices[..count as usize][index], context }
    }

    pub fn try_device_memory(self, size: usize, extension: *const c_void) -> Result<Memory, ze_result_t> {
        let desc = tagged!(ze_device_mem_alloc_desc_t, ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC, pNext: extension);
        let mut memory = null_mut();
        match ze!(zeMemAllocDevice(self.context, &desc, size, 0, self.device, &mut memory)) {
            SUCCESS => Ok(memory),
            code => Err(code),
        }
    }

    pub fn device_memory(self, size: usize) -> Memory {
        self.try_device_memory(size, null()).unwrap()
    }

    pub fn host_memory(self, size: usize) -> Memory {
        made!(zeMemAllocHost(
            self.context,
            &tagged!(ze_host_mem_alloc_desc_t, ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC),
            size,
            0
        ))
    }

    pub fn shared_memory(self, size: usize) -> Memory {
        let device = tagged!(ze_device_mem_alloc_desc_t, ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC);
        let host = tagged!(ze_host_mem_alloc_desc_t, ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC);
        made!(zeMemAllocShared(self.context, &device, &host, size, 0, self.device))
    }

    pub fn queue_desc(ordinal: u32, in_order: bool) -> ze_command_queue_desc_t {
        let flags = if in_order { ze_command_queue_flag_t::ZE_COMMAND_QUEUE_FLAG_IN_ORDER.0 } else { 0 };
        tagged!(ze_command_queue_desc_t, ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC, ordinal: ordinal, flags: flags)
    }

    pub fn immediate(self, ordinal: u32, in_order: bool) -> List {
        made!(zeCommandListCreateImmediate(self.context, self.device, &Self::queue_desc(ordinal, in_order)))
    }

    pub fn in_order(self) -> List {
        self.immediate(0, true)
    }

    /// A closed list of what `record` appends.
    pub fn recorded(self, in_order: bool, record: impl FnOnce(List)) -> List {
        let flags = if in_order { ze_command_list_flag_t::ZE_COMMAND_LIST_FLAG_IN_ORDER.0 } else { 0 };
        let desc = tagged!(ze_command_list_desc_t, ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC, flags: flags);
        let list = made!(zeCommandListCreate(self.context, self.device, &desc));
        record(list);
        ok!(zeCommandListClose(list));
        list
    }

    pub fn queue_and_fence(self) -> (ze_command_queue_handle_t, ze_fence_handle_t) {
        let queue = made!(zeCommandQueueCreate(self.context, self.device, &Self::queue_desc(0, false)));
        (queue, made!(zeFenceCreate(queue, &tagged!(ze_fence_desc_t, ZE_STRUCTURE_TYPE_FENCE_DESC))))
    }

    /// A pool of two events that are visible to the host and have timestamps.
    pub fn pool(self) -> ze_event_pool_handle_t {
        let flags = ze_event_pool_flag_t::ZE_EVENT_POOL_FLAG_HOST_VISIBLE.0
            | ze_event_pool_flag_t::ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP.0;
        let desc = tagged!(ze_event_pool_desc_t, ZE_STRUCTURE_TYPE_EVENT_POOL_DESC, flags: flags, count: 2);
        made!(zeEventPoolCreate(self.context, &desc, 0, null_mut()))
    }

    pub fn event(self) -> Event {
        made!(zeEventCreate(self.pool(), &tagged!(ze_event_desc_t, ZE_STRUCTURE_TYPE_EVENT_DESC)))
    }

    /// The error has the build log.
    pub fn build(self, format: ze_module_format_t, input: &[u8]) -> Result<ze_module_handle_t, (ze_result_t, String)> {
        let desc = tagged!(ze_module_desc_t, ZE_STRUCTURE_TYPE_MODULE_DESC, format: format, inputSize: input.len(), pInputModule: input.as_ptr());
        let (mut module, mut log, mut size) = (null_mut(), null_mut(), 0);
        let code = ze!(zeModuleCreate(self.context, self.device, &desc, &mut module, &mut log));
        ok!(zeModuleBuildLogGetString(log, &mut size, null_mut()));
        let mut text = vec![0u8; size];
        ok!(zeModuleBuildLogGetString(log, &mut size, text.as_mut_ptr().cast()));
        ok!(zeModuleBuildLogDestroy(log));
        if code == SUCCESS { Ok(module) } else { Err((code, String::from_utf8(text).unwrap())) }
    }

    pub fn module(self) -> ze_module_handle_t {
        self.build(ze_module_format_t::ZE_MODULE_FORMAT_IL_SPIRV, &spirv("1.2")).unwrap()
    }

    pub fn kernel(self, name: &CStr) -> Kernel {
        kernel_of(self.module(), name)
    }

    /// The first `N` words of any memory, by a copy.
    pub fn words<const N: usize>(self, memory: Memory) -> [u32; N] {
        let (list, mut words) = (self.in_order(), [0; N]);
        assert_eq!(copy(list, (&raw mut words).cast(), memory, 4 * N), SUCCESS);
        finish(list);
        ok!(zeCommandListDestroy(list));
        words
    }
}

pub fn kernel_of(module: ze_module_handle_t, name: &CStr) -> Kernel {
    made!(zeKernelCreate(module, &tagged!(ze_kernel_desc_t, ZE_STRUCTURE_TYPE_KERNEL_DESC, pKernelName: name.as_ptr())))
}
