//! What kernel authors call, and the machinery behind `#[kernel]`.

pub(crate) mod native;
