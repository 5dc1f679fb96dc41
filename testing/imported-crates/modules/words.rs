// What the two modules share.

type Words = [u64; 4];

/// Four numbers from -8 to 8.
fn floats(word: u64) -> [f32; 4] {
    [0, 16, 32, 48].map(|at| (word.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> at) as i16 as f32 / 4096.0 + 0.001)
}

/// The same for every NaN.
fn digest(floats: impl IntoIterator<Item = f32>) -> u64 {
    floats.into_iter().fold(0, |sum, it| sum.rotate_left(11) ^ u64::from(if it.is_nan() { 1 } else { it.to_bits() }))
}

fn bytes(words: Words) -> [u8; 200] {
    std::array::from_fn(|at| (words[at % 4] >> (at / 4)) as u8)
}

fn words(bytes: &[u8]) -> Words {
    std::array::from_fn(|at| u64::from_le_bytes(bytes[8 * at..][..8].try_into().unwrap()))
}
