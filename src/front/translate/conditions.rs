//! `if`, `match`, and the chains of conditions in them.

use zehat_ir::Op;

use super::place::Place;
use super::term::Term;
use super::value::Val;
use super::{Flow, Frame, Stop};
use crate::front::resolve::tree::{Child, Expr, Pattern};

/// The most arms or branches that become a chain of `else`s. More would nest too deeply, so each jumps to the end instead.
const NESTED_ARMS: usize = 12;

type Arm = (Pattern, Option<Child>, Expr);
type Branch<'a, 'e> = &'a dyn Fn() -> Flow<Val<'e>>;

/// One link of a chain of `&&`.
#[derive(Clone)]
pub(super) enum Link<'e> {
    Condition(Child),
    Matches(&'static Pattern, Place<'e>),
}

/// The names that a link binds once it is known to hold.
pub(super) type Bindings<'e> = Option<(&'static Pattern, Place<'e>)>;

pub(super) fn links<'e>(condition: Child) -> Vec<Link<'e>> {
    match condition {
        Expr::And(left, right) => [links(left), links(right)].concat(),
        _ => vec![Link::Condition(condition)],
    }
}

fn arm_links<'e>(scrutinee: &Place<'e>, (pattern, guard, _): &'static Arm) -> Vec<Link<'e>> {
    [vec![Link::Matches(pattern, scrutinee.clone())], guard.map_or_else(Vec::new, links)].concat()
}

impl<'e> Frame<'e> {
    pub(super) fn test_link(&self, link: &Link<'e>) -> Flow<(Term<'e>, Bindings<'e>)> {
        match link {
            Link::Condition(Expr::Let(pattern, value)) => self.test_link(&Link::Matches(pattern, self.place(value)?)),
            Link::Condition(condition) => Ok((self.term(condition)?, None)),
            Link::Matches(pattern, place) => Ok((self.test(pattern, place)?, Some((pattern, place.clone())))),
        }
    }

    pub(super) fn bind_link(&self, bindings: &Bindings<'e>) -> Flow<()> {
        bindings.as_ref().map_or(Ok(()), |(pattern, place)| self.bind(pattern, place))
    }

    pub(super) fn if_else(&self, branches: &'static [(u32, Expr, Expr)], otherwise: Option<Child>) -> Flow<Val<'e>> {
        let [(line, condition, then), rest @ ..] = branches else { return self.optional_value(otherwise) };
        if rest.len() < NESTED_ARMS {
            let others = || self.if_else(rest, otherwise);
            let others = (!rest.is_empty() || otherwise.is_some()).then_some::<Branch<'_, 'e>>(&others);
            return self.on_line(*line, || self.chain(&links(condition), &|| self.value(then), others));
        }
        self.e.labelled(|exit| {
            for (line, condition, then) in branches {
                self.on_line(*line, || self.chain(&links(condition), &|| exit.jump(self.e, self.value(then)?), None))?;
            }
            self.optional_value(otherwise)
        })
    }

    /// Links with no effects are tested together. Any other opens an `if` of its own, so that the proofs see that
    /// each link guards what follows it.
    fn chain(&self, links: &[Link<'e>], then: Branch<'_, 'e>, otherwise: Option<Branch<'_, 'e>>) -> Flow<Val<'e>> {
        let e = self.e;
        let (mut holds, mut bindings) = self.test_link(&links[0])?;
        for position in 1..links.len() {
            let next = || self.bind_link(&bindings).and_then(|()| self.test_link(&links[position]));
            let (next_holds, next_bindings) = match holds.as_flag() {
                Some(false) => break,
                Some(true) => next()?,
                None => match e.capture(next)? {
                    (block, Some(next)) if e.is_pure(&block) => {
                        e.splice(block);
                        next
                    }
                    _ => {
                        let rest = |then: Branch<'_, 'e>| {
                            e.when(holds, || {
                                self.bind_link(&bindings).and_then(|()| self.chain(&links[position..], then, None))
                            })
                        };
                        let Some(otherwise) = otherwise else { return rest(then).map(|()| Val::unit()) };
                        return e.labelled(|exit| rest(&|| exit.jump(e, then()?)).and_then(|()| otherwise()));
                    }
                },
            };
            (holds, bindings) = (holds & next_holds, next_bindings);
        }
        let otherwise = || otherwise.map_or_else(|| Ok(Val::unit()), |otherwise| otherwise());
        e.branch(holds, || self.bind_link(&bindings).and_then(|()| then()), otherwise)
    }

    /// Rust runs a guard once for each alternative that matches, which shows only if the guard changes something.
    fn may_repeat_guard(&self, scrutinee: &Place<'e>, (pattern, guard, _): &'static Arm) -> Flow<bool> {
        let Some(guard) = guard.filter(|_| pattern.has_alternatives()) else { return Ok(false) };
        let (block, _) = self.e.capture(|| {
            self.bind(pattern, scrutinee)?;
            links(guard).iter().try_for_each(|link| self.bind_link(&self.test_link(link)?.1))
        })?;
        let changes = |op: &Op| matches!(op, Op::Set { .. } | Op::Store { .. } | Op::Atomic { .. } | Op::Print { .. });
        Ok(zehat_ir::any_op(&block, &mut |op| changes(op)))
    }

    pub(super) fn match_arms(&self, scrutinee: &Place<'e>, arms: &'static [Arm]) -> Flow<Val<'e>> {
        let is_exposed = arms.split_last().is_some_and(|((last, ..), earlier)| {
            last.must_be_tested_after(earlier.iter().map(|(pattern, ..)| pattern), &scrutinee.ty())
        });
        self.arms(scrutinee, arms, is_exposed)
    }

    fn arms(&self, scrutinee: &Place<'e>, arms: &'static [Arm], tests_last: bool) -> Flow<Val<'e>> {
        match arms {
            [] => Err(Stop::Diverged),
            // rustc has made sure that it matches whatever is left.
            [(pattern, None, value)] => {
                if tests_last {
                    self.require_match(pattern, scrutinee)?;
                }
                self.bind(pattern, scrutinee).and_then(|()| self.value(value))
            }
            [first, rest @ ..] if rest.len() < NESTED_ARMS && !self.may_repeat_guard(scrutinee, first)? => self.chain(
                &arm_links(scrutinee, first),
                &|| self.value(&first.2),
                Some(&|| self.arms(scrutinee, rest, tests_last)),
            ),
            _ => self.e.labelled(|exit| {
                let (most, last) = arms.split_at(arms.len() - 1);
                for arm in most {
                    let links = arm_links(scrutinee, arm);
                    let attempt = || self.chain(&links, &|| exit.jump(self.e, self.value(&arm.2)?), None).map(drop);
                    if self.may_repeat_guard(scrutinee, arm)? {
                        self.e.for_each_index(self.ways_to_match(&arm.0, scrutinee)?, &|_| attempt())?;
                    } else {
                        attempt()?;
                    }
                }
                self.arms(scrutinee, last, tests_last)
            }),
        }
    }
}
