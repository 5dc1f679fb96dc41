//! A launch in pieces, and one thread's share of them.

use std::ops::Range;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;

use super::arguments::{Arguments, LocalMemory};
use super::executor::Kernel;
use super::fiber::{Failure, Fiber, Stop};
use super::group::Group;
use super::stacks::{self, Stacks};
use crate::backend::host::HostLaunch;
use crate::kernel::native::{Host, Row, WorkItem, can_fuse};
use crate::{Error, Fault, Result};

/// Enough that uneven work evens out, and few enough that handing them out costs nothing.
const PIECES_PER_THREAD: usize = 16;

/// Its units are groups if the kernel cooperates, or else work-items, counted along x, then y, then z.
pub(super) struct Job<'a> {
    kernel: &'a Kernel,
    launch: &'a HostLaunch,
    row: Row,
    extent: [usize; 3],
    units: usize,
    piece: usize,
    threads: usize,
    next: AtomicUsize,
    error: Mutex<Option<Error>>,
}

/// What one thread holds while it works on a job.
pub(super) struct Worker<'a> {
    job: &'a Job<'a>,
    parameters: *const (),
    local: &'a LocalMemory,
    pub(super) stacks: Stacks,
}

/// The position of the `index`th unit.
pub(super) fn position(index: usize, [width, height, _]: [usize; 3]) -> [usize; 3] {
    [index % width, index / width % height, index / width / height]
}

impl<'a> Job<'a> {
    /// # Safety
    ///
    /// As for `Executor::run`, for as long as the job lives, and `row` is one of the kernel's that may run this launch.
    pub(super) unsafe fn new(kernel: &'a Kernel, launch: &'a HostLaunch, row: Row, threads: usize) -> Self {
        let (extent, threads) = if kernel.cooperates {
            let group: u32 = launch.group_size.iter().product();
            (launch.group_count.map(|count| count as usize), threads.min(stacks::MOST / group as usize))
        } else {
            (launch.global_size.map(|size| size as usize), threads)
        };
        let units = extent.into_iter().fold(1, usize::saturating_mul);
        let piece = units.div_ceil(threads * PIECES_PER_THREAD).max(1);
        Self { kernel, launch, row, extent, units, piece, threads, next: AtomicUsize::new(0), error: Mutex::default() }
    }

    fn pieces(&self) -> usize {
        self.units.div_ceil(self.piece)
    }

    pub(super) fn workers_wanted(&self) -> usize {
        self.pieces().saturating_sub(self.next.load(Relaxed)).min(self.threads)
    }

    fn take_piece(&self) -> Option<Range<usize>> {
        let index = Some(self.next.fetch_add(1, Relaxed)).filter(|index| *index < self.pieces())?;
        let start = index * self.piece;
        Some(start..start + self.piece.min(self.units - start))
    }

    /// Runs pieces for as long as there are any, and `goes_on` says so.
    pub(super) fn work(&self, goes_on: &dyn Fn() -> bool) {
        if self.workers_wanted() == 0 {
            return;
        }
        let local = LocalMemory::default();
        let mut run = |parameters| {
            let mut worker =
                Worker { job: self, parameters, local: &local, stacks: Stacks::new(self.kernel.stack_bytes) };
            if let Err(error) = worker.run(goes_on) {
                self.next.store(self.pieces(), Relaxed);
                self.error.lock().get_or_insert(error);
            }
        };
        // SAFETY: the job's maker vouches for the buffers, and the arguments were bound for this kernel.
        unsafe { (self.kernel.native.bind)(&mut Arguments::new(&self.launch.arguments, &local), &mut run) }
    }

    pub(super) fn outcome(self) -> Result<()> {
        self.error.into_inner().map_or(Ok(()), Err)
    }

    fn sub_group_size(&self) -> usize {
        self.kernel.plan.source().attributes.sub_group_size(Some(self.launch.group_size), &[]) as usize
    }

    /// # Safety
    ///
    /// `parameters` and `host` are live, and the work-items lie in the range.
    unsafe fn run_row(&self, parameters: *const (), host: *const dyn Host, id: [usize; 3], count: usize) {
        let first = WorkItem {
            id,
            global_size: self.launch.global_size.map(|size| size as usize),
            local_size: self.launch.group_size.map(|size| size as usize),
            sub_group_size: self.sub_group_size(),
            locals: 0,
            can_fuse: can_fuse(),
            host,
        };
        // SAFETY: the caller's promise, and that of the job's maker.
        unsafe { (self.row)(parameters, &first, count) }
    }
}

impl Worker<'_> {
    fn run(&mut self, goes_on: &dyn Fn() -> bool) -> Result<()> {
        let job = self.job;
        let size = job.launch.group_size.map(|size| size as usize);
        let mut group = job.kernel.cooperates.then(|| Group::new(size, job.sub_group_size()));
        while let Some(piece) = job.take_piece() {
            match &mut group {
                Some(group) => piece.into_iter().try_for_each(|index| {
                    self.local.zero();
                    group.run(self, position(index, job.extent))
                })?,
                None => self.run_alone(piece)?,
            }
            if !goes_on() {
                break;
            }
        }
        Ok(())
    }

    /// Runs work-items that do not cooperate.
    fn run_alone(&mut self, Range { mut start, end }: Range<usize>) -> Result<()> {
        let (job, parameters) = (self.job, self.parameters);
        let rows = move |host| {
            while start < end {
                let first = position(start, job.extent);
                let count = (end - start).min(job.extent[0] - first[0]);
                // SAFETY: the worker's parameters and the fiber's host outlive the call.
                unsafe { job.run_row(parameters, host, first, count) };
                start += count;
            }
        };
        // SAFETY: the fiber ends before this function does, and neither it nor a kernel has anything to drop.
        let mut fiber = unsafe { Fiber::new(&mut self.stacks, self.local, rows) }?;
        loop {
            match fiber.resume(0, &mut self.stacks) {
                // The op model has dropped this one, so nothing depends on it.
                Stop::Met(_) => {}
                Stop::Failed(failure) => {
                    fiber.retire(&mut self.stacks);
                    return Err(self.error(*failure));
                }
                Stop::Ended => return Ok(()),
            }
        }
    }

    /// # Safety
    ///
    /// The fiber does not outlive the worker, and the work-item lies in the range.
    pub(super) unsafe fn start(&mut self, id: [usize; 3]) -> Result<Fiber> {
        let (job, parameters) = (self.job, self.parameters);
        // SAFETY: it borrows only what the worker does, and a kernel has nothing to drop.
        unsafe { Fiber::new(&mut self.stacks, self.local, move |host| job.run_row(parameters, host, id, 1)) }
    }

    pub(super) fn error(&self, Failure { work_item, site, kind }: Failure) -> Error {
        let (kernel, file) = (self.job.kernel.plan.source().name.clone(), (*site.file).to_owned());
        Fault::new(kernel, file, site.line, work_item, kind).into()
    }
}
