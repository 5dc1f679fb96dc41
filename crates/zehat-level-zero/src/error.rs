//! Errors that name the call, its result code and the remedy.

use level_zero_sys::ze_result_t;
use std::fmt;
use std::sync::Arc;

/// The result of a Level Zero operation.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What kind of thing went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The loader library is missing or unusable.
    NoLoader,
    /// The loader found no usable GPU.
    NoDevice,
    /// The host or the device has too little memory.
    OutOfMemory,
    /// The device hung or was reset. Its context is of no further use.
    DeviceLost,
    /// A module did not build. [`Error::build_log`] says why.
    Build,
    /// An argument breaks a rule or a limit.
    InvalidArgument,
    /// The device or its driver lacks a feature.
    Unsupported,
    /// Queued work still uses the object.
    InUse,
    /// The time limit of a wait ran out. The work goes on.
    Timeout,
    /// Any other failure of the driver.
    Driver,
}

/// A failed Level Zero operation.
#[derive(Clone)]
pub struct Error(Arc<Details>);

#[derive(Clone)]
struct Details {
    kind: ErrorKind,
    call: Option<(&'static str, ze_result_t)>,
    message: String,
    build_log: Option<String>,
}

impl Error {
    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Arc::new(Details { kind, call: None, message: message.into(), build_log: None }))
    }

    #[cold]
    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::InvalidArgument, message)
    }

    #[cold]
    pub(super) fn from_code(call: &'static str, code: ze_result_t) -> Self {
        let (kind, remedy) = interpret(call, code);
        Self(Arc::new(Details { kind, call: Some((call, code)), message: remedy.into(), build_log: None }))
    }

    /// Keeps the call and its code, and says something better about them.
    pub(super) fn explained(mut self, kind: ErrorKind, message: String) -> Self {
        let details = Arc::make_mut(&mut self.0);
        (details.kind, details.message) = (kind, message);
        self
    }

    pub(super) fn with_note(mut self, note: &str) -> Self {
        Arc::make_mut(&mut self.0).message += &format!(" ({note})");
        self
    }

    pub(super) fn with_build_log(mut self, log: String) -> Self {
        Arc::make_mut(&mut self.0).build_log = Some(log).filter(|log| !log.is_empty());
        self
    }

    /// What kind of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The Level Zero function that failed, unless the error was found before calling one.
    pub fn call(&self) -> Option<&'static str> {
        self.0.call.map(|(call, _)| call)
    }

    /// What that function returned.
    pub fn code(&self) -> Option<ze_result_t> {
        self.0.call.map(|(_, code)| code)
    }

    /// What the compiler said about a module that did not build.
    pub fn build_log(&self) -> Option<&str> {
        self.0.build_log.as_deref()
    }
}

fn interpret(call: &str, code: ze_result_t) -> (ErrorKind, &'static str) {
    use ze_result_t as Code;
    const LOST: &str = "the device is lost, after a hang, a fault or a reset. Restart the program, as Intel's \
                        driver keeps it lost until then, and split work that runs for seconds; the system log may \
                        give the cause";
    match code {
        Code::ZE_RESULT_ERROR_DEVICE_LOST | Code::ZE_RESULT_ERROR_DEVICE_REQUIRES_RESET => {
            (ErrorKind::DeviceLost, LOST)
        }
        // This is how Intel's driver answers every submission after a GPU fault.
        Code::ZE_RESULT_ERROR_UNKNOWN
            if ["Append", "Execute", "Synchronize"].iter().any(|word| call.contains(word)) =>
        {
            (ErrorKind::DeviceLost, LOST)
        }
        Code::ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY => {
            (ErrorKind::OutOfMemory, "the device is out of memory. Free some, or work on less data at a time")
        }
        Code::ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY => {
            (ErrorKind::OutOfMemory, "the host is out of memory. Free some, or work on less data at a time")
        }
        Code::ZE_RESULT_ERROR_UNSUPPORTED_SIZE if call.starts_with("zeMemAlloc") => {
            (ErrorKind::OutOfMemory, "the allocation is too large for this device. Split it")
        }
        Code::ZE_RESULT_ERROR_MODULE_BUILD_FAILURE
        | Code::ZE_RESULT_ERROR_MODULE_LINK_FAILURE
        | Code::ZE_RESULT_ERROR_INVALID_MODULE_UNLINKED => (
            ErrorKind::Build,
            "the driver could not build the module. Check that it is valid, imports nothing, and uses only what the \
             device supports",
        ),
        Code::ZE_RESULT_ERROR_INVALID_NATIVE_BINARY => {
            (ErrorKind::Build, "the binary is not for this device and driver. Build it again from SPIR-V")
        }
        Code::ZE_RESULT_ERROR_DEPENDENCY_UNAVAILABLE => (
            ErrorKind::Driver,
            "a library that the driver needs is missing. Install the graphics compiler (IGC) that matches the driver",
        ),
        Code::ZE_RESULT_ERROR_UNINITIALIZED
            if matches!(call, "zeInit" | "zeInitDrivers" | "zeDriverGet" | "zeDeviceGet") =>
        {
            (ErrorKind::NoDevice, "no driver is initialised. Check that Intel's GPU driver is installed")
        }
        Code::ZE_RESULT_ERROR_INSUFFICIENT_PERMISSIONS => {
            (ErrorKind::Driver, "permission denied. On Linux, join the group that owns /dev/dri/renderD*")
        }
        Code::ZE_RESULT_ERROR_UNSUPPORTED_FEATURE
        | Code::ZE_RESULT_ERROR_UNSUPPORTED_VERSION
        | Code::ZE_RESULT_ERROR_UNSUPPORTED_ENUMERATION => {
            (ErrorKind::Unsupported, "the driver does not support this. Update the driver and the loader")
        }
        _ if code.name().is_some_and(|name| name.contains("INVALID") || name.contains("UNSUPPORTED")) => {
            (ErrorKind::InvalidArgument, "the driver refused an argument. Check it against the device's limits")
        }
        _ => (
            ErrorKind::Driver,
            "the driver failed. For details, run with ZE_ENABLE_VALIDATION_LAYER=1 ZE_ENABLE_PARAMETER_VALIDATION=1",
        ),
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some((call, code)) = self.0.call {
            write!(f, "{call} returned {} ({:#x}): ", code.name().unwrap_or("an unknown code"), code.0)?;
        }
        f.write_str(&self.0.message)?;
        self.build_log().map_or(Ok(()), |log| write!(f, "\nbuild log:\n{log}"))
    }
}

// `main` prints an error with `Debug`, so it is the message too.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {self}", self.kind())
    }
}

impl std::error::Error for Error {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_the_call_the_code_and_the_remedy() {
        let error = Error::from_code("zeMemAllocDevice", ze_result_t::ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY);
        assert_eq!(
            error.to_string(),
            "zeMemAllocDevice returned ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY (0x70000003): the device is out of \
             memory. Free some, or work on less data at a time"
        );
        assert!(Error::from_code("zeInit", ze_result_t(0x7123)).to_string().contains("an unknown code (0x7123)"));
    }

    #[test]
    fn an_unknown_error_is_fatal_only_from_a_submission() {
        let kind = |call| Error::from_code(call, ze_result_t::ZE_RESULT_ERROR_UNKNOWN).kind();
        assert_eq!(kind("zeCommandListAppendLaunchKernel"), ErrorKind::DeviceLost);
        assert_eq!(kind("zeKernelCreate"), ErrorKind::Driver);
    }
}
