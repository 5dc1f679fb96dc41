//! Well-known programs, written from their published descriptions as a user would write them.
//! Each compares itself with plain host code.

mod black_scholes;
mod covariance;
mod kmeans;

use zehat::prelude::*;

fn run_all(device: &str) -> zehat::Result<()> {
    let acc = Accelerator::builder().device(device).build()?;
    covariance::matches_the_host(&acc)?;
    kmeans::matches_the_host(&acc)?;
    black_scholes::matches_the_host(&acc)
}

#[test]
fn on_cpu() -> zehat::Result<()> {
    run_all("cpu")
}

#[test]
fn on_check() -> zehat::Result<()> {
    run_all("check")
}

#[test]
#[ignore = "needs the rig's cpu target"]
fn rig_cpu_through_level_zero() -> zehat::Result<()> {
    run_all("level-zero")
}
