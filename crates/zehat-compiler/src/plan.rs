//! What is known of a kernel before it meets a device.

use std::sync::OnceLock;

use zehat_ir::*;

use super::block_loads::BlockLoads;
use super::edit::{Emit, is_local, meeting, rewrite, unchecked};
use super::lower::{self, Settings, SubGroups, prints};
use super::proof::{Outcome, Proofs};
use super::simplify::simplify;
use super::{ArgumentRange, IndirectSizes, Lowered, explicit_checks, indirect, uniform};
use crate::Target;

/// A kernel with its analyses.
#[derive(Debug)]
pub struct Plan {
    source: Verified,
    needs_whole_groups: bool,
    uses_sub_groups: bool,
    specialized: Vec<Param>,
    /// Made at first use, which for the `check` backend is never.
    analysis: OnceLock<Analysis>,
    indirect_sizes: Option<IndirectSizes>,
}

#[derive(Debug)]
struct Analysis {
    /// Simplified, with its checks spelled out.
    kernel: Kernel,
    uniform: Result<(), Refusal>,
    proofs: Proofs,
    block_loads: BlockLoads,
}

/// What the host knows at a dispatch.
#[derive(Clone, Copy, Debug)]
pub struct LaunchFacts<'a> {
    /// The size asked for. None is zero.
    pub global: [u64; 3],
    pub local: [u32; 3],
    /// One for each parameter of the source kernel.
    pub arguments: &'a [ArgumentFact],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArgumentFact {
    /// The bits, zero-extended.
    Scalar(u64),
    /// `len` elements that start `offset` bytes into an allocation, which is itself aligned to 64 bytes.
    Memory { len: u64, offset: u64 },
}

/// Which proofs hold and which values are specialised. One compiled kernel serves every dispatch with equal variants.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Variant {
    outcome: Outcome,
    /// Whether the range is known to end with a group.
    whole: bool,
    /// Whether every global id, those past the end of the range too, is known to fit an `i32`.
    ids_fit_i32: bool,
    /// Only for a kernel whose work-items cooperate.
    shape: GroupShape,
    /// The bits of each specialised scalar, or nothing.
    scalars: Vec<u64>,
    /// A bit for each buffer whose tiles suit block loads.
    block_loads: u64,
    /// Whether every buffer starts where its allocation does. Only [`Self::note_offsets`] sets it.
    zero_offsets: bool,
    /// Whether no earlier dispatch can have faulted, so that a kernel with no checks need not look.
    pub follows_no_fault: bool,
}

/// What is known of the size of a group.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) enum GroupShape {
    #[default]
    Any,
    /// It extends along x alone.
    Row,
    Exactly([u32; 3]),
}

impl GroupShape {
    pub fn size(self) -> Option<[u32; 3]> {
        if let Self::Exactly(size) = self { Some(size) } else { None }
    }
}

impl Variant {
    /// `==` for the warm path. That calls `memcmp` on the lists, which is slowest when they are empty, as they usually are.
    /// It leaves out [`Self::follows_no_fault`], which matters only to some compiled kernels.
    #[inline]
    pub fn is(&self, other: &Self) -> bool {
        let Self { outcome, whole, ids_fit_i32, shape, scalars, block_loads, zero_offsets, follows_no_fault: _ } = self;
        (*whole, *ids_fit_i32, *shape, *block_loads, *zero_offsets)
            == (other.whole, other.ids_fit_i32, other.shape, other.block_loads, other.zero_offsets)
            && scalars.iter().eq(&other.scalars)
            && outcome.is(&other.outcome)
    }

    /// Makes it serve groups of other sizes too. They must be made of whole sub-groups of the size that is preferred.
    pub fn forget_group_size(&mut self) {
        if let GroupShape::Exactly([_, y, z]) = self.shape {
            self.shape = if y * z == 1 { GroupShape::Row } else { GroupShape::Any };
        }
    }

    /// Forgets what means nothing to [`Plan::lower_for_host`], so that it compiles no second variant.
    pub fn forget_device_facts(&mut self) {
        (self.whole, self.ids_fit_i32, self.block_loads) = (false, false, 0);
    }

    /// For targets that gain from leaving offsets out. Once called on a variant, it must be for each of its dispatches.
    pub fn note_offsets(&mut self, facts: &LaunchFacts<'_>) {
        self.zero_offsets =
            !facts.arguments.iter().any(|fact| matches!(fact, ArgumentFact::Memory { offset: 1.., .. }));
    }

    pub fn has_zero_offsets(&self) -> bool {
        self.zero_offsets
    }
}

/// Why a kernel cannot be lowered.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// The target lacks a feature, which the message names.
    Unsupported(String),
    /// The kernel is wrong for every target.
    Invalid(String),
}

impl Plan {
    pub fn new(source: Verified) -> Self {
        use Builtin::*;
        let uses_sub_groups = any_op(&source.body, &mut |op| {
            meeting(op) == Some(Scope::SubGroup)
                || matches!(op, Op::Let { expr: Expr::Builtin(Lane | SubGroupId | SubGroupSize | SubGroupCount), .. })
        });
        let needs_whole_groups = uses_sub_groups
            || any_op(&source.body, &mut |op| meeting(op).is_some())
            || source.memories.iter().any(|(_, memory)| is_local(&memory.storage));
        let is_specialized = |info: &ParamInfo| matches!(info.kind, ParamKind::Scalar { specialize: true, .. });
        let specialized = source.params.iter().filter(|(_, info)| is_specialized(info)).map(|(it, _)| it).collect();
        Self {
            source,
            needs_whole_groups,
            uses_sub_groups,
            specialized,
            analysis: OnceLock::new(),
            indirect_sizes: None,
        }
    }

    pub fn source(&self) -> &Verified {
        &self.source
    }

    #[inline]
    fn analysis(&self) -> &Analysis {
        self.analysis.get_or_init(|| {
            let kernel = simplify(explicit_checks::spell_out_checks(Kernel::clone(&self.source)));
            let proofs = Proofs::new(&kernel, self.needs_whole_groups);
            Analysis { uniform: uniform::require(&kernel), proofs, block_loads: BlockLoads::of(&kernel), kernel }
        })
    }

    /// The same kernel, with these scalar parameters read from read-only buffers of one element.
    pub fn with_scalars_in_memory(&self, params: &[Param]) -> Self {
        let mut kernel = Kernel::clone(&self.source);
        let mut moved = Vec::new();
        for &param in params {
            let Some(&ParamInfo { ref name, kind: ParamKind::Scalar { ty, .. } }) = kernel.params.get(param) else {
                continue;
            };
            let held = if ty == Type::Bool { Type::U8 } else { ty };
            let storage = Storage::Buffer { element: Element::scalar(held), writable: false };
            let memory = kernel.memories.push(MemoryInfo { name: name.clone(), storage });
            kernel.params[param].kind = ParamKind::Memory(memory);
            moved.push((param, memory, held));
        }
        let kernel = rewrite(kernel, |b, op| {
            let reads = |param| matches!(op, Op::Let { expr, .. } if expr == Expr::Param(param));
            let Some(&(_, memory, held)) = moved.iter().find(|(param, ..)| reads(*param)) else { return b.push(op) };
            let (result, first) = (op.results()[0], b.int(Type::U32, 0));
            if held == b.type_of(result) {
                return b.push(Op::Load { results: vec![result], access: unchecked(memory, first) });
            }
            let (byte, zero) = (b.read(held, memory, first), b.int(held, 0));
            b.push(Op::Let { result, expr: Expr::Compare(CompareOp::Ne, byte, zero) });
        });
        let kernel = Verified::new(kernel).expect("a load in place of a parameter breaks no rule");
        Self { indirect_sizes: self.indirect_sizes, ..Self::new(kernel) }
    }

    /// The same kernel with one more parameter, which gives the sizes of its range. A dispatch gives only their bounds.
    pub fn with_indirect_sizes(&self, sizes: IndirectSizes) -> Result<Self, Refusal> {
        let kernel = indirect::take_sizes(Kernel::clone(&self.source), sizes, self.needs_whole_groups);
        let refuse = |error| Refusal::Invalid(format!("with the size of its range as one more argument, {error}"));
        Ok(Self { indirect_sizes: Some(sizes), ..Self::new(Verified::new(kernel).map_err(refuse)?) })
    }

    /// What [`Self::with_indirect_sizes`] was given. Groups past those sizes do nothing that the first does not.
    pub fn indirect_sizes(&self) -> Option<IndirectSizes> {
        self.indirect_sizes
    }

    /// Whether it uses barriers, local memory or sub-groups, and so cannot run a partial group.
    pub fn needs_whole_groups(&self) -> bool {
        self.needs_whole_groups
    }

    /// Whether it uses sub-groups.
    pub fn uses_sub_groups(&self) -> bool {
        self.uses_sub_groups
    }

    /// Refuses a barrier or a collective that cannot be proved uniform. Every backend but `check` asks.
    pub fn require_uniform(&self) -> Result<(), Refusal> {
        self.analysis().uniform.clone()
    }

    /// Overwrites `variant` with the best one for a dispatch. It allocates nothing once `variant` has been used.
    /// The default variant is right for every dispatch.
    pub fn choose(&self, facts: &LaunchFacts<'_>, variant: &mut Variant) {
        let ends_with_group = |axis: usize| match (facts.global[axis], u64::from(facts.local[axis])) {
            (size, local) if local & local.wrapping_sub(1) == 0 => size & local.wrapping_sub(1) == 0,
            (size, local) => size % local == 0,
        };
        let analysis = self.analysis();
        analysis.proofs.test(facts, &mut variant.outcome);
        variant.whole = ends_with_group(0) && ends_with_group(1) && ends_with_group(2);
        variant.ids_fit_i32 = (0..3).all(|axis| facts.global[axis].saturating_add(facts.local[axis].into()) <= 1 << 31);
        variant.shape = if self.needs_whole_groups { GroupShape::Exactly(facts.local) } else { GroupShape::Any };
        variant.block_loads = analysis.block_loads.choose(facts);
        variant.scalars.clear();
        for param in &self.specialized {
            let Some(&ArgumentFact::Scalar(bits)) = facts.arguments.get(param.index()) else { break };
            variant.scalars.push(bits);
        }
    }

    /// Overwrites `argument_ranges` with one for each argument. The variant that is chosen for `facts` is also right for every
    /// dispatch of the same sizes whose arguments they admit.
    pub fn argument_ranges(&self, facts: &LaunchFacts<'_>, argument_ranges: &mut Vec<ArgumentRange>) {
        let analysis = self.analysis();
        argument_ranges.clear();
        argument_ranges.extend(facts.arguments.iter().map(ArgumentRange::around));
        let mut narrow = |position: usize, down, up| {
            if let Some(range) = argument_ranges.get_mut(position) {
                range.narrow(&facts.arguments[position], down, up);
            }
        };
        analysis.proofs.argument_ranges(facts, &mut narrow);
        let fixed = self.specialized.iter().copied().chain(analysis.block_loads.inputs());
        fixed.for_each(|param| narrow(param.index(), 0, 0));
    }

    pub fn lower(&self, variant: &Variant, target: &Target) -> Result<Lowered, Refusal> {
        let (kernel, settings) = self.specialise(variant, target)?;
        match lower::lower(kernel, &settings, target) {
            Err(_) if variant.block_loads != 0 => self.lower(&Variant { block_loads: 0, ..variant.clone() }, target),
            outcome => outcome,
        }
    }

    /// For a generator that runs on the host, and never runs a work-item past the end of the range.
    ///
    /// The result differs from that of [`Self::lower`] in keeping `Print` and `Check`. Each check is a
    /// [`Condition::Holds`] whose message is the values for [`Lowered::fault_of_check`], and they are counted in the
    /// order in which they are written. Its only way to cooperate is `Barrier`.
    pub fn lower_for_host(&self, variant: &Variant) -> Result<Lowered, Refusal> {
        let target = Target { f64: true, atomics64: true, ..Target::default() };
        let (kernel, settings) = self.specialise(variant, &target)?;
        lower::host::lower(kernel, &settings, &target)
    }

    /// The simplified kernel of a variant.
    fn specialise(&self, variant: &Variant, target: &Target) -> Result<(Kernel, Settings), Refusal> {
        self.require_uniform()?;
        let analysis = self.analysis();
        let hides_f64 = !target.f64 && prints::has_prints(&analysis.kernel);
        let needed = hides_f64.then(|| simplify(prints::leave_out_f64(analysis.kernel.clone())));
        require_f64(needed.as_ref().unwrap_or(&analysis.kernel), target)?;
        let shape = self.source.attributes.local.map_or(variant.shape, GroupShape::Exactly);
        let settings = Settings {
            sub_groups: SubGroups::choose(&self.source, shape, self.uses_sub_groups, target)?,
            uses_sub_groups: self.uses_sub_groups,
            // Without that test ahead of it, Intel's CPU runtime miscompiles the zeroing of local memory.
            follows_no_fault: variant.follows_no_fault && !self.needs_whole_groups,
            ids_fit_i32: variant.ids_fit_i32,
            masked: !self.needs_whole_groups && !variant.whole,
        };

        let engine = settings.sub_groups.matrix_engine(target);
        let block_io = engine.is_some_and(|engine| engine.block_io && engine.width == block_io::LANES);
        let kernel =
            analysis.block_loads.settle(analysis.kernel.clone(), if block_io { variant.block_loads } else { 0 });
        let mut kernel = analysis.proofs.apply(kernel, &variant.outcome);
        kernel.attributes.local = shape.size();
        walk_mut(&mut kernel.body, &mut |statement| {
            let Op::Let { result, expr } = &mut statement.op else { return };
            let specialized = self.specialized.iter().zip(&variant.scalars).find(|(it, _)| *expr == Expr::Param(**it));
            let size = (*expr == Expr::Builtin(Builtin::SubGroupSize)).then_some(settings.sub_groups.size.into());
            if let Some(bits) = specialized.map(|(_, bits)| *bits).or(size) {
                *expr = Expr::Constant(Constant::from_bits(kernel.values[*result].ty, bits));
            }
        });
        Ok((simplify(if hides_f64 { prints::leave_out_f64(kernel) } else { kernel }), settings))
    }
}

fn require_f64(kernel: &Kernel, target: &Target) -> Result<(), Refusal> {
    let mut uses = Vec::new();
    walk(&kernel.body, &mut |Statement { op, location }| {
        if !target.f64 && op.results().iter().any(|result| kernel.type_of(*result) == Type::F64) {
            uses.push(*location);
        }
    });
    if uses.is_empty() {
        return Ok(());
    }
    let (name, place) = (&kernel.name, kernel.describe(uses.into_iter().flatten().next()));
    Err(Refusal::Unsupported(format!(
        "kernel `{name}` needs `f64` at {place}, which the device lacks; use `f32` (a float literal is `f64` unless \
         something says otherwise) or another device"
    )))
}
