//! Expressions and statements.

use std::rc::Rc;

use zehat_ir::Op;

use super::frame::Targets;
use super::place::Place;
use super::term::Term;
use super::value::Val;
use super::{Flow, Frame, Stop};
use crate::front::resolve::tree::{Child, Expr, Statement};
use crate::front::resolve::{CompoundKind, Fact, Route, Step, Type};

impl Frame<'_> {
    /// Whether it is a variable, or is reached from one by fields and references alone.
    fn is_path(&self, node: &Expr) -> bool {
        match node {
            Expr::At(_, inner) => self.is_path(inner),
            Expr::Field(inner, route, _) | Expr::Deref(inner, route) => {
                is_built_in(self.instance.route(*route).0) && self.is_path(inner)
            }
            _ => matches!(node, Expr::Local(_)),
        }
    }
}

fn is_built_in(route: &Route) -> bool {
    route.steps.iter().all(|step| matches!(step, Step::Pointer))
}

impl<'e> Frame<'e> {
    pub(super) fn term(&self, node: &Expr) -> Flow<Term<'e>> {
        self.value(node)?.term(self.e)
    }

    pub(super) fn optional_value(&self, node: Option<Child>) -> Flow<Val<'e>> {
        node.map_or_else(|| Ok(Val::unit()), |node| self.value(node))
    }

    /// The place that an expression names, or that of a temporary with its value.
    pub(super) fn place(&self, node: &Expr) -> Flow<Place<'e>> {
        let e = self.e;
        match node {
            Expr::At(line, inner) => self.on_line(*line, || self.place(inner)),
            Expr::Local(local) => Ok(self.local(*local)),
            Expr::Field(base, route, name) => self.visible_field(&self.routed(base, *route)?, name),
            Expr::Deref(pointer, route) => self.routed(pointer, *route),
            Expr::Index(base, index, fact) => match self.instance.route(*fact) {
                (_, Fact::Callee(_)) => Place::of(self.call(*fact, Some(base), std::slice::from_ref(index))?).target(e),
                (route, _) => self.index(base, index, route),
            },
            _ => self.value(node).map(Place::of),
        }
    }

    pub(super) fn routed(&self, node: &Expr, route: usize) -> Flow<Place<'e>> {
        self.place(node)?.along(self.e, self.instance.route(route).0)
    }

    fn visible_field(&self, base: &Place<'e>, name: &str) -> Flow<Place<'e>> {
        if base.compound(self.e)?.privacy.hides(name, self.instance.module) {
            return self.e.refuse(format_args!(
                "`.{name}` passes over a private field of that name; dereference it yourself, as in `(*value).{name}`"
            ));
        }
        base.named_field(self.e, name)
    }

    fn index(&self, base: &Expr, index: &Expr, route: &Route) -> Flow<Place<'e>> {
        let e = self.e;
        // Rust follows a reference to an array only once it has the index, which may have pointed it elsewhere.
        let (base, index) = if self.is_path(base) && is_built_in(route) {
            let index = self.value(index)?;
            (self.place(base)?.along(e, route)?, index)
        } else {
            (self.place(base)?.along(e, route)?, self.value(index)?)
        };
        if !matches!(index, Val::Compound(..)) {
            return base.checked_element(e, index.term(e)?);
        }
        // A temporary array has to become writable before it is sliced.
        let base = if route.is_mutable { base.writable(e)? } else { base };
        let len = base.len(e)?;
        let (start, end) = e.ends(&index, len)?;
        e.check_range(start, end, len)?;
        base.run(e, start, end - start)
    }

    /// What an expression is, or leads to through references.
    pub(super) fn base(&self, node: &Expr) -> Flow<Place<'e>> {
        self.place(node)?.through(self.e)
    }

    pub(super) fn value(&self, node: &Expr) -> Flow<Val<'e>> {
        let e = self.e;
        e.count_expression()?;
        match node {
            Expr::At(line, inner) => self.on_line(*line, || self.value(inner)),
            Expr::Literal(literal, ty) => e.literal(literal, self.ty(*ty)),
            Expr::Constant(fact) => self.constant(*fact),
            Expr::Local(_) | Expr::Field(..) | Expr::Index(..) | Expr::Deref(..) => self.place(node)?.read(e),
            Expr::Coerce(value, route) => match (self.value(value)?, self.instance.route(*route).0) {
                (value, route) if route.steps.is_empty() => Ok(value),
                (value, route) => Place::of(value).along(e, route).map(Val::pointer),
            },
            Expr::Borrow(place, mutable) => self.place(place)?.borrow(e, *mutable),
            Expr::Tuple(items) => self.values(items).map(Val::tuple),
            Expr::Array(items, ty) => Ok(Val::array(self.array_type(*ty)?.0, self.values(items)?)),
            Expr::Repeat(item, ty) => {
                let (element, len) = self.array_type(*ty)?;
                e.repeat(self.value(item)?, element, len)
            }
            Expr::Range(start, end, inclusive) => self.range(*start, *end, *inclusive),
            Expr::Struct(name, fields, base, ty) => self.structure(name, fields, *base, self.ty(*ty)),
            Expr::Closure(closure) => self.closure(closure),
            Expr::Neg(operand, callee) | Expr::Not(operand, callee) => match self.instance.fact(*callee).callee() {
                Some(callee) => e.inline(callee, vec![self.value(operand)?]),
                None if matches!(node, Expr::Neg(..)) => e.negate(&self.value(operand)?),
                None => e.invert(&self.value(operand)?),
            },
            Expr::Binary(op, left, right, callee) => self.binary(*op, left, right, *callee),
            Expr::Update(op, place, operand, callee, order) => self.update(*op, place, operand, *callee, *order),
            Expr::And(left, right) => e.both(self.term(left)?, || self.term(right)).map(Val::from),
            Expr::Or(left, right) => e.either(self.term(left)?, || self.term(right)).map(Val::from),
            Expr::Assign(place, value) => {
                let value = self.value(value)?;
                self.located(place, |place| self.place(place)?.write(e, value)).map(|()| Val::unit())
            }
            Expr::Cast(value, ty) => e.convert(self.value(value)?, self.ty(*ty)),
            Expr::Call(receiver, arguments, callee) => self.call(*callee, *receiver, arguments),
            Expr::Apply(callee, arguments) => e.apply(&self.place(callee)?, self.values(arguments)?),
            Expr::Clone(value, route, how) => e.clone_of(&self.routed(value, *route)?, self.instance.cloning(*how)),
            Expr::Try(value, conversion) => self.tried(value, self.instance.fact(*conversion)),
            Expr::Unwrap(value, otherwise) => {
                e.unwrap_or_else(&Place::of(self.value(value)?), || self.value(otherwise))
            }
            Expr::Block(statements, tail) => {
                statements.iter().try_for_each(|statement| self.statement(statement))?;
                self.optional_value(*tail)
            }
            Expr::Labelled(label, block) => e.labelled(|exit| {
                self.with_label(*label, Targets { leave: exit.clone(), next: None }, || self.value(block))
            }),
            Expr::If(branches, otherwise) => self.if_else(branches, *otherwise),
            Expr::Let(..) => e.unsupported("a `let` outside the condition of an `if` or a `while`"),
            Expr::Match(scrutinee, arms) => self.match_arms(&self.place(scrutinee)?, arms),
            Expr::Loop(label, condition, body) => self.repeat(*label, *condition, body),
            Expr::For(label, pattern, items, conversion, body, unroll) => {
                let items = e.invoke(self.instance.fact(*conversion), vec![self.value(items)?])?;
                self.for_each(*label, pattern, items, body, *unroll)
            }
            Expr::Break(label, value) => self.targets(*label).leave.jump(e, self.optional_value(*value)?),
            Expr::Continue(label) => match self.targets(*label) {
                Targets { next: Some(next), .. } => next.jump(e, Val::unit()),
                Targets { leave, .. } => self.leave_by(Op::Continue(leave.label)),
            },
            Expr::Return(value) => self.leave(self.optional_value(*value)?),
            Expr::Assert(condition, message) => self.assert(*condition, message).map(|()| Val::unit()),
            Expr::Print(message, stderr) => self.print(message, *stderr).map(|()| Val::unit()),
        }
    }

    /// Runs `build` on the line of `node`, so that an access is reported where its place is written.
    pub(super) fn located<T>(&self, node: &Expr, build: impl FnOnce(&Expr) -> T) -> T {
        if let Expr::At(line, inner) = node { self.on_line(*line, || build(inner)) } else { build(node) }
    }

    pub(super) fn leave(&self, value: Val<'e>) -> Flow<Val<'e>> {
        self.exit.as_ref().map_or_else(|| self.leave_by(Op::Return), |exit| exit.jump(self.e, value))
    }

    fn leave_by(&self, jump: Op) -> Flow<Val<'e>> {
        self.e.push(jump);
        Err(Stop::Diverged)
    }

    fn statement(&self, node: &Statement) -> Flow<()> {
        match node {
            Statement::Expr(node) => self.value(node).map(drop),
            Statement::Declare(pattern, ty) => self.declare(pattern, self.ty(*ty)),
            Statement::Let(pattern, value, None) if pattern.is_name() => self.bind_value(pattern, self.value(value)?),
            Statement::Let(pattern, value, otherwise) => {
                let place = self.place(value)?;
                if let Some(otherwise) = otherwise {
                    self.e.when(!self.test(pattern, &place)?, || self.value(otherwise))?;
                }
                self.bind(pattern, &place)
            }
        }
    }

    fn array_type(&self, ty: usize) -> Flow<(&Rc<Type>, usize)> {
        if let Type::Array(element, len) = self.ty(ty) { Ok((element, *len)) } else { self.e.unsupported("this array") }
    }

    fn range(&self, start: Option<Child>, end: Option<Child>, inclusive: bool) -> Flow<Val<'e>> {
        let given = [("start", start), ("end", end)].into_iter().filter_map(|(name, node)| Some((name, node?)));
        let mut fields = given.map(|(name, node)| Ok((name, self.value(node)?))).collect::<Flow<Vec<_>>>()?;
        fields.extend((inclusive && start.is_some()).then(|| ("exhausted", self.e.flag(false).into())));
        Ok(Val::named(CompoundKind::Range(inclusive), fields))
    }

    fn structure(&self, name: &str, given: &[(&str, Expr)], base: Option<Child>, ty: &Type) -> Flow<Val<'e>> {
        let (e, Type::Compound(compound)) = (self.e, ty) else {
            unreachable!("the witness has made sure of a compound")
        };
        let mut values = given.iter().map(|(name, node)| Ok((*name, self.value(node)?))).collect::<Flow<Vec<_>>>()?;
        let (base, variant) = (base.map(|base| self.place(base)).transpose()?, e.variant_named(compound, name)?);
        let fields = compound.fields_of(variant).map(|position| {
            match (values.iter().position(|(name, _)| *name == compound.fields[position].name), &base) {
                (Some(at), _) => Ok(values.swap_remove(at).1),
                (None, Some(base)) => base.field(e, position)?.read(e),
                (None, None) => e.unsupported("a struct with a field left out"),
            }
        });
        Ok(Val::variant(e, compound, variant, fields.collect::<Flow<_>>()?))
    }
}
