//! Runs iterators.
//!
//! A counted one becomes the op model's own loop, which the proofs can follow. A generator is given the loop's body to
//! call, so `filter` becomes an `if` and `flat_map` a nested loop. It keeps its state up to date before each call, and
//! so can also be left after one item and resumed.

use std::rc::Rc;

use zehat_ir::Op;

use super::emitter::counted;
use super::flow::{Exit, Unroll};
use super::frame::Targets;
use super::place::Place;
use super::sequence::Sequence;
use super::term::Term;
use super::value::{Body, Val};
use super::writable::Change;
use super::{Emitter, Flow};
use crate::front::resolve::{CompoundKind, Form, Length, Own, Type};

/// The most turns that `#[unroll]` writes out.
const UNROLLED_TURNS: usize = 1024;

type Turn<'e> = Rc<dyn Fn(Val<'e>, Targets<'e>) -> Flow<()> + 'e>;

/// An iterator, once references and reversals are looked through.
struct Cursor<'e> {
    place: Place<'e>,
    from_back: bool,
    /// Whether it may be used again, and so has to advance.
    is_borrowed: bool,
}

impl<'e> Cursor<'e> {
    fn new(e: &'e Emitter, items: Val<'e>) -> Flow<Self> {
        let mut cursor =
            Self { place: Place::of(items).allowing(e, Change::State)?, from_back: false, is_borrowed: false };
        loop {
            cursor = match cursor.place.present(e)?.ty() {
                Type::Pointer(..) => Self { place: cursor.place.target(e)?, is_borrowed: true, ..cursor },
                Type::Compound(compound) if compound.kind == CompoundKind::Iterator(Form::Backwards) => {
                    Self { place: cursor.place.field(e, 0)?, from_back: !cursor.from_back, ..cursor }
                }
                _ => return Ok(cursor),
            }
        }
    }

    fn sequence(&self, e: &'e Emitter) -> Flow<Option<Sequence<'e>>> {
        Ok(self.place.sequence(e)?.map(|all| if self.from_back { Sequence::Reversed(Box::new(all)) } else { all }))
    }

    fn own(&self, e: &'e Emitter) -> Flow<Option<Own>> {
        Ok(if let CompoundKind::Iterator(Form::Own(own)) = self.place.compound(e)?.kind { Some(own) } else { None })
    }

    fn next_of_own(&self, e: &'e Emitter, own: Own) -> Flow<Val<'e>> {
        let Some(next) = (if self.from_back { own.next_back } else { Some(own.next) }) else {
            return e.refuse("an iterator is run from its back; put `#[device]` on its `impl DoubleEndedIterator`");
        };
        e.inline(next, vec![Val::pointer(self.place.field(e, 0)?.through(e)?)])
    }

    /// `size_hint`. If it is to be `exact`, only its lower bound is used.
    fn hint(&self, e: &'e Emitter, exact: bool) -> Flow<Val<'e>> {
        let hint = |len: Term<'e>, is_bounded| Val::tuple(vec![len.into(), Val::option(is_bounded, len)]);
        if let Some(sequence) = self.place.sequence(e)? {
            return Ok(hint(sequence.len(e), !sequence.is_uncounted(e)));
        }
        let state = self.place.field(e, 0)?;
        let Some(own) = self.own(e)? else {
            return match self.place.compound(e)?.fields.len() {
                3 => e.apply(&self.place.field(e, 2)?, vec![Val::pointer(state), e.flag(exact).into()]),
                _ => e.refuse("kernels have no `size_hint` of this iterator; `count` a clone of it"),
            };
        };
        let call = |callee| e.inline(callee, vec![Val::pointer(state.through(e)?)]);
        let hinted = || own.size_hint.map_or_else(|| Ok(hint(e.size(0), e.flag(false))), call);
        match own.len {
            _ if !exact => hinted(),
            Length::Unknown => {
                e.refuse("an iterator's length is needed; put `#[device]` on its `impl ExactSizeIterator`")
            }
            Length::Call(len) => Ok(hint(call(len)?.term(e)?, e.flag(true))),
            Length::Hinted => {
                let both = Place::of(hinted()?);
                let (lower, upper) = (both.term_at(e, 0)?, both.field(e, 1)?);
                let agree = e.both(upper.has_payload(e)?, || Ok(upper.term_at(e, 1)?.equals(lower)))?;
                e.require_that(agree, "the `size_hint` of an `ExactSizeIterator` is not exact")?;
                Ok(hint(lower, e.flag(true)))
            }
        }
    }

    fn advance(&self, e: &'e Emitter, count: Term<'e>) -> Flow<()> {
        self.place.advance(e, self.from_back, count)
    }

    fn generate(&self, e: &'e Emitter, body: impl Fn(Val<'e>) -> Flow<()> + 'e) -> Flow<Val<'e>> {
        let (state, from_back) = (Val::pointer(self.place.field(e, 0)?), e.flag(self.from_back).into());
        e.apply(&self.place.field(e, 1)?, vec![state, from_back, Val::Body(Body(Rc::new(body)))])
    }
}

impl Emitter {
    /// A `for`.
    pub(super) fn each<'e>(&'e self, items: Val<'e>, unroll: bool, turn: Turn<'e>) -> Flow<()> {
        let cursor = Cursor::new(self, items)?;
        if let Some(sequence) = cursor.sequence(self)? {
            let advance = || if cursor.is_borrowed { cursor.advance(self, self.size(1)) } else { Ok(()) };
            return self
                .count_through(&sequence, unroll, &|item, targets| advance().and_then(|()| turn(item, targets)));
        }
        let Some(own) = cursor.own(self)? else {
            return self
                .labelled(|leave| {
                    let leave = leave.clone();
                    cursor.generate(self, move |item| self.written_out_turn(&leave, |targets| turn(item, targets)))
                })
                .map(drop);
        };
        let leave = Exit::of_loop(self);
        let body = self.loop_body(&|| {
            let next = Place::of(cursor.next_of_own(self, own)?);
            turn(
                self.unwrap_or_else(&next, || leave.jump(self, Val::unit()))?,
                Targets { leave: leave.clone(), next: None },
            )
        })?;
        self.push(Op::Loop { label: leave.label, body });
        leave.result(self).map(drop)
    }

    /// A turn that is not the body of a loop of its own, so that `continue` leaves a block.
    fn written_out_turn<'e>(&'e self, leave: &Rc<Exit<'e>>, turn: impl FnOnce(Targets<'e>) -> Flow<()>) -> Flow<()> {
        let targets = |next: &Rc<Exit<'e>>| Targets { leave: leave.clone(), next: Some(next.clone()) };
        self.labelled(|next| counted(&self.guards, || turn(targets(next))).map(|()| Val::unit())).map(drop)
    }

    fn count_through<'e>(
        &'e self,
        sequence: &Sequence<'e>,
        unroll: bool,
        turn: &dyn Fn(Val<'e>, Targets<'e>) -> Flow<()>,
    ) -> Flow<()> {
        if let Some(turns) = unroll.then(|| sequence.len(self).as_size()).flatten().filter(|len| *len <= UNROLLED_TURNS)
        {
            let each = |leave: &Rc<Exit<'e>>| {
                let at = |position| {
                    self.written_out_turn(leave, |targets| turn(sequence.item(self, self.size(position))?, targets))
                };
                self.in_turns(turns, at).map(|()| Val::unit())
            };
            return self.labelled(each).map(drop);
        }
        let leave = Exit::of_loop(self);
        let turn = |item| turn(item, Targets { leave: leave.clone(), next: None });
        let unroll = match (unroll, sequence.is_in_registers()) {
            (true, _) => Unroll::Always,
            (false, true) => Unroll::IfSmall,
            (false, false) => Unroll::Unasked,
        };
        match sequence.as_range() {
            Some(bounds) => self.count(leave.label, bounds, unroll, &|index| turn(sequence.item_at_index(index)?)),
            None => {
                let bounds = [self.size(0), sequence.len(self), self.size(1)];
                self.count(leave.label, bounds, unroll, &|position| turn(sequence.item(self, position)?))
            }
        }
    }

    /// `next`, of a reference to an iterator.
    fn next<'e>(&'e self, items: Val<'e>) -> Flow<Val<'e>> {
        let (cursor, some, none) = (
            Cursor::new(self, items)?,
            |item| Val::option(self.flag(true), item),
            || Ok(Val::option(self.flag(false), Val::Absent)),
        );
        if let Some(sequence) = cursor.sequence(self)? {
            let first = || {
                cursor.advance(self, self.size(1))?;
                sequence.item(self, self.size(0)).map(some)
            };
            return self.branch(sequence.has_items(self), first, none);
        }
        match cursor.own(self)? {
            Some(own) => cursor.next_of_own(self, own),
            None => self.labelled(|found| {
                let found = found.clone();
                cursor
                    .generate(self, move |item| found.jump(self, Val::option(self.flag(true), item)))
                    .and_then(|_| none())
            }),
        }
    }

    pub(super) fn iterator_method<'e>(&'e self, name: &'static str, mut arguments: Vec<Val<'e>>) -> Flow<Val<'e>> {
        let first = Place::of(arguments[0].clone());
        let backwards = |items| Val::positional(CompoundKind::Iterator(Form::Backwards), vec![items]);
        Ok(match name {
            "__next" => self.next(arguments.remove(0))?,
            "__toward" => match arguments[1].term(self)?.as_flag().expect("a direction is constant") {
                true => backwards(arguments.remove(0)),
                false => arguments.remove(0),
            },
            "__generator" | "__hinted" => Val::positional(CompoundKind::Iterator(Form::Generator), arguments),
            "__state" => Val::pointer(first.through(self)?.field(self, 0)?),
            // A reference to one is not, since it must advance.
            "__is_counted" => {
                let kind = first.target(self)?.present(self)?.ty();
                let is_counted = matches!(kind, Type::Compound(compound) if matches!(compound.kind, CompoundKind::Range(_) | CompoundKind::Iterator(Form::Counted(_))));
                self.flag(is_counted).into()
            }
            "__can_be_skipped" | "__can_jump" => {
                let cursor = Cursor::new(self, arguments.remove(0))?;
                let is_own = first.target(self)? == cursor.place;
                let sequence = cursor.sequence(self)?.filter(|_| is_own || name == "__can_jump");
                self.flag(sequence.map(|sequence| sequence.has_effects(self)).transpose()? == Some(false)).into()
            }
            "__has_a_tail" => {
                let sequence = first.target(self)?.sequence(self)?.expect("it is counted");
                self.flag(sequence.has_a_tail(self)?).into()
            }
            "__hint" => {
                let exact = arguments[1].term(self)?.as_flag().expect("it is constant");
                Cursor::new(self, arguments.remove(0))?.hint(self, exact)?
            }
            "__jump" => {
                let (count, cursor) = (arguments[1].term(self)?, Cursor::new(self, arguments.remove(0))?);
                let len = cursor.sequence(self)?.expect("it can jump").len(self);
                let (count, near) = (len.min(count), usize::from(cursor.from_back));
                // Rust makes the ends of a range meet even if they were the wrong way round.
                if let Some(Sequence::Range { end: Some(_), inclusive: false, .. }) = cursor.place.sequence(self)? {
                    let far = cursor.place.term_at(self, 1 - near)?;
                    self.when(len.equals(0), || cursor.place.field(self, near)?.write(self, far.into()))?;
                }
                self.when(count.differs(0), || cursor.advance(self, count)).map(|()| Val::unit())?
            }
            _ => Val::counted(self, name.strip_prefix("__counted_").expect("no other is declared"), arguments),
        })
    }
}
