//! Operators and conversions.

use zehat_ir::{BinaryOp, CompareOp};

use super::methods::half::{narrow, widen};
use super::term::Term;
use super::value::{SMALL_ARRAY, Val};
use super::{Emitter, Flow, Frame};
use crate::front::resolve::tree::{Expr, Operator};
use crate::front::resolve::{CompoundKind, Describe, Number, Type};

enum Meaning {
    Arithmetic(BinaryOp),
    Comparison(CompareOp),
}

fn meaning(op: Operator) -> Meaning {
    use Meaning::*;
    match op {
        Operator::Add => Arithmetic(BinaryOp::Add),
        Operator::Sub => Arithmetic(BinaryOp::Sub),
        Operator::Mul => Arithmetic(BinaryOp::Mul),
        Operator::Div => Arithmetic(BinaryOp::Div),
        Operator::Rem => Arithmetic(BinaryOp::Rem),
        Operator::BitAnd => Arithmetic(BinaryOp::And),
        Operator::BitOr => Arithmetic(BinaryOp::Or),
        Operator::BitXor => Arithmetic(BinaryOp::Xor),
        Operator::Shl => Arithmetic(BinaryOp::Shl),
        Operator::Shr => Arithmetic(BinaryOp::Shr),
        Operator::Eq => Comparison(CompareOp::Eq),
        Operator::Ne => Comparison(CompareOp::Ne),
        Operator::Lt => Comparison(CompareOp::Lt),
        Operator::Le => Comparison(CompareOp::Le),
        Operator::Gt => Comparison(CompareOp::Gt),
        Operator::Ge => Comparison(CompareOp::Ge),
    }
}

impl<'e> Frame<'e> {
    pub(super) fn binary(&self, op: Operator, left: &Expr, right: &Expr, callee: Option<Describe>) -> Flow<Val<'e>> {
        let e = self.e;
        match (meaning(op), callee) {
            (Meaning::Arithmetic(op), None) => e.arithmetic(op, &self.value(left)?, &self.value(right)?),
            (Meaning::Arithmetic(_), Some(callee)) => e.inline(callee, vec![self.value(left)?, self.value(right)?]),
            (Meaning::Comparison(_), None) => e.compare(op, &self.value(left)?, &self.value(right)?).map(Val::from),
            (Meaning::Comparison(op), Some(callee)) => {
                let (left, right) = (self.place(left)?, self.place(right)?);
                let equal =
                    e.inline(callee, vec![e.adjust(&left, callee, 0)?, e.adjust(&right, callee, 1)?])?.term(e)?;
                Ok(if op == CompareOp::Ne { !equal } else { equal }.into())
            }
        }
    }

    /// `place op= operand`.
    pub(super) fn update(&self, op: Operator, place: &Expr, operand: &Expr, callee: Option<Describe>) -> Flow<Val<'e>> {
        let e = self.e;
        match (meaning(op), callee) {
            (_, Some(callee)) => e.inline(callee, vec![self.place(place)?.borrow(e, true)?, self.value(operand)?]),
            (Meaning::Arithmetic(op), None) => {
                let (operand, place) = (self.value(operand)?, self.place(place)?);
                place.write(e, e.arithmetic(op, &place.read(e)?, &operand)?).map(|()| Val::unit())
            }
            (Meaning::Comparison(_), None) => e.unsupported("this assignment"),
        }
    }
}

impl Emitter {
    fn arithmetic<'e>(&'e self, op: BinaryOp, left: &Val<'e>, right: &Val<'e>) -> Flow<Val<'e>> {
        let ((number, left), right) = (left.number(self)?, right.term(self)?);
        // Only a shift's count can have another type, and only its lowest bits matter.
        let right = right.cast(left.ty());
        Ok(Val::Number(number, narrow(number, widen(number, left).binary(op, widen(number, right)))))
    }

    pub(super) fn negate<'e>(&'e self, operand: &Val<'e>) -> Flow<Val<'e>> {
        let (number, term) = operand.number(self)?;
        Ok(Val::Number(number, if matches!(number, Number::Plain(_)) { -term } else { term ^ 0x8000 }))
    }

    /// `value as ty`.
    pub(super) fn convert<'e>(&'e self, value: Val<'e>, ty: &Type) -> Flow<Val<'e>> {
        let Type::Number(to) = *ty else { return value.coerce(self, ty.indirections()) };
        let (from, term) = value.number(self)?;
        if from == to {
            return Ok(Val::Number(to, term));
        }
        let wide = if let Number::Plain(ty) = to { ty } else { zehat_ir::Type::F32 };
        let term =
            if term.ty() == zehat_ir::Type::Bool && wide.is_float() { term.cast(zehat_ir::Type::U32) } else { term };
        Ok(Val::Number(to, narrow(to, widen(from, term).cast(wide))))
    }

    /// Compares as `derive` would: part by part, in order.
    pub(super) fn compare<'e>(&'e self, op: Operator, left: &Val<'e>, right: &Val<'e>) -> Flow<Term<'e>> {
        let (left, right) = (left.clone().coerce(self, 0)?, right.clone().coerce(self, 0)?);
        let Meaning::Comparison(op) = meaning(op) else { return self.unsupported("this comparison") };
        if let (Val::Number(number, left), Val::Number(_, right)) = (&left, &right) {
            return Ok(widen(*number, *left).compare(op, widen(*number, *right)));
        }
        let is_swapped = matches!(op, CompareOp::Gt | CompareOp::Ge);
        let (less, equal) = if is_swapped { self.order(&right, &left) } else { self.order(&left, &right) }?;
        Ok(match op {
            CompareOp::Eq => equal,
            CompareOp::Ne => !equal,
            CompareOp::Lt | CompareOp::Gt => less,
            CompareOp::Le | CompareOp::Ge => less | equal,
        })
    }

    /// Whether `left` is less, and whether it is equal.
    fn order<'e>(&'e self, left: &Val<'e>, right: &Val<'e>) -> Flow<(Term<'e>, Term<'e>)> {
        let then = |(less, equal): (Term<'e>, Term<'e>), (next_less, next_equal): (Term<'e>, Term<'e>)| {
            (less | equal & next_less, equal & next_equal)
        };
        // A payload counts only where both sides have it.
        let payload = |present: Term<'e>, position: usize| {
            let order = || {
                let (less, equal) = self.order(&left.parts()[position], &right.parts()[position])?;
                Ok(Val::tuple(vec![less.into(), equal.into()]))
            };
            let pair =
                self.branch(present, order, || Ok(Val::tuple(vec![self.flag(false).into(), self.flag(true).into()])))?;
            Ok((pair.parts()[0].term(self)?, pair.parts()[1].term(self)?))
        };
        match (left, right) {
            (Val::Number(..), _) => {
                Ok((self.compare(Operator::Lt, left, right)?, self.compare(Operator::Eq, left, right)?))
            }
            (Val::Pointer(_), _) | (_, Val::Pointer(_)) => {
                self.order(&left.clone().coerce(self, 0)?, &right.clone().coerce(self, 0)?)
            }
            (Val::Stored(_), _) | (_, Val::Stored(_)) => {
                self.refuse(format_args!("arrays of over {SMALL_ARRAY} numbers cannot be compared whole; use a loop"))
            }
            (Val::Compound(compound, _), _) if matches!(compound.kind, CompoundKind::Option | CompoundKind::Result) => {
                let (a, b) = (left.parts()[0].term(self)?, right.parts()[0].term(self)?);
                if compound.kind == CompoundKind::Option {
                    return Ok(then((!a & b, a.equals(b)), payload(a & b, 1)?));
                }
                Ok(then(then((a & !b, a.equals(b)), payload(a & b, 1)?), payload(!a & !b, 2)?))
            }
            _ => (left.parts().iter().zip(right.parts()))
                .try_fold((self.flag(false), self.flag(true)), |earlier, (a, b)| Ok(then(earlier, self.order(a, b)?))),
        }
    }
}
