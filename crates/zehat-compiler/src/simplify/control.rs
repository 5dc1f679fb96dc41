//! The forward pass over branches, labelled blocks and loops.

use std::collections::BTreeMap;

use zehat_ir::*;

use super::contents::Contents;
use super::forward::Forward;
use crate::edit::{Emit, assigned, can_speculate};

/// The most statements, in both arms, of an `If` that becomes selections.
const MOST_SPECULATED: usize = 16;

impl<'a> Forward<'a> {
    pub fn branch(&mut self, condition: Value, then: &'a [Statement], otherwise: &'a [Statement]) {
        if let Some(truth) = self.integer(condition) {
            return self.block(if truth != 0 { then } else { otherwise });
        }
        let (location, Some(before)) = (self.out.location, self.contents.clone()) else { return };
        let mark = self.open();
        self.assume(condition, true);
        self.block(then);
        let then = self.close(mark);
        let after_then = self.contents.replace(before.clone());
        self.out.location = location;
        // An arm that never ends is a guard, and the other arm is simply what follows it.
        let Some(after_then) = after_then else {
            self.guard(condition, then);
            return self.block(otherwise);
        };

        let second_mark = self.open();
        self.assume(condition, false);
        self.block(otherwise);
        let otherwise = self.close(second_mark);
        let after_otherwise = self.contents.replace(before.clone());
        self.out.location = location;
        let Some(after_otherwise) = after_otherwise else {
            let opposite = self.expr(Expr::Unary(UnaryOp::Not, condition));
            self.guard(opposite, otherwise);
            self.assume(condition, true);
            self.out.splice(then);
            self.contents = Some(after_then);
            return;
        };

        let is_plain = |statement: &Statement| matches!(statement.op, Op::Set { .. }) || is_speculable(statement);
        if then.len() + otherwise.len() <= MOST_SPECULATED && then.iter().chain(&otherwise).all(is_plain) {
            return self.select(condition, [then, otherwise]);
        }
        self.out.push(Op::If { condition, then, otherwise });
        let short_circuits = self.short_circuits([&after_then, &after_otherwise]);
        self.contents = self.merge(mark, &before, &[after_then, after_otherwise]);
        for (variable, taken, truth) in short_circuits {
            let result = self.get(variable);
            let first = if taken == truth { condition } else { self.expr(Expr::Unary(UnaryOp::Not, condition)) };
            let both = self.expr(Expr::Binary(if truth { BinaryOp::Or } else { BinaryOp::And }, first, result));
            self.note(variable, Some(both));
        }
    }

    /// The `Bool` variables that just one arm leaves constant: the results of `&&` and `||` whose right side stayed in
    /// its branch. A later test of one tells of the left side too. Gives the arm's condition and the constant.
    fn short_circuits(&self, arms: [&Contents; 2]) -> Vec<(Variable, bool, bool)> {
        let flags = arms[0].differences(arms[1]).into_iter().filter(|&it| self.source.variables[it].ty == Type::Bool);
        flags
            .filter_map(|variable| match arms.map(|arm| self.integer(arm.get(variable)?)) {
                [Some(truth), None] => Some((variable, true, truth != 0)),
                [None, Some(truth)] => Some((variable, false, truth != 0)),
                _ => None,
            })
            .collect()
    }

    /// Appends an `If` with one arm, which never ends.
    fn guard(&mut self, condition: Value, mut then: Block) {
        let only_panics = then.split_last().is_some_and(|(last, before)| {
            matches!(last.op, Op::Check { condition: Condition::Holds { .. }, .. }) && before.iter().all(is_speculable)
        });
        match then.pop_if(|_| only_panics) {
            Some(Statement { op: Op::Check { condition: Condition::Holds { message, .. }, .. }, location }) => {
                self.out.splice(then);
                self.out.location = location;
                let value = self.expr(Expr::Unary(UnaryOp::Not, condition));
                self.check(Condition::Holds { value, message });
            }
            _ => self.out.push(Op::If { condition, then, otherwise: Block::new() }),
        }
        self.assume(condition, false);
    }

    /// Computes both arms, and sets each variable to the result of the right one. Proofs see through that.
    fn select(&mut self, condition: Value, arms: [Block; 2]) {
        let mut results = BTreeMap::<Variable, [Option<Value>; 2]>::new();
        for (side, arm) in arms.into_iter().enumerate() {
            for statement in arm {
                match statement.op {
                    Op::Set { variable, value } => results.entry(variable).or_default()[side] = Some(value),
                    _ => self.out.splice([statement]),
                }
            }
        }
        for (variable, sides) in results {
            let [then, otherwise] = sides.map(|side| side.unwrap_or_else(|| self.get(variable)));
            let value = self.expr(Expr::Select { condition, then, otherwise });
            self.set(variable, value);
        }
    }

    pub fn jump(&mut self, jump: Op) {
        if let (Some(contents), Op::Break(label)) = (self.contents.take(), &jump) {
            self.arrivals.entry(*label).or_default().push(contents);
        }
        self.out.push(jump);
    }

    fn new_label(&mut self, old: Label) -> Label {
        self.out.kernel_mut().labels.push(self.source.labels[old].clone())
    }

    /// Puts what `fill` appends in a block, if that needs one. The block stands for the `Break` of `old` if `jump` is 0,
    /// and for its `Continue` if `jump` is 1.
    pub fn labelled(&mut self, old: Label, jump: usize, fill: impl FnOnce(&mut Self)) {
        let (label, location) = (self.new_label(old), self.out.location);
        self.targets.entry(old).or_insert([Op::Return, Op::Return])[jump] = Op::Break(label);
        let (mark, before) = (self.open(), self.contents.clone());
        fill(self);
        self.out.location = location;

        let mut ways = self.arrivals.remove(&label).unwrap_or_default();
        let mut body = self.out.close();
        let ends_with_break = body.pop_if(|last| last.op == Op::Break(label)).is_some();
        if ways.len() == usize::from(ends_with_break) {
            self.contents = ways.pop().or(self.contents.take());
            return self.out.splice(body);
        }
        self.forget(mark);
        ways.extend(self.contents.take());
        self.contents = before.and_then(|before| self.merge(mark, &before, &ways));
        self.out.push(Op::Block { label, body });
    }

    pub fn repeat(&mut self, op: &'a Op) {
        let (Op::Loop { label: old, body } | Op::For { label: old, body, .. }) = op else { return };
        if self.unroll(op) {
            return;
        }
        let (label, location) = (self.new_label(*old), self.out.location);
        self.targets.insert(*old, [Op::Break(label), Op::Continue(label)]);
        let mut new = match *op {
            Op::For { index, start, end, step, unroll, .. } => {
                let [start, end, step] = [start, end, step].map(|value| self.operand(value));
                Op::For { label, index: self.fresh(index), start, end, step, unroll, body: Block::new() }
            }
            _ => Op::Loop { label, body: Block::new() },
        };
        assigned(body).into_iter().for_each(|variable| _ = self.note(variable, None));
        let before = self.contents.clone();

        let mark = self.open();
        self.block(body);
        let body = self.close(mark);
        new.blocks_mut().zip([body]).for_each(|(place, body)| *place = body);
        let ends = self.arrivals.remove(&label).is_some() || matches!(op, Op::For { .. });
        self.contents = before.filter(|_| ends);
        self.out.location = location;
        self.out.push(new);
    }
}

fn is_speculable(statement: &Statement) -> bool {
    matches!(statement.op, Op::Let { expr, .. } if can_speculate(expr))
}
