//! Where memories are, and where each lane accesses one.

use std::mem::offset_of;

use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self, InstBuilder};
use zehat_ir::*;

use super::lanes::Lane;
use super::{Emitter, Parts};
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
pub(super) struct Site {
    pub ty: Type,
    pub start: ir::Value,
    pub index: Value,
    pub per_index: u32,
    pub per_lane: u32,
}

pub(super) type Address = (ir::Value, i32);

/// How to find each lane's address, when all can be accessed.
pub(super) enum Addresses {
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

    pub(super) fn site(&mut self, access: &Access, scalar: Value) -> Site {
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
    pub(super) fn address_in_turn(&mut self, site: Site, lane: &Lane) -> ir::Value {
        let address = self.element(site.start, lane.operands[0], site.per_index);
        if site.per_lane == 0 { address } else { self.element(address, lane.number, site.per_lane) }
    }

    /// The bytes from each lane's address to the next one's, if they are all alike.
    pub(super) fn stride(&self, site: Site) -> Option<i32> {
        let Shape::Linear(stride) = self.analysis.shapes.value(site.index) else { return None };
        let may_wrap = stride != 0 && self.options.huge_buffers && self.kernel.type_of(site.index) == Type::U32;
        (!may_wrap).then_some(stride * site.per_index as i32 + site.per_lane as i32)
    }

    pub(super) fn addresses(&mut self, site: Site) -> Addresses {
        let Some(bytes) = self.stride(site) else { return Addresses::Indices(self.vectors(site.index)) };
        let index = self.scalar(site.index);
        Addresses::Strided { first: self.element(site.start, index, site.per_index), bytes }
    }

    pub(super) fn address(&mut self, site: Site, addresses: &Addresses, lane: usize, scalar: usize) -> Address {
        let further = (scalar as u32 * site.per_index) as i32;
        match *addresses {
            Addresses::Strided { first, bytes } => (first, lane as i32 * bytes + further),
            Addresses::Indices(ref indices) => {
                let index = self.lane(indices, lane);
                (self.element(site.start, index, site.per_index), (lane as u32 * site.per_lane) as i32 + further)
            }
        }
    }
}
