//! Float arithmetic. The `math` functions are correctly rounded here; the hardware's last bits are not documented.

use super::{Exact, Step, Thread, choose};
use crate::instruction::{Condition, Operand, Operation};
use crate::stop::{Result, stop};

impl Thread {
    /// The commonest instructions, in the host's own `f32` arithmetic.
    pub(super) fn single(&mut self, step: Step) -> Result<u32> {
        let Step { compute, channels, .. } = step;
        let mut sources = [[0f32; 32]; 3];
        for (source, values) in compute.sources.iter().zip(&mut sources) {
            let (kept, flipped) = (u32::MAX >> u32::from(source.absolute), u32::from(source.negated) << 31);
            let modified = |bytes| f32::from_bits(u32::from_le_bytes(bytes) & kept ^ flipped);
            self.registers.gather(source, &mut values[..channels], modified);
        }
        let [first, second, third] = &mut sources;
        let values = &mut first[..channels];
        match (compute.operation, compute.condition) {
            (Operation::Cmp, Some((condition, _))) => return self.write_truth(step, condition.test(values, second)),
            (Operation::Add, _) => values.iter_mut().zip(second).for_each(|(a, b)| *a += *b),
            (Operation::Mul, _) => values.iter_mut().zip(second).for_each(|(a, b)| *a *= *b),
            (Operation::Mad, _) => add_products(values, &second[..channels], &third[..channels]),
            _ => stop!("a comparison has no condition"),
        }
        self.registers.scatter(&compute.destination, values, step.enabled, f32::to_le_bytes).map(|()| 0)
    }

    fn read_floats(&self, source: &Operand, values: &mut [f64]) {
        let (mode, sign) = (self.mode(), 1u64 << (source.ty.bits() - 1));
        let (cleared, flipped) = (sign * u64::from(source.absolute), sign * u64::from(source.negated));
        self.registers.read(source, values, |bits| mode.decode(bits as u64 & !cleared ^ flipped, source.ty));
    }

    pub(super) fn float(&mut self, step: Step) -> Result<u32> {
        use Operation::*;
        let Step { compute, channels, .. } = step;
        let mut sources = [[0f64; 32]; 3];
        for (source, values) in compute.sources.iter().zip(&mut sources) {
            self.read_floats(source, &mut values[..channels]);
        }
        let [first, second, third] = &mut sources;
        let first = &mut first[..channels];
        let operation: fn(f64, f64, f64) -> Exact =
            match (compute.operation, compute.condition.map(|(condition, _)| condition)) {
                (Cmp, Some(condition)) => return self.write_truth(step, condition.test(first, second)),
                (Sel, None) => {
                    choose(step.chosen, first, second);
                    |a, _, _| a.into()
                }
                (Csel, Some(condition)) => {
                    choose(condition.test(third, &[0.0; 32]), first, second);
                    |a, _, _| a.into()
                }
                // Only these two prefer a number to a NaN, as vISA's `foldCmpSel` explains.
                (Sel, Some(Condition::Less)) => |a, b, _| least(a, b).into(),
                (Sel, Some(Condition::GreaterOrEqual)) => |a, b, _| (-least(-a, -b)).into(),
                (Sel, Some(condition)) => {
                    choose(condition.test(first, second), first, second);
                    |a, _, _| a.into()
                }
                (Mov, _) => |a, _, _| a.into(),
                (Add, _) => |a, b, _| Exact::sum(a, b),
                (Mul, _) => |a, b, _| Exact::product(a, b),
                (Mad, _) => Exact::fused,
                (Rndd, _) => |a, _, _| a.floor().into(),
                (Rndu, _) => |a, _, _| a.ceil().into(),
                (Rnde, _) => |a, _, _| a.round_ties_even().into(),
                (Rndz, _) => |a, _, _| a.trunc().into(),
                (Frc, _) => |a, _, _| Exact::sum(a, -a.floor()),
                (Inv, _) => |a, _, _| a.recip().into(),
                (Sqrt, _) => |a, _, _| a.sqrt().into(),
                (Rsqrt, _) => |a, _, _| a.sqrt().recip().into(),
                (Exp, _) => |a, _, _| a.exp2().into(),
                (Log, _) => |a, _, _| a.log2().into(),
                (Sin, _) => |a, _, _| a.sin().into(),
                (Cos, _) => |a, _, _| a.cos().into(),
                // These give the final result and say so, which skips the `madm` steps that would refine an estimate.
                (Invm, Some(Condition::EarlyOut)) => |a, b, _| (a / b).into(),
                (Rsqtm, Some(Condition::EarlyOut)) => |a, _, _| a.sqrt().into(),
                (other, condition) => stop!("`{other:?}` with the condition {condition:?} is not simulated for floats"),
            };
        let mut results = [Exact::default(); 32];
        for (channel, result) in results[..channels].iter_mut().enumerate() {
            *result = operation(first[channel], second[channel], third[channel]);
        }
        self.write_floats(step, &results[..channels])
    }

    pub(super) fn write_floats(&mut self, step: Step, results: &[Exact]) -> Result<u32> {
        use Operation::*;
        let (compute, ty) = (step.compute, step.compute.destination.ty);
        let is_math = matches!(compute.operation, Inv | Sqrt | Rsqrt | Exp | Log | Sin | Cos);
        let mode = if is_math { self.mode().to_nearest() } else { self.mode() };
        let convert = |result: Exact| match result.nearest {
            value if !ty.is_float() => mode.to_integer(value, ty),
            value if compute.saturate && value >= 1.0 => mode.encode(1.0.into(), ty),
            value if compute.saturate && (value <= 0.0 || value.is_nan()) => 0,
            _ => mode.encode(result, ty),
        };
        let holds = compute.condition.map_or(0, |(condition, _)| {
            let mut rounded = [0.0; 32];
            for (rounded, &result) in rounded.iter_mut().zip(results) {
                *rounded = if ty.is_float() { mode.decode(convert(result), ty) } else { result.nearest.trunc() };
            }
            condition.test(&rounded, &[0.0; 32])
        });
        self.registers.write(&compute.destination, results, step.enabled, convert).map(|()| holds)
    }
}

/// Prefers a number to a NaN, and -0 to 0.
fn least(a: f64, b: f64) -> f64 {
    if a.is_nan() || !b.is_nan() && b.total_cmp(&a).is_lt() { b } else { a }
}

/// `mul_add` on each, which without a target feature would be a call for each.
fn add_products(sums: &mut [f32], a: &[f32], b: &[f32]) {
    let (mut results, mut is_doubtful) = ([0.0; 32], false);
    for (((result, &sum), &a), &b) in results.iter_mut().zip(&*sums).zip(a).zip(b) {
        // The product is exact. Rounding the sum twice can only go wrong halfway between two `f32`, or among denormals.
        let wide = f64::from(a) * f64::from(b) + f64::from(sum);
        *result = wide as f32;
        is_doubtful |=
            (wide.to_bits() as u32 & 0x1fff_ffff == 0x1000_0000) | (result.abs() <= f32::MIN_POSITIVE) & (wide != 0.0);
    }
    match is_doubtful {
        true => sums.iter_mut().zip(a).zip(b).for_each(|((sum, a), b)| *sum = a.mul_add(*b, *sum)),
        false => sums.copy_from_slice(&results[..sums.len()]),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn products_are_added_with_one_rounding() {
        // Each product falls just short of half the sum's last place, by less than an `f64` of the sum can show.
        for (sum, half_a_place) in [(1f32.next_up(), -24), (f32::from_bits(0x0040_0001), -150)] {
            let scale = 2f32.powi(half_a_place / 2);
            let (a, b) = ((1.0 + f32::EPSILON) * scale, (1.0 - f32::EPSILON) * scale);
            assert_ne!((f64::from(a) * f64::from(b) + f64::from(sum)) as f32, sum);
            let mut sums = [sum, 1.0];
            add_products(&mut sums, &[a, 2.0], &[b, 3.0]);
            assert_eq!(sums, [sum, 7.0]);
        }
    }
}
