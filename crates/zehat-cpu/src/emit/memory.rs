//! Loads, stores and atomics, which must leave alone the places of lanes that are not active.

use cranelift_codegen::ir::{AtomicRmwOp, InstBuilder, MemFlags};
use zehat_ir::*;

use super::addresses::{Addresses, Site};
use super::values::scalar_type;
use super::{Emitter, Parts, arguments};
use crate::analysis::Shape;

impl Emitter<'_> {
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
