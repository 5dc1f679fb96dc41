//! The type of an expression whose operands are known to be defined.

use super::{Verdict, declared};
use crate::*;

impl Class {
    /// Passes `ty` on if it is in the class.
    pub(super) fn admit(self, ty: Type, what: &str) -> Verdict<Type> {
        let wanted = match self {
            Self::Number => "a number",
            Self::Integer => "an integer",
            Self::Float => "a float",
            Self::Bits => "an integer or bool",
            Self::Only(only) => only.name(),
        };
        require!(self.contains(ty), "{what} must be {wanted}, not {ty}");
        Ok(ty)
    }
}

/// The one type of all the values, of which there is at least one.
pub(super) fn common_type(kernel: &Kernel, values: &[Value]) -> Verdict<Type> {
    let ty = kernel.type_of(values[0]);
    for other in values.iter().map(|&value| kernel.type_of(value)) {
        require!(other == ty, "the operands must have one type, not {ty} and {other}; convert one with `as`");
    }
    Ok(ty)
}

pub(super) fn type_of(kernel: &Kernel, expr: Expr) -> Verdict<Type> {
    let ty = |value| kernel.type_of(value);
    Ok(match expr {
        Expr::Constant(constant) => constant.ty(),
        Expr::Param(param) => match declared(&kernel.params, param, "parameter")? {
            ParamInfo { kind: ParamKind::Scalar { ty, .. }, .. } => *ty,
            ParamInfo { name, .. } => return Err(format!("the parameter `{name}` is not a scalar")),
        },
        Expr::Len(memory) => declared(&kernel.memories, memory, "memory").map(|_| Type::U64)?,
        Expr::Builtin(_) => Type::U64,
        Expr::Get(variable) => declared(&kernel.variables, variable, "variable")?.ty,
        Expr::Unary(op, a) => {
            let Operator { operands, result, .. } = op.operator();
            operands.admit(ty(a), "the operand").map_err(|complaint| format!("in {op:?}, {complaint}"))?;
            result.unwrap_or(ty(a))
        }
        Expr::Binary(op, a, b) => common_type(kernel, &[a, b])
            .and_then(|ty| op.operator().operands.admit(ty, "each operand"))
            .map_err(|complaint| format!("in {op:?}, {complaint}"))?,
        Expr::Compare(_, a, b) => common_type(kernel, &[a, b]).map(|_| Type::Bool)?,
        Expr::MulAdd(a, b, c) => Class::Float.admit(common_type(kernel, &[a, b, c])?, "each operand of mul_add")?,
        Expr::Dot4 { a, b, sum, .. } => {
            Class::Only(Type::U32).admit(common_type(kernel, &[a, b])?, "each factor of dot4")?;
            Class::Only(Type::I32).admit(ty(sum), "the sum of dot4")?
        }
        Expr::Select { condition, then, otherwise } => {
            Class::Only(Type::Bool).admit(ty(condition), "a condition")?;
            common_type(kernel, &[then, otherwise])?
        }
        Expr::Cast(to, a) if ty(a) == Type::Bool => Class::Integer.admit(to, "the cast of a bool")?,
        Expr::Cast(to, _) => Class::Number.admit(to, "the result of a cast")?,
        Expr::Bitcast(to, a) => {
            let from = Class::Number.admit(ty(a), "the operand of a bitcast")?;
            require!(from.bits() == to.bits(), "a bitcast needs two numbers of one size, not {from} and {to}");
            to
        }
    })
}
