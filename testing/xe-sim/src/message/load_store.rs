//! Loads, stores and atomics on global and local memory: `send.ugm` and `send.slm`.

use super::space::{Access, Surfaces, copy};
use super::{Message, Port, Space, atomic, bits, little_endian, part, part_mut, signed_bits};
use crate::instruction::Unit;
use crate::stop::{Result, stop};

const LOAD: u32 = 0;
const LOAD_SOME: u32 = 2;
const LOAD_BLOCK: u32 = 3;
const STORE: u32 = 4;
const STORE_SOME: u32 = 6;
const STORE_BLOCK: u32 = 7;
const FENCE: u32 = 31;

/// Where a message goes, and how its elements lie in the registers.
struct Shape {
    space: Space,
    address_bytes: usize,
    offset: i64,
    /// The bytes of an element in memory, and in a register.
    element: usize,
    slot: usize,
    /// The bytes from a component of a vector to the next, in the registers.
    component_step: usize,
}

impl Shape {
    fn vector_alignment(&self) -> usize {
        self.element.min(4)
    }
}

impl<'a> Message<'a> {
    pub(super) fn load_store(&mut self, unit: Unit, mut port: Port) -> Result<()> {
        let operation = self.field(0, 6);
        match operation {
            FENCE => return Ok(()),
            LOAD | LOAD_SOME | LOAD_BLOCK if self.response.is_empty() => {
                port.outside.counts.prefetches += 1;
                return if operation == LOAD_BLOCK { self.block(false).map(drop) } else { Ok(()) };
            }
            LOAD_BLOCK => return self.load_block(&mut port),
            STORE_BLOCK => return self.store_block(&mut port),
            _ => {}
        }
        let shape = self.shape(unit, port.outside.surfaces)?;
        let length = [1, 2, 3, 4, 8, 16, 32, 64][self.field(12, 3) as usize];
        let is_transposed = self.field(15, 1) == 1;
        match operation {
            LOAD if is_transposed => {
                let address = self.address(&shape, 0, shape.vector_alignment())?;
                port.read(shape.space, address, part_mut(self.response, 0, length * shape.element)?)
            }
            STORE if is_transposed => {
                let data = part(self.stored(self.register_bytes), 0, length * shape.element)?;
                port.write(shape.space, self.address(&shape, 0, shape.vector_alignment())?, data)
            }
            LOAD => self.load(&shape, u64::MAX >> (64 - length), &mut port),
            STORE => self.store(&shape, u64::MAX >> (64 - length), &mut port),
            LOAD_SOME => self.load(&shape, self.field(12, 4).into(), &mut port),
            STORE_SOME => self.store(&shape, self.field(12, 4).into(), &mut port),
            _ => self.update(&shape, operation, &mut port),
        }
    }

    fn shape(&self, unit: Unit, surfaces: &Surfaces) -> Result<Shape> {
        let offset = self.offset_bits;
        let split_offset = signed_bits(offset, 19, 13) << 4 | i64::from(bits(offset, 12, 4));
        let (space, offset) = match (unit, self.field(29, 2)) {
            (Unit::Local, _) => (Space::Local, signed_bits(offset, 12, 20)),
            (_, 0) => (Space::Global, signed_bits(offset, 12, 20)),
            (_, 1) => (surfaces.by_handle(self.extended)?, split_offset),
            (_, 2) => (Surfaces::scratch(self.extended)?, split_offset),
            _ => (surfaces.by_index(self.extended >> 24)?, signed_bits(offset, 12, 12)),
        };
        let (element, slot) = match self.field(9, 3) {
            size @ 0..4 => (1 << size, 1 << size),
            4 => (1, 4),
            5 => (2, 4),
            size => stop!("elements of size code {size} are not simulated"),
        };
        let address_bytes = 1 << self.field(7, 2);
        Ok(Shape { space, address_bytes, offset, element, slot, component_step: self.payload_bytes(slot) })
    }

    /// The registers that a value of each lane takes. A narrow message is laid out like one of the usual width.
    fn payload_bytes(&self, slot: usize) -> usize {
        (self.channels.max(self.register_bytes / 4) * slot).next_multiple_of(self.register_bytes)
    }

    /// What is to be stored, which follows so many bytes of addresses unless it has registers of its own.
    pub(super) fn stored(&self, address_bytes: usize) -> &'a [u8] {
        if self.data.is_empty() { self.request.get(address_bytes..).unwrap_or(&[]) } else { self.data }
    }

    #[inline]
    fn address(&self, shape: &Shape, lane: usize, alignment: usize) -> Result<u64> {
        let base = little_endian(part(self.request, lane * shape.address_bytes, shape.address_bytes)?);
        let address = base.wrapping_add_signed(shape.offset) & u64::MAX >> (64 - 8 * shape.address_bytes);
        if address & (alignment as u64 - 1) != 0 {
            stop!(
                "the address {address:#x} is not aligned for a vector or an atomic of {}-byte elements",
                shape.element
            );
        }
        Ok(address)
    }

    /// `components` has a bit for each element from a lane's address on that the message moves.
    fn load(&mut self, shape: &Shape, components: u64, port: &mut Port) -> Result<()> {
        for lane in self.lanes() {
            let address = self.address(shape, lane, if components == 1 { 1 } else { shape.vector_alignment() })?;
            for (place, component) in set_bits(components).enumerate() {
                let slot = part_mut(self.response, place * shape.component_step + lane * shape.slot, shape.slot)?;
                if shape.slot != shape.element {
                    copy(slot, &[0; 4]);
                }
                port.read(
                    shape.space,
                    address.wrapping_add((component * shape.element) as u64),
                    &mut slot[..shape.element],
                )?;
            }
        }
        Ok(())
    }

    fn store(&mut self, shape: &Shape, components: u64, port: &mut Port) -> Result<()> {
        let data = self.stored(self.payload_bytes(shape.address_bytes));
        for lane in self.lanes() {
            let address = self.address(shape, lane, if components == 1 { 1 } else { shape.vector_alignment() })?;
            for (place, component) in set_bits(components).enumerate() {
                let element = part(data, place * shape.component_step + lane * shape.slot, shape.element)?;
                port.write(shape.space, address.wrapping_add((component * shape.element) as u64), element)?;
            }
        }
        Ok(())
    }

    fn update(&mut self, shape: &Shape, operation: u32, port: &mut Port) -> Result<()> {
        let data = self.stored(self.payload_bytes(shape.address_bytes));
        for lane in self.lanes() {
            let operand =
                |place| part(data, place * shape.component_step + lane * shape.slot, shape.element).map(little_endian);
            let bytes =
                port.access(shape.space, self.address(shape, lane, shape.element)?, shape.element, Access::Update)?;
            let old = little_endian(bytes);
            copy(bytes, &atomic::apply(operation, shape.element, old, operand)?.to_le_bytes()[..shape.element]);
            if !self.response.is_empty() {
                copy(part_mut(self.response, lane * shape.slot, shape.slot)?, &old.to_le_bytes()[..shape.slot]);
            }
        }
        Ok(())
    }
}

fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}
