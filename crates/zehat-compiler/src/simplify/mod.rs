//! Turns the front end's literal translation into the code that a person would write.
//!
//! It takes a kernel whose checks are spelled out, so a load or a division whose result is unused can go. Constants,
//! parameters, lengths and ids end up at the top, once each.

mod arrays;
mod contents;
mod control;
mod dead;
mod fold;
mod forward;
mod structure;
mod unroll;
mod worth_unrolling;

pub(super) use unroll::trips;
pub(super) use worth_unrolling::{SMALL_ARRAY_BYTES, SMALL_NEST};

use zehat_ir::Kernel;

/// Each step makes work for the others. Kernels settle in two or three rounds.
const MOST_ROUNDS: usize = 6;

pub(super) fn simplify(mut kernel: Kernel) -> Kernel {
    let mut size = usize::MAX;
    for _ in 0..MOST_ROUNDS {
        structure::replace_jumps(&mut kernel);
        kernel = arrays::into_variables(forward::run(&kernel));
        dead::remove(&mut kernel);
        if std::mem::replace(&mut size, kernel.values.len()) == size {
            break;
        }
    }
    kernel
}
