use zehat::prelude::*;

#[derive(Clone, Copy, DeviceType)]
#[repr(u64)]
enum Fits {
    Low = 1,
    Top = u64::MAX,
}

#[derive(Clone, Copy, DeviceType)]
#[repr(u128)]
enum Wide { // error: the same lowest 64 bits
    Low = 1,
    High = (1 << 64) + 1,
}

fn main() {}
