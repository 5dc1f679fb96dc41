//! Every object that the driver has handed out, behind one lock.

use crate::command::{Command, Work};
use crate::opencl::{self, Argument};
use crate::pages::{self, Block, Kind};
use crate::reflect::EntryPoint;
use crate::schedule::{Stream, Ticket};
use crate::{Outcome, settings::SETTINGS};
use level_zero_sys::ze_result_t;
use parking_lot::{Condvar, Mutex};
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

pub static STATE: LazyLock<Mutex<State>> = LazyLock::new(Mutex::default);

/// Notified when something happens that may let a blocked wait go on.
pub static PROGRESS: Condvar = Condvar::new();

/// A number that is never used twice, so a stale handle is always noticed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Default)]
pub struct Handle(pub usize);

impl Handle {
    pub const DRIVER: Self = Self(0x100);

    pub fn of<T>(raw: *mut T) -> Self {
        Self(raw as usize)
    }

    pub fn raw<T>(self) -> *mut T {
        self.0 as *mut T
    }

    pub fn unless_null(self) -> Option<Self> {
        (self.0 != 0).then_some(self)
    }

    pub fn devices() -> impl Iterator<Item = Self> {
        (0..SETTINGS.devices as usize).map(|index| Self(0x200 + 16 * index))
    }

    pub fn device_index(self) -> Outcome<usize> {
        Self::devices().position(|device| device == self).ok_or_else(|| violation!("{self} is no device"))
    }
}

impl std::fmt::Display for Handle {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{:#x}", self.0)
    }
}

pub struct Table<T>(BTreeMap<Handle, T>);

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<T> Table<T> {
    pub fn insert(&mut self, object: T) -> Handle {
        static NEXT: AtomicUsize = AtomicUsize::new(0x1000);
        let handle = Handle(NEXT.fetch_add(16, Relaxed));
        self.0.insert(handle, object);
        handle
    }

    pub fn get(&mut self, handle: Handle) -> Outcome<&mut T> {
        self.0.get_mut(&handle).ok_or_else(|| Self::unknown(handle))
    }

    pub fn find(&mut self, handle: Handle) -> Option<&mut T> {
        self.0.get_mut(&handle)
    }

    pub fn remove(&mut self, handle: Handle) -> Outcome<T> {
        self.0.remove(&handle).ok_or_else(|| Self::unknown(handle))
    }

    pub fn iter(&mut self) -> impl Iterator<Item = (Handle, &mut T)> {
        self.0.iter_mut().map(|(handle, object)| (*handle, object))
    }

    fn unknown(handle: Handle) -> ze_result_t {
        let kind = std::any::type_name::<T>().rsplit(':').next().unwrap_or_default();
        violation!("{handle} is no live {kind}: it was destroyed, or never made")
    }
}

pub struct Context {
    pub devices: Vec<Handle>,
    pub lost: bool,
}

/// Where commands run.
#[derive(Clone, Copy, PartialEq)]
pub struct Engine {
    pub context: Handle,
    pub device: Handle,
    pub copy_only: bool,
}

pub struct Allocation {
    pub block: Block,
    pub context: Handle,
    pub device: Option<Handle>,
}

pub struct Queue {
    pub stream: Handle,
    pub fences: usize,
}

pub struct Fence {
    pub queue: Handle,
    pub stream: Handle,
    /// The commands that it reports on, from its submission until its reset.
    pub tickets: Option<Range<Ticket>>,
}

pub struct List {
    pub engine: Engine,
    pub in_order: bool,
    pub mode: ListMode,
}

impl List {
    pub fn is_immediate(&self) -> bool {
        matches!(self.mode, ListMode::Immediate { .. })
    }
}

pub enum ListMode {
    Immediate { stream: Handle },
    Recorded { commands: Vec<Arc<Command>>, closed: bool },
}

pub struct EventPool {
    pub context: Handle,
    pub count: u32,
    pub host_visible: bool,
    pub timestamps: bool,
    pub taken: std::collections::BTreeSet<u32>,
}

pub struct Event {
    pub pool: Handle,
    pub context: Handle,
    pub index: u32,
    pub signalled: bool,
    /// Present in a pool with timestamps.
    pub span: Option<[u64; 2]>,
    /// The submitted commands that will signal it, by stream.
    pub signallers: Vec<(Handle, Ticket)>,
    /// The stream that was last asked to signal it, until the host sees or resets it.
    pub unseen_on: Option<Handle>,
    /// Whether a command has ever been asked to signal it.
    pub used: bool,
}

/// What a build makes. Modules of the same input share it.
pub struct Built {
    pub spirv: Vec<u8>,
    pub flags: String,
    pub program: opencl::Program,
    pub entry_points: Vec<EntryPoint>,
}

pub struct Module {
    pub context: Handle,
    pub device: Handle,
    pub built: Arc<Built>,
    pub kernels: usize,
}

pub struct BuildLog(pub String);

pub struct Kernel {
    pub module: Handle,
    pub entry: EntryPoint,
    pub code: Arc<opencl::Kernel>,
    /// Each with the allocation that it pointed into when it was set.
    pub arguments: Vec<Option<(Argument, Option<Handle>)>>,
    pub group_size: [u32; 3],
    pub indirect_access: u32,
}

/// How the host has waited, so far in vain, for one object.
#[derive(Default)]
pub struct Waiting {
    pub polled: bool,
    pub blocked: Duration,
    pub last_refusal: Option<Instant>,
}

#[derive(Default)]
pub struct State {
    pub contexts: Table<Context>,
    pub allocations: Table<Allocation>,
    pub allocation_at: BTreeMap<usize, Handle>,
    /// Bytes of device and shared memory on each device.
    pub used_memory: BTreeMap<Handle, u64>,
    pub streams: Table<Stream>,
    pub queues: Table<Queue>,
    pub fences: Table<Fence>,
    pub lists: Table<List>,
    pub pools: Table<EventPool>,
    pub events: Table<Event>,
    pub modules: Table<Module>,
    pub logs: Table<BuildLog>,
    pub kernels: Table<Kernel>,
    /// How many submitted, unfinished commands refer to each object.
    pub in_flight: BTreeMap<Handle, usize>,
    pub waiting: BTreeMap<Handle, Waiting>,
    pub stalled: bool,
    /// Whether the stall is a hang, which only the device's status and a long wait tell of.
    pub hung: bool,
    /// As in Intel's driver, a loss lasts for the life of the process.
    pub lost: bool,
    pub work: Work,
}

impl State {
    pub fn live_counts(&self) -> impl Iterator<Item = (&'static str, u64)> {
        let blocks = || self.allocations.0.values().map(|allocation| &allocation.block);
        let of_kind = |kind| blocks().filter(|block| block.kind == kind).count();
        let counts = [
            ("context", self.contexts.0.len()),
            ("queue", self.queues.0.len()),
            ("fence", self.fences.0.len()),
            ("list", self.lists.0.len()),
            ("event_pool", self.pools.0.len()),
            ("event", self.events.0.len()),
            ("module", self.modules.0.len()),
            ("build_log", self.logs.0.len()),
            ("kernel", self.kernels.0.len()),
            ("device_allocation", of_kind(Kind::Device)),
            ("host_allocation", of_kind(Kind::Host)),
            ("shared_allocation", of_kind(Kind::Shared)),
            ("bytes", blocks().map(|block| block.size).sum()),
        ];
        counts.into_iter().map(|(name, count)| (name, count as u64))
    }

    /// Checks that `context` is live and not lost, and that it includes `device`.
    pub fn usable(&mut self, context: Handle, device: Option<Handle>) -> Outcome {
        let found = self.contexts.get(context)?;
        require!(device.is_none_or(|device| found.devices.contains(&device)), "the device is not in the context");
        if found.lost { Err(ze_result_t::ZE_RESULT_ERROR_DEVICE_LOST) } else { Ok(()) }
    }

    pub fn require_idle(&self, handle: Handle, what: &str) -> Outcome {
        require!(
            !self.in_flight.contains_key(&handle),
            "{what} is in flight: nothing has waited for all the work that uses it"
        );
        Ok(())
    }

    /// The allocation that holds `size` bytes at `address`, or `None` for memory that is not the driver's.
    pub fn locate(&mut self, address: usize, size: usize) -> Outcome<Option<(Handle, &mut Allocation)>> {
        let Some((start, freed)) = pages::owner(address) else { return Ok(None) };
        require!(!freed, "{address:#x} is in memory that was freed");
        let handle = self.allocation_at[&start];
        let allocation = self.allocations.get(handle)?;
        let (offset, length) = (address as i128 - start as i128, allocation.block.size);
        require!(
            offset >= 0 && offset + size as i128 <= length as i128,
            "{size} bytes at offset {offset} are outside an allocation of {length} bytes"
        );
        Ok(Some((handle, allocation)))
    }
}

impl Allocation {
    pub fn require_reachable(&self, context: Handle, device: Handle) -> Outcome {
        require!(self.context == context, "the allocation belongs to another context");
        require!(self.device.is_none_or(|own| own == device), "the allocation belongs to another device");
        Ok(())
    }

    pub fn check_red_zones(&self, culprit: &str) -> Outcome {
        let Some(offset) = self.block.take_overrun() else { return Ok(()) };
        Err(violation!("{culprit} wrote outside an allocation: byte {offset} of {} bytes", self.block.size))
    }
}
