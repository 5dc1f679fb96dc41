//! Transforms of up to 16 points in registers. Sizes and places are constants once a kernel is specialised.

use std::ops::{Add, Mul, Sub};

use super::factors::MOST_RADIX;
use super::roots::root;
use crate::prelude::*;

/// A complex number whose products are fused.
#[derive(Clone, Copy, DeviceType)]
pub(super) struct Point<T> {
    pub re: T,
    pub im: T,
}

#[device]
impl<T: Float> Point<T> {
    pub fn new(parts: [T; 2]) -> Self {
        Self { re: parts[0], im: parts[1] }
    }

    pub fn zero() -> Self {
        Self { re: T::ZERO, im: T::ZERO }
    }

    pub fn parts(self) -> [T; 2] {
        [self.re, self.im]
    }

    /// Multiplies each part by its own factor.
    pub fn stretched(self, re: T, im: T) -> Self {
        Self { re: self.re * re, im: self.im * im }
    }

    pub fn conjugate(self) -> Self {
        Self { re: self.re, im: -self.im }
    }

    pub fn times_i(self) -> Self {
        Self { re: -self.im, im: self.re }
    }

    fn plus_multiple(self, other: Self, factor: T) -> Self {
        Self { re: other.re.mul_add(factor, self.re), im: other.im.mul_add(factor, self.im) }
    }
}

#[device]
impl<T: Float> Add for Point<T> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { re: self.re + other.re, im: self.im + other.im }
    }
}

#[device]
impl<T: Float> Sub for Point<T> {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { re: self.re - other.re, im: self.im - other.im }
    }
}

#[device]
impl<T: Float> Mul for Point<T> {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        self.stretched(other.re, other.re).plus_multiple(self.times_i(), other.im)
    }
}

/// Room for the points of all of a work-item's butterflies in one stage.
pub(super) const HELD: usize = 2 * MOST_RADIX;
pub(super) type Held<T> = [Point<T>; HELD];

/// The roots of each order start at `order * MOST_RADIX`.
macro_rules! small_roots {
    ($name:ident: $float:ty) => {
        const $name: [[$float; 2]; (MOST_RADIX + 1) * MOST_RADIX] = {
            let (mut roots, mut at) = ([[0.0; 2]; (MOST_RADIX + 1) * MOST_RADIX], MOST_RADIX);
            while at < roots.len() {
                let [re, im] = root(at % MOST_RADIX, at / MOST_RADIX);
                roots[at] = [re as $float, im as $float];
                at += 1;
            }
            roots
        };
    };
}

small_roots!(SINGLE_ROOTS: f32);
small_roots!(DOUBLE_ROOTS: f64);

#[device]
fn small_root<T: Float>(power: usize, order: usize) -> Point<T> {
    let at = order * MOST_RADIX + power % order;
    // A kernel for `f32` must name no `f64`, which some devices lack.
    if size_of::<T>() == 4 {
        Point { re: SINGLE_ROOTS[at][0].cast::<T>(), im: SINGLE_ROOTS[at][1].cast::<T>() }
    } else {
        Point { re: DOUBLE_ROOTS[at][0].cast::<T>(), im: DOUBLE_ROOTS[at][1].cast::<T>() }
    }
}

/// Transforms `size` points that are `step` apart, where `size` is 4, 1 or a prime.
#[device]
fn prime_butterfly<T: Float>(x: &mut Held<T>, first: usize, step: usize, size: usize) {
    let x0 = x[first];
    if size == 2 {
        x[first] = x0 + x[first + step];
        x[first + step] = x0 - x[first + step];
    } else if size == 4 {
        let (x1, x2, x3) = (x[first + step], x[first + 2 * step], x[first + 3 * step]);
        let (even, odd, turned) = (x0 + x2, x1 + x3, (x1 - x3).times_i());
        x[first] = even + odd;
        x[first + step] = x0 - x2 - turned;
        x[first + 2 * step] = even - odd;
        x[first + 3 * step] = x0 - x2 + turned;
    } else {
        let mut pairs = [(x0, x0); MOST_RADIX / 2 - 1];
        #[unroll]
        for j in 1..size.div_ceil(2) {
            let (near, far) = (x[first + j * step], x[first + (size - j) * step]);
            pairs[j] = (near + far, near - far);
            x[first] = x[first] + pairs[j].0;
        }
        #[unroll]
        for k in 1..size.div_ceil(2) {
            let root = small_root::<T>(k, size);
            let (mut even, mut odd) = (x0.plus_multiple(pairs[1].0, root.re), pairs[1].1.stretched(root.im, root.im));
            #[unroll]
            for j in 2..size.div_ceil(2) {
                let root = small_root::<T>(j * k, size);
                (even, odd) = (even.plus_multiple(pairs[j].0, root.re), odd.plus_multiple(pairs[j].1, root.im));
            }
            x[first + k * step] = even + odd.times_i();
            x[first + (size - k) * step] = even - odd.times_i();
        }
    }
}

/// A radix is the product of two sizes that [`prime_butterfly`] takes.
#[device]
fn outer_size(radix: usize) -> usize {
    match radix {
        4 | 8 | 12 | 16 => 4,
        6 | 10 | 14 => 2,
        9 | 15 => 3,
        _ => radix,
    }
}

/// Transforms `radix` points in place. [`output_place`] tells where each result is.
#[device]
pub(super) fn butterfly<T: Float>(x: &mut Held<T>, first: usize, radix: usize) {
    let (outer, inner) = (outer_size(radix), radix / outer_size(radix));
    #[unroll]
    for j in 0..inner {
        prime_butterfly(x, first + j, inner, outer);
    }
    #[unroll]
    for k in 0..outer {
        #[unroll]
        for j in 1..inner {
            let at = first + k * inner + j;
            if 4 * j * k == radix {
                x[at] = Point { re: x[at].im, im: -x[at].re };
            } else if k > 0 {
                x[at] = x[at] * small_root::<T>(j * k, radix);
            }
        }
        prime_butterfly(x, first + k * inner, 1, inner);
    }
}

#[device]
pub(super) fn output_place(output: usize, radix: usize) -> usize {
    let outer = outer_size(radix);
    output % outer * (radix / outer) + output / outer
}
