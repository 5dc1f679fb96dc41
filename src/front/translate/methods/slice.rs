//! The primitives of slices and arrays.

use zehat_ir::{Expr, Message, Piece};

use super::number::from_bytes;
use crate::front::resolve::Type;
use crate::front::translate::place::Place;
use crate::front::translate::term::Term;
use crate::front::translate::value::Val;
use crate::front::translate::{Emitter, Flow};

impl Emitter {
    pub(super) fn slice_method<'e>(
        &'e self,
        slice: Place<'e>,
        name: &'static str,
        arguments: &[Val<'e>],
        output: &Type,
    ) -> Flow<Val<'e>> {
        let (len, zero) = (slice.len(self)?, self.size(0));
        let element = |index| slice.element(self, index).map(Val::pointer);
        let run = |start, len| slice.run(self, start, len).map(Val::pointer);
        let whole = || Val::pointer(slice.clone());
        match (name.trim_end_matches("_mut"), arguments) {
            ("iter", []) => Ok(Val::counted(self, "elements", vec![whole()])),
            (form @ ("windows" | "chunks" | "chunks_exact" | "rchunks" | "rchunks_exact"), [size]) => {
                let kind = if form == "windows" { "window" } else { "chunk" };
                self.require_that(size.term(self)?.differs(0), &format!("{kind} size must be non-zero"))?;
                Ok(Val::counted(self, form, vec![whole(), size.clone()]))
            }
            ("get", [range @ Val::Compound(..)]) => {
                let (start, end) = self.ends(range, len)?;
                let is_inside = start.le(end) & end.le(len);
                Ok(Val::option(
                    is_inside,
                    if is_inside.as_flag() == Some(false) { Val::Absent } else { run(start, end - start)? },
                ))
            }
            ("len", []) => Ok(len.into()),
            ("__at", [index]) => element(index.term(self)?),
            ("__run", [start, count]) => run(start.term(self)?, count.term(self)?),
            ("__span", [range]) => {
                let (start, end) = self.ends(range, len)?;
                self.check_range(start, end, len).map(|()| Val::tuple(vec![start.into(), (end - start).into()]))
            }
            ("__grouped", [size]) => {
                slice.grouped(self, size.term(self)?.as_size().expect("it is constant")).map(Val::pointer)
            }
            ("as_flattened", []) => slice.flattened(self).map(Val::pointer),
            ("last", []) => Ok(Val::option(zero.lt(len), element(len - 1)?)),
            ("get", [index]) => {
                let index = index.term(self)?;
                Ok(Val::option(index.lt(len), element(index)?))
            }
            ("get_unchecked", [index]) => {
                let index = index.term(self)?;
                self.check_index(index, len, true).and_then(|()| element(index))
            }
            ("fill", [item]) => slice.fill(self, item).map(|()| Val::unit()),
            ("copy_from_slice", [Val::Pointer(source)]) => {
                let source = source.through(self)?;
                let given = source.len(self)?;
                self.require(given.equals(len), length_mismatch(given, len))?;
                slice.copy_from(self, &source).map(|()| Val::unit())
            }
            ("split_at", [middle]) => {
                let middle = middle.term(self)?;
                self.require_that(middle.le(len), "mid > len")?;
                Ok(Val::tuple(vec![run(zero, middle)?, run(middle, len - middle)?]))
            }
            ("array_at", [start]) => {
                let Type::Pointer(array, _) = output else { return self.no_method(name) };
                let Type::Array(_, count) = **array else { return self.no_method(name) };
                let (start, count) = (start.term(self)?, self.size(count));
                self.check_range(start, start + count, len).and_then(|()| run(start, count))
            }
            _ => self.no_method(name),
        }
    }

    pub(super) fn dot4<'e>(&'e self, left: &Val<'e>, arguments: &[Val<'e>]) -> Flow<Val<'e>> {
        let [right, sum] = arguments else { return self.no_method("dot4") };
        let packed = |bytes: &Val<'e>| {
            let bytes = bytes.terms().unwrap_or_default();
            (from_bytes("from_le_bytes", &bytes, zehat_ir::Type::U32).value(), bytes[0].ty().is_signed())
        };
        let ((a, a_signed), (b, b_signed), sum) = (packed(left), packed(right), sum.term(self)?.value());
        Ok(self.expr(Expr::Dot4 { a, a_signed, b, b_signed, sum }).into())
    }
}

fn length_mismatch(source: Term<'_>, destination: Term<'_>) -> Message {
    let number = |len: Term<'_>| Piece::Value { value: len.value(), format: String::new() };
    Message(vec![
        Piece::Text("copy_from_slice: source slice length (".to_owned()),
        number(source),
        Piece::Text(") does not match destination slice length (".to_owned()),
        number(destination),
        Piece::Text(")".to_owned()),
    ])
}
