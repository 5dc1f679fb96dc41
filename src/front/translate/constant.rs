//! Values that the host has worked out, and the memory that holds arrays which never change.

use zehat_ir::{Constant, Storage};

use super::address::{Address, Home};
use super::place::Place;
use super::term::Form;
use super::value::{SMALL_ARRAY, Val};
use super::{Emitter, Flow};
use crate::front::resolve::tree::Literal;
use crate::front::resolve::{Number, Type};

/// Private memory that holds an array which is fixed but not constant.
pub(super) struct Frozen {
    ty: Type,
    terms: Vec<Form>,
    pub(super) home: Home,
}

impl Emitter {
    /// Read-only memory that holds the array, if it is made of numbers alone. The same array gets the same memory each
    /// time, which lets the references in a loop settle.
    pub(super) fn freeze<'e>(&'e self, array: &Val<'e>) -> Flow<Option<Place<'e>>> {
        let (ty, terms) = match (self.table(array), array, array.terms()) {
            (None, Val::Array(..), Some(terms)) => (array.ty(), Vec::from_iter(terms.iter().map(|term| term.form))),
            (table, ..) => return Ok(table),
        };
        let is_it = |frozen: &&Frozen| frozen.ty == ty && frozen.terms == terms;
        let known = self.frozen.borrow().iter().find(is_it).map(|frozen| frozen.home.clone());
        let home = match known {
            Some(home) => home,
            None => {
                let Address { home, .. } =
                    self.split_memory(&ty, "temporary", |ty, len| Storage::Private { ty, len })?;
                self.frozen.borrow_mut().push(Frozen { ty: ty.clone(), terms, home: home.clone() });
                home
            }
        };
        let place = Place::at(&ty, Address { home, index: self.size(0) });
        place.write(self, array.clone()).map(|()| Some(place))
    }

    /// The value that gave these words. A long array is made a table once, and so costs nothing at each use.
    pub(super) fn constant<'e>(&'e self, ty: &Type, words: &[u64]) -> Val<'e> {
        let key = words.as_ptr().addr();
        let (array, skipped) = match ty {
            Type::Pointer(to, _) if words.len() > SMALL_ARRAY => {
                return Val::pointer(Place::of(self.constant(to, words)));
            }
            Type::Slice(element) if words.len() > SMALL_ARRAY => (Type::Array(element.clone(), words[0] as usize), 1),
            Type::Array(..) if words.len() > SMALL_ARRAY => (ty.clone(), 0),
            _ => return self.decode(ty, &mut words.iter().copied()),
        };
        let known = self.constant_tables.borrow().get(&key).cloned();
        let home = match known {
            Some(home) => home,
            None => {
                let value = self.decode(&array, &mut words[skipped..].iter().copied());
                let Some(Place::Run(_, Address { home, .. }, _)) = self.table(&value) else { return value };
                self.constant_tables.borrow_mut().insert(key, home.clone());
                home
            }
        };
        Val::Stored(Box::new(Place::at(&array, Address { home, index: self.size(0) })))
    }

    /// The number that a literal of this type is.
    pub(super) fn literal(&self, literal: &Literal, ty: &Type) -> Flow<Val<'_>> {
        if let (Literal::Int(bits), Type::Compound(_)) = (literal, ty) {
            return Ok(self.decode(ty, &mut [*bits as u64, (bits >> 64) as u64].into_iter()));
        }
        let Type::Number(Number::Plain(ty)) = *ty else { return self.unsupported("a literal of this type") };
        let constant = match *literal {
            Literal::Int(bits) => Some(Constant::from_bits(ty, bits as u64 & ty.mask())),
            // Through `f64`, an `f32` would be rounded twice.
            Literal::Float(digits) if ty == zehat_ir::Type::F32 => {
                digits.parse::<f32>().ok().map(|value| Constant::from_float(ty, value.into()))
            }
            Literal::Float(digits) => digits.parse().ok().map(|value| Constant::from_float(ty, value)),
        };
        constant.map_or_else(|| self.unsupported("this literal"), |constant| Ok(self.known(constant).into()))
    }

    fn decode<'e>(&'e self, ty: &Type, words: &mut impl Iterator<Item = u64>) -> Val<'e> {
        match ty {
            Type::Number(number) | Type::Atomic(number) => {
                Val::Number(*number, self.known(Constant::from_bits(number.stored(), words.next().unwrap_or(0))))
            }
            Type::Compound(compound) => Val::Compound(
                compound.clone(),
                compound.fields.iter().map(|field| self.decode(&field.ty, words)).collect(),
            ),
            Type::Array(element, len) => {
                Val::Array(element.clone(), (0..*len).map(|_| self.decode(element, words)).collect())
            }
            Type::Slice(element) => {
                let len = words.next().unwrap_or(0) as usize;
                self.decode(&Type::Array(element.clone(), len), words)
            }
            Type::Pointer(to, _) => Val::pointer(Place::Fixed(self.decode(to, words))),
            Type::Unknown => Val::Absent,
        }
    }

    /// A table that holds the array, if it is constant. Equal arrays share one.
    pub(super) fn table<'e>(&'e self, array: &Val<'e>) -> Option<Place<'e>> {
        let ty = array.ty();
        let mut columns = vec![Vec::new(); ty.leaves().len()];
        spread(array, &mut columns)?;
        if !matches!(array, Val::Array(..)) || columns.iter().any(Vec::is_empty) {
            return None;
        }
        let declare = |values: Vec<Constant>| {
            *self.tables.borrow_mut().entry(values).or_insert_with_key(|values| {
                self.builder().memory("table", Storage::Table { ty: values[0].ty(), values: values.clone() })
            })
        };
        let home = Home::Split(columns.into_iter().map(declare).collect());
        Some(Place::at(&ty, Address { home, index: self.size(0) }))
    }
}

/// Appends each number to the column of its leaf, unless one is not constant.
fn spread(value: &Val<'_>, mut columns: &mut [Vec<Constant>]) -> Option<()> {
    match value {
        Val::Number(_, term) => columns[0].push(term.constant()?),
        Val::Array(_, items) => items.iter().try_for_each(|item| spread(item, columns))?,
        Val::Compound(compound, fields) => {
            for (field, value) in compound.fields.iter().zip(fields) {
                let (own, rest) = columns.split_at_mut_checked(field.ty.leaves().len())?;
                spread(value, own)?;
                columns = rest;
            }
        }
        Val::Stored(_) | Val::Pointer(_) | Val::Absent | Val::Body(_) => return None,
    }
    Some(())
}
