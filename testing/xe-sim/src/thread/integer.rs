//! Integer arithmetic: each source is extended by its own type, and the result is cut to the destination's.

use std::num::Wrapping;
use std::ops::{Add, BitAnd, BitOr, BitXor, Mul, Neg, Not, Shl, Shr, Sub};

use super::{Exact, Lanes, Step, Thread, choose};
use crate::instruction::{Condition, Operand, Operation, Place, Region, Type, file};
use crate::launch::Negation;
use crate::stop::{Result, stop};

/// An integer with room for a result before it is cut.
pub(super) trait Wide:
    Copy
    + Default
    + Ord
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Neg<Output = Self>
    + Not<Output = Self>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Shl<usize, Output = Self>
    + Shr<usize, Output = Self>
{
    fn new(value: impl Into<i128>) -> Self;
    fn exact(self) -> i128;

    fn low(self) -> u64 {
        self.exact() as u64
    }

    /// The value that `ty` gives the low bits.
    fn cut(self, ty: Type) -> Self {
        let spare = 64 - ty.bits();
        match ty.is_signed() {
            true => Self::new((self.low() as i64) << spare >> spare),
            false => Self::new(self.low() << spare >> spare),
        }
    }
}

macro_rules! wide {
    ($($ty:ty)*) => {$(
        impl Wide for Wrapping<$ty> {
            fn new(value: impl Into<i128>) -> Self {
                Self(value.into() as $ty)
            }

            fn exact(self) -> i128 {
                self.0.into()
            }
        }
    )*};
}
wide!(i32 i64 i128);

impl Thread {
    fn read_integers<W: Wide>(&self, source: &Operand, values: &mut [W]) {
        self.registers.read(source, values, W::new);
        if source.ty == Type::U64 {
            values.iter_mut().for_each(|value| *value = W::new(value.low()));
        }
        if source.is_modified() {
            // The compiler relies on the negation of an unsigned source being negative.
            let wraps = self.negation == Negation::Wrapping && source.ty.is_signed();
            for value in values {
                let magnitude = if source.absolute { (*value).max(-*value) } else { *value };
                let signed = if source.negated { -magnitude } else { magnitude };
                let signed =
                    if wraps && source.negated && source.ty.bytes() >= 4 { signed.cut(source.ty) } else { signed };
                *value = if source.inverted { !signed } else { signed };
            }
        }
    }

    pub(super) fn integer<W: Wide>(&mut self, step: Step) -> Result<u32> {
        let Step { compute, channels, .. } = step;
        let mut sources = [[W::default(); 32]; 3];
        for (source, values) in compute.sources.iter().zip(&mut sources) {
            self.read_integers(source, &mut values[..channels]);
        }
        let [first, second, third] = &mut sources;
        let (values, second, third) = (&mut first[..channels], &second[..channels], &third[..channels]);
        let zeros = [W::default(); 32];
        match (compute.operation, compute.condition) {
            (Operation::Cmp, Some((condition, _))) => return self.write_truth(step, condition.test(values, second)),
            (Operation::Sel, Some((condition, _))) => choose(condition.test(values, second), values, second),
            (Operation::Sel, None) => choose(step.chosen, values, second),
            (Operation::Csel, Some((condition, _))) => choose(condition.test(third, &zeros), values, second),
            (Operation::Addc | Operation::Subb | Operation::Mach | Operation::Macl, _) => {
                self.through_accumulator(step, values, second)?;
            }
            _ => calculate(step, values, second, third)?,
        }
        self.write_integers(step, values)
    }

    /// The instructions that use the accumulator without naming it. Its channels lie as the destination's do.
    fn through_accumulator<W: Wide>(&mut self, step: Step, values: &mut [W], second: &[W]) -> Result<()> {
        let first = match step.compute.destination.place {
            Place::Direct { at, .. } if at >= file::GENERAL => (at - file::GENERAL) % self.registers.register_bytes / 4,
            _ => 0,
        };
        let Some(products) = self.products.get(first..first + step.channels) else {
            stop!("the accumulator is too short")
        };
        let mut kept = [0; 32];
        for (((value, &b), &product), kept) in values.iter_mut().zip(second).zip(products).zip(&mut kept) {
            let whole = || W::new(product) + ((*value * (b >> 16)) << 16);
            let (result, rest) = match step.compute.operation {
                Operation::Addc => (*value + b, (value.cut(Type::U32) + b.cut(Type::U32)) >> 32),
                Operation::Subb => (*value - b, W::new(value.cut(Type::U32) < b.cut(Type::U32))),
                Operation::Mach => (whole() >> 32, whole()),
                _ => (whole(), whole()),
            };
            (*value, *kept) = (result, rest.low());
        }
        if step.compute.operation == Operation::Macl {
            return Ok(());
        }
        let place = Place::Direct { at: file::ACCUMULATORS + 4 * first, region: Region::Line { step: 4 } };
        let accumulator = Operand { place, ty: Type::U32, ..step.compute.destination };
        self.registers.scatter(&accumulator, &kept[..step.channels], step.enabled, |bits| (bits as u32).to_le_bytes())
    }

    fn write_integers<W: Wide>(&mut self, step: Step, values: &mut [W]) -> Result<u32> {
        let (compute, destination) = (step.compute, &step.compute.destination);
        if destination.ty.is_float() {
            let mut exact = [Exact::default(); 32];
            exact.iter_mut().zip(&*values).for_each(|(exact, value)| *exact = Exact::integer(value.exact()));
            return self.write_floats(step, &exact[..step.channels]);
        }
        // Mesa has found that hardware tests the condition after saturating.
        if compute.saturate {
            let (least, greatest) = destination.ty.limits();
            values.iter_mut().for_each(|value| *value = W::new(value.exact().clamp(least, greatest)));
        }
        let holds = compute.condition.map_or(0, |(condition, _)| {
            let mut cut: Lanes<W> = [W::default(); 32];
            cut.iter_mut().zip(&*values).for_each(|(cut, value)| *cut = value.cut(destination.ty));
            let compared = if condition == Condition::Overflow { &*values } else { &[W::default(); 32] };
            condition.test(&cut[..step.channels], compared)
        });
        if let Place::Direct { at: at @ file::ACCUMULATORS..file::GENERAL, .. } = destination.place {
            let products = self.products.iter_mut().skip((at - file::ACCUMULATORS) / 4);
            for (channel, (product, value)) in products.zip(&*values).enumerate() {
                *product = if step.enabled >> channel & 1 == 0 { *product } else { value.low() as i64 };
            }
        }
        self.registers.write(destination, values, step.enabled, W::low).map(|()| holds)
    }
}

/// Replaces the first source in `values` by the result.
fn calculate<W: Wide>(step: Step, values: &mut [W], second: &[W], third: &[W]) -> Result<()> {
    use Operation::*;
    macro_rules! each {
        (|$a:pat_param $(, $b:pat_param $(, $c:pat_param)?)?| $result:expr) => {
            for ((value, &_b), &_c) in values.iter_mut().zip(second).zip(third) {
                let $a = *value;
                $(let $b = _b; $(let $c = _c;)?)?
                *value = $result;
            }
        };
    }
    let compute = step.compute;
    let ty = compute.sources[0].ty;
    let is_long = ty.bytes() == 8 || compute.destination.ty.bytes() == 8;
    let count = |count: W| (count.low() & if is_long { 63 } else { 31 }) as usize;
    let dword = |value: W| value.low() as u32;
    let rotated = |value: W, left: u64| {
        let (bits, left) = (value.low() & u64::MAX >> (64 - ty.bits()), left as u32 & (ty.bits() - 1));
        W::new(bits << left | bits.unbounded_shr(ty.bits() - left)).cut(ty)
    };
    match compute.operation {
        Mov => {}
        Add => each!(|a, b| a + b),
        Add3 => each!(|a, b, c| a + b + c),
        Avg => each!(|a, b| (a + b + W::new(1)) >> 1),
        Mul => each!(|a, b| a * b),
        Mad => each!(|a, b, c| a + b * c),
        Dp4a => {
            let byte = |value: W, source: usize, index: usize| {
                (value >> (8 * index)).cut(if compute.sources[source].ty.is_signed() { Type::I8 } else { Type::U8 })
            };
            each!(|a, b, c| (0..4).fold(a, |sum, index| sum + byte(b, 1, index) * byte(c, 2, index)));
        }
        And => each!(|a, b| a & b),
        Or => each!(|a, b| a | b),
        Xor => each!(|a, b| a ^ b),
        Not => each!(|a| !a),
        Bfn(table) => {
            let entries: [W; 8] = std::array::from_fn(|index| -W::new(table >> index & 1));
            let pick = |bits: W, clear: W, set: W| clear ^ ((clear ^ set) & bits);
            let by_two = |a, b, first: usize| {
                pick(b, pick(a, entries[first], entries[first + 1]), pick(a, entries[first + 2], entries[first + 3]))
            };
            each!(|a, b, c| pick(c, by_two(a, b, 0), by_two(a, b, 4)));
        }
        Shl => each!(|a, b| a << count(b)),
        Shr if ty.bytes() == 8 => each!(|a, b| W::new(a.low() >> count(b))),
        Shr => each!(|a, b| W::new(u64::from(dword(a)) >> count(b))),
        Asr => each!(|a, b| a >> count(b)),
        Rol if ty.bytes() == 4 => each!(|a, b| W::new(dword(a).rotate_left(dword(b))).cut(ty)),
        Rol => each!(|a, b| rotated(a, b.low())),
        Ror => each!(|a, b| rotated(a, b.low().wrapping_neg())),
        Lzd => each!(|a| W::new(dword(a).leading_zeros())),
        Fbl => each!(|a| W::new(if dword(a) == 0 { u32::MAX } else { dword(a).trailing_zeros() })),
        Fbh => each!(|a| {
            let bits = dword(if a < W::default() { !a } else { a });
            W::new(if bits == 0 { u32::MAX } else { bits.leading_zeros() })
        }),
        Cbit => each!(|a| W::new((a.low() & u64::MAX >> (64 - ty.bits())).count_ones())),
        Bfrev => each!(|a| W::new(dword(a).reverse_bits())),
        Bfe => each!(|width, offset, bits| {
            let (width, field) = (count(width), bits >> count(offset));
            let sign = if compute.sources[2].ty.is_signed() { W::new(1u32 << width >> 1) } else { W::default() };
            ((field & W::new((1u32 << width) - 1)) ^ sign) - sign
        }),
        Bfi1 => each!(|width, offset| W::new((1u32 << count(width)) - 1) << count(offset)),
        Bfi2 => each!(|mask, field, rest| (field << dword(mask).trailing_zeros() as usize) & mask | rest & !mask),
        other => stop!("`{other:?}` is not simulated for integers"),
    }
    Ok(())
}
