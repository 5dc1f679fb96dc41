//! The matrix engine. How it rounds a sum of floats is not documented; here it does so once for each pair of products.

use std::array::from_fn;

use super::{Mode, State, Thread};
use crate::instruction::{Action, Code, Dpas, Instruction, Matrix, Type};
use crate::stop::{Result, stop};

/// The bytes of a row of the left matrix: eight dwords, one for each step of the engine.
const ROW_BYTES: usize = 32;
const MOST_ROWS: usize = 8;
const MOST_COLUMNS: usize = 16;

type Left = [u8; MOST_ROWS * ROW_BYTES];

/// Reads numbers into `values`. A sum of products of bytes is exact in an `f64` too.
fn decode(bytes: &[u8], ty: Type, values: &mut [f64]) {
    fn each<const N: usize>(bytes: &[u8], values: &mut [f64], convert: impl Fn([u8; N]) -> f64) {
        values.iter_mut().zip(bytes.as_chunks().0).for_each(|(value, &bytes)| *value = convert(bytes));
    }
    match ty {
        Type::U8 => each(bytes, values, |bytes| u8::from_le_bytes(bytes).into()),
        Type::I8 => each(bytes, values, |bytes| i8::from_le_bytes(bytes).into()),
        Type::U32 | Type::I32 => each(bytes, values, |bytes| i32::from_le_bytes(bytes).into()),
        Type::F32 => each(bytes, values, |bytes| f32::from_le_bytes(bytes).into()),
        Type::Bf16 => each(bytes, values, |[low, high]| f32::from_le_bytes([0, 0, low, high]).into()),
        _ => each(bytes, values, |bytes| Mode::EXACT.decode(u16::from_le_bytes(bytes).into(), Type::F16)),
    }
}

fn accumulate<const COLUMNS: usize, const PACKED: usize>(sums: &mut [f64], left: &[f64], right: &[f64]) {
    let steps = right.as_chunks::<PACKED>().0.as_chunks::<COLUMNS>().0;
    let rows = left.as_chunks::<PACKED>().0.as_chunks::<8>().0;
    for (step, right) in steps[..8].iter().enumerate() {
        // A register of the right matrix has, in the dword of each column, the elements for one step.
        let right: [[f64; COLUMNS]; PACKED] = from_fn(|part| from_fn(|column| right[column][part]));
        for (sums, row) in sums.as_chunks_mut::<COLUMNS>().0.iter_mut().zip(rows) {
            let left = row[step];
            for (column, sum) in sums.iter_mut().enumerate() {
                let dot =
                    (1..PACKED).fold(left[0] * right[0][column], |dot, part| dot + left[part] * right[part][column]);
                *sum = if PACKED == 2 { f64::from((*sum + dot) as f32) } else { *sum + dot };
            }
        }
    }
}

impl Thread {
    pub(super) fn own_left(&self, dpas: &Dpas) -> Left {
        let rows = if dpas.paired { dpas.rows.div_ceil(2) } else { dpas.rows };
        let mut left = [0; MOST_ROWS * ROW_BYTES];
        left[..rows * ROW_BYTES].copy_from_slice(&self.registers.from(dpas.left.at)[..rows * ROW_BYTES]);
        left
    }

    /// Runs the `dpasw` at which two fused threads wait. The first gives the upper rows of the left matrix.
    pub fn paired_product([first, second]: &mut [Self; 2], code: &Code) -> Result<()> {
        let instruction = code.at(first.address)?;
        let (Action::Dpas(dpas), true) = (&instruction.action, first.address == second.address) else {
            stop!("the other thread of the pair is at another `dpasw`, at {:#x}", second.address)
        };
        let (mut left, half) = (first.own_left(dpas), dpas.rows.div_ceil(2) * ROW_BYTES);
        left[half..2 * half].copy_from_slice(&second.own_left(dpas)[..half]);
        for thread in [first, second] {
            thread.product(instruction, dpas, &left)?;
            thread.address += instruction.length;
            thread.state = State::Running;
        }
        Ok(())
    }

    pub(super) fn product(&mut self, instruction: &Instruction, dpas: &Dpas, left_bytes: &Left) -> Result<()> {
        let is_sum = |matrix: Matrix| match dpas.left.ty {
            Type::U8 | Type::I8 => matches!(matrix.ty, Type::I32 | Type::U32) && dpas.right.ty.bytes() == 1,
            Type::F16 | Type::Bf16 => [Type::F32, dpas.left.ty].contains(&matrix.ty) && dpas.right.ty == dpas.left.ty,
            _ => false,
        };
        if !is_sum(dpas.sum) || !dpas.addend.is_none_or(is_sum) {
            stop!("the matrix engine is not simulated for these types");
        }
        let (columns, rows, packed) = (instruction.channels, dpas.rows, 4 / dpas.left.ty.bytes());
        let (mut left, mut right) = ([0.0; MOST_ROWS * ROW_BYTES], [0.0; MOST_COLUMNS * ROW_BYTES]);
        let mut sums = [0.0; MOST_ROWS * MOST_COLUMNS];
        let sums = &mut sums[..rows * columns];
        decode(left_bytes, dpas.left.ty, &mut left[..rows * 8 * packed]);
        decode(self.registers.from(dpas.right.at), dpas.right.ty, &mut right[..8 * columns * packed]);
        if let Some(addend) = dpas.addend {
            decode(self.registers.from(addend.at), addend.ty, sums);
        }

        match (columns, packed) {
            (8, 2) => accumulate::<8, 2>(sums, &left, &right),
            (8, _) => accumulate::<8, 4>(sums, &left, &right),
            (_, 2) => accumulate::<16, 2>(sums, &left, &right),
            _ => accumulate::<16, 4>(sums, &left, &right),
        }

        let (enabled, ty) = (self.enabled(instruction), dpas.sum.ty);
        let bytes = self.registers.span(dpas.sum.at, sums.len() * ty.bytes())?;
        if ty == Type::F32 && enabled == instruction.all_channels() {
            bytes.as_chunks_mut().0.iter_mut().zip(sums).for_each(|(bytes, sum)| *bytes = (*sum as f32).to_le_bytes());
            return Ok(());
        }
        for (index, &sum) in sums.iter().enumerate().filter(|(index, _)| enabled >> (index & (columns - 1)) & 1 != 0) {
            match ty {
                Type::F32 => bytes.as_chunks_mut().0[index] = (sum as f32).to_le_bytes(),
                Type::I32 | Type::U32 => bytes.as_chunks_mut().0[index] = (sum as i64 as u32).to_le_bytes(),
                _ => bytes.as_chunks_mut().0[index] = (Mode::EXACT.encode(sum.into(), ty) as u16).to_le_bytes(),
            }
        }
        Ok(())
    }
}
