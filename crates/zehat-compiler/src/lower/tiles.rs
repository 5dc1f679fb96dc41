//! Multiplies tiles with broadcasts, where there is no matrix engine for them.

use zehat_ir::*;

use crate::edit::{Emit, rewrite};

pub(super) fn lower(kernel: Kernel) -> Kernel {
    let lanes = kernel.attributes.sub_group;
    rewrite(kernel, |b, op| match (op, lanes) {
        (Op::Tile { results, op: TileOp::MulAdd(factor), operands }, Some(lanes)) => {
            mul_add(b, factor, lanes, &operands, &results);
        }
        (op, _) => b.push(op),
    })
}

/// Each turn of a loop takes one lane's share of the left tile's rows, so the factors come in the order of the depth.
fn mul_add(b: &mut Builder, factor: Factor, lanes: u32, operands: &[Value], results: &[Value]) {
    let [left, right, sum] = [0, 1, 2].map(|tile| &operands[tile * TILE_VALUES..][..TILE_VALUES]);
    let share_bits = 8 * TILE_DEPTH_BYTES as u32 / lanes;
    let rows_per_word = (32 / share_bits) as usize;
    let pack = |rows: &[Value]| match *rows {
        [low, high] => {
            let (low, high) = (b.with(BinaryOp::And, low, 0xffff), b.with(BinaryOp::Shl, high, 16));
            b.binary(BinaryOp::Or, low, high)
        }
        _ => rows[0],
    };
    let words: Vec<_> = left.chunks(rows_per_word).map(pack).collect();
    let totals: Vec<_> = sum.iter().map(|_| b.variable(factor.sum_type(), Some("sum"))).collect();
    totals.iter().zip(sum).for_each(|(&total, &value)| b.set(total, value));

    let [start, end, step] = [0, lanes, 1].map(|value| b.int(Type::U32, value.into()));
    b.for_range(start, end, step, |b, lane| {
        let own = share_of(b, right, lane, share_bits);
        let lane = b.cast(Type::U64, lane);
        let theirs: Vec<_> = words.iter().map(|&word| b.collective(Collective::Broadcast(lane), word)).collect();
        for (row, &total) in totals.iter().enumerate() {
            let mut sum = b.get(total);
            for bit in (0..share_bits).step_by(8 * factor.bytes() as usize) {
                let left =
                    widen(b, factor, theirs[row / rows_per_word], (row % rows_per_word) as u32 * share_bits + bit);
                let right = widen(b, factor, own, bit);
                sum = if factor == Factor::I8 {
                    let product = b.binary(BinaryOp::Mul, left, right);
                    b.binary(BinaryOp::Add, sum, product)
                } else {
                    b.expr(Expr::MulAdd(left, right, sum))
                };
            }
            b.set(total, sum);
        }
    });
    for (&result, total) in results.iter().zip(totals) {
        b.push(Op::Let { result, expr: Expr::Get(total) });
    }
}

/// The part of a column that meets `lane`'s share of the rows, in the lowest bits. Selects keep it in registers.
fn share_of(b: &mut Builder, column: &[Value], lane: Value, share_bits: u32) -> Value {
    let bit = b.with(BinaryOp::Mul, lane, share_bits.into());
    let word = (1..).zip(&column[1..]).fold(column[0], |word, (position, &later)| {
        let reached = b.test(CompareOp::Ge, bit, position * 32);
        b.select(reached, later, word)
    });
    // A shift masks its count.
    b.binary(BinaryOp::Shr, word, bit)
}

/// The factor that starts at `bit` of a word, in the type of the sum.
fn widen(b: &mut Builder, factor: Factor, word: Value, bit: u32) -> Value {
    let bits = b.with(BinaryOp::Shr, word, bit.into());
    match factor {
        Factor::I8 => {
            let byte = b.cast(Type::I8, bits);
            b.cast(Type::I32, byte)
        }
        Factor::F16 => {
            let half = b.cast(Type::U16, bits);
            b.unary(UnaryOp::HalfToFloat, half)
        }
        Factor::Bf16 => {
            let upper = b.with(BinaryOp::Shl, bits, 16);
            b.reinterpret(Type::F32, upper)
        }
    }
}
