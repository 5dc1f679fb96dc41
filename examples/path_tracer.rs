//! Traces paths through a few spheres into a PNG file, with traits, enums, closures and iterators.
//!
//!     cargo run --release --example path_tracer [FILE]

use std::fs::File;
use std::iter;

use zehat::ops::Philox;
use zehat::prelude::*;

type Vec3 = Vector<f32, 3>;

const WIDTH: usize = 320;
const HEIGHT: usize = 200;
const SAMPLES: usize = 16;
const BOUNCES: usize = 8;

#[derive(Clone, Copy, DeviceType)]
struct Ray {
    origin: Vec3,
    /// Of length one.
    direction: Vec3,
}

#[derive(Clone, Copy, Element)]
#[repr(C)]
enum Material {
    Matte(Vec3),
    Metal { colour: Vec3, roughness: f32 },
    Glass { index: f32 },
    Lamp(Vec3),
}

#[derive(Clone, Copy, Element)]
#[repr(C)]
struct Sphere {
    centre: Vec3,
    radius: f32,
    material: Material,
}

#[device]
trait Surface {
    /// How far ahead the ray meets it.
    fn distance(&self, ray: &Ray) -> Option<f32>;
    fn normal(&self, point: Vec3) -> Vec3;
    fn material(&self) -> Material;
}

#[device]
impl Surface for Sphere {
    fn distance(&self, ray: &Ray) -> Option<f32> {
        let offset = self.centre - ray.origin;
        let nearest = offset.dot(ray.direction);
        let squared = nearest * nearest - offset.dot(offset) + self.radius * self.radius;
        let half_chord = (squared >= 0.0).then(|| squared.sqrt())?;
        [nearest - half_chord, nearest + half_chord].into_iter().find(|distance| *distance > 1e-3)
    }

    fn normal(&self, point: Vec3) -> Vec3 {
        (point - self.centre) / self.radius
    }

    fn material(&self) -> Material {
        self.material
    }
}

#[device]
fn unit(v: Vec3) -> Vec3 {
    v / v.dot(v).sqrt()
}

#[device]
fn in_ball(random: &mut Philox) -> Vec3 {
    let mut in_cube = iter::repeat_with(|| Vector([(); 3].map(|()| random.next_f32() * 2.0 - 1.0)));
    in_cube.find(|v| v.dot(*v) < 1.0).unwrap_or_default()
}

#[device]
impl Material {
    /// The colour and the direction of the light that goes on, or else the light that it gives.
    fn scatter(self, incoming: Vec3, normal: Vec3, random: &mut Philox) -> Result<(Vec3, Vec3), Vec3> {
        let cosine = incoming.dot(normal);
        let mirrored = incoming - normal * (2.0 * cosine);
        Ok(match self {
            Self::Lamp(light) => return Err(light),
            Self::Matte(colour) => (colour, normal + in_ball(random)),
            Self::Metal { colour, roughness } => (colour, mirrored + in_ball(random) * roughness),
            Self::Glass { index } => {
                let ratio = if cosine < 0.0 { index.recip() } else { index };
                let across = (incoming - normal * cosine) * ratio;
                let squared = 1.0 - across.dot(across);
                let reflects = squared < 0.0 || random.next_f32() < 0.04 + 0.96 * (1.0 - cosine.abs()).powi(5);
                (Vec3::splat(1.0), if reflects { mirrored } else { across + normal * squared.sqrt().copysign(cosine) })
            }
        })
    }
}

#[device]
fn radiance(scene: &[impl Surface], mut ray: Ray, random: &mut Philox) -> Vec3 {
    let mut filter = Vec3::splat(1.0);
    for _ in 0..BOUNCES {
        let hits = scene.iter().filter_map(|surface| Some((surface, surface.distance(&ray)?)));
        let Some((surface, distance)) = hits.min_by(|(_, a), (_, b)| a.total_cmp(b)) else {
            return filter * Vector([0.5, 0.6, 0.8]) * (0.6 + 0.4 * ray.direction[1]);
        };
        let point = ray.origin + ray.direction * distance;
        match surface.material().scatter(ray.direction, surface.normal(point), random) {
            Ok((colour, onward)) => (filter, ray) = (filter * colour, Ray { origin: point, direction: unit(onward) }),
            Err(light) => return filter * light,
        }
    }
    Vec3::default()
}

#[device]
fn pixel(scene: &[Sphere], x: usize, y: usize) -> [u8; 3] {
    let mut random = Philox::new(1, (y * WIDTH + x) as u64);
    let samples = (0..SAMPLES).map(|_| {
        let [right, down] = [(x, WIDTH), (y, HEIGHT)].map(|(at, len)| at as f32 + random.next_f32() - len as f32 / 2.0);
        let direction = unit(Vector([right, -down, -(HEIGHT as f32)]));
        radiance(scene, Ray { origin: Vector([0.0, 0.3, 1.5]), direction }, &mut random)
    });
    let mean = samples.fold(Vec3::default(), |sum, sample| sum + sample) / SAMPLES as f32;
    mean.to_array().map(|light| (light.sqrt() * 255.0) as u8)
}

#[kernel]
fn render(kc: &KernelContext, scene: &[Sphere], mut picture: GridMut<'_, [u8; 3], 2>) {
    let Dim3 { x, y, .. } = kc.global_id();
    picture[[y, x]] = pixel(scene, x, y);
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let sphere = |centre, radius, material| Sphere { centre: Vector(centre), radius, material };
    let scene = [
        sphere([0.0, -100.5, -1.0], 100.0, Material::Matte(Vector([0.6, 0.6, 0.5]))),
        sphere([0.0, 0.0, -1.2], 0.5, Material::Matte(Vector([0.8, 0.2, 0.2]))),
        sphere([1.1, 0.0, -1.0], 0.5, Material::Metal { colour: Vector([0.9, 0.7, 0.3]), roughness: 0.1 }),
        sphere([-1.1, 0.0, -1.0], 0.5, Material::Glass { index: 1.5 }),
        sphere([1.0, 4.0, 1.0], 2.0, Material::Lamp(Vec3::splat(2.5))),
    ];

    let acc = Accelerator::new()?;
    let (spheres, mut pixels) = (acc.buffer_from(&scene)?, acc.buffer::<[u8; 3]>(WIDTH * HEIGHT)?);
    acc.compute(|cc| cc.dispatch(NdRange::d2(WIDTH, HEIGHT), render(&spheres, pixels.grid_mut([HEIGHT, WIDTH])?)))?;

    // A device may round a root or a quotient otherwise, which now and then sends a path elsewhere.
    let pixels = pixels.read()?;
    let is_off =
        |at: &usize| iter::zip(pixels[*at], pixel(&scene, at % WIDTH, at / WIDTH)).any(|(a, b)| a.abs_diff(b) > 1);
    let tested = (0..pixels.len()).step_by(37);
    assert!(tested.clone().filter(is_off).count() * 20 < tested.len(), "the device and the host disagree");

    let path = std::env::args().nth(1).unwrap_or("path_tracer.png".into());
    let mut encoder = png::Encoder::new(File::create(&path)?, WIDTH as u32, HEIGHT as u32);
    encoder.set_color(png::ColorType::Rgb);
    encoder.write_header()?.write_image_data(pixels.as_flattened())?;
    println!("Traced {path} on {}", acc.device());
    Ok(())
}
