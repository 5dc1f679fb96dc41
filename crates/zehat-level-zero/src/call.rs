//! What every call into the driver shares.

use super::{Error, ErrorKind, Result};
use crate::process::exit_gate::{self, Inside};
use level_zero_sys::ze_result_t;
use std::ffi::c_char;
use std::ptr::null_mut;

/// Calls a function of API 1.3 on behalf of a `Driver` or a `Context`, which turns the code into a `Result`.
macro_rules! call {
    ($owner:expr, $function:ident($($argument:expr),* $(,)?)) => {
        $owner.enter().and_then(|inside| call!(in inside, $owner, $function($($argument),*)))
    };
    // For several calls under one `enter`.
    (in $inside:expr, $owner:expr, $function:ident($($argument:expr),* $(,)?)) => {{
        let _: &$crate::process::exit_gate::Inside = &$inside;
        $owner.check(stringify!($function), ($owner.api().$function)($($argument),*))
    }};
}

/// Destroys an object from `drop`: even on a lost device, never during exit, and with a failure only logged.
macro_rules! destroy {
    ($driver:expr, $function:ident($($argument:expr),*)) => {
        if let Some(inside) = $crate::process::exit_gate::try_enter()
            && let Err(error) = call!(in inside, $driver, $function($($argument),*))
        {
            log::warn!("{error}");
        }
    };
}

/// A zeroed descriptor or property struct with its `stype` set, which is an input on both.
macro_rules! tagged {
    ($type:ident, $tag:ident $(, $field:ident: $value:expr)* $(,)?) => {
        level_zero_sys::$type {
            stype: level_zero_sys::ze_structure_type_t::$tag,
            $($field: $value,)*
            ..Default::default()
        }
    };
}

#[inline]
pub(super) fn enter() -> Result<Inside> {
    exit_gate::enter().ok_or_else(|| Error::new(ErrorKind::DeviceLost, exit_gate::refusal()))
}

/// A handle or device address that may cross threads. Its wrapper sees to it that calls on it obey the threading rules.
pub(super) struct Handle<T>(pub(super) *mut T);

// SAFETY: Level Zero's objects belong to no thread, and this type gives no access to what it points to.
unsafe impl<T> Send for Handle<T> {}
// SAFETY: as for `Send`.
unsafe impl<T> Sync for Handle<T> {}

/// Counts, then fills. Old drivers do not lower a count that is too large, so it is never guessed.
pub(super) fn enumerate<T: Clone>(blank: T, mut query: impl FnMut(*mut u32, *mut T) -> Result<()>) -> Result<Vec<T>> {
    let mut count = 0;
    query(&mut count, null_mut())?;
    let mut items = vec![blank; count as usize];
    if count > 0 {
        query(&mut count, items.as_mut_ptr())?;
        items.truncate(count as usize);
    }
    Ok(items)
}

/// For precautions that some drivers do not implement, though the API has them.
pub(super) fn if_implemented(result: Result<()>) -> Result<()> {
    result.or_else(|error| match error.code() {
        Some(ze_result_t::ZE_RESULT_ERROR_UNSUPPORTED_FEATURE | ze_result_t::ZE_RESULT_ERROR_UNINITIALIZED) => Ok(()),
        _ => Err(error),
    })
}

/// The text in a fixed-size field, which need not be terminated.
pub(super) fn text(field: &[c_char]) -> String {
    let bytes: &[u8] = bytemuck::cast_slice(field);
    String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next().unwrap_or_default()).into_owned()
}
