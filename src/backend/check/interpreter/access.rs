//! Loads, stores and atomics.

use zehat_ir::*;

use super::Machine;
use super::memory::{read, write};
use super::races::Touch;
use super::report::unchecked;
use crate::{FaultKind, Result};

impl Machine<'_> {
    pub(super) fn load(&mut self, results: &[Value], access: &Access, items: &[usize]) -> Result<()> {
        let size = self.admit(access, results, Touch::Read, items)?;
        let (region, index) = (&self.regions[access.memory.index()], self.register(access.index));
        let (bytes, stride, cells) = (region.bytes(), region.item_stride, &mut self.cells[..]);
        for (part, result) in results.iter().enumerate() {
            let to = self.registers.values[result.index()];
            let mask = to.ty.mask();
            each!(item in items => {
                let byte = item * stride + (at!(cells, index, item) as usize + part) * size;
                cells[to.start + item] = read(bytes, byte, size) & mask;
            });
        }
        Ok(())
    }

    pub(super) fn store(&mut self, access: &Access, values: &[Value], items: &[usize]) -> Result<()> {
        let (size, index) = (self.admit(access, values, Touch::Write, items)?, self.register(access.index));
        let region = &mut self.regions[access.memory.index()];
        let (stride, bytes, cells) = (region.item_stride, region.bytes_mut(), &self.cells[..]);
        for (part, value) in values.iter().enumerate() {
            let from = self.registers.values[value.index()];
            each!(item in items => {
                let byte = item * stride + (at!(cells, index, item) as usize + part) * size;
                write(bytes, byte, size, at!(cells, from, item));
            });
        }
        Ok(())
    }

    pub(super) fn atomic(
        &mut self,
        result: Value,
        op: AtomicOp,
        access: &Access,
        value: Value,
        items: &[usize],
    ) -> Result<()> {
        let touch = if op == AtomicOp::Load { Touch::AtomicRead } else { Touch::AtomicWrite };
        let (size, to) = (self.admit(access, &[result], touch, items)?, self.register(result));
        each!(item in items => {
            let byte = self.constant(access.index, item).bits() as usize * size;
            let old = Constant::from_bits(to.ty, read(self.regions[access.memory.index()].bytes(), byte, size));
            let operand = self.constant(value, item);
            let combined = |combine| Some(eval::combine(combine, old, operand));
            let new = match op {
                AtomicOp::Load => None,
                AtomicOp::Swap => Some(operand),
                AtomicOp::CompareExchange(expected) => (old == self.constant(expected, item)).then_some(operand),
                AtomicOp::Add => combined(Combine::Add),
                AtomicOp::Min => combined(Combine::Min),
                AtomicOp::Max => combined(Combine::Max),
                AtomicOp::And => combined(Combine::And),
                AtomicOp::Or => combined(Combine::Or),
                AtomicOp::Xor => combined(Combine::Xor),
            };
            if let Some(new) = new {
                if self.rules.trap_nan && op == AtomicOp::Add && to.ty.is_float() && new.float().is_nan() {
                    return Err(self.nan(item, "fetch_add", &[old, operand]));
                }
                write(self.regions[access.memory.index()].bytes_mut(), byte, size, new.bits());
            }
            at!(self.cells, to, item) = old.bits();
        });
        Ok(())
    }

    /// Tests an access for range, alignment and races, and gives the size of its scalars.
    fn admit(&mut self, access: &Access, moved: &[Value], touch: Touch, items: &[usize]) -> Result<usize> {
        let (size, count) = (self.register(moved[0]).ty.bytes() as usize, moved.len());
        let (region, index) = (&self.regions[access.memory.index()], self.register(access.index));
        let (cells, len, align) = (&self.cells[..], region.size / size, access.align as usize);
        let limit = (len + 1).saturating_sub(count) as u64;
        each!(item in items => if at!(cells, index, item) >= limit {
            let start = at!(cells, index, item) as usize;
            let kind = match count {
                1 => FaultKind::index(start, len),
                _ => FaultKind::range(start, start.wrapping_add(count), len),
            };
            return Err(self.fault(item, if access.checked { kind } else { unchecked(kind) }));
        });
        if align > size {
            each!(item in items => {
                let start = at!(cells, index, item) as usize;
                if align > region.align || !(region.offset + start * size).is_multiple_of(align) {
                    let name = &self.kernel.memories[access.memory].name;
                    return Err(self.undefined(item, format!("index {start} of `{name}` is not aligned to {align} bytes")));
                }
            });
        }
        if let Some(shadow) = &mut self.regions[access.memory.index()].shadow {
            let stamp = self.clock.stamp(self.location);
            each!(item in items => {
                let byte = at!(cells, index, item) as usize * size;
                if let Some(race) = shadow.touch(byte, count * size, touch, stamp, item) {
                    return Err(self.race(item, access.memory, touch, race));
                }
            });
        }
        Ok(size)
    }
}
