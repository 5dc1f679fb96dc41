//! Where values and variables are held.
//!
//! An integer of under 32 bits is held in 32, extended as its type says. A `Bool` is a byte of 0 or 1 as a scalar, and
//! all zeros or all ones in a lane of 32 bits.

use std::mem::offset_of;

use cranelift_codegen::ir::types::{self, I32, I64};
use cranelift_codegen::ir::{self, InstBuilder};
use zehat_ir::*;

use super::{Emitter, PLAIN, Parts};
use crate::analysis::{Join, Place, Shape, Variables};
use crate::context::Context;

#[derive(Clone)]
pub(super) enum Held {
    Undefined,
    /// It is made anew at each use, so that it takes no register.
    Constant(Constant),
    /// In every stretch.
    Argument(ir::Value),
    /// In its own stretch; for the others it has a place in the frame.
    Computed {
        parts: Parts,
        stretch: u32,
        saved: i32,
    },
}

pub(super) fn scalar_type(ty: Type) -> ir::Type {
    if ty == Type::Bool { types::I8 } else { vector_type(ty).lane_type() }
}

pub(super) fn vector_type(ty: Type) -> ir::Type {
    match ty {
        Type::F32 => types::F32X4,
        Type::F64 => types::F64X2,
        Type::I64 | Type::U64 => types::I64X2,
        _ => types::I32X4,
    }
}

impl Emitter<'_> {
    /// The type of each part, and how many there are.
    pub(super) fn storage(&self, ty: Type, shape: Shape) -> (ir::Type, usize) {
        match shape {
            Shape::Varying => (vector_type(ty), (self.options.width / vector_type(ty).lane_count()) as usize),
            Shape::Linear(_) => (scalar_type(ty), 1),
        }
    }

    pub(super) fn read_arguments(&mut self) {
        let (list, kernel) = (self.field(offset_of!(Context, arguments)), self.kernel);
        for (param, info) in kernel.params.iter() {
            let word = self.b.ins().load(I64, PLAIN, list, 8 * param.index() as i32);
            let argument = if let ParamKind::Scalar { ty, .. } = info.kind { self.of_bits(ty, word) } else { word };
            self.arguments.push(argument);
        }
    }

    pub(super) fn define_by(&mut self, result: Value, expr: Expr) {
        let parts = match expr {
            Expr::Constant(constant) => return self.values[result.index()] = Held::Constant(constant),
            Expr::Param(param) => return self.values[result.index()] = Held::Argument(self.arguments[param.index()]),
            Expr::Builtin(builtin) => {
                let wide = self.builtin(builtin);
                vec![self.of_bits(self.kernel.type_of(result), wide)]
            }
            Expr::Get(variable) => self.get(variable),
            _ => self.computed(result, expr),
        };
        self.define(result, parts);
    }

    pub(super) fn define(&mut self, value: Value, parts: Parts) {
        let mut saved = 0;
        if self.analysis.barriers.outlives_its_stretch(value) {
            saved = self.place_in_frame(&parts);
            self.write_frame(saved, &parts);
        }
        self.values[value.index()] = Held::Computed { parts, stretch: self.stretch, saved };
    }

    /// In the value's own shape.
    pub(super) fn parts(&mut self, value: Value) -> Parts {
        match self.values[value.index()] {
            Held::Undefined => unreachable!("the verifier has seen each value defined"),
            Held::Constant(constant) => vec![self.scalar_of(constant)],
            Held::Argument(argument) => vec![argument],
            Held::Computed { ref parts, stretch, .. } if stretch == self.stretch => parts.clone(),
            Held::Computed { saved, .. } => {
                self.read_frame(saved, self.storage(self.kernel.type_of(value), self.analysis.shapes.value(value)))
            }
        }
    }

    /// The first lane of a value whose shape is linear.
    pub(super) fn scalar(&mut self, value: Value) -> ir::Value {
        self.parts(value)[0]
    }

    pub(super) fn vectors(&mut self, value: Value) -> Parts {
        let ty = self.kernel.type_of(value);
        if let Held::Constant(constant) = self.values[value.index()] {
            let (vector, count) = self.storage(ty, Shape::Varying);
            let bits = if ty == Type::Bool { constant.bits().wrapping_neg() } else { constant.int() as u64 };
            return vec![self.vector_of(vector, bits); count];
        }
        let parts = self.parts(value);
        self.spread(ty, self.analysis.shapes.value(value), &parts)
    }

    /// `shape` is the value's own, or varying.
    pub(super) fn in_shape(&mut self, value: Value, shape: Shape) -> Parts {
        if shape == Shape::Varying { self.vectors(value) } else { self.parts(value) }
    }

    pub(super) fn scalar_of(&mut self, constant: Constant) -> ir::Value {
        match scalar_type(constant.ty()) {
            types::F32 => self.b.ins().f32const(ir::immediates::Ieee32::with_bits(constant.bits() as u32)),
            types::F64 => self.b.ins().f64const(ir::immediates::Ieee64::with_bits(constant.bits())),
            I32 => self.b.ins().iconst(I32, i64::from(constant.int() as u32)),
            ty => self.b.ins().iconst(ty, constant.bits() as i64),
        }
    }

    fn place_in_frame(&mut self, parts: &[ir::Value]) -> i32 {
        self.frame.place(parts.len() as u64 * u64::from(self.b.func.dfg.value_type(parts[0]).bytes())) as i32
    }

    fn write_frame(&mut self, offset: i32, parts: &[ir::Value]) {
        for (at, &part) in (offset..).step_by(16).zip(parts) {
            self.b.ins().store(PLAIN, part, self.strip.frame, at);
        }
    }

    fn read_frame(&mut self, offset: i32, (ty, count): (ir::Type, usize)) -> Parts {
        (offset..).step_by(16).take(count).map(|at| self.b.ins().load(ty, PLAIN, self.strip.frame, at)).collect()
    }

    fn variable_storage(&self, variable: Variable) -> (ir::Type, usize) {
        self.storage(self.kernel.variables[variable].ty, self.analysis.shapes.variable(variable))
    }

    pub(super) fn declare_variables(&mut self) {
        for (variable, _) in self.kernel.variables.iter() {
            let (ty, count) = self.variable_storage(variable);
            self.variables.push((0..count).map(|_| self.b.declare_var(ty)).collect());
        }
    }

    fn get(&mut self, variable: Variable) -> Parts {
        self.variables[variable.index()].iter().map(|&part| self.b.use_var(part)).collect()
    }

    fn put(&mut self, variable: Variable, parts: Parts) {
        self.variables[variable.index()].iter().zip(parts).for_each(|(&place, part)| self.b.def_var(place, part));
    }

    pub(super) fn set(&mut self, op: &Op, variable: Variable, value: Value) {
        let mut parts = self.in_shape(value, self.analysis.shapes.variable(variable));
        if let Some(mask) = self.mask.clone().filter(|_| self.analysis.shapes.blends.contains(&Place::of(op))) {
            let before = self.get(variable);
            parts = self.choose(&mask.parts, &parts, &before);
        }
        self.put(variable, parts);
    }

    fn zero(&mut self, variable: Variable) {
        let (ty, count) = self.variable_storage(variable);
        let zero = Constant::from_bits(self.kernel.variables[variable].ty, 0);
        let zero = if ty.is_vector() { self.vector_of(ty, 0) } else { self.scalar_of(zero) };
        self.put(variable, vec![zero; count]);
    }

    /// A blend reads a variable even where its value means nothing. A zero keeps that from holding a register all the
    /// way back to here.
    fn zero_blended_variables_but(&mut self, live: &Variables) {
        self.analysis.shapes.blended.difference(live).for_each(|at| self.zero(Variable::from_index(at)));
    }

    pub(super) fn start_variables(&mut self) {
        let live = &self.analysis.liveness.at_start;
        live.ones().for_each(|at| self.zero(Variable::from_index(at)));
        self.zero_blended_variables_but(live);
    }

    /// At the top of the loop whose `Continue` this is.
    pub(super) fn forget_dead_variables(&mut self, next: Join) {
        let at_joins = &self.analysis.liveness.at_joins;
        let mut live = at_joins[&next].clone();
        self.joins.0.iter().filter(|open| open.waiting).for_each(|open| live.union_with(&at_joins[&open.join]));
        self.zero_blended_variables_but(&live);
    }

    pub(super) fn save_variables(&mut self, live: &Variables) {
        for variable in live.ones().map(Variable::from_index) {
            let parts = self.get(variable);
            let offset = self.saved.get(&variable).copied().unwrap_or_else(|| self.place_in_frame(&parts));
            self.saved.insert(variable, offset);
            self.write_frame(offset, &parts);
        }
    }

    pub(super) fn restore_variables(&mut self, live: &Variables) {
        for variable in live.ones().map(Variable::from_index) {
            let parts = self.read_frame(self.saved[&variable], self.variable_storage(variable));
            self.put(variable, parts);
        }
        self.zero_blended_variables_but(live);
    }
}
