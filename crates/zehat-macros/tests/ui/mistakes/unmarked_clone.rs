use zehat::prelude::*;

#[derive(DeviceType)]
struct Rng(u32);

impl Clone for Rng {
    fn clone(&self) -> Self {
        Self(self.0 + 1)
    }
}

#[device]
fn run(rngs: [Rng; 2]) {
    let _ = rngs.clone(); // error: put `#[device]` on its `impl`
}

fn main() {}
