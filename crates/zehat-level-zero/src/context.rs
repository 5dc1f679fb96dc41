//! Contexts, device loss, and waiting in finite slices.

use super::call::{Handle, if_implemented};
use super::{Ability, Device, Driver, Error, ErrorKind, Result};
use crate::process::exit_gate::{self, Inside};
use level_zero_sys::*;
use std::fmt;
use std::ptr::null_mut;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

/// An unlimited wait can miss a reset of the device, so its status is read this often. Intel's driver looks for a hang
/// only once a wait has lasted half a second, and an old one has no status.
pub(super) const WAIT_SLICE: Duration = Duration::from_millis(600);

/// Intel's driver spins through a finite wait, at the cost of a core, and of power that an integrated GPU shares. So it is
/// given only this much, within which a sleep would add a large share to the time.
const SPIN: Duration = Duration::from_millis(2);

/// A Level Zero context, with the device on which its objects are made. Clones share it.
#[derive(Clone)]
pub struct Context {
    shared: Arc<Shared>,
    device: Device,
    api: &'static Api,
}

struct Shared {
    driver: Driver,
    handle: Handle<_ze_context_handle_t>,
    owned: bool,
    lost: OnceLock<Error>,
}

impl Context {
    /// Makes a context for `device`.
    pub fn new(device: &Device) -> Result<Self> {
        let driver = device.driver();
        let description = tagged!(ze_context_desc_t, ZE_STRUCTURE_TYPE_CONTEXT_DESC);
        let mut handle = null_mut();
        // SAFETY: driver and device handles live as long as the process.
        unsafe {
            // A lost device would take a new context, and then fail its work.
            if_implemented(call!(driver, zeDeviceGetStatus(device.as_raw())))?;
            call!(driver, zeContextCreate(driver.as_raw(), &description, &mut handle))?;
        }
        static STEP: exit_gate::Step = exit_gate::Step::new();
        STEP.done();
        Ok(Self::wrap(device, handle, true))
    }

    /// Adopts a context of another library, such as SYCL. It is not destroyed on drop.
    ///
    /// # Safety
    /// `handle` is a context that covers `device`, and outlives the result and everything made from it.
    pub unsafe fn from_raw(device: &Device, handle: ze_context_handle_t) -> Self {
        Self::wrap(device, handle, false)
    }

    fn wrap(device: &Device, handle: ze_context_handle_t, owned: bool) -> Self {
        let shared = Shared { driver: device.driver().clone(), handle: Handle(handle), owned, lost: OnceLock::new() };
        Self { shared: Arc::new(shared), device: device.clone(), api: device.driver().api() }
    }

    /// The device on which this context's objects are made.
    #[inline]
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// Asks the driver whether the device still works.
    pub fn status(&self) -> Result<()> {
        // SAFETY: both handles are alive, and any thread may ask.
        unsafe {
            if_implemented(call!(self, zeContextGetStatus(self.as_raw())))?;
            // Intel's driver tells of a hang only here.
            if_implemented(call!(self, zeDeviceGetStatus(self.device.as_raw())))
        }
    }

    /// The handle, valid while this context or an object made from it lives.
    pub fn as_raw(&self) -> ze_context_handle_t {
        self.shared.handle.0
    }

    #[inline]
    pub(super) fn driver(&self) -> &Driver {
        self.device.driver()
    }

    #[inline]
    pub(super) fn api(&self) -> &'static Api {
        self.api
    }

    #[inline]
    #[doc(hidden)]
    pub fn enter(&self) -> Result<Inside> {
        match self.shared.lost.get() {
            None => super::call::enter(),
            Some(error) => Err(error.clone()),
        }
    }

    #[inline]
    pub(super) fn check(&self, call: &'static str, code: ze_result_t) -> Result<()> {
        if code == ze_result_t::ZE_RESULT_SUCCESS { Ok(()) } else { Err(self.failure(call, code)) }
    }

    #[cold]
    fn failure(&self, call: &'static str, code: ze_result_t) -> Error {
        let error = self.driver().failure(call, code);
        match error.kind() {
            ErrorKind::DeviceLost => self.shared.lost.get_or_init(|| error).clone(),
            _ => error,
        }
    }

    /// Refuses an object of another context or device, which the driver would not notice.
    pub(super) fn require_own(&self, other: &Context, object: &str) -> Result<()> {
        if self == other {
            return Ok(());
        }
        Err(Error::invalid(format!("the {object} belongs to another context. Make it from the list's context")))
    }

    /// [`wait_within`](Self::wait_within), where running out of time is an error.
    pub(super) fn wait(
        &self,
        call: &'static str,
        limit: Option<Duration>,
        wait: impl FnMut(u64) -> ze_result_t,
    ) -> Result<()> {
        let limit = limit.unwrap_or(Duration::MAX);
        if self.wait_within(call, limit, wait)? {
            return Ok(());
        }
        let message = format!("the device was still busy after {limit:?}. Wait again, or allow more time");
        Err(Error::from_code(call, ze_result_t::ZE_RESULT_NOT_READY).explained(ErrorKind::Timeout, message))
    }

    /// Repeats `wait`, which takes nanoseconds, and tells whether it succeeded before `limit` had passed.
    pub(super) fn wait_within(
        &self,
        call: &'static str,
        limit: Duration,
        mut wait: impl FnMut(u64) -> ze_result_t,
    ) -> Result<bool> {
        let (start, mut left) = (Instant::now(), limit);
        loop {
            let code = self.enter().map(|_inside| self.wait_slice(left.min(WAIT_SLICE), &mut wait))?;
            if code != ze_result_t::ZE_RESULT_NOT_READY {
                return self.check(call, code).map(|()| true);
            }
            if !limit.is_zero() {
                self.status()?;
            }
            left = limit.saturating_sub(start.elapsed());
            if left.is_zero() {
                return Ok(false);
            }
        }
    }

    /// Waits for up to `slice`, mostly asleep where that misses no hang.
    fn wait_slice(&self, slice: Duration, wait: &mut impl FnMut(u64) -> ze_result_t) -> ze_result_t {
        let sleeps = self.device.is_able(Ability::HangInStatus).is_some_and(|able| able || slice < WAIT_SLICE);
        if slice <= SPIN || !sleeps {
            return wait(slice.as_nanos() as u64);
        }
        let (start, mut code) = (Instant::now(), wait(SPIN.as_nanos() as u64));
        while code == ze_result_t::ZE_RESULT_NOT_READY && start.elapsed() < slice {
            std::thread::sleep((start.elapsed() / 32).min(Duration::from_millis(1)));
            code = wait(0);
        }
        code
    }

    /// For `drop`: whether the work behind `wait` has ended, so that what it used can be freed. Unlike
    /// [`wait`](Self::wait), this asks the driver even after a loss, since that may have been reported in error.
    pub(super) fn drain(&self, mut wait: impl FnMut(u64) -> ze_result_t) -> bool {
        const PATIENCE: Duration = Duration::from_secs(10);
        let (start, mut failures) = (Instant::now(), 0);
        // SAFETY: the context is alive, and the callers are inside the gate.
        let is_reset =
            || unsafe { (self.api.zeContextGetStatus)(self.as_raw()) } == ze_result_t::ZE_RESULT_ERROR_DEVICE_LOST;
        // Any one engine may be what hung, so this does not prove that the work has ended.
        // SAFETY: as above.
        let has_hung =
            || unsafe { (self.api.zeDeviceGetStatus)(self.device.as_raw()) } == ze_result_t::ZE_RESULT_ERROR_DEVICE_LOST;
        while let Some(_inside) = exit_gate::try_enter() {
            match self.wait_slice(WAIT_SLICE, &mut wait) {
                ze_result_t::ZE_RESULT_SUCCESS => return true,
                ze_result_t::ZE_RESULT_NOT_READY if start.elapsed() < PATIENCE && !is_reset() && !has_hung() => {}
                ze_result_t::ZE_RESULT_NOT_READY => break,
                _ if failures == 0 => failures += 1,
                // A reset ends all work, and recovering from it starts with destroying the context.
                _ => return is_reset(),
            }
        }
        false
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        if self.owned {
            // SAFETY: every object made from the context holds a reference to it, so none is left.
            unsafe { destroy!(self.driver, zeContextDestroy(self.handle.0)) }
        }
    }
}

impl PartialEq for Context {
    fn eq(&self, other: &Self) -> bool {
        self.as_raw() == other.as_raw() && self.device == other.device
    }
}

impl Eq for Context {}

impl fmt::Debug for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Context").field("handle", &self.as_raw()).field("device", &self.device).finish()
    }
}
