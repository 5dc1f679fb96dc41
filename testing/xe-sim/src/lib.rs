//! Executes the machine code of Intel's Xe GPUs. `docs/simulator.md` says what that shows and what it cannot.
//!
//! Load a [`Module`] into a [`Memory`], and [`run`](Launch::run) a [`Launch`] of one of its kernels. Whatever the
//! simulator does not know, and whatever hardware would get wrong silently, ends the launch with a [`Stop`].

mod binary;
mod counts;
mod family;
mod instruction;
mod junk;
mod launch;
mod memory;
mod message;
mod stop;
mod thread;

pub use binary::{Kernel, Module};
pub use counts::{Counts, Traffic};
pub use family::Family;
pub use launch::{Argument, Launch, Negation, Order, Settings};
pub use memory::Memory;
pub use stop::Stop;
