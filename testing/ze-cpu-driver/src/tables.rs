//! The tables that Intel's loader asks a driver to fill. It refuses functions that are left out by itself.
#![allow(non_snake_case)]

use crate::api::*;
use crate::ffi::FromRaw;
use crate::settings::SETTINGS;
use crate::{call, control};
use level_zero_sys::ddi::*;
use level_zero_sys::*;
use std::ffi::{c_char, c_void};

/// Whether to offer a function of API 1.`minor`. An older loader's table has no room for it.
fn offers(minor: u16, loader: ze_api_version_t) -> bool {
    SETTINGS.release.has_functions_of(minor) && loader.0 >= make_version(1, minor)
}

macro_rules! tables {
    ($($export:ident($table:ty) {
        $($field:ident $(since $minor:literal)? = $file:ident::$body:ident as $name:ident($($argument:ident: $type:ty),*);)*
    })*) => {
        /// The C name of each function that the driver has.
        pub fn functions() -> impl Iterator<Item = &'static str> {
            [$($(stringify!($name),)*)*].into_iter()
        }

        $(
            #[unsafe(no_mangle)]
            unsafe extern "C" fn $export(_loader: ze_api_version_t, table: *mut $table) -> ze_result_t {
                control::start();
                $(
                    unsafe extern "C" fn $name($($argument: $type),*) -> ze_result_t {
                        // SAFETY: the application passes what the specification demands of each argument.
                        call::enter(stringify!($name), || $file::$body($(unsafe { FromRaw::from_raw($argument) }?),*))
                    }
                    if true $(&& offers($minor, _loader))? {
                        // SAFETY: the loader passes a table of its version, which has this field.
                        unsafe { (*table).$field = Some($name) };
                    }
                )*
                ze_result_t::ZE_RESULT_SUCCESS
            }
        )*
    };
}

tables! {
    zeGetGlobalProcAddrTable(ze_global_dditable_t) {
        pfnInit = driver::init as zeInit(flags: ze_init_flags_t);
        pfnInitDrivers since 10 = driver::init_drivers as zeInitDrivers(
            pCount: *mut u32, phDrivers: *mut ze_driver_handle_t, desc: *mut ze_init_driver_type_desc_t);
    }
    zeGetDriverProcAddrTable(ze_driver_dditable_t) {
        pfnGet = driver::get as zeDriverGet(pCount: *mut u32, phDrivers: *mut ze_driver_handle_t);
        pfnGetApiVersion = driver::api_version as zeDriverGetApiVersion(
            hDriver: ze_driver_handle_t, version: *mut ze_api_version_t);
        pfnGetProperties = driver::properties as zeDriverGetProperties(
            hDriver: ze_driver_handle_t, pDriverProperties: *mut ze_driver_properties_t);
        pfnGetExtensionProperties = driver::extensions as zeDriverGetExtensionProperties(
            hDriver: ze_driver_handle_t, pCount: *mut u32, pExtensionProperties: *mut ze_driver_extension_properties_t);
        pfnGetExtensionFunctionAddress = driver::extension_function as zeDriverGetExtensionFunctionAddress(
            hDriver: ze_driver_handle_t, name: *const c_char, ppFunctionAddress: *mut *mut c_void);
        pfnGetLastErrorDescription since 6 = driver::last_error as zeDriverGetLastErrorDescription(
            hDriver: ze_driver_handle_t, ppString: *mut *const c_char);
    }
    zeGetDeviceProcAddrTable(ze_device_dditable_t) {
        pfnGet = device::get as zeDeviceGet(
            hDriver: ze_driver_handle_t, pCount: *mut u32, phDevices: *mut ze_device_handle_t);
        pfnGetSubDevices = device::sub_devices as zeDeviceGetSubDevices(
            hDevice: ze_device_handle_t, pCount: *mut u32, phSubdevices: *mut ze_device_handle_t);
        pfnGetProperties = device::properties as zeDeviceGetProperties(
            hDevice: ze_device_handle_t, pDeviceProperties: *mut ze_device_properties_t);
        pfnGetComputeProperties = device::compute_properties as zeDeviceGetComputeProperties(
            hDevice: ze_device_handle_t, pComputeProperties: *mut ze_device_compute_properties_t);
        pfnGetModuleProperties = device::module_properties as zeDeviceGetModuleProperties(
            hDevice: ze_device_handle_t, pModuleProperties: *mut ze_device_module_properties_t);
        pfnGetCommandQueueGroupProperties = device::queue_groups as zeDeviceGetCommandQueueGroupProperties(
            hDevice: ze_device_handle_t, pCount: *mut u32,
            pCommandQueueGroupProperties: *mut ze_command_queue_group_properties_t);
        pfnGetMemoryProperties = device::memories as zeDeviceGetMemoryProperties(
            hDevice: ze_device_handle_t, pCount: *mut u32, pMemProperties: *mut ze_device_memory_properties_t);
        pfnGetMemoryAccessProperties = device::memory_access as zeDeviceGetMemoryAccessProperties(
            hDevice: ze_device_handle_t, pMemAccessProperties: *mut ze_device_memory_access_properties_t);
        pfnGetCacheProperties = device::caches as zeDeviceGetCacheProperties(
            hDevice: ze_device_handle_t, pCount: *mut u32, pCacheProperties: *mut ze_device_cache_properties_t);
        pfnCanAccessPeer = device::can_access_peer as zeDeviceCanAccessPeer(
            hDevice: ze_device_handle_t, hPeerDevice: ze_device_handle_t, value: *mut ze_bool_t);
        pfnGetStatus = device::status as zeDeviceGetStatus(hDevice: ze_device_handle_t);
        pfnGetGlobalTimestamps = device::global_timestamps as zeDeviceGetGlobalTimestamps(
            hDevice: ze_device_handle_t, hostTimestamp: *mut u64, deviceTimestamp: *mut u64);
    }
    zeGetContextProcAddrTable(ze_context_dditable_t) {
        pfnCreate = context::create as zeContextCreate(
            hDriver: ze_driver_handle_t, desc: *const ze_context_desc_t, phContext: *mut ze_context_handle_t);
        pfnCreateEx = context::create_ex as zeContextCreateEx(
            hDriver: ze_driver_handle_t, desc: *const ze_context_desc_t, numDevices: u32,
            phDevices: *mut ze_device_handle_t, phContext: *mut ze_context_handle_t);
        pfnDestroy = context::destroy as zeContextDestroy(hContext: ze_context_handle_t);
        pfnGetStatus = context::status as zeContextGetStatus(hContext: ze_context_handle_t);
        pfnMakeMemoryResident = memory::make_resident as zeContextMakeMemoryResident(
            hContext: ze_context_handle_t, hDevice: ze_device_handle_t, ptr: *mut c_void, size: usize);
        pfnEvictMemory = memory::evict as zeContextEvictMemory(
            hContext: ze_context_handle_t, hDevice: ze_device_handle_t, ptr: *mut c_void, size: usize);
    }
    zeGetMemProcAddrTable(ze_mem_dditable_t) {
        pfnAllocShared = memory::allocate_shared as zeMemAllocShared(
            hContext: ze_context_handle_t, device_desc: *const ze_device_mem_alloc_desc_t,
            host_desc: *const ze_host_mem_alloc_desc_t, size: usize, alignment: usize, hDevice: ze_device_handle_t,
            pptr: *mut *mut c_void);
        pfnAllocDevice = memory::allocate_device as zeMemAllocDevice(
            hContext: ze_context_handle_t, device_desc: *const ze_device_mem_alloc_desc_t, size: usize,
            alignment: usize, hDevice: ze_device_handle_t, pptr: *mut *mut c_void);
        pfnAllocHost = memory::allocate_host as zeMemAllocHost(
            hContext: ze_context_handle_t, host_desc: *const ze_host_mem_alloc_desc_t, size: usize, alignment: usize,
            pptr: *mut *mut c_void);
        pfnFree = memory::free as zeMemFree(hContext: ze_context_handle_t, ptr: *mut c_void);
        pfnGetAllocProperties = memory::properties as zeMemGetAllocProperties(
            hContext: ze_context_handle_t, ptr: *const c_void,
            pMemAllocProperties: *mut ze_memory_allocation_properties_t, phDevice: *mut ze_device_handle_t);
        pfnGetAddressRange = memory::address_range as zeMemGetAddressRange(
            hContext: ze_context_handle_t, ptr: *const c_void, pBase: *mut *mut c_void, pSize: *mut usize);
    }
    zeGetCommandQueueProcAddrTable(ze_command_queue_dditable_t) {
        pfnCreate = queue::create as zeCommandQueueCreate(
            hContext: ze_context_handle_t, hDevice: ze_device_handle_t, desc: *const ze_command_queue_desc_t,
            phCommandQueue: *mut ze_command_queue_handle_t);
        pfnDestroy = queue::destroy as zeCommandQueueDestroy(hCommandQueue: ze_command_queue_handle_t);
        pfnExecuteCommandLists = queue::execute as zeCommandQueueExecuteCommandLists(
            hCommandQueue: ze_command_queue_handle_t, numCommandLists: u32,
            phCommandLists: *mut ze_command_list_handle_t, hFence: ze_fence_handle_t);
        pfnSynchronize = queue::synchronize as zeCommandQueueSynchronize(
            hCommandQueue: ze_command_queue_handle_t, timeout: u64);
    }
    zeGetFenceProcAddrTable(ze_fence_dditable_t) {
        pfnCreate = queue::create_fence as zeFenceCreate(
            hCommandQueue: ze_command_queue_handle_t, desc: *const ze_fence_desc_t, phFence: *mut ze_fence_handle_t);
        pfnDestroy = queue::destroy_fence as zeFenceDestroy(hFence: ze_fence_handle_t);
        pfnHostSynchronize = queue::synchronize_fence as zeFenceHostSynchronize(
            hFence: ze_fence_handle_t, timeout: u64);
        pfnQueryStatus = queue::query_fence as zeFenceQueryStatus(hFence: ze_fence_handle_t);
        pfnReset = queue::reset_fence as zeFenceReset(hFence: ze_fence_handle_t);
    }
    zeGetCommandListProcAddrTable(ze_command_list_dditable_t) {
        pfnCreate = list::create as zeCommandListCreate(
            hContext: ze_context_handle_t, hDevice: ze_device_handle_t, desc: *const ze_command_list_desc_t,
            phCommandList: *mut ze_command_list_handle_t);
        pfnCreateImmediate = list::create_immediate as zeCommandListCreateImmediate(
            hContext: ze_context_handle_t, hDevice: ze_device_handle_t, altdesc: *const ze_command_queue_desc_t,
            phCommandList: *mut ze_command_list_handle_t);
        pfnDestroy = list::destroy as zeCommandListDestroy(hCommandList: ze_command_list_handle_t);
        pfnClose = list::close as zeCommandListClose(hCommandList: ze_command_list_handle_t);
        pfnReset = list::reset as zeCommandListReset(hCommandList: ze_command_list_handle_t);
        pfnHostSynchronize since 6 = list::synchronize as zeCommandListHostSynchronize(
            hCommandList: ze_command_list_handle_t, timeout: u64);
        pfnIsImmediate since 9 = list::is_immediate as zeCommandListIsImmediate(
            hCommandList: ze_command_list_handle_t, pIsImmediate: *mut ze_bool_t);
        pfnAppendBarrier = append::barrier as zeCommandListAppendBarrier(
            hCommandList: ze_command_list_handle_t, hSignalEvent: ze_event_handle_t, numWaitEvents: u32,
            phWaitEvents: *mut ze_event_handle_t);
        pfnAppendMemoryCopy = append::copy as zeCommandListAppendMemoryCopy(
            hCommandList: ze_command_list_handle_t, dstptr: *mut c_void, srcptr: *const c_void, size: usize,
            hSignalEvent: ze_event_handle_t, numWaitEvents: u32, phWaitEvents: *mut ze_event_handle_t);
        pfnAppendMemoryFill = append::fill as zeCommandListAppendMemoryFill(
            hCommandList: ze_command_list_handle_t, ptr: *mut c_void, pattern: *const c_void, pattern_size: usize,
            size: usize, hSignalEvent: ze_event_handle_t, numWaitEvents: u32, phWaitEvents: *mut ze_event_handle_t);
        pfnAppendMemoryPrefetch = append::prefetch as zeCommandListAppendMemoryPrefetch(
            hCommandList: ze_command_list_handle_t, ptr: *const c_void, size: usize);
        pfnAppendMemAdvise = append::advise as zeCommandListAppendMemAdvise(
            hCommandList: ze_command_list_handle_t, hDevice: ze_device_handle_t, ptr: *const c_void, size: usize,
            advice: ze_memory_advice_t);
        pfnAppendSignalEvent = append::signal_event as zeCommandListAppendSignalEvent(
            hCommandList: ze_command_list_handle_t, hEvent: ze_event_handle_t);
        pfnAppendWaitOnEvents = append::wait_on_events as zeCommandListAppendWaitOnEvents(
            hCommandList: ze_command_list_handle_t, numEvents: u32, phEvents: *mut ze_event_handle_t);
        pfnAppendEventReset = append::reset_event as zeCommandListAppendEventReset(
            hCommandList: ze_command_list_handle_t, hEvent: ze_event_handle_t);
        pfnAppendWriteGlobalTimestamp = append::write_timestamp as zeCommandListAppendWriteGlobalTimestamp(
            hCommandList: ze_command_list_handle_t, dstptr: *mut u64, hSignalEvent: ze_event_handle_t,
            numWaitEvents: u32, phWaitEvents: *mut ze_event_handle_t);
        pfnAppendLaunchKernel = append::launch as zeCommandListAppendLaunchKernel(
            hCommandList: ze_command_list_handle_t, hKernel: ze_kernel_handle_t,
            pLaunchFuncArgs: *const ze_group_count_t, hSignalEvent: ze_event_handle_t, numWaitEvents: u32,
            phWaitEvents: *mut ze_event_handle_t);
    }
    zeGetCommandListExpProcAddrTable(ze_command_list_exp_dditable_t) {
        pfnImmediateAppendCommandListsExp since 9 = append::closed_lists as zeCommandListImmediateAppendCommandListsExp(
            hCommandListImmediate: ze_command_list_handle_t, numCommandLists: u32,
            phCommandLists: *mut ze_command_list_handle_t, hSignalEvent: ze_event_handle_t, numWaitEvents: u32,
            phWaitEvents: *mut ze_event_handle_t);
    }
    zeGetEventPoolProcAddrTable(ze_event_pool_dditable_t) {
        pfnCreate = event::create_pool as zeEventPoolCreate(
            hContext: ze_context_handle_t, desc: *const ze_event_pool_desc_t, numDevices: u32,
            phDevices: *mut ze_device_handle_t, phEventPool: *mut ze_event_pool_handle_t);
        pfnDestroy = event::destroy_pool as zeEventPoolDestroy(hEventPool: ze_event_pool_handle_t);
    }
    zeGetEventProcAddrTable(ze_event_dditable_t) {
        pfnCreate = event::create as zeEventCreate(
            hEventPool: ze_event_pool_handle_t, desc: *const ze_event_desc_t, phEvent: *mut ze_event_handle_t);
        pfnDestroy = event::destroy as zeEventDestroy(hEvent: ze_event_handle_t);
        pfnHostSignal = event::signal as zeEventHostSignal(hEvent: ze_event_handle_t);
        pfnHostSynchronize = event::synchronize as zeEventHostSynchronize(hEvent: ze_event_handle_t, timeout: u64);
        pfnQueryStatus = event::query as zeEventQueryStatus(hEvent: ze_event_handle_t);
        pfnHostReset = event::reset as zeEventHostReset(hEvent: ze_event_handle_t);
        pfnQueryKernelTimestamp = event::kernel_timestamp as zeEventQueryKernelTimestamp(
            hEvent: ze_event_handle_t, dstptr: *mut ze_kernel_timestamp_result_t);
    }
    zeGetModuleProcAddrTable(ze_module_dditable_t) {
        pfnCreate = module::create as zeModuleCreate(
            hContext: ze_context_handle_t, hDevice: ze_device_handle_t, desc: *const ze_module_desc_t,
            phModule: *mut ze_module_handle_t, phBuildLog: *mut ze_module_build_log_handle_t);
        pfnDestroy = module::destroy as zeModuleDestroy(hModule: ze_module_handle_t);
        pfnGetNativeBinary = module::native_binary as zeModuleGetNativeBinary(
            hModule: ze_module_handle_t, pSize: *mut usize, pModuleNativeBinary: *mut u8);
        pfnGetKernelNames = module::kernel_names as zeModuleGetKernelNames(
            hModule: ze_module_handle_t, pCount: *mut u32, pNames: *mut *const c_char);
        pfnGetProperties = module::properties as zeModuleGetProperties(
            hModule: ze_module_handle_t, pModuleProperties: *mut ze_module_properties_t);
    }
    zeGetModuleBuildLogProcAddrTable(ze_module_build_log_dditable_t) {
        pfnDestroy = module::destroy_log as zeModuleBuildLogDestroy(hModuleBuildLog: ze_module_build_log_handle_t);
        pfnGetString = module::log_text as zeModuleBuildLogGetString(
            hModuleBuildLog: ze_module_build_log_handle_t, pSize: *mut usize, pBuildLog: *mut c_char);
    }
    zeGetKernelProcAddrTable(ze_kernel_dditable_t) {
        pfnCreate = kernel::create as zeKernelCreate(
            hModule: ze_module_handle_t, desc: *const ze_kernel_desc_t, phKernel: *mut ze_kernel_handle_t);
        pfnDestroy = kernel::destroy as zeKernelDestroy(hKernel: ze_kernel_handle_t);
        pfnSetGroupSize = kernel::set_group_size as zeKernelSetGroupSize(
            hKernel: ze_kernel_handle_t, groupSizeX: u32, groupSizeY: u32, groupSizeZ: u32);
        pfnSuggestGroupSize = kernel::suggest_group_size as zeKernelSuggestGroupSize(
            hKernel: ze_kernel_handle_t, globalSizeX: u32, globalSizeY: u32, globalSizeZ: u32, groupSizeX: *mut u32,
            groupSizeY: *mut u32, groupSizeZ: *mut u32);
        pfnSetArgumentValue = kernel::set_argument as zeKernelSetArgumentValue(
            hKernel: ze_kernel_handle_t, argIndex: u32, argSize: usize, pArgValue: *const c_void);
        pfnSetIndirectAccess = kernel::set_indirect_access as zeKernelSetIndirectAccess(
            hKernel: ze_kernel_handle_t, flags: ze_kernel_indirect_access_flags_t);
        pfnGetIndirectAccess = kernel::indirect_access as zeKernelGetIndirectAccess(
            hKernel: ze_kernel_handle_t, pFlags: *mut ze_kernel_indirect_access_flags_t);
        pfnGetProperties = kernel::properties as zeKernelGetProperties(
            hKernel: ze_kernel_handle_t, pKernelProperties: *mut ze_kernel_properties_t);
        pfnGetName = kernel::name as zeKernelGetName(
            hKernel: ze_kernel_handle_t, pSize: *mut usize, pName: *mut c_char);
    }
}
