//! How values compare.

use std::any::type_name;

use super::tree::Operator;
use super::{Describe, Fact, discriminant_bits};

pub enum Comparison {
    /// As the numbers in it do, in order.
    Plain,
    /// One for each field, or for the element. A tag is the first field.
    Parts(Vec<Comparison>),
    /// As what a pair of references lead to.
    Behind(Box<Comparison>),
    /// A fieldless enum: the bits of each variant, and the host's own verdict on the variants at two positions.
    Table(Vec<u64>, Verdict),
    /// A marked `eq`, `ne`, `partial_cmp` or `cmp`.
    Call(Describe),
}

pub type Verdict = fn(Operator, usize, usize) -> Option<bool>;

impl Comparison {
    pub fn of_enum(discriminants: &[i128], verdict: Verdict) -> Self {
        Self::Table(discriminants.iter().map(|value| discriminant_bits(discriminants, *value)).collect(), verdict)
    }

    pub fn of_parts<const N: usize>(parts: [Self; N]) -> Self {
        if parts.iter().all(|part| matches!(part, Self::Plain)) { Self::Plain } else { Self::Parts(parts.into()) }
    }

    pub(crate) fn part(&self, position: usize) -> &Self {
        if let Self::Parts(parts) = self { &parts[position] } else { self }
    }

    /// Whether it runs code of the user's.
    pub(crate) fn calls(&self) -> bool {
        match self {
            Self::Parts(parts) => parts.iter().any(Self::calls),
            Self::Behind(inner) => inner.calls(),
            _ => matches!(self, Self::Call(_)),
        }
    }
}

#[diagnostic::on_unimplemented(
    message = "kernels cannot compare `{Self}` with `{Right}`",
    label = "its `impl` is neither derived nor marked `#[device]`",
    note = "if the `impl` is yours, put `#[device]` on it, or derive it in the same list as `DeviceType`",
    note = "if it is not, compare the parts"
)]
pub trait Compares<Op, Right: ?Sized> {
    #[doc(hidden)]
    fn __comparison() -> Comparison {
        Comparison::Plain
    }

    /// Whether a method of this name might be an inherent one.
    #[doc(hidden)]
    fn may_hide(_name: &str) -> bool {
        false
    }
}

macro_rules! pairs {
    ($how:expr, $hides:expr; $([$($generics:tt)*] $left:ty, $right:ty;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<Op, $($generics)*> Compares<Op, $right> for $left {
            fn __comparison() -> Comparison {
                $how
            }

            fn may_hide(name: &str) -> bool {
                $hides(name)
            }
        }
    )*};
}

pairs! {
    Comparison::Behind(Box::new(A::__comparison())), A::may_hide;
    [A: Compares<Op, B> + ?Sized, B: ?Sized] &A, &B;
    [A: Compares<Op, B> + ?Sized, B: ?Sized] &A, &mut B;
    [A: Compares<Op, B> + ?Sized, B: ?Sized] &mut A, &B;
    [A: Compares<Op, B> + ?Sized, B: ?Sized] &mut A, &mut B;
}

pairs! {
    Comparison::of_parts([A::__comparison()]), |_| false;
    [A: Compares<Op, B>, B] [A], [B];
    [A: Compares<Op, B>, B, const N: usize] [A; N], [B; N];
    [A: Compares<Op, B>, B, const N: usize] [A; N], [B];
    [A: Compares<Op, B>, B, const N: usize] [A; N], &[B];
    [A: Compares<Op, B>, B, const N: usize] [A; N], &mut [B];
    [A: Compares<Op, B>, B, const N: usize] [A], [B; N];
    [A: Compares<Op, B>, B, const N: usize] &[A], [B; N];
    [A: Compares<Op, B>, B, const N: usize] &mut [A], [B; N];
}

pub struct Compared<'a, T>(pub &'a T, pub &'a T);

impl<T: PartialEq> Compared<'_, T> {
    pub fn equality(&self, op: Operator) -> Option<bool> {
        match op {
            Operator::Eq => Some(*self.0 == *self.1),
            Operator::Ne => Some(*self.0 != *self.1),
            _ => None,
        }
    }
}

impl<T: PartialOrd> Compared<'_, T> {
    pub fn order(&self, op: Operator) -> Option<bool> {
        match op {
            Operator::Lt => Some(*self.0 < *self.1),
            Operator::Le => Some(*self.0 <= *self.1),
            Operator::Gt => Some(*self.0 > *self.1),
            Operator::Ge => Some(*self.0 >= *self.1),
            _ => None,
        }
    }
}

impl<T: Ord> Compared<'_, T> {
    pub fn total_order(&self, op: Operator) -> Option<bool> {
        Compared(&(self.0.cmp(self.1) as i8), &0).order(op)
    }
}

pub trait Incomparable {
    fn equality(&self, _: Operator) -> Option<bool> {
        None
    }

    fn order(&self, _: Operator) -> Option<bool> {
        None
    }

    fn total_order(&self, _: Operator) -> Option<bool> {
        None
    }
}

impl<T> Incomparable for Compared<'_, T> {}

/// A callee that does nothing, unless Rust might call an inherent method in place of the standard one of this name.
pub fn unless_hidden<Op, T: Compares<Op, T> + ?Sized>(name: &str, instead: &str) -> Fact {
    if !T::may_hide(name) {
        return Fact::Identity;
    }
    Fact::Refused(format!(
        "`{}` may have a `{name}` of its own; write `{instead}`, or put `#[device]` on that one",
        type_name::<T>()
    ))
}

/// Has no `min`, `max` and `clamp` but those of `Ord`, as far as the builtins go. Numbers have their own twins.
pub trait NoNumber {}

impl NoNumber for bool {}
impl NoNumber for char {}
impl<T> NoNumber for std::num::Wrapping<T> {}
impl<T> NoNumber for std::num::Saturating<T> {}
impl NoNumber for std::cmp::Ordering {}
impl<T: ?Sized> NoNumber for &T {}
impl<T, const N: usize> NoNumber for [T; N] {}
impl<T> NoNumber for std::cmp::Reverse<T> {}
