//! Statements, and which work-items run them.

use std::mem::take;

use zehat_ir::*;

use super::report::unchecked;
use super::{Items, Machine};
use crate::{Error, ErrorKind, FaultKind, Result};

impl<'a> Machine<'a> {
    /// Leaves in `active` the work-items that reach the end of the block.
    pub(super) fn block(&mut self, block: &'a [Statement], active: &mut Items) -> Result<()> {
        let mut rest = block;
        while let [Statement { op, location }, later @ ..] = rest
            && !active.is_empty()
        {
            (rest, self.location) = (later, *location);
            self.step()?;
            match *op {
                Op::If { condition, ref then, ref otherwise } => self.branch(condition, then, otherwise, active)?,
                Op::Block { label, ref body } => {
                    self.block(body, active)?;
                    join(active, &mut self.left[label.index()]);
                }
                Op::Loop { label, ref body } => {
                    while !active.is_empty() {
                        self.turn(label, body, active)?;
                    }
                    join(active, &mut self.left[label.index()]);
                }
                Op::For { label, index, start, end, step, ref body, .. } => {
                    self.count(label, [index, start, end, step], body, active)?;
                }
                Op::Break(label) => join(&mut self.left[label.index()], active),
                Op::Continue(label) => join(&mut self.continuing[label.index()], active),
                Op::Return => active.clear(),
                _ => self.straight(op, active)?,
            }
        }
        Ok(())
    }

    /// An operation after which the same work-items go on.
    fn straight(&mut self, op: &Op, items: &[usize]) -> Result<()> {
        match op {
            Op::Let { result, expr } => self.define(*result, *expr, items)?,
            Op::Set { variable, value } => {
                self.copy(self.registers.variables[variable.index()], self.register(*value), items);
            }
            Op::Load { results, access } => self.load(results, access, items)?,
            Op::Store { access, values } => self.store(access, values, items)?,
            Op::Atomic { result, op, access, value } => self.atomic(*result, *op, access, *value, items)?,
            Op::Check { condition, assumed } => self.check(condition, *assumed, items)?,
            Op::Barrier => {
                self.require_whole(Scope::Group, "barrier", items)?;
                self.clock.pass_barrier();
            }
            Op::Collective { result, op, value } => self.collective(*result, *op, *value, items)?,
            Op::Tile { results, op, operands } => self.tile(results, *op, operands, items)?,
            Op::Print { message, stderr } => each!(item in items => {
                let text = message.render(|value| self.constant(value, item));
                (self.output)(&text, *stderr);
            }),
            Op::If { .. } | Op::Block { .. } | Op::Loop { .. } | Op::For { .. } => unreachable!("it holds blocks"),
            Op::Break(_) | Op::Continue(_) | Op::Return => unreachable!("it jumps"),
        }
        Ok(())
    }

    pub(super) fn step(&mut self) -> Result<()> {
        if self.steps_left == 0 {
            let (name, place) = (&self.kernel.name, self.kernel.describe(self.location));
            let message = format!("kernel `{name}` used up its steps at {place}; allow more, or end its loops");
            return Err(Error::new(ErrorKind::Timeout, message));
        }
        self.steps_left -= 1;
        Ok(())
    }

    fn branch(&mut self, condition: Value, then: &'a Block, otherwise: &'a Block, active: &mut Items) -> Result<()> {
        let (condition, cells) = (self.register(condition), &self.cells[..]);
        if condition.is_uniform() {
            return self.block(if cells[condition.start] != 0 { then } else { otherwise }, active);
        }
        let mut taken = 0;
        each!(item in active => taken += at!(cells, condition, item) as usize);
        if taken == 0 || taken == active.len() {
            return self.block(if taken != 0 { then } else { otherwise }, active);
        }
        let mut others = split_off(active, |item| at!(cells, condition, item) == 0);
        self.block(then, active)?;
        self.block(otherwise, &mut others)?;
        join(active, &mut others);
        Ok(())
    }

    /// One turn of a loop.
    fn turn(&mut self, label: Label, body: &'a Block, active: &mut Items) -> Result<()> {
        self.step()?;
        self.block(body, active)?;
        join(active, &mut self.continuing[label.index()]);
        Ok(())
    }

    fn count(&mut self, label: Label, range: [Value; 4], body: &'a Block, active: &mut Items) -> Result<()> {
        let [index, start, end, step] = range.map(|value| self.register(value));
        let (location, mask) = (self.location, index.ty.mask());
        // With the sign bit flipped, signed numbers compare as unsigned ones.
        let sign = if index.ty.is_signed() { mask / 2 + 1 } else { 0 };
        let mut first = true;
        while !active.is_empty() {
            let (cells, mut unsafe_step) = (&mut self.cells[..], None);
            let mut ends = |item: usize| {
                let mut next = at!(cells, start, item) ^ sign;
                if !first {
                    let stride = at!(cells, step, item);
                    match (at!(cells, index, item) ^ sign).checked_add(stride) {
                        Some(sum) if sum <= mask && stride != 0 && stride & sign == 0 => next = sum,
                        _ => {
                            unsafe_step = Some(item);
                            return true;
                        }
                    }
                }
                at!(cells, index, item) = next ^ sign;
                next >= at!(cells, end, item) ^ sign
            };
            let mut done = match index.is_uniform() {
                true if ends(active[0]) => take(active),
                true => Items::new(),
                false => split_off(active, ends),
            };
            if let Some(item) = unsafe_step.filter(|_| self.rules.lowered) {
                self.location = location;
                return Err(self.undefined(item, "a loop's step is below one, or makes its index wrap"));
            }
            join(&mut self.left[label.index()], &mut done);
            self.turn(label, body, active)?;
            first = false;
        }
        join(active, &mut self.left[label.index()]);
        Ok(())
    }

    fn check(&self, condition: &Condition, assumed: bool, items: &[usize]) -> Result<()> {
        let fail = |item, kind: FaultKind| Err(self.fault(item, if assumed { unchecked(kind) } else { kind }));
        let cells = &self.cells[..];
        match *condition {
            Condition::Index { index, len } => {
                let (index, len) = (self.register(index), self.register(len));
                each!(item in items => {
                    let (index, len) = (at!(cells, index, item) as usize, at!(cells, len, item) as usize);
                    if index >= len {
                        return fail(item, FaultKind::index(index, len));
                    }
                });
            }
            Condition::Range { start, end, len } => {
                let [start, end, len] = [start, end, len].map(|value| self.register(value));
                each!(item in items => {
                    let (start, end) = (at!(cells, start, item) as usize, at!(cells, end, item) as usize);
                    let len = at!(cells, len, item) as usize;
                    if start > end || end > len {
                        return fail(item, FaultKind::range(start, end, len));
                    }
                });
            }
            Condition::Holds { value, ref message } => {
                let value = self.register(value);
                each!(item in items => if at!(cells, value, item) == 0 {
                    return fail(item, FaultKind::Panic(message.render(|value| self.constant(value, item))));
                });
            }
        }
        Ok(())
    }
}

/// Takes out the work-items that pass the test.
fn split_off(items: &mut Items, mut test: impl FnMut(usize) -> bool) -> Items {
    let (all, mut passed) = (&mut items[..], Items::new());
    let (mut seen, mut kept) = (0, 0);
    while seen < all.len() {
        if test(all[seen]) {
            passed.push(all[seen]);
        } else {
            all[kept] = all[seen];
            kept += 1;
        }
        seen += 1;
    }
    items.truncate(kept);
    passed
}

/// Moves the work-items of `more` into `items`.
fn join(items: &mut Items, more: &mut Items) {
    if items.is_empty() {
        return std::mem::swap(items, more);
    }
    let (mut old, mut new) = (items.len(), more.len());
    items.extend_from_slice(more);
    let (all, added) = (&mut items[..], &more[..]);
    while new > 0 {
        let last = old + new - 1;
        if old > 0 && all[old - 1] > added[new - 1] {
            old -= 1;
            all[last] = all[old];
        } else {
            new -= 1;
            all[last] = added[new];
        }
    }
    more.clear();
}
