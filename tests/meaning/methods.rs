//! Which method or operator a call reaches.

use std::ops::{Deref, Index, IndexMut};

use zehat::prelude::*;

#[derive(Clone, Copy, DeviceType)]
struct Square(u32);

trait Shape {
    fn size(&self) -> u32;
    fn grown<const BY: u32>(self) -> Self;
}

#[device]
impl Shape for Square {
    fn size(&self) -> u32 {
        self.0 * 4
    }

    fn grown<const BY: u32>(self) -> Self {
        Self(self.0 + BY)
    }
}

#[device]
impl Square {
    /// Its parameter is in no type of its signature.
    fn abs<T: Int>(&self) -> u32 {
        self.0 + T::BITS
    }

    fn get_unchecked(&mut self, by: u32) -> u32 {
        self.0 += by;
        self.0
    }

    fn rev(self) -> [u32; 2] {
        [self.0, 1]
    }
}

/// In scope, but the inherent methods come first.
trait Loses {
    fn sqrt(self) -> f32;
    fn len(&self) -> usize;
}

impl Loses for f32 {
    fn sqrt(self) -> f32 {
        0.0
    }

    fn len(&self) -> usize {
        0
    }
}

#[derive(Clone, Copy, DeviceType)]
struct Outer(u32, Square);

impl Deref for Outer {
    type Target = Square;

    fn deref(&self) -> &Square {
        &self.1
    }
}

#[device]
fn side(square: &Square) -> u32 {
    square.0
}

/// Counts how often it is indexed mutably.
#[derive(DeviceType)]
struct Counted([Square; 2], [[u32; 2]; 2], u32);

macro_rules! counted_index {
    ($($index:ty => $field:tt: $output:ty),*) => {$(
        #[device]
        impl Index<$index> for Counted {
            type Output = $output;

            fn index(&self, at: $index) -> &$output {
                &self.$field[at as usize % 2]
            }
        }

        #[device]
        impl IndexMut<$index> for Counted {
            fn index_mut(&mut self, at: $index) -> &mut $output {
                self.2 += 1;
                &mut self.$field[at as usize % 2]
            }
        }
    )*};
}

counted_index!(u32 => 0: Square, u8 => 1: [u32; 2]);

#[derive(Clone, Copy, DeviceType)]
struct Fuzzy(u32);

#[device]
impl PartialEq for Fuzzy {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }

    fn ne(&self, other: &Self) -> bool {
        self.0.abs_diff(other.0) > 1
    }
}

cases! {
    fn a_trait_method_is_found_in_each_spelling(a, b) {
        let square = Square(a).grown::<2>();
        (square.size() + (&&square).size() + Square::size(&square) + <Square as Shape>::grown::<3>(Square(b)).0) as u64
    }

    fn a_method_may_have_the_name_of_a_builtin(a, b) {
        let (mut square, mut digits) = (Square(a), 0);
        for item in square.rev() {
            digits = digits * 10 + item;
        }
        (square.abs::<u8>() + square.get_unchecked(b) + square.0 + digits) as u64
    }

    fn a_builtin_comes_before_a_trait_in_scope(a, b) {
        let (x, rows) = (&(a as f32 * a as f32), [&[a, b][..], &[b]]);
        let mut total = x.sqrt() as usize + <[u32]>::len(rows[0]);
        for row in rows.iter() {
            total += row.len();
        }
        total as u64 + Ord::max(a, b) as u64 + <u32 as Ord>::min(a, b) as u64
    }

    fn a_type_with_a_deref_may_be_used_without_it(a, b) {
        let outer = &Outer(a, Square(b));
        (outer.0 + 10 * side(&outer.1) + (*outer).1.size()) as u64
    }

    fn an_index_is_mutable_wherever_rust_needs_it_to_be(a, b) {
        let mut counted = Counted([Square(1), Square(2)], [[3, 4], [5, 6]], 0);
        let sum = counted[a].get_unchecked(b) + counted[b].size();
        counted[a as u8].swap(0, 1);
        for item in counted[b as u8].iter_mut() {
            *item += 1;
        }
        let Square(ref mut inner) = counted[a];
        *inner += 1;
        (sum + counted[a].0 + counted[0u8][0] + 1000 * counted.2) as u64
    }

    fn an_own_ne_is_called(a, b) {
        (Fuzzy(a) == Fuzzy(b)) as u64 + 2 * (&Fuzzy(a) != &Fuzzy(b)) as u64
    }
}
