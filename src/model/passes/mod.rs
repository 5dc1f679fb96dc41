//! From a kernel as written to the variant that one dispatch runs.

mod block_loads;
mod edit;
mod explicit;
mod leeway;
mod lower;
mod lowered;
mod plan;
mod proof;
mod simplify;
mod uniform;

pub use leeway::Leeway;
pub use lowered::{ArgumentSource, FAULT_RECORD_WORDS, Lowered};
pub use plan::{ArgumentFact, LaunchFacts, Plan, Refusal, Variant};
