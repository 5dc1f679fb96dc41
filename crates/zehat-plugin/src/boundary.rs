//! What crosses the C boundary: the host's pointers on the way in, and statuses and error text on the way out.

use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::NonNull;

use zehat::backend::plugin::abi::*;
use zehat::{ErrorKind, FaultKind};

pub type Outcome<T = ()> = Result<T, Box<Failure>>;

pub struct Failure {
    status: zehat_status_t,
    text: CString,
    fault: Option<(zehat::Fault, [CString; 2])>,
}

thread_local!(static LAST: RefCell<Option<Box<Failure>>> = const { RefCell::new(None) });

fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\\0")).unwrap_or_default()
}

#[cold]
pub fn failure(status: zehat_status_t, text: impl AsRef<str>) -> Box<Failure> {
    Box::new(Failure { status, text: c_string(text.as_ref()), fault: None })
}

#[cold]
pub fn invalid(text: impl AsRef<str>) -> Box<Failure> {
    failure(ZEHAT_ERROR_INVALID_ARGUMENT, text)
}

impl From<zehat::Error> for Box<Failure> {
    #[cold]
    fn from(error: zehat::Error) -> Self {
        let status = match error.kind() {
            ErrorKind::NoDevice => ZEHAT_ERROR_NO_DEVICE,
            ErrorKind::InvalidArgument | ErrorKind::Config => ZEHAT_ERROR_INVALID_ARGUMENT,
            ErrorKind::Unsupported => ZEHAT_ERROR_UNSUPPORTED,
            ErrorKind::OutOfMemory => ZEHAT_ERROR_OUT_OF_MEMORY,
            ErrorKind::Compile => ZEHAT_ERROR_COMPILE,
            ErrorKind::Fault => ZEHAT_ERROR_FAULT,
            ErrorKind::DeviceLost => ZEHAT_ERROR_DEVICE_LOST,
            _ => ZEHAT_ERROR_DRIVER,
        };
        let fault = error.fault().map(|fault| (fault.clone(), [fault.kernel(), fault.file()].map(c_string)));
        Box::new(Failure { status, text: c_string(&error.to_string()), fault })
    }
}

/// What a call that succeeds returns.
pub trait Success {
    fn status(self) -> zehat_status_t;
}

impl Success for () {
    fn status(self) -> zehat_status_t {
        ZEHAT_OK
    }
}

/// Whether the work is over.
impl Success for bool {
    fn status(self) -> zehat_status_t {
        if self { ZEHAT_OK } else { ZEHAT_NOT_READY }
    }
}

/// Runs a call, and keeps its error or its panic for [`error_text`].
#[inline]
pub fn guard<T: Success>(call: impl FnOnce() -> Outcome<T>) -> zehat_status_t {
    let failure = match catch_unwind(AssertUnwindSafe(call)) {
        Ok(Ok(success)) => return success.status(),
        Ok(Err(failure)) => failure,
        Err(panic) => {
            let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
            let message = message.unwrap_or("no message");
            failure(ZEHAT_ERROR_INTERNAL, format!("zehat panicked ({message}); please report this"))
        }
    };
    let status = failure.status;
    // A call from a destructor can come after the thread's variables are gone.
    _ = LAST.try_with(|last| last.replace(Some(failure)));
    status
}

pub extern "C" fn error_text() -> *const c_char {
    let text = LAST.try_with(|last| last.borrow().as_ref().map(|failure| failure.text.as_ptr()));
    text.ok().flatten().unwrap_or(c"".as_ptr())
}

/// It leaves the error text alone, even if it fails.
pub unsafe extern "C" fn last_fault(place: *mut zehat_fault_t) -> zehat_status_t {
    let describe = |(fault, [kernel, file]): &(zehat::Fault, [CString; 2])| {
        let (kind, figures) = match *fault.kind() {
            FaultKind::Index { index, len, .. } => (ZEHAT_FAULT_INDEX, [index, 0, len]),
            FaultKind::Range { start, end, len, .. } => (ZEHAT_FAULT_RANGE, [start, end, len]),
            FaultKind::DivisionByZero => (ZEHAT_FAULT_DIVISION_BY_ZERO, [0; 3]),
            FaultKind::DivisionOverflow => (ZEHAT_FAULT_DIVISION_OVERFLOW, [0; 3]),
            FaultKind::Panic(_) => (ZEHAT_FAULT_CHECK, [0; 3]),
            _ => (ZEHAT_FAULT_OTHER, [0; 3]),
        };
        let [[start, end, length], work_item] = [figures, fault.work_item()].map(|three| three.map(|n| n as u64));
        let (kernel, file, line) = (kernel.as_ptr(), file.as_ptr(), fault.line().into());
        zehat_fault_t { kind, kernel, file, line, work_item, start, end, length, ..Growing::blank() }
    };
    let fault = LAST.try_with(|last| last.borrow().as_ref()?.fault.as_ref().map(describe));
    // SAFETY: the host gives null or a place of the size that it states.
    match (fault, unsafe { Out::growing(place, "fault") }) {
        (Ok(Some(fault)), Ok(place)) => {
            place.set(fault);
            ZEHAT_OK
        }
        _ => ZEHAT_ERROR_INVALID_ARGUMENT,
    }
}

#[inline]
pub fn non_null<T>(pointer: *const T, name: &str) -> Outcome<NonNull<T>> {
    NonNull::new(pointer.cast_mut()).ok_or_else(|| invalid(format!("`{name}` is null; give a valid pointer")))
}

/// # Safety
/// `from` is null, or readable for as many bytes as it states.
#[inline]
pub unsafe fn read<T: Growing>(from: *const T, name: &str) -> Outcome<T> {
    // SAFETY: passed on to the caller.
    unsafe { T::read(non_null(from, name)?.as_ptr()) }.map_err(|size| too_small(name, size))
}

#[cold]
fn too_small(name: &str, size: u32) -> Box<Failure> {
    invalid(format!("`{name}` states the size {size}; set its `size` to the size of the struct"))
}

/// # Safety
/// `first` is null, or points to `count` items that outlast `'a`.
#[inline]
pub unsafe fn items<'a, T>(first: *const T, count: u64, name: &str) -> Outcome<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    if !first.is_aligned() || count > (isize::MAX as usize / size_of::<T>()) as u64 {
        return Err(invalid(format!("`{name}` cannot be an array of {count} items at {first:?}; check both")));
    }
    // SAFETY: passed on to the caller.
    Ok(unsafe { std::slice::from_raw_parts(non_null(first, name)?.as_ptr(), count as usize) })
}

/// A place for a result. It is checked before the call does anything, and written when that has succeeded.
pub struct Out<T> {
    place: NonNull<T>,
    /// The bytes of a value that go there.
    bytes: std::ops::Range<usize>,
}

impl<T: Copy> Out<T> {
    /// # Safety
    /// `place` is null, or writable until the call returns.
    pub unsafe fn new(place: *mut T, name: &str) -> Outcome<Self> {
        Ok(Self { place: non_null(place, name)?, bytes: 0..size_of::<T>() })
    }

    /// # Safety
    /// `place` is null, or writable for as many bytes as it states until the call returns.
    pub unsafe fn growing(place: *mut T, name: &str) -> Outcome<Self>
    where
        T: Growing,
    {
        let place = non_null(place, name)?;
        // SAFETY: passed on to the caller.
        match unsafe { place.cast::<u32>().read_unaligned() } {
            size if (size as usize) < T::FIRST_SIZE => Err(too_small(name, size)),
            size => Ok(Self { place, bytes: size_of::<u32>()..size_of::<T>().min(size as usize) }),
        }
    }

    pub fn set(self, value: T) {
        let (from, to) = ((&raw const value).cast::<u8>(), self.place.as_ptr().cast::<u8>());
        // SAFETY: the constructors' callers vouched for these bytes.
        unsafe { to.add(self.bytes.start).copy_from_nonoverlapping(from.add(self.bytes.start), self.bytes.len()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_status_with_its_message() {
        assert_eq!(guard::<()>(|| panic!("zero\0{}", std::hint::black_box(0))), ZEHAT_ERROR_INTERNAL);
        // SAFETY: it is a C string until the next call.
        let text = unsafe { std::ffi::CStr::from_ptr(error_text()) };
        assert_eq!(text, c"zehat panicked (zero\\00); please report this");
    }
}
