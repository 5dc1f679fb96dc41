//! The Level Zero calls that have work or state for the simulator. Nearly all go to Intel's driver as well.

mod intel;
mod later;
mod objects;
mod streams;

use std::ffi::{CStr, c_void};
use std::ptr::{NonNull, null_mut};
use std::sync::OnceLock;

use level_zero_sys::ddi::*;
use level_zero_sys::*;

use self::objects::OBJECTS;
use self::streams::{Command, HOST};
use crate::gpu::{self, GPU};
use crate::{array, refuse, stop};

const SUCCESS: ze_result_t = ze_result_t::ZE_RESULT_SUCCESS;

static NATIVE_BINARY: OnceLock<ze_pfnModuleGetNativeBinary_t> = OnceLock::new();

/// Exports each table with some functions wrapped. A body runs `after` the driver has accepted the call, or `before`
/// it gets a call that destroys something, or as a `gate` whose result the call returns unless it is success, or
/// `instead` of the driver.
macro_rules! tables {
    ($($export:ident($table:ident: $type:ty, $version:ident) $extra:block {
        $($field:ident $(since $minor:literal)? ($($argument:ident: $argument_type:ty),*) $when:ident $body:block)*
    })*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $export($version: ze_api_version_t, $table: *mut $type) -> ze_result_t {
            // SAFETY: the loader's own arguments.
            let result = unsafe { intel::fill_table(stringify!($export), $version, $table.cast()) };
            if result != SUCCESS {
                return result;
            }
            $(if true $(&& $version.0 >= make_version(1, $minor))? {
                static INTEL: OnceLock<unsafe extern "C" fn($($argument_type),*) -> ze_result_t> = OnceLock::new();
                #[allow(unused_unsafe, reason = "some bodies follow no pointer")]
                unsafe extern "C" fn wrapper($($argument: $argument_type),*) -> ze_result_t {
                    // SAFETY: the application passes what the specification demands, and the driver has filled in
                    // what a successful call returns.
                    unsafe { tables!(@$when $body, INTEL.wait()($($argument),*)) }
                }
                // SAFETY: the loader passes a table of its version, which has this field.
                let field = unsafe { &mut (*$table).$field };
                if let Some(function) = *field {
                    INTEL.get_or_init(|| function);
                    *field = Some(wrapper);
                }
            })*
            $extra
            result
        }
    )*};
    (@after $body:block, $call:expr) => {{
        let result = $call;
        if result == SUCCESS $body
        result
    }};
    (@before $body:block, $call:expr) => {{
        $body
        $call
    }};
    (@instead $body:block, $call:expr) => {
        $body
    };
    (@gate $body:block, $call:expr) => {
        match $body {
            SUCCESS => $call,
            other => other,
        }
    };
}

type Context = ze_context_handle_t;
type Device = ze_device_handle_t;
type Event = ze_event_handle_t;
type Kernel = ze_kernel_handle_t;
type List = ze_command_list_handle_t;
type Queue = ze_command_queue_handle_t;

/// Appends `work` between its events.
///
/// # Safety
///
/// `waits` must be null, or have `count` events.
unsafe fn append(list: List, work: impl IntoIterator<Item = Command>, signal: Event, count: u32, waits: *mut Event) {
    // SAFETY: the caller's promise.
    let waits = unsafe { array(waits, count as usize) }.iter().map(|event| Command::Wait(event.addr()));
    let signal = (!signal.is_null()).then(|| Command::Signal(signal.addr()));
    objects::append(list.addr(), waits.chain(work).chain(signal));
}

/// # Safety
///
/// The driver must have allocated `size` bytes there, which the host can access.
unsafe fn map_host(start: *mut c_void, size: usize) {
    if let Some(start) = NonNull::new(start.cast()) {
        // SAFETY: it is freed here first, and Level Zero has the application keep off what a command is using.
        unsafe { GPU.lock().memory.map_host(NonNull::slice_from_raw_parts(start, size)) };
    }
}

/// # Safety
///
/// `module` must be live.
unsafe fn native_binary(module: ze_module_handle_t) -> Vec<u8> {
    let Some(Some(get)) = NATIVE_BINARY.get() else { stop("Intel's driver gives no native binaries") };
    let mut size = 0;
    // SAFETY: a live module, and the second call gets as many bytes as the first asks for. Without any, loading fails.
    unsafe {
        get(module, &mut size, null_mut());
        let mut binary = vec![0; size];
        get(module, &mut size, binary.as_mut_ptr());
        binary
    }
}

fn address<T>(pointer: *const T) -> u64 {
    pointer.expose_provenance() as u64
}

fn groups(count: ze_group_count_t) -> [u32; 3] {
    [count.groupCountX, count.groupCountY, count.groupCountZ]
}

tables! {
    zeGetMemProcAddrTable(table: ze_mem_dditable_t, version) {
        refuse!((*table), pfnOpenIpcHandle);
    } {
        pfnAllocDevice(
            context: Context, description: *const ze_device_mem_alloc_desc_t, size: usize, alignment: usize,
            device: Device, start: *mut *mut c_void
        ) after { GPU.lock().memory.allocate_at(address(*start), size) }
        pfnAllocHost(
            context: Context, description: *const ze_host_mem_alloc_desc_t, size: usize, alignment: usize,
            start: *mut *mut c_void
        ) after { map_host(*start, size) }
        pfnAllocShared(
            context: Context, on_device: *const ze_device_mem_alloc_desc_t, on_host: *const ze_host_mem_alloc_desc_t,
            size: usize, alignment: usize, device: Device, start: *mut *mut c_void
        ) after { map_host(*start, size) }
        pfnFree(context: Context, start: *mut c_void) before { GPU.lock().memory.free(address(start)) }
        pfnFreeExt since 3 (context: Context, description: *const ze_memory_free_ext_desc_t, start: *mut c_void) before {
            GPU.lock().memory.free(address(start))
        }
    }

    zeGetModuleProcAddrTable(table: ze_module_dditable_t, version) {
        // SAFETY: the table of every version has this field.
        NATIVE_BINARY.get_or_init(|| unsafe { (*table).pfnGetNativeBinary });
        refuse!((*table), pfnGetGlobalPointer pfnGetFunctionPointer);
    } {
        pfnCreate(
            context: Context, device: Device, description: *const ze_module_desc_t, module: *mut ze_module_handle_t,
            log: *mut ze_module_build_log_handle_t
        ) after {
            let binary = native_binary(*module);
            let loaded = GPU.lock().load(&binary);
            OBJECTS.lock().modules.insert((*module).addr(), loaded);
        }
        pfnDestroy(module: ze_module_handle_t) before {
            let removed = OBJECTS.lock().modules.remove(&module.addr());
            if let Some(Ok(module)) = removed {
                module.unload(&mut GPU.lock().memory);
            }
        }
    }

    zeGetKernelProcAddrTable(table: ze_kernel_dditable_t, version) {} {
        pfnCreate(module: ze_module_handle_t, description: *const ze_kernel_desc_t, kernel: *mut Kernel) after {
            let name = CStr::from_ptr((*description).pKernelName).to_string_lossy();
            let mut objects = OBJECTS.lock();
            let Some(module) = objects.modules.get(&module.addr()) else { stop("a kernel's module does not exist") };
            let launch = module.as_ref().map_err(Clone::clone).and_then(|module| gpu::blank_launch(module, &name));
            objects.kernels.insert((*kernel).addr(), launch);
        }
        pfnDestroy(kernel: Kernel) before { OBJECTS.lock().kernels.remove(&kernel.addr()); }
        pfnSetGroupSize(kernel: Kernel, x: u32, y: u32, z: u32) after {
            objects::change_kernel(kernel.addr(), |launch| launch.group_size = [x, y, z]);
        }
        pfnSetArgumentValue(kernel: Kernel, index: u32, size: usize, value: *const c_void) after {
            let value = array(value.cast(), size);
            objects::change_kernel(kernel.addr(), |launch| gpu::set_argument(launch, index, size, value));
        }
    }

    zeGetKernelExpProcAddrTable(table: ze_kernel_exp_dditable_t, version) {} {
        pfnSetGlobalOffsetExp(kernel: Kernel, x: u32, y: u32, z: u32) after {
            objects::change_kernel(kernel.addr(), |launch| launch.offset = [x, y, z]);
        }
    }

    zeGetCommandListProcAddrTable(table: ze_command_list_dditable_t, version) {
        refuse!(
            (*table),
            pfnAppendMemoryCopyRegion pfnAppendMemoryCopyFromContext pfnAppendImageCopy pfnAppendImageCopyRegion
            pfnAppendImageCopyToMemory pfnAppendImageCopyFromMemory pfnAppendLaunchKernelIndirect
            pfnAppendLaunchMultipleKernelsIndirect pfnAppendQueryKernelTimestamps
        );
        // SAFETY: the loader's own arguments.
        unsafe { later::wrap(version, table) };
    } {
        pfnCreate(context: Context, device: Device, description: *const ze_command_list_desc_t, list: *mut List) after {
            OBJECTS.lock().recorded.insert((*list).addr(), Vec::new());
        }
        pfnDestroy(list: List) before { OBJECTS.lock().recorded.remove(&list.addr()); }
        pfnReset(list: List) after { OBJECTS.lock().recorded.entry(list.addr()).and_modify(Vec::clear); }
        pfnHostSynchronize since 6 (list: List, timeout: u64) gate { streams::wait(list.addr(), timeout) }
        pfnAppendLaunchKernel(
            list: List, kernel: Kernel, range: *const ze_group_count_t, signal: Event, count: u32, waits: *mut Event
        ) after { append(list, [objects::launch(kernel.addr(), groups(*range))], signal, count, waits) }
        pfnAppendLaunchCooperativeKernel(
            list: List, kernel: Kernel, range: *const ze_group_count_t, signal: Event, count: u32, waits: *mut Event
        ) after { append(list, [objects::launch(kernel.addr(), groups(*range))], signal, count, waits) }
        pfnAppendMemoryCopy(
            list: List, to: *mut c_void, from: *const c_void, length: usize, signal: Event, count: u32, waits: *mut Event
        ) after { append(list, [Command::Copy { to: address(to), from: address(from), length }], signal, count, waits) }
        pfnAppendMemoryFill(
            list: List, to: *mut c_void, pattern: *const c_void, pattern_size: usize, length: usize, signal: Event,
            count: u32, waits: *mut Event
        ) after {
            let pattern = array(pattern.cast(), pattern_size).to_vec();
            append(list, [Command::Fill { to: address(to), pattern, length }], signal, count, waits);
        }
        pfnAppendBarrier(list: List, signal: Event, count: u32, waits: *mut Event) after {
            append(list, [], signal, count, waits);
        }
        pfnAppendMemoryRangesBarrier(
            list: List, ranges: u32, sizes: *const usize, starts: *mut *const c_void, signal: Event, count: u32,
            waits: *mut Event
        ) after { append(list, [], signal, count, waits) }
        // The simulator has no clock.
        pfnAppendWriteGlobalTimestamp(list: List, to: *mut u64, signal: Event, count: u32, waits: *mut Event) after {
            append(list, [Command::Fill { to: address(to), pattern: vec![0], length: 8 }], signal, count, waits);
        }
        pfnAppendWaitOnEvents(list: List, count: u32, waits: *mut Event) after { append(list, [], null_mut(), count, waits) }
        pfnAppendSignalEvent(list: List, signal: Event) after { append(list, [], signal, 0, null_mut()) }
        pfnAppendEventReset(list: List, event: Event) after {
            append(list, [Command::Reset(event.addr())], null_mut(), 0, null_mut());
        }
    }

    zeGetCommandListExpProcAddrTable(table: ze_command_list_exp_dditable_t, version) {
        refuse!((*table), pfnCreateCloneExp pfnUpdateMutableCommandsExp);
    } {
        pfnImmediateAppendCommandListsExp(
            list: List, closed_count: u32, closed: *mut List, signal: Event, count: u32, waits: *mut Event
        ) after {
            let commands = objects::replay(array(closed, closed_count as usize).iter().map(|list| list.addr()));
            append(list, commands, signal, count, waits);
        }
    }

    zeGetCommandQueueProcAddrTable(table: ze_command_queue_dditable_t, version) {} {
        pfnExecuteCommandLists(queue: Queue, count: u32, lists: *mut List, fence: ze_fence_handle_t) after {
            let commands = objects::replay(array(lists, count as usize).iter().map(|list| list.addr()));
            streams::submit(queue.addr(), commands.into_iter().chain([Command::Signal(fence.addr())]));
        }
        pfnSynchronize(queue: Queue, timeout: u64) gate { streams::wait(queue.addr(), timeout) }
    }

    zeGetFenceProcAddrTable(table: ze_fence_dditable_t, version) {} {
        pfnHostSynchronize(fence: ze_fence_handle_t, timeout: u64) gate { streams::wait(fence.addr(), timeout) }
        pfnQueryStatus(fence: ze_fence_handle_t) gate { streams::wait(fence.addr(), 0) }
    }

    zeGetEventProcAddrTable(table: ze_event_dditable_t, version) {} {
        pfnDestroy(event: Event) before { streams::submit(HOST, [Command::Reset(event.addr())]) }
        pfnHostReset(event: Event) after { streams::submit(HOST, [Command::Reset(event.addr())]) }
        pfnHostSignal(event: Event) after { streams::submit(HOST, [Command::Signal(event.addr())]) }
        pfnHostSynchronize(event: Event, timeout: u64) gate { streams::wait(event.addr(), timeout) }
        pfnQueryStatus(event: Event) gate { streams::wait(event.addr(), 0) }
        // The simulator has no clock, and on some families the driver would wait for the times that a GPU writes.
        pfnQueryKernelTimestamp(event: Event, times: *mut ze_kernel_timestamp_result_t) instead {
            times.write(ze_kernel_timestamp_result_t::default());
            if streams::is_signalled(event.addr()) { SUCCESS } else { ze_result_t::ZE_RESULT_NOT_READY }
        }
    }
}
