//! The operators. Most are the same instruction on a scalar and on a vector.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{I8, I32, I32X4, I64X2};
use cranelift_codegen::ir::{self, InstBuilder};
use zehat_ir::*;

use super::conversion::converts_as_vectors;
use super::values::scalar_type;
use super::{Emitter, Parts};
use crate::analysis::{Shape, Shapes};
use crate::calls::{self, Request};

/// Whether it is done on vectors, and not lane by lane. These are instructions that every target has.
pub(crate) fn has_vector_form(kernel: &Kernel, shapes: &Shapes, expr: Expr) -> bool {
    use {BinaryOp::*, UnaryOp::*};
    match expr {
        Expr::Unary(op, _) => matches!(op, Neg | Not | Abs | Sqrt | Floor | Ceil | Trunc | RoundEven),
        Expr::Binary(op, a, b) => match op {
            Add | Sub | Mul | And | Or | Xor => true,
            Div => kernel.type_of(a).is_float(),
            Min | Max => kernel.type_of(a).is_int(),
            MulHigh => kernel.type_of(a).bits() < 64,
            Shl | Shr => kernel.type_of(a).bits() < 64 || shapes.value(b) == Shape::UNIFORM,
            _ => false,
        },
        Expr::Cast(to, a) => converts_as_vectors(kernel.type_of(a), to),
        _ => true,
    }
}

impl Emitter<'_> {
    /// The expression in the shape of `result`.
    pub(super) fn computed(&mut self, result: Value, expr: Expr) -> Parts {
        let (operands, ty) = (Vec::from_iter(expr.operands()), self.kernel.type_of(result));
        let shapes = &self.analysis.shapes;
        if shapes.value(result) != Shape::Varying {
            let scalars = Vec::from_iter(operands.iter().map(|&operand| self.scalar(operand)));
            return vec![self.operate(ty, expr, &scalars)];
        }
        if !has_vector_form(self.kernel, shapes, expr) {
            return self
                .for_each_lane(&operands, &[ty], |this, lane| vec![this.operate(ty, expr, &lane.operands)])
                .remove(0);
        }
        if let Expr::Binary(BinaryOp::Shl | BinaryOp::Shr, a, count) = expr
            && shapes.value(count) == Shape::UNIFORM
        {
            let (parts, count) = (self.vectors(a), self.scalar(count));
            return parts.into_iter().map(|part| self.operate(ty, expr, &[part, count])).collect();
        }
        let vectors = Vec::from_iter(operands.iter().map(|&operand| self.vectors(operand)));
        let from = self.kernel.type_of(operands[0]);
        match expr {
            Expr::Compare(op, ..) => self.compare_vectors(op, from, &vectors[0], &vectors[1]),
            Expr::Select { .. } => self.choose(&vectors[0], &vectors[1], &vectors[2]),
            Expr::Cast(..) => self.convert_vectors(from, ty, &vectors[0]),
            _ => (0..vectors[0].len())
                .map(|at| self.operate(ty, expr, &Vec::from_iter(vectors.iter().map(|parts| parts[at]))))
                .collect(),
        }
    }

    /// `ty` is the result's, and `operands` stand for those of `expr`.
    fn operate(&mut self, ty: Type, expr: Expr, operands: &[ir::Value]) -> ir::Value {
        let from = self.kernel.type_of(expr.operands().next().expect("it is no leaf"));
        match (expr, operands) {
            (Expr::Unary(op, _), &[a]) => self.unary(op, from, ty, a),
            (Expr::Binary(op, ..), &[a, b]) if ty.is_float() => self.float_binary(op, ty, a, b),
            (Expr::Binary(op, ..), &[a, b]) => self.integer_binary(op, ty, a, b),
            (Expr::Compare(op, ..), &[a, b]) => self.compare(op, from, a, b),
            (Expr::MulAdd(..), &[a, b, c]) => self.b.ins().fma(a, b, c),
            (Expr::Select { .. }, &[condition, a, b]) => self.b.ins().select(condition, a, b),
            (Expr::Cast(..), &[a]) => self.convert(from, ty, a),
            (Expr::Bitcast(..), &[a]) => self.reinterpret(ty, a),
            _ => unreachable!("lowering has removed {expr:?}"),
        }
    }

    fn unary(&mut self, op: UnaryOp, from: Type, ty: Type, a: ir::Value) -> ir::Value {
        let is_byte = self.type_of(a) == I8;
        let ins = self.b.ins();
        let result = match op {
            UnaryOp::Neg if ty.is_float() => ins.fneg(a),
            UnaryOp::Neg => ins.ineg(a),
            UnaryOp::Not if is_byte => ins.bxor_imm(a, 1),
            UnaryOp::Not => ins.bnot(a),
            UnaryOp::Abs => ins.fabs(a),
            UnaryOp::Sqrt => ins.sqrt(a),
            UnaryOp::Floor => ins.floor(a),
            UnaryOp::Ceil => ins.ceil(a),
            UnaryOp::Trunc => ins.trunc(a),
            UnaryOp::RoundEven => ins.nearest(a),
            UnaryOp::CountOnes => {
                let bits = self.wrap(ty.unsigned(), a);
                self.b.ins().popcnt(bits)
            }
            UnaryOp::LeadingZeros => {
                let bits = self.wrap(ty.unsigned(), a);
                let (zeros, spare) = (self.b.ins().clz(bits), scalar_type(ty).bits() - ty.bits());
                let spare = self.integer(scalar_type(ty), spare.into());
                self.b.ins().isub(zeros, spare)
            }
            _ => return self.function(calls::unary_function(op, from), Request::Unary(op, from), ty, &[a]),
        };
        self.wrap(ty, result)
    }

    /// Calls the C library's function if there is one, and otherwise has the op model evaluate it.
    fn function(&mut self, direct: Option<*const ()>, request: Request, ty: Type, operands: &[ir::Value]) -> ir::Value {
        if let Some(function) = direct {
            return self.call(function, operands, scalar_type(ty));
        }
        let bits = self.request(request, operands);
        self.of_bits(ty, bits)
    }

    fn float_binary(&mut self, op: BinaryOp, ty: Type, a: ir::Value, b: ir::Value) -> ir::Value {
        match op {
            BinaryOp::Add => self.b.ins().fadd(a, b),
            BinaryOp::Sub => self.b.ins().fsub(a, b),
            BinaryOp::Mul => self.b.ins().fmul(a, b),
            BinaryOp::Div => self.b.ins().fdiv(a, b),
            _ => self.function(calls::binary_function(op, ty), Request::Binary(op, ty), ty, &[a, b]),
        }
    }

    fn integer_binary(&mut self, op: BinaryOp, ty: Type, a: ir::Value, b: ir::Value) -> ir::Value {
        use BinaryOp::*;
        let (held, counts_vary) = (self.type_of(a), self.type_of(b).is_vector());
        let ins = self.b.ins();
        let result = match (op, ty.is_signed()) {
            (Add, _) => ins.iadd(a, b),
            (Sub, _) => ins.isub(a, b),
            (Mul, _) => ins.imul(a, b),
            (Shl | Shr, _) if counts_vary => self.shift_each(op, ty, a, b),
            (Shl, _) => ins.ishl(a, b),
            (MulHigh, _) => self.multiply_high(ty, a, b),
            // The rest cannot leave the type's range.
            (And, _) => return ins.band(a, b),
            (Or, _) => return ins.bor(a, b),
            (Xor, _) => return ins.bxor(a, b),
            (Shr, true) => return ins.sshr(a, b),
            (Shr, false) => return ins.ushr(a, b),
            (Div, true) => return ins.sdiv(a, b),
            (Div, false) => return ins.udiv(a, b),
            (Rem, true) => return ins.srem(a, b),
            (Rem, false) => return ins.urem(a, b),
            (Min | Max, _) if held == I64X2 => {
                let first_wins = self.compare(if op == Min { CompareOp::Lt } else { CompareOp::Gt }, ty, a, b);
                return self.b.ins().bitselect(first_wins, a, b);
            }
            (Min, true) => return ins.smin(a, b),
            (Min, false) => return ins.umin(a, b),
            (Max, true) => return ins.smax(a, b),
            (Max, false) => return ins.umax(a, b),
            _ => return self.function(None, Request::Binary(op, ty), ty, &[a, b]),
        };
        self.wrap(ty, result)
    }

    /// A vector is shifted by one count, so each bit of the counts chooses between the lanes as they are and shifted.
    fn shift_each(&mut self, op: BinaryOp, ty: Type, mut lanes: ir::Value, counts: ir::Value) -> ir::Value {
        for bit in 0..ty.bits().ilog2() {
            let (on_top, count) = (self.b.ins().ishl_imm(counts, i64::from(31 - bit)), self.integer(I32, 1 << bit));
            let (is_set, shifted) = (self.b.ins().sshr_imm(on_top, 31), self.integer_binary(op, ty, lanes, count));
            lanes = self.b.ins().bitselect(is_set, shifted, lanes);
        }
        lanes
    }

    fn multiply_high(&mut self, ty: Type, a: ir::Value, b: ir::Value) -> ir::Value {
        if ty.bits() < 32 {
            let product = self.b.ins().imul(a, b);
            return self.b.ins().ushr_imm(product, i64::from(ty.bits()));
        }
        if self.type_of(a) != I32X4 {
            return if ty.is_signed() { self.b.ins().smulhi(a, b) } else { self.b.ins().umulhi(a, b) };
        }
        let [a, b] = [a, b].map(|factor| self.widen(&[factor], ty.is_signed()));
        let products = [0, 1].map(|half| self.b.ins().imul(a[half], b[half]));
        self.narrow(&products, 1)[0]
    }

    /// On vectors, its lanes are as wide as those of the operands.
    pub(super) fn compare(&mut self, op: CompareOp, ty: Type, mut a: ir::Value, mut b: ir::Value) -> ir::Value {
        let (float, signed) = match op {
            CompareOp::Eq => (FloatCC::Equal, IntCC::Equal),
            CompareOp::Ne => (FloatCC::NotEqual, IntCC::NotEqual),
            CompareOp::Lt => (FloatCC::LessThan, IntCC::SignedLessThan),
            CompareOp::Le => (FloatCC::LessThanOrEqual, IntCC::SignedLessThanOrEqual),
            CompareOp::Gt => (FloatCC::GreaterThan, IntCC::SignedGreaterThan),
            CompareOp::Ge => (FloatCC::GreaterThanOrEqual, IntCC::SignedGreaterThanOrEqual),
        };
        if ty.is_float() {
            return self.b.ins().fcmp(float, a, b);
        }
        if ty.is_signed() || signed.unsigned() == signed {
            return self.b.ins().icmp(signed, a, b);
        }
        if self.type_of(a) != I64X2 {
            return self.b.ins().icmp(signed.unsigned(), a, b);
        }
        let sign = self.vector_of(I64X2, 1 << 63);
        [a, b] = [a, b].map(|lanes| self.b.ins().bxor(lanes, sign));
        self.b.ins().icmp(signed, a, b)
    }

    pub(super) fn compare_vectors(&mut self, op: CompareOp, ty: Type, a: &[ir::Value], b: &[ir::Value]) -> Parts {
        let truths = Parts::from_iter(a.iter().zip(b).map(|(&a, &b)| self.compare(op, ty, a, b)));
        if ty.bits() == 64 { self.narrow(&truths, 0) } else { truths }
    }
}
