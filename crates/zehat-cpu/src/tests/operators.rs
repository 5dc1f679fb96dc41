//! Every operator and conversion, on every type at its edges, against the op model's own evaluation.

use zehat_compiler::Plan;
use zehat_ir::*;

use super::Run;

fn edges(ty: Type) -> Vec<Constant> {
    let (least, most) = ty.int_range();
    if ty.is_float() {
        let below_half = Constant::from_bits(ty, Constant::from_float(ty, 0.5).bits() - 1).float();
        let sizes =
            [0.0, below_half, 0.5, 1.5, 2.5, 255.5, 65520.0, 8388609.0, 3e9, 1e19, 1e-40, f64::INFINITY, f64::NAN];
        return sizes.into_iter().flat_map(|size| [size, -size]).map(|it| Constant::from_float(ty, it)).collect();
    }
    let halves = [0x3ff, 0x400, 0x7bff, 0x7c00, 0x7c01, 0xfc00];
    let integers =
        [0, 1, 2, 7, 13, 31, 33, 63, -1, -2, -7, 0x0123_4567_89ab_cdef, least, least + 1, most, most / 2 + 1];
    integers.into_iter().chain(halves).map(|it| Constant::from_int(ty, it)).collect()
}

/// `Cast` from `ty` and the rest, of operands 0 and 1.
fn expressions(ty: Type) -> Vec<Expr> {
    use CompareOp::*;
    let [a, b] = [0, 1].map(Value::from_index);
    let unary = UnaryOp::ALL.iter().filter(|op| op.operator().operands.contains(ty)).map(|&op| Expr::Unary(op, a));
    let binary = BinaryOp::ALL.iter().filter(|op| op.operator().operands.contains(ty));
    let numbers = Type::ALL.into_iter().filter(|&to| to != Type::Bool);
    (unary.chain(binary.map(|&op| Expr::Binary(op, a, b))))
        .chain([Eq, Ne, Lt, Le, Gt, Ge].map(|op| Expr::Compare(op, a, b)))
        .chain(numbers.clone().map(|to| Expr::Cast(to, a)))
        .chain(numbers.filter(|to| to.bytes() == ty.bytes()).map(|to| Expr::Bitcast(to, a)))
        .chain(ty.is_float().then_some(Expr::MulAdd(a, b, a)))
        .collect()
}

fn is_division(expr: Expr, ty: Type) -> bool {
    matches!(expr, Expr::Binary(op, ..) if op.operator().divides) && ty.is_int()
}

/// Each work-item stores each expression of its pair, in a buffer of the result's type. `right` fixes operand 1.
fn kernel(ty: Type, expressions: &[Expr], right: Option<Constant>) -> (Plan, Vec<Type>) {
    let mut b = Builder::new("operators");
    let buffer =
        |b: &mut Builder, ty, writable| b.memory("m", Storage::Buffer { element: Element::scalar(ty), writable });
    let id = b.builtin(Builtin::GlobalId(Axis::X));
    let mut operands = [(); 2].map(|()| buffer(&mut b, ty, false)).map(|memory| b.load(ty, memory, id));
    if let Some(right) = right {
        operands[1] = b.expr(Expr::Constant(right));
    }
    let mut types = Vec::new();
    for &expr in expressions {
        // The lanes that would fault stay out, which also tries a mask.
        let mut is_defined = b.int(Type::Bool, 1);
        if is_division(expr, ty) {
            let [zero, minus_one, least] = [0, -1, ty.int_range().0].map(|it| b.int(ty, it));
            let [has_divisor, flips, is_least] = [(1, zero), (1, minus_one), (0, least)]
                .map(|(operand, edge)| b.compare(CompareOp::Ne, operands[operand], edge));
            let fits = b.binary(BinaryOp::Or, flips, is_least);
            is_defined = b.binary(BinaryOp::And, has_divisor, fits);
        }
        b.when(is_defined, |b| {
            let mut result = b.expr(expr.map_operands(|operand| operands[operand.index()]));
            if b.type_of(result) == Type::Bool {
                result = b.cast(Type::U8, result);
            }
            types.push(b.type_of(result));
            let out = buffer(b, b.type_of(result), true);
            b.store(out, id, result);
        });
    }
    (Plan::new(Verified::new(b.finish()).unwrap()), types)
}

fn compare(ty: Type, expressions: &[Expr], right: Option<Constant>) {
    let rights = right.map_or_else(|| edges(ty), |right| vec![right]);
    let pairs = Vec::from_iter(edges(ty).into_iter().flat_map(|a| rights.iter().map(move |&b| [a, b])));
    let (plan, types) = kernel(ty, expressions, right);
    let packed = |side: usize| {
        pairs.iter().flat_map(|pair| pair[side].bits().to_le_bytes()[..ty.bytes() as usize].to_vec()).collect()
    };
    let outputs = types.iter().map(|ty| vec![0; pairs.len() * ty.bytes() as usize]);
    let run = Run::row(pairs.len() as u64, [packed(0), packed(1)].into_iter().chain(outputs).collect());
    for width in [1, 8] {
        let buffers = run.at(&plan, width).unwrap();
        for ((&expr, &to), buffer) in expressions.iter().zip(&types).zip(&buffers[2..]) {
            for (pair, bytes) in pairs.iter().zip(buffer.chunks(to.bytes() as usize)) {
                let got = Constant::from_bits(to, bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte)));
                let wanted = eval::expr(expr, |operand| Some(pair[operand.index()])).unwrap().map_or(0, Constant::bits);
                let wanted = Constant::from_bits(to, wanted);
                let is_tie =
                    matches!(expr, Expr::Binary(BinaryOp::Min | BinaryOp::Max, ..)) && got.float() == wanted.float();
                let is_open = to.is_float() && (is_tie || got.float().is_nan() && wanted.float().is_nan());
                assert!(got == wanted || is_open, "{expr:?} of {pair:x?} at {width}: {got:x?}, not {wanted:x?}");
            }
        }
    }
}

#[test]
fn each_gives_the_models_value() {
    Type::ALL[1..].iter().for_each(|&ty| compare(ty, &expressions(ty), None));
}

#[test]
fn so_do_divisions_and_shifts_by_a_constant() {
    use BinaryOp::*;
    let expressions = [Div, Rem, Shl, Shr].map(|op| Expr::Binary(op, Value::from_index(0), Value::from_index(1)));
    for ty in Type::ALL.into_iter().filter(|ty| ty.is_int()) {
        let (least, most) = ty.int_range();
        for right in [2, 3, 7, 10, 64, -1, -2, -7, least, most, most / 2 + 2] {
            compare(ty, &expressions, Some(Constant::from_int(ty, right)));
        }
    }
}
