//! What every analysis asks of an operation: what it reads, what it defines and what it holds.

use std::slice;

use super::*;

impl Expr {
    /// The same expression on other operands, which are visited in order.
    #[must_use]
    pub fn map_operands(self, mut map: impl FnMut(Value) -> Value) -> Self {
        match self {
            Self::Constant(_) | Self::Param(_) | Self::Len(_) | Self::Builtin(_) | Self::Get(_) => self,
            Self::Unary(op, a) => Self::Unary(op, map(a)),
            Self::Binary(op, a, b) => Self::Binary(op, map(a), map(b)),
            Self::Compare(op, a, b) => Self::Compare(op, map(a), map(b)),
            Self::MulAdd(a, b, c) => Self::MulAdd(map(a), map(b), map(c)),
            Self::Dot4 { a, a_signed, b, b_signed, sum } => {
                Self::Dot4 { a: map(a), a_signed, b: map(b), b_signed, sum: map(sum) }
            }
            Self::Select { condition, then, otherwise } => {
                Self::Select { condition: map(condition), then: map(then), otherwise: map(otherwise) }
            }
            Self::Cast(ty, a) => Self::Cast(ty, map(a)),
            Self::Bitcast(ty, a) => Self::Bitcast(ty, map(a)),
        }
    }

    pub fn operands(self) -> impl Iterator<Item = Value> {
        let (mut found, mut count) = ([None; 3], 0);
        let _ = self.map_operands(|value| {
            found[count] = Some(value);
            count += 1;
            value
        });
        found.into_iter().flatten()
    }
}

impl Message {
    pub fn values(&self) -> impl Iterator<Item = Value> {
        self.0.iter().filter_map(|piece| match piece {
            Piece::Value { value, .. } => Some(*value),
            Piece::Text(_) => None,
        })
    }

    fn values_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        self.0.iter_mut().filter_map(|piece| match piece {
            Piece::Value { value, .. } => Some(value),
            Piece::Text(_) => None,
        })
    }
}

impl Op {
    /// Visits the values that it reads itself, not those read in its blocks.
    pub fn for_each_operand(&self, mut visit: impl FnMut(Value)) {
        match self {
            Self::Let { expr, .. } => expr.operands().for_each(visit),
            Self::Set { value, .. } | Self::If { condition: value, .. } => visit(*value),
            Self::Load { access, .. } => visit(access.index),
            Self::Store { access, values } => [access.index].iter().chain(values).copied().for_each(visit),
            Self::Atomic { op, access, value, .. } => {
                visit(access.index);
                visit(*value);
                if let AtomicOp::CompareExchange(expected) = op {
                    visit(*expected);
                }
            }
            Self::Check { condition, .. } => match condition {
                Condition::Index { index, len } => [*index, *len].into_iter().for_each(visit),
                Condition::Range { start, end, len } => [*start, *end, *len].into_iter().for_each(visit),
                Condition::Holds { value, message } => [*value].into_iter().chain(message.values()).for_each(visit),
            },
            Self::Collective { op, value, .. } => {
                visit(*value);
                if let Collective::Shuffle(lane) | Collective::Broadcast(lane) = op {
                    visit(*lane);
                }
            }
            Self::Tile { operands, .. } => operands.iter().copied().for_each(visit),
            Self::Print { message, .. } => message.values().for_each(visit),
            Self::For { start, end, step, .. } => [*start, *end, *step].into_iter().for_each(visit),
            Self::Barrier | Self::Block { .. } | Self::Loop { .. } => {}
            Self::Break(_) | Self::Continue(_) | Self::Return => {}
        }
    }

    /// The values that [`Self::for_each_operand`] visits.
    pub fn operands(&self) -> Vec<Value> {
        let mut operands = Vec::new();
        self.for_each_operand(|value| operands.push(value));
        operands
    }

    /// Replaces the values that [`Self::for_each_operand`] visits.
    pub fn map_operands(&mut self, mut map: impl FnMut(Value) -> Value) {
        let mut visit = |value: &mut Value| *value = map(*value);
        match self {
            Self::Let { expr, .. } => *expr = expr.map_operands(map),
            Self::Set { value, .. } | Self::If { condition: value, .. } => visit(value),
            Self::Load { access, .. } => visit(&mut access.index),
            Self::Store { access, values } => [&mut access.index].into_iter().chain(values).for_each(visit),
            Self::Atomic { op, access, value, .. } => {
                visit(&mut access.index);
                visit(value);
                if let AtomicOp::CompareExchange(expected) = op {
                    visit(expected);
                }
            }
            Self::Check { condition, .. } => match condition {
                Condition::Index { index, len } => [index, len].into_iter().for_each(visit),
                Condition::Range { start, end, len } => [start, end, len].into_iter().for_each(visit),
                Condition::Holds { value, message } => [value].into_iter().chain(message.values_mut()).for_each(visit),
            },
            Self::Collective { op, value, .. } => {
                visit(value);
                if let Collective::Shuffle(lane) | Collective::Broadcast(lane) = op {
                    visit(lane);
                }
            }
            Self::Tile { operands, .. } => operands.iter_mut().for_each(visit),
            Self::Print { message, .. } => message.values_mut().for_each(visit),
            Self::For { start, end, step, .. } => [start, end, step].into_iter().for_each(visit),
            Self::Barrier | Self::Block { .. } | Self::Loop { .. } => {}
            Self::Break(_) | Self::Continue(_) | Self::Return => {}
        }
    }

    /// The values that it defines, a `For`'s index among them.
    pub fn results(&self) -> &[Value] {
        match self {
            Self::Let { result, .. } | Self::Atomic { result, .. } | Self::Collective { result, .. } => {
                slice::from_ref(result)
            }
            Self::For { index, .. } => slice::from_ref(index),
            Self::Load { results, .. } | Self::Tile { results, .. } => results,
            _ => &[],
        }
    }

    pub fn results_mut(&mut self) -> &mut [Value] {
        match self {
            Self::Let { result, .. } | Self::Atomic { result, .. } | Self::Collective { result, .. } => {
                slice::from_mut(result)
            }
            Self::For { index, .. } => slice::from_mut(index),
            Self::Load { results, .. } | Self::Tile { results, .. } => results,
            _ => &mut [],
        }
    }

    /// The blocks nested directly in it.
    pub fn blocks(&self) -> impl DoubleEndedIterator<Item = &Block> {
        match self {
            Self::If { then, otherwise, .. } => [Some(then), Some(otherwise)],
            Self::Block { body, .. } | Self::Loop { body, .. } | Self::For { body, .. } => [Some(body), None],
            _ => [None, None],
        }
        .into_iter()
        .flatten()
    }

    pub fn blocks_mut(&mut self) -> impl DoubleEndedIterator<Item = &mut Block> {
        match self {
            Self::If { then, otherwise, .. } => [Some(then), Some(otherwise)],
            Self::Block { body, .. } | Self::Loop { body, .. } | Self::For { body, .. } => [Some(body), None],
            _ => [None, None],
        }
        .into_iter()
        .flatten()
    }

    /// The label that it defines.
    pub fn label(&self) -> Option<Label> {
        match self {
            Self::Block { label, .. } | Self::Loop { label, .. } | Self::For { label, .. } => Some(*label),
            _ => None,
        }
    }

    pub fn access(&self) -> Option<&Access> {
        match self {
            Self::Load { access, .. } | Self::Store { access, .. } | Self::Atomic { access, .. } => Some(access),
            _ => None,
        }
    }

    pub fn access_mut(&mut self) -> Option<&mut Access> {
        match self {
            Self::Load { access, .. } | Self::Store { access, .. } | Self::Atomic { access, .. } => Some(access),
            _ => None,
        }
    }

    /// The values that an access moves, one for each scalar that it touches. Empty for other operations.
    pub fn accessed(&self) -> &[Value] {
        match self {
            Self::Load { results: values, .. } | Self::Store { values, .. } => values,
            Self::Atomic { result, .. } => slice::from_ref(result),
            _ => &[],
        }
    }

    /// Whether it takes something on trust that, if false, is undefined behaviour.
    pub fn is_promise(&self) -> bool {
        self.access().is_some_and(|access| !access.checked || access.align > 1)
            || matches!(self, Self::Check { assumed: true, .. } | Self::Tile { op: TileOp::Load(..), .. })
    }

    /// Whether it is a `Break`, a `Continue` or a `Return`.
    pub fn is_jump(&self) -> bool {
        matches!(self, Self::Break(_) | Self::Continue(_) | Self::Return)
    }
}

/// Visits every statement in order, each before those nested in it.
pub fn walk<'a>(block: &'a [Statement], visit: &mut impl FnMut(&'a Statement)) {
    for statement in block {
        visit(statement);
        statement.op.blocks().for_each(|nested| walk(nested, visit));
    }
}

/// As [`walk`].
pub fn walk_mut(block: &mut [Statement], visit: &mut impl FnMut(&mut Statement)) {
    for statement in block {
        visit(statement);
        statement.op.blocks_mut().for_each(|nested| walk_mut(nested, visit));
    }
}

/// Whether any operation, at any depth, passes the test.
pub fn any_op(block: &[Statement], test: &mut impl FnMut(&Op) -> bool) -> bool {
    block.iter().any(|statement| test(&statement.op) || statement.op.blocks().any(|nested| any_op(nested, test)))
}
