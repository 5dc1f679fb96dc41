//! How many work-items a strip should have.

use zehat_ir::*;

use super::{Analysis, Join, MOST_LANES, Shape, VECTOR_LANES};
use crate::emit::has_vector_form;

/// The code of a larger kernel would take too long to make, and not fit the cache.
const MOST_STATEMENTS_TIMES_VECTORS: u32 = 12_000;
/// The private arrays of a strip should fit the second-level cache.
const MOST_PRIVATE_BYTES: u64 = 128 << 10;
/// Of the 16 that x86-64 has, the rest hold what a loop computes on the way.
const REGISTERS_FOR_VARIABLES: u32 = 10;
/// Lanes that each walk their own row, a power of two apart, all need the same set of the cache, which has eight ways.
const MOST_SCATTERED_LANES: u32 = 8;
/// A guess at the iterations of a loop.
const USUAL_TRIPS: f64 = 16.0;

/// The lanes of a strip wait for each other at the end of a loop, so none may loop until another moves on, as at a
/// lock. And lines that are printed in parts must not mix.
pub(crate) fn needs_one_lane(kernel: &Kernel) -> bool {
    any_op(&kernel.body, &mut |op| match op {
        Op::Loop { body, .. } => any_op(body, &mut |op| matches!(op, Op::Atomic { .. })),
        _ => matches!(op, Op::Print { .. }),
    })
}

pub(crate) fn best_width(kernel: &Kernel) -> u32 {
    let mut statements = 1;
    walk(&kernel.body, &mut |_| statements += 1);
    let private = kernel.memories.iter().map(|(_, memory)| match memory.storage {
        Storage::Private { ty, len } => u64::from(ty.bytes()) * u64::from(len),
        _ => 0,
    });
    let room = (MOST_PRIVATE_BYTES / private.sum::<u64>().max(1)) as u32;
    let most = MOST_LANES.min(room).min(MOST_STATEMENTS_TIMES_VECTORS / statements * VECTOR_LANES);
    if most < VECTOR_LANES || needs_one_lane(kernel) {
        return 1;
    }
    let mut estimate = Estimate {
        kernel,
        analysis: Analysis::new(kernel, VECTOR_LANES),
        alone: 0.0,
        together: 0.0,
        registers: 1,
        scatters_in_a_loop: false,
    };
    estimate.block(&kernel.body, 1.0, false);
    if estimate.together > 0.8 * estimate.alone {
        return 1;
    }
    let most = if estimate.scatters_in_a_loop { most.min(MOST_SCATTERED_LANES) } else { most };
    1 << most.min((REGISTERS_FOR_VARIABLES / estimate.registers).max(1) * VECTOR_LANES).ilog2()
}

struct Estimate<'a> {
    kernel: &'a Kernel,
    analysis: Analysis,
    /// Roughly the instructions for four work-items, one after another and in one vector.
    alone: f64,
    together: f64,
    /// The most vectors that an innermost loop carries from one iteration to the next.
    registers: u32,
    scatters_in_a_loop: bool,
}

impl Estimate<'_> {
    fn block(&mut self, block: &[Statement], times: f64, masked: bool) {
        for Statement { op, .. } in block {
            let (alone, together) = self.cost(op, masked);
            self.alone += times * alone * f64::from(VECTOR_LANES);
            self.together += times * together;
            let (shapes, barriers) = (&self.analysis.shapes, &self.analysis.barriers);
            self.scatters_in_a_loop |=
                times > 1.0 && op.access().is_some_and(|it| shapes.value(it.index) == Shape::Varying);
            let (mut times, mut masked) = (times, masked || shapes.diverges(op, barriers));
            if let Op::Loop { label, body } | Op::For { label, body, .. } = op {
                let parts = shapes.diverges(op, barriers) || shapes.exits.contains_key(label);
                (times, masked) = ((times * USUAL_TRIPS).min(1e30), masked || parts);
                if !any_op(body, &mut |op| matches!(op, Op::Loop { .. } | Op::For { .. })) {
                    self.registers = self.registers.max(self.carried(*label) + u32::from(parts));
                }
            }
            op.blocks().for_each(|nested| self.block(nested, times, masked));
        }
    }

    fn carried(&self, label: Label) -> u32 {
        let live = self.analysis.liveness.at_joins[&Join::Continue(label)].ones().map(Variable::from_index);
        let varying = live.filter(|&variable| self.analysis.shapes.variable(variable) == Shape::Varying);
        varying.map(|variable| self.kernel.variables[variable].ty.bytes().div_ceil(4)).sum()
    }

    /// For one work-item alone, and for four together.
    fn cost(&self, op: &Op, masked: bool) -> (f64, f64) {
        const BY_LANES: f64 = 24.0;
        let (kernel, shapes) = (self.kernel, &self.analysis.shapes);
        let vectors = |value: Value| f64::from(kernel.type_of(value).bytes().div_ceil(4));
        match *op {
            Op::Let { expr: Expr::Constant(_) | Expr::Param(_) | Expr::Get(_), .. } => (0.0, 0.0),
            Op::Let { result, .. } if shapes.value(result) != Shape::Varying => (1.0, 1.0),
            Op::Let { result, expr } if has_vector_form(kernel, shapes, expr) => {
                (1.0, expr.operands().map(vectors).fold(vectors(result), f64::max))
            }
            Op::Let { .. } | Op::Atomic { .. } => (4.0, BY_LANES),
            Op::Set { value, .. } => (0.0, if masked { 2.0 * vectors(value) } else { 0.0 }),
            Op::Load { access, .. } | Op::Store { access, .. } => {
                let each = match shapes.value(access.index) {
                    Shape::Linear(0 | 1) => 1.0 + f64::from(u8::from(masked)),
                    _ if masked && matches!(op, Op::Store { .. }) => BY_LANES,
                    Shape::Linear(_) => 6.0,
                    Shape::Varying => 12.0,
                };
                let count = op.accessed().len() as f64;
                (count, count * each)
            }
            _ if shapes.diverges(op, &self.analysis.barriers) => (1.0, 5.0),
            _ => (1.0, 1.0),
        }
    }
}
