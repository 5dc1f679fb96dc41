//! A kernel that a generator can translate operation by operation.

use crate::Fault;
use crate::model::{Axis, Param, Verified};

/// The size of a fault record in `u32` words. It starts zeroed, and its first word is non-zero after a fault.
pub const FAULT_RECORD_WORDS: usize = 32;

/// Faults, masking and Rust's exact arithmetic are spelled out in it, so a generator may rely on all this:
///
/// - There is no `Check`, `Print`, `Len`, `GlobalSize`, checked access, `Bool` or `F64` parameter or `Bool` memory.
/// - No integer `Div` or `Rem` that runs can fault, no shift count reaches the width, and a float-to-integer `Cast`
///   that matters is in range.
/// - Local memory need not start zeroed.
/// - The only collective is `Shuffle`, of a `U32` with a lane below the sub-group size, and only if the target has
///   shuffles. Then `attributes.sub_group` is set. `Lane` and `SubGroupId` appear only under the same conditions;
///   `SubGroupSize` and `SubGroupCount` never.
/// - An atomic on floats is an `Add`, `Min` or `Max` that the target has; `Dot4` appears only if the target has it.
/// - A `For` has a step of at least one, and adding it to the index cannot wrap.
#[derive(Clone, Debug)]
pub struct Lowered {
    pub kernel: Verified,
    /// Where the value of each of `kernel`'s parameters comes from.
    pub arguments: Vec<ArgumentSource>,
    /// Whether any check remains, so that a dispatch can write the fault record.
    pub may_fault: bool,
    /// Whether printing was dropped.
    pub drops_prints: bool,
    /// The bytes of local memory that it declares, apart from what is sized at launch.
    pub local_bytes: u64,
    /// The sub-group size, if it uses sub-groups. A group must be a multiple of it.
    pub sub_group_size: Option<u32>,
}

/// A scalar is truncated to the size of its lowered parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArgumentSource {
    /// The buffer, the local memory or the scalar's bits given for this parameter of the original kernel.
    Given(Param),
    /// The number of elements given for this parameter of the original kernel.
    Len(Param),
    GlobalSize(Axis),
    /// Local memory of this many bytes for each work-item of the group.
    LocalPerItem(u32),
    /// The buffer of the fault record.
    FaultRecord,
    /// A non-zero `U32` that a fault leaves in the record's first word, to tell which compiled kernel it came from.
    FaultTag,
    /// A `U32` that is non-zero if an earlier dispatch may have faulted. Only then does the kernel look at the record.
    MayHaveFaulted,
}

impl Lowered {
    /// The fault in a record that carries this kernel's tag.
    pub fn fault(&self, _record: &[u32; FAULT_RECORD_WORDS]) -> Fault {
        todo!()
    }

    /// The checks that remain, one line each with its source line.
    pub fn remaining_checks(&self) -> String {
        todo!()
    }
}
