//! `convert_T`, with each rounding mode and with saturation.

use std::cmp::Ordering;

use crate::table::{self, FLOAT, INTEGERS, Scalar, Table};

const MODES: [&str; 4] = ["rte", "rtp", "rtn", "rtz"];

/// Steps from the nearest float to its neighbour, if the mode forbids the side of the exact value that it is on.
fn directed(ty: Scalar, nearest: u64, side: Option<Ordering>, mode: &str) -> u64 {
    let is_negative = nearest & ty.sign() != 0;
    let is_too_large = side == Some(if is_negative { Ordering::Less } else { Ordering::Greater });
    let is_too_small = side == Some(if is_negative { Ordering::Greater } else { Ordering::Less });
    match (mode, is_negative) {
        ("rte", _) => nearest,
        ("rtp", false) | ("rtn", true) => nearest + u64::from(is_too_small),
        _ => nearest - u64::from(is_too_large),
    }
}

fn from_integer(from: Scalar) -> Table {
    let mut table = Table::new(from);
    for to in INTEGERS.into_iter().filter(|&to| to != from) {
        let (least, greatest) = to.limits();
        table.add(&format!("convert_{}_sat(a)", to.name), to, None, move |[a, ..]| {
            Some(from.integer(a).clamp(least, greatest) as u64)
        });
        if to.bits > from.bits {
            table.add("a", to, None, move |[a, ..]| Some(from.integer(a) as u64));
        }
    }
    for &to in table::floats() {
        // A float with more bits than the integer needs no rounding.
        for mode in if to.bits > from.bits { &MODES[..1] } else { &MODES } {
            table.add(&format!("convert_{}_{mode}(a)", to.name), to, None, move |[a, ..]| {
                let a = from.integer(a);
                let nearest = if to == FLOAT { (a as f32).to_bits().into() } else { to.nearest(a as f64) };
                Some(directed(to, nearest, Some((to.float(nearest) as i128).cmp(&a)), mode))
            });
        }
    }
    table
}

fn from_float(from: Scalar) -> Table {
    let mut table = Table::new(from);
    let roundings = [f64::round_ties_even, f64::ceil, f64::floor, f64::trunc];
    for to in INTEGERS {
        let (least, greatest) = to.limits();
        for (mode, round) in MODES.into_iter().zip(roundings).filter(|&(mode, _)| to.bits == 32 || mode == "rtz") {
            table.add(&format!("convert_{}_sat_{mode}(a)", to.name), to, None, move |[a, ..]| {
                Some((round(from.float(a)) as i128).clamp(least, greatest) as u64)
            });
        }
    }
    for &to in table::floats().iter().filter(|&&to| to != from) {
        for mode in if to.bits > from.bits { &MODES[..1] } else { &MODES } {
            table.add(&format!("convert_{}_{mode}(a)", to.name), to, None, move |[a, ..]| {
                let nearest = to.nearest(from.float(a));
                Some(directed(to, nearest, to.float(nearest).partial_cmp(&from.float(a)), mode))
            });
        }
    }
    table
}

#[test]
#[ignore = "needs the rig"]
fn between_all_types() {
    let tables = INTEGERS.map(from_integer).into_iter().chain(table::floats().iter().copied().map(from_float));
    table::check(&tables.collect::<Vec<_>>());
}
