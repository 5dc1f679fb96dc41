//! The methods of numbers.

use std::cmp::Ordering;

use super::*;
use crate::kernel::native::compare::order;
use crate::kernel::native::number::Number;
use crate::kernel::native::transfer::Guarded;
use crate::kernel::number::Primitive;

/// The arguments and the result of a method. Their types follow from the signature of the standard method.
pub struct Operands {
    pub(super) cx: Cx<Guarded>,
    inputs: [*mut u8; 3],
    output: *mut u8,
}

impl Operands {
    #[inline(always)]
    pub(super) unsafe fn get<T: Copy>(&self, position: usize) -> T {
        *self.inputs[position].cast()
    }

    #[inline(always)]
    pub(super) unsafe fn give<T: Copy>(&self, result: T) {
        *self.output.cast() = result;
    }
}

#[inline(always)]
unsafe fn apply<M: Mode, A: Arguments, O>(cx: Cx<M>, arguments: &mut A, method: unsafe fn(Operands)) -> Val<O> {
    let (mut first, mut output) = (arguments.take::<M, StoredOf<BaseOf<A::First>>>(), Val::<O>::uninit());
    let mut second = arguments.rest().take::<M, StoredOf<BaseOf<<A::Rest as Arguments>::First>>>();
    let third = arguments.rest().rest().first().0.address;
    let inputs = [(&raw mut first).cast(), (&raw mut second).cast(), third];
    method(Operands { cx: cx.in_mode(), inputs, output: (&raw mut output).cast() });
    output
}

macro_rules! declare {
    (methods: $($method:ident)*; constructors: $($constructor:ident)*) => {
        /// Each number implements those that it has.
        pub trait Methods {
            $(unsafe fn $method(_: Operands) { mismatch() })*
            $(unsafe fn $constructor(_: Operands) { mismatch() })*
        }

        builtins! {
            $($method(cx, arguments) { apply(cx, arguments, <NumberOf<A::First> as Methods>::$method) })*
            $($constructor(cx, arguments) { apply(cx, arguments, <NumberOf<O> as Methods>::$constructor) })*
        }
    };
}

declare! {
    methods:
        wrapping_add wrapping_sub wrapping_mul wrapping_div wrapping_rem wrapping_neg wrapping_abs wrapping_shl
        wrapping_shr wrapping_pow wrapping_div_euclid wrapping_rem_euclid wrapping_add_signed
        saturating_add saturating_sub saturating_mul saturating_div saturating_neg saturating_abs saturating_pow
        saturating_add_signed
        checked_add checked_sub checked_mul checked_div checked_rem checked_neg checked_abs checked_shl checked_shr
        checked_pow checked_div_euclid checked_rem_euclid checked_add_signed checked_ilog2 checked_next_power_of_two
        overflowing_add overflowing_sub overflowing_mul overflowing_neg
        count_ones count_zeros leading_zeros trailing_zeros leading_ones trailing_ones rotate_left rotate_right
        swap_bytes reverse_bits pow isqrt ilog2 abs_diff unsigned_abs is_positive is_negative is_power_of_two
        next_power_of_two div_ceil next_multiple_of is_multiple_of cast_signed cast_unsigned
        abs signum div_euclid rem_euclid to_le_bytes to_be_bytes to_ne_bytes
        sqrt cbrt floor ceil trunc round round_ties_even fract recip copysign powi powf exp exp2 exp_m1 ln ln_1p log
        log2 log10 sin cos tan sin_cos asin acos atan atan2 sinh cosh tanh asinh acosh atanh hypot to_degrees
        to_radians is_nan is_infinite is_finite is_normal is_subnormal is_sign_positive is_sign_negative to_bits;
    constructors: from_bits from_le_bytes from_be_bytes from_ne_bytes
}

/// Whether `min`, `max` or `clamp` computes a number, rather than choosing among values or references by `Ord`.
const fn computes<O: DeviceType>() -> bool {
    ShapeOf::<O>::DEPTH == 0 && matches!(ShapeOf::<O>::KIND, Kind::Number)
}

#[cold]
#[inline(never)]
fn unaided_mul_add<N: Primitive>(value: N, factor: N, addend: N) -> N {
    value.mul_add(factor, addend)
}

builtins! {
    cast to_f32 to_f64 from_f32 from_f64(_, arguments) {
        result(first_number::<M, A>(arguments).__cast::<NumberOf<O>>())
    }

    mul_add(cx, arguments) {
        let (value, factor, addend) = (first_number::<M, A>(arguments), second::<M, _>(arguments), third::<M, _>(arguments));
        // The proven instantiation is compiled for the instruction, and can also make vectors of it.
        if const { M::PROVEN || NumberOf::<O>::__IS_INT } {
            result(value.mul_add(factor, addend))
        } else if (*cx.item).can_fuse {
            result(value.fused(factor, addend))
        } else {
            result(unaided_mul_add(value, factor, addend))
        }
    }

    min(_, arguments) {
        if const { computes::<O>() } {
            result(first_number::<M, A>(arguments).min(second::<M, _>(arguments)))
        } else {
            let (left, right) = (arguments.first().peeled(), arguments.rest().first().peeled());
            let is_right = order::<M, BaseOf<A::First>>(left, right) == Some(Ordering::Greater);
            adjust::<M, BaseOf<A::First>, O>(if is_right { right } else { left })
        }
    }

    max(_, arguments) {
        if const { computes::<O>() } {
            result(first_number::<M, A>(arguments).max(second::<M, _>(arguments)))
        } else {
            let (left, right) = (arguments.first().peeled(), arguments.rest().first().peeled());
            let is_left = order::<M, BaseOf<A::First>>(left, right) == Some(Ordering::Greater);
            adjust::<M, BaseOf<A::First>, O>(if is_left { left } else { right })
        }
    }

    clamp(cx, arguments) {
        if const { computes::<O>() } {
            let (value, low, high) = (first_number::<M, A>(arguments), second::<M, _>(arguments), third::<M, _>(arguments));
            let complaint = if NumberOf::<O>::__IS_INT { "min > max" } else { "min > max, or either was NaN" };
            if low <= high { result(value.clamp(low, high)) } else { cx.fail(complaint) }
        } else {
            let (value, bounds) = (arguments.first().peeled(), arguments.rest());
            let (low, high) = (bounds.first().peeled(), bounds.rest().first().peeled());
            let exceeds = |left, right| order::<M, BaseOf<A::First>>(left, right) == Some(Ordering::Greater);
            if exceeds(low, high) {
                cx.fail("min > max")
            }
            let chosen = if exceeds(low, value) { low } else if exceeds(value, high) { high } else { value };
            adjust::<M, BaseOf<A::First>, O>(chosen)
        }
    }
}
