//! What the native body depends on that the op model does not show, since that has only what is left after folding.

use std::collections::HashSet;

use crate::kernel::resolve::{Describe, Fact, Facts, Type};

/// Of a kernel with all that it calls.
#[derive(Default)]
pub(crate) struct Survey {
    /// Whether it calls a `default()`. The native body calls it anew, and may get another value than the model has.
    pub(crate) calls_host: bool,
    /// The sum over its functions of the largest value in each, which has room in the frame even if it is never made.
    pub(crate) value_bytes: usize,
}

impl Survey {
    pub(super) fn of(kernel: Describe) -> Self {
        let (mut survey, mut pending, mut seen) = (Self::default(), vec![kernel], HashSet::new());
        while let Some(describe) = pending.pop() {
            let (mut facts, mut largest) = (Facts::default(), 0);
            survey.calls_host |= describe(&mut facts).calls_host;
            for fact in facts.0 {
                match fact {
                    Fact::Type(ty) | Fact::Constant(ty, _) => largest = bytes(&ty).max(largest),
                    Fact::Callee(callee) if seen.insert(callee as usize) => pending.push(callee),
                    Fact::Callee(_) | Fact::Intrinsic => {}
                }
            }
            survey.value_bytes = survey.value_bytes.saturating_add(largest);
        }
        survey
    }
}

fn bytes(ty: &Type) -> usize {
    match ty {
        Type::Number(_) | Type::Atomic(_) => ty.size(),
        Type::Array(element, len) => bytes(element).saturating_mul(*len),
        Type::Slice(_) | Type::Pointer(..) => size_of::<&[u8]>(),
        Type::Record(record) => {
            record.fields.iter().map(|field| bytes(&field.ty)).fold(0, usize::saturating_add).max(record.size)
        }
    }
}
