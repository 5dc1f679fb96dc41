//! `send.dc0`: the older data port, which `dg2`, `mtl` and `pvc` still use for arguments, spills and some buffers.

use super::load_store::Shape;
use super::space::Surfaces;
use super::{Message, Port, Space, little_endian, part, part_mut};
use crate::stop::{Result, stop};

const SCRATCH_INDEX: u32 = 251;
const BINDLESS_INDEX: u32 = 252;
/// What `send.ugm` calls each: and, or, xor, store, inc, dec, add, sub, smax, smin, umax, umin and cas. It has no 0.
const ATOMIC_OPERATIONS: [u32; 16] = [0, 24, 25, 26, 11, 8, 9, 12, 13, 0, 15, 14, 17, 16, 18, 0];

impl Message<'_> {
    pub(super) fn data_cache(&mut self, mut port: Port) -> Result<()> {
        if self.field(18, 1) == 1 {
            return self.spill(&mut port);
        }
        let kind = self.field(14, 4);
        if kind == 7 {
            return Ok(());
        }
        let space = self.surface(&port)?;
        match kind {
            0 | 1 | 8 => {
                let Some(&length) = [16, 16, 32, 64, 128, 256].get(self.field(8, 3) as usize) else {
                    stop!("the block is too long")
                };
                let address = u64::from(self.header(2)?) * if kind == 1 { 1 } else { 16 };
                match kind {
                    8 => port.write(space, address, part(self.stored(self.register_bytes), 0, length)?),
                    _ => port.read(
                        space,
                        address,
                        part_mut(self.response, if self.field(8, 3) == 1 { 16 } else { 0 }, length)?,
                    ),
                }
            }
            3 | 11 => self.scattered(space, 4, 4, kind == 11, &mut port),
            4 | 12 => self.scattered(space, 1, 1 << self.field(10, 2), kind == 12, &mut port),
            _ => stop!("messages of type {kind} to the data cache are not simulated"),
        }
    }

    /// All that `send.dc1` is simulated for. Debian 12's compiler has it where all lanes update one integer.
    pub(super) fn older_atomic(&mut self, mut port: Port) -> Result<()> {
        let (space, address_bytes, element) = match self.field(14, 5) {
            0x02 => (self.surface(&port)?, 4, 4),
            0x12 => (Space::Global, 8, 4 << self.field(12, 1)),
            kind => stop!("messages of type {kind} to the second data cache are not simulated"),
        };
        let component_step = self.payload_bytes(element);
        let shape = Shape { space, address_bytes, offset: 0, element, slot: element, component_step };
        self.update(&shape, ATOMIC_OPERATIONS[self.field(8, 4) as usize], &mut port)
    }

    fn surface(&self, port: &Port) -> Result<Space> {
        match self.field(0, 8) {
            SCRATCH_INDEX => Surfaces::scratch(self.extended),
            BINDLESS_INDEX => port.outside.surfaces.by_handle(self.extended),
            index => port.outside.surfaces.by_index(index),
        }
    }

    /// Each lane has an address in units of `unit`, and `length` bytes in a dword.
    fn scattered(&mut self, space: Space, unit: u64, length: usize, is_store: bool, port: &mut Port) -> Result<()> {
        let (header, base) = if self.field(19, 1) == 1 { (self.register_bytes, self.header(2)?) } else { (0, 0) };
        let data = self.stored(header + (4 * self.channels).next_multiple_of(self.register_bytes));
        for lane in self.lanes() {
            let address =
                u64::from(base.wrapping_add(little_endian(part(self.request, header + 4 * lane, 4)?) as u32)) * unit;
            match is_store {
                true => port.write(space, address, part(data, 4 * lane, length)?)?,
                false => port.read(space, address, part_mut(self.response, 4 * lane, length)?)?,
            }
        }
        Ok(())
    }

    /// Whole registers to or from scratch. Each dword belongs to a channel, and moves only if that is enabled.
    fn spill(&mut self, port: &mut Port) -> Result<()> {
        let (start, length) = (u64::from(self.field(0, 12)) * 32, 32 << self.field(12, 2));
        let data = self.stored(self.register_bytes);
        for at in (0..length).step_by(4).filter(|at| self.enabled >> (at / 4 % self.channels) & 1 != 0) {
            match self.field(17, 1) {
                1 => port.write(Space::Scratch(0), start + at as u64, part(data, at, 4)?)?,
                _ => port.read(Space::Scratch(0), start + at as u64, part_mut(self.response, at, 4)?)?,
            }
        }
        Ok(())
    }
}
