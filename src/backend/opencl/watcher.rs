//! A thread that blocks on an event while the caller polls it.
//!
//! OpenCL has no wait with a time limit, but Intel's drivers need someone to block. The CPU runtime counts on that thread
//! for one of its cores, and the GPU driver looks for a hang nowhere else.

use std::sync::OnceLock;
use std::sync::mpsc::{SyncSender, sync_channel};
use std::thread;

use opencl_sys::{CL_SUCCESS, cl_event};

use super::api::{Api, Object};
use crate::exit_gate;

#[derive(Default)]
pub(super) struct Watcher {
    /// The thread ends with this. It is not joined, as its kernel may never end.
    events: OnceLock<SyncSender<Object>>,
}

impl Watcher {
    /// Does nothing while the thread is busy, or if there can be none.
    ///
    /// # Safety
    ///
    /// `event` is live.
    pub(super) unsafe fn offer(&self, cl: &'static Api, event: cl_event) {
        // SAFETY: the caller's promise, and the reference is given up with the matching function.
        let retained = unsafe {
            Object::new("clRetainEvent", cl.clReleaseEvent, |status| {
                *status = (cl.clRetainEvent)(event);
                if *status == CL_SUCCESS { event } else { std::ptr::null_mut() }
            })
        };
        if let Ok(retained) = retained {
            _ = self.events.get_or_init(|| start(cl)).try_send(retained);
        }
    }
}

fn start(cl: &'static Api) -> SyncSender<Object> {
    let (sender, events) = sync_channel::<Object>(0);
    let watch = move || {
        for event in events {
            let Some(_inside) = exit_gate::try_enter() else { return };
            // SAFETY: the event is retained. The caller's polls report how it ends.
            unsafe { (cl.clWaitForEvents)(1, &event.raw()) };
        }
    };
    // The CPU runtime runs groups on this stack if they would fit that of its own threads.
    let builder = thread::Builder::new().name("zehat-opencl".to_owned()).stack_size(16 << 20);
    if let Err(error) = builder.spawn(watch) {
        log::warn!("no thread can wait for OpenCL events: {error}");
    }
    sender
}
