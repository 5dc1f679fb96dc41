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
impl Inner {
    fn get(&self) -> u32 {
        self.value
    }
}

#[device]
fn run(outer: Outer) {
    let _ = outer.value; // error: put `#[device]` on it
    let _ = *outer; // also
}

#[device]
fn call(outer: Outer) -> u32 {
    outer.get() // also
}

fn main() {}
