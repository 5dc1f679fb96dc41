//! Identities of integers and `Bool`s. Floats are only folded where their bits cannot change.

use zehat_ir::*;

use super::forward::Forward;

fn holds_all_of(wide: Type, narrow: Type) -> bool {
    let ((low, high), (least, most)) = (wide.int_range(), narrow.int_range());
    !wide.is_float() && !narrow.is_float() && low <= least && most <= high
}

impl Forward<'_> {
    /// A simpler way to the value of an expression that has operands.
    pub fn fold(&mut self, expr: Expr) -> Option<Value> {
        if let Some(result) = eval::expr(expr, |value| self.constant(value)) {
            let is_certain = |result: &Constant| match expr {
                Expr::Unary(op, _) => eval::is_certain_unary(op, *result),
                Expr::Binary(op, ..) => eval::is_certain_binary(op, *result),
                Expr::Cast(..) | Expr::MulAdd(..) => eval::is_certain(*result),
                _ => true,
            };
            return result.ok().filter(is_certain).map(|constant| self.expr(Expr::Constant(constant)));
        }
        match expr {
            Expr::Unary(UnaryOp::Not, operand) => match self.definition(operand)? {
                Expr::Unary(UnaryOp::Not, inner) => Some(inner),
                Expr::Compare(op, a, b) if !self.type_of(a).is_float() => {
                    Some(self.expr(Expr::Compare(op.negated(), a, b)))
                }
                _ => None,
            },
            Expr::Binary(op, a, b) if !self.type_of(a).is_float() => self.fold_binary(op, a, b),
            // Every `sum` starts so.
            Expr::Binary(BinaryOp::Add, zero, b) => {
                self.constant(zero).filter(|zero| zero.bits() == 1 << (zero.ty().bits() - 1)).map(|_| b)
            }
            Expr::Compare(op, a, b) if !self.type_of(a).is_float() => self.fold_compare(op, a, b),
            Expr::Select { condition, then, otherwise } => self.fold_select(condition, then, otherwise),
            Expr::Cast(ty, operand) | Expr::Bitcast(ty, operand) if self.type_of(operand) == ty => Some(operand),
            Expr::Bitcast(ty, operand) if ty.is_int() && self.type_of(operand).is_int() => {
                Some(self.expr(Expr::Cast(ty, operand)))
            }
            Expr::Bitcast(ty, operand) => match self.definition(operand)? {
                Expr::Bitcast(_, inner) => Some(self.expr(Expr::Bitcast(ty, inner))),
                _ => None,
            },
            Expr::Cast(ty, operand) => {
                let Expr::Cast(middle, inner) = self.definition(operand)? else { return None };
                let from = self.type_of(inner);
                let keeps_value = holds_all_of(middle, from) && (ty.is_int() || from != Type::Bool);
                let keeps_low_bits = from.is_int() && middle.is_int() && ty.is_int() && ty.bits() <= middle.bits();
                (keeps_value || keeps_low_bits).then(|| self.expr(Expr::Cast(ty, inner)))
            }
            _ => None,
        }
    }

    fn fold_binary(&mut self, op: BinaryOp, a: Value, b: Value) -> Option<Value> {
        use BinaryOp::*;
        let ty = self.type_of(a);
        if op.operator().commutes && self.constant(a).is_some() {
            return Some(self.expr(Expr::Binary(op, b, a)));
        }
        let all_ones = self.constant(b).is_some_and(|constant| constant.bits() == ty.mask());
        Some(match (op, self.integer(b), self.definition(a)) {
            (Add | Sub | Or | Xor | Shl | Shr, Some(0), _) | (Mul | Div, Some(1), _) => a,
            (Mul | And, Some(0), _) => b,
            (And, ..) if all_ones => a,
            (Or, ..) if all_ones => b,
            (And | Or | Min | Max, ..) if a == b => a,
            (And | Or, ..) if matches!(self.definition(b), Some(Expr::Binary(inner, x, _)) if inner == op && x == a) => {
                b
            }
            (Sub | Xor, ..) if a == b => self.int(ty, 0),
            (Rem, Some(1), _) => self.int(ty, 0),
            (Sub, _, Some(Expr::Binary(Add, x, y))) if x == b => y,
            (Sub, _, Some(Expr::Binary(Add, x, y))) | (Add, _, Some(Expr::Binary(Sub, x, y))) if y == b => x,
            (Add | Mul | And, Some(_), Some(Expr::Binary(inner, x, y))) if inner == op && self.integer(y).is_some() => {
                let both = self.expr(Expr::Binary(op, y, b));
                self.expr(Expr::Binary(op, x, both))
            }
            // The next row of a grid, or the one before.
            (Mul, None, Some(Expr::Binary(step @ (Add | Sub), row, one))) if self.integer(one) == Some(1) => {
                let start = self.computed(Expr::Binary(Mul, row, b))?;
                self.expr(Expr::Binary(step, start, b))
            }
            (Div | Rem | Min | Max | Shr, count, _) if op != Shr || count.is_some_and(|count| count < 32) => {
                let [a, b] = self.as_words([a, b])?;
                let narrow = self.expr(Expr::Binary(op, a, b));
                self.expr(Expr::Cast(ty, narrow))
            }
            _ => return None,
        })
    }

    /// The `U32`s that equal these 64-bit values.
    fn as_words(&mut self, values: [Value; 2]) -> Option<[Value; 2]> {
        let is_word = |value| match self.definition(value) {
            Some(Expr::Cast(_, inner)) => self.type_of(inner) == Type::U32,
            _ => self.integer(value).is_some_and(|it| u32::try_from(it).is_ok()),
        };
        let fits = self.type_of(values[0]).bits() == 64 && values.into_iter().all(is_word);
        fits.then(|| values.map(|value| self.expr(Expr::Cast(Type::U32, value))))
    }

    fn fold_compare(&mut self, op: CompareOp, a: Value, b: Value) -> Option<Value> {
        use CompareOp::*;
        let ty = self.type_of(a);
        if a == b {
            return Some(self.int(Type::Bool, matches!(op, Eq | Le | Ge).into()));
        }
        if let Some(right) = self.constant(b) {
            // A tag that a branch chose, tested again, is the branch's condition.
            let choice = match self.definition(a) {
                Some(Expr::Select { condition, then, otherwise }) => {
                    self.integer(then).zip(self.integer(otherwise)).map(|arms| (condition, arms))
                }
                Some(Expr::Cast(_, flag)) if self.type_of(flag) == Type::Bool => Some((flag, (1, 0))),
                _ => (ty == Type::Bool).then_some((a, (1, 0))),
            };
            let outcome = |left| eval::compare(op, Constant::from_int(ty, left), right);
            if let Some((condition, (then, otherwise))) = choice {
                let [then, otherwise] = [then, otherwise].map(|arm| self.int(Type::Bool, outcome(arm).into()));
                return Some(self.expr(Expr::Select { condition, then, otherwise }));
            }
            let (least, most) = ty.int_range();
            if !matches!(op, Eq | Ne) && outcome(least) == outcome(most) {
                return Some(self.int(Type::Bool, outcome(least).into()));
            }
        }
        let [a, b] = self.as_words([a, b])?;
        Some(self.expr(Expr::Compare(op, a, b)))
    }

    fn fold_select(&mut self, condition: Value, then: Value, otherwise: Value) -> Option<Value> {
        match self.integer(condition) {
            Some(0) => return Some(otherwise),
            Some(_) => return Some(then),
            None if then == otherwise => return Some(then),
            None if self.type_of(then) != Type::Bool => return None,
            None => {}
        }
        let (op, inverted, other) = match (self.integer(then), self.integer(otherwise)) {
            (_, Some(0)) => (BinaryOp::And, false, then),
            (Some(1), _) => (BinaryOp::Or, false, otherwise),
            (Some(_), _) => (BinaryOp::And, true, otherwise),
            (_, Some(_)) => (BinaryOp::Or, true, then),
            _ => return None,
        };
        let first = if inverted { self.expr(Expr::Unary(UnaryOp::Not, condition)) } else { condition };
        Some(self.expr(Expr::Binary(op, first, other)))
    }
}
