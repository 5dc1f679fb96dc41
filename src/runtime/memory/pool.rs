//! Keeps freed blocks for reuse, and counts memory against the device's.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use parking_lot::Mutex;

use super::block::{Block, RawBlock};
use crate::backend::{Allocation, MemoryKind};
use crate::runtime::Statistics;
use crate::runtime::queue::{Engine, Uses};
use crate::runtime::statistics::describe_bytes;
use crate::{Error, ErrorKind, Result};

/// How many cached blocks of a size are looked at for a good one.
const SEARCH: usize = 8;
/// With so many bytes or blocks of one size in flight, the host waits for one instead of allocating another.
const BUSY_BYTES: usize = 32 << 20;
const BUSY_BLOCKS: usize = 256;

/// Who will touch a new block first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FirstUse {
    /// A queued command, which can be ordered after the last owner's.
    Device,
    /// The host, at once. The block is idle.
    Host,
}

pub(crate) struct Pool {
    pub(crate) engine: Arc<Engine>,
    cache_limit: u64,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// By kind and size, the oldest first.
    cache: HashMap<(MemoryKind, usize), VecDeque<Cached>>,
    /// Live and cached bytes that are in the device's memory.
    device_bytes: u64,
    releases: u64,
    counts: Statistics,
}

struct Cached {
    block: RawBlock,
    /// The value of `releases` when it came back.
    age: u64,
    thread: usize,
}

impl Pool {
    pub(crate) fn new(engine: Arc<Engine>, cache_limit: u64) -> Arc<Self> {
        Arc::new(Self { engine, cache_limit, state: Mutex::default() })
    }

    /// A block of at least `bytes`, with unspecified contents.
    pub(crate) fn take(self: &Arc<Self>, bytes: usize, kind: MemoryKind, first: FirstUse) -> Result<Block> {
        self.engine.check()?;
        let device = &self.engine.device;
        if bytes as u64 > device.max_buffer_bytes() || bytes > isize::MAX as usize {
            return Err(self.too_large(&format!("{bytes} bytes ({})", describe_bytes(bytes as u64))));
        }
        let rounded = size_class(bytes).min(device.max_buffer_bytes().try_into().unwrap_or(usize::MAX));
        let raw = match self.reuse(rounded, kind, first) {
            Some(raw) => raw,
            None => self.allocate_making_room(rounded, bytes.max(1), kind)?,
        };
        let block = Block::new(raw, self.clone());
        if first == FirstUse::Host {
            block.wait_idle()?;
        }
        Ok(block)
    }

    /// Wraps memory that belongs to someone else. Dropping the block waits for its uses.
    pub(crate) fn adopt(self: &Arc<Self>, allocation: Allocation, bytes: usize, kind: MemoryKind) -> Block {
        Block::new(RawBlock { allocation, bytes, kind, adopted: true, uses: Uses::default() }, self.clone())
    }

    pub(crate) fn too_large(&self, size: &str) -> Error {
        let (name, limit) = (self.engine.device.name(), self.engine.device.max_buffer_bytes());
        let message = format!(
            "a buffer of {size} is too large for {name}, whose limit is {limit} bytes ({}); split the data over \
             several buffers",
            describe_bytes(limit)
        );
        Error::new(ErrorKind::OutOfMemory, message)
    }

    fn reuse(&self, bytes: usize, kind: MemoryKind, first: FirstUse) -> Option<RawBlock> {
        let mut state = self.state.lock();
        let blocks = state.cache.get_mut(&(kind, bytes))?;
        let (count, thread) = (blocks.len(), thread_token());
        let idle = |&index: &usize| self.engine.is_idle(&blocks[index].block.uses);
        let (mut newest, mut oldest) = ((0..count).rev().take(SEARCH), (0..count).take(SEARCH));
        let index = match first {
            // What this thread freed is likely to be in flight on its own stream, where reuse costs no wait.
            FirstUse::Device => newest.find(|index| blocks[*index].thread == thread || idle(index)),
            FirstUse::Host => newest.find(idle).or_else(|| oldest.find(idle)),
        };
        let plenty = match first {
            FirstUse::Device => count >= SEARCH,
            FirstUse::Host => count >= BUSY_BLOCKS || (count >= 2 && count.saturating_mul(bytes) >= BUSY_BYTES),
        };
        let block = blocks.remove(index.or(plenty.then_some(0))?)?.block;
        state.counts.reuses += 1;
        state.counts.cached_bytes -= bytes as u64;
        state.counts.live_bytes += bytes as u64;
        Some(block)
    }

    fn allocate_making_room(&self, rounded: usize, exact: usize, kind: MemoryKind) -> Result<RawBlock> {
        self.shrink(self.cache_limit, true)?;
        match self.allocate(rounded, kind) {
            Err(error) if error.kind() == ErrorKind::OutOfMemory => {
                let freed = self.trim()?;
                log::debug!("out of memory; gave back {} of cache", describe_bytes(freed));
                let exact = exact.next_multiple_of(super::BLOCK_ALIGN).min(rounded);
                if freed == 0 && exact == rounded { Err(error) } else { self.allocate(exact, kind) }
            }
            result => result,
        }
    }

    fn allocate(&self, bytes: usize, kind: MemoryKind) -> Result<RawBlock> {
        // Drivers check each allocation alone, and fail much later and worse when the sum is too large.
        let (counted, device) = (self.counted_bytes(bytes, kind), &self.engine.device);
        let mut state = self.state.lock();
        if state.device_bytes.saturating_add(counted) > device.memory_bytes() {
            let [wanted, used, total] = [counted, state.device_bytes, device.memory_bytes()].map(describe_bytes);
            let message = format!(
                "{} is out of memory: {wanted} more are needed, and {used} of its {total} are in use; drop buffers \
                 or recordings, or work in smaller pieces",
                device.name()
            );
            return Err(Error::new(ErrorKind::OutOfMemory, message));
        }
        state.device_bytes += counted;
        drop(state);

        let allocated = self.engine.watch(self.engine.driver().allocate(bytes, kind)).and_then(|allocation| {
            let aligned = allocation.host().is_some_and(|host| host.addr().get() % super::BLOCK_ALIGN == 0);
            if kind == MemoryKind::Device || aligned {
                return Ok(allocation);
            }
            // SAFETY: it is fresh, so nothing refers to it.
            self.engine.clean_up(unsafe { self.engine.driver().free(allocation.handle()) });
            let backend = device.backend();
            let message =
                format!("backend `{backend}` gave {kind:?} memory no host address aligned to 64; fix its `allocate`");
            Err(Error::new(ErrorKind::Driver, message))
        });
        let mut state = self.state.lock();
        let allocation = allocated.inspect_err(|_| state.device_bytes -= counted)?;
        let counts = &mut state.counts;
        counts.allocations += 1;
        counts.live_bytes += bytes as u64;
        counts.peak_bytes = counts.peak_bytes.max(counts.live_bytes + counts.cached_bytes);
        drop(state);
        log::trace!("allocated {bytes} bytes of {kind:?} memory");
        Ok(RawBlock { allocation, bytes, kind, adopted: false, uses: Uses::default() })
    }

    /// Host memory is the device's own only where the two share it.
    fn counted_bytes(&self, bytes: usize, kind: MemoryKind) -> u64 {
        if kind != MemoryKind::Host || self.engine.device.prefers_shared_memory() { bytes as u64 } else { 0 }
    }

    pub(super) fn put_back(&self, block: RawBlock) {
        if self.engine.is_inherited() {
            return;
        }
        if block.adopted {
            if self.engine.clean_up(self.engine.wait_for_uses(&block.uses, true)).is_some() || self.engine.has_stopped()
            {
                self.free(block);
            }
            return;
        }
        let mut state = self.state.lock();
        state.counts.live_bytes -= block.bytes as u64;
        state.releases += 1;
        let cached = Cached { block, age: state.releases, thread: thread_token() };
        state.keep(cached);
        let excess = state.counts.cached_bytes > self.cache_limit;
        drop(state);
        if excess {
            self.engine.clean_up(self.shrink(self.cache_limit, false));
        }
    }

    /// Frees the whole cache, waiting for the work that uses it. Returns the bytes freed.
    pub(crate) fn trim(&self) -> Result<u64> {
        self.shrink(0, true)
    }

    /// Frees the oldest cached blocks until at most `limit` bytes are left. Without `wait`, busy ones are kept.
    fn shrink(&self, limit: u64, wait: bool) -> Result<u64> {
        let mut freed = 0;
        // Other threads may refill the cache as fast as it is emptied.
        let last = self.state.lock().releases;
        loop {
            let mut state = self.state.lock();
            if state.counts.cached_bytes <= limit {
                return Ok(freed);
            }
            let eligible = |cached: &Cached| cached.age <= last && (wait || self.engine.is_idle(&cached.block.uses));
            let lists = state.cache.values_mut().filter(|blocks| blocks.front().is_some_and(eligible));
            let Some(cached) = lists.min_by_key(|blocks| blocks[0].age).and_then(VecDeque::pop_front) else {
                return Ok(freed);
            };
            state.counts.cached_bytes -= cached.block.bytes as u64;
            drop(state);
            if let Err(error) = self.engine.wait_for_uses(&cached.block.uses, true) {
                self.state.lock().keep(cached);
                return Err(error);
            }
            freed += cached.block.bytes as u64;
            self.free(cached.block);
        }
    }

    /// The block must be idle.
    fn free(&self, block: RawBlock) {
        // SAFETY: it is idle, and a recording keeps its blocks until its lists are gone.
        self.engine.clean_up(unsafe { self.engine.driver().free(block.allocation.handle()) });
        if !block.adopted {
            let mut state = self.state.lock();
            state.device_bytes -= self.counted_bytes(block.bytes, block.kind);
            state.counts.frees += 1;
        }
    }

    pub(crate) fn statistics(&self) -> Statistics {
        let counts = self.state.lock().counts;
        counts.plus_work(&self.engine.statistics())
    }
}

impl State {
    fn keep(&mut self, cached: Cached) {
        self.counts.cached_bytes += cached.block.bytes as u64;
        self.cache.entry((cached.block.kind, cached.block.bytes)).or_default().push_back(cached);
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        if self.engine.is_inherited() {
            return;
        }
        // One failed signal is no reason to leak the device.
        let drained = self.engine.drain().or_else(|error| match error.kind() {
            // No buffer is left through which anybody could see the results.
            ErrorKind::Timeout if self.engine.driver().__stop_kernels() => self.engine.drain(),
            ErrorKind::Timeout | ErrorKind::DeviceLost => Err(error),
            _ => self.engine.drain(),
        });
        self.engine.clean_up(drained);
        let (cache, stopped) = (std::mem::take(&mut self.state.get_mut().cache), self.engine.has_stopped());
        let idle = cache.into_values().flatten().filter(|cached| stopped || self.engine.is_idle(&cached.block.uses));
        idle.for_each(|cached| self.free(cached.block));
    }
}

/// Eight sizes for each power of two, so that near sizes share blocks and at most an eighth is wasted.
fn size_class(bytes: usize) -> usize {
    let step = (bytes.next_power_of_two() / 16).clamp(256, 2 << 20);
    bytes.max(1).next_multiple_of(step)
}

/// A number that tells live threads apart.
fn thread_token() -> usize {
    thread_local!(static TOKEN: u8 = const { 0 });
    TOKEN.with(|token| std::ptr::from_ref(token).addr())
}

#[cfg(test)]
mod tests {
    use super::size_class;

    #[test]
    fn size_classes_cover_the_request_and_waste_little() {
        let mut random = fastrand::Rng::with_seed(1);
        for bytes in (0..10_000).map(|_| random.usize(..) >> random.u32(1..usize::BITS)) {
            let class = size_class(bytes);
            assert!(class >= bytes.max(1) && class - bytes <= (bytes / 8).clamp(256, 2 << 20), "{bytes} -> {class}");
            assert_eq!(size_class(class), class);
        }
    }
}
