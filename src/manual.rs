//! Makes a doctest of each Rust block of the manual. `tests/manual.rs` checks that no page with one is left out.

#[doc = include_str!("../README.md")]
mod readme {}

#[doc = include_str!("../docs/bounds-checks.md")]
mod bounds_checks {}

#[doc = include_str!("../docs/compiler-faults.md")]
mod compiler_faults {}

#[doc = include_str!("../docs/debugging.md")]
mod debugging {}

#[doc = include_str!("../docs/getting-started.md")]
mod getting_started {}

#[doc = include_str!("../docs/language.md")]
mod language {}

#[doc = include_str!("../docs/level-zero.md")]
mod level_zero {}

#[doc = include_str!("../docs/matrix-tiles.md")]
mod matrix_tiles {}

#[doc = include_str!("../docs/model-text.md")]
mod model_text {}

#[doc = include_str!("../docs/ops.md")]
mod ops {}

#[doc = include_str!("../docs/plugins.md")]
mod plugins {}

#[doc = include_str!("../docs/runtime.md")]
mod runtime {}

#[doc = include_str!("../docs/simulator.md")]
mod simulator {}
