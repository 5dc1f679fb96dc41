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
pub(super) struct Shape {
    pub space: Space,
    pub address_bytes: usize,
    pub offset: i64,
    /// The bytes of an element in memory, and in a register.
    pub element: usize,
    pub slot: usize,
    /// The bytes from a component of a vector to the next, in the registers.
    pub component_step: usize,
}

impl Shape {
    fn vector_alignment(&self) -> usize {
        self.element.min(4)
    }
}

/// The first `count` of each array belong to the enabled lanes.
struct Targets {
    count: usize,
    lanes: [u8; 32],
    addresses: [u64; 32],
}

impl Targets {
    fn addresses(&self) -> &[u64] {
        &self.addresses[..self.count]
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
                let address = self.address(&shape)?;
                port.read(shape.space, address, part_mut(self.response, 0, length * shape.element)?)
            }
            STORE if is_transposed => {
                let data = part(self.stored(self.register_bytes), 0, length * shape.element)?;
                port.write(shape.space, self.address(&shape)?, data)
            }
            LOAD => self.transfer(&shape, u64::MAX >> (64 - length), Access::Read, &mut port),
            STORE => self.transfer(&shape, u64::MAX >> (64 - length), Access::Write, &mut port),
            LOAD_SOME => self.transfer(&shape, self.field(12, 4).into(), Access::Read, &mut port),
            STORE_SOME => self.transfer(&shape, self.field(12, 4).into(), Access::Write, &mut port),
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
    pub(super) fn payload_bytes(&self, slot: usize) -> usize {
        (self.channels.max(self.register_bytes / 4) * slot).next_multiple_of(self.register_bytes)
    }

    /// What is to be stored, which follows so many bytes of addresses unless it has registers of its own.
    pub(super) fn stored(&self, address_bytes: usize) -> &'a [u8] {
        if self.data.is_empty() { self.request.get(address_bytes..).unwrap_or(&[]) } else { self.data }
    }

    /// The enabled lanes with their addresses, each of which must be a multiple of `alignment`.
    #[inline]
    fn targets(&self, shape: &Shape, channels: usize, alignment: usize) -> Result<Targets> {
        fn decode<const N: usize>(request: &[u8], offset: i64, addresses: &mut [u64]) {
            for (address, bytes) in addresses.iter_mut().zip(request.as_chunks::<N>().0) {
                *address = little_endian(bytes).wrapping_add_signed(offset) & u64::MAX >> (64 - 8 * N);
            }
        }
        let request = part(self.request, 0, channels * shape.address_bytes)?;
        let mut targets =
            Targets { count: channels, lanes: std::array::from_fn(|lane| lane as u8), addresses: [0; 32] };
        match shape.address_bytes {
            8 => decode::<8>(request, shape.offset, &mut targets.addresses),
            4 => decode::<4>(request, shape.offset, &mut targets.addresses),
            _ => decode::<2>(request, shape.offset, &mut targets.addresses),
        }
        if (self.enabled.trailing_ones() as usize) < channels {
            targets.count = 0;
            for lane in set_bits(self.enabled.into()).take_while(|&lane| lane < channels) {
                (targets.lanes[targets.count], targets.addresses[targets.count]) =
                    (lane as u8, targets.addresses[lane]);
                targets.count += 1;
            }
        }
        if alignment > 1
            && let Some(address) = targets.addresses().iter().find(|&address| address & (alignment as u64 - 1) != 0)
        {
            stop!(
                "the address {address:#x} is not aligned for a vector or an atomic of {}-byte elements",
                shape.element
            );
        }
        Ok(targets)
    }

    /// The one address of a transposed message.
    fn address(&self, shape: &Shape) -> Result<u64> {
        Ok(self.targets(shape, 1, shape.vector_alignment())?.addresses[0])
    }

    /// `components` has a bit for each element from a lane's address on that the message moves.
    fn transfer(&mut self, shape: &Shape, components: u64, access: Access, port: &mut Port) -> Result<()> {
        match (shape.element, shape.slot) {
            (1, 1) => self.transfer_elements::<1, 1>(shape, components, access, port),
            (1, _) => self.transfer_elements::<1, 4>(shape, components, access, port),
            (2, 2) => self.transfer_elements::<2, 2>(shape, components, access, port),
            (2, _) => self.transfer_elements::<2, 4>(shape, components, access, port),
            (4, _) => self.transfer_elements::<4, 4>(shape, components, access, port),
            _ => self.transfer_elements::<8, 8>(shape, components, access, port),
        }
    }

    fn transfer_elements<const ELEMENT: usize, const SLOT: usize>(
        &mut self,
        shape: &Shape,
        components: u64,
        access: Access,
        port: &mut Port,
    ) -> Result<()> {
        let Some(last) = components.checked_ilog2() else { stop!("the message moves no component") };
        let count = components.count_ones() as usize;
        let targets = self.targets(shape, self.channels, if components == 1 { 1 } else { shape.vector_alignment() })?;
        let (addresses, sizes) = (targets.addresses(), ((last as usize + 1) * ELEMENT, count * ELEMENT));
        let register_bytes = (count - 1) * shape.component_step + self.channels * SLOT;
        let slot =
            |index: usize, place: usize| usize::from(targets.lanes[index]) + place * (shape.component_step / SLOT);
        if access == Access::Write {
            let data = self.stored(self.payload_bytes(shape.address_bytes));
            let slots = part(data, 0, register_bytes)?.as_chunks::<SLOT>().0;
            return port.access_each(shape.space, addresses, sizes, access, |index, bytes| {
                let elements = bytes.as_chunks_mut::<ELEMENT>().0;
                each_component(components, |place, element| {
                    elements[element].copy_from_slice(&slots[slot(index, place)][..ELEMENT]);
                });
            });
        }
        let slots = part_mut(self.response, 0, register_bytes)?.as_chunks_mut::<SLOT>().0;
        port.access_each(shape.space, addresses, sizes, access, |index, bytes| {
            each_component(components, |place, element| {
                let slot = &mut slots[slot(index, place)];
                *slot = [0; SLOT];
                slot[..ELEMENT].copy_from_slice(&bytes.as_chunks::<ELEMENT>().0[element]);
            });
        })
    }

    pub(super) fn update(&mut self, shape: &Shape, operation: u32, port: &mut Port) -> Result<()> {
        let data = self.stored(self.payload_bytes(shape.address_bytes));
        let targets = self.targets(shape, self.channels, shape.element)?;
        for (&address, lane) in targets.addresses().iter().zip(self.lanes()) {
            let operand =
                |place| part(data, place * shape.component_step + lane * shape.slot, shape.element).map(little_endian);
            let bytes = port.access(shape.space, address, shape.element, Access::Update)?;
            let old = little_endian(bytes);
            copy(bytes, &atomic::apply(operation, shape.element, old, operand)?.to_le_bytes()[..shape.element]);
            if !self.response.is_empty() {
                copy(part_mut(self.response, lane * shape.slot, shape.slot)?, &old.to_le_bytes()[..shape.slot]);
            }
        }
        Ok(())
    }
}

/// Gives `visit` the place of each component in the registers, and in memory.
#[inline(always)]
fn each_component(components: u64, mut visit: impl FnMut(usize, usize)) {
    match components {
        1 => visit(0, 0),
        _ => set_bits(components).enumerate().for_each(|(place, element)| visit(place, element)),
    }
}

fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}
