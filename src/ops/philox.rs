//! A counter-based random generator.

use crate::prelude::*;

/// The Philox4x32-10 generator of Salmon, Moraes, Dror and Shaw, for kernels and for the host.
///
/// It keeps nothing in memory: a seed, a stream and a position determine each number, on every device. Give each
/// work-item its own stream. It is not fit for cryptography.
///
/// ```
/// use zehat::{ops::Philox, prelude::*};
///
/// #[kernel]
/// fn noise(kc: &KernelContext, out: &mut [f32], seed: u64) {
///     let i = kc.global_id().x;
///     let mut random = Philox::new(seed, i as u64);
///     out[i] = random.next_f32();
/// }
/// ```
#[derive(Clone, Copy, Debug, DeviceType)]
pub struct Philox {
    seed: u64,
    stream: u64,
    next_block: u64,
    /// What is left of the last block, the next word first.
    words: [u32; 4],
    words_left: u32,
}

#[device]
impl Philox {
    /// The start of one of a seed's 2⁶⁴ independent streams.
    pub fn new(seed: u64, stream: u64) -> Self {
        Self { seed, stream, next_block: 0, words: [0; 4], words_left: 0 }
    }

    /// The four words at `4 * index` in the stream, wherever the generator stands.
    ///
    /// The key is the seed and the counter is `index` then the stream, each with its low word first.
    pub fn block(&self, index: u64) -> [u32; 4] {
        let mut key = [self.seed as u32, (self.seed >> 32) as u32];
        let mut words = [index as u32, (index >> 32) as u32, self.stream as u32, (self.stream >> 32) as u32];
        #[unroll]
        for _ in 0..10 {
            let (even, odd) = (words[0] as u64 * 0xd251_1f53, words[2] as u64 * 0xcd9e_8d57);
            words = [
                (odd >> 32) as u32 ^ words[1] ^ key[0],
                odd as u32,
                (even >> 32) as u32 ^ words[3] ^ key[1],
                even as u32,
            ];
            key = [key[0].wrapping_add(0x9e37_79b9), key[1].wrapping_add(0xbb67_ae85)];
        }
        words
    }

    /// Moves to the start of [`Self::block`] `index`.
    pub fn seek(&mut self, index: u64) {
        self.next_block = index;
        self.words_left = 0;
    }

    /// The next word of the stream.
    pub fn next_u32(&mut self) -> u32 {
        if self.words_left == 0 {
            self.words = self.block(self.next_block);
            self.next_block = self.next_block.wrapping_add(1);
            self.words_left = 4;
        }
        let word = self.words[0];
        self.words = [self.words[1], self.words[2], self.words[3], 0];
        self.words_left -= 1;
        word
    }

    /// The next two words, the first as the low half.
    pub fn next_u64(&mut self) -> u64 {
        let low = self.next_u32() as u64;
        low | ((self.next_u32() as u64) << 32)
    }

    /// Uniform in `0.0..1.0`, from the top 24 bits of one word.
    pub fn next_f32(&mut self) -> f32 {
        (self.next_u32() >> 8) as f32 * (f32::EPSILON / 2.0)
    }

    /// Uniform in `0.0..1.0`, from the top 53 bits of [`Self::next_u64`].
    pub fn next_f64(&mut self) -> f64 {
        (self.next_u64() >> 11) as f64 * (f64::EPSILON / 2.0)
    }

    /// Normal with mean 0 and variance 1, from two words. Its last bits vary by device, as those of `ln` and `cos` do.
    pub fn next_normal(&mut self) -> f32 {
        let radius = (-2.0 * (1.0 - self.next_f32()).ln()).sqrt();
        radius * (std::f32::consts::TAU * self.next_f32()).cos()
    }
}
