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
use crate::front::resolve::{Comparison, CompoundKind, Type, Verdict};

/// Whether the left side is less, and whether it is equal.
type Order<'e> = (Term<'e>, Term<'e>);

fn then<'e>((less, equal): Order<'e>, (next_less, next_equal): Order<'e>) -> Order<'e> {
    (less | equal & next_less, equal & next_equal)
}

impl Emitter {
    pub(super) fn compare<'e>(
        &'e self,
        op: Operator,
        left: &Place<'e>,
        right: &Place<'e>,
        how: &Comparison,
    ) -> Flow<Term<'e>> {
        let (left, right) = (left.through(self, 0)?, right.through(self, 0)?);
        if let (Type::Number(number), Meaning::Comparison(plain)) = (left.ty(), meaning(op)) {
            let (left, right) = (left.read(self)?.term(self)?, right.read(self)?.term(self)?);
            return match how {
                Comparison::Table(variants, verdict) => self.compare_variants(op, [left, right], variants, *verdict),
                _ => Ok(widen(number, left).compare(plain, widen(number, right))),
            };
        }
        let (left, right) = if matches!(op, Operator::Gt | Operator::Ge) { (right, left) } else { (left, right) };
        let (less, equal) = self.order(&left, &right, how, !matches!(op, Operator::Eq | Operator::Ne))?;
        Ok(match op {
            Operator::Eq => equal,
            Operator::Ne => !equal,
            Operator::Lt | Operator::Gt => less,
            _ => less | equal,
        })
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

    /// Unless it `is_ordered`, only equality is asked for.
    fn order<'e>(&'e self, left: &Place<'e>, right: &Place<'e>, how: &Comparison, is_ordered: bool) -> Flow<Order<'e>> {
        let (left, right, same) =
            (left.through(self, 0)?, right.through(self, 0)?, (self.flag(false), self.flag(true)));
        let field = |at: usize| self.order(&left.field(self, at)?, &right.field(self, at)?, how.part(at), is_ordered);
        let item = |at| self.order(&left.element(self, at)?, &right.element(self, at)?, how.part(0), is_ordered);
        let holds = |op| self.compare(op, &left, &right, how);
        match (left.ty(), right.ty()) {
            (Type::Number(_), _) if !is_ordered => Ok((self.flag(false), holds(Operator::Eq)?)),
            (Type::Number(_), _) if matches!(how, Comparison::Table(..)) => {
                Ok((holds(Operator::Lt)?, holds(Operator::Le)? & holds(Operator::Ge)?))
            }
            (Type::Number(_), _) => Ok((holds(Operator::Lt)?, holds(Operator::Eq)?)),
            (Type::Compound(compound), _) if matches!(compound.kind, CompoundKind::Option | CompoundKind::Result) => {
                let tag = |place: &Place<'e>| place.field(self, 0)?.read(self)?.term(self);
                let (a, b, pair) =
                    (tag(&left)?, tag(&right)?, |(less, equal): Order<'e>| Val::tuple(vec![less.into(), equal.into()]));
                // A payload counts only where both sides have it.
                let payload = |is_present: Term<'e>, at: usize| {
                    let order = self.branch(is_present, || field(at).map(pair), || Ok(pair(same)))?;
                    Ok((order.parts()[0].term(self)?, order.parts()[1].term(self)?))
                };
                if compound.kind == CompoundKind::Option {
                    return Ok(then((!a & b, a.equals(b)), payload(a & b, 1)?));
                }
                Ok(then(then((a & !b, a.equals(b)), payload(a & b, 1)?), payload(!a & !b, 2)?))
            }
            (Type::Compound(compound), _) => {
                (0..compound.fields.len()).try_fold(same, |earlier, at| Ok(then(earlier, field(at)?)))
            }
            (ty @ Type::Array(_, len), Type::Array(_, other)) if len == other && ty.scalar_count() <= SMALL_ARRAY => {
                (0..len).try_fold(same, |earlier, at| Ok(then(earlier, item(self.size(at))?)))
            }
            _ => {
                let (a, b, [less, equal]) = (
                    left.len(self)?,
                    right.len(self)?,
                    ["less", "equal"].map(|name| self.variable(zehat_ir::Type::Bool, name)),
                );
                let keep = |order: Order<'e>| {
                    [(less, order.0), (equal, order.1)].into_iter().for_each(|(to, term)| self.set(to, term))
                };
                let so_far = || (self.get(less), self.get(equal));
                keep(same);
                self.for_each_index(a.min(b), &|at| item(at).map(|next| keep(then(so_far(), next))))?;
                Ok(then(so_far(), (a.lt(b), a.equals(b))))
            }
        }
    }
}
