//! Evidence for the simulator: OpenCL C that Intel's compiler builds, against what the OpenCL texts say that it computes.
//!
//! `scripts/rig run sim-FAMILY cargo test -p xe-sim -- --ignored rig_sim` runs it for one family.

mod gpu;
mod table;

mod rig_sim {
    mod blocks;
    mod compiler_faults;
    mod conversions;
    mod counts;
    mod floats;
    mod flow;
    mod integers;
    mod matrices;
    mod memory;
    mod strictness;
    mod sub_groups;
}
