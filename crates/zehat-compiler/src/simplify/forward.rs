//! One pass in the order of execution that writes the kernel anew, computing nothing that it already knows.

use std::collections::HashMap;

use zehat_ir::*;

use super::contents::Contents;
use super::unroll::Unrolling;
use crate::edit::{fixed_len, is_read_only};

/// What is known at a place because of the code that dominates it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Known {
    Expr(Expr),
    /// One of the scalars at this index of a read-only memory.
    Load(Memory, Value, Type, usize),
    /// The constant that a `Bool` is.
    Truth(Value),
    Index(Value, Value),
    Range(Value, Value, Value),
}

/// Handles of values and labels are those of the new kernel, unless they index `values` or `targets`.
pub(super) struct Forward<'a> {
    pub source: &'a Kernel,
    pub out: Builder,
    pub values: Vec<Value>,
    /// The jumps that stand for each label's `Break` and `Continue`.
    pub targets: HashMap<Label, [Op; 2]>,
    /// `None` where control cannot be.
    pub contents: Option<Contents>,
    /// The contents at each `Break` of a label.
    pub arrivals: HashMap<Label, Vec<Contents>>,
    pub unrolling: Unrolling,
    /// Bounds the recursion through conjunctions.
    depth: usize,
    definitions: Vec<Option<Expr>>,
    /// What depends on nothing. It goes at the top.
    leaves: HashMap<Expr, Value>,
    top: Block,
    known: HashMap<Known, Value>,
    /// What each addition to `known` replaced.
    trail: Vec<(Known, Option<Value>)>,
}

/// The start of a scope.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    trail: usize,
    values: usize,
}

pub(super) fn run(source: &Kernel) -> Kernel {
    let declarations = Kernel {
        name: source.name.clone(),
        attributes: source.attributes,
        params: source.params.clone(),
        memories: source.memories.clone(),
        variables: source.variables.clone(),
        files: source.files.clone(),
        ..Kernel::default()
    };
    let mut pass = Forward {
        source,
        out: Builder::extend(declarations),
        values: vec![Value::from_index(0); source.values.len()],
        targets: HashMap::new(),
        contents: Some(Contents::unknown(source.variables.len())),
        arrivals: HashMap::new(),
        unrolling: Unrolling::new(source),
        depth: 0,
        definitions: Vec::new(),
        leaves: HashMap::new(),
        top: Block::new(),
        known: HashMap::new(),
        trail: Vec::new(),
    };
    for (variable, info) in source.variables.iter() {
        let zero = pass.int(info.ty, 0);
        pass.note(variable, Some(zero));
    }
    pass.block(&source.body);
    let mut kernel = pass.out.finish();
    kernel.body.splice(..0, pass.top);
    kernel
}

impl<'a> Forward<'a> {
    pub fn block(&mut self, block: &'a [Statement]) {
        for statement in block {
            if self.contents.is_none() {
                break;
            }
            self.out.location = statement.location;
            self.statement(&statement.op);
        }
    }

    fn statement(&mut self, op: &'a Op) {
        match op {
            Op::Let { result, expr } => {
                let expr = expr.map_operands(|value| self.operand(value));
                let value = self.expr(expr);
                // An id that is already narrow becomes a cast of the wide one.
                let value = self.expr(Expr::Cast(self.source.type_of(*result), value));
                self.bind(*result, value);
            }
            Op::Set { variable, value } => self.set(*variable, self.operand(*value)),
            Op::If { condition, then, otherwise } => self.branch(self.operand(*condition), then, otherwise),
            Op::Block { label, body } => self.labelled(*label, 0, |this| this.block(body)),
            Op::Loop { .. } | Op::For { .. } => self.repeat(op),
            Op::Break(label) => self.jump(self.targets[label][0].clone()),
            Op::Continue(label) => self.jump(self.targets[label][1].clone()),
            Op::Return => self.jump(Op::Return),
            _ => {
                let mut op = op.clone();
                op.map_operands(|value| self.operand(value));
                match op {
                    Op::Check { condition, .. } => self.check(condition),
                    Op::Load { results, access } => self.load(&results, access),
                    _ => {
                        op.results_mut().iter_mut().for_each(|result| *result = self.fresh(*result));
                        self.out.push(op);
                    }
                }
            }
        }
    }

    /// What stands here for a value of the source.
    pub fn operand(&self, value: Value) -> Value {
        let mut value = self.values[value.index()];
        while let Some(Expr::Select { condition, then, otherwise }) = self.definition(value)
            && let Some(truth) = self.known.get(&Known::Truth(condition))
        {
            value = if self.integer(*truth) == Some(1) { then } else { otherwise };
        }
        self.settled(value)
    }

    /// A constant in place of a `Bool` that is known.
    fn settled(&self, value: Value) -> Value {
        if self.type_of(value) == Type::Bool { *self.known.get(&Known::Truth(value)).unwrap_or(&value) } else { value }
    }

    /// A new value for one of the source, which the caller goes on to define.
    pub fn fresh(&mut self, old: Value) -> Value {
        let value = self.out.value(self.source.type_of(old));
        self.bind(old, value);
        value
    }

    pub fn bind(&mut self, old: Value, new: Value) {
        self.values[old.index()] = new;
        let name = &self.source.values[old].name;
        if name.is_some() && self.out.kernel().values[new].name.is_none() && self.constant(new).is_none() {
            self.out.kernel_mut().values[new].name.clone_from(name);
        }
    }

    pub fn type_of(&self, value: Value) -> Type {
        self.out.type_of(value)
    }

    pub fn definition(&self, value: Value) -> Option<Expr> {
        self.definitions.get(value.index()).copied().flatten()
    }

    pub fn constant(&self, value: Value) -> Option<Constant> {
        if let Expr::Constant(constant) = self.definition(value)? { Some(constant) } else { None }
    }

    pub fn integer(&self, value: Value) -> Option<i128> {
        self.constant(value).filter(|constant| !constant.ty().is_float()).map(Constant::int)
    }

    pub fn int(&mut self, ty: Type, value: i128) -> Value {
        self.leaf(Expr::Constant(Constant::from_int(ty, value)))
    }

    pub fn expr(&mut self, expr: Expr) -> Value {
        let local = self.source.attributes.local;
        match (expr, local) {
            (Expr::Get(variable), _) => self.get(variable),
            (Expr::Len(memory), _) => match fixed_len(&self.source.memories[memory].storage) {
                Some(len) => self.int(Type::U64, len.into()),
                None => self.leaf(expr),
            },
            (Expr::Builtin(Builtin::LocalSize(axis)), Some(local)) => self.int(Type::U64, local[axis as usize].into()),
            (Expr::Builtin(Builtin::LocalId(axis)), Some(local)) if local[axis as usize] == 1 => self.int(Type::U64, 0),
            (Expr::Builtin(Builtin::SubGroupSize), _) if self.source.attributes.sub_group.is_some() => {
                self.int(Type::U64, self.source.attributes.sub_group.unwrap_or(1).into())
            }
            (Expr::Constant(_) | Expr::Param(_) | Expr::Builtin(_), _) => self.leaf(expr),
            _ => {
                let value = self.fold(expr).or_else(|| self.computed(expr));
                let value = value.unwrap_or_else(|| {
                    let value = self.define(expr);
                    self.learn(Known::Expr(expr), value);
                    value
                });
                self.settled(value)
            }
        }
    }

    /// Its value, if the code before has that already.
    pub fn computed(&self, expr: Expr) -> Option<Value> {
        self.known.get(&Known::Expr(expr)).copied()
    }

    fn define(&mut self, expr: Expr) -> Value {
        let value = self.out.expr(expr);
        self.definitions.resize(value.index(), None);
        self.definitions.push(Some(expr));
        value
    }

    fn leaf(&mut self, expr: Expr) -> Value {
        if let Some(value) = self.leaves.get(&expr) {
            return *value;
        }
        self.out.open();
        let value = self.define(expr);
        self.top.extend(self.out.close());
        self.leaves.insert(expr, value);
        value
    }

    pub fn get(&mut self, variable: Variable) -> Value {
        let held = self.contents.as_ref().and_then(|contents| contents.get(variable));
        let value = held.unwrap_or_else(|| self.out.get(variable));
        self.note(variable, Some(value));
        self.settled(value)
    }

    pub fn set(&mut self, variable: Variable, value: Value) {
        if self.note(variable, Some(value)) != Some(value) {
            self.out.set(variable, value);
        }
    }

    /// Records what a variable holds, and returns what it held.
    pub fn note(&mut self, variable: Variable, value: Option<Value>) -> Option<Value> {
        let contents = self.contents.as_mut()?;
        let before = contents.get(variable);
        if before != value {
            contents.set(variable, value);
        }
        before
    }

    fn load(&mut self, results: &[Value], access: Access) {
        let (storage, ty) = (&self.source.memories[access.memory].storage, self.source.type_of(results[0]));
        for (lane, result) in results.iter().enumerate() {
            let entry = match (storage, self.integer(access.index)) {
                (Storage::Table { values, .. }, Some(at)) => {
                    values.get((at as usize).saturating_add(lane)).map(|entry| self.leaf(Expr::Constant(*entry)))
                }
                _ => self.known.get(&Known::Load(access.memory, access.index, ty, lane)).copied(),
            };
            let Some(value) = entry else { break };
            self.values[result.index()] = value;
            if lane + 1 == results.len() {
                return;
            }
        }
        let results: Vec<_> = results.iter().map(|result| self.fresh(*result)).collect();
        for (lane, result) in results.iter().enumerate().filter(|_| is_read_only(storage)) {
            self.learn(Known::Load(access.memory, access.index, ty, lane), *result);
        }
        self.out.push(Op::Load { results, access });
    }

    pub fn check(&mut self, condition: Condition) {
        let less = |a, b, or_equal| match (self.integer(a), self.integer(b)) {
            (Some(a), Some(b)) => Some(a < b || (or_equal && a == b)),
            (a_value, _) => (or_equal && (a == b || a_value == Some(0))).then_some(true),
        };
        let (passes, key) = match condition {
            Condition::Index { index, len } => (less(index, len, false), Known::Index(index, len)),
            Condition::Range { start, end, len } => {
                let parts = [less(start, end, true), less(end, len, true)];
                let passes = if parts.contains(&Some(false)) { Some(false) } else { parts[0].and(parts[1]) };
                (passes, Known::Range(start, end, len))
            }
            Condition::Holds { value, .. } => (self.integer(value).map(|truth| truth != 0), Known::Truth(value)),
        };
        if passes == Some(true) || (passes.is_none() && self.known.contains_key(&key)) {
            return;
        }
        self.out.push(Op::Check { condition, assumed: false });
        match key {
            // What follows is dropped, a jump too: the work-item that faults makes nothing divergent.
            _ if passes == Some(false) => self.contents = None,
            Known::Truth(value) => self.assume(value, true),
            _ => {
                let passed = self.int(Type::Bool, 1);
                self.learn(key, passed);
            }
        }
    }

    pub fn assume(&mut self, condition: Value, truth: bool) {
        let constant = self.int(Type::Bool, truth.into());
        if self.constant(condition).is_some() || self.known.contains_key(&Known::Truth(condition)) {
            return;
        }
        self.learn(Known::Truth(condition), constant);
        match (self.definition(condition), truth) {
            (Some(Expr::Unary(UnaryOp::Not, inner)), _) => self.assume(inner, !truth),
            (Some(Expr::Binary(BinaryOp::And, a, b)), true) | (Some(Expr::Binary(BinaryOp::Or, a, b)), false)
                if self.depth < limits::NESTING =>
            {
                self.depth += 1;
                [a, b].into_iter().for_each(|part| self.assume(part, truth));
                self.depth -= 1;
            }
            (Some(Expr::Compare(op, a, b)), _) if !self.type_of(a).is_float() => {
                let opposite = self.int(Type::Bool, (!truth).into());
                self.learn(Known::Expr(Expr::Compare(op.negated(), a, b)), opposite);
            }
            _ => {}
        }
    }

    fn learn(&mut self, key: Known, value: Value) {
        let before = self.known.insert(key, value);
        self.trail.push((key, before));
    }

    pub fn open(&mut self) -> Mark {
        self.out.open();
        Mark { trail: self.trail.len(), values: self.out.kernel().values.len() }
    }

    /// Ends a scope.
    pub fn close(&mut self, mark: Mark) -> Block {
        self.forget(mark);
        self.out.close()
    }

    pub fn forget(&mut self, mark: Mark) {
        for (key, before) in self.trail.drain(mark.trail..).rev() {
            match before {
                Some(value) => self.known.insert(key, value),
                None => self.known.remove(&key),
            };
        }
    }

    /// What holds on every way out of the scope that began at `mark`, where `before` held.
    pub fn merge(&self, mark: Mark, before: &Contents, ways: &[Contents]) -> Option<Contents> {
        let first = ways.first()?;
        let is_leaf = |value| self.definition(value).is_some_and(|expr| self.leaves.contains_key(&expr));
        let is_inner = |value: Value| value.index() >= mark.values && !is_leaf(value);
        let hidden = first.differences(before).into_iter().filter(|&it| first.get(it).is_some_and(is_inner));
        let disputed = ways.windows(2).flat_map(|pair| pair[0].differences(&pair[1]));
        let mut merged = first.clone();
        hidden.chain(disputed).for_each(|variable| merged.set(variable, None));
        Some(merged)
    }
}
