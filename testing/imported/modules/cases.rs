use std::hint::black_box;

/// What each case that is compared on many inputs takes and gives.
type Words = [u64; 4];

fn wide(low: u64, high: u64) -> u128 {
    u128::from(high) << 64 | u128::from(low)
}

fn digest(values: impl IntoIterator<Item = u128>) -> Words {
    let sum =
        values.into_iter().fold(0_u128, |sum, value| sum.rotate_left(7).wrapping_mul(0x1_0000_0000_0000_0003) ^ value);
    [sum as u64, (sum >> 64) as u64, 0, 0]
}

macro_rules! integer_methods {
    ($a:expr, $b:expr; $($ty:ty)*) => {[$({
        let (a, b, count) = ($a as $ty, $b as $ty, $b as u32);
        let flagged = |(value, flag): ($ty, bool)| value as u128 ^ u128::from(flag) << 3;
        digest([
            flagged(a.overflowing_add(b)), flagged(a.overflowing_sub(b)), flagged(a.overflowing_mul(b)),
            a.saturating_add(b) as u128, a.saturating_sub(b) as u128, a.abs_diff(b) as u128,
            a.checked_div(b).unwrap_or(1) as u128, a.checked_rem(b).unwrap_or(1) as u128,
            a.wrapping_shl(count) as u128, a.wrapping_shr(count) as u128,
            a.rotate_left(count) as u128, a.rotate_right(count) as u128, a.swap_bytes() as u128, a.reverse_bits() as u128,
            a.leading_zeros().into(), a.trailing_zeros().into(), a.count_ones().into(),
            a.min(b) as u128, a.max(b) as u128, a.cmp(&b) as u128, (a as f32).to_bits().into(),
            f32::from_bits(count) as $ty as u128,
        ])[0]
    }),*]};
}

pub fn narrow_integers([a, b, ..]: Words) -> Words {
    integer_methods!(a, b; u8 i8 u16 i16)
}

pub fn integers([a, b, ..]: Words) -> Words {
    integer_methods!(a, b; u32 i32 u64 i64)
}

pub fn wide_integers([a, b, c, d]: Words) -> Words {
    let [unsigned, signed] = integer_methods!(wide(a, c), wide(b, d); u128 i128);
    [unsigned, signed, ((u128::from(a) * u128::from(b)) >> 64) as u64, (wide(a, b) % u128::from(c | 1)) as u64]
}

pub fn floats([a, b, c, _]: Words) -> Words {
    let (x, y, any) = (a as i16 as f32 / 8.0, b as i16 as f32 / 8.0 + 0.01, f32::from_bits(c as u32));
    let values = [
        x.floor(),
        x.round(),
        x.round_ties_even(),
        x.mul_add(y, x),
        x % y,
        x.copysign(y),
        x.clamp(-1.0, 2.0),
        y.powi(c as i32 & 3),
    ];
    let classes = any.classify() as u64 | u64::from(any.is_normal()) << 8 | u64::from(any.is_finite()) << 9;
    [
        digest(values.map(|it| it.to_bits().into()))[0],
        classes,
        any.total_cmp(&x) as u64,
        x.partial_cmp(&any).map_or(7, |it| it as u64),
    ]
}

/// libm is all Rust, so it gives the host's bits.
pub fn libm_functions([a, b, ..]: Words) -> Words {
    let (x, y) = (a as i32 as f32 * 1e9, (b as u16 as f64 + 1.0) / 64.0);
    [
        libm::sinf(x).to_bits().into(),
        libm::log(y).to_bits(),
        libm::pow(y, 0.3).to_bits(),
        libm::sqrt(libm::tgamma(y / 16.0)).to_bits(),
    ]
}

pub fn iterators([a, b, c, _]: Words) -> Words {
    let bytes = wide(a, b).to_le_bytes();
    let some = &bytes[..c as usize % 17];
    let squares =
        some.iter().enumerate().filter(|(at, _)| at % 3 != 1).map(|(at, byte)| at as u64 * u64::from(*byte)).sum();
    let rises = some.windows(2).rev().take_while(|pair| pair[0] <= pair[1]).count();
    let chunks = some.chunks(3).flat_map(|chunk| chunk.iter().rev()).fold(0, |sum, byte| sum * 3 + u64::from(*byte));
    [
        squares,
        rises as u64,
        chunks,
        (0..c % 40).step_by(a as usize % 5 + 1).zip(some).map(|(i, byte)| i ^ u64::from(*byte)).max().unwrap_or(9),
    ]
}

pub fn sorting([a, b, c, d]: Words) -> Words {
    let mut items: [u16; 18] = std::array::from_fn(|at| (a.rotate_left(5 * at as u32) ^ b >> at) as u16);
    items.sort_unstable_by_key(|item| item.reverse_bits());
    items.rotate_left(c as usize % 18);
    items.copy_within(d as usize % 9..9, c as usize % 9);
    items[..d as usize % 18].reverse();
    items[c as usize % 18..][..1].fill(7);
    digest(items.map(u128::from))
}

pub fn tables_with_pointers([a, b, ..]: Words) -> Words {
    static NAMES: [(&str, &[u16]); 4] = [("one", &[1]), ("three", &[3, 30, 300]), ("", &[]), ("seven", &[7, 70])];
    let (name, numbers) = NAMES[a as usize % 4];
    let found = NAMES.iter().position(|(other, _)| *other == NAMES[b as usize % 4].0);
    [
        name.bytes().map(u64::from).sum(),
        numbers.iter().map(|it| u64::from(*it)).sum(),
        found.unwrap_or(9) as u64,
        name.cmp("pi") as u64,
    ]
}

#[inline(never)]
fn advance<'a>(runs: &mut [&'a mut [u32]], which: usize) -> Option<&'a mut u32> {
    let (first, rest) = std::mem::take(&mut runs[which]).split_first_mut()?;
    runs[which] = rest;
    Some(first)
}

pub fn pointers_in_memory([a, b, c, _]: Words) -> Words {
    let (mut left, mut right, mut lone) = ([1; 5], [2; 3], 3);
    let mut runs = [&mut left[..], &mut right[..], std::slice::from_mut(&mut lone)];
    for turn in 0..c % 12 {
        if let Some(item) = advance(&mut runs, (a >> turn) as usize % 3) {
            *item += (b >> turn) as u32 & 0xff;
        }
    }
    digest(left.into_iter().chain(right).chain([lone]).map(u128::from))
}

trait Shape {
    fn area(&self) -> u64;
}

impl Shape for u64 {
    fn area(&self) -> u64 {
        self * self
    }
}

impl Shape for (u32, u8) {
    fn area(&self) -> u64 {
        u64::from(self.0) * u64::from(self.1)
    }
}

pub fn calls_through_pointers([a, b, c, _]: Words) -> Words {
    static STEPS: [fn(u64) -> u64; 3] = [u64::swap_bytes, |x| x + 1, |x| x / 3];
    let pair = (a as u32, b as u8);
    let shapes: [&dyn Shape; 2] = black_box([&a, &pair]);
    [shapes[c as usize % 2].area(), STEPS[b as usize % 3](a), 0, 0]
}

enum Command {
    Push(u8),
    Add { times: u16 },
    Swap(u64, bool),
}

#[inline(never)]
fn decode(bits: u64) -> Result<Command, u8> {
    Ok(match bits % 4 {
        0 => Command::Push((bits >> 2) as u8),
        1 => Command::Add { times: (bits >> 2) as u16 },
        2 => Command::Swap(bits, bits & 4 != 0),
        _ => return Err(bits as u8),
    })
}

pub fn enums(words: Words) -> Words {
    words.map(|word| match decode(word) {
        Ok(Command::Push(byte)) | Err(byte @ 0..100) => byte.into(),
        Ok(Command::Add { times }) => u64::from(times) + 1,
        Ok(Command::Swap(bits, true)) => !bits,
        _ => 5,
    })
}

pub fn unaligned([a, b, c, _]: Words) -> Words {
    let mut words = [a as u32, (a >> 32) as u32, b as u32, (b >> 32) as u32];
    let bytes = words.as_mut_ptr().cast::<u8>();
    // SAFETY: both accesses lie within the array.
    let read = unsafe {
        bytes.add(c as usize % 15).cast::<u16>().write_unaligned(0xbeef);
        bytes.add(a as usize % 9).cast::<u64>().read_unaligned()
    };
    [read, words[b as usize % 4].into(), 0, 0]
}

pub fn panics([a, b, c, d]: Words) -> Words {
    let table = [a, b, c];
    assert!(a != 5, "five is not allowed");
    assert_ne!(b, 4);
    if c == 7 {
        panic!("{c} is too lucky");
    }
    let part = &table[(a == 2) as usize * 4..];
    let less = d.checked_sub(1).expect("d is zero");
    let item = table[(b == 3) as usize * 3];
    let quotient = less / (c ^ 1);
    [item, part.len() as u64, quotient, (d ^ 9).checked_ilog2().unwrap().into()]
}

/// It is undefined on the host for an index out of range.
pub fn reckless(x: &[u32], at: usize, in_slot: bool) -> u32 {
    let own = black_box([1, 2, 3]);
    // SAFETY: none. A kernel must fault all the same.
    unsafe { *if in_slot { own.as_ptr() } else { x.as_ptr() }.add(at) }
}

pub fn maths(x: f32) -> [f32; 8] {
    [x.sin(), x.exp(), x.ln_1p(), x.tanh(), x.atan2(2.0), x.hypot(3.0), x.cbrt(), x.powf(1.5)]
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Particle {
    pub position: [f32; 3],
    pub id: u32,
    pub charge: [i16; 2],
}

/// rustc reorders its fields.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tally {
    pub is_odd: bool,
    pub sum: u64,
    pub bins: [u16; 3],
}

/// It has padding, so no buffer can hold it.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Padded(pub u8, pub u32);

pub fn flip(flags: &mut [bool], by: Padded) -> Padded {
    flags.iter_mut().for_each(|flag| *flag ^= by.0 > 0);
    Padded(flags.iter().filter(|flag| **flag).count() as u8, by.1 + 1)
}

pub fn smooth(x: &mut [u32], by: u32) -> u32 {
    x.rotate_left(1);
    x.iter_mut().fold(by, |before, item| {
        *item = *item * 3 + before;
        *item % 7
    })
}

pub fn bump(x: &mut u32) {
    *x = *x * 2 + 1;
}

pub fn push_all(particles: &mut [Particle], axis: usize, tally: &mut Tally) -> (Particle, bool) {
    for particle in particles.iter_mut() {
        particle.position[axis] += f32::from(particle.charge[axis % 2]);
        tally.bins[particle.id as usize % 3] += 1;
        tally.sum += u64::from(particle.id);
        tally.is_odd ^= true;
    }
    particles.swap(0, axis);
    (particles[1], tally.is_odd)
}

pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

pub fn total(a: &[f32]) -> f32 {
    a.iter().sum()
}

pub fn product(a: &[f32], b: &[f32], c: &mut [f32], n: usize, (row, column): (usize, usize)) {
    let mut sum = 0.0;
    for k in 0..n {
        sum += a[row * n + k] * b[k * n + column];
    }
    c[row * n + column] = sum;
}
