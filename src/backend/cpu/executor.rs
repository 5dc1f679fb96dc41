//! Spreads a launch over the cores.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use zehat_compiler::{LaunchFacts, Plan};
use zehat_ir::{Op, Storage, any_op};

use super::worker::Job;
use super::{arguments, helpers, stacks};
use crate::Result;
use crate::backend::HostProgram;
use crate::backend::host::{Executor, HostLaunch};
use crate::kernel::native::NativeEntry;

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

impl Executor for Cores {
    type Kernel = Kernel;

    fn compile(&self, program: &HostProgram) -> Result<Kernel> {
        let (source, cooperates) = (program.plan.source(), program.plan.needs_whole_groups());
        let mut native = program.native.expect("model text goes to the interpreter");
        let survey = native.survey(&source.name)?;
        // The proofs know of one value for each `default()`, and of nothing that is read only to be printed.
        if survey.calls_host || any_op(&source.body, &mut |op| matches!(op, Op::Print { .. })) {
            native.proven = None;
        }
        let own_bytes = source.memories.iter().map(|(_, memory)| match &memory.storage {
            Storage::Private { ty, len } => ty.bytes() as usize * *len as usize,
            Storage::Table { ty, values } => ty.bytes() as usize * values.len(),
            _ => 0,
        });
        let stack_bytes = stacks::size_for(own_bytes.sum::<usize>().max(survey.value_bytes), cooperates);
        Ok(Kernel { plan: program.plan.clone(), native, cooperates, stack_bytes, was_brief: AtomicBool::new(false) })
    }

    unsafe fn run(&self, kernel: &Kernel, launch: &HostLaunch) -> Result<()> {
        let is_proven = || {
            let arguments = arguments::facts(kernel.plan.source(), &launch.arguments);
            let facts = LaunchFacts { global: launch.global_size, local: launch.group_size, arguments: &arguments };
            kernel.plan.proves_in_range(&facts) && kernel.plan.proves_disjoint(&facts)
        };
        let proven = kernel.native.proven.filter(|_| is_proven());
        let (name, row) = (&kernel.plan.source().name, proven.unwrap_or(kernel.native.guarded));
        log::trace!(
            "kernel `{name}` runs {} checks and atomic accesses",
            if proven.is_some() { "without" } else { "with" }
        );
        #[cfg(test)]
        super::tests::LAUNCHES.lock().push((name.clone(), proven.is_some()));
        // SAFETY: the caller vouches for the buffers, and the plan has proved what the row assumes.
        let job = unsafe { Job::new(kernel, launch, row, 1 + helpers::count()) };

        let started = Instant::now();
        if kernel.was_brief.load(Relaxed) {
            job.work(&|| started.elapsed() < BRIEF);
        }
        helpers::share(job.workers_wanted().saturating_sub(1), &|| job.work(&|| true));
        kernel.was_brief.store(started.elapsed() < BRIEF, Relaxed);
        job.outcome()
    }
}
