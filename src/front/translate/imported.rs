//! Inlines the model text of an imported function.
//!
//! The text has a memory for each number in its parameters and its result, named by the way there, as in `1.0.2`. An
//! access to one becomes an access to the place that the caller gave, with each index on the way checked. So one text
//! serves buffers, local memory, arrays and variables, and no text can reach anything else.

use std::collections::HashMap;

use zehat_ir::{
    Access, BinaryOp, Expr, Kernel, Label, Memory, MemoryInfo, Op, Statement, Storage, Value, Variable, walk,
};

use super::place::Place;
use super::storage::Purpose;
use super::term::Term;
use super::value::Val;
use super::{Emitter, Flow};
use crate::front::resolve::{Compound, Imported, Type};

const MISMATCH: &str = "an imported function's text does not fit its types; pass a type of another crate in a struct of \
                        the imported file, and write any text that is checked in anew";

/// What a memory of the text stands for.
enum Home<'e> {
    Own(Memory),
    /// With the positions of the fields on the way.
    Argument(Place<'e>, Vec<usize>),
}

struct Inlining<'e, 't> {
    e: &'e Emitter,
    text: &'t Kernel,
    definitions: HashMap<Value, Expr>,
    homes: Vec<Home<'e>>,
    variables: Vec<Variable>,
    labels: Vec<Label>,
    values: HashMap<Value, Term<'e>>,
}

/// How many numbers at the end of the path a value has, or for a slice each element. Past the path's end, the text
/// takes a type as so many words.
fn count(ty: &Type, path: &[usize]) -> Option<usize> {
    match (ty, path) {
        (Type::Number(_), []) => Some(1),
        (Type::Array(element, len), _) => Some(len * count(element, path)?),
        (Type::Slice(element), _) => count(element, path),
        (Type::Compound(compound), [position, rest @ ..]) => count(&compound.fields.get(*position)?.ty, rest),
        (Type::Compound(compound), []) => is_like_array(compound).then(|| ty.scalar_count()),
        _ => None,
    }
}

fn is_like_array(Compound { fields, .. }: &Compound) -> bool {
    fields.iter().enumerate().all(|(at, field)| field.ty == fields[0].ty && field.offset == at * field.ty.size())
}

impl Emitter {
    pub(super) fn inline_imported<'e>(&'e self, function: &Imported, arguments: Vec<Val<'e>>) -> Flow<Val<'e>> {
        let text = match zehat_ir::text::parse(function.text) {
            Ok(text) => text,
            Err(error) => return self.refuse(format_args!("an imported function's text is damaged: {error}")),
        };
        let result = self.allocate(&function.output, "", Purpose::Binding)?;
        let mut places = HashMap::from([("result".to_owned(), (result.clone(), &function.output))]);
        for (position, (ty, argument)) in function.params.iter().zip(arguments).enumerate() {
            let place = match (argument, ty) {
                (Val::Pointer(place), Type::Pointer(to, _)) => (*place, &**to),
                (value, _) => (Place::of(value), ty),
            };
            places.insert(position.to_string(), place);
        }

        let home = |MemoryInfo { name, storage }: &MemoryInfo| match storage {
            Storage::Buffer { element, .. } => {
                let mut steps = name.split('.');
                let (place, ty) = places.get(steps.next()?)?;
                let path = steps.map(|step| step.parse().ok()).collect::<Option<Vec<_>>>()?;
                let fits = count(ty, &path)? * element.ty?.bytes() as usize == element.bytes as usize;
                fits.then(|| Home::Argument(place.clone(), path))
            }
            Storage::Table { values, .. } => {
                let declare = || self.builder().memory(name, storage.clone());
                Some(Home::Own(*self.tables.borrow_mut().entry(values.clone()).or_insert_with(declare)))
            }
            Storage::Private { .. } => Some(Home::Own(self.builder().memory(name, storage.clone()))),
            Storage::Local { .. } | Storage::LaunchLocal { .. } => None,
        };
        let Some(homes) = text.memories.iter().map(|(_, info)| home(info)).collect() else {
            return self.refuse(MISMATCH);
        };
        let variables = text.variables.iter().map(|(_, info)| self.variable(info.ty, "")).collect();
        let labels = text.labels.iter().map(|_| self.builder().label()).collect();
        let mut definitions = HashMap::new();
        walk(&text.body, &mut |statement| {
            definitions.extend(if let Op::Let { result, expr } = statement.op { Some((result, expr)) } else { None });
        });

        let caller = self.builder().location;
        let mut inlining =
            Inlining { e: self, text: &text, definitions, homes, variables, labels, values: HashMap::new() };
        let outcome = inlining.block(&text.body);
        self.builder().location = caller;
        outcome.and_then(|()| result.read(self))
    }
}

impl<'e> Inlining<'e, '_> {
    fn block(&mut self, block: &[Statement]) -> Flow<()> {
        for Statement { op, location } in block {
            if let Some(at) = location {
                self.e.builder().set_location(&self.text.files[at.file], at.line);
            }
            self.statement(op)?;
        }
        Ok(())
    }

    fn statement(&mut self, op: &Op) -> Flow<()> {
        let e = self.e;
        e.count_expression()?;
        match (op, op.access().map(|access| &self.homes[access.memory.index()])) {
            _ if op.is_promise() => e.refuse(MISMATCH),
            (&Op::Let { result, expr }, _) => self.expr(expr).map(|term| _ = self.values.insert(result, term)),
            (Op::Load { results, access }, Some(Home::Argument(..))) if results.len() == 1 => {
                let (ty, term) = (self.text.type_of(results[0]), self.place(access)?.read(e)?.term(e)?);
                self.values.insert(
                    results[0],
                    if term.ty() == zehat_ir::Type::Bool { term.cast(ty) } else { self.retyped(term, ty)? },
                );
                Ok(())
            }
            (Op::Store { access, values }, Some(Home::Argument(..))) if values.len() == 1 => {
                let (place, term) = (self.place(access)?, self.values[&values[0]]);
                let Type::Number(number) = place.ty() else { return e.refuse(MISMATCH) };
                let term = if number.stored() == zehat_ir::Type::Bool {
                    term.differs(0)
                } else {
                    self.retyped(term, number.stored())?
                };
                place.write(e, Val::Number(number, term))
            }
            (Op::Load { .. } | Op::Store { .. }, Some(Home::Own(_)))
            | (Op::Set { .. } | Op::Check { .. } | Op::Break(_) | Op::Continue(_), _)
            | (Op::If { .. } | Op::Block { .. } | Op::Loop { .. } | Op::For { .. }, _) => self.copy(op),
            _ => e.refuse(MISMATCH),
        }
    }

    fn retyped(&self, term: Term<'e>, ty: zehat_ir::Type) -> Flow<Term<'e>> {
        if term.ty().bytes() == ty.bytes() { Ok(term.bitcast(ty)) } else { self.e.refuse(MISMATCH) }
    }

    /// Appends the statement, with the caller's handles in place of the text's.
    fn copy(&mut self, op: &Op) -> Flow<()> {
        let (e, location, own) = (self.e, self.e.builder().location, |label: &Label| self.labels[label.index()]);
        let mut new = match op {
            &Op::Set { variable, value } => Op::Set { variable: self.variables[variable.index()], value },
            &Op::If { condition, .. } => Op::If { condition, then: Vec::new(), otherwise: Vec::new() },
            Op::Block { label, .. } => Op::Block { label: own(label), body: Vec::new() },
            Op::Loop { label, .. } => Op::Loop { label: own(label), body: Vec::new() },
            &Op::For { ref label, index, start, end, step, unroll, .. } => {
                Op::For { label: own(label), index, start, end, step, unroll, body: Vec::new() }
            }
            Op::Break(label) => Op::Break(own(label)),
            Op::Continue(label) => Op::Continue(own(label)),
            _ => op.clone(),
        };
        new.map_operands(|value| self.values[&value].value());
        for result in new.results_mut() {
            let term = e.fresh(self.text.type_of(*result));
            self.values.insert(std::mem::replace(result, term.value()), term);
        }
        if let Some(access) = new.access_mut()
            && let Home::Own(memory) = self.homes[access.memory.index()]
        {
            access.memory = memory;
        }
        for (block, old) in new.blocks_mut().zip(op.blocks()) {
            *block = e.capture(|| self.block(old))?.0;
        }
        e.builder().location = location;
        e.push(new);
        Ok(())
    }

    fn expr(&self, expr: Expr) -> Flow<Term<'e>> {
        let e = self.e;
        Ok(match expr {
            Expr::Constant(constant) => e.known(constant),
            Expr::Get(variable) => e.get(self.variables[variable.index()]),
            Expr::Len(memory) => match &self.homes[memory.index()] {
                Home::Argument(place, _) => place.len(e)?,
                Home::Own(_) => return e.refuse(MISMATCH),
            },
            Expr::Param(_) | Expr::Builtin(_) => return e.refuse(MISMATCH),
            Expr::Binary(op, a, b) => self.values[&a].binary(op, self.values[&b]),
            _ => e.expr(expr.map_operands(|value| self.values[&value].value())),
        })
    }

    /// The number that an access to an argument's memory reaches.
    fn place(&self, access: &Access) -> Flow<Place<'e>> {
        let (e, Home::Argument(place, path)) = (self.e, &self.homes[access.memory.index()]) else {
            return self.e.refuse(MISMATCH);
        };
        let (mut place, mut path) = (place.clone(), &path[..]);
        let (mut index, mut spelled) = (self.values[&access.index].cast(zehat_ir::Type::U64), Some(access.index));
        let mut position_among = |items: &Type, path| {
            let each = count(items, path).unwrap_or(1).max(1) as i128;
            let (position, rest) = match spelled.take().and_then(|value| self.multiple(value, each, 16)) {
                _ if each == 1 => (index, e.size(0)),
                Some((whole, rest)) => (whole + rest.div_euclid(each), index.with(rest.rem_euclid(each))),
                None => (index / each, index % each),
            };
            index = rest;
            position
        };
        loop {
            place = match (place.ty(), path) {
                (Type::Array(element, _) | Type::Slice(element), _) => {
                    place.checked_element(e, position_among(&element, path))?
                }
                (Type::Compound(_), [position, rest @ ..]) => {
                    path = rest;
                    place.field(e, *position)?
                }
                (Type::Compound(compound), []) => {
                    let fields = (0..compound.fields.len()).map(|at| place.field(e, at)).collect::<Flow<_>>()?;
                    let ty = &compound.fields[0].ty;
                    Place::Items(ty.clone().into(), fields).checked_element(e, position_among(ty, path))?
                }
                _ => return e.check_index(index, e.size(1), false).map(|()| place),
            };
        }
    }

    /// The `whole` and the constant `rest` for which a value of the text is `whole * each + rest`, if it is spelled so.
    fn multiple(&self, value: Value, each: i128, depth: usize) -> Option<(Term<'e>, i128)> {
        let signed = |value| self.values[&value].constant().map(|constant| i128::from(constant.bits() as i64));
        let of = |value| self.multiple(value, each, depth.checked_sub(1)?);
        match *self.definitions.get(&value)? {
            _ if self.text.type_of(value) != zehat_ir::Type::U64 => None,
            Expr::Constant(_) => Some((self.e.size(0), signed(value)?)),
            Expr::Binary(BinaryOp::Mul, a, b) if signed(b)? % each == 0 => {
                Some((self.values[&a] * (signed(b)? / each), 0))
            }
            Expr::Binary(op @ (BinaryOp::Add | BinaryOp::Sub), a, b) => {
                let (a, b) = (of(a)?, of(b)?);
                Some((a.0.binary(op, b.0), if op == BinaryOp::Add { a.1 + b.1 } else { a.1 - b.1 }))
            }
            _ => None,
        }
    }
}
