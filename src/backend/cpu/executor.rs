//! Spreads a launch over the cores.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use rayon::{ThreadPool, ThreadPoolBuilder};

use super::worker::Job;
use super::{arguments, stacks, thread_count};
use crate::Result;
use crate::backend::HostProgram;
use crate::backend::host::{Executor, HostLaunch};
use crate::kernel::native::NativeEntry;
use crate::model::Storage;
use crate::model::passes::{LaunchFacts, Plan};

/// A launch that takes less than this is over before another thread has woken.
const BRIEF: Duration = Duration::from_micros(40);

pub(super) struct Cores;

pub(super) struct Kernel {
    pub(super) plan: Arc<Plan>,
    pub(super) native: NativeEntry,
    /// Whether its work-items may wait for each other, or share local memory.
    pub(super) cooperates: bool,
    pub(super) stack_bytes: usize,
    was_brief: AtomicBool,
}

/// The threads that join a queue's own. They are not rayon's global ones, all of which may be waiting for the launch.
fn helpers() -> Option<&'static ThreadPool> {
    static POOL: OnceLock<Option<ThreadPool>> = OnceLock::new();
    let start = || {
        let count = thread_count().checked_sub(1).filter(|count| *count > 0)?;
        let builder = ThreadPoolBuilder::new().num_threads(count).thread_name(|index| format!("zehat-cpu-{index}"));
        builder.build().inspect_err(|error| log::warn!("kernels will run on one thread: {error}")).ok()
    };
    POOL.get_or_init(start).as_ref()
}

impl Executor for Cores {
    type Kernel = Kernel;

    fn compile(&self, program: &HostProgram) -> Result<Kernel> {
        let (source, cooperates) = (program.plan.source(), program.plan.needs_whole_groups());
        let native = program.native.expect("model text goes to the interpreter");
        let own_bytes = source.memories.iter().map(|(_, memory)| match &memory.storage {
            Storage::Private { ty, len } => ty.bytes() as usize * *len as usize,
            Storage::Table { ty, values } => ty.bytes() as usize * values.len(),
            _ => 0,
        });
        let stack_bytes = stacks::size_for(own_bytes.sum(), cooperates);
        Ok(Kernel { plan: program.plan.clone(), native, cooperates, stack_bytes, was_brief: AtomicBool::new(false) })
    }

    unsafe fn run(&self, kernel: &Kernel, launch: &HostLaunch) -> Result<()> {
        let started = Instant::now();
        let is_proven = || {
            let arguments = arguments::facts(kernel.plan.source(), &launch.arguments);
            let facts = LaunchFacts { global: launch.global_size, local: launch.group_size, arguments: &arguments };
            kernel.plan.proves_in_range(&facts) && kernel.plan.proves_disjoint(&facts)
        };
        let row = kernel.native.proven.filter(|_| is_proven()).unwrap_or(kernel.native.guarded);
        let pool = helpers();
        // SAFETY: the caller vouches for the buffers, and the plan has proved what the row assumes.
        let job = unsafe { Job::new(kernel, launch, row, 1 + pool.map_or(0, ThreadPool::current_num_threads)) };

        if kernel.was_brief.load(Relaxed) {
            job.work(&|| started.elapsed() < BRIEF);
        }
        match (pool, job.workers_wanted()) {
            (_, 0) => {}
            (Some(pool), workers @ 2..) => pool.in_place_scope(|scope| {
                (1..workers).for_each(|_| scope.spawn(|_| job.work(&|| true)));
                job.work(&|| true);
                // Waiting for a helper to wake says nothing of the kernel.
                kernel.was_brief.store(started.elapsed() < BRIEF, Relaxed);
            }),
            _ => job.work(&|| true),
        }
        job.outcome()
    }
}
