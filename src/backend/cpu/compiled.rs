//! A kernel as machine code, with a variant for each set of proofs that its launches have met.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use parking_lot::Mutex;
use zehat_compiler::{ArgumentFact, ArgumentSource, IndirectSizes, LaunchFacts, Plan, Variant};
use zehat_cpu::{Argument, Interruption, Launch, Program, Worker};
use zehat_ir::{ParamInfo, ParamKind, Storage};

use super::pieces::{self, Spreader};
use crate::backend::host::{HostArgument, HostLaunch, print, refused};
use crate::{Error, ErrorKind, Result};

pub(super) struct Kernel {
    plan: Arc<Plan>,
    variants: Mutex<HashMap<Variant, Arc<Program>>>,
    spreader: Spreader,
}

impl Kernel {
    pub(super) fn new(plan: &Arc<Plan>) -> Self {
        Self { plan: plan.clone(), variants: Mutex::default(), spreader: Spreader::default() }
    }

    /// # Safety
    ///
    /// As for `Executor::run`.
    pub(super) unsafe fn run(&self, launch: &HostLaunch, stop: &AtomicBool) -> Result<()> {
        let (name, facts) = (&self.plan.source().name, self.facts(launch));
        let program =
            self.program(&LaunchFacts { global: launch.global_size, local: launch.group_size, arguments: &facts })?;
        let arguments = program.lowered().arguments.iter().map(|source| argument(*source, launch, &facts)).collect();
        // SAFETY: the caller's promise.
        let global = unsafe { self.busy_range(launch) };
        let launch = Launch { arguments, global, local: launch.group_size, threads: pieces::threads() };
        let task =
            program.task(launch).map_err(|why| Error::new(ErrorKind::Compile, format!("kernel `{name}`: {why}")))?;
        log::trace!("kernel `{name}` runs {} work-items at a time", task.width());

        let error = |interruption| match interruption {
            Interruption::Fault(fault) => fault.into(),
            Interruption::Stopped => pieces::stopped(),
            Interruption::OutOfMemory(bytes) => Error::new(
                ErrorKind::OutOfMemory,
                format!("a group of kernel `{name}` needs {bytes} bytes for its arrays; use smaller groups or arrays"),
            ),
        };
        self.spreader.run(task.units(), &|mut pieces| {
            let mut lines = Lines::default();
            let mut printer = |text: &str, stderr| lines.add(text, stderr);
            // SAFETY: the variant was chosen for this launch, and the caller vouches for its buffers.
            let mut worker = unsafe { Worker::new(&task, stop, &mut printer) }.map_err(error)?;
            (&mut pieces).try_for_each(|piece| worker.run(piece)).map_err(error)
        })
    }

    /// Leaves out the groups past the sizes of an indirect range. The first stays, to report a size over its bound.
    ///
    /// # Safety
    ///
    /// As for `Executor::run`.
    unsafe fn busy_range(&self, launch: &HostLaunch) -> [u64; 3] {
        let mut range = launch.global_size;
        let (Some(source), Some(&argument)) = (self.plan.indirect_sizes(), launch.arguments.last()) else {
            return range;
        };
        let width = if let IndirectSizes::Buffer { ty, .. } = source { ty.bytes() as usize } else { size_of::<u64>() };
        let sizes = match argument {
            HostArgument::Buffer { address, bytes } => {
                // SAFETY: the buffer is valid, and the kernel only reads it.
                let numbers = unsafe { std::slice::from_raw_parts(address, bytes) }.chunks_exact(width);
                numbers.map(|bytes| bytes.iter().rfold(0, |high, &byte| high << 8 | u64::from(byte))).collect()
            }
            HostArgument::Scalar(size) => vec![size],
            HostArgument::Local(_) => Vec::new(),
        };
        for ((bound, side), size) in range.iter_mut().zip(launch.group_size).zip(sizes) {
            *bound = size.clamp(1, *bound).next_multiple_of(side.into()).min(*bound);
        }
        range
    }

    fn facts(&self, launch: &HostLaunch) -> Vec<ArgumentFact> {
        let kernel = self.plan.source();
        let fact = |((_, param), argument): ((_, &ParamInfo), &HostArgument)| {
            let (memory, bytes, offset) = match (param.kind, *argument) {
                (ParamKind::Scalar { .. }, HostArgument::Scalar(bits)) => return ArgumentFact::Scalar(bits),
                (ParamKind::Memory(memory), HostArgument::Buffer { address, bytes }) => {
                    (memory, bytes, address.addr() % 64)
                }
                (ParamKind::Memory(memory), HostArgument::Local(bytes)) => (memory, bytes, 0),
                _ => unreachable!("the arguments fit the parameters"),
            };
            let (Storage::Buffer { element, .. } | Storage::LaunchLocal { element }) = kernel.memories[memory].storage
            else {
                unreachable!("no other memory is a parameter")
            };
            ArgumentFact::Memory { len: bytes as u64 / u64::from(element.bytes), offset: offset as u64 }
        };
        kernel.params.iter().zip(&launch.arguments).map(fact).collect()
    }

    fn program(&self, facts: &LaunchFacts<'_>) -> Result<Arc<Program>> {
        let mut variant = Variant::default();
        self.plan.choose(facts, &mut variant);
        variant.forget_device_facts();
        // Groups of other sizes come in as many as ranges have divisors. The size of a sub-group follows the group's.
        let (attributes, items) = (self.plan.source().attributes, facts.local.iter().product::<u32>());
        let keeps_sub_groups =
            attributes.sub_group_size(Some(facts.local), &[]) == attributes.sub_group_size(None, &[]);
        if !items.is_power_of_two() && (keeps_sub_groups || !self.plan.uses_sub_groups()) {
            variant.forget_group_size();
        }
        let mut variants = self.variants.lock();
        if let Some(program) = variants.get(&variant) {
            return Ok(program.clone());
        }
        let program = Arc::new(Program::new(self.plan.lower_for_host(&variant).map_err(refused)?));
        Ok(variants.entry(variant).or_insert(program).clone())
    }
}

fn argument(source: ArgumentSource, launch: &HostLaunch, facts: &[ArgumentFact]) -> Argument {
    match source {
        ArgumentSource::Given(param) => match launch.arguments[param.index()] {
            HostArgument::Scalar(bits) => Argument::Scalar(bits),
            HostArgument::Buffer { address, bytes } => Argument::Buffer { address, bytes },
            HostArgument::Local(bytes) => Argument::Local(bytes),
        },
        ArgumentSource::Len(param) => {
            let (ArgumentFact::Memory { len, .. } | ArgumentFact::Scalar(len)) = facts[param.index()];
            Argument::Scalar(len)
        }
        ArgumentSource::GlobalSize(axis) => Argument::Scalar(launch.global_size[axis as usize]),
        ArgumentSource::LocalPerItem(bytes) => {
            Argument::Local((bytes * launch.group_size.iter().product::<u32>()) as usize)
        }
        _ => unreachable!("the host needs no fault record and no print log"),
    }
}

/// What one thread has printed since its last newline, to the standard output and error. Threads so share no line.
#[derive(Default)]
struct Lines([String; 2]);

impl Lines {
    /// A longer line is written in parts.
    const MOST_BYTES: usize = 1 << 20;

    fn add(&mut self, text: &str, stderr: bool) {
        let line = &mut self.0[usize::from(stderr)];
        line.push_str(text);
        if line.ends_with('\n') || line.len() > Self::MOST_BYTES {
            print(&std::mem::take(line), stderr);
        }
    }
}

impl Drop for Lines {
    fn drop(&mut self) {
        self.0
            .iter()
            .zip([false, true])
            .filter(|(line, _)| !line.is_empty())
            .for_each(|(line, stderr)| print(line, stderr));
    }
}
