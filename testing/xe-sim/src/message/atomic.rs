//! What each atomic operation leaves in memory.

use crate::instruction::Type;
use crate::stop::{Result, stop};
use crate::thread::{Exact, Mode};

/// The new value of an element of `bytes` bytes. `operand` reads the message's first or second value.
pub(super) fn apply(operation: u32, bytes: usize, old: u64, operand: impl Fn(usize) -> Result<u64>) -> Result<u64> {
    let spare = 64 - 8 * bytes as u32;
    let signed = |bits: &u64| (*bits as i64) << spare;
    let ty = [Type::F16, Type::F32, Type::F64][bytes / 4];
    let float = |bits| Mode::EXACT.decode(bits, ty);
    let rounded = |value: Exact| Mode::EXACT.encode(value, ty);
    Ok(match operation {
        8 => old.wrapping_add(1),
        9 => old.wrapping_sub(1),
        10 => old,
        11 => operand(0)?,
        12 => old.wrapping_add(operand(0)?),
        13 => old.wrapping_sub(operand(0)?),
        14 => std::cmp::min_by_key(old, operand(0)?, signed),
        15 => std::cmp::max_by_key(old, operand(0)?, signed),
        16 => old.min(operand(0)?),
        17 => old.max(operand(0)?),
        18 if old == operand(0)? => operand(1)?,
        19 => rounded(Exact::sum(float(old), float(operand(0)?))),
        20 => rounded(Exact::sum(float(old), -float(operand(0)?))),
        21 => rounded(float(old).min(float(operand(0)?)).into()),
        22 => rounded(float(old).max(float(operand(0)?)).into()),
        23 if float(old) == float(operand(0)?) => operand(1)?,
        18 | 23 => old,
        24 => old & operand(0)?,
        25 => old | operand(0)?,
        26 => old ^ operand(0)?,
        _ => stop!("messages with the operation {operation} are not simulated"),
    })
}
