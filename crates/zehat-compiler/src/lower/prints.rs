//! Makes each `Print` append an entry to the [print log](crate::print_log).

use zehat_ir::*;

use super::Additions;
use crate::ArgumentSource;
use crate::edit::{Emit, prepend, rewrite, unchecked, word};
use crate::print_log::{HEAD, Print, Prints, ROOM, words_of};

pub(crate) fn has_prints(kernel: &Kernel) -> bool {
    any_op(&kernel.body, &mut |op| matches!(op, Op::Print { .. }))
}

/// So that a device without `f64` refuses no kernel for what it prints.
pub(crate) fn leave_out_f64(kernel: Kernel) -> Kernel {
    rewrite(kernel, |b, mut op| {
        if let Op::Print { message, .. } = &mut op {
            for piece in &mut message.0 {
                if matches!(piece, Piece::Value { value, .. } if b.type_of(*value) == Type::F64) {
                    *piece = Piece::Text("<f64>".into());
                }
            }
        }
        b.push(op);
    })
}

pub(super) fn lower(kernel: Kernel, additions: &mut Additions) -> (Kernel, Option<Prints>) {
    if !has_prints(&kernel) {
        return (kernel, None);
    }
    let mut declared = None;
    let kernel = prepend(kernel, |b| {
        let storage = Storage::Buffer { element: Element::scalar(Type::U32), writable: true };
        let log = additions.memory(b, "print_log", storage, ArgumentSource::PrintLog);
        declared = Some((log, additions.scalar(b, "print_number", Type::U32, ArgumentSource::PrintNumber)));
    });
    let ((log, dispatch), mut prints) = (declared.expect("they have just been declared"), Prints::default());
    let kernel = rewrite(kernel, |b, op| {
        let Op::Print { message, stderr } = op else { return b.push(op) };
        let head: [Value; HEAD] = [dispatch, b.int(Type::U32, prints.0.len() as i128), work_item(b)];
        let (mut entry, types) = (Vec::from(head), message.values().map(|value| b.type_of(value)).collect());
        for value in message.values() {
            entry.push(b.reinterpret(Type::U32, value));
            if words_of(b.type_of(value)) == 2 {
                let bits = b.reinterpret(Type::U64, value);
                let high = b.with(BinaryOp::Shr, bits, 32);
                entry.push(b.cast(Type::U32, high));
            }
        }
        append(b, log, &entry);
        prints.0.push(Print { message, types, stderr });
    });
    (kernel, Some(prints))
}

/// The low bits of its position in the whole range.
fn work_item(b: &mut Builder) -> Value {
    let mut position = b.int(Type::U32, 0);
    for axis in Axis::ALL.into_iter().rev() {
        let [size, id] = [Builtin::GlobalSize(axis), Builtin::GlobalId(axis)].map(|it| word(b, it));
        let before = b.binary(BinaryOp::Mul, position, size);
        position = b.binary(BinaryOp::Add, before, id);
    }
    position
}

fn append(b: &mut Builder, log: Memory, entry: &[Value]) {
    let [zero, len] = [0, entry.len() as i128].map(|value| b.int(Type::U32, value));
    let write = |b: &mut Builder, start: Value, words: &[Value]| {
        for (after, &word) in (1..).zip(words) {
            let index = b.with(BinaryOp::Add, start, after);
            b.write(log, index, word);
        }
    };
    // Once the log has overflowed the count stands still, so that it cannot wrap.
    let wanted = b.update(AtomicOp::Load, unchecked(log, zero), zero);
    let is_open = b.test(CompareOp::Le, wanted, ROOM as i128);
    b.when(is_open, |b| {
        let start = b.update(AtomicOp::Add, unchecked(log, zero), len);
        let fits = b.test(CompareOp::Lt, start, (ROOM + 1).saturating_sub(entry.len()) as i128);
        let then = b.block(|b| write(b, start, entry));
        let otherwise = b.block(|b| {
            let starts_inside = b.test(CompareOp::Lt, start, ROOM as i128);
            b.when(starts_inside, |b| write(b, start, &[zero]));
        });
        b.push(Op::If { condition: fits, then, otherwise });
    });
}
