//! Every operation on every type.

use zehat::model::*;

use crate::program::*;
use crate::random;

const EDGES: usize = 16;

/// The cases that the reference can run, as far as the target has their features.
pub fn independent(target: &Target) -> Vec<Case> {
    use Type::*;
    let types: Vec<Type> = Type::ALL.into_iter().filter(|ty| *ty != F64 || target.f64).collect();
    let arithmetic = |name: &str, of: &[Type]| {
        let mut program = Program::new(name, EDGES * EDGES);
        of.iter().filter(|ty| types.contains(ty)).for_each(|ty| operations(&mut program, *ty, &types, target));
        program.finish()
    };
    vec![
        arithmetic("narrow", &[Bool, I8, U8, I16, U16]),
        arithmetic("wide", &[I32, U32, I64, U64]),
        arithmetic("floats", &[F32, F64]),
        memories(&types[1..]),
        atomics(target),
        random::control_flow(1, 12),
    ]
}

fn edges(ty: Type) -> [Constant; EDGES] {
    if ty.is_float() {
        let (tiny, huge) = if ty == Type::F32 { (1e-45, f32::MAX.into()) } else { (5e-324, f64::MAX) };
        let (infinity, half_tie) = (f64::INFINITY, 1.0 + 1.0 / 2048.0);
        [0.0, -0.0, 1.0, -1.0, 0.1, 0.5, 2.5, -3.5, 100.7, half_tie, 65520.0, tiny, huge, infinity, -infinity, f64::NAN]
            .map(|value| Constant::from_float(ty, value))
    } else {
        let ((min, max), bits) = (ty.int_range(), i128::from(ty.bits()));
        [
            0,
            1,
            -1,
            2,
            3,
            -7,
            100,
            min,
            min + 1,
            max,
            max - 1,
            max / 2 + 1,
            bits - 1,
            0x7c00,
            0x1234_5678_9abc_def1,
            1 << 24 | 1,
        ]
        .map(|value| Constant::from_int(ty, value))
    }
}

fn operations(program: &mut Program, ty: Type, types: &[Type], target: &Target) {
    use BinaryOp::*;
    use UnaryOp::*;
    let edges = edges(ty);
    let a = program.input(ty, |item| edges[item % EDGES].bits());
    let b = program.input(ty, |item| edges[item / EDGES].bits());
    let (zero, one) = (program.int(ty, 0), program.int(ty, 1));

    let mut unary = vec![(Not, 0)];
    let mut binary = vec![(And, b, 0), (Or, b, 0), (Xor, b, 0)];
    if ty.is_float() {
        unary = [Neg, Abs, Floor, Ceil, Trunc, Round, RoundEven].map(|op| (op, 0)).to_vec();
        let rounded = UnaryOp::ALL.iter().copied().filter(|op| !op.operator().exact && !matches!(op, Asinh | Acosh));
        unary.extend(rounded.chain([Sqrt]).map(|op| (op, 16)));
        binary = [Add, Sub, Mul, Rem, CopySign].map(|op| (op, b, 0)).to_vec();
        binary.extend([(Min, b, 1), (Max, b, 1), (Div, b, 3), (Pow, b, 16), (Atan2, b, 16), (Hypot, b, 16)]);
        // The host's own overflow near the greatest float.
        let limit = program.int(ty, 1 << 20);
        let magnitude = program.unary(Abs, a);
        let moderate = program.binary(Min, magnitude, limit);
        for op in [Asinh, Acosh] {
            let result = program.unary(op, moderate);
            program.output(format!("{op:?}"), result, 1024);
        }
        let fused = program.expr(Expr::MulAdd(a, b, a));
        program.output("MulAdd", fused, 0);
        let (product, minus_one) = (program.binary(Mul, a, a), program.int(ty, -1));
        let unfused = program.binary(Add, product, minus_one);
        program.output("unfused", unfused, 0);
    } else if ty.is_int() {
        let (minus_one, last_bit) = (program.int(ty, -1), program.int(ty, (ty.bits() - 1).into()));
        let count = program.binary(And, b, last_bit);
        let divisor = [zero, minus_one].into_iter().fold(b, |divisor, bad| {
            let is_bad = program.compare(CompareOp::Eq, divisor, bad);
            program.select(is_bad, one, divisor)
        });
        unary.extend([Neg, CountOnes, LeadingZeros].map(|op| (op, 0)));
        binary.extend([Add, Sub, Mul, Min, Max, MulHigh].map(|op| (op, b, 0)));
        binary.extend([(Div, divisor, 0), (Rem, divisor, 0), (Shl, count, 0), (Shr, count, 0)]);
        // A compiler that may assume no overflow folds this to true.
        let next = program.binary(Add, a, one);
        let grew = program.compare(CompareOp::Gt, next, a);
        program.output(format!("{ty} + 1 grows"), grew, 0);
        let product = program.binary(Mul, a, b);
        let shifted = program.binary(Shr, product, one);
        program.output("wrapped, then shifted", shifted, 0);
    }
    unary.extend((ty == Type::U16).then_some((HalfToFloat, 0)));
    for (op, ulps) in unary {
        let result = program.unary(op, a);
        program.output(format!("{op:?}"), result, ulps);
    }
    for (op, b, ulps) in binary {
        let result = program.binary(op, a, b);
        program.output(format!("{op:?}"), result, ulps);
    }
    for op in [CompareOp::Eq, CompareOp::Ne, CompareOp::Lt, CompareOp::Le, CompareOp::Gt, CompareOp::Ge] {
        let (result, again) = (program.compare(op, a, b), program.compare(op, a, b));
        let negated = program.unary(Not, again);
        program.output(format!("{op:?} of {ty}"), result, 0);
        program.output(format!("not {op:?} of {ty}"), negated, 0);
    }
    let literal = edges.iter().zip(0..).fold(zero, |others, (edge, position)| {
        let (item, position) = (program.item, program.int(Type::U32, position));
        let (chosen, edge) = (program.compare(CompareOp::Eq, item, position), program.expr(Expr::Constant(*edge)));
        program.select(chosen, edge, others)
    });
    program.output("literals", literal, 0);
    conversions(program, a, types);

    if ty == Type::U32 && target.dot4 {
        let sum = program.bitcast(Type::I32, a);
        for [a_signed, b_signed] in [[false, false], [false, true], [true, false], [true, true]] {
            let result = program.expr(Expr::Dot4 { a, a_signed, b, b_signed, sum });
            program.output(format!("Dot4 {a_signed} {b_signed}"), result, 0);
        }
    }
}

fn conversions(program: &mut Program, a: Value, types: &[Type]) {
    let from = program.type_of(a);
    for &to in types.iter().filter(|to| **to != Type::Bool && (from != Type::Bool || to.is_int())) {
        let mut result = program.expr(Expr::Cast(to, a));
        if from.is_float() && to.is_int() {
            for (op, bound) in [(CompareOp::Gt, to.int_range().0), (CompareOp::Lt, to.int_range().1)] {
                let (bound, zero) = (program.int(from, bound), program.int(to, 0));
                let inside = program.compare(op, a, bound);
                result = program.select(inside, result, zero);
            }
        }
        program.output(format!("Cast of {from}"), result, 0);
    }
    if from == Type::F32 {
        let half = program.unary(UnaryOp::FloatToHalf, a);
        let back = program.unary(UnaryOp::HalfToFloat, half);
        program.output("FloatToHalf", back, 0);
    }
}

/// Each width in each kind of memory, aligned and not. The scratch buffer is used as every type.
fn memories(types: &[Type]) -> Case {
    let mut program = Program::new("memories", GROUP_SIZE);
    for (turn, &ty) in types.iter().enumerate() {
        let edges = edges(ty);
        let seed = program.input(ty, |item| edges[item % EDGES].bits());
        let mut pool = edges.map(|edge| program.expr(Expr::Constant(edge))).to_vec();
        pool[0] = seed;
        let row = SCRATCH_BYTES / ty.bytes() as usize;
        let local = program.memory("tile", Storage::Local { ty, len: 16 * GROUP_SIZE as u32 });
        let private = program.memory("own", Storage::Private { ty, len: 17 });
        let table = program.memory("TABLE", Storage::Table { ty, values: edges.to_vec() });
        let places = [
            ("aligned", program.scratch, row, 0, 64),
            ("half aligned", program.scratch, row, 2, 2 * ty.bytes()),
            ("unaligned", program.scratch, row, 1, 1),
            ("local", local, 16, 0, 16),
            ("unaligned local", local, 16, 0, 1),
            ("private", private, 0, 1, 1),
        ];
        for (position, (place, memory, scale, offset, align)) in places.into_iter().enumerate() {
            let count = [1, 2, 3, 4, 8, 16][(position + turn) % 6];
            pool.rotate_left(1);
            let access = Access { align, ..unchecked(memory, program.index(scale, offset)) };
            program.push(Op::Store { access, values: pool[..count].to_vec() });
            for (lane, value) in program.read(ty, count, access).into_iter().enumerate() {
                program.output(format!("{place}, lane {lane} of {count}"), value, 0);
            }
        }
        let first = program.index(SCRATCH_BYTES / 2, 0);
        let access = unchecked(program.scratch, first);
        let punned = program.read(Type::U16, 1, access)[0];
        program.output(format!("the start of a {ty}"), punned, 0);

        let (item, size) = (program.item, program.int(Type::U32, EDGES as i128 - 1));
        let index = program.binary(BinaryOp::Rem, item, size);
        program.read(ty, 2, unchecked(table, index)).into_iter().for_each(|entry| program.output("table", entry, 0));
    }
    for axis in Axis::ALL {
        let builtins = [Builtin::GlobalId, Builtin::LocalId, Builtin::LocalSize, Builtin::GroupId, Builtin::GroupCount];
        for builtin in builtins.map(|builtin| builtin(axis)) {
            let value = program.builtin(builtin);
            program.output(format!("{builtin:?}"), value, 0);
        }
    }
    program.finish()
}

fn atomics(target: &Target) -> Case {
    let mut program = Program::new("atomics", GROUP_SIZE);
    let types = [Type::I32, Type::U32, Type::F32, Type::I64, Type::U64, Type::F64];
    for ty in types.into_iter().filter(|ty| ty.bytes() == 4 || (target.atomics64 && (ty.is_int() || target.f64))) {
        let start = program.input(ty, |item| Constant::from_int(ty, item as i128 - 9).bits());
        let value = program.input(ty, |item| Constant::from_int(ty, 5 - 3 * item as i128).bits());
        let local = program.memory("cells", Storage::Local { ty, len: GROUP_SIZE as u32 });
        let floats = if ty == Type::F32 { target.f32_atomics } else { target.f64_atomics };
        let places = [
            (program.scratch, SCRATCH_BYTES / ty.bytes() as usize, floats.global_add, floats.global_min_max),
            (local, 1, floats.local_add, floats.local_min_max),
        ];
        for (memory, scale, add, min_max) in places {
            use AtomicOp::*;
            let native_for_floats = [(Add, add), (Min, min_max), (Max, min_max)];
            let others =
                [Load, Swap, CompareExchange(start), CompareExchange(value), And, Or, Xor].map(|op| (op, false));
            for (op, _) in native_for_floats.into_iter().chain(others).filter(|(_, native)| *native || ty.is_int()) {
                let (access, result) = (unchecked(memory, program.index(scale, 0)), program.value(ty));
                program.push(Op::Store { access, values: vec![start] });
                program.push(Op::Atomic { result, op, access, value });
                let new = program.read(ty, 1, access)[0];
                program.output(format!("before {op:?} in {memory:?}"), result, 0);
                program.output(format!("after {op:?} in {memory:?}"), new, 0);
            }
        }
    }
    program.finish()
}

/// Work-items hand each other their ids: through local memory, through global memory and, if the target can, by a
/// shuffle. Returns the id that a work-item must end up with in each column.
pub fn cooperative(target: &Target) -> (Case, fn(usize, usize) -> usize) {
    let mut program = Program::new("cooperative", 2 * GROUP_SIZE);
    program.kernel_mut().attributes.local = Some([GROUP_SIZE as u32, 1, 1]);
    let id = program.input(Type::U32, |item| item as u64);
    let (item, in_group) = (program.item, program.builtin(Builtin::LocalId(Axis::X)));
    let tile = program.memory("tile", Storage::Local { ty: Type::U32, len: GROUP_SIZE as u32 });
    for (memory, index) in [(tile, in_group), (program.scratch, item)] {
        let ty = program.type_of(index);
        let flip = program.int(ty, 17);
        let other = program.binary(BinaryOp::Xor, index, flip);
        let zero = program.int(Type::U32, 0);
        program.push(Op::Store { access: unchecked(memory, index), values: vec![zero] });
        program.push(Op::Barrier);
        program.push(Op::Store { access: unchecked(memory, other), values: vec![id] });
        program.push(Op::Barrier);
        let received = program.read(Type::U32, 1, unchecked(memory, index))[0];
        program.output("exchange", received, 0);
    }
    if target.shuffles != Shuffles::Emulated {
        program.kernel_mut().attributes.sub_group = Some(16);
        let (lane, flip) = (program.builtin(Builtin::Lane), program.int(Type::U64, 5));
        let other = program.binary(BinaryOp::Xor, lane, flip);
        let (shuffled, sub_group) =
            (program.collective(Collective::Shuffle(other), id), program.builtin(Builtin::SubGroupId));
        program.output("shuffle", shuffled, 0);
        program.output("sub-group", sub_group, 0);
    }
    (program.finish(), |column, item| [item ^ 17, item ^ 17, item ^ 5, item % GROUP_SIZE / 16][column])
}
