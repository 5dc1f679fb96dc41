//! Long functions, deep calls and large tables. `scripts/growth` times them.

use zehat::prelude::*;

/// Calls a macro with 512 copies of a token.
macro_rules! many {
    ($apply:ident [] $($token:tt)*) => { $apply!($($token)*); };
    ($apply:ident [$_:tt $($doublings:tt)*] $($token:tt)*) => { many!($apply [$($doublings)*] $($token)* $($token)*); };
    ($apply:ident) => { many!($apply [1 2 3 4 5 6 7 8 9] 1); };
}

macro_rules! chains {
    ($($one:tt)*) => {
        cases! {
            fn hundreds_of_else_ifs(a, b) {
                let mut n = 0;
                if a == 0 { 0 } $(else if { n += $one; a == n } { (n + b) as u64 })* else { 1000 }
            }

            fn a_sum_of_hundreds_of_terms(a, b) {
                (a $(+ b * $one)*) as u64
            }
        }
    };
}

many!(chains);

/// Each helper calls the one before it twice.
macro_rules! doubling {
    ($last:ident) => {};
    ($inner:ident $outer:ident $($rest:ident)*) => {
        #[device]
        fn $outer(x: u32) -> u32 {
            $inner($inner(x) ^ 1)
        }
        doubling!($outer $($rest)*);
    };
}

#[device]
fn h0(x: u32) -> u32 {
    x.wrapping_mul(2654435761) ^ (x >> 7)
}

doubling!(h0 h1 h2 h3 h4 h5 h6 h7 h8 h9 h10 h11 h12 h13 h14 h15 h16 h17 h18 h19 h20 h21 h22 h23 h24 h25 h26 h27 h28 h29 h30);

static LARGE: [u32; 65536] = {
    let (mut table, mut at) = ([0; 65536], 0);
    while at < 65536 {
        table[at] = at as u32 * 7;
        at += 1;
    }
    table
};

cases! {
    fn calls_nest(a, b) {
        h6(a ^ b) as u64
    }

    fn a_table_is_named_often(a, b) {
        let mut at = a;
        #[unroll]
        for _ in 0..300 {
            at = LARGE[(at ^ b) as usize & 65535];
        }
        (at + LARGE[3]) as u64
    }
}

#[test]
fn a_billion_calls_are_refused() {
    #[kernel]
    fn run(x: &mut [u32]) {
        x[0] = h30(x[0]);
    }
    let acc = crate::checker();
    let message = crate::refusal(run(&mut acc.buffer::<u32>(1).unwrap()), &acc);
    assert!(message.contains("over 2097152 expressions"), "{message}");
}

#[test]
fn a_billion_unrolled_turns_are_refused() {
    #[kernel]
    fn run(x: &mut [u32]) {
        #[unroll]
        for i in 0..1000 {
            #[unroll]
            for j in 0..1000 {
                #[unroll]
                for k in 0..1000 {
                    x[i ^ j ^ k] += 1;
                }
            }
        }
    }
    let acc = crate::checker();
    let message = crate::refusal(run(&mut acc.buffer::<u32>(1).unwrap()), &acc);
    assert!(message.contains("over 2097152 expressions"), "{message}");
}
