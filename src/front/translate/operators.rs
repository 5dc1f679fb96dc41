//! Operators and conversions.

use zehat_ir::{BinaryOp, CompareOp};

use super::methods::half::{narrow, widen};
use super::place::Place;
use super::term::Term;
use super::value::{SMALL_ARRAY, Val};
use super::{Emitter, Flow, Frame};
use crate::front::resolve::tree::{Expr, Operator};
use crate::front::resolve::{Fact, Number, Type};

pub(super) enum Meaning {
    Arithmetic(BinaryOp),
    Comparison(CompareOp),
}

pub(super) fn meaning(op: Operator) -> Meaning {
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
    pub(super) fn binary(&self, op: Operator, left: &Expr, right: &Expr, callee: usize) -> Flow<Val<'e>> {
        let e = self.e;
        match (meaning(op), self.instance.fact(callee)) {
            (Meaning::Arithmetic(_), &Fact::Callee(callee)) => {
                e.inline(callee, vec![self.value(left)?, self.value(right)?])
            }
            (Meaning::Arithmetic(op), _) => e.arithmetic(op, &self.value(left)?, &self.value(right)?),
            (Meaning::Comparison(_), Fact::Comparison(how)) => {
                e.compare(op, &self.compared(left)?, &self.compared(right)?, how).map(Val::from)
            }
            _ => unreachable!("the tree names a comparison here"),
        }
    }

    /// The other side may change a number, so whatever is small is read at once.
    fn compared(&self, node: &Expr) -> Flow<Place<'e>> {
        self.located(node, |node| match self.place(node)? {
            place if matches!(place.ty(), Type::Slice(_)) || place.ty().scalar_count() > SMALL_ARRAY => Ok(place),
            place => place.read(self.e).map(Place::of),
        })
    }

    /// `place op= operand`.
    pub(super) fn update(
        &self,
        op: Operator,
        place: &Expr,
        operand: &Expr,
        callee: usize,
        order: Option<usize>,
    ) -> Flow<Val<'e>> {
        let e = self.e;
        if let Some(callee) = self.instance.fact(callee).callee() {
            return e.inline(callee, vec![self.place(place)?.borrow(e, true)?, self.value(operand)?]);
        }
        let Meaning::Arithmetic(op) = meaning(op) else { unreachable!("no comparison assigns") };
        let is_right_first = order.map(|order| self.constant(order)?.term(e)).transpose()?.and_then(Term::as_flag);
        let (operand, place) = if is_right_first == Some(false) {
            let place = self.place(place)?;
            (self.value(operand)?, place)
        } else {
            (self.value(operand)?, self.place(place)?)
        };
        place.write(e, e.arithmetic(op, &place.read(e)?, &operand)?).map(|()| Val::unit())
    }
}

impl Emitter {
    fn arithmetic<'e>(&'e self, op: BinaryOp, left: &Val<'e>, right: &Val<'e>) -> Flow<Val<'e>> {
        if let Some(left) = left.wide(self)? {
            return left.arithmetic(op, right).map(Val::from);
        }
        let ((number, left), right) = (left.number(self)?, right.low(self)?);
        // Only a shift's count can have another type, and only its lowest bits matter.
        let right = right.cast(left.ty());
        Ok(Val::Number(number, narrow(number, widen(number, left).binary(op, widen(number, right)))))
    }

    pub(super) fn invert<'e>(&'e self, operand: &Val<'e>) -> Flow<Val<'e>> {
        operand.wide(self)?.map_or_else(|| Ok((!operand.term(self)?).into()), |wide| Ok(wide.inverted().into()))
    }

    pub(super) fn negate<'e>(&'e self, operand: &Val<'e>) -> Flow<Val<'e>> {
        if let Some(wide) = operand.wide(self)? {
            return Ok(wide.negated().into());
        }
        let (number, term) = operand.number(self)?;
        Ok(Val::Number(number, if matches!(number, Number::Plain(_)) { -term } else { term ^ 0x8000 }))
    }

    /// `value as ty`.
    pub(super) fn convert<'e>(&'e self, value: Val<'e>, ty: &Type) -> Flow<Val<'e>> {
        if let Some(converted) = self.convert_compound(&value, ty)? {
            return Ok(converted);
        }
        let Type::Number(to) = *ty else { return Ok(value) };
        let (from, term) = value.number(self)?;
        if from == to {
            return Ok(Val::Number(to, term));
        }
        let wide = if let Number::Plain(ty) = to { ty } else { zehat_ir::Type::F32 };
        let term =
            if term.ty() == zehat_ir::Type::Bool && wide.is_float() { term.cast(zehat_ir::Type::U32) } else { term };
        Ok(Val::Number(to, narrow(to, widen(from, term).cast(wide))))
    }
}
