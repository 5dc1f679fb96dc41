include!("words.rs");

pub fn with_ultraviolet(input: Words) -> Words {
    let matrix = ultraviolet::Mat4::from(input.map(floats));
    let [a, b] = [0, 1].map(|at| ultraviolet::Vec4::from(floats(input[at])).xyz().normalized());
    let wide = ultraviolet::Vec3x4::splat(a).cross(ultraviolet::Vec3x4::splat(b)).mag_sq();
    [
        digest(*matrix.inversed().as_array()),
        digest(*(ultraviolet::Rotor3::from_rotation_between(a, b) * b).as_array()),
        digest(wide.to_array()),
        0,
    ]
}

pub fn with_cgmath(input: Words) -> Words {
    use cgmath::{InnerSpace, SquareMatrix};
    let (matrix, turn) =
        (cgmath::Matrix4::from(input.map(floats)), cgmath::Quaternion::from(floats(input[1])).normalize());
    let inverse: [[f32; 4]; 4] = matrix.invert().unwrap_or(matrix).into();
    [digest(inverse.into_iter().flatten()), digest(Into::<[f32; 3]>::into(turn * matrix.x.truncate())), 0, 0]
}

pub fn with_micromath(input: Words) -> Words {
    let [a, b, c, _] = floats(input[0]).map(micromath::F32);
    [digest([a.sin().0, b.exp().0, c.abs().ln().0, a.atan2(b).0, c.abs().invsqrt().0, a.abs().powf(b).0]), 0, 0, 0]
}

pub fn with_sha3(input: Words) -> Words {
    use sha3::Digest;
    words(&sha3::Sha3_256::digest(&bytes(input)[..input[0] as usize % 200]))
}

/// `incircle` works too, but is so large when written out that Intel's compiler takes over five minutes for it.
pub fn with_robust(input: Words) -> Words {
    let [a, b, c, _] = input.map(|word| robust::Coord { x: (word % 5) as f64 * 0.1, y: (word / 5 % 5) as f64 * 0.3 });
    [robust::orient2d(a, b, c).to_bits(), 0, 0, 0]
}

/// Its comparisons recurse, and are refused.
pub fn with_num_rational(input: Words) -> Words {
    let [a, b, c, d] = input.map(|word| i64::from(word as i16) | 1);
    let (x, y) = (num_rational::Ratio::new(a, b), num_rational::Ratio::new(c, d));
    let result = (x + y) * x / y;
    [*result.numer() as u64, *result.denom() as u64, result.round().to_integer() as u64, 0]
}

pub fn with_itertools(input: Words) -> Words {
    use itertools::Itertools;
    let all = bytes(input);
    let some = || all[..input[0] as usize % 50].iter().map(|byte| u64::from(byte % 8));
    let (least, most) = some().minmax().into_option().unwrap_or((9, 9));
    let pairs = some().dedup().tuple_windows().map(|(a, b)| a * b).sum();
    [
        least << 8 | most,
        pairs,
        some().cartesian_product(0..3).interleave(some().zip(1..)).fold(0, |sum, (a, b)| sum * 5 + a + b),
        0,
    ]
}

pub fn with_arrayvec(input: Words) -> Words {
    let mut items = arrayvec::ArrayVec::<u8, 16>::from_iter(input[0].to_le_bytes());
    items.retain(|item| *item % 3 != 0);
    items.insert(items.len() / 2, input[1] as u8);
    let drained = items.drain(..items.len() / 3).map(u64::from).sum();
    [drained, items.pop().map_or(0, u64::from), items.iter().fold(0, |sum, item| sum << 8 | u64::from(*item)), 0]
}

pub fn with_itoa(input: Words) -> Words {
    let (mut text, mut buffer) = ([0; 32], itoa::Buffer::new());
    let digits = buffer.format(input[0] as i64).as_bytes();
    text[..digits.len()].copy_from_slice(digits);
    words(&text)
}

pub fn with_chrono(input: Words) -> Words {
    use chrono::{Datelike, Timelike};
    let Some(time) = chrono::DateTime::from_timestamp((input[0] >> 28) as i64, 0) else { return [0; 4] };
    [
        time.year() as u64,
        time.iso_week().week().into(),
        time.weekday() as u64,
        (time + chrono::Months::new(5)).day() as u64 * 100 + time.hour() as u64,
    ]
}
