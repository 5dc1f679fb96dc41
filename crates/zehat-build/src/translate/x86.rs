//! The SSE instructions that LLVM has no portable form of, and that crates use with no test of the processor.

use zehat_ir::{Type, UnaryOp};

use super::call::Given;
use super::lanes::compare_floats;
use super::{Term, Val};
use crate::llvm::Ty;

/// `None` if it is not known.
pub fn intrinsic<'e>(name: &str, given: &[Given<'e>]) -> Option<Val<'e>> {
    const PREDICATES: [&str; 8] = ["oeq", "olt", "ole", "uno", "une", "uge", "ugt", "ord"];
    let name = name.strip_prefix("x86.sse.").or_else(|| name.strip_prefix("x86.sse2."))?;
    let (op, form) = name.split_once('.').unwrap_or((name, "ps"));
    let first = &given.first()?.1;
    let lane = |at: usize| {
        let (a, b) = (first[at], given.get(1).map(|(_, second)| second[at]));
        Some(match (op, form) {
            (_, "ss" | "sd") if at > 0 => a,
            (_, "ps" | "pd" | "ss" | "sd") if !a.ty().is_float() => return None,
            ("min", _) => a.lt(b?).select(a, b?),
            ("max", _) => b?.lt(a).select(a, b?),
            ("cmp", _) => {
                let holds = compare_floats(PREDICATES.get(given.get(2)?.1[0].bits()? as usize)?, a, b?)?;
                holds.select(a.e.int(a.ty().unsigned(), -1), 0).bitcast(a.ty())
            }
            ("cvttps2dq", _) => truncated(a),
            ("cvtps2dq", _) => truncated(a.unary(UnaryOp::RoundEven)),
            _ => return None,
        })
    };
    (0..first.len()).map(lane).collect()
}

/// What does not fit gives `i32::MIN`.
fn truncated(float: Term<'_>) -> Term<'_> {
    float.unary(UnaryOp::Abs).lt(1 << 31).select(float.cast(Type::I32), i128::from(i32::MIN)).unsigned()
}

/// Only `black_box`, which is empty, and libm's square roots are known.
pub fn assembly<'e>(template: &str, given: &[Given<'e>], output: &Ty) -> Option<Val<'e>> {
    match (template, given) {
        ("", _) if *output == Ty::Void => Some(Vec::new()),
        ("sqrtss ${0:x}, ${0:x}", [(Ty::F32, float)]) | ("sqrtsd ${0:x}, ${0:x}", [(Ty::F64, float)]) => {
            Some(vec![float[0].unary(UnaryOp::Sqrt)])
        }
        _ => None,
    }
}
