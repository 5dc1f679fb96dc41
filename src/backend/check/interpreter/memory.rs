//! The bytes of each memory of a launch.

use zehat_ir::*;

use super::Bound;
use super::races::Shadow;

/// What memory holds where a device promises nothing.
pub(super) const POISON: u8 = 0xa5;

pub(super) struct Region<'a> {
    bytes: Bytes<'a>,
    /// The bytes that one work-item can reach.
    pub size: usize,
    /// How far apart the work-items' own copies lie. Zero if they share one.
    pub item_stride: usize,
    /// The region starts `offset` bytes after a multiple of `align`, and is aligned no better than that.
    pub offset: usize,
    pub align: usize,
    element_bytes: usize,
    /// Absent where nothing can race.
    pub shadow: Option<Shadow>,
}

enum Bytes<'a> {
    Read(&'a [u8]),
    Write(&'a mut [u8]),
    Local(Vec<u8>),
    Private(Vec<u8>),
    Table(Vec<u8>),
}

/// How a kernel uses one memory.
#[derive(Clone, Copy)]
struct Usage {
    /// The size of the smallest scalar that it accesses.
    granule: u32,
    written: bool,
    atomics: bool,
}

/// The bytes of local and private memory that a group has.
pub(super) fn group_bytes(kernel: &Kernel, arguments: &[Bound<'_>], group_size: usize) -> u64 {
    let declared = kernel.memories.iter().map(|(_, info)| match info.storage {
        Storage::Local { ty, len } => u64::from(ty.bytes() * len),
        Storage::Private { ty, len } => u64::from(ty.bytes() * len) * group_size as u64,
        _ => 0,
    });
    let given = arguments.iter().map(|bound| if let Bound::Local { bytes } = *bound { bytes as u64 } else { 0 });
    declared.chain(given).fold(0, u64::saturating_add).min(u64::MAX / 2)
}

impl<'a> Region<'a> {
    /// One for each of the kernel's memories.
    pub fn all(kernel: &Kernel, arguments: Vec<Bound<'a>>, group_size: usize) -> Vec<Self> {
        let mut usages = vec![Usage { granule: 8, written: false, atomics: false }; kernel.memories.len()];
        walk(&kernel.body, &mut |Statement { op, .. }| {
            let Some(access) = op.access() else { return };
            let usage = &mut usages[access.memory.index()];
            usage.granule = usage.granule.min(kernel.type_of(op.accessed()[0]).bytes());
            usage.written |= !matches!(op, Op::Load { .. });
            usage.atomics |= matches!(op, Op::Atomic { .. });
        });
        let mut given: Vec<_> = kernel.memories.iter().map(|_| None).collect();
        for ((_, info), bound) in kernel.params.iter().zip(arguments) {
            if let ParamKind::Memory(memory) = info.kind {
                given[memory.index()] = Some(bound);
            }
        }
        let memories = kernel.memories.iter().zip(given).zip(usages);
        memories.map(|(((_, info), bound), usage)| Self::new(&info.storage, bound, usage, group_size)).collect()
    }

    fn new(storage: &Storage, bound: Option<Bound<'a>>, usage: Usage, group_size: usize) -> Self {
        let (element_bytes, len) = match *storage {
            Storage::Buffer { element, .. } | Storage::LaunchLocal { element } => (element.bytes, 0),
            Storage::Local { ty, len } | Storage::Private { ty, len } => (ty.bytes(), len as usize),
            Storage::Table { ty, ref values } => (ty.bytes(), values.len()),
        };
        let (element_bytes, declared) = (element_bytes as usize, element_bytes as usize * len);
        let may_race = usage.written && !matches!(bound, Some(Bound::Report(_)));
        let (size, bytes, offset, align) = match (bound, storage) {
            (Some(Bound::Read { bytes, offset }), _) => (bytes.len(), Bytes::Read(bytes), offset, 64),
            (Some(Bound::Write { bytes, offset }), _) => (bytes.len(), Bytes::Write(bytes), offset, 64),
            (Some(Bound::Report(bytes)), _) => (bytes.len(), Bytes::Write(bytes), 0, 64),
            (Some(Bound::Local { bytes }), _) => (bytes, Bytes::Local(vec![0; bytes]), 0, 16),
            (_, Storage::Private { .. }) => (declared, Bytes::Private(vec![0; declared * group_size]), 0, 16),
            (_, Storage::Table { values, .. }) => {
                let bytes = values.iter().flat_map(|value| value.bits().to_le_bytes().into_iter().take(element_bytes));
                (declared, Bytes::Table(bytes.collect()), 0, 16)
            }
            _ => (declared, Bytes::Local(vec![0; declared]), 0, 16),
        };
        let shadow = match bytes {
            Bytes::Write(_) | Bytes::Local(_) if may_race => {
                Some(Shadow::new(size, usage.granule, usage.atomics, matches!(bytes, Bytes::Local(_))))
            }
            _ => None,
        };
        let item_stride = if matches!(bytes, Bytes::Private(_)) { size } else { 0 };
        Self { bytes, size, item_stride, offset, align, element_bytes, shadow }
    }

    /// The number of elements.
    pub fn len(&self) -> u64 {
        (self.size / self.element_bytes) as u64
    }

    /// The element that a byte lies in.
    pub fn element_at(&self, byte: usize) -> usize {
        byte / self.element_bytes
    }

    pub fn start_group(&mut self, lowered: bool) {
        match &mut self.bytes {
            Bytes::Local(bytes) if !lowered => bytes.fill(0),
            Bytes::Local(bytes) | Bytes::Private(bytes) => bytes.fill(POISON),
            Bytes::Read(_) | Bytes::Write(_) | Bytes::Table(_) => {}
        }
    }

    pub fn bytes(&self) -> &[u8] {
        match &self.bytes {
            Bytes::Read(bytes) => bytes,
            Bytes::Write(bytes) => bytes,
            Bytes::Local(bytes) | Bytes::Private(bytes) | Bytes::Table(bytes) => bytes,
        }
    }

    pub fn bytes_mut(&mut self) -> &mut [u8] {
        match &mut self.bytes {
            Bytes::Write(bytes) => bytes,
            Bytes::Local(bytes) | Bytes::Private(bytes) => bytes,
            Bytes::Read(_) | Bytes::Table(_) => unreachable!("the verifier lets nothing write to it"),
        }
    }
}

/// The little-endian scalar of `size` bytes at `at`.
#[inline(always)]
pub(super) fn read(bytes: &[u8], at: usize, size: usize) -> u64 {
    let (mut bits, mut byte) = (0, at + size);
    while byte > at {
        byte -= 1;
        bits = bits << 8 | bytes[byte] as u64;
    }
    bits
}

#[inline(always)]
pub(super) fn write(bytes: &mut [u8], at: usize, size: usize, mut bits: u64) {
    let (mut byte, end) = (at, at + size);
    while byte < end {
        bytes[byte] = bits as u8;
        bits >>= 8;
        byte += 1;
    }
}
