use zehat::prelude::*;

trait Mine: Sized {
    fn div_ceil(self, _: Self) -> Self {
        self
    }

    fn abs(self) -> Self {
        self
    }

    fn mul_add(self, _: Self, _: Self) -> Self {
        self
    }

    fn sqrt(self) -> Self {
        self
    }
}

impl<T> Mine for T {}

#[device]
#[allow(unstable_name_collisions)]
fn signed(x: i32) -> i32 {
    x.div_ceil(4) // error: write its work as a `#[device] fn`
}

#[device]
fn unsigned(x: u32) {
    x.abs(); // also
    x.mul_add(x, x); // also
}

#[device]
fn generic<T: Scalar>(x: T) -> T {
    x.sqrt() // also
}

#[device]
fn named(x: f32) -> f32 {
    <f32 as Mine>::abs(x) // also
}

fn main() {}
