//! What it takes to have a driver in the process. There is one exit gate for all drivers, so zehat's others use these too.

pub mod exit_gate;
pub mod fork;
pub mod load_failure;
pub mod path_setting;
