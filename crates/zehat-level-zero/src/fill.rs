//! Cuts a fill into pieces that Intel's driver does whole, and fast.

use std::ops::Range;

/// The driver keeps only 32 bits of a tail's offset (since 26.01) and of a longer pattern's count of words.
pub const LARGEST_FILL: usize = 1 << 30;

/// Unless the pattern is one byte or the size a multiple of this, the driver needs a group size that divides the count
/// of words, which for a prime count is 1.
const FAST_MULTIPLE: usize = 16 << 10;

/// The odd end comes first, so that the last piece, which carries the event, is most of a fill up to [`LARGEST_FILL`].
/// `pattern` is a power of two that divides `len`.
pub(super) fn pieces(len: usize, pattern: usize) -> impl Iterator<Item = Range<usize>> {
    let body = if pattern == 1 { len } else { len - len % FAST_MULTIPLE };
    let step = LARGEST_FILL.max(pattern);
    let large = (0..body).step_by(step).map(move |start| start..body.min(start + step));
    (body < len).then_some(body..len).into_iter().chain(large)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pieces_cover_a_fill_once_in_whole_patterns() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let (pattern, bits) = (1usize << random.u32(..8), random.u32(1..36));
            let len = random.usize(1..1 << bits).next_multiple_of(pattern);
            let mut pieces: Vec<_> = pieces(len, pattern).collect();
            pieces.sort_by_key(|piece| piece.start);
            let end = pieces.iter().fold(0, |end, piece| {
                assert!(piece.start == end && (1..=LARGEST_FILL).contains(&piece.len()), "{pieces:?}");
                assert!(piece.len().is_multiple_of(pattern), "{pieces:?}");
                assert!(pattern == 1 || piece.len() < FAST_MULTIPLE || piece.len().is_multiple_of(FAST_MULTIPLE));
                piece.end
            });
            assert_eq!(end, len);
        }
    }
}
