//! Making vectors, and moving lanes between them.

use cranelift_codegen::ir::types::{I8, I8X16, I32, I32X4, I64X2};
use cranelift_codegen::ir::{self, Endianness, InstBuilder, MemFlags};
use zehat_ir::Type;

use super::values::vector_type;
use super::{Emitter, Parts};
use crate::analysis::Shape;

impl Emitter<'_> {
    pub(super) fn type_of(&self, value: ir::Value) -> ir::Type {
        self.b.func.dfg.value_type(value)
    }

    /// The same bits as another type of the same size.
    pub(super) fn view(&mut self, ty: ir::Type, value: ir::Value) -> ir::Value {
        if self.type_of(value) == ty {
            return value;
        }
        self.b.ins().bitcast(ty, MemFlags::new().with_endianness(Endianness::Little), value)
    }

    fn vector_from(&mut self, ty: ir::Type, mut lane: impl FnMut(u32) -> u64) -> ir::Value {
        let size = ty.lane_type().bytes() as usize;
        let bytes = Vec::from_iter((0..ty.lane_count()).flat_map(|at| lane(at).to_le_bytes().into_iter().take(size)));
        let constant = self.b.func.dfg.constants.insert(bytes.into());
        self.b.ins().vconst(ty, constant)
    }

    pub(super) fn vector_of(&mut self, ty: ir::Type, bits: u64) -> ir::Value {
        self.vector_from(ty, |_| bits)
    }

    /// An integer in each lane of `ty`, which may be a scalar.
    pub(super) fn integer(&mut self, ty: ir::Type, bits: u64) -> ir::Value {
        match ty.is_vector() {
            true => self.vector_of(ty, bits),
            false => self.b.ins().iconst(ty, (bits & u64::MAX >> (64 - ty.bits())) as i64),
        }
    }

    /// The vectors of a value that is held in `shape`.
    pub(super) fn spread(&mut self, ty: Type, shape: Shape, parts: &[ir::Value]) -> Parts {
        let Shape::Linear(stride) = shape else { return parts.to_vec() };
        let (vector, count) = self.storage(ty, Shape::Varying);
        let first = self.lane_of_scalar(ty, parts[0]);
        let first = self.b.ins().splat(vector, first);
        let part = |part| {
            if stride == 0 {
                return first;
            }
            let offset = |lane| (i64::from(part * vector.lane_count() + lane) * i64::from(stride)) as u64;
            let offsets = self.vector_from(vector, offset);
            self.b.ins().iadd(first, offsets)
        };
        (0..count as u32).map(part).collect()
    }

    pub(super) fn lane_of_scalar(&mut self, ty: Type, scalar: ir::Value) -> ir::Value {
        if ty != Type::Bool {
            return scalar;
        }
        let word = self.b.ins().uextend(I32, scalar);
        self.b.ins().ineg(word)
    }

    pub(super) fn scalar_of_lane(&mut self, ty: Type, lane: ir::Value) -> ir::Value {
        if ty != Type::Bool {
            return lane;
        }
        let byte = self.b.ins().ireduce(I8, lane);
        self.b.ins().band_imm(byte, 1)
    }

    /// Picks from the pieces of `a` and then `b`, each of which is cut into as many as there are `picks`.
    pub(super) fn shuffle<const N: usize>(&mut self, [a, b]: [ir::Value; 2], picks: [u8; N]) -> ir::Value {
        let (ty, size) = (self.type_of(a), (16 / N) as u8);
        let bytes = Vec::from_iter(picks.into_iter().flat_map(|pick| pick * size..(pick + 1) * size));
        let picks = self.b.func.dfg.immediates.push(bytes.into());
        let [a, b] = [a, b].map(|vector| self.view(I8X16, vector));
        let picked = self.b.ins().shuffle(a, b, picks);
        self.view(ty, picked)
    }

    /// From lanes of 32 bits to twice as many vectors with lanes of 64.
    pub(super) fn widen(&mut self, parts: &[ir::Value], signed: bool) -> Parts {
        let halves = |&part: &ir::Value| match signed {
            true => [self.b.ins().swiden_low(part), self.b.ins().swiden_high(part)],
            false => [self.b.ins().uwiden_low(part), self.b.ins().uwiden_high(part)],
        };
        parts.iter().flat_map(halves).collect()
    }

    /// The low halves of lanes of 64 bits, or with `half` 1 the high ones.
    pub(super) fn narrow(&mut self, parts: &[ir::Value], half: u8) -> Parts {
        let joined = |pair: &[ir::Value]| {
            let halves = self.shuffle([pair[0], pair[1]], [0, 2, 4, 6].map(|word| word + half));
            self.view(I32X4, halves)
        };
        parts.chunks(2).map(joined).collect()
    }

    /// `condition` is the vectors of a `Bool`.
    pub(super) fn choose(&mut self, condition: &[ir::Value], then: &[ir::Value], otherwise: &[ir::Value]) -> Parts {
        let part = |(at, (&then, &otherwise)): (usize, (&ir::Value, &ir::Value))| {
            let ty = self.type_of(then);
            let condition = match ty.as_int() {
                I64X2 => self.shuffle([condition[at / 2]; 2], [[0, 4, 1, 5], [2, 6, 3, 7]][at % 2]),
                _ => condition[at],
            };
            let condition = self.view(ty, condition);
            self.b.ins().bitselect(condition, then, otherwise)
        };
        then.iter().zip(otherwise).enumerate().map(part).collect()
    }

    /// Turns a square of lanes about its diagonal.
    pub(super) fn transpose(&mut self, rows: &[ir::Value]) -> Parts {
        match *rows {
            [a, b] => vec![self.shuffle([a, b], [0, 2]), self.shuffle([a, b], [1, 3])],
            [a, b, c, d] => {
                let mut columns = Parts::new();
                for picks in [[0, 4, 1, 5], [2, 6, 3, 7]] {
                    let pairs = [[a, b], [c, d]].map(|rows| self.shuffle(rows, picks));
                    columns.extend(self.transpose(&pairs));
                }
                columns
            }
            _ => unreachable!("a vector has two lanes or four"),
        }
    }

    pub(super) fn gather(&mut self, ty: Type, mut lane: impl FnMut(&mut Self, usize) -> ir::Value) -> Parts {
        let (vector, lanes) = (vector_type(ty), vector_type(ty).lane_count() as usize);
        let first_lanes = (0..self.options.width as usize).step_by(lanes);
        let part = |first| {
            let scalar = lane(self, first);
            let start = self.b.ins().scalar_to_vector(vector, scalar);
            (1..lanes).fold(start, |vector, at| {
                let scalar = lane(self, first + at);
                self.b.ins().insertlane(vector, scalar, at as u8)
            })
        };
        first_lanes.map(part).collect()
    }

    pub(super) fn lane(&mut self, parts: &[ir::Value], lane: usize) -> ir::Value {
        let lanes = self.type_of(parts[0]).lane_count() as usize;
        self.b.ins().extractlane(parts[lane / lanes], (lane % lanes) as u8)
    }
}
