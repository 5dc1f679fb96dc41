//! Uses every macro with `zehat` renamed to `gpu`, and under the lints of a strict library.
#![forbid(unsafe_code)]
#![deny(warnings, missing_debug_implementations, unreachable_pub)]

use gpu::{Argument, Atomic, Element, Float, KernelContext, device, kernel};

/// The file that faults in these helpers must name.
pub const FILE: &str = file!();

const STEPS: [u32; 4] = [1, 10, 100, 1000];

#[device]
fn private_step(at: usize) -> u32 {
    STEPS[at]
}

/// Reaches a private helper and a private table.
#[device]
pub fn step(at: usize) -> u32 {
    private_step(at) + 1
}

/// The step after one, for use in a kernel.
#[device]
#[macro_export]
macro_rules! next_step {
    ($at:expr) => {{
        let item = 1;
        $crate::step($at + item)
    }};
}

#[doc(hidden)]
pub use gpu::device as device_function;

/// Defines a helper around an expression from another file.
#[macro_export]
macro_rules! helper {
    ($name:ident($at:ident) = $value:expr) => {
        #[$crate::device_function]
        fn $name($at: usize) -> usize {
            $value
        }
    };
}

/// Two numbers, which only its methods can reach.
#[derive(Clone, Copy, Debug, PartialEq, Element)]
#[repr(C)]
pub struct Interval<T> {
    low: T,
    high: T,
}

#[device]
impl<T: Float> Interval<T> {
    /// The interval between two numbers.
    pub fn between(a: T, b: T) -> Self {
        Self { low: a.min(b), high: a.max(b) }
    }

    /// Its length.
    pub fn width(&self) -> T {
        self.high - self.low
    }
}

#[device]
impl<T: Float> std::ops::Add for Interval<T> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { low: self.low + other.low, high: self.high + other.high }
    }
}

/// Counts of widths.
#[derive(Debug, Argument)]
pub struct Histogram<'a> {
    /// The width of a bin.
    pub scale: f32,
    /// The count of each bin.
    pub bins: &'a [Atomic<u32>],
}

/// Counts each interval in the bin of its width.
#[kernel]
pub fn count_widths(kc: &KernelContext, intervals: &[Interval<f32>], histogram: Histogram<'_>) {
    histogram.bins[(intervals[kc.global_id().x].width() / histogram.scale) as usize].fetch_add(1);
}
