//! LLVM's intrinsics that only compute.

use zehat_ir::{BinaryOp, Type};

use super::call::Given;
use super::integer::Integer;
use super::lanes::{self, float_type, lanes};
use super::{Flow, Term, Val, maths};
use crate::llvm::{Flags, Ty};

/// The name without the types that end it.
fn stem(mut name: &str) -> &str {
    let is_type =
        |word: &str| word.starts_with(['i', 'f', 'v', 'p']) && word[1..].starts_with(|it: char| it.is_ascii_digit());
    while let Some((start, _)) = name.rsplit_once('.').filter(|(_, last)| is_type(last)) {
        name = start;
    }
    name
}

/// `None` if it is not known.
pub fn pure<'e>(name: &str, given: &[Given<'e>], output: &Ty) -> Option<Flow<Val<'e>>> {
    let (name, (ty, first)) = (stem(name), given.first()?);
    if let Some(name) = name.strip_prefix("vector.reduce.") {
        let mut all = given.iter().flat_map(|(ty, value)| lanes(ty, value));
        let start = all.next()?.to_vec();
        return all.try_fold(Ok(start), |so_far: Flow<Val<'e>>, next| {
            let Ok(so_far) = &so_far else { return Some(so_far) };
            lanes::binary(name, Flags::default(), output, so_far, next)
                .or_else(|| lane(name, output, output, &[so_far, next]))
        });
    }
    let (mut values, mut flags) = (Vec::new(), Vec::new());
    for at in 0..lanes(ty, first).len() {
        // An operand that is no vector serves every lane.
        let own = |(ty, value): &'_ Given<'e>| lanes(ty, value).nth(at).unwrap_or(value).to_vec();
        let operands = Vec::from_iter(given.iter().map(own));
        let mut result =
            match lane(name, ty.lane(), output.lane(), &Vec::from_iter(operands.iter().map(Vec::as_slice)))? {
                Ok(result) => result,
                stop => return Some(stop),
            };
        flags.extend(result.pop_if(|_| name.ends_with(".with.overflow")));
        values.extend(result);
    }
    Some(Ok([values, flags].concat()))
}

fn lane<'e>(name: &str, ty: &Ty, output: &Ty, operands: &[&[Term<'e>]]) -> Option<Flow<Val<'e>>> {
    match (name, float_type(ty), ty) {
        ("fptosi.sat" | "fptoui.sat", ..) => {
            lanes::unary(name.trim_end_matches(".sat"), ty, output, operands[0]).map(Ok)
        }
        (_, Some(_), _) => maths::of_llvm(name, &operands.concat()).map(|it| Ok(vec![it?])),
        (_, _, &Ty::Int(bits)) => {
            let integers = Vec::from_iter(operands.iter().map(|terms| Integer::of(terms, bits)));
            of_integers(name, &integers, output.bits()).map(Ok)
        }
        _ => None,
    }
}

fn of_integers<'e>(name: &str, operands: &[Integer<'e>], output_bits: u32) -> Option<Val<'e>> {
    use BinaryOp::{And, Max, Min, Or};
    let is_signed = name.starts_with('s');
    let result = match (name, operands) {
        ("abs", &[a, _]) => a.negated_if(a.is_negative()),
        ("ctpop", &[a]) => a.count_ones(),
        ("ctlz", &[a, _]) => a.leading_zeros(),
        ("cttz", &[a, _]) => a.sub(a.like(1)).bitwise(And, a.not()).count_ones(),
        ("bswap", &[a]) => reversed(a, 8),
        ("bitreverse", &[a]) => reversed(a, 1),
        ("umin" | "smin" | "umax" | "smax", &[a, b]) if matches!(a.bits, 8 | 16 | 32 | 64) => {
            let [a, b] = [a, b].map(|it| if is_signed { it.low.signed() } else { it.low });
            return Some(vec![a.binary(if name.ends_with("min") { Min } else { Max }, b).unsigned()]);
        }
        ("umin" | "smin", &[a, b]) => a.or_else(a.less(b, is_signed), b),
        ("umax" | "smax", &[a, b]) => b.or_else(a.less(b, is_signed), a),
        ("ucmp" | "scmp", &[a, b]) => {
            let [above, below] = [b.less(a, is_signed), a.less(b, is_signed)].map(|flag| Integer::of(&[flag], 1));
            above.resized(output_bits, false).sub(below.resized(output_bits, false))
        }
        ("fshl" | "fshr", &[a, b, count]) if a.bits <= 64 || a.bits == 128 => {
            let (bits, count) = (i128::from(a.bits), count.low);
            let count = if a.bits.is_power_of_two() { count & (bits - 1) } else { count % bits };
            let rest = count.e.int(count.ty(), bits) - count;
            let (left, right, unmoved) = if name == "fshl" { (count, rest, a) } else { (rest, count, b) };
            let moved = a.shl(left).bitwise(Or, b.shr(right, false));
            // A shift by the whole width moves nothing, which is right for a rotation.
            let is_rotation = a.low.value == b.low.value && a.bits == a.low.ty().bits();
            if is_rotation { moved } else { unmoved.or_else(count.equals(0), moved) }
        }
        ("usub.sat", &[a, b]) if matches!(a.bits, 8 | 16 | 32 | 64) => {
            return Some(vec![a.low - a.low.binary(Min, b.low)]);
        }
        ("uadd.sat" | "usub.sat" | "sadd.sat" | "ssub.sat", &[a, b]) => {
            let (wrapped, overflows) = overflowing(&name[1..4], is_signed, a, b)?;
            let most = a.like(u128::MAX >> (128 - a.bits + u32::from(is_signed)));
            let is_low = if is_signed { a.is_negative() } else { a.low.e.flag(name == "usub.sat") };
            most.not().or_else(is_low, most).or_else(overflows, wrapped)
        }
        (_, &[a, b]) => {
            let (wrapped, overflows) = overflowing(name.strip_suffix(".with.overflow")?.get(1..)?, is_signed, a, b)?;
            return Some([wrapped.terms(), vec![overflows]].concat());
        }
        _ => return None,
    };
    Some(result.terms())
}

fn overflowing<'e>(op: &str, is_signed: bool, a: Integer<'e>, b: Integer<'e>) -> Option<(Integer<'e>, Term<'e>)> {
    Some(match (op, is_signed) {
        ("add", false) => (a.add(b), a.add(b).less(a, false)),
        ("sub", false) => (a.sub(b), a.less(b, false)),
        ("add", true) => (a.add(b), a.add(b).less(a, true) ^ b.is_negative()),
        ("sub", true) => (a.sub(b), a.less(a.sub(b), true) ^ b.is_negative()),
        ("mul", _) if a.bits <= 64 => {
            let wide = |it: Integer<'e>| it.resized((2 * a.bits).next_power_of_two(), is_signed);
            (a.mul(b), !wide(a).mul(wide(b)).equals(wide(a.mul(b))))
        }
        ("mul", false) if a.bits == 128 => {
            let half = |it: Integer<'e>| it.resized(64, false).resized(128, false);
            let ([a_low, b_low], [a_high, b_high]) = ([a, b].map(half), [a, b].map(|it| it.shifted_right(64)));
            let is_some = |it: Integer<'e>| !it.equals(a.like(0));
            let middle = a_low.mul(b_high).add(a_high.mul(b_low)).add(a_low.mul(b_low).shifted_right(64));
            (a.mul(b), is_some(a_high) & is_some(b_high) | is_some(middle.shifted_right(64)))
        }
        ("mul", true) => {
            let is_negative = a.is_negative() ^ b.is_negative();
            let (size, overflows) =
                overflowing(op, false, a.negated_if(a.is_negative()), b.negated_if(b.is_negative()))?;
            let most = a.like(u128::MAX >> 1).add(Integer::of(&[is_negative.cast(Type::U8)], 8).resized(a.bits, false));
            (a.mul(b), overflows | most.less(size, false))
        }
        _ => return None,
    })
}

/// The groups of so many bits, in the other order.
fn reversed(whole: Integer<'_>, group: u32) -> Integer<'_> {
    let width = whole.bits.next_power_of_two();
    let mut value = whole.resized(width, false);
    for size in (group.ilog2()..width.ilog2()).map(|power| 1 << power) {
        let low_halves = value.like(u128::MAX / ((1 << size) + 1));
        let rising = value.bitwise(BinaryOp::And, low_halves).shifted_left(size);
        value = rising.bitwise(BinaryOp::Or, value.shifted_right(size).bitwise(BinaryOp::And, low_halves));
    }
    value.shifted_right(width - whole.bits).resized(whole.bits, false)
}
