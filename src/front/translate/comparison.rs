//! Comparisons of whatever has no `#[device]` one: part by part, in order, as the standard library does.

use std::rc::Rc;

use zehat_ir::Constant;

use super::methods::half::widen;
use super::operators::{Meaning, meaning};
use super::place::Place;
use super::term::Term;
use super::value::{SMALL_ARRAY, Val};
use super::{Emitter, Flow};
use crate::front::resolve::tree::Operator;
use crate::front::resolve::{Comparison, CompoundKind, Describe, DeviceType, Number, Type, Verdict};

/// Whether the left side is less, equal and greater. What is not asked for may be given as false.
#[derive(Clone, Copy)]
struct Order<'e>([Term<'e>; 3]);

impl<'e> Order<'e> {
    fn same(e: &'e Emitter) -> Self {
        Self([false, true, false].map(|holds| e.flag(holds)))
    }

    fn then(self, Self([less, equal, greater]): Self) -> Self {
        let [was_less, was_equal, was_greater] = self.0;
        Self([was_less | was_equal & less, was_equal & equal, was_greater | was_equal & greater])
    }

    /// `order()` where the condition holds, and elsewhere that the two are the same.
    fn only_if(condition: Term<'e>, order: impl FnOnce() -> Flow<Self>) -> Flow<Self> {
        let (e, tuple) = (condition.emitter, |order: Self| Val::tuple(order.0.map(Val::from).into()));
        let terms = e.branch(condition, || order().map(tuple), || Ok(tuple(Self::same(e))))?;
        Ok(Self([terms.parts()[0].term(e)?, terms.parts()[1].term(e)?, terms.parts()[2].term(e)?]))
    }

    /// The user's code runs only while all before it is equal.
    fn then_by(self, how: &Comparison, next: impl FnOnce() -> Flow<Self>) -> Flow<Self> {
        Ok(self.then(if how.calls() { Self::only_if(self.0[1], next)? } else { next()? }))
    }
}

/// Whether less, and whether greater, is asked for. Equality always is.
type Asked = [bool; 2];

impl Emitter {
    pub(super) fn compare<'e>(
        &'e self,
        op: Operator,
        left: &Place<'e>,
        right: &Place<'e>,
        how: &Comparison,
    ) -> Flow<Term<'e>> {
        if let Comparison::Behind(how) = how {
            return self.compare(op, &left.target(self)?, &right.target(self)?, how);
        }
        let (left, right) =
            if how.calls() { (left.clone(), right.clone()) } else { (left.through(self)?, right.through(self)?) };
        if let (Type::Number(number), Meaning::Comparison(plain), false) = (left.ty(), meaning(op), how.calls()) {
            let (left, right) = (left.read(self)?.term(self)?, right.read(self)?.term(self)?);
            return match how {
                Comparison::Table(variants, verdict) => self.compare_variants(op, [left, right], variants, *verdict),
                _ => Ok(widen(number, left).compare(plain, widen(number, right))),
            };
        }
        let asked = [matches!(op, Operator::Lt | Operator::Le), matches!(op, Operator::Gt | Operator::Ge)];
        let Order([less, equal, greater]) = self.order(&left, &right, how, asked)?;
        Ok(match op {
            Operator::Eq => equal,
            Operator::Ne => !equal,
            Operator::Lt => less,
            Operator::Le => less | equal,
            Operator::Gt => greater,
            _ => greater | equal,
        })
    }

    /// `partial_cmp`.
    pub(super) fn ordering<'e>(&'e self, left: &Place<'e>, right: &Place<'e>, how: &Comparison) -> Flow<Val<'e>> {
        let Order([less, equal, greater]) = self.order(left, right, how, [true; 2])?;
        let Type::Number(number) = std::cmp::Ordering::describe() else { unreachable!("it is a fieldless enum") };
        let sign = less.select(self.int(number.stored(), -1), greater.cast(number.stored()));
        Ok(Val::option(less | equal | greater, Val::Number(number, sign)))
    }

    /// An enum's own comparison is tabulated on the host. It is nearly always that of the discriminants.
    fn compare_variants<'e>(
        &'e self,
        op: Operator,
        [left, right]: [Term<'e>; 2],
        variants: &[u64],
        verdict: Verdict,
    ) -> Flow<Term<'e>> {
        let Meaning::Comparison(plain) = meaning(op) else { unreachable!("only comparisons get here") };
        let (count, variant) = (variants.len(), |at: usize| self.known(Constant::from_bits(left.ty(), variants[at])));
        let pairs = (0..count * count).map(|pair| (pair / count, pair % count));
        if pairs.clone().all(|(a, b)| verdict(op, a, b) == variant(a).compare(plain, variant(b)).as_flag()) {
            return Ok(left.compare(plain, right));
        }
        let position = |term: Term<'e>| {
            (1..count).fold(self.size(0), |other, at| term.equals(variant(at)).select(self.size(at), other))
        };
        let verdicts =
            pairs.map(|(a, b)| self.int(zehat_ir::Type::U8, (verdict(op, a, b) == Some(true)).into()).into());
        let table = Place::Fixed(Val::Array(Rc::new(Type::plain(zehat_ir::Type::U8)), verdicts.collect()));
        Ok(table.element(self, position(left) * count as i128 + position(right))?.read(self)?.term(self)?.differs(0))
    }

    fn order_by<'e>(&'e self, callee: Describe, left: &Place<'e>, right: &Place<'e>) -> Flow<Order<'e>> {
        let (result, no) =
            (self.inline(callee, vec![Val::pointer(left.clone()), Val::pointer(right.clone())])?, self.flag(false));
        let of_sign = |is_some: Term<'e>, sign: Term<'e>| {
            Order([sign.lt(0), sign.equals(0), sign.gt(0)].map(|holds| is_some & holds))
        };
        Ok(match (self.instance(callee).function.name, result.parts()) {
            ("eq", _) => Order([no, result.term(self)?, no]),
            ("ne", _) => Order([no, !result.term(self)?, no]),
            (_, [is_some, sign]) => of_sign(is_some.term(self)?, sign.term(self)?),
            _ => of_sign(self.flag(true), result.term(self)?),
        })
    }

    fn order<'e>(&'e self, left: &Place<'e>, right: &Place<'e>, how: &Comparison, asked: Asked) -> Flow<Order<'e>> {
        let (left, right) = match how {
            Comparison::Behind(how) => return self.order(&left.target(self)?, &right.target(self)?, how, asked),
            Comparison::Call(callee) => return self.order_by(*callee, left, right),
            _ => (left.through(self)?, right.through(self)?),
        };
        let same = Order::same(self);
        let fields = |mut positions: std::ops::Range<usize>| {
            positions.try_fold(same, |earlier, at| {
                earlier.then_by(how.part(at), || {
                    self.order(&left.field(self, at)?, &right.field(self, at)?, how.part(at), asked)
                })
            })
        };
        let item = |earlier: Order<'e>, at| {
            earlier.then_by(how, || self.order(&left.element(self, at)?, &right.element(self, at)?, how.part(0), asked))
        };
        match (left.ty(), right.ty()) {
            (Type::Number(number), _) => {
                let holds =
                    |op, is_asked| if is_asked { self.compare(op, &left, &right, how) } else { Ok(self.flag(false)) };
                // An enum's own order need not agree with its equality.
                let equal = match matches!(number, Number::Enum(..)) && asked != [false; 2] {
                    true => holds(Operator::Le, true)? & holds(Operator::Ge, true)?,
                    false => holds(Operator::Eq, true)?,
                };
                Ok(Order([holds(Operator::Lt, asked[0])?, equal, holds(Operator::Gt, asked[1])?]))
            }
            (Type::Compound(compound), _) if !compound.variants().is_empty() => {
                let mut with_fields = (0..compound.variants().len()).filter(|at| !compound.fields_of(*at).is_empty());
                with_fields.try_fold(fields(0..1)?, |earlier, variant| {
                    let both_are = left.is_variant(self, variant)? & right.is_variant(self, variant)?;
                    Ok(earlier.then(Order::only_if(both_are, || fields(compound.fields_of(variant)))?))
                })
            }
            (Type::Compound(compound), _) if matches!(compound.kind, CompoundKind::Wide(_)) => {
                let sides = left.read(self)?.wide(self)?.zip(right.read(self)?.wide(self)?);
                let (a, b) = sides.expect("only its own kind compares with it");
                Ok(Order([a.lt(b), a.equals(b), b.lt(a)]))
            }
            (Type::Compound(compound), _) => fields(0..compound.fields.len()),
            (ty @ Type::Array(..), _)
                if ty.scalar_count() <= SMALL_ARRAY
                    && left.len(self)? == right.len(self)?
                    && left.len(self)?.constant().is_some() =>
            {
                (0..left.len(self)?.as_size().unwrap_or(0)).try_fold(same, |earlier, at| item(earlier, self.size(at)))
            }
            _ => {
                let (a, b) = (left.len(self)?, right.len(self)?);
                let variables = ["less", "equal", "greater"].map(|name| self.variable(zehat_ir::Type::Bool, name));
                let keep =
                    |order: Order<'e>| variables.into_iter().zip(order.0).for_each(|(to, term)| self.set(to, term));
                let so_far = || Order(variables.map(|variable| self.get(variable)));
                keep(same);
                self.for_each_index(a.min(b), &|at| item(so_far(), at).map(keep))?;
                Ok(so_far().then(Order([a.lt(b), a.equals(b), a.gt(b)])))
            }
        }
    }
}
