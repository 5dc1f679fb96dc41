//! Makes a `Check` of everything that can fault, so that accesses and divisions no longer do.

use zehat_ir::*;

use super::edit::{Emit, rewrite, scalars_per_element};

/// Why a [`Condition::Holds`] faults. From here on, it is named by the first piece of the message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Cause {
    Panic,
    DivisionByZero,
    DivisionOverflow,
}

impl Cause {
    pub const fn name(self) -> &'static str {
        match self {
            Self::Panic => "assertion",
            Self::DivisionByZero => "division by zero",
            Self::DivisionOverflow => "division overflow",
        }
    }

    fn check(self, value: Value, mut message: Message) -> Op {
        message.0.insert(0, Piece::Text(self.name().into()));
        Op::Check { condition: Condition::Holds { value, message }, assumed: false }
    }

    /// The cause, and the message as it was written.
    pub fn split(message: &Message) -> (Self, Message) {
        let is_named = |cause: &Self| matches!(message.0.first(), Some(Piece::Text(name)) if name == cause.name());
        let cause = [Self::DivisionByZero, Self::DivisionOverflow].into_iter().find(is_named);
        (cause.unwrap_or(Self::Panic), Message(message.0.iter().skip(1).cloned().collect()))
    }
}

/// Also drops the promises of `unsafe` calls.
pub(super) fn spell_out_checks(kernel: Kernel) -> Kernel {
    rewrite(kernel, |b, mut op| {
        match op {
            Op::Check { assumed: true, .. } => return,
            Op::Check { condition: Condition::Holds { value, message }, .. } => {
                return b.push(Cause::Panic.check(value, message));
            }
            Op::Let { expr: Expr::Binary(op, dividend, divisor), .. } if op.operator().divides => {
                check_division(b, dividend, divisor);
            }
            _ => {}
        }
        let first = op.accessed().first().map(|&value| (b.type_of(value), op.accessed().len()));
        if let (Some(access), Some((ty, count))) = (op.access_mut(), first)
            && std::mem::take(&mut access.checked)
        {
            check_access(b, *access, ty, count);
        }
        b.push(op);
    })
}

fn check_division(b: &mut Builder, dividend: Value, divisor: Value) {
    let ty = b.type_of(divisor);
    if ty.is_int() {
        let not_zero = b.test(CompareOp::Ne, divisor, 0);
        b.push(Cause::DivisionByZero.check(not_zero, Message::default()));
    }
    if ty.is_signed() {
        let (not_least, not_minus_one) =
            (b.test(CompareOp::Ne, dividend, ty.int_range().0), b.test(CompareOp::Ne, divisor, -1));
        let fits = b.binary(BinaryOp::Or, not_least, not_minus_one);
        b.push(Cause::DivisionOverflow.check(fits, Message::default()));
    }
}

fn check_access(b: &mut Builder, access: Access, ty: Type, count: usize) {
    let index = b.cast(Type::U64, access.index);
    let elements = b.expr(Expr::Len(access.memory));
    let len = b.with(BinaryOp::Mul, elements, scalars_per_element(&b.kernel().memories[access.memory].storage, ty));
    let condition = match count {
        1 => Condition::Index { index, len },
        _ => Condition::Range { start: index, end: b.with(BinaryOp::Add, index, count as i128), len },
    };
    b.push(Op::Check { condition, assumed: false });
}

/// The `Bool` that is true if the check passes.
pub(super) fn passes(b: &mut Builder, condition: &Condition) -> Value {
    match *condition {
        Condition::Index { index, len } => b.compare(CompareOp::Lt, index, len),
        Condition::Range { start, end, len } => {
            let (ordered, inside) = (b.compare(CompareOp::Le, start, end), b.compare(CompareOp::Le, end, len));
            b.binary(BinaryOp::And, ordered, inside)
        }
        Condition::Holds { value, .. } => value,
    }
}
