//! Conversions. None traps, since a lane that is not active may hold anything.

use cranelift_codegen::ir::types::{F32, F32X4, F64, F64X2, I32X4, I64};
use cranelift_codegen::ir::{self, InstBuilder};
use zehat_ir::Type;

use super::values::{scalar_type, vector_type};
use super::{Emitter, Parts};

pub(super) fn converts_as_vectors(from: Type, to: Type) -> bool {
    match (from.is_float(), to.is_float()) {
        (true, false) => from == Type::F32 && to.bits() < 64,
        (false, true) => from.bits() < 64,
        _ => true,
    }
}

impl Emitter<'_> {
    /// Extends the bits of a narrow integer over those that it is held in.
    pub(super) fn wrap(&mut self, ty: Type, held: ir::Value) -> ir::Value {
        if !ty.is_int() || ty.bits() >= 32 {
            return held;
        }
        if ty.is_signed() {
            let on_top = self.b.ins().ishl_imm(held, i64::from(32 - ty.bits()));
            return self.b.ins().sshr_imm(on_top, i64::from(32 - ty.bits()));
        }
        let mask = self.integer(self.type_of(held), ty.mask());
        self.b.ins().band(held, mask)
    }

    pub(super) fn resize(&mut self, to: ir::Type, integer: ir::Value, signed: bool) -> ir::Value {
        match to.bits().cmp(&self.type_of(integer).bits()) {
            std::cmp::Ordering::Less => self.b.ins().ireduce(to, integer),
            std::cmp::Ordering::Equal => integer,
            _ if signed => self.b.ins().sextend(to, integer),
            _ => self.b.ins().uextend(to, integer),
        }
    }

    /// Of a scalar or a vector whose lanes are held in as many bits as those of `to`.
    pub(super) fn reinterpret(&mut self, to: Type, held: ir::Value) -> ir::Value {
        let same = self.view(if self.type_of(held).is_vector() { vector_type(to) } else { scalar_type(to) }, held);
        self.wrap(to, same)
    }

    /// A word whose low bits are those of a scalar.
    pub(super) fn bits_of(&mut self, scalar: ir::Value) -> ir::Value {
        let integer = self.view(self.type_of(scalar).as_int(), scalar);
        self.resize(I64, integer, false)
    }

    pub(super) fn of_bits(&mut self, ty: Type, word: ir::Value) -> ir::Value {
        let integer = self.resize(scalar_type(ty).as_int(), word, false);
        self.reinterpret(ty, integer)
    }

    pub(super) fn convert(&mut self, from: Type, to: Type, scalar: ir::Value) -> ir::Value {
        match (from.is_float(), to.is_float()) {
            _ if from == to => scalar,
            (true, true) if to == Type::F64 => self.b.ins().fpromote(F64, scalar),
            (true, true) => self.b.ins().fdemote(F32, scalar),
            (true, false) => self.float_to_integer(to, scalar_type(to), scalar),
            (false, true) => self.integer_to_float(from, scalar_type(to), scalar),
            (false, false) => {
                let resized = self.resize(scalar_type(to), scalar, from.is_signed());
                self.wrap(to, resized)
            }
        }
    }

    fn float_to_integer(&mut self, to: Type, held: ir::Type, float: ir::Value) -> ir::Value {
        let integer = match is_in_signed_range(to) {
            true => self.b.ins().fcvt_to_sint_sat(held, float),
            false => self.b.ins().fcvt_to_uint_sat(held, float),
        };
        self.wrap(to, integer)
    }

    fn integer_to_float(&mut self, from: Type, held: ir::Type, integer: ir::Value) -> ir::Value {
        match is_in_signed_range(from) {
            true => self.b.ins().fcvt_from_sint(held, integer),
            false => self.b.ins().fcvt_from_uint(held, integer),
        }
    }

    pub(super) fn convert_vectors(&mut self, from: Type, to: Type, parts: &[ir::Value]) -> Parts {
        match (from, to) {
            _ if from == to => parts.to_vec(),
            (Type::Bool, _) => {
                let ones = Parts::from_iter(parts.iter().map(|&part| self.b.ins().ushr_imm(part, 31)));
                self.convert_vectors(Type::U32, to, &ones)
            }
            (Type::F64, _) => {
                let halves = Parts::from_iter(parts.iter().map(|&part| self.b.ins().fvdemote(part)));
                halves.chunks(2).map(|pair| self.shuffle([pair[0], pair[1]], [0, 2])).collect()
            }
            (_, Type::F64) => {
                let halves = Parts::from_iter(parts.iter().flat_map(|&part| [part, self.shuffle([part; 2], [1, 3])]));
                halves.into_iter().map(|half| self.low_half_to_doubles(from, half)).collect()
            }
            (Type::F32, _) => parts.iter().map(|&part| self.float_to_integer(to, I32X4, part)).collect(),
            (_, Type::F32) => parts.iter().map(|&part| self.integer_to_float(from, F32X4, part)).collect(),
            _ => {
                let resized = match (from.bits() == 64, to.bits() == 64) {
                    (false, true) => self.widen(parts, from.is_signed()),
                    (true, false) => self.narrow(parts, 0),
                    _ => parts.to_vec(),
                };
                resized.into_iter().map(|part| self.wrap(to, part)).collect()
            }
        }
    }

    fn low_half_to_doubles(&mut self, from: Type, part: ir::Value) -> ir::Value {
        if from == Type::F32 {
            return self.b.ins().fvpromote_low(part);
        }
        let wide = self.widen(&[part], is_in_signed_range(from))[0];
        self.integer_to_float(from, F64X2, wide)
    }
}

/// Whether the signed type that it is held in has all its values. Those conversions are the quicker ones.
fn is_in_signed_range(ty: Type) -> bool {
    ty.is_signed() || ty.bits() < 32
}
