//! The operations behind matrix tiles.

use zehat_ir::{Constant, TILE_DEPTH_BYTES, TILE_VALUES, Type};

use super::context::meet;
use super::*;
use crate::kernel::native::Exchange;
use crate::kernel::native::number::Number;
use crate::kernel::number::Primitive;

type Words = [u32; TILE_VALUES];
/// A row of a left tile, or a column of a right one.
type Line = [u8; TILE_DEPTH_BYTES];

/// The type of the argument after the receiver.
type Second<A> = NumberOf<<<A as Arguments>::Rest as Arguments>::First>;

builtins! {
    __tile_bits(_, arguments) {
        result(second::<M, Second<A>>(arguments).__to_word() as u32 & (u32::MAX >> (32 - 8 * size_of::<Second<A>>())))
    }

    __tile_mul_add(cx, arguments) {
        let tiles = arguments.rest();
        let (left, right) = (second::<M, Words>(tiles), third::<M, Words>(tiles));
        let mut sums = third::<M, O>(tiles.rest());
        // `O` is an array of `f32` or of `i32`.
        let words = &mut *(&raw mut sums).cast::<Words>();
        add_product::<Second<A>>(&gather_rows(cx, left), &bytemuck::cast(right.map(u32::to_le)), words);
        result(sums)
    }

    // There are no block loads here.
    __tile_load(_, _) { optional::<M, u8, O>(None) }
}

/// The whole of a left tile. Each shuffle brings eight bytes of one lane's shares.
unsafe fn gather_rows<M: Mode>(cx: Cx<M>, own: Words) -> [Line; TILE_VALUES] {
    let (mut rows, lanes) = ([[0; TILE_DEPTH_BYTES]; TILE_VALUES], (*cx.item).sub_group_size);
    let share = TILE_DEPTH_BYTES / lanes;
    for (own, rows) in own.chunks(8 / share).zip(rows.chunks_mut(8 / share)) {
        let packed = std::array::from_fn(|at| own[at / share].to_le_bytes()[at % share]);
        for lane in 0..lanes {
            let theirs = meet(cx, Exchange::Shuffle, Constant::from_bits(Type::U64, u64::from_le_bytes(packed)), lane);
            for (row, bytes) in rows.iter_mut().zip(theirs.to_le_bytes().chunks(share)) {
                row[lane * share..][..share].copy_from_slice(bytes);
            }
        }
    }
    rows
}

fn add_product<T: Number>(rows: &[Line; TILE_VALUES], column: &Line, sums: &mut Words) {
    let factor = |bytes: &[u8]| T::__from_word(bytes.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte)));
    for (row, sum) in rows.iter().zip(sums) {
        let terms = row.chunks(size_of::<T>()).map(factor).zip(column.chunks(size_of::<T>()).map(factor));
        *sum = terms.fold(*sum, |sum, (left, right)| match T::__IS_INT {
            true => sum.wrapping_add_signed(left.cast::<i32>() * right.cast::<i32>()),
            false => f32::mul_add(left.cast(), right.cast(), f32::from_bits(sum)).to_bits(),
        });
    }
}
