//! Arithmetic, comparisons and conversions.
//!
//! The code of a number has exactly that number's C type, so that overloads resolve; that of a `Bool` is 0 or 1. What
//! could overflow is computed as `uint` or `ulong` and cast back, since C promotes the narrow types to a signed `int`.

use zehat_ir::{BinaryOp, Builtin, Constant, Expr, Op, Type, UnaryOp, Value};

use super::Writer;
use super::code::{Code, type_name};
use crate::Shuffles;

/// The type in which arithmetic on an integer type wraps.
fn wrapping_type(ty: Type) -> Type {
    if ty.bytes() == 8 { Type::U64 } else { Type::U32 }
}

/// Undoes C's promotion of a narrow integer.
fn demoted(code: Code, ty: Type) -> Code {
    if ty.is_int() && ty.bytes() < 4 { code.cast(ty) } else { code }
}

impl Writer<'_> {
    pub(super) fn value(&mut self, value: Value) -> Code {
        match self.inlining.definition(value) {
            Some(Op::Let { expr, .. }) => self.expression(*expr, self.type_of(value)),
            Some(Op::Load { access, .. }) => self.read_scalar(access, self.type_of(value), 0),
            _ => Code::atom(&self.values[&value]),
        }
    }

    pub(super) fn inlined(&self, value: Value) -> Option<Expr> {
        if let Op::Let { expr, .. } = self.inlining.definition(value)? { Some(*expr) } else { None }
    }

    pub(super) fn constant(&self, value: Value) -> Option<Constant> {
        if let Expr::Constant(constant) = self.inlined(value)? { Some(constant) } else { None }
    }

    pub(super) fn negated(&mut self, condition: Value) -> Code {
        match self.inlined(condition) {
            Some(Expr::Unary(UnaryOp::Not, inner)) => self.value(inner),
            Some(Expr::Compare(op, a, b)) if !self.type_of(a).is_float() => {
                self.expression(Expr::Compare(op.negated(), a, b), Type::Bool)
            }
            _ => self.value(condition).prefix("!"),
        }
    }

    /// `value as to`.
    pub(super) fn converted(&mut self, value: Value, to: Type) -> Code {
        let from = self.type_of(value);
        match self.constant(value) {
            _ if from == to => self.value(value),
            Some(constant) if from.is_int() && to.is_int() => Code::literal(Constant::from_int(to, constant.int())),
            // Out of range, a cast is undefined, and this is only unspecified.
            _ if from.is_float() && to.is_int() => {
                Code::call(&format!("convert_{}", type_name(to)), [self.value(value)])
            }
            _ => self.value(value).cast(to),
        }
    }

    pub(super) fn expression(&mut self, expr: Expr, ty: Type) -> Code {
        if let Some(mut wrapped) = self.wrapping(expr, ty) {
            if ty.bytes() == 2 && self.overview.target.workarounds().opaque_shorts {
                wrapped = Code::call(&self.helpers.opaque(), [wrapped]);
            }
            return if ty == wrapping_type(ty) { wrapped } else { wrapped.cast(ty) };
        }
        match expr {
            Expr::Constant(constant) => Code::literal(constant),
            Expr::Param(param) => Code::atom(&self.params[&param]),
            Expr::Builtin(builtin) => self.builtin(builtin).cast(ty),
            Expr::Get(variable) => Code::atom(&self.variables[&variable]),
            Expr::Unary(UnaryOp::Not, operand) if ty == Type::Bool => self.negated(operand),
            Expr::Unary(op, operand) => self.unary(op, ty, operand),
            Expr::Binary(op, a, b) => self.binary(op, ty, a, b),
            Expr::Compare(op, a, b) => self.value(a).infix(op.symbol(), self.value(b)),
            Expr::MulAdd(a, b, c) => Code::call("fma", [a, b, c].map(|value| self.value(value))),
            Expr::Dot4 { a, a_signed, b, b_signed, sum } => {
                Code::call(&self.helpers.dot4(a_signed, b_signed), [a, b, sum].map(|value| self.value(value)))
            }
            Expr::Select { condition, then, otherwise } => {
                demoted(self.value(condition).choose(self.value(then), self.value(otherwise)), ty)
            }
            Expr::Cast(_, value) => self.converted(value, ty),
            Expr::Bitcast(_, value) => self.value(value).reinterpret(ty),
            Expr::Len(_) => unreachable!("the overview refuses it"),
        }
    }

    /// An integer operation that can overflow, in its [`wrapping_type`]. Only the low bits of the result count.
    fn wrapping(&mut self, expr: Expr, ty: Type) -> Option<Code> {
        let (operator, a, b) = match expr {
            _ if !ty.is_int() => return None,
            Expr::Unary(UnaryOp::Neg, operand) => return Some(self.low_bits(operand).prefix("-")),
            Expr::Binary(BinaryOp::Shl, a, b) => return Some(self.low_bits(a).infix("<<", self.value(b))),
            Expr::Binary(BinaryOp::Add, a, b) => ("+", a, b),
            Expr::Binary(BinaryOp::Sub, a, b) => ("-", a, b),
            Expr::Binary(BinaryOp::Mul, a, b) => ("*", a, b),
            _ => return None,
        };
        Some(self.low_bits(a).infix(operator, self.low_bits(b)))
    }

    /// An operand of [`Self::wrapping`], which need not be cast back if it wraps itself.
    fn low_bits(&mut self, value: Value) -> Code {
        let ty = self.type_of(value);
        let chained = self.inlined(value).and_then(|expr| self.wrapping(expr, ty));
        chained.unwrap_or_else(|| self.converted(value, wrapping_type(ty)))
    }

    fn builtin(&mut self, builtin: Builtin) -> Code {
        let warp_part = self.overview.native_sub_group().filter(|_| self.overview.target.shuffles == Shuffles::Ptx);
        let (function, axis) = match (builtin, warp_part) {
            (Builtin::GlobalId(axis), _) => ("get_global_id", Some(axis)),
            (Builtin::GlobalSize(axis), _) => ("get_global_size", Some(axis)),
            (Builtin::LocalId(axis), _) => ("get_local_id", Some(axis)),
            (Builtin::LocalSize(axis), _) => ("get_local_size", Some(axis)),
            (Builtin::GroupId(axis), _) => ("get_group_id", Some(axis)),
            (Builtin::GroupCount(axis), _) => ("get_num_groups", Some(axis)),
            (Builtin::Lane | Builtin::SubGroupId, Some(size)) => {
                let operator = if builtin == Builtin::Lane { "%" } else { "/" };
                return Code::call(&self.helpers.linear_id(), []).infix(operator, Code::atom(format!("{size}u")));
            }
            (Builtin::Lane, None) => ("get_sub_group_local_id", None),
            (Builtin::SubGroupId, None) => ("get_sub_group_id", None),
            (Builtin::SubGroupSize, _) => ("get_sub_group_size", None),
            (Builtin::SubGroupCount, _) => ("get_num_sub_groups", None),
        };
        Code::call(function, axis.map(|axis| Code::atom((axis as u8).to_string())))
    }

    fn unary(&mut self, op: UnaryOp, ty: Type, operand: Value) -> Code {
        let operand = self.value(operand);
        let function = match op {
            UnaryOp::Neg => return operand.prefix("-"),
            UnaryOp::Not => return demoted(operand.prefix("~"), ty),
            UnaryOp::HalfToFloat => self.helpers.half_to_float(),
            UnaryOp::FloatToHalf => self.helpers.float_to_half(),
            UnaryOp::Exp if ty == Type::F64 => self.helpers.exp_f64(),
            UnaryOp::Ln1p => self.helpers.ln_1p(ty),
            _ => self.overview.function(op.operator(), ty),
        };
        Code::call(&function, [operand])
    }

    fn binary(&mut self, op: BinaryOp, ty: Type, a: Value, b: Value) -> Code {
        use BinaryOp::*;
        let [a, b] = [a, b].map(|operand| self.value(operand));
        let function = match op {
            Rem if ty.is_float() => "fmod",
            Min if ty.is_float() => "fmin",
            Max if ty.is_float() => "fmax",
            Min => "min",
            Max => "max",
            MulHigh => "mul_hi",
            And if ty == Type::Bool => return a.infix("&&", b),
            Or if ty == Type::Bool => return a.infix("||", b),
            Xor if ty == Type::Bool => return a.infix("!=", b),
            Add | Sub | Mul | Div | Rem | And | Or | Xor | Shl | Shr => {
                return demoted(a.infix(op.operator().name, b), ty);
            }
            _ => &self.overview.function(op.operator(), ty),
        };
        Code::call(function, [a, b])
    }
}
