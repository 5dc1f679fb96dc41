use std::hash::Hasher;

use glam::{Mat4, Quat, Vec3, Vec3A, Vec4};
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use sha2::Digest;

include!("words.rs");

pub fn with_glam(input: Words) -> Words {
    let [a, b, c, d] = input.map(|word| Vec4::from_array(floats(word)));
    let (matrix, turn) = (Mat4::from_cols(a, b, c, d), Quat::from_vec4(a).normalize());
    let (u, v) = (Vec3A::from_vec4(b), Vec3A::from_vec4(c));
    [
        digest((matrix.inverse() * matrix.transpose()).to_cols_array()),
        digest((turn * u).cross(v).normalize_or_zero().reflect(Vec3A::Y).to_array()),
        digest(Vec4::select(a.cmplt(b), c.floor(), d.round()).clamp(-Vec4::ONE, Vec4::splat(3.0)).abs().to_array()),
        digest([matrix.determinant(), u.max_element(), a.lerp(b, 0.3).length(), a.as_ivec4().element_sum() as f32]),
    ]
}

pub fn with_nalgebra(input: Words) -> Words {
    let matrix = nalgebra::Matrix4::from(input.map(floats));
    let (vector, corner) = (nalgebra::Vector4::from(floats(!input[0])), matrix.fixed_view::<3, 3>(0, 0).into_owned());
    let positive = corner * corner.transpose() + nalgebra::Matrix3::identity();
    [
        matrix.try_inverse().map_or(0, |inverse| digest(inverse.iter().copied())),
        matrix.lu().solve(&vector).map_or(0, |solution| digest(solution.iter().copied())),
        positive.cholesky().map_or(0, |factors| digest(factors.l().iter().copied())),
        digest(corner.qr().r().iter().copied().chain([vector.norm()])),
    ]
}

pub fn with_libm(input: Words) -> Words {
    let [a, b, c, d] = floats(input[0]);
    let large = [libm::sinf(a * 100.0), libm::tanf(b), libm::powf(c.abs(), d), libm::expf(a), libm::atan2f(a, b)];
    [
        digest(large),
        digest([libm::erff(c), libm::j0f(d), libm::lgammaf(a), libm::cbrtf(b)]),
        libm::cos(f64::from(a) * 1e30).to_bits(),
        0,
    ]
}

pub fn with_num_complex(input: Words) -> Words {
    let [a, b, c, d] = floats(input[0]);
    let (x, y) = (num_complex::Complex::new(a, b), num_complex::Complex::new(c, d));
    [x * y + x, x / y, x.powu(input[1] as u32 % 6), x.conj().inv()].map(|z| digest([z.re, z.im]))
}

pub fn with_rand(input: Words) -> Words {
    let (mut rng, mut deck) = (rand::rngs::SmallRng::seed_from_u64(input[0]), [1_u8, 2, 3, 4, 5, 6, 7, 8]);
    deck.shuffle(&mut rng);
    let uniform = rng.sample(rand::distr::Uniform::new(-1.0, 2.0).unwrap());
    [
        rng.random_range(0..=input[1]),
        digest([rng.random(), uniform]),
        u64::from_le_bytes(deck),
        rng.random_ratio(1, 3).into(),
    ]
}

pub fn with_rand_pcg(input: Words) -> Words {
    let (mut small, mut large) = (rand_pcg::Pcg32::new(input[0], input[1]), rand_pcg::Pcg64::seed_from_u64(input[2]));
    large.advance(input[3].into());
    [small.random(), small.random_range(10..1000), large.random(), large.random()]
}

pub fn with_rand_chacha(input: Words) -> Words {
    rand_chacha::ChaCha8Rng::seed_from_u64(input[0]).random()
}

/// The ziggurat calls `exp` and `ln` only at its edges, so the results are rounded.
pub fn with_rand_distr(input: Words) -> Words {
    let mut rng = rand::rngs::SmallRng::seed_from_u64(input[0]);
    let normal = rng.sample(rand_distr::Normal::new(1.0_f32, 2.0).unwrap());
    let waiting = rng.sample(rand_distr::Exp::new(0.5_f32).unwrap());
    let point: [f32; 3] = rng.sample(rand_distr::UnitSphere);
    [(normal * 1024.0) as i64 as u64, (waiting * 1024.0) as u64, digest(point), 0]
}

pub fn with_fastrand(input: Words) -> Words {
    let mut rng = fastrand::Rng::with_seed(input[0]);
    [rng.u64(..=input[1]), digest([rng.f32()]), rng.alphanumeric().into(), rng.u128(..1 << 100) as u64]
}

pub fn with_sha2(input: Words) -> Words {
    let (message, len) = (bytes(input), input[0] as usize % 200);
    let [short, long] = [words(&sha2::Sha256::digest(&message[..len])), words(&sha2::Sha512::digest(&message[len..]))];
    [short[0], short[3], long[0], long[3]]
}

pub fn with_blake3(input: Words) -> Words {
    words(blake3::hash(&bytes(input)[..input[0] as usize % 200]).as_bytes())
}

pub fn with_noise(input: Words) -> Words {
    use noise::NoiseFn;
    let ([x, y, z, _], seed) = (floats(input[0]).map(f64::from), input[1] as u32);
    [
        noise::Perlin::new(seed).get([x, y, z]),
        noise::OpenSimplex::new(seed).get([x, y]),
        noise::Value::new(seed).get([y, z]),
        0.0,
    ]
    .map(f64::to_bits)
}

pub fn with_palette(input: Words) -> Words {
    use palette::{FromColor, Hsl, Hsv, LinSrgb, Mix, ShiftHue, Srgb, Xyz};
    let [red, green, blue, ..] = input[0].to_le_bytes();
    let colour = Srgb::new(red, green, blue);
    let linear: LinSrgb = colour.into_linear();
    let turned = Srgb::from_color(Hsv::from_color(colour.into_format::<f32>()).shift_hue(floats(input[1])[0] * 40.0));
    let (light, mixed) = (Hsl::from_color(turned), Xyz::from_color(linear.mix(LinSrgb::new(0.2, 0.4, 0.9), 0.25)));
    let encoded: Srgb<u8> = Srgb::from_linear(linear * 0.7);
    [
        digest(<[f32; 3]>::from(turned)),
        digest([light.lightness, light.saturation]),
        digest(<[f32; 3]>::from(mixed)),
        u32::from(encoded).into(),
    ]
}

pub fn with_half(input: Words) -> Words {
    let [a, b, ..] = floats(input[0]).map(half::bf16::from_f32);
    [(a * b).to_bits().into(), half::f16::from_f32_const(a.to_f32()).to_bits().into(), (a < b).into(), 0]
}

pub fn with_fixed(input: Words) -> Words {
    let [a, b, ..] = input.map(|word| fixed::types::I32F32::from_bits(word as i64));
    [a.wrapping_mul(b), a.checked_div(b).unwrap_or(a), a.saturating_abs().sqrt(), a.saturating_round()]
        .map(|it| it.to_bits() as u64)
}

pub fn with_crc(input: Words) -> Words {
    static CRC: crc::Crc<u32> = crc::Crc::<u32>::new(&crc::CRC_32_ISCSI);
    [CRC.checksum(&bytes(input)[..input[0] as usize % 200]).into(), 0, 0, 0]
}

pub fn with_xxhash(input: Words) -> Words {
    [xxhash_rust::xxh64::xxh64(&bytes(input)[input[0] as usize % 200..], input[1]), 0, 0, 0]
}

pub fn with_siphasher(input: Words) -> Words {
    let mut hasher = siphasher::sip::SipHasher13::new_with_keys(input[1], input[2]);
    hasher.write(&bytes(input)[..input[0] as usize % 200]);
    hasher.write_u16(7);
    [hasher.finish(), 0, 0, 0]
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Ray {
    pub origin: Vec3,
    pub direction: Vec3,
    pub length: f32,
}

pub fn end_of(ray: &Ray) -> (Vec3, f32) {
    (ray.origin + ray.direction * ray.length, ray.length)
}

pub fn transform(points: &mut [Vec3], by: Mat4, shift: Vec3) -> Ray {
    points.iter_mut().for_each(|point| *point = by.transform_point3(*point) + shift);
    Ray { origin: points[0], direction: points[1], length: 2.0 }
}
