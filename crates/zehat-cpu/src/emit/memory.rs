//! Loads, stores and atomics.

use std::mem::offset_of;

use cranelift_codegen::ir::types::{I8X16, I32, I32X4, I64};
use cranelift_codegen::ir::{self, AtomicRmwOp, InstBuilder, MemFlags};
use zehat_ir::*;

use super::lanes::Lane;
use super::values::{scalar_type, vector_type};
use super::{Emitter, PLAIN, Parts, arguments};
use crate::analysis::Shape;
use crate::context::Context;
use crate::layout::Layout;

/// Where a memory starts.
#[derive(Clone, Copy)]
pub(super) enum Home {
    Pointer(ir::Value),
    Table(usize),
    /// At this offset from that pointer.
    Local(ir::Value, u64),
    /// At this offset in the frame. The lanes' arrays are interleaved, so one index is one vector.
    Private(u64),
}

/// An access's memory, with its distances in bytes.
#[derive(Clone, Copy)]
struct Site {
    ty: Type,
    start: ir::Value,
    index: Value,
    per_index: u32,
    per_lane: u32,
}

type Address = (ir::Value, i32);

/// How to find each lane's address, when all can be accessed.
enum Addresses {
    Strided { first: ir::Value, bytes: i32 },
    Indices(Parts),
}

impl Emitter<'_> {
    pub(super) fn place_memories(&mut self) {
        let (kernel, local_start, mut local) = (self.kernel, self.field(offset_of!(Context, local)), Layout::default());
        let bytes = |ty: Type, len: u32| u64::from(ty.bytes()) * u64::from(len);
        for (memory, info) in kernel.memories.iter() {
            let home = match info.storage {
                Storage::Local { ty, len } => Home::Local(local_start, local.place(bytes(ty, len))),
                Storage::Private { ty, len } => {
                    Home::Private(self.private.place(bytes(ty, len) * u64::from(self.options.width)))
                }
                Storage::Table { ty, ref values } => {
                    let bytes =
                        values.iter().flat_map(|it| it.bits().to_le_bytes().into_iter().take(ty.bytes() as usize));
                    let table = Vec::from_iter(bytes);
                    let home = Home::Table(table.as_ptr().expose_provenance());
                    self.needs.tables.push(table);
                    home
                }
                _ => {
                    let param = kernel.params.iter().find(|(_, param)| param.kind == ParamKind::Memory(memory));
                    Home::Pointer(self.arguments[param.expect("the verifier has seen it").0.index()])
                }
            };
            self.memories.push(home);
        }
        self.needs.local_bytes = local.bytes();
    }

    fn site(&mut self, access: &Access, scalar: Value) -> Site {
        let ty = self.kernel.type_of(scalar);
        let (mut per_index, mut per_lane) = (ty.bytes(), 0);
        let start = match self.memories[access.memory.index()] {
            Home::Pointer(start) => start,
            Home::Table(address) => self.word(address as u64),
            Home::Local(start, offset) => self.b.ins().iadd_imm(start, offset as i64),
            Home::Private(offset) => {
                if self.options.width > 1 {
                    (per_index, per_lane) = (ty.bytes() * self.options.width, ty.bytes());
                }
                self.b.ins().iadd_imm(self.strip.frame, offset as i64 - self.private.bytes() as i64)
            }
        };
        Site { ty, start, index: access.index, per_index, per_lane }
    }

    /// `bytes` is a power of two.
    pub(super) fn element(&mut self, start: ir::Value, index: ir::Value, bytes: u32) -> ir::Value {
        let index = self.resize(I64, index, false);
        let offset = if bytes == 1 { index } else { self.b.ins().ishl_imm(index, i64::from(bytes.ilog2())) };
        self.b.ins().iadd(start, offset)
    }

    /// The index is the lane's first operand.
    fn address_in_turn(&mut self, site: Site, lane: &Lane) -> ir::Value {
        let address = self.element(site.start, lane.operands[0], site.per_index);
        if site.per_lane == 0 { address } else { self.element(address, lane.number, site.per_lane) }
    }

    /// The bytes from each lane's address to the next one's, if they are all alike.
    fn stride(&self, site: Site) -> Option<i32> {
        let Shape::Linear(stride) = self.analysis.shapes.value(site.index) else { return None };
        let may_wrap = stride != 0 && self.options.huge_buffers && self.kernel.type_of(site.index) == Type::U32;
        (!may_wrap).then_some(stride * site.per_index as i32 + site.per_lane as i32)
    }

    fn addresses(&mut self, site: Site) -> Addresses {
        let Some(bytes) = self.stride(site) else { return Addresses::Indices(self.vectors(site.index)) };
        let index = self.scalar(site.index);
        Addresses::Strided { first: self.element(site.start, index, site.per_index), bytes }
    }

    fn address(&mut self, site: Site, addresses: &Addresses, lane: usize, scalar: usize) -> Address {
        let further = (scalar as u32 * site.per_index) as i32;
        match *addresses {
            Addresses::Strided { first, bytes } => (first, lane as i32 * bytes + further),
            Addresses::Indices(ref indices) => {
                let index = self.lane(indices, lane);
                (self.element(site.start, index, site.per_index), (lane as u32 * site.per_lane) as i32 + further)
            }
        }
    }

    /// Whether all lanes may be accessed because some may: they have one index, so each has its own place or all one.
    fn is_safe_for_all(&self, site: Site) -> bool {
        self.mask.is_none() || self.analysis.shapes.value(site.index) == Shape::UNIFORM
    }

    pub(super) fn load(&mut self, results: &[Value], access: &Access) {
        let (site, count) = (self.site(access, results[0]), results.len());
        let loaded = if self.analysis.shapes.value(results[0]) == Shape::UNIFORM {
            let index = self.scalar(site.index);
            let first = self.element(site.start, index, site.per_index);
            self.load_scalars(site, first, count).into_iter().map(|scalar| vec![scalar]).collect()
        } else if self.is_safe_for_all(site) {
            let addresses = self.addresses(site);
            self.load_lanes(site, &addresses, count)
        } else if self.stride(site).is_some() {
            let whole = |this: &mut Self| {
                let addresses = this.addresses(site);
                this.load_lanes(site, &addresses, count)
            };
            self.whole_or_in_turn(whole, |this| {
                this.for_each_lane(&[site.index], &vec![site.ty; count], |this, lane| {
                    let first = this.address_in_turn(site, &lane);
                    this.load_scalars(site, first, count)
                })
            })
        } else {
            // An active lane's index is in range, and so then is zero.
            let (active, indices) = (self.active(), self.vectors(site.index));
            let active = if indices.len() == active.len() { active } else { self.widen(&active, true) };
            let indices = indices.into_iter().zip(active).map(|(index, active)| self.b.ins().band(index, active));
            let indices = Addresses::Indices(indices.collect());
            self.load_lanes(site, &indices, count)
        };
        results.iter().zip(loaded).for_each(|(&result, parts)| self.define(result, parts));
    }

    pub(super) fn store(&mut self, access: &Access, values: &[Value]) {
        let site = self.site(access, values[0]);
        let operands = [&[site.index], values].concat();
        let whole = |this: &mut Self| {
            let (addresses, values) = (this.addresses(site), Vec::from_iter(values.iter().map(|&it| this.vectors(it))));
            this.store_lanes(site, &addresses, &values);
            Vec::new()
        };
        let in_turn = |this: &mut Self| {
            this.for_each_lane(&operands, &[], |this, lane| {
                let first = this.address_in_turn(site, &lane);
                this.store_scalars(site, first, &lane.operands[1..]);
                Vec::new()
            })
        };
        if site.per_lane == 0 && operands.iter().all(|&it| self.analysis.shapes.value(it) == Shape::UNIFORM) {
            let scalars = Vec::from_iter(operands.iter().map(|&operand| self.scalar(operand)));
            let first = self.element(site.start, scalars[0], site.per_index);
            self.store_scalars(site, first, &scalars[1..]);
        } else if self.mask.is_none() {
            whole(self);
        } else if site.per_lane != 0 && self.is_safe_for_all(site) {
            // Nobody else can write to a private array in between.
            let (addresses, active) = (self.addresses(site), self.active());
            let mut blended = self.load_lanes(site, &addresses, values.len());
            for (before, &value) in blended.iter_mut().zip(values) {
                let after = self.vectors(value);
                *before = self.choose(&active, &after, before);
            }
            self.store_lanes(site, &addresses, &blended);
        } else if self.stride(site).is_some() {
            self.whole_or_in_turn(whole, in_turn);
        } else {
            in_turn(self);
        }
    }

    /// Under a mask, takes the first way if every lane is active after all.
    fn whole_or_in_turn(
        &mut self,
        whole: impl FnOnce(&mut Self) -> Vec<Parts>,
        in_turn: impl FnOnce(&mut Self) -> Vec<Parts>,
    ) -> Vec<Parts> {
        let (all, some, after) = (self.all_are_active(), self.b.create_block(), self.b.create_block());
        self.unless_go_to(all, some);
        let results = whole(self);
        self.b.ins().jump(after, &arguments(&results.concat()));
        self.enter(some);
        let others = self.in_cold_blocks(in_turn);
        self.b.ins().jump(after, &arguments(&others.concat()));
        let mut merged =
            |parts: &Parts| parts.iter().map(|&part| self.b.append_block_param(after, self.type_of(part))).collect();
        let results = results.iter().map(&mut merged).collect();
        self.enter(after);
        results
    }

    fn load_scalar(&mut self, ty: Type, (base, offset): Address) -> ir::Value {
        let ins = self.b.ins();
        match ty {
            Type::U8 => ins.uload8(I32, PLAIN, base, offset),
            Type::I8 => ins.sload8(I32, PLAIN, base, offset),
            Type::U16 => ins.uload16(I32, PLAIN, base, offset),
            Type::I16 => ins.sload16(I32, PLAIN, base, offset),
            _ => ins.load(scalar_type(ty), PLAIN, base, offset),
        }
    }

    fn store_scalar(&mut self, ty: Type, (base, offset): Address, scalar: ir::Value) {
        match ty.bytes() {
            1 => self.b.ins().istore8(PLAIN, scalar, base, offset),
            2 => self.b.ins().istore16(PLAIN, scalar, base, offset),
            _ => self.b.ins().store(PLAIN, scalar, base, offset),
        };
    }

    fn load_scalars(&mut self, site: Site, first: ir::Value, count: usize) -> Vec<ir::Value> {
        (0..count as u32).map(|at| self.load_scalar(site.ty, (first, (at * site.per_index) as i32))).collect()
    }

    fn store_scalars(&mut self, site: Site, first: ir::Value, scalars: &[ir::Value]) {
        for (at, &scalar) in (0..).zip(scalars) {
            self.store_scalar(site.ty, (first, (at * site.per_index) as i32), scalar);
        }
    }

    /// `count` scalars that follow each other, for every lane.
    fn load_lanes(&mut self, site: Site, addresses: &Addresses, count: usize) -> Vec<Parts> {
        let (ty, side) = (site.ty, vector_type(site.ty).lane_count() as usize);
        let first_lanes = (0..self.options.width as usize).step_by(side);
        let mut loaded = vec![Parts::new(); count];
        match Walk::of(site, addresses, count) {
            Walk::AcrossLanes => {
                for (scalar, lane) in (0..count).flat_map(|scalar| first_lanes.clone().map(move |lane| (scalar, lane)))
                {
                    let address = self.address(site, addresses, lane, scalar);
                    loaded[scalar].push(self.load_vector(ty, address));
                }
            }
            Walk::InSquares => {
                for (scalar, lane) in
                    (0..count).step_by(side).flat_map(|at| first_lanes.clone().map(move |lane| (at, lane)))
                {
                    let rows = Parts::from_iter((lane..lane + side).map(|lane| {
                        let address = self.address(site, addresses, lane, scalar);
                        self.load_vector(ty, address)
                    }));
                    loaded[scalar..]
                        .iter_mut()
                        .zip(self.transpose(&rows))
                        .for_each(|(parts, column)| parts.push(column));
                }
            }
            Walk::OneByOne => {
                for (scalar, parts) in loaded.iter_mut().enumerate() {
                    *parts = self.gather(ty, |this, lane| {
                        let address = this.address(site, addresses, lane, scalar);
                        this.load_scalar(ty, address)
                    });
                }
            }
        }
        loaded
    }

    fn store_lanes(&mut self, site: Site, addresses: &Addresses, values: &[Parts]) {
        let (ty, side) = (site.ty, vector_type(site.ty).lane_count() as usize);
        match Walk::of(site, addresses, values.len()) {
            Walk::AcrossLanes => {
                for (scalar, parts) in values.iter().enumerate() {
                    for (at, &part) in parts.iter().enumerate() {
                        let address = self.address(site, addresses, at * side, scalar);
                        self.store_vector(ty, address, part);
                    }
                }
            }
            Walk::InSquares => {
                for at in 0..values[0].len() {
                    for (square, columns) in values.chunks(side).enumerate() {
                        let columns = Parts::from_iter(columns.iter().map(|parts| parts[at]));
                        for (lane, row) in (at * side..).zip(self.transpose(&columns)) {
                            let address = self.address(site, addresses, lane, square * side);
                            self.store_vector(ty, address, row);
                        }
                    }
                }
            }
            Walk::OneByOne => {
                for lane in 0..self.options.width as usize {
                    for (scalar, parts) in values.iter().enumerate() {
                        let (address, value) = (self.address(site, addresses, lane, scalar), self.lane(parts, lane));
                        self.store_scalar(ty, address, value);
                    }
                }
            }
        }
    }

    fn load_vector(&mut self, ty: Type, (base, offset): Address) -> ir::Value {
        match ty {
            Type::U16 => self.b.ins().uload16x4(PLAIN, base, offset),
            Type::I16 => self.b.ins().sload16x4(PLAIN, base, offset),
            Type::U8 | Type::I8 => {
                let word = self.b.ins().load(I32, PLAIN, base, offset);
                let words = self.b.ins().scalar_to_vector(I32X4, word);
                let bytes = self.view(I8X16, words);
                (0..2).fold(bytes, |narrow, _| self.widen(&[narrow], ty.is_signed())[0])
            }
            _ => self.b.ins().load(vector_type(ty), PLAIN, base, offset),
        }
    }

    fn store_vector(&mut self, ty: Type, (base, offset): Address, mut held: ir::Value) {
        if let size @ (1 | 2) = ty.bytes() as u8 {
            let low_bytes: [u8; 16] = std::array::from_fn(|at| (at as u8 / size * 4 + at as u8 % size) % 16);
            let packed = self.shuffle([held; 2], low_bytes);
            let packed = self.view(vector_type(if size == 1 { Type::U32 } else { Type::U64 }), packed);
            held = self.b.ins().extractlane(packed, 0);
        }
        self.b.ins().store(PLAIN, held, base, offset);
    }

    pub(super) fn atomic(&mut self, result: Value, op: AtomicOp, access: &Access, value: Value) {
        let (site, flags) = (self.site(access, result), MemFlags::trusted());
        let expected = if let AtomicOp::CompareExchange(expected) = op { expected } else { value };
        let old = self.for_each_lane(&[site.index, value, expected], &[site.ty], |this, lane| {
            let (address, ty, value) = (this.address_in_turn(site, &lane), scalar_type(site.ty), lane.operands[1]);
            let change = match (op, site.ty.is_signed()) {
                (AtomicOp::Load, _) => return vec![this.b.ins().atomic_load(ty, flags, address)],
                (AtomicOp::CompareExchange(_), _) => {
                    return vec![this.b.ins().atomic_cas(flags, address, lane.operands[2], value)];
                }
                (AtomicOp::Swap, _) => AtomicRmwOp::Xchg,
                (AtomicOp::Add, _) => AtomicRmwOp::Add,
                (AtomicOp::Min, true) => AtomicRmwOp::Smin,
                (AtomicOp::Min, false) => AtomicRmwOp::Umin,
                (AtomicOp::Max, true) => AtomicRmwOp::Smax,
                (AtomicOp::Max, false) => AtomicRmwOp::Umax,
                (AtomicOp::And, _) => AtomicRmwOp::And,
                (AtomicOp::Or, _) => AtomicRmwOp::Or,
                (AtomicOp::Xor, _) => AtomicRmwOp::Xor,
            };
            vec![this.b.ins().atomic_rmw(ty, flags, change, address, value)]
        });
        self.define(result, old.concat());
    }
}

/// The way through the scalars of all lanes that takes the fewest accesses.
enum Walk {
    /// The lanes' scalars are neighbours.
    AcrossLanes,
    /// Each lane's own scalars fill vectors, which are transposed.
    InSquares,
    OneByOne,
}

impl Walk {
    fn of(site: Site, addresses: &Addresses, count: usize) -> Self {
        let (size, side) = (site.ty.bytes(), vector_type(site.ty).lane_count() as usize);
        match *addresses {
            Addresses::Strided { bytes, .. } if bytes == size as i32 => Self::AcrossLanes,
            _ if site.per_lane == 0 && count.is_multiple_of(side) => Self::InSquares,
            _ => Self::OneByOne,
        }
    }
}
