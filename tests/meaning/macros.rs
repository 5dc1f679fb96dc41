//! The user's `macro_rules!` in a body.

use zehat::prelude::*;

#[device]
macro_rules! square {
    ($value:expr) => {{
        let a = $value;
        a.wrapping_mul(a)
    }};
}

#[device]
macro_rules! largest {
    ($only:expr) => { $only };
    ($first:expr, $($rest:expr),+ $(,)?) => {{
        let (first, rest) = ($first, largest!($($rest),+));
        if first > rest { first } else { rest }
    }};
}

#[device]
fn offset(x: u32) -> u32 {
    x + 100
}

#[device]
macro_rules! shifted {
    ($value:expr) => {
        offset($value)
    };
}

#[device]
macro_rules! small {
    ($name:ident) => {
        $name @ (0 | 1) | $name @ 2..=3
    };
}

#[device]
macro_rules! pair {
    ($ty:ty) => {
        ($ty, $ty)
    };
}

mod library {
    use zehat::prelude::*;

    pub const BIAS: u32 = 7;

    #[device]
    macro_rules! biased {
        ($value:expr) => {
            $crate::macros::library::doubled!($value) + $crate::macros::library::BIAS
        };
    }

    #[device]
    macro_rules! doubled {
        ($value:expr) => {
            $value * 2
        };
    }

    pub(crate) use {biased, doubled};
}

#[derive(Clone, Copy, DeviceType)]
struct Point<T> {
    x: T,
    y: T,
}

#[device]
macro_rules! mirrored {
    ($point:expr) => {{
        let Self { x, y } = $point;
        Self { x: y, y: x }
    }};
}

#[device]
impl<T: Scalar> Point<T> {
    fn mirror(self) -> Self {
        macro_rules! this {
            () => {
                self
            };
        }
        mirrored!(this!())
    }
}

#[device]
trait Sides {
    fn side(&self) -> u32;

    fn area(&self) -> u32 {
        square!(self.side())
    }
}

#[device]
impl Sides for Point<u32> {
    fn side(&self) -> u32 {
        largest!(self.x, self.y)
    }
}

/// Only the host expands it.
macro_rules! unmarked {
    ($value:expr) => {
        $value * 3
    };
}

cases! {
    fn an_expression_stays_whole(a, b) {
        macro_rules! triple { ($value:expr) => { $value * 3 }; }
        macro_rules! sum { ($left:expr, $right:expr) => { $left + $right }; }
        const WIDTH: usize = triple!(1 + 1);
        let zeros = [0u8; sum!(1, 1) * unmarked!(1 + 1)];
        (triple!(a + b) + sum!(a, b) * 1000 + sum!(a, 1).pow(2)) as u64 * WIDTH as u64 + zeros.len() as u64
    }

    fn a_macro_s_variables_are_its_own(a, b) {
        macro_rules! spoil { () => { let a = 1000; let _ = a; }; }
        macro_rules! declare { ($name:ident = $value:expr) => { let a = 5; let $name = $value + a; }; }
        spoil!();
        declare!(b = a + b);
        (a * 100_000 + b * 100) as u64 + square!(a + square!(b)) as u64
    }

    fn a_free_name_means_what_it_did_at_the_definition(a, b) {
        let mut total = a;
        macro_rules! add { ($value:expr) => { total += $value + b }; }
        macro_rules! read { () => { total }; }
        let (total, b, offset) = (1000, 50, 9);
        add!(total + b);
        (read!() * 10_000 + total + shifted!(offset)) as u64
    }

    fn labels_are_hygienic(a, b) {
        macro_rules! repeated { ($body:block) => { 'outer: for turn in 0..3 { if turn == 2 { break 'outer; } $body } }; }
        let mut count = 0;
        'outer: for turn in 0..4 {
            macro_rules! leave { () => { break 'outer }; }
            repeated!({ count += 1 + turn; if turn == a { continue 'outer; } });
            repeated!({ if turn == b { leave!(); } count += 100; });
        }
        count as u64
    }

    fn repetitions_nest(a, b) {
        macro_rules! table {
            ($scale:expr; $($name:ident: [$($item:expr),*] $(=> $extra:literal)?);+) => {
                $(let $name = 0 $(+ $item * $scale)* $(+ $extra)?;)+
            };
        }
        table!(b as i32 + 1; none: []; some: [a as i32, 2] => -4; more: [1, 2, 3]);
        (none + some * 100 + more) as u64
    }

    fn macros_recurse(a, b) {
        macro_rules! reverse_polish {
            ([$result:expr]) => { $result };
            ([$right:expr, $left:expr $(, $below:expr)*] + $($rest:tt)*) => { reverse_polish!([$left + $right $(, $below)*] $($rest)*) };
            ([$right:expr, $left:expr $(, $below:expr)*] << $($rest:tt)*) => { reverse_polish!([$left << $right $(, $below)*] $($rest)*) };
            ([$($stack:expr),*] $next:tt $($rest:tt)*) => { reverse_polish!([$next $(, $stack)*] $($rest)*) };
        }
        largest!(a, b + 1, 4, a % 7 * 2,) as u64 * 1_000_000 + reverse_polish!([] a 3 + b <<) as u64
    }

    fn the_first_rule_that_matches_is_taken(a, b) {
        macro_rules! kind {
            (0) => { 1 };
            ($x:ident) => { 2 };
            ($x:lifetime) => { 3 };
            ($x:literal) => { 4 };
            (< <) => { 5 };
            ([$x:tt]) => { 6 };
            ([$($x:tt)*]) => { 7 };
            ($x:expr) => { 8 };
            ($x:tt) => { 9 };
        }
        macro_rules! as_expression { ($x:expr) => { kind!($x) }; }
        macro_rules! as_token { ($x:tt) => { kind!($x) }; }
        let kinds = [
            kind!(0), kind!(a), kind!('a), kind!(-1), kind!(< <), kind!([..=]), kind!([+ =]), kind!(a + 1), kind!(=>),
            kind!(true), as_expression!(0), as_expression!(a), as_expression!([a]), as_token!(0), as_token!(a), kind!(_),
        ];
        kinds.iter().fold(0, |digits, kind| digits * 10 + kind)
    }

    fn patterns_and_types(a, b) {
        macro_rules! word { () => { u16 }; }
        macro_rules! holds { ($value:expr, $pattern:pat) => { match $value { whole @ $pattern => whole, _ => 77 } }; }
        macro_rules! make { ($ty:ty, $x:expr) => {{ let (x, y) = ($x, 2); <$ty>::mirror(Point { x, y }) }}; }
        let both: pair!(word!()) = (a as word!(), <word!()>::MAX);
        let sorted = match b { small!(low) => low, high => high * 10 };
        let point = make!(Point<u32>, a + 1);
        (both.0 as u32 + both.1 as u32 + sorted * 100_000 + holds!(a, 1 | 5..=7) + point.x * point.y) as u64
    }

    fn statements_and_items(a, b) {
        macro_rules! run { ($($step:stmt);*) => { $($step)* }; }
        macro_rules! define { ($name:ident, $op:tt) => { fn $name(a: u32, b: u32) -> u32 { square!(a) $op b } }; }
        macro_rules! give { ($value:expr) => { if $value == 5 { return 55; } let last = $value; last as u64 }; }
        define!(mixed, ^);
        run!(let mut c = a; c += b; let d = c * 2);
        give! { if a == 5 { a } else { mixed(c, d) } }
    }

    fn a_macro_defines_a_macro(a, b) {
        macro_rules! adder { ($name:ident, $amount:expr) => { let own = 1; macro_rules! $name { ($x:expr) => { $x + $amount + own }; } }; }
        adder!(plus_b, b);
        let (b, own) = (1000, 2000);
        let first = plus_b!(a + b + own);
        macro_rules! plus_b { ($x:expr) => { 3 }; }
        (first * 10 + plus_b!(a)) as u64
    }

    fn paths_and_imports(a, b) {
        use library::doubled as twice;
        (library::biased!(a + 1) * 1000 + twice!(b + 1)) as u64
    }

    fn in_impls_and_traits(a, b) {
        let point = Point { x: a, y: b }.mirror();
        (point.area() * 1000 + point.x) as u64
    }

    fn among_the_standard_macros(a, b) {
        macro_rules! checked {
            ($value:expr) => {{
                let a = $value;
                assert!(a > b, "{a} is not above {b}, nor {c}", c = a);
                matches!(a, a if a % 2 == 0) as u32 + line!()
            }};
        }
        assert_eq!(square!(a), a * a, "{a}");
        checked!(a + b + 1) as u64
    }

    fn hints_and_conditions(a, b) {
        macro_rules! steps {
            ($total:ident) => {
                #[unroll]
                for step in 0..4 { $total += step * b; }
                #[cfg(not(test))]
                { $total += 1000; }
                #[cfg(test)]
                { $total += 1; }
            };
        }
        let mut total = a;
        steps!(total);
        let scale = |step: u32| square!(step + total);
        scale(1) as u64
    }
}

#[test]
fn a_message_has_the_names_and_the_values_that_were_written() {
    #[kernel]
    fn run(limit: u32, out: &mut [u32]) {
        macro_rules! require {
            ($value:expr) => {{
                let value = $value;
                assert!(value < limit, "{value} is not below {limit}");
            }};
        }
        let (value, limit) = (square!(out[0] + 1), 1000);
        require!(value + out[0]);
        require!(limit);
    }
    let acc = crate::checker();
    let fault = |limit| {
        let mut out = acc.buffer::<u32>(1).unwrap();
        let done = acc.compute(|cc| cc.dispatch(NdRange::d1(1), run(limit, &mut out)));
        done.and_then(|()| out.to_vec()).unwrap_err().to_string()
    };
    assert!(fault(1).contains("1 is not below 1"), "{}", fault(1));
    assert!(fault(5).contains("1000 is not below 5"), "{}", fault(5));
}

#[test]
fn a_fragment_stays_one_operand_in_a_function_that_a_macro_makes() {
    macro_rules! made {
        ($(#[$mark:meta])* $name:ident, $sum:expr, $count:expr, $code:expr) => {
            $(#[$mark])*
            fn $name(a: u32, b: u32) -> u64 {
                const TWICE: usize = $count * 2;
                #[cfg(all())]
                let small = a % 7;
                assert!($sum * 2 == 600);
                let lengths = [b; $count * 2].len() + TWICE;
                u64::from($sum * small + $sum.pow(2) + $code(small) + (1000 - $sum)) * 100 + lengths as u64
            }
        };
    }
    made!(
        #[device]
        marked,
        200u32 + 100,
        1 + 1,
        |x: u32| x + 1
    );
    made!(unmarked, 200u32 + 100, 1 + 1, |x: u32| x + 1);
    assert_eq!(marked(3, 1), unmarked(3, 1));
    agrees!(marked);
}
