//! OpenCL's status codes as errors.

use std::fmt;

use opencl_sys::*;

use crate::{Error, ErrorKind};

/// A call and the status that it failed with.
#[derive(Clone, Copy, Debug)]
pub(super) struct Failed {
    pub(super) call: &'static str,
    pub(super) status: cl_int,
}

pub(super) fn check(call: &'static str, status: cl_int) -> Result<(), Failed> {
    if status == CL_SUCCESS { Ok(()) } else { Err(Failed { call, status }) }
}

macro_rules! names {
    ($($name:ident)*) => { [$(($name, stringify!($name))),*] };
}

/// The codes that the backend's calls can give.
const NAMES: &[(cl_int, &str)] = &names! {
    CL_DEVICE_NOT_FOUND CL_DEVICE_NOT_AVAILABLE CL_COMPILER_NOT_AVAILABLE CL_MEM_OBJECT_ALLOCATION_FAILURE
    CL_OUT_OF_RESOURCES CL_OUT_OF_HOST_MEMORY CL_PROFILING_INFO_NOT_AVAILABLE CL_MEM_COPY_OVERLAP
    CL_BUILD_PROGRAM_FAILURE CL_MAP_FAILURE CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST CL_INVALID_VALUE
    CL_INVALID_PLATFORM CL_INVALID_DEVICE CL_INVALID_CONTEXT CL_INVALID_QUEUE_PROPERTIES CL_INVALID_COMMAND_QUEUE
    CL_INVALID_MEM_OBJECT CL_INVALID_BINARY CL_INVALID_BUILD_OPTIONS CL_INVALID_PROGRAM CL_INVALID_PROGRAM_EXECUTABLE
    CL_INVALID_KERNEL_NAME CL_INVALID_KERNEL_DEFINITION CL_INVALID_KERNEL CL_INVALID_ARG_INDEX CL_INVALID_ARG_VALUE
    CL_INVALID_ARG_SIZE CL_INVALID_KERNEL_ARGS CL_INVALID_WORK_GROUP_SIZE CL_INVALID_WORK_ITEM_SIZE
    CL_INVALID_EVENT_WAIT_LIST CL_INVALID_EVENT CL_INVALID_OPERATION CL_INVALID_BUFFER_SIZE CL_INVALID_GLOBAL_WORK_SIZE
    CL_PLATFORM_NOT_FOUND_KHR
};

impl fmt::Display for Failed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match NAMES.iter().find(|(status, _)| *status == self.status) {
            Some((_, name)) => write!(f, "OpenCL: {} failed with {name}", self.call),
            None => write!(f, "OpenCL: {} failed with status {}", self.call, self.status),
        }
    }
}

impl Failed {
    /// For a failure after which nobody can tell what has run.
    pub(super) fn lost(self) -> Error {
        let remedy = "the device hung, was reset or ran a kernel that crashed; make a new accelerator, or \
                      on an Intel GPU restart the program";
        Error::new(ErrorKind::DeviceLost, format!("{self}: {remedy}"))
    }
}

impl From<Failed> for Error {
    fn from(failed: Failed) -> Self {
        let (kind, remedy) = match failed.status {
            CL_MEM_OBJECT_ALLOCATION_FAILURE | CL_INVALID_BUFFER_SIZE => {
                (ErrorKind::OutOfMemory, "the device is out of memory; drop some buffers or use smaller ones")
            }
            CL_OUT_OF_HOST_MEMORY => (ErrorKind::OutOfMemory, "the host is out of memory; free some"),
            CL_OUT_OF_RESOURCES => (
                ErrorKind::OutOfMemory,
                "the device is short of memory or registers; use smaller buffers, groups or local arrays",
            ),
            CL_INVALID_WORK_GROUP_SIZE | CL_INVALID_WORK_ITEM_SIZE | CL_INVALID_GLOBAL_WORK_SIZE => {
                (ErrorKind::InvalidArgument, "the range or its groups are too large for this kernel; use smaller ones")
            }
            CL_DEVICE_NOT_AVAILABLE => {
                (ErrorKind::NoDevice, "the device is busy or off; choose another with ZEHAT_DEVICE")
            }
            // Ours are valid, so the driver has torn them down, as NVIDIA's does after a crash.
            CL_INVALID_COMMAND_QUEUE | CL_INVALID_CONTEXT | CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST => {
                return failed.lost();
            }
            _ => (ErrorKind::Driver, "update the device's OpenCL driver, or choose another device with ZEHAT_DEVICE"),
        };
        Error::new(kind, format!("{failed}: {remedy}"))
    }
}
