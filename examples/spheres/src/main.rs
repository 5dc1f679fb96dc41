//! Path-traces some spheres into a PNG file. The work is in `shading.rs`, which knows nothing of zehat.
//!
//!     cargo run --release [FILE]

use std::fs::File;

use glam::vec3;
use shading::Sphere;
use zehat::prelude::*;

zehat::import!(shading);

const SIZE: [usize; 2] = [640, 360];
const SAMPLES: u32 = 32;

#[kernel]
fn render(kc: &KernelContext, scene: &[Sphere], pixels: &mut [[u8; 3]]) {
    let Dim3 { x, y, .. } = kc.global_id();
    pixels[y * SIZE[0] + x] = shading::pixel(scene, [x, y], SIZE, SAMPLES);
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let scene = [
        Sphere { centre: vec3(0.0, -100.0, 0.0), radius: 100.0, colour: vec3(0.5, 0.5, 0.45), roughness: 1.0 },
        Sphere { centre: vec3(-2.1, 1.0, 0.0), radius: 1.0, colour: vec3(0.8, 0.2, 0.15), roughness: 1.0 },
        Sphere { centre: vec3(0.0, 1.0, -0.5), radius: 1.0, colour: vec3(0.9, 0.9, 0.9), roughness: 0.0 },
        Sphere { centre: vec3(2.1, 1.0, 0.0), radius: 1.0, colour: vec3(0.9, 0.7, 0.2), roughness: 0.25 },
        Sphere { centre: vec3(0.8, 0.35, 1.6), radius: 0.35, colour: vec3(0.1, 0.3, 0.8), roughness: 1.0 },
    ];
    let (acc, [width, height]) = (Accelerator::new()?, SIZE);
    let (spheres, mut pixels) = (acc.buffer_from(&scene)?, acc.buffer(width * height)?);
    acc.compute(|cc| cc.dispatch(NdRange::d2(width, height), render(&spheres, &mut pixels)))?;
    let pixels = pixels.to_vec()?;

    // The host can call the same function. A device whose division is not exact may differ a little.
    let (x, column) = (width / 2, 0..height);
    let same = column.filter(|&y| pixels[y * width + x] == shading::pixel(&scene, [x, y], SIZE, SAMPLES)).count();
    println!("{}: {same} of {height} pixels in the middle column are the host's", acc.device());

    let path = std::env::args().nth(1).unwrap_or_else(|| "spheres.png".to_owned());
    let mut encoder = png::Encoder::new(File::create(&path)?, width as u32, height as u32);
    encoder.set_color(png::ColorType::Rgb);
    encoder.write_header()?.write_image_data(pixels.as_flattened())?;
    println!("wrote {path}");
    Ok(())
}
