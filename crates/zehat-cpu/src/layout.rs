//! Where things lie in a block of memory.

/// Hands out places one after another.
#[derive(Clone, Copy, Default)]
pub(crate) struct Layout {
    bytes: u64,
}

impl Layout {
    /// That of a vector, which is the most that anything needs.
    pub const ALIGN: u64 = 16;

    pub fn place(&mut self, bytes: u64) -> u64 {
        let offset = self.bytes.next_multiple_of(bytes.next_power_of_two().min(Self::ALIGN));
        self.bytes = offset + bytes;
        offset
    }

    pub fn bytes(self) -> u64 {
        self.bytes.next_multiple_of(Self::ALIGN)
    }
}
