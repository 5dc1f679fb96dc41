//! Structs: as values with methods and operators, and as the elements of buffers.

use std::ops::{Add, AddAssign, Index, IndexMut, Mul, Neg};

use zehat::prelude::*;

use super::mix;
use crate::edges;
use crate::harness::{Case, Checked, Harness, expect_all};

#[derive(Clone, Copy, Debug, Default, Element)]
#[repr(C)]
struct Complex<T> {
    re: T,
    im: T,
}

#[device]
impl<T: Scalar> Complex<T> {
    fn new(re: T, im: T) -> Self {
        Self { re, im }
    }

    fn norm(&self) -> T {
        self.re * self.re + self.im * self.im
    }

    fn scale(&mut self, factor: T) {
        self.re *= factor;
        self.im *= factor;
    }

    /// Shares its name with a method of the numbers.
    fn max(self) -> T {
        self.re.max(self.im)
    }
}

#[device]
impl<T: Scalar> Add for Complex<T> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(self.re + other.re, self.im + other.im)
    }
}

#[device]
impl<T: Scalar> Mul for Complex<T> {
    type Output = Self;

    fn mul(self, other: Self) -> Self::Output {
        Self { re: self.re * other.re - self.im * other.im, im: self.re * other.im + self.im * other.re }
    }
}

#[device]
impl Mul<Complex<f32>> for f32 {
    type Output = Complex<f32>;

    fn mul(self, mut other: Complex<f32>) -> Complex<f32> {
        other.scale(self);
        other
    }
}

#[device]
impl AddAssign<f32> for Complex<f32> {
    fn add_assign(&mut self, other: f32) {
        self.re += other;
    }
}

#[device]
impl Neg for Complex<f32> {
    type Output = Self;

    fn neg(self) -> Self {
        Self { re: -self.re, im: -self.im }
    }
}

#[device]
impl<T: Scalar> PartialEq for Complex<T> {
    fn eq(&self, other: &Self) -> bool {
        self.re == other.re && self.im == other.im
    }
}

#[device]
impl From<u32> for Complex<f32> {
    fn from(value: u32) -> Self {
        Self { re: value as f32, ..Self::default() }
    }
}

#[derive(Clone, Copy, DeviceType)]
struct Ring([u32; 3], bool);

#[device]
impl Index<u32> for Ring {
    type Output = u32;

    fn index(&self, at: u32) -> &u32 {
        &self.0[at as usize % 3]
    }
}

#[device]
impl IndexMut<u32> for Ring {
    fn index_mut(&mut self, at: u32) -> &mut u32 {
        self.1 = true;
        &mut self.0[at as usize % 3]
    }
}

/// Holds a reference, and is not `Copy`.
#[derive(DeviceType)]
struct Reader<'a> {
    data: &'a [u32],
    at: usize,
}

#[device]
impl Reader<'_> {
    fn take(&mut self) -> Option<u32> {
        self.at += 2;
        self.data.get(self.at).copied()
    }
}

#[device]
fn operators(a: u32, b: u32) -> Complex<f32> {
    let (x, y): (_, Complex<f32>) = (Complex::new(a as f32, 0.1), b.into());
    let mut z = x * x + -y + 0.5 * Complex::from(a);
    z += 1.5;
    z
}

#[device]
fn nested_places(a: u32, b: u32) -> u32 {
    let mut rings = [Ring([1, 2, 3], false); 2];
    rings[a as usize % 2][b] += a;
    let mut holder = (rings[0], Complex::new(a, b));
    holder.1.scale(3);
    holder.0.0[1] += holder.1.im;
    let (Ring([first, ..], written), Complex { re, im: 0..=9 }) = holder else { return holder.0[1] };
    mix(mix(first, re), rings[1][a] + u32::from(written))
}

#[device]
fn read_all(a: u32, data: &[u32]) -> u32 {
    let (mut reader, mut digest) = (Reader { data: &data[140..], at: a as usize % 20 }, 0);
    while let Some(value) = reader.take() {
        digest = mix(digest, value);
    }
    digest
}

/// Fields of every size, so that a device which lays them out in its own way is caught.
#[derive(Clone, Copy, Debug, PartialEq, Element)]
#[repr(C)]
struct Particle {
    id: u64,
    position: [f32; 3],
    flags: u8,
    charge: i8,
    mass: f16,
    waves: [Complex<f32>; 2],
}

#[device]
fn advance(particle: &mut Particle, other: &Particle, item: usize) {
    if item.is_multiple_of(3) {
        *particle = Particle { flags: 9, ..*other };
    }
    particle.id += other.id << 33;
    particle.position[item % 3] += other.position[2];
    particle.charge -= 1;
    particle.mass *= other.mass;
    particle.waves[item % 2].scale(2.0);
    particle.waves[0] = particle.waves[1] * other.waves[item % 2];
}

#[kernel]
fn elements(kc: &KernelContext, particles: &mut [Particle], others: &[Particle]) {
    let item = kc.global_id().x;
    advance(&mut particles[item], &others[others.len() - 1 - item], item);
}

fn check_elements(harness: &Harness<'_>) -> Checked {
    let particle = |n: u8| Particle {
        id: n.into(),
        position: [1.0, 2.0, 3.0].map(|axis| axis * f32::from(n)),
        flags: n,
        charge: -(n as i8),
        mass: n.into(),
        waves: [Complex::new(n.into(), 0.5), Complex::new(-1.0, n.into())],
    };
    let (mut expected, others) = (Vec::from_iter((0..37).map(particle)), Vec::from_iter((40..80).map(particle)));
    let mut particles = harness.buffer(&expected)?;
    harness.run(NdRange::d1(36), elements(&mut particles, &harness.buffer(&others)?))?;
    (0..36).for_each(|item| advance(&mut expected[item], &others[39 - item], item));
    expect_all("particles", &particles.to_vec()?, &expected)
}

pub(super) const CASES: &[Case] = &[
    table!("struct/values", edges::small(), fn struct_values(a, b, c: u32, data) {
        let z = operators(a, b);
        words [
            Complex::new(a, b).norm(), Complex::norm(&Complex::<i64>::new(-1, c.into())), Complex::new(a, b).max(),
            Complex::new(a, b) == Complex::new(b, a), Complex::new(a, 1) != Complex::new(c, 1),
            nested_places(a, b), read_all(a, data),
        ]
        floats [z.re, z.im, z.norm()]
    }),
    Case::new("struct/elements", check_elements),
];
