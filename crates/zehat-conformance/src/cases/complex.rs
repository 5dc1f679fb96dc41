//! Complex numbers, as values and as elements.
#![allow(clippy::op_ref, reason = "each row tests one spelling")]

use zehat::Complex;
use zehat::prelude::*;

use crate::edges;
use crate::harness::Case;
use crate::judge::Tolerance::{Divided, Near};

/// Each set of three reals makes three complex numbers.
fn paired<T: Copy>(edges: Vec<[T; 3]>) -> Vec<[Complex<T>; 3]> {
    edges.into_iter().map(|[a, b, c]| [Complex::new(a, b), Complex::new(c, a), Complex::new(b, c)]).collect()
}

/// Between a quarter and 0.7, where no function of the table cancels digits.
fn tame() -> Vec<[f32; 3]> {
    let value = |seed| 0.25 + (edges::noise(seed) % 450) as f32 / 1000.0;
    (0..100).map(|at| [value(3 * at), value(3 * at + 1), value(3 * at + 2)]).collect()
}

/// A table with a row for each part of each expression.
macro_rules! parts {
    ($name:literal, $operands:expr, fn $kernel:ident($a:ident, $b:ident, $c:ident: $ty:ty) {
        $(let $binding:pat = $value:expr;)*
        words $words:tt
        reals [$($real:expr $(=> $tolerance:expr)?),*]
        exact [$($exact:expr),*]
        divided [$($divided:expr),*]
        near [$($near:expr),*]
    }) => {
        table!($name, $operands, fn $kernel($a, $b, $c: $ty) {
            $(let $binding = $value;)*
            words $words
            floats [
                $($real $(=> $tolerance)?,)* $($exact.re, $exact.im,)*
                $($divided.re => Divided(3.0), $divided.im => Divided(3.0),)*
                $($near.re => Near(64.0, $near.re.into()), $near.im => Near(64.0, $near.im.into()),)*
            ]
        })
    };
}

#[device]
fn assigned(mut z: Complex<f32>, other: Complex<f32>, real: f32) -> Complex<f32> {
    z += other;
    z *= &other;
    z -= real;
    z *= real;
    z.im += real;
    z
}

pub(super) const CASES: &[Case] = &[
    parts!("complex/arithmetic", paired(edges::floats::<f32>()), fn complex_arithmetic(x, y, z: Complex<f32>) {
        let real = z.re;
        words [x == y, x != Complex::ZERO, x.is_nan(), x.is_infinite(), x.is_finite(), x.is_normal()]
        reals [x.norm_sqr(), x.l1_norm()]
        exact [
            (x + y), (&x - y), (x * &y), (-x), (-&x), (x + real), (x - real), (&x * real), (x % real), (real + x),
            (real - x),
            (&real * x), x.conj(), x.scale(real), x.powu(0), x.powu(6), x.powi(3), (x * Complex::i() + Complex::I),
            Complex::from(real), assigned(x, y, real), [x, y, z].iter().sum::<Complex<f32>>(),
            [x, y].into_iter().product::<Complex<f32>>()
        ]
        divided [(x / y), (x / real), (real / x), x.inv(), x.unscale(real), x.powi(-1)]
        near []
    }),
    table!("complex/integers", edges::small(), fn complex_integers(a, b, c: u32) {
        let (x, y) = (Complex::new(a as i32 - 5, b as i32), Complex { re: c as i32 + 1, im: 3 - a as i32 });
        words [(x * y).re, (x / y).im, (x % y).re, (x % y).im, (7 % y).re, x.l1_norm(), x.conj().im]
    }),
    parts!("complex/functions", tame(), fn complex_functions(a, b, c: f32) {
        let (z, infinity) = (Complex::new(a + 1.0, b), a / 0.0);
        words []
        reals [z.norm() => Near(8.0, z.norm().into()), z.to_polar().1 => Near(8.0, z.arg().into())]
        exact [
            Complex::new(infinity, a * 0.0).exp(), Complex::new(infinity, infinity).exp(),
            Complex::new(-infinity, f32::NAN).exp(),
            Complex::new(f32::NAN, a * 0.0).exp(), z.powf(c * 0.0), z.powc(z * 0.0)
        ]
        divided [Complex::new(a, -0.0).sqrt(), Complex::new(-a, -0.0).sqrt(), Complex::new(0.0, -b).sqrt()]
        near [
            Complex::cis(a), Complex::from_polar(a, b), z.exp(), z.ln(), z.sqrt(), z.powf(c),
            z.powc(Complex::new(c, 0.1)),
            z.finv(), Complex::from(c).fdiv(z), Complex::new(a, b).sin(), Complex::new(a, b).cos(),
            Complex::new(a, b).tan(),
            z.sinh(), z.cosh(), z.tanh()
        ]
    }),
];
