//! The product of packed panels in AVX2, whose vectors are twice as wide as Cranelift's.
//!
//! It stands in for the kernel `gemm_packed` with one lane, takes that kernel's arguments, and gives its bits.

use std::ops::Mul;
use std::slice;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use zehat_ir::Type;

use super::pieces::{self, Spreader};
use crate::Result;
use crate::backend::HostProgram;
use crate::backend::host::{HostArgument, HostLaunch};

const ROWS: usize = 6;
const COLUMNS: usize = 16;

/// Whether this processor has it, for floats.
pub(crate) fn has_panel_product() -> bool {
    #[cfg(target_arch = "x86_64")]
    return is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma");
    #[cfg(not(target_arch = "x86_64"))]
    false
}

pub(super) struct PanelProduct {
    ty: Type,
    spreader: Spreader,
}

impl PanelProduct {
    pub(super) fn for_program(program: &HostProgram) -> Option<Self> {
        let (_, left) = program.plan.source().memories.iter().next().filter(|_| program.multiplies_panels)?;
        let ty = left.storage.scalar_type().filter(|ty| ty.is_float() && has_panel_product())?;
        Some(Self { ty, spreader: Spreader::default() })
    }

    /// # Safety
    ///
    /// As for `Executor::run`.
    pub(super) unsafe fn run(&self, launch: &HostLaunch, stop: &AtomicBool) -> Result<()> {
        let [across, down, batches] = launch.global_size;
        self.spreader.run(across * down * batches, &|pieces| {
            for unit in pieces.flatten() {
                if stop.load(Relaxed) {
                    return Err(pieces::stopped());
                }
                let id = [unit % across, unit / across % down, unit / across / down].map(|id| id as usize);
                let block = if self.ty == Type::F32 { block::<f32> } else { block::<f64> };
                // SAFETY: the caller's promise. The processor was tested, and each block is given out once.
                unsafe { block(&launch.arguments, id) };
            }
            Ok(())
        })
    }
}

/// # Safety
///
/// The processor has the product. The buffers are valid and hold `S`. Nothing writes to the factors, or uses this
/// block of the result.
#[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2,fma"))]
unsafe fn block<S: Float>(arguments: &[HostArgument], [x, y, batch]: [usize; 3]) {
    use HostArgument::{Buffer, Scalar};
    let [a, b, (c, c_len)] = [0, 1, 2].map(|at| match arguments[at] {
        Buffer { address, bytes } => (address.cast::<S>(), bytes / size_of::<S>()),
        _ => unreachable!("the matrices come first"),
    });
    let [a_batch, b_batch, rows, columns, row_stride, batch_stride, k, alpha, beta] = std::array::from_fn(|at| {
        if let Scalar(bits) = arguments[3 + at] { bits as usize } else { unreachable!("scalars follow") }
    });
    let ((top, left), alpha, beta) = ((x * ROWS, y * COLUMNS), S::of_bits(alpha), S::of_bits(beta));
    // SAFETY: the caller's promise.
    let [a, b] = [a, b].map(|(address, len)| unsafe { slice::from_raw_parts(address, len) });
    let (a, b) = (&a[batch * a_batch + top * k..][..ROWS * k], &b[batch * b_batch + left * k..][..COLUMNS * k]);

    let mut sums = [[S::default(); COLUMNS]; ROWS];
    for first in (0..COLUMNS).step_by(64 / size_of::<S>()).filter(|_| k > 0) {
        // SAFETY: the panels are `k` deep, and these 64 bytes of each row lie within it.
        unsafe { S::multiply(a.as_ptr(), b[first..].as_ptr(), k, sums.as_flattened_mut()[first..].as_mut_ptr()) };
    }
    for (row, sums) in (top..rows).zip(&sums) {
        let (start, len) = (batch * batch_stride + row * row_stride + left, COLUMNS.min(columns - left));
        assert!(start <= c_len && len <= c_len - start, "`gemm` has checked its sizes");
        // SAFETY: it lies in the buffer, and in this block.
        for (old, &sum) in unsafe { slice::from_raw_parts_mut(c.add(start), len) }.iter_mut().zip(sums) {
            *old = if beta == S::default() { alpha * sum } else { beta.mul_add(*old, alpha * sum) };
        }
    }
}

trait Float: Copy + Default + PartialEq + Mul<Output = Self> {
    fn of_bits(bits: usize) -> Self;
    fn mul_add(self, factor: Self, term: Self) -> Self;

    /// Computes 64 bytes of each row of `sums`, whose rows are as long as those of `b`. It is assembly so that a debug
    /// build is as quick.
    ///
    /// # Safety
    ///
    /// The processor has the product, `depth` is not zero, and the panels are that deep.
    unsafe fn multiply(a: *const Self, b: *const Self, depth: usize, sums: *mut Self);
}

macro_rules! floats {
    ($($float:ident $letter:literal,)*) => {$(
        impl Float for $float {
            fn of_bits(bits: usize) -> Self {
                Self::from_bits(bits as _)
            }

            #[inline(always)]
            fn mul_add(self, factor: Self, term: Self) -> Self {
                Self::mul_add(self, factor, term)
            }

            #[cfg(target_arch = "x86_64")]
            unsafe fn multiply(a: *const Self, b: *const Self, depth: usize, sums: *mut Self) {
                // SAFETY: the caller's promise. Every vector register is declared as lost.
                unsafe { floats!(@code $letter, a, b, depth, sums: 0 0 1, 1 2 3, 2 4 5, 3 6 7, 4 8 9, 5 10 11) }
            }

            #[cfg(not(target_arch = "x86_64"))]
            unsafe fn multiply(_: *const Self, _: *const Self, _: usize, _: *mut Self) {
                unreachable!("this processor has no panel product")
            }
        }
    )*};
    // Each row has two registers for its sums.
    (@code $letter:literal, $a:ident, $b:ident, $depth:ident, $sums:ident: $($row:literal $low:literal $high:literal),*) => {
        std::arch::asm!(
            "vzeroall",
            ".p2align 5",
            "2:",
            "vmovups ymm12, [rsi]",
            "vmovups ymm13, [rsi + 32]",
            $(
                concat!("vbroadcasts", $letter, " ymm14, [rdi + {size} * ", $row, "]"),
                concat!("vfmadd231p", $letter, " ymm", $low, ", ymm14, ymm12"),
                concat!("vfmadd231p", $letter, " ymm", $high, ", ymm14, ymm13"),
            )*
            "add rdi, {size} * {rows}",
            "add rsi, {size} * {columns}",
            "dec rcx",
            "jnz 2b",
            $(
                concat!("vmovups [rdx + {size} * {columns} * ", $row, "], ymm", $low),
                concat!("vmovups [rdx + {size} * {columns} * ", $row, " + 32], ymm", $high),
            )*
            "vzeroupper",
            size = const size_of::<Self>(),
            rows = const ROWS,
            columns = const COLUMNS,
            inout("rdi") $a => _,
            inout("rsi") $b => _,
            inout("rcx") $depth => _,
            in("rdx") $sums,
            clobber_abi("sysv64"),
            options(nostack),
        )
    };
}

floats!(f32 "s", f64 "d",);
