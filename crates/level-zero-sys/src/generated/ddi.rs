// Generated from Intel's Level Zero headers (MIT) by the `bindgen` feature of zehat. Do not edit.

pub type ze_pfnRTASBuilderCreateExp_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_driver_handle_t,
        arg2: *const ze_rtas_builder_exp_desc_t,
        arg3: *mut ze_rtas_builder_exp_handle_t,
    ) -> ze_result_t,
>;
pub type ze_pfnRTASBuilderGetBuildPropertiesExp_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_rtas_builder_exp_handle_t,
        arg2: *const ze_rtas_builder_build_op_exp_desc_t,
        arg3: *mut ze_rtas_builder_exp_properties_t,
    ) -> ze_result_t,
>;
pub type ze_pfnRTASBuilderBuildExp_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_rtas_builder_exp_handle_t,
        arg2: *const ze_rtas_builder_build_op_exp_desc_t,
        arg3: *mut ::core::ffi::c_void,
        arg4: usize,
        arg5: *mut ::core::ffi::c_void,
        arg6: usize,
        arg7: ze_rtas_parallel_operation_exp_handle_t,
        arg8: *mut ::core::ffi::c_void,
        arg9: *mut ze_rtas_aabb_exp_t,
        arg10: *mut usize,
    ) -> ze_result_t,
>;
pub type ze_pfnRTASBuilderDestroyExp_t = ::core::option::Option<
    unsafe extern "C" fn(arg1: ze_rtas_builder_exp_handle_t) -> ze_result_t,
>;
#[repr(C)]
#[derive(Default, Copy, Clone)]
pub struct ze_rtas_builder_exp_dditable_t {
    pub pfnCreateExp: ze_pfnRTASBuilderCreateExp_t,
    pub pfnGetBuildPropertiesExp: ze_pfnRTASBuilderGetBuildPropertiesExp_t,
    pub pfnBuildExp: ze_pfnRTASBuilderBuildExp_t,
    pub pfnDestroyExp: ze_pfnRTASBuilderDestroyExp_t,
}
pub type ze_pfnGetRTASBuilderExpProcAddrTable_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_api_version_t,
        arg2: *mut ze_rtas_builder_exp_dditable_t,
    ) -> ze_result_t,
>;
pub type ze_pfnRTASParallelOperationCreateExp_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_driver_handle_t,
        arg2: *mut ze_rtas_parallel_operation_exp_handle_t,
    ) -> ze_result_t,
>;
pub type ze_pfnRTASParallelOperationGetPropertiesExp_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_rtas_parallel_operation_exp_handle_t,
        arg2: *mut ze_rtas_parallel_operation_exp_properties_t,
    ) -> ze_result_t,
>;
pub type ze_pfnRTASParallelOperationJoinExp_t = ::core::option::Option<
    unsafe extern "C" fn(arg1: ze_rtas_parallel_operation_exp_handle_t) -> ze_result_t,
>;
pub type ze_pfnRTASParallelOperationDestroyExp_t = ::core::option::Option<
    unsafe extern "C" fn(arg1: ze_rtas_parallel_operation_exp_handle_t) -> ze_result_t,
>;
#[repr(C)]
#[derive(Default, Copy, Clone)]
pub struct ze_rtas_parallel_operation_exp_dditable_t {
    pub pfnCreateExp: ze_pfnRTASParallelOperationCreateExp_t,
    pub pfnGetPropertiesExp: ze_pfnRTASParallelOperationGetPropertiesExp_t,
    pub pfnJoinExp: ze_pfnRTASParallelOperationJoinExp_t,
    pub pfnDestroyExp: ze_pfnRTASParallelOperationDestroyExp_t,
}
pub type ze_pfnGetRTASParallelOperationExpProcAddrTable_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_api_version_t,
        arg2: *mut ze_rtas_parallel_operation_exp_dditable_t,
    ) -> ze_result_t,
>;
pub type ze_pfnInit_t = ::core::option::Option<
    unsafe extern "C" fn(arg1: ze_init_flags_t) -> ze_result_t,
>;
pub type ze_pfnInitDrivers_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: *mut u32,
        arg2: *mut ze_driver_handle_t,
        arg3: *mut ze_init_driver_type_desc_t,
    ) -> ze_result_t,
>;
#[repr(C)]
#[derive(Default, Copy, Clone)]
pub struct ze_global_dditable_t {
    pub pfnInit: ze_pfnInit_t,
    pub pfnInitDrivers: ze_pfnInitDrivers_t,
}
pub type ze_pfnGetGlobalProcAddrTable_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_api_version_t,
        arg2: *mut ze_global_dditable_t,
    ) -> ze_result_t,
>;
pub type ze_pfnDriverGet_t = ::core::option::Option<
    unsafe extern "C" fn(arg1: *mut u32, arg2: *mut ze_driver_handle_t) -> ze_result_t,
>;
pub type ze_pfnDriverGetApiVersion_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_driver_handle_t,
        arg2: *mut ze_api_version_t,
    ) -> ze_result_t,
>;
pub type ze_pfnDriverGetProperties_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_driver_handle_t,
        arg2: *mut ze_driver_properties_t,
    ) -> ze_result_t,
>;
pub type ze_pfnDriverGetIpcProperties_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_driver_handle_t,
        arg2: *mut ze_driver_ipc_properties_t,
    ) -> ze_result_t,
>;
pub type ze_pfnDriverGetExtensionProperties_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_driver_handle_t,
        arg2: *mut u32,
        arg3: *mut ze_driver_extension_properties_t,
    ) -> ze_result_t,
>;
pub type ze_pfnDriverGetExtensionFunctionAddress_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_driver_handle_t,
        arg2: *const ::core::ffi::c_char,
        arg3: *mut *mut ::core::ffi::c_void,
    ) -> ze_result_t,
>;
pub type ze_pfnDriverGetLastErrorDescription_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_driver_handle_t,
        arg2: *mut *const ::core::ffi::c_char,
    ) -> ze_result_t,
>;
#[repr(C)]
#[derive(Default, Copy, Clone)]
pub struct ze_driver_dditable_t {
    pub pfnGet: ze_pfnDriverGet_t,
    pub pfnGetApiVersion: ze_pfnDriverGetApiVersion_t,
    pub pfnGetProperties: ze_pfnDriverGetProperties_t,
    pub pfnGetIpcProperties: ze_pfnDriverGetIpcProperties_t,
    pub pfnGetExtensionProperties: ze_pfnDriverGetExtensionProperties_t,
    pub pfnGetExtensionFunctionAddress: ze_pfnDriverGetExtensionFunctionAddress_t,
    pub pfnGetLastErrorDescription: ze_pfnDriverGetLastErrorDescription_t,
}
pub type ze_pfnGetDriverProcAddrTable_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_api_version_t,
        arg2: *mut ze_driver_dditable_t,
    ) -> ze_result_t,
>;
pub type ze_pfnDriverRTASFormatCompatibilityCheckExp_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_driver_handle_t,
        arg2: ze_rtas_format_exp_t,
        arg3: ze_rtas_format_exp_t,
    ) -> ze_result_t,
>;
#[repr(C)]
#[derive(Default, Copy, Clone)]
pub struct ze_driver_exp_dditable_t {
    pub pfnRTASFormatCompatibilityCheckExp: ze_pfnDriverRTASFormatCompatibilityCheckExp_t,
}
pub type ze_pfnGetDriverExpProcAddrTable_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_api_version_t,
        arg2: *mut ze_driver_exp_dditable_t,
    ) -> ze_result_t,
>;
pub type ze_pfnDeviceGet_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_driver_handle_t,
        arg2: *mut u32,
        arg3: *mut ze_device_handle_t,
    ) -> ze_result_t,
>;
pub type ze_pfnDeviceGetSubDevices_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_device_handle_t,
        arg2: *mut u32,
        arg3: *mut ze_device_handle_t,
    ) -> ze_result_t,
>;
pub type ze_pfnDeviceGetProperties_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_device_handle_t,
        arg2: *mut ze_device_properties_t,
    ) -> ze_result_t,
>;
pub type ze_pfnDeviceGetComputeProperties_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_device_handle_t,
        arg2: *mut ze_device_compute_properties_t,
    ) -> ze_result_t,
>;
pub type ze_pfnDeviceGetModuleProperties_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_device_handle_t,
        arg2: *mut ze_device_module_properties_t,
    ) -> ze_result_t,
>;
pub type ze_pfnDeviceGetCommandQueueGroupProperties_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_device_handle_t,
        arg2: *mut u32,
        arg3: *mut ze_command_queue_group_properties_t,
    ) -> ze_result_t,
>;
pub type ze_pfnDeviceGetMemoryProperties_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_device_handle_t,
        arg2: *mut u32,
        arg3: *mut ze_device_memory_properties_t,
    ) -> ze_result_t,
>;
pub type ze_pfnDeviceGetMemoryAccessProperties_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_device_handle_t,
        arg2: *mut ze_device_memory_access_properties_t,
    ) -> ze_result_t,
>;
pub type ze_pfnDeviceGetCacheProperties_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_device_handle_t,
        arg2: *mut u32,
        arg3: *mut ze_device_cache_properties_t,
    ) -> ze_result_t,
>;
pub type ze_pfnDeviceGetImageProperties_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_device_handle_t,
        arg2: *mut ze_device_image_properties_t,
    ) -> ze_result_t,
>;
pub type ze_pfnDeviceGetExternalMemoryProperties_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_device_handle_t,
        arg2: *mut ze_device_external_memory_properties_t,
    ) -> ze_result_t,
>;
pub type ze_pfnDeviceGetP2PProperties_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_device_handle_t,
        arg2: ze_device_handle_t,
        arg3: *mut ze_device_p2p_properties_t,
    ) -> ze_result_t,
>;
pub type ze_pfnDeviceCanAccessPeer_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_device_handle_t,
        arg2: ze_device_handle_t,
        arg3: *mut ze_bool_t,
    ) -> ze_result_t,
>;
pub type ze_pfnDeviceGetStatus_t = ::core::option::Option<
    unsafe extern "C" fn(arg1: ze_device_handle_t) -> ze_result_t,
>;
pub type ze_pfnDeviceGetGlobalTimestamps_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_device_handle_t,
        arg2: *mut u64,
        arg3: *mut u64,
    ) -> ze_result_t,
>;
pub type ze_pfnDeviceReserveCacheExt_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_device_handle_t,
        arg2: usize,
        arg3: usize,
    ) -> ze_result_t,
>;
pub type ze_pfnDeviceSetCacheAdviceExt_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_device_handle_t,
        arg2: *mut ::core::ffi::c_void,
        arg3: usize,
        arg4: ze_cache_ext_region_t,
    ) -> ze_result_t,
>;
pub type ze_pfnDevicePciGetPropertiesExt_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_device_handle_t,
        arg2: *mut ze_pci_ext_properties_t,
    ) -> ze_result_t,
>;
pub type ze_pfnDeviceGetRootDevice_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_device_handle_t,
        arg2: *mut ze_device_handle_t,
    ) -> ze_result_t,
>;
pub type ze_pfnDeviceImportExternalSemaphoreExt_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_device_handle_t,
        arg2: *const ze_external_semaphore_ext_desc_t,
        arg3: *mut ze_external_semaphore_ext_handle_t,
    ) -> ze_result_t,
>;
pub type ze_pfnDeviceReleaseExternalSemaphoreExt_t = ::core::option::Option<
    unsafe extern "C" fn(arg1: ze_external_semaphore_ext_handle_t) -> ze_result_t,
>;
#[repr(C)]
#[derive(Default, Copy, Clone)]
pub struct ze_device_dditable_t {
    pub pfnGet: ze_pfnDeviceGet_t,
    pub pfnGetSubDevices: ze_pfnDeviceGetSubDevices_t,
    pub pfnGetProperties: ze_pfnDeviceGetProperties_t,
    pub pfnGetComputeProperties: ze_pfnDeviceGetComputeProperties_t,
    pub pfnGetModuleProperties: ze_pfnDeviceGetModuleProperties_t,
    pub pfnGetCommandQueueGroupProperties: ze_pfnDeviceGetCommandQueueGroupProperties_t,
    pub pfnGetMemoryProperties: ze_pfnDeviceGetMemoryProperties_t,
    pub pfnGetMemoryAccessProperties: ze_pfnDeviceGetMemoryAccessProperties_t,
    pub pfnGetCacheProperties: ze_pfnDeviceGetCacheProperties_t,
    pub pfnGetImageProperties: ze_pfnDeviceGetImageProperties_t,
    pub pfnGetExternalMemoryProperties: ze_pfnDeviceGetExternalMemoryProperties_t,
    pub pfnGetP2PProperties: ze_pfnDeviceGetP2PProperties_t,
    pub pfnCanAccessPeer: ze_pfnDeviceCanAccessPeer_t,
    pub pfnGetStatus: ze_pfnDeviceGetStatus_t,
    pub pfnGetGlobalTimestamps: ze_pfnDeviceGetGlobalTimestamps_t,
    pub pfnReserveCacheExt: ze_pfnDeviceReserveCacheExt_t,
    pub pfnSetCacheAdviceExt: ze_pfnDeviceSetCacheAdviceExt_t,
    pub pfnPciGetPropertiesExt: ze_pfnDevicePciGetPropertiesExt_t,
    pub pfnGetRootDevice: ze_pfnDeviceGetRootDevice_t,
    pub pfnImportExternalSemaphoreExt: ze_pfnDeviceImportExternalSemaphoreExt_t,
    pub pfnReleaseExternalSemaphoreExt: ze_pfnDeviceReleaseExternalSemaphoreExt_t,
}
pub type ze_pfnGetDeviceProcAddrTable_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_api_version_t,
        arg2: *mut ze_device_dditable_t,
    ) -> ze_result_t,
>;
pub type ze_pfnDeviceGetFabricVertexExp_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_device_handle_t,
        arg2: *mut ze_fabric_vertex_handle_t,
    ) -> ze_result_t,
>;
#[repr(C)]
#[derive(Default, Copy, Clone)]
pub struct ze_device_exp_dditable_t {
    pub pfnGetFabricVertexExp: ze_pfnDeviceGetFabricVertexExp_t,
}
pub type ze_pfnGetDeviceExpProcAddrTable_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_api_version_t,
        arg2: *mut ze_device_exp_dditable_t,
    ) -> ze_result_t,
>;
pub type ze_pfnContextCreate_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_driver_handle_t,
        arg2: *const ze_context_desc_t,
        arg3: *mut ze_context_handle_t,
    ) -> ze_result_t,
>;
pub type ze_pfnContextDestroy_t = ::core::option::Option<
    unsafe extern "C" fn(arg1: ze_context_handle_t) -> ze_result_t,
>;
pub type ze_pfnContextGetStatus_t = ::core::option::Option<
    unsafe extern "C" fn(arg1: ze_context_handle_t) -> ze_result_t,
>;
pub type ze_pfnContextSystemBarrier_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_context_handle_t,
        arg2: ze_device_handle_t,
    ) -> ze_result_t,
>;
pub type ze_pfnContextMakeMemoryResident_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_context_handle_t,
        arg2: ze_device_handle_t,
        arg3: *mut ::core::ffi::c_void,
        arg4: usize,
    ) -> ze_result_t,
>;
pub type ze_pfnContextEvictMemory_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_context_handle_t,
        arg2: ze_device_handle_t,
        arg3: *mut ::core::ffi::c_void,
        arg4: usize,
    ) -> ze_result_t,
>;
pub type ze_pfnContextMakeImageResident_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_context_handle_t,
        arg2: ze_device_handle_t,
        arg3: ze_image_handle_t,
    ) -> ze_result_t,
>;
pub type ze_pfnContextEvictImage_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_context_handle_t,
        arg2: ze_device_handle_t,
        arg3: ze_image_handle_t,
    ) -> ze_result_t,
>;
pub type ze_pfnContextCreateEx_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_driver_handle_t,
        arg2: *const ze_context_desc_t,
        arg3: u32,
        arg4: *mut ze_device_handle_t,
        arg5: *mut ze_context_handle_t,
    ) -> ze_result_t,
>;
#[repr(C)]
#[derive(Default, Copy, Clone)]
pub struct ze_context_dditable_t {
    pub pfnCreate: ze_pfnContextCreate_t,
    pub pfnDestroy: ze_pfnContextDestroy_t,
    pub pfnGetStatus: ze_pfnContextGetStatus_t,
    pub pfnSystemBarrier: ze_pfnContextSystemBarrier_t,
    pub pfnMakeMemoryResident: ze_pfnContextMakeMemoryResident_t,
    pub pfnEvictMemory: ze_pfnContextEvictMemory_t,
    pub pfnMakeImageResident: ze_pfnContextMakeImageResident_t,
    pub pfnEvictImage: ze_pfnContextEvictImage_t,
    pub pfnCreateEx: ze_pfnContextCreateEx_t,
}
pub type ze_pfnGetContextProcAddrTable_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_api_version_t,
        arg2: *mut ze_context_dditable_t,
    ) -> ze_result_t,
>;
pub type ze_pfnCommandQueueCreate_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_context_handle_t,
        arg2: ze_device_handle_t,
        arg3: *const ze_command_queue_desc_t,
        arg4: *mut ze_command_queue_handle_t,
    ) -> ze_result_t,
>;
pub type ze_pfnCommandQueueDestroy_t = ::core::option::Option<
    unsafe extern "C" fn(arg1: ze_command_queue_handle_t) -> ze_result_t,
>;
pub type ze_pfnCommandQueueExecuteCommandLists_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_command_queue_handle_t,
        arg2: u32,
        arg3: *mut ze_command_list_handle_t,
        arg4: ze_fence_handle_t,
    ) -> ze_result_t,
>;
pub type ze_pfnCommandQueueSynchronize_t = ::core::option::Option<
    unsafe extern "C" fn(arg1: ze_command_queue_handle_t, arg2: u64) -> ze_result_t,
>;
pub type ze_pfnCommandQueueGetOrdinal_t = ::core::option::Option<
    unsafe extern "C" fn(arg1: ze_command_queue_handle_t, arg2: *mut u32) -> ze_result_t,
>;
pub type ze_pfnCommandQueueGetIndex_t = ::core::option::Option<
    unsafe extern "C" fn(arg1: ze_command_queue_handle_t, arg2: *mut u32) -> ze_result_t,
>;
#[repr(C)]
#[derive(Default, Copy, Clone)]
pub struct ze_command_queue_dditable_t {
    pub pfnCreate: ze_pfnCommandQueueCreate_t,
    pub pfnDestroy: ze_pfnCommandQueueDestroy_t,
    pub pfnExecuteCommandLists: ze_pfnCommandQueueExecuteCommandLists_t,
    pub pfnSynchronize: ze_pfnCommandQueueSynchronize_t,
    pub pfnGetOrdinal: ze_pfnCommandQueueGetOrdinal_t,
    pub pfnGetIndex: ze_pfnCommandQueueGetIndex_t,
}
pub type ze_pfnGetCommandQueueProcAddrTable_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_api_version_t,
        arg2: *mut ze_command_queue_dditable_t,
    ) -> ze_result_t,
>;
pub type ze_pfnCommandListCreate_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_context_handle_t,
        arg2: ze_device_handle_t,
        arg3: *const ze_command_list_desc_t,
        arg4: *mut ze_command_list_handle_t,
    ) -> ze_result_t,
>;
pub type ze_pfnCommandListCreateImmediate_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_context_handle_t,
        arg2: ze_device_handle_t,
        arg3: *const ze_command_queue_desc_t,
        arg4: *mut ze_command_list_handle_t,
    ) -> ze_result_t,
>;
pub type ze_pfnCommandListDestroy_t = ::core::option::Option<
    unsafe extern "C" fn(arg1: ze_command_list_handle_t) -> ze_result_t,
>;
pub type ze_pfnCommandListClose_t = ::core::option::Option<
    unsafe extern "C" fn(arg1: ze_command_list_handle_t) -> ze_result_t,
>;
pub type ze_pfnCommandListReset_t = ::core::option::Option<
    unsafe extern "C" fn(arg1: ze_command_list_handle_t) -> ze_result_t,
>;
pub type ze_pfnCommandListAppendWriteGlobalTimestamp_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_command_list_handle_t,
        arg2: *mut u64,
        arg3: ze_event_handle_t,
        arg4: u32,
        arg5: *mut ze_event_handle_t,
    ) -> ze_result_t,
>;
pub type ze_pfnCommandListAppendBarrier_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_command_list_handle_t,
        arg2: ze_event_handle_t,
        arg3: u32,
        arg4: *mut ze_event_handle_t,
    ) -> ze_result_t,
>;
pub type ze_pfnCommandListAppendMemoryRangesBarrier_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_command_list_handle_t,
        arg2: u32,
        arg3: *const usize,
        arg4: *mut *const ::core::ffi::c_void,
        arg5: ze_event_handle_t,
        arg6: u32,
        arg7: *mut ze_event_handle_t,
    ) -> ze_result_t,
>;
pub type ze_pfnCommandListAppendMemoryCopy_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_command_list_handle_t,
        arg2: *mut ::core::ffi::c_void,
        arg3: *const ::core::ffi::c_void,
        arg4: usize,
        arg5: ze_event_handle_t,
        arg6: u32,
        arg7: *mut ze_event_handle_t,
    ) -> ze_result_t,
>;
pub type ze_pfnCommandListAppendMemoryFill_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_command_list_handle_t,
        arg2: *mut ::core::ffi::c_void,
        arg3: *const ::core::ffi::c_void,
        arg4: usize,
        arg5: usize,
        arg6: ze_event_handle_t,
        arg7: u32,
        arg8: *mut ze_event_handle_t,
    ) -> ze_result_t,
>;
pub type ze_pfnCommandListAppendMemoryCopyRegion_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_command_list_handle_t,
        arg2: *mut ::core::ffi::c_void,
        arg3: *const ze_copy_region_t,
        arg4: u32,
        arg5: u32,
        arg6: *const ::core::ffi::c_void,
        arg7: *const ze_copy_region_t,
        arg8: u32,
        arg9: u32,
        arg10: ze_event_handle_t,
        arg11: u32,
        arg12: *mut ze_event_handle_t,
    ) -> ze_result_t,
>;
pub type ze_pfnCommandListAppendMemoryCopyFromContext_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_command_list_handle_t,
        arg2: *mut ::core::ffi::c_void,
        arg3: ze_context_handle_t,
        arg4: *const ::core::ffi::c_void,
        arg5: usize,
        arg6: ze_event_handle_t,
        arg7: u32,
        arg8: *mut ze_event_handle_t,
    ) -> ze_result_t,
>;
pub type ze_pfnCommandListAppendImageCopy_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_command_list_handle_t,
        arg2: ze_image_handle_t,
        arg3: ze_image_handle_t,
        arg4: ze_event_handle_t,
        arg5: u32,
        arg6: *mut ze_event_handle_t,
    ) -> ze_result_t,
>;
pub type ze_pfnCommandListAppendImageCopyRegion_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_command_list_handle_t,
        arg2: ze_image_handle_t,
        arg3: ze_image_handle_t,
        arg4: *const ze_image_region_t,
        arg5: *const ze_image_region_t,
        arg6: ze_event_handle_t,
        arg7: u32,
        arg8: *mut ze_event_handle_t,
    ) -> ze_result_t,
>;
pub type ze_pfnCommandListAppendImageCopyToMemory_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_command_list_handle_t,
        arg2: *mut ::core::ffi::c_void,
        arg3: ze_image_handle_t,
        arg4: *const ze_image_region_t,
        arg5: ze_event_handle_t,
        arg6: u32,
        arg7: *mut ze_event_handle_t,
    ) -> ze_result_t,
>;
pub type ze_pfnCommandListAppendImageCopyFromMemory_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_command_list_handle_t,
        arg2: ze_image_handle_t,
        arg3: *const ::core::ffi::c_void,
        arg4: *const ze_image_region_t,
        arg5: ze_event_handle_t,
        arg6: u32,
        arg7: *mut ze_event_handle_t,
    ) -> ze_result_t,
>;
pub type ze_pfnCommandListAppendMemoryPrefetch_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_command_list_handle_t,
        arg2: *const ::core::ffi::c_void,
        arg3: usize,
    ) -> ze_result_t,
>;
pub type ze_pfnCommandListAppendMemAdvise_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_command_list_handle_t,
        arg2: ze_device_handle_t,
        arg3: *const ::core::ffi::c_void,
        arg4: usize,
        arg5: ze_memory_advice_t,
    ) -> ze_result_t,
>;
pub type ze_pfnCommandListAppendSignalEvent_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_command_list_handle_t,
        arg2: ze_event_handle_t,
    ) -> ze_result_t,
>;
pub type ze_pfnCommandListAppendWaitOnEvents_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_command_list_handle_t,
        arg2: u32,
        arg3: *mut ze_event_handle_t,
    ) -> ze_result_t,
>;
pub type ze_pfnCommandListAppendEventReset_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_command_list_handle_t,
        arg2: ze_event_handle_t,
    ) -> ze_result_t,
>;
pub type ze_pfnCommandListAppendQueryKernelTimestamps_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_command_list_handle_t,
        arg2: u32,
        arg3: *mut ze_event_handle_t,
        arg4: *mut ::core::ffi::c_void,
        arg5: *const usize,
        arg6: ze_event_handle_t,
        arg7: u32,
        arg8: *mut ze_event_handle_t,
    ) -> ze_result_t,
>;
pub type ze_pfnCommandListAppendLaunchKernel_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_command_list_handle_t,
        arg2: ze_kernel_handle_t,
        arg3: *const ze_group_count_t,
        arg4: ze_event_handle_t,
        arg5: u32,
        arg6: *mut ze_event_handle_t,
    ) -> ze_result_t,
>;
pub type ze_pfnCommandListAppendLaunchCooperativeKernel_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_command_list_handle_t,
        arg2: ze_kernel_handle_t,
        arg3: *const ze_group_count_t,
        arg4: ze_event_handle_t,
        arg5: u32,
        arg6: *mut ze_event_handle_t,
    ) -> ze_result_t,
>;
pub type ze_pfnCommandListAppendLaunchKernelIndirect_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_command_list_handle_t,
        arg2: ze_kernel_handle_t,
        arg3: *const ze_group_count_t,
        arg4: ze_event_handle_t,
        arg5: u32,
        arg6: *mut ze_event_handle_t,
    ) -> ze_result_t,
>;
pub type ze_pfnCommandListAppendLaunchMultipleKernelsIndirect_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_command_list_handle_t,
        arg2: u32,
        arg3: *mut ze_kernel_handle_t,
        arg4: *const u32,
        arg5: *const ze_group_count_t,
        arg6: ze_event_handle_t,
        arg7: u32,
        arg8: *mut ze_event_handle_t,
    ) -> ze_result_t,
>;
pub type ze_pfnCommandListAppendImageCopyToMemoryExt_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_command_list_handle_t,
        arg2: *mut ::core::ffi::c_void,
        arg3: ze_image_handle_t,
        arg4: *const ze_image_region_t,
        arg5: u32,
        arg6: u32,
        arg7: ze_event_handle_t,
        arg8: u32,
        arg9: *mut ze_event_handle_t,
    ) -> ze_result_t,
>;
pub type ze_pfnCommandListAppendImageCopyFromMemoryExt_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_command_list_handle_t,
        arg2: ze_image_handle_t,
        arg3: *const ::core::ffi::c_void,
        arg4: *const ze_image_region_t,
        arg5: u32,
        arg6: u32,
        arg7: ze_event_handle_t,
        arg8: u32,
        arg9: *mut ze_event_handle_t,
    ) -> ze_result_t,
>;
pub type ze_pfnCommandListHostSynchronize_t = ::core::option::Option<
    unsafe extern "C" fn(arg1: ze_command_list_handle_t, arg2: u64) -> ze_result_t,
>;
pub type ze_pfnCommandListGetDeviceHandle_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_command_list_handle_t,
        arg2: *mut ze_device_handle_t,
    ) -> ze_result_t,
>;
pub type ze_pfnCommandListGetContextHandle_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_command_list_handle_t,
        arg2: *mut ze_context_handle_t,
    ) -> ze_result_t,
>;
pub type ze_pfnCommandListGetOrdinal_t = ::core::option::Option<
    unsafe extern "C" fn(arg1: ze_command_list_handle_t, arg2: *mut u32) -> ze_result_t,
>;
pub type ze_pfnCommandListImmediateGetIndex_t = ::core::option::Option<
    unsafe extern "C" fn(arg1: ze_command_list_handle_t, arg2: *mut u32) -> ze_result_t,
>;
pub type ze_pfnCommandListIsImmediate_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_command_list_handle_t,
        arg2: *mut ze_bool_t,
    ) -> ze_result_t,
>;
pub type ze_pfnCommandListAppendSignalExternalSemaphoreExt_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_command_list_handle_t,
        arg2: u32,
        arg3: *mut ze_external_semaphore_ext_handle_t,
        arg4: *mut ze_external_semaphore_signal_params_ext_t,
        arg5: ze_event_handle_t,
        arg6: u32,
        arg7: *mut ze_event_handle_t,
    ) -> ze_result_t,
>;
pub type ze_pfnCommandListAppendWaitExternalSemaphoreExt_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_command_list_handle_t,
        arg2: u32,
        arg3: *mut ze_external_semaphore_ext_handle_t,
        arg4: *mut ze_external_semaphore_wait_params_ext_t,
        arg5: ze_event_handle_t,
        arg6: u32,
        arg7: *mut ze_event_handle_t,
    ) -> ze_result_t,
>;
#[repr(C)]
#[derive(Default, Copy, Clone)]
pub struct ze_command_list_dditable_t {
    pub pfnCreate: ze_pfnCommandListCreate_t,
    pub pfnCreateImmediate: ze_pfnCommandListCreateImmediate_t,
    pub pfnDestroy: ze_pfnCommandListDestroy_t,
    pub pfnClose: ze_pfnCommandListClose_t,
    pub pfnReset: ze_pfnCommandListReset_t,
    pub pfnAppendWriteGlobalTimestamp: ze_pfnCommandListAppendWriteGlobalTimestamp_t,
    pub pfnAppendBarrier: ze_pfnCommandListAppendBarrier_t,
    pub pfnAppendMemoryRangesBarrier: ze_pfnCommandListAppendMemoryRangesBarrier_t,
    pub pfnAppendMemoryCopy: ze_pfnCommandListAppendMemoryCopy_t,
    pub pfnAppendMemoryFill: ze_pfnCommandListAppendMemoryFill_t,
    pub pfnAppendMemoryCopyRegion: ze_pfnCommandListAppendMemoryCopyRegion_t,
    pub pfnAppendMemoryCopyFromContext: ze_pfnCommandListAppendMemoryCopyFromContext_t,
    pub pfnAppendImageCopy: ze_pfnCommandListAppendImageCopy_t,
    pub pfnAppendImageCopyRegion: ze_pfnCommandListAppendImageCopyRegion_t,
    pub pfnAppendImageCopyToMemory: ze_pfnCommandListAppendImageCopyToMemory_t,
    pub pfnAppendImageCopyFromMemory: ze_pfnCommandListAppendImageCopyFromMemory_t,
    pub pfnAppendMemoryPrefetch: ze_pfnCommandListAppendMemoryPrefetch_t,
    pub pfnAppendMemAdvise: ze_pfnCommandListAppendMemAdvise_t,
    pub pfnAppendSignalEvent: ze_pfnCommandListAppendSignalEvent_t,
    pub pfnAppendWaitOnEvents: ze_pfnCommandListAppendWaitOnEvents_t,
    pub pfnAppendEventReset: ze_pfnCommandListAppendEventReset_t,
    pub pfnAppendQueryKernelTimestamps: ze_pfnCommandListAppendQueryKernelTimestamps_t,
    pub pfnAppendLaunchKernel: ze_pfnCommandListAppendLaunchKernel_t,
    pub pfnAppendLaunchCooperativeKernel: ze_pfnCommandListAppendLaunchCooperativeKernel_t,
    pub pfnAppendLaunchKernelIndirect: ze_pfnCommandListAppendLaunchKernelIndirect_t,
    pub pfnAppendLaunchMultipleKernelsIndirect: ze_pfnCommandListAppendLaunchMultipleKernelsIndirect_t,
    pub pfnAppendImageCopyToMemoryExt: ze_pfnCommandListAppendImageCopyToMemoryExt_t,
    pub pfnAppendImageCopyFromMemoryExt: ze_pfnCommandListAppendImageCopyFromMemoryExt_t,
    pub pfnHostSynchronize: ze_pfnCommandListHostSynchronize_t,
    pub pfnGetDeviceHandle: ze_pfnCommandListGetDeviceHandle_t,
    pub pfnGetContextHandle: ze_pfnCommandListGetContextHandle_t,
    pub pfnGetOrdinal: ze_pfnCommandListGetOrdinal_t,
    pub pfnImmediateGetIndex: ze_pfnCommandListImmediateGetIndex_t,
    pub pfnIsImmediate: ze_pfnCommandListIsImmediate_t,
    pub pfnAppendSignalExternalSemaphoreExt: ze_pfnCommandListAppendSignalExternalSemaphoreExt_t,
    pub pfnAppendWaitExternalSemaphoreExt: ze_pfnCommandListAppendWaitExternalSemaphoreExt_t,
}
pub type ze_pfnGetCommandListProcAddrTable_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_api_version_t,
        arg2: *mut ze_command_list_dditable_t,
    ) -> ze_result_t,
>;
pub type ze_pfnCommandListCreateCloneExp_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_command_list_handle_t,
        arg2: *mut ze_command_list_handle_t,
    ) -> ze_result_t,
>;
pub type ze_pfnCommandListImmediateAppendCommandListsExp_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_command_list_handle_t,
        arg2: u32,
        arg3: *mut ze_command_list_handle_t,
        arg4: ze_event_handle_t,
        arg5: u32,
        arg6: *mut ze_event_handle_t,
    ) -> ze_result_t,
>;
pub type ze_pfnCommandListGetNextCommandIdExp_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_command_list_handle_t,
        arg2: *const ze_mutable_command_id_exp_desc_t,
        arg3: *mut u64,
    ) -> ze_result_t,
>;
pub type ze_pfnCommandListUpdateMutableCommandsExp_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_command_list_handle_t,
        arg2: *const ze_mutable_commands_exp_desc_t,
    ) -> ze_result_t,
>;
pub type ze_pfnCommandListUpdateMutableCommandSignalEventExp_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_command_list_handle_t,
        arg2: u64,
        arg3: ze_event_handle_t,
    ) -> ze_result_t,
>;
pub type ze_pfnCommandListUpdateMutableCommandWaitEventsExp_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_command_list_handle_t,
        arg2: u64,
        arg3: u32,
        arg4: *mut ze_event_handle_t,
    ) -> ze_result_t,
>;
pub type ze_pfnCommandListGetNextCommandIdWithKernelsExp_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_command_list_handle_t,
        arg2: *const ze_mutable_command_id_exp_desc_t,
        arg3: u32,
        arg4: *mut ze_kernel_handle_t,
        arg5: *mut u64,
    ) -> ze_result_t,
>;
pub type ze_pfnCommandListUpdateMutableCommandKernelsExp_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_command_list_handle_t,
        arg2: u32,
        arg3: *mut u64,
        arg4: *mut ze_kernel_handle_t,
    ) -> ze_result_t,
>;
#[repr(C)]
#[derive(Default, Copy, Clone)]
pub struct ze_command_list_exp_dditable_t {
    pub pfnCreateCloneExp: ze_pfnCommandListCreateCloneExp_t,
    pub pfnImmediateAppendCommandListsExp: ze_pfnCommandListImmediateAppendCommandListsExp_t,
    pub pfnGetNextCommandIdExp: ze_pfnCommandListGetNextCommandIdExp_t,
    pub pfnUpdateMutableCommandsExp: ze_pfnCommandListUpdateMutableCommandsExp_t,
    pub pfnUpdateMutableCommandSignalEventExp: ze_pfnCommandListUpdateMutableCommandSignalEventExp_t,
    pub pfnUpdateMutableCommandWaitEventsExp: ze_pfnCommandListUpdateMutableCommandWaitEventsExp_t,
    pub pfnGetNextCommandIdWithKernelsExp: ze_pfnCommandListGetNextCommandIdWithKernelsExp_t,
    pub pfnUpdateMutableCommandKernelsExp: ze_pfnCommandListUpdateMutableCommandKernelsExp_t,
}
pub type ze_pfnGetCommandListExpProcAddrTable_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_api_version_t,
        arg2: *mut ze_command_list_exp_dditable_t,
    ) -> ze_result_t,
>;
pub type ze_pfnImageGetProperties_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_device_handle_t,
        arg2: *const ze_image_desc_t,
        arg3: *mut ze_image_properties_t,
    ) -> ze_result_t,
>;
pub type ze_pfnImageCreate_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_context_handle_t,
        arg2: ze_device_handle_t,
        arg3: *const ze_image_desc_t,
        arg4: *mut ze_image_handle_t,
    ) -> ze_result_t,
>;
pub type ze_pfnImageDestroy_t = ::core::option::Option<
    unsafe extern "C" fn(arg1: ze_image_handle_t) -> ze_result_t,
>;
pub type ze_pfnImageGetAllocPropertiesExt_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_context_handle_t,
        arg2: ze_image_handle_t,
        arg3: *mut ze_image_allocation_ext_properties_t,
    ) -> ze_result_t,
>;
pub type ze_pfnImageViewCreateExt_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_context_handle_t,
        arg2: ze_device_handle_t,
        arg3: *const ze_image_desc_t,
        arg4: ze_image_handle_t,
        arg5: *mut ze_image_handle_t,
    ) -> ze_result_t,
>;
#[repr(C)]
#[derive(Default, Copy, Clone)]
pub struct ze_image_dditable_t {
    pub pfnGetProperties: ze_pfnImageGetProperties_t,
    pub pfnCreate: ze_pfnImageCreate_t,
    pub pfnDestroy: ze_pfnImageDestroy_t,
    pub pfnGetAllocPropertiesExt: ze_pfnImageGetAllocPropertiesExt_t,
    pub pfnViewCreateExt: ze_pfnImageViewCreateExt_t,
}
pub type ze_pfnGetImageProcAddrTable_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_api_version_t,
        arg2: *mut ze_image_dditable_t,
    ) -> ze_result_t,
>;
pub type ze_pfnImageGetMemoryPropertiesExp_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_image_handle_t,
        arg2: *mut ze_image_memory_properties_exp_t,
    ) -> ze_result_t,
>;
pub type ze_pfnImageViewCreateExp_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_context_handle_t,
        arg2: ze_device_handle_t,
        arg3: *const ze_image_desc_t,
        arg4: ze_image_handle_t,
        arg5: *mut ze_image_handle_t,
    ) -> ze_result_t,
>;
pub type ze_pfnImageGetDeviceOffsetExp_t = ::core::option::Option<
    unsafe extern "C" fn(arg1: ze_image_handle_t, arg2: *mut u64) -> ze_result_t,
>;
#[repr(C)]
#[derive(Default, Copy, Clone)]
pub struct ze_image_exp_dditable_t {
    pub pfnGetMemoryPropertiesExp: ze_pfnImageGetMemoryPropertiesExp_t,
    pub pfnViewCreateExp: ze_pfnImageViewCreateExp_t,
    pub pfnGetDeviceOffsetExp: ze_pfnImageGetDeviceOffsetExp_t,
}
pub type ze_pfnGetImageExpProcAddrTable_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_api_version_t,
        arg2: *mut ze_image_exp_dditable_t,
    ) -> ze_result_t,
>;
pub type ze_pfnMemAllocShared_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_context_handle_t,
        arg2: *const ze_device_mem_alloc_desc_t,
        arg3: *const ze_host_mem_alloc_desc_t,
        arg4: usize,
        arg5: usize,
        arg6: ze_device_handle_t,
        arg7: *mut *mut ::core::ffi::c_void,
    ) -> ze_result_t,
>;
pub type ze_pfnMemAllocDevice_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_context_handle_t,
        arg2: *const ze_device_mem_alloc_desc_t,
        arg3: usize,
        arg4: usize,
        arg5: ze_device_handle_t,
        arg6: *mut *mut ::core::ffi::c_void,
    ) -> ze_result_t,
>;
pub type ze_pfnMemAllocHost_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_context_handle_t,
        arg2: *const ze_host_mem_alloc_desc_t,
        arg3: usize,
        arg4: usize,
        arg5: *mut *mut ::core::ffi::c_void,
    ) -> ze_result_t,
>;
pub type ze_pfnMemFree_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_context_handle_t,
        arg2: *mut ::core::ffi::c_void,
    ) -> ze_result_t,
>;
pub type ze_pfnMemGetAllocProperties_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_context_handle_t,
        arg2: *const ::core::ffi::c_void,
        arg3: *mut ze_memory_allocation_properties_t,
        arg4: *mut ze_device_handle_t,
    ) -> ze_result_t,
>;
pub type ze_pfnMemGetAddressRange_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_context_handle_t,
        arg2: *const ::core::ffi::c_void,
        arg3: *mut *mut ::core::ffi::c_void,
        arg4: *mut usize,
    ) -> ze_result_t,
>;
pub type ze_pfnMemGetIpcHandle_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_context_handle_t,
        arg2: *const ::core::ffi::c_void,
        arg3: *mut ze_ipc_mem_handle_t,
    ) -> ze_result_t,
>;
pub type ze_pfnMemOpenIpcHandle_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_context_handle_t,
        arg2: ze_device_handle_t,
        arg3: ze_ipc_mem_handle_t,
        arg4: ze_ipc_memory_flags_t,
        arg5: *mut *mut ::core::ffi::c_void,
    ) -> ze_result_t,
>;
pub type ze_pfnMemCloseIpcHandle_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_context_handle_t,
        arg2: *const ::core::ffi::c_void,
    ) -> ze_result_t,
>;
pub type ze_pfnMemFreeExt_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_context_handle_t,
        arg2: *const ze_memory_free_ext_desc_t,
        arg3: *mut ::core::ffi::c_void,
    ) -> ze_result_t,
>;
pub type ze_pfnMemPutIpcHandle_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_context_handle_t,
        arg2: ze_ipc_mem_handle_t,
    ) -> ze_result_t,
>;
pub type ze_pfnMemGetPitchFor2dImage_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_context_handle_t,
        arg2: ze_device_handle_t,
        arg3: usize,
        arg4: usize,
        arg5: ::core::ffi::c_uint,
        arg6: *mut usize,
    ) -> ze_result_t,
>;
#[repr(C)]
#[derive(Default, Copy, Clone)]
pub struct ze_mem_dditable_t {
    pub pfnAllocShared: ze_pfnMemAllocShared_t,
    pub pfnAllocDevice: ze_pfnMemAllocDevice_t,
    pub pfnAllocHost: ze_pfnMemAllocHost_t,
    pub pfnFree: ze_pfnMemFree_t,
    pub pfnGetAllocProperties: ze_pfnMemGetAllocProperties_t,
    pub pfnGetAddressRange: ze_pfnMemGetAddressRange_t,
    pub pfnGetIpcHandle: ze_pfnMemGetIpcHandle_t,
    pub pfnOpenIpcHandle: ze_pfnMemOpenIpcHandle_t,
    pub pfnCloseIpcHandle: ze_pfnMemCloseIpcHandle_t,
    pub pfnFreeExt: ze_pfnMemFreeExt_t,
    pub pfnPutIpcHandle: ze_pfnMemPutIpcHandle_t,
    pub pfnGetPitchFor2dImage: ze_pfnMemGetPitchFor2dImage_t,
}
pub type ze_pfnGetMemProcAddrTable_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_api_version_t,
        arg2: *mut ze_mem_dditable_t,
    ) -> ze_result_t,
>;
pub type ze_pfnMemGetIpcHandleFromFileDescriptorExp_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_context_handle_t,
        arg2: u64,
        arg3: *mut ze_ipc_mem_handle_t,
    ) -> ze_result_t,
>;
pub type ze_pfnMemGetFileDescriptorFromIpcHandleExp_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_context_handle_t,
        arg2: ze_ipc_mem_handle_t,
        arg3: *mut u64,
    ) -> ze_result_t,
>;
pub type ze_pfnMemSetAtomicAccessAttributeExp_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_context_handle_t,
        arg2: ze_device_handle_t,
        arg3: *const ::core::ffi::c_void,
        arg4: usize,
        arg5: ze_memory_atomic_attr_exp_flags_t,
    ) -> ze_result_t,
>;
pub type ze_pfnMemGetAtomicAccessAttributeExp_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_context_handle_t,
        arg2: ze_device_handle_t,
        arg3: *const ::core::ffi::c_void,
        arg4: usize,
        arg5: *mut ze_memory_atomic_attr_exp_flags_t,
    ) -> ze_result_t,
>;
#[repr(C)]
#[derive(Default, Copy, Clone)]
pub struct ze_mem_exp_dditable_t {
    pub pfnGetIpcHandleFromFileDescriptorExp: ze_pfnMemGetIpcHandleFromFileDescriptorExp_t,
    pub pfnGetFileDescriptorFromIpcHandleExp: ze_pfnMemGetFileDescriptorFromIpcHandleExp_t,
    pub pfnSetAtomicAccessAttributeExp: ze_pfnMemSetAtomicAccessAttributeExp_t,
    pub pfnGetAtomicAccessAttributeExp: ze_pfnMemGetAtomicAccessAttributeExp_t,
}
pub type ze_pfnGetMemExpProcAddrTable_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_api_version_t,
        arg2: *mut ze_mem_exp_dditable_t,
    ) -> ze_result_t,
>;
pub type ze_pfnFenceCreate_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_command_queue_handle_t,
        arg2: *const ze_fence_desc_t,
        arg3: *mut ze_fence_handle_t,
    ) -> ze_result_t,
>;
pub type ze_pfnFenceDestroy_t = ::core::option::Option<
    unsafe extern "C" fn(arg1: ze_fence_handle_t) -> ze_result_t,
>;
pub type ze_pfnFenceHostSynchronize_t = ::core::option::Option<
    unsafe extern "C" fn(arg1: ze_fence_handle_t, arg2: u64) -> ze_result_t,
>;
pub type ze_pfnFenceQueryStatus_t = ::core::option::Option<
    unsafe extern "C" fn(arg1: ze_fence_handle_t) -> ze_result_t,
>;
pub type ze_pfnFenceReset_t = ::core::option::Option<
    unsafe extern "C" fn(arg1: ze_fence_handle_t) -> ze_result_t,
>;
#[repr(C)]
#[derive(Default, Copy, Clone)]
pub struct ze_fence_dditable_t {
    pub pfnCreate: ze_pfnFenceCreate_t,
    pub pfnDestroy: ze_pfnFenceDestroy_t,
    pub pfnHostSynchronize: ze_pfnFenceHostSynchronize_t,
    pub pfnQueryStatus: ze_pfnFenceQueryStatus_t,
    pub pfnReset: ze_pfnFenceReset_t,
}
pub type ze_pfnGetFenceProcAddrTable_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_api_version_t,
        arg2: *mut ze_fence_dditable_t,
    ) -> ze_result_t,
>;
pub type ze_pfnEventPoolCreate_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_context_handle_t,
        arg2: *const ze_event_pool_desc_t,
        arg3: u32,
        arg4: *mut ze_device_handle_t,
        arg5: *mut ze_event_pool_handle_t,
    ) -> ze_result_t,
>;
pub type ze_pfnEventPoolDestroy_t = ::core::option::Option<
    unsafe extern "C" fn(arg1: ze_event_pool_handle_t) -> ze_result_t,
>;
pub type ze_pfnEventPoolGetIpcHandle_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_event_pool_handle_t,
        arg2: *mut ze_ipc_event_pool_handle_t,
    ) -> ze_result_t,
>;
pub type ze_pfnEventPoolOpenIpcHandle_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_context_handle_t,
        arg2: ze_ipc_event_pool_handle_t,
        arg3: *mut ze_event_pool_handle_t,
    ) -> ze_result_t,
>;
pub type ze_pfnEventPoolCloseIpcHandle_t = ::core::option::Option<
    unsafe extern "C" fn(arg1: ze_event_pool_handle_t) -> ze_result_t,
>;
pub type ze_pfnEventPoolPutIpcHandle_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_context_handle_t,
        arg2: ze_ipc_event_pool_handle_t,
    ) -> ze_result_t,
>;
pub type ze_pfnEventPoolGetContextHandle_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_event_pool_handle_t,
        arg2: *mut ze_context_handle_t,
    ) -> ze_result_t,
>;
pub type ze_pfnEventPoolGetFlags_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_event_pool_handle_t,
        arg2: *mut ze_event_pool_flags_t,
    ) -> ze_result_t,
>;
#[repr(C)]
#[derive(Default, Copy, Clone)]
pub struct ze_event_pool_dditable_t {
    pub pfnCreate: ze_pfnEventPoolCreate_t,
    pub pfnDestroy: ze_pfnEventPoolDestroy_t,
    pub pfnGetIpcHandle: ze_pfnEventPoolGetIpcHandle_t,
    pub pfnOpenIpcHandle: ze_pfnEventPoolOpenIpcHandle_t,
    pub pfnCloseIpcHandle: ze_pfnEventPoolCloseIpcHandle_t,
    pub pfnPutIpcHandle: ze_pfnEventPoolPutIpcHandle_t,
    pub pfnGetContextHandle: ze_pfnEventPoolGetContextHandle_t,
    pub pfnGetFlags: ze_pfnEventPoolGetFlags_t,
}
pub type ze_pfnGetEventPoolProcAddrTable_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_api_version_t,
        arg2: *mut ze_event_pool_dditable_t,
    ) -> ze_result_t,
>;
pub type ze_pfnEventCreate_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_event_pool_handle_t,
        arg2: *const ze_event_desc_t,
        arg3: *mut ze_event_handle_t,
    ) -> ze_result_t,
>;
pub type ze_pfnEventDestroy_t = ::core::option::Option<
    unsafe extern "C" fn(arg1: ze_event_handle_t) -> ze_result_t,
>;
pub type ze_pfnEventHostSignal_t = ::core::option::Option<
    unsafe extern "C" fn(arg1: ze_event_handle_t) -> ze_result_t,
>;
pub type ze_pfnEventHostSynchronize_t = ::core::option::Option<
    unsafe extern "C" fn(arg1: ze_event_handle_t, arg2: u64) -> ze_result_t,
>;
pub type ze_pfnEventQueryStatus_t = ::core::option::Option<
    unsafe extern "C" fn(arg1: ze_event_handle_t) -> ze_result_t,
>;
pub type ze_pfnEventHostReset_t = ::core::option::Option<
    unsafe extern "C" fn(arg1: ze_event_handle_t) -> ze_result_t,
>;
pub type ze_pfnEventQueryKernelTimestamp_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_event_handle_t,
        arg2: *mut ze_kernel_timestamp_result_t,
    ) -> ze_result_t,
>;
pub type ze_pfnEventQueryKernelTimestampsExt_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_event_handle_t,
        arg2: ze_device_handle_t,
        arg3: *mut u32,
        arg4: *mut ze_event_query_kernel_timestamps_results_ext_properties_t,
    ) -> ze_result_t,
>;
pub type ze_pfnEventGetEventPool_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_event_handle_t,
        arg2: *mut ze_event_pool_handle_t,
    ) -> ze_result_t,
>;
pub type ze_pfnEventGetSignalScope_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_event_handle_t,
        arg2: *mut ze_event_scope_flags_t,
    ) -> ze_result_t,
>;
pub type ze_pfnEventGetWaitScope_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_event_handle_t,
        arg2: *mut ze_event_scope_flags_t,
    ) -> ze_result_t,
>;
#[repr(C)]
#[derive(Default, Copy, Clone)]
pub struct ze_event_dditable_t {
    pub pfnCreate: ze_pfnEventCreate_t,
    pub pfnDestroy: ze_pfnEventDestroy_t,
    pub pfnHostSignal: ze_pfnEventHostSignal_t,
    pub pfnHostSynchronize: ze_pfnEventHostSynchronize_t,
    pub pfnQueryStatus: ze_pfnEventQueryStatus_t,
    pub pfnHostReset: ze_pfnEventHostReset_t,
    pub pfnQueryKernelTimestamp: ze_pfnEventQueryKernelTimestamp_t,
    pub pfnQueryKernelTimestampsExt: ze_pfnEventQueryKernelTimestampsExt_t,
    pub pfnGetEventPool: ze_pfnEventGetEventPool_t,
    pub pfnGetSignalScope: ze_pfnEventGetSignalScope_t,
    pub pfnGetWaitScope: ze_pfnEventGetWaitScope_t,
}
pub type ze_pfnGetEventProcAddrTable_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_api_version_t,
        arg2: *mut ze_event_dditable_t,
    ) -> ze_result_t,
>;
pub type ze_pfnEventQueryTimestampsExp_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_event_handle_t,
        arg2: ze_device_handle_t,
        arg3: *mut u32,
        arg4: *mut ze_kernel_timestamp_result_t,
    ) -> ze_result_t,
>;
#[repr(C)]
#[derive(Default, Copy, Clone)]
pub struct ze_event_exp_dditable_t {
    pub pfnQueryTimestampsExp: ze_pfnEventQueryTimestampsExp_t,
}
pub type ze_pfnGetEventExpProcAddrTable_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_api_version_t,
        arg2: *mut ze_event_exp_dditable_t,
    ) -> ze_result_t,
>;
pub type ze_pfnModuleCreate_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_context_handle_t,
        arg2: ze_device_handle_t,
        arg3: *const ze_module_desc_t,
        arg4: *mut ze_module_handle_t,
        arg5: *mut ze_module_build_log_handle_t,
    ) -> ze_result_t,
>;
pub type ze_pfnModuleDestroy_t = ::core::option::Option<
    unsafe extern "C" fn(arg1: ze_module_handle_t) -> ze_result_t,
>;
pub type ze_pfnModuleDynamicLink_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: u32,
        arg2: *mut ze_module_handle_t,
        arg3: *mut ze_module_build_log_handle_t,
    ) -> ze_result_t,
>;
pub type ze_pfnModuleGetNativeBinary_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_module_handle_t,
        arg2: *mut usize,
        arg3: *mut u8,
    ) -> ze_result_t,
>;
pub type ze_pfnModuleGetGlobalPointer_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_module_handle_t,
        arg2: *const ::core::ffi::c_char,
        arg3: *mut usize,
        arg4: *mut *mut ::core::ffi::c_void,
    ) -> ze_result_t,
>;
pub type ze_pfnModuleGetKernelNames_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_module_handle_t,
        arg2: *mut u32,
        arg3: *mut *const ::core::ffi::c_char,
    ) -> ze_result_t,
>;
pub type ze_pfnModuleGetProperties_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_module_handle_t,
        arg2: *mut ze_module_properties_t,
    ) -> ze_result_t,
>;
pub type ze_pfnModuleGetFunctionPointer_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_module_handle_t,
        arg2: *const ::core::ffi::c_char,
        arg3: *mut *mut ::core::ffi::c_void,
    ) -> ze_result_t,
>;
pub type ze_pfnModuleInspectLinkageExt_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: *mut ze_linkage_inspection_ext_desc_t,
        arg2: u32,
        arg3: *mut ze_module_handle_t,
        arg4: *mut ze_module_build_log_handle_t,
    ) -> ze_result_t,
>;
#[repr(C)]
#[derive(Default, Copy, Clone)]
pub struct ze_module_dditable_t {
    pub pfnCreate: ze_pfnModuleCreate_t,
    pub pfnDestroy: ze_pfnModuleDestroy_t,
    pub pfnDynamicLink: ze_pfnModuleDynamicLink_t,
    pub pfnGetNativeBinary: ze_pfnModuleGetNativeBinary_t,
    pub pfnGetGlobalPointer: ze_pfnModuleGetGlobalPointer_t,
    pub pfnGetKernelNames: ze_pfnModuleGetKernelNames_t,
    pub pfnGetProperties: ze_pfnModuleGetProperties_t,
    pub pfnGetFunctionPointer: ze_pfnModuleGetFunctionPointer_t,
    pub pfnInspectLinkageExt: ze_pfnModuleInspectLinkageExt_t,
}
pub type ze_pfnGetModuleProcAddrTable_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_api_version_t,
        arg2: *mut ze_module_dditable_t,
    ) -> ze_result_t,
>;
pub type ze_pfnModuleBuildLogDestroy_t = ::core::option::Option<
    unsafe extern "C" fn(arg1: ze_module_build_log_handle_t) -> ze_result_t,
>;
pub type ze_pfnModuleBuildLogGetString_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_module_build_log_handle_t,
        arg2: *mut usize,
        arg3: *mut ::core::ffi::c_char,
    ) -> ze_result_t,
>;
#[repr(C)]
#[derive(Default, Copy, Clone)]
pub struct ze_module_build_log_dditable_t {
    pub pfnDestroy: ze_pfnModuleBuildLogDestroy_t,
    pub pfnGetString: ze_pfnModuleBuildLogGetString_t,
}
pub type ze_pfnGetModuleBuildLogProcAddrTable_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_api_version_t,
        arg2: *mut ze_module_build_log_dditable_t,
    ) -> ze_result_t,
>;
pub type ze_pfnKernelCreate_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_module_handle_t,
        arg2: *const ze_kernel_desc_t,
        arg3: *mut ze_kernel_handle_t,
    ) -> ze_result_t,
>;
pub type ze_pfnKernelDestroy_t = ::core::option::Option<
    unsafe extern "C" fn(arg1: ze_kernel_handle_t) -> ze_result_t,
>;
pub type ze_pfnKernelSetCacheConfig_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_kernel_handle_t,
        arg2: ze_cache_config_flags_t,
    ) -> ze_result_t,
>;
pub type ze_pfnKernelSetGroupSize_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_kernel_handle_t,
        arg2: u32,
        arg3: u32,
        arg4: u32,
    ) -> ze_result_t,
>;
pub type ze_pfnKernelSuggestGroupSize_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_kernel_handle_t,
        arg2: u32,
        arg3: u32,
        arg4: u32,
        arg5: *mut u32,
        arg6: *mut u32,
        arg7: *mut u32,
    ) -> ze_result_t,
>;
pub type ze_pfnKernelSuggestMaxCooperativeGroupCount_t = ::core::option::Option<
    unsafe extern "C" fn(arg1: ze_kernel_handle_t, arg2: *mut u32) -> ze_result_t,
>;
pub type ze_pfnKernelSetArgumentValue_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_kernel_handle_t,
        arg2: u32,
        arg3: usize,
        arg4: *const ::core::ffi::c_void,
    ) -> ze_result_t,
>;
pub type ze_pfnKernelSetIndirectAccess_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_kernel_handle_t,
        arg2: ze_kernel_indirect_access_flags_t,
    ) -> ze_result_t,
>;
pub type ze_pfnKernelGetIndirectAccess_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_kernel_handle_t,
        arg2: *mut ze_kernel_indirect_access_flags_t,
    ) -> ze_result_t,
>;
pub type ze_pfnKernelGetSourceAttributes_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_kernel_handle_t,
        arg2: *mut u32,
        arg3: *mut *mut ::core::ffi::c_char,
    ) -> ze_result_t,
>;
pub type ze_pfnKernelGetProperties_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_kernel_handle_t,
        arg2: *mut ze_kernel_properties_t,
    ) -> ze_result_t,
>;
pub type ze_pfnKernelGetName_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_kernel_handle_t,
        arg2: *mut usize,
        arg3: *mut ::core::ffi::c_char,
    ) -> ze_result_t,
>;
#[repr(C)]
#[derive(Default, Copy, Clone)]
pub struct ze_kernel_dditable_t {
    pub pfnCreate: ze_pfnKernelCreate_t,
    pub pfnDestroy: ze_pfnKernelDestroy_t,
    pub pfnSetCacheConfig: ze_pfnKernelSetCacheConfig_t,
    pub pfnSetGroupSize: ze_pfnKernelSetGroupSize_t,
    pub pfnSuggestGroupSize: ze_pfnKernelSuggestGroupSize_t,
    pub pfnSuggestMaxCooperativeGroupCount: ze_pfnKernelSuggestMaxCooperativeGroupCount_t,
    pub pfnSetArgumentValue: ze_pfnKernelSetArgumentValue_t,
    pub pfnSetIndirectAccess: ze_pfnKernelSetIndirectAccess_t,
    pub pfnGetIndirectAccess: ze_pfnKernelGetIndirectAccess_t,
    pub pfnGetSourceAttributes: ze_pfnKernelGetSourceAttributes_t,
    pub pfnGetProperties: ze_pfnKernelGetProperties_t,
    pub pfnGetName: ze_pfnKernelGetName_t,
}
pub type ze_pfnGetKernelProcAddrTable_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_api_version_t,
        arg2: *mut ze_kernel_dditable_t,
    ) -> ze_result_t,
>;
pub type ze_pfnKernelSetGlobalOffsetExp_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_kernel_handle_t,
        arg2: u32,
        arg3: u32,
        arg4: u32,
    ) -> ze_result_t,
>;
pub type ze_pfnKernelSchedulingHintExp_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_kernel_handle_t,
        arg2: *mut ze_scheduling_hint_exp_desc_t,
    ) -> ze_result_t,
>;
pub type ze_pfnKernelGetBinaryExp_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_kernel_handle_t,
        arg2: *mut usize,
        arg3: *mut u8,
    ) -> ze_result_t,
>;
#[repr(C)]
#[derive(Default, Copy, Clone)]
pub struct ze_kernel_exp_dditable_t {
    pub pfnSetGlobalOffsetExp: ze_pfnKernelSetGlobalOffsetExp_t,
    pub pfnSchedulingHintExp: ze_pfnKernelSchedulingHintExp_t,
    pub pfnGetBinaryExp: ze_pfnKernelGetBinaryExp_t,
}
pub type ze_pfnGetKernelExpProcAddrTable_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_api_version_t,
        arg2: *mut ze_kernel_exp_dditable_t,
    ) -> ze_result_t,
>;
pub type ze_pfnSamplerCreate_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_context_handle_t,
        arg2: ze_device_handle_t,
        arg3: *const ze_sampler_desc_t,
        arg4: *mut ze_sampler_handle_t,
    ) -> ze_result_t,
>;
pub type ze_pfnSamplerDestroy_t = ::core::option::Option<
    unsafe extern "C" fn(arg1: ze_sampler_handle_t) -> ze_result_t,
>;
#[repr(C)]
#[derive(Default, Copy, Clone)]
pub struct ze_sampler_dditable_t {
    pub pfnCreate: ze_pfnSamplerCreate_t,
    pub pfnDestroy: ze_pfnSamplerDestroy_t,
}
pub type ze_pfnGetSamplerProcAddrTable_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_api_version_t,
        arg2: *mut ze_sampler_dditable_t,
    ) -> ze_result_t,
>;
pub type ze_pfnPhysicalMemCreate_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_context_handle_t,
        arg2: ze_device_handle_t,
        arg3: *mut ze_physical_mem_desc_t,
        arg4: *mut ze_physical_mem_handle_t,
    ) -> ze_result_t,
>;
pub type ze_pfnPhysicalMemDestroy_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_context_handle_t,
        arg2: ze_physical_mem_handle_t,
    ) -> ze_result_t,
>;
#[repr(C)]
#[derive(Default, Copy, Clone)]
pub struct ze_physical_mem_dditable_t {
    pub pfnCreate: ze_pfnPhysicalMemCreate_t,
    pub pfnDestroy: ze_pfnPhysicalMemDestroy_t,
}
pub type ze_pfnGetPhysicalMemProcAddrTable_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_api_version_t,
        arg2: *mut ze_physical_mem_dditable_t,
    ) -> ze_result_t,
>;
pub type ze_pfnVirtualMemReserve_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_context_handle_t,
        arg2: *const ::core::ffi::c_void,
        arg3: usize,
        arg4: *mut *mut ::core::ffi::c_void,
    ) -> ze_result_t,
>;
pub type ze_pfnVirtualMemFree_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_context_handle_t,
        arg2: *const ::core::ffi::c_void,
        arg3: usize,
    ) -> ze_result_t,
>;
pub type ze_pfnVirtualMemQueryPageSize_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_context_handle_t,
        arg2: ze_device_handle_t,
        arg3: usize,
        arg4: *mut usize,
    ) -> ze_result_t,
>;
pub type ze_pfnVirtualMemMap_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_context_handle_t,
        arg2: *const ::core::ffi::c_void,
        arg3: usize,
        arg4: ze_physical_mem_handle_t,
        arg5: usize,
        arg6: ze_memory_access_attribute_t,
    ) -> ze_result_t,
>;
pub type ze_pfnVirtualMemUnmap_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_context_handle_t,
        arg2: *const ::core::ffi::c_void,
        arg3: usize,
    ) -> ze_result_t,
>;
pub type ze_pfnVirtualMemSetAccessAttribute_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_context_handle_t,
        arg2: *const ::core::ffi::c_void,
        arg3: usize,
        arg4: ze_memory_access_attribute_t,
    ) -> ze_result_t,
>;
pub type ze_pfnVirtualMemGetAccessAttribute_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_context_handle_t,
        arg2: *const ::core::ffi::c_void,
        arg3: usize,
        arg4: *mut ze_memory_access_attribute_t,
        arg5: *mut usize,
    ) -> ze_result_t,
>;
#[repr(C)]
#[derive(Default, Copy, Clone)]
pub struct ze_virtual_mem_dditable_t {
    pub pfnReserve: ze_pfnVirtualMemReserve_t,
    pub pfnFree: ze_pfnVirtualMemFree_t,
    pub pfnQueryPageSize: ze_pfnVirtualMemQueryPageSize_t,
    pub pfnMap: ze_pfnVirtualMemMap_t,
    pub pfnUnmap: ze_pfnVirtualMemUnmap_t,
    pub pfnSetAccessAttribute: ze_pfnVirtualMemSetAccessAttribute_t,
    pub pfnGetAccessAttribute: ze_pfnVirtualMemGetAccessAttribute_t,
}
pub type ze_pfnGetVirtualMemProcAddrTable_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_api_version_t,
        arg2: *mut ze_virtual_mem_dditable_t,
    ) -> ze_result_t,
>;
pub type ze_pfnFabricVertexGetExp_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_driver_handle_t,
        arg2: *mut u32,
        arg3: *mut ze_fabric_vertex_handle_t,
    ) -> ze_result_t,
>;
pub type ze_pfnFabricVertexGetSubVerticesExp_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_fabric_vertex_handle_t,
        arg2: *mut u32,
        arg3: *mut ze_fabric_vertex_handle_t,
    ) -> ze_result_t,
>;
pub type ze_pfnFabricVertexGetPropertiesExp_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_fabric_vertex_handle_t,
        arg2: *mut ze_fabric_vertex_exp_properties_t,
    ) -> ze_result_t,
>;
pub type ze_pfnFabricVertexGetDeviceExp_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_fabric_vertex_handle_t,
        arg2: *mut ze_device_handle_t,
    ) -> ze_result_t,
>;
#[repr(C)]
#[derive(Default, Copy, Clone)]
pub struct ze_fabric_vertex_exp_dditable_t {
    pub pfnGetExp: ze_pfnFabricVertexGetExp_t,
    pub pfnGetSubVerticesExp: ze_pfnFabricVertexGetSubVerticesExp_t,
    pub pfnGetPropertiesExp: ze_pfnFabricVertexGetPropertiesExp_t,
    pub pfnGetDeviceExp: ze_pfnFabricVertexGetDeviceExp_t,
}
pub type ze_pfnGetFabricVertexExpProcAddrTable_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_api_version_t,
        arg2: *mut ze_fabric_vertex_exp_dditable_t,
    ) -> ze_result_t,
>;
pub type ze_pfnFabricEdgeGetExp_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_fabric_vertex_handle_t,
        arg2: ze_fabric_vertex_handle_t,
        arg3: *mut u32,
        arg4: *mut ze_fabric_edge_handle_t,
    ) -> ze_result_t,
>;
pub type ze_pfnFabricEdgeGetVerticesExp_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_fabric_edge_handle_t,
        arg2: *mut ze_fabric_vertex_handle_t,
        arg3: *mut ze_fabric_vertex_handle_t,
    ) -> ze_result_t,
>;
pub type ze_pfnFabricEdgeGetPropertiesExp_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_fabric_edge_handle_t,
        arg2: *mut ze_fabric_edge_exp_properties_t,
    ) -> ze_result_t,
>;
#[repr(C)]
#[derive(Default, Copy, Clone)]
pub struct ze_fabric_edge_exp_dditable_t {
    pub pfnGetExp: ze_pfnFabricEdgeGetExp_t,
    pub pfnGetVerticesExp: ze_pfnFabricEdgeGetVerticesExp_t,
    pub pfnGetPropertiesExp: ze_pfnFabricEdgeGetPropertiesExp_t,
}
pub type ze_pfnGetFabricEdgeExpProcAddrTable_t = ::core::option::Option<
    unsafe extern "C" fn(
        arg1: ze_api_version_t,
        arg2: *mut ze_fabric_edge_exp_dditable_t,
    ) -> ze_result_t,
>;
#[repr(C)]
#[derive(Default, Copy, Clone)]
pub struct ze_dditable_t {
    pub RTASBuilderExp: ze_rtas_builder_exp_dditable_t,
    pub RTASParallelOperationExp: ze_rtas_parallel_operation_exp_dditable_t,
    pub Global: ze_global_dditable_t,
    pub Driver: ze_driver_dditable_t,
    pub DriverExp: ze_driver_exp_dditable_t,
    pub Device: ze_device_dditable_t,
    pub DeviceExp: ze_device_exp_dditable_t,
    pub Context: ze_context_dditable_t,
    pub CommandQueue: ze_command_queue_dditable_t,
    pub CommandList: ze_command_list_dditable_t,
    pub CommandListExp: ze_command_list_exp_dditable_t,
    pub Image: ze_image_dditable_t,
    pub ImageExp: ze_image_exp_dditable_t,
    pub Mem: ze_mem_dditable_t,
    pub MemExp: ze_mem_exp_dditable_t,
    pub Fence: ze_fence_dditable_t,
    pub EventPool: ze_event_pool_dditable_t,
    pub Event: ze_event_dditable_t,
    pub EventExp: ze_event_exp_dditable_t,
    pub Module: ze_module_dditable_t,
    pub ModuleBuildLog: ze_module_build_log_dditable_t,
    pub Kernel: ze_kernel_dditable_t,
    pub KernelExp: ze_kernel_exp_dditable_t,
    pub Sampler: ze_sampler_dditable_t,
    pub PhysicalMem: ze_physical_mem_dditable_t,
    pub VirtualMem: ze_virtual_mem_dditable_t,
    pub FabricVertexExp: ze_fabric_vertex_exp_dditable_t,
    pub FabricEdgeExp: ze_fabric_edge_exp_dditable_t,
}
#[repr(C)]
pub struct ze_dditable_driver_t {
    pub version: ze_api_version_t,
    pub isValidFlag: u8,
    pub RTASBuilderExp: *mut ze_rtas_builder_exp_dditable_t,
    pub RTASParallelOperationExp: *mut ze_rtas_parallel_operation_exp_dditable_t,
    pub Global: *mut ze_global_dditable_t,
    pub Driver: *mut ze_driver_dditable_t,
    pub DriverExp: *mut ze_driver_exp_dditable_t,
    pub Device: *mut ze_device_dditable_t,
    pub DeviceExp: *mut ze_device_exp_dditable_t,
    pub Context: *mut ze_context_dditable_t,
    pub CommandQueue: *mut ze_command_queue_dditable_t,
    pub CommandList: *mut ze_command_list_dditable_t,
    pub CommandListExp: *mut ze_command_list_exp_dditable_t,
    pub Image: *mut ze_image_dditable_t,
    pub ImageExp: *mut ze_image_exp_dditable_t,
    pub Mem: *mut ze_mem_dditable_t,
    pub MemExp: *mut ze_mem_exp_dditable_t,
    pub Fence: *mut ze_fence_dditable_t,
    pub EventPool: *mut ze_event_pool_dditable_t,
    pub Event: *mut ze_event_dditable_t,
    pub EventExp: *mut ze_event_exp_dditable_t,
    pub Module: *mut ze_module_dditable_t,
    pub ModuleBuildLog: *mut ze_module_build_log_dditable_t,
    pub Kernel: *mut ze_kernel_dditable_t,
    pub KernelExp: *mut ze_kernel_exp_dditable_t,
    pub Sampler: *mut ze_sampler_dditable_t,
    pub PhysicalMem: *mut ze_physical_mem_dditable_t,
    pub VirtualMem: *mut ze_virtual_mem_dditable_t,
    pub FabricVertexExp: *mut ze_fabric_vertex_exp_dditable_t,
    pub FabricEdgeExp: *mut ze_fabric_edge_exp_dditable_t,
}
impl Default for ze_dditable_driver_t {
    fn default() -> Self {
        let mut s = ::core::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::core::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
