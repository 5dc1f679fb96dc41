//! The one error type of the library.

use std::fmt;
use std::sync::Arc;

use crate::Fault;

/// The result of anything in zehat that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

type Source = Box<dyn std::error::Error + Send + Sync>;

/// What went wrong, with the cause and the remedy in its message.
#[derive(Clone)]
pub struct Error(Arc<Details>);

struct Details {
    kind: ErrorKind,
    message: String,
    fault: Option<Fault>,
    source: Option<Source>,
}

/// The classes of [`Error`] that a program may want to tell apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// No device matches the request.
    NoDevice,
    /// A setting or a `ZEHAT_*` variable has a bad value.
    Config,
    /// A buffer, range or other argument does not fit the call.
    InvalidArgument,
    /// The device lacks a feature that the kernel or the call needs.
    Unsupported,
    /// The device or the host has too little memory.
    OutOfMemory,
    /// zehat or the device's compiler refused a kernel.
    Compile,
    /// A kernel did what would panic in Rust, or the `check` backend found a defect. See [`Error::fault`].
    Fault,
    /// A wait passed its time limit.
    Timeout,
    /// The device hung or was reset. The accelerator is unusable; a new one can be made.
    DeviceLost,
    /// A driver call failed for another reason.
    Driver,
    /// A plugin could not be loaded, or broke its contract.
    Plugin,
    /// An error of the user's, wrapped by [`Error::other`].
    Other,
}

impl Error {
    /// An error whose message names the cause and the remedy. Backends report their failures with it.
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Arc::new(Details { kind, message: message.into(), fault: None, source: None }))
    }

    /// Wraps an error of your own, so that `?` can carry it out of a `compute` closure.
    pub fn other(error: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        Self::wrap(ErrorKind::Other, error)
    }

    pub(crate) fn wrap(kind: ErrorKind, error: impl Into<Source>) -> Self {
        let source = error.into();
        Self(Arc::new(Details { kind, message: source.to_string(), fault: None, source: Some(source) }))
    }

    /// Says what was being done. An error that is already shared stays as it is.
    pub(crate) fn during(mut self, task: impl fmt::Display) -> Self {
        if let Some(details) = Arc::get_mut(&mut self.0) {
            details.message = format!("{task}: {}", details.message);
        }
        self
    }

    /// The class of the error.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// Where and why a kernel faulted, if that is what happened.
    pub fn fault(&self) -> Option<&Fault> {
        self.0.fault.as_ref()
    }

    /// The wrapped error, if it is an `E`: one given to [`Error::other`], or a driver's.
    pub fn downcast_ref<E: std::error::Error + 'static>(&self) -> Option<&E> {
        self.0.source.as_ref()?.downcast_ref()
    }
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        Self(Arc::new(Details { kind: ErrorKind::Fault, message: fault.to_string(), fault: Some(fault), source: None }))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)
    }
}

/// Shows the message, because this is what `main` prints when it returns an error.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {
    // The wrapped error's text is already our message, so the chain goes on with its cause.
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.0.source.as_ref()?.source()
    }
}
