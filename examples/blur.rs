//! Blurs a test picture into a PNG file. One kernel blurs the rows of a grid, and then those of its transpose.
//!
//!     cargo run --release --example blur [FILE]

use std::fs::File;

use zehat::prelude::*;

type Pixel = Vector<u8, 3>;

/// A row of Pascal's triangle. It sums to 256.
const WEIGHTS: [u32; 9] = [1, 8, 28, 56, 70, 56, 28, 8, 1];

/// The weighted mean along a row. The picture's edge repeats.
#[device]
fn blurred(image: Grid<'_, Pixel, 2>, [y, x]: [usize; 2]) -> Pixel {
    let [_, width] = image.shape();
    let taps = (0..).map(|tap: usize| image[[y, (x + tap).saturating_sub(4).min(width - 1)]].cast::<u32>());
    let sum = WEIGHTS.into_iter().zip(taps).fold(Vector::splat(128), |sum, (weight, tap)| sum + tap * weight);
    (sum / 256).cast::<u8>()
}

#[kernel]
fn blur_rows(kc: &KernelContext, image: Grid<'_, Pixel, 2>, mut out: GridMut<'_, Pixel, 2>) {
    let Dim3 { x, y, .. } = kc.global_id();
    out[[y, x]] = blurred(image, [y, x]);
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (width, height) = (640, 400);
    let positions = || (0..width * height).map(|at| (at % width, at / width));
    let stripes = |at: usize, period: usize| if (at / period).is_multiple_of(2) { 240 } else { 20 };
    let picture =
        Vec::from_iter(positions().map(|(x, y)| Vector([stripes(x, 40), stripes(y, 25), stripes(x + y, 64)])));

    let acc = Accelerator::new()?;
    let (mut image, mut halfway) = (acc.buffer_from(&picture)?, acc.buffer::<Pixel>(picture.len())?);
    let shape = [height, width];
    acc.compute(|cc| {
        cc.dispatch(NdRange::d2(width, height), blur_rows(image.grid(shape)?, halfway.grid_mut(shape)?))?;
        let (columns, out) = (halfway.grid(shape)?.transposed(), image.grid_mut(shape)?.transposed());
        cc.dispatch(NdRange::d2(height, width), blur_rows(columns, out))
    })?;

    let halfway = Vec::from_iter(positions().map(|(x, y)| blurred(Grid::new(&picture, shape), [y, x])));
    let expected = positions().map(|(x, y)| blurred(Grid::new(&halfway, shape).transposed(), [x, y]));
    assert!(expected.eq(image.to_vec()?), "the device and the host disagree");

    let path = std::env::args().nth(1).unwrap_or("blur.png".into());
    let mut encoder = png::Encoder::new(File::create(&path)?, width as u32, height as u32);
    encoder.set_color(png::ColorType::Rgb);
    encoder.write_header()?.write_image_data(&image.as_view().cast::<u8>()?.to_vec()?)?;
    println!("Blurred {path} on {}", acc.device());
    Ok(())
}
