//! Draws the Mandelbrot set into a PNG file, with a struct and operators of our own.
//!
//!     cargo run --release --example mandelbrot [FILE]

use std::fs::File;
use std::ops::{Add, Mul};

use zehat::prelude::*;

const WIDTH: usize = 900;
const HEIGHT: usize = 600;
const PALETTE: [[u8; 3]; 8] = [
    [9, 1, 47],
    [12, 44, 138],
    [57, 125, 209],
    [134, 181, 229],
    [241, 233, 191],
    [248, 201, 95],
    [204, 128, 0],
    [106, 52, 3],
];

#[derive(Clone, Copy, DeviceType)]
struct Complex {
    re: f32,
    im: f32,
}

#[device]
impl Add for Complex {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { re: self.re + other.re, im: self.im + other.im }
    }
}

#[device]
impl Mul for Complex {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Self { re: self.re * other.re - self.im * other.im, im: self.re * other.im + self.im * other.re }
    }
}

/// The step at which the orbit of `c` leaves the disc of radius two, if it does soon.
#[device]
fn escape_time(c: Complex) -> Option<usize> {
    let mut z = c;
    for step in 0..256 {
        if z.re * z.re + z.im * z.im > 4.0 {
            return Some(step);
        }
        z = z * z + c;
    }
    None
}

#[device]
fn colour(x: usize, y: usize) -> [u8; 3] {
    const STEP: f32 = 3.3 / WIDTH as f32;
    match escape_time(Complex { re: x as f32 * STEP - 2.3, im: y as f32 * STEP - 1.1 }) {
        Some(steps) => PALETTE[steps / 2 % PALETTE.len()],
        None => [0; 3],
    }
}

#[kernel]
fn draw(kc: &KernelContext, pixels: &mut [[u8; 3]]) {
    let Dim3 { x, y, .. } = kc.global_id();
    pixels[y * WIDTH + x] = colour(x, y);
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let acc = Accelerator::new()?;
    let mut pixels = acc.buffer::<[u8; 3]>(WIDTH * HEIGHT)?;
    acc.compute(|cc| cc.dispatch(NdRange::d2(WIDTH, HEIGHT), draw(&mut pixels)))?;

    // Helpers are still plain functions, and give the same bits on the host.
    let pixels = pixels.read()?;
    for (at, pixel) in pixels.iter().enumerate() {
        assert_eq!(*pixel, colour(at % WIDTH, at / WIDTH), "pixel {at}");
    }

    let path = std::env::args().nth(1).unwrap_or("mandelbrot.png".into());
    let mut encoder = png::Encoder::new(File::create(&path)?, WIDTH as u32, HEIGHT as u32);
    encoder.set_color(png::ColorType::Rgb);
    encoder.write_header()?.write_image_data(pixels.as_flattened())?;
    println!("Drew {path} on {}", acc.device());
    Ok(())
}
