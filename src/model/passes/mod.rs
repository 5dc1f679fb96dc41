//! From a kernel as written to the variant that one dispatch runs.

mod lowered;
mod plan;

pub use lowered::{ArgumentSource, FAULT_RECORD_WORDS, Lowered};
pub use plan::{ArgumentFact, LaunchFacts, Plan, Refusal, Variant};
