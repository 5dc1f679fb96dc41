//! How a length falls into passes and stages.

/// The most points of one butterfly.
pub(super) const MOST_RADIX: usize = 16;

pub(super) fn least_factor(len: usize) -> usize {
    (2..=len.isqrt()).find(|factor| len.is_multiple_of(*factor)).unwrap_or(len)
}

/// Whether butterflies alone can transform this many points.
pub(super) fn is_smooth(mut len: usize) -> bool {
    for factor in 2..=MOST_RADIX {
        while len.is_multiple_of(factor) {
            len /= factor;
        }
    }
    len == 1
}

/// A smooth length with room for the convolution of Bluestein's method.
pub(super) fn padded(len: usize) -> usize {
    let with = |odd: usize| (2 * len - 1).div_ceil(odd).next_power_of_two() * odd;
    with(1).min(with(3)).min(with(5))
}

/// The fewest factors of a smooth `len` that are at most `most`, as even as they can be and the largest first.
pub(super) fn split(len: usize, most: usize) -> Vec<usize> {
    fn into(len: usize, count: u32, most: usize) -> Option<Vec<usize>> {
        if count == 1 {
            return (len <= most).then(|| vec![len]);
        }
        let can_lead = |first: &usize| len.is_multiple_of(*first) && first.saturating_pow(count) >= len;
        (2..=most).filter(can_lead).find_map(|first| Some([vec![first], into(len / first, count - 1, first)?].concat()))
    }
    (1..=usize::BITS).find_map(|count| into(len, count, most)).expect("a smooth length has small factors")
}

/// The sizes of the butterflies of each stage, a byte each from the lowest.
#[derive(Clone, Copy)]
pub(super) struct Radices(pub u64);

impl Radices {
    pub fn of(len: usize) -> Self {
        Self(split(len, MOST_RADIX).iter().rfold(0, |later, &radix| later << 8 | radix as u64))
    }

    pub fn iter(self) -> impl Iterator<Item = usize> {
        self.0.to_le_bytes().into_iter().map(usize::from).take_while(|&radix| radix > 0)
    }

    /// It is also the largest.
    pub fn first(self) -> usize {
        self.0 as usize % 256
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn factors_are_few_and_even() {
        assert_eq!(split(1000, 16), [10, 10, 10]);
        assert_eq!(split(2048, 16), [16, 16, 8]);
        assert_eq!(split(1 << 20, 512), [128, 128, 64]);
        for len in (2..=4096).filter(|&len| is_smooth(len)) {
            assert_eq!(Radices::of(len).iter().product::<usize>(), len);
        }
    }
}
