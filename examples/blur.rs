//! Blurs a test picture into a PNG file. An argument struct carries an image's size along with its pixels.
//!
//!     cargo run --release --example blur [FILE]

use std::fs::File;

use zehat::prelude::*;

type Pixel = Vector<u8, 3>;

/// A row of Pascal's triangle. It sums to 256.
const WEIGHTS: [u32; 9] = [1, 8, 28, 56, 70, 56, 28, 8, 1];

#[derive(Clone, Copy, Argument)]
struct Image<'a> {
    width: usize,
    height: usize,
    pixels: &'a [Pixel],
}

#[device]
impl Image<'_> {
    /// The weighted mean along a column or a row. The picture's edge repeats.
    fn blurred(&self, x: usize, y: usize, vertical: bool) -> Pixel {
        let mut sum = Vector::<u32, 3>::splat(128);
        for (tap, weight) in WEIGHTS.into_iter().enumerate() {
            let (x, y) = match vertical {
                true => (x, (y + tap).saturating_sub(4).min(self.height - 1)),
                false => ((x + tap).saturating_sub(4).min(self.width - 1), y),
            };
            sum += self.pixels[y * self.width + x].cast::<u32>() * weight;
        }
        (sum / 256).cast::<u8>()
    }
}

/// Each direction is compiled on its own, with no test of `vertical` left in it.
#[kernel]
fn blur(kc: &KernelContext, image: Image<'_>, #[specialize] vertical: bool, out: &mut [Pixel]) {
    let Dim3 { x, y, .. } = kc.global_id();
    out[y * image.width + x] = image.blurred(x, y, vertical);
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (width, height) = (640, 400);
    let positions = || (0..width * height).map(|at| (at % width, at / width));
    let stripes = |at: usize, period: usize| if (at / period).is_multiple_of(2) { 240 } else { 20 };
    let picture =
        Vec::from_iter(positions().map(|(x, y)| Vector([stripes(x, 40), stripes(y, 25), stripes(x + y, 64)])));

    let acc = Accelerator::new()?;
    let (mut image, mut halfway) = (acc.buffer_from(&picture)?, acc.buffer::<Pixel>(picture.len())?);
    let range = NdRange::d2(width, height);
    acc.compute(|cc| {
        cc.dispatch(range, blur(ImageArgs { width, height, pixels: image.as_view() }, false, &mut halfway))?;
        cc.dispatch(range, blur(ImageArgs { width, height, pixels: halfway.as_view() }, true, &mut image))
    })?;

    let on_host = |pixels: &[Pixel], vertical| {
        Vec::from_iter(positions().map(|(x, y)| Image { width, height, pixels }.blurred(x, y, vertical)))
    };
    assert!(image.to_vec()? == on_host(&on_host(&picture, false), true), "the device and the host disagree");

    let path = std::env::args().nth(1).unwrap_or("blur.png".into());
    let mut encoder = png::Encoder::new(File::create(&path)?, width as u32, height as u32);
    encoder.set_color(png::ColorType::Rgb);
    encoder.write_header()?.write_image_data(&image.as_view().cast::<u8>()?.to_vec()?)?;
    println!("Blurred {path} on {}", acc.device());
    Ok(())
}
