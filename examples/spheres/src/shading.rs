use glam::{Vec3, vec3};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

const BOUNCES: usize = 6;

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Sphere {
    pub centre: Vec3,
    pub radius: f32,
    pub colour: Vec3,
    /// From 0, a mirror, to 1.
    pub roughness: f32,
}

struct Ray {
    origin: Vec3,
    direction: Vec3,
}

impl Sphere {
    /// How far along the ray it is hit.
    fn distance(&self, ray: &Ray) -> Option<f32> {
        let offset = self.centre - ray.origin;
        let closest = offset.dot(ray.direction);
        let depth = self.radius * self.radius - (offset.length_squared() - closest * closest);
        (depth >= 0.0).then(|| closest - depth.sqrt()).filter(|distance| *distance > 0.01)
    }
}

fn random_direction(rng: &mut impl Rng) -> Vec3 {
    loop {
        let point = Vec3::from_array(rng.random()) * 2.0 - 1.0;
        if point.length_squared() <= 1.0 {
            return point.normalize_or(Vec3::Y);
        }
    }
}

fn light_along(mut ray: Ray, scene: &[Sphere], rng: &mut impl Rng) -> Vec3 {
    let mut tint = Vec3::ONE;
    for _ in 0..BOUNCES {
        let hits = scene.iter().filter_map(|sphere| Some((sphere.distance(&ray)?, sphere)));
        let Some((distance, sphere)) = hits.min_by(|a, b| a.0.total_cmp(&b.0)) else {
            return tint * Vec3::ONE.lerp(vec3(0.4, 0.6, 1.0), ray.direction.y * 0.5 + 0.5);
        };
        let origin = ray.origin + ray.direction * distance;
        let normal = (origin - sphere.centre).normalize();
        let direction = ray.direction.reflect(normal).lerp(normal + random_direction(rng), sphere.roughness);
        (ray, tint) = (Ray { origin, direction: direction.normalize_or(normal) }, tint * sphere.colour);
    }
    Vec3::ZERO
}

pub fn pixel(scene: &[Sphere], [x, y]: [usize; 2], [width, height]: [usize; 2], samples: u32) -> [u8; 3] {
    let mut rng = SmallRng::seed_from_u64((y * width + x) as u64);
    let sample = |_| {
        let across = x as f32 + rng.random::<f32>() - width as f32 / 2.0;
        let up = height as f32 / 2.0 - y as f32 - rng.random::<f32>();
        let direction = vec3(across, up, -1.4 * height as f32).normalize();
        light_along(Ray { origin: vec3(0.0, 1.2, 6.0), direction }, scene, &mut rng)
    };
    let light = (0..samples).map(sample).sum::<Vec3>() / samples as f32;
    light.to_array().map(|channel| (channel.sqrt() * 255.0) as u8)
}
