//! The functions of floats, under their names in C and in LLVM.

use zehat_ir::{BinaryOp, CompareOp, Constant, Expr, Type, UnaryOp};

use super::{Flow, Term};

/// `None` if it is not known.
pub fn of_c<'e>(name: &str, operands: &[Term<'e>]) -> Option<Flow<Term<'e>>> {
    let name = name.trim_start_matches('_');
    match operands.first()?.ty() {
        Type::F32 => of_llvm(name.strip_suffix('f')?, operands),
        Type::F64 => of_llvm(name, operands),
        _ => None,
    }
}

/// The first operand is a float.
pub fn of_llvm<'e>(name: &str, operands: &[Term<'e>]) -> Option<Flow<Term<'e>>> {
    let like = |float: Term<'e>, value| float.e.constant(Constant::from_float(float.ty(), value));
    Some(Ok(match (name, operands) {
        ("rint" | "nearbyint" | "roundeven", &[a]) => a.unary(UnaryOp::RoundEven),
        ("canonicalize", &[a]) => a,
        ("exp10", &[a]) => like(a, 10.0).binary(BinaryOp::Pow, a),
        (_, &[a]) => {
            let mut floats = UnaryOp::ALL.iter().filter(|op| op.operator().operands.contains(a.ty()));
            a.unary(*floats.find(|op| op.operator().opencl == Some(name))?)
        }
        ("powi", &[a, exponent]) => return Some(power(a, exponent)),
        ("ldexp", &[a, exponent]) => scaled(a, exponent.signed()),
        ("is.fpclass", &[a, classes]) => is_of_class(a, classes.bits()?),
        (_, &[a, b]) if a.ty() != b.ty() => return None,
        ("fmod", &[a, b]) => a % b,
        ("fdim", &[a, b]) => a.compare(CompareOp::Le, b).select(like(a, 0.0), a - b),
        ("fmin" | "minnum", &[a, b]) => a.binary(BinaryOp::Min, b),
        ("fmax" | "maxnum", &[a, b]) => a.binary(BinaryOp::Max, b),
        ("minimum" | "maximum" | "minimumnum" | "maximumnum", &[a, b]) => {
            // These order the two zeros.
            let (op, tie) =
                if name.starts_with("min") { (BinaryOp::Min, BinaryOp::Or) } else { (BinaryOp::Max, BinaryOp::And) };
            let number = a.equals(b).select(a.unsigned().binary(tie, b.unsigned()).bitcast(a.ty()), a.binary(op, b));
            if name.ends_with("num") { number } else { (a.is_nan() | b.is_nan()).select(a + b, number) }
        }
        (_, &[a, b]) => a.binary(*BinaryOp::ALL.iter().find(|op| op.operator().opencl == Some(name))?, b),
        ("fma", &[a, b, c]) => a.e.expr(Expr::MulAdd(a.value, b.value, c.value)),
        ("fmuladd", &[a, b, c]) => a * b + c,
        _ => return None,
    }))
}

/// By repeated squaring, in the order that the host multiplies in.
fn power<'e>(base: Term<'e>, exponent: Term<'e>) -> Flow<Term<'e>> {
    let (e, is_negative) = (base.e, exponent.signed().lt(0));
    let (one, size) = (e.int(base.ty(), 1), is_negative.select(exponent.unary(UnaryOp::Neg), exponent));
    let turns = e.int(size.ty(), size.ty().bits().into()) - size.unary(UnaryOp::LeadingZeros);
    let step = |turn: Term<'e>, [product, square]: [Term<'e>; 2]| {
        [(size >> turn & 1).differs(0).select(product * square, product), square * square]
    };
    let product = match turns.bits() {
        Some(turns) => (0..turns).fold([one, base], |so_far, turn| step(e.int(size.ty(), turn.into()), so_far))[0],
        None => e.fold(turns, &[one, base], |turn, so_far| Ok(step(turn, [so_far[0], so_far[1]]).to_vec()))?[0],
    };
    Ok(is_negative.select(one / product, product))
}

/// The bits of a float's fraction, and its largest exponent.
fn format(ty: Type) -> (i128, i128) {
    if ty == Type::F32 { (23, 127) } else { (52, 1023) }
}

/// `float * 2^exponent`, rounded once: the steps before the last stop short of the denormals.
fn scaled<'e>(mut float: Term<'e>, mut exponent: Term<'e>) -> Term<'e> {
    let (ty, (fraction, most)) = (float.ty(), format(float.ty()));
    let power = |exponent: Term<'e>| ((exponent + most).cast(ty.unsigned()) << fraction).bitcast(ty);
    for _ in 0..2 {
        let down = exponent.lt(1 - most).select(exponent.e.int(exponent.ty(), 2 - most + fraction), 0);
        let step = exponent.compare(CompareOp::Gt, most).select(exponent.e.int(exponent.ty(), most), down);
        (float, exponent) = (float * power(step), exponent - step);
    }
    float * power(exponent.binary(BinaryOp::Max, 1 - most).binary(BinaryOp::Min, most))
}

/// `classes` has a bit for each of: the two kinds of NaN, and from minus to plus infinity, the ranges between.
fn is_of_class(float: Term<'_>, classes: u64) -> Term<'_> {
    let (bits, (fraction, most)) = (float.unsigned(), format(float.ty()));
    let (normal, infinity, sign) = (1 << fraction, (2 * most + 1) << fraction, 1 << (bits.ty().bits() - 1));
    let (size, quiet) = (bits & (sign - 1), infinity + normal / 2);
    let within = |of: Term<'_>, start: i128, end: i128| (of - start).lt(end - start).value;
    let mut tests = vec![within(size, infinity + 1, quiet), within(size, quiet, sign)];
    let ranges = [(0, 1), (1, normal), (normal, infinity), (infinity, infinity + 1)];
    tests.extend(ranges.iter().rev().map(|(start, end)| within(bits, sign + start, sign + end)));
    tests.extend(ranges.iter().map(|(start, end)| within(bits, *start, *end)));
    let chosen = tests.into_iter().enumerate().filter(|(at, _)| classes >> at & 1 == 1);
    chosen.fold(float.e.flag(false), |any, (_, test)| any | float.e.term(test))
}
