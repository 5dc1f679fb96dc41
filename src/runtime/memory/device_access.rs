//! Queues work on buffers: brings their contents to the device, and orders the work after what conflicts with it.

use std::mem::ManuallyDrop;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed};

use super::storage::Locked;
use super::{FirstUse, Storage};
use crate::backend::MemoryHandle;
use crate::runtime::queue::{Activity, Engine, OpenStream, StreamId, Ticket};
use crate::{Error, ErrorKind, Result};

/// A smaller upload goes into the kernel's own stream, since an event between two queues would cost more than it.
const OVERLAP_BYTES: usize = 256 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Access {
    Read,
    Write,
    /// Every byte is written and none is read, so the old contents need not reach the device.
    Overwrite,
}

impl Access {
    #[inline]
    pub(crate) fn writes(self) -> bool {
        self != Self::Read
    }

    /// The access that this one and a later one make together.
    pub(crate) fn then(self, later: Self) -> Self {
        if self == Self::Read && later.writes() { Self::Write } else { self }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Claim<'a> {
    pub(crate) storage: &'a Arc<Storage>,
    pub(crate) access: Access,
}

/// Why the caller may use its claims.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Right {
    /// It has borrowed each buffer, mutably if it writes.
    Borrowed,
    /// A recording owns them, so there may be guards.
    Recorded,
}

/// Commands that touch nothing but their claims.
pub(crate) trait Job {
    /// Makes the commands read `to` in place of `from`.
    fn redirect(&mut self, from: MemoryHandle, to: MemoryHandle);

    /// # Safety
    ///
    /// The claimed memory is the stream's to use.
    unsafe fn submit(&mut self, stream: &mut OpenStream<'_>) -> Result<()>;
}

/// Queues a job. The order of `claims` may change.
///
/// # Safety
///
/// The claims are on buffers of `engine`, cover all that the job touches, and the caller has the `right` to them.
#[inline]
pub(crate) unsafe fn run(
    engine: &Engine,
    stream: StreamId,
    claims: &mut [Claim<'_>],
    right: Right,
    job: &mut impl Job,
) -> Result<Ticket> {
    let (all_ready, all_in_order) = claims.iter().fold((true, true), |(ready, in_order), Claim { storage, access }| {
        (ready & storage.is_ready_for(*access), in_order & storage.home.block.uses().are_all_on(stream))
    });
    if all_ready {
        if !all_in_order {
            order_all(engine, stream, claims)?;
        }
        let mut open = engine.open(stream)?;
        // Another thread may be taking a guard. It passes through this lock, so one of us sees the other.
        if claims.iter().all(|claim| claim.storage.is_ready_for(claim.access)) {
            // SAFETY: the homes are current and unguarded, and the stream is ordered after all conflicts.
            let submitted = unsafe { job.submit(&mut open) };
            let ticket = open.ticket();
            claims.iter().for_each(|claim| claim.storage.home.block.uses().note(ticket, claim.access.writes()));
            return submitted.map(|()| ticket);
        }
    }
    // SAFETY: the caller's promise.
    unsafe { run_locked(engine, stream, claims, right, job) }
}

#[inline(never)]
fn order_all(engine: &Engine, stream: StreamId, claims: &[Claim<'_>]) -> Result<()> {
    claims.iter().try_for_each(|claim| engine.order(stream, claim.storage.home.block.uses(), claim.access.writes()))
}

/// # Safety
///
/// As for [`run`].
unsafe fn run_locked(
    engine: &Engine,
    stream: StreamId,
    claims: &mut [Claim<'_>],
    right: Right,
    job: &mut dyn Job,
) -> Result<Ticket> {
    let mut all = AllLocked::new(claims);
    if right == Right::Recorded {
        all.try_each(
            |contents, _| if contents.storage.guards.load(Acquire) > 0 { Err(guard_is_alive()) } else { Ok(()) },
        )?;
    }
    all.try_each(|contents, access| {
        contents.prepare_for_device(stream, access)?;
        let home = &contents.storage.home.block;
        contents.stand_in.iter().for_each(|stand_in| job.redirect(home.handle(), stand_in.handle()));
        engine.order(stream, contents.stand_in.as_ref().unwrap_or(home).uses(), access.writes())
    })?;

    let mut open = engine.open(stream)?;
    // SAFETY: the memory is current and unguarded, and the stream is ordered after all conflicts.
    let submitted = unsafe { job.submit(&mut open) };
    let ticket = open.ticket();
    all.try_each(|contents, access| {
        contents.stand_in.as_ref().unwrap_or(&contents.storage.home.block).uses().note(ticket, access.writes());
        Ok(())
    })?;
    drop(open);
    submitted?;
    all.try_each(|contents, access| {
        if access == Access::Overwrite {
            contents.keep_only_home();
        }
        Ok(())
    })?;
    Ok(ticket)
}

fn guard_is_alive() -> Error {
    let message = "a guard from `read` or `write` on one of the recording's buffers is still alive; drop it before the \
                   replay (one that was forgotten counts until the buffer's next `write`)";
    Error::new(ErrorKind::InvalidArgument, message)
}

impl Locked<'_> {
    /// Afterwards the device uses the stand-in if there is one, and else the home.
    pub(super) fn prepare_for_device(&mut self, stream: StreamId, access: Access) -> Result<()> {
        let storage = self.storage;
        if access.writes() {
            // A writer has a mutable borrow, or has seen that there are none: any guards were forgotten.
            storage.guards.store(0, Relaxed);
            self.written = true;
        }
        if self.home_is_guarded() {
            return self.make_stand_in();
        }
        self.stand_in = None;
        if !self.home_current && access != Access::Overwrite {
            self.update_home(stream)?;
        }
        if self.home_current && access.writes() {
            self.keep_only_home();
        }
        Ok(())
    }

    /// `stream` is a compute stream.
    pub(super) fn update_home(&mut self, stream: StreamId) -> Result<()> {
        let Storage { home, bytes, .. } = self.storage;
        let upload_stream = if *bytes < OVERLAP_BYTES { stream } else { StreamId::UPLOAD };
        // SAFETY: while the home is not current, everyone else who wants it waits for this lock. Nobody writes the
        // mirror, since a live write guard rules out both a borrow and a replay.
        unsafe {
            match self.mirror.as_ref().filter(|_| !self.zeros) {
                None => _ = home.block.zero(home.offset, *bytes, stream, Activity::Fill)?,
                Some(mirror) if self.is_guarded() => self.stage_upload(0, mirror.host(), *bytes, upload_stream)?,
                Some(mirror) => {
                    let source = (&mirror.block, mirror.offset);
                    home.block.copy_from(home.offset, source, *bytes, upload_stream, Activity::Upload)?;
                }
            }
        }
        self.home_current = true;
        Ok(())
    }

    fn make_stand_in(&mut self) -> Result<()> {
        let Storage { home, bytes, .. } = self.storage;
        if self.stand_in.is_none() {
            log::debug!("copying {bytes} bytes, because a kernel reads a buffer while a guard on it is alive");
            let block = self.storage.pool().take(home.offset + bytes, home.block.kind(), FirstUse::Host)?;
            // SAFETY: both are idle and that large, and a read guard only reads.
            unsafe { block.host(home.offset).copy_from_nonoverlapping(home.host(), *bytes) };
            self.stand_in = Some(block);
        }
        Ok(())
    }
}

/// The locks of several storages, taken in the order of their addresses and held without allocating.
struct AllLocked<'a, 'b>(&'a [Claim<'b>]);

impl<'a, 'b> AllLocked<'a, 'b> {
    fn new(claims: &'a mut [Claim<'b>]) -> Self {
        claims.sort_unstable_by_key(|claim| Arc::as_ptr(claim.storage));
        let all = Self(claims);
        all.distinct().for_each(|claim| std::mem::forget(claim.storage.lock()));
        all
    }

    fn distinct(&self) -> impl Iterator<Item = Claim<'b>> + use<'a, 'b> {
        self.0.chunk_by(|a, b| Arc::ptr_eq(a.storage, b.storage)).map(|same| {
            let merge = |access: Access, claim: &Claim<'_>| if access == claim.access { access } else { Access::Write };
            Claim { storage: same[0].storage, access: same.iter().fold(same[0].access, merge) }
        })
    }

    fn try_each(&mut self, mut visit: impl FnMut(&mut Locked<'_>, Access) -> Result<()>) -> Result<()> {
        self.distinct().try_for_each(|claim| {
            // SAFETY: `new` forgot this lock, and this is its only `Locked` until the call ends.
            let mut contents = unsafe { claim.storage.assume_locked() };
            visit(&mut contents, claim.access)
        })
    }
}

impl Drop for AllLocked<'_, '_> {
    fn drop(&mut self) {
        // SAFETY: `new` forgot each lock, and each is released once.
        self.distinct().for_each(|claim| drop(ManuallyDrop::into_inner(unsafe { claim.storage.assume_locked() })));
    }
}
