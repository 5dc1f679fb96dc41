//! The primitives of all numbers.

use std::rc::Rc;

use super::half::{self, narrow, widen};
use crate::front::resolve::{CompoundKind, Number, Type};
use crate::front::translate::term::Term;
use crate::front::translate::value::Val;
use crate::front::translate::{Emitter, Flow};

/// The shift of each byte, in the order that the method's name asks for. Every device is little-endian.
fn byte_shifts(name: &str, ty: zehat_ir::Type) -> impl Iterator<Item = i128> {
    let (is_big_endian, bytes) = (name.contains("_be_"), i128::from(ty.bytes()));
    (0..bytes).map(move |byte| 8 * if is_big_endian { bytes - 1 - byte } else { byte })
}

/// The number that these bytes spell.
pub(super) fn from_bytes<'e>(name: &str, bytes: &[Term<'e>], ty: zehat_ir::Type) -> Term<'e> {
    let placed = bytes.iter().zip(byte_shifts(name, ty)).map(|(byte, shift)| byte.bits().cast(ty.unsigned()) << shift);
    placed.reduce(|low, high| low | high).expect("a number has bytes").bitcast(ty)
}

/// Exponentiation by squaring, in the standard library's order, and whether any product overflowed.
pub(super) fn power<'e>(
    base: Term<'e>,
    exponent: Term<'e>,
    multiply: fn(Term<'e>, Term<'e>) -> (Term<'e>, Term<'e>),
) -> Flow<(Term<'e>, Term<'e>)> {
    let e = base.emitter;
    // One step takes the lowest bit of the exponent. The square matters only if another bit is left.
    let step = |[result, square, exponent, overflowed]: [Term<'e>; 4]| {
        let (is_odd, rest) = ((exponent & 1).differs(0), exponent >> 1);
        let ((product, product_overflows), (next, next_overflows)) =
            (multiply(result, square), multiply(square, square));
        let overflowed = overflowed | is_odd & product_overflows | rest.differs(0) & next_overflows;
        [is_odd.select(product, result), next, rest, overflowed]
    };
    let mut state = [base.with(1), base, exponent, e.flag(false)];
    while state[2].as_flag() == Some(true) {
        state = step(state);
    }
    if state[2].constant().is_none() {
        let variables = state.map(|term| e.variable(term.ty(), ""));
        let keep =
            |state: [Term<'e>; 4]| variables.iter().zip(state).for_each(|(variable, term)| e.set(*variable, term));
        keep(state);
        let bits = exponent.with(32) - exponent.unary(zehat_ir::UnaryOp::LeadingZeros);
        e.for_each_index(bits.cast(zehat_ir::Type::U64), &|_| {
            keep(step(variables.map(|variable| e.get(variable))));
            Ok(())
        })?;
        state = variables.map(|variable| e.get(variable));
    }
    Ok((state[0], state[3]))
}

impl Emitter {
    pub(super) fn number_function<'e>(&'e self, name: &str, arguments: &[Val<'e>], output: &Type) -> Flow<Val<'e>> {
        match (name, arguments, output) {
            ("then_some", [condition, payload], _) => Ok(Val::option(condition.term(self)?, payload.clone())),
            ("__select", [condition, then, otherwise], _) => Ok(then.select(condition.term(self)?, otherwise)),
            ("cast" | "__as" | "__convert", [value], _) => self.convert(value.clone(), output),
            ("__operand", [value], _) => self.operand(value),
            ("__error", ..) => Ok(Val::zero(self, output)),
            ("from_f64", [value], Type::Number(Number::BF16)) => {
                Ok(Val::Number(Number::BF16, half::bf16_from_f64(value.term(self)?)))
            }
            ("from_f64", [value], _) => self.convert(value.clone(), output),
            ("from_bits", [bits], Type::Number(to)) => Ok(Val::Number(*to, bits.term(self)?.bitcast(to.stored()))),
            ("from_le_bytes" | "from_be_bytes" | "from_ne_bytes", [bytes], Type::Number(to)) => {
                Ok(Val::Number(*to, from_bytes(name, &bytes.terms().unwrap_or_default(), to.stored())))
            }
            ("from_le_bytes" | "from_be_bytes" | "from_ne_bytes", [bytes], Type::Compound(to)) => {
                Ok(self.wide_from_bytes(name, &bytes.terms().unwrap_or_default(), to.kind == CompoundKind::Wide(true)))
            }
            (_, [first, rest @ ..], _) => {
                if let Some(first) = first.wide(self)? {
                    return self.wide_method(name, first, rest);
                }
                let (number, first) = first.number(self)?;
                let rest = rest.iter().map(|argument| argument.term(self)).collect::<Flow<Vec<_>>>()?;
                self.number_method(name, number, first, &rest)
            }
            _ => self.no_method(name),
        }
    }

    fn number_method<'e>(&'e self, name: &str, number: Number, x: Term<'e>, rest: &[Term<'e>]) -> Flow<Val<'e>> {
        let is_int = matches!(number, Number::Plain(ty) if !ty.is_float());
        let wide = |term| widen(number, term);
        let result = match (name, rest) {
            ("to_le_bytes" | "to_be_bytes" | "to_ne_bytes", []) => {
                let bytes = byte_shifts(name, x.ty()).map(|shift| (x.bits() >> shift).cast(zehat_ir::Type::U8).into());
                return Ok(Val::Array(Rc::new(Type::plain(zehat_ir::Type::U8)), bytes.collect()));
            }
            ("min" | "__min", &[other]) if matches!(number, Number::Plain(_)) => x.min(other),
            ("max" | "__max", &[other]) if matches!(number, Number::Plain(_)) => x.max(other),
            ("min", &[other]) => (wide(x).differs(wide(x)) | wide(other).lt(wide(x))).select(other, x),
            ("max", &[other]) => (wide(x).differs(wide(x)) | wide(other).gt(wide(x))).select(other, x),
            ("clamp", &[least, greatest]) => {
                let complaint = if is_int { "min > max" } else { "min > max, or either was NaN" };
                self.require_that(wide(least).le(wide(greatest)), complaint)?;
                if is_int {
                    x.max(least).min(greatest)
                } else {
                    let raised = wide(x).lt(wide(least)).select(least, x);
                    wide(raised).gt(wide(greatest)).select(greatest, raised)
                }
            }
            ("mul_add", &[factor, addend]) if is_int => x * factor + addend,
            ("mul_add", &[factor, addend]) => narrow(number, wide(x).mul_add(wide(factor), wide(addend))),
            _ if is_int => return self.int_method(name, x, rest),
            _ => return self.float_method(name, number, x, rest),
        };
        Ok(Val::Number(number, result))
    }
}
