//! How each value differs between the lanes of a strip, and where those part.

use std::collections::{HashMap, HashSet};
use std::mem::take;

use zehat_ir::*;

use super::{Barriers, Join, Joins, Liveness, Place, Variables};

/// Keeps the offset of every lane within an instruction's displacement.
const MOST_STRIDE: i64 = 1 << 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    /// Each lane has this much more than the one before, wrapping. So one scalar stands for all. Only an integer of 32
    /// or 64 bits has a stride other than zero.
    Linear(i32),
    Varying,
}

impl Shape {
    pub const UNIFORM: Self = Self::Linear(0);

    fn strided(stride: i64) -> Self {
        if (-MOST_STRIDE..=MOST_STRIDE).contains(&stride) { Self::Linear(stride as i32) } else { Self::Varying }
    }

    fn stride(self) -> Option<i64> {
        if let Self::Linear(stride) = self { Some(stride.into()) } else { None }
    }

    fn or(self, other: Self) -> Self {
        if self == other { self } else { Self::Varying }
    }
}

#[derive(Default)]
pub(crate) struct Shapes {
    values: Vec<Shape>,
    variables: Vec<Option<Shape>>,
    /// The `Set`s that must spare the lanes which are not active, since those will read the variable.
    pub blends: HashSet<Place>,
    /// The variables of those.
    pub blended: Variables,
    /// The joins that fewer lanes may reach than entered their statement.
    pub passed_over: HashSet<Join>,
    /// Where lanes may be waiting that have left each loop, when the others start another iteration.
    pub exits: HashMap<Label, HashSet<Join>>,
}

impl Shapes {
    pub fn of(kernel: &Kernel, width: u32, barriers: &Barriers, liveness: &Liveness) -> Self {
        let starts_as_zero = |at| (width == 1 || liveness.at_start.contains(at)).then_some(Shape::UNIFORM);
        let variables = (0..kernel.variables.len()).map(starts_as_zero).collect();
        let mut pass = Pass {
            kernel,
            barriers,
            liveness,
            lane_bits: width.ilog2(),
            shapes: Self { values: vec![Shape::UNIFORM; kernel.values.len()], variables, ..Self::default() },
            low_zeros: vec![0; kernel.values.len()],
            constants: vec![None; kernel.values.len()],
            joins: Joins(Vec::new()),
            changed: width > 1,
        };
        while take(&mut pass.changed) {
            pass.enclosed(Join::Return, false, |pass| pass.body(&kernel.body, Join::Return));
        }
        pass.shapes
    }

    pub fn value(&self, value: Value) -> Shape {
        self.values[value.index()]
    }

    pub fn variable(&self, variable: Variable) -> Shape {
        self.variables[variable.index()].unwrap_or(Shape::UNIFORM)
    }

    /// Whether the lanes may disagree on the condition of an `If`, or on whether a `For` goes on.
    pub fn diverges(&self, op: &Op, barriers: &Barriers) -> bool {
        let mut differs = false;
        op.for_each_operand(|value| differs |= self.value(value) != Shape::UNIFORM);
        differs && !barriers.holds(op)
    }
}

struct Pass<'a> {
    kernel: &'a Kernel,
    barriers: &'a Barriers,
    liveness: &'a Liveness,
    lane_bits: u32,
    shapes: Shapes,
    /// How many of the lowest bits of each linear value are known to be zero in the first lane.
    low_zeros: Vec<u32>,
    constants: Vec<Option<Constant>>,
    joins: Joins<()>,
    changed: bool,
}

impl Pass<'_> {
    fn enclosed(&mut self, join: Join, waiting: bool, inside: impl FnOnce(&mut Self)) {
        self.joins.push(join, waiting, ());
        inside(self);
        self.joins.pop();
    }

    /// A block whose end leads to `end`.
    fn body(&mut self, block: &[Statement], end: Join) {
        block.iter().for_each(|statement| self.statement(&statement.op));
        if !block.last().is_some_and(|last| last.op.is_jump()) {
            self.leave(end);
        }
    }

    fn leave(&mut self, join: Join) {
        let target = self.joins.depth_of(join);
        if self.joins.leave(target) == target {
            return;
        }
        self.shapes.passed_over.extend(self.joins.0[target + 1..].iter().map(|open| open.join));
        for open in &self.joins.0[target + 1..] {
            if let Join::Continue(label) = open.join {
                self.changed |= self.shapes.exits.entry(label).or_default().insert(join);
            }
        }
    }

    fn statement(&mut self, op: &Op) {
        match *op {
            Op::Let { result, expr } => self.expression(result, expr),
            Op::Set { variable, value } => self.set(op, variable, value),
            Op::Load { ref results, access } => {
                let is_private = matches!(self.kernel.memories[access.memory].storage, Storage::Private { .. });
                let shape =
                    if is_private { Shape::Varying } else { self.shapes.value(access.index).or(Shape::UNIFORM) };
                results.iter().for_each(|result| self.shapes.values[result.index()] = shape);
            }
            Op::Atomic { result, .. } => self.shapes.values[result.index()] = Shape::Varying,
            Op::If { ref then, ref otherwise, .. } => {
                let (end, diverges) = (Join::EndOfIf(Place::of(op)), self.shapes.diverges(op, self.barriers));
                self.enclosed(end, false, |pass| {
                    pass.enclosed(Join::Otherwise(Place::of(op)), diverges, |pass| pass.body(then, end));
                    pass.body(otherwise, end);
                });
            }
            Op::Block { label, ref body } => {
                self.enclosed(Join::Break(label), false, |pass| pass.body(body, Join::Break(label)));
            }
            Op::Loop { label, ref body } => self.repeat(label, body, false),
            Op::For { label, index, start, step, ref body, .. } => {
                let is_regular = self.shapes.value(step) == Shape::UNIFORM;
                self.shapes.values[index.index()] = if is_regular { self.shapes.value(start) } else { Shape::Varying };
                self.low_zeros[index.index()] = self.low_zeros[start.index()].min(self.low_zeros[step.index()]);
                self.repeat(label, body, self.shapes.diverges(op, self.barriers));
            }
            Op::Break(label) => self.leave(Join::Break(label)),
            Op::Continue(label) => self.leave(Join::Continue(label)),
            Op::Return => self.leave(Join::Return),
            _ => {}
        }
    }

    fn repeat(&mut self, label: Label, body: &[Statement], diverges: bool) {
        self.enclosed(Join::Break(label), diverges, |pass| {
            pass.shapes.exits.get(&label).into_iter().flatten().for_each(|&join| pass.joins.note_waiting(join));
            pass.enclosed(Join::Continue(label), false, |pass| pass.body(body, Join::Continue(label)));
        });
    }

    fn set(&mut self, op: &Op, variable: Variable, value: Value) {
        let mut waiting = self.joins.0.iter().filter(|open| open.waiting);
        let mut shape = self.shapes.value(value);
        if waiting.any(|open| self.liveness.at_joins[&open.join].contains(variable.index())) {
            self.shapes.blends.insert(Place::of(op));
            self.shapes.blended.grow_and_insert(variable.index());
            shape = Shape::Varying;
        }
        let known = &mut self.shapes.variables[variable.index()];
        let shape = Some(known.map_or(shape, |known| known.or(shape)));
        self.changed |= std::mem::replace(known, shape) != shape;
    }

    fn expression(&mut self, result: Value, expr: Expr) {
        let ty = self.kernel.type_of(result);
        let shape = match expr {
            Expr::Builtin(Builtin::GlobalId(Axis::X) | Builtin::LocalId(Axis::X)) => Shape::Linear(1),
            Expr::Get(variable) => self.shapes.variable(variable),
            _ if expr.operands().all(|operand| self.shapes.value(operand) == Shape::UNIFORM) => Shape::UNIFORM,
            _ if ty.is_int() && ty.bits() >= 32 => self.stride(ty, expr).map_or(Shape::Varying, Shape::strided),
            _ => Shape::Varying,
        };
        self.shapes.values[result.index()] = shape;
        self.low_zeros[result.index()] = if ty.is_int() { self.zeros(expr).min(ty.bits()) } else { 0 };
        if let Expr::Constant(constant) = expr {
            self.constants[result.index()] = Some(constant);
        }
    }

    /// Where there is one, the first lane's result is the expression of its own operands.
    fn stride(&self, ty: Type, expr: Expr) -> Option<i64> {
        let stride = |value: Value| self.shapes.value(value).stride();
        let constant = |value: Value| self.constants[value.index()].map(Constant::bits);
        let lanes = (1u64 << self.lane_bits) - 1;
        // Its low bits are the lane's number, and its other bits are the same in all lanes.
        let is_aligned = |value: Value| stride(value) == Some(1) && self.low_zeros[value.index()] >= self.lane_bits;
        let scaled =
            |value, factor: u64| stride(value)?.checked_mul(Constant::from_bits(ty.signed(), factor).int() as i64);
        match expr {
            Expr::Unary(UnaryOp::Neg | UnaryOp::Not, a) => Some(-stride(a)?),
            Expr::Binary(BinaryOp::Add, a, b) => Some(stride(a)? + stride(b)?),
            Expr::Binary(BinaryOp::Sub, a, b) => Some(stride(a)? - stride(b)?),
            Expr::Binary(BinaryOp::Mul, a, b) => constant(b).map_or_else(|| scaled(b, constant(a)?), |b| scaled(a, b)),
            Expr::Binary(BinaryOp::Shl, a, b) => scaled(a, 1 << (constant(b)? % u64::from(ty.bits()))),
            Expr::Binary(BinaryOp::Shr, a, b) if is_aligned(a) => {
                (constant(b)? % u64::from(ty.bits()) >= self.lane_bits.into()).then_some(0)
            }
            Expr::Binary(BinaryOp::And, a, b) if is_aligned(a) => match constant(b)? & lanes {
                0 => Some(0),
                kept => (kept == lanes).then_some(1),
            },
            Expr::Select { condition, then, otherwise } if stride(condition) == Some(0) => {
                stride(then).filter(|&it| stride(otherwise) == Some(it))
            }
            // A wider type would not wrap where the operand does.
            Expr::Cast(_, a) | Expr::Bitcast(_, a) => {
                stride(a).filter(|_| ty.bits() <= self.kernel.type_of(a).bits() || is_aligned(a))
            }
            _ => None,
        }
    }

    fn zeros(&self, expr: Expr) -> u32 {
        let zeros = |value: Value| self.low_zeros[value.index()];
        match expr {
            Expr::Constant(constant) => constant.bits().trailing_zeros(),
            Expr::Builtin(Builtin::GlobalId(Axis::X) | Builtin::LocalId(Axis::X)) => self.lane_bits,
            Expr::Binary(BinaryOp::Add | BinaryOp::Sub, a, b) => zeros(a).min(zeros(b)),
            Expr::Binary(BinaryOp::Mul, a, b) => zeros(a) + zeros(b),
            Expr::Binary(BinaryOp::And, a, b) => zeros(a).max(zeros(b)),
            Expr::Binary(BinaryOp::Shl, a, b) => {
                zeros(a) + self.constants[b.index()].map_or(0, |count| count.bits() as u32 % count.ty().bits())
            }
            Expr::Cast(_, a) | Expr::Bitcast(_, a) => zeros(a),
            _ => 0,
        }
    }
}
