//! How many work-items a dispatch runs.

/// The work-items of a dispatch along one, two or three dimensions, and perhaps how they are grouped.
///
/// Any size works, and an empty range does nothing. Unless [`Self::local`] or the kernel fixes the size of a group, the
/// runtime picks one, rounds up, and masks the extra work-items.
///
/// ```
/// let range = zehat::NdRange::d2(1920, 1080).local([16, 8]);
/// assert_eq!(range.global_size(), [1920, 1080, 1]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct NdRange {
    global: [usize; 3],
    dimensions: usize,
    local: [usize; 3],
    /// How many entries `local` was given, if it was.
    local_entries: Option<usize>,
}

impl NdRange {
    /// `x` work-items.
    #[inline]
    pub const fn d1(x: usize) -> Self {
        Self::new([x, 1, 1], 1)
    }

    /// `x` by `y` work-items. Neighbours along `x` run together, so let `x` follow memory.
    #[inline]
    pub const fn d2(x: usize, y: usize) -> Self {
        Self::new([x, y, 1], 2)
    }

    /// `x` by `y` by `z` work-items.
    #[inline]
    pub const fn d3(x: usize, y: usize, z: usize) -> Self {
        Self::new([x, y, z], 3)
    }

    #[inline]
    const fn new(global: [usize; 3], dimensions: usize) -> Self {
        Self { global, dimensions, local: [1; 3], local_entries: None }
    }

    /// Fixes the size of a group, with one entry for each dimension. A dispatch refuses any other number of entries.
    #[inline]
    pub fn local<const N: usize>(self, size: [usize; N]) -> Self {
        Self { local: std::array::from_fn(|axis| size.get(axis).copied().unwrap_or(1)), local_entries: Some(N), ..self }
    }

    /// The work-items along x, y and z, with 1 for a dimension that it does not have.
    #[inline]
    pub const fn global_size(&self) -> [usize; 3] {
        self.global
    }

    /// What [`Self::local`] was given, with 1 for the other dimensions.
    pub fn local_size(&self) -> Option<[usize; 3]> {
        self.local_entries.map(|_| self.local)
    }

    /// Whether it has no work-items.
    #[inline]
    pub const fn is_empty(&self) -> bool {
        self.global[0] == 0 || self.global[1] == 0 || self.global[2] == 0
    }

    pub(super) fn dimensions(&self) -> usize {
        self.dimensions
    }

    pub(super) fn local_entries(&self) -> Option<usize> {
        self.local_entries
    }
}
