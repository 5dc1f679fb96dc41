//! Watches and steers the `ze-cpu-driver` that `scripts/rig run cpu` loads into this process.
//!
//! Include it with `#[path = "../support/ze_cpu.rs"] mod ze_cpu;`. All of it is process-wide, so use it inside
//! `rig::isolate`, where no other test runs.
#![allow(dead_code, reason = "each test binary uses a different part")]

use std::collections::BTreeMap;
use std::ffi::{CString, c_char, c_void};
use std::path::Path;
use std::sync::LazyLock;
use std::time::Duration;

/// The values of `ZE_CPU_POSE`.
pub const POSES: [&str; 2] = ["discrete", "integrated"];

type Sink = unsafe extern "C" fn(user: *mut c_void, text: *const u8, length: usize);

static DRIVER: LazyLock<libloading::Library> = LazyLock::new(|| {
    let path = std::env::var_os("ZE_ENABLE_ALT_DRIVERS").expect("this test must run under `scripts/rig run cpu`");
    // SAFETY: it is the library that Intel's loader opens too, and opening it again gives the same instance.
    unsafe { libloading::Library::new(path) }.expect("ze-cpu-driver")
});

fn set(name: &str, value: &str) {
    let [c_name, c_value] = [name, value].map(|text| CString::new(text).expect("no zero byte"));
    // SAFETY: the driver exports the function with this signature, and both arguments are C strings.
    let accepted = unsafe {
        let set = DRIVER.get::<unsafe extern "C" fn(*const c_char, *const c_char) -> bool>(b"zeCpuSet");
        set.expect("the driver is ze-cpu-driver")(c_name.as_ptr(), c_value.as_ptr())
    };
    assert!(accepted, "ze-cpu-driver refused {name}={value}");
}

fn texts(function: &str) -> Vec<String> {
    unsafe extern "C" fn push(user: *mut c_void, text: *const u8, length: usize) {
        // SAFETY: `user` is the vector below, and the driver passes `length` bytes.
        let (texts, bytes) = unsafe { (&mut *user.cast::<Vec<String>>(), std::slice::from_raw_parts(text, length)) };
        texts.push(String::from_utf8_lossy(bytes).into_owned());
    }
    let mut texts = Vec::<String>::new();
    // SAFETY: the driver exports the function with this signature, and `push` accepts the vector.
    unsafe {
        let function = DRIVER.get::<unsafe extern "C" fn(Sink, *mut c_void)>(function.as_bytes());
        function.expect("the driver is ze-cpu-driver")(push, (&raw mut texts).cast());
    }
    texts
}

/// The driver's counters at one moment. Asking for a name that it does not have panics.
#[derive(Clone, Debug, PartialEq)]
pub struct Report(BTreeMap<(String, String), u64>);

/// The counters now.
pub fn report() -> Report {
    Report::parse(&texts("zeCpuReport").concat())
}

impl Report {
    /// The counters that a child wrote at exit to the file named by `ZE_CPU_REPORT`.
    pub fn read(path: impl AsRef<Path>) -> Self {
        Self::parse(&std::fs::read_to_string(path).expect("the driver's report"))
    }

    fn parse(text: &str) -> Self {
        let entry = |line: &str| {
            let [group, name, count] = line.split(' ').collect::<Vec<_>>().try_into().expect("three words");
            ((group.to_owned(), name.to_owned()), count.parse().expect("a count"))
        };
        Self(text.lines().map(entry).collect())
    }

    #[track_caller]
    fn get(&self, group: &str, name: &str) -> u64 {
        let Some(count) = self.0.get(&(group.to_owned(), name.to_owned())) else {
            panic!("ze-cpu-driver has no `{name}` among its `{group}` counters");
        };
        *count
    }

    fn nonzero(&self, group: &str) -> BTreeMap<String, u64> {
        let wanted = self.0.iter().filter(|((own, _), count)| own == group && **count > 0);
        wanted.map(|((_, name), count)| (name.clone(), *count)).collect()
    }

    /// How often a function, such as `zeModuleCreate`, was called.
    #[track_caller]
    pub fn calls(&self, function: &str) -> u64 {
        self.get("calls", function)
    }

    /// Each function that was called, and how often.
    pub fn called(&self) -> BTreeMap<String, u64> {
        self.nonzero("calls")
    }

    /// Each function that was called since `earlier`, and how often.
    pub fn called_since(&self, earlier: &Report) -> BTreeMap<String, u64> {
        let more = self.called().into_iter().map(|(name, count)| (count - earlier.calls(&name), name));
        more.filter(|(count, _)| *count > 0).map(|(count, name)| (name, count)).collect()
    }

    /// Calls of `zeMemAllocDevice`, `zeMemAllocHost` and `zeMemAllocShared`.
    pub fn allocation_calls(&self) -> u64 {
        self.calls("zeMemAllocDevice") + self.calls("zeMemAllocHost") + self.calls("zeMemAllocShared")
    }

    /// Live objects of a kind: `context`, `queue`, `fence`, `list`, `event_pool`, `event`, `module`, `build_log`,
    /// `kernel`, `device_allocation`, `host_allocation`, `shared_allocation`, or allocated `bytes`.
    #[track_caller]
    pub fn live(&self, kind: &str) -> u64 {
        self.get("live", kind)
    }

    /// Each kind that has live objects.
    pub fn all_live(&self) -> BTreeMap<String, u64> {
        self.nonzero("live")
    }

    /// Commands that have run: `launches`, `fills`, `uploads` (into device memory), `downloads`, `other_copies`; or
    /// those still `pending`. Also what Intel's driver would spend: `fill_groups` launched, commands `held_up` behind
    /// another list's on the same queue, and `spun_ms` in waits that ran out.
    #[track_caller]
    pub fn work(&self, kind: &str) -> u64 {
        self.get("work", kind)
    }

    /// How many calls were failed on request.
    pub fn injected_failures(&self) -> u64 {
        self.get("failures", "injected")
    }
}

/// A code to fail a call with.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Code(pub u32);

impl Code {
    /// Also loses every context that exists, with its work in flight, and all later ones until [`forget_loss`].
    pub const DEVICE_LOST: Self = Self(0x7000_0001);
    pub const OUT_OF_HOST_MEMORY: Self = Self(0x7000_0002);
    pub const OUT_OF_DEVICE_MEMORY: Self = Self(0x7000_0003);
    pub const MODULE_BUILD_FAILURE: Self = Self(0x7000_0004);
    pub const UNKNOWN: Self = Self(0x7fff_fffe);
}

/// Fails the `nth` call of `function` from now, counted from 1. It replaces any failure that is still armed.
pub fn fail(function: &str, nth: u64, code: Code) {
    set("FAIL", &format!("{function}:{nth}:{:#x}", code.0));
}

/// Like [`fail`], and fails each later call of `function` too.
pub fn fail_from(function: &str, nth: u64, code: Code) {
    set("FAIL", &format!("{function}:{nth}+:{:#x}", code.0));
}

/// Disarms the failures.
pub fn stop_failing() {
    set("FAIL", "");
}

/// Lets contexts made from now on work, which with Intel's driver takes a new process.
pub fn forget_loss() {
    set("LOST", "0");
}

/// While stalled the device runs nothing, as if it hung, so waits last their whole time-out.
pub fn stall(stalled: bool) {
    set("STALL", if stalled { "1" } else { "0" });
}

/// Stalls the device for good, as a hang does on Intel's driver: only its status and a long wait tell of it.
pub fn hang() {
    set("STALL", "hung");
}

/// Makes each call that is not thread-safe last this long, so that two threads on one handle surely meet.
pub fn linger(time: Duration) {
    set("LINGER", &time.as_millis().to_string());
}

/// From now on a violation fails its call instead of ending the process. One that is never taken still ends it, at exit.
pub fn collect_violations() {
    set("VIOLATIONS", "collect");
}

/// The violations collected since the last call.
pub fn take_violations() -> Vec<String> {
    texts("zeCpuTakeViolations")
}
