//! Commands, and what running one does.

use crate::objects::{Handle, State};
use crate::opencl::{Argument, Kernel};
use crate::{clock, pages};
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

pub struct Command {
    pub action: Action,
    pub waits: Vec<Handle>,
    pub signal: Option<Handle>,
    pub allocations: Vec<Handle>,
}

pub enum Action {
    /// Only waits and signals.
    Nothing,
    /// Waits for all earlier commands.
    Barrier,
    ResetEvent(Handle),
    Copy {
        to: usize,
        from: usize,
        size: usize,
        direction: Direction,
    },
    Fill {
        at: usize,
        pattern: Vec<u8>,
        /// From `at`, each starting with the pattern.
        ranges: Vec<Range<usize>>,
        groups: usize,
    },
    WriteTimestamp {
        at: usize,
    },
    Launch(Launch),
}

#[derive(Clone, Copy)]
pub enum Direction {
    Upload,
    Download,
    Other,
}

pub struct Launch {
    pub kernel: Handle,
    pub name: String,
    pub code: Arc<Kernel>,
    pub arguments: Vec<Argument>,
    pub group_size: [usize; 3],
    pub group_count: [usize; 3],
    /// For device, host and shared memory.
    pub indirect: [bool; 3],
}

/// Counts of the commands that have run.
#[derive(Default)]
pub struct Work {
    launches: u64,
    fills: u64,
    fill_groups: u64,
    copies: [u64; 3],
    pub pending: u64,
    /// Commands that were submitted behind another stream's on the same queue.
    pub held_up: u64,
    /// The limits of the waits that ran out. Intel's driver spins through them.
    pub spun: Duration,
}

impl Work {
    pub fn counts(&self) -> impl Iterator<Item = (&'static str, u64)> + use<> {
        let [uploads, downloads, others] = self.copies;
        let names = ["launches", "fills", "uploads", "downloads", "other_copies", "pending"];
        names.into_iter().zip([self.launches, self.fills, uploads, downloads, others, self.pending]).chain([
            ("fill_groups", self.fill_groups),
            ("held_up", self.held_up),
            ("spun_ms", self.spun.as_millis() as u64),
        ])
    }
}

impl Command {
    pub fn new(action: Action) -> Self {
        Self { action, waits: Vec::new(), signal: None, allocations: Vec::new() }
    }

    /// Whether it is over as soon as it starts.
    pub fn is_instant(&self) -> bool {
        matches!(self.action, Action::Nothing | Action::Barrier | Action::ResetEvent(_))
    }

    pub fn events(&self) -> impl Iterator<Item = Handle> {
        let reset = if let Action::ResetEvent(event) = self.action { Some(event) } else { None };
        self.waits.iter().copied().chain(self.signal).chain(reset)
    }

    pub fn kernel(&self) -> Option<Handle> {
        if let Action::Launch(launch) = &self.action { Some(launch.kernel) } else { None }
    }

    /// Every object that must outlive it.
    pub fn objects(&self) -> impl Iterator<Item = Handle> {
        self.events().chain(self.kernel()).chain(self.allocations.iter().copied())
    }
}

impl State {
    pub fn run(&mut self, command: &Command) {
        for &allocation in &command.allocations {
            self.allocations.find(allocation).expect("memory in flight stays").block.open();
        }
        let timed = command.signal.and_then(|event| self.events.find(event)).is_some_and(|event| event.span.is_some());
        let started = timed.then(clock::KernelTimer::start);
        self.act(&command.action);
        let span = started.map(clock::KernelTimer::stop);
        if let Action::Launch(launch) = &command.action {
            for &allocation in &command.allocations {
                let allocation = self.allocations.find(allocation).expect("memory in flight stays");
                // The violation is reported; the wait that happened to run the kernel did nothing wrong.
                let _ = allocation.check_red_zones(&launch.name);
            }
        }
        if let Some(event) = command.signal.and_then(|event| self.events.find(event)) {
            (event.signalled, event.span) = (true, span);
        }
    }

    fn act(&mut self, action: &Action) {
        match *action {
            Action::Nothing | Action::Barrier => {}
            Action::ResetEvent(event) => self.events.find(event).expect("an event in flight stays").signalled = false,
            Action::Copy { to, from, size, direction } => {
                // SAFETY: the append checked ranges in allocations, which are open; other memory must stay valid
                // until a copy has run.
                unsafe { (to as *mut u8).copy_from(from as *const u8, size) };
                self.work.copies[direction as usize] += 1;
            }
            Action::Fill { at, ref pattern, ref ranges, groups } => {
                for range in ranges {
                    // SAFETY: as for a copy.
                    fill(
                        unsafe { std::slice::from_raw_parts_mut((at + range.start) as *mut u8, range.len()) },
                        pattern,
                    );
                }
                self.work.fill_groups += groups as u64;
                self.work.fills += 1;
            }
            // SAFETY: as for a copy.
            Action::WriteTimestamp { at } => unsafe { (at as *mut u64).write_unaligned(clock::global().1) },
            Action::Launch(ref launch) => {
                if !launch.group_count.contains(&0) {
                    // SAFETY: the state's lock is held, and what the kernel touches is the application's concern.
                    let run = || unsafe { launch.code.run(&launch.arguments, launch.group_size, launch.group_count) };
                    if let Err(error) = pages::run_kernel(launch.indirect, run) {
                        violation!("the CPU runtime refused {}: {error}", launch.name);
                    }
                }
                self.work.launches += 1;
            }
        }
    }
}

/// Doubles the filled part each time, which is fast even without optimisation.
fn fill(memory: &mut [u8], pattern: &[u8]) {
    let mut filled = pattern.len().min(memory.len());
    memory[..filled].copy_from_slice(&pattern[..filled]);
    while filled < memory.len() {
        let more = filled.min(memory.len() - filled);
        memory.copy_within(..more, filled);
        filled += more;
    }
}
