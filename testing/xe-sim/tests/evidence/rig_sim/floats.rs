//! Float arithmetic, and the mathematical functions within the errors that OpenCL C allows them.

use crate::table::{self, DOUBLE, FLOAT, HALF, INT, Scalar, Table};

fn table(ty: Scalar) -> Table {
    let mut table = Table::new(ty);
    macro_rules! rows {
        ($($expression:literal $(within $ulps:literal)?: |$a:pat_param, $b:pat_param, $c:pat_param| $value:expr;)*) => {$(
            table.add($expression, ty, None$(.or(Some($ulps)))?, move |input| {
                let [$a, $b, $c] = input.map(|bits| ty.float(bits));
                Some(ty.nearest($value))
            });
        )*};
    }
    // An `f64` has bits enough that rounding these twice does no harm, except for `fma` of `float`.
    rows! {
        "a + b": |a, b, _| a + b;
        "fabs(a) - b": |a, b, _| a.abs() - b;
        "-a * b": |a, b, _| -a * b;
        "a * b + c": |a, b, c| ty.float(ty.nearest(a * b)) + c;
        "fma(a, b, c)": |a, b, c| if ty == FLOAT { (a as f32).mul_add(b as f32, c as f32).into() } else { a.mul_add(b, c) };
        "fma(a, b, -(a * b))": |a, b, _| a.mul_add(b, -ty.float(ty.nearest(a * b)));
        "copysign(a, b)": |a, b, _| a.copysign(b);
        "a < b ? c : a": |a, b, c| if a < b { c } else { a };
        "fmin(a, b)" within 0: |a, b, _| a.min(b);
        "fmax(a, b)" within 0: |a, b, _| a.max(b);
        "fmin(fmax(a * b, 0), 1)" within 0: |a, b, _| if (a * b).is_nan() { 0.0 } else { (a * b).clamp(0.0, 1.0) };
        "floor(a)" within 0: |a, _, _| a.floor();
        "ceil(a)" within 0: |a, _, _| a.ceil();
        "trunc(a)" within 0: |a, _, _| a.trunc();
        "rint(a)" within 0: |a, _, _| a.round_ties_even();
        "round(a)" within 0: |a, _, _| a.round();
    }
    if ty == HALF {
        rows! {
            "a / b" within 1: |a, b, _| a / b;
            "sqrt(a)" within 1: |a, _, _| a.sqrt();
        }
    } else {
        rows! {
            "a / b": |a, b, _| a / b;
            "sqrt(a)": |a, _, _| a.sqrt();
            "rsqrt(a)" within 2: |a, _, _| a.sqrt().recip();
            "exp(a)" within 3: |a, _, _| a.exp();
            "log(a)" within 3: |a, _, _| a.ln();
            "sin(a)" within 4: |a, _, _| a.sin();
            "atan(a)" within 5: |a, _, _| a.atan();
        }
    }
    if ty != DOUBLE {
        rows! {
            "exp2(a)" within 3: |a, _, _| a.exp2();
            "log2(a)" within 3: |a, _, _| a.log2();
            "cos(a)" within 4: |a, _, _| a.cos();
            "fmod(a, b)" within 0: |a, b, _| a % b;
        }
    }
    let relations = "(a < b) | (a <= b) << 1 | (a == b) << 2 | (a != b) << 3 | !(a >= b) << 4 | isunordered(a, b) << 5";
    table.add(relations, INT, None, move |input| {
        let [a, b, _] = input.map(|bits| ty.float(bits));
        let unordered = a.is_nan() || b.is_nan();
        let truths = [a < b, a <= b, a == b, a != b, a < b || unordered, unordered];
        Some(truths.iter().rfold(0, |bits, &holds| bits << 1 | u64::from(holds)))
    });
    table
}

#[test]
#[ignore = "needs the rig"]
fn operators_and_functions() {
    table::check(&table::floats().iter().copied().map(table).collect::<Vec<_>>());
}
