//! Tells a forked child from its parent. The child has the parent's memory, and none of its threads or its devices.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

pub const REFUSAL: &str = "this process was forked after the device's backend had started, and a backend does not \
    survive a fork; fork before the first use of zehat, or start the child as a new program";

static FORKS: AtomicU32 = AtomicU32::new(0);

/// The process in which something was made.
#[derive(Clone, Copy)]
pub struct Process(u32);

impl Process {
    pub fn current() -> Self {
        #[cfg(unix)]
        {
            extern "C" fn in_child() {
                FORKS.fetch_add(1, Relaxed);
                super::exit_gate::close_in_child();
            }
            static WATCH: std::sync::Once = std::sync::Once::new();
            // SAFETY: the handler only uses atomics, which a child may do.
            WATCH.call_once(|| _ = unsafe { libc::pthread_atfork(None, None, Some(in_child)) });
        }
        Self(FORKS.load(Relaxed))
    }

    #[inline]
    pub fn is_current(self) -> bool {
        self.0 == FORKS.load(Relaxed)
    }
}
