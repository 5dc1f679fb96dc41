//! Generic code, closures and iterators in their less usual forms.

use std::cmp::Ordering;
use std::ops::{Add, Range};

use zehat::prelude::*;

const lower: u32 = 5;
static table: [u32; 3] = [1, 2, 3];

#[derive(Clone, Copy, PartialEq, DeviceType)]
enum Mode {
    fast,
    slow,
}

#[device]
fn konst<const n: usize>() -> u32 {
    n as u32
}

trait Num: Float {
    const K: f32;
}
impl Num for f32 {
    const K: f32 = 2.0;
}

#[device]
fn via_trait_of_constants<T: Num>(x: T) -> T {
    x.abs() * T::K.cast::<T>() + x.max(T::ONE)
}

#[device]
fn idle<T: Scalar + Add<Output = T> + Into<f64> + Default + PartialEq + std::iter::Sum>(x: T) -> T {
    x + x
}

#[device]
fn outer<T: Scalar + Into<f64> + std::iter::Sum>(x: T) -> T {
    idle(x)
}

#[derive(Clone, Copy, DeviceType)]
struct V(u32);

#[device]
impl<'a> Add<&'a V> for &'a V {
    type Output = V;
    fn add(self, o: &V) -> V {
        V(self.0 + o.0)
    }
}

#[device]
fn sum2<T>(a: &T, b: &T) -> T
where
    for<'x> &'x T: Add<&'x T, Output = T>,
{
    a + b
}

#[derive(DeviceType)]
struct Peek<I: Iterator> {
    it: I,
    last: Option<I::Item>,
}

#[device]
impl<I: Iterator> Iterator for Peek<I>
where
    I::Item: Copy,
{
    type Item = (Option<I::Item>, I::Item);
    fn next(&mut self) -> Option<Self::Item> {
        let x = self.it.next()?;
        Some((std::mem::replace(&mut self.last, Some(x)), x))
    }
}

#[device]
trait Ext: Iterator + Sized {
    fn pairs(self) -> Peek<Self> {
        Peek { it: self, last: None }
    }
}

#[device]
impl<I: Iterator> Ext for I {}

#[device]
fn pick<'a, T>(c: bool, a: &'a [T], b: &'a [T]) -> &'a [T] {
    if c { a } else { b }
}

#[device]
fn longest<'a, 'b: 'a, T: ?Sized>(a: &'a &'b T) -> &'a T {
    a
}

#[device]
fn call_ref(f: &impl Fn(u32) -> u32, g: &mut impl FnMut(u32)) {
    g(f(1));
    g(f(2));
}

#[device]
fn len_of(s: &[u32]) -> u32 {
    s.len() as u32
}

#[derive(DeviceType)]
struct Stack<T, const N: usize> {
    items: [Option<T>; N],
    len: usize,
}

#[device]
impl<T: Copy, const N: usize> Stack<T, N> {
    fn new() -> Self {
        Self { items: [None; N], len: 0 }
    }
    fn push(&mut self, x: T) {
        self.items[self.len] = Some(x);
        self.len += 1;
    }
    fn pop(&mut self) -> Option<T> {
        self.len = self.len.checked_sub(1)?;
        self.items[self.len].take()
    }
}

#[device]
fn maybe(n: u32) -> Option<impl Fn(u32) -> u32> {
    (n > 1).then_some(move |x| x * n)
}

#[device]
fn fill<T: Default + Copy, const N: usize>() -> [T; N] {
    [T::default(); N]
}

#[device]
trait Rng {
    fn next(&mut self) -> u32;
    fn below(&mut self, n: u32) -> u32 {
        self.next() % n
    }
}

#[device]
impl Rng for V {
    fn next(&mut self) -> u32 {
        self.0 = self.0.wrapping_mul(1664525).wrapping_add(1);
        self.0 >> 8
    }
}

#[device]
trait Dist<T = u32> {
    fn sample<R: Rng>(&self, r: &mut R) -> T;
}

#[device]
impl Dist for Range<u32> {
    fn sample<R: Rng>(&self, r: &mut R) -> u32 {
        self.start + r.below(self.end - self.start)
    }
}

#[device]
impl<A: Dist, B: Dist> Dist<(u32, u32)> for (A, B) {
    fn sample<R: Rng>(&self, r: &mut R) -> (u32, u32) {
        (self.0.sample(r), self.1.sample(r))
    }
}

#[device]
impl<R: Rng> Rng for &mut R {
    fn next(&mut self) -> u32 {
        (**self).next() + 1
    }
}

#[device]
fn call(f: impl Fn(u32) -> u32, x: u32) -> u32 {
    f(x)
}

#[derive(DeviceType)]
struct Owned([u32; 20]);

cases! {
    fn constants_may_be_in_lower_case(a, b) {
        (lower
            + table[a as usize % 3]
            + konst::<3>()
            + (if a > b { Mode::fast } else { Mode::slow } == Mode::fast) as u32) as u64
    }

    fn standard_bounds_may_be_idle_or_higher_ranked(a, b) {
        via_trait_of_constants(a as f32) as u64 + outer(b) as u64 + sum2(&V(a), &V(b)).0 as u64 + sum2(&a, &b) as u64
    }

    fn ones_own_adaptor_extends_every_iterator(a, b) {
        (0..a).map(|x| x * b).pairs().map(|(p, x)| p.unwrap_or(9) as u64 * x as u64 + 1).sum()
    }

    fn slices_need_no_bound(a, b) {
        let (x, y) = ([a, 1, 2], [b, 5]);
        pick(a > b, &x, &y).iter().rev().skip(1).map(|&v| v as u64).sum::<u64>() + len_of(longest(&&x[..])) as u64
    }

    fn references_to_closures_are_closures(a, b) {
        let mut t = 0;
        let f = |x| x + a;
        let mut g = |x| t = t * 10 + x + b;
        call_ref(&f, &mut g);
        (0..3).map(&f).for_each(&mut g);
        t as u64
    }

    fn a_generic_stack_of_options(a, b) {
        let mut s = Stack::<_, 8>::new();
        s.push((a, 0u8));
        let mut t = 0;
        while let Some((x, d)) = s.pop() {
            t = t * 3 + x as u64;
            if d < 2 {
                s.push((x + 1, d + 1));
                s.push((x * b, d + 1));
            }
        }
        t
    }

    fn an_option_holds_a_hidden_closure(a, b) {
        if let Some(f) = maybe(a) { f(b) as u64 } else { fill::<(u32, bool), 3>()[1].0 as u64 + 77 }
    }

    fn generic_methods_of_generic_traits(a, b) {
        let mut r = V(a);
        let (p, q) = (0..b + 1, 3..9).sample(&mut r);
        (p + q * 100 + (&mut r).next() + (0..5).sample(&mut &mut r)) as u64
    }

    fn integers_may_get_their_type_last(a, b) {
        let v = [1, 2, 3];
        let w = v.iter().map(|x| x * 2);
        let mut t = 0;
        for y in w {
            t += y;
        }
        let z = 1 + &2;
        let k = (z, t);
        (k.0 + k.1) as u64 + a as u64
    }

    fn a_closure_outlives_its_turn(a, b) {
        let mut keep = None;
        let mut t = 0;
        for i in 0..a {
            let f = move |x: u32| x + i * b;
            if let Some(g) = keep {
                let g: _ = g;
                t += call(g, 1);
            }
            keep = Some(f);
        }
        t as u64
    }

    fn an_array_holds_closures_with_state(a, b) {
        let mut fs = [1, 2, 3].map(|k| {
            let mut n = k;
            move || {
                n += a;
                n
            }
        });
        fs[b as usize % 3]();
        fs.iter_mut().map(|f| f() as u64).fold(0, |s, x| s * 50 + x)
    }

    fn iterators_give_mutable_references(a, b) {
        let mut m = [[a, b, 1], [2, 3, 4]];
        m.iter_mut().flatten().filter(|x| **x % 2 == 1).for_each(|x| *x *= 10);
        let top = m.iter_mut().map(|r| r.iter_mut().max().unwrap()).min().unwrap();
        *top += 1000;
        m.iter().flatten().fold(0, |s, x| s * 7 + *x as u64)
    }

    fn inclusive_ranges_end_at_the_greatest_number(a, b) {
        let mut r = 250u8..=(250 + a.min(5) as u8);
        let mut t = 0u64;
        while let Some(x) = r.next() {
            t = t * 3 + x as u64;
            if b % 2 == 1 {
                r.next_back();
            }
        }
        t + r.is_empty() as u64 + (u64::MAX - a as u64..=u64::MAX).rev().step_by(2).count() as u64
    }

    fn zip_leaves_the_rest_of_a_borrowed_iterator(a, b) {
        let (mut x, y) = ([1, 2, 3, 4], [a, b, 7]);
        let mut it = x.iter_mut();
        for (v, p) in y.iter().zip(&mut it) {
            *p += v;
        }
        if let Some(l) = it.next() {
            *l = 0;
        }
        x.iter().fold(0, |s, x| s * 20 + *x as u64)
    }

    fn orderings_are_matched(a, b) {
        match (a.cmp(&b), [a, 1].partial_cmp(&[b, 2])) {
            (Ordering::Equal, Some(o)) | (o, _) if o != Ordering::Greater => o as i64 as u64,
            _ => 9,
        }
    }

    fn a_closure_is_assigned_later(a, b) {
        let (x, f);
        if a > b {
            x = 1
        } else {
            x = 2
        };
        f = |y: u32| y + x;
        f(a) as u64
    }

    fn a_closure_lends_what_it_borrowed(a, b) {
        let mut n = a;
        let mut o = |k: u32| {
            let mut i = |j: u32| n += j * k;
            i(1);
            i(b);
            n
        };
        (o(2) + o(3)) as u64
    }

    fn a_generator_is_cycled(a, b) {
        let x = [a, b, 3];
        x.iter().filter(|v| **v > 1).cycle().take(7).fold(0, |s, v| s * 11 + *v as u64)
    }

    fn a_moved_value_stays_when_its_variable_is_assigned(a, b) {
        let mut own = Owned([a; 20]);
        let take = || {
            let moved = own;
            moved.0[b as usize]
        };
        own = Owned([99; 20]);
        (take() + own.0[1]) as u64
    }
}

#[test]
fn a_default_that_changes_is_refused() {
    use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

    #[derive(DeviceType)]
    struct Ticket(u32);

    impl Default for Ticket {
        fn default() -> Self {
            static NEXT: AtomicU32 = AtomicU32::new(0);
            Self(NEXT.fetch_add(1, Relaxed))
        }
    }

    #[kernel]
    fn run(x: &mut [u32]) {
        x[0] = Ticket::default().0;
    }
    let acc = crate::checker();
    assert!(crate::refusal(run(&mut acc.buffer::<u32>(1).unwrap()), &acc).contains("a constant in it panicked"));
}

#[test]
fn a_value_converts_into_its_own_type() {
    #[device]
    fn ends<T: Copy>(range: impl Into<std::ops::RangeInclusive<T>>, pair: impl Into<[T; 2]>) -> [T; 3] {
        let range = range.into();
        [*range.start(), *range.end(), pair.into()[1]]
    }
    #[device]
    fn converted(a: u32, b: u32) -> u64 {
        ends(a..=b, [b, a / 2]).into_iter().fold(0, |all, end| all * 3 + u64::from(end))
    }
    agrees!(converted);
}
