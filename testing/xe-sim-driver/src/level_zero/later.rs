//! Functions of command lists that are newer than our bindings, and follow the last that those know.

use level_zero_sys::ddi::ze_command_list_dditable_t;
use level_zero_sys::{make_version, ze_api_version_t};

use crate::refuse;

#[repr(C)]
struct Table {
    known: ze_command_list_dditable_t,
    pfnAppendLaunchKernelWithParameters: usize,
    pfnAppendLaunchKernelWithArguments: usize,
    pfnAppendMemoryCopyWithParameters: usize,
    pfnAppendMemoryFillWithParameters: usize,
    pfnImmediateAppendCommandListsWithParameters: usize,
}

/// # Safety
///
/// `table` must be a table of that version.
pub(super) unsafe fn wrap(version: ze_api_version_t, table: *mut ze_command_list_dditable_t) {
    let table = table.cast::<Table>();
    if version.0 >= make_version(1, 14) {
        refuse!((*table), pfnAppendLaunchKernelWithParameters pfnAppendLaunchKernelWithArguments);
    }
    if version.0 >= make_version(1, 16) {
        refuse!(
            (*table),
            pfnAppendMemoryCopyWithParameters pfnAppendMemoryFillWithParameters
            pfnImmediateAppendCommandListsWithParameters
        );
    }
}
