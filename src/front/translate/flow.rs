//! Branches, loops and jumps, and the values that come out of them.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use zehat_ir::{BinaryOp, Block, Expr, Label, Op};

use super::emitter::counted;
use super::place::Place;
use super::storage::Purpose;
use super::term::Term;
use super::value::Val;
use super::{Emitter, Flow, Stop};

/// The most statements that are run needlessly to turn a branch into a select.
const SPECULATED: usize = 6;
/// How often a loop is translated before its references are taken never to settle.
const ROUNDS: usize = 8;

/// The most statements, over all its turns, of a loop that is unrolled [`Unroll::IfSmall`].
const SMALL_LOOP: usize = 2048;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Unroll {
    Unasked,
    /// For a loop over values that are not in memory, which has to choose among them in each turn.
    IfSmall,
    Always,
}

/// Where a value that arrives by several paths is kept.
#[derive(Default)]
struct Join<'e>(RefCell<Option<Place<'e>>>);

impl<'e> Join<'e> {
    fn arrive(&self, e: &'e Emitter, value: Val<'e>) -> Flow<()> {
        let known = self.0.borrow().clone();
        let place = known.map_or_else(|| e.allocate(&value.ty(), "", Purpose::Transit), Ok)?;
        *self.0.borrow_mut() = Some(place.clone());
        place.write(e, value)
    }

    fn result(&self, e: &'e Emitter) -> Flow<Val<'e>> {
        self.0.borrow().as_ref().ok_or(Stop::Diverged)?.read(e)
    }

    /// The block, going on to deliver its value if it has one.
    fn deliver(&self, e: &'e Emitter, mut block: Block, value: Option<Val<'e>>) -> Flow<Block> {
        if let Some(value) = value {
            block.extend(e.capture(|| self.arrive(e, value))?.0);
        }
        Ok(block)
    }
}

/// The end of a loop, a labelled block or a function.
pub(super) struct Exit<'e> {
    pub(super) label: Label,
    /// For a block, the depth of its own statements.
    depth: Option<usize>,
    is_taken: Cell<bool>,
    join: Join<'e>,
    /// The value of a jump that was the only way out, and so was left out.
    direct: RefCell<Option<Val<'e>>>,
}

impl<'e> Exit<'e> {
    pub(super) fn of_loop(e: &'e Emitter) -> Rc<Self> {
        Self::new(e, None)
    }

    fn new(e: &'e Emitter, depth: Option<usize>) -> Rc<Self> {
        let label = e.builder().label();
        Rc::new(Self { label, depth, is_taken: Cell::new(false), join: Join::default(), direct: RefCell::new(None) })
    }

    pub(super) fn jump<T>(&self, e: &'e Emitter, value: Val<'e>) -> Flow<T> {
        if self.depth == Some(e.depth.get()) && !self.is_taken.get() {
            *self.direct.borrow_mut() = Some(value);
        } else {
            self.join.arrive(e, value)?;
            self.is_taken.set(true);
            e.push(Op::Break(self.label));
        }
        Err(Stop::Diverged)
    }

    /// The value of the jumps here. With none, it diverges.
    pub(super) fn result(&self, e: &'e Emitter) -> Flow<Val<'e>> {
        self.join.result(e)
    }
}

impl Emitter {
    /// Whether running the block when it was not asked for changes nothing.
    pub(super) fn is_pure(&self, block: &Block) -> bool {
        block.iter().all(|statement| match statement.op {
            Op::Let { expr: Expr::Binary(BinaryOp::Div | BinaryOp::Rem, _, divisor), .. } => {
                let is_safe_constant = |op: &Op| {
                    matches!(op, Op::Let { result, expr: Expr::Constant(constant) }
                        if *result == divisor && constant.int() > 0)
                };
                self.builder().type_of(divisor).is_float() || block.iter().any(|other| is_safe_constant(&other.op))
            }
            Op::Let { .. } => true,
            _ => false,
        })
    }

    /// Whether what `build` does can be seen, by what it changes or by a fault. It is left out.
    pub(super) fn has_effects<T>(&self, build: impl FnOnce() -> Flow<T>) -> Flow<bool> {
        let outer = self.builder().kernel().variables.len();
        let (block, result) = self.capture(build)?;
        let mut divisors = HashMap::new();
        let mut is_seen = |op: &Op| match *op {
            Op::Let { result, expr: Expr::Constant(constant) } => {
                divisors.insert(result, constant);
                false
            }
            Op::Let { expr: Expr::Binary(BinaryOp::Div | BinaryOp::Rem, _, divisor), .. } => {
                !self.builder().type_of(divisor).is_float()
                    && divisors.get(&divisor).is_none_or(|known| known.int() <= 0)
            }
            Op::Set { variable, .. } => variable.index() < outer,
            Op::Let { .. } | Op::Load { .. } | Op::If { .. } | Op::Block { .. } | Op::For { .. } | Op::Break(_) => {
                false
            }
            _ => true,
        };
        Ok(result.is_none() || zehat_ir::any_op(&block, &mut is_seen))
    }

    fn guarded<T>(&self, build: impl FnOnce() -> Flow<T>) -> Flow<(Block, Option<T>)> {
        counted(&self.guards, || self.capture(build))
    }

    fn push_if(&self, condition: Term<'_>, then: Block, otherwise: Block) {
        if !then.is_empty() {
            self.push(Op::If { condition: condition.value(), then, otherwise });
        } else if !otherwise.is_empty() {
            self.push_if(!condition, otherwise, then);
        }
    }

    pub(super) fn branch<'e>(
        &'e self,
        condition: Term<'e>,
        then: impl FnOnce() -> Flow<Val<'e>>,
        otherwise: impl FnOnce() -> Flow<Val<'e>>,
    ) -> Flow<Val<'e>> {
        match condition.as_flag() {
            Some(true) => then(),
            Some(false) => otherwise(),
            None => self.merge(condition, self.guarded(then)?, self.guarded(otherwise)?),
        }
    }

    fn merge<'e>(
        &'e self,
        condition: Term<'e>,
        (then, first): (Block, Option<Val<'e>>),
        (otherwise, second): (Block, Option<Val<'e>>),
    ) -> Flow<Val<'e>> {
        let is_cheap = |block: &Block| block.len() <= SPECULATED && self.is_pure(block);
        let has_content = |value: &Val<'e>| value.terms().is_none_or(|terms| !terms.is_empty());
        match (first, second) {
            // The side that goes on stays outside the `if`, so that its value needs no variable.
            (None, Some(value)) => {
                self.push_if(condition, then, Block::new());
                self.splice(otherwise);
                Ok(value)
            }
            (Some(value), None) if has_content(&value) => {
                self.push_if(condition, Block::new(), otherwise);
                self.splice(then);
                Ok(value)
            }
            (Some(first), Some(second)) if is_cheap(&then) && is_cheap(&otherwise) && first.can_select(&second) => {
                self.splice(then);
                self.splice(otherwise);
                Ok(first.select(condition, &second))
            }
            (first, second) => {
                let join = Join::default();
                self.push_if(condition, join.deliver(self, then, first)?, join.deliver(self, otherwise, second)?);
                join.result(self)
            }
        }
    }

    pub(super) fn when<'e, T>(&'e self, condition: Term<'e>, then: impl FnOnce() -> Flow<T>) -> Flow<()> {
        self.branch(condition, || then().map(|_| Val::unit()), || Ok(Val::unit())).map(drop)
    }

    /// `first && second()`.
    pub(super) fn both<'e>(&'e self, first: Term<'e>, second: impl FnOnce() -> Flow<Term<'e>>) -> Flow<Term<'e>> {
        self.short_circuit(first, true, second)
    }

    /// `first || second()`.
    pub(super) fn either<'e>(&'e self, first: Term<'e>, second: impl FnOnce() -> Flow<Term<'e>>) -> Flow<Term<'e>> {
        self.short_circuit(first, false, second)
    }

    /// `second` is asked only if `first` equals `goes_on`.
    fn short_circuit<'e>(
        &'e self,
        first: Term<'e>,
        goes_on: bool,
        second: impl FnOnce() -> Flow<Term<'e>>,
    ) -> Flow<Term<'e>> {
        if let Some(first) = first.as_flag() {
            return if first == goes_on { second() } else { Ok(self.flag(first)) };
        }
        let (block, second) = self.guarded(second)?;
        if let Some(second) = second.filter(|_| self.is_pure(&block)) {
            self.splice(block);
            return Ok(if goes_on { first & second } else { first | second });
        }
        let (asked, settled) = ((block, second.map(Val::from)), (Block::new(), Some(self.flag(!goes_on).into())));
        if goes_on { self.merge(first, asked, settled) } else { self.merge(first, settled, asked) }?.term(self)
    }

    /// A block that `body` can jump out of. If it never does, no block is made.
    pub(super) fn labelled<'e>(&'e self, body: impl FnOnce(&Rc<Exit<'e>>) -> Flow<Val<'e>>) -> Flow<Val<'e>> {
        let exit = Exit::new(self, Some(self.depth.get() + 1));
        let (block, value) = self.capture(|| body(&exit))?;
        let value = value.or(exit.direct.take());
        if !exit.is_taken.get() {
            self.splice(block);
            return value.ok_or(Stop::Diverged);
        }
        self.push(Op::Block { label: exit.label, body: exit.join.deliver(self, block, value)? });
        exit.result(self)
    }

    pub(super) fn loop_body(&self, build: &dyn Fn() -> Flow<()>) -> Flow<Block> {
        for _ in 0..ROUNDS {
            let (built, is_stale) = self.loops.watch(|| self.guarded(build));
            let (block, _) = built?;
            if !is_stale {
                return Ok(block);
            }
        }
        self.refuse("a reference in this loop is pointed at too many different places; keep an index instead")
    }

    /// `for index in (start..end).step_by(step)`.
    pub(super) fn count<'e>(
        &'e self,
        label: Label,
        [start, end, step]: [Term<'e>; 3],
        unroll: Unroll,
        body: &dyn Fn(Term<'e>) -> Flow<()>,
    ) -> Flow<()> {
        let index = self.fresh(start.ty());
        let body = self.loop_body(&|| body(index))?;
        let unroll = match (unroll, end.as_size()) {
            (Unroll::IfSmall, Some(turns)) => {
                let mut size = 0;
                zehat_ir::walk(&body, &mut |_| size += turns);
                size <= SMALL_LOOP
            }
            _ => unroll == Unroll::Always,
        };
        let [index, start, end, step] = [index, start, end, step].map(Term::value);
        self.push(Op::For { label, index, start, end, step, unroll, body });
        Ok(())
    }

    pub(super) fn for_each_index<'e>(&'e self, len: Term<'e>, body: &dyn Fn(Term<'e>) -> Flow<()>) -> Flow<()> {
        let label = self.builder().label();
        self.count(label, [self.size(0), len, self.size(1)], Unroll::Unasked, body)
    }
}
