//! Expressions and statements.

use std::rc::Rc;

use zehat_ir::Op;

use super::frame::Targets;
use super::place::Place;
use super::term::Term;
use super::value::Val;
use super::{Flow, Frame, Stop};
use crate::front::resolve::tree::{Child, Expr, Range, Statement};
use crate::front::resolve::{Compound, CompoundKind, Type};

impl Expr {
    /// Whether it is a variable, or is reached from one by fields and references alone.
    fn is_path(&self) -> bool {
        match self {
            Self::At(_, inner) | Self::Field(inner, _) | Self::Deref(inner) => inner.is_path(),
            _ => matches!(self, Self::Local(_)),
        }
    }
}

impl<'e> Frame<'e> {
    pub(super) fn term(&self, node: &Expr) -> Flow<Term<'e>> {
        self.value(node)?.term(self.e)
    }

    pub(super) fn optional_term(&self, node: Option<Child>) -> Flow<Option<Term<'e>>> {
        node.map(|node| self.term(node)).transpose()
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
            Expr::Field(base, name) => self.base(base)?.named_field(e, name),
            Expr::Deref(pointer) => self.place(pointer)?.target(e),
            Expr::Index(base, index, callee) if self.instance.callee(*callee).is_some() => {
                Place::of(self.call(*callee, Some(self.place(base)?), std::slice::from_ref(index))?).target(e)
            }
            // Rust follows a reference to an array only once it has the index, which may have pointed it elsewhere.
            Expr::Index(base, index, _) if base.is_path() => {
                let index = self.term(index)?;
                self.base(base)?.checked_element(e, index)
            }
            Expr::Index(base, index, _) => self.base(base)?.checked_element(e, self.term(index)?),
            Expr::Slice(base, range) => self.slice(&self.base(base)?, range),
            _ => self.value(node).map(Place::of),
        }
    }

    /// A place to borrow mutably. A temporary array has to become writable before it is sliced.
    fn mutable_place(&self, node: &Expr) -> Flow<Place<'e>> {
        match node {
            Expr::At(line, inner) => self.on_line(*line, || self.mutable_place(inner)),
            Expr::Slice(base, range) => self.slice(&self.base(base)?.writable(self.e)?, range),
            _ => self.place(node)?.writable(self.e),
        }
    }

    fn slice(&self, base: &Place<'e>, Range(start, end, inclusive): &Range) -> Flow<Place<'e>> {
        let e = self.e;
        let (start, end, len) = (self.optional_term(*start)?, self.optional_term(*end)?, base.len(e)?);
        // `..=usize::MAX` must not wrap around to an empty range.
        let end = end.map_or(len, |end| if *inclusive { end.min(i128::from(u64::MAX - 1)) + 1 } else { end });
        let start = start.unwrap_or(e.size(0));
        e.check_range(start, end, len)?;
        base.run(e, start, end - start)
    }

    /// What an expression is, or leads to through references.
    pub(super) fn base(&self, node: &Expr) -> Flow<Place<'e>> {
        self.place(node)?.through(self.e, 0)
    }

    pub(super) fn value(&self, node: &Expr) -> Flow<Val<'e>> {
        let e = self.e;
        e.count_expression()?;
        match node {
            Expr::At(line, inner) => self.on_line(*line, || self.value(inner)),
            Expr::Literal(literal, ty) => e.literal(literal, self.ty(*ty)),
            Expr::Constant(fact) => Ok(self.constant(*fact)),
            Expr::Local(_) | Expr::Field(..) | Expr::Index(..) | Expr::Slice(..) | Expr::Deref(_) => {
                self.place(node)?.read(e)
            }
            Expr::Borrow(place, true) => self.mutable_place(place).map(Val::pointer),
            Expr::Borrow(place, false) => self.place(place).map(Val::pointer),
            Expr::Tuple(items) => self.values(items).map(Val::tuple),
            Expr::Array(items, ty) => {
                let (element, _) = self.array_type(*ty)?;
                let items = items.iter().map(|item| self.value(item)?.coerce(e, element.indirections()));
                Ok(Val::Array(element.clone(), items.collect::<Flow<_>>()?))
            }
            Expr::Repeat(item, ty) => {
                let (element, len) = self.array_type(*ty)?;
                e.repeat(self.value(item)?, element, len)
            }
            Expr::Struct(fields, base, ty) => self.structure(fields, *base, self.compound_type(*ty)?),
            Expr::Construct(name, arguments, ty) => self.construct(name, self.values(arguments)?, *ty),
            Expr::Neg(operand, callee) | Expr::Not(operand, callee) => match self.instance.callee(*callee) {
                Some(callee) => e.inline(callee, vec![self.value(operand)?]),
                None if matches!(node, Expr::Neg(..)) => e.negate(&self.value(operand)?),
                None => Ok((!self.term(operand)?).into()),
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
            Expr::Convert(value, ty, callee) => match self.instance.callee(*callee) {
                Some(callee) => e.inline(callee, vec![self.value(value)?]),
                None => e.convert(self.value(value)?, self.ty(*ty)),
            },
            Expr::Call(receiver, arguments, callee) => {
                self.call(*callee, receiver.map(|receiver| self.place(receiver)).transpose()?, arguments)
            }
            Expr::Clone(value, ty, how) => {
                e.clone_of(&self.place(value)?.through(e, self.ty(*ty).indirections())?, self.instance.cloning(*how))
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
            Expr::For(label, pattern, items, body, unroll) => self.for_each(*label, pattern, items, body, *unroll),
            Expr::Break(label, value) => self.targets(*label).leave.jump(e, self.optional_value(*value)?),
            Expr::Continue(label) => match self.targets(*label) {
                Targets { next: Some(next), .. } => next.jump(e, Val::unit()),
                Targets { leave, .. } => self.leave_by(Op::Continue(leave.label)),
            },
            Expr::Return(value) => {
                let value = self.coerce(self.optional_value(*value)?, self.instance.function.output)?;
                self.exit.as_ref().map_or_else(|| self.leave_by(Op::Return), |exit| exit.jump(e, value))
            }
            Expr::Assert(condition, message) => self.assert(*condition, message).map(|()| Val::unit()),
            Expr::Print(message, stderr) => self.print(message, *stderr).map(|()| Val::unit()),
        }
    }

    /// Runs `build` on the line of `node`, so that an access is reported where its place is written.
    pub(super) fn located<T>(&self, node: &Expr, build: impl FnOnce(&Expr) -> T) -> T {
        if let Expr::At(line, inner) = node { self.on_line(*line, || build(inner)) } else { build(node) }
    }

    fn leave_by(&self, jump: Op) -> Flow<Val<'e>> {
        self.e.push(jump);
        Err(Stop::Diverged)
    }

    fn statement(&self, node: &Statement) -> Flow<()> {
        match node {
            Statement::Expr(node) => self.value(node).map(drop),
            Statement::Let(pattern, Some(ty), None, _) => self.declare(pattern, self.ty(*ty)),
            Statement::Let(_, None, None, _) => unreachable!("a `let` with no value has a type"),
            Statement::Let(pattern, ty, Some(value), otherwise) => {
                let place = match ty.filter(|ty| self.ty(*ty).indirections() > 0) {
                    Some(ty) => Place::of(self.coerce(self.value(value)?, ty)?),
                    None if pattern.is_name() && otherwise.is_none() => {
                        return self.bind_value(pattern, self.value(value)?);
                    }
                    None => self.place(value)?,
                };
                if let Some(otherwise) = otherwise {
                    self.e.when(!self.test(pattern, &place)?, || self.value(otherwise))?;
                }
                self.bind(pattern, &place, false)
            }
        }
    }

    fn array_type(&self, ty: usize) -> Flow<(&Rc<Type>, usize)> {
        if let Type::Array(element, len) = self.ty(ty) { Ok((element, *len)) } else { self.e.unsupported("this array") }
    }

    fn compound_type(&self, ty: usize) -> Flow<&Rc<Compound>> {
        match self.ty(ty) {
            Type::Compound(compound) => Ok(compound),
            _ => unreachable!("the witness has made sure of a struct"),
        }
    }

    fn structure(&self, given: &[(&str, Expr)], base: Option<Child>, compound: &Rc<Compound>) -> Flow<Val<'e>> {
        let mut values = given.iter().map(|(name, node)| Ok((*name, self.value(node)?))).collect::<Flow<Vec<_>>>()?;
        let base = base.map(|base| self.place(base)).transpose()?;
        let fields = compound.fields.iter().enumerate().map(|(position, field)| {
            match (values.iter().position(|(name, _)| *name == field.name), &base) {
                (Some(at), _) => values.swap_remove(at).1.coerce(self.e, field.ty.indirections()),
                (None, Some(base)) => base.field(self.e, position)?.read(self.e),
                (None, None) => self.e.unsupported("a struct with a field left out"),
            }
        });
        Ok(Val::Compound(compound.clone(), fields.collect::<Flow<_>>()?))
    }

    fn construct(&self, name: &str, arguments: Vec<Val<'e>>, ty: usize) -> Flow<Val<'e>> {
        let (e, compound) = (self.e, self.compound_type(ty)?);
        let zero = |position: usize| Val::zero(e, &compound.fields[position].ty);
        let fields = match (compound.kind, name) {
            (CompoundKind::Option, _) => [vec![e.flag(true).into()], arguments].concat(),
            (CompoundKind::Result, "Ok") => [vec![e.flag(true).into()], arguments, vec![zero(2)]].concat(),
            (CompoundKind::Result, "Err") => [vec![e.flag(false).into(), zero(1)], arguments].concat(),
            _ => arguments,
        };
        let fields = fields.into_iter().zip(&compound.fields).map(|(value, to)| value.coerce(e, to.ty.indirections()));
        Ok(Val::Compound(compound.clone(), fields.collect::<Flow<_>>()?))
    }
}
