//! Moves scalars between memory and registers, for one lane or for all, in the fewest accesses.

use cranelift_codegen::ir::types::{I8X16, I32, I32X4};
use cranelift_codegen::ir::{self, InstBuilder};
use zehat_ir::Type;

use super::addresses::{Address, Addresses, Site};
use super::values::{scalar_type, vector_type};
use super::{Emitter, PLAIN, Parts};

impl Emitter<'_> {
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

    pub(super) fn load_scalars(&mut self, site: Site, first: ir::Value, count: usize) -> Vec<ir::Value> {
        (0..count as u32).map(|at| self.load_scalar(site.ty, (first, (at * site.per_index) as i32))).collect()
    }

    pub(super) fn store_scalars(&mut self, site: Site, first: ir::Value, scalars: &[ir::Value]) {
        for (at, &scalar) in (0..).zip(scalars) {
            self.store_scalar(site.ty, (first, (at * site.per_index) as i32), scalar);
        }
    }

    /// `count` scalars that follow each other, for every lane.
    pub(super) fn load_lanes(&mut self, site: Site, addresses: &Addresses, count: usize) -> Vec<Parts> {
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

    pub(super) fn store_lanes(&mut self, site: Site, addresses: &Addresses, values: &[Parts]) {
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
