//! Intel's own driver, and the tables that the loader gets from it unchanged.

use std::ffi::c_void;
use std::sync::LazyLock;

use level_zero_sys::{ze_api_version_t, ze_result_t};
use libloading::Library;

use crate::{OrStop, settings};

static DRIVER: LazyLock<Library> = LazyLock::new(|| {
    // SAFETY: the rig names Intel's driver, which the loader would otherwise have loaded itself.
    unsafe { Library::new(settings::required("XE_SIM_DRIVER")) }.or_stop()
});

/// Has Intel's driver fill a table.
///
/// # Safety
///
/// `table` must be what the function `name` takes for that version.
pub(super) unsafe fn fill_table(name: &str, version: ze_api_version_t, table: *mut c_void) -> ze_result_t {
    // SAFETY: all these functions have this type, and the caller vouches for the arguments.
    unsafe {
        match DRIVER.get::<unsafe extern "C" fn(ze_api_version_t, *mut c_void) -> ze_result_t>(name.as_bytes()) {
            Ok(fill) => fill(version, table),
            // An older driver has none of that table's functions.
            Err(_) => ze_result_t::ZE_RESULT_SUCCESS,
        }
    }
}

macro_rules! unchanged {
    ($($export:ident)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $export(version: ze_api_version_t, table: *mut c_void) -> ze_result_t {
            // SAFETY: the loader's own arguments.
            unsafe { fill_table(stringify!($export), version, table) }
        }
    )*};
}

unchanged! {
    zeGetContextProcAddrTable zeGetDeviceExpProcAddrTable zeGetDeviceProcAddrTable zeGetDriverExpProcAddrTable
    zeGetDriverProcAddrTable zeGetEventExpProcAddrTable zeGetEventPoolProcAddrTable zeGetExecutableGraphProcAddrTable
    zeGetFabricEdgeExpProcAddrTable zeGetFabricVertexExpProcAddrTable zeGetGlobalProcAddrTable zeGetGraphProcAddrTable
    zeGetImageExpProcAddrTable zeGetImageProcAddrTable zeGetMemExpProcAddrTable
    zeGetModuleBuildLogProcAddrTable zeGetPhysicalMemProcAddrTable zeGetRTASBuilderExpProcAddrTable
    zeGetRTASBuilderProcAddrTable zeGetRTASParallelOperationExpProcAddrTable zeGetRTASParallelOperationProcAddrTable
    zeGetSamplerProcAddrTable zeGetVirtualMemProcAddrTable zerGetGlobalProcAddrTable zesGetDeviceExpProcAddrTable
    zesGetDeviceProcAddrTable zesGetDiagnosticsProcAddrTable zesGetDriverExpProcAddrTable zesGetDriverProcAddrTable
    zesGetEngineProcAddrTable zesGetFabricPortProcAddrTable zesGetFanProcAddrTable zesGetFirmwareExpProcAddrTable
    zesGetFirmwareProcAddrTable zesGetFrequencyProcAddrTable zesGetGlobalProcAddrTable zesGetLedProcAddrTable
    zesGetMemoryProcAddrTable zesGetOverclockProcAddrTable zesGetPerformanceFactorProcAddrTable zesGetPowerProcAddrTable
    zesGetPsuProcAddrTable zesGetRasExpProcAddrTable zesGetRasProcAddrTable zesGetSchedulerProcAddrTable
    zesGetStandbyProcAddrTable zesGetTemperatureProcAddrTable zesGetVFManagementExpProcAddrTable
    zetGetCommandListExpProcAddrTable zetGetCommandListProcAddrTable zetGetContextProcAddrTable zetGetDebugProcAddrTable
    zetGetDeviceExpProcAddrTable zetGetDeviceProcAddrTable zetGetKernelProcAddrTable zetGetMetricDecoderExpProcAddrTable
    zetGetMetricExpProcAddrTable zetGetMetricGroupExpProcAddrTable zetGetMetricGroupProcAddrTable
    zetGetMetricProcAddrTable zetGetMetricProgrammableExpProcAddrTable zetGetMetricQueryPoolProcAddrTable
    zetGetMetricQueryProcAddrTable zetGetMetricStreamerProcAddrTable zetGetMetricTracerExpProcAddrTable
    zetGetModuleProcAddrTable zetGetTracerExpProcAddrTable
}
