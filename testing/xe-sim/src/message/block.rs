//! 2D block messages, which move rectangles of a matrix in global memory.

use super::space::{Access, copy};
use super::{Message, Port, Space, part, part_mut, signed_bits};
use crate::stop::{Result, stop};

/// A surface and the blocks in it. Widths and `x` are in elements.
pub(super) struct Block {
    element: usize,
    base: u64,
    surface_width: i64,
    surface_height: i64,
    pitch: u64,
    x: i64,
    y: i64,
    width: usize,
    height: usize,
    /// How many blocks lie side by side.
    count: usize,
}

impl Block {
    /// The address of the part of a row that is inside the surface, and which of the block's columns that is.
    fn inside(&self, block: usize, row: usize) -> Option<(u64, std::ops::Range<usize>)> {
        let (x, y) = (self.x + (block * self.width) as i64, self.y + row as i64);
        let (first, end) = (x.max(0), (x + self.width as i64).min(self.surface_width));
        ((0..self.surface_height).contains(&y) && first < end).then(|| {
            let address = self.base.wrapping_add(y as u64 * self.pitch + first as u64 * self.element as u64);
            (address, (first - x) as usize..(end - x) as usize)
        })
    }
}

impl Message<'_> {
    /// Reads the header, and holds it to the rules of `SPV_INTEL_2d_block_io`.
    pub(super) fn block(&self, is_store: bool) -> Result<Block> {
        let element = 1usize << self.field(9, 2);
        let [width, height, count, _] = self.header(7)?.to_le_bytes().map(|less_one| usize::from(less_one) + 1);
        let size = |dword| self.header(dword).map(|less_one| u64::from(less_one) + 1);
        let (width_bytes, rows, pitch) = (size(2)?, size(3)?, size(4)?);
        let block = Block {
            element,
            base: u64::from(self.header(0)?) | u64::from(self.header(1)?) << 32,
            surface_width: (width_bytes / element as u64) as i64,
            surface_height: rows as i64,
            pitch,
            x: i64::from(self.header(5)? as i32) + signed_bits(self.offset_bits, 12, 10),
            y: i64::from(self.header(6)? as i32) + signed_bits(self.offset_bits, 22, 10),
            width,
            height,
            count,
        };
        let rules = [
            (block.base.is_multiple_of(64), "the base must be a multiple of 64"),
            // oneDNN stores to narrower surfaces, so the hardware has this rule only for loads.
            (is_store || width_bytes >= 64, "the surface must be at least 64 bytes wide"),
            (width_bytes.is_multiple_of(element.max(4) as u64), "the surface's width must be a multiple of 4 bytes"),
            (
                pitch.is_multiple_of(16) && pitch >= width_bytes,
                "the pitch must be a multiple of 16 and at least the width",
            ),
            (width_bytes.max(rows).max(pitch) <= 1 << 24, "the surface's sides must be at most 2^24"),
            (block.x * element as i64 % 4 == 0, "x must be a multiple of 4 bytes"),
            ((width * element).is_multiple_of(4), "the block's width must be a multiple of 4 bytes"),
            (
                height <= 32 && width * element * count <= if self.response.is_empty() && !is_store { 256 } else { 64 },
                "the blocks are too large",
            ),
        ];
        if let Some((_, rule)) = rules.iter().find(|(holds, _)| !holds) {
            stop!(
                "a 2D block breaks a rule: {rule}. It has base {:#x}, a surface of {width_bytes} bytes by {rows} rows, \
                 pitch {pitch}, x {}, y {}, and {count} of {width} by {height} elements of {element} bytes",
                block.base,
                block.x,
                block.y
            );
        }
        Ok(block)
    }

    pub(super) fn load_block(&mut self, port: &mut Port) -> Result<()> {
        let block = self.block(false)?;
        let Block { element, width, height, .. } = block;
        let (is_packed, is_transposed) = (self.field(7, 1) == 1, self.field(15, 1) == 1);
        // Packing puts a column's elements of several rows in one dword, as the matrix engine wants its right operand.
        let group = if is_packed { (4 / element).max(1) } else { 1 };
        let (row_step, column_step, elements) = match (is_transposed, is_packed) {
            (true, true) => stop!("a 2D block that is both transposed and packed is not simulated"),
            (true, false) => (1, height.next_power_of_two(), width * height.next_power_of_two()),
            (false, _) => {
                (width.next_power_of_two(), group, width.next_power_of_two() * height.next_multiple_of(group))
            }
        };
        let block_bytes = (elements * element).next_multiple_of(self.register_bytes);
        for index in 0..block.count {
            let registers = part_mut(self.response, index * block_bytes, block_bytes)?;
            registers.fill(0);
            for (row, (address, columns)) in (0..height).filter_map(|row| Some((row, block.inside(index, row)?))) {
                let bytes = port.access(Space::Global, address, columns.len() * element, Access::Read)?;
                let start = row / group * group * row_step + row % group;
                if column_step == 1 {
                    registers[(start + columns.start) * element..][..bytes.len()].copy_from_slice(bytes);
                    continue;
                }
                for (column, bytes) in columns.zip(bytes.chunks_exact(element)) {
                    copy(&mut registers[(start + column * column_step) * element..][..element], bytes);
                }
            }
        }
        Ok(())
    }

    pub(super) fn store_block(&mut self, port: &mut Port) -> Result<()> {
        let block = self.block(true)?;
        if block.count != 1 || block.height > 8 || self.field(7, 1) == 1 || self.field(15, 1) == 1 {
            stop!("a 2D store must be of one plain block of at most 8 rows");
        }
        let data = self.stored(self.register_bytes);
        for (row, (address, columns)) in (0..block.height).filter_map(|row| Some((row, block.inside(0, row)?))) {
            let start = (row * block.width.next_power_of_two() + columns.start) * block.element;
            port.write(Space::Global, address, part(data, start, columns.len() * block.element)?)?;
        }
        Ok(())
    }
}
