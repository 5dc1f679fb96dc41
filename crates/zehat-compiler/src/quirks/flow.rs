//! What a driver's compiler may still find out about a kernel, once it has unrolled loops and threaded branches.

use std::collections::{HashMap, HashSet};

use zehat_ir::*;

/// Something that holds values.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Holder {
    Value(Value),
    Variable(Variable),
    /// An array of the work-item's own, which may end up in registers.
    Array(Memory),
}

impl Holder {
    fn value(self) -> Option<Value> {
        if let Self::Value(value) = self { Some(value) } else { None }
    }
}

pub(super) struct Flow<'a> {
    kernel: &'a Kernel,
    pub expressions: HashMap<Value, Expr>,
    /// For each holder, those whose value it may get unchanged.
    copies: HashMap<Holder, Vec<Holder>>,
    /// What may turn out to be a constant, on some path or in some iteration.
    foldable: HashSet<Holder>,
}

impl<'a> Flow<'a> {
    pub fn of(kernel: &'a Kernel) -> Self {
        let mut flow = Self { kernel, expressions: HashMap::new(), copies: HashMap::new(), foldable: HashSet::new() };
        let (mut users, mut constants) = (HashMap::<Holder, Vec<Holder>>::new(), Vec::new());
        let storage = |access: &Access| &kernel.memories[access.memory].storage;
        walk(&kernel.body, &mut |statement| {
            let mut copy = |to: Holder, from: Holder| {
                flow.copies.entry(to).or_default().push(from);
                users.entry(from).or_default().push(to);
            };
            match &statement.op {
                &Op::Let { result, expr } => {
                    let to = Holder::Value(result);
                    match expr {
                        Expr::Get(variable) => copy(to, Holder::Variable(variable)),
                        Expr::Select { then, otherwise, .. } => {
                            [then, otherwise].into_iter().for_each(|arm| copy(to, Holder::Value(arm)));
                        }
                        Expr::Constant(_) => constants.push(to),
                        _ => expr
                            .operands()
                            .for_each(|operand| users.entry(Holder::Value(operand)).or_default().push(to)),
                    }
                    flow.expressions.insert(result, expr);
                }
                &Op::Set { variable, value } => copy(Holder::Variable(variable), Holder::Value(value)),
                &Op::For { index, start, .. } => copy(Holder::Value(index), Holder::Value(start)),
                Op::Store { access, values } if matches!(storage(access), Storage::Private { .. }) => {
                    values.iter().for_each(|&value| copy(Holder::Array(access.memory), Holder::Value(value)));
                }
                Op::Load { results, access } if matches!(storage(access), Storage::Private { .. }) => {
                    results.iter().for_each(|&result| copy(Holder::Value(result), Holder::Array(access.memory)));
                }
                Op::Load { results, access } if matches!(storage(access), Storage::Table { .. }) => {
                    users
                        .entry(Holder::Value(access.index))
                        .or_default()
                        .extend(results.iter().copied().map(Holder::Value));
                }
                _ => {}
            }
        });
        let cancelled =
            flow.expressions.keys().filter(|&&value| flow.type_of(value).is_int() && flow.cancels_wholly(value));
        constants.extend(cancelled.copied().map(Holder::Value));
        while let Some(holder) = constants.pop() {
            if flow.foldable.insert(holder) {
                constants.extend(users.get(&holder).into_iter().flatten().filter(|&&user| flow.folds(user)));
            }
        }
        flow
    }

    /// Whether enough is known of `holder`, given that one of the things that it is made from is foldable.
    fn folds(&self, holder: Holder) -> bool {
        match self.computation(holder) {
            Some(expr) => expr.operands().all(|operand| self.is_foldable(operand)),
            None => true,
        }
    }

    fn computation(&self, holder: Holder) -> Option<Expr> {
        self.expression(holder.value()?).filter(|expr| !matches!(expr, Expr::Get(_) | Expr::Select { .. }))
    }

    pub fn type_of(&self, value: Value) -> Type {
        self.kernel.values[value].ty
    }

    pub fn expression(&self, value: Value) -> Option<Expr> {
        self.expressions.get(&value).copied()
    }

    pub fn constant(&self, value: Value) -> Option<Constant> {
        if let Some(Expr::Constant(constant)) = self.expression(value) { Some(constant) } else { None }
    }

    pub fn is_foldable(&self, value: Value) -> bool {
        self.foldable.contains(&Holder::Value(value))
    }

    /// Whether it only ever holds what other values made.
    pub fn is_copy(&self, value: Value) -> bool {
        self.copies.contains_key(&Holder::Value(value))
    }

    /// What is assigned to the variable that `value` reads.
    pub fn sources(&self, value: Value) -> impl Iterator<Item = Value> {
        let of = |holder: &Holder| self.copies.get(holder).into_iter().flatten();
        of(&Holder::Value(value)).flat_map(of).filter_map(|&holder| holder.value())
    }

    /// Whether it may turn out to be a constant whose bits are all zero.
    pub fn may_fold_to_zero(&self, value: Value) -> bool {
        self.constant(value).map_or(self.is_foldable(value), |constant| constant.bits() == 0)
    }

    pub fn may_be_float(&self, value: Value, wanted: f64) -> bool {
        self.type_of(value).is_float()
            && self.constant(value).map_or(self.is_foldable(value), |it| it.float() == wanted)
    }

    /// The float of which the expression may be the negation.
    pub fn negated_float(&self, expr: Expr) -> Option<Value> {
        match expr {
            Expr::Unary(UnaryOp::Neg, x) if self.type_of(x).is_float() => Some(x),
            Expr::Binary(BinaryOp::Sub, zero, x) if self.may_be_float(zero, 0.0) => Some(x),
            Expr::Binary(BinaryOp::Mul | BinaryOp::Div, a, b) => {
                [(a, b), (b, a)].into_iter().find(|&(_, factor)| self.may_be_float(factor, -1.0)).map(|(x, _)| x)
            }
            _ => None,
        }
    }

    /// The operands of an integer expression that it may be replaced by, or be rewritten around.
    pub fn kept_operands(&self, expr: Expr) -> Vec<Value> {
        use BinaryOp::*;
        match expr {
            Expr::Cast(ty, operand) if ty.is_int() && self.type_of(operand).is_int() => vec![operand],
            Expr::Bitcast(_, operand) | Expr::Unary(UnaryOp::Not | UnaryOp::Neg, operand) => vec![operand],
            Expr::Binary(Add | Sub | Mul | And | Or | Xor | Shl, a, b) if self.type_of(a).is_int() => [(a, b), (b, a)]
                .into_iter()
                .filter(|&(_, other)| self.is_foldable(other))
                .map(|(kept, _)| kept)
                .collect(),
            _ => Vec::new(),
        }
    }

    /// For the result of each expression, the operand that `pick` names.
    pub fn operands_where(&self, pick: impl Fn(Expr) -> Option<Value>) -> HashMap<Value, Value> {
        self.expressions.iter().filter_map(|(&result, &expr)| Some((result, pick(expr)?))).collect()
    }

    /// `starts`, and the values that they may arrive at by copies and through the operands that `through` names.
    pub fn downstream(
        &self,
        starts: impl IntoIterator<Item = Value>,
        through: impl Fn(Expr) -> Vec<Value>,
    ) -> HashSet<Value> {
        let mut next = HashMap::<Holder, Vec<Holder>>::new();
        let computed =
            self.expressions.iter().flat_map(|(&to, &expr)| through(expr).into_iter().map(move |from| (from, to)));
        let copied = self.copies.iter().flat_map(|(&to, sources)| sources.iter().map(move |&from| (from, to)));
        for (from, to) in computed.map(|(from, to)| (Holder::Value(from), Holder::Value(to))).chain(copied) {
            next.entry(from).or_default().push(to);
        }
        reach(starts, |holder| next.get(&holder).cloned().unwrap_or_default())
    }

    /// `ends`, and the values that may arrive at them by copies and through the operands that `through` names.
    pub fn upstream(
        &self,
        ends: impl IntoIterator<Item = Value>,
        through: impl Fn(Expr) -> Vec<Value>,
    ) -> HashSet<Value> {
        reach(ends, |holder| {
            let operands = self.computation(holder).map(&through).into_iter().flatten().map(Holder::Value);
            self.copies.get(&holder).into_iter().flatten().copied().chain(operands).collect()
        })
    }
}

fn reach(starts: impl IntoIterator<Item = Value>, next: impl Fn(Holder) -> Vec<Holder>) -> HashSet<Value> {
    let (mut open, mut seen) = (Vec::from_iter(starts.into_iter().map(Holder::Value)), HashSet::new());
    while let Some(holder) = open.pop() {
        if seen.insert(holder) {
            open.extend(next(holder));
        }
    }
    seen.into_iter().filter_map(Holder::value).collect()
}
