use zehat::prelude::*;

mod other {
    #[allow(non_upper_case_globals)]
    pub const x: u32 = 2;
}

#[device]
fn run(x: u32) -> u32 {
    x + {
        use other::*;
        x // error: expected `Declaration<0>`
    }
}

fn main() {}
