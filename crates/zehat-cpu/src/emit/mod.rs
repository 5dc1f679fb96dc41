//! Translates a kernel into Cranelift's instructions, for strips of one width.

mod addresses;
mod arithmetic;
mod control;
mod conversion;
mod effects;
mod lanes;
mod masks;
mod memory;
mod strips;
mod transfers;
mod values;
mod vectors;

use std::collections::HashMap;

pub(crate) use arithmetic::has_vector_form;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{self, AbiParam, InstBuilder, MemFlags, StackSlotData, StackSlotKind};
use cranelift_codegen::isa::CallConv;
use cranelift_frontend::{self as frontend, FunctionBuilder, FunctionBuilderContext};
use masks::{Gathering, Mask};
use strips::Strip;
use zehat_ir::{Kernel, Op, Statement};

use crate::analysis::{Analysis, Joins, VECTOR_LANES};
use crate::calls::Request;
use crate::layout::Layout;

/// No access traps, and none need be aligned.
const PLAIN: MemFlags = MemFlags::new().with_notrap();

/// How Cranelift holds a value: as one scalar if its shape is linear, or else as the vectors of all its lanes.
type Parts = Vec<ir::Value>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Options {
    /// One, or a power of two of at least a vector's lanes.
    pub width: u32,
    /// Whether a buffer may be so large that an index of 32 bits can wrap between two lanes and stay in range.
    pub huge_buffers: bool,
}

/// What must be there when the code runs.
#[derive(Default)]
pub(crate) struct Needs {
    pub frame_bytes: u64,
    pub local_bytes: u64,
    /// The code holds the addresses of these.
    tables: Vec<Vec<u8>>,
    #[allow(clippy::vec_box, reason = "they must not move")]
    requests: Vec<Box<Request>>,
}

struct Emitter<'a> {
    b: FunctionBuilder<'a>,
    kernel: &'a Kernel,
    analysis: &'a Analysis,
    options: Options,
    needs: Needs,
    context: ir::Value,
    /// The value of each scalar parameter, and the address of each memory that is one.
    arguments: Vec<ir::Value>,
    memories: Vec<addresses::Home>,
    strip: Strip,
    /// What a strip saves, from its frame's pointer on. Its private arrays, which may be vast, lie before the pointer.
    frame: Layout,
    private: Layout,
    /// For what is done one lane at a time.
    scratch: ir::StackSlot,
    values: Vec<values::Held>,
    variables: Vec<Vec<frontend::Variable>>,
    /// Where in the frame each variable waits at a barrier.
    saved: HashMap<zehat_ir::Variable, i32>,
    stretch: u32,
    /// `None` while every lane is active. At least one always is.
    mask: Option<Mask>,
    joins: Joins<Gathering>,
    /// The variables of [`Gathering::arrived`], for each depth.
    arrivals: Vec<Vec<frontend::Variable>>,
    checks: u32,
}

pub(crate) fn function(kernel: &Kernel, options: Options, convention: CallConv) -> (ir::Function, Needs) {
    let mut function = ir::Function::new();
    function.signature = signature(convention, &[I64; 5], I32);
    let (mut reused, analysis) = (FunctionBuilderContext::new(), Analysis::new(kernel, options.width));
    let mut b = FunctionBuilder::new(&mut function, &mut reused);
    let entry = b.create_block();
    b.append_block_params_for_function_params(entry);
    b.switch_to_block(entry);
    b.seal_block(entry);
    let &[context, x, y, z, x_end] = b.block_params(entry) else { unreachable!("the signature has five") };

    let mut emitter = Emitter {
        scratch: b.create_sized_stack_slot(StackSlotData::new(StackSlotKind::ExplicitSlot, 0, 4)),
        b,
        kernel,
        analysis: &analysis,
        options,
        needs: Needs::default(),
        context,
        arguments: Vec::new(),
        memories: Vec::new(),
        strip: Strip::before(context),
        frame: Layout::default(),
        private: Layout::default(),
        values: vec![values::Held::Undefined; kernel.values.len()],
        variables: Vec::new(),
        saved: HashMap::new(),
        stretch: 0,
        mask: None,
        joins: Joins(Vec::new()),
        arrivals: Vec::new(),
        checks: 0,
    };
    emitter.read_arguments();
    emitter.declare_variables();
    emitter.place_memories();
    emitter.strips([x, y, z], x_end);
    let Emitter { mut b, needs, .. } = emitter;
    b.seal_all_blocks();
    b.finalize();
    (function, needs)
}

fn signature(convention: CallConv, params: &[ir::Type], result: ir::Type) -> ir::Signature {
    let params = params.iter().copied().map(AbiParam::new).collect();
    ir::Signature { params, returns: vec![AbiParam::new(result)], call_conv: convention }
}

impl Emitter<'_> {
    /// The vectors that hold 32 bits for each lane.
    fn vector_count(&self) -> usize {
        (self.options.width / VECTOR_LANES) as usize
    }

    fn statement(&mut self, Statement { op, .. }: &Statement) {
        if self.analysis.barriers.holds(op) {
            self.mask = None;
        }
        match op {
            Op::Let { result, expr } => self.define_by(*result, *expr),
            Op::Set { variable, value } => self.set(op, *variable, *value),
            Op::Load { results, access } => self.load(results, access),
            Op::Store { access, values } => self.store(access, values),
            Op::Atomic { result, op, access, value } => self.atomic(*result, *op, access, *value),
            Op::Check { condition, .. } => self.check(condition),
            Op::Print { message, stderr } => self.print(message, *stderr),
            Op::Barrier => self.barrier(op),
            Op::Collective { .. } | Op::Tile { .. } => unreachable!("lowering has made barriers of these"),
            _ => self.control(op),
        }
    }

    fn word(&mut self, value: u64) -> ir::Value {
        self.b.ins().iconst(I64, value as i64)
    }

    /// A word of the [`Context`](crate::context::Context).
    fn field(&mut self, offset: usize) -> ir::Value {
        self.b.ins().load(I64, PLAIN, self.context, offset as i32)
    }

    /// Starts a block to which all jumps have been made.
    fn enter(&mut self, block: ir::Block) {
        self.b.seal_block(block);
        self.b.switch_to_block(block);
    }

    /// Goes on only if `condition` is not zero.
    fn unless_go_to(&mut self, condition: ir::Value, otherwise: ir::Block) {
        let next = self.b.create_block();
        self.b.ins().brif(condition, next, &[], otherwise, &[]);
        self.enter(next);
    }

    /// Runs what `leave` emits, which must end the function, in the rare case that `condition` is not zero.
    fn rarely(&mut self, condition: ir::Value, leave: impl FnOnce(&mut Self)) {
        let (rare, next) = (self.b.create_block(), self.b.create_block());
        self.b.ins().brif(condition, rare, &[], next, &[]);
        self.enter(rare);
        self.in_cold_blocks(leave);
        self.enter(next);
    }

    /// Keeps the current block, and those that `emit` makes, out of the way of the usual path.
    fn in_cold_blocks<T>(&mut self, emit: impl FnOnce(&mut Self) -> T) -> T {
        let (current, known) = (self.b.current_block(), self.b.func.dfg.num_blocks());
        let result = emit(self);
        let new = (known..self.b.func.dfg.num_blocks()).map(|number| ir::Block::from_u32(number as u32));
        current.into_iter().chain(new).for_each(|block| self.b.set_cold_block(block));
        result
    }

    fn end(&mut self, status: u32) {
        let status = self.b.ins().iconst(I32, i64::from(status));
        self.b.ins().return_(&[status]);
    }
}

fn arguments(values: &[ir::Value]) -> Vec<ir::BlockArg> {
    values.iter().copied().map(ir::BlockArg::Value).collect()
}
