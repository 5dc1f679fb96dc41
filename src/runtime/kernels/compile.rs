//! Lowers one variant of a kernel, generates its code, and hands that to a driver.

use std::sync::Arc;
use std::time::Instant;

use zehat_compiler::codegen::{self, Output};
use zehat_compiler::{ArgumentFact, ArgumentSource, Lowered, Plan, Prints, Refusal, Variant};
use zehat_compiler::{Shuffles, Target};
use zehat_ir::{Op, ParamKind, Storage, any_op, text};

use super::private_memory::PrivateArrays;
use super::{Dump, Groups};
use crate::backend::{Argument, CompiledKernel, DeviceInfo, DeviceKind, Driver, Format};
use crate::backend::{HostProgram, Parameter, Program, Span};
use crate::runtime::invalid;
use crate::runtime::launch::ForeignProgram;
use crate::{Error, ErrorKind, Result, settings};

/// One variant of a kernel on one driver.
pub(crate) struct Compiled {
    pub(crate) kernel: CompiledKernel,
    /// Absent if the driver was given the kernel as written.
    pub(crate) lowered: Option<Lowered>,
    pub(crate) may_fault: bool,
    /// What its faults carry, to tell which kernel they came from. Whoever keeps the kernel sets it.
    pub(crate) tag: u32,
    pub(crate) max_group_size: u32,
    /// Its private arrays, if they are what holds its groups to that.
    pub(crate) limiting_arrays: Option<PrivateArrays>,
    /// A power of two that the work-items of a group must be a multiple of.
    pub(crate) sub_group_size: u32,
    /// The local memory that it uses apart from what a launch gives it, and what it uses for each work-item on top.
    pub(crate) local_bytes: u64,
    pub(crate) local_bytes_per_item: u64,
    /// The source of each argument, and the bits that a scalar keeps.
    arguments: Vec<(ArgumentSource, u64)>,
    /// Whether those are the arguments of the kernel as written, each in its place.
    keeps_arguments: bool,
}

/// What a lowered kernel needs to report faults, and to print.
#[derive(Clone, Copy)]
pub(crate) struct FaultArguments {
    pub(crate) record: Span,
    pub(crate) may_have_faulted: bool,
    /// The log and the dispatch's number in it, if the kernel [prints](Compiled::prints).
    pub(crate) prints: Option<(Span, u32)>,
}

impl Compiled {
    fn new(kernel: CompiledKernel, may_fault: bool) -> Self {
        let max_group_size = kernel.max_group_size;
        let (local_bytes, local_bytes_per_item, arguments) = (0, 0, Vec::new());
        Self {
            kernel,
            lowered: None,
            may_fault,
            tag: 0,
            max_group_size,
            limiting_arrays: None,
            sub_group_size: 1,
            local_bytes,
            local_bytes_per_item,
            arguments,
            keeps_arguments: false,
        }
    }

    /// What it can write to a print log, if it takes one.
    #[inline]
    pub(crate) fn prints(&self) -> Option<&Arc<Prints>> {
        self.lowered.as_ref()?.prints.as_ref()
    }

    #[inline]
    pub(crate) fn suits(&self, groups: &Groups) -> bool {
        groups.items <= self.max_group_size && groups.items & (self.sub_group_size - 1) == 0
    }

    pub(crate) fn require_local_room(
        &self,
        name: &str,
        groups: &Groups,
        given: &[Argument],
        device: &DeviceInfo,
    ) -> Result<()> {
        let given =
            given.iter().filter_map(|it| if let Argument::Local(bytes) = *it { Some(bytes as u64) } else { None });
        let per_group = Some(self.local_bytes_per_item * u64::from(groups.items)).filter(|&bytes| bytes > 0);
        let total = device.launch_local_bytes(given.chain(per_group)).saturating_add(self.local_bytes);
        let limit = device.local_memory_bytes;
        if total > limit {
            return Err(invalid(format!(
                "kernel `{name}` would use {total} bytes of local memory, and the device has {limit}; give it less"
            )));
        }
        Ok(())
    }

    /// Makes the lowered kernel's arguments where they are, if that can be done.
    #[inline]
    pub(crate) fn lower_in_place(&self, given: &mut [Argument]) -> bool {
        if self.keeps_arguments {
            for (given, (_, mask)) in given.iter_mut().zip(&self.arguments) {
                if let Argument::Scalar(bits) = given {
                    *bits &= mask;
                }
            }
        }
        self.keeps_arguments
    }

    /// Replaces `out` with the lowered kernel's arguments, made from those of the kernel as written.
    #[inline(never)]
    pub(crate) fn lower_arguments(
        &self,
        (given, facts): (&[Argument], &[ArgumentFact]),
        groups: &Groups,
        faults: FaultArguments,
        out: &mut Vec<Argument>,
    ) {
        if out.len() != self.arguments.len() {
            out.resize(self.arguments.len(), Argument::Scalar(0));
        }
        let prints = || faults.prints.expect("a kernel that prints is given a log");
        for (out, &(source, mask)) in out.iter_mut().zip(&self.arguments) {
            *out = match source {
                ArgumentSource::Given(param) => match given[param.index()] {
                    Argument::Scalar(bits) => Argument::Scalar(bits & mask),
                    memory => memory,
                },
                ArgumentSource::Len(param) => {
                    let (ArgumentFact::Memory { len, .. } | ArgumentFact::Scalar(len)) = facts[param.index()];
                    Argument::Scalar(len & mask)
                }
                ArgumentSource::GlobalSize(axis) => Argument::Scalar(groups.global[axis as usize] & mask),
                ArgumentSource::LocalPerItem(bytes) => Argument::Local(bytes as usize * groups.items as usize),
                ArgumentSource::FaultRecord => Argument::Buffer(faults.record),
                ArgumentSource::FaultTag => Argument::Scalar(self.tag.into()),
                ArgumentSource::MayHaveFaulted => Argument::Scalar(faults.may_have_faulted.into()),
                ArgumentSource::PrintLog => Argument::Buffer(prints().0),
                ArgumentSource::PrintNumber => Argument::Scalar(prints().1.into()),
            };
        }
    }

    /// Whether it serves a dispatch whether or not an earlier one may have faulted.
    pub(crate) fn is_the_same_after_faults(&self) -> bool {
        self.lowered.as_ref().is_none_or(|lowered| lowered.arguments.contains(&ArgumentSource::MayHaveFaulted))
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Compiler<'a> {
    pub(crate) device: &'a DeviceInfo,
    pub(crate) driver: &'a dyn Driver,
    pub(crate) dump: Option<&'a Dump>,
    /// Whether a buffer argument may be larger than 4 GiB.
    pub(crate) large_buffers: bool,
}

impl Compiler<'_> {
    /// For a device whose format is not [`Format::Host`].
    pub(crate) fn lowered(&self, plan: &Plan, variant: &Variant) -> Result<Compiled> {
        let mut target = self.device.lowering_target();
        if target.compilers.intel_cpu && vectoriser_is_overridden() {
            (target.shuffles, target.sub_group_sizes) = (Shuffles::Emulated, Vec::new());
        }
        let mut lowered = self.lower(plan, variant, &target)?;
        if any_op(&lowered.kernel.body, &mut |op| matches!(op, Op::Tile { .. })) && !self.matrix_engine_works()? {
            lowered = self.lower(plan, variant, &Target { matrix_engine: None, ..target })?;
        }
        self.compile(plan, lowered, variant)
    }

    pub(super) fn lower(&self, plan: &Plan, variant: &Variant, target: &Target) -> Result<Lowered> {
        plan.lower(variant, target).map_err(|refusal| self.refused(refusal))
    }

    pub(super) fn compile(&self, plan: &Plan, lowered: Lowered, variant: &Variant) -> Result<Compiled> {
        let given = (0..64).zip(&lowered.arguments).filter(|(_, source)| matches!(source, ArgumentSource::Given(_)));
        let zero_offsets = if variant.has_zero_offsets() { given.map(|(bit, _)| 1u64 << bit).sum() } else { 0 };
        let (source, target) = (plan.source(), &Target { zero_offsets, ..self.device.lowering_target() });
        let parameters = parameters(&lowered.kernel);
        let per_item = |source: &ArgumentSource| {
            if let ArgumentSource::LocalPerItem(bytes) = *source { bytes.into() } else { 0u64 }
        };
        let local_bytes_per_item = lowered.arguments.iter().map(per_item).sum::<u64>();
        self.require_room(&source.name, lowered.local_bytes + local_bytes_per_item, &parameters)?;

        let arrays = PrivateArrays::of(&lowered.kernel);
        let stack_room = arrays.as_ref().map_or(Ok(None), |arrays| arrays.group_limit(&source.name, self.device))?;

        let generated = match self.device.format {
            Format::SpirV => codegen::spirv::generate(&lowered.kernel, target),
            Format::OpenClC => codegen::opencl_c::generate(&lowered.kernel, target),
            _ => {
                let kernel = zehat_compiler::with_first_operators(zehat_ir::Kernel::clone(&lowered.kernel));
                Ok(Output { code: text::print(&kernel).into_bytes(), entry: kernel.name })
            }
        };
        let Output { code, entry } = generated.map_err(|error| Error::wrap(ErrorKind::Compile, error))?;
        let program = self.program(self.device.format, &code, &entry, &parameters, Some(&lowered.kernel));
        let kernel = self.build(&program, Some(source), Some(&lowered)).map_err(|error| match &arrays {
            Some(arrays) => arrays.explain(error, &source.name, self.device),
            None => error,
        })?;

        let mask = |parameter: &Parameter| match *parameter {
            Parameter::Scalar(bytes) => u64::MAX >> (64 - 8 * u32::from(bytes)),
            _ => u64::MAX,
        };
        let (left, unit) =
            (self.device.local_memory_bytes - lowered.local_bytes, self.device.launch_local_bytes([1].into_iter()));
        let room = (left - left % unit).checked_div(local_bytes_per_item);
        let compiled = Compiled::new(kernel, lowered.may_fault);
        let most = [room, stack_room].into_iter().flatten().fold(kernel.max_group_size.into(), u64::min);
        // A CPU has no registers to run out of: Intel's runtime lowers a kernel's limit to fit its own stack.
        let is_held_by_stack = stack_room == Some(most)
            || (self.device.kind == DeviceKind::Cpu && room != Some(most) && most < self.device.max_group_size.into());
        Ok(Compiled {
            max_group_size: most as u32,
            limiting_arrays: arrays.filter(|_| is_held_by_stack),
            sub_group_size: lowered.sub_group_size.unwrap_or(1),
            local_bytes: lowered.local_bytes,
            local_bytes_per_item,
            arguments: lowered.arguments.iter().copied().zip(parameters.iter().map(mask)).collect(),
            keeps_arguments: lowered
                .arguments
                .iter()
                .copied()
                .eq(source.params.iter().map(|it| ArgumentSource::Given(it.0))),
            lowered: Some(lowered),
            ..compiled
        })
    }

    /// For a device whose format is [`Format::Host`].
    pub(super) fn on_host(&self, plan: &Arc<Plan>, multiplies_panels: bool) -> Result<Compiled> {
        let source = plan.source();
        // Unless the kernel fixes it, the backend fits the size to each launch's groups.
        let sub_group_size = source.attributes.sub_group.filter(|_| plan.uses_sub_groups()).unwrap_or(1);
        let declared = source.memories.iter().map(|(_, memory)| match memory.storage {
            Storage::Local { ty, len } => u64::from(ty.bytes()) * u64::from(len),
            _ => 0,
        });
        let (local_bytes, parameters) = (declared.sum(), parameters(source));
        self.require_room(&source.name, local_bytes, &parameters)?;
        let host = HostProgram { plan: plan.clone(), multiplies_panels };
        let program =
            Program { host: Some(&host), ..self.program(Format::Host, &[], &source.name, &parameters, Some(source)) };
        Ok(Compiled { local_bytes, sub_group_size, ..Compiled::new(self.build(&program, Some(source), None)?, true) })
    }

    pub(super) fn foreign(&self, foreign: &ForeignProgram) -> Result<Compiled> {
        let parameters = foreign.parameters();
        let (words, entry) = foreign.code_for(self.device).map_err(|why| self.refused(Refusal::Unsupported(why)))?;
        self.require_room(&foreign.entry, 0, &parameters)?;
        let program = self.program(Format::SpirV, bytemuck::cast_slice(&words), &entry, &parameters, None);
        let kernel = self.build(&program, None, None)?;
        Ok(Compiled { local_bytes: kernel.statistics.local_bytes.unwrap_or(0), ..Compiled::new(kernel, false) })
    }

    fn program<'p>(
        &self,
        format: Format,
        code: &'p [u8],
        entry: &'p str,
        parameters: &'p [Parameter],
        kernel: Option<&zehat_ir::Kernel>,
    ) -> Program<'p> {
        let zehat_ir::Attributes { fast_math, large_registers, .. } =
            kernel.map(|kernel| kernel.attributes).unwrap_or_default();
        let (large_registers, large_buffers) =
            (large_registers && self.device.target.large_registers, self.large_buffers);
        Program { format, code, entry, parameters, fast_math, large_registers, large_buffers, host: None }
    }

    fn build(
        &self,
        program: &Program<'_>,
        source: Option<&zehat_ir::Verified>,
        lowered: Option<&Lowered>,
    ) -> Result<CompiledKernel> {
        // The files come first, since they are wanted most when the driver fails.
        let dumped = self.dump.map(|dump| dump.write(self.device, program, source, lowered));
        let (name, started) = (source.map_or(program.entry, |kernel| &kernel.name), Instant::now());
        let kernel =
            self.driver.compile(program).map_err(|error| error.during(format_args!("compiling kernel `{name}`")))?;
        log::debug!("compiled `{name}` for {} in {:.1?}", self.device.name, started.elapsed());
        if let Some(dumped) = dumped {
            // SAFETY: the kernel has just come from this driver.
            match unsafe { self.driver.machine_code(kernel.handle) } {
                Ok(code) => code.into_iter().for_each(|code| dumped.add("bin", &code)),
                Err(error) if error.kind() == ErrorKind::DeviceLost => return Err(error),
                Err(error) => log::warn!("cannot dump the machine code of `{name}`: {error}"),
            }
        }
        Ok(kernel)
    }

    fn require_room(&self, name: &str, local_bytes: u64, parameters: &[Parameter]) -> Result<()> {
        let memory = if self.device.target.explicit_offsets { 16 } else { 8 };
        let size =
            |parameter: &Parameter| if let Parameter::Scalar(bytes) = *parameter { bytes.into() } else { memory };
        let argument_bytes =
            parameters.iter().map(size).fold(0, |sum: u64, bytes: u64| sum.next_multiple_of(bytes.min(8)) + bytes);
        let (local_limit, argument_limit) = (self.device.local_memory_bytes, self.device.max_argument_bytes);
        let why = if local_bytes > local_limit {
            format!(
                "kernel `{name}` needs {local_bytes} bytes of local memory, over the limit of {local_limit}; use less"
            )
        } else if argument_bytes > argument_limit.into() {
            format!(
                "kernel `{name}` takes {argument_bytes} bytes of arguments, over the limit of {argument_limit}; \
                 put some in a buffer"
            )
        } else {
            return Ok(());
        };
        Err(self.refused(Refusal::Unsupported(why)))
    }

    pub(crate) fn refused(&self, refusal: Refusal) -> Error {
        match refusal {
            Refusal::Unsupported(why) => Error::new(ErrorKind::Unsupported, format!("on {}, {why}", self.device.name)),
            Refusal::Invalid(why) => Error::new(ErrorKind::Compile, why),
        }
    }
}

/// Intel's CPU runtime makes sub-groups of the lanes of a vector, and refuses a size that its settings contradict.
fn vectoriser_is_overridden() -> bool {
    let is_off = |value: String| ["0", "f", "false", "no"].contains(&value.to_lowercase().as_str());
    settings::text("CL_CONFIG_USE_VECTORIZER").is_some_and(is_off)
        || settings::text("CL_CONFIG_CPU_VECTORIZER_MODE").is_some_and(|mode| mode != "0")
}

pub(super) fn parameters(kernel: &zehat_ir::Kernel) -> Vec<Parameter> {
    let parameter = |kind| match kind {
        ParamKind::Scalar { ty, .. } => Parameter::Scalar(ty.bytes() as u8),
        ParamKind::Memory(memory) if matches!(kernel.memories[memory].storage, Storage::Buffer { .. }) => {
            Parameter::Buffer
        }
        ParamKind::Memory(_) => Parameter::Local,
    };
    kernel.params.iter().map(|(_, param)| parameter(param.kind)).collect()
}
