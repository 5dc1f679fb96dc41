//! Closures, and functions as values.

use zehat::prelude::*;

#[device]
fn twice(f: impl Fn(u32) -> u32, x: u32) -> u32 {
    f(f(x))
}

#[device]
fn times<const N: usize, F: FnMut(usize)>(mut f: F) {
    for turn in 0..N {
        f(turn);
    }
}

#[device]
fn sample<const N: usize>(f: impl Fn(usize) -> u32) -> u32 {
    f(N)
}

#[device]
fn adder(n: u32) -> impl Fn(u32) -> u32 + Copy {
    move |x| x.wrapping_add(n)
}

#[device]
fn counter(mut from: u32) -> impl FnMut() -> u32 {
    move || {
        from += 1;
        from
    }
}

#[device]
fn compose<A, B, C>(f: impl Fn(A) -> B, g: impl Fn(B) -> C) -> impl Fn(A) -> C {
    move |x| g(f(x))
}

#[device]
fn square<T: Scalar>(x: T) -> T {
    x * x
}

#[derive(DeviceType)]
struct Scaled<F> {
    by: u32,
    f: F,
}

#[device]
impl<F: FnMut(u32) -> u32> Scaled<F> {
    fn at(&mut self, x: u32) -> u32 {
        (self.f)(x) * self.by
    }
}

#[derive(Clone, Copy, DeviceType)]
struct Metres(u32);

cases! {
    fn a_closure_reads_changes_and_takes_what_it_captures(a, b) {
        let (mut total, mut table) = (a, [1, 2, 3]);
        let read = |x: u32| x + b;
        let mut change = |x: u32| {
            total += read(x);
            table[x as usize % 3] += total;
        };
        change(a);
        change(b);
        let own = table;
        let take = move || own;
        table[0] = 0;
        (total + take()[0] * 1000 + table[1]) as u64
    }

    fn a_moved_variable_is_a_copy_and_so_is_a_copied_closure(a, b) {
        let mut n = a;
        let mut next = move || {
            n += b;
            n
        };
        next();
        let mut other = next;
        (next() + next() * 10 + other() * 100 + n * 1000) as u64
    }

    fn a_reference_may_be_pointed_elsewhere_once_it_is_captured(a, b) {
        let (x, y) = ([a, 1], [b, 2]);
        let mut chosen = &x[..];
        let first = || chosen[0];
        chosen = &y;
        (first() * 1000 + chosen[0]) as u64
    }

    fn closures_go_into_and_out_of_helpers(a, b) {
        let mut sum = 0;
        times::<4, _>(|turn| sum += turn as u32 * a);
        let (mut count, add) = (counter(b), adder(a));
        let both = compose(add, |x| x as u64 * 3);
        (twice(add, sum) + count() * count() + sample::<3>(|n| n as u32 + b)) as u64 + both(b)
    }

    fn a_struct_holds_a_closure(a, b) {
        let mut calls = 0;
        let mut scaled = Scaled { by: a, f: |x| { calls += 1; x + b } };
        let result = scaled.at(1) + scaled.at(2);
        (result * 10 + calls) as u64
    }

    fn a_return_leaves_the_closure_alone(a, b) {
        let first_over = |limit: u32| -> Option<u32> {
            for x in 0..10 {
                if x * a > limit {
                    return Some(x.checked_sub(b)? + 1);
                }
            }
            None
        };
        first_over(4).unwrap_or(77) as u64 + 1
    }

    fn closures_nest_and_take_patterns(a, b) {
        let outer = |(x, &y): (u32, &u32)| move |[p, q]: [u32; 2]| x * p + y * q + a;
        outer((a, &b))([2, 3]) as u64
    }

    fn names_of_functions_are_values(a, b) {
        let f = square;
        let Metres(length) = Some(a).map(Metres).unwrap();
        let wide = [a, b].map(u64::from).into_iter().fold(0, u64::max);
        let least = [a, b].into_iter().reduce(std::cmp::min).map(Some).unwrap().unwrap();
        (twice(f, a % 7) + twice(u32::isqrt, b) + length + least) as u64 + wide
    }

    fn a_body_declares_functions_and_types(a, b) {
        #[derive(DeviceType)]
        struct Pair(u32, u32);
        fn join(Pair(x, y): Pair) -> u32 {
            x * 100 + shift(y)
        }
        fn shift(y: u32) -> u32 {
            y << 1
        }
        let inner = {
            fn shift(y: u32) -> u32 {
                y << 2
            }
            shift(a)
        };
        (join(Pair(a, b)) + inner) as u64
    }
}
