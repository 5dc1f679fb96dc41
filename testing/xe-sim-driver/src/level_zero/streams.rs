//! Commands that wait for events. Each queue and each immediate list runs its commands in order.

use std::collections::{HashMap, HashSet, VecDeque};
use std::time::{Duration, Instant};

use level_zero_sys::ze_result_t;
use parking_lot::{Condvar, Mutex};
use xe_sim::Launch;

use crate::gpu::GPU;

/// The address of one of the driver's objects.
pub type Handle = usize;

#[derive(Clone)]
pub enum Command {
    Launch(Launch),
    Copy {
        to: u64,
        from: u64,
        length: usize,
    },
    Fill {
        to: u64,
        pattern: Vec<u8>,
        length: usize,
    },
    Wait(Handle),
    /// Of an event or a fence.
    Signal(Handle),
    Reset(Handle),
}

#[derive(Default)]
pub struct Streams {
    /// Only those that wait are here.
    pending: HashMap<Handle, VecDeque<Command>>,
    signalled: HashSet<Handle>,
}

static STREAMS: std::sync::LazyLock<Mutex<Streams>> = std::sync::LazyLock::new(Mutex::default);
static PROGRESS: Condvar = Condvar::new();

/// The stream of the commands that the host does itself. They never wait.
pub const HOST: Handle = 0;

/// Runs the commands, and others that they release, as far as their events allow.
pub fn submit(stream: Handle, commands: impl IntoIterator<Item = Command>) {
    let mut streams = STREAMS.lock();
    streams.pending.entry(stream).or_default().extend(commands);
    while let Some(command) = streams.take_ready() {
        match command {
            Command::Launch(launch) => GPU.lock().launch(&launch),
            // SAFETY: Level Zero has the application keep both ranges valid until the copy is done.
            Command::Copy { to, from, length } => unsafe { GPU.lock().copy(to, from, length) },
            Command::Fill { to, pattern, length } => GPU.lock().fill(to, &pattern, length),
            Command::Wait(_) => {}
            Command::Signal(event) => drop(streams.signalled.insert(event)),
            Command::Reset(event) => drop(streams.signalled.remove(&event)),
        }
    }
    PROGRESS.notify_all();
}

/// Waits until no command of the stream `handle`, and no signal of the event or fence `handle`, is pending.
pub fn wait(handle: Handle, nanoseconds: u64) -> ze_result_t {
    let is_pending = |streams: &mut Streams| {
        let signals = |command: &Command| matches!(command, Command::Signal(event) if *event == handle);
        streams.pending.iter().any(|(&stream, commands)| stream == handle || commands.iter().any(signals))
    };
    let deadline = Instant::now() + Duration::from_nanos(nanoseconds);
    let mut streams = STREAMS.lock();
    PROGRESS.wait_while_until(&mut streams, is_pending, deadline);
    if is_pending(&mut streams) { ze_result_t::ZE_RESULT_NOT_READY } else { ze_result_t::ZE_RESULT_SUCCESS }
}

pub fn is_signalled(event: Handle) -> bool {
    STREAMS.lock().signalled.contains(&event)
}

impl Streams {
    fn take_ready(&mut self) -> Option<Command> {
        self.pending.retain(|_, commands| !commands.is_empty());
        let waits = |command: &Command| matches!(command, Command::Wait(event) if !self.signalled.contains(event));
        self.pending.values_mut().find(|commands| !waits(&commands[0]))?.pop_front()
    }
}
