use zehat::prelude::*;

#[derive(Clone, Copy, DeviceType)]
struct Inner {
    value: u32,
}

#[derive(Clone, Copy, DeviceType)]
struct Outer(u32, Inner);

impl std::ops::Deref for Outer {
    type Target = Inner;

    fn deref(&self) -> &Inner {
        &self.1
    }
}

#[device]
fn first(inner: &Inner) -> u32 {
    inner.value
}

#[device]
fn same(outer: &Outer) -> &Outer {
    outer
}

#[device]
fn run(outer: Outer, inner: Inner) {
    first(&outer); // error: put `#[device]` on it
    first(same(&outer)); // also
    let _: &Inner = &outer; // also
    let _ = if outer.0 > 0 { &inner } else { &outer }; // also
    let _ = [&inner, &outer]; // also
    let _ = &outer as &Inner; // also
}

fn main() {}
