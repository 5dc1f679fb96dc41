use zehat::prelude::*;

#[derive(DeviceType)]
struct Countdown(u32);

impl Iterator for Countdown {
    type Item = u32;

    fn next(&mut self) -> Option<u32> {
        self.0 = self.0.checked_sub(1)?;
        Some(self.0)
    }
}

#[device]
fn run(from: u32) -> u32 {
    Countdown(from).map(|n| n * n).sum() // error: put `#[device]` on its `impl Iterator`
}

fn main() {}
