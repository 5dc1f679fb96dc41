//! The instructions that treat each lane alike, on one lane.

use zehat_ir::{BinaryOp, CompareOp, Type, UnaryOp};

use super::facts::Origins;
use super::integer::Integer;
use super::linear::{Linear, gcd};
use super::{Flow, Term, Val};
use crate::llvm::{Flags, Ty};

pub fn float_type(ty: &Ty) -> Option<Type> {
    match ty {
        Ty::F32 => Some(Type::F32),
        Ty::F64 => Some(Type::F64),
        _ => None,
    }
}

/// `None` if the operation does not suit the type.
pub fn binary<'e>(opcode: &str, flags: Flags, ty: &Ty, a: &[Term<'e>], b: &[Term<'e>]) -> Option<Flow<Val<'e>>> {
    let bitwise = [("and", BinaryOp::And), ("or", BinaryOp::Or), ("xor", BinaryOp::Xor)];
    let bitwise = bitwise.into_iter().find(|(name, _)| *name == opcode).map(|(_, op)| op);
    let bits = match (ty, bitwise) {
        (Ty::Int(1), Some(op)) => return Some(Ok(vec![a[0].binary(op, b[0])])),
        (Ty::Int(bits), _) => *bits,
        _ => {
            let op = [("fadd", "+"), ("fsub", "-"), ("fmul", "*"), ("fdiv", "/"), ("frem", "%")];
            let (_, op) = op.into_iter().find(|(name, _)| *name == opcode && float_type(ty).is_some())?;
            return Some(Ok(vec![a[0].binary(BinaryOp::named(op)?, b[0])]));
        }
    };
    let (x, y) = (Integer::of(a, bits), Integer::of(b, bits));
    let linear = if bits == 64 { linear(opcode, flags, x.low, y.low) } else { None };
    if let Some(quotient) = linear.as_ref().filter(|_| flags.exact) {
        return Some(Ok(vec![quotient.term(x.low.e)]));
    }
    let result = match opcode {
        "add" => x.add(y),
        "sub" => x.sub(y),
        "mul" => x.mul(y),
        // The prover sees through a sum, and packed values are taken apart at an `or`.
        "or" if flags.disjoint && y.low.bits().is_some_and(|small| small < 1 << 16) && bits <= 64 => x.add(y),
        "shl" => x.shl(y.low),
        "lshr" | "ashr" => x.shr(y.low, opcode == "ashr"),
        "udiv" | "sdiv" | "urem" | "srem" => {
            let both = x.div_rem(y, opcode.starts_with('s'));
            return Some(both.map(|both| both[usize::from(opcode.ends_with("rem"))].terms()));
        }
        _ => x.bitwise(bitwise?, y),
    };
    let Some(linear) = linear else { return Some(Ok(result.terms())) };
    let is_distance = opcode == "sub" && x.low.origins == y.low.origins;
    Some(Ok(vec![linear.describes(result.low).from(if is_distance { Origins::NONE } else { result.low.origins })]))
}

/// A product that may wrap cannot be divided again, so it is left whole.
fn linear(opcode: &str, flags: Flags, a: Term<'_>, b: Term<'_>) -> Option<Linear> {
    let (left, right) = (Linear::of(a), Linear::of(b));
    let cannot_wrap = flags.no_signed_wrap || flags.no_unsigned_wrap;
    let power = || b.bits().filter(|count| *count < 62).map(|count| 1 << count);
    match opcode {
        "add" => Some(left.plus(&right)),
        "or" if flags.disjoint && b.bits().is_some() => Some(left.plus(&right)),
        "sub" => Some(left.minus(&right)),
        "mul" if cannot_wrap => left.scaled(right.as_constant()?),
        "shl" if cannot_wrap => left.scaled(power()?),
        // Only the distance between two addresses is known not to have wrapped.
        "udiv" | "sdiv" if flags.exact && is_distance(a) => left.divided(right.as_constant()?),
        "lshr" | "ashr" if flags.exact && is_distance(a) => left.divided(power()?),
        _ => None,
    }
}

/// Whether it is the difference of two addresses, whose objects' bases have cancelled.
fn is_distance(term: Term<'_>) -> bool {
    let is_address = |value| Linear::of(term.e.term(value)).constant >= super::objects::base(0);
    matches!(term.definition(), Some(zehat_ir::Expr::Binary(BinaryOp::Sub, a, b)) if is_address(a) && is_address(b))
}

/// Within one object, it compares indices and not addresses.
pub fn pointers_equal<'e>(a: Term<'e>, b: Term<'e>) -> Term<'e> {
    let distance = Linear::of(a).minus(&Linear::of(b));
    let steps = distance.divided(gcd(distance.stride(), distance.constant)).unwrap_or_default();
    let (left, right) = steps.sides(a.e);
    if a.origins == b.origins && a.origins != Origins::NONE { left.equals(right) } else { a.equals(b) }
}

pub fn compare<'e>(predicate: &str, ty: &Ty, a: &[Term<'e>], b: &[Term<'e>]) -> Option<Term<'e>> {
    if float_type(ty).is_some() {
        return compare_floats(predicate, a[0], b[0]);
    }
    let (x, y, is_signed) = (Integer::of(a, ty.bits()), Integer::of(b, ty.bits()), predicate.starts_with('s'));
    let equal = || if *ty == Ty::Pointer { pointers_equal(a[0], b[0]) } else { x.equals(y) };
    Some(match predicate {
        "eq" => equal(),
        "ne" => !equal(),
        "ult" | "slt" => x.less(y, is_signed),
        "ugt" | "sgt" => y.less(x, is_signed),
        "uge" | "sge" => !x.less(y, is_signed),
        "ule" | "sle" => !y.less(x, is_signed),
        _ => return None,
    })
}

pub fn compare_floats<'e>(predicate: &str, a: Term<'e>, b: Term<'e>) -> Option<Term<'e>> {
    let opposites = [
        ("ueq", "one"),
        ("ugt", "ole"),
        ("uge", "olt"),
        ("ult", "oge"),
        ("ule", "ogt"),
        ("ord", "uno"),
        ("true", "false"),
    ];
    Some(match predicate {
        "oeq" => a.equals(b),
        "une" => a.differs(b),
        "olt" => a.lt(b),
        "ogt" => b.lt(a),
        "ole" => a.compare(CompareOp::Le, b),
        "oge" => b.compare(CompareOp::Le, a),
        "one" => a.lt(b) | b.lt(a),
        "uno" if b.constant().is_some_and(|it| !it.float().is_nan()) => a.is_nan(),
        "uno" => a.is_nan() | b.is_nan(),
        "false" => a.e.flag(false),
        _ => !compare_floats(opposites.iter().find(|(name, _)| *name == predicate)?.1, a, b)?,
    })
}

/// A cast other than `bitcast`, or `fneg`.
pub fn unary<'e>(opcode: &str, from: &Ty, to: &Ty, terms: &[Term<'e>]) -> Option<Val<'e>> {
    let integer = || Integer::of(terms, from.bits());
    Some(match (opcode, float_type(from), float_type(to)) {
        ("fneg", Some(_), _) => vec![terms[0].unary(UnaryOp::Neg)],
        ("fptrunc" | "fpext", Some(_), Some(ty)) => vec![terms[0].cast(ty)],
        ("fptosi" | "fptoui", Some(_), None) => Integer::from_float(terms[0], to.bits(), opcode == "fptosi").terms(),
        ("sitofp" | "uitofp", None, Some(ty)) => vec![integer().to_float(ty, opcode == "sitofp")],
        ("trunc" | "zext" | "sext" | "ptrtoint" | "ptrtoaddr" | "inttoptr", None, None) => {
            integer().resized(to.bits(), opcode == "sext").terms()
        }
        _ => return None,
    })
}

/// The scalars of a lane of `ty` that has these bits.
pub fn from_bits<'e>(bits: Integer<'e>, ty: &Ty) -> Val<'e> {
    float_type(ty).map_or_else(|| bits.terms(), |ty| vec![bits.low.bitcast(ty)])
}

/// The scalars of each lane.
pub fn lanes<'t, 'e>(ty: &Ty, terms: &'t [Term<'e>]) -> std::slice::Chunks<'t, Term<'e>> {
    terms.chunks(ty.lane().bits().div_ceil(64).max(1) as usize)
}

/// Between two types of the same size, whose first lanes have the lowest bits.
pub fn bitcast<'e>(from: &Ty, to: &Ty, terms: &[Term<'e>]) -> Val<'e> {
    let (old, new) = (from.lane().bits(), to.lane().bits());
    let sources = Vec::from_iter(lanes(from, terms).map(|lane| Integer::of(lane, old)));
    let lane = |start: u32| {
        let parts = (start / old..(start + new).div_ceil(old)).map(|at| {
            let source = sources[at as usize].shifted_right(start.saturating_sub(at * old));
            source.resized(new, false).shifted_left((at * old).saturating_sub(start))
        });
        from_bits(parts.reduce(|a, b| a.bitwise(BinaryOp::Or, b)).expect("a lane has bits"), to.lane())
    };
    (0..to.bits()).step_by(new as usize).flat_map(lane).collect()
}
