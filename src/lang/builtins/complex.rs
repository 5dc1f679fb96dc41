//! The methods of `Complex`. Each rounds where that of `num_complex` does, so the exact ones give the host's bits.

use std::ops::Neg;

use num_complex::Complex;
use zehat_macros::builtins;

use super::hidden::AnyValue as _;
use super::overloads::{Overloading as _, Symbol};
use crate::{Float, Scalar};

#[builtins]
impl<T: Scalar> From<T> for Complex<T> {
    fn from(re: T) -> Complex<T> {
        Complex { re, im: T::ZERO }
    }
}

#[builtins(AnyComplex)]
impl<T: Scalar> Complex<T> {
    fn new(re: T, im: T) -> Complex<T> {
        Complex { re, im }
    }

    fn i() -> Complex<T> {
        Complex { re: T::ZERO, im: T::ONE }
    }

    fn norm_sqr(&self) -> T {
        self.re * self.re + self.im * self.im
    }

    fn scale(&self, factor: T) -> Complex<T> {
        Complex { re: self.re * factor, im: self.im * factor }
    }

    fn unscale(&self, divisor: T) -> Complex<T> {
        Complex { re: self.re / divisor, im: self.im / divisor }
    }

    fn powu(&self, exponent: u32) -> Complex<T> {
        // A product with one would turn an infinite part into NaN, so the first factor is taken as it is.
        let (mut power, mut square) = (Complex { re: T::ONE, im: T::ZERO }, *self);
        for bit in 0..32 - exponent.leading_zeros() {
            if exponent >> bit & 1 == 1 {
                power = if bit == exponent.trailing_zeros() { square } else { power.__times(square) };
            }
            square = square.__times(square);
        }
        power
    }

    fn __times(self, other: Complex<T>) -> Complex<T> {
        Complex { re: self.re * other.re - self.im * other.im, im: self.re * other.im + self.im * other.re }
    }

    fn __over(self, other: Complex<T>) -> Complex<T> {
        let (re, im) = (self.re * other.re + self.im * other.im, self.im * other.re - self.re * other.im);
        Complex { re, im }.unscale(other.norm_sqr())
    }

    fn __modulo(self, other: Complex<T>) -> Complex<T> {
        let Complex { re, im } = self.__over(other);
        let whole = other.__times(Complex { re: re - re % T::ONE, im: im - im % T::ONE });
        Complex { re: self.re - whole.re, im: self.im - whole.im }
    }

    fn __operate<Op: Symbol>(left: Complex<T>, right: Complex<T>) -> Complex<T> {
        let (a, b) = (bool::__operand(left), bool::__operand(right));
        let result = match Op::SYMBOL {
            b'+' => Complex { re: a.re + b.re, im: a.im + b.im },
            b'-' => Complex { re: a.re - b.re, im: a.im - b.im },
            b'*' => a.__times(b),
            b'/' => a.__over(b),
            _ => a.__modulo(b),
        };
        Complex::__finish::<Op>(left, result)
    }

    fn __by_real<Op: Symbol>(left: Complex<T>, right: T) -> Complex<T> {
        let (a, b) = (bool::__operand(left), bool::__operand(right));
        let result = match Op::SYMBOL {
            b'+' => Complex { re: a.re + b, im: a.im },
            b'-' => Complex { re: a.re - b, im: a.im },
            b'*' => a.scale(b),
            b'/' => a.unscale(b),
            _ => Complex { re: a.re % b, im: a.im % b },
        };
        Complex::__finish::<Op>(left, result)
    }

    fn __of_real<Op: Symbol>(left: T, right: Complex<T>) -> Complex<T> {
        let (a, b) = (bool::__operand(left), bool::__operand(right));
        match Op::SYMBOL {
            b'+' => Complex { re: a + b.re, im: b.im },
            b'-' => Complex { re: a - b.re, im: T::ZERO - b.im },
            b'*' => b.scale(a),
            b'/' => Complex { re: a * b.re / b.norm_sqr(), im: T::ZERO - a * b.im / b.norm_sqr() },
            _ => Complex { re: a, im: T::ZERO }.__modulo(b),
        }
    }
}

#[builtins(SignedComplex)]
impl<T: Scalar + Neg<Output = T>> Complex<T> {
    fn __negated(operand: Complex<T>) -> Complex<T> {
        let Complex { re, im } = bool::__operand(operand);
        Complex { re: -re, im: -im }
    }

    fn conj(&self) -> Complex<T> {
        Complex { re: self.re, im: -self.im }
    }

    fn inv(&self) -> Complex<T> {
        self.conj().unscale(self.norm_sqr())
    }

    fn powi(&self, exponent: i32) -> Complex<T> {
        if exponent < 0 { self.inv() } else { *self }.powu(exponent.unsigned_abs())
    }

    fn l1_norm(&self) -> T {
        if T::__IS_INT {
            self.re.max(-self.re) + self.im.max(-self.im)
        } else {
            (self.re.__as_type::<f32>().abs() + self.im.__as_type::<f32>().abs()).__as_type()
        }
    }
}

#[builtins(FloatComplex)]
impl<T: Float> Complex<T> {
    fn is_nan(self) -> bool {
        self.re.is_nan() | self.im.is_nan()
    }

    fn is_infinite(self) -> bool {
        !self.is_nan() & !self.is_finite()
    }

    fn is_finite(self) -> bool {
        self.re.is_finite() & self.im.is_finite()
    }

    fn is_normal(self) -> bool {
        self.re.is_normal() & self.im.is_normal()
    }

    fn norm(self) -> T {
        self.re.hypot(self.im)
    }

    fn arg(self) -> T {
        self.im.atan2(self.re)
    }

    fn to_polar(self) -> (T, T) {
        (self.norm(), self.arg())
    }

    fn cis(angle: T) -> Complex<T> {
        Complex { re: angle.cos(), im: angle.sin() }
    }

    fn from_polar(radius: T, angle: T) -> Complex<T> {
        Complex::cis(angle).scale(radius)
    }

    fn finv(self) -> Complex<T> {
        self.conj().unscale(self.norm()).unscale(self.norm())
    }

    fn fdiv(self, other: Complex<T>) -> Complex<T> {
        self.__times(other.finv())
    }

    fn exp(self) -> Complex<T> {
        let Complex { re, im } = self;
        let (has_no_angle, is_real) = (!im.is_finite(), im == T::ZERO);
        if (re == T::NEG_INFINITY) & has_no_angle {
            Complex { re: T::ZERO, im: T::ZERO }
        } else if (re == T::INFINITY) & has_no_angle {
            Complex { re, im: T::NAN }
        } else if ((re == T::INFINITY) | re.is_nan()) & is_real {
            self
        } else {
            Complex::from_polar(re.exp(), im)
        }
    }

    fn ln(self) -> Complex<T> {
        Complex { re: self.norm().ln(), im: self.arg() }
    }

    fn sqrt(self) -> Complex<T> {
        let (Complex { re, im }, half) = (self, 0.5f32.cast::<T>());
        if (im == T::ZERO) & re.is_sign_positive() {
            Complex { re: re.sqrt(), im }
        } else if im == T::ZERO {
            Complex { re: T::ZERO, im: re.abs().sqrt().copysign(im) }
        } else if re == T::ZERO {
            let root = (im.abs() * half).sqrt();
            Complex { re: root, im: root.copysign(im) }
        } else {
            Complex::from_polar(self.norm().sqrt(), self.arg() * half)
        }
    }

    fn powf(self, exponent: T) -> Complex<T> {
        if exponent == T::ZERO {
            Complex { re: T::ONE, im: T::ZERO }
        } else {
            Complex::from_polar(self.norm().powf(exponent), self.arg() * exponent)
        }
    }

    fn powc(self, exponent: Complex<T>) -> Complex<T> {
        if (exponent.re == T::ZERO) & (exponent.im == T::ZERO) {
            Complex { re: T::ONE, im: T::ZERO }
        } else {
            exponent.__times(self.ln()).exp()
        }
    }

    fn sin(self) -> Complex<T> {
        Complex { re: self.re.sin() * self.im.cosh(), im: self.re.cos() * self.im.sinh() }
    }

    fn cos(self) -> Complex<T> {
        Complex { re: self.re.cos() * self.im.cosh(), im: -self.re.sin() * self.im.sinh() }
    }

    fn tan(self) -> Complex<T> {
        let Complex { re, im } = Complex { re: self.im, im: self.re }.tanh();
        Complex { re: im, im: re }
    }

    fn sinh(self) -> Complex<T> {
        Complex { re: self.re.sinh() * self.im.cos(), im: self.re.cosh() * self.im.sin() }
    }

    fn cosh(self) -> Complex<T> {
        Complex { re: self.re.cosh() * self.im.cos(), im: self.re.sinh() * self.im.sin() }
    }

    fn tanh(self) -> Complex<T> {
        let (re, im) = (self.re + self.re, self.im + self.im);
        Complex { re: re.sinh(), im: im.sin() }.unscale(re.cosh() + im.cos())
    }
}
