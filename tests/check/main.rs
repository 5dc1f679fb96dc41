//! The `check` backend.

mod backend;
mod cooperation;
mod faults;
mod races;
mod semantics;

#[path = "../support/rig.rs"]
mod rig;

use zehat::backend::interpret::{Given, Run};
use zehat::model::{Verified, text};
use zehat::{Fault, Pod};

/// The first line of `source` is line 1.
fn kernel(source: &str) -> Verified {
    Verified::new(text::parse_named(&format!("zehat 1 {source}"), "k").unwrap()).unwrap()
}

fn line(global: u64, local: u32, arguments: Vec<Given>) -> Run {
    Run::new([global, 1, 1], [local, 1, 1], arguments)
}

/// What a kernel leaves in its one buffer.
#[track_caller]
fn result<T: Pod>(source: &str, global: u64, local: u32, data: &[T]) -> Vec<T> {
    let mut run = line(global, local, vec![Given::buffer(data)]);
    run.source(&kernel(source)).unwrap();
    run.arguments[0].to_vec()
}

/// The fault of a kernel whose one buffer has 64 zeroed words.
#[track_caller]
fn fault(source: &str, global: u64, local: u32) -> Fault {
    let error = line(global, local, vec![Given::buffer(&[0u32; 64])]).source(&kernel(source)).unwrap_err();
    error.fault().unwrap_or_else(|| panic!("{error}")).clone()
}
