//! The kernel being built, and what is known at its end.

use std::cell::{RefCell, RefMut};
use std::collections::HashMap;

use zehat_ir::{BinaryOp, Block, Builder, Condition, Constant, Expr, Kernel, Location, Message, Op, Type};
use zehat_ir::{Label, UnaryOp, Value, Variable};

use super::facts::{OriginSets, Origins};
use super::linear::Linear;
use super::term::{Term, Val};
use super::{Flow, Stop};

/// What holds at a place because of the code that leads to it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Known {
    Expr(Expr),
    Linear(Linear),
    /// The constant that a `Bool` is.
    Truth(Value),
}

/// Names a block while it is open.
pub type Scope = usize;

#[derive(Default)]
struct State {
    definitions: HashMap<Value, Expr>,
    linear: HashMap<Value, Linear>,
    constants: HashMap<Constant, Value>,
    /// What goes before the body.
    top: Block,
    known: HashMap<Known, Value>,
    /// The keys of `known`, in the order in which they came.
    trail: Vec<Known>,
    /// Each open block, with the length that the trail had before it.
    open: Vec<(Scope, usize)>,
    last_scope: Scope,
}

/// Its methods take `&self`, so that formulas can nest.
pub struct Emitter<'o> {
    builder: RefCell<Builder>,
    state: RefCell<State>,
    pub origins: &'o RefCell<OriginSets>,
}

impl<'e> Emitter<'e> {
    pub fn new(name: &str, origins: &'e RefCell<OriginSets>) -> Self {
        Self { builder: RefCell::new(Builder::new(name)), state: RefCell::default(), origins }
    }

    pub fn finish(&self) -> Kernel {
        let mut kernel = self.builder.replace(Builder::new("")).finish();
        kernel.body.splice(..0, self.state.take().top);
        kernel
    }

    pub fn builder(&self) -> RefMut<'_, Builder> {
        self.builder.borrow_mut()
    }

    pub fn push(&self, op: Op) {
        self.builder().push(op);
    }

    pub fn location(&self, file: &str, line: u32) -> Location {
        let mut builder = self.builder();
        let before = builder.location;
        builder.set_location(file, line);
        std::mem::replace(&mut builder.location, before).expect("it was just set")
    }

    /// Appends before the body. What `fill` appends may use only constants.
    pub fn at_top<T>(&self, fill: impl FnOnce(&mut Builder) -> T) -> T {
        let mut builder = self.builder();
        let location = builder.location.take();
        builder.open();
        let result = fill(&mut builder);
        self.state.borrow_mut().top.extend(builder.close());
        builder.location = location;
        result
    }

    pub fn term(&'e self, value: Value) -> Term<'e> {
        Term { e: self, value, origins: Origins::NONE }
    }

    pub fn constant(&'e self, constant: Constant) -> Term<'e> {
        let known = self.state.borrow().constants.get(&constant).copied();
        self.term(known.unwrap_or_else(|| {
            let value = self.at_top(|builder| builder.expr(Expr::Constant(constant)));
            let mut state = self.state.borrow_mut();
            state.constants.insert(constant, value);
            state.definitions.insert(value, Expr::Constant(constant));
            value
        }))
    }

    /// The constant `value as ty`.
    pub fn int(&'e self, ty: Type, value: i128) -> Term<'e> {
        self.constant(Constant::from_int(ty, value))
    }

    pub fn size(&'e self, value: u64) -> Term<'e> {
        self.int(Type::U64, value.into())
    }

    pub fn flag(&'e self, value: bool) -> Term<'e> {
        self.constant(Constant::from_bool(value))
    }

    /// Appends a pure expression, unless it has been computed on the way here.
    pub fn expr(&'e self, expr: Expr) -> Term<'e> {
        self.recall(&Known::Expr(expr)).unwrap_or_else(|| {
            let value = self.builder().expr(expr);
            self.state.borrow_mut().definitions.insert(value, expr);
            self.learn(Known::Expr(expr), value);
            self.term(value)
        })
    }

    pub fn definition(&self, value: Value) -> Option<Expr> {
        self.state.borrow().definitions.get(&value).copied()
    }

    pub fn recall(&'e self, key: &Known) -> Option<Term<'e>> {
        self.state.borrow().known.get(key).map(|value| self.term(*value))
    }

    fn learn(&self, key: Known, value: Value) {
        let mut state = self.state.borrow_mut();
        if !state.known.contains_key(&key) {
            state.known.insert(key.clone(), value);
            state.trail.push(key);
        }
    }

    pub fn linear(&self, value: Value) -> Option<Linear> {
        self.state.borrow().linear.get(&value).cloned()
    }

    pub fn note_linear(&self, value: Value, linear: Linear) {
        self.state.borrow_mut().linear.entry(value).or_insert_with(|| linear.clone());
        self.learn(Known::Linear(linear), value);
    }

    /// Notes that the condition holds in the rest of this block.
    pub fn assume(&'e self, condition: Term<'e>) {
        let mut pending = vec![condition];
        while let Some(condition) = pending.pop() {
            if condition.truth().is_some() {
                continue;
            }
            self.learn(Known::Truth((!condition).value), self.flag(false).value);
            self.learn(Known::Truth(condition.value), self.flag(true).value);
            match condition.definition() {
                Some(Expr::Binary(BinaryOp::And, a, b)) => pending.extend([a, b].map(|it| self.term(it))),
                Some(Expr::Unary(UnaryOp::Not, inner)) => {
                    if let Some(Expr::Binary(BinaryOp::Or, a, b)) = self.definition(inner) {
                        pending.extend([a, b].map(|it| !self.term(it)));
                    }
                }
                _ => {}
            }
        }
    }

    pub fn open(&self) {
        self.builder().open();
        let state = &mut *self.state.borrow_mut();
        state.last_scope += 1;
        state.open.push((state.last_scope, state.trail.len()));
    }

    pub fn close(&self) -> Block {
        let state = &mut *self.state.borrow_mut();
        let (_, len) = state.open.pop().expect("each close has its open");
        state.trail.drain(len..).for_each(|key| _ = state.known.remove(&key));
        self.builder().close()
    }

    pub fn scope(&self) -> Scope {
        self.state.borrow().open.last().map_or(0, |(scope, _)| *scope)
    }

    pub fn is_open(&self, scope: Scope) -> bool {
        scope == 0 || self.state.borrow().open.iter().any(|(open, _)| *open == scope)
    }

    /// The statements that `fill` appends, as a block of their own, and its result unless it diverged.
    pub fn capture<T>(&self, fill: impl FnOnce() -> Flow<T>) -> Flow<(Block, Option<T>)> {
        self.open();
        let result = fill();
        let block = self.close();
        match result {
            Ok(value) => Ok((block, Some(value))),
            Err(Stop::Diverged) => Ok((block, None)),
            Err(refusal) => Err(refusal),
        }
    }

    /// A term that the caller goes on to define.
    pub fn fresh(&'e self, ty: Type) -> Term<'e> {
        let value = self.builder().value(ty);
        self.term(value)
    }

    pub fn label(&self) -> Label {
        self.builder().label()
    }

    pub fn variable(&self, ty: Type) -> Variable {
        self.builder().variable(ty, None)
    }

    pub fn get(&'e self, variable: Variable) -> Term<'e> {
        let value = self.builder().get(variable);
        self.term(value)
    }

    pub fn set(&self, variable: Variable, term: Term<'_>) {
        self.push(Op::Set { variable, value: term.value });
    }

    /// Faults with the message unless `holds`.
    pub fn require(&'e self, holds: Term<'e>, message: Message) -> Flow<()> {
        self.check(holds, Condition::Holds { value: holds.value, message })
    }

    /// `passes` is whether the condition holds.
    pub fn check(&'e self, passes: Term<'e>, condition: Condition) -> Flow<()> {
        if passes.truth() != Some(true) {
            self.push(Op::Check { condition, assumed: false });
        }
        // No jump follows a certain fault: one would make the barriers of the caller look divergent.
        if passes.truth() == Some(false) {
            return Err(Stop::Diverged);
        }
        self.assume(passes);
        Ok(())
    }

    pub fn fault<T>(&'e self, message: &str) -> Flow<T> {
        self.require(self.flag(false), Message::text(message)).and(Err(Stop::Diverged))
    }

    /// `if condition { arm(true) } else { arm(false) }`.
    pub fn branch(&'e self, condition: Term<'e>, mut arm: impl FnMut(bool) -> Flow<Val<'e>>) -> Flow<Val<'e>> {
        if let Some(truth) = condition.truth() {
            return arm(truth);
        }
        let mut results: Option<Vec<(Variable, Origins)>> = None;
        let mut block = |truth| {
            let fill = || {
                let terms = arm(truth)?;
                let fresh = || terms.iter().map(|term| (self.variable(term.ty()), Origins::NONE)).collect();
                for ((variable, origins), term) in results.get_or_insert_with(fresh).iter_mut().zip(&terms) {
                    self.set(*variable, *term);
                    *origins = term.also_from(*origins).origins;
                }
                Ok(())
            };
            self.capture(fill).map(|(block, _)| block)
        };
        let (then, otherwise) = (block(true)?, block(false)?);
        self.push(Op::If { condition: condition.value, then, otherwise });
        let results = results.ok_or(Stop::Diverged)?.into_iter();
        Ok(results.map(|(variable, origins)| self.get(variable).also_from(origins)).collect())
    }

    /// `(0..count).fold(first, step)`, for numbers that are not pointers.
    pub fn fold(
        &'e self,
        count: Term<'e>,
        first: &[Term<'e>],
        step: impl FnOnce(Term<'e>, Val<'e>) -> Flow<Val<'e>>,
    ) -> Flow<Val<'e>> {
        let variables = Vec::from_iter(first.iter().map(|term| self.variable(term.ty())));
        let set = |terms: &[Term<'e>]| variables.iter().zip(terms).for_each(|(to, term)| self.set(*to, *term));
        let get = || variables.iter().map(|variable| self.get(*variable)).collect();
        set(first);
        let [start, by] = [0, 1].map(|it| self.int(count.ty(), it).value);
        let (label, index) = (self.label(), self.fresh(count.ty()).value);
        let (body, _) = self.capture(|| step(self.term(index), get()).map(|terms| set(&terms)))?;
        self.push(Op::For { label, index, start, end: count.value, step: by, unroll: false, body });
        Ok(get())
    }
}
