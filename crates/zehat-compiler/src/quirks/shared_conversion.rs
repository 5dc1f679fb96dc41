//! Intel's GPU compiler lets one conversion of a float serve for both a signed and an unsigned integer.

use std::collections::HashSet;

use zehat_ir::*;

use super::unknown;
use crate::edit::rewrite;

pub(super) fn separate(kernel: Kernel) -> Kernel {
    let mut conversions = HashSet::new();
    walk(&kernel.body, &mut |statement| {
        if let Op::Let { expr: Expr::Cast(to, from), .. } = statement.op
            && kernel.values[from].ty.is_float()
        {
            conversions.insert((kernel.values[from].ty, to));
        }
    });
    rewrite(kernel, |b, op| {
        let Op::Let { result, expr: Expr::Cast(to, from) } = op else { return b.push(op) };
        // A byte is converted by way of an `i16`, so it and a `u16` need copies that differ from each other too.
        let (rivals, nth): (&[Type], _) = match to {
            Type::U8 => (&[Type::I8], 1),
            Type::U16 => (&[Type::I8, Type::U8, Type::I16], 0),
            Type::U32 => (&[Type::I32], 0),
            Type::U64 => (&[Type::I64], 0),
            _ => return b.push(op),
        };
        if !rivals.iter().any(|&rival| conversions.contains(&(b.type_of(from), rival))) {
            return b.push(op);
        }
        let copy = unknown::copy(b, from, nth);
        b.push(Op::Let { result, expr: Expr::Cast(to, copy) });
    })
}
