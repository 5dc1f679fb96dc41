//! Makes a kernel take the sizes of its range from an argument. The range of its dispatch is then only a bound.

use zehat_ir::*;

use super::edit::{Emit, prepend, rewrite};

/// The last parameter of such a kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum IndirectSizes {
    /// A `U64` for x.
    Scalar,
    /// A buffer with an unsigned integer for each of the first axes.
    Buffer { ty: Type, axes: usize },
}

/// With `whole_groups`, a group that is partly in range runs whole.
pub(super) fn take_sizes(kernel: Kernel, source: IndirectSizes, whole_groups: bool) -> Kernel {
    let location = kernel.body.iter().find_map(|statement| statement.location);
    let mut b = Builder::extend(kernel);
    b.location = location;
    let mut sizes = Vec::new();
    let start = b.block(|b| {
        sizes = read(b, source);
        for (axis, &size) in Axis::ALL.into_iter().zip(&sizes) {
            require_within_bound(b, axis, size);
        }
        for (axis, &size) in Axis::ALL.into_iter().zip(&sizes) {
            let first = if whole_groups {
                let [group, side] = [Builtin::GroupId(axis), Builtin::LocalSize(axis)].map(|it| b.builtin(it));
                b.binary(BinaryOp::Mul, group, side)
            } else {
                b.builtin(Builtin::GlobalId(axis))
            };
            let is_past = b.compare(CompareOp::Ge, first, size);
            b.when(is_past, |b| b.push(Op::Return));
        }
    });
    let kernel = rewrite(b.finish(), |b, op| {
        let Op::Let { result, expr: Expr::Builtin(builtin @ (Builtin::GlobalSize(axis) | Builtin::GroupCount(axis))) } =
            op
        else {
            return b.push(op);
        };
        let Some(&size) = sizes.get(axis as usize) else { return b.push(op) };
        let value = if builtin == Builtin::GlobalSize(axis) { size } else { group_count(b, axis, size) };
        let value = b.cast(b.type_of(result), value);
        b.alias(result, value);
    });
    prepend(kernel, |b| b.splice(start))
}

fn read(b: &mut Builder, source: IndirectSizes) -> Vec<Value> {
    const NAME: &str = "range_size";
    let IndirectSizes::Buffer { ty, axes } = source else { return vec![b.scalar_param(NAME, Type::U64, false)] };
    let buffer = b.memory(NAME, Storage::Buffer { element: Element::scalar(ty), writable: false });
    let size = |axis| {
        let index = b.int(Type::U32, axis as i128);
        let size = b.read(ty, buffer, index);
        b.cast(Type::U64, size)
    };
    (0..axes).map(size).collect()
}

fn require_within_bound(b: &mut Builder, axis: Axis, size: Value) {
    let bound = b.builtin(Builtin::GlobalSize(axis));
    let [shown_size, shown_bound] = [size, bound].map(|value| Piece::Value { value, format: String::new() });
    let message = Message(vec![
        Piece::Text(format!("the range's size along {} is ", ["x", "y", "z"][axis as usize])),
        shown_size,
        Piece::Text(", over its bound of ".into()),
        shown_bound,
        Piece::Text("; give `dispatch_indirect` a larger bound".into()),
    ]);
    let value = b.compare(CompareOp::Le, size, bound);
    b.push(Op::Check { condition: Condition::Holds { value, message }, assumed: false });
}

fn group_count(b: &mut Builder, axis: Axis, size: Value) -> Value {
    let side = b.builtin(Builtin::LocalSize(axis));
    let spare = b.with(BinaryOp::Sub, side, 1);
    let padded = b.binary(BinaryOp::Add, size, spare);
    b.binary(BinaryOp::Div, padded, side)
}
