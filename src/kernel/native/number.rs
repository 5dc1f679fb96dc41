//! What the operators need of each number.

use half::{bf16, f16};
use zehat_ir::{Constant, Type};

use super::Cx;
use super::builtin::Methods;
use super::shape::mismatch;
use super::transfer::Guarded;
use crate::FaultKind;
use crate::kernel::{AtomicElement, Scalar};

pub trait Number: Scalar + Methods {
    /// The type in which the op model combines and shows it.
    const MODEL: Type;

    /// The type itself, if it can be atomic.
    type Cell: AtomicElement;

    /// `divisor`, unless Rust would panic on dividing by it.
    #[inline(always)]
    unsafe fn divisor(self, _cx: Cx<Guarded>, divisor: Self) -> Self {
        divisor
    }

    /// `mul_add`, where the processor is known to have an instruction for it.
    #[inline(always)]
    unsafe fn fused(self, factor: Self, addend: Self) -> Self {
        self.mul_add(factor, addend)
    }

    fn and(self, _other: Self) -> Self {
        mismatch()
    }

    fn or(self, _other: Self) -> Self {
        mismatch()
    }

    fn xor(self, _other: Self) -> Self {
        mismatch()
    }

    fn shift_left(self, _count: u32) -> Self {
        mismatch()
    }

    fn shift_right(self, _count: u32) -> Self {
        mismatch()
    }

    /// The value of an integer.
    #[inline(always)]
    fn wide(self) -> i128 {
        if const { Self::MODEL.is_signed() } { self.cast::<i64>() as i128 } else { self.__to_word() as i128 }
    }

    #[inline(always)]
    fn constant(self) -> Constant {
        let bits = if const { is_half::<Self>() } { self.cast::<f32>().to_bits().into() } else { self.__to_word() };
        Constant::from_bits(Self::MODEL, bits)
    }

    /// From the bits of a [`Self::constant`].
    #[inline(always)]
    fn from_constant(bits: u64) -> Self {
        if const { is_half::<Self>() } { f32::from_bits(bits as u32).cast() } else { Self::__from_word(bits) }
    }
}

const fn is_half<N: Number>() -> bool {
    size_of::<N>() == 2 && !N::__IS_INT
}

macro_rules! ints {
    ($($ty:ty: $model:ident in $cell:ty),*) => {$(
        impl Number for $ty {
            const MODEL: Type = Type::$model;
            type Cell = $cell;

            #[inline(always)]
            unsafe fn divisor(self, cx: Cx<Guarded>, divisor: Self) -> Self {
                if divisor == 0 {
                    cx.fault(FaultKind::DivisionByZero)
                } else if <$ty>::MIN != 0 && self == <$ty>::MIN && divisor == !0 {
                    cx.fault(FaultKind::DivisionOverflow)
                }
                divisor
            }

            #[inline(always)]
            fn and(self, other: Self) -> Self {
                self & other
            }

            #[inline(always)]
            fn or(self, other: Self) -> Self {
                self | other
            }

            #[inline(always)]
            fn xor(self, other: Self) -> Self {
                self ^ other
            }

            #[inline(always)]
            fn shift_left(self, count: u32) -> Self {
                self.wrapping_shl(count)
            }

            #[inline(always)]
            fn shift_right(self, count: u32) -> Self {
                self.wrapping_shr(count)
            }
        }
    )*};
}

ints!(i8: I8 in u32, i16: I16 in u32, i32: I32 in i32, i64: I64 in i64, isize: I64 in isize);
ints!(u8: U8 in u32, u16: U16 in u32, u32: U32 in u32, u64: U64 in u64, usize: U64 in usize);

macro_rules! floats {
    ($($ty:ty: $model:ident in $cell:ty $(, $instruction:literal)?;)*) => {$(
        impl Number for $ty {
            const MODEL: Type = Type::$model;
            type Cell = $cell;

            $(
                /// rustc would make a call, unless the whole function were compiled for such processors alone.
                #[cfg(all(target_arch = "x86_64", not(target_feature = "fma")))]
                #[inline(always)]
                unsafe fn fused(self, factor: Self, mut sum: Self) -> Self {
                    std::arch::asm!(
                        concat!($instruction, " {}, {}, {}"),
                        inout(xmm_reg) sum, in(xmm_reg) self, in(xmm_reg) factor,
                        // Were it `pure`, it might be run ahead of the test for the instruction.
                        options(nomem, nostack, preserves_flags),
                    );
                    sum
                }
            )?
        }
    )*};
}

floats! {
    f16: F32 in u32;
    bf16: F32 in u32;
    f32: F32 in f32, "vfmadd231ss";
    f64: F64 in f64, "vfmadd231sd";
}

/// Whether [`Number::fused`] may be called.
pub fn can_fuse() -> bool {
    #[cfg(target_arch = "x86_64")]
    return is_x86_feature_detected!("fma");
    #[cfg(not(target_arch = "x86_64"))]
    true
}
